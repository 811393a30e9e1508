"""Generated from hls/ip/layout.rdl by fulgurite.layouts.generate."""

# fmt: off

from .base import Register

STATUS = Register("status", 0x00, "read-only", {
    "idle": (0, 1),
    "pending": (1, 1),
}, 1)

ERRORS = Register("errors", 0x04, "read-write", {
    "length": (0, 1),
    "keep": (1, 1),
    "key": (2, 1),
    "settings": (3, 1),
    "tag": (4, 1),
    "range": (5, 1),
}, 1)

PACKETS = Register("packets", 0x08, "read-only", {
    "count": (0, 32),
}, 1)

BAD_PACKETS = Register("bad_packets", 0x0c, "read-only", {
    "count": (0, 32),
}, 1)

DIRECTION = Register("direction", 0x20, "read-write", {
    "decrypt": (0, 1),
}, 1)

SECTOR_BYTES = Register("sector_bytes", 0x24, "read-write", {
    "bytes": (0, 32),
}, 1)
SECTOR_BYTES_BYTES = 4096

PACKET_SECTORS = Register("packet_sectors", 0x28, "read-write", {
    "sectors": (0, 32),
}, 1)
PACKET_SECTORS_SECTORS = 1

SECTOR_STEP = Register("sector_step", 0x2c, "read-write", {
    "step": (0, 32),
}, 1)
SECTOR_STEP_STEP = 1

FIRST_SECTOR = Register("first_sector", 0x30, "read-write", {
    "word": (0, 32),
}, 4)

LOAD_FILTERS = Register("load_filters", 0x40, "read-write", {
    "on": (0, 1),
}, 1)

HEIGHT = Register("height", 0x44, "read-write", {
    "rows": (0, 15),
}, 1)

WIDTH = Register("width", 0x48, "read-write", {
    "columns": (0, 15),
}, 1)

RELU = Register("relu", 0x4c, "read-write", {
    "on": (0, 1),
}, 1)

MODULUS = Register("modulus", 0x60, "read-write", {
    "word": (0, 32),
}, 2)

ROOT = Register("root", 0x68, "read-write", {
    "word": (0, 32),
}, 2)

INVERSE = Register("inverse", 0x70, "read-write", {
    "on": (0, 1),
}, 1)

KEY_DATA = Register("key_data", 0x80, "write-only", {
    "word": (0, 32),
}, 16)

KEY_COMMIT = Register("key_commit", 0xc0, "write-only", {
    "bytes": (0, 8),
}, 1)
