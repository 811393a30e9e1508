"""The layers of YOLOv8n (Jocher et al.) and its decoding of boxes, with seeded weights."""

from typing import NamedTuple

import numpy as np
import onnx

from .writer import Seeded

_CLASSES = 80
_BINS = 16  # of the distance from an anchor to each side of its box
_STRIDES = 8, 16, 32


class _Map(NamedTuple):
    name: str
    channels: int


def yolov8n(side: int = 320) -> onnx.ModelProto:
    """For each anchor it gives a box's centre and size in pixels, and then 80 classes' scores."""
    if side < _STRIDES[-1] or side % _STRIDES[-1]:
        raise ValueError(f"side must be a multiple of {_STRIDES[-1]}, not {side}")
    net = _Yolo()
    x, levels = net.silu("stem", _Map("image", 3), 16, 3, stride=2), []
    for index, repeats in enumerate([1, 2, 2, 1]):
        x = net.silu(f"p{index + 2}.down", x, 2 * x.channels, 3, stride=2)
        x = net.c2f(f"p{index + 2}", x, x.channels, repeats, residual=True)
        levels.append(x)
    _, p3, p4, p5 = levels
    p5 = net.pyramid("sppf", p5)
    p4 = net.merged("up4", net.doubled(p5), p4, 128)
    p3 = net.merged("up3", net.doubled(p4), p3, 64)
    p4 = net.merged("down4", net.silu("down4.down", p3, 64, 3, stride=2), p4, 128)
    p5 = net.merged("down5", net.silu("down5.down", p4, 128, 3, stride=2), p5, 256)
    heads = [net.head(f"head{index + 3}", x) for index, x in enumerate([p3, p4, p5])]
    y = net.decoded(net.node("Concat", "heads", *heads, axis=2), side)
    anchors = sum((side // stride) ** 2 for stride in _STRIDES)
    return net.model("yolov8n", "image", ["n", 3, side, side], y, ["n", 4 + _CLASSES, anchors])


class _Yolo(Seeded):
    def silu(self, name: str, x: _Map, filters: int, size: int, stride: int = 1) -> _Map:
        shape, pads = (filters, x.channels, size, size), [size // 2] * 4
        y = self.convolution(name, x.name, shape, strides=[stride] * 2, pads=pads)
        gate = self.node("Sigmoid", f"{name}.sigmoid", y)
        return _Map(self.node("Mul", f"{name}.silu", y, gate), filters)

    def joined(self, name: str, *maps: _Map) -> _Map:
        y = self.node("Concat", name, *(x.name for x in maps), axis=1)
        return _Map(y, sum(x.channels for x in maps))

    def c2f(self, name: str, x: _Map, filters: int, repeats: int, residual: bool) -> _Map:
        """Half of the channels go through bottlenecks, and every step's result is kept."""
        half, y = filters // 2, self.silu(f"{name}.cv1", x, filters, 1)
        parts = [_Map(part, half) for part in self.split(f"{name}.split", y.name, half, half)]
        for block in (f"{name}.m{index}" for index in range(repeats)):
            y = self.silu(f"{block}.cv2", self.silu(f"{block}.cv1", parts[-1], half, 3), half, 3)
            if residual:
                y = _Map(self.node("Add", f"{block}.add", parts[-1].name, y.name), half)
            parts.append(y)
        return self.silu(f"{name}.cv2", self.joined(f"{name}.concat", *parts), filters, 1)

    def pyramid(self, name: str, x: _Map) -> _Map:
        parts = [self.silu(f"{name}.cv1", x, x.channels // 2, 1)]
        for index in range(3):
            y = self.node(
                "MaxPool", f"{name}.pool{index}", parts[-1].name, kernel_shape=[5, 5], pads=[2] * 4
            )
            parts.append(_Map(y, x.channels // 2))
        return self.silu(f"{name}.cv2", self.joined(f"{name}.concat", *parts), x.channels, 1)

    def doubled(self, x: _Map) -> _Map:
        inputs = x.name, "", self.constant("double", [1, 1, 2, 2])
        modes = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        return x._replace(name=self.node("Resize", f"{x.name}.up", *inputs, **modes))

    def merged(self, name: str, x: _Map, other: _Map, filters: int) -> _Map:
        return self.c2f(name, self.joined(f"{name}.in", x, other), filters, 1, residual=False)

    def head(self, name: str, x: _Map) -> str:
        branches = []
        for branch, width in (f"{name}.box", 4 * _BINS), (f"{name}.class", _CLASSES):
            y = self.silu(f"{branch}1", self.silu(f"{branch}0", x, width, 3), width, 3)
            branches.append(_Map(self.convolution(branch, y.name, (width, width, 1, 1)), width))
        y = self.joined(name, *branches)
        return self.reshape(f"{name}.flat", y.name, y.channels, -1)

    def decoded(self, x: str, side: int) -> str:
        """A distance is the mean of its bins, which the published export takes by a Conv."""
        grids = [np.indices((side // stride,) * 2)[::-1].reshape(2, -1) for stride in _STRIDES]
        anchors = self.constant("anchors", np.hstack(grids)[None] + 0.5)
        strides = self.constant("strides", np.repeat(_STRIDES, [grid.shape[1] for grid in grids]))
        bins, scores = self.split("outputs", x, 4 * _BINS, _CLASSES)
        y = self.reshape("dfl.sides", bins, 4, _BINS, -1)
        y = self.node("Transpose", "dfl.bins", y, perm=[0, 2, 1, 3])
        y = self.node("Softmax", "dfl.softmax", y, axis=1)
        steps = self.constant("dfl.weight", np.arange(_BINS).reshape(1, _BINS, 1, 1))
        y = self.reshape("distances", self.node("Conv", "dfl", y, steps), 4, -1)
        before, after = self.split("sides", y, 2, 2)
        low, high = (
            self.node("Sub", "low", anchors, before),
            self.node("Add", "high", anchors, after),
        )
        y = self.node("Div", "centre", self.node("Add", "sum", low, high), self.constant("two", 2))
        y = self.node("Concat", "cells", y, self.node("Sub", "size", high, low), axis=1)
        boxes = self.node("Mul", "boxes", y, strides)
        scores = self.node("Sigmoid", "scores", scores)
        return self.node("Concat", "detections", boxes, scores, axis=1)
