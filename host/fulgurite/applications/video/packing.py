"""Between a frame's bytes and slots from −1 to 1 that hold some number of bits each."""

import numpy as np
from numpy.typing import NDArray

from .frames import Pixels

_WORD_BITS = 32
_MOST_NOISE = 0.42  # of a last bit; nearer to a half, the rounding could go either way


def pack(pixels: Pixels, bits: int) -> NDArray[np.float64]:
    """The frame is one string of bits, the highest first. Zeros fill the last slot."""
    stream = np.unpackbits(pixels.ravel())
    rows = np.pad(stream, (0, -stream.size % bits)).reshape(-1, bits)
    words = np.packbits(np.pad(rows, ((0, 0), (0, _WORD_BITS - bits)))).view(">u4")
    slots: NDArray[np.float64] = words / 2.0 ** (_WORD_BITS - 1) - 1
    return slots


def whole_numbers(values: NDArray[np.float64], most: int) -> NDArray[np.int64]:
    """Rounds the noise away, and refuses values in which it would be left."""
    nearest = np.clip(np.rint(values), 0, most)
    if np.abs(values - nearest).max(initial=0) > _MOST_NOISE:
        raise ValueError(
            f"the answer is not whole numbers from 0 to {most:,}: the server has computed "
            "something else, or added too much noise"
        )
    numbers: NDArray[np.int64] = nearest.astype(np.int64)
    return numbers


def unpack(slots: NDArray[np.float64], bits: int, count: int) -> Pixels:
    """The first `count` bytes."""
    words = whole_numbers((slots + 1) * 2.0 ** (bits - 1), 2**bits - 1).astype(">u4")
    rows = np.unpackbits(words.view(np.uint8)).reshape(-1, _WORD_BITS)
    return np.packbits(rows[:, -bits:])[:count]
