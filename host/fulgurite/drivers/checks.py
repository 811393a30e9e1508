"""Checks of arguments that every driver has."""

import operator
from collections.abc import Collection, Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def integer(value: Any, name: str) -> int:
    try:
        if not isinstance(value, bool):
            return operator.index(value)
    except TypeError:
        pass
    raise TypeError(f"{name} must be an integer, not {type(value).__name__}")


def integer_within(value: Any, name: str, low: int, high: int) -> int:
    number = integer(value, name)
    if not low <= number <= high:
        raise ValueError(f"{name} must be from {low:,} to {high:,}, not {number:,}")
    return number


def one_of(value: Any, name: str, allowed: Collection[int]) -> int:
    number = integer(value, name)
    if number not in allowed:
        *others, last = allowed
        raise ValueError(f"{name} must be {', '.join(map(str, others))} or {last}, not {number}")
    return number


def unmasked(value: Any, name: str) -> NDArray[Any]:
    """As `np.asarray`, which would take whatever lies under a mask for a real value."""
    if type(value) is np.ndarray:
        return value
    rows = isinstance(value, list | tuple) and value and isinstance(value[0], np.ndarray)
    if any(map(np.ma.is_masked, value if rows else [value])):
        raise ValueError(f"{name} has masked values; the array's `filled(0)` replaces them")
    return np.asarray(value)


def check_nonces_differ(nonces: Iterable[Hashable], worse: str = "") -> None:
    """`worse` is what else a repeat costs in this mode."""
    first_use: dict[Hashable, int] = {}
    for index, nonce in enumerate(nonces):
        if (first := first_use.setdefault(nonce, index)) != index:
            raise ValueError(
                f"messages {first} and {index} have one nonce, which would give away the XOR of "
                f"their plaintexts{worse and ', and '}{worse}"
            )
