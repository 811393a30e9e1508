"""A small U-Net (Ronneberger et al.), with seeded weights."""

import onnx

from .writer import ANY_IMAGES, Seeded

_WIDTHS = 16, 32, 64  # of the levels above the lowest, which has twice the last


def unet() -> onnx.ModelProto:
    """Two classes for each pixel, through padded convolutions. Sides are multiples of 8."""
    net, x, channels, skips = Seeded(), "image", 3, []
    for level, width in enumerate(_WIDTHS):
        skips.append(_twice(net, f"down{level}", x, channels, width))
        x = net.node("MaxPool", f"pool{level}", skips[-1], kernel_shape=[2, 2], strides=[2, 2])
        channels = width
    x = _twice(net, "bottom", x, channels, 2 * channels)
    for level, width in reversed([*enumerate(_WIDTHS)]):
        name = f"up{level}"
        weights = net.parameters(name, (2 * width, width, 2, 2), width)
        x = net.node("ConvTranspose", name, x, *weights, kernel_shape=[2, 2], strides=[2, 2])
        x = net.node("Concat", f"{name}.concat", skips[level], x, axis=1)
        x = _twice(net, name, x, 2 * width, width)
    x = net.convolution("classes", x, (2, _WIDTHS[0], 1, 1))
    return net.model("unet", "image", ANY_IMAGES, x, ["n", 2, "y", "x"])


def _twice(net: Seeded, name: str, x: str, channels: int, filters: int) -> str:
    x = net.relu(net.convolution(f"{name}.conv1", x, (filters, channels, 3, 3), pads=[1] * 4))
    return net.relu(net.convolution(f"{name}.conv2", x, (filters, filters, 3, 3), pads=[1] * 4))
