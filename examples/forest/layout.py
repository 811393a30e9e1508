"""Generated from layout.rdl by fulgurite.layouts.generate."""

# fmt: off
import dataclasses

from fulgurite.layouts.base import Command, at_bits


@dataclasses.dataclass(frozen=True, kw_only=True)
class Score(Command):
    """Walks a batch of records through a stream of trees, and writes their votes."""

    OPCODE = 0x00
    ENGINE = "forest"
    narrow: int = dataclasses.field(metadata=at_bits(16, 1))
    records: int = dataclasses.field(metadata=at_bits(32, 32))
    model: int = dataclasses.field(metadata=at_bits(64, 32))
    votes: int = dataclasses.field(metadata=at_bits(96, 32))
    model_lines: int = dataclasses.field(metadata=at_bits(128, 22))
    slots: int = dataclasses.field(metadata=at_bits(160, 9))
    column_words: int = dataclasses.field(metadata=at_bits(192, 9))
    vote_words: int = dataclasses.field(metadata=at_bits(208, 7))
    column_mask: int = dataclasses.field(metadata=at_bits(224, 10))
    class_mask: int = dataclasses.field(metadata=at_bits(240, 7))
