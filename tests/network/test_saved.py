"""What `Network.save` may replace, and the format that releases must keep reading."""

from pathlib import Path

import numpy as np
import onnx
import pytest

from fulgurite.network import Network

# version1.npz is this model with random weights, saved at 8 bits (4 for `wide`, 16 for `fc`).
# Never write it again: it stands for the files that users have. It pins the names of layers and
# tensors that fusion and lowering make, as well as the layout.
VERSION_1 = Path(__file__).with_name("version1.npz")
BODY = """
    stem = Conv <pads = [1, 1, 1, 1]> (x, w0)
    normal = BatchNormalization(stem, b, b, b, variance)
    a = PRelu(normal, slope)
    wide = Conv <dilations = [2, 2], pads = [2, 2, 2, 2], group = 2> (a, w1)
    sum = Add(wide, a)
    clipped = Clip(sum, low, high)
    pool = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (clipped)
    cut = Slice(pool, one, four, one)
    joined = Concat <axis = 1> (cut, pool)
    mean = GlobalAveragePool(joined)
    flat = Flatten(mean)
    fc = Gemm <transB = 1> (flat, w2)
    y = Softmax(fc)"""
CONSTANTS = {"w0": (4, 2, 3, 3), "w1": (4, 2, 3, 3), "w2": (3, 7), "b": (4,), "slope": (4, 1, 1)}
CONSTANTS |= {"variance": np.full(4, 2.0), "low": 0.0, "high": 1.0, "one": [1], "four": [4]}
IMAGES = (np.arange(144) * 37 % 29 / 8 - 1.75).reshape(2, 2, 6, 6).astype(np.float32)
RECORDED = [[0.38152838, 0.30045837, 0.31801322], [0.43020576, 0.34188011, 0.22791407]]

# version3-16.npz and version3-8.npz take frames, with a mean of 0.4 and a deviation of 0.25.
SINCE_3 = """
    stem = Conv <pads = [1, 1, 1, 1], strides = [2, 2]> (x, w0)
    normal = BatchNormalization(stem, b, b, b, variance)
    gate = Sigmoid(normal)
    a = Mul(normal, gate)
    mean = GlobalAveragePool(a)
    excited = Mul(a, mean)
    up = Resize <mode = "linear"> (excited, "", twice)
    grown = ConvTranspose <strides = [2, 2]> (a, w1)
    joined = Concat <axis = 1> (up, grown)
    last = Conv <pads = [1, 1, 1, 1]> (joined, w2)
    y = LogSoftmax <axis = 1> (last)"""
CONSTANTS_3 = {"w0": (4, 2, 3, 3), "w1": (4, 2, 2, 2), "w2": (3, 6, 3, 3), "b": (4,)}
CONSTANTS_3 |= {"variance": np.full(4, 2.0), "twice": [1.0, 1.0, 2.0, 2.0]}
FRAMES = (np.arange(144) * 37 % 256).reshape(2, 6, 6, 2).astype(np.uint8)
FRAMES_SEEN = ((FRAMES / 255 - 0.4) / 0.25).transpose(0, 3, 1, 2).astype(np.float32)


def test_a_file_of_version_1_gives_its_recorded_output(ol, models):
    """Its PRelu and its Clip took passes of their own then, each of which rounded."""
    found = Network.load(VERSION_1).run(ol, IMAGES)
    assert np.allclose(found, RECORDED, rtol=0, atol=1e-4)
    [floats] = models.oracle(models.make(BODY, ["n", 2, "h", "w"], CONSTANTS), IMAGES)
    assert np.allclose(found, floats, atol=0.01)


def test_former_files_keep_the_weights_of_long_strides_and_dilation(ol, models):
    """Version 1 had moved their taps into channels. Rounded again, they would have 8 bits."""
    body = """
        a = Conv <strides = [4, 4], pads = [1, 1, 1, 1]> (x, w0)
        r = Relu(a)
        b = Conv <dilations = [2, 3], pads = [2, 3, 2, 3]> (r, w1)
        m = GlobalAveragePool(b)
        y = Flatten(m)"""
    model = models.make(body, ["n", 2, "h", "w"], {"w0": (5, 2, 4, 4), "w1": (3, 5, 2, 2)})
    profile = Network.load(VERSION_1.with_name("dilated1.npz")).profile(ol, IMAGES)
    assert [layer.weight_bits for layer in profile] == [4, 4, None]
    [floats] = models.oracle(model, IMAGES)
    assert np.abs(profile.outputs - floats).max() < 0.2 * np.abs(floats).max()


