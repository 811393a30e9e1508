"""Small valid files of each format, and the wrappers that give damaged contents a valid frame."""

import hmac
import io
import struct
import zipfile
import zlib
from pathlib import Path

import cramjam
import edfio
import numpy as np
import onnx
from PIL import Image

from fulgurite.drivers.ckks import tenseal
from fulgurite.drivers.ckks.parameters import Parameters
from fulgurite.drivers.ckks.seal import framing, write
from fulgurite.layouts.riscv import Region

TESTS = Path(__file__).parents[1]
KEY = bytes(range(32))
CKKS = Parameters(256, (7681, 10753))
RESIDUES = np.ones((2, 2, CKKS.degree), np.uint64)
TABLE = "time,C3,C4,seizure\n0.00,1.5,-2,0\n0.01,-3.25,4,1\n0.02,0.5,-6.75,1\n0.03,7,1,0\n"
ZLIB, ZSTD = 1, 2


def seal_framed(packed, mode):
    frame = bytearray(framing.frame(packed))
    frame[5] = mode
    return bytes(frame)


def seal_forms(plain):
    body = plain[framing.HEADER.size :]
    zstd = bytes(cramjam.zstd.compress(body, 1))
    return [plain, seal_framed(zlib.compress(body, 1), ZLIB), seal_framed(zstd, ZSTD)]


def seal_ciphertexts():
    whole = write.ciphertext(CKKS, RESIDUES[:, :1], 2.0**10, compress=False)
    fields = whole[framing.HEADER.size :][: framing.CIPHERTEXT.size]
    half = framing.frame(framing.COUNT.pack(CKKS.degree), RESIDUES[0, 0].tobytes())
    return [*seal_forms(whole), framing.frame(fields, half, framing.frame(b"\2" + bytes(64)))]


def tenseal_vectors():
    return [tenseal.write_vector(write.ciphertext(CKKS, RESIDUES[:, :1], 2.0**10, True), 3, 2**10)]


def tenseal_contexts():
    keys = write.public_key(CKKS, RESIDUES, True), None, None
    secret = write.secret_key(CKKS, RESIDUES[0], True)
    return [tenseal.write_context(write.parameters(CKKS, True), 2**10, *keys, secret)]


def elf():
    """One segment, and a table of symbols with one function."""
    start, names = Region.MEMORY, b"\0main\0\0\0"
    header = struct.pack("<HHIIIIIHHHHHH", 2, 243, 1, start, 52, 132, 0, 52, 32, 1, 40, 3, 2)
    segment = struct.pack("<8I", 1, 84, start, start, 8, 64, 5, 4)
    symbols = bytes(16) + struct.pack("<IIIBBH", 1, start, 8, 0x12, 0, 1)
    sections = struct.pack("<10I", 1, 2, 0, 0, 92, 32, 2, 1, 4, 16)
    sections += struct.pack("<10I", 1, 3, 0, 0, 124, 8, 0, 0, 1, 0)
    ident = b"\x7fELF\1\1\1".ljust(16, b"\0")
    return ident + header + segment + bytes(8) + symbols + names + bytes(40) + sections


def model(body, shape="n, 2, h, w", more="", **constants):
    imports = '<ir_version: 8, opset_import: ["" : 17, "local" : 1]>'
    made = onnx.parser.parse_model(
        f"{imports} n (float[{shape}] x) => (float[] y) {{{body}}}{more}"
    )
    for name, value in constants.items():
        made.graph.initializer.append(onnx.numpy_helper.from_array(np.array(value), name))
    return made


def saved(made):
    onnx.save(made, "model.onnx")
    return "model.onnx"


def models():
    convolving = """
        a = Conv <pads = [1, 1, 1, 1], strides = [1, 1], dilations = [2, 2], group = 2> (x, w)
        b = local.act(a)
        c = MaxPool <kernel_shape = [2, 2], auto_pad = "SAME_UPPER"> (b)
        d = Concat <axis = 1> (b, c)
        y = ReduceMean <axes = [2, 3], keepdims = 0> (d)"""
    function = """<domain: "local", opset_import: ["" : 17]>
        act (p) => (q) { q = LeakyRelu <alpha = 0.1> (p) }"""
    reshaping = """
        pads = Constant <value = int64[8] {0, 0, 1, 1, 0, 0, 1, 1}> ()
        a = Pad <mode = "reflect"> (x, pads)
        b = AveragePool <kernel_shape = [4, 4], strides = [4, 4], ceil_mode = 1> (a)
        c = Flatten <axis = 1> (b)
        m = ConstantOfShape <value = float[1] {0.5}> (size)
        d = Gemm <transB = 1> (c, m)
        y = Softmax <axis = 1> (d)"""
    return [
        model(convolving, more=function, w=np.ones((2, 1, 2, 2), np.float32)),
        model(reshaping, "1, 2, 6, 6", size=[3, 8]),
    ]


def npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def zipped(members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", compression, compresslevel=1) as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, compression, 1)
    return content.getvalue()


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


NETWORK = members(TESTS / "network" / "version1.npz")
EEG = {
    "signals.npy": npy(np.arange(8.0).reshape(2, 4)),
    "channels.npy": npy(["C3", "C4"]),
    "sample_rate.npy": npy(100),
}


def network_header():
    return np.load(io.BytesIO(NETWORK["header.npy"])).tobytes()


def network_with(header):
    return zipped(NETWORK | {"header.npy": npy(np.frombuffer(header, np.uint8))})


def edf(seconds=2, kind=edfio.Edf, signal=edfio.EdfSignal, channels=2):
    wave = np.sin(np.arange(32 * seconds))
    signals = [signal(wave, 32, label=f"C{n}", physical_dimension="mV") for n in range(channels)]
    return kind(signals, annotations=[edfio.EdfAnnotation(0, 1, "seizure")]).to_bytes()


def store(kind):
    """Without its tag."""
    return (TESTS / "applications" / f"{kind}-v1.store").read_bytes()[:-32]


def signed(content):
    key = hmac.digest(KEY, b"fulgurite-store tag", "sha256")
    return content + hmac.digest(key, content, "sha256")


def pictures():
    colours = Image.fromarray(np.arange(48, dtype=np.uint8).reshape(4, 4, 3))
    deep = Image.fromarray(np.arange(16, dtype=np.uint16).reshape(4, 4))
    turned = Image.Exif()
    turned[0x0112] = 6
    frames = {"save_all": True, "append_images": [colours.rotate(90)]}
    for image, kind, options in (
        *((colours, kind, frames) for kind in ("gif", "png", "tiff")),
        *((deep, kind, {}) for kind in ("png", "tiff")),
        (colours, "jpeg", {"exif": turned}),
        (colours, "bmp", {}),
    ):
        image.save(content := io.BytesIO(), kind, **options)
        yield content.getvalue()
