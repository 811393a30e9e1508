"""The modes of operation. Each checks its arguments, and holds its key within a `with` block."""

from typing import Any

from ...layouts.aes import Ctr, Ecb, Round, Xex, Xts
from ...layouts.base import Command
from ..buffers import flat
from ..keys import Holdable, Key
from ..runner import Runner
from ..transform import transform
from .jobs import Blocks, Units
from .keys import XtsKey
from .sectors import BLOCK_BYTES, Sectors


class _Cipher(Holdable):
    def __init__(self, runner: Runner, key: Key) -> None:
        super().__init__(runner, key)
        self._runner, self._key = runner, key


class EcbCipher(_Cipher):
    """Equal blocks give equal ciphertext: a building block, not a way to hide data."""

    def encrypt(self, data: Any, *, out: Any = None) -> Any:
        """Encrypts a multiple of 16 bytes."""
        return self._run(data, out, decrypt=False)

    def decrypt(self, data: Any, *, out: Any = None) -> Any:
        """Decrypts a multiple of 16 bytes."""
        return self._run(data, out, decrypt=True)

    def _run(self, data: Any, out: Any, *, decrypt: bool) -> Any:
        source = _whole_blocks(data, "ECB")
        job = Blocks(self._runner, len(source), Ecb, self._key, decrypt=decrypt)
        return transform(self._runner, data, source, out, job)


class CtrCipher(_Cipher):
    """`counter` is the first counter block, big-endian. Never use a value twice under one key."""

    def encrypt(self, data: Any, counter: Any, *, out: Any = None) -> Any:
        """Encrypts any length. All 128 bits of the 16-byte counter count, and wrap to zero."""
        first, source = int.from_bytes(_one_block(counter, "counter"), "big"), flat(data, "data")
        job = Blocks(self._runner, len(source), Ctr, self._key, counter=first)
        return transform(self._runner, data, source, out, job)

    def decrypt(self, data: Any, counter: Any, *, out: Any = None) -> Any:
        """The same operation as `encrypt`."""
        return self.encrypt(data, counter, out=out)


class _TweakedCipher(_Cipher):
    """The data is one unit, or with a `sector_size`, units numbered upwards from `sector`."""

    _KIND: type[Command]

    def encrypt(
        self, data: Any, sector: int, sector_size: int | None = None, *, out: Any = None
    ) -> Any:
        """Encrypts 16 bytes or more as one sector, or as sectors of `sector_size` from `sector`.

        Equal blocks show under one key and sector number, so give other data other numbers.
        """
        if isinstance(self._key, XtsKey):
            self._key.check_can_encrypt()
        return self._run(data, sector, sector_size, out, False)

    def decrypt(
        self, data: Any, sector: int = 0, sector_size: int | None = None, *, out: Any = None
    ) -> Any:
        """Undoes `encrypt`, given the same `sector` and `sector_size`. It detects no change."""
        return self._run(data, sector, sector_size, out, True)

    def _run(self, data: Any, sector: Any, sector_size: Any, out: Any, decrypt: bool) -> Any:
        source = flat(data, "data")
        sectors = Sectors(len(source), sector, sector_size)
        job = Units(self._runner, sectors, self._KIND, self._key, decrypt)
        return transform(self._runner, data, source, out, job)


class XtsCipher(_TweakedCipher):
    """XTS-AES of IEEE 1619. It does not detect a change to the ciphertext."""

    _KIND = Xts


class XexCipher(_TweakedCipher):
    """XTS with one key for both data and tweaks."""

    _KIND = Xex


def single_round(
    runner: Runner, data: Any, round_key: Any, out: Any, *, decrypt: bool, last: bool
) -> Any:
    source = _whole_blocks(data, "a round")
    number = int.from_bytes(_one_block(round_key, "round_key"), "little")
    job = Blocks(
        runner, len(source), Round, None, decrypt=decrypt, last=bool(last), round_key=number
    )
    return transform(runner, data, source, out, job)


def _whole_blocks(data: Any, user: str) -> memoryview:
    view = flat(data, "data")
    if len(view) % BLOCK_BYTES:
        raise ValueError(f"{user} takes a multiple of 16 bytes, but the data has {len(view):,}")
    return view


def _one_block(value: Any, name: str) -> memoryview:
    view = flat(value, name)
    if len(view) != BLOCK_BYTES:
        raise ValueError(f"{name} must have 16 bytes, not {len(view)}")
    return view
