"""Generated from layout.rdl by fulgurite.layouts.generate."""

# fmt: off
import dataclasses

from fulgurite.layouts.base import Command, at_bits


@dataclasses.dataclass(frozen=True, kw_only=True)
class Compress(Command):
    """Compresses bytes of the scratchpad into a block that ends on a byte boundary."""

    OPCODE = 0x00
    ENGINE = "deflate"
    header: int = dataclasses.field(default=0, metadata=at_bits(16, 1))
    last: int = dataclasses.field(default=1, metadata=at_bits(17, 1))
    trailer: int = dataclasses.field(default=0, metadata=at_bits(18, 1))
    source: int = dataclasses.field(metadata=at_bits(32, 20))
    destination: int = dataclasses.field(metadata=at_bits(64, 20))
    receipt: int = dataclasses.field(metadata=at_bits(96, 20))
    length: int = dataclasses.field(metadata=at_bits(128, 16))
    checksum: int = dataclasses.field(default=1, metadata=at_bits(160, 32))
