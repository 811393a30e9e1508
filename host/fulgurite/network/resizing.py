"""Resize and DepthToSpace on chip: each phase of the output is a sliding window."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..drivers.conv.layers import Axis
from .builder import Builder, NotOnChipError, View, check_tensor
from .graph import Array, Node
from .operators import setting
from .runs import Run, Taps, runs_of
from .steps import Piece

_FRACTIONS = 1 << 16  # of a pixel, to which places are rounded so that phases repeat
_LARGEST_BLOCK = 16
_ROUNDINGS: dict[str, Callable[[Array], Any]] = {
    "round_prefer_floor": lambda x: np.ceil(x - 0.5),
    "round_prefer_ceil": lambda x: np.floor(x + 0.5),
    "floor": np.floor,
    "ceil": np.ceil,
}


def resize(build: Builder, node: Node, x: View, *settings: Any) -> View:
    get = node.attributes.get
    if get("mode", "nearest") not in ("nearest", "linear") or get("antialias"):
        raise NotOnChipError("the engine resizes by nearest or linear, without antialiasing")
    if get("keep_aspect_ratio_policy", "stretch") != "stretch":
        raise NotOnChipError("it keeps the aspect ratio")
    factors, lengths = _target(node, x, settings)
    order, [source] = build.upright([x])
    check_tensor(shape := tuple(lengths[axis] for axis in order))
    if shape[0] != source.channels or factors[order[0]] != 1:
        raise NotOnChipError("only rows and columns are resized")
    along = [_runs(node, x.shape[axis], lengths[axis], factors[axis]) for axis in order[1:]]
    *_, rows, columns = [[Run(Axis(range(1)))]] * 2 + along
    return View(build.resample(source, rows, columns), shape).undone(order)


def _target(node: Node, x: View, settings: tuple[Any, ...]) -> tuple[list[float], list[int]]:
    """The factor and the new length of each axis but the batch."""
    old = node.op == "Upsample" or node.opset < 11
    scales, sizes, *_ = *settings[not old :], None, None
    rank = len(x.shape) + 1
    axes = [axis % rank for axis in node.attributes.get("axes", range(rank))]
    factors, lengths = dict.fromkeys(range(rank), 1.0), dict(enumerate((0, *x.shape)))
    if sizes is not None and sizes.size:
        for axis, size in zip(axes, sizes.tolist(), strict=True):
            factors[axis], lengths[axis] = size / lengths[axis] if axis else 1, int(size)
    else:
        for axis, factor in zip(axes, setting(node, "scales", scales), strict=True):
            factors[axis], lengths[axis] = (
                factor,
                int(np.float32(factor) * np.float32(lengths[axis])),
            )
    if factors[0] != 1:
        raise NotOnChipError("only rows and columns are resized")
    return [*factors.values()][1:], [*lengths.values()][1:]


def _runs(node: Node, length: int, count: int, factor: float) -> list[Run]:
    get, old = node.attributes.get, node.op == "Upsample" or node.opset < 11
    mode = get("coordinate_transformation_mode", "asymmetric" if old else "half_pixel")
    # In 32 bits, as ONNX Runtime has it: a tie between two pixels then falls the same way.
    outputs, scale = np.arange(count, dtype=np.float32), np.float32(factor)
    centred = (outputs + 0.5) / scale - 0.5
    transforms = {
        "half_pixel": centred,
        "half_pixel_symmetric": centred + (length - count / factor) / 2,
        "pytorch_half_pixel": centred * (count > 1),
        "tf_half_pixel_for_nn": centred + 0.5,
        "align_corners": outputs * np.float32(length - 1) / np.float32(max(count - 1, 1)),
        "asymmetric": outputs / scale,
    }
    if mode not in transforms:
        raise NotOnChipError(f"the engine has no {mode}")
    if mode == "align_corners" and abs(factor * length - count) > 1e-3:
        raise NotOnChipError("ONNX and its runtime differ on corners between pixels; give sizes")
    places = np.clip(transforms[mode], 0, length - 1) if factor != 1 else outputs
    if get("mode", "nearest") == "nearest":
        usual = ("floor" if factor >= 1 else "ceil") if old else "round_prefer_floor"
        return runs_of(_ROUNDINGS[get("nearest_mode", usual)](places).astype(np.intp))
    exact = np.rint(places.astype(np.float64) * _FRACTIONS).astype(np.int64)
    firsts, fractions = np.divmod(exact, _FRACTIONS)
    return runs_of(firsts, _weights(fractions))


def _weights(fractions: Array) -> list[Taps]:
    """Fractions that differ only by the rounding of a long axis's places count as one."""
    kinds = np.unique(fractions)
    leaders = kinds[np.diff(kinds, prepend=-_FRACTIONS) > 16] if len(kinds) < 1024 else kinds
    shares = leaders[np.searchsorted(leaders, fractions, "right") - 1] / _FRACTIONS
    return [(1 - share, share) if share else None for share in shares.tolist()]


def depth_to_space(build: Builder, node: Node, x: View) -> View:
    side, (order, [source]) = node.attributes["blocksize"], build.upright([x], moved=1)
    if len(x.shape) != 3 or side < 1 or source.channels % side**2:
        raise ValueError(f"its blocks of {side} do not fit an input of shape {x.shape}")
    if side > _LARGEST_BLOCK:
        raise NotOnChipError(f"its blocks are wider than {_LARGEST_BLOCK}")
    channels = np.arange(source.channels)
    if node.attributes.get("mode") == "CRD":
        channels = channels.reshape(-1, side * side).T
    places = [place[:: 1 if order[1] == 1 else -1] for place in np.ndindex(side, side)]
    pieces = [
        Piece(
            build.select(source, own),
            Axis(range(row, source.height * side, side)),
            Axis(range(column, source.width * side, side)),
        )
        for own, (row, column) in zip(channels.reshape(side * side, -1), places, strict=True)
    ]
    output = build.depthwise(pieces)
    return View(output, output.shape).undone(order)
