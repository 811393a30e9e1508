"""Generated from hls/platform/layout.rdl by fulgurite.layouts.generate."""

# fmt: off
import dataclasses
from enum import IntEnum

from .base import Command, Register, at_bits


class Fault(IntEnum):
    NONE = 0
    BAD_OPCODE = 1
    BAD_COMMAND = 2
    BAD_KEY = 3
    LOCAL_ADDRESS = 4
    BUS_READ = 5
    BUS_WRITE = 6
    ABORTED = 7
    BAD_TAG = 8
    COLLISION = 9
    CLIPPED = 10


FAULT_MEANINGS: dict[Fault, str] = {
    Fault.NONE: "",
    Fault.BAD_OPCODE: "the overlay has no such command",
    Fault.BAD_COMMAND: "a field of the command is out of range",
    Fault.BAD_KEY: "the key slot is empty, or bound to another cipher",
    Fault.LOCAL_ADDRESS: "an address lies outside the on-chip memory",
    Fault.BUS_READ: "the memory answered a read with an AXI error",
    Fault.BUS_WRITE: "the memory answered a write with an AXI error",
    Fault.ABORTED: "the host stopped the list",
    Fault.BAD_TAG: "a message failed authentication",
    Fault.COLLISION: "two engines used the scratchpad in one clock, so one must wait for the other",
    Fault.CLIPPED: "a convolution's result did not fit 16 bits",
}


class KeyKind(IntEnum):
    EMPTY = 0
    AES128 = 1
    AES192 = 2
    AES256 = 3
    KECCAK = 4
    SEED = 5
    KMAC = 6


KEY_KIND_MEANINGS: dict[KeyKind, str] = {
    KeyKind.EMPTY: "wipes the slot",
    KeyKind.AES128: "",
    KeyKind.AES192: "",
    KeyKind.AES256: "",
    KeyKind.KECCAK: "16 bytes of key, then a byte each for mode, rate and rounds",
    KeyKind.SEED: "32 bytes from which the sampler draws",
    KeyKind.KMAC: "up to 32 bytes of a KMAC key, then zeros",
}


class Unit(IntEnum):
    DMA = 1
    WIPER = 2
    CONV = 3
    KECCAK = 4
    NTT = 5
    SAMPLER = 6
    FIRST_ADDED = 7


UNIT_MEANINGS: dict[Unit, str] = {
    Unit.DMA: "transfers, plain or through AES",
    Unit.WIPER: "wipes the on-chip memory",
    Unit.CONV: "convolution and pooling",
    Unit.KECCAK: "sponges, with transfers of their own",
    Unit.NTT: "twiddle tables and transforms",
    Unit.SAMPLER: "draws masks and errors",
    Unit.FIRST_ADDED: "this unit and those up to 15 are allotted to added engines",
}


class RecordWord(IntEnum):
    OUTCOME = 0
    CYCLES = 1
    BUS_CYCLES = 2
    FETCH_CYCLES = 3
    ENGINE_CYCLES = 4
    BUSY = 5


RECORD_WORD_MEANINGS: dict[RecordWord, str] = {
    RecordWord.OUTCOME: "of 64 bits, as each word is: status, then dispatched",
    RecordWord.CYCLES: "clocks from the doorbell to the end of the last command",
    RecordWord.BUS_CYCLES: "clocks in which the AXI master moved data",
    RecordWord.FETCH_CYCLES: "clocks in which the queue fetched a command, with no unit at work",
    RecordWord.ENGINE_CYCLES: "clocks in which a unit other than the DMA was at work",
    RecordWord.BUSY: "clocks in which unit 1 was at work; the other units follow",
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Header(Command):
    """The start of every command."""

    opcode: int = dataclasses.field(metadata=at_bits(0, 7))
    wait: int = dataclasses.field(metadata=at_bits(8, 8))

CTRL = Register("ctrl", 0x00, "read-write", {
    "start": (0, 1),
    "done": (1, 1),
    "idle": (2, 1),
    "ready": (3, 1),
    "recorded": (16, 1),
}, 1)

GIE = Register("gie", 0x04, "read-write", {
    "enable": (0, 1),
}, 1)

IER = Register("ier", 0x08, "read-write", {
    "enable": (0, 2),
}, 1)

ISR = Register("isr", 0x0c, "read-write", {
    "status": (0, 2),
}, 1)

LIST_ADDRESS = Register("list_address", 0x10, "read-write", {
    "start": (0, 32),
}, 1)

LIST_COUNT = Register("list_count", 0x14, "read-write", {
    "count": (0, 24),
}, 1)

ABORT = Register("abort", 0x18, "write-only", {
    "request": (0, 1),
}, 1)

STATUS = Register("status", 0x1c, "read-only", {
    "code": (0, 4),
    "units": (8, 16),
}, 1)

DISPATCHED = Register("dispatched", 0x20, "read-only", {
    "count": (0, 24),
}, 1)

BUS_CYCLES = Register("bus_cycles", 0x24, "read-only", {
    "count": (0, 32),
}, 1)

CYCLES_LOW = Register("cycles_low", 0x28, "read-only", {
    "count": (0, 32),
}, 1)

CYCLES_HIGH = Register("cycles_high", 0x2c, "read-only", {
    "count": (0, 16),
}, 1)

FORMAT = Register("format", 0x30, "read-only", {
    "version": (0, 8),
}, 1)
FORMAT_VERSION = 3

DESCRIPTION_INDEX = Register("description_index", 0x34, "read-write", {
    "word": (0, 7),
}, 1)

DESCRIPTION = Register("description", 0x38, "read-only", {
    "text": (0, 32),
}, 1)

RECORD_ADDRESS = Register("record_address", 0x3c, "read-write", {
    "start": (0, 32),
}, 1)

DOORBELL = Register("doorbell", 0x40, "write-only", {
    "count": (0, 6),
    "first": (6, 26),
}, 1)

KEY_DATA = Register("key_data", 0x80, "write-only", {
    "word": (0, 32),
}, 8)

KEY_COMMIT = Register("key_commit", 0xa0, "write-only", {
    "slot": (0, 2),
    "kind": (8, 3),
}, 1)
