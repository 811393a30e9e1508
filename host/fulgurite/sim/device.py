"""A simulated overlay as a pynq device: registers, buffers, and the knobs of its memory model."""

import math
import numbers
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from pynq import Device
from pynq.buffer import PynqBuffer
from pynq.metadata.runtime_metadata_parser import RuntimeMetadataParser
from pynqmetadata.frontends import Metadata

from .._util.timing import SIMULATING, listeners, timed
from .ddr import Allocation, Allocator
from .library import Simulation

_REGISTER_WINDOW = 0x1_0000
_POLL_CYCLES = 20_000  # between returns to Python, where timeouts and Ctrl-C are noticed
_FAULTS = {None: 0, "read": 1, "write": 2, "hang": 3}
_EVENTS = {None: 0, "reset": 1, "bus_error": 2, "ctrl_c": 0}
_MOST_CLOCKS = (1 << 63) - 1
_LONGEST_ACCESS = 16  # in clocks, to a register
# The twin of Access in host/sim/memory.hpp.
_ACCESS = np.dtype(
    [("cycle", "<u8"), ("address", "<u4"), ("beats", "<u2"), ("write", "?")], align=True
)

Event = Literal["reset", "bus_error", "ctrl_c"]


class Burst(NamedTuple):
    cycle: int
    address: int
    beats: int
    write: bool


