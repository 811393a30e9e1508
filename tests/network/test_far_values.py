"""Bounds and outliers that lie far from a model's usual values."""

import numpy as np
import pytest

from fulgurite.network import Network

FILTERS = {"w": (4, 3, 3, 3), "v": (4, 4, 3, 3)}


def clipping(models, low, high):
    body = "c = Conv(x, w) r = Clip(c, low, high) y = Conv(r, v)"
    return models.make(body, ["n", 3, 8, 8], FILTERS | {"low": low, "high": high})


def error(ol, models, model, network, images):
    [expected] = models.oracle(model, images)
    return np.abs(network.run(ol, images) - expected).max() / np.abs(expected).max()


@pytest.mark.parametrize(
    ("low", "high"), [(0.0, 255.0), (-65504.0, 65504.0), (-1e4, 1.0), (1e-7, 1e9), (-1.0, 1e30)]
)
@pytest.mark.parametrize(("bits", "most"), [(16, 0.002), (8, 0.02)])
def test_far_bounds_of_a_clip_set_no_scale(ol, models, tmp_path, low, high, bits, most):
    model = clipping(models, low, high)
    Network.from_onnx(model, bits, models.images(8, 3, 8, 8, seed=3)).save(tmp_path / "net")
    network, images = Network.load(tmp_path / "net"), models.images(2, 3, 8, 8)
    assert error(ol, models, model, network, images) < most
    assert np.array_equal(network.profile(ol, images).outputs, network.run(ol, images))


@pytest.mark.parametrize("low", [0.0, -20.0])
def test_a_bound_that_calibration_never_came_near_still_holds(ol, models, low):
    constants = {"w": np.ones((1, 64)).T, "low": low, "high": 20.0}
    model = models.make("s = MatMul(x, w) y = Clip(s, low, high)", ["n", 64], constants)
    network = Network.from_onnx(model, 16, np.eye(64))
    found = network.run(ol, np.outer([1, 0.125, -1], np.ones(64)))
    assert found.ravel() == pytest.approx([20, 8, low], abs=0.01)


@pytest.mark.parametrize("bits", [16, 8])
def test_an_outlier_does_not_hide_what_it_costs_the_other_images(ol, models, bits):
    model = models.make("c = Conv(x, w) y = Conv(c, v)", ["n", 3, 8, 8], FILTERS)
    images = models.images(8, 3, 8, 8)
    images[5, 1, 4, 4] = -9999
    with pytest.raises(ValueError, match="calibration image 5 reaches 9999 in channel 1"):
        Network.from_onnx(model, bits, images)
    images[5, 1, 4, 4] = -200  # an outlier that costs little
    assert error(ol, models, model, Network.from_onnx(model, bits, images), images[:2]) < 0.03
