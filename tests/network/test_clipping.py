"""An image beyond a layer's calibrated range gives the right answer, or an error that names it."""

import numpy as np
import pytest

from fulgurite.network import Network

KEY = bytes(range(32))
ONE_HOT = np.eye(64, dtype=np.float32)


def rows(*values):
    """On each of these, a sum over the features is 64 times what it is on ONE_HOT."""
    return np.float32(values)[:, None].repeat(64, axis=1)


@pytest.fixture
def summing(models):
    constants = {"w": np.ones((64, 1)), "v": np.ones((1, 2)), "b": [100.0, 0.0]}
    return models.make("inner = MatMul(x, w) y = Gemm(inner, v, b)", ["n", 64], constants)


@pytest.mark.parametrize("key", [None, KEY], ids=["plain", "secure"])
def test_a_clipped_image_runs_again_and_the_others_stay_as_they_are(ol, models, summing, key):
    network = Network.from_onnx(summing, 16, ONE_HOT)
    images = rows(0.01, 0.02, 1, 0.03, -3.9, 0.04, 0.05, 0.2)
    ol.wipe()  # of what other jobs have left
    found = network.run(ol, images, key)
    assert np.allclose(found, models.oracle(summing, images)[0], rtol=0.01)
    assert key is None or not any(ol.dma.read_scratchpad())
    assert np.array_equal(found, [network.run(ol, [image], key)[0] for image in images])
    assert np.array_equal(found, network.profile(ol, images, key).outputs)


def test_the_profile_counts_values_beyond_the_range_and_every_attempt(ol, summing):
    network = Network.from_onnx(summing, 16, ONE_HOT)
    profile = network.profile(ol, rows(1, -1, 0))
    assert [layer.clipped for layer in profile] == [2, 2]
    assert profile["inner"].error < 0.001
    assert profile.cycles == ol.last_run.cycles
    header, _, inner, *_ = str(profile).splitlines()
    assert (header.split()[-1], inner.split()[-1]) == ("clipped", "2")
    assert "clipped" not in str(network.profile(ol, ONE_HOT[:1]))


@pytest.mark.parametrize(("bits", "tolerance"), [(16, 0.002), (8, 0.03)])
def test_room_is_made_through_a_residual_network(ol, models, bits, tolerance):
    """Edge filters, calibrated on smooth images."""
    model, edges = models.residual(), models.images(16, 3, 3, 3)
    edges -= edges.mean(axis=(2, 3), keepdims=True)
    model.graph.initializer[0].raw_data = edges.tobytes()
    model.graph.node[0].ClearField("attribute")  # padding would make edges
    model.graph.output[0].name = "fc"
    network = Network.from_onnx(model, bits, 1 + 0.03 * models.images(8, 3, 9, 10))
    images = models.images(2, 3, 9, 10, seed=4).clip(-3, 3)
    [expected] = models.oracle(model, images)
    error = np.abs(network.run(ol, images, KEY) - expected).max()
    assert ol.last_run.doorbells > 2
    assert error < 5 * tolerance * np.abs(expected).max()


def test_a_sum_of_two_activations_is_checked_too(ol, models):
    model = models.make("r = Relu(x) s = Add(r, x) y = Add(s, r)", ["n", 2])
    network = Network.from_onnx(model, 16, np.float32([[-1, -1]]))
    assert np.allclose(network.run(ol, np.float32([[3, -3]])), [[9, -3]], atol=0.002)


def test_too_far_beyond_the_range_names_the_layer_and_wipes_the_chip(ol, models):
    body = "first = Relu(x) gap = MatMul(first, w) r = Relu(gap) y = MatMul(r, v)"
    model = models.make(body, ["n", 2], {"w": [[1.0], [-1.0]], "v": [[2.0]]})
    near = np.float32([[1, 1 - 4 / 32767 * 3]])
    network = Network.from_onnx(model, 16, near)
    ol.wipe()  # of what other jobs have left
    with pytest.raises(ValueError, match=r"layer 'gap' .* would be clipped"):
        network.run(ol, np.float32([near[0], [3, 0]]), KEY)
    assert not any(ol.dma.read_scratchpad())
    assert np.allclose(network.run(ol, near), models.oracle(model, near)[0], rtol=0.02)


