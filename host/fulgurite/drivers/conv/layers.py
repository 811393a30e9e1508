"""What the engine is asked to do, in integers. `conv2d` and networks both compile from this."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[Any]

WORD_BITS = 64
FRACTION_BITS = 7  # that a shifted sum keeps
SHIFTED_BITS = 25
GAIN_BITS, UNIT_GAIN = 18, 1 << 15
LEAST_FACTOR = 1 - UNIT_GAIN
OTHER_GAIN_BITS, UNIT_OTHER_GAIN = 25, 1 << 22
TABLE_ENTRIES = {8: 2048, 16: 513}  # by the bits of a value
MAX_ZOOM = 7


def group_channels(bits: int) -> int:
    """The channels of one pixel that share a word."""
    return WORD_BITS // bits


def alignment(bits: int) -> int:
    """A view starts at a multiple of so many channels."""
    return 2 * group_channels(bits)


@dataclass(frozen=True, eq=False)
class Tensor:
    """Of one image, in int16 or uint8. Two of one shape are still two tensors."""

    channels: int
    height: int
    width: int
    bits: int = 16

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        return self.channels, self.height, self.width

    @cached_property
    def dtype(self) -> Any:
        return np.int16 if self.bits == 16 else np.uint8

    @property
    def whole(self) -> "View":
        return View(self, 0, self.channels)


class View(NamedTuple):
    """Some channels of a tensor. Layers join tensors by writing views, and split them by reading.

    A layer that writes one may also overwrite the channels up to the next aligned one.
    """

    tensor: Tensor
    first: int
    channels: int


class Axis(NamedTuple):
    """Result `outputs[i]` sees the source at first + i · stride + k · dilation, for k < size."""

    outputs: range  # with a step of 1 or more
    first: int = 0
    stride: int = 1
    size: int = 1
    dilation: int = 1

    def span(self) -> range:
        """Of the source, with what lies outside it."""
        last = (len(self.outputs) - 1) * self.stride + (self.size - 1) * self.dilation
        return range(self.first, self.first + last + 1)

    def within(self, wanted: range) -> "Axis":
        """The part whose outputs lie in `wanted`."""
        start, step = self.outputs.start, self.outputs.step
        low, high = (max(-((start - end) // step), 0) for end in (wanted.start, wanted.stop))
        return self._replace(outputs=self.outputs[low:high], first=self.first + low * self.stride)


class Gains(NamedTuple):
    """One of each for each filter. `gain` is not negative.

    With MULTIPLY, `gain` and `slope` are from LEAST_FACTOR to UNIT_GAIN, so that `Finish`'s u has
    the 25 bits that a DSP block takes.
    """

    gain: Integers
    slope: Integers  # takes the place of `gain` for a negative sum
    other: Integers


@dataclass(frozen=True, eq=False)
class Filters:
    """Filter k reads the source's channels from firsts[k] on, or from 0.

    With 8-bit values the weights have 8 bits too, and a sum with its bias must fit 33.
    Depthwise weights of (K, 1, 1, 1) may stand for every tap of a larger window.
    """

    weights: Integers  # (filters, channels that one reads, rows, columns)
    bias: Integers
    shift: Integers
    bits: int
    firsts: Integers | None = None
    gains: Gains | None = None  # or else all are one


class Pooling(Enum):
    """Each keeps its source's scale. The means are for 16 bits, and round half up."""

    MAXIMUM = 0  # padding never wins
    PADDED_MAXIMUM = 1  # of one pixel, this is a copy
    MEAN = 2
    PADDED_MEAN = 3


class Part(NamedTuple):
    """Fills some pixels of a layer's result, in all of its channels."""

    source: View
    rows: Axis
    columns: Axis
    kernel: Filters | Pooling
    padding: int = 0  # the value around an 8-bit source; around 16 bits it is zero


class Combine(Enum):
    ADD = 0
    MULTIPLY = 1


@dataclass(frozen=True, eq=False)
class Table:
    """At 8 bits, the result for each y from 0 to 2,047.

    At 16 bits, a curve that is added to y: 513 points at v · 2^zoom = −32,768, −32,640... with
    straight lines between, and level beyond. Neighbours differ by what int16 holds.
    """

    entries: Integers
    zoom: int = 0


@dataclass(frozen=True, kw_only=True)
class Finish:
    """How the sum s of a filter and its bias becomes a result. `>>` rounds down.

        t = (s << 7) >> shift, saturated to 25 bits
        u = t · (slope if t < 0 else gain) >> 15
        r = other, or at 8 bits (other − other_zero) << 7
        v = zero + (((u << 15) + r · other's gain + 2^21) >> 22),    or with MULTIPLY
        v = zero + ((u · r + 2^21) >> 22)
        y = v, clipped to [low, high], and then through the table

    A result counts as clipped above if v > high or t saturated upwards, and likewise below.
    """

    low: int = -32768
    high: int = 32767
    zero: int = 0
    counts_above: bool = False
    counts_below: bool = False
    other: View | None = None  # in the result's shape, or one pixel that stands for all
    combine: Combine = Combine.ADD
    other_zero: int = 0
    table: Table | None = None


@dataclass(frozen=True, eq=False)
class Layer:
    """Its parts cover each pixel of the result once. All its tensors have the same bits."""

    name: str
    result: View
    parts: tuple[Part, ...]
    finish: Finish = Finish()  # of the parts that have filters

    @property
    def reads(self) -> list[View]:
        others = [] if self.finish.other is None else [self.finish.other]
        return [*dict.fromkeys([*(part.source for part in self.parts), *others])]
