"""Generated from hls/keccak/layout.rdl by fulgurite.layouts.generate."""

# fmt: off
import dataclasses
from enum import IntEnum

from .base import Command, at_bits


class Mode(IntEnum):
    AEAD = 1
    STREAM = 2
    ISAP_K128A = 3
    ISAP_K128 = 4


MODE_MEANINGS: dict[Mode, str] = {
    Mode.AEAD: "the sponge cipher with its MAC, for `seal`, `open`, `open_masked` and `unmask`",
    Mode.STREAM: "the sponge cipher alone, for `crypt`",
    Mode.ISAP_K128A: "ISAP-K-128A, for `seal` and `open`",
    Mode.ISAP_K128: "ISAP-K-128, for `seal` and `open`",
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Sponge(Command):
    """Absorbs, pads and squeezes. The state is permuted after each whole block, in or out."""

    OPCODE = 0x20
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    wide: int = dataclasses.field(metadata=at_bits(19, 1))
    resume: int = dataclasses.field(default=0, metadata=at_bits(20, 1))
    source: int = dataclasses.field(default=0, metadata=at_bits(32, 32))
    destination: int = dataclasses.field(default=0, metadata=at_bits(64, 32))
    length: int = dataclasses.field(default=0, metadata=at_bits(96, 26))
    output_length: int = dataclasses.field(default=0, metadata=at_bits(128, 26))
    rate: int = dataclasses.field(metadata=at_bits(160, 8))
    rounds: int = dataclasses.field(metadata=at_bits(168, 5))
    suffix: int = dataclasses.field(default=0, metadata=at_bits(176, 7))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Seal(Command):
    """Encrypts in one pass. Writes the ciphertext, then a tag of 16 bytes."""

    OPCODE = 0x21
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    associated_local: int = dataclasses.field(default=0, metadata=at_bits(18, 1))
    key_slot: int = dataclasses.field(metadata=at_bits(24, 2))
    source: int = dataclasses.field(metadata=at_bits(32, 32))
    destination: int = dataclasses.field(metadata=at_bits(64, 32))
    length: int = dataclasses.field(metadata=at_bits(96, 26))
    associated: int = dataclasses.field(default=0, metadata=at_bits(192, 32))
    associated_length: int = dataclasses.field(default=0, metadata=at_bits(224, 26))
    nonce: int = dataclasses.field(metadata=at_bits(256, 128))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Open(Command):
    """Checks the tag after the ciphertext, then decrypts. A bad tag stops the list instead."""

    OPCODE = 0x22
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    associated_local: int = dataclasses.field(default=0, metadata=at_bits(18, 1))
    key_slot: int = dataclasses.field(metadata=at_bits(24, 2))
    source: int = dataclasses.field(metadata=at_bits(32, 32))
    destination: int = dataclasses.field(metadata=at_bits(64, 32))
    length: int = dataclasses.field(metadata=at_bits(96, 26))
    associated: int = dataclasses.field(default=0, metadata=at_bits(192, 32))
    associated_length: int = dataclasses.field(default=0, metadata=at_bits(224, 26))
    nonce: int = dataclasses.field(metadata=at_bits(256, 128))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Crypt(Command):
    """Adds the key stream, with no MAC."""

    OPCODE = 0x23
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    key_slot: int = dataclasses.field(metadata=at_bits(24, 2))
    source: int = dataclasses.field(metadata=at_bits(32, 32))
    destination: int = dataclasses.field(metadata=at_bits(64, 32))
    length: int = dataclasses.field(metadata=at_bits(96, 26))
    nonce: int = dataclasses.field(metadata=at_bits(256, 128))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Batch(Command):
    """As `sponge`, for many messages of one length. Their outputs follow each other."""

    OPCODE = 0x24
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    wide: int = dataclasses.field(metadata=at_bits(19, 1))
    source: int = dataclasses.field(default=0, metadata=at_bits(32, 32))
    destination: int = dataclasses.field(default=0, metadata=at_bits(64, 32))
    length: int = dataclasses.field(default=0, metadata=at_bits(96, 26))
    output_length: int = dataclasses.field(default=0, metadata=at_bits(128, 26))
    rate: int = dataclasses.field(metadata=at_bits(160, 8))
    rounds: int = dataclasses.field(metadata=at_bits(168, 5))
    suffix: int = dataclasses.field(default=0, metadata=at_bits(176, 7))
    messages: int = dataclasses.field(metadata=at_bits(192, 16))
    source_stride: int = dataclasses.field(metadata=at_bits(224, 32))


@dataclasses.dataclass(frozen=True, kw_only=True)
class OpenMasked(Command):
    """Decrypts in one pass, under a secret mask. A bad tag then stops the list."""

    OPCODE = 0x25
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    associated_local: int = dataclasses.field(default=0, metadata=at_bits(18, 1))
    key_slot: int = dataclasses.field(metadata=at_bits(24, 2))
    source: int = dataclasses.field(metadata=at_bits(32, 32))
    destination: int = dataclasses.field(metadata=at_bits(64, 32))
    length: int = dataclasses.field(metadata=at_bits(96, 26))
    associated: int = dataclasses.field(default=0, metadata=at_bits(192, 32))
    associated_length: int = dataclasses.field(default=0, metadata=at_bits(224, 26))
    nonce: int = dataclasses.field(metadata=at_bits(256, 128))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Unmask(Command):
    """Removes the mask of an `open_masked` with the same key and nonce."""

    OPCODE = 0x26
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    key_slot: int = dataclasses.field(metadata=at_bits(24, 2))
    source: int = dataclasses.field(metadata=at_bits(32, 32))
    destination: int = dataclasses.field(metadata=at_bits(64, 32))
    length: int = dataclasses.field(metadata=at_bits(96, 26))
    nonce: int = dataclasses.field(metadata=at_bits(256, 128))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Kmac(Command):
    """KMAC of the input. The associated data is all that SP 800-185 puts before the key."""

    OPCODE = 0x27
    source_local: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    destination_local: int = dataclasses.field(default=0, metadata=at_bits(17, 1))
    associated_local: int = dataclasses.field(default=0, metadata=at_bits(18, 1))
    strong: int = dataclasses.field(default=0, metadata=at_bits(21, 1))
    key_slot: int = dataclasses.field(metadata=at_bits(24, 2))
    second_slot: int = dataclasses.field(default=0, metadata=at_bits(26, 2))
    second_line: int = dataclasses.field(default=0, metadata=at_bits(28, 2))
    source: int = dataclasses.field(metadata=at_bits(32, 32))
    destination: int = dataclasses.field(metadata=at_bits(64, 32))
    length: int = dataclasses.field(metadata=at_bits(96, 26))
    output_length: int = dataclasses.field(metadata=at_bits(128, 26))
    trailer_length: int = dataclasses.field(metadata=at_bits(160, 8))
    associated: int = dataclasses.field(default=0, metadata=at_bits(192, 32))
    associated_length: int = dataclasses.field(default=0, metadata=at_bits(224, 26))
    trailer: int = dataclasses.field(metadata=at_bits(256, 32))
