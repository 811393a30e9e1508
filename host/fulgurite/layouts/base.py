"""What the generated layouts are built from."""

import operator
from collections.abc import Mapping
from dataclasses import Field, dataclass, field
from typing import ClassVar

Fields = dict[str, tuple[int, int]]  # name: (lowest bit, width)


def _place(owner: str, name: str, position: tuple[int, int], value: int) -> int:
    low, width = position
    number = operator.index(value)
    if not 0 <= number < 1 << width:
        raise ValueError(f"{owner}.{name} must fit {width} bits")
    return number << low


@dataclass(frozen=True)
class Register:
    name: str
    offset: int
    access: str
    fields: Fields = field(hash=False)
    count: int = 1

    def pack(self, **values: int) -> int:
        return sum(_place(self.name, key, self.fields[key], value) for key, value in values.items())

    def unpack(self, word: int, name: str) -> int:
        low, width = self.fields[name]
        return (word >> low) & ((1 << width) - 1)


def at_bits(low: int, width: int) -> dict[str, tuple[int, int]]:
    """Where a command's field lies, as its metadata."""
    return {"bits": (low, width)}


class Command:
    OPCODE: ClassVar[int]
    FIELDS: ClassVar[Fields] = {}
    ENGINE: ClassVar[str] = ""  # an added engine, whose OPCODE lacks the unit

    def __init_subclass__(cls) -> None:
        declared = vars(cls).items()
        if own := {name: it.metadata["bits"] for name, it in declared if isinstance(it, Field)}:
            cls.FIELDS = own

    @classmethod
    def opcode_in(cls, units: Mapping[str, int]) -> int:
        """`units` are those that an overlay has allotted to its engines."""
        if cls.ENGINE and cls.ENGINE not in units:
            raise ValueError(
                f"{cls.__name__} needs a list from `runner.command_list()`, "
                f"of an overlay with the engine {cls.ENGINE}"
            )
        return cls.OPCODE | units[cls.ENGINE] << 3 if cls.ENGINE else cls.OPCODE

    @classmethod
    def unit(cls) -> int:
        return cls.OPCODE >> 3

    def pack(self) -> int:
        """The command's bits, without its header."""
        packed = 0
        for name, (low, width) in self.FIELDS.items():  # inline, as a network packs a million
            number = operator.index(getattr(self, name))
            if number >> width:
                raise ValueError(f"{type(self).__name__}.{name} must fit {width} bits")
            packed |= number << low
        return packed
