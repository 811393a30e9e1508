"""What the integers of a tensor stand for."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .graph import Array
from .steps import Code

LIMITS = {8: (0, 255), 11: (0, 2047), 16: (-32768, 32767)}  # 11 bits enter an 8-bit table
FINEST = float(np.finfo(np.float32).tiny)


class Grid(NamedTuple):
    """A value is (integer − zero) · step. Each has an entry for every channel, or one for all."""

    step: Array
    zero: Array

    @classmethod
    def of(cls, step: ArrayLike, zero: ArrayLike = 0) -> "Grid":
        return cls(np.array(step, np.float64, ndmin=1), np.array(zero, np.float64, ndmin=1))

    @classmethod
    def over(cls, low: float, high: float, bits: int) -> "Grid":
        """The finest that holds this range, and zero exactly."""
        low, high, zero = min(low, 0), max(high, 0), 0
        if bits < 16 and low < 0:
            top = LIMITS[bits][1]
            zero = min(max(round(top * low / (low - high)), 1), top - (high > 0))
        return cls.of(max(float(step_for(low, high, zero, bits)), FINEST), zero)

    @classmethod
    def pinned(cls, code: Code | None, bits: int) -> "Grid | None":
        """The model's own, if a tensor can hold that."""
        if code is None or code.bits > bits:
            return None
        limits = np.iinfo(code.dtype)
        if bits == 8:
            return cls.of(code.scale, code.zero - limits.min)
        fits = limits.max - code.zero <= 32767 and limits.min - code.zero >= -32768
        return cls.of(code.scale) if fits else None

    def for_channels(self, count: int) -> "Grid":
        return Grid(*(np.broadcast_to(each, count) for each in self))

    def reach(self, bits: int) -> Array:
        """The lowest and the highest value of each channel."""
        return np.asarray((np.array(LIMITS[bits])[:, None] - self.zero) * self.step)

    def in_float32(self) -> tuple[Array, Array | None]:
        """The step, and the zero unless it is 0, to broadcast against (C, H, W)."""
        step, zero = (
            each.astype(np.float32)[:, None, None] if np.ptp(each) else np.array(each[0], "f4")
            for each in self
        )
        return step, zero if zero.any() else None

    def floats(self, integers: Array) -> Array:
        """The channels are the third axis from the end."""
        return to_floats(integers, *self.in_float32())


def to_floats(integers: Array, step: Array, zero: Array | None) -> Array:
    values = integers.astype(np.float32, order="C")
    if zero is not None:
        values -= zero
    values *= step
    return values


def step_for(low: ArrayLike, high: ArrayLike, zero: ArrayLike, bits: int) -> Array:
    """The finest with which this zero point holds this range."""
    below, above = (np.maximum(np.abs(np.subtract(limit, zero)), 0.5) for limit in LIMITS[bits])
    return np.asarray(np.maximum(np.negative(low) / below, high / above))
