"""How each input of the model reaches the chip, with as little work for the host as can be."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .builder import Order, View, as_image
from .graph import Array, Input, Shape
from .grids import Grid
from .steps import Code, Gather, Map, Piece, Step, Weighted

_LARGEST_FLOAT = 1e38


@dataclass(frozen=True, eq=False)
class Feed:
    """The map holds gain · x + bias, of the input x with its axes in this order."""

    at: int  # among the model's inputs
    order: Order
    map: Map
    key: str
    integers: Code | None  # of an input that is no float
    code: Code | None = None  # in which the model itself holds the map
    gain: Array = field(default_factory=lambda: np.ones(1, np.float32))
    bias: Array = field(default_factory=lambda: np.zeros(1, np.float32))
    values: tuple[str, ...] = ()

    @cached_property
    def is_direct(self) -> bool:
        """Whether the engine can take the input's own integers."""
        if not (self.integers and self.code):
            return self.integers is not None
        same = np.allclose(self.gain, self.code.scale, atol=0)
        zero = np.allclose(-self.bias / self.gain, self.code.zero, atol=1e-3)
        return same and zero and self.code.dtype == self.integers.dtype

    def view(self, shape: Shape) -> View:
        turned = View(self.map, tuple(shape[axis] for axis in self.order), code=self.integers)
        return turned.undone(self.order)

    def laid_out(self, batch: Array) -> Array:
        """(N, C, H, W), which for a channels-last input is no copy."""
        axes, shape = self._turn
        return batch.transpose(axes).reshape(shape)

    @cached_property
    def _turn(self) -> tuple[Order, Shape]:
        return (0, *(axis + 1 for axis in self.order)), (-1, *self.map.shape)

    def floats(self, batch: Array) -> Array:
        return self.code.snap(self.scaled(batch)) if self.code else self.scaled(batch)

    @cached_property
    def is_scaled(self) -> bool:
        return bool(np.any(self.gain != 1) or self.bias.any())

    def scaled(self, batch: Array) -> Array:
        x = self.laid_out(batch).astype(np.float32, copy=False)
        return x * self.gain[:, None, None] + self.bias[:, None, None] if self.is_scaled else x


class Counting:
    """Puts a feed's batches on a grid."""

    def __init__(self, feed: Feed, grid: Grid) -> None:
        self.feed = feed
        self._step, self._zero = grid.in_float32()
        offset = float(feed.bias[0]) / float(feed.gain[0])
        self.offset = round(grid.zero[0] + offset) if feed.is_direct else None
        self._may_overflow = _LARGEST_FLOAT * float(self._step.min())

    def counts(self, batch: Array, largest: float = np.inf) -> Array:
        """Not yet clipped to what a tensor holds. No value of the batch exceeds `largest`."""
        feed = self.feed
        if self.offset is not None:
            x = feed.laid_out(batch)
            return np.add(x, self.offset, dtype=np.int16) if self.offset else x
        x = np.clip(feed.scaled(batch), *feed.code.bounds) if feed.code else feed.scaled(batch)
        if largest < self._may_overflow and not feed.is_scaled:
            counts: Array = x / self._step
        else:
            with np.errstate(over="ignore"):
                counts = x / self._step
        np.rint(counts, counts)
        return counts if self._zero is None else np.add(counts, self._zero, counts)


def feed_for(at: int, source: Input, shape: Shape, seen: View | None = None) -> Feed:
    """`seen` is the input as its first window sees it, which then costs the engine no step."""
    order, image = tuple(range(len(shape))), as_image(shape)
    if seen is not None and 2 <= len(seen.shape) <= 3:
        index = seen.indices().reshape(as_image(seen.shape))
        own = np.arange(1, seen.map.size + 1).reshape(shape)
        sides = [int(np.count_nonzero(index.any(axis=rest))) for rest in ((1, 2), (0, 2), (0, 1))]
        # A column lies as a row, unless the model's other sizes of image are wider.
        free = len(shape) == 3 and (None, 1) in zip(source.shape[1:], shape, strict=True)
        turned = sides[2] == 1 and not free
        for each in itertools.permutations(order):
            if np.array_equal(own.transpose(each).ravel(), index[index > 0]):
                order, image = each, as_image((*sides[:2],) if turned else (*sides,))
                break
    integers = None if source.dtype == "float32" else Code(1, 0, source.dtype)
    return Feed(at, order, Map(*image), "" if at == 0 else source.name, integers)


def absorbed(feed: Feed, steps: Sequence[Step], kept: Collection[Map]) -> tuple[Feed, list[Step]]:
    """Takes in the step that only scales or quantises the input. The host reads `kept`."""
    step, *others = [*(each for each in steps if feed.map in each.inputs), None]
    if others != [None] or feed.map in kept or not isinstance(step, Weighted):
        return feed, [*steps]
    unbounded = replace(step, low=-np.inf, high=np.inf)
    plain = step.is_affine or (step.code and step.code.bounds == (step.low, step.high))
    if not (plain and unbounded.is_affine and step.is_pointwise and step.weights.min() > 0):
        return feed, [*steps]
    fed = replace(feed, map=step.output, key=step.key, code=step.code, values=step.values)
    fed = replace(fed, gain=step.weights.ravel(), bias=step.bias)
    rest = [each for each in steps if each is not step]
    readers = [each for each in rest if step.output in each.inputs]
    # Integers may then stand for values whose zero lies between two, which only filters can take.
    only_filters = all(
        isinstance(each, Weighted) and not each.copies and each.other is not step.output
        for each in readers
    )
    joined = any(isinstance(each, Gather) and each.inputs[1:] for each in readers)
    if not (joined or step.output in kept) and (step.code or only_filters or not feed.integers):
        return fed, rest
    if not step.code:
        return feed, [*steps]
    source = Map(*step.output.shape)
    copy = replace(unbounded, weights=np.ones_like(step.weights), bias=0 * step.bias, copies=True)
    return replace(fed, map=source), [replace(copy, pieces=(Piece.each_pixel(source),)), *rest]
