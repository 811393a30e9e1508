"""Each input of docs/reference/limits.md just past its limit, and files that claim to be vast."""

import contextlib
import io
import mmap
import struct
import zipfile
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import fulgurite
from fulgurite import EncryptedTensor, Network, cli, images, tax
from fulgurite._util.toml import read_toml  # noqa: PLC2701
from fulgurite.applications import faces, seizures, storage, video, xts_files
from fulgurite.applications.faces import weights
from fulgurite.commands import CommandList
from fulgurite.drivers import timeline
from fulgurite.drivers.ckks.seal import read
from fulgurite.flows.amd import reports

from . import samples
from .caps import GIB, MIB, capped, ran_out_of_memory
from .samples import CKKS, KEY, npy, zipped

MEMORY, SECONDS = 192 * MIB, 3
BOMB = 256 * MIB  # unpacked
PRIME = 12289


def file(name, content=b"", size=None):
    """Beyond its content it is a hole, which costs no disk."""
    with Path(name).open("wb") as made:
        made.write(content)
        made.truncate(size)
    return Path(name)


def zeros(size):
    return np.zeros(size, np.uint8)


def pixels(*shape, kind=np.int16):
    return np.broadcast_to(kind(0), shape)


def command(line):
    with contextlib.redirect_stderr(said := io.StringIO()):
        if cli.main(line.split()):
            raise ValueError(said.getvalue())


