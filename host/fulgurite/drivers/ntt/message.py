"""Commands that take a CKKS message on chip from slots to residues, and from residues to slots.

The FFT works in fixed point, so both ways need numbers that, times their scale, are below 2^53.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...design.engines.ntt import Size
from ...layouts.ntt import Addend, Coding, Noise, Sweep
from ..buffers import LINE_BYTES
from .program import BUTTERFLIES, MESSAGE_HOLDER, MessageWord, Program, Result, transfer

LIMIT_BITS = 53
GUARD_BITS = 4  # after the point on chip
POINT_BITS = GUARD_BITS + 4  # after the point in a transfer's int64, whose last four are spare
BYTE_AT = 49  # where the chip puts a slot of one byte
SLOT_BYTES = {
    Coding.LOAD_COMPLEX: 16,
    Coding.LOAD_REAL: 8,
    Coding.LOAD_INT8: 1,
    Coding.LOAD_UINT8: 1,
}

_FIXED_BITS = 60
_OFFSET_BITS = 58  # makes a coefficient positive, as the lanes need it
_WIDEST_MODULUS = (1 << _FIXED_BITS) - 255  # under which the lanes add digits up without a wrap
_WORK = 1 - MESSAGE_HOLDER  # the polynomial that residues go to and come from


class Format(NamedTuple):
    """How slots lie in DDR, and how many bits they then have after the point on chip."""

    coding: Coding
    fraction_bits: int = GUARD_BITS


def fits_beside(program: Program) -> bool:
    """Whether the message leaves room for the polynomial whose RAMs it shares."""
    return program.degree < program.size.max_degree


def twiddles(degree: int, *, inverse: bool) -> NDArray[np.int64]:
    """Those of the even blocks, stage by stage in the order that the FFT reads them."""
    stages, reversed_blocks = [np.array([1 / 4])], np.zeros(1)
    while 4 * len(reversed_blocks) < degree:
        stages.append((4 * reversed_blocks + 1) / (8 * len(reversed_blocks)))
        reversed_blocks = np.stack(
            [reversed_blocks, reversed_blocks + len(reversed_blocks)], 1
        ).ravel()
    angles = np.pi * np.concatenate(stages[::-1] if inverse else stages)
    parts = (np.sin(angles), np.cos(angles)) if inverse else (np.cos(angles), np.sin(angles))
    # They have no signs, so they fill all 64 bits.
    words: NDArray[np.int64] = (np.stack(parts, 1) * 2.0**63).astype(np.int64) << 1
    return words


def _code(
    program: Program,
    coding: Coding,
    size: int,
    source: int | None = None,
    to: int | None = None,
    **fields: int,
) -> None:
    unused = {"polynomial": 0, "modulus": 0, "fill_modulus": 0}
    fields |= transfer(source, to, size)
    command = Sweep(coding=coding, log_degree=program.log_degree, **fields, **unused)
    program.occupy(program.size.message_rows(program.degree))
    computes = coding not in SLOT_BYTES and coding != Coding.STORE
    program.add(command, [MESSAGE_HOLDER, BUTTERFLIES] if computes else [MESSAGE_HOLDER])


def encode(program: Program, slots: int, form: Format, inverse_twiddles: int) -> None:
    """From slots at that address to the message."""
    count = program.degree // 2
    _code(program, form.coding, count * SLOT_BYTES[form.coding], slots)
    _code(program, Coding.INVERSE_FFT, count // 2 * LINE_BYTES, inverse_twiddles)
    bias = (1 << _OFFSET_BITS) + (1 << form.fraction_bits - 1)
    _code(program, Coding.ROUND, LINE_BYTES, unit_value=bias, bits=form.fraction_bits - 1)


def offset(form: Format) -> int:
    """What `encode` has added to each coefficient."""
    return 1 << _OFFSET_BITS - form.fraction_bits


def reduce(
    program: Program, prime: int, form: Format, *, area: int | None = None, adds: bool = False
) -> None:
    """The other polynomial takes the message modulo a prime, and that area's errors if given.

    With `adds` it keeps what it holds, and takes the message still with its `offset`.
    """
    bits = program.size.word_bits
    for low in range(0, _FIXED_BITS, bits):
        factor = pow(2, low + 1 - form.fraction_bits, prime)
        if adds or low:
            result = Result(prime, _WORK, True, factor, Addend.OWN)
        else:
            noise = Noise.NONE if area is None else Noise.ERROR
            result = Result(
                *(prime, _WORK, True, factor, Addend.FILL),
                constant=-offset(form),
                noise=noise,
                area=area or 0,
            )
        program.sweep(MessageWord(upper=low > 0), result)


class Digits:
    """Garner's method, for coefficients from -`half` to below `half`.

    The largest primes give the digits of each coefficient plus `half`. The other primes must agree
    with those, or the decoding is marked. So is one whose last digit is out of range.
    """

    def __init__(self, size: Size, primes: Sequence[int]) -> None:
        self.primes = sorted(primes, reverse=True)
        self._in_words = size.word_bits < _FIXED_BITS  # each digit has a word of its own
        self._count = 1
        while (
            self._count < (min(len(primes), 2) if self._in_words else len(primes))
            and math.prod(self.primes[: self._count]) >> LIMIT_BITS - 1 == 0
        ):
            self._count += 1
        self._radix, last = math.prod(self.primes[: self._count - 1]), self.primes[self._count - 1]
        # Beyond 7/16 of the modulus the host must judge, as a wrong key puts coefficients there.
        most = min(last * 7 // 8, (2 << LIMIT_BITS) // self._radix)
        if self._in_words and self._count == 2:
            most = min(most, 1 << size.word_bits - GUARD_BITS - 1)
        self._last_bits = most.bit_length() - 1
        self.half = (self._radix << self._last_bits) // 2

    def take(self, program: Program, index: int) -> None:
        """The other polynomial holds the residues of `primes[index]`, times the degree."""
        prime, degree = self.primes[index], program.degree
        lower, upper = MessageWord(), MessageWord(upper=True)
        if index >= self._count:
            terms = [(lower, 1), (upper, self._radix)][: self._count if self._in_words else 1]
            for word, weight in terms:
                equals = -degree * self.half if word == terms[-1][0] else None
                less = Result(prime, _WORK, True, -degree * weight, Addend.OWN, equals=equals)
                program.sweep(word, less)
            return

        radix = math.prod(self.primes[:index])
        over, bits = pow(radix, -1, prime), self._last_bits if index == self._count - 1 else None
        shifted = Result(
            *(prime, _WORK, False, pow(degree, -1, prime) * over, Addend.FILL),
            constant=self.half * over,
            to=None if index else lower,
            below=None if index else bits,
        )
        program.sweep(None, shifted)
        if index:
            to = upper if self._in_words else None
            program.sweep(lower, Result(prime, _WORK, True, -over, Addend.OWN, to, below=bits))
        if index and not self._in_words:
            program.sweep(lower, Result(_WIDEST_MODULUS, _WORK, False, radix, Addend.LINE, lower))

    def decode(self, program: Program, forward_twiddles: int, to: int) -> None:
        """From the digits to slots at that address."""
        count = program.degree // 2
        radix = self._radix if self._in_words and self._count == 2 else 0
        bias = (-self.half << GUARD_BITS + 1) % (1 << _FIXED_BITS)
        _code(program, Coding.LIFT, LINE_BYTES, unit_value=bias, scalar=radix, bits=GUARD_BITS)
        _code(program, Coding.FFT, count // 2 * LINE_BYTES, forward_twiddles)
        _code(program, Coding.STORE, count * LINE_BYTES, to=to)
