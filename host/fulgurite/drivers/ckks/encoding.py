"""Between slots and polynomials. Slot j is the polynomial at exp(iπ 3^j / N), as in SEAL.

The overlay does the work if it has the encoder, and the numbers fit its fixed point. The host does
the rest, and whatever must be refused.
"""

import math
import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...design.engines.ntt import Size
from ...layouts.ntt import Coding
from ..checks import unmasked
from ..ntt.message import BYTE_AT, GUARD_BITS, LIMIT_BITS, POINT_BITS, Digits, Format
from ..ntt.operands import Residues
from .noise import Slots, check_scale
from .rns import Floats, from_residues, to_residues

GENERATOR = 3
# Of the modulus. Encoding stops at a quarter, here and in SEAL. Of 256 random coefficients, all
# stay below this with a chance of 2^-49.
_BRINK = 7 / 16
_BYTES = {np.dtype(np.int8): Coding.LOAD_INT8, np.dtype(np.uint8): Coding.LOAD_UINT8}


class Plain(NamedTuple):
    """What the overlay is handed to encrypt: slots in some form, or with none, residues."""

    array: NDArray[Any]
    primes: int
    form: Format | None = None


class Encoder:
    """A polynomial's two halves are the real and imaginary parts of one FFT of N / 2 points.

    That gives its values at the exponents that are 1 modulo 4. The others are their conjugates.
    """

    def __init__(self, degree: int) -> None:
        self._slots = degree // 2
        exponents = np.array([pow(GENERATOR, slot, 2 * degree) for slot in range(self._slots)])
        self._conjugated = exponents % 4 == 3
        self._bins = np.where(self._conjugated, 2 * degree - exponents, exponents) // 4
        self._twist = np.exp(1j * np.pi * np.arange(self._slots) / degree)

    def prepare(
        self, values: ArrayLike, scale: float, primes: Sequence[int], noise: float, size: Size
    ) -> Plain:
        """Refuses what `encode` does, and a scale that this much noise would drown."""
        modulus = math.prod(primes)
        _check_range(scale, modulus)
        row = self._checked(values)
        largest = _largest(row)
        check_scale(scale, noise, "encryption", largest)
        # No coefficient is larger than the largest slot, so these are sure to fit the primes.
        if not (size.encodes and largest * float(scale) + 1 < min(2**LIMIT_BITS, modulus / 4)):
            return Plain(self.encode(row, scale, primes), len(primes))

        mantissa, exponent = math.frexp(scale)
        if row.dtype in _BYTES and mantissa == 0.5 and exponent - 1 <= BYTE_AT - GUARD_BITS:
            form, slots = (
                Format(_BYTES[row.dtype], BYTE_AT - exponent + 1),
                np.zeros(self._slots, row.dtype),
            )
            slots[: row.size] = row
            return Plain(slots, len(primes), form)
        is_complex = row.dtype.kind == "c"
        parts = np.ascontiguousarray(row, np.complex128 if is_complex else np.float64).view(
            np.float64
        )
        slots = np.zeros(self._slots * (1 + is_complex), np.int64)
        slots[: parts.size] = parts * (float(scale) * 2**POINT_BITS)
        return Plain(
            slots, len(primes), Format(Coding.LOAD_COMPLEX if is_complex else Coding.LOAD_REAL)
        )

    def encode(self, values: ArrayLike, scale: float, primes: Sequence[int]) -> Residues:
        """Refuses values that the primes cannot hold."""
        modulus = math.prod(primes)
        _check_range(scale, modulus)
        row, slots = self._checked(values), np.zeros(self._slots, np.complex128)
        slots[: row.size] = row
        spectrum = np.empty_like(slots)
        spectrum[self._bins] = np.where(self._conjugated, slots.conj(), slots)
        with np.errstate(over="ignore", invalid="ignore"):
            halves = np.fft.fft(spectrum, norm="forward") * self._twist.conj() * float(scale)
        coefficients = np.rint(np.concatenate([halves.real, halves.imag]))
        if not np.abs(coefficients).max() < modulus / 4:  # half for the sign, half for the noise
            raise ValueError(
                f"the values are too large for a scale of 2^{math.log2(scale):.4g} and data "
                f"primes of {modulus.bit_length()} bits in all"
            )
        return to_residues(coefficients, primes)

    def decode(self, residues: Residues, scale: float, primes: Sequence[int]) -> Slots:
        coefficients = from_residues(residues, primes)
        _check_unwrapped(coefficients, math.prod(primes))
        with np.errstate(over="ignore", invalid="ignore"):
            low, high = np.split(coefficients / scale, 2)
            slots = np.fft.ifft((low + 1j * high) * self._twist, norm="forward")[self._bins]
        if not np.isfinite(slots).all():
            raise ValueError(f"the ciphertext's scale, {scale:g}, makes its values overflow")
        return np.where(self._conjugated, slots.conj(), slots)

    def _checked(self, values: ArrayLike) -> NDArray[Any]:
        array = unmasked(values, "the row")
        if array.dtype == object and all(isinstance(item, numbers.Number) for item in array.flat):
            try:
                array = array.astype(np.complex128)  # integers beyond 64 bits, or fractions
            except OverflowError:
                raise ValueError("the values are too large for a float") from None
        if array.dtype.kind not in "biufc":
            raise TypeError(f"values must be real or complex numbers, not {array.dtype}")
        if array.ndim != 1 or array.size > self._slots:
            raise ValueError(
                f"values must be one row of at most {self._slots} numbers, not shape {array.shape}"
            )
        if not np.isfinite(array).all():
            raise ValueError(f"value {np.isfinite(array).argmin()} is NaN or infinite")
        return array


def _largest(row: NDArray[Any]) -> float:
    if row.dtype.kind == "c":
        return float(np.abs(row.astype(np.complex128, copy=False)).max(initial=0))
    return max(float(row.max(initial=0)), -float(row.min(initial=0)))


def suits_overlay(size: Size, scale: float, primes: Sequence[int]) -> bool:
    """Whether it can decode values of 1. Whether it can decode the real ones shows afterwards."""
    return size.encodes and 1 <= scale <= Digits(size, primes).half


def from_overlay(words: NDArray[np.uint64], scale: float) -> Slots | None:
    """The slots that it has stored, unless it has marked them as beyond its range."""
    if int(words[-2]) & 1:
        return None
    slots: Slots = (words.view(np.int64) / (float(scale) * 2**POINT_BITS)).view(np.complex128)
    return slots


def _check_unwrapped(coefficients: Floats, modulus: int) -> None:
    """A wrong key spreads the coefficients over the whole modulus, and so does an overflow.

    The mean of the slots is left out: it is one coefficient in each half, often far larger than the
    others, and looks the same whether it has wrapped round or not.
    """
    if np.abs(coefficients.reshape(2, -1)[:, 1:]).max() > _BRINK * modulus:
        raise ValueError(
            "the ciphertext decrypts to nonsense: the secret key is not its own, it is damaged, or "
            f"the server's result overflowed the {modulus.bit_length()} bits of its primes"
        )


def _check_range(scale: float, modulus: int) -> None:
    if not isinstance(scale, numbers.Real):
        raise TypeError(f"the scale must be a real number, not {type(scale).__name__}")
    if not 1 <= scale < 2.0 ** (modulus.bit_length() - 1):
        raise ValueError(
            f"the scale must be from 1 to below 2^{modulus.bit_length() - 1} for these primes, "
            f"not {scale}"
        )
