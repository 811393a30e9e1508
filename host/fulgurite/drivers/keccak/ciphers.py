"""The keyed modes. A message is one command, because a keyed state never leaves the chip."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pynq.buffer import PynqBuffer

from ...errors import HardwareError, InvalidTag
from ...layouts.base import Command
from ...layouts.keccak import Crypt, Mode, Open, OpenMasked, Seal, Unmask
from ...layouts.platform import KeyKind
from ..buffers import apart_from, as_bytes, checked_output, flat, in_lines, sixteen_bytes, snapshot
from ..call import Call
from ..checks import check_nonces_differ, integer_within, one_of
from ..keys import Holdable, Key
from ..runner import Runner
from . import steps
from .jobs import Job, address_of, run_jobs
from .sponges import FULL_ROUNDS
from .steps import MAX_TRANSFER_BYTES, Value

TAG_BYTES = 16
MAX_MESSAGE_BYTES = MAX_TRANSFER_BYTES - TAG_BYTES  # plaintext and associated data together
RATES = (1, 2, 4, 8, 16, 32, 64, 128)
ISAP_VARIANTS = {"k-128a": Mode.ISAP_K128A, "k-128": Mode.ISAP_K128}
_READ_TWICE_BYTES = 256  # a second pass over so little costs less than a second command


class KeccakKey(Key):
    """A key, with the only mode, rate and round count that its slot will allow."""

    def __init__(self, key: Any, mode: Mode, rate: int = 0, rounds: int = 0) -> None:
        slot = sixteen_bytes(key, "key") + bytes((mode, rate, rounds, 0))
        super().__init__(KeyKind.KECCAK, slot)
        self.mode = mode

    @classmethod
    def sponge(
        cls, key: Any, mode: Mode, rate: Any, rounds: Any, allow_insecure: bool = False
    ) -> "KeccakKey":
        rate, full = one_of(rate, "rate", RATES), FULL_ROUNDS[400]
        rounds = integer_within(rounds, "rounds", 1, full)
        if rounds < full and not allow_insecure:
            raise ValueError(
                f"with {rounds} of {full} rounds the output may give the key away; "
                "for research, or to read such data, pass allow_insecure=True"
            )
        return cls(key, mode, rate, rounds)

    @classmethod
    def isap(cls, key: Any, variant: Any) -> "KeccakKey":
        if not isinstance(variant, str):
            raise TypeError(f"variant must be a string, not {type(variant).__name__}")
        if variant.lower() not in ISAP_VARIANTS:
            raise ValueError(f"variant must be 'k-128a' or 'k-128', not {variant!r}")
        return cls(key, ISAP_VARIANTS[variant.lower()])


class _Ciphering(NamedTuple):
    kind: type[Command]

    def commands(self, value: Value, local: bool) -> Iterator[Command]:
        kind: Any = self.kind
        keyed = {name: value(name) for name in ("key_slot", "nonce", "length")}
        keyed |= {"source_local": local, "destination_local": local}
        own = {"source": value("source"), "destination": value("destination")}
        if kind is not Crypt:
            own |= {name: value(name) for name in ("associated", "associated_length")}
            own["associated_local"] = local
        if kind is OpenMasked:
            yield kind(**keyed, **own | {"destination": value("scratch")})
            yield Unmask(**keyed, source=value("scratch"), destination=value("destination"))
        else:
            yield kind(**keyed, **own)


def _values(kind: type[Command], nonce: Any, text_bytes: int, associated: int) -> dict[str, int]:
    number = int.from_bytes(sixteen_bytes(nonce, "nonce"), "little")
    length = text_bytes - (TAG_BYTES if kind is Open else 0)
    if length < 0:
        raise InvalidTag(f"{text_bytes} bytes are too few to hold a tag of {TAG_BYTES}")
    if length + associated > MAX_MESSAGE_BYTES:
        raise ValueError(
            f"a message and its associated data have at most {MAX_MESSAGE_BYTES:,} bytes together, "
            f"not {length + associated:,}: split it, and give each part a nonce of its own"
        )
    return {"nonce": number, "length": length, "associated_length": associated}


def _told(error: HardwareError) -> Exception:
    if error.fault != "bad_tag":
        return error
    return InvalidTag("the tag is wrong for this key, nonce, associated data and ciphertext")


class _Cipher(Holdable[Runner]):
    _key: KeccakKey

    def _one(self, kind: type[Command], nonce: Any, data: Any, associated: Any, out: Any) -> Any:
        associated = b"" if associated is None else associated
        if out is not None or isinstance(data, PynqBuffer) or isinstance(associated, PynqBuffer):
            job = self._job(kind, nonce, data, associated, out)
            self._run([job])
            return job.result if out is None else out
        text, extra = flat(data, "data"), flat(associated, "associated_data")
        values = _values(kind, nonce, len(text), len(extra))
        try:
            return self._runner.perform(self._staged, kind, values, text, extra)
        except HardwareError as error:
            raise _told(error) from None

    def _staged(
        self,
        call: Call,
        kind: type[Command],
        values: dict[str, int],
        text: memoryview,
        associated: memoryview,
    ) -> bytes:
        """The usual call, whose time is all Python's if it is short."""
        size = values["length"] + (TAG_BYTES if kind is Seal else 0)
        room = in_lines(max(len(text), size))
        staging = call.borrow(room + len(associated), secret=True, read_back=True)
        staging.write(text)
        if associated:
            staging.write(associated, room)
        staging.flush()
        values["source"] = values["destination"] = values["scratch"] = staging.address
        values["associated"] = staging.address + room
        (values["key_slot"],) = call.load(self._key)
        steps.start(call, self._runner, self._step(kind, size), values)
        call.wait()
        if kind is Seal and not associated:
            call.declassify(staging)
        staging.invalidate()
        return staging.read(size)

    def _step(self, kind: type[Command], size: int) -> _Ciphering:
        masked = kind is Open and self._key.mode == Mode.AEAD and size > _READ_TWICE_BYTES
        return _Ciphering(OpenMasked if masked else kind)

    def _job(self, kind: type[Command], nonce: Any, data: Any, associated: Any, out: Any) -> Job:
        source, extra = as_bytes(data, "data"), as_bytes(associated, "associated_data")
        values = _values(kind, nonce, source.size, extra.size)
        size = values["length"] + (TAG_BYTES if kind is Seal else 0)
        step, target = self._step(kind, size), None
        if out is not None:
            target = checked_output(out, size)
            source = apart_from(target, source)
            direct = all(address_of(side, self._runner.device) for side in (source, target))
            if direct and size > self._runner.max_buffer_bytes:  # no room for the masked text
                step = _Ciphering(kind)
        return Job(step, values, source, size, target, extra, needs_scratch=step.kind is OpenMasked)

    def _run(self, jobs: Sequence[Job]) -> None:
        try:
            with self._runner.call() as call:
                run_jobs(call, self._runner, jobs, key_slot=call.load(self._key)[0])
        except HardwareError as error:
            raise _told(error) from None


