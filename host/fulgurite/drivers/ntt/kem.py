"""ML-KEM's ring. Its prime has no root of order 512, so the transform stops a stage early.

That is two transforms of 128, of the even and of the odd coefficients.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

PRIME, DEGREE = 3329, 256
_ROOT = 17


@functools.cache
def roots() -> NDArray[np.uint64]:
    """Pair i of a transform is the polynomial modulo X^2 less root i."""
    exponents = (2 * int(f"{pair:07b}"[::-1], 2) + 1 for pair in range(DEGREE // 2))
    return np.array([pow(_ROOT, exponent, PRIME) for exponent in exponents], np.uint64)


def halves(items: NDArray[Any]) -> NDArray[Any]:
    """From the axes (items, ..., 256) to (items, 2, ..., 128)."""
    return np.moveaxis(items.reshape(*items.shape[:-1], DEGREE // 2, 2), -1, 1)


def thirds(items: NDArray[Any]) -> NDArray[Any]:
    """A product's second operand, as the schedules take it."""
    return halves(items)[:, [1, 0, 1]]


def joined(items: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Undoes `halves`."""
    pairs = np.moveaxis(items, 1, -1)
    return pairs.reshape(*pairs.shape[:-2], DEGREE)
