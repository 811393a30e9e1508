"""Where each value of the model's inputs and outputs lies in the engine's tensors.

The host's own rearrangements are run on indices, so the firmware's cannot differ from them.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...drivers.conv.layers import Tensor
from ...drivers.conv.tensors import TensorLayout
from .. import columns
from ..feeds import Feed
from ..graph import Array, Node, Shape, UnsupportedModelError
from ..grids import Grid
from ..placement import Place
from ..steps import Map
from ..trace import Trace

_LONGEST_RUN = 64  # the cores share the runs out

# `Run` of firmware/src/network.c.
RUN = np.dtype(
    [(name, "<i4") for name in ("count", "index", "index_step", "offset", "offset_step")]
    + [(name, "<f4") for name in ("step", "zero", "gain", "bias")]
)


class Values(NamedTuple):
    """Those of one array that lie in one tensor. Each field has an entry for every value."""

    index: Array  # type: ignore[assignment]  # in the array
    offset: Array  # in the tensor's bytes
    channel: Array
    scales: Array  # rows of step, zero, gain and bias

    def among(self, chosen: Array) -> "Values":
        return Values(*(each[chosen] for each in self))


class Output(NamedTuple):
    shape: Shape
    softmax: int  # over so many neighbouring values, or 0
    sources: dict[Tensor, Values]


def of_input(feed: Feed, shape: Shape, grid: Grid, tensor: Tensor, layout: TensorLayout) -> Values:
    index = feed.laid_out(np.arange(math.prod(shape)).reshape(1, *shape))
    own = np.broadcast_to(np.arange(feed.map.channels)[:, None, None], index.shape)
    index, own = (columns.fold(each, tensor).ravel() for each in (index, own))
    scales = _scales(feed.map, grid, feed.gain, feed.bias)[own]
    channel = np.arange(tensor.channels).repeat(tensor.height * tensor.width)
    return Values(index, layout.offsets().ravel(), channel, scales)


def of_outputs(
    trace: Trace,
    names: Sequence[str],
    results: dict[Map, tuple[Place, Grid]],
    layouts: dict[Tensor, TensorLayout],
) -> list[Output]:
    softmaxes = _softmaxes(trace, names)
    firsts = np.cumsum([1, *(each.size for each in results)])  # 0 stands for padding
    numbers = {
        each: np.arange(first, first + each.size).reshape(1, *each.shape)
        for each, first in zip(results, firsts, strict=False)
    }
    maps, outputs = trace.gathered(numbers), []
    for name in names:
        node = softmaxes.get(name)
        seen = trace.tail.seen(node.inputs[0] if node else name, maps)[0]
        found: dict[Tensor, list[Values]] = {}
        for (each, (place, grid)), first in zip(results.items(), firsts, strict=False):
            index = np.flatnonzero((first <= seen) & (seen < first + each.size))
            if index.size:
                channel, row, column = np.unravel_index(seen.ravel()[index] - first, each.shape)
                own = place.channels[channel]
                offset = layouts[place.tensor].offsets()[own, row, column]
                values = Values(index, offset, own, _scales(each, grid)[channel])
                found.setdefault(place.tensor, []).append(values)
        sources = {
            tensor: Values(*map(np.concatenate, zip(*parts, strict=True)))
            for tensor, parts in found.items()
        }
        outputs.append(Output(seen.shape, _softmax_length(node, seen.shape), sources))
    return outputs


def runs_of(values: Values) -> Array:
    """Cuts them into runs that have one scale, and even steps in the array and in the tensor."""
    index, offset, _, scales = values.among(np.lexsort((values.offset, values.channel)))
    steps = np.diff([index, offset], append=0).T
    rescaled = np.append((scales[1:] != scales[:-1]).any(axis=1), True)
    turns = np.flatnonzero(rescaled | (steps != np.roll(steps, 1, axis=0)).any(axis=1))

    def runs() -> Iterator[tuple[float, ...]]:
        at = 0
        while at < len(index):
            last = at if rescaled[at] else turns[np.searchsorted(turns, at, "right")]
            last = min(last, at + _LONGEST_RUN - 1)
            yield last + 1 - at, index[at], steps[at, 0], offset[at], steps[at, 1], *scales[at]
            at = last + 1

    return np.array([*runs()], RUN)


def _scales(of: Map, grid: Grid, gain: Array | int = 1, bias: Array | int = 0) -> Array:
    each = [np.broadcast_to(part, of.channels) for part in (*grid, gain, bias)]
    return np.asarray(np.stack(each, axis=1), np.float32)


def _softmaxes(trace: Trace, outputs: Sequence[str]) -> dict[str, Node]:
    """By their outputs. All else that `run` leaves to the host is refused."""
    views, faults, found = trace.tail.views, [], {}
    for node in trace.tail.nodes:
        view = views.get(node.inputs[0]) if node.op == "Softmax" else None
        if view and node.outputs[0] in outputs and _softmax_length(node, view.shape):
            found[node.outputs[0]] = node
        else:
            faults.append(
                f"{node.op} {node.name!r}: it runs on the host, and firmware has only a final "
                "Softmax over the last axis. Cut it off the model, and write it in C"
            )
    for name, view in views.items():
        if view.code:
            faults.append(f"output {name!r}: it has integers, and firmware gives only floats")
    if trace.host_feeds or trace.on_host or not trace.results:
        faults.append("an output takes an input's values, which never pass through the chip")
    if faults:
        raise UnsupportedModelError(faults)
    return found


def _softmax_length(node: Node | None, shape: Shape) -> int:
    """0 unless it is over neighbouring values of one image."""
    if node is None:
        return 0
    axis = node.attributes.get("axis", -1 if node.opset >= 13 else 1) % (len(shape) + 1)
    length = math.prod(shape[axis - 1 :])
    return length if axis and (node.opset < 13 or length == shape[axis - 1]) else 0