class AeadCipher(_Cipher):
    """Authenticated encryption. Never use a nonce twice under one key."""

    def encrypt(
        self, nonce: Any, data: Any, associated_data: Any = None, *, out: Any = None
    ) -> Any:
        """Gives the ciphertext, then the tag."""
        return self._one(Seal, nonce, data, associated_data, out)

    def decrypt(
        self, nonce: Any, data: Any, associated_data: Any = None, *, out: Any = None
    ) -> Any:
        """Checks the tag first: after InvalidTag, `out` is as it was."""
        return self._one(Open, nonce, data, associated_data, out)

    def encrypt_many(self, messages: Iterable[Sequence[Any]]) -> list[bytes]:
        """Each message is (nonce, data, associated_data), and no two may share a nonce.

        They share a command list.
        """
        return self._many(Seal, messages)

    def decrypt_many(self, messages: Iterable[Sequence[Any]]) -> list[bytes]:
        """One bad tag raises InvalidTag, and none of the plaintexts is returned."""
        return self._many(Open, messages)

    def _many(self, kind: type[Command], messages: Iterable[Sequence[Any]]) -> list[bytes]:
        checked = []
        for message in messages:
            if not isinstance(message, tuple | list) or len(message) != 3:
                raise TypeError("each message must be a tuple (nonce, data, associated_data)")
            nonce, data, associated = message
            extra = b"" if associated is None else snapshot(associated, "associated_data", messages)
            checked.append(self._job(kind, nonce, snapshot(data, "data", messages), extra, None))
        if kind is Seal:
            check_nonces_differ(job.values["nonce"] for job in checked)
        self._run(checked)
        return [job.result for job in checked]


class StreamCipher(_Cipher):
    """Encryption alone: nothing detects a change. Never use a nonce twice under one key."""

    def encrypt(self, nonce: Any, data: Any, *, out: Any = None) -> Any:
        """Adds the key stream of a 16-byte nonce to the data, which also decrypts."""
        return self._one(Crypt, nonce, data, None, out)

    decrypt = encrypt
