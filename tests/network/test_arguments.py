"""What `Network` makes of arguments that are wrong, or of another type than usual."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from fulgurite.network import Network

IMAGES = np.random.default_rng(0).normal(size=(2, 3, 4, 5)).astype(np.float32)
MASKED = np.ma.masked_less(IMAGES, 0)


@pytest.fixture
def model(models):
    return models.make("y = Conv(x, w)", ["n", 3, "h", "w"], {"w": (4, 3, 3, 3)})


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"weight_bits": IMAGES}, TypeError, "weight_bits must be an integer, not ndarray"),
        ({"weight_bits": {0: 8}}, TypeError, "keys of weight_bits"),
        ({"activation_bits": 8.0}, TypeError, "activation_bits must be an integer"),
        ({"calibration": Path("pictures")}, TypeError, "calibration must be arrays"),
        ({"calibration": MASKED}, ValueError, "calibration has masked values"),
        ({"calibration": [*MASKED]}, ValueError, "calibration has masked values"),
    ],
)
def test_from_onnx_names_the_argument(model, change, error, message):
    with pytest.raises(error, match=message):
        Network.from_onnx(model, **{"calibration": IMAGES, **change})


def test_a_masked_frame_is_refused(ol, model):
    with pytest.raises(ValueError, match="a frame has masked values"):
        next(Network.from_onnx(model, 16, IMAGES).stream(ol, MASKED))


@pytest.mark.parametrize("shape", [(3, None, 5), (3, 4.0, 5.0), (1, 3, 4, 5), (5, 4, 5)])
def test_output_shapes_says_which_shapes_the_model_takes(model, shape):
    with pytest.raises(ValueError, match=r"\(3, None, None\)"):
        Network.from_onnx(model, 16, IMAGES).output_shapes(shape)


def test_numpys_bits_can_be_saved_into_an_empty_file(model, tmp_path):
    network = Network.from_onnx(model, np.int64(8), IMAGES, activation_bits=np.int64(8))
    (tmp_path / "net").touch()
    network.save(tmp_path / "net")
    assert np.array_equal(Network.load(tmp_path / "net").emulate(IMAGES), network.emulate(IMAGES))


def test_a_network_can_go_to_another_process(model):
    network = Network.from_onnx(model, 16, IMAGES)
    expected = network.emulate(IMAGES)
    assert np.array_equal(pickle.loads(pickle.dumps(network)).emulate(IMAGES), expected)
