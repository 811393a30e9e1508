"""Every reader of files or fields that come from outside, with what the product does next."""

import json
import struct
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from types import SimpleNamespace

import edfio
import numpy as np
import onnx
from google.protobuf import json_format

from fulgurite import EncryptedFilters, EncryptedTensor, FulguriteError, images
from fulgurite._util import paths  # noqa: PLC2701
from fulgurite._util.document import markdown  # noqa: PLC2701
from fulgurite.applications import faces, seizures, xts_files
from fulgurite.applications.classification import read_labels
from fulgurite.cli import classify, options
from fulgurite.design import hwh, nameplate
from fulgurite.design.boards import read_board
from fulgurite.design.engines.ntt import Size
from fulgurite.design.overlays import as_built, configure
from fulgurite.drivers.ckks import tenseal
from fulgurite.drivers.ckks.seal import read, write
from fulgurite.drivers.riscv import Program
from fulgurite.flows.amd.folder import MANIFEST
from fulgurite.network import Network, builder, onnx_file, operators, trace
from fulgurite.report import vendor

from . import samples
from .samples import CKKS, EEG, KEY, NETWORK, RESIDUES, TESTS, seal_forms, zipped

_REPORTS = sorted((TESTS / "vendor" / "reports").iterdir())
_VISION = configure("vision")
_IMAGE = 2, 6, 6


@dataclass(frozen=True)
class Reader:
    read: Callable  # takes the file's path
    seeds: Callable
    file: str = "input"
    wrap: Callable = bytes  # puts what was damaged inside a checksum, or another valid frame
    errors: tuple = (ValueError,)


def lower_limits():
    """So that all that the limits allow fits the cap, and is quick."""
    images.MAX_FILE_PIXELS = operators.MAX_VALUES = 1 << 16
    builder.MAX_TENSOR_VALUES = 1 << 16


def _seal(reader):
    return lambda path: reader(CKKS, path.read_bytes())


def _seal_parameters(path):
    read.parameters(path.read_bytes()).check(Size(60, 4, 16384), allow_insecure=True)


def _tenseal_vector(path):
    list(tenseal.ciphertexts_in(CKKS, path.read_bytes()))


def _tenseal_context(path):
    read.parameters(tenseal.parameters_in(data := path.read_bytes()))
    read.public_key(CKKS, tenseal.public_key_in(data))
    read.secret_key(CKKS, tenseal.secret_key_in(data))


def _elf(path):
    program = Program.from_elf(path.name, path.read_bytes())
    program.function_at(program.entry)
    program.image(64 << 10)


def _onnx(path):
    graph = onnx_file.read(path)
    trace.trace(graph, [_IMAGE] * len(graph.inputs))


def _model_of(text):
    """Damage to the JSON form keeps a model's framing whole, and so reaches deeper."""
    with suppress(Exception):
        return json_format.Parse(text, onnx.ModelProto()).SerializeToString()
    return b""


class _OverlayReachedError(Exception):
    pass


class _PlanningRunner:
    """Has only what it takes to compile a list."""

    def __init__(self):
        self.parameters, self.max_buffer_bytes = _VISION.parameters, 1 << 20
        self.pool = SimpleNamespace(owned={})

    def __getattr__(self, name):
        raise _OverlayReachedError


def _network(path):
    """All of a run but the overlay's part."""
    network = Network.load(path)
    repr(network), network.output_shapes(_IMAGE)
    vision = SimpleNamespace(engines=_VISION.engines, runner=_PlanningRunner())
    with suppress(_OverlayReachedError):
        network.run(vision, np.zeros((1, *_IMAGE), np.float32))


def _pictures(path):
    for frame in islice(images.load_frames(path), 10):
        images.crop_to(frame, 2, 3)


def _vendor(folder):
    markdown(vendor.blocks(vendor.rows(folder)))


def _manifest(path):
    for report in _REPORTS[:2]:
        (path.parent / report.name).write_bytes(report.read_bytes())
    _vendor(path.parent)


def _manifests():
    names = {"name": "crypto", "overlay": "crypto", "board": "kv260", "tool": "vitis"}
    build = {"changes": {"aes_stages": 2}, "engines": ["aes"], "fingerprint": "0"}
    return _json({"fulgurite": 1, **names, **build, "modules": {"a": "A"}, "files": ["a.v"]})


def _nameplate(path):
    text = path.read_bytes()[: 4 * nameplate.MAX_WORDS]
    words = [word for (word,) in struct.iter_unpack("<I", text + bytes(-len(text) % 4))]
    as_built(_VISION, *nameplate.decode(words), path)


def _nameplates():
    designs = _VISION, configure("full", "kv260", scratchpad_uram=0)
    return [np.array(nameplate.encode(d.engines, d.parameters), "<u4").tobytes() for d in designs]


def _toml(read, folder, name, holding=b""):
    seeds = [path.read_bytes() for path in sorted(folder.glob(f"*/{name}"))]
    return Reader(read, lambda: [seed for seed in seeds if holding in seed], name)


def _hwh(path):
    """pynq parses the XML, and hands us these two texts."""
    kind, _, clock = path.read_text("latin-1").partition("\n")
    ips = {"ip": {"type": kind, "parameters": {"PCW_ACT_FPGA0_PERIPHERAL_FREQMHZ": clock}}}
    hwh.find_ip(ips, path)
    assert 0 < hwh.built_clock_mhz(ips) < float("inf")


