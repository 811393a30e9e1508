"""What 8 bits cost trained networks, beside ONNX Runtime's own static quantisation."""

from functools import partial

import numpy as np

from ..errors import SimulationError
from ..network import Network, models, resnet
from ..overlay import Overlay
from ..verify.measurement import Measurement
from . import onnx_runtime, photographs

_MODELS = {
    "mobilenet_v2": ("MobileNetV2", models.mobilenet_v2),
    "resnet50": ("ResNet-50", resnet.resnet50),
}
_SIDE, _CALIBRATING, _HELD_OUT = 224, 32, 200


def measure(overlay: Overlay, name: str) -> list[Measurement]:
    """The simulator would take hours, so it runs one crop, and the host's model of it runs all."""
    title, build = _MODELS[name]
    model = build()
    calibration = photographs.crops(photographs.CALIBRATING, _CALIBRATING, _SIDE)
    images = photographs.crops(photographs.HELD_OUT, _HELD_OUT, _SIDE)
    network = Network.from_onnx(model, 8, calibration, activation_bits=8)
    ours = network.emulate(images)
    if not np.array_equal(network.run(overlay, images[:1]), ours[:1]):
        raise SimulationError(f"{title}: the overlay differs from the host's model of it")
    floats = onnx_runtime.outputs(model, images)
    theirs = onnx_runtime.outputs(onnx_runtime.quantised(model, calibration), images)

    errors = [100 * onnx_runtime.relative_error(found, floats) for found in (ours, theirs)]
    same = [100 * float(np.mean(y.argmax(1) == floats.argmax(1))) for y in (ours, theirs)]
    row = partial(
        Measurement,
        f"{title} at 8 bits, {_HELD_OUT} crops of {len(photographs.HELD_OUT)} photographs, by the"
        " host's model of the engine, which the overlay equals on the first",
        overlay.name,
        overlay.board,
        cycles=0,
    )
    return [
        row(
            errors[0] / errors[1],
            "times ONNX Runtime's error in the logits",
            at_most=1.2,
            peer=f"ONNX Runtime's static quantisation: {errors[1]:.1f}%, and ours {errors[0]:.1f}%",
        ),
        row(
            same[0],
            "% with the float network's top class",
            peer=f"ONNX Runtime's static quantisation: {same[1]:.1f}%",
        ),
    ]
