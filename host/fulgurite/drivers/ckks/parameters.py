"""A degree and a chain of primes: how SEAL picks them, and which ones are safe."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...design.engines.ntt import Size
from ..checks import integer, integer_within
from ..ntt.primes import check_degree, check_prime, check_prime_bits, is_prime

# The most bits of modulus with 128-bit classical security, for a ternary secret.
SECURE_BITS = {1024: 27, 2048: 54, 4096: 109, 8192: 218, 16384: 438}
MOST_PRIMES = 32
_MOST_BITS = 960  # every coefficient is then a finite float


@dataclass(frozen=True)
class Parameters:
    degree: int
    primes: tuple[int, ...]

    @property
    def data_primes(self) -> tuple[int, ...]:
        """Those of a fresh ciphertext. The last of several is for keys only."""
        return self.primes[:-1] or self.primes

    def first_primes(self, count: int | None) -> tuple[int, ...]:
        """So many data primes, or with None all of them."""
        if count is None:
            return self.data_primes
        return self.primes[: integer_within(count, "primes", 1, len(self.data_primes))]

    def __str__(self) -> str:
        sizes = ", ".join(str(prime.bit_length()) for prime in self.primes)
        return f"degree {self.degree} with primes of {sizes} bits"

    def check(self, size: Size, allow_insecure: bool) -> None:
        check_degree(self.degree, size)
        _check_count(len(self.primes))
        for prime in self.primes:
            check_prime(prime, self.degree, size)
        if len(set(self.primes)) != len(self.primes):
            raise ValueError("a prime appears twice")
        bits = math.prod(self.primes).bit_length()  # as SEAL counts them
        if bits > _MOST_BITS:
            raise ValueError(f"the primes have {bits} bits in all, and the limit is {_MOST_BITS}")
        if bits > (secure := SECURE_BITS.get(self.degree, 0)) and not allow_insecure:
            raise ValueError(
                f"{self} has less than 128-bit security: this degree allows {secure} bits in all, "
                f"not {bits}. For an experiment, pass allow_insecure=True"
            )


def _check_count(count: int) -> None:
    if not 1 <= count <= MOST_PRIMES:
        raise ValueError(f"there must be 1 to {MOST_PRIMES} primes, not {count}")


def pick_primes(degree: int, bit_sizes: Iterable[int], size: Size) -> Parameters:
    """The largest primes of each size, and of those the smallest first, as SEAL does."""
    degree = integer(degree, "the degree")
    check_degree(degree, size)
    if not np.iterable(bit_sizes):
        raise TypeError(f"bit_sizes must be a list of integers, not {type(bit_sizes).__name__}")
    sizes = [integer(bits, "a prime's size") for bits in bit_sizes]
    _check_count(len(sizes))
    found = {}
    for bits, count in Counter(sizes).items():
        check_prime_bits(bits, size)
        top = 1 << max(bits, 0)
        candidates = range(top - 2 * degree + 1, top // 2, -2 * degree)
        found[bits] = list(itertools.islice(filter(is_prime, candidates), count))
        if len(found[bits]) < count:
            raise ValueError(f"degree {degree} has too few primes of {bits} bits")
    return Parameters(degree, tuple(found[bits].pop() for bits in sizes))
