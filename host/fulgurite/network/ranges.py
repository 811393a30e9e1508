"""Chooses grids from the ranges of calibration images.

A map's channels share one step: a few images say little about one channel's range, and most small
channels matter little. A channel gets a finer step only where a later layer's weights magnify it,
or where it is an output, and only if its own terms are small.
"""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from . import floats
from .channels import families, origins, scaled_maps
from .graph import Array, Batch
from .grids import Grid, step_for
from .headroom import allowances
from .scales import HEADROOM, Scales, has_free_steps, inner_grid, naming
from .steps import Weighted
from .trace import Trace

Ranges = dict[str, Array]  # by key: the lowest and the highest value of each channel

_MARGIN = 1.25  # at 8 bits, for a map of which nothing may be clipped
_SPARE_SIDE = 64  # at 8 bits, a sign that calibration never saw gets this fraction of the range
_WORTH_ITS_OWN = 8  # a channel keeps the shared step unless it wants one so many times finer


def measure(images: Iterable[tuple[Trace, Batch]]) -> Ranges:
    ranges: Ranges = {}
    for trace, image in images:
        for key, name, values in _keyed_values(trace, image):
            ends = np.array([values.min(axis=(1, 2)), values.max(axis=(1, 2))], np.float64)
            if not np.isfinite(ends).all():
                raise ValueError(f"{name} overflows on the calibration images")
            if (known := ranges.get(key, 0 * ends)).shape != ends.shape:
                raise ValueError(
                    "the model's layers differ between the sizes of calibration images"
                )
            ranges[key] = np.array([np.minimum(known[0], ends[0]), np.maximum(known[1], ends[1])])
    return ranges


def _keyed_values(trace: Trace, image: Batch) -> Iterator[tuple[str, str, Array]]:
    fed = floats.fed(trace, image)
    yield from ((feed.key, "the input", fed[feed.map]) for feed in trace.fed)
    for step, output, inner in floats.walk(trace, image):
        if isinstance(step, Weighted) and not step.copies:
            yield step.key, f"layer {step.name!r}", output
            if step.curve:
                yield step.inner_key, f"layer {step.name!r}", inner


def choose_grids(
    trace: Trace, ranges: Ranges, bits: int, weight_bits: Mapping[str, int]
) -> dict[str, Grid]:
    """A map that calibration left at zero gets the grid that its source implies."""
    allowed, grids = allowances(trace, bits), {}

    def with_room(key: str, strict: bool) -> tuple[float, float]:
        low, high = ranges[key][0].min(), ranges[key][1].max()
        factor = HEADROOM if bits == 16 else _MARGIN if strict else 1
        return factor * low, factor * high

    for feed in trace.fed:
        low, high = with_room(feed.key, not allowed[feed.map])
        grids[feed.key] = Grid.over(low, high, bits) if high > low else Grid.over(-1, 1, bits)
    for step in trace.weighted:
        key = step.inner_key if step.curve else step.key
        if step.copies or not ranges[key].any():
            continue
        low, high = with_room(key, not allowed[step.output])
        with naming(step):
            spare = (high - low) / _SPARE_SIDE * (bits == 8 and not _keeps_sign(step))
            low, high = np.clip([min(low, -spare), max(high, spare)], step.low, step.high)
            grids[key] = (
                inner_grid(step, low, high, bits) if step.curve else Grid.over(low, high, bits)
            )
    scales = Scales(trace, grids, bits, weight_bits)
    if bits == 8:
        scales = Scales(trace, _with_shared_zeros(trace, scales), bits, weight_bits)
    return Scales(trace, _Refinement(trace, scales, ranges).grids(), bits, weight_bits).grids


def _keeps_sign(step: Weighted) -> bool:
    """An average, say, has no sign that its source lacks."""
    return not (step.trained or step.bias.any() or step.other) and step.weights.min() >= 0


