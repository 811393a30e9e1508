"""What follows the last convolution runs on the host."""

import subprocess
import sys

import numpy as np
import pytest

from fulgurite.network import Network

CONSTANTS = {"w": (4, 3, 1, 1), "k": [3], "flat": [-1], "rows": [0, 4, -1]}


def network_of(models, after, batch="n", outputs=("y",)):
    model = models.make(f"c = Conv(x, w) {after}", [batch, 3, 4, 5], CONSTANTS, outputs)
    return model, Network.from_onnx(model, 16, models.images(4, 3, 4, 5))


@pytest.mark.parametrize(
    "after",
    [
        "e = Exp(c) s = ReduceSum <keepdims = 0> (e, k) y = Log(s)",
        "s = Sqrt(c) n = IsNaN(s) z = Where(n, c, s) y = MaxPool <kernel_shape = [2, 2]> (z)",
        "y = Softmax <axis = 0> (c)",
        "y = Reshape(c, flat)",
        "f = Reshape(c, flat) y, at = TopK(f, k)",
        "r = Floor(c) big = Greater(r, r) at = NonZero(big) s = Shape(at) y = Cast <to = 1> (s)",
    ],
)
@pytest.mark.parametrize("count", [1, 3])
def test_any_standard_operator_may_follow(ol, models, after, count):
    (model, network), images = network_of(models, after), models.images(count, 3, 4, 5)
    found, [expected] = network.run(ol, images), models.oracle(model, images)
    assert found.shape == expected.shape
    assert np.allclose(found, expected, atol=0.02)


def test_integers_stay_integers(ol, models):
    model, network = network_of(models, "r = Reshape(c, rows) y = ArgMax <axis = 2> (r)")
    images = models.images(3, 3, 4, 5)
    model.graph.output[0].ClearField("type")
    found, [expected] = network.run(ol, images), models.oracle(model, images)
    assert found.dtype == expected.dtype == np.int64
    assert np.array_equal(found, expected)


@pytest.mark.parametrize(
    "after",
    [
        "y = CumSum(c, zero)",
        "y = CumSum <reverse = 1> (c, zero)",
        "p = Softmax <axis = 1> (c) m = ReduceMean <axes = [0]> (p) y = Sub(p, m)",
        "f = Reshape(c, frames) o = RNN <hidden_size = 2> (f, into, around) y = Identity(o)",
        "s = Shape(c) n = Gather(s, zero) t = Range(zero, n, one) u = Cast <to = 1> (t)"
        " places = Reshape(u, column) y = Add(c, places)",
    ],
)
@pytest.mark.parametrize("count", [1, 5])
def test_an_image_may_depend_on_those_around_it_or_on_its_place(models, after, count):
    constants = {"w": (4, 3, 1, 1), "into": (1, 2, 80), "around": (1, 2, 2)}
    constants |= {"zero": 0, "one": 1, "frames": [0, 1, -1], "column": [-1, 1, 1, 1]}
    model = models.make(f"c = Conv(x, w) {after}", ["n", 3, 4, 5], constants)
    images = models.images(5, 3, 4, 5)
    found = Network.from_onnx(model, 16, images).emulate(images[:count])
    assert np.allclose(found, models.oracle(model, images[:count])[0], atol=0.005)


@pytest.mark.parametrize(
    "after",
    [
        "s = Shape(c) n = Gather(s, zero) f = Cast <to = 1> (n) y = Div(c, f)",
        "n = Size(c) f = Cast <to = 1> (n) g = Sqrt(f) y = Div(c, g)",
        "p = Softmax(c) s = Shape(p) n = Gather(s, zero) f = Cast <to = 1> (n) y = Mul(p, f)",
        "y = Slice(c, back, end)",
        "p = Softmax(c) y = Slice(p, start, three)",
    ],
)
@pytest.mark.parametrize("count", [1, 2, 5])
def test_an_output_may_depend_on_the_length_of_the_batch(models, after, count):
    constants = {"w": (4, 3, 1, 1), "zero": 0, "start": [0], "three": [3], "back": [-3]}
    model = models.make(f"c = Conv(x, w) {after}", ["n", 3, 4, 5], constants | {"end": [2**62]})
    images = models.images(5, 3, 4, 5)
    found = Network.from_onnx(model, 16, images).emulate(images[:count])
    [expected] = models.oracle(model, images[:count])
    assert found.shape == expected.shape and np.allclose(found, expected, atol=0.005)


@pytest.mark.parametrize(
    "between",
    [
        "s = Shape(c) h = Gather(s, two) f = Cast <to = 1> (h) d = Div(c, f)",
        "s = Shape(c) d = Slice(c, origin, s)",
        "d = Slice(c, start, end)",
    ],
)
def test_the_batchs_other_sizes_keep_a_node_on_chip(models, between):
    constants = {"w": (3, 3, 1, 1), "two": 2, "origin": [0] * 4, "start": [0], "end": [2**31 - 1]}
    model = models.make(f"c = Conv(x, w) {between} y = Conv(d, w)", ["n", 3, 4, 5], constants)
    images = models.images(3, 3, 4, 5)
    found = Network.from_onnx(model, 16, images).emulate(images)
    assert np.allclose(found, models.oracle(model, images)[0], atol=0.005)


def test_a_fixed_batch_that_is_mixed_must_be_whole(ol, models):
    model, network = network_of(models, "y = Softmax <axis = 0> (c)", batch=2)
    images = models.images(3, 3, 4, 5)
    assert np.allclose(network.run(ol, images[:2]), models.oracle(model, images[:2])[0], atol=0.001)
    with pytest.raises(ValueError, match="mixes the images of a batch, so give it 2"):
        network.run(ol, images)


def test_without_onnx_runtime_the_error_names_the_extra(models, tmp_path):
    network_of(models, "y = Exp(c)")[1].save(tmp_path / "net")
    code = """import sys; sys.modules["onnxruntime"] = None; from fulgurite.network import Network
Network.load(sys.argv[1]).output_shapes((3, 4, 5))"""
    ended = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "net"], capture_output=True, text=True, timeout=120
    )
    assert "MissingToolError" in ended.stderr
    assert "`networks` extra" in ended.stderr
