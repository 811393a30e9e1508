"""Generated from hls/riscv/layout.rdl by fulgurite.layouts.generate."""

# fmt: off
from enum import IntEnum

from .base import Register


class Region(IntEnum):
    MEMORY = 524288
    REGISTERS = 2147483648
    COPROCESSOR = 2147484160


REGION_MEANINGS: dict[Region, str] = {
    Region.MEMORY: "local memory, cached",
    Region.REGISTERS: "the platform's registers, and these",
    Region.COPROCESSOR: "8 bytes for each function: its two operands",
}


class Ending(IntEnum):
    NONE = 0
    EXIT = 1
    TRAP = 2
    LIMIT = 3
    STOPPED = 4
    BAD_FETCH = 5
    BAD_LOAD = 6
    BAD_STORE = 7
    BUS_ERROR = 8
    STACK_OVERFLOW = 9
    BAD_COMMAND = 10
    DEADLOCK = 11


ENDING_MEANINGS: dict[Ending, str] = {
    Ending.NONE: "",
    Ending.EXIT: "the program ended",
    Ending.TRAP: "the program reported a trap",
    Ending.LIMIT: "the cycle limit was reached",
    Ending.STOPPED: "the host stopped the program",
    Ending.BAD_FETCH: "instruction access fault",
    Ending.BAD_LOAD: "load access fault",
    Ending.BAD_STORE: "store access fault",
    Ending.BUS_ERROR: "AXI error from the memory",
    Ending.STACK_OVERFLOW: "stack overflow",
    Ending.BAD_COMMAND: "a queued command failed",
    Ending.DEADLOCK: "every core sleeps, and nothing can wake one",
}


class Operation(IntEnum):
    WAIT = 0
    KEY = 1
    EXPAND = 2
    BEGIN = 3
    PUT = 4
    GET = 5
    FETCH = 6
    STORE = 7
    PERMUTE = 8
    SEED = 9
    FETCH_SEEDED = 10


OPERATION_MEANINGS: dict[Operation, str] = {
    Operation.WAIT: "ends when the last result has been stored",
    Operation.KEY: "takes the next 8 bytes of a key",
    Operation.EXPAND: "makes the round keys of a key_kind, and keeps a ticket that names them",
    Operation.BEGIN: "drops the last job, opens the one named, and gives the ticket",
    Operation.PUT: "takes the job's next 8 bytes; at most two blocks may await `get`",
    Operation.GET: "gives the next 4 bytes of the result",
    Operation.FETCH: "`begin`, then reads local memory: address, bytes; a bad address gives 0",
    Operation.STORE: "has the results of AES written to local memory: address",
    Operation.PERMUTE: "ends a block of the sponge with Keccak-f[1600]",
    Operation.SEED: "after `begin`: takes the next 8 bytes of the first mask or counter",
    Operation.FETCH_SEEDED: "`fetch` in XTS or CTR, from the seed, which any other job zeroes",
}


class Flag(IntEnum):
    ATOMIC = 64


FLAG_MEANINGS: dict[Flag, str] = {
    Flag.ATOMIC: "in a custom instruction: no timer interrupt until the next one without it",
}


class Job(IntEnum):
    ENCRYPT = 0
    DECRYPT = 1
    SPONGE = 2
    COUNT = 3


JOB_MEANINGS: dict[Job, str] = {
    Job.ENCRYPT: "",
    Job.DECRYPT: "",
    Job.SPONGE: "input is added to the state lane by lane; `get` empties it",
    Job.COUNT: "for `fetch_seeded`: CTR, with a counter that wraps in its last 4 bytes",
}

CORE_CONTROL = Register("core_control", 0x100, "write-only", {
    "start": (0, 1),
    "stop": (1, 1),
}, 1)

CORE_STATUS = Register("core_status", 0x104, "read-only", {
    "busy": (0, 1),
    "ending": (4, 4),
    "core": (8, 2),
    "printed": (16, 12),
}, 1)

CORE_FEATURES = Register("core_features", 0x108, "read-only", {
    "aes": (0, 2),
    "keccak": (2, 1),
    "couplings": (4, 3),
    "cores": (8, 3),
    "memory_kib": (16, 10),
}, 1)

CONSOLE = Register("console", 0x10c, "read-write", {
    "character": (0, 8),
    "received": (8, 1),
}, 1)

LOAD_ADDRESS = Register("load_address", 0x110, "write-only", {
    "at": (0, 32),
}, 1)

LOAD_DATA = Register("load_data", 0x114, "write-only", {
    "word": (0, 32),
}, 1)

WINDOW_FIRST = Register("window_first", 0x118, "write-only", {
    "page": (12, 19),
}, 1)

WINDOW_LAST = Register("window_last", 0x11c, "write-only", {
    "page": (12, 19),
}, 1)

LIMIT_LOW = Register("limit_low", 0x120, "write-only", {
    "count": (0, 32),
}, 1)

LIMIT_HIGH = Register("limit_high", 0x124, "write-only", {
    "count": (0, 16),
}, 1)

CORE_CYCLES_LOW = Register("core_cycles_low", 0x128, "read-only", {
    "count": (0, 32),
}, 1)

CORE_CYCLES_HIGH = Register("core_cycles_high", 0x12c, "read-only", {
    "count": (0, 16),
}, 1)

EXIT_CODE = Register("exit_code", 0x130, "read-write", {
    "code": (0, 32),
}, 1)

TRAP_CAUSE = Register("trap_cause", 0x134, "read-write", {
    "cause": (0, 32),
}, 1)

TRAP_PC = Register("trap_pc", 0x138, "read-write", {
    "at": (0, 32),
}, 1)

TRAP_VALUE = Register("trap_value", 0x13c, "read-write", {
    "value": (0, 32),
}, 1)

TIMER = Register("timer", 0x140, "write-only", {
    "count": (0, 32),
}, 1)

CONSOLE_INPUT = Register("console_input", 0x144, "read-write", {
    "unread": (0, 12),
    "interrupts": (16, 1),
}, 1)
