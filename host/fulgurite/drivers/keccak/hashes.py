"""Hashes of whole messages, of many at once, and of messages that come in parts."""

import threading
from collections.abc import Iterable
from typing import Any, TypeVar

from ..buffers import Bytes, as_bytes, is_dma_buffer, snapshot
from ..runner import Runner
from . import batches, checks
from .jobs import Job, in_lists, result_of, run_lists, target_for
from .sponges import Shape

# A doorbell costs the host more than hashing this much costs the overlay.
_GATHERED_BYTES = 16 << 10

Self = TypeVar("Self", bound="_Sponge")


def hash_one(
    runner: Runner, shape: Shape, data: Any, length: Any, out: Any, start: Bytes | None = None
) -> Any:
    message = as_bytes(data, "data")
    target = target_for(out, checks.output_length(length))
    jobs = shape.finishing(message, target, runner.max_buffer_bytes, start)
    with runner.call() as call:
        run_lists(call, ([job] for job in jobs))
    return result_of(out, target)


def hash_many(runner: Runner, shape: Shape, messages: Iterable[Any], length: Any) -> list[bytes]:
    size = checks.output_length(length)
    batched: dict[int, bytes] = {}
    targets: dict[int, Bytes] = {}
    whole: list[Job] = []
    in_parts: list[list[Job]] = []
    for place, message in enumerate(messages):
        flat = snapshot(message, "each message", messages)
        if max(flat.size, size) <= batches.LONGEST_BYTES and not is_dma_buffer(flat):
            batched[place] = flat.tobytes()
            continue
        targets[place] = target_for(None, size)
        jobs = shape.finishing(flat, targets[place], runner.max_buffer_bytes)
        if len(jobs) == 1:
            whole += jobs
        else:
            in_parts += ([job] for job in jobs)
    groups = list(batches.in_rows(shape, batched, size, runner.max_buffer_bytes))
    with runner.call() as call:
        run_lists(call, [*in_lists(call, [*(rows.job for rows in groups), *whole]), *in_parts])
    outputs = {place: target.tobytes() for place, target in targets.items()}
    for rows in groups:
        joined = rows.outputs.tobytes()
        outputs |= {at: joined[i * size : (i + 1) * size] for i, at in enumerate(rows.places)}
    return [outputs[place] for place in range(len(outputs))]


class _Sponge:
    """Its state lives on the host, so any number can be open, and other calls can come between."""

    def __init__(self, runner: Runner, shape: Shape, name: str, digest_size: int) -> None:
        self.name, self.digest_size, self.block_size = name, digest_size, shape.block_bytes
        self._runner, self._shape = runner, shape
        self._state: Bytes | None = None  # replaced and never changed, so copies may share it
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
        twin = type(self)(self._runner, self._shape, self.name, self.digest_size)
        with self._lock:
            twin._state, twin._waiting = self._state, self._waiting.copy()
        return twin

    __copy__ = copy

    def __deepcopy__(self: Self, _memo: object) -> Self:
        return self.copy()

    def __repr__(self) -> str:
        return f"<fulgurite {self.name} hash>"

    def _absorb(self, message: Bytes) -> None:
        shape, runner = self._shape, self._runner
        begin = min(-len(self._waiting) % self.block_size, message.size)
        head = as_bytes(self._waiting + message[:begin].tobytes(), "data")
        if head.size % self.block_size:
            self._waiting = bytearray(head)
            return
        end = message.size - (message.size - begin) % self.block_size
        parts = (part for part in (head, message[begin:end]) if part.size)
        chunks = [chunk for part in parts for chunk in shape.chunks(part, runner.max_buffer_bytes)]
        state = shape.zero_state() if self._state is None else self._state.copy()
        with runner.call() as call:
            run_lists(call, ([job] for job in shape.absorbing(chunks, state)))
        self._state, self._waiting = state, bytearray(message[end:].tobytes())

    def _squeeze(self, length: Any) -> bytes:
        with self._lock:
            state, rest = self._state, bytes(self._waiting)
        return bytes(hash_one(self._runner, self._shape, rest, length, None, state))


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
