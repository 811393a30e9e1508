"""Keeps the DMA buffers and the plans of recent calls, as a board takes long to make either."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from pynq import Device, allocate
from pynq.buffer import PynqBuffer

from .._util.timing import ALLOCATION, timed
from ..errors import FulguriteError
from .memory import DeviceBuffer, is_reachable

_Value = TypeVar("_Value")

MOST_BYTES = 4 << 20
MOST_BUFFERS = 16
MOST_PLANS = 64
MOST_PLAN_BYTES = 16 << 20
# Linux takes a single page from anywhere, on a 64-bit board from above 4 GiB too. Two come from
# contiguous memory, which lies below. pynq 3.1.2 sees to that itself, and 3.0.1 does not.
_LEAST_BYTES_ON_A_BOARD = 8192
# From here on, a flush and an invalidate cost less than reading uncached memory does, at the
# costs that the offload tax assumes. Uncached memory combines writes, so those are quick.
_CACHED_FROM_BYTES = 16 << 10


class BufferPool:
    def __init__(self, device: Device) -> None:
        self._device = device
        # A simulator catches an overrun only if the buffer has just the size that was asked for.
        self._exact = bool(device.has_capability("SIMULATED"))
        self._spare: list[DeviceBuffer] = []  # the latest first
        self._plans: OrderedDict[object, tuple[Any, int]] = OrderedDict()  # with their bytes
        self._allocated_bytes = 0  # ever
        # What stays, however large, until its owner goes or memory runs short.
        self.owned: WeakKeyDictionary[object, Any] = WeakKeyDictionary()

    @timed(ALLOCATION)
    def allocate(self, size: int, cacheable: bool = False) -> PynqBuffer:
        try:
            padded = max(size, 1 if self._exact else _LEAST_BYTES_ON_A_BOARD)
            buffer = allocate(padded, np.uint8, target=self._device, cacheable=cacheable)
        except (MemoryError, RuntimeError) as error:  # XRT raises the second, with only a number
            if self._spare or self._plans or self.owned:
                self.clear()
                return self.allocate(size, cacheable)
            if isinstance(error, MemoryError):
                raise
            raise FulguriteError(
                f"pynq could not allocate {size:,} bytes of contiguous memory ({error}): see "
                "CmaFree in /proc/meminfo, and close the notebooks that hold the rest"
            ) from error
        if not is_reachable(buffer):
            raise FulguriteError("contiguous memory lies above 4 GiB, out of the overlay's reach")
        self._allocated_bytes += padded
        return buffer[:size]

    def new(self, size: int, read_back: bool = False) -> DeviceBuffer:
        """Zeroed. It is cacheable if the host will `read_back` enough of it to gain by that."""
        cacheable = read_back and size >= _CACHED_FROM_BYTES
        return DeviceBuffer(self.allocate(size, cacheable), cacheable)

    def take(self, size: int, read_back: bool = False) -> DeviceBuffer:
        """Of at least that size, and holding whatever an earlier call left that was no secret."""
        if not self._exact:  # eight sizes to each doubling, so that calls of like sizes share
            size = max(size + -size % (1 << max(size.bit_length() - 4, 0)), _LEAST_BYTES_ON_A_BOARD)
        cacheable = read_back and size >= _CACHED_FROM_BYTES
        return self._take_spare(size, cacheable) or self.new(size, read_back)

    def give_back(self, buffers: Iterable[DeviceBuffer]) -> None:
        spare, room = [], MOST_BYTES
        for buffer in (*buffers, *self._spare):
            if buffer.size <= room:
                spare.append(buffer)
                room -= buffer.size
        self._spare = spare[:MOST_BUFFERS]

    def cached(self, shape: object, build: Callable[..., _Value], *arguments: Any) -> _Value:
        """Calls `build(*arguments)` once for a hashable shape, and keeps what it gives.

        The 64 latest shapes are kept, or as many as have allocated 16 MiB.
        """
        plans = self._plans
        try:
            plans.move_to_end(shape)
            return plans[shape][0]  # type: ignore[no-any-return]
        except KeyError:
            pass
        before = self._allocated_bytes
        value = build(*arguments)
        plans[shape] = value, self._allocated_bytes - before
        while len(plans) > MOST_PLANS or (
            len(plans) > 1 and sum(size for _, size in list(plans.values())) > MOST_PLAN_BYTES
        ):
            plans.popitem(last=False)
        return value

    def clear(self) -> None:
        self._spare = []
        self._plans.clear()
        self.owned.clear()

    def _take_spare(self, size: int, cacheable: bool) -> DeviceBuffer | None:
        """A function of its own, so that no variable keeps a buffer that `allocate` would free."""
        spare = self._spare
        for buffer in spare:
            if buffer.size == size and buffer.cacheable == cacheable:
                spare.remove(buffer)
                return buffer
        return None
