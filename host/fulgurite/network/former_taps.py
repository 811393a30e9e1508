"""Undoes what versions 1 and 2 did to filters for an engine with no dilation and short strides."""

import numpy as np

from .graph import Array
from .steps import Weighted

_LANES = 4
_LONGEST_STRIDE = 3


def restored(weights: Array, step: Weighted) -> Array | None:
    """In the step's own shape, or nothing if they held more or less than its taps."""
    if weights.shape == step.weights.shape:
        return weights
    places = _places(step)
    if weights.shape != (len(step.weights), *places.shape) or weights[:, places == 0].any():
        return None
    own = np.zeros((len(weights), step.weights[0].size), weights.dtype)
    own[:, places[places > 0] - 1] = weights[:, places > 0]
    return own.reshape(step.weights.shape)


def _places(step: Weighted) -> Array:
    """For each former weight of a filter, which of its own that was, from 1; or 0 for none."""
    _, rows, columns, *_ = step.pieces[0]
    places = np.arange(1, step.weights[0].size + 1).reshape(step.weights.shape[1:])
    grouped, dilated = len(step.firsts) > 1, max(rows.dilation, columns.dilation) > 1
    if dilated and not grouped:
        return _into_channels(places[:, None, :, None])
    if dilated:
        spans = ((axis.size - 1) * axis.dilation + 1 for axis in (rows, columns))
        sparse = np.zeros((len(places), *spans), places.dtype)
        sparse[:, :: rows.dilation, :: columns.dilation] = places
        return sparse
    stride = rows.stride if rows.stride == columns.stride and not grouped else 1
    while stride > _LONGEST_STRIDE and not (stride % 2 and stride % 3):
        factor, sides = 3 if stride % 2 else 2, places.shape[1:]
        padded = np.pad(places, [(0, 0), *((0, -side % min(factor, side)) for side in sides)])
        axes = (n for side in sides for n in (-(-side // factor), min(factor, side)))
        places, stride = _into_channels(padded.reshape(len(places), *axes)), stride // factor
    return places


def _into_channels(places: Array) -> Array:
    """From (C, ky, row offset, kx, column offset). Each offset but the last filled whole words."""
    spare = -len(places) % _LANES
    ordered = np.pad(places, [(0, spare), *[(0, 0)] * 4]).transpose(2, 4, 0, 1, 3)
    joined = ordered.reshape(-1, *ordered.shape[-2:])
    return joined[: len(joined) - spare]
