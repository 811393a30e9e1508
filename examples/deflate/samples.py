"""Data for the checks and benchmarks, the same on every machine. The logs are generated."""

import json
import random
import struct
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

_LICENCE = Path(__file__).parents[2] / "LICENSE"
_START = datetime(2026, 1, 1)


class _Reading(NamedTuple):
    second: int
    node: int
    celsius: float
    humidity: float
    pressure: float

    @property
    def time(self) -> str:
        return f"{(_START + timedelta(seconds=self.second)).isoformat()}Z"


def _readings() -> Iterator[_Reading]:
    """Four nodes report in turn, and the weather drifts."""
    draw, second, celsius, humidity, pressure = random.Random(0).random, 0, 21.0, 45.0, 1013.0
    while True:
        yield _Reading(second, second % 4, celsius, humidity, pressure)
        second += 1
        celsius += (draw() - 0.5) * 0.1
        humidity += (draw() - 0.5) * 0.35
        pressure += (draw() - 0.5) * 0.07


def _log(size: int, line: Callable[[_Reading], bytes]) -> bytes:
    log, readings = bytearray(), _readings()
    while len(log) < size:
        log += line(next(readings))
    return bytes(log[:size])


def csv_log(size: int) -> bytes:
    row = "{0.time},node{0.node},{0.celsius:.2f},{0.humidity:.1f},{0.pressure:.2f}\n"
    return _log(size, lambda reading: row.format(reading).encode())


def json_log(size: int) -> bytes:
    def line(reading: _Reading) -> bytes:
        fields = {"time": reading.time, "device": f"sensor-{reading.node:03}", "status": "ok"}
        numbers = {name: round(getattr(reading, name), 2) for name in reading._fields[2:]}
        return json.dumps(fields | numbers).encode() + b"\n"

    return _log(size, line)


def binary_log(size: int) -> bytes:
    def record(it: _Reading) -> bytes:
        hundredths = round(100 * it.celsius), round(100 * it.humidity)
        return struct.pack("<IHhhf", it.second, it.node, *hundredths, it.pressure)

    return _log(size, record)


def noise(size: int) -> bytes:
    return random.Random(size).randbytes(size)


def licence() -> bytes:
    """The Apache licence, as this repository has it."""
    return _LICENCE.read_text(encoding="ascii").encode()
