"""Gets users' bytes to the overlay and back, with at most one copy each way.

Buffers from pynq.allocate are used in place. Other data is staged, a long job in two buffers, so
that the host empties and fills one while the overlay works in the other.
"""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from pynq.buffer import PynqBuffer

from ..commands import CommandList
from .call import Call
from .memory import ADDRESS_SPACE, TimedBuffer, flush, invalidate

Bytes = NDArray[np.uint8]
MakeCommands = Callable[[int, int, int, int], CommandList]

LINE_BYTES = 16
# The overlay takes over a millisecond for it, which is well above the Python that a piece costs.
PIECE_BYTES = 1 << 20
_LONGEST_ROW = 32 << 20  # a command's row_bytes holds it


def in_lines(size: int) -> int:
    """Rounded up to the DMA's lines."""
    return size + -size % LINE_BYTES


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


def sixteen_bytes(value: Any, name: str) -> bytes:
    view = flat(value, name)
    if len(view) != 16:
        raise ValueError(f"{name} must have 16 bytes, not {len(view)}")
    return view.tobytes()


def check_output(out: Any, size: int) -> None:
    found = size_of(out, "out")
    if not (out.flags.writeable if isinstance(out, np.ndarray) else not memoryview(out).readonly):
        raise ValueError("out is read-only")
    if found != size:
        raise ValueError(f"out has {found:,} bytes, but the result has {size:,}")


def checked_output(out: Any, size: int) -> Bytes:
    check_output(out, size)
    return as_bytes(out, "out")


def apart_from(target: Bytes, source: Bytes) -> Bytes:
    """The source, or a copy of it if writing the target could overtake reading it."""
    overlap = np.may_share_memory(source, target) and source.ctypes.data != target.ctypes.data
    return np.array(source) if overlap else source


class Job(ABC):
    """Work whose result is as long as its input."""

    size: int
    block_bytes = 1
    result_is_secret = True

    def pieces(self, limit: int) -> list[tuple[int, int]]:
        """Offsets and lengths, of at most `limit` bytes where the job can be cut so."""
        stride = max(limit // self.block_bytes, 1) * self.block_bytes
        return [(at, min(stride, self.size - at)) for at in range(0, self.size, stride)]

    @abstractmethod
    def start(self, call: Call, offset: int, length: int, source: int, destination: int) -> None:
        """Starts the list for one piece, between those two addresses."""


class _Listed(Job):
    def __init__(self, size: int, pieces: Sequence[tuple[int, int]], make: MakeCommands) -> None:
        self.size, self._pieces, self._make = size, list(pieces), make

    def pieces(self, limit: int) -> list[tuple[int, int]]:
        return self._pieces

    def start(self, call: Call, offset: int, length: int, source: int, destination: int) -> None:
        call.start(self._make(offset, length, source, destination))


def stream_through(
    call: Call, data: Any, out: Any, pieces: Sequence[tuple[int, int]], make_commands: MakeCommands
) -> Any:
    """`run_job` for a driver that builds a list for each piece (offset, length).

    `make_commands` takes offset, length, source address and destination address.
    """
    job = _Listed(size_of(data, "data"), pieces, make_commands)
    if out is not None:
        check_output(out, job.size)
    return run_job(call, job, data, out)


def run_job(call: Call, job: Job, data: Any, out: Any) -> Any:
    """The result is `out` if there is one, which has been checked, else bytes."""
    direct = is_dma_buffer(data, call.runner.device) and is_dma_buffer(out, call.runner.device)
    if direct and not 0 < abs(data.device_address - out.device_address) < job.size:
        _in_place(call, job, data, out)
        return out
    result = _staged(call, job, data, out)
    return result if out is None else out


def _in_place(call: Call, job: Job, data: PynqBuffer, out: PynqBuffer) -> None:
    read, written = int(data.device_address), int(out.device_address)
    call.keep((data, out))
    flush(data)
    if written != read:  # a dirty cache line could later overwrite the result
        flush(out)
    limit = min(call.runner.max_buffer_bytes, _LONGEST_ROW)
    for offset, length in job.pieces(limit):
        job.start(call, offset, length, read + offset, written + offset)
    call.wait()
    invalidate(out)


def _staged(call: Call, job: Job, data: Any, out: Any) -> bytes:
    read, written = (
        int(side.device_address) if is_dma_buffer(side, call.runner.device) else None
        for side in (data, out)
    )
    source, target = flat(data, "data"), None if out is None else flat(out, "out")
    if target is not None and job.size:
        whole = np.asarray(source)
        if (apart := apart_from(np.asarray(target), whole)) is not whole:
            source, read = apart.data, None
    call.keep((data, out))
    if read is not None:
        flush(data)
    if written is not None:
        flush(out)
    result = _in_pieces(call, job, source, read, target, written)
    if written is not None:
        invalidate(out)
    elif is_dma_buffer(out):  # it is out of this overlay's reach
        flush(out)
    return result


def _in_pieces(
    call: Call,
    job: Job,
    source: memoryview,
    read: int | None,
    target: memoryview | None,
    written: int | None,
) -> bytes:
    """One side or both lack an address. With no target, the result is returned."""
    pieces = job.pieces(min(call.runner.max_buffer_bytes, PIECE_BYTES))
    lengths = [max(length for _, length in pieces[turn::2]) for turn in range(min(len(pieces), 2))]
    buffers = [call.borrow(length, secret=True, read_back=written is None) for length in lengths]
    # CPython's BytesIO writes into these very bytes, and gives them up without a copy.
    result = io.BytesIO(bytes(job.size if target is None and len(pieces) > 1 else 0))

    def fill(index: int) -> None:
        if read is None and index < len(pieces):
            offset, length = pieces[index]
            buffers[index % 2].write(source[offset : offset + length])
            buffers[index % 2].flush()

    def empty(index: int) -> None:
        if written is None and index >= 0:
            offset, length = pieces[index]
            buffers[index % 2].invalidate()
            sink = result if target is None else target[offset : offset + length]
            buffers[index % 2].hand_to(sink, length)

    fill(0)
    for index, (offset, length) in enumerate(pieces):
        staged = buffers[index % 2].address
        ends = [staged if address is None else address + offset for address in (read, written)]
        job.start(call, offset, length, *ends)
        empty(index - 1)
        fill(index + 1)
    call.wait()
    if written is None and not job.result_is_secret:
        for buffer in buffers:
            call.declassify(buffer)
    empty(len(pieces) - 1)
    return result.getvalue()
