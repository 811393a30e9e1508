"""Writes an ONNX graph node by node. A node and its result have the same name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import helper, numpy_helper
from safetensors.numpy import load_file

from .hub import download

Shape = Sequence[int | str]

ANY_IMAGES: Shape = "n", 3, "y", "x"
_OPSET = 14  # the first with HardSwish


class Writer:
    def __init__(self) -> None:
        self.weights: dict[str, NDArray[Any]] = {}
        self._nodes: list[onnx.NodeProto] = []

    def node(self, op: str, name: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(op, inputs, [name], name, **attributes))
        return name

    def constant(self, name: str, values: ArrayLike, dtype: Any = np.float32) -> str:
        self.weights[name] = np.asarray(values, dtype)
        return name

    def split(self, name: str, x: str, *channels: int) -> list[str]:
        parts = [f"{name}.{index}" for index in range(len(channels))]
        sizes = self.constant(f"{name}.sizes", channels, np.int64)
        self._nodes.append(helper.make_node("Split", [x, sizes], parts, name, axis=1))
        return parts

    def reshape(self, name: str, x: str, *shape: int) -> str:
        """Keeps the batch's axis."""
        return self.node("Reshape", name, x, self.constant(f"{name}.shape", (0, *shape), np.int64))

    def pooled(self, x: str) -> str:
        return self.node("Flatten", "flatten", self.node("GlobalAveragePool", "pool", x))

    def model(self, name: str, x: str, takes: Shape, y: str, gives: Shape) -> onnx.ModelProto:
        used = {name for node in self._nodes for name in node.input}
        graph = helper.make_graph(
            self._nodes,
            name,
            [helper.make_tensor_value_info(x, onnx.TensorProto.FLOAT, takes)],
            [helper.make_tensor_value_info(y, onnx.TensorProto.FLOAT, gives)],
            [numpy_helper.from_array(v, key) for key, v in self.weights.items() if key in used],
        )
        opsets = [helper.make_opsetid("", _OPSET)]
        return helper.make_model(graph, ir_version=8, opset_imports=opsets)


class Trained(Writer):
    """With a checkpoint of timm's, which gives each layer's name and size."""

    def __init__(self, repository: str) -> None:
        super().__init__()
        self.weights = load_file(download(repository, "model.safetensors"))

    def has(self, layer: str) -> bool:
        return f"{layer}.weight" in self.weights

    def convolution(self, name: str, norm: str | None, x: str, stride: int = 1) -> str:
        """With a batch normalisation after it, or else a bias."""
        filters, depth, _, size = self.weights[f"{name}.weight"].shape
        y = self.node(
            "Conv",
            name,
            *[x, f"{name}.weight"] + [f"{name}.bias"] * (norm is None),
            strides=[stride] * 2,
            pads=[size // 2] * 4,
            group=filters if depth == 1 else 1,
        )
        if norm is None:
            return y
        parts = "weight", "bias", "running_mean", "running_var"
        return self.node("BatchNormalization", norm, y, *(f"{norm}.{part}" for part in parts))

    def dense(self, name: str, x: str) -> str:
        return self.node("Gemm", name, x, f"{name}.weight", f"{name}.bias", transB=1)


class Seeded(Writer):
    """With random weights, as if an exporter had folded each batch normalisation into them."""

    def __init__(self) -> None:
        super().__init__()
        self._random = np.random.default_rng(0)

    def parameters(self, name: str, shape: Sequence[int], filters: int) -> tuple[str, str]:
        """He's initialisation, which keeps the size of values from one ReLU to the next."""
        weights = self._random.normal(0, np.sqrt(2 * filters / np.prod(shape)), shape)
        bias = self._random.normal(0, 0.1, filters)
        return self.constant(f"{name}.weight", weights), self.constant(f"{name}.bias", bias)

    def convolution(self, name: str, x: str, shape: Sequence[int], **attributes: Any) -> str:
        weights = self.parameters(name, shape, shape[0])
        return self.node("Conv", name, x, *weights, kernel_shape=shape[2:], **attributes)

    def dense(self, name: str, x: str, inputs: int, outputs: int) -> str:
        weights = self.parameters(name, (outputs, inputs), outputs)
        return self.node("Gemm", name, x, *weights, transB=1)

    def relu(self, x: str) -> str:
        return self.node("Relu", f"{x}.relu", x)
