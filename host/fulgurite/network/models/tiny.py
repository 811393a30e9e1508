"""The four networks of MLPerf Tiny (Banbury et al.), with seeded weights and channels first."""

import onnx

from .writer import Seeded


def ds_cnn() -> onnx.ModelProto:
    """Keyword spotting: 49 frames of 10 cepstral coefficients, to 12 words."""
    net = Seeded()
    x = net.relu(_same(net, "stem", "frames", (64, 1, 10, 4), stride=2))
    for index in range(4):
        x = _separable(net, f"block{index}", x, 64, 64, stride=1)
    # The published window leaves out the last of the 25 rows.
    x = net.node("AveragePool", "pool", x, kernel_shape=[24, 5], strides=[24, 5])
    x = _classes(net, net.node("Flatten", "flatten", x), 64, 12)
    return net.model("ds_cnn", "frames", ["n", 1, 49, 10], x, ["n", 12])


def mobilenet_v1() -> onnx.ModelProto:
    """Visual wake words: MobileNetV1 0.25 on 96×96, to a person or none."""
    net, channels = Seeded(), 8
    x = net.relu(_same(net, "stem", "image", (channels, 3, 3, 3), stride=2))
    for index, filters in enumerate([16, 32, 32, 64, 64, *[128] * 6, 256, 256]):
        stride = 2 if index and filters > channels else 1
        x, channels = _separable(net, f"block{index}", x, channels, filters, stride), filters
    x = _classes(net, net.pooled(x), channels, 2)
    return net.model("mobilenet_v1", "image", ["n", 3, 96, 96], x, ["n", 2])


def resnet8() -> onnx.ModelProto:
    """Image classification: 32×32, to CIFAR-10's classes."""
    net, channels = Seeded(), 16
    x = net.relu(_same(net, "stem", "image", (channels, 3, 3, 3)))
    for index, filters in enumerate([16, 32, 64]):
        block, stride = f"block{index}", filters // channels
        y = net.relu(_same(net, f"{block}.conv1", x, (filters, channels, 3, 3), stride))
        y = _same(net, f"{block}.conv2", y, (filters, filters, 3, 3))
        if stride > 1:
            x = _same(net, f"{block}.shortcut", x, (filters, channels, 1, 1), stride)
        x, channels = net.relu(net.node("Add", f"{block}.add", x, y)), filters
    x = _classes(net, net.pooled(x), channels, 10)
    return net.model("resnet8", "image", ["n", 3, 32, 32], x, ["n", 10])


def autoencoder() -> onnx.ModelProto:
    """Anomaly detection: five frames of 128 mel bands, through 8 values and back."""
    net, x, inputs = Seeded(), "frames", 640
    for index, outputs in enumerate([*[128] * 4, 8, *[128] * 4]):
        x, inputs = net.relu(net.dense(f"dense{index}", x, inputs, outputs)), outputs
    x = net.dense("decoded", x, inputs, 640)
    return net.model("autoencoder", "frames", ["n", 640], x, ["n", 640])


def _same(
    net: Seeded, name: str, x: str, shape: tuple[int, ...], stride: int = 1, group: int = 1
) -> str:
    """Padded as Keras does it: an odd row or column goes at the end."""
    return net.convolution(name, x, shape, strides=[stride] * 2, group=group, auto_pad="SAME_UPPER")


def _separable(net: Seeded, name: str, x: str, channels: int, filters: int, stride: int) -> str:
    x = net.relu(_same(net, f"{name}.depthwise", x, (channels, 1, 3, 3), stride, channels))
    return net.relu(_same(net, f"{name}.pointwise", x, (filters, channels, 1, 1)))


def _classes(net: Seeded, x: str, channels: int, count: int) -> str:
    return net.node("Softmax", "softmax", net.dense("logits", x, channels, count))
