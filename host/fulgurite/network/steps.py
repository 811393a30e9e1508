"""A network in floats, as steps that each become one layer of the engine, or none."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..drivers.conv.layers import Axis, Combine
from .graph import Array

Function = Callable[[Array], Array]  # of each value by itself


@dataclass(frozen=True, eq=False)
class Map:
    """The feature maps of one image. Two of one shape are still two."""

    channels: int
    height: int
    width: int

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.channels, self.height, self.width

    @property
    def size(self) -> int:
        return self.channels * self.height * self.width


class Code(NamedTuple):
    """The integers in which a model itself holds a value: (integer − zero) · scale."""

    scale: float
    zero: int
    dtype: str

    @property
    def bits(self) -> int:
        return int(np.iinfo(self.dtype).bits)

    @property
    def bounds(self) -> tuple[float, float]:
        limits = np.iinfo(self.dtype)
        return (limits.min - self.zero) * self.scale, (limits.max - self.zero) * self.scale

    def snap(self, x: Array) -> Array:
        return np.asarray(np.rint(np.clip(x, *self.bounds) / self.scale) * self.scale)

    def encode(self, x: Array) -> Array:
        return np.asarray(np.rint(x / self.scale) + self.zero, self.dtype)


class Piece(NamedTuple):
    """A sliding window that fills some pixels of a step's output. All around its source is zero."""

    source: Map
    rows: Axis
    columns: Axis
    stencil: Array | None = None  # multiplies the weights; one number stands for every tap
    taps: tuple[Array, Array] | None = None  # the rows and columns of the weights that it takes

    @classmethod
    def each_pixel(cls, source: Map) -> "Piece":
        return cls(source, Axis(range(source.height)), Axis(range(source.width)))

    @property
    def is_padded(self) -> bool:
        spans = zip((self.rows.span(), self.columns.span()), self.source.shape[1:], strict=True)
        return any(span.start < 0 or span.stop > length for span, length in spans)

    @property
    def is_mean(self) -> bool:
        one_number = self.taps is None and self.stencil is not None and self.stencil.size == 1
        return one_number and self.rows.size * self.columns.size > 1

    @property
    def reach(self) -> float:
        """The most by which its stencil can magnify a value."""
        if self.stencil is None:
            return 1
        return float(np.abs(self.stencil).mean()) * self.rows.size * self.columns.size

    def kernel(self, weights: Array) -> Array:
        if self.taps is not None:
            weights = weights[:, :, self.taps[0]][..., self.taps[1]]
        return weights if self.stencil is None else weights * self.stencil


@dataclass(frozen=True, eq=False, kw_only=True)
class Step:
    name: str  # of its ONNX node
    ops: tuple[str, ...]  # that node's operator, and those fused with it
    output: Map

    @property
    def inputs(self) -> list[Map]:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class Weighted(Step):
    """curve(clip(leak(sum + bias) plus or times other)), where each stage may be absent.

    The filters are in equal groups, and group g reads the channels from firsts[g] on. Weights
    that are not trained are one gain for each filter.
    """

    pieces: tuple[Piece, ...]
    weights: Array  # (filters, channels of a group, rows, columns)
    firsts: Array
    bias: Array
    key: str  # names its output's scale, whatever the image's size
    values: tuple[str, ...]  # the ONNX values that it computes on its way
    trained: str = ""  # names its rounded weights, if it has any
    quantum: Array | None = None  # of each filter, if the model has quantised its weights
    macs: int = 0
    copies: bool = False  # it only moves values, which keep their scale
    slope: Array | None = None
    other: Map | None = None
    combine: Combine = Combine.ADD
    other_gain: Array | float = 1
    low: float = -math.inf
    high: float = math.inf
    curve: tuple[Function, ...] = ()  # in turn; a step with one has no bounds
    inner_code: Code | None = None  # of the curve's argument
    code: Code | None = None

    @property
    def inputs(self) -> list[Map]:
        return [*self.sources, *([self.other] if self.other else [])]

    @property
    def sources(self) -> list[Map]:
        return [*dict.fromkeys(piece.source for piece in self.pieces)]

    @property
    def inner_key(self) -> str:
        return f"{self.key}<"

    @property
    def is_bounded(self) -> bool:
        return self.low > -math.inf or self.high < math.inf

    @property
    def multiplies(self) -> bool:
        return self.combine is Combine.MULTIPLY

    @property
    def is_affine(self) -> bool:
        return self.slope is None and not (self.other or self.is_bounded or self.curve)

    @property
    def keeps_channels(self) -> bool:
        own = range(self.pieces[0].source.channels)
        return not self.trained and np.array_equal(self.firsts, own)

    @property
    def is_pointwise(self) -> bool:
        [piece, *others] = self.pieces
        plain = not others and piece.stencil is None and piece == Piece.each_pixel(piece.source)
        return self.keeps_channels and plain

    @property
    def is_scalar(self) -> bool:
        """Whether it is one and the same function of each value."""
        constants = self.weights, self.bias, 0 if self.slope is None else self.slope
        return self.is_pointwise and not (self.other or any(map(np.ptp, constants)))

    @property
    def channels_read(self) -> Array:
        """(groups, channels of a group)."""
        return np.asarray(self.firsts[:, None] + np.arange(self.weights.shape[1]))

    @cached_property
    def magnitudes(self) -> Array:
        """The largest weight of each window, as (groups, channels of a group, its filters)."""
        largest = np.abs(self.weights).max(axis=(2, 3))
        return np.asarray(largest.reshape(len(self.firsts), -1, largest.shape[1]).swapaxes(1, 2))

    def for_each_filter(self, values: Array) -> Array:
        """Of a value for each of the source's channels, (filters, channels of a group)."""
        return values[self.channels_read].repeat(len(self.weights) // len(self.firsts), axis=0)

    def through_curve(self, x: Array) -> Array:
        with np.errstate(all="ignore"):
            for function in self.curve:
                x = function(x)
        return x


class Padding(NamedTuple):
    """What a Pad node with a negative constant put around a map."""

    name: str  # of the node's output
    value: float
    source: Map
    top: int
    left: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Maximum(Step):
    window: Piece
    sees_zeros: bool = False  # around the source; otherwise padding never wins
    skipped: Padding | None = None  # left out, as it lies below all that the source can hold

    @property
    def inputs(self) -> list[Map]:
        return [self.window.source]


@dataclass(frozen=True, eq=False, kw_only=True)
class Gather(Step):
    """Channels of other maps, each at most once, which stay where they are."""

    runs: tuple[tuple[Map, Array], ...]  # never of another Gather

    @property
    def inputs(self) -> list[Map]:
        return [*dict.fromkeys(source for source, _ in self.runs)]

    def pick(self, of: Callable[[Map], Array]) -> Array:
        """Gathers anything that has an entry for each channel."""
        return np.concatenate([of(source)[channels] for source, channels in self.runs])


def last_uses(steps: Sequence[Step]) -> Iterator[list[Map]]:
    """For each step, the maps that no later one reads."""
    uses = Counter(each for step in steps for each in step.inputs)
    for step in steps:
        uses.subtract(step.inputs)
        yield [each for each in set(step.inputs) if not uses[each]]
