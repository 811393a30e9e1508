"""Frames as a camera gives them, with the mean and the deviation in the first layer."""

import numpy as np
import pytest

from fulgurite.network import Network

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
FRAMES = np.random.default_rng(0).integers(256, size=(6, 11, 12, 3), dtype=np.uint8)
SEEN = ((FRAMES / 255 - MEAN) / STD).astype(np.float32)


@pytest.mark.parametrize("bits", [16, 8])
@pytest.mark.parametrize(
    ("window", "kernel"),
    [
        ("<pads = [3, 3, 3, 3], strides = [2, 2]>", (5, 3, 7, 7)),
        ('<auto_pad = "SAME_UPPER", strides = [2, 2]>', (5, 3, 3, 3)),
        ("<pads = [2, 0, 1, 9], dilations = [2, 3]>", (5, 3, 3, 3)),
        ("<strides = [4, 4]>", (5, 3, 4, 4)),
        ("<pads = [1, 1, 1, 1], group = 3>", (6, 1, 3, 3)),
    ],
)
def test_padding_stays_zero_after_the_scaling(ol, models, window, kernel, bits):
    model = models.make(f"y = Conv {window} (x, w)", ["n", 3, "h", "v"], {"w": kernel})
    network = Network.from_onnx(model, bits, FRAMES, activation_bits=bits, mean=MEAN, std=STD)
    assert (network.input_shape, network.input_dtype) == ((None, None, 3), np.uint8)
    profile = network.profile(ol, FRAMES[:2])
    [expected] = models.oracle(model, SEEN[:2].transpose(0, 3, 1, 2))
    most = {16: 0.001, 8: 0.02}[bits] * np.abs(expected).max()
    assert np.abs(profile.outputs - expected).max() < most
    assert [layer.name for layer in profile] == ["y"]


@pytest.mark.parametrize(
    "body",
    [
        "t = Transpose <perm = [0, 3, 1, 2]> (x) c = Conv(t, w) y = Add(c, t)",
        "t = Transpose <perm = [0, 3, 1, 2]> (x) y = MaxPool <kernel_shape = [2, 2]> (t)",
        "y = Softmax(x) t = Transpose <perm = [0, 3, 1, 2]> (x) z = Conv(t, w)",
    ],
    ids=["added", "pooled", "on the host"],
)
def test_a_channels_last_model_may_use_its_frames_in_any_way(ol, models, body):
    outputs = ("y", "z") if "z =" in body else ("y",)
    model = models.make(body, ["n", 11, 12, 3], {"w": (3, 3, 1, 1)}, outputs)
    found = Network.from_onnx(model, 16, FRAMES, mean=MEAN, std=STD).run(ol, FRAMES[:2])
    expected = models.oracle(model, SEEN[:2])[0]
    assert np.allclose(found[0] if outputs[1:] else found, expected, atol=0.003)


def test_a_dense_layer_may_take_frames(ol, models):
    model = models.make("f = Flatten(x) y = MatMul(f, w)", ["n", 3, 11, 12], {"w": (396, 4)})
    found = Network.from_onnx(model, 16, FRAMES, mean=MEAN, std=STD).run(ol, FRAMES)
    assert np.allclose(found, models.oracle(model, SEEN.transpose(0, 3, 1, 2))[0], atol=0.01)


def test_bad_frames_and_settings_are_named(models):
    model = models.make("y = Conv(x, w)", ["n", 3, "h", "v"], {"w": (2, 3, 1, 1)})
    network = Network.from_onnx(model, 16, FRAMES, std=1)
    with pytest.raises(TypeError, match="must be uint8"):
        network.emulate(SEEN)
    with pytest.raises(ValueError, match=r"shape \(N, H, W, 3\)"):
        network.emulate(FRAMES.transpose(0, 3, 1, 2))
    for settings, cause in [({"mean": (1, 2)}, "each of 3"), ({"std": 0}, "positive")]:
        with pytest.raises(ValueError, match=cause):
            Network.from_onnx(model, 16, FRAMES, **settings)
    with pytest.raises(ValueError, match="pictures in floats"):
        Network.from_onnx(models.make("y = Relu(x)", ["n", 3]), 16, FRAMES, mean=0)
