"""Checks of arguments that every driver has."""

import operator
from collections.abc import Hashable, Iterable
from typing import Any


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


def check_nonces_differ(nonces: Iterable[Hashable], worse: str = "") -> None:
    """`worse` is what else a repeat costs in this mode."""
    first_use: dict[Hashable, int] = {}
    for index, nonce in enumerate(nonces):
        if (first := first_use.setdefault(nonce, index)) != index:
            raise ValueError(
                f"messages {first} and {index} have one nonce, which would give away the XOR of "
                f"their plaintexts{worse and ', and '}{worse}"
            )
