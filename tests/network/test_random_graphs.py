"""Small graphs of every operator that runs on chip, drawn at random, against ONNX Runtime."""

from typing import NamedTuple

import numpy as np
import onnx
import pytest

from fulgurite import Network
from fulgurite.benchmarks.onnx_runtime import outputs, relative_error
from fulgurite.network.models.writer import Seeded

GRAPHS = 30
TOLERANCES = {16: 0.002, 8: 0.08}
CHANNELS = 1, 3, 4, 8, 12, 16, 17, 24, 40


class Map(NamedTuple):
    name: str
    channels: int
    height: int
    width: int


class RandomGraph(Seeded):
    """Each step takes a map and gives one. It ends in a convolution, so the host may run none."""

    def __init__(self, seed):
        super().__init__()
        self.rng, self.count = np.random.default_rng(seed), 0
        self.maps = [Map("x", self.pick(*CHANNELS), self.between(1, 14), self.between(1, 14))]
        self.shape = self.maps[0][1:]
        for _ in range(self.between(2, 6)):
            step = self.pick(
                *(self.conv, self.conv, self.depthwise, self.activation, self.activation),
                *(self.pool, self.combined, self.excited, self.concat, self.part, self.enlarged),
            )
            self.maps.append(step(self.maps[-1]))
        y = self.pointwise(self.maps[-1], 5)
        self.onnx = self.model("random", "x", ["n", *self.shape], y.name, ["n", *y[1:]])

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def name(self):
        self.count += 1
        return f"n{self.count}"

    def op(self, op, x, *more, **attributes):
        return x._replace(name=self.node(op, self.name(), x.name, *more, **attributes))

    def value(self, values, dtype=np.float32):
        return self.constant(self.name(), values, dtype)

    def window(self, x, dilations):
        """Its attributes, and the rows and columns of its result."""
        axes = []
        for length in x[2:]:
            size, stride, dilation = (
                self.between(1, 5),
                self.pick(1, 1, 2, 3),
                self.pick(*dilations),
            )
            reach = (size - 1) * dilation + 1
            before, after = self.between(0, size - 1), self.between(0, size - 1)
            if length + before + after < reach:
                size, reach, before, after = 1, 1, 0, 0
            result = (length + before + after - reach) // stride + 1
            axes.append((size, stride, dilation, before, after, result))
        sizes, strides, spread, before, after, result = zip(*axes, strict=True)
        attributes = {"kernel_shape": sizes, "strides": strides, "pads": before + after}
        return attributes | ({"dilations": spread} if max(spread) > 1 else {}), result

    def conv(self, x, groups=None, each=None):
        groups = groups or self.pick(1, 1, *(n for n in (2, 3, 4) if x.channels % n == 0))
        filters = groups * (each or -(-self.pick(*CHANNELS) // groups))
        attributes, result = self.window(x, (1, 1, 2, 3))
        shape = filters, x.channels // groups, *attributes.pop("kernel_shape")
        y = self.convolution(self.name(), x.name, shape, group=groups, **attributes)
        return Map(y, filters, *result)

    def depthwise(self, x):
        return self.conv(x, x.channels, self.pick(1, 1, 2))

    def pointwise(self, x, filters):
        return Map(
            self.convolution(self.name(), x.name, (filters, x.channels, 1, 1)), filters, *x[2:]
        )

    def activation(self, x):
        plain = "Relu", "LeakyRelu", "Sigmoid", "Tanh", "HardSwish", "HardSigmoid"
        kind = self.pick(*plain, "Clip", "PRelu", "SiLU", "GELU", "BatchNormalization")
        if kind == "Clip":
            return self.op(kind, x, self.value(self.pick(0, -1)), self.value(self.pick(1, 6)))
        if kind == "PRelu":
            return self.op(kind, x, self.value(self.rng.uniform(-1, 1, (x.channels, 1, 1))))
        if kind == "SiLU":
            return self.op("Mul", x, self.op("Sigmoid", x).name)
        if kind == "GELU":  # as PyTorch exports it before opset 20
            gate = self.op(
                "Add", self.op("Erf", self.op("Div", x, self.value(2**0.5))), self.value(1)
            )
            return self.op("Mul", self.op("Mul", x, gate.name), self.value(0.5))
        if kind == "BatchNormalization":
            return self.op(kind, x, *map(self.value, self.rng.uniform(0.5, 1.5, (4, x.channels))))
        return self.op(kind, x)

    def pool(self, x):
        kind = self.pick("MaxPool", "MaxPool", "AveragePool", "AveragePool", "Global")
        if kind == "Global":
            return self.whole(x)
        attributes, result = self.window(x, (1,))
        if kind == "AveragePool":
            attributes["count_include_pad"] = self.between(0, 1)
        return Map(self.op(kind, x, **attributes).name, x.channels, *result)

    def whole(self, x):
        return Map(
            self.op(self.pick("GlobalAveragePool", "GlobalMaxPool"), x).name, x.channels, 1, 1
        )

    def earlier(self, x):
        """Any map of this size, or the same one."""
        return self.pick(*(other for other in self.maps if other[2:] == x[2:]))

    def combined(self, x):
        other = self.earlier(x)
        if other.channels != x.channels or other == x:
            other = self.pointwise(other, x.channels)
        first, second = self.pick((x, other), (other, x))
        return self.op(self.pick("Add", "Sub", "Mul", "Sum"), first, second.name)

    def excited(self, x):
        gate = self.op(
            self.pick("Sigmoid", "HardSigmoid"), self.pointwise(self.whole(x), x.channels)
        )
        return self.op("Mul", x, gate.name)

    def concat(self, x):
        parts = [x, self.earlier(x), self.pointwise(x, self.pick(*CHANNELS))]
        first, *others = (parts[at] for at in self.rng.permutation(3))
        y = self.op("Concat", first, *(other.name for other in others), axis=1)
        return y._replace(channels=sum(part.channels for part in parts))

    def part(self, x):
        if x.channels == 1:
            return x
        first = self.between(1, x.channels - 1)
        sizes, taken = (first, x.channels - first), self.between(0, 1)
        return Map(self.split(self.name(), x.name, *sizes)[taken], sizes[taken], *x[2:])

    def enlarged(self, x):
        if x.height * x.width > 200:
            return x
        kind, by = (
            self.pick("nearest", "linear", "ConvTranspose", "DepthToSpace"),
            self.pick(2, 2, 3),
        )
        if kind == "ConvTranspose":
            filters, pad = self.pick(*CHANNELS), self.between(0, 1)
            weights = self.parameters(
                self.name(), (x.channels, filters, *[by + 2 * pad] * 2), filters
            )
            y = self.op(kind, x, *weights, strides=[by] * 2, pads=[pad] * 4)._replace(
                channels=filters
            )
        elif kind == "DepthToSpace":
            filters, mode = self.pick(1, 3, 8), self.pick("DCR", "CRD")
            y = self.op(kind, self.pointwise(x, filters * by**2), blocksize=by, mode=mode)
            y = y._replace(channels=filters)
        else:
            places = self.pick("half_pixel", "asymmetric", "align_corners")
            scales = self.value([1, 1, by, by])
            y = self.op("Resize", x, "", scales, mode=kind, coordinate_transformation_mode=places)
        return y._replace(height=by * x.height, width=by * x.width)


@pytest.mark.parametrize("bits", TOLERANCES)
@pytest.mark.parametrize("first", range(GRAPHS))
def test_a_random_graph_agrees_with_onnx_runtime(overlay, effort, first, bits):
    ol = overlay("vision")
    for seed in range(first, GRAPHS * effort, GRAPHS):
        graph = RandomGraph(seed)
        print(f"seed {seed}, for {graph.shape}:")
        print(*map(onnx.printer.to_text, graph.onnx.graph.node), sep="\n")
        images = graph.rng.standard_normal((16, *graph.shape), np.float32)
        network = Network.from_onnx(graph.onnx, bits, images, activation_bits=bits)
        found = network.run(ol, images[:2], bytes(range(32)) if seed % 2 else None)
        assert np.array_equal(found, network.emulate(images[:2]))
        assert relative_error(found, outputs(graph.onnx, images[:2])) <= TOLERANCES[bits]