def _with_shared_zeros(trace: Trace, scales: Scales) -> dict[str, Grid]:
    """A window has one value for its padding. Joined maps that differ in it cost it extra parts."""
    grids, family, maps = dict(scales.grids), families(trace), scaled_maps(trace)
    padded = {
        family[piece.source]
        for step in trace.weighted
        for piece in step.pieces
        if piece.is_padded and np.ptp(scales.of[piece.source].zero)
    }
    for name in padded:
        ends = {
            key: grids[key].reach(8)[:, 0]
            for key, each in maps.items()
            if family[each] == name and key in grids
        }
        if ends:
            shares = np.array([each / np.abs(each).max() for each in ends.values()])
            zero = Grid.over(shares.min(), shares.max(), 8).zero
            grids |= {
                key: Grid(step_for(each[0], each[1], zero, 8), zero) for key, each in ends.items()
            }
    return grids


class _Refinement:
    """Its arrays have an entry for each channel that has a scale of its own."""

    def __init__(self, trace: Trace, scales: Scales, ranges: Ranges) -> None:
        self._scales, self._maps, self._at = scales, scaled_maps(trace), origins(trace)
        self._shared = np.concatenate([scales.of[each].step for each in self._maps.values()])
        self._least = self._shared.copy()  # that leaves room to spare
        self._free = np.zeros(len(self._shared), bool)
        bound = {step.key for step in trace.weighted if not has_free_steps(step)}
        room = HEADROOM if scales.bits == 16 else 2
        for key, each in self._maps.items():
            if key in ranges:
                low, high = ranges[key]
                own = room * step_for(low, high, scales.of[each].zero, scales.bits)
                self._least[self._at[each]] = np.minimum(own, scales.of[each].step)
                self._free[self._at[each]] = key in scales.grids and key not in bound

        # Chance or Relu may keep a channel small in calibration, so its terms count too.
        self._finest, self._wanted = self._least.copy(), self._shared.copy()
        steps = [step for step in trace.weighted if not step.copies]
        for step in steps:
            terms = [
                np.linalg.norm(self._terms(step, each), axis=1).ravel() for each in self._read(step)
            ]
            if step.other:
                other = self._least[self._at[step.other]] * np.abs(step.other_gain)
                terms = (
                    [self._shared[self._at[step.output]]] if step.multiplies else [*terms, other]
                )
            np.maximum.at(self._finest, self._at[step.output], np.max(terms, axis=0))
        for each in trace.tail.maps:
            self._wanted[self._at[each]] = 0
        for step in reversed(steps):
            self._refine_inputs(step)

    def grids(self) -> dict[str, Grid]:
        grids = dict(self._scales.grids)
        for key, each in self._maps.items():
            if key in grids and np.ptp(steps := self._settled(self._at[each])):
                grids[key] = grids[key]._replace(step=steps)
        return grids

    def _refine_inputs(self, step: Weighted) -> None:
        """The rounding of all a filter's inputs together should come to one step of its output.

        But no term gains from being finer than the coarsest one can be.
        """
        result = self._settled(self._at[step.output])
        if step.multiplies:
            return
        each_term = result / np.sqrt(step.weights[0].size)
        for read in self._read(step):
            coarsest = self._terms(step, read).max(axis=1, keepdims=True)
            with np.errstate(divide="ignore", over="ignore"):
                wanted = np.maximum(each_term.reshape(coarsest.shape), coarsest) / step.magnitudes
            np.minimum.at(self._wanted, read, wanted.min(axis=-1))
        if step.other:
            with np.errstate(divide="ignore"):
                np.minimum.at(self._wanted, self._at[step.other], result / np.abs(step.other_gain))

    def _read(self, step: Weighted) -> list[Array]:
        return [self._at[source][step.channels_read] for source in step.sources]

    def _terms(self, step: Weighted, read: Array) -> Array:
        """What a step of each input is worth in each filter's sum, in the shape of `magnitudes`."""
        return np.asarray(step.magnitudes * self._least[read, None])

    def _settled(self, at: Array) -> Array:
        own, shared = np.maximum(self._wanted[at], self._finest[at]), self._shared[at]
        return np.where(self._free[at] & (own > 0) & (own * _WORTH_ITS_OWN < shared), own, shared)
