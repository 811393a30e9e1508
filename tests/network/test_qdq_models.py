"""Models from ONNX Runtime's quantiser run with their own scales, and with no calibration."""

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from fulgurite import Network
from fulgurite.benchmarks.onnx_runtime import outputs, quantised
from fulgurite.network.models.writer import Seeded

SHAPE = 3, 13, 12


def float_model():
    net, same = Seeded(), {"pads": [1] * 4}
    six = net.constant("zero", 0), net.constant("six", 6)
    x = net.relu(net.convolution("stem", "x", (16, 3, 3, 3), strides=[2, 2], **same))
    y = net.node("Clip", "relu6", net.convolution("expand", x, (40, 16, 1, 1)), *six)
    y = net.node("LeakyRelu", "leaky", net.convolution("each", y, (40, 1, 3, 3), group=40, **same))
    gate = net.convolution("excite", net.node("GlobalAveragePool", "squeeze", y), (40, 40, 1, 1))
    y = net.node("Mul", "excited", y, net.node("Sigmoid", "gate", gate))
    x = net.node("Add", "residual", x, net.convolution("project", y, (16, 40, 1, 1)))
    y = net.convolution("grouped", x, (10, 8, 3, 3), group=2, dilations=[2, 2], pads=[2] * 4)
    y = net.node("Mul", "silu", y, net.node("Sigmoid", "sigmoid", y))
    x = net.node("Concat", "joined", x, y, axis=1)
    x = net.node("MaxPool", "largest", x, kernel_shape=[3, 3], strides=[2, 2], **same)
    x = net.node("Resize", "doubled", x, "", net.constant("twice", [1, 1, 2, 2]))
    x = net.node("AveragePool", "mean", x, kernel_shape=[2, 2])
    up = net.parameters("up", (26, 8, 2, 2), 8)
    x = net.node("ConvTranspose", "up", x, *up, strides=[2, 2])
    x = net.pooled(net.relu(net.convolution("last", x, (24, 8, 3, 3))))
    return net.model("mixed", "x", ["n", *SHAPE], net.dense("y", x, 24, 7), ["n", 7])


def layers(model):
    """For each quantised tensor: the tensors that it is made from, its name, and its step."""
    makers = {name: node for node in model.graph.node for name in node.output}
    constants = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}

    def quantisers_before(name):
        if name not in makers:
            return set()
        if makers[name].op_type == "QuantizeLinear":
            return {makers[name].input[0]}
        return set().union(*map(quantisers_before, makers[name].input))

    for node in model.graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in makers:
            sources = quantisers_before(makers[node.input[0]].input[0])
            if sources:
                yield sorted(sources), node.output[0], float(constants[node.input[1]])


@pytest.fixture(
    scope="module",
    params=[(False, False), (False, True), (True, False), (True, True)],
    ids=["uint8", "uint8 by channel", "int8", "int8 by channel"],
)
def case(request):
    images = np.random.default_rng(0).standard_normal((10, *SHAPE), np.float32)
    signed, per_channel = request.param
    model = quantised(float_model(), images, signed=signed, per_channel=per_channel)
    return onnx.shape_inference.infer_shapes(model), images[:2]


def test_each_layer_is_within_a_step_of_onnx_runtimes(overlay, case):
    (model, images), ol = case, overlay("vision")
    cut, found_layers = onnx.utils.Extractor(model).extract_model, [*layers(model)]
    assert len(found_layers) >= 20

    def value(name):
        return images if name == "x" else outputs(cut(["x"], [name]), images)

    for sources, result, step in found_layers:
        network = Network.from_onnx(cut(sources, [result]))
        inputs = {name: value(name) for name in sources}
        found = network.run(ol, inputs if sources[1:] else inputs[sources[0]])
        steps = np.rint(np.abs(found - value(result)) / step)
        assert steps.max() <= 1, result


def test_the_whole_model_runs_on_chip_and_stays_near(overlay, case):
    (model, images), ol = case, overlay("vision")
    network, step = Network.from_onnx(model), [*layers(model)][-1][2]
    found = network.run(ol, images)
    assert np.array_equal(found, network.emulate(images))
    assert np.rint(np.abs(found - outputs(model, images)) / step).max() <= 3
    assert all(layer.on_chip for layer in network.profile(ol, images))


def written(models, body, **more):
    """A quantised convolution `c`, and what follows it."""
    constants = {"s": 0.03, "z": np.uint8(120), "t": 0.05, "o": np.uint8(100), "ws": 0.004}
    constants |= {"wq": np.random.default_rng(0).integers(0, 256, (4, 3, 3, 3), np.uint8)}
    head = (
        "q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s, z) w = DequantizeLinear(wq, ws, wz)"
    )
    text = f"{head} c = Conv <pads = [1, 1, 1, 1]> (d, w) {body}"
    return models.make(text, ["n", 3, "h", "v"], constants | more)


@pytest.mark.parametrize(
    ("body", "weight_zero", "bits"),
    [
        ("r = QuantizeLinear(c, t, o) y = DequantizeLinear(r, t, o)", 128, 8),
        ("r = QuantizeLinear(c, t, o) y = DequantizeLinear(r, t, o)", 90, 16),
        ("g = HardSwish(c) r = QuantizeLinear(g, t, o) y = DequantizeLinear(r, t, o)", 128, 8),
        ("g = HardSwish(c) r = QuantizeLinear(g, t, o) y = DequantizeLinear(r, t, o)", 90, 16),
        ("r = QuantizeLinear(c, t, o) e = DequantizeLinear(r, t, o) y = Tanh(e)", 128, 16),
        ("y = Relu(c)", 128, 16),
    ],
)
def test_what_8_bits_cannot_hold_takes_16(ol, models, body, weight_zero, bits, tmp_path):
    model, images = written(models, body, wz=np.uint8(weight_zero)), models.images(2, 3, 6, 7)
    Network.from_onnx(model).save(tmp_path / "net")
    network = Network.load(tmp_path / "net")
    assert network.activation_bits == bits
    assert np.abs(network.run(ol, images) - models.oracle(model, images)[0]).max() < 0.0501


def test_calibration_fills_in_what_a_model_leaves_unquantised(ol, models):
    model, images = written(models, "y = Relu(c)", wz=np.uint8(128)), models.images(2, 3, 6, 7)
    with pytest.raises(ValueError, match=r"calibration is needed.* unquantised"):
        Network.from_onnx(model, activation_bits=8)
    network = Network.from_onnx(model, calibration=images, activation_bits=8)
    assert np.abs(network.run(ol, images) - models.oracle(model, images)[0]).max() < 0.03


def test_an_output_may_be_the_integers_themselves(ol, models):
    model = written(models, "y = QuantizeLinear(c, t, o)", wz=np.uint8(128))
    model.graph.output[0].type.tensor_type.elem_type = onnx.TensorProto.UINT8
    images = models.images(2, 3, 6, 7)
    found, [expected] = Network.from_onnx(model).run(ol, images), models.oracle(model, images)
    assert found.dtype == np.uint8
    assert np.abs(found.astype(int) - expected).max() <= 1
