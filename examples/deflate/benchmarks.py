"""Rate and size against zlib's level 1 with fixed codes, which is the same job in software."""

import zlib
from functools import partial
from pathlib import Path

from fulgurite import load
from fulgurite.overlay import Overlay
from fulgurite.tax.curve import Calls
from fulgurite.verify import Benchmarks, Measurement, Rivalry
from fulgurite.verify.expect import expect_equal

from . import samples
from .checks import decrypted, unpacked
from .lists import LONGEST_BLOCK

_FOLDER = str(Path(__file__).parent)
_KIB = 1 << 10
_KEY, _COUNTER = bytes(range(32)), bytes(16)
_LEAST_RATE = 1.0  # bytes a cycle
_MOST_RATIO = 1.15  # to zlib's size
_STORED_HEADER_BYTES = 5


def by_zlib(data: bytes, wbits: int = 15) -> bytes:
    deflater = zlib.compressobj(1, wbits=wbits, strategy=zlib.Z_FIXED)
    return deflater.compress(data) + deflater.flush()


def _row(ol: Overlay, work: str, value: float, unit: str, **target: float) -> Measurement:
    limits = target.get("at_most"), target.get("at_least")
    return Measurement(work, ol.name, ol.board, value, unit, ol.last_run.cycles, *limits)


def _rate(ol: Overlay, work: str, data: bytes) -> Measurement:
    return _row(ol, work, len(data) / ol.last_run.cycles, "bytes a cycle", at_least=_LEAST_RATE)


def _packed(ol: Overlay, work: str, data: bytes) -> bytes:
    stream: bytes = ol.deflate.compress(data, raw=True)
    expect_equal(work, unpacked(stream, raw=True), data)
    return stream


def _encrypted(ol: Overlay, work: str, data: bytes) -> Measurement:
    ciphertext = ol.deflate.compress_and_encrypt(data, _KEY, _COUNTER)
    expect_equal(work, unpacked(decrypted(ciphertext, _KEY, _COUNTER)), data)
    return _rate(ol, f"{work}, into AES-256", data)


def _measure() -> list[Measurement]:
    ol, rates, sizes = load(_FOLDER, backend="native"), [], []
    log, noise = samples.csv_log(256 * _KIB), samples.noise(256 * _KIB)
    for work, data in {
        "the Apache licence, 11 KiB": samples.licence(),
        "CSV log, 256 KiB": log,
        "JSON log, 256 KiB": samples.json_log(256 * _KIB),
        "binary log, 256 KiB": samples.binary_log(256 * _KIB),
    }.items():
        ratio = len(_packed(ol, work, data)) / len(by_zlib(data, -15))
        rates.append(_rate(ol, work, data))
        sizes.append(_row(ol, work, ratio, "times zlib's size", at_most=_MOST_RATIO))

    work = "noise, 256 KiB"
    growth = len(_packed(ol, work, noise)) - len(noise)
    stored = _STORED_HEADER_BYTES * -(-len(noise) // LONGEST_BLOCK)
    rates.append(_rate(ol, work, noise))
    sizes.append(_row(ol, work, growth, "bytes of growth", at_most=stored))

    for work, data in {
        "CSV log, 1 KiB": log[:_KIB],
        "CSV log, 256 bytes": log[:256],
        "noise, 2 KiB": noise[: 2 * _KIB],
        "noise, 1 KiB": noise[:_KIB],
    }.items():
        _packed(ol, work, data)
        rates.append(_rate(ol, work, data))
    rates += _encrypted(ol, "CSV log, 256 KiB", log), _encrypted(ol, "noise, 256 KiB", noise)
    return rates + sizes


def _beside_zlib(ol: Overlay, size: int) -> Calls:
    log = samples.csv_log(size)
    expect_equal("DEFLATE", unpacked(ol.deflate.compress(log)), log)
    return partial(ol.deflate.compress, log), partial(by_zlib, log)


BENCHMARKS = Benchmarks(
    measure=_measure,
    rivalries={
        "deflate": Rivalry(
            "DEFLATE of a CSV log",
            _FOLDER,
            "zlib",
            "bytes",
            (64, _KIB, 4 * _KIB, 16 * _KIB, 64 * _KIB, 256 * _KIB),
            range(1, (256 << 20) + 1),
            _beside_zlib,
        )
    },
)