def deflated_zeros(size):
    """After a full flush, each MiB packs to the same bytes."""
    packer = zlib.compressobj()
    first, more = (packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + more * (size // MIB - 1)


def seal_bomb(mode):
    runs = (128 << 13 | 2).to_bytes(3, "little") + b"\0"  # a zstd block that repeats one byte
    zstd = b"\x28\xb5\x2f\xfd\0\x58" + runs * (BOMB >> 17) + b"\1\0\0"
    return samples.seal_framed(deflated_zeros(BOMB) if mode == samples.ZLIB else zstd, mode)


def png(width, height, *more):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), *more]
    chunks.append(b"IDAT" + deflated_zeros(BOMB))
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    return file("a.png", b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def png_claiming(size):
    header = png(4, 4).read_bytes()[:33]
    return file("a.png", header + struct.pack(">I", size) + b"IDAT\xd9\x60")


def npz(name, content, method=zipfile.ZIP_DEFLATED, claimed=None):
    with zipfile.ZipFile(name, "w", method, compresslevel=1) as archive:
        archive.writestr("signals.npy", content)
        archive.filelist[0].file_size = claimed or len(content)
    return Path(name)


def claiming(*shape):
    fields = {"descr": "|u1", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header := io.BytesIO(), fields)
    return header.getvalue()


def long_edf(records):
    """One channel, with no annotations."""
    wave = samples.edfio.EdfSignal(np.sin(np.arange(256)), 256)
    content = samples.edfio.Edf([wave]).to_bytes()
    return file("a.edf", content[:236] + b"%-8d" % records + content[244:], 512 + 512 * records)


def eeg(name, content=b"", size=None):
    return seizures.read_recording(file(name, content, size), sample_rate=100)


def face_weights(name, content=b"", size=None):
    return weights.load_weights("pnet", file(name, content, size).parent)


def network(body="y = Relu(x)", shape="n, 4", more="", nodes=0, **constants):
    model = samples.model(body, shape, more, **constants)
    model.graph.node.extend([model.graph.node[0]] * nodes)
    return Network.from_onnx(model)


def nested_onnx(depth):
    """A graph in an attribute of a node of a graph, and so on."""

    def field(tag, content):
        sizes = [len(content) >> shift & 127 | 128 for shift in (0, 7, 14)]
        return bytes([tag, *sizes, 0]) + content

    graph = b""
    for _ in range(depth):
        graph = field(0x0A, field(0x2A, field(0x32, graph)))
    return file("a.onnx", field(0x3A, graph))


class LongList(CommandList):
    """To add that many would take longer than the cap allows."""

    def __len__(self):
        return (1 << 19) + 1


def long_list(ol):
    with ol.runner.call() as call:
        call.run(LongList())


def conv(ols, x=(1, 20, 20), w=(1, 1, 1, 1), **options):
    return ols.vision.conv.conv2d(pixels(*x), pixels(*w), **options)


def rotations(ols):
    context = ols.ckks.ckks.context(16384, [60] * 7)
    return context.galois_keys(None, range(3121))


STORE = b'{"format": "fulgurite-store", "version": 1, "kind": "frame"'
LOOP = '<domain: "local", opset_import: ["local" : 1]> f (p) => (q) { q = local.f(p) }'
VAST = "c = ConstantOfShape(size) y = Add(x, c)"
WIDE_POOL = """y = AveragePool <kernel_shape = [1000000000, 2], strides = [2, 2], ceil_mode = 1,
    auto_pad = "SAME_UPPER", count_include_pad = 1> (x)"""
OUTER_SUM = "t = Transpose <perm = [0, 1, 3, 2]> (x) y = Add(x, t)"
MANY = ",".join(map(str, range(16, 1017)))

# What the error must say, and the call. It gets the overlays.
PAST_THE_LIMIT = {
    "commands": ("524,288", lambda ols: long_list(ols.crypto)),
    "contiguous memory": ("128 MiB", lambda ols: ols.crypto.runner.allocate(128 * MIB + 1)),
    "scratchpad": ("65,536", lambda ols: ols.crypto.dma.read_scratchpad(0, 65537)),
    "scratchpad_kib": ("1024", lambda _: fulgurite.load("crypto", scratchpad_kib=2048)),
    "aes_stages": ("14", lambda _: fulgurite.load("crypto", aes_stages=15)),
    "bfus": ("32", lambda _: fulgurite.load("ckks", bfus=64)),
    "core_memory_kib": ("512", lambda _: fulgurite.load("riscv", core_memory_kib=1024)),
    "latency": ("100,?000", lambda ols: ols.crypto.device.set_memory(latency=100_001)),
    "outstanding": ("256", lambda ols: ols.crypto.device.set_memory(outstanding=257)),
    "stalls": ("99", lambda ols: ols.crypto.device.set_memory(stall_percent=100)),
    "xts unit": ("16 MiB", lambda ols: ols.crypto.aes.xts(KEY).encrypt(zeros(16 * MIB + 1), 0)),
    "xts sector": (r"2\^128", lambda ols: ols.crypto.aes.xts(KEY).encrypt(KEY, 2**128 - 1, 16)),
    "gcm packet": ("67,108,736", lambda ols: ols.crypto.aes.gcm(KEY).mac(KEY, zeros(64 * MIB))),
    "message": (
        "67,108,847",
        lambda ols: ols.crypto.keccak.isap(KEY[:16]).encrypt(KEY[:16], zeros(64 * MIB - 16)),
    ),
    "kmac key": ("at most 64", lambda ols: ols.crypto.keccak.mac(bytes(65))),
    "kmac": ("67,108,863", lambda ols: ols.crypto.keccak.kmac(KEY[:16], zeros(64 * MIB), 32)),
    "shake": ("17,179,869,184", lambda ols: ols.crypto.keccak.shake(b"", 16 * GIB + 1)),
    "kernel": ("at most 16", lambda ols: conv(ols, w=(1, 1, 17, 1))),
    "products": ("65,536", lambda ols: conv(ols, w=(1, 65537, 1, 1))),
    "groups": ("65,536", lambda ols: conv(ols, w=(2, 40_000, 1, 1), groups=2)),
    "padding": ("1,024", lambda ols: conv(ols, padding=1025)),
    "result": ("17,179,869,184", lambda ols: conv(ols, (1, 1, 1), (2048, 1, 1, 1), padding=1024)),
    "mean": ("1,048,576", lambda ols: ols.vision.conv.global_avg_pool2d(pixels(1, 1025, 1024))),
    "declared tensor": (
        "data has 8 bytes",
        lambda _: EncryptedTensor(shape=[2**40] * 3, first_sector=0, data=bytes(8)),
    ),
    "degree": ("16384", lambda ols: ols.ckks.ntt.forward(pixels(32768), 65537)),
    "prime": ("60 bits", lambda ols: ols.ckks.ckks.context(8192, [61])),
    "primes": ("32 primes", lambda ols: ols.ckks.ckks.context(8192, [30] * 33)),
    "modulus": ("960", lambda ols: ols.ckks.ckks.context(256, [60] * 16 + [20])),
    "slots": ("at most 512", lambda ols: ols.ckks.ckks.context(1024, [27]).encode([0] * 513, 2)),
    "rotations": ("17,179,869,184", rotations),
    "zlib bomb": ("65,792 bytes", lambda _: read.ciphertext(CKKS, seal_bomb(samples.ZLIB))),
    "zstd bomb": ("65,792 bytes", lambda _: read.ciphertext(CKKS, seal_bomb(samples.ZSTD))),
    "elf": ("67,108,864", lambda ols: ols.riscv.cpu.run(file("a", samples.elf(), 64 * MIB + 1))),
    "arrays": ("30 arrays", lambda ols: ols.riscv.cpu.run("a.c", *[b""] * 31)),
    "max_cycles": ("281,474,976,710,655", lambda ols: ols.riscv.cpu.run("a.c", max_cycles=2**48)),
    "shared": ("67,108,864", lambda ols: ols.riscv.cpu.run("a.c", shared_bytes=64 * MIB + 1)),
    "onnx": ("2,147,483,648", lambda _: Network.from_onnx(file("a", size=2 * GIB + 1))),
    "onnx nesting": ("not an ONNX model", lambda _: Network.from_onnx(nested_onnx(2000))),
    "nodes": ("20,000", lambda _: network(nodes=20_000)),
    "functions": ("64 deep", lambda _: network("y = local.f(x)", more=LOOP)),
    "batch": ("1,024", lambda _: network(shape="1025, 4")),
    "constant": ("268,435,456", lambda _: network(VAST, size=[2**28 + 1])),
    "image": ("67,108,864", lambda _: network(shape="1, 1, 8193, 8192")),
    "window": ("1,024 pixels", lambda _: network(WIDE_POOL, "1, 1, 4, 4")),
    "broadcast": ("268,435,456", lambda _: network(OUTER_SUM, "1, 1, 1, 65536")),
    "on the host": ("268,435,456", lambda _: network("y = Softmax(x)", "1024, 1, 513, 512")),
    "saved": ("2,147,483,648", lambda _: Network.load(file("a", size=2 * GIB + 1))),
    "saved header": (
        "16,777,216",
        lambda _: Network.load(file("a", samples.network_with(bytes(16 * MIB)))),
    ),
    "saved nesting": (
        "damaged",
        lambda _: Network.load(file("a", samples.network_with(b"[" * MIB))),
    ),
    "png bomb": ("120,000,000", lambda _: images.load_image(png(12_000, 10_001))),
    "png text bomb": (
        "too large",
        lambda _: images.load_image(png(1, 1, b"zTXta\0\0" + deflated_zeros(BOMB))),
    ),
    "declared chunk": ("cannot read", lambda _: images.load_image(png_claiming(GIB))),
    "crop": ("120,000,000", lambda _: faces.sample_frame(10_955)),
    "face search": (
        "1,048,576",
        lambda ols: ols.detector.detect(
            ols.vision, pixels(1025, 1024, 3, kind=np.uint8), KEY, smallest=12
        ),
    ),
    "weights": ("16,777,216", lambda _: face_weights("pnet.pt", size=16 * MIB + 1)),
    "zip bomb": (
        "16,777,216",
        lambda _: weights.load_weights("a", npz("a.npz", npy(zeros(16 * MIB))).parent),
    ),
    "npz": (
        "8,589,934,592",
        lambda _: seizures.read_recording(npz("a.npz", b"", claimed=8 * GIB + 1)),
    ),
    "declared member": (
        "claims more bytes",
        lambda _: seizures.read_recording(npz("a.npz", claiming(GIB), claimed=2 * GIB)),
    ),
    "declared array": ("too short", lambda _: seizures.read_recording(npz("a.npz", claiming(GIB)))),
    "bzip2": ("than deflate", lambda _: eeg("a.npz", zipped(samples.EEG, zipfile.ZIP_BZIP2))),
    "edf": ("1,073,741,824", lambda _: seizures.read_recording(long_edf(2**22 + 1))),
    "channels": ("512 channels", lambda _: eeg("a.csv", b"3," * 513 + b"\n" + b"2," * 513)),
    "columns": (
        "512 channels",
        lambda _: eeg("a.csv", b"t," * 16_000 + b"c," * 16_000 + b"\n" + b"2," * 32_000),
    ),
    "line": ("65,536", lambda _: eeg("a.csv", b"1" * 65_536)),
    "rate": ("16,384", lambda _: seizures.Recording(np.ones((1, 9)), ("C3",), 16_385)),
    "generated": ("1,073,741,824", lambda _: seizures.generated_recording(182_362)),
    "frames": ("1,000", lambda _: video.generated_clip(frames=1001)),
    "store": (
        "17,179,869,184",
        lambda _: faces.load_frame(file("a", STORE + b"}\n", 16 * GIB + 1), KEY),
    ),
    "store header": ("16,777,216", lambda _: faces.load_frame(file("a", STORE, GIB), KEY)),
    "store nesting": (
        "damaged",
        lambda _: storage.kind_of(file("a", STORE + b',"a":' + b"[" * MIB)),
    ),
    "written header": ("16,777,216", lambda _: storage.write("a", KEY, "a" * 16 * MIB, {}, [])),
    "endless key": ("32 or 64", lambda _: xts_files.read_key(Path("/dev/zero"))),
    "endless labels": ("16,777,216", lambda _: command("classify a b --labels /dev/zero")),
    "report": ("268,435,456", lambda _: reports.read(file("a", b"Power Report\n", 256 * MIB + 1))),
    "toml": ("1,048,576", lambda _: read_toml(file("a", size=MIB + 1))),
    "xml nesting": ("cannot be read", lambda _: reports.read(file("a", b"<profile>" * 100_000))),
    "tax sizes": ("1,000 sizes", lambda ols: tax.compare(ols.crypto, None, range(1, 10**10))),
    "--sizes": ("268,435,456", lambda _: command(f"tax sha3 --sizes {256 * MIB + 1}")),
    "--repeats": ("100,000", lambda _: command("tax aes --sizes 16 --repeats 100001")),
    "--over": ("1,000 points", lambda _: command(f"sweep crypto --over latency={MANY}")),
    "--jobs": ("256", lambda _: command("sweep crypto --over latency=1 --jobs 257")),
    "--length": (
        "17,179,869,184",
        lambda _: command(f"hash /dev/zero -a shake128 --length {16 * GIB + 1}"),
    ),
    "--sector-size": (
        "16 MiB",
        lambda _: command(
            f"xts encrypt {file('a', KEY)} b --key-file {file('c', KEY)} --raw "
            f"--sector-size {16 * MIB + 1}"
        ),
    ),
    "demo --size": ("1024", lambda _: command("demo --size 1025")),
    "faces --size": ("2,048", lambda _: command("faces --size 2049")),
    "classify --size": (
        "4096",
        lambda _: command(
            f"classify {samples.saved(samples.model('y = Relu(x)', 'n, 3, h, w'))} b --size 4097"
        ),
    ),
}


@pytest.fixture(scope="module")
def overlays():
    """Loaded once, in the parent of every child."""
    with contextlib.suppress(SystemExit):
        cli.main(["--version"])  # imports every subcommand
    names = "crypto", "vision", "ckks", "riscv"
    loaded = {name: fulgurite.load(name, backend="native") for name in names}
    return SimpleNamespace(**loaded, detector=faces.Detector())


@pytest.mark.slow
@pytest.mark.parametrize("name", PAST_THE_LIMIT)
def test_it_is_refused_at_once_with_its_limit(overlays, tmp_path, monkeypatch, name):
    message, call = PAST_THE_LIMIT[name]

    def refused():
        with pytest.raises((ValueError, MemoryError), match=message) as caught:
            call(overlays)
        assert name == "contiguous memory" or not ran_out_of_memory(caught.value)

    monkeypatch.chdir(tmp_path)
    capped(refused, MEMORY, SECONDS)


@pytest.mark.parametrize(
    ("work", "complaint"),
    [
        # Not through malloc, which may find that much in what earlier tests have freed.
        (lambda: mmap.mmap(-1, BOMB).close(), "Cannot allocate memory"),
        (lambda: sum(range(10**12)), "exit code -"),
    ],
)
def test_the_caps_bite(work, complaint):
    with pytest.raises(AssertionError, match=complaint):
        capped(work, MEMORY, 1)


def test_a_full_timeline_ends_with_a_warning_and_the_call_goes_on(overlays, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_STATES", 100)
    ol = overlays.crypto
    with ol.trace() as traced, pytest.warns(UserWarning, match="full at 100 changes"):
        assert all(ol.dma.copy(KEY) == KEY for _ in range(100))
    assert 0 < len(traced.spans) < 100
