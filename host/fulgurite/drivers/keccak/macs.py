"""KMAC. The engine takes the key from its slots, and the host encodes all that lies around it."""

import hmac
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pynq.buffer import PynqBuffer

from ...errors import InvalidTag
from ...layouts.keccak import Kmac
from ...layouts.platform import KeyKind
from ..buffers import LINE_BYTES, Bytes, as_bytes, checked_output, flat, in_lines, snapshot
from ..call import Call
from ..checks import integer_within
from ..keys import Holdable, Key
from ..runner import Runner
from . import steps
from .encodings import customised, left_encode, right_encode
from .jobs import Job, run_jobs
from .steps import MAX_TRANSFER_BYTES, Value

_SLOT_BYTES = 32
SAFE_KEY_BYTES, MAX_KEY_BYTES = 16, 2 * _SLOT_BYTES
MAX_CUSTOM_BYTES = 64 << 10
_SHORTEST_TAG_BYTES = 4  # SP 800-185, section 8.4.2


class KmacKey(Key):
    """In one slot, or two. A command can use either alone, so neither has few enough to guess."""

    def __init__(self, key: Any, allow_insecure: bool) -> None:
        secret = flat(key, "key").tobytes()
        self.size = len(secret)
        if self.size > MAX_KEY_BYTES:
            raise ValueError(
                f"a KMAC key has at most {MAX_KEY_BYTES} bytes, which fill two key slots, "
                f"not {self.size:,}"
            )
        if self.size < SAFE_KEY_BYTES and not allow_insecure:
            raise ValueError(
                f"a key of {self.size} bytes could be guessed: give {SAFE_KEY_BYTES} to "
                f"{MAX_KEY_BYTES} random bytes, or pass allow_insecure=True"
            )
        # The second slot takes the key's last 17 to 32 bytes.
        self.second_line = max(in_lines(self.size) - _SLOT_BYTES, 0) // LINE_BYTES
        cut = self.second_line * LINE_BYTES
        parts = (secret[:cut], secret[cut:]) if cut else (secret,)
        super().__init__(KeyKind.KMAC, *(part.ljust(_SLOT_BYTES, b"\0") for part in parts))


class _Authenticating(NamedTuple):
    """The associated bytes are the head, which precedes the key, and then the trailer."""

    strong: bool
    second_line: int
    head_bytes: int

    def commands(self, value: Value, local: bool) -> Iterator[Kmac]:
        names = "source", "length", "destination", "output_length", "associated", "trailer_length"
        yield Kmac(
            **{name: value(name) for name in (*names, "key_slot", "second_slot")},
            **dict.fromkeys(("source_local", "destination_local", "associated_local"), local),
            strong=self.strong,
            second_line=self.second_line,
            associated_length=self.head_bytes,
            trailer=value("associated") + self.head_bytes,
        )


class Mac(Holdable[Runner]):
    """KMAC with one key, length and customisation. A message is one command."""

    def __init__(
        self, runner: Runner, key: KmacKey, length: Any, bits: Any, custom: Any, xof: bool
    ) -> None:
        super().__init__(runner, key)
        self._size = integer_within(length, "length", 0, MAX_TRANSFER_BYTES)
        if (size := len(flat(custom, "custom"))) > MAX_CUSTOM_BYTES:
            raise ValueError(f"custom has at most {MAX_CUSTOM_BYTES:,} bytes, not {size:,}")
        shape, head = customised(bits, b"KMAC", custom)
        self._block_bytes = shape.block_bytes
        self._head = head + left_encode(shape.block_bytes) + left_encode(8 * key.size)
        self._ending = right_encode(0 if xof else 8 * self._size)
        self._step = _Authenticating(int(bits) == 256, key.second_line, len(self._head))

    def digest(self, data: Any, *, out: Any = None) -> Any:
        """The tag of `data`."""
        if out is None and not isinstance(data, PynqBuffer):
            message = flat(data, "data")
            return self._runner.perform(self._staged, message, *self._framing(len(message)))
        target = None if out is None else checked_output(out, self._size)
        job = self._job(as_bytes(data, "data"), target)
        self._run([job])
        return job.result if out is None else out

    def digest_many(self, messages: Iterable[Any]) -> list[bytes]:
        """The tag of each message. They share a command list."""
        jobs = [self._job(snapshot(each, "each message", messages), None) for each in messages]
        self._run(jobs)
        return [job.result for job in jobs]

    def verify(self, data: Any, tag: Any) -> None:
        """Raises `InvalidTag` unless `tag` is the whole tag. The comparison takes constant time."""
        if self._size < _SHORTEST_TAG_BYTES:
            raise ValueError(
                f"a tag of {self._size} bytes could be guessed: "
                f"length must be at least {_SHORTEST_TAG_BYTES} to verify"
            )
        given = flat(tag, "tag")
        if len(given) != self._size:
            raise InvalidTag(f"the tag has {len(given):,} bytes, not {self._size:,}")
        if not hmac.compare_digest(self.digest(data), given):
            raise InvalidTag("the tag is wrong for this key, customisation and data")

    def _framing(self, length: int) -> tuple[dict[str, int], bytes]:
        if length > MAX_TRANSFER_BYTES:
            raise ValueError(
                f"a KMAC message has at most {MAX_TRANSFER_BYTES:,} bytes, not {length:,}: "
                "authenticate its parts, or its SHA-3 digest"
            )
        # The trailer is added over the message's partial block, so the message need not be copied.
        trailer = bytes(length % self._block_bytes) + self._ending
        values = {"length": length, "output_length": self._size, "trailer_length": len(trailer)}
        return values, self._head + trailer

    def _slots(self, call: Call) -> dict[str, int]:
        slots = call.load(self._key)
        return {"key_slot": slots[0], "second_slot": slots[-1]}

    def _staged(
        self, call: Call, message: memoryview, values: dict[str, int], framing: bytes
    ) -> bytes:
        """The usual call, whose time is all Python's if it is short."""
        room = in_lines(max(len(message), self._size))
        staging = call.borrow(room + len(framing), secret=True, read_back=4 * self._size > room)
        staging.write(message)
        staging.write(framing, room)
        staging.flush()
        values["source"] = values["destination"] = staging.address
        values["associated"] = staging.address + room
        steps.start(call, self._runner, self._step, values | self._slots(call))
        call.wait()
        staging.invalidate()
        return staging.read(self._size)

    def _job(self, message: Bytes, target: Bytes | None) -> Job:
        values, framing = self._framing(message.size)
        return Job(self._step, values, message, self._size, target, as_bytes(framing, "custom"))

    def _run(self, jobs: Sequence[Job]) -> None:
        with self._runner.call() as call:
            run_jobs(call, self._runner, jobs, **self._slots(call))
