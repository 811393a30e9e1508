"""The keyed modes. A message is one command, because a keyed state never leaves the chip."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...errors import HardwareError, InvalidTag
from ...layouts.base import Command
from ...layouts.keccak import Crypt, Mode, Open, OpenMasked, Seal, Unmask
from ...layouts.platform import KeyKind
from ..buffers import Bytes, apart_from, as_bytes, snapshot
from ..call import Call
from ..checks import integer_within
from ..runner import Runner
from . import checks
from .jobs import (
    MAX_TRANSFER_BYTES,
    Addresses,
    Job,
    Operand,
    in_lists,
    result_of,
    run_lists,
    target_for,
)
from .sponges import FULL_ROUNDS

TAG_BYTES = 16
MAX_MESSAGE_BYTES = MAX_TRANSFER_BYTES - TAG_BYTES  # plaintext and associated data together
RATES = (1, 2, 4, 8, 16, 32, 64, 128)
ISAP_VARIANTS = {"k-128a": Mode.ISAP_K128A, "k-128": Mode.ISAP_K128}
_READ_TWICE_BYTES = 256  # a second pass over so little costs less than a second command


class KeccakKey:
    """A key, with the only mode, rate and round count that its slot will allow."""

    def __init__(self, key: Any, mode: Mode, rate: int = 0, rounds: int = 0) -> None:
        self._slot = checks.sixteen_bytes(key, "key") + bytes((mode, rate, rounds, 0))
        self.mode = mode

    @classmethod
    def sponge(
        cls, key: Any, mode: Mode, rate: Any, rounds: Any, allow_insecure: bool = False
    ) -> "KeccakKey":
        rate, full = checks.one_of(rate, "rate", RATES), FULL_ROUNDS[400]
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

    def load(self, call: Call) -> int:
        return call.load_key(self._slot, KeyKind.KECCAK)


@dataclass(frozen=True)
class _Message:
    kind: Callable[..., Command]
    nonce: int
    length: int  # of the plaintext
    text: Operand
    associated: Bytes

    def commands(
        self, slot: int, masked: bool, text: Addresses, associated: Addresses
    ) -> list[Command]:
        fields = {"source": text.source, "destination": text.destination, "length": self.length}
        if self.associated.size:
            fields |= {"associated": associated.source, "associated_length": self.associated.size}
            fields["associated_local"] = associated.local
        keyed = {"key_slot": slot, "nonce": self.nonce}
        keyed |= {"source_local": text.local, "destination_local": text.local}
        if not masked:
            return [self.kind(**keyed, **fields)]
        return [
            OpenMasked(**keyed, **fields | {"destination": text.scratch}),
            Unmask(**keyed, source=text.scratch, destination=text.destination, length=self.length),
        ]

    def job(self, call: Call, slot: int, mode: Mode) -> Job:
        masked = self.kind is Open and mode == Mode.AEAD and self.length > _READ_TWICE_BYTES
        if masked and not self.text.staged_bytes(call.runner.device):
            masked = self.length <= call.runner.max_buffer_bytes
        text = replace(self.text, scratch_bytes=self.length if masked else 0)
        return Job((text, Operand(self.associated)), partial(self.commands, slot, masked))


def _message(
    kind: Callable[..., Command], nonce: Any, data: Any, associated_data: Any, out: Any = None
) -> _Message:
    number = int.from_bytes(checks.sixteen_bytes(nonce, "nonce"), "little")
    source = as_bytes(data, "data")
    associated = as_bytes(b"" if associated_data is None else associated_data, "associated_data")
    length = source.size - (TAG_BYTES if kind is Open else 0)
    if length < 0:
        raise InvalidTag(f"{source.size} bytes are too few to hold a tag of {TAG_BYTES}")
    if length + associated.size > MAX_MESSAGE_BYTES:
        raise ValueError(
            f"a message and its associated data have at most {MAX_MESSAGE_BYTES:,} bytes together, "
            f"not {length + associated.size:,}: split it, and give each part a nonce of its own"
        )
    target = target_for(out, length + (TAG_BYTES if kind is Seal else 0))
    return _Message(kind, number, length, Operand(apart_from(target, source), target), associated)


def _check_nonces_differ(messages: Iterable[_Message]) -> None:
    first_use: dict[int, int] = {}
    for index, message in enumerate(messages):
        if (first := first_use.setdefault(message.nonce, index)) != index:
            raise ValueError(
                f"messages {first} and {index} have one nonce, "
                "which would give away the XOR of their plaintexts"
            )


class _Cipher:
    def __init__(self, runner: Runner, key: KeccakKey) -> None:
        self._runner, self._key = runner, key

    def _one(self, kind: type[Command], nonce: Any, data: Any, associated: Any, out: Any) -> Any:
        message = _message(kind, nonce, data, associated, out)
        self._run([message])
        return result_of(out, message.text.target)

    def _run(self, messages: Sequence[_Message]) -> None:
        try:
            with self._runner.call() as call:
                slot = self._key.load(call)
                jobs = (message.job(call, slot, self._key.mode) for message in messages)
                run_lists(call, in_lists(call, jobs))
        except HardwareError as error:
            if error.fault != "bad_tag":
                raise
            raise InvalidTag(
                "the tag is wrong for this key, nonce, associated data and ciphertext"
            ) from None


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
            if associated is not None:
                associated = snapshot(associated, "associated_data", messages)
            checked.append(_message(kind, nonce, snapshot(data, "data", messages), associated))
        if kind is Seal:
            _check_nonces_differ(checked)
        self._run(checked)
        return [message.text.target.tobytes() for message in checked]


class StreamCipher(_Cipher):
    """Encryption alone: nothing detects a change. Never use a nonce twice under one key."""

    def encrypt(self, nonce: Any, data: Any, *, out: Any = None) -> Any:
        """Adds the key stream of a 16-byte nonce to the data, which also decrypts."""
        return self._one(Crypt, nonce, data, None, out)

    decrypt = encrypt
