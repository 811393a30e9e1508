"""Folds neighbouring columns of an input into its channels, where it has too few to fill a word."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..drivers.conv.layers import Axis, Filters, Layer, Part, Tensor, group_channels
from .graph import Array


def folded(tensor: Tensor, layers: Sequence[Layer]) -> tuple[Tensor, list[Layer]]:
    """The input and the layers, changed if that saves clocks."""
    parts = [part for layer in layers for part in layer.parts if part.source.tensor is tensor]
    added = any(layer.finish.other and layer.finish.other.tensor is tensor for layer in layers)
    if added or not all(_is_dense(part) for part in parts):
        return tensor, [*layers]
    lanes = group_channels(tensor.bits)

    def clocks(factor: int) -> int:
        groups = -(-factor * tensor.channels // lanes)
        return groups * sum(_columns(part.columns, factor).size for part in parts)

    strides = [part.columns.stride for part in parts if part.columns.outputs[1:]]
    common = int(np.gcd.reduce([tensor.width, *strides]))
    factor = min((each for each in range(1, lanes + 1) if common % each == 0), key=clocks)
    if factor == 1:
        return tensor, [*layers]
    narrow = Tensor(factor * tensor.channels, tensor.height, tensor.width // factor, tensor.bits)

    def changed(layer: Layer) -> Layer:
        own = (_part(part, narrow, factor) if part in parts else part for part in layer.parts)
        return replace(layer, parts=tuple(own))

    return narrow, [changed(layer) for layer in layers]


def fold(batch: Array, tensor: Tensor) -> Array:
    """(N, C, H, W) in the tensor's shape. If the channels lie last in memory, it is no copy."""
    if batch.shape[1:] == tensor.shape:
        return batch
    pixels = batch.transpose(0, 2, 3, 1).reshape(-1, tensor.height, tensor.width, tensor.channels)
    return pixels.transpose(0, 3, 1, 2)


def _is_dense(part: Part) -> bool:
    if not isinstance(part.kernel, Filters) or part.kernel.firsts is not None:
        return False
    fits = part.kernel.weights.shape[2:] == (part.rows.size, part.columns.size)
    return fits and part.source == part.source.tensor.whole and part.columns.dilation == 1


def _columns(axis: Axis, factor: int) -> Axis:
    first, offset = divmod(axis.first, factor)
    return Axis(
        axis.outputs, first, max(axis.stride // factor, 1), -(-(offset + axis.size) // factor)
    )


def _part(part: Part, tensor: Tensor, factor: int) -> Part:
    assert isinstance(part.kernel, Filters)
    columns, before = _columns(part.columns, factor), part.columns.first % factor
    after = columns.size * factor - before - part.columns.size
    padded = np.pad(part.kernel.weights, [(0, 0)] * 3 + [(before, after)])
    split = padded.reshape(*padded.shape[:3], -1, factor).transpose(0, 4, 1, 2, 3)
    weights = split.reshape(len(split), -1, *split.shape[3:])
    return part._replace(
        source=tensor.whole, columns=columns, kernel=replace(part.kernel, weights=weights)
    )
