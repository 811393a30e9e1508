"""The engine's layers on the host, bit for bit, for calibration and for `Network.emulate`."""

import functools
from collections.abc import Iterator

import numpy as np

from ..drivers.conv.layers import (
    FRACTION_BITS,
    SHIFTED_BITS,
    UNIT_GAIN,
    UNIT_OTHER_GAIN,
    Axis,
    Combine,
    Filters,
    Finish,
    Gains,
    Integers,
    Layer,
    Part,
    Pooling,
    Table,
    Tensor,
    View,
)

Values = dict[Tensor, Integers]  # (C, H, W), of one image


def run_layer(layer: Layer, values: Values) -> int:
    """Writes the result into `values`, and gives the number of values that were clipped."""
    tensor, clipped = layer.result.tensor, 0
    values.setdefault(tensor, np.zeros(tensor.shape, tensor.dtype))
    for part in layer.parts:
        place = filled(part.rows, part.columns)
        x = _read(part.source, values)
        if isinstance(part.kernel, Pooling):
            y = _pooled(x, part)
        else:
            other = None
            if layer.finish.other is not None:
                shape = layer.result.channels, tensor.height, tensor.width
                other = np.broadcast_to(_read(layer.finish.other, values), shape)[place]
            y, count = finished(sums(x, part), part.kernel, layer.finish, other, tensor.bits)
            clipped += count
        _read(layer.result, values)[place] = y
    return clipped


def sums(x: Integers, part: Part) -> Integers:
    filters = part.kernel
    assert isinstance(filters, Filters)
    # Floats are quick, and hold every sum exactly if it stays within their mantissa.
    magnitudes = np.abs(filters.weights, dtype=np.int32).reshape(len(filters.weights), -1)
    repeats = part.rows.size * part.columns.size // filters.weights[0, 0].size
    small = x.dtype == np.uint8 and 255 * repeats * int(magnitudes.sum(axis=1).max()) < 1 << 24
    floats = x.astype(np.float32 if small else np.float64)
    window = part.rows, part.columns
    total = correlate(floats, filters.weights, filters.firsts, *window, part.padding)
    return np.asarray(total.astype(np.int64) + filters.bias[:, None, None])


def correlate(
    x: Integers,
    weights: Integers,
    firsts: Integers | None,
    rows: Axis,
    columns: Axis,
    fill: float = 0,
) -> Integers:
    """In the type of x. Filter k reads the channels from firsts[k] on."""
    count, depth = weights.shape[:2]
    by_tap = np.ascontiguousarray(weights.transpose(2, 3, 0, 1), x.dtype)
    if depth == 1 and firsts is not None:
        x = x[firsts]
    if by_tap.shape[:2] == (1, 1) and rows.size * columns.size > 1:
        x = window_sums(x, rows, columns, fill)
        rows, columns = (Axis(range(len(axis.outputs))) for axis in (rows, columns))
    total = np.zeros((count, len(rows.outputs), len(columns.outputs)), x.dtype)
    for ky, kx, pixels in taps(x, rows, columns, fill):
        if firsts is None:
            total += np.tensordot(by_tap[ky, kx], pixels[:depth], 1)
        elif depth == 1:
            total += by_tap[ky, kx, :, :, None] * pixels
        else:
            for first in np.unique(firsts):
                own = firsts == first
                total[own] += np.tensordot(by_tap[ky, kx, own], pixels[first : first + depth], 1)
    return total


def window_sums(x: Integers, rows: Axis, columns: Axis, fill: float) -> Integers:
    down = sum(each for _, _, each in taps(x, rows, Axis(range(x.shape[2])), fill))
    lines = np.asarray(down), Axis(range(len(rows.outputs))), columns, fill * rows.size
    return np.asarray(sum(each for _, _, each in taps(*lines)))


def finished(
    s: Integers, filters: Filters, finish: Finish, other: Integers | None, bits: int
) -> tuple[Integers, int]:
    ones = np.ones(len(s), np.int64)
    gains = filters.gains or Gains(UNIT_GAIN * ones, UNIT_GAIN * ones, UNIT_OTHER_GAIN * ones)
    gain, slope, other_gain = (each.astype(np.int64)[:, None, None] for each in gains)
    wide, limit = (s << FRACTION_BITS) >> filters.shift[:, None, None], 1 << SHIFTED_BITS - 1
    t = np.clip(wide, -limit, limit - 1)
    u = t * np.where(t < 0, slope, gain) >> 15
    r = 0 if other is None else other.astype(np.int64)
    if other is not None and bits == 8:
        r = (r - finish.other_zero) << 7
    scaled = u * r if finish.combine is Combine.MULTIPLY else (u << 15) + r * other_gain
    v = finish.zero + ((scaled + (1 << 21)) >> 22)
    above, below = (v > finish.high) | (wide > t), (v < finish.low) | (wide < t)
    clipped = np.count_nonzero(above & finish.counts_above | below & finish.counts_below)
    y = np.clip(v, finish.low, finish.high)
    if finish.table is not None:
        y = finish.table.entries[y] if bits == 8 else y + _on_curve(v, finish.table)
    return y, int(clipped)


def taps(
    x: Integers, rows: Axis, columns: Axis, fill: float
) -> Iterator[tuple[int, int, Integers]]:
    """For each place in the window, the pixel that each output sees there."""
    spans = rows.span(), columns.span()
    edges = [
        (max(-span.start, 0), max(span.stop - length, 0))
        for span, length in zip(spans, x.shape[1:], strict=True)
    ]
    if np.any(edges):
        x = np.pad(x, [(0, 0), *edges], constant_values=fill)
    for ky in range(rows.size):
        for kx in range(columns.size):
            yield ky, kx, x[:, _under(rows, ky, edges[0][0]), _under(columns, kx, edges[1][0])]


def _under(axis: Axis, tap: int, padding: int) -> slice:
    first = axis.first + tap * axis.dilation + padding
    return slice(first, first + (len(axis.outputs) - 1) * axis.stride + 1, axis.stride)


def _on_curve(v: Integers, table: Table) -> Integers:
    segment, fraction = np.divmod(np.clip(v << table.zoom, -32768, 32767) + 32768, 128)
    points = table.entries.astype(np.int64)
    return np.asarray(points[segment] + ((np.diff(points)[segment] * fraction + 64) >> 7))


def _pooled(x: Integers, part: Part) -> Integers:
    def windows(values: Integers, fill: int) -> Iterator[Integers]:
        return (each for _, _, each in taps(values.astype(np.int64), part.rows, part.columns, fill))

    if part.kernel in (Pooling.MEAN, Pooling.PADDED_MEAN):
        count = sum(windows(np.ones_like(x[:1]), part.kernel is Pooling.PADDED_MEAN))
        return np.asarray((2 * sum(windows(x, 0)) + count) // (2 * count))
    fill = np.iinfo(x.dtype).min if part.kernel is Pooling.MAXIMUM else part.padding
    return np.asarray(functools.reduce(np.maximum, windows(x, fill)))


def _read(view: View, values: Values) -> Integers:
    return values[view.tensor][view.first : view.first + view.channels]


def filled(rows: Axis, columns: Axis) -> tuple[slice, ...]:
    """The index of the pixels that these axes give."""
    both = rows.outputs, columns.outputs
    return slice(None), *(slice(each.start, each.stop, each.step) for each in both)
