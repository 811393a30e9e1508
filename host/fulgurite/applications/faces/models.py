"""P-Net and R-Net as graphs of convolutions, made without `onnx`, which a PYNQ-Z2 lacks.

A dense layer is a convolution as large as its input, and the two heads are one layer. So each
network has one output, whose channels are the logits of "no face" and "face", and four corrections
to the box.
"""

import numpy as np
from numpy.typing import NDArray

from ...network.graph import Graph, Input, Node
from .weights import Weights

OPSET = 13


class _Builder:
    def __init__(self, name: str, weights: Weights) -> None:
        self._name, self._weights = name, weights
        self._nodes: list[Node] = []
        self._constants: dict[str, NDArray[np.float32]] = {}
        self._latest = "image"

    def trained(self, name: str, *shape: int) -> NDArray[np.float32]:
        found = self._weights.get(name)
        if found is None or found.shape != shape or not np.isfinite(found).all():
            raise ValueError(f"{self._name} needs finite weights {name} of shape {shape}")
        return found.astype(np.float32)

    def layer(self, number: int, name: str, kernel: NDArray[np.float32]) -> None:
        count = len(kernel)
        self._add("Conv", name, kernel, self.trained(f"{name}.bias", count))
        slopes = self.trained(f"prelu{number}.weight", count)
        self._add("PRelu", f"prelu{number}", slopes[:, None, None])

    def conv(self, number: int, count: int, channels: int, side: int = 3) -> None:
        name = f"conv{number}"
        self.layer(number, name, self.trained(f"{name}.weight", count, channels, side, side))

    def pool(self, number: int, side: int) -> None:
        self._add(
            "MaxPool", f"pool{number}", kernel_shape=[side, side], strides=[2, 2], ceil_mode=1
        )

    def heads(self, name: str, *shape: int) -> None:
        sizes = {f"{name}_1": 2, f"{name}_2": 4}
        kernels = [self.trained(f"{head}.weight", size, *shape) for head, size in sizes.items()]
        biases = [self.trained(f"{head}.bias", size) for head, size in sizes.items()]
        self._add("Conv", name, np.vstack(kernels).reshape(6, -1, 1, 1), np.hstack(biases))

    def finished(self, side: int | None) -> Graph:
        image = Input("image", (None, 3, side, side))
        return Graph(self._nodes, self._constants, [image], [self._latest])

    def _add(self, kind: str, name: str, *arrays: NDArray[np.float32], **options: object) -> None:
        constants = {f"{name}.{place}": array for place, array in enumerate(arrays)}
        self._constants |= constants
        self._nodes.append(Node(name, kind, [self._latest, *constants], [name], options, OPSET))
        self._latest = name


def proposal_model(weights: Weights) -> Graph:
    """Judges every window of 12×12 pixels, two pixels apart, in an image of any size."""
    graph = _Builder("pnet", weights)
    graph.conv(1, 10, 3)
    graph.pool(1, 2)
    graph.conv(2, 16, 10)
    graph.conv(3, 32, 16)
    graph.heads("conv4", 32, 1, 1)
    return graph.finished(side=None)


def refining_model(weights: Weights) -> Graph:
    """Judges crops of 24×24 pixels."""
    graph = _Builder("rnet", weights)
    graph.conv(1, 28, 3)
    graph.pool(1, 3)
    graph.conv(2, 48, 28)
    graph.pool(2, 3)
    graph.conv(3, 64, 48, side=2)
    dense = graph.trained("dense4.weight", 128, 576)  # by columns, then rows, then channels
    graph.layer(4, "dense4", dense.reshape(128, 3, 3, 64).transpose(0, 3, 2, 1))
    graph.heads("dense5", 128)
    return graph.finished(side=24)
