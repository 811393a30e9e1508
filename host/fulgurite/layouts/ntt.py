"""Generated from hls/ntt/layout.rdl by fulgurite.layouts.generate."""

# fmt: off
import dataclasses
from enum import IntEnum

from .base import Command, at_bits


class Addend(IntEnum):
    ZERO = 0
    LINE = 1
    OWN = 2
    FILL = 3


ADDEND_MEANINGS: dict[Addend, str] = {
    Addend.ZERO: "",
    Addend.LINE: "the coefficient that the transfer read",
    Addend.OWN: "the coefficient of the command's own polynomial",
    Addend.FILL: "",
}


class Noise(IntEnum):
    NONE = 0
    ERROR = 1
    TERNARY = 2


NOISE_MEANINGS: dict[Noise, str] = {
    Noise.NONE: "",
    Noise.ERROR: "the centred binomial sample",
    Noise.TERNARY: "the ternary sample, times `unit_value`",
}


class Update(IntEnum):
    NONE = 0
    RESULT = 1
    FILL = 2
    FILL_OTHER = 3


UPDATE_MEANINGS: dict[Update, str] = {
    Update.NONE: "",
    Update.RESULT: "the `keeper` takes the result",
    Update.FILL: "its own polynomial takes the fill",
    Update.FILL_OTHER: "the other polynomial takes the fill",
}


class Keeper(IntEnum):
    OWN = 0
    OTHER = 1
    MESSAGE = 2


KEEPER_MEANINGS: dict[Keeper, str] = {
    Keeper.OWN: "",
    Keeper.OTHER: "",
    Keeper.MESSAGE: "",
}


class Check(IntEnum):
    NONE = 0
    BELOW = 1
    EQUAL = 2


CHECK_MEANINGS: dict[Check, str] = {
    Check.NONE: "",
    Check.BELOW: "each result is below 2 to the power of `bits`",
    Check.EQUAL: "each result is `unit_value`, but for its lowest `bits`",
}


class Coding(IntEnum):
    NONE = 0
    LOAD_COMPLEX = 1
    LOAD_REAL = 2
    LOAD_INT8 = 3
    LOAD_UINT8 = 4
    INVERSE_FFT = 5
    ROUND = 6
    LIFT = 7
    FFT = 8
    STORE = 9


CODING_MEANINGS: dict[Coding, str] = {
    Coding.NONE: "",
    Coding.LOAD_COMPLEX: "the message takes slots of two int64, with 4 bits that it drops",
    Coding.LOAD_REAL: "slots of one int64",
    Coding.LOAD_INT8: "slots of one byte, times 2^49",
    Coding.LOAD_UINT8: "",
    Coding.INVERSE_FFT: "slots to coefficients; the transfer reads N/4 twiddles",
    Coding.ROUND: "adds `unit_value` to each coefficient, halves it, and clears its lowest `bits`",
    Coding.LIFT: "16·(lower + upper·`scalar`) + `unit_value`/2, less its lowest `bits`",
    Coding.FFT: "coefficients to slots; the transfer reads N/4 twiddles",
    Coding.STORE: "writes the slots, with bit 0 set after a failed check or an overflow",
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Tabulate(Command):
    """Makes the table of twiddles for one prime and degree."""

    OPCODE = 0x28
    log_degree: int = dataclasses.field(metadata=at_bits(16, 4))
    modulus: int = dataclasses.field(metadata=at_bits(64, 60))
    one: int = dataclasses.field(metadata=at_bits(128, 60))
    root: int = dataclasses.field(metadata=at_bits(192, 60))
    lane_root: int = dataclasses.field(metadata=at_bits(256, 60))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Transform(Command):
    """Transforms a polynomial in place, with the twiddles in the table."""

    OPCODE = 0x29
    log_degree: int = dataclasses.field(metadata=at_bits(16, 4))
    polynomial: int = dataclasses.field(metadata=at_bits(20, 1))
    inverse: int = dataclasses.field(default=0, metadata=at_bits(21, 1))
    more: int = dataclasses.field(default=0, metadata=at_bits(24, 7))
    modulus: int = dataclasses.field(metadata=at_bits(64, 60))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Sweep(Command):
    """A transfer that makes a result, a·b/R + c, and a fill, line + noise, of each coefficient."""

    OPCODE = 0x0e
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    source: int = dataclasses.field(metadata=at_bits(32, 32))
    destination: int = dataclasses.field(metadata=at_bits(64, 32))
    row_bytes: int = dataclasses.field(metadata=at_bits(96, 26))
    rows: int = dataclasses.field(default=1, metadata=at_bits(128, 24))
    source_stride: int = dataclasses.field(default=0, metadata=at_bits(160, 32))
    destination_stride: int = dataclasses.field(default=0, metadata=at_bits(192, 32))
    polynomial: int = dataclasses.field(metadata=at_bits(224, 1))
    multiplies_line: int = dataclasses.field(default=0, metadata=at_bits(225, 1))
    by_other: int = dataclasses.field(default=0, metadata=at_bits(226, 1))
    emits: int = dataclasses.field(default=0, metadata=at_bits(227, 1))
    addend: int = dataclasses.field(default=0, metadata=at_bits(228, 2))
    update: int = dataclasses.field(default=0, metadata=at_bits(230, 2))
    fills_line: int = dataclasses.field(default=0, metadata=at_bits(232, 1))
    area: int = dataclasses.field(default=0, metadata=at_bits(233, 1))
    noise: int = dataclasses.field(default=0, metadata=at_bits(234, 2))
    fills_unit: int = dataclasses.field(default=0, metadata=at_bits(236, 1))
    keeper: int = dataclasses.field(default=0, metadata=at_bits(237, 2))
    reads_message: int = dataclasses.field(default=0, metadata=at_bits(239, 1))
    reads_upper: int = dataclasses.field(default=0, metadata=at_bits(240, 1))
    check: int = dataclasses.field(default=0, metadata=at_bits(241, 2))
    bits: int = dataclasses.field(default=0, metadata=at_bits(243, 6))
    coding: int = dataclasses.field(default=0, metadata=at_bits(249, 4))
    repeats_other: int = dataclasses.field(default=0, metadata=at_bits(253, 1))
    keeps_upper: int = dataclasses.field(default=0, metadata=at_bits(254, 1))
    modulus: int = dataclasses.field(metadata=at_bits(256, 60))
    log_degree: int = dataclasses.field(default=0, metadata=at_bits(316, 4))
    scalar: int = dataclasses.field(default=0, metadata=at_bits(320, 60))
    other_index: int = dataclasses.field(default=0, metadata=at_bits(380, 4))
    fill_modulus: int = dataclasses.field(metadata=at_bits(384, 60))
    unit_value: int = dataclasses.field(default=0, metadata=at_bits(448, 60))
