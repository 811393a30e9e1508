"""Whole models in the forms in which exporters write them, against ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from onnxruntime import InferenceSession

from fulgurite import Network
from fulgurite.benchmarks.network_speed import macs_of
from fulgurite.benchmarks.onnx_runtime import outputs, relative_error
from fulgurite.network import models
from fulgurite.network.models.writer import Seeded

LIGHT = Path(onnx.__file__).parent / "backend" / "test" / "data" / "light"
TOLERANCES = {16: 0.002, 8: 0.05}

at_both_precisions = pytest.mark.parametrize("bits", TOLERANCES)


def noise(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


@pytest.fixture
def check(overlay):
    def run(model, images, bits):
        network = Network.from_onnx(model, bits, images, activation_bits=bits)
        found, expected = network.run(overlay("vision"), images[:2]), outputs(model, images[:2])
        assert found.shape == expected.shape
        assert relative_error(found, expected) <= TOLERANCES[bits]
        return found, expected

    return run


def two_layers(net, x):
    x = net.relu(net.convolution("first", x, (12, 3, 3, 3), strides=[2, 2], auto_pad="SAME_UPPER"))
    return net.convolution("second", x, (6, 12, 3, 3), pads=[1] * 4)


@at_both_precisions
@pytest.mark.parametrize("dense", [False, True], ids=["maps", "dense"])
def test_channels_last_as_from_keras(check, bits, dense):
    net = Seeded()
    y = two_layers(net, net.node("Transpose", "planes", "x", perm=[0, 3, 1, 2]))
    y, shape = net.node("Transpose", "pixels", y, perm=[0, 2, 3, 1]), [5, 7, 6]
    if dense:
        weights, bias = net.parameters("dense", (210, 4), 4)
        y = net.node("MatMul", "product", net.reshape("flat", y, 210), weights)
        y, shape = net.node("Add", "y", y, bias), [4]
    check(net.model("keras", "x", ["n", 10, 14, 3], y, ["n", *shape]), noise(8, 10, 14, 3), bits)


@at_both_precisions
@pytest.mark.parametrize("last", [False, True], ids=["channels first", "channels last"])
def test_pixels_in_uint8_that_the_model_scales(check, bits, last):
    net, shape = Seeded(), (10, 14, 3) if last else (3, 10, 14)
    x = net.node("Cast", "floats", "x", to=TensorProto.FLOAT)
    mean = np.reshape([124, 116, 104], (3,) if last else (3, 1, 1))
    x = net.node("Sub", "centred", x, net.constant("mean", mean))
    x = net.node("Div", "scaled", x, net.constant("spread", 58))
    x = net.node("Transpose", "planes", x, perm=[0, 3, 1, 2]) if last else x
    model = net.model("camera", "x", ["n", *shape], two_layers(net, x), ["n", 6, 5, 7])
    model.graph.input[0].type.tensor_type.elem_type = TensorProto.UINT8
    check(model, np.random.default_rng(0).integers(0, 256, (8, *shape), np.uint8), bits)


@at_both_precisions
def test_two_pictures_and_a_vector(overlay, bits):
    net = Seeded()
    x = two_layers(net, net.node("Sub", "change", "left", "right"))
    x = net.node("Concat", "features", net.pooled(x), "speed", axis=1)
    model = net.model("stereo", "left", ["n", 3, 9, 9], net.dense("y", x, 8, 4), ["n", 4])
    for name, shape in ("right", [3, 9, 9]), ("speed", [2]):
        model.graph.input.append(
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", *shape])
        )
    left, right = noise(2, 8, 3, 9, 9)
    inputs = {"speed": noise(8, 2), "right": 3 * right, "left": left}
    found = Network.from_onnx(model, bits, inputs, activation_bits=bits).run(
        overlay("vision"), inputs
    )
    (expected,) = InferenceSession(model.SerializeToString()).run(None, inputs)
    assert relative_error(found, expected) <= TOLERANCES[bits]


def test_a_detector_with_its_decoding(check):
    found, expected = check(models.yolov8n(side=32), noise(4, 3, 32, 32), 16)
    assert np.abs(found - expected)[:, :4].max() < 0.05  # pixels
    assert np.abs(found - expected)[:, 4:].max() < 0.001


def test_a_u_net(check):
    check(models.unet(), noise(4, 3, 16, 24), 8)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["resnet50", "shufflenet"])
def test_the_models_that_come_with_onnx_load(name):
    network = Network.from_onnx(LIGHT / f"light_{name}.onnx", 16, noise(1, 3, 224, 224))
    assert network.output_shapes((3, 224, 224)) == [(1000,)]


@pytest.mark.parametrize(
    ("build", "shape", "millions"),
    [  # Ultralytics counts 8.7 billion operations at 640×640
        (models.ds_cnn, (1, 49, 10), 2.7),
        (models.mobilenet_v1, (3, 96, 96), 7.5),
        (models.resnet8, (3, 32, 32), 12.5),
        (models.autoencoder, (640,), 0.264),
        (models.yolov8n, (3, 320, 320), 8700 / 2 / 4),
    ],
)
def test_a_seeded_model_has_the_published_number_of_products(build, shape, millions):
    model = build()
    onnx.checker.check_model(model, full_check=True)
    assert macs_of(model, shape) == pytest.approx(millions * 1e6, rel=0.02)


@pytest.mark.parametrize(("op", "options"), [("Sub", {}), ("Concat", {"axis": 3})])
def test_two_channels_last_inputs(overlay, op, options):
    net, shape = Seeded(), ["n", 6, 5, 3]
    x = net.node(
        "Transpose", "planes", net.node(op, "both", "a", "b", **options), perm=[0, 3, 1, 2]
    )
    y = net.convolution("y", x, (4, 6 if options else 3, 3, 3))
    model = net.model("pair", "a", shape, y, ["n", 4, 4, 3])
    model.graph.input.append(helper.make_tensor_value_info("b", TensorProto.FLOAT, shape))
    a, b = noise(2, 4, *shape[1:])
    found = Network.from_onnx(model, 16, (a, b)).run(overlay("vision"), (a, b))
    (expected,) = InferenceSession(model.SerializeToString()).run(None, {"a": a, "b": b})
    assert relative_error(found, expected) <= TOLERANCES[16]