class SimulatedDevice(Device):
    capabilities = {"MEMORY_MAPPED": True, "SIMULATED": True}  # noqa: RUF012

    def __init__(self, library: Path) -> None:
        super().__init__(f"fulgurite-{library.parent.name}")
        self._simulation = Simulation(library)
        self._allocator = Allocator(self._simulation)
        self._ctrl_c_cycle: int | None = None

    def set_memory(
        self,
        *,
        latency: int = 32,
        outstanding: int = 8,
        stall_percent: int = 0,
        seed: int = 0,
        bytes_per_cycle: float | None = None,
    ) -> None:
        """Sets the memory model; with no arguments, to the one that all figures assume."""
        if bytes_per_cycle is not None and not 0.01 <= bytes_per_cycle <= 1024:
            raise ValueError(f"bytes_per_cycle must be from 0.01 to 1024, not {bytes_per_cycle}")
        self._simulation.call(
            "set_memory",
            _count(latency, "latency", 1, 100_000),
            _count(outstanding, "outstanding", 1, 256),
            _count(stall_percent, "stall_percent", 0, 99),
            _count(seed, "seed", 0, 2**32 - 1),
            bytes_per_cycle or 0,
        )

    def inject_fault(self, kind: Literal["read", "write", "hang"] | None, skip: int = 0) -> None:
        """Fails one burst with SLVERR after `skip` good ones, or hangs the bus until None."""
        if kind not in _FAULTS:
            raise ValueError(f"the faults are 'read', 'write', 'hang' and None, not {kind!r}")
        self._simulation.call("inject", _FAULTS[kind], _count(skip, "skip", 0, 2**32 - 1))

    def schedule(self, event: Event | None, after: int = 0) -> None:
        """Makes the event happen once, `after` that many clocks, in place of any that is due.

        "reset" holds ap_rst_n low for a clock. "bus_error" answers the next beat of read data, or
        the next write, with SLVERR. "ctrl_c" raises KeyboardInterrupt in whoever waits.
        """
        if event not in _EVENTS:
            raise ValueError(
                f"the events are 'reset', 'bus_error', 'ctrl_c' and None, not {event!r}"
            )
        after = _count(after, "after", 0, _MOST_CLOCKS)
        self._simulation.call("schedule", _EVENTS[event], after)
        self._ctrl_c_cycle = self.cycle + after if event == "ctrl_c" else None

    @contextmanager
    def watch_bus(self) -> Iterator[list[Burst]]:
        """Gives a list that holds, after the block, its bursts, with cycles from its start."""
        bursts: list[Burst] = []
        start = self.cycle
        self._simulation.call("record", True)
        try:
            yield bursts
        finally:
            seen = np.frombuffer(self._simulation.records("accesses", _ACCESS.itemsize), _ACCESS)
            self._simulation.call("record", False)
            bursts += (Burst(cycle - start, *rest) for cycle, *rest in seen.tolist())

    def ddr(self) -> bytes:
        """All of DDR that any buffer has covered. Freeing a buffer does not erase it."""
        return self._simulation.ddr[: self._allocator.high_water].tobytes()

    def ddr_contains(self, needle: bytes) -> bool:
        return bytes(needle) in self.ddr()

    @property
    def ddr_in_use(self) -> int:
        return self._allocator.bytes_in_use()

    @property
    def interrupt_pin(self) -> bool:
        return bool(self._simulation.call("interrupt"))

    @property
    def cycle(self) -> int:
        """Clocks simulated so far, register accesses included."""
        return int(self._simulation.call("cycle"))

    @timed(SIMULATING)
    def wait(self, cycles: int, *, until_interrupt: bool = False) -> None:
        """Lets clocks pass, which otherwise they do only during register accesses."""
        cycles = _count(cycles, "cycles", 0, _MOST_CLOCKS)
        self._simulation.call("wait", self._uninterrupted(cycles), until_interrupt)

    def read(self, offset: int) -> int:
        """A register. Reading `ctrl` stands for a host that polls, so it waits for a while."""
        return self._simulation.read(offset, self._uninterrupted(_POLL_CYCLES))

    def write(self, offset: int, value: int) -> None:
        self._uninterrupted(0)
        self._simulation.call("write", offset, value)

    def read_at_once(self, offset: int) -> int:
        """A register as a board would give it."""
        return self._simulation.read(offset, 0)

    def start_trace(self) -> None:
        self._simulation.call("trace", True)

    def stop_trace(self, record_bytes: int) -> bytes:
        states = self._simulation.records("states", record_bytes)
        self._simulation.call("trace", False)
        return states

    def _uninterrupted(self, cycles: int) -> int:
        """How many of them may pass before a scheduled Ctrl-C, which it raises if that is near."""
        if self._ctrl_c_cycle is None:
            return cycles
        left = self._ctrl_c_cycle - self.cycle
        if left > _LONGEST_ACCESS:
            return min(cycles, left - _LONGEST_ACCESS)
        self._ctrl_c_cycle = None
        self._simulation.call("wait", max(left, 0), False)
        raise KeyboardInterrupt

    # What pynq asks of a device.

    def get_bitfile_metadata(self, bitfile_name: str) -> Any:
        parser = RuntimeMetadataParser(Metadata(input=Path(bitfile_name).with_suffix(".hwh")))
        parser.clock_dict = {}  # there is no clock to program
        return parser

    def download(self, bitstream: Any, parser: Any = None) -> None:
        self.post_download(bitstream, parser)

    def close(self) -> None:
        """The simulation ends with the last reference to it."""

    def mmap(self, address: int, length: int) -> "_Registers":
        first = address % _REGISTER_WINDOW
        return _Registers(self, range(first, first + length, 4))

    def allocate(
        self, shape: int | tuple[int, ...], dtype: DTypeLike, cacheable: bool = False
    ) -> PynqBuffer:
        size = math.prod(np.atleast_1d(shape).tolist()) * np.dtype(dtype).itemsize
        block = self._allocator.allocate(size, cacheable)
        return PynqBuffer(
            shape, dtype, buffer=block.host, device=self, device_address=block.address, bo=block
        )

    def flush(self, block: Allocation, offset: int, _virtual_address: int, size: int) -> None:
        _priced(block).flush(offset, size)

    def invalidate(self, block: Allocation, *_slice: int) -> None:
        _priced(block).invalidate()


class _Registers:
    """As much of a mapped array of words as pynq and the drivers use."""

    def __init__(self, device: SimulatedDevice, offsets: range) -> None:
        self._device, self._offsets = device, offsets

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return _Registers(self._device, self._offsets[index])
        return self._device.read(self._offsets[index])

    def __setitem__(self, index: int, value: int) -> None:
        self._device.write(self._offsets[index], int(value))

    def view(self, dtype: DTypeLike) -> "_Registers":
        return self


def _count(value: Any, name: str, low: int, high: int) -> int:
    """C would take a negative one for a huge one."""
    if not (isinstance(value, numbers.Integral) and low <= int(value) <= high):
        raise ValueError(f"{name} must be a whole number from {low} to {high:,}, not {value}")
    return int(value)


def _priced(block: Allocation) -> Allocation:
    for listener in listeners:
        listener.saw_cached(0 if block.clean is None else block.clean.size)
    return block
