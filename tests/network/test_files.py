"""Models as exporters write them, models that must be refused, and saved networks."""

import pickle
import subprocess
import sys

import numpy as np
import onnx
import pytest

from fulgurite.network import Network, UnsupportedModelError, saved

# F.pad(x, (0, x.size(3) % 2, 0, 1)) and x.view(x.size(0), -1), as TorchScript's exporter has them.
SHAPE_CHAINS = """
    w = Identity(shared)
    shape = Shape(x)
    three = Constant <value = int64 {3}> ()
    two = Constant <value_int = 2> ()
    width = Gather <axis = 0> (shape, three)
    odd = Mod(width, two)
    right = Unsqueeze(odd, zero)
    torch = Concat <axis = 0> (zero, right, zero, one)
    spare = ConstantOfShape <value = int64[1] {0}> (four)
    eight = Concat <axis = 0> (torch, spare)
    pairs = Reshape(eight, by_two)
    reversed = Slice(pairs, last, never, zero, last)
    ends = Transpose <perm = [1, 0]> (reversed)
    flat = Reshape(ends, last)
    pads = Cast <to = 7> (flat)
    padded = Pad(x, pads, "")
    c = Conv <strides = [2, 2]> (padded, w)
    d = Dropout(c)
    pool = GlobalAveragePool(d)
    sizes = Shape <end = 1> (pool)
    target = Concat <axis = 0> (sizes, last)
    y = Reshape(pool, target)"""
CHAIN_CONSTANTS = {"shared": (6, 3, 2, 2), "zero": [0], "one": [1], "four": [4], "last": [-1]}
CHAIN_CONSTANTS |= {"by_two": [-1, 2], "never": [1 - 2**63]}


def test_shapes_fold_anew_for_each_size(ol, models):
    model = models.make(SHAPE_CHAINS, ["n", 3, "h", "w"], CHAIN_CONSTANTS)
    network = Network.from_onnx(model, 16, [models.images(2, 3, 5, 5), models.images(3, 2, 8)])
    assert network.input_shape == (3, None, None)
    for shape in [(1, 3, 4, 7), (3, 3, 9, 6)]:
        images = models.images(*shape)
        assert np.allclose(network.run(ol, images), models.oracle(model, images)[0], atol=0.002)


@pytest.mark.parametrize("batch", [1, 2])
def test_a_fixed_batch_does_not_limit_a_run(ol, models, batch):
    body = "c = Conv(x, w) f = Reshape(c, s) y = Softmax(f)"
    model = models.make(body, [batch, 2, 3, 3], {"w": (5, 2, 3, 3), "s": [batch, -1]})
    images = models.images(4, 2, 3, 3)
    expected = [models.oracle(model, part)[0] for part in np.split(images, 4 // batch)]
    found = Network.from_onnx(model, 16, images).run(ol, images[:3])
    assert np.allclose(found, np.concatenate(expected)[:3], atol=0.001)


def test_old_opsets_have_attributes_for_inputs(ol, models):
    body = """s = Slice <starts = [1], ends = [4], axes = [2]> (x)
              p = Pad <pads = [0, 1, 0, 0, 0, 1, 0, 2], value = 0.0> (s)
              c = Clip <min = 0.0, max = 6.0> (p)
              u = Unsqueeze <axes = [1]> (c)
              y = Squeeze <axes = [1]> (u)"""
    models.check(ol, models.make(body, ["n", 2, 5, 4], opset=9), models.images(2, 2, 5, 4))


def test_every_node_at_fault_is_named(models):
    body = """
        fine = Sigmoid(x)
        channels = Conv(fine, w)
        root = Sqrt(fine)
        late = Conv(root, v)
        wide = MaxPool <kernel_shape = [9, 9]> (late)
        own = com.example.Magic(wide)
        y = Conv(x, own)"""
    model = models.make(body, ["n", 3, 8, 8], {"w": (4, 5, 1, 1), "v": (4, 3, 1, 1)})
    for calibration in (None, models.images(1, 3, 8, 8)):
        with pytest.raises(UnsupportedModelError) as refusal:
            Network.from_onnx(model, calibration=calibration)
        named = [fault.split("'")[1] for fault in refusal.value.faults]
        assert named == ["channels", "late", "wide", "own", "y"]
    assert "Conv 'channels': it takes 5 channels, but gets 3" in str(refusal.value)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("s = Softmax(x) y = Conv(s, w)", "'y'.*from the host, because of Softmax 's'"),
        ("s = Div(x, x) y = Conv(s, w)", "cannot divide by an activation"),
        ("c = Conv(x, w) t = Reshape(c, other) y = Conv(t, w)", "rearranged across"),
        ("c = Concat <axis = 0> (x, x) y = Conv(c, w)", "joins along the batch"),
        ('t = Resize <mode = "cubic"> (x, "", twice) y = Conv(t, w)', "nearest or linear"),
        ("c = Conv(x, w) y = Tile(c, many)", "more than 268,435,456 values"),
        ("c, at = MaxPool <kernel_shape = [2, 2]> (x) y = Identity(at)", "second output"),
        ("y = BatchNormalization <training_mode = 1> (x, w, w, w, w)", r"model\.eval"),
        ("y = Conv(x, nan)", "not all finite"),
        ("y = Conv(x, missing)", "no node before it"),
        ("y = Pad(x, vast)", "more than 268,435,456 values"),
        ("y = Softmax(x)", "no layer that the chip can run"),
    ],
)
def test_a_refusal_says_why(models, body, cause):
    constants = {
        "w": (3, 3, 1, 1),
        "other": [0, 3, 2, 8],
        "twice": [1.0, 1.0, 2.0, 2.0],
        "many": [1, 1, 10**5, 10**5],
        "nan": np.full((1, 3, 1, 1), np.nan),
        "vast": [0, 0, 10**6] * 2 + [0, 10**6],
    }
    with pytest.raises(UnsupportedModelError, match=cause):
        Network.from_onnx(
            models.make(body, ["n", 3, 4, 4], constants), 8, models.images(1, 3, 4, 4)
        )


