"""XTS's masks for many sectors at once. Block j has its sector's tweak times x^j.

The field is IEEE 1619's, where x^128 is x^7 + x^2 + x + 1.
"""

import functools
from collections.abc import Callable

import numpy as np

from ..aes.sectors import BLOCK_BYTES, TWEAKS
from ..buffers import Bytes

_FEW_BLOCKS = 1024  # up to which NumPy's many short calls cost more than Python's long integers
_BLOCK_BITS = 8 * BLOCK_BYTES
_BLOCK = np.dtype(f"V{BLOCK_BYTES}")
_MOST_DOUBLINGS = 56  # at once: what they carry out, times x^7 + x^2 + x + 1, fits a word
_LEFT = np.arange(_MOST_DOUBLINGS + 1, dtype=np.uint64)[:, None]
_RIGHT = np.uint64(64) - _LEFT
_ONE, _FIVE = np.uint64(1), np.uint64(5)


def masks(encrypt: Callable[[bytes], bytes], first: int, sectors: int, blocks: int) -> Bytes:
    """`encrypt` is ECB under the tweak key, and each sector has so many blocks."""
    tweaks = encrypt(_numbers(first % TWEAKS, sectors))
    if blocks == 1:
        return np.frombuffer(tweaks, np.uint8)
    by_integers = sectors * blocks <= _FEW_BLOCKS and blocks < _BLOCK_BITS
    return (_by_integers if by_integers else _by_arrays)(tweaks, sectors, blocks)


def _numbers(first: int, count: int) -> bytes:
    if (unwrapped := TWEAKS - first) < count:
        return _numbers(first, unwrapped) + _numbers(0, count - unwrapped)
    ones, steps = _lanes(count)
    return (first * ones + steps).to_bytes(count * BLOCK_BYTES, "little")


@functools.lru_cache(64)
def _lanes(count: int) -> tuple[int, int]:
    """Integers of so many blocks: with 1 in each, and with 0, 1, 2..."""
    words = np.zeros((2, count, 2), "<u8")
    words[0, :, 0], words[1, :, 0] = 1, range(count)
    ones, steps = (int.from_bytes(each.tobytes(), "little") for each in words)
    return ones, steps


@functools.lru_cache(64)
def _rounds(sectors: int, blocks: int) -> list[tuple[int, int, int]]:
    """Each doubles the blocks so far: their number, their bits, and the low bits that carry in."""
    powers = (1 << log for log in range((blocks - 1).bit_length()))
    return [(n, n * sectors * _BLOCK_BITS, _lanes(n * sectors)[0] * ((1 << n) - 1)) for n in powers]


def _by_integers(tweaks: bytes, sectors: int, blocks: int) -> Bytes:
    """One integer holds them all, as [block][sector]."""
    found = int.from_bytes(tweaks, "little")
    for power, bits, low in _rounds(sectors, blocks):
        shifted = found << power
        carried = shifted >> _BLOCK_BITS & low
        reduced = carried ^ (carried ^ (carried ^ carried << 5) << 1) << 1
        found |= (shifted ^ carried << _BLOCK_BITS ^ reduced) << bits
    data = found.to_bytes(bits // 4, "little")
    strides = BLOCK_BYTES, len(tweaks)
    return np.frombuffer(
        np.ndarray((sectors, blocks), _BLOCK, data, 0, strides).tobytes(), np.uint8
    )


def _by_arrays(tweaks: bytes, sectors: int, blocks: int) -> Bytes:
    low, high = np.frombuffer(tweaks, "<u8").reshape(-1, 2).T.copy()
    found = np.empty((sectors, blocks, 2), "<u8")
    for start in range(0, blocks, _MOST_DOUBLINGS):
        part = found[:, start : start + _MOST_DOUBLINGS + 1].T
        left, right = _LEFT[: part.shape[1]], _RIGHT[: part.shape[1]]
        carried, lows, highs = high >> right, low << left, high << left
        highs |= low >> right
        lows ^= carried
        for shift in (_ONE, _ONE, _FIVE):
            carried <<= shift
            lows ^= carried
        part[0], part[1], low, high = lows, highs, lows[-1], highs[-1]
    return found.reshape(-1).view(np.uint8)
