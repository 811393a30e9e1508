"""Each activation, however it is spelled, is part of the layer before it."""

import numpy as np
import onnx
import pytest

from fulgurite.network import Network

SPELLINGS = {
    **{op: f"t = {op}(c)" for op in ("Sigmoid", "Tanh", "HardSigmoid", "HardSwish", "Gelu", "Abs")},
    **{op: f"t = {op}(c)" for op in ("Elu", "Selu", "Celu", "Softplus", "Mish", "LeakyRelu")},
    "relu6": "t = Clip(c, zero, six)",
    "relu6 by extremes": "r = Max(zero, c) t = Min(r, six)",
    "one-sided clip": 't = Clip(c, "", one)',
    "silu": "g = Sigmoid(c) t = Mul(g, c)",
    "hard swish by its gate": "g = HardSigmoid <alpha = 0.16666667> (c) t = Mul(c, g)",
    "hard swish by a clip": "s = Add(c, three) r = Clip(s, zero, six)"
    " m = Mul(c, r) t = Div(m, six)",
    "mish by its parts": "s = Softplus(c) g = Tanh(s) t = Mul(c, g)",
    "gelu by erf": "h = Mul(c, half) d = Div(c, root) e = Erf(d) s = Add(e, one) t = Mul(h, s)",
    "gelu by tanh": """p = Pow(c, three) q = Mul(p, cubic) s = Add(c, q) m = Mul(s, slope)
        g = Tanh(m) u = Add(g, one) h = Mul(c, half) t = Mul(h, u)""",
    "relu then tanh": "r = Relu(c) t = Tanh(r)",
    "residual then silu": "s = Add(c, x) g = Sigmoid(s) t = Mul(s, g)",
}
NUMBERS = {"zero": 0.0, "half": 0.5, "one": 1.0, "three": 3.0, "six": 6.0, "root": 2**0.5}
NUMBERS |= {"cubic": 0.044715, "slope": (2 / np.pi) ** 0.5}


@pytest.mark.parametrize("bits", [16, 8])
@pytest.mark.parametrize("name", SPELLINGS)
def test_an_activation_takes_no_layer(ol, models, name, bits):
    constants = NUMBERS | {"w": 3 * models.images(4, 4, 1, 1) / 2, "v": (5, 4, 1, 1)}
    body = f"c = Conv(x, w) {SPELLINGS[name]} y = Conv(t, v)"
    model, images = (
        models.make(body, ["n", 4, 6, 7], constants, opset=20),
        models.images(2, 4, 6, 7),
    )
    network = models.check(ol, model, images, activation_bits=bits)
    assert [layer.name for layer in network.profile(ol, images)] == ["c", "y"]


@pytest.mark.parametrize("size", [1e-3, 0.3, 30, 3000])
@pytest.mark.parametrize("name", ["Tanh", "silu", "HardSwish", "Softplus"])
def test_a_table_suits_values_of_any_size(models, name, size):
    """The input is bytes, which lose nothing on their way to the table."""
    body = f"f = Cast <to = 1> (x) c = Mul(f, step) {SPELLINGS[name]}"
    model = models.make(body, ["n", 1, 256], {"step": size / 128}, outputs=["t"])
    model.graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.INT8
    images = np.arange(-128, 128, dtype=np.int8).reshape(1, 1, -1)
    [expected] = models.oracle(model, images)
    for bits, tolerance in ((16, 0.0005), (8, 0.008)):
        found = Network.from_onnx(model, calibration=images, activation_bits=bits).emulate(images)
        assert np.abs(found - expected).max() <= tolerance * np.abs(expected).max()
