"""Detection on the cluster. The host stands in for the converter, and starts the firmware."""

import math
import secrets
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...design.engines.conv import LANES
from ...drivers.buffers import Bytes
from ...drivers.conv import EncryptedTensor
from ...drivers.conv.chip import WORD_BYTES
from ...drivers.conv.cipher import HostKey
from ...drivers.conv.sectors import ceil_div
from ...drivers.conv.tensors import TensorLayout
from ...drivers.riscv import FIRMWARE, Program
from ...errors import FulguriteError
from ...overlay import Overlay
from ..steps import Steps, progress
from .filters import FilterBank, Floats, Record, Samples
from .job import STEPS, VERDICT, Job, Rules

_SAMPLE_BITS = 30  # beside the sign, so that the difference of two fits 32
_FINEST, _COARSEST = 2**-26, 2**-2  # a sample's step, in counts
_MOST_CYCLES_A_VALUE = 2_000  # far more than halving a chunk down to its halves takes
_STARTING = "start and end the firmware"

_programs: "WeakKeyDictionary[Any, Program]" = WeakKeyDictionary()


class _Stream(IntEnum):
    """The program's arguments, after the nonce."""

    JOB = 1
    FILTERS = 2
    SAMPLES = 3
    PARTS = 4
    VERDICTS = 5
    RECORDS = 6
    JOB_AFTER = 7


class Findings(NamedTuple):
    margins: Floats
    alarms: list[tuple[int, int]]  # the first and the last window of each
    records: list[Record]  # with no lead


def detect(
    overlay: Overlay, bank: FilterBank, rules: Rules, signals: Samples, key: bytes, steps: Steps
) -> Findings:
    """One run takes as many chunks as a DMA buffer holds."""
    job, secret = Job(bank, rules, overlay.parameters), HostKey(key, overlay.runner)
    step = _sample_step(signals, bank.gain)
    job.set(gain=bank.gain * step, next_record=secrets.randbits(64))
    if overlay.cpu not in _programs:
        with steps.on_host("compile the firmware"):
            _programs[overlay.cpu] = overlay.cpu.compile(*sorted(FIRMWARE.glob("seizures/*.c")))
    chunks = max(overlay.runner.max_buffer_bytes // (job["chunk"] * len(signals) * 4) - 1, 1)
    size, verdicts = chunks * job["chunk"], []
    records: list[Record] = []
    for first in progress(range(0, signals.shape[1], size), "EEG"):
        lead, run = min(first, bank.window), _Run(job, secret)
        with steps.on_host("hand over the samples, under XTS"):
            run.prepare(np.rint(signals[:, first - lead : first + size] / step), lead)
        with steps.on_chip(_STARTING, overlay):
            run.start(overlay)
        with steps.on_host("read the verdicts"):
            verdicts.append(run.verdicts())
            records += run.records(step)
        steps.itemise(_STARTING, dict(zip(STEPS, job["cycles"], strict=True)))
    windows = np.concatenate(verdicts)[1:]  # the first half ends none
    numbers = range(1, job["alarms"] + 1)
    sounding = (np.flatnonzero(windows["alarm"] == number) for number in numbers)
    alarms = [(int(each[0]), int(each[-1])) for each in sounding]
    return Findings(windows["margin"] * job.margin_step, alarms, records)


def _sample_step(signals: Samples, gain: float) -> float:
    """A power of two, so that a sample loses only what lies far below a count."""
    largest = max(-float(signals.min()), float(signals.max()))
    step = 2.0 ** math.frexp(max(largest / 2**_SAMPLE_BITS, _FINEST / gain))[1]
    if step * gain >= _COARSEST:
        raise ValueError(
            f"a sample of {largest:.3g} leaves 31 bits too coarse for the EEG: "
            "cut it out, or use the `vision` overlay"
        )
    return step


class _Run:
    def __init__(self, job: Job, key: HostKey) -> None:
        self._job, self._key, self._nonce = job, key, secrets.randbits(64)
        self._half, self._first_record = 4 << job["levels"], job["next_record"]
        self._arrays: dict[_Stream, Bytes] = {}

    def prepare(self, samples: Samples, lead: int) -> None:
        job, (channels, count) = self._job, samples.shape
        job.set(samples=count - lead, lead=lead, parts=0, record_bytes=0, cycles=0)
        frames = np.zeros((count + -count % self._half, channels), "<i4")
        frames[:count] = samples.T
        halves = ceil_div(count - lead, self._half)
        record_bytes = halves * self._half * ceil_div(job["components"], LANES) * WORD_BYTES
        for stream, plain, sector in (
            (_Stream.JOB, job.block, job.block.size),
            (_Stream.FILTERS, job.filters, job.filters.size),
            (_Stream.SAMPLES, frames.view(np.uint8).ravel(), self._half * channels * 4),
        ):
            self._arrays[stream] = self._key.encrypt(plain, self._tweak(stream), sector)
            self._arrays[stream].flags.writeable = False  # so not copied back
        for stream, size in (
            (_Stream.PARTS, halves * job.part.itemsize),
            (_Stream.VERDICTS, halves * VERDICT.itemsize),
            (_Stream.RECORDS, record_bytes),
            (_Stream.JOB_AFTER, job.block.size),
        ):
            self._arrays[stream] = np.zeros(size, np.uint8)

    def start(self, overlay: Overlay) -> None:
        job, cpu = self._job, overlay.cpu
        values = (job["samples"] + job["tile"]) * (job["channels"] + job["components"])
        run = cpu.run(
            _programs[cpu],
            self._nonce.to_bytes(8, "little"),
            *(self._arrays[stream] for stream in _Stream),
            keys=self._key.on_chip.parts,
            max_cycles=values * _MOST_CYCLES_A_VALUE,
            shared_bytes=0,
        )
        if run.exit_code:
            raise FulguriteError(f"the seizure firmware ended with code {run.exit_code}")
        job.block[:] = self._opened(_Stream.JOB_AFTER, 1, np.dtype(("u1", job.block.size)))

    def verdicts(self) -> NDArray[Any]:
        return self._opened(_Stream.VERDICTS, self._job["samples"] // self._half, VERDICT)

    def records(self, step: float) -> Iterator[Record]:
        """They stay as the overlay encrypted them."""
        job, data, number = self._job, self._arrays[_Stream.RECORDS], self._first_record
        for gain, samples, mean in self._opened(_Stream.PARTS, job["parts"], job.part).tolist():
            left = samples % job["run"]
            for width in (samples - left, left):
                if width:
                    shape = job["components"], 1, width
                    own, data = np.split(data, [TensorLayout.stored(*shape).size])
                    first = number % 2**64 << 64
                    tensor = EncryptedTensor(shape=shape, first_sector=first, data=own.tobytes())
                    yield Record(tensor, mean * step, gain / step)
                number += 1

    def _tweak(self, stream: _Stream) -> int:
        return self._nonce << 64 | stream << 32

    def _opened(self, stream: _Stream, count: int, kind: np.dtype[Any]) -> NDArray[Any]:
        if not count:
            return np.zeros(0, kind)
        data = self._arrays[stream][: count * kind.itemsize]
        return np.frombuffer(self._key.decrypt(data, self._tweak(stream), kind.itemsize), kind)
