"""The drivers' own DMA buffers, which the offload tax can hear being filled and kept up."""

from collections.abc import Callable
from time import perf_counter
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from pynq.buffer import PynqBuffer

from .._util import timing
from .._util.timing import CACHE, COPYING, listeners, timed

ADDRESS_SPACE = 1 << 32


def is_reachable(buffer: PynqBuffer) -> bool:
    return bool(buffer.device_address + buffer.nbytes <= ADDRESS_SPACE)


def _upkeep(what: str, method: Callable[[PynqBuffer], None]) -> Callable[[PynqBuffer], None]:
    def heard(buffer: PynqBuffer) -> None:
        started = perf_counter()
        method(buffer)
        for listener in listeners:
            listener.count(what, buffer.nbytes)
            listener.saw(CACHE, started)

    return heard


flush = _upkeep(timing.FLUSHED, PynqBuffer.flush)
invalidate = _upkeep(timing.INVALIDATED, PynqBuffer.invalidate)


class TimedBuffer(PynqBuffer):
    """A view of somebody's pynq buffer."""

    flush = flush
    invalidate = invalidate
    # A view has nothing to free, and a Ctrl-C that strikes in a `__del__` of Python code is lost.
    __del__ = object.__init__

    @timed(COPYING)
    def __setitem__(self, where: Any, values: Any) -> None:
        for listener in listeners:
            listener.count(timing.COPIED_IN, np.asarray(self)[where].nbytes)
        np.asarray(self)[where] = values


class _UncachedBuffer(TimedBuffer):
    def flush(self) -> None:
        pass

    def invalidate(self) -> None:
        for listener in listeners:
            listener.saw_result(self.nbytes)


class DeviceBuffer:
    """Memory that the overlay can reach, for as long as this object lives.

    An uncached one needs no upkeep: the kernel's driver returns at once from a flush of it, so
    the system call is saved. `array` is a plain NumPy view, which is far cheaper to slice than
    pynq's. Whoever writes or reads through it calls `flush` or `invalidate`.
    """

    __slots__ = ("_buffer", "_reading", "address", "array", "cacheable", "memory", "size")

    def __init__(self, buffer: PynqBuffer, cacheable: bool) -> None:
        self._buffer, self.cacheable = buffer, cacheable
        self._reading = timing.COPIED_OUT if cacheable else timing.UNCACHED_READS
        self.address, self.size = int(buffer.device_address), int(buffer.size)
        # Through a memoryview, so that every slice keeps pynq's buffer alive.
        self.memory = memoryview(buffer)
        self.array: NDArray[np.uint8] = np.asarray(self.memory)

    def write(self, data: Any, offset: int = 0) -> None:
        """Copies flat bytes in. After the last write comes `flush`."""
        started = perf_counter()
        self.memory[offset : offset + len(data)] = data
        for listener in listeners:
            listener.saw_copy(timing.COPIED_IN, len(data), started)

    def read(self, size: int, offset: int = 0) -> bytes:
        """Before the first read comes `invalidate`."""
        started = perf_counter()
        data = self.memory[offset : offset + size].tobytes()
        for listener in listeners:
            listener.saw_copy(self._reading, size, started)
        return data

    def hand_to(self, sink: Any, size: int, offset: int = 0) -> None:
        """As `read`, into flat writable bytes or a binary file."""
        started, data = perf_counter(), self.memory[offset : offset + size]
        if isinstance(sink, memoryview | np.ndarray):
            memoryview(cast(Any, sink))[:] = data
        else:
            sink.write(data)
        for listener in listeners:
            listener.saw_copy(self._reading, size, started)

    def write_with(self, fill: Callable[[NDArray[np.uint8]], None], size: int, offset: int) -> None:
        """As `write`, for a copy that also reorders."""
        started = perf_counter()
        fill(self.array[offset : offset + size])
        for listener in listeners:
            listener.saw_copy(timing.COPIED_IN, size, started)

    def read_with(self, take: Callable[[NDArray[np.uint8]], None], size: int, offset: int) -> None:
        """As `read`, for a copy that also reorders."""
        started = perf_counter()
        take(self.array[offset : offset + size])
        for listener in listeners:
            listener.saw_copy(self._reading, size, started)

    def zero(self, size: int) -> None:
        """Its first bytes, in DDR too."""
        started = perf_counter()
        self.array[:size].fill(0)
        for listener in listeners:
            listener.saw_copy(timing.ZEROED, size, started)
        self.flush()

    def flush(self) -> None:
        """Shows the overlay what the host wrote, in the whole buffer."""
        if self.cacheable:
            flush(self._buffer)

    def invalidate(self) -> None:
        """Shows the host what the overlay wrote, in the whole buffer."""
        if self.cacheable:
            invalidate(self._buffer)

    def as_pynq(self, size: int) -> PynqBuffer:
        """Its first bytes."""
        view = self._buffer.view(TimedBuffer if self.cacheable else _UncachedBuffer)
        return view if size == self.size else view[:size]
