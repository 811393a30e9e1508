"""Writes steps, and makes a rearrangement real only once a step needs it."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..drivers.conv.layers import Axis, alignment
from .graph import Array, Node, Shape
from .runs import Run, runs_of
from .steps import Code, Gather, Map, Maximum, Padding, Piece, Step, Weighted

MAX_TENSOR_VALUES = 1 << 26  # fill all contiguous memory
_MOST_PIECES = 256  # with more, rows and columns take a step each
_ALIGNMENT = alignment(8)  # which suits 16 bits too

Order = tuple[int, ...]  # of a view's axes


class NotOnChipError(ValueError):
    """Says why. If no convolution follows, the host can take the node."""


@dataclass(frozen=True, eq=False)
class View:
    """An ONNX value on chip. Slices, pads and reshapes cost nothing until a step needs them."""

    map: Map
    shape: Shape  # without the batch
    index: Array | None = None  # of each value in the map, from 1; 0 stands for zero
    nodes: tuple[Node, ...] = ()  # that made the index
    code: Code | None = None  # if the ONNX value is the map's integers

    def indices(self) -> Array:
        if self.index is not None:
            return self.index
        return np.arange(1, self.map.size + 1, dtype=np.int32).reshape(self.shape)

    def transposed(self, order: ArrayLike) -> "View":
        axes = np.asarray(order).tolist()
        if axes == sorted(axes):
            return self
        index = self.indices().transpose(axes)
        return replace(self, shape=index.shape, index=index)

    def undone(self, order: Order) -> "View":
        return self.transposed(np.argsort(order))


def as_image(shape: Shape) -> tuple[int, int, int]:
    """Features are channels of one pixel, and a signal is one row."""
    if not 1 <= len(shape) <= 3:
        raise NotOnChipError(f"a tensor on chip has 2 to 4 axes, not {len(shape) + 1}")
    return shape[0], shape[1] if len(shape) == 3 else 1, shape[-1] if shape[1:] else 1


def check_tensor(shape: Shape) -> None:
    if math.prod(shape) > MAX_TENSOR_VALUES:
        raise NotOnChipError(
            f"a tensor of shape {shape} outgrows contiguous memory, at {MAX_TENSOR_VALUES:,} values"
        )
    if not math.prod(shape):
        raise NotOnChipError(f"a tensor of shape {shape} is empty")


class Builder:
    def __init__(self, skipped: Collection[str]) -> None:
        self.skipped = skipped  # the outputs of the Pads that a MaxPool is to leave out
        self.node = Node("", "", (), (), {}, 0)  # that is being lowered
        self.is_last = False  # whether no window, dense layer or quantiser follows that node
        self.makers: dict[Map, Step] = {}  # in the order in which they run
        self.codes: dict[Map, Code] = {}  # of the maps that the model itself has quantised
        self.quanta: dict[str, Array] = {}  # the scale of each value of such constants
        self.padded: dict[Map, Padding] = {}
        self.made: dict[object, Map] = {}  # by a description, so that nothing is made twice
        self._keys: Counter[str] = Counter()

    def emit(self, kind: type[Step], output: Map, /, **fields: Any) -> Map:
        check_tensor(output.shape)
        origin: dict[str, Any] = {"name": self.node.name, "ops": (self.node.op,)}
        self.makers[output] = step = kind(output=output, **origin | fields)
        code = step.code if isinstance(step, Weighted) else None
        if not isinstance(step, Weighted) or step.copies:
            code, *others = {self.codes.get(each) for each in step.inputs}
            code = None if others else code
        if code:
            self.codes[output] = code
        return output

    def weighted(
        self, pieces: Sequence[Piece], weights: ArrayLike, firsts: Array, bias: Any, **more: Any
    ) -> Map:
        with np.errstate(over="ignore"):
            weights = np.asarray(weights, np.float32)
            bias = np.broadcast_to(np.asarray(bias, np.float32), len(weights))
        if not all(np.isfinite(each).all() for each in (weights, bias)):
            raise ValueError("its constants are not all finite")
        value = self.node.outputs[0]
        name = value + more.pop("part", "")
        self._keys[name] += not more.get("copies")
        height = max(piece.rows.outputs[-1] for piece in pieces) + 1
        width = max(piece.columns.outputs[-1] for piece in pieces) + 1
        fields = {"weights": weights, "firsts": firsts, "bias": bias, "values": (value,)} | more
        output, key = Map(len(weights), height, width), f"{name}#{self._keys[name]}"
        return self.emit(Weighted, output, pieces=tuple(pieces), key=key, **fields)

    def depthwise(
        self, pieces: Sequence[Piece], gain: ArrayLike = 1, bias: ArrayLike = 0, **more: Any
    ) -> Map:
        channels = pieces[0].source.channels
        gains = np.broadcast_to(gain, channels).reshape(-1, 1, 1, 1)
        return self.weighted(pieces, gains, np.arange(channels), bias, **more)

    def pointwise(self, source: Map, gain: ArrayLike = 1, bias: ArrayLike = 0, **more: Any) -> Map:
        """gain · x + bias, channel by channel."""
        return self.depthwise([Piece.each_pixel(source)], gain, bias, **more)

    def resample(self, source: Map, rows: list[Run], columns: list[Run], **more: Any) -> Map:
        if len(rows) * len(columns) > _MOST_PIECES and min(len(rows), len(columns)) > 1:
            whole = [Run(Axis(range(source.width)))]
            source = self.resample(source, rows, whole, **more | {"part": "/rows"})
            rows = [Run(Axis(range(source.height)))]
        moves = all(run.weights is None for run in (*rows, *columns))
        pieces = [
            Piece(source, down.axis, across.axis, None if moves else down.stencil(across))
            for down, across in itertools.product(rows, columns)
        ]
        return self.depthwise(pieces, copies=moves and self._has_one_scale(source), **more)

    def maximum(self, window: Piece, **more: Any) -> Map:
        """What is gathered is pooled where it lies, and gathered again."""
        size, runs = (
            (len(window.rows.outputs), len(window.columns.outputs)),
            self.runs(window.source),
        )
        pooled = {
            each: self.emit(
                Maximum, Map(each.channels, *size), window=window._replace(source=each), **more
            )
            for each in dict.fromkeys(source for source, _ in runs)
        }
        return self.gather([(pooled[source], channels) for source, channels in runs])

    def runs(self, source: Map) -> Sequence[tuple[Map, Array]]:
        maker = self.makers.get(source)
        return maker.runs if isinstance(maker, Gather) else [(source, np.arange(source.channels))]

    def gather(self, runs: Sequence[tuple[Map, Array]]) -> Map:
        """Of maps that are no Gathers. The engine writes neither to an input nor twice at once."""
        first, channels = runs[0]
        if len(runs) == 1 and np.array_equal(channels, range(first.channels)):
            return first
        every = [(source, channel) for source, channels in runs for channel in channels.tolist()]
        alone = all(source is first for source, _ in runs) and len(set(every)) == len(every)
        taken: set[tuple[Map, int]] = set()
        own = []
        for source, channels in runs:
            wanted = {(source, channel) for channel in channels.tolist()}
            if taken & wanted or not (alone or source in self.makers):
                source, channels = self._copied(source, channels), np.arange(len(channels))
            taken |= wanted
            own.append((source, channels))
        output = Map(sum(len(channels) for _, channels in own), first.height, first.width)
        return self.emit(Gather, output, runs=tuple(own))

    def select(self, source: Map, channels: Array, **more: Any) -> Map:
        """These channels, where -1 is one of zeros."""
        if channels.min() < 0 or len(np.unique(channels)) < len(channels):
            return self._copied(source, channels, **more)
        runs = self.runs(source)
        owners = np.repeat(range(len(runs)), [len(each) for _, each in runs])[channels]
        within = np.concatenate([each for _, each in runs])[channels]
        cuts = np.flatnonzero(np.diff(owners)) + 1
        parts = zip(owners[[0, *cuts]], np.split(within, cuts), strict=True)
        return self.gather([(runs[owner][0], each) for owner, each in parts])

    def is_operand(self, source: Map) -> bool:
        """Whether the engine can add it to a result, or multiply one by it, as it lies."""
        (_, channels), *others = self.runs(source)
        return not others and channels[0] % _ALIGNMENT == 0 and bool(np.all(np.diff(channels) == 1))

    def operand(self, source: Map) -> Map:
        if self.is_operand(source):
            return source
        return self._copied(source, np.arange(source.channels))

    def map(self, view: View) -> Map:
        """Makes the view real, if it takes each of its axes from the same axis of its map."""
        source = view.map
        if view.index is None and as_image(view.shape) == source.shape:
            return source
        check_tensor(view.shape)
        index = view.indices().reshape(as_image(view.shape))
        if not index.any():
            raise NotOnChipError("nothing is left of its input")
        if (axes := _separated(index, source)) is None:
            by = "".join(f", by {node.op} {node.name!r}" for node in view.nodes[-1:])
            raise NotOnChipError(f"its input is rearranged across channels, rows and columns{by}")
        channels, tops, lefts = axes
        made = source, *(axis.tobytes() for axis in (channels, tops, lefts))
        if made not in self.made:
            nodes = view.nodes or (self.node,)
            origin = {"name": nodes[0].name, "ops": tuple(node.op for node in nodes)}
            rows, columns = (
                runs_of(_evenly(tops, source.height)),
                runs_of(_evenly(lefts, source.width)),
            )
            whole = Piece.each_pixel(source)
            result = self.select(source, channels, **origin)
            if [run.axis for run in (*rows, *columns)] != [whole.rows, whole.columns]:
                result = self.resample(result, rows, columns, **origin)
            self.made[made] = result
        return self.made[made]

    def upright(self, views: Sequence[View], moved: int = 0) -> tuple[Order, list[Map]]:
        """An order of the axes from `moved` on in which the views can be made real."""
        kept, rank = tuple(range(moved)), len(views[0].shape)
        as_image(views[0].shape)
        reasons = []
        for order in itertools.permutations(range(moved, rank)):
            try:
                return kept + order, [self.map(view.transposed(kept + order)) for view in views]
            except NotOnChipError as reason:
                reasons.append(reason)
        raise reasons[0]

    def _has_one_scale(self, source: Map) -> bool:
        return source in self.codes or len({each for each, _ in self.runs(source)}) == 1

    def _copied(self, source: Map, channels: Array, **more: Any) -> Map:
        known = np.flatnonzero(channels >= 0)
        # Zeros read a neighbour, so that a block of filters reads few channels.
        nearest = known[np.minimum(np.searchsorted(known, range(len(channels))), len(known) - 1)]
        weights, pieces = (channels >= 0).reshape(-1, 1, 1, 1), [Piece.each_pixel(source)]
        copies = self._has_one_scale(source)
        return self.weighted(pieces, weights, channels[nearest], 0, copies=copies, **more)


def _separated(index: Array, source: Map) -> list[Array] | None:
    """The source's channel, row and column for each of the index's; -1 for zeros."""
    c, y, x = np.unravel_index(index.argmax(), index.shape)
    lines = index[:, y, x], index[c, :, x], index[c, y]
    axes = [
        np.where(line > 0, np.unravel_index(np.maximum(line - 1, 0), source.shape)[axis], -1)
        for axis, line in enumerate(lines)
    ]
    channels, tops, lefts = np.ix_(*(axis.astype(np.int32) for axis in axes))
    expected = (channels * source.height + tops) * source.width + lefts + 1
    real = (channels >= 0) & (tops >= 0) & (lefts >= 0)
    return axes if np.array_equal(index, expected * real) else None


def _evenly(picks: Array, limit: int) -> Array:
    """Puts padding where the picked pixels' stride leads, so that one piece covers both."""
    known, places = np.flatnonzero(picks >= 0), np.arange(len(picks))
    step = picks[known[1]] - picks[known[0]] if len(known) > 1 else 1
    even = picks[known[0]] + (places - known[0]) * step
    padding = np.where((even < 0) | (even >= limit), even, places - len(picks))
    return np.where(picks >= 0, picks, padding)
