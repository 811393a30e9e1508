"""Unkeyed sponges, and their commands."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...layouts.keccak import Sponge
from ..checks import integer, integer_within, one_of
from .steps import Value

FULL_ROUNDS = {400: 20, 1600: 24}
SHA3_BITS = (224, 256, 384, 512)
SHAKE_BITS = (128, 256)
_LARGEST_SUFFIX = 0x7F


class Shape(NamedTuple):
    """One sponge function."""

    width: int
    block_bytes: int
    rounds: int
    suffix: int  # 0 for no padding

    @classmethod
    def sha3(cls, bits: Any) -> "Shape":
        return cls(1600, 200 - one_of(bits, "bits", SHA3_BITS) // 4, 24, 0x06)

    @classmethod
    def shake(cls, bits: Any) -> "Shape":
        return cls(1600, 200 - one_of(bits, "bits", SHAKE_BITS) // 4, 24, 0x1F)

    @classmethod
    def plain(cls, width: Any, rate: Any, rounds: Any, suffix: Any) -> "Shape":
        width, rate = one_of(width, "width", FULL_ROUNDS), integer(rate, "rate")
        if rate not in range(8, width, 8):
            raise ValueError(f"rate must be a multiple of 8 bits from 8 to {width - 8}, not {rate}")
        suffix = integer_within(suffix, "suffix", 1, _LARGEST_SUFFIX)
        return cls(width, rate // 8, _checked_rounds(width, rounds), suffix)

    @classmethod
    def permutation(cls, state_bytes: int, rounds: Any) -> "Shape":
        """With the whole state as its block and no padding, a sponge is its permutation."""
        width = 8 * state_bytes
        if width not in FULL_ROUNDS:
            raise ValueError(f"a state has 50 or 200 bytes, not {state_bytes}")
        return cls(width, state_bytes, _checked_rounds(width, rounds), 0)

    def padding(self, length: int) -> bytes:
        """What follows a message of that length: the suffix, and the rest of pad10*1."""
        size = self.block_bytes - length % self.block_bytes
        return (self.suffix | 1 << 8 * size - 1).to_bytes(size, "little")

    def fields(self, pad: bool, value: Value, local: bool) -> dict[str, int]:
        """Those that every command that hashes has."""
        return {
            "wide": self.width == 1600,
            "rate": self.block_bytes,
            "rounds": self.rounds,
            "suffix": self.suffix if pad else 0,
            "source_local": local,
            "destination_local": local,
        } | {name: value(name) for name in ("source", "length", "destination", "output_length")}


class Hashing(NamedTuple):
    """Absorbs and squeezes. It may `load` the state from DDR first, and `save` it there after."""

    shape: Shape
    pad: bool = True
    load: bool = False
    save: bool = False

    def commands(self, value: Value, local: bool) -> Iterator[Sponge]:
        size = self.shape.width // 8
        whole = {"wide": self.shape.width == 1600, "rate": size, "rounds": 0}
        if self.load:
            yield Sponge(**whole, source=value("state"), length=size)
        yield Sponge(**self.shape.fields(self.pad, value, local), resume=self.load)
        if self.save:
            yield Sponge(**whole, resume=True, destination=value("state"), output_length=size)


def _checked_rounds(width: int, rounds: Any) -> int:
    full = FULL_ROUNDS[width]
    return full if rounds is None else integer_within(rounds, "rounds", 1, full)
