"""Damaged files that once crashed a reader, were misread, or were refused without their cause."""

import io
import json
import os

import edfio
import numpy as np
import pytest
from onnx import helper
from PIL import Image

from fulgurite._util import paths  # noqa: PLC2701
from fulgurite.applications.seizures import read_recording

from . import samples
from .readers import READERS
from .samples import EEG, NETWORK, npy, zipped

BOARD = (paths.BOARDS / "kv260" / "board.toml").read_bytes()
HEADER = json.loads(samples.network_header())


def header(**fields):
    return json.dumps(HEADER | fields).encode()


def onnx_with(*node, inputs=("x",), outputs=("z",), **attributes):
    model = samples.model("y = Relu(x)")
    model.graph.node.insert(0, helper.make_node(*node, inputs, outputs, "n", **attributes))
    return model.SerializeToString()


def moved_members(archive):
    """The directory claims to start later than it does, so the members lie before the file."""
    return archive[:-6] + b"\0\0\0\1\0\0"


def tiff_whose_second_page_has_no_size():
    page, content = Image.new("L", (1, 1)), io.BytesIO()
    page.save(content, "tiff", save_all=True, append_images=[page])
    before, _, after = content.getvalue().rpartition(b"\0\1\4\0")
    return before + b"\0\x77\4\0" + after


def arrays(**changes):
    return zipped(EEG | {f"{name}.npy": content for name, content in changes.items()})


def edf_with(offset, field, *kind):
    content = samples.edf(2, *kind)
    return content[:offset] + field.ljust(8) + content[offset + 8 :]


FUNCTION = '<domain: "local", opset_import: ["" : 17]> f (p) => (q) { q = Relu(p) }'
NO_NETWORK = "not a network that Fulgurite saved, or is damaged"
CASES = [
    ("onnx", onnx_with("Constant", inputs=()), "Constant 'n' must have one value"),
    ("onnx", onnx_with("Constant", inputs=(), outputs=(), value_int=1), "and one output"),
    ("onnx", onnx_with("ConstantOfShape", value=[1, 2]), "must have one value"),
    ("onnx", onnx_with("MaxPool", kernel_shape=2.0), "kernel_shape has the wrong type"),
    ("onnx", onnx_with("Conv", inputs=("x", "")), "Conv 'n': an input is missing"),
    ("onnx", onnx_with("Unsqueeze", axes=[2**40]), "Unsqueeze 'n'"),
    ("onnx", onnx_with("Relu", outputs=()), "it has no output"),
    ("onnx", onnx_with("Relu").replace(b"Relu", b"R\xfflu"), "a name in it is not text"),
    ("onnx", samples.model("y = local.f(x, x)", more=FUNCTION).SerializeToString(), "be inlined"),
    ("network", moved_members(zipped(NETWORK)), NO_NETWORK),
    ("network", zipped(NETWORK | {"weights0.npy": npy(np.full((4, 2, 3, 3), 128))}), NO_NETWORK),
    ("network-array", npy([200] * 4), NO_NETWORK),
    ("network-array", npy([1] * 3), NO_NETWORK),
    ("network-header", header(scales={}), NO_NETWORK),
    ("network-header", header(scales=dict.fromkeys(HEADER["scales"], 0.0)), NO_NETWORK),
    ("network-header", header(bits=dict.fromkeys(HEADER["bits"], 5)), NO_NETWORK),
    ("network-header", header(nodes=[HEADER["nodes"][0] | {"attributes": []}]), NO_NETWORK),
    ("npz", moved_members(arrays()), "claims more bytes than the file holds"),
    ("npz", arrays(signals=EEG["signals.npy"].replace(b"}", b" ")), "cannot read"),
    ("npz", arrays(channels=EEG["channels.npy"][:-1] + b"\xff"), "channels.npy is not text"),
    ("npz", arrays(channels=npy(np.zeros(2, "i4,i4"))), "must be names or numbers"),
    ("edf", edf_with(244, b"0"), "not a whole EDF file"),  # the duration of a record
    ("edf", edf_with(256 + 3 * 216, b"-1"), "a negative number of samples"),
    ("bdf", edf_with(184, b"1500", edfio.Bdf, edfio.BdfSignal), "the size of its header"),
    ("csv", b"time,C3\n# 1,2\n", "no rows of numbers"),
    ("csv", samples.TABLE.replace("0.01", "nan").encode(), "time is NaN or infinite in sample 2"),
    ("board", BOARD.replace(b"= 128", b'= "128"'), "`bus_bits` is not a whole number"),
    ("board", BOARD.replace(b"pll_mhz", b"pll"), "`pll` is not a key of a board"),
    ("overlay", b"", "`engines` is missing"),
    ("overlay", b"```", "overlay.toml is not TOML"),
    ("frame-store", samples.store("frame")[:-1], "does not fit its sectors"),
    ("frame-store", samples.store("frame").replace(b"shape", b"size"), "lacks a field"),
    ("eeg-store", samples.store("eeg").replace(b"kind", b"sort"), "not 'eeg'"),
    ("eeg-store", samples.store("eeg").replace(b'"lead": ', b'"lead": 0.'), "of the wrong type"),
    ("picture", tiff_whose_second_page_has_no_size(), "cannot read"),
    ("nameplate", b"\xff" * 4, "description of itself is damaged"),
    ("nameplate", b"conv aes bus_bits=64", "a size that this release does not know"),
    ("nameplate", b"later conv aes bus_bits=64", "an engine or a size"),
    ("hwh", b"a:b:fulgurite:1\nnan", "clock as 'nan' MHz"),
    ("tensor-fields", b'{"shape": "321", "first_sector": 0, "version": 1}', "a size of a tensor"),
]


@pytest.mark.filterwarnings("ignore:.*record")
@pytest.mark.parametrize(("name", "content", "cause"), CASES, ids=[case[0] for case in CASES])
def test_it_is_refused_with_its_cause(tmp_path, name, content, cause):
    reader = READERS[name]
    (tmp_path / reader.file).write_bytes(reader.wrap(content))
    with pytest.raises(reader.errors, match=cause):
        reader.read(tmp_path / reader.file)


def test_a_table_from_a_pipe_keeps_its_first_rows():
    reading, writing = os.pipe()
    with os.fdopen(writing, "w") as pipe:
        pipe.write(samples.TABLE)
    with os.fdopen(reading):
        assert read_recording(f"/dev/fd/{reading}").signals[0].tolist() == [1.5, -3.25, 0.5, 7]


def test_a_table_may_have_all_its_channels_beside_time_and_labels(tmp_path):
    names = ",".join(f"C{number}" for number in range(512))
    rows = [f"{row / 100},{row % 2}" + f",{5 - row}" * 512 for row in range(3)]
    (tmp_path / "a.csv").write_text("\n".join([f"time,seizure,{names}", *rows]))
    assert read_recording(tmp_path / "a.csv").signals.shape == (512, 3)
