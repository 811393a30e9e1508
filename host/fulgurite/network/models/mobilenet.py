"""MobileNetV2 (Sandler et al.) and V3 (Howard et al.), with timm's weights, under Apache-2.0."""

from collections.abc import Callable

import onnx

from .writer import ANY_IMAGES, Trained

_Activation = Callable[[str], str]


def mobilenet_v2() -> onnx.ModelProto:
    """MobileNetV2 1.0, trained on ImageNet at 224×224. It takes any size of image."""
    net = Trained("timm/mobilenetv2_100.ra_in1k")
    limits = net.constant("zero", 0), net.constant("six", 6)

    def relu6(x: str) -> str:
        return net.node("Clip", f"{x}.relu6", x, *limits)

    x = relu6(net.convolution("conv_stem", "bn1", "image", stride=2))
    for stage, stride in enumerate([1, 2, 2, 2, 1, 2, 1]):
        x = _stage(net, stage, x, stride, relu6)
    x = net.dense("classifier", net.pooled(relu6(net.convolution("conv_head", "bn2", x))))
    return net.model("mobilenet_v2", "image", ANY_IMAGES, x, ["n", 1000])


def mobilenet_v3() -> onnx.ModelProto:
    """MobileNetV3-Large 1.0, trained on ImageNet at 224×224. It takes any size of image."""
    net = Trained("timm/mobilenetv3_large_100.ra_in1k")

    def relu(x: str) -> str:
        return net.node("Relu", f"{x}.relu", x)

    def swish(x: str) -> str:
        return net.node("HardSwish", f"{x}.swish", x)

    x = swish(net.convolution("conv_stem", "bn1", "image", stride=2))
    for stage, stride in enumerate([1, 2, 2, 2, 1, 2]):
        x = _stage(net, stage, x, stride, relu if stage < 3 else swish)
    x = swish(net.convolution("blocks.6.0.conv", "blocks.6.0.bn1", x))
    x = swish(net.convolution("conv_head", None, net.node("GlobalAveragePool", "pool", x)))
    x = net.dense("classifier", net.node("Flatten", "flatten", x))
    return net.model("mobilenet_v3", "image", ANY_IMAGES, x, ["n", 1000])


def _stage(net: Trained, stage: int, x: str, stride: int, activate: _Activation) -> str:
    index = 0
    while net.has(f"blocks.{stage}.{index}.conv_dw"):
        x = _block(net, f"blocks.{stage}.{index}", x, 1 if index else stride, activate)
        index += 1
    return x


def _block(net: Trained, block: str, x: str, stride: int, activate: _Activation) -> str:
    """Expand, filter each channel, project. A network's first block does not expand."""
    norms = (f"{block}.bn{index}" for index in (1, 2, 3))
    y, expands = x, net.has(f"{block}.conv_pwl")
    if expands:
        y = activate(net.convolution(f"{block}.conv_pw", next(norms), y))
    y = activate(net.convolution(f"{block}.conv_dw", next(norms), y, stride))
    if net.has(f"{block}.se.conv_reduce"):
        y = _squeeze_and_excite(net, f"{block}.se", y)
    projection = f"{block}.conv_pwl" if expands else f"{block}.conv_pw"
    y = net.convolution(projection, next(norms), y)
    inputs = net.weights[f"{block}.conv_pw.weight"].shape[1]
    if stride == 1 and inputs == len(net.weights[f"{projection}.weight"]):
        return net.node("Add", f"{block}.add", y, x)
    return y


def _squeeze_and_excite(net: Trained, name: str, x: str) -> str:
    y = net.node("GlobalAveragePool", f"{name}.pool", x)
    y = net.node("Relu", f"{name}.relu", net.convolution(f"{name}.conv_reduce", None, y))
    y = net.convolution(f"{name}.conv_expand", None, y)
    return net.node("Mul", name, x, net.node("HardSigmoid", f"{name}.gate", y, alpha=1 / 6))
