"""Whole networks on `vision`: agreement with ONNX Runtime, and speed with everything encrypted.

ResNet-20 and its images come from FULGURITE_TEST_DATA, and ResNet-18 from the Hugging Face hub.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from ..applications.classification import prepare, sample_photographs
from ..errors import SimulationError
from ..network import Network
from ..network.resnet import resnet18
from ..overlay import Overlay
from ..verify.measurement import Measurement
from . import cifar
from .onnx_runtime import Array, outputs

_OVERLAY, _BOARD = "vision", "pynq-z2"
_KEY = bytes(range(32))  # AES-128, as Fulmine's
_SIDE = 224
_AGREEMENT = {16: 98, 8: 96, 4: None}
_HELD_OUT = 20
_RESNET20_MACS_A_PIXEL = 39_600  # of its input; the last layer's 640 are left out
_PHOTOGRAPHS = "cat", "coffee"  # the other samples calibrate


def _measurement(work: str, value: float, unit: str, cycles: int, **more: Any) -> Measurement:
    return Measurement(work, _OVERLAY, _BOARD, float(value), unit, int(cycles), **more)


def _check(work: str, found: Array, expected: Array) -> None:
    if np.abs(found - expected).max() > 0.01 * np.abs(expected).max():
        raise SimulationError(f"{work}: the result is far from ONNX Runtime's")


def _with_copies(images: Array) -> Array:
    """As they are, mirrored, and shifted two pixels down and three to the right."""
    shifted = np.pad(images, [(0, 0), (0, 0), (2, 0), (3, 0)], "edge")[:, :, :-2, :-3]
    return np.concatenate([images, images[..., ::-1], shifted])


def resnet20_agreement(overlay: Overlay) -> list[Measurement]:
    model, images = cifar.resnet20(), cifar.images()
    calibration, held_out = _with_copies(images[:-_HELD_OUT]), _with_copies(images[-_HELD_OUT:])
    expected = outputs(onnx.load(model), held_out).argmax(axis=1)
    rows = []
    for bits, target in _AGREEMENT.items():
        found = Network.from_onnx(model, bits, calibration).run(overlay, held_out).argmax(axis=1)
        work = (
            f"ResNet-20, {len(held_out)} images of 32×32 ({_HELD_OUT} with their mirrored and"
            f" shifted copies), {bits}-bit weights"
        )
        share, unit = 100 * np.mean(found == expected), "% with ONNX Runtime's top class"
        rows.append(_measurement(work, share, unit, overlay.last_run.cycles, at_least=target))
    return rows


def resnet18_agreement(overlay: Overlay) -> list[Measurement]:
    model, samples = resnet18(), sample_photographs()
    images = prepare([samples.pop(name) for name in _PHOTOGRAPHS], _SIDE)
    calibration = prepare([*samples.values()], _SIDE)
    expected = outputs(model, images).argmax(axis=1)
    rows = []
    for bits in (16, 8):
        logits = Network.from_onnx(model, bits, calibration).run(overlay, images, _KEY)
        work = (
            f"ResNet-18, only {len(images)} photographs ({' and '.join(_PHOTOGRAPHS)}) of 224×224,"
            f" encrypted, {bits}-bit weights"
        )
        share, unit = (
            100 * np.mean(logits.argmax(axis=1) == expected),
            "% with ONNX Runtime's top class",
        )
        rows.append(_measurement(work, share, unit, overlay.last_run.cycles, at_least=100))
    return rows


def resnet20_speed(overlay: Overlay) -> list[Measurement]:
    model, work = cifar.resnet20(), "ResNet-20, 224×224, encrypted, 16-bit weights"
    images = prepare([*sample_photographs().values()][:3], _SIDE)
    network, expected = (
        Network.from_onnx(model, 16, images[1:]),
        outputs(onnx.load(model), images[:1]),
    )
    cycles = []
    for key in (None, _KEY):
        _check(work, network.run(overlay, images[:1], key), expected)
        cycles.append(overlay.last_run.cycles)
    plain, encrypted = cycles
    rate, peak = _RESNET20_MACS_A_PIXEL * _SIDE**2 / encrypted, overlay.conv.peak_macs(16)
    peer = "Fulmine about 8: 1.35 billion operations in 1.8 s at 85 to 104 MHz"
    return [
        _measurement(
            work, rate, "MACs a cycle", encrypted, at_least=0.75 * peak, limit=peak, peer=peer
        ),
        _measurement(work, 100 * (encrypted / plain - 1), "% more cycles", encrypted, at_most=10),
    ]


def alexnet_conv2(overlay: Overlay) -> list[Measurement]:
    """As Fulmine runs it: 48 channels of 27×27 to 256, by 5×5 filters, here of random weights."""
    rng, work = np.random.default_rng(2), "AlexNet CONV2, encrypted, 16-bit weights"
    images = rng.normal(size=(2, 48, 27, 27)).astype(np.float32)
    weights = rng.normal(size=(256, 48, 5, 5)).astype(np.float32)
    graph = helper.make_graph(
        [helper.make_node("Conv", ["x", "w"], ["y"], pads=[2] * 4)],
        "conv2",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 48, 27, 27])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [1, 256, 27, 27])],
        [numpy_helper.from_array(weights, "w")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    found = Network.from_onnx(model, 16, images[1:]).run(overlay, images[:1], _KEY)
    _check(work, found, outputs(model, images[:1]))
    cycles, limit = overlay.last_run.cycles, weights.size * 27 * 27 / overlay.conv.peak_macs(16)
    peer = "Fulmine 40,700,000"
    return [_measurement(work, cycles, "cycles", cycles, at_most=3_000_000, limit=limit, peer=peer)]
