"""Each step as a layer of the engine: its integer weights, gains, bounds and table."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ..drivers.conv.checks import MAX_SHIFT
from ..drivers.conv.graph import MOST_TAPS
from ..drivers.conv.layers import (
    LEAST_FACTOR,
    UNIT_GAIN,
    UNIT_OTHER_GAIN,
    Axis,
    Filters,
    Finish,
    Gains,
    Layer,
    Part,
    Pooling,
    Tensor,
)
from .graph import Array
from .grids import LIMITS, Grid
from .placement import Place
from .rounding import BIAS_COUNTS, Rounded
from .scales import OTHER_COUNTS, UNIT_WEIGHT, Scales, naming
from .steps import Map, Maximum, Piece, Step, Weighted

_MOST_GAIN = 4 * UNIT_GAIN - 1


class Assembler:
    def __init__(
        self, places: Mapping[Map, Place], scales: Scales, weights: Mapping[str, Rounded]
    ) -> None:
        self._places, self._scales, self._weights = places, scales, weights
        self._bits = scales.bits

    def layers(self, step: Step) -> list[Layer]:
        """One, but a mean may need others first: if its channels are scattered, or it is long."""
        result = self._places[step.output].view
        if isinstance(step, Maximum):
            source, rows, columns, *_ = step.window
            kind = Pooling.PADDED_MAXIMUM if step.sees_zeros else Pooling.MAXIMUM
            zero = int(self._scales.of[source].zero[0]) if step.sees_zeros else 0
            part = Part(self._places[source].view, rows, columns, kind, zero)
            return [Layer(step.name, result, (part,))]
        assert isinstance(step, Weighted)
        layers: list[Layer] = []
        parts: list[Part] = []
        with naming(step):
            steps, finish = self._finish(step)
            places = {source: self._places[source] for source in step.sources}
            for piece in step.pieces:
                own, place = piece, places[piece.source]
                if piece.is_mean and not place.is_compact:
                    first, place = _compacted(step.name, place)
                    layers.append(first)
                    places[piece.source] = place
                if self._is_long_mean(piece):
                    first, own, place = _pooled_first(step.name, piece, place)
                    layers.append(first)
                parts += self._parts(step, own, place, steps)
        return [*layers, Layer(step.name, result, tuple(parts), finish)]

    def _is_long_mean(self, piece: Piece) -> bool:
        """Whether it would outgrow the array's sums. With bytes those may wrap."""
        if self._bits == 8 or piece.rows.size * piece.columns.size <= MOST_TAPS:
            return False
        return not (piece.is_padded and self._scales.of[piece.source].zero.any())

    def _finish(self, step: Weighted) -> tuple[Array, Finish]:
        """With the step of each channel before the table."""
        grid, (bottom, top) = self._scales.of[step.output], LIMITS[self._bits]
        if step.curve:
            inner, finish = self._scales.curves[step].finish(grid)
            steps = np.full(len(step.weights), inner)
        else:
            if np.ptp(grid.zero):
                raise ValueError("the model's own scales do not fit 8 bits")
            steps, zero = grid.step, int(grid.zero[0])
            low, high = np.rint(np.array([step.low, step.high]) / steps[0]) + zero
            finish = Finish(
                low=int(np.clip(low, bottom, top)),
                high=int(np.clip(high, bottom, top)),
                zero=zero,
                counts_below=bool(low < bottom and not step.copies),
                counts_above=bool(high > top and not step.copies),
            )
        if step.other:
            other, zero = self._places[step.other].view, int(self._scales.of[step.other].zero[0])
            finish = replace(finish, other=other, combine=step.combine, other_zero=zero)
        return steps, finish

    def _parts(self, step: Weighted, piece: Piece, place: Place, steps: Array) -> Iterator[Part]:
        source = self._scales.of[piece.source]
        if step.trained:
            integers, unit, bias, bits = self._trained(step, piece, source)
        else:
            integers, unit, bias, bits = self._untrained(step, piece, source, steps)
        shift, gains = self._gains(step, unit, steps)
        weights, firsts = _spread(step, integers, place)

        zero = source.zero[0]
        paddable = not np.ptp(source.zero) and zero in range(256 if self._bits == 8 else 1)
        by_tap = (integers * step.for_each_filter(source.zero)[..., None, None]).sum(axis=1)
        by_tap = np.broadcast_to(by_tap, (len(by_tap), piece.rows.size, piece.columns.size))
        # Where padding cannot stand for every channel's zero, each border has a bias of its own.
        borders = (
            _borders(axis, length) if piece.is_padded and not paddable else [(axis, slice(None))]
            for axis, length in (
                (piece.rows, piece.source.height),
                (piece.columns, piece.source.width),
            )
        )
        for (rows, ys), (columns, xs) in itertools.product(*borders):
            counts = np.rint(bias / unit - by_tap[:, ys, xs].sum(axis=(1, 2)))
            if not np.abs(counts).max() < 4 * BIAS_COUNTS[self._bits]:
                raise ValueError("its bias is too large for its weights")
            filters = Filters(weights, counts.astype(np.int64), shift, bits, firsts, gains)
            yield Part(place.view, rows, columns, filters, int(zero) if paddable else 0)

    def _trained(
        self, step: Weighted, piece: Piece, source: Grid
    ) -> tuple[Array, Array, Array, int]:
        """The weights, what a count of each sum is worth, the bias and the weights' bits."""
        rounded = self._weights[step.trained]
        ratios = step.for_each_filter(source.step / rounded.steps)
        if not np.allclose(ratios, ratios[:, :1], atol=0):
            raise ValueError("it is another at this size: calibrate at it")
        return (
            piece.kernel(rounded.integers),
            rounded.unit * ratios[:, 0],
            rounded.bias,
            rounded.bits,
        )

    def _untrained(
        self, step: Weighted, piece: Piece, source: Grid, steps: Array
    ) -> tuple[Array, Array, Array, int]:
        if piece.stencil is not None and piece.stencil.size > 1:
            pattern = _interpolation(piece.stencil, self._bits)
        elif step.multiplies and self._bits == 16:  # its gain is at most one
            pattern = np.array([[1 << 14]])
        else:
            taps = piece.rows.size * piece.columns.size
            pattern = np.array([[min(max((1 << 22) // taps, 1), UNIT_WEIGHT)]])
        share = 1 if piece.stencil is None else piece.stencil.sum()
        worth = step.weights.ravel() * source.step[step.firsts] * share / pattern.sum()
        unit = np.maximum(np.abs(worth), (np.abs(step.bias) + steps) / BIAS_COUNTS[self._bits])
        integers = np.rint((worth / unit)[:, None, None, None] * pattern).astype(np.int16)
        return integers, unit, step.bias, 8 if pattern.max() < 128 else 16

    def _gains(self, step: Weighted, unit: Array, steps: Array) -> tuple[Array, Gains]:
        """Each filter's shift leaves its gain as many bits as the engine has."""
        factor, slope = unit / steps, 1 if step.slope is None else step.slope
        other = step.other_gain * self._scales.of[step.other].step if step.other else 0 * steps
        most = _MOST_GAIN
        if step.multiplies:
            factor, most = (
                factor * other * 2.0 ** (self._bits if self._bits == 8 else 15),
                UNIT_GAIN,
            )
            other = 0 * steps
        larger = factor * np.maximum(np.abs(slope), 1)
        shift = np.minimum(np.floor(np.log2(most / UNIT_GAIN / larger)), MAX_SHIFT)
        if shift.min() < 0:
            raise ValueError("its result is too small beside its terms")
        gain = factor * 2.0**shift * UNIT_GAIN
        negative = np.maximum(gain * slope, LEAST_FACTOR if step.multiplies else -np.inf)
        gains = gain, negative, other / steps * UNIT_OTHER_GAIN / OTHER_COUNTS[self._bits]
        return shift.astype(np.int64), Gains(*(np.rint(each).astype(np.int64) for each in gains))


def _compacted(name: str, place: Place) -> tuple[Layer, Place]:
    """A copy with its channels in order. Only depthwise filters can repeat one tap."""
    view, count = place.view, len(place.channels)
    _, height, width = view.tensor.shape
    copy, none = Tensor(count, height, width, view.tensor.bits), np.zeros(count, np.int64)
    ones = Filters(np.ones((count, 1, 1, 1), np.int16), none, none, 8, place.channels - view.first)
    low, high = LIMITS[copy.bits]
    part = Part(view, Axis(range(height)), Axis(range(width)), ones)
    return Layer(name, copy.whole, (part,), Finish(low=low, high=high)), Place(
        copy, np.arange(count)
    )


def _pooled_first(name: str, piece: Piece, place: Place) -> tuple[Layer, Piece, Place]:
    """The pooler's share of a long mean, what is left for filters, and where those find it.

    The pooler rounds to its source's step. Where it takes each row apart, those errors average out.
    """
    assert piece.stencil is not None
    rows, view = Axis(range(piece.source.height)), place.view
    left = piece._replace(columns=Axis(piece.columns.outputs))
    if piece.rows.size > MOST_TAPS:
        rows, left = piece.rows, left._replace(rows=Axis(piece.rows.outputs))
    means = Tensor(view.channels, len(rows.outputs), len(piece.columns.outputs))
    layer = Layer(name, means.whole, (Part(view, rows, piece.columns, Pooling.PADDED_MEAN),))
    left = left._replace(stencil=piece.stencil * rows.size * piece.columns.size)
    return layer, left, Place(means, place.channels - view.first)


def _interpolation(stencil: Array, bits: int) -> Array:
    """The integers whose proportions are nearest to the stencil's."""
    tops = np.arange(UNIT_WEIGHT, 128) if bits == 8 else np.array([1 << 14])
    tries = np.rint(tops[:, None, None] * stencil / stencil.max())
    shares = tries / tries.sum(axis=(1, 2), keepdims=True)
    return np.asarray(tries[np.abs(shares - stencil / stencil.sum()).sum(axis=(1, 2)).argmin()])


def _spread(step: Weighted, integers: Array, place: Place) -> tuple[Array, Array | None]:
    """The weights over the tensor's channels, with zeros in any gaps, and each filter's first."""
    view = place.view
    read = step.for_each_filter(place.channels - view.first)
    dense = len(step.firsts) == 1 and not step.keeps_channels
    depth = view.channels if dense else int(np.ptp(read, axis=1).max()) + 1
    firsts = np.minimum(read.min(axis=1), view.channels - depth)
    weights = integers
    if read.shape[1] != depth or np.any(np.diff(read) != 1):
        weights = np.zeros((len(integers), depth, *integers.shape[2:]), integers.dtype)
        weights[np.arange(len(read))[:, None], read - firsts[:, None]] = integers
    return weights, None if dense else firsts


def _borders(axis: Axis, length: int) -> list[tuple[Axis, slice]]:
    """Runs of outputs whose windows have the same taps within the source, and those taps."""
    corners = axis.first + axis.stride * np.arange(len(axis.outputs))
    ends = np.clip(-((corners[:, None] - [0, length]) // axis.dilation), 0, axis.size)
    edges = [0, *(np.flatnonzero(np.diff(ends, axis=0).any(axis=1)) + 1).tolist(), len(ends)]
    return [
        (axis._replace(outputs=axis.outputs[a:b], first=int(corners[a])), slice(*ends[a]))
        for a, b in itertools.pairwise(edges)
    ]
