"""SEAL's generators, which turn a seed of 64 bytes into the uniform half of a key or ciphertext."""

import hashlib
import itertools
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...ntt.operands import Residues
from . import blake2x

Blocks = Iterator[NDArray[np.uint64]]

_BLOCK_BYTES = 4096  # the generator hashes its seed and a counter to this many
_BLOCKS_AT_ONCE = 64


def shake256_blocks(seed: bytes) -> Blocks:
    for counter in itertools.count():
        block = hashlib.shake_256(seed + struct.pack("<Q", counter)).digest(_BLOCK_BYTES)
        yield np.frombuffer(block, "<u8")


def blake2xb_blocks(seed: bytes) -> Blocks:
    for first in itertools.count(0, _BLOCKS_AT_ONCE):
        counters = [struct.pack("<Q", first + index) for index in range(_BLOCKS_AT_ONCE)]
        yield from blake2x.expand(counters, seed, _BLOCK_BYTES)


BLAKE2XB, SHAKE256 = 1, 2
KINDS = {BLAKE2XB: blake2xb_blocks, SHAKE256: shake256_blocks}


def limit(prime: int) -> int:
    """Words from this on are rejected."""
    return (2**64 - 1) // prime * prime - 1


def uniform(blocks: Blocks, primes: Sequence[int], degree: int) -> Residues:
    """A word for each residue first. Then the few that would bias it are replaced, in order."""
    count = len(primes) * degree
    words = np.concatenate(list(itertools.islice(blocks, -(-count * 8 // _BLOCK_BYTES))))
    spare = itertools.chain(words[count:], itertools.chain.from_iterable(blocks))
    residues = words[:count].reshape(len(primes), degree)
    for row, prime in zip(residues, primes, strict=True):
        bound = np.uint64(limit(prime))
        rejected = row >= bound
        row[rejected] = np.fromiter(filter(bound.__gt__, spare), np.uint64, int(rejected.sum()))
        row %= np.uint64(prime)
    return residues


@dataclass(frozen=True, eq=False, repr=False)
class Seeded:
    """Pairs of polynomials whose second is held as a seed. It stands for an array of `shape`."""

    first: Residues  # (..., primes, N)
    seeds: tuple[bytes, ...]  # one for each pair
    kind: int = SHAKE256

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.first.shape[:-2], 2, *self.first.shape[-2:])

    def __getitem__(self, index: int) -> "Seeded":
        each = len(self.seeds) // len(self.first)
        return Seeded(self.first[index], self.seeds[index * each : (index + 1) * each], self.kind)

    def expanded(self, primes: Sequence[int]) -> Residues:
        """Over the first of these primes."""
        count, degree = self.first.shape[-2:]
        pairs = np.empty(self.shape, np.uint64)
        pairs[..., 0, :, :] = self.first
        for pair, seed in zip(pairs.reshape(-1, 2, count, degree), self.seeds, strict=True):
            pair[1] = uniform(KINDS[self.kind](seed), primes[:count], degree)
        pairs.flags.writeable = False
        return pairs
