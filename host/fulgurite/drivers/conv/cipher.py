"""The owner's side of XTS. It runs on the host, so that no DMA buffer ever holds plaintext.

`cryptography` takes one XTS unit for each cipher object, which costs more than the AES of several
kilobytes. So many short sectors go through ECB together, between masks of our own.
"""

import hashlib
import os
from typing import Any

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, algorithms, modes

from ..aes.modes import xts_key_of
from ..aes.sectors import BLOCK_BYTES, TWEAKS
from ..buffers import Bytes
from ..call import Call
from ..runner import Runner
from .masks import masks

_SALT = os.urandom(32)
_LONG_SECTOR_BYTES = 4096
_BATCH_BYTES = 128 << 10  # whose masks stay in the processor's cache
_ECB = modes.ECB()


def fresh_sector() -> int:
    """The start of a range of 2^64 tweaks that, all but certainly, nothing else has used."""
    return int.from_bytes(os.urandom(8), "little") << 64


def fresh_tweak() -> int:
    """For what lasts one call. There are far more of those, so all its bits are random."""
    return int.from_bytes(os.urandom(BLOCK_BYTES), "little")


class HostKey:
    """An XTS key, from its bytes or from `ol.aes.xts(key)`. Nothing keeps it beyond a call."""

    def __init__(self, key: Any, runner: Runner | None = None, *, encrypting: bool = True) -> None:
        self.on_chip = xts_key_of(key, runner)
        if encrypting:
            self.on_chip.check_can_encrypt()
        if runner and "aes_stages" not in runner.parameters:
            raise ValueError("a key needs an overlay with AES, such as `vision`")
        self.secret = b"".join(self.on_chip.parts)
        # What stays in DDR remembers its key by this.
        self.fingerprint = hashlib.blake2s(self.secret, key=_SALT).digest()
        self._ecb: tuple[Cipher[modes.ECB], CipherContext] | None = None
        self._directions: dict[str, CipherContext] = {}
        self._foreseen: dict[tuple[int, int, int], Bytes] = {}

    def load(self, call: Call) -> dict[str, int]:
        """Gives a list's variables for the slots."""
        call.wipe_on_failure()
        data, tweak = call.load(self.on_chip)
        return {"data key": data, "tweak key": tweak}

    def encrypt(self, data: Bytes, first_sector: int, sector_size: int) -> Bytes:
        """Of flat bytes, in sectors of whole blocks."""
        return self._crypt(data, first_sector, sector_size, "encryptor")

    def decrypt(self, data: Bytes, first_sector: int, sector_size: int) -> Bytes:
        return self._crypt(data, first_sector, sector_size, "decryptor")

    def foresee(self, size: int, first_sector: int, sector_size: int) -> None:
        """Does that part of a short `decrypt` which needs no data, while the overlay works."""
        if size <= _BATCH_BYTES and sector_size < _LONG_SECTOR_BYTES:
            sectors = first_sector, size // sector_size, sector_size // BLOCK_BYTES
            self._foreseen[sectors] = masks(self._contexts("decryptor")[1].update, *sectors)

    def _crypt(self, data: Bytes, first: int, size: int, direction: str) -> Bytes:
        if size >= _LONG_SECTOR_BYTES:
            return self._by_sectors(data.reshape(-1, size), first, direction)
        if data.size > _BATCH_BYTES:
            result, step = np.empty(data.size, np.uint8), _BATCH_BYTES // size * size
            for at in range(0, data.size, step):
                part = np.s_[at : at + step]
                result[part] = self._crypt(data[part], first + at // size, size, direction)
            return result
        blocks, tweaks = self._contexts(direction)
        sectors = first, data.size // size, size // BLOCK_BYTES
        if (own := self._foreseen.pop(sectors, None)) is None:
            own = masks(tweaks.update, *sectors)
        return np.frombuffer(blocks.update((data ^ own).data), np.uint8) ^ own

    def _by_sectors(self, sectors: Bytes, first: int, direction: str) -> Bytes:
        aes, size = algorithms.AES(self.secret), sectors.shape[1]
        result = np.empty(sectors.size + BLOCK_BYTES, np.uint8)  # as `update_into` asks
        for index, sector in enumerate(sectors):
            mode = modes.XTS(((first + index) % TWEAKS).to_bytes(BLOCK_BYTES, "little"))
            getattr(Cipher(aes, mode), direction)().update_into(sector, result[index * size :])
        return result[: sectors.size]

    def _contexts(self, direction: str) -> tuple[CipherContext, CipherContext]:
        """For the data and for the tweaks."""
        if self._ecb is None:
            data, tweak = self.on_chip.parts
            tweaks = Cipher(algorithms.AES(tweak), _ECB).encryptor()
            self._ecb = Cipher(algorithms.AES(data), _ECB), tweaks
        if direction not in self._directions:
            self._directions[direction] = getattr(self._ecb[0], direction)()
        return self._directions[direction], self._ecb[1]
