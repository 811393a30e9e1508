"""Exported networks, run by the cluster's firmware, against `Network.run`."""

import numpy as np
import pytest

from fulgurite.benchmarks import exported
from fulgurite.network import Network, UnsupportedModelError

KEY = bytes(range(32))
SHAPE = 3, 6, 8
CLASSIFIER = """
    stem = Conv <pads = [1, 1, 1, 1], strides = [2, 2]> (x, w0)
    a = Relu(stem)
    pool = GlobalAveragePool(a)
    flat = Flatten(pool)
    y = Gemm <transB = 1> (flat, w1)
    p = Softmax(y)
    part = Slice(a, first, last, channels)
    padded = Pad(part, pads)
    turned = Transpose <perm = [0, 2, 3, 1]> (padded)"""
CONSTANTS = {"w0": (20, 3, 3, 3), "w1": (5, 20), "pads": [0, 0, 1, 0, 0, 0, 0, 1]}
CONSTANTS |= {"first": [1], "last": [19], "channels": [1]}


@pytest.fixture
def cluster(overlay):
    return overlay("cluster")


@pytest.fixture
def model(models):
    return models.make(CLASSIFIER, ["n", *SHAPE], CONSTANTS, ("y", "turned", "p"))


@pytest.fixture
def images(models):
    return models.images(8, *SHAPE)


@pytest.fixture
def network(model, images):
    return Network.from_onnx(model, 8, images)


def check(network, ol, folder, images, key=None):
    expected = network.run(ol, images, key)
    network.export(folder, ol, key=key, shapes=[images.shape[1:]])
    found = exported.run(ol, folder, images, expected, key)
    assert found.error == ""
    return found.outputs, expected


@pytest.mark.parametrize(
    ("kind", "key"),
    [("floats", KEY), ("floats at 8 bits", None), ("frames", KEY)],
    ids=["keyed", "8 bits", "frames"],
)
def test_outputs_equal_those_of_run(cluster, model, images, tmp_path, kind, key):
    options = {} if kind == "floats" else {"activation_bits": 8}
    if kind == "frames":
        images = (40 * images + 128).clip(0, 255).astype(np.uint8).transpose(0, 2, 3, 1)
        options |= {"mean": [0.4, 0.5, 0.6], "std": 0.2}
    network = Network.from_onnx(model, 8, images, **options)
    (*found, shares), (*expected, softmax) = check(network, cluster, tmp_path, images[:2], key)
    assert all(map(np.array_equal, found, expected))
    assert np.allclose(shares, softmax, rtol=1e-6, atol=0)


def test_floats_are_scaled_as_on_the_host(cluster, models, images, tmp_path):
    body = "a = Mul(x, gain)  b = Add(a, bias)  y = Conv(b, w)"
    constants = {"gain": np.reshape([0.3, 1.7, 9], (3, 1, 1)), "bias": (3, 1, 1), "w": (4, 3, 1, 1)}
    network = Network.from_onnx(models.make(body, ["n", *SHAPE], constants), 16, images)
    [found], expected = check(network, cluster, tmp_path, images[:2])
    assert np.array_equal(found, expected)


def test_inputs_round_as_on_the_host_at_every_tie(cluster, models, tmp_path):
    """The model passes its input's counts on, so that one wrong count shows."""
    shape, rng = (1, 4, 8, 16), np.random.default_rng(0)
    model = models.make("y = MaxPool <kernel_shape = [1, 2]> (x)", shape)
    network = Network.from_onnx(model, 16, np.full(shape, 0.37, np.float32))
    step = network.emulate(np.full(shape, 1e-4, np.float32)).max() / 2
    assert step == pytest.approx(4 * 0.37 / 32767)
    ties = (np.rint(rng.choice([-1, 1], shape) * 2 ** rng.uniform(-2, 14.9, shape)) + 0.5) * step
    near = ties.astype(np.float32).view(np.int32) + rng.integers(-2, 3, shape, np.int32)
    images = np.where(rng.random(shape) < 0.7, near.view(np.float32), ties * rng.random(shape))
    images[..., 1::2] = -1.47
    [found], expected = check(network, cluster, tmp_path, images.astype(np.float32))
    assert np.array_equal(found, expected)


def test_tensors_larger_than_the_scratchpad_go_through_it_in_pieces(cluster, models, tmp_path):
    body = "a = Conv(x, w)  y = Slice(a, first, last, sides, steps)"
    constants = {"first": [1, 1], "last": [999, 999], "sides": [2, 3], "steps": [16, 21]}
    model = models.make(body, ["n", 1, 130, 128], constants | {"w": (2, 1, 1, 1)})
    frames = np.random.default_rng(0).integers(0, 256, (1, 130, 128, 1), np.uint8)
    assert frames.size * 8 > cluster.parameters["scratchpad_kib"] << 10  # a word for each pixel
    network = Network.from_onnx(model, 8, frames, mean=0.5)
    [found], expected = check(network, cluster, tmp_path, frames, KEY)
    assert np.array_equal(found, expected)


@pytest.mark.slow
def test_resnet20_has_the_logits_of_run(cluster, public_data):
    public_data("cifar10/resnet20.onnx")
    assert exported.resnet20(cluster)[0].value == 0


