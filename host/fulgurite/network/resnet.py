"""ResNet-18 and ResNet-50 as ONNX models, with trained weights from the Hugging Face hub."""

import json

from .._util.extras import needed_for

with needed_for("ResNet"):
    import onnx

    from .models.hub import download
    from .models.writer import ANY_IMAGES, Trained

__all__ = ["imagenet_labels", "resnet18", "resnet50"]

WEIGHTS = "timm/resnet18.a1_in1k"  # Wightman et al., Apache-2.0, as ResNet-50's
_LABELS = "microsoft/resnet-50"  # its configuration names ImageNet's classes


def imagenet_labels() -> list[str]:
    """The names of the 1,000 classes."""
    names = json.loads(download(_LABELS, "config.json").read_bytes())["id2label"]
    return [names[str(index)].split(",")[0] for index in range(len(names))]


def resnet18(blocks: int | None = None) -> onnx.ModelProto:
    """For any size of image. With `blocks`, it ends in the features of so many residual blocks."""
    return _resnet("resnet18", WEIGHTS, (2, 2, 2, 2), blocks)


def resnet50(blocks: int | None = None) -> onnx.ModelProto:
    """As `resnet18`. It is version 1.5, whose 3×3 layers take the strides."""
    return _resnet("resnet50", "timm/resnet50.a1_in1k", (3, 4, 6, 3), blocks)


def _resnet(
    name: str, weights: str, depths: tuple[int, ...], blocks: int | None
) -> onnx.ModelProto:
    if blocks is not None and not 0 <= blocks <= sum(depths):
        raise ValueError(f"blocks must be from 0 to {sum(depths)}, not {blocks}")
    net = Trained(weights)
    x = net.node("Relu", "relu", net.convolution("conv1", "bn1", "image", stride=2))
    x = net.node("MaxPool", "maxpool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    places = [(stage, index) for stage, depth in enumerate(depths, 1) for index in range(depth)]
    for stage, index in places[:blocks]:
        x = _block(net, f"layer{stage}.{index}", x, stride=2 if stage > 1 and not index else 1)
    if blocks is not None:
        return net.model(name, "image", ANY_IMAGES, x, ["n", "c", "h", "w"])
    return net.model(name, "image", ANY_IMAGES, net.dense("fc", net.pooled(x)), ["n", "classes"])


def _block(net: Trained, block: str, x: str, stride: int) -> str:
    strides = [1, stride, 1] if net.has(f"{block}.conv3") else [stride, 1]
    y = x
    for at, step in enumerate(strides, 1):
        y = net.convolution(f"{block}.conv{at}", f"{block}.bn{at}", y, step)
        if at < len(strides):
            y = net.node("Relu", f"{block}.relu{at}", y)
    if net.has(f"{block}.downsample.0"):
        x = net.convolution(f"{block}.downsample.0", f"{block}.downsample.1", x, stride)
    return net.node("Relu", f"{block}.relu{len(strides)}", net.node("Add", f"{block}.add", y, x))
