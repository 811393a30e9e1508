"""Fulmine's comparison of one core, four cores and the engines, counted by core 0."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..drivers.riscv import EXAMPLES
from ..errors import SimulationError
from ..overlay import Overlay, load
from ..verify import Benchmarks, Footprint, oracles
from ..verify.measurement import Jobs, Measurement

# As in fulmine.c.
_LANES, _WINDOW, _SIDE, _SHIFT = 4, 5, 16, 8
_SECTOR_BYTES, _XTS_BYTES = 512, 8192
_WAYS = ("one core", "engine", "all cores")

_FULMINE_CORES = 4
_CONVOLUTION = "5×5 on the scratchpad, 4 to 4 channels, 16×16, 16-bit weights"
_XTS = "AES-128-XTS on the scratchpad, 16 sectors of 512 B"
_PIXELS = (_LANES * _SIDE) ** 2  # Fulmine's: one window of one channel for one filter
_PUBLISHED = {  # for the convolution, and for XTS
    "one core": ("94", "188, from its speed-ups"),
    "all cores": ("13, with SIMD; 24 without", "109, from its speed-ups"),
    "engine": ("1.14", "0.38"),
}
_LEAST_SPEED_UP, _LONGEST_BARRIER = 3.6, 30

_OVERHEADS = {
    "barrier": "fg_barrier",
    "shared barrier": "fg_barrier, after each core has changed a cache line that all use",
    "parallel": "fg_parallel, with no work",
    "lock": "fg_lock and fg_unlock, with no rival",
    "load": "a load from the scratchpad",
    "command": "fg_queue and fg_wait, for a copy of 16 B",
}


def _row(ol: Overlay, work: str, value: float, unit: str, cycles: int, **more: Any) -> Measurement:
    return Measurement(work, ol.name, ol.board, value, unit, cycles, source=ol.backend, **more)


def _time_ways(overlay: Overlay) -> dict[str, tuple[int, int]]:
    """The cycles of the convolution and of XTS, once each way has had right results."""
    rng, side = np.random.default_rng(0), _SIDE + _WINDOW - 1
    image = rng.integers(256, size=(_LANES, side, side), dtype=np.int16)
    weights = rng.integers(-300, 301, (_LANES, _LANES, _WINDOW, _WINDOW), np.int16)
    key, sectors = rng.bytes(32), rng.bytes(_XTS_BYTES)
    filtered = oracles.conv2d(image, weights, shift=_SHIFT).transpose(1, 2, 0).astype("<i2")
    expected = filtered.tobytes() + oracles.xts_encrypt(key, sectors, 0, _SECTOR_BYTES)

    results = bytearray(len(_WAYS) * len(expected))
    arrays = image.transpose(1, 2, 0).tobytes(), weights, sectors, key, results
    run = overlay.cpu.run(EXAMPLES / "fulmine.c", *arrays, keys=[key[:16], key[16:]])
    for index, way in enumerate(_WAYS):
        if results[index * len(expected) :][: len(expected)] != expected:
            raise SimulationError(f"fulmine.c gave a wrong result on {way}")
    lines = re.findall(r"^(.+): (\d+) and (\d+) cycles$", run.stdout, re.MULTILINE)
    return {way: (int(filtering), int(encrypting)) for way, filtering, encrypting in lines}


def _table(overlay: Overlay) -> Iterator[Measurement]:
    cycles, cores = _time_ways(overlay), overlay.parameters["cores"]
    alike = cores == _FULMINE_CORES
    jobs = (_CONVOLUTION, _PIXELS, "cycles a pixel"), (_XTS, _XTS_BYTES, "cycles a byte")
    for job, (work, count, unit) in enumerate(jobs):
        for way, published in _PUBLISHED.items():
            taken, place = cycles[way][job], f"{cores} cores" if way == "all cores" else way
            peer = f"Fulmine {published[job]}" if alike or way != "all cores" else ""
            yield _row(overlay, f"{work}, {place}", taken / count, unit, taken, peer=peer)
        one, many = cycles["one core"][job], cycles["all cores"][job]
        target = _LEAST_SPEED_UP if alike and work == _CONVOLUTION else None
        title = f"speed-up of {cores} cores: {work}"
        yield _row(overlay, title, one / many, "times as fast", many, at_least=target)


def _overheads(overlay: Overlay) -> Iterator[Measurement]:
    printed = overlay.cpu.run(EXAMPLES / "overheads.c").stdout
    counted = dict(re.findall(r"^(.+): (\d+)$", printed, re.MULTILINE))
    for name, work in _OVERHEADS.items():
        cycles, target = int(counted[name]), _LONGEST_BARRIER if name == "barrier" else None
        yield _row(overlay, f"{work}, worst of 64", cycles, "cycles", cycles, at_most=target)


def jobs(overlay: Overlay) -> Jobs:
    found: Jobs = {}
    if {"aes", "conv"}.issubset(overlay.engines):
        found["cores against engines"] = lambda: list(_table(overlay))
    return found | {"cores working together": lambda: list(_overheads(overlay))}


def measure() -> list[Measurement]:
    return [row for job in jobs(load("cluster", "pynq-z2", "native")).values() for row in job()]


BENCHMARKS = Benchmarks(
    jobs=jobs,
    measure=measure,
    title="Cluster",
    headline="speed-up of 4 cores: 5×5",
    footprints=(
        Footprint("cluster", "three more cores, the hub and the event unit", self_contained=False),
    ),
)