def test_another_overlay_is_refused_with_both_sizes(cluster, network, images, tmp_path):
    network.export(tmp_path, "full", board="kv260")
    found = exported.run(cluster, tmp_path, images[:1], network.emulate(images[:1]))
    assert "network was planned for full on kv260, with " in found.error
    assert "but this overlay has" in found.error


def test_other_data_and_other_keys_are_refused(cluster, network, images, tmp_path):
    def error(key=KEY):
        return exported.run(cluster, tmp_path, images[:1], network.emulate(images[:1]), key).error

    network.export(tmp_path, key=KEY)
    assert "exported under another key" in error(KEY[::-1])
    assert "slots 0 and 1" in error(None)
    data = (tmp_path / "network.bin").read_bytes()
    for changed, message in (
        (data[:-4], f"has {len(data)} bytes, not {len(data) - 4}"),
        (data[:999] + bytes([data[999] ^ 1]) + data[1000:], "is damaged"),
    ):
        (tmp_path / "network.bin").write_bytes(changed)
        assert message in error()


def test_a_key_hides_the_weights_and_is_not_written(network, tmp_path):
    network.export(tmp_path / "plain")
    network.export(tmp_path / "keyed", key=KEY)
    plain, keyed = ((tmp_path / each / "network.bin").read_bytes() for each in ("plain", "keyed"))
    weights = max(
        (plain[at : at + 16] for at in range(0, len(plain), 16)), key=lambda row: len({*row})
    )
    assert len({*weights}) > 12 and weights not in keyed
    written = b"".join(path.read_bytes() for path in (tmp_path / "keyed").iterdir())
    assert not any(form in written for form in (KEY[:16], KEY[16:], KEY.hex()[:16].encode()))


def test_under_a_key_no_run_repeats_a_ciphertext(cluster, network, images, tmp_path):
    network.export(tmp_path, key=KEY)
    text = """
        #include <string.h>
        #include "network.h"
        static fg_network net;
        static network_output_0 y;
        static network_output_1 turned;
        static network_output_2 p;
        int main(void) {
          if (!fg_network_open(&net, &network_model, fg_argument(0), 0)) return 1;
          if (fg_network_open(&net, &network_model, fg_argument(0), 7)) return 2;
          for (unsigned at = 2; at < 4; ++at) {
            const void* image = fg_argument(1).data;
            if (fg_network_run(&net, &image, (void*[]){y, turned, p})) return 3;
            memcpy(fg_argument(at).data, net.room, network_model.room_bytes);
          }
          return 0;
        }"""
    program = cluster.cpu.compile(tmp_path / "network.c", text=text, flags=["-I", tmp_path])
    data, rooms = (tmp_path / "network.bin").read_bytes(), np.zeros((2, 256), "V16")
    run = cluster.cpu.run(program, data, images[0], *rooms.view("u1"), keys=[KEY[:16], KEY[16:]])
    blocks = [block for block in rooms.ravel().tolist() if any(block)]
    assert run.exit_code == 0 and len({*blocks}) == len(blocks) > 100


def test_clipping_names_its_place_whatever_the_name(cluster, models, tmp_path):
    name = 'a"); */ %s%n \\ ??/\n#error é'
    model = models.make("y = Conv(x, w)", ["n", 2, 2, 2], {"w": np.ones((1, 2, 1, 1))})
    model.graph.node[0].name = model.graph.node[0].input[0] = model.graph.input[0].name = name
    images = np.ones((1, 2, 2, 2), np.float32)
    network = Network.from_onnx(model, 16, images * np.reshape([1, -0.9], (2, 1, 1)))
    network.export(tmp_path)
    like = network.emulate(images)
    for given, place in ((images, "layer"), (5 * images, "input"), (np.nan * images, "input")):
        found = exported.run(cluster, tmp_path, given, like)
        assert found.error.endswith(f"in {place} '{name}'") and not found.outputs[0].any()


def test_what_firmware_cannot_run_is_refused_and_nothing_written(models, network, images, tmp_path):
    for options, message in (
        ({"name": "a b"}, "name must be"),
        ({"name": "fg_network"}, "name must be"),
        ({"name": "../x"}, "name must be"),
        ({"overlay": "vision"}, "lacks a core"),
        ({"overlay": "full", "board": "kv260", "key": KEY}, "a key needs"),
        ({"key": KEY[:5]}, "key"),
        ({"shapes": [(3, 6, 9)]}, r"give shapes=\[\(3, 6, 8\)\]"),
    ):
        with pytest.raises(ValueError, match=message):
            network.export(tmp_path / "out", **options)
    with pytest.raises(ValueError, match=r"give shapes=\[\(3, None, None\)\]"):
        Network.from_onnx(models.residual(), 8, images).export(tmp_path / "out")
    model = models.make(
        "a = Conv(x, w)  y = Softmax <axis = 1> (a)", ["n", *SHAPE], {"w": (4, 3, 1, 1)}
    )
    with pytest.raises(UnsupportedModelError, match=r"Softmax .* runs on the host"):
        Network.from_onnx(model, 8, images).export(tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_only_an_earlier_export_is_replaced(network, tmp_path):
    network.export(tmp_path)
    network.export(tmp_path)
    (tmp_path / "mine.h").write_text("int mine;")
    with pytest.raises(FileExistsError, match="is no export"):
        network.export(tmp_path, name="mine")
    assert [path.read_text() for path in tmp_path.glob("mine.*")] == ["int mine;"]
