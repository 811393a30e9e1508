"""The random choices of one trial, and its buffers at random addresses."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..overlay import Overlay
from .answer import Answer

_Item = TypeVar("_Item")

_GUARD = b"\xa5"
_PAGE = 4096


class Dice:
    """Sizes and modes are public; keys and data are secret. Either can change without the other."""

    def __init__(self, *seed: int, secrets: int = 0) -> None:
        self.public = np.random.default_rng([0, 0, *seed])
        self._secret = np.random.default_rng([1, secrets, *seed])

    def number(self, lowest: int, highest: int) -> int:
        return int(self.public.integers(lowest, highest + 1))

    def size(self, lowest: int, highest: int) -> int:
        """Each power of two is as likely as any other."""
        return lowest - 1 + int((highest - lowest + 2) ** self.public.random())

    def pick(self, items: Sequence[_Item]) -> _Item:
        return items[self.number(0, len(items) - 1)]

    def flip(self) -> bool:
        return self.pick((False, True))

    def secret_numbers(self, lowest: int, highest: int, *shape: int) -> NDArray[np.int64]:
        """Often some of them, and now and then all, are zero or an end of the range."""
        rng = self._secret
        special = rng.random(shape) < rng.choice([0, 0.2, 1], p=[0.5, 0.4, 0.1])
        values = rng.integers(lowest, highest + 1, shape)
        return np.where(special, rng.choice([lowest, 0, highest]), values)

    def secret_bytes(self, count: int) -> bytes:
        return self.secret_numbers(0, 255, count).astype(np.uint8).tobytes()

    def xts_key(self) -> bytes:
        half = self.pick((16, 32))
        data, tweak = self.secret_bytes(half), self.secret_bytes(half)
        return data + bytes([data[0] ^ 1]) + tweak[1:]  # equal halves are refused


Trial = Callable[[Overlay, Dice], Answer]


def with_extremes(rng: np.random.Generator, bits: int, *shape: int) -> NDArray[np.int64]:
    """Signed numbers, of which a fifth are at an end of the range."""
    low, high = -(1 << bits - 1), 1 << bits - 1
    extremes = rng.choice([low, high - 1], shape)
    return np.where(rng.random(shape) < 0.2, extremes, rng.integers(low, high, shape))


def at_any_address(
    overlay: Overlay, dice: Dice, name: str, call: Callable[..., Any], data: bytes, expected: bytes
) -> Answer:
    """`call(data)` on plain bytes, or with `out=` between DMA buffers, amid guard bytes."""
    if dice.number(0, 2) == 0:
        return Answer(name, lambda: call(data), expected)
    start, offset = (dice.pick((0, _PAGE - 100)) + dice.number(0, 99) for _ in range(2))
    guarded = offset * _GUARD + expected + 32 * _GUARD
    sizes = start + len(data), len(guarded)
    source, target = (overlay.runner.allocate(size, cacheable=True) for size in sizes)

    def between_buffers() -> bytes:
        source[start:], target[:] = np.frombuffer(data, np.uint8), ord(_GUARD)
        target.flush()
        call(source[start:], out=target[offset : offset + len(expected)])
        target.invalidate()
        return bytes(target)

    return Answer(f"{name}, from offset {start} to {offset}", between_buffers, guarded)


def either_way(
    overlay: Overlay,
    dice: Dice,
    cipher: Any,
    plain: bytes,
    encrypted: bytes,
    *before_data: Any,
    **options: Any,
) -> Answer:
    """A call that encrypts `plain`, or one that decrypts to it."""
    way, data, expected = dice.pick((("encrypt", plain, encrypted), ("decrypt", encrypted, plain)))
    call = partial(getattr(cipher, way), *before_data, **options)
    return at_any_address(overlay, dice, f"{way} {len(plain)} bytes", call, data, expected)
