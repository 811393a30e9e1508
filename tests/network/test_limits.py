"""Small files that claim to be vast are refused before the memory is taken."""

import io
import json
import zipfile

import numpy as np
import onnx
import pytest
from onnx import helper

from fulgurite.network import Network, UnsupportedModelError, saved, trace


@pytest.mark.parametrize(
    "node",
    [
        "Add(column, row)",
        "Mul(column, row)",
        "Where(column, row, row)",
        "MatMul(column, row)",
        "Gemm(column, row)",
        "Gemm(one, row, column)",
        "Gather(row, zeros)",
        "BatchNormalization(column, row, row, row, row)",
        "Concat <axis = 0> (most, most)",
    ],
)
def test_a_vast_constant_is_not_worked_out(models, node):
    body = f"""column = Expand(one, tall) row = Expand(one, wide) most = Expand(one, square)
               zeros = Expand(zero, tall) vast = {node} y = Relu(x)"""
    shapes = {"tall": [10**6, 1], "wide": [1, 10**6], "square": [1 << 14] * 2}
    model = models.make(body, ["n", 4], shapes | {"one": [[1.0]], "zero": [0]})
    with pytest.raises(UnsupportedModelError, match=r"'vast'.*more than 268,435,456 values"):
        Network.from_onnx(model, 16, models.images(1, 4))


def test_constants_are_limited_in_total(models, monkeypatch):
    monkeypatch.setattr(trace, "MAX_FOLDED_VALUES", 150)
    body = "view = Transpose(w) a = Neg(view) b = Neg(a) c = Neg(b) y = MatMul(x, c)"
    with pytest.raises(UnsupportedModelError, match="'c': the constants before it have over 150"):
        Network.from_onnx(models.make(body, ["n", 10], {"w": (10, 10)}), 16, models.images(1, 10))


def with_functions(models, depth, calls, innermost="Relu"):
    """Each function calls the one before it so many times."""
    model = models.make(f"y = local.f{depth}(x)", ["n", 4])
    model.opset_import.append(helper.make_opsetid("local", 1))
    for level in range(depth + 1):
        op = f"f{level - 1}" if level else innermost
        domain = "" if op == "Relu" else "local"
        nodes = [
            helper.make_node(op, [f"v{n}"], [f"v{n + 1}"], domain=domain) for n in range(calls)
        ]
        ends = ["v0"], [f"v{calls}"]
        model.functions.append(
            helper.make_function("local", f"f{level}", *ends, nodes, model.opset_import)
        )
    return model


def test_functions_are_inlined(ol, models):
    models.check(ol, with_functions(models, 1, 2), models.images(1, 4))


@pytest.mark.parametrize(
    ("shape", "cause"),
    [((40, 2), "more than 20,000 nodes"), ((70, 1), "nest over 64"), ((1, 1, "f1"), "recurse")],
)
def test_functions_are_counted_before_they_are_inlined(models, shape, cause):
    with pytest.raises(ValueError, match=cause):
        Network.from_onnx(with_functions(models, *shape))


def test_external_weights_are_limited_in_total(models, tmp_path):
    (tmp_path / "data").write_bytes(bytes(1 << 20))
    model = models.make("y = Relu(x)", ["n", 4])
    for at in range(2049):
        tensor = model.graph.initializer.add(name=f"w{at}", data_location=onnx.TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="data")
    (tmp_path / "net.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(ValueError, match="external weights take more than 2,147,483,648 bytes"):
        Network.from_onnx(tmp_path / "net.onnx")


def header(**fields):
    return json.dumps({"fulgurite_network": 1, "nodes": [], **fields}).encode()


@pytest.mark.parametrize(
    ("text", "claimed", "compression", "cause"),
    [
        (b"{}", 1 << 50, zipfile.ZIP_STORED, "damaged"),
        (b"[" * 10**5, None, zipfile.ZIP_STORED, "damaged"),
        (header(), None, zipfile.ZIP_DEFLATED, "is compressed"),
        (b" " * (16 << 20), None, zipfile.ZIP_DEFLATED, "header of more than"),
        (header(nodes=[0] * 20_001), None, zipfile.ZIP_STORED, "more than 20,000 nodes"),
        (header(input_shape=[10**9, 4]), None, zipfile.ZIP_STORED, "batch fixed at over"),
    ],
    ids=["array", "nesting", "compression", "header", "nodes", "batch"],
)
def test_a_saved_network_is_limited(tmp_path, text, claimed, compression, cause):
    start, fields = io.BytesIO(), {"descr": "|u1", "fortran_order": False}
    np.lib.format.write_array_header_1_0(start, fields | {"shape": (claimed or len(text),)})
    with zipfile.ZipFile(tmp_path / "net", "w", compression) as archive:
        archive.writestr("header.npy", start.getvalue() + text)
    with pytest.raises(ValueError, match=cause):
        Network.load(tmp_path / "net")


def test_a_network_too_large_to_load_is_not_saved(models, tmp_path, monkeypatch):
    monkeypatch.setattr(saved, "MAX_BYTES", 1000)
    network = Network.from_onnx(models.residual(), 16, models.images(1, 3, 4, 4))
    with pytest.raises(ValueError, match="net has more than 1,000 bytes"):
        network.save(tmp_path / "net")
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize(("bits", "sides"), [(16, (270, 260)), (16, (18_000, 1)), (8, (270, 260))])
def test_a_mean_may_be_longer_than_the_arrays_sums(ol, models, bits, sides):
    """The pixels are large, so that their sums would wrap. Calibration is on a small image."""
    body = "m = GlobalAveragePool(x) y = Conv(m, w)"
    model = models.make(body, ["n", 2, "h", "v"], {"w": (3, 2, 1, 1)})
    level = np.array([4, -3], np.float32)[:, None, None]
    small, image = (level + models.images(1, 2, *each) / 20 for each in ((9, 9), sides))
    network = Network.from_onnx(model, bits, small, activation_bits=bits)
    image *= 3.5 if bits == 16 else 0.95
    found = network.run(ol, image)
    assert np.allclose(found, models.oracle(model, image)[0], atol={16: 0.003, 8: 0.1}[bits])
    assert np.array_equal(found, network.emulate(image))
    if sides[1] == 1:
        assert network.profile(ol, image)["m"].cycles > sides[0]
