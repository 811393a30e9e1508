"""Hashes of whole messages, of many at once, and of messages that come in parts."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from pynq.buffer import PynqBuffer

from ..buffers import PIECE_BYTES, Bytes, as_bytes, checked_output, flat, is_dma_buffer, snapshot
from ..call import Call
from ..runner import Runner
from . import batches, checks, steps
from .jobs import Job, run_jobs
from .pieces import Pieces
from .sponges import Hashing, Shape

# A doorbell costs the host more than hashing this much costs the overlay.
_GATHERED_BYTES = 16 << 10

Self = TypeVar("Self", bound="_Sponge")


class Hasher:
    """The three ways in which a hash reaches the engine."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def one(
        self,
        shape: Shape,
        data: Any,
        length: Any,
        out: Any = None,
        start: bytes | None = None,
        head: bytes = b"",
    ) -> Any:
        """Ends a message, from the state `start` or from zeros. Whole blocks of `head` go first."""
        runner, message, size = self._runner, flat(data, "data"), checks.output_length(length)
        room = max(len(head) + len(message), size)
        short = room <= PIECE_BYTES and room <= runner.max_buffer_bytes
        if not short or start or out is not None or isinstance(data, PynqBuffer):
            target = None if out is None else checked_output(out, size)
            with runner.call() as call:
                pieces = Pieces(call, runner, shape)
                if head:
                    start = pieces.absorb([as_bytes(head, "custom")], start)
                result = pieces.finish(as_bytes(data, "data"), size, target, start)
            return result if out is None else out
        if head:
            message = memoryview(head + message)
        return runner.perform(self._short, shape, message, size, room)

    def _short(self, call: Call, shape: Shape, message: memoryview, size: int, room: int) -> bytes:
        """The usual call, whose time is all Python's."""
        staging = call.borrow(room, secret=True, read_back=4 * size > room)
        staging.write(message)
        staging.flush()
        at = staging.address
        values = {"source": at, "length": len(message), "destination": at, "output_length": size}
        steps.start(call, self._runner, Hashing(shape), values)
        call.wait()
        staging.invalidate()
        return staging.read(size)

    def many(self, shape: Shape, messages: Iterable[Any], length: Any) -> list[bytes]:
        runner, size = self._runner, checks.output_length(length)
        longest = batches.LONGEST_BYTES if size <= batches.LONGEST_BYTES else -1
        most = min(runner.max_buffer_bytes, steps.MAX_TRANSFER_BYTES)
        batched: dict[int, bytes] = {}
        long: dict[int, Bytes] = {}
        jobs: list[tuple[Sequence[int], Job]] = []
        place = -1
        for place, message in enumerate(messages):
            if type(message) is bytes and len(message) <= longest:
                batched[place] = message
                continue
            view = snapshot(message, "each message", messages)
            if view.size <= longest and not is_dma_buffer(view):
                batched[place] = view.tobytes()
            elif max(view.size, size) <= most:
                values = {"length": view.size, "output_length": size}
                jobs.append(([place], Job(Hashing(shape), values, view, size)))
            else:
                long[place] = view
        jobs += batches.in_rows(shape, batched, size, runner.max_buffer_bytes)

        outputs = [b""] * (place + 1)
        with runner.call() as call:
            run_jobs(call, runner, (job for _, job in jobs))
            pieces = Pieces(call, runner, shape)
            for place, view in long.items():
                outputs[place] = pieces.finish(view, size, None, None)
        for places, job in jobs if size else ():
            parts = np.frombuffer(job.result, f"V{size}").tolist() if places[1:] else [job.result]
            for place, part in zip(places, parts, strict=True):
                outputs[place] = part
        return outputs

    def absorb(self, shape: Shape, parts: Sequence[Bytes], start: bytes | None) -> bytes:
        """Gives the state after some whole blocks."""
        with self._runner.call() as call:
            return Pieces(call, self._runner, shape).absorb(parts, start)


class _Sponge:
    """Its state lives on the host, so any number can be open, and other calls can come between."""

    def __init__(self, hasher: Hasher, shape: Shape, name: str, digest_size: int) -> None:
        self.name, self.digest_size, self.block_size = name, digest_size, shape.block_bytes
        self._hasher, self._shape = hasher, shape
        self._state: bytes | None = None
        self._waiting = bytearray()
        self._lock = threading.Lock()

    def update(self, data: Any) -> None:
        """Absorbs more of the message. If this fails, none of `data` has been absorbed."""
        message = as_bytes(data, "data")
        with self._lock:
            if len(self._waiting) + message.size < _GATHERED_BYTES:
                self._waiting += message.tobytes()
            else:
                self._absorb(message)

    def copy(self: Self) -> Self:
        """An independent hash of the same data so far."""
        twin = type(self)(self._hasher, self._shape, self.name, self.digest_size)
        with self._lock:
            twin._state, twin._waiting = self._state, self._waiting.copy()
        return twin

    __copy__ = copy

    def __deepcopy__(self: Self, _memo: object) -> Self:
        return self.copy()

    def __repr__(self) -> str:
        return f"<fulgurite {self.name} hash>"

    def _absorb(self, message: Bytes) -> None:
        begin = min(-len(self._waiting) % self.block_size, message.size)
        head = as_bytes(self._waiting + message[:begin].tobytes(), "data")
        if head.size % self.block_size:
            self._waiting = bytearray(head)
            return
        end = message.size - (message.size - begin) % self.block_size
        parts = [part for part in (head, message[begin:end]) if part.size]
        state = self._hasher.absorb(self._shape, parts, self._state) if parts else self._state
        self._state, self._waiting = state, bytearray(message[end:].tobytes())

    def _squeeze(self, length: Any) -> bytes:
        with self._lock:
            state, rest = self._state, bytes(self._waiting)
        return bytes(self._hasher.one(self._shape, rest, length, None, state))


class Hash(_Sponge):
    """As hashlib's sha3_256."""

    def digest(self) -> bytes:
        """The digest of the data so far. More may follow."""
        return self._squeeze(self.digest_size)

    def hexdigest(self) -> str:
        """`digest`, in hex digits."""
        return self.digest().hex()


class Xof(_Sponge):
    """As hashlib's shake_128."""

    def digest(self, length: int) -> bytes:
        """The first `length` bytes of output for the data so far. More may follow."""
        return self._squeeze(length)

    def hexdigest(self, length: int) -> str:
        """`digest`, in hex digits."""
        return self.digest(length).hex()
