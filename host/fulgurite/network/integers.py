"""The engine's layers on the host, bit for bit. It serves calibration; no result comes from here."""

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
        place = slice(None), _slice(part.rows.outputs), _slice(part.columns.outputs)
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
    """Doubles hold every sum exactly, as none reaches 2^53."""
    filters = part.kernel
    assert isinstance(filters, Filters)
    count, depth = filters.weights.shape[:2]
    shape = count, depth, part.rows.size, part.columns.size
    weights = np.broadcast_to(filters.weights, shape).astype(np.float64)
    firsts = np.zeros(count, np.intp) if filters.firsts is None else filters.firsts
    total = np.zeros((count, len(part.rows.outputs), len(part.columns.outputs)))
    for ky, kx, pixels in taps(x.astype(np.float64), part.rows, part.columns, part.padding):
        if depth == 1:
            total += weights[:, :, ky, kx, None] * pixels[firsts]
            continue
        for first in np.unique(firsts):
            own = firsts == first
            total[own] += np.tensordot(weights[own, :, ky, kx], pixels[first : first + depth], 1)
    return np.asarray(total.astype(np.int64) + filters.bias[:, None, None])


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
    padded = np.pad(x, [(0, 0), (0, 1), (0, 1)], constant_values=fill)
    for ky in range(rows.size):
        lines = padded[:, _under(rows, ky, x.shape[1])]
        for kx in range(columns.size):
            yield ky, kx, lines[:, :, _under(columns, kx, x.shape[2])]


def _under(axis: Axis, tap: int, limit: int) -> Integers:
    """`limit` where it is padding."""
    pixels = axis.first + tap * axis.dilation + axis.stride * np.arange(len(axis.outputs))
    return np.where((pixels >= 0) & (pixels < limit), pixels, limit)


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
    return np.asarray(np.max([*windows(x, fill)], axis=0))


def _read(view: View, values: Values) -> Integers:
    return values[view.tensor][view.first : view.first + view.channels]


def _slice(outputs: range) -> slice:
    return slice(outputs.start, outputs.stop, outputs.step)