@pytest.mark.parametrize(
    "after",
    [
        "y = Relu(c)",
        "p = MaxPool <kernel_shape = [1]> (c) y = Relu(p)",
        "p = MaxPool <kernel_shape = [1]> (c) s = Mul(p, high) y = Relu(s)",
        "y = Clip(c, low, high)",
    ],
)
def test_clipping_that_changes_nothing_does_not_count(ol, models, after):
    constants = {"w": np.ones((1, 64, 1)), "low": 0.0, "high": 0.5}
    model = models.make(f"c = Conv(x, w) {after}", ["n", 64, 1], constants)
    network = Network.from_onnx(model, 16, np.concatenate([ONE_HOT, -ONE_HOT])[..., None])
    images = rows(-1, 1 if "Clip" in after else 0.01)[..., None]
    assert np.allclose(network.run(ol, images), models.oracle(model, images)[0], atol=0.005)
    assert ol.last_run.doorbells == 1


@pytest.fixture
def spotted(models):
    """A layer of 1,024 sums of 8 channels, and an image in which so many pixels have them all."""
    body = "inner = Conv(x, w) y = GlobalAveragePool(inner)"
    model = models.make(body, ["n", 8, 32, 32], {"w": np.ones((1, 8, 1, 1))})
    usual = np.zeros((1, 8, 32, 32), np.float32)
    usual[0, 0] = 1

    def image(pixels, channels):
        spots = usual / 2
        spots.reshape(8, -1)[:channels, :pixels] = 1
        return spots

    return model, Network.from_onnx(model, calibration=usual, activation_bits=8), image


def test_at_8_bits_rare_clipping_is_by_design(ol, spotted):
    _, network, image = spotted
    assert network.run(ol, image(2, 8)) == pytest.approx(0.5, abs=0.01)
    assert ol.last_run.doorbells == 1
    assert network.profile(ol, image(2, 8))["inner"].clipped == 2


def test_at_8_bits_more_clipping_is_mended_or_named(ol, models, spotted):
    model, network, image = spotted
    images = np.concatenate([image(100, 3), image(0, 0)])
    found = network.run(ol, images)
    assert np.allclose(found, models.oracle(model, images)[0], atol=0.02)
    assert np.array_equal(found, network.emulate(images))
    assert np.array_equal(found[1:], network.run(ol, images[1:]))
    with pytest.raises(ValueError, match=r"layer 'inner' .* would be clipped"):
        network.run(ol, image(100, 8))


def test_at_8_bits_no_output_is_clipped(ol, models):
    model = models.make("y = MatMul(x, w)", ["n", 2], {"w": np.eye(2, 1000) + np.eye(2, 1000, -1)})
    network = Network.from_onnx(model, calibration=np.eye(2), activation_bits=8)
    assert network.run(ol, np.ones((1, 2)))[0, 0] == pytest.approx(2, abs=0.02)


@pytest.mark.parametrize("bits", [16, 8])
@pytest.mark.parametrize(
    "after", ["t = Tanh(s)", "t = HardSwish(s)", "t = Mul(s, s)", "r = MatMul(x, w) t = Mul(s, r)"]
)
def test_room_is_made_for_tables_and_products(ol, models, after, bits):
    constants = {"w": np.full((64, 1), 0.1), "v": [[1.0]]}
    model = models.make(f"s = MatMul(x, w) {after} y = MatMul(t, v)", ["n", 64], constants)
    network = Network.from_onnx(model, calibration=ONE_HOT, activation_bits=bits)
    images = rows(0.01, 0.2 if bits == 16 else 0.03)
    [expected] = models.oracle(model, images)
    assert np.allclose(network.run(ol, images), expected, rtol=0.01 if bits == 16 else 0.1)
    assert ol.last_run.doorbells > 1
