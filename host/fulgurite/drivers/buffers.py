"""Checks users' buffers, and tells which of them the overlay can use in place."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from pynq.buffer import PynqBuffer

from .memory import ADDRESS_SPACE, TimedBuffer

Bytes = NDArray[np.uint8]


def flat(data: Any, name: str) -> memoryview:
    """The bytes of any contiguous buffer, more cheaply than `as_bytes`."""
    if type(data) is bytes:
        return memoryview(data)
    try:
        view = memoryview(data)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be bytes or a buffer, not {type(data).__name__}") from None
    if not view.c_contiguous:
        raise ValueError(f"{name} must be contiguous; np.ascontiguousarray makes it so")
    if view.format == "O" or (isinstance(data, np.ndarray) and data.dtype.hasobject):
        raise TypeError(f"{name} holds Python objects, not bytes")
    return view.cast("B") if view.nbytes else memoryview(b"" if view.readonly else bytearray())


def as_bytes(data: Any, name: str) -> Bytes:
    """A flat view of any contiguous buffer. A pynq buffer stays one."""
    view = flat(data, name)
    if isinstance(data, PynqBuffer):
        return cast(Bytes, data.view(TimedBuffer).reshape(-1).view(np.uint8))
    return np.frombuffer(view, np.uint8) if view.nbytes else np.empty(0, np.uint8)


def is_dma_buffer(data: object, device: object = None) -> bool:
    """Whether `data` is a view of memory from pynq.allocate, which `device` can reach if given."""
    if not isinstance(data, PynqBuffer):
        return False
    # A copy of a pynq buffer keeps the class, and a device address that is not its own.
    owner = data
    while isinstance(owner.base, PynqBuffer):
        owner = owner.base
    if getattr(owner, "offset", None) != 0:
        return False
    return device is None or (
        owner.device is device and data.device_address + data.nbytes <= ADDRESS_SPACE
    )


def size_of(data: Any, name: str) -> int:
    """The bytes of any contiguous buffer. The usual kinds need no view for that."""
    if type(data) is bytes:
        return len(data)
    if isinstance(data, np.ndarray) and data.flags.c_contiguous and data.dtype.kind in "iuf":
        return data.nbytes
    return len(flat(data, name))


def snapshot(data: Any, name: str, items: object) -> Bytes:
    """For one of `items`. A generator may fill the same buffer again before it is used."""
    view = as_bytes(data, name)
    lasts = isinstance(items, list | tuple) and is_dma_buffer(view)
    return view if lasts or isinstance(data, bytes) else np.array(view)


def checked_output(out: Any, size: int) -> Bytes:
    target = as_bytes(out, "out")
    if not target.flags.writeable:
        raise ValueError("out is read-only")
    if target.size != size:
        raise ValueError(f"out has {target.size:,} bytes, but the result has {size:,}")
    return target


def apart_from(target: Bytes, source: Bytes) -> Bytes:
    """The source, or a copy of it if writing the target could overtake reading it."""
    overlap = np.may_share_memory(source, target) and source.ctypes.data != target.ctypes.data
    return np.array(source) if overlap else source
