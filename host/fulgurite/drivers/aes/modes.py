"""The modes of operation. Each checks its arguments, and holds its key within a `with` block."""

from collections.abc import Generator, Iterable, Iterator
from typing import Any

from ...layouts.aes import Ctr, Ecb, Round, Xex, Xts
from ...layouts.base import Command
from ..buffers import sixteen_bytes, size_of
from ..keys import Holdable
from ..runner import Runner
from ..transform import streamed, transform
from .jobs import Blocks, Units
from .keys import XtsKey
from .sectors import BLOCK_BYTES, CONSECUTIVE, checked_sector, checked_sector_size, tweak_step


class EcbCipher(Holdable[Runner]):
    """Equal blocks give equal ciphertext: a building block, not a way to hide data."""

    def encrypt(self, data: Any, *, out: Any = None) -> Any:
        """Encrypts a multiple of 16 bytes."""
        return self._run(data, out, decrypt=False)

    def decrypt(self, data: Any, *, out: Any = None) -> Any:
        """Decrypts a multiple of 16 bytes."""
        return self._run(data, out, decrypt=True)

    def _run(self, data: Any, out: Any, *, decrypt: bool) -> Any:
        size = _whole_blocks(data, "ECB")
        job = Blocks(size, Ecb, self._key, decrypt=decrypt)
        return transform(self._runner, data, out, job)


class CtrCipher(Holdable[Runner]):
    """`counter` is the first counter block, big-endian. Never use a value twice under one key."""

    def encrypt(self, data: Any, counter: Any, *, out: Any = None) -> Any:
        """Encrypts any length. All 128 bits of the 16-byte counter count, and wrap to zero."""
        first, size = (
            int.from_bytes(sixteen_bytes(counter, "counter"), "big"),
            size_of(data, "data"),
        )
        job = Blocks(size, Ctr, self._key, counter=first)
        return transform(self._runner, data, out, job)

    def decrypt(self, data: Any, counter: Any, *, out: Any = None) -> Any:
        """The same operation as `encrypt`."""
        return self.encrypt(data, counter, out=out)


class _TweakedCipher(Holdable[Runner]):
    """The data is one unit, or with a `sector_size`, units numbered upwards from `sector`."""

    _KIND: type[Command]
    _NUMBERING: str | None = None  # if none is named
    _weak_key: XtsKey | None = None

    def encrypt(
        self,
        data: Any,
        sector: int,
        sector_size: int | None = None,
        *,
        numbering: str | None = None,
        out: Any = None,
    ) -> Any:
        """Encrypts 16 bytes or more as one sector, or as sectors of `sector_size` from `sector`.

        Equal blocks show under one key and sector number, so give other data other numbers.
        `numbering` is "consecutive", where a sector's number is its tweak, or "dm-crypt", where the
        tweak counts 512 bytes. XTS needs it for a `sector_size` of 1,024, 2,048 or 4,096.
        """
        if self._weak_key:
            self._weak_key.check_can_encrypt()
        numbering = self._NUMBERING if numbering is None else numbering
        job = Units(
            size_of(data, "data"), sector, sector_size, numbering, self._KIND, self._key, False
        )
        return transform(self._runner, data, out, job)

    def decrypt(
        self,
        data: Any,
        sector: int = 0,
        sector_size: int | None = None,
        *,
        numbering: str | None = None,
        out: Any = None,
    ) -> Any:
        """Undoes `encrypt`, given the same sectors and `numbering`. It detects no change."""
        numbering = self._NUMBERING if numbering is None else numbering
        job = Units(
            size_of(data, "data"), sector, sector_size, numbering, self._KIND, self._key, True
        )
        return transform(self._runner, data, out, job)

    def encrypt_stream(
        self, chunks: Iterable[Any], sector: int, sector_size: int, *, numbering: str | None = None
    ) -> Generator[bytes, None, None]:
        """Encrypts data that comes in chunks, of whole sectors but for the last, and yields parts.

        The overlay works on one part while the next is read and the one before is used. The key
        is held until the generator ends or is closed. The last chunk needs 16 bytes or more, so
        join a shorter end to the chunk before.
        """
        if self._weak_key:
            self._weak_key.check_can_encrypt()
        return self._stream(chunks, sector, sector_size, numbering, False)

    def decrypt_stream(
        self, chunks: Iterable[Any], sector: int, sector_size: int, *, numbering: str | None = None
    ) -> Generator[bytes, None, None]:
        """Undoes `encrypt_stream`, given the same sectors and `numbering`."""
        return self._stream(chunks, sector, sector_size, numbering, True)

    def _stream(
        self,
        chunks: Iterable[Any],
        first: int,
        sector_size: int,
        numbering: str | None,
        decrypt: bool,
    ) -> Generator[bytes, None, None]:
        first, sector_size = checked_sector(first), checked_sector_size(sector_size)
        numbering = self._NUMBERING if numbering is None else numbering
        tweak_step(sector_size, numbering)  # refuses now, not at the first chunk

        def jobs() -> Iterator[tuple[Any, Units]]:
            done = 0
            for chunk in chunks:
                if not (size := size_of(chunk, "each chunk")):
                    continue
                if done % sector_size:
                    raise ValueError(
                        f"only the last chunk may end within a sector of {sector_size}"
                    )
                sector = first + done // sector_size
                yield (
                    chunk,
                    Units(size, sector, sector_size, numbering, self._KIND, self._key, decrypt),
                )
                done += size

        def parts() -> Generator[bytes, None, None]:
            with self:
                yield from streamed(self._runner, jobs())

        return parts()


class XtsCipher(_TweakedCipher):
    """XTS-AES of IEEE 1619. It does not detect a change to the ciphertext."""

    _KIND = Xts

    def __init__(self, runner: Runner, key: XtsKey) -> None:
        super().__init__(runner, key)
        self._weak_key = key if key.halves_equal else None


def xts_key_of(key: Any, runner: Runner | None = None) -> XtsKey:
    """From its bytes, or from a cipher, which may be holding it on `runner`'s overlay."""
    if not isinstance(key, XtsCipher):
        return XtsKey(key)
    if runner not in (None, key._runner):
        raise ValueError("key is a cipher of another overlay")
    assert isinstance(key._key, XtsKey)
    return key._key


class XexCipher(_TweakedCipher):
    """XTS with one key for both data and tweaks."""

    _KIND = Xex
    _NUMBERING = CONSECUTIVE  # dm-crypt has no XEX


def single_round(
    runner: Runner, data: Any, round_key: Any, out: Any, *, decrypt: bool, last: bool
) -> Any:
    size = _whole_blocks(data, "a round")
    number = int.from_bytes(sixteen_bytes(round_key, "round_key"), "little")
    job = Blocks(size, Round, None, decrypt=decrypt, last=bool(last), round_key=number)
    return transform(runner, data, out, job)


def _whole_blocks(data: Any, user: str) -> int:
    size = size_of(data, "data")
    if size % BLOCK_BYTES:
        raise ValueError(f"{user} takes a multiple of 16 bytes, but the data has {size:,}")
    return size
