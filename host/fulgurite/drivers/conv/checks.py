"""The limits of convolution and pooling, and errors that name what broke them.

No message quotes a pixel, a weight or a bias: they may be secret.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..checks import integer, integer_within, one_of, unmasked

WEIGHT_BITS = (4, 8, 16)
ACTIVATION_BITS = (8, 16)
MAX_TERMS = 65_536
MAX_BIAS = 1 << 46
MAX_SHIFT = 63
MAX_WINDOW_SIDE = 16
MAX_PADDING = 1024
MAX_GLOBAL_PIXELS = 1 << 20
MAX_RESULT_BYTES = 16 << 30


def pair(value: Any, name: str, low: int, high: int | None = None) -> tuple[int, int]:
    """Rows and columns, from one number for both or from two."""
    if type(value) is int and low <= value <= (high or value):
        return value, value
    both = tuple(value) if isinstance(value, (tuple, list)) else (value, value)
    if len(both) != 2:
        raise ValueError(f"{name} must be one number, or two for rows and columns")
    if high is None:
        return at_least(both[0], name, low), at_least(both[1], name, low)
    return integer_within(both[0], name, low, high), integer_within(both[1], name, low, high)


def at_least(value: Any, name: str, low: int) -> int:
    if (number := integer(value, name)) < low:
        raise ValueError(f"{name} must be at least {low}")
    return number


def weight_bits(value: Any) -> int:
    if type(value) is int and value in WEIGHT_BITS:
        return value
    return one_of(value, "weight_bits", WEIGHT_BITS)


def shape(value: Sequence[int], name: str, axes: Sequence[str]) -> tuple[int, ...]:
    if not np.iterable(value):
        raise TypeError(f"the shape of {name} must be integers, not {type(value).__name__}")
    sizes = tuple(integer(size, f"a size of {name}") for size in value)
    if len(sizes) != len(axes) or min(sizes) < 1:
        raise ValueError(f"{name} must have shape ({', '.join(axes)}), none 0, not {sizes}")
    return sizes


def filter_shape(value: Sequence[int]) -> tuple[int, ...]:
    sizes = shape(value, "w", ("K", "C", "kh", "kw"))
    _, channels, height, width = sizes
    if max(height, width) > MAX_WINDOW_SIDE:
        raise ValueError(f"a kernel's sides are at most {MAX_WINDOW_SIDE}, not {height}×{width}")
    if channels * height * width > MAX_TERMS:
        raise ValueError(f"C·kh·kw is at most {MAX_TERMS:,}, not {channels * height * width:,}")
    return sizes


def tensor(value: ArrayLike, name: str) -> NDArray[np.int16]:
    array = unmasked(value, name)
    if array.dtype.kind != "i" or array.dtype.itemsize != 2:
        raise TypeError(f"{name} must be int16, not {array.dtype}")
    if array.ndim != 3 or not array.size:
        shape(array.shape, name, ("C", "H", "W"))
    return array


def integers(value: ArrayLike, name: str, low: int, high: int) -> "NDArray[np.integer[Any]]":
    array = unmasked(value, name)
    too_long = array.dtype == object and all(isinstance(item, int) for item in array.flat)
    if array.dtype.kind not in "iu" and not too_long:
        raise TypeError(f"{name} must hold integers, not {array.dtype}")
    if array.size and not low <= int(array.min()) <= int(array.max()) <= high:
        raise ValueError(f"{name} has a value outside the range {low:,} to {high:,}")
    return array


def per_channel(array: "NDArray[np.integer[Any]]", name: str, channels: int) -> NDArray[np.int64]:
    if array.shape != (channels,):
        raise ValueError(f"{name} must have shape ({channels},), one a filter, not {array.shape}")
    return array.astype(np.int64)
