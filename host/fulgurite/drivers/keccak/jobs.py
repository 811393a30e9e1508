"""Runs independent jobs, many to a list. Each byte that is staged is copied once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ...commands import CommandList, variable
from ..buffers import Bytes, in_lines, is_dma_buffer
from ..call import MAX_COMMANDS, Call
from ..memory import DeviceBuffer
from ..plan import Plan
from ..runner import Runner
from . import windows
from .steps import Step, Value

_MOST_JOBS = MAX_COMMANDS // 4  # of two commands, with room for the windows' copies
_MOST_PLANNED_JOBS = 4096  # the variables of more would take tens of megabytes to keep
_NOTHING = np.empty(0, np.uint8)


def address_of(side: Any, device: object) -> int | None:
    """Of a buffer that needs no staging."""
    plain = type(side) is np.ndarray  # the usual case, and quick to tell
    return None if plain or not is_dma_buffer(side, device) else int(side.device_address)


@dataclass(slots=True)
class Job:
    """Its `size` bytes of output go into `target`, or else become its `result`.

    Staged, the output replaces the source, unless the job keeps them `apart`.
    """

    step: Step
    values: dict[str, int]
    source: Bytes
    size: int
    target: Bytes | None = None
    associated: Bytes = field(default_factory=lambda: _NOTHING)
    apart: bool = False
    needs_scratch: bool = False  # as long as its output, even if nothing else is staged
    result: bytes = b""


class _Placed:
    """Where a job's operands lie: at their own addresses, or at offsets in the staging buffer."""

    __slots__ = ("addresses", "job", "offsets", "size")

    def __init__(self, job: Job, device: object) -> None:
        sides = {"source": job.source, "destination": job.target, "associated": job.associated}
        found = ((name, address_of(side, device)) for name, side in sides.items())
        self.job, self.addresses = job, {name: at for name, at in found if at is not None}
        read = 0 if "source" in self.addresses else in_lines(job.source.size)
        written = 0 if "destination" in self.addresses and not job.needs_scratch else job.size
        output = read if job.apart else 0
        end = max(read, output + in_lines(written))
        self.offsets = {"source": 0, "destination": output, "scratch": output, "associated": end}
        self.size = end + (0 if "associated" in self.addresses else in_lines(job.associated.size))

    def values(self, start: int) -> dict[str, int]:
        staged = {name: start + offset for name, offset in self.offsets.items()}
        return self.job.values | staged | self.addresses

    def fill(self, call: Call, staging: DeviceBuffer, start: int) -> None:
        job: Any = self.job
        for name, side in (("source", job.source), ("associated", job.associated)):
            if name in self.addresses:
                call.keep(side)
                side.flush()
            elif side.size:
                staging.write(side, start + self.offsets[name])
        if "destination" in self.addresses:
            call.keep(job.target)
            job.target.flush()  # a dirty cache line could later overwrite the result

    def empty(self, staging: DeviceBuffer, start: int) -> None:
        job: Any = self.job
        offset = start + self.offsets["destination"]
        if job.target is None:
            job.result = staging.read(job.size, offset)
        elif "destination" in self.addresses:
            job.target.invalidate()
        elif job.size:
            staging.hand_to(job.target, job.size, offset)
            if is_dma_buffer(job.target):
                job.target.flush()  # it is out of this overlay's reach


def run_jobs(call: Call, runner: Runner, jobs: Iterable[Job], **shared: int) -> None:
    """Rings as few doorbells as the limits allow. The `shared` values are those of every job."""
    lists = list(_in_lists((_Placed(job, runner.device) for job in jobs), runner.max_buffer_bytes))
    if not lists:
        return
    size = max(sum(each.size for each in listed) for listed in lists)
    read = max(sum(each.job.size for each in listed if each.size) for listed in lists)
    staging = call.borrow(size, secret=True, read_back=4 * read >= size)
    for listed in lists:
        _List(runner, listed, shared).run(call, staging)


def _in_lists(jobs: Iterable[_Placed], most_bytes: int) -> Iterator[list[_Placed]]:
    listed: list[_Placed] = []
    staged = 0
    for job in jobs:
        if listed and (staged + job.size > most_bytes or len(listed) == _MOST_JOBS):
            yield listed
            listed, staged = [], 0
        listed.append(job)
        staged += job.size
    if listed:
        yield listed


class _List:
    """A job in a window has constant addresses and lengths. Every other value is a variable."""

    def __init__(self, runner: Runner, jobs: list[_Placed], shared: Mapping[str, int]) -> None:
        self._runner, self._shared = runner, shared
        room = runner.parameters["scratchpad_kib"] * 1024 // windows.WINDOWS
        self._window_bytes = min(room, windows.MOST_WINDOW_BYTES)
        longest = self._window_bytes // windows.FEWEST_IN_WINDOW
        short = [job for job in jobs if 0 < job.size <= longest and not job.addresses]
        self._short = short if len(short) >= windows.FEWEST_IN_LIST else []
        in_windows = set(self._short)
        self._others = [job for job in jobs if job not in in_windows]

    def run(self, call: Call, staging: DeviceBuffer) -> None:
        values, starts, start = dict(self._shared), {}, 0
        for job in (*self._short, *self._others):
            job.fill(call, staging, start)
            starts[job], start = start, start + job.size
        staging.flush()
        values["staging"] = staging.address
        for index, job in enumerate(self._short):
            values[f"short {index}"] = job.job.values.get("nonce", 0)
        for index, job in enumerate(self._others):
            own = job.values(staging.address + starts[job])
            values |= {f"{name} {index}": number for name, number in own.items()}

        if self._short:
            call.wipe_on_failure()
        if len(starts) > _MOST_PLANNED_JOBS:
            call.run(self._commands(values.__getitem__))
        else:
            call.run(self._runner.cached(self._shape(), self._plan), values)
        staging.invalidate()
        for job, start in starts.items():
            job.empty(staging, start)

    def _shape(self) -> tuple[object, ...]:
        short = ((job.job.step, *(job.job.values | {"nonce": 0}).values()) for job in self._short)
        return __name__, self._window_bytes, tuple(short), *(job.job.step for job in self._others)

    def _plan(self) -> Plan:
        return self._runner.prepare(self._commands(variable))

    def _commands(self, value: Value) -> CommandList:
        def of_other(index: int, name: str) -> int:
            return value(name if name in self._shared else f"{name} {index}")

        commands = CommandList()
        for index, job in enumerate(self._others):
            for command in job.job.step.commands(partial(of_other, index), False):
                commands.add(command)
        if self._short:
            windows.add_windows(commands, self._windows(value))
        return commands

    def _windows(self, value: Value) -> Sequence[windows.Window]:
        filled: list[windows.Window] = []
        shared, start = {name: value(name) for name in self._shared}, 0
        for index, job in enumerate(self._short):
            if not filled or filled[-1].size + job.size > self._window_bytes:
                local = len(filled) % windows.WINDOWS * self._window_bytes
                filled.append(windows.Window(value("staging") + start, local))
            window = filled[-1]
            own = job.values(window.local + window.size) | {"nonce": value(f"short {index}")}
            window.commands += job.job.step.commands((own | shared).__getitem__, True)
            window.size += job.size
            start += job.size
        return filled
