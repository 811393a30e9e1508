"""The steps on the host in floats, for one image: what calibration and a profile compare with."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .graph import Array
from .integers import correlate, filled, taps
from .steps import Gather, Map, Maximum, Piece, Step, Weighted, last_uses
from .trace import Trace

Values = dict[Map, Array]


class Computed(NamedTuple):
    step: Step
    output: Array
    inner: Array  # before the curve


def fed(trace: Trace, image: Sequence[Array]) -> Values:
    """`image` has a batch of one for each input."""
    return {feed.map: feed.floats(image[feed.at])[0] for feed in trace.feeds}


def walk(trace: Trace, image: Sequence[Array]) -> Iterator[Computed]:
    values = fed(trace, image)
    for step, used_up in zip(trace.steps, last_uses(trace.steps), strict=True):
        yield (computed := compute(step, values))
        values[step.output] = computed.output
        for each in used_up:
            del values[each]


def compute(step: Step, values: Values) -> Computed:
    if isinstance(step, Gather):
        y = step.pick(values.__getitem__)
    elif isinstance(step, Maximum):
        source, rows, columns, *_ = step.window
        windows = taps(values[source], rows, columns, 0 if step.sees_zeros else -np.inf)
        y = np.full(step.output.shape, -np.inf, np.float32)
        for _, _, pixels in windows:
            np.maximum(y, pixels, out=y)
    else:
        assert isinstance(step, Weighted)
        with np.errstate(all="ignore"):
            y = _before_curve(step, values)
        curved = step.through_curve(y)
        return Computed(step, np.asarray(step.code.snap(curved) if step.code else curved, "f4"), y)
    return Computed(step, y, y)


def weighted_sums(step: Weighted, piece: Piece, x: Array) -> Array:
    dense = step.weights.shape[1] == len(x)
    firsts = None if dense else step.for_each_filter(np.arange(len(x)))[:, 0]
    return correlate(x, piece.kernel(step.weights), firsts, piece.rows, piece.columns)


def squares(found: Array, expected: Array) -> Array:
    """Of the error and of the signal, where the float model has one."""
    defined = np.isfinite(expected)
    signal = expected[defined].astype(np.float64)
    return np.array([np.square(found[defined] - signal).sum(), np.square(signal).sum()])


def error(sums: Array) -> float:
    """RMS, over the signal's, from a sum of `squares`."""
    wrong, whole = sums
    return float(np.sqrt(wrong / whole)) if whole else float(wrong > 0)


def _before_curve(step: Weighted, values: Values) -> Array:
    y: Array = np.empty(step.output.shape, np.float32)
    for piece in step.pieces:
        y[filled(piece.rows, piece.columns)] = weighted_sums(step, piece, values[piece.source])
    y += step.bias[:, None, None]
    if step.slope is not None:
        y = np.where(y < 0, y * step.slope.astype(np.float32)[:, None, None], y)
    if step.other:
        other = values[step.other] * np.float32(step.other_gain).reshape(-1, 1, 1)
        y = y * other if step.multiplies else y + other
    return np.clip(y, step.low, step.high) if step.is_bounded else y
