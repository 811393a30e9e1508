"""Operands as the DMA sees them: grids of equal sectors, each one XTS unit when encrypted."""

import secrets
from collections.abc import Iterable

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from ..buffers import Bytes

SECTOR_NUMBERS = 1 << 128


def ceil_div(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


def pieces(whole: range, size: int) -> list[range]:
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def common(first: range, second: range) -> range:
    start = max(first.start, second.start)
    return range(start, max(min(first.stop, second.stop), start))


def overlap(first: range, second: range) -> bool:
    return max(first.start, second.start) < min(first.stop, second.stop)


def hull(spans: Iterable[range]) -> range:
    filled = [span for span in spans if span] or [range(0)]
    return range(min(span.start for span in filled), max(span.stop for span in filled))


def fresh_sector() -> int:
    """The start of a range of 2^64 tweaks that, all but certainly, nothing else has used."""
    return secrets.randbits(64) << 64


def xts(data: Bytes, key: bytes, first_sector: int, *, decrypt: bool) -> Bytes:
    """The owner's side of the cipher: on the host, so that no DMA buffer ever holds plaintext."""
    aes = algorithms.AES(key)
    sectors = data.reshape(-1, data.shape[-1])
    result = np.empty_like(sectors)
    for index, sector in enumerate(sectors):
        tweak = (first_sector + index) % SECTOR_NUMBERS
        cipher = Cipher(aes, modes.XTS(tweak.to_bytes(16, "little")))
        context = cipher.decryptor() if decrypt else cipher.encryptor()
        result[index] = np.frombuffer(context.update(sector.tobytes()), np.uint8)
    return result.reshape(data.shape)
