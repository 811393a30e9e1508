"""Between whole numbers of any size, held as floats, and their residues."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..ntt.operands import Residues

Floats = NDArray[np.float64]
_Integers = NDArray[np.int64]

_LIMB = 1 << 62
_HALF, _LOW_HALF = np.uint64(32), np.uint64(0xFFFFFFFF)


def _times(residues: _Integers, factor: int, prime: int) -> _Integers:
    """Shoup's product, for residues that are not negative. The wide product is in 32-bit pieces."""
    factor %= prime
    ratio, x = np.uint64((factor << 64) // prime), residues.view(np.uint64)
    x_high, x_low, high, low = x >> _HALF, x & _LOW_HALF, ratio >> _HALF, ratio & _LOW_HALF
    # Leaving out the lowest pieces makes the quotient at most three too small.
    quotient = x_high * high + (x_high * low >> _HALF) + (x_low * high >> _HALF)
    product: _Integers = (x * np.uint64(factor) - quotient * np.uint64(prime)).view(np.int64)
    return product % prime


def add(a: Residues, b: Residues, primes: Sequence[int]) -> Residues:
    """A row for each prime. A sum below its prime wraps round when that is taken from it."""
    total = a + b
    reduced: Residues = np.minimum(total, total - np.array(primes, np.uint64)[:, None])
    return reduced


def to_residues(numbers: Floats, primes: Sequence[int]) -> Residues:
    """Exact, however large the numbers are."""
    limbs = []
    while np.abs(numbers).max() >= _LIMB:
        high = np.trunc(numbers / float(_LIMB))
        limbs.append((numbers - high * float(_LIMB)).astype(np.int64))
        numbers = high
    top = numbers.astype(np.int64)

    residues = np.empty((len(primes), top.size), np.uint64)
    for row, prime in zip(residues, primes, strict=True):
        value = top % prime
        for limb in reversed(limbs):
            value = (_times(value, _LIMB, prime) + limb) % prime
        row[:] = value
    return residues


def from_residues(residues: Residues, primes: Sequence[int]) -> Floats:
    """The numbers nearest to zero with these residues, each to the precision of a float.

    Garner's digits are taken with signs, so a small number has no high digits to cancel.
    """
    rest = list(residues.astype(np.int64))
    numbers = np.zeros(residues.shape[1])
    for index, prime in enumerate(primes):
        digit = np.where(rest[index] > prime // 2, rest[index] - prime, rest[index])
        numbers += digit * float(math.prod(primes[:index]))
        for later, modulus in enumerate(primes[index + 1 :], index + 1):
            rest[later] = _times((rest[later] - digit) % modulus, pow(prime, -1, modulus), modulus)
    return numbers
