"""The arrays that a program shares with the host."""

import itertools
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...errors import FulguriteError
from ...layouts.riscv import Region
from ..buffers import Bytes, as_bytes, is_dma_buffer
from ..call import Call

MOST_ARRAYS = 30
_DDR = range(2 * Region.MEMORY, Region.REGISTERS)  # local memory hides what lies below
_SHARED_ALIGNMENT = 64


def _place(view: Bytes) -> tuple[int, int]:
    return view.ctypes.data, view.size


class Arguments:
    """Buffers from pynq.allocate are used where they lie. Other arrays are copied in and out."""

    def __init__(self, arrays: Sequence[Any], device: object) -> None:
        if len(arrays) > MOST_ARRAYS:
            raise ValueError(f"a program takes at most {MOST_ARRAYS} arrays, not {len(arrays)}")
        self._views = [as_bytes(array, f"array {index}") for index, array in enumerate(arrays)]
        self._copied = {_place(v): v for v in self._views if not is_dma_buffer(v, device)}
        self._buffers: list[Any] = []  # the room for fg_shared, then one for each array
        for one, other in itertools.combinations(self._copied.values(), 2):
            if np.may_share_memory(one, other) and (one.flags.writeable or other.flags.writeable):
                raise ValueError("two arrays overlap: pass the whole once, or use pynq.allocate")

    def share(self, call: Call, shared_bytes: int) -> None:
        staged = {}
        for place, view in self._copied.items():
            staged[place] = call.buffer(view.size, secret=True)
            staged[place][:] = view
        room = call.buffer(shared_bytes + -shared_bytes % _SHARED_ALIGNMENT, secret=True)
        self._buffers = [room, *(staged.get(_place(view), view) for view in self._views)]
        for buffer in self._buffers:
            call.keep(buffer)
            buffer.flush()
        window = self.window()
        if window[0] not in _DDR or window[-1] not in _DDR:
            raise FulguriteError(
                "a DMA buffer lies outside 1 MiB to 2 GiB, which the core can reach"
            )

    def window(self) -> range:
        starts = [int(buffer.device_address) for buffer in self._buffers]
        ends = [at + max(buffer.size, 1) for at, buffer in zip(starts, self._buffers, strict=True)]
        return range(min(starts), max(ends))

    def boot_block(self, host_may_write: bool) -> bytes:
        """`Boot` of firmware/src/core.c."""
        places = [(int(buffer.device_address), buffer.size) for buffer in self._buffers]
        pairs = (len(self._views), host_may_write), *places
        return b"".join(struct.pack("<2I", *pair) for pair in pairs)

    def collect(self, *, copy_back: bool) -> None:
        for view, buffer in zip(self._views, self._buffers[1:], strict=True):
            buffer.invalidate()
            if copy_back and buffer is not view and view.flags.writeable:
                view[:] = buffer
                if is_dma_buffer(view):
                    view.flush()  # type: ignore[attr-defined]  # it is out of reach
