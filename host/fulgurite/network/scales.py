"""The grid of each map: the model's own, or calibration's, or else one that its source implies."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from ..drivers.conv.layers import FRACTION_BITS
from .curves import Curve, sides, worth_covering
from .feeds import Feed
from .graph import Array
from .grids import Grid, step_for
from .steps import Gather, Map, Maximum, Step, Weighted
from .trace import Trace

HEADROOM = 4  # at 16 bits, over the largest value of calibration; it costs two bits
MOST_GAIN = 3.9  # from a sum, or from the other term, to a result
OTHER_COUNTS = {8: 1 << FRACTION_BITS, 16: 1}  # that the engine makes of a step of the other term
UNIT_WEIGHT = 64  # stands for a gain of one
_USUAL_FACTOR = 1.5 / HEADROOM  # of its range


class UncalibratedError(ValueError):
    def __init__(self, why: str = "") -> None:
        super().__init__(f"calibration is needed{why}: a batch of inputs like those that will run")


@contextmanager
def naming(step: Step) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"layer {step.name!r}: {error}") from None


def fixed_grid(feed: Feed, bits: int) -> Grid | None:
    """Of an input that needs no calibration."""
    if feed.integers and not feed.code:
        offset = np.iinfo(feed.integers.dtype).min if bits == 8 else 0
        return Grid.of(feed.gain, -feed.bias.astype(np.float64) / feed.gain - offset)
    return Grid.pinned(feed.code, bits)


def pinned_inner(step: Weighted, bits: int) -> Grid | None:
    code = step.inner_code
    return Grid.pinned(code, bits) if code and code.bits == 8 else None


class Scales:
    """`grids` has those that are not the model's own, by key, with whatever had to be added."""

    def __init__(
        self, trace: Trace, grids: Mapping[str, Grid], bits: int, weight_bits: Mapping[str, int]
    ) -> None:
        self.bits, self.grids, self._weight_bits = bits, dict(grids), weight_bits
        self.of: dict[Map, Grid] = {}
        self.curves: dict[Weighted, Curve] = {}
        self._ranges: dict[Map, Array] = {}
        needed = {feed.map for feed in trace.fed}
        for feed in trace.feeds:
            self._feed(feed, feed.map in needed)
        for step in trace.steps:
            with naming(step):
                self._step(step)

    def _feed(self, feed: Feed, needed: bool) -> None:
        grid = fixed_grid(feed, self.bits) or self.grids.get(feed.key)
        if grid is None and feed.code:
            grid = self.grids[feed.key] = Grid.over(*feed.code.bounds, self.bits)
        if grid is None and needed:
            raise UncalibratedError(", as the model works on its input before it quantises it")
        self._set(feed.map, grid or Grid.of(1), *(feed.code.bounds if feed.code else ()))
        if feed.integers and not feed.code:
            ends = np.array(feed.integers.bounds)[:, None] * feed.gain + feed.bias
            self._ranges[feed.map] = np.broadcast_to(ends, (2, feed.map.channels))

    def _set(self, output: Map, grid: Grid, low: float = -np.inf, high: float = np.inf) -> None:
        if not {len(grid.step), len(grid.zero)} <= {1, output.channels}:
            raise ValueError(f"it was calibrated on {len(grid.step)} channels")
        self.of[output] = grid = grid.for_channels(output.channels)
        self._ranges[output] = np.clip(grid.reach(self.bits), low, high)

    def _step(self, step: Step) -> None:
        if isinstance(step, Gather):
            parts = np.transpose(step.pick(lambda each: np.transpose(self.of[each])))
            self.of[step.output] = Grid(*parts)
            self._ranges[step.output] = step.pick(lambda each: self._ranges[each].T).T
        elif isinstance(step, Weighted) and not step.copies:
            self._weighted(step)
        else:
            source = step.inputs[0]
            assert isinstance(step, (Weighted, Maximum))
            read = step.firsts if isinstance(step, Weighted) else slice(None)
            self.of[step.output] = Grid(*(each[read] for each in self.of[source]))
            self._ranges[step.output] = self._ranges[source][:, read]

    def _weighted(self, step: Weighted) -> None:
        pinned, finest = Grid.pinned(step.code, self.bits), self._finest(step)
        grid = pinned or self.grids.get(step.key)
        if step.curve:
            self.curves[step] = curve = self._curve(step, float(finest.max()))
            low, high = curve.span
            grid = grid or Grid.over(low, high, self.bits)
            finest = step_for(low, high, grid.zero, self.bits) * (1 - 1e-6)
        else:
            low, high = step.low, step.high
            if grid is None:
                bottom, top = np.clip(self._estimate(step), low, high)
                grid = Grid.over(bottom, top, self.bits)
        steps = np.maximum(grid.step, finest)
        if not np.ptp(grid.step) or not has_free_steps(step):
            steps = steps.max(keepdims=True)
        self._set(step.output, grid := grid._replace(step=steps), low, high)
        if not pinned:
            self.grids[step.key] = grid

    def _curve(self, step: Weighted, finest: float) -> Curve:
        pinned = pinned_inner(step, self.bits)
        inner = pinned or self.grids.get(step.inner_key)
        if inner is None:
            low, high = self._estimate(step)
            if step.code:  # the function is level wherever it is clipped
                left, right = sides(step.through_curve, step.code.scale / 8)
                low, high = max(low, -1.1 * left.reach), min(high, 1.1 * right.reach)
            inner = inner_grid(step, low, high, self.bits)
        inner = inner._replace(step=np.maximum(inner.step, finest).max(keepdims=True))
        if not pinned:
            self.grids[step.inner_key] = inner
        return Curve(step.through_curve, inner, finest, self.bits, pinned is not None)

    def _estimate(self, step: Weighted) -> tuple[float, float]:
        """Its range before any bound or curve: sure for a gain, and likely for trained weights."""
        ends = [np.zeros(len(step.weights))]
        for source in step.sources:
            low, high = map(step.for_each_filter, self._ranges[source])
            if step.trained:
                terms = np.linalg.norm(step.weights, axis=(2, 3)) * np.maximum(-low, high)
                usual = HEADROOM * np.linalg.norm(terms, axis=1)
                ends += [-usual, usual]
            else:
                ends += [step.weights.ravel() * each.ravel() for each in (low, high)]
        y = np.array(ends) + step.bias
        if step.slope is not None:
            y = np.where(y < 0, y * step.slope, y)
        if step.other:
            other = self._ranges[step.other][:, None] * step.other_gain
            y = y * other if step.multiplies else y + other
        return float(y.min()), float(y.max())

    def _finest(self, step: Weighted) -> Array:
        """The finest step of each result that the engine's gains can reach."""
        steps = np.max([self.of[source].step for source in step.sources], axis=0)
        terms = (step.magnitudes * steps[step.channels_read, None]).max(axis=1).ravel()
        if step.multiplies:
            assert step.other
            other = self.of[step.other].step * np.abs(step.other_gain)
            largest = np.abs(self._ranges[step.sources[0]]).max(axis=0) * np.abs(
                step.weights.ravel()
            )
            if not (step.is_bounded or step.code):  # then a factor that is too large is counted
                largest = largest * _USUAL_FACTOR
            return np.asarray(other * (4.1 * terms if self.bits == 8 else largest / 1.9))
        if step.trained:
            units = terms / ((1 << self._weight_bits.get(step.trained, 16) - 1) - 1)
            if step.quantum is not None:
                units = np.maximum(units, step.quantum * steps.max() * (terms > 0))
        else:
            units = terms / UNIT_WEIGHT
        if step.slope is not None:
            units = units * np.maximum(np.abs(step.slope), 1)
        if step.other:
            other = self.of[step.other].step * np.abs(step.other_gain)
            units = np.maximum(units, other / OTHER_COUNTS[self.bits])
        return np.asarray(units / MOST_GAIN)


def has_free_steps(step: Weighted) -> bool:
    """Whether its channels may differ in step. They share the bounds and the table."""
    return not step.curve and {step.low, step.high} <= {-np.inf, 0, np.inf}


def inner_grid(step: Weighted, low: float, high: float, bits: int) -> Grid:
    if bits == 16:
        return Grid.over(low, high, 16)
    return Grid.over(*worth_covering(step.through_curve, low, high), 11)