@pytest.mark.parametrize("version", [1, 2])
def test_former_files_keep_their_rounded_weights(ol, version):
    """At 4 bits: Sub, Conv, Clip, depthwise Conv, BatchNormalization, LeakyRelu, Conv, Add, Relu,
    AveragePool, Gemm, and Mul and Softmax on the host. The float model differs by 0.001.
    """
    recorded = [[0.31955314, 0.32152495, 0.35892192], [0.32595679, 0.31984976, 0.35419345]]
    network = Network.load(VERSION_1.with_name(f"mobile{version}.npz"))
    assert np.allclose(network.run(ol, IMAGES), recorded, rtol=0, atol=1e-4)
    assert network.profile(ol, IMAGES)["point"].weight_bits == 4


@pytest.mark.parametrize("bits", [16, 8])
def test_a_file_of_version_3_gives_the_float_models_output(ol, models, bits):
    """Never write them again: they pin the names of layers and tensors."""
    [floats] = models.oracle(models.make(SINCE_3, ["n", 2, "h", "w"], CONSTANTS_3), FRAMES_SEEN)
    found = Network.load(VERSION_1.with_name(f"version3-{bits}.npz")).run(ol, FRAMES)
    assert np.allclose(found, floats, rtol=0, atol={16: 2e-4, 8: 0.02}[bits])


def test_a_file_of_version_2_gives_the_float_models_output(ol, models):
    """It has a scale for each channel, and a Pad that is left out. Never write it again."""
    body = "c = Conv(x, w) p = Pad(c, at, fill) m = MaxPool <kernel_shape = [7, 7]> (p)"
    weights = np.reshape([100, 50, 0.01, -0.02], (2, 2, 1, 1))
    constants = {"w": weights, "at": [0, 0, 1, 1, 0, 0, 0, 0], "fill": -np.inf}
    model = models.make(f"{body} y = Flatten(m)", ["n", 2, 6, 6], constants)
    found = Network.load(VERSION_1.with_name("version2.npz")).run(ol, IMAGES)
    assert np.allclose(found, models.oracle(model, IMAGES)[0], rtol=0.001, atol=0)


def test_a_file_of_version_1_is_saved_again_with_the_same_output(ol, tmp_path):
    path = tmp_path / "net"
    old = Network.load(VERSION_1)
    old.save(path)
    assert np.array_equal(Network.load(path).run(ol, IMAGES), old.run(ol, IMAGES))


def test_saving_replaces_no_other_file(models, tmp_path):
    onnx.save(models.residual(), tmp_path / "net.onnx")
    np.savez(tmp_path / "data.npz", header=np.arange(3))
    (tmp_path / "link").symlink_to("net.onnx")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in (*before, tmp_path):
        with pytest.raises(FileExistsError, match="is not a saved network"):
            Network.load(VERSION_1).save(path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_saving_again_keeps_who_may_read(tmp_path, mode):
    network, path = Network.load(VERSION_1), tmp_path / "net"
    network.save(path)
    path.chmod(mode)
    network.save(path)
    assert path.stat().st_mode & 0o777 == mode


def test_saving_replaces_a_network_wholly_or_not_at_all(models, tmp_path, monkeypatch):
    def fill_the_disk(file, **_):
        file.write(b"PK")
        raise OSError("No space left on device")

    path = tmp_path / "net"
    Network.load(VERSION_1).save(path)
    other = Network.from_onnx(models.residual(), 16, models.images(1, 3, 4, 4))
    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", fill_the_disk)
        with pytest.raises(OSError, match="No space"):
            other.save(path)
    assert Network.load(path).input_shape == (2, None, None)
    other.save(path)
    assert Network.load(path).input_shape == (3, None, None)
    assert [*tmp_path.iterdir()] == [path]
