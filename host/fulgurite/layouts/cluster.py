"""Generated from hls/cluster/layout.rdl by fulgurite.layouts.generate."""

# fmt: off
from enum import IntEnum

from .base import Register


class Region(IntEnum):
    EVENTS = 2147487744
    SCRATCHPAD = 2148532224


REGION_MEANINGS: dict[Region, str] = {
    Region.EVENTS: "these registers",
    Region.SCRATCHPAD: "the engines' scratchpad, uncached",
}


class LockUse(IntEnum):
    FIRST_RESERVED = 4
    QUEUE = 5
    LIBRARY = 6
    PLATFORM = 7


LOCK_USE_MEANINGS: dict[LockUse, str] = {
    LockUse.FIRST_RESERVED: "the locks below are the program's",
    LockUse.QUEUE: "keeps the words of a command together",
    LockUse.LIBRARY: "guards the C library's own state",
    LockUse.PLATFORM: "for lists and keys: granted once the queue is empty, which then waits",
}

CORE = Register("core", 0x00, "read-only", {
    "index": (0, 2),
}, 1)

ENTRY = Register("entry", 0x04, "write-only", {
    "at": (0, 32),
}, 1)

TEAM = Register("team", 0x08, "write-only", {
    "last": (0, 2),
}, 1)

STACK_FLOOR = Register("stack_floor", 0x0c, "write-only", {
    "page": (8, 11),
}, 1)

SEND = Register("send", 0x10, "write-only", {
    "core": (0, 2),
}, 1)

UNLOCK = Register("unlock", 0x14, "write-only", {
    "lock": (0, 3),
}, 1)

COMMAND = Register("command", 0x18, "write-only", {
    "word": (0, 32),
}, 1)

CACHE = Register("cache", 0x1c, "read-only", {
    "stale": (0, 1),
}, 1)

BARRIER = Register("barrier", 0x20, "read-only", {
    "stale": (0, 1),
}, 1)

WORK = Register("work", 0x24, "read-only", {
    "stale": (0, 1),
}, 1)

ROOM = Register("room", 0x28, "read-only", {
    "stale": (0, 1),
}, 1)

DRAINED = Register("drained", 0x2c, "read-only", {
    "stale": (0, 1),
}, 1)

PROGRESS = Register("progress", 0x30, "read-only", {
    "stale": (0, 1),
}, 1)

SIGNALLED = Register("signalled", 0x40, "read-only", {
    "stale": (0, 1),
}, 4)

LOCK = Register("lock", 0x60, "read-only", {
    "stale": (0, 1),
}, 8)

FINISHED = Register("finished", 0x80, "read-only", {
    "count": (0, 28),
}, 16)
