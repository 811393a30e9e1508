"""Runs a job whose result is as long as its input: in one call, or as a stream."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

from pynq.buffer import PynqBuffer

from .._util.scopes import on_exit
from .buffers import PIECE_BYTES, Job, check_output, flat, run_job
from .call import Call
from .memory import DeviceBuffer
from .overlap import overlapped
from .runner import Runner

__all__ = ["PIECE_BYTES", "Job", "streamed", "transform"]


def transform(runner: Runner, data: Any, out: Any, job: Job) -> Any:
    """The result is `out` if there is one, else bytes."""
    size = job.size
    if out is not None:
        check_output(out, size)
    elif 0 < size <= runner.max_buffer_bytes and not isinstance(data, PynqBuffer):  # noqa: SIM102
        if size <= PIECE_BYTES or len(job.pieces(PIECE_BYTES)) == 1:
            return runner.perform(_whole, job, data)
    return runner.perform(run_job, job, data, out)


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