def _fields(path):
    """As a user would keep them, in JSON."""
    try:
        fields = json.loads(path.read_bytes())
        known = {name: fields[name] for name in ("shape", "first_sector", "version")}
    except (ValueError, TypeError, KeyError, RecursionError):
        return
    if "weight_bits" in fields:
        EncryptedFilters(**known, weight_bits=fields["weight_bits"], data=bytes(512))
    else:
        EncryptedTensor(**known, data=bytes(32)).decrypt(KEY)


def _stored_fields():
    both = {"first_sector": 5, "version": 1}
    return _json(both | {"shape": [3, 2, 2]}, both | {"shape": [1, 1, 2, 2], "weight_bits": 8})


def _option(parse, *seeds):
    return Reader(lambda path: parse(path.read_text("latin-1")), lambda: [*seeds])


def _json(*values):
    return [json.dumps(value).encode() for value in values]


def _stored(load, kind):
    seeds = lambda: [samples.store(kind)]  # noqa: E731
    errors = ValueError, FulguriteError
    return Reader(lambda path: load(path, KEY), seeds, wrap=samples.signed, errors=errors)


_DEFLATED = zipfile.ZIP_DEFLATED

READERS = {
    "seal-parameters": Reader(_seal_parameters, lambda: seal_forms(write.parameters(CKKS, False))),
    "seal-ciphertext": Reader(_seal(read.ciphertext), samples.seal_ciphertexts),
    "tenseal-vector": Reader(_tenseal_vector, samples.tenseal_vectors),
    "tenseal-context": Reader(_tenseal_context, samples.tenseal_contexts),
    "seal-public-key": Reader(
        _seal(read.public_key), lambda: seal_forms(write.public_key(CKKS, RESIDUES, False))
    ),
    "seal-secret-key": Reader(
        _seal(read.secret_key), lambda: seal_forms(write.secret_key(CKKS, RESIDUES[0], False))
    ),
    "elf": Reader(_elf, lambda: [samples.elf()]),
    "onnx": Reader(_onnx, lambda: [model.SerializeToString() for model in samples.models()]),
    "onnx-graph": Reader(
        _onnx,
        lambda: [json_format.MessageToJson(m, indent=None).encode() for m in samples.models()],
        wrap=_model_of,
    ),
    "network": Reader(Network.load, lambda: [zipped(NETWORK)]),
    "network-header": Reader(
        _network, lambda: [samples.network_header()], wrap=samples.network_with
    ),
    "network-array": Reader(
        _network,
        lambda: [NETWORK["shift0.npy"]],
        wrap=lambda array: zipped(NETWORK | {"shift0.npy": array}),
    ),
    "edf": Reader(seizures.read_recording, lambda: [samples.edf()], "a.edf"),
    "bdf": Reader(
        seizures.read_recording, lambda: [samples.edf(2, edfio.Bdf, edfio.BdfSignal)], "a.bdf"
    ),
    "csv": Reader(
        seizures.read_recording,
        lambda: [
            samples.TABLE.encode(),
            f"Title\n{samples.TABLE}".replace(",", ";").replace(".", ",").encode("utf-16"),
        ],
    ),
    "npz": Reader(seizures.read_recording, lambda: [zipped(EEG), zipped(EEG, _DEFLATED)], "a.npz"),
    "npz-array": Reader(
        seizures.read_recording,
        lambda: [b"|NEXT|".join(EEG.values())],
        "a.npz",
        lambda arrays: zipped(dict(zip(EEG, arrays.split(b"|NEXT|"), strict=False))),
    ),
    "frame-store": _stored(faces.load_frame, "frame"),
    "eeg-store": _stored(seizures.load_records, "eeg"),
    "picture": Reader(_pictures, lambda: [*samples.pictures()]),
    "vendor-report": Reader(_vendor, lambda: [path.read_bytes() for path in _REPORTS]),
    "manifest": Reader(_manifest, _manifests, MANIFEST),
    "board": _toml(read_board, paths.BOARDS, "board.toml"),
    "overlay": _toml(partial(configure, board="kv260"), paths.OVERLAYS, "overlay.toml", b"kv260"),
    "nameplate": Reader(_nameplate, _nameplates, errors=(FulguriteError,)),
    "hwh": Reader(_hwh, lambda: [f"{hwh.IP_TYPE}\n100.0".encode()], errors=(FulguriteError,)),
    "tensor-fields": Reader(_fields, _stored_fields, errors=(ValueError, TypeError)),
    "key-file": Reader(xts_files.read_key, lambda: [KEY, KEY.hex().encode()]),
    "labels": Reader(read_labels, lambda: [b"cat\ndog\n", "cat\r\n".encode("utf-16")]),
    "--set": _option(lambda text: options.overrides(SimpleNamespace(set=[text])), b"bfus=16"),
    "--sizes": _option(lambda text: options.numbers(text, "--sizes"), b"4,16,1024"),
    "--bits": _option(lambda text: classify.parse_bits([text]), b"8", b"stem*=16"),
    "--std": _option(
        lambda text: classify.parse_channel_values(text, "--std", 3, None),
        b"0.5",
        b"(0.229, 0.224, 0.225)",
    ),
}
