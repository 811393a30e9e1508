"""Runs commands whose inputs and outputs differ in length, many to a list."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...commands import CommandList
from ...layouts.base import Command
from ..buffers import Bytes, checked_output, is_dma_buffer
from ..call import MAX_COMMANDS, Call
from . import windows

MAX_TRANSFER_BYTES = (1 << 26) - 1
_ALIGNMENT = 16  # the DMA's line
_MOST_JOBS = MAX_COMMANDS // 2  # leaves room for the windows' copies


def nothing() -> Bytes:
    return np.empty(0, np.uint8)


def _staged(side: Bytes, device: object) -> int:
    plain = type(side) is np.ndarray  # the usual case, and quick to tell
    return side.size if plain or not is_dma_buffer(side, device) else 0


@dataclass
class Operand:
    """Bytes that a command reads, and room for what it writes. Staged, the two share memory."""

    source: Bytes = field(default_factory=nothing)
    target: Bytes = field(default_factory=nothing)
    scratch_bytes: int = 0  # staged even if both of those are used in place

    def staged_bytes(self, device: object) -> int:
        size = max(_staged(self.source, device), _staged(self.target, device), self.scratch_bytes)
        return size + -size % _ALIGNMENT


@dataclass(frozen=True)
class Addresses:
    source: int
    destination: int
    local: bool = False  # both are in the scratchpad
    scratch: int = 0


@dataclass(frozen=True)
class Job:
    operands: Sequence[Operand]
    commands: Callable[..., Iterable[Command]]  # takes the Addresses of each operand

    def staged_bytes(self, device: object) -> int:
        return sum([operand.staged_bytes(device) for operand in self.operands])

    def is_all_staged(self, device: object) -> bool:
        sides = (side for operand in self.operands for side in (operand.source, operand.target))
        return all(_staged(side, device) == side.size for side in sides)


def target_for(out: Any, size: int) -> Bytes:
    return np.empty(size, np.uint8) if out is None else checked_output(out, size)


def result_of(out: Any, target: Bytes) -> Any:
    return target.tobytes() if out is None else out


def in_lists(call: Call, jobs: Iterable[Job]) -> Iterator[list[Job]]:
    """Packs independent jobs of one command each into as few lists as the limits allow."""
    listed: list[Job] = []
    staged = 0
    for job in jobs:
        size = job.staged_bytes(call.runner.device)
        if listed and (staged + size > call.runner.max_buffer_bytes or len(listed) == _MOST_JOBS):
            yield listed
            listed, staged = [], 0
        listed.append(job)
        staged += size
    if listed:
        yield listed


def run_lists(call: Call, lists: Iterable[Sequence[Job]]) -> None:
    """A doorbell for each list. Its targets are written before the next one's sources are read."""
    lists, device = list(lists), call.runner.device
    sizes = [sum(job.staged_bytes(device) for job in jobs) for jobs in lists]
    staging = call.buffer(max(sizes, default=0), secret=True)
    for jobs, size in zip(lists, sizes, strict=True):
        _List(call, staging[:size]).run(jobs)


class _List:
    def __init__(self, call: Call, staging: Any) -> None:
        self._call, self._staging = call, staging
        self._plain = np.asarray(staging)  # slicing a pynq buffer is slow
        self._address = int(staging.device_address)
        self._used = 0
        room = call.runner.parameters["scratchpad_kib"] * 1024 // windows.WINDOWS
        self._window_bytes = min(room, windows.MOST_WINDOW_BYTES)
        self._staged_targets: list[tuple[Any, int]] = []
        self._direct_targets: list[Any] = []

    def run(self, jobs: Sequence[Job]) -> None:
        commands = CommandList()
        short, others = self._split(jobs)
        for job in others:
            for command in job.commands(*map(self._place, job.operands)):
                commands.add(command)
        if short:
            self._call.wipe_on_failure()
            windows.add_windows(commands, self._in_windows(short))
        self._staging.flush()
        self._call.run(commands)

        for buffer in (self._staging, *self._direct_targets):
            buffer.invalidate()
        for target, offset in self._staged_targets:
            target[:] = self._plain[offset : offset + target.size]
            if is_dma_buffer(target):
                target.flush()  # it is out of this overlay's reach

    def _split(self, jobs: Sequence[Job]) -> tuple[Sequence[Job], Sequence[Job]]:
        """Those that gain by going through the scratchpad, and the others."""
        device, longest = self._call.runner.device, self._window_bytes // windows.FEWEST_IN_WINDOW
        short: list[Job] = []
        others: list[Job] = []
        for job in jobs:
            gains = 0 < job.staged_bytes(device) <= longest and job.is_all_staged(device)
            (short if gains else others).append(job)
        return (short, others) if len(short) >= windows.FEWEST_IN_LIST else ((), jobs)

    def _in_windows(self, jobs: Sequence[Job]) -> list[windows.Window]:
        filled: list[windows.Window] = []
        for job in jobs:
            address = self._address + self._used
            placed = [self._place(operand).source for operand in job.operands]
            size = self._address + self._used - address
            if not filled or filled[-1].size + size > self._window_bytes:
                local = len(filled) % windows.WINDOWS * self._window_bytes
                filled.append(windows.Window(address, local))
            window = filled[-1]
            window.size += size
            moved = (at - window.address + window.local for at in placed)
            window.commands += job.commands(
                *(Addresses(at, at, local=True, scratch=at) for at in moved)
            )
        return filled

    def _place(self, operand: Operand) -> Addresses:
        offset = self._used
        self._used += operand.staged_bytes(self._call.runner.device)
        source, destination = self._direct(operand.source), self._direct(operand.target)
        if source is None:
            source = self._address + offset
            self._plain[offset : offset + operand.source.size] = operand.source
        if destination is not None:
            self._direct_targets.append(operand.target)
            return Addresses(source, destination, scratch=self._address + offset)
        if operand.target.size:
            self._staged_targets.append((operand.target, offset))
        return Addresses(source, self._address + offset, scratch=self._address + offset)

    def _direct(self, buffer: Any) -> int | None:
        """The address of a buffer that needs no staging."""
        if _staged(buffer, self._call.runner.device) == buffer.size:
            return None
        self._call.keep(buffer)
        buffer.flush()  # a dirty cache line could later overwrite the result
        return int(buffer.device_address)
