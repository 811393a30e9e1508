"""Generated from hls/aes/layout.rdl by fulgurite.layouts.generate."""

# fmt: off
import dataclasses

from .base import Command, at_bits


@dataclasses.dataclass(frozen=True, kw_only=True)
class Ecb(Command):
    """Turns each block alone. A row is a multiple of 16 bytes."""

    OPCODE = 0x09
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    source: int = dataclasses.field(metadata=at_bits(32, 32))
    destination: int = dataclasses.field(metadata=at_bits(64, 32))
    row_bytes: int = dataclasses.field(metadata=at_bits(96, 26))
    rows: int = dataclasses.field(default=1, metadata=at_bits(128, 24))
    source_stride: int = dataclasses.field(default=0, metadata=at_bits(160, 32))
    destination_stride: int = dataclasses.field(default=0, metadata=at_bits(192, 32))
    decrypt: int = dataclasses.field(default=0, metadata=at_bits(256, 1))
    key_slot: int = dataclasses.field(metadata=at_bits(264, 2))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Ctr(Command):
    """Adds the counter's key stream. Each row starts with a new block of it."""

    OPCODE = 0x0a
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    source: int = dataclasses.field(metadata=at_bits(32, 32))
    destination: int = dataclasses.field(metadata=at_bits(64, 32))
    row_bytes: int = dataclasses.field(metadata=at_bits(96, 26))
    rows: int = dataclasses.field(default=1, metadata=at_bits(128, 24))
    source_stride: int = dataclasses.field(default=0, metadata=at_bits(160, 32))
    destination_stride: int = dataclasses.field(default=0, metadata=at_bits(192, 32))
    key_slot: int = dataclasses.field(metadata=at_bits(264, 2))
    counter: int = dataclasses.field(metadata=at_bits(320, 128))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Xts(Command):
    """XTS-AES with ciphertext stealing. A row is one unit of 16 bytes to 16 MiB + 15."""

    OPCODE = 0x0b
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    source: int = dataclasses.field(metadata=at_bits(32, 32))
    destination: int = dataclasses.field(metadata=at_bits(64, 32))
    row_bytes: int = dataclasses.field(metadata=at_bits(96, 26))
    rows: int = dataclasses.field(default=1, metadata=at_bits(128, 24))
    source_stride: int = dataclasses.field(default=0, metadata=at_bits(160, 32))
    destination_stride: int = dataclasses.field(default=0, metadata=at_bits(192, 32))
    decrypt: int = dataclasses.field(default=0, metadata=at_bits(256, 1))
    key_slot: int = dataclasses.field(metadata=at_bits(264, 2))
    tweak_slot: int = dataclasses.field(metadata=at_bits(272, 2))
    tweak_step: int = dataclasses.field(default=1, metadata=at_bits(288, 32))
    tweak: int = dataclasses.field(metadata=at_bits(320, 128))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Xex(Command):
    """XTS with one key for data and tweaks, whose masks therefore start at α¹."""

    OPCODE = 0x0c
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    source: int = dataclasses.field(metadata=at_bits(32, 32))
    destination: int = dataclasses.field(metadata=at_bits(64, 32))
    row_bytes: int = dataclasses.field(metadata=at_bits(96, 26))
    rows: int = dataclasses.field(default=1, metadata=at_bits(128, 24))
    source_stride: int = dataclasses.field(default=0, metadata=at_bits(160, 32))
    destination_stride: int = dataclasses.field(default=0, metadata=at_bits(192, 32))
    decrypt: int = dataclasses.field(default=0, metadata=at_bits(256, 1))
    key_slot: int = dataclasses.field(metadata=at_bits(264, 2))
    tweak_step: int = dataclasses.field(default=1, metadata=at_bits(288, 32))
    tweak: int = dataclasses.field(metadata=at_bits(320, 128))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Round(Command):
    """One round on each block, as AES-NI does it. A row is a multiple of 16 bytes."""

    OPCODE = 0x0d
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    source: int = dataclasses.field(metadata=at_bits(32, 32))
    destination: int = dataclasses.field(metadata=at_bits(64, 32))
    row_bytes: int = dataclasses.field(metadata=at_bits(96, 26))
    rows: int = dataclasses.field(default=1, metadata=at_bits(128, 24))
    source_stride: int = dataclasses.field(default=0, metadata=at_bits(160, 32))
    destination_stride: int = dataclasses.field(default=0, metadata=at_bits(192, 32))
    decrypt: int = dataclasses.field(default=0, metadata=at_bits(256, 1))
    last: int = dataclasses.field(default=0, metadata=at_bits(257, 1))
    round_key: int = dataclasses.field(metadata=at_bits(320, 128))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Gcm(Command):
    """GCM on a stream of packets, laid out as the datasheet says. Each row starts a line."""

    OPCODE = 0x0f
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    source: int = dataclasses.field(metadata=at_bits(32, 32))
    destination: int = dataclasses.field(metadata=at_bits(64, 32))
    row_bytes: int = dataclasses.field(metadata=at_bits(96, 26))
    rows: int = dataclasses.field(default=1, metadata=at_bits(128, 24))
    source_stride: int = dataclasses.field(default=0, metadata=at_bits(160, 32))
    destination_stride: int = dataclasses.field(default=0, metadata=at_bits(192, 32))
    decrypt: int = dataclasses.field(default=0, metadata=at_bits(256, 1))
    check_only: int = dataclasses.field(default=0, metadata=at_bits(257, 1))
    resume: int = dataclasses.field(default=0, metadata=at_bits(258, 1))
    key_slot: int = dataclasses.field(metadata=at_bits(264, 2))
