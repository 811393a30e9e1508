"""Generated from hls/ckks/layout.rdl by fulgurite.layouts.generate."""

# fmt: off
import dataclasses

from .base import Command, at_bits


@dataclasses.dataclass(frozen=True, kw_only=True)
class Sample(Command):
    """Draws errors and ternary samples from SHAKE128 of a seed and a label."""

    OPCODE = 0x30
    log_degree: int = dataclasses.field(metadata=at_bits(16, 4))
    area: int = dataclasses.field(metadata=at_bits(20, 1))
    key_slot: int = dataclasses.field(metadata=at_bits(24, 2))
    label: int = dataclasses.field(metadata=at_bits(32, 32))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Expand(Command):
    """Ends at once. The next sweep reads SEAL's uniform words, times 2^(word_bits - 64)."""

    OPCODE = 0x31
    log_degree: int = dataclasses.field(metadata=at_bits(16, 4))
    key_slot: int = dataclasses.field(metadata=at_bits(24, 2))
    label: int = dataclasses.field(metadata=at_bits(32, 32))
    modulus: int = dataclasses.field(metadata=at_bits(64, 60))
    limit: int = dataclasses.field(metadata=at_bits(128, 61))
    first: int = dataclasses.field(metadata=at_bits(192, 21))
    spare: int = dataclasses.field(default=0, metadata=at_bits(224, 21))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Digest(Command):
    """A Keccak-f[1600] sponge over padded messages in the scratchpad, in words of 8 bytes."""

    OPCODE = 0x32
    rate: int = dataclasses.field(metadata=at_bits(16, 5))
    resumes: int = dataclasses.field(default=0, metadata=at_bits(24, 1))
    saves: int = dataclasses.field(default=0, metadata=at_bits(25, 1))
    messages: int = dataclasses.field(default=1, metadata=at_bits(32, 16))
    blocks: int = dataclasses.field(metadata=at_bits(48, 16))
    source: int = dataclasses.field(metadata=at_bits(64, 17))
    destination: int = dataclasses.field(metadata=at_bits(96, 17))
    output_words: int = dataclasses.field(metadata=at_bits(128, 16))
    state: int = dataclasses.field(default=0, metadata=at_bits(160, 17))