@pytest.fixture
def external(tmp_path, models):
    path = tmp_path / "my model" / "net.onnx"
    path.parent.mkdir()
    onnx.save(
        models.residual(), path, save_as_external_data=True, location="net.data", size_threshold=0
    )
    return path


def test_external_weights_are_read(ol, models, external):
    images = models.images(1, 3, 6, 6)
    whole = Network.from_onnx(models.residual(), 16, images).run(ol, images)
    assert np.array_equal(Network.from_onnx(str(external), 16, images).run(ol, images), whole)


def test_external_weights_must_be_in_the_models_folder(models, external, tmp_path):
    def refused(model, cause):
        with pytest.raises(ValueError, match=cause):
            Network.from_onnx(model, 16, models.images(1, 3, 6, 6))

    data, outside = external.with_name("net.data"), tmp_path / "net.data"
    outside.write_bytes(data.read_bytes())
    data.write_bytes(outside.read_bytes()[:-1])
    refused(external, "cut short")
    data.unlink()
    refused(external, "'net.data', which is missing")
    data.symlink_to(outside)
    refused(external, "outside the model's folder")
    model = onnx.load(external, load_external_data=False)
    refused(model, "pass the model's path")
    for location in ("../net.data", str(outside)):
        model.graph.initializer[0].external_data[0].value = location
        external.write_bytes(model.SerializeToString())
        refused(external, "outside the model's folder")


def test_other_files_are_not_models(tmp_path, models):
    whole = models.residual().SerializeToString()
    for content in (b"", b"version https://git-lfs.github.com/spec/v1\n", whole[:-999]):
        (tmp_path / "net.onnx").write_bytes(content)
        with pytest.raises(ValueError, match=r"net\.onnx is not an ONNX model"):
            Network.from_onnx(tmp_path / "net.onnx")
        with pytest.raises(ValueError, match=r"net\.onnx is not a network that"):
            Network.load(tmp_path / "net.onnx")


def test_a_saved_network_runs_at_any_size_without_onnx(ol, models, tmp_path):
    network = Network.from_onnx(models.residual(), {"inner": 4}, models.images(4, 3, 6, 6))
    network.save(tmp_path / "net")
    images = models.images(2, 3, 5, 9)
    assert np.array_equal(Network.load(tmp_path / "net").run(ol, images), network.run(ol, images))
    assert [path.name for path in tmp_path.iterdir()] == ["net"]
    code = """import sys; sys.modules["onnx"] = None; from fulgurite.network import Network
assert Network.load(sys.argv[1]).output_shapes((3, 7, 7)) == [(5,)]"""
    subprocess.run([sys.executable, "-c", code, tmp_path / "net"], check=True, timeout=120)


def test_a_later_version_is_refused(models, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(saved, "VERSION", 4)
        Network.from_onnx(models.residual(), 16, models.images(1, 3, 4, 4)).save(tmp_path / "net")
    with pytest.raises(ValueError, match="has version 4"):
        Network.load(tmp_path / "net")
