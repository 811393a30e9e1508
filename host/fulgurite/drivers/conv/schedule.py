"""Turns tasks, in an order that would be right one at a time, into a list in which they overlap.

The queue starts commands in order, and one that waits holds up the rest. So the list is sorted by
when each command is expected to start, with the DMA always taking what the engine needs soonest.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...commands import CommandList, Event
from ...layouts.base import Command

_FETCH_CLOCKS = 40  # from one command's start until the next is in the queue


class Stream(IntEnum):
    """The tasks of each keep their order."""

    ENGINE = 0
    CONSTANTS = 1
    LOADS = 2
    STORES = 3


class Memory:
    """Remembers, for each grain, the latest task of each stream to have read it and written it."""

    def __init__(self, size: int, grain: int) -> None:
        self.grain = grain
        self.latest = np.full((2, len(Stream), size // grain + 1), -1, np.int32)


class Access(NamedTuple):
    memory: Memory
    extent: range
    writes: bool = False


@dataclass
class _Task:
    command: Command
    clocks: float
    label: int | None
    after: list[int]  # the latest task that it must follow, in each stream
    due: float = math.inf  # the first of the engine's tasks that waits for it
    end: float = math.inf
    event: Event | None = None


class Schedule:
    def __init__(self) -> None:
        self._streams: list[list[_Task]] = [[] for _ in Stream]
        self._tasks: list[_Task] = []

    def __len__(self) -> int:
        return len(self._tasks)

    def add(
        self,
        stream: Stream,
        command: Command,
        clocks: float,
        label: int | None,
        uses: Iterable[Access],
    ) -> None:
        own = self._streams[stream]
        after = np.full(len(Stream), -1, np.int32)
        marks = []
        for memory, extent, writes in uses:
            if extent:
                first, last = extent.start // memory.grain, extent[-1] // memory.grain
                grains = memory.latest[:, :, first : last + 1]
                np.maximum(after, grains.max((0, 2)) if writes else grains[1].max(1), after)
                marks.append(grains[int(writes), stream])
        for grains in marks:
            grains[...] = len(own)
        after[stream] = len(own) - 1
        own.append(_Task(command, clocks, label, after.tolist(), math.inf if stream else len(own)))
        self._tasks.append(own[-1])

    def write(self, commands: CommandList, after: Event | None) -> list[int]:
        """Appends every task's command, and gives each its label, or else the one before."""
        for task in reversed(self._tasks):
            for earlier in self._before(task):
                earlier.due = min(earlier.due, task.due)
        labels, label = [], 0
        for task in self._by_start():
            events = [after, *(each.event for each in self._before(task))]
            task.event = commands.add(task.command, events)
            label = label if task.label is None else task.label
            labels.append(label)
        return labels

    def _before(self, task: _Task) -> list[_Task]:
        return [own[at] for own, at in zip(self._streams, task.after, strict=True) if at >= 0]

    def _by_start(self) -> Iterator[_Task]:
        done = [0] * len(Stream)
        dma_free = fetched = 0.0
        for _ in self._tasks:
            heads = []
            for stream, own in enumerate(self._streams):
                if done[stream] < len(own):
                    task = own[done[stream]]
                    ready = max((each.end for each in self._before(task)), default=0)
                    heads.append((max(ready, dma_free if stream else 0, fetched), task.due, stream))
            start, _, stream = min(heads)
            task = self._streams[stream][done[stream]]
            done[stream] += 1
            task.end, fetched = start + task.clocks, start + _FETCH_CLOCKS
            dma_free = task.end if stream else dma_free
            yield task
