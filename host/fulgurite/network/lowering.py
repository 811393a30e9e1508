"""Each ONNX operator on chip, in terms of steps. An input is a View, or a constant."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..drivers.conv.layers import Axis
from .builder import Builder, NotOnChipError, View
from .elementwise import ELEMENTWISE
from .graph import Array, Node
from .operators import setting
from .resizing import depth_to_space, resize
from .sliding import (
    average_pool,
    check_window,
    convolution,
    max_pool,
    quantum,
    reduce,
    transposed_convolution,
)
from .steps import Map, Piece

MAX_DENSE_WEIGHTS = 1 << 23  # 16 MiB; more would crowd the body out of contiguous memory


def _dense(build: Builder, node: Node, x: Any, matrix: Any, bias: Any = None) -> View:
    """A convolution whose window holds all the features, in whatever order they were flattened."""
    get = node.attributes.get
    if get("transA"):
        raise NotOnChipError("its first input is transposed")
    if len(x.shape) != 1 or matrix.ndim != 2:
        raise NotOnChipError("its inputs are not both matrices")

    def rows_of(values: Array) -> Array:
        return np.asarray((values if get("transB") else values.T) * get("alpha", 1))

    rows, scales = rows_of(matrix), build.quanta.get(node.inputs[1])
    if rows.shape[1] != x.shape[0]:
        raise ValueError(f"it takes {rows.shape[1]:,} features, but gets {x.shape[0]:,}")
    if rows.size > MAX_DENSE_WEIGHTS:
        raise NotOnChipError(f"it has more than {MAX_DENSE_WEIGHTS:,} weights")
    if np.broadcast_shapes(np.shape(bias), (1, len(rows))) != (1, len(rows)):
        raise NotOnChipError("its constant is not one number for each channel")
    weights, top, left = _as_filters(rows, x)
    check_window(*weights.shape[1:])
    window = Axis(range(1), top, size=weights.shape[2]), Axis(range(1), left, size=weights.shape[3])
    output = build.weighted(
        [Piece(x.map, *window)],
        weights,
        np.zeros(1, np.intp),
        0 if bias is None else bias.ravel() * get("beta", 1),
        trained=node.outputs[0],
        quantum=quantum(None if scales is None else rows_of(scales)),
        macs=rows.size,
    )
    return View(output, (len(rows),))


def _as_filters(rows: Array, x: View) -> tuple[Array, int, int]:
    """Over the least window that holds all the features, and that window's corner."""
    if x.index is None:
        return rows.reshape(-1, *x.map.shape), 0, 0
    real = x.index > 0
    channels, ys, xs = np.unravel_index(x.index[real] - 1, x.map.shape)
    top, left = int(ys.min()), int(xs.min())
    window = x.map.channels, int(ys.max()) - top + 1, int(xs.max()) - left + 1
    check_window(*window)
    weights = np.zeros((*window, len(rows)), np.float32)
    np.add.at(weights, (channels, ys - top, xs - left), rows.T[real])
    return np.moveaxis(weights, -1, 0), top, left


def _reduce(build: Builder, node: Node, x: View, axes: Array | None = None, *, mean: bool) -> View:
    rank = len(x.shape) + 1
    usual = range(2, rank) if node.op.startswith("Global") else ()
    chosen = {axis % rank - 1 for axis in setting(node, "axes", axes, usual)}
    order, [source] = build.upright([x])
    if not chosen or not chosen <= set(order[1:]):
        raise NotOnChipError("only rows and columns are pooled")
    *_, rows, columns = False, *(axis in chosen for axis in order[1:])
    shape = tuple(1 if axis in chosen else x.shape[axis] for axis in order)
    pooled = View(reduce(build, source, rows, columns, mean), shape).undone(order)
    if node.attributes.get("keepdims", 1):
        return pooled
    kept = tuple(size for axis, size in enumerate(x.shape) if axis not in chosen)
    return View(pooled.map, kept, None if pooled.index is None else pooled.index.reshape(kept))


def _concat(build: Builder, node: Node, *parts: Any) -> View:
    if not all(isinstance(part, View) for part in parts):
        raise NotOnChipError("one of its inputs is a constant")
    axis = node.attributes["axis"] % (len(parts[0].shape) + 1) - 1
    if axis < 0:
        raise NotOnChipError("it joins along the batch")
    shape = np.concatenate([np.empty(part.shape, "V0") for part in parts], axis).shape
    if all(part.map is parts[0].map for part in parts) and (axis or len(shape) != 3):
        index = np.concatenate([part.indices() for part in parts], axis)
        return View(parts[0].map, shape, index, (node,))
    order, maps = build.upright(parts)
    if axis == order[0]:
        joined = build.gather([run for each in maps for run in build.runs(each)])
    else:
        joined = _side_by_side(build, maps, across=axis == order[-1])
    return View(joined, tuple(shape[each] for each in order)).undone(order)


def _side_by_side(build: Builder, maps: list[Map], across: bool) -> Map:
    pieces, top, left = [], 0, 0
    for each in maps:
        rows, columns = range(top, top + each.height), range(left, left + each.width)
        pieces.append(Piece(each, Axis(rows), Axis(columns)))
        top, left = (0, columns.stop) if across else (rows.stop, 0)
    return build.depthwise(pieces)


SPATIAL: dict[str, Callable[..., View]] = {
    "AveragePool": average_pool,
    "Conv": convolution,
    "ConvTranspose": transposed_convolution,
    "DepthToSpace": depth_to_space,
    "GlobalAveragePool": functools.partial(_reduce, mean=True),
    "GlobalMaxPool": functools.partial(_reduce, mean=False),
    "MaxPool": max_pool,
    "Resize": resize,
    "Upsample": resize,
}

LOWERINGS: dict[str, Callable[..., View]] = {
    **ELEMENTWISE,
    **SPATIAL,
    "Concat": _concat,
    "Gemm": _dense,
    "MatMul": _dense,
    "ReduceMax": functools.partial(_reduce, mean=False),
    "ReduceMean": functools.partial(_reduce, mean=True),
}
