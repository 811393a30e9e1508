"""The owner's side of XTS. It runs on the host, so that no DMA buffer ever holds plaintext.

`cryptography` takes one XTS unit for each cipher object, which costs more than the AES of several
kilobytes. So many short sectors go through ECB together, between masks that NumPy works out.
"""

import hashlib
import secrets
from typing import Any

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, algorithms, modes
from numpy.typing import NDArray

from ..aes.modes import xts_key_of
from ..aes.sectors import BLOCK_BYTES, TWEAKS
from ..buffers import Bytes
from ..call import Call
from ..runner import Runner

_Words = NDArray[np.uint64]

_SALT = secrets.token_bytes(32)
_FEW_SECTORS = 6
_LONG_SECTOR_BYTES = 4096
_BATCH_BYTES = 128 << 10  # whose masks stay in the processor's cache
_WORD = (1 << 64) - 1
_MOST_DOUBLINGS = 56  # at once: what they carry out, times x^7 + x^2 + x + 1, fits a word
_LEFT = np.arange(_MOST_DOUBLINGS + 1, dtype=np.uint64)[:, None]
_RIGHT = np.uint64(64) - _LEFT
_ONE, _FIVE = np.uint64(1), np.uint64(5)


def fresh_sector() -> int:
    """The start of a range of 2^64 tweaks that, all but certainly, nothing else has used."""
    return secrets.randbits(64) << 64


def fresh_tweak() -> int:
    """For what lasts one call. There are far more of those, so all its bits are random."""
    return secrets.randbits(128)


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

    def load(self, call: Call) -> dict[str, int]:
        """Gives a list's variables for the slots."""
        call.wipe_on_failure()
        data, tweak = call.load(self.on_chip)
        return {"data key": data, "tweak key": tweak}

    def encrypt(self, data: Bytes, first_sector: int, sector_size: int) -> Bytes:
        """Of flat bytes, in sectors of whole blocks."""
        return self._crypt(data.reshape(-1, sector_size), first_sector, "encryptor")

    def decrypt(self, data: Bytes, first_sector: int, sector_size: int) -> Bytes:
        return self._crypt(data.reshape(-1, sector_size), first_sector, "decryptor")

    def _crypt(self, sectors: Bytes, first: int, direction: str) -> Bytes:
        count, size = sectors.shape
        result = np.empty(sectors.size + BLOCK_BYTES, np.uint8)  # as `update_into` asks
        if count <= _FEW_SECTORS or size >= _LONG_SECTOR_BYTES:
            aes = algorithms.AES(self.secret)
            for index, sector in enumerate(sectors):
                mode = modes.XTS(((first + index) % TWEAKS).to_bytes(BLOCK_BYTES, "little"))
                getattr(Cipher(aes, mode), direction)().update_into(sector, result[index * size :])
            return result[: sectors.size]

        data, tweak = (Cipher(algorithms.AES(part), modes.ECB()) for part in self.on_chip.parts)
        blocks, tweaks = getattr(data, direction)(), tweak.encryptor()
        step = _BATCH_BYTES // size
        for start in range(0, count, step):
            batch, out = sectors[start : start + step].reshape(-1), result[start * size :]
            masks = _masks(_tweaks(tweaks, first + start, batch.size // size), size // BLOCK_BYTES)
            blocks.update_into(batch ^ masks, out)
            out[: batch.size] ^= masks
        return result[: sectors.size]


def _tweaks(cipher: CipherContext, first: int, count: int) -> _Words:
    """The low and the high word of each sector's encrypted number."""
    numbers, steps = np.empty((2, count), "<u8", order="F"), np.arange(count, dtype=np.uint64)
    numbers[0] = steps + np.uint64(first & _WORD)
    numbers[1] = (numbers[0] < steps) + np.uint64(first >> 64 & _WORD)
    return np.frombuffer(cipher.update(numbers.tobytes("F")), "<u8").reshape(-1, 2).T.copy()


def _masks(tweaks: _Words, blocks: int) -> Bytes:
    """Block j of a sector has its tweak times x^j, in IEEE 1619's field."""
    low, high = tweaks
    masks = np.empty((len(low), blocks, 2), "<u8")
    for start in range(0, blocks, _MOST_DOUBLINGS):
        part = masks[:, start : start + _MOST_DOUBLINGS + 1].T
        left, right = _LEFT[: part.shape[1]], _RIGHT[: part.shape[1]]
        carried, lows, highs = high >> right, low << left, high << left
        highs |= low >> right
        lows ^= carried
        for shift in (_ONE, _ONE, _FIVE):
            carried <<= shift
            lows ^= carried
        part[0], part[1], low, high = lows, highs, lows[-1], highs[-1]
    return masks.reshape(-1).view(np.uint8)
