"""Runs a job whose result is as long as its input, with at most one copy each way.

Buffers from pynq.allocate are used in place. Other data is staged, a long job in two buffers, so
that the host empties and fills one while the overlay works in the other.
"""

import io
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
from pynq.buffer import PynqBuffer

from .._util.scopes import on_exit
from .buffers import apart_from, flat, is_dma_buffer, size_of
from .call import Call
from .memory import DeviceBuffer, flush, invalidate
from .overlap import overlapped
from .runner import Runner

# The overlay takes over a millisecond for it, which is well above the Python that a piece costs.
PIECE_BYTES = 1 << 20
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


def transform(runner: Runner, data: Any, out: Any, job: Job) -> Any:
    """The result is `out` if there is one, else bytes."""
    size = job.size
    if out is None:
        fits = 0 < size <= runner.max_buffer_bytes and not isinstance(data, PynqBuffer)
        if fits and (size <= PIECE_BYTES or len(job.pieces(PIECE_BYTES)) == 1):
            return runner.perform(_whole, job, data)
        return runner.perform(_staged, job, data, None)

    if (found := size_of(out, "out")) != size:
        raise ValueError(f"out has {found:,} bytes, but the result has {size:,}")
    if not (out.flags.writeable if isinstance(out, np.ndarray) else not memoryview(out).readonly):
        raise ValueError("out is read-only")
    direct = is_dma_buffer(data, runner.device) and is_dma_buffer(out, runner.device)
    if direct and not 0 < abs(data.device_address - out.device_address) < size:
        runner.perform(_in_place, job, data, out)
    else:
        runner.perform(_staged, job, data, out)
    return out


def _whole(call: Call, job: Job, data: Any) -> bytes:
    staging = call.borrow(job.size, secret=True, read_back=True)
    staging.write(data if type(data) is bytes else flat(data, "data"))
    if staging.cacheable:
        staging.flush()
    job.start(call, 0, job.size, staging.address, staging.address)
    call.wait()
    if not job.result_is_secret:
        call.declassify(staging)
    if staging.cacheable:
        staging.invalidate()
    return staging.read(job.size)


def _in_place(call: Call, job: Job, data: PynqBuffer, out: PynqBuffer) -> None:
    read, written = int(data.device_address), int(out.device_address)
    call.keep((data, out))
    flush(data)
    if written != read:  # a dirty cache line could later overwrite the result
        flush(out)
    limit = min(call.runner.max_buffer_bytes, _LONGEST_ROW)
    for offset, length in [(0, job.size)] if 0 < job.size <= limit else job.pieces(limit):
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


class _Piece(NamedTuple):
    job: Job
    offset: int
    length: int
    buffer: DeviceBuffer


def streamed(runner: Runner, jobs: Iterable[tuple[Any, Job]]) -> Generator[bytes, None, None]:
    """The results for each (data, job), in pieces. The overlay works while the caller does."""
    buffers: dict[int, DeviceBuffer] = {}
    secret: set[DeviceBuffer] = set()

    def filled() -> Iterator[_Piece]:
        turn = 0
        for data, job in jobs:
            source = flat(data, "data")
            for offset, length in job.pieces(min(runner.max_buffer_bytes, PIECE_BYTES)):
                if turn not in buffers or buffers[turn].size < length:
                    zero(secret & {buffers.get(turn)})
                    buffers[turn] = runner.device_buffer(length, read_back=True)
                secret.add(buffers[turn])
                buffers[turn].write(source[offset : offset + length])
                buffers[turn].flush()
                yield _Piece(job, offset, length, buffers[turn])
                turn ^= 1

    def start(call: Call, piece: _Piece) -> None:
        job, offset, length, buffer = piece
        call.keep(buffer)
        job.start(call, offset, length, buffer.address, buffer.address)

    def zero(these: Iterable[DeviceBuffer]) -> None:
        for buffer in list(these):
            buffer.zero(buffer.size)
            secret.remove(buffer)

    with on_exit(lambda: zero(secret)), closing(overlapped(runner, filled(), start)) as pieces:
        for piece in pieces:
            piece.buffer.invalidate()
            if not piece.job.result_is_secret:
                secret.remove(piece.buffer)
            yield piece.buffer.read(piece.length)
