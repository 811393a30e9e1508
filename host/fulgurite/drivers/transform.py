"""Runs a job whose result is as long as its input, with at most one copy each way.

Buffers from pynq.allocate are used in place. Other data is staged, a long job in two buffers, so
that the host empties and fills one while the overlay works in the other.
"""

import io
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from pynq.buffer import PynqBuffer

from .buffers import apart_from, flat, is_dma_buffer
from .call import Call
from .memory import flush, invalidate
from .runner import Runner

# Half of a Cortex-A9's second cache, and 200 times what a doorbell costs the overlay.
PIECE_BYTES = 256 << 10
_LONGEST_ROW = 32 << 20  # a command's row_bytes holds it


class Job(ABC):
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


def transform(runner: Runner, data: Any, source: memoryview, out: Any, job: Job) -> Any:
    """`source` is `flat(data)`. The result is `out` if there is one, else bytes."""
    size, limit = job.size, min(runner.max_buffer_bytes, PIECE_BYTES)
    if out is not None or not 0 < size <= limit or isinstance(data, PynqBuffer):
        return _in_pieces(runner, data, source, out, job)
    with runner.call() as call:  # the usual short call, whose time is all Python's
        staging = call.borrow(size, secret=True, read_back=True)
        staging.write(source)
        staging.flush()
        job.start(call, 0, size, staging.address, staging.address)
        call.wait()
        if not job.result_is_secret:
            call.declassify(staging)
        staging.invalidate()
        return staging.read(size)


def _checked_target(out: Any, size: int) -> memoryview:
    target = flat(out, "out")
    if target.readonly:
        raise ValueError("out is read-only")
    if len(target) != size:
        raise ValueError(f"out has {len(target):,} bytes, but the result has {size:,}")
    return target


def _address(data: Any, runner: Runner) -> int | None:
    return int(data.device_address) if is_dma_buffer(data, runner.device) else None


def _in_pieces(runner: Runner, data: Any, source: memoryview, out: Any, job: Job) -> Any:
    target = None if out is None else _checked_target(out, job.size)
    read, written = _address(data, runner), _address(out, runner)
    if read is not None and written is not None and not 0 < abs(read - written) < job.size:
        with runner.call() as call:
            call.keep((data, out))
            flush(data)
            if written != read:  # a dirty cache line could later overwrite the result
                flush(out)
            for offset, length in job.pieces(min(runner.max_buffer_bytes, _LONGEST_ROW)):
                job.start(call, offset, length, read + offset, written + offset)
            call.wait()
            invalidate(out)
        return out

    if target is not None and job.size:
        whole = np.asarray(source)
        if (apart := apart_from(np.asarray(target), whole)) is not whole:
            source, read = apart.data, None
    with runner.call() as call:
        call.keep((data, out))
        if read is not None:
            flush(data)
        if written is not None:
            flush(out)
        result = _staged(call, job, source, read, target, written)
        if written is not None:
            invalidate(out)
        elif is_dma_buffer(out):  # it is out of this overlay's reach
            flush(out)
    return result if out is None else out


def _staged(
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
