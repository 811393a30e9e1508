"""Unkeyed sponges as jobs. Between lists, a state travels through memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...layouts.keccak import Sponge
from ..buffers import Bytes
from ..checks import integer, integer_within
from . import checks
from .jobs import MAX_TRANSFER_BYTES, Addresses, Job, Operand, nothing

FULL_ROUNDS = {400: 20, 1600: 24}
SHA3_BITS = (224, 256, 384, 512)
SHAKE_BITS = (128, 256)
_LARGEST_SUFFIX = 0x7F
_STATE_ROOM = 256  # in a staging buffer, beside a chunk


@dataclass(frozen=True)
class Shape:
    """One sponge function."""

    width: int
    block_bytes: int
    rounds: int
    suffix: int  # 0 for no padding

    @classmethod
    def sha3(cls, bits: Any) -> "Shape":
        return cls(1600, 200 - checks.one_of(bits, "bits", SHA3_BITS) // 4, 24, 0x06)

    @classmethod
    def shake(cls, bits: Any) -> "Shape":
        return cls(1600, 200 - checks.one_of(bits, "bits", SHAKE_BITS) // 4, 24, 0x1F)

    @classmethod
    def plain(cls, width: Any, rate: Any, rounds: Any, suffix: Any) -> "Shape":
        width, rate = checks.one_of(width, "width", FULL_ROUNDS), integer(rate, "rate")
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

    def zero_state(self) -> Bytes:
        return np.zeros(self.width // 8, np.uint8)

    def padding(self, length: int) -> bytes:
        """What follows a message of that length: the suffix, and the rest of pad10*1."""
        size = self.block_bytes - length % self.block_bytes
        return (self.suffix | 1 << 8 * size - 1).to_bytes(size, "little")

    def chunks(self, data: Bytes, buffer_bytes: int) -> list[Bytes]:
        """At least one. All but the last are whole blocks."""
        step = self._chunk_bytes(buffer_bytes)
        return [data[start : start + step] for start in range(0, data.size, step)] or [nothing()]

    def job(
        self, text: Operand, *, pad: bool = True, load: Bytes | None, save: Bytes | None
    ) -> Job:
        """Absorbs `text.source` and squeezes `text.target`, from the state `load` or from zeros."""
        wide, size = self.width == 1600, self.width // 8

        def alone(at: Addresses) -> Iterator[Sponge]:
            yield Sponge(
                wide=wide,
                resume=load is not None,
                rate=self.block_bytes,
                rounds=self.rounds,
                suffix=self.suffix if pad else 0,
                source_local=at.local,
                destination_local=at.local,
                source=at.source,
                length=text.source.size,
                destination=at.destination,
                output_length=text.target.size,
            )

        def with_state(at: Addresses, state: Addresses) -> Iterator[Sponge]:
            whole_state = {"wide": wide, "rate": size, "rounds": 0}
            if load is not None:
                yield Sponge(**whole_state, source=state.source, length=size)
            yield from alone(at)
            if save is not None:
                yield Sponge(
                    **whole_state, resume=True, destination=state.destination, output_length=size
                )

        if load is None and save is None:
            return Job((text,), alone)
        carried = Operand(*(nothing() if side is None else side for side in (load, save)))
        return Job((text, carried), with_state)

    def absorbing(self, chunks: Sequence[Bytes], state: Bytes) -> list[Job]:
        """Jobs, each for a list of its own, that take whole blocks into `state`."""
        return [self.job(Operand(chunk), pad=False, load=state, save=state) for chunk in chunks]

    def finishing(
        self, data: Bytes, target: Bytes, buffer_bytes: int, start: Bytes | None = None
    ) -> list[Job]:
        """Jobs, each for a list of its own, that end a message and fill `target`."""
        if max(data.size, target.size) <= self._chunk_bytes(buffer_bytes):
            return [self.job(Operand(data, target), load=start, save=None)]
        *body, last = self.chunks(data, buffer_bytes)
        first, *more = self.chunks(target, buffer_bytes)
        texts = [*map(Operand, body), Operand(last, first), *(Operand(target=out) for out in more)]
        state = self.zero_state()
        return [
            self.job(
                text,
                pad=index == len(body),
                load=state if index else start,
                save=state if index + 1 < len(texts) else None,
            )
            for index, text in enumerate(texts)
        ]

    def _chunk_bytes(self, buffer_bytes: int) -> int:
        room = min(buffer_bytes - _STATE_ROOM, MAX_TRANSFER_BYTES)
        return max(room // self.block_bytes, 1) * self.block_bytes


def _checked_rounds(width: int, rounds: Any) -> int:
    full = FULL_ROUNDS[width]
    return full if rounds is None else integer_within(rounds, "rounds", 1, full)
