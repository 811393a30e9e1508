"""Checks of the arguments that several modes share."""

from typing import Any

from ..checks import integer

MAX_OUTPUT_BYTES = 16 << 30


def output_length(value: Any) -> int:
    length = integer(value, "length")
    if length < 0:
        raise ValueError(f"length must not be negative, as {length} is")
    if length > MAX_OUTPUT_BYTES:
        raise ValueError(f"length must be at most {MAX_OUTPUT_BYTES:,}, not {length:,}")
    return length
