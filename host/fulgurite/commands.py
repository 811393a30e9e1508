"""Command lists: what the host writes to memory before it rings the doorbell."""

import dataclasses
import functools
import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from ._util.timing import COMMANDS, listeners
from .layouts.base import Command
from .layouts.platform import Header

COMMAND_BYTES = 64


@dataclass(frozen=True)
class Event:
    """The end of one command."""

    unit: int
    index: int


@dataclass(frozen=True)
class Variable:
    """A field's value that is given only when the list runs, plus a constant."""

    name: str
    offset: int = 0

    __array_ufunc__ = None  # NumPy's integers then leave the sum to us

    def __add__(self, offset: int) -> "Variable":
        return Variable(self.name, self.offset + operator.index(offset))

    __radd__ = __add__

    def __sub__(self, offset: int) -> "Variable":
        return self + -operator.index(offset)


def variable(name: str) -> int:
    """Stands for an integer in any field of a command. Integers may be added and subtracted."""
    return cast(int, Variable(name))


class Site(NamedTuple):
    """Where a list uses a variable."""

    variable: Variable
    command: int
    low: int
    width: int


@functools.cache
def _header(opcode: int, awaited: int) -> int:
    upper, lower = divmod(awaited, 1 << 8)  # bit 0 stands for all of the upper units
    return Header(opcode=opcode, wait=lower | bool(upper)).pack()


class CommandList:
    """Commands start in order, each when its unit is free and the events that it names are past.

    Units run at the same time. A command that waits holds up those behind it. For the
    commands of an added engine, take the list from `runner.command_list()`.
    """

    def __init__(self, units: Mapping[str, int] | None = None) -> None:
        self._units = units or {}
        self._encoded = bytearray()
        self._latest: dict[int, Event] = {}
        self.sites: list[Site] = []

    def add(self, command: Command, after: Iterable[Event | None] = ()) -> Event:
        """Appends a command that starts once those events are past, and gives its own end."""
        # A unit runs one command at a time, so only its latest can still be unfinished.
        units = {event.unit for event in after if event and self._latest[event.unit] == event}
        opcode = command.opcode_in(self._units)
        header = _header(opcode, sum(1 << unit for unit in units))
        try:
            packed = command.pack()
        except TypeError:
            packed = self._pack_around_variables(command)
        event = self._latest[opcode >> 3] = Event(opcode >> 3, len(self))
        self._encoded += (header | packed).to_bytes(COMMAND_BYTES, "little")
        for listener in listeners:
            listener.count(COMMANDS, 1)
        return event

    def everything(self) -> list[Event]:
        """The events after which all commands so far have ended."""
        return list(self._latest.values())

    def _pack_around_variables(self, command: Any) -> int:
        found = {name: it for name, it in vars(command).items() if isinstance(it, Variable)}
        packed: int = dataclasses.replace(command, **dict.fromkeys(found, 0)).pack()
        self.sites += (Site(it, len(self), *command.FIELDS[name]) for name, it in found.items())
        return packed

    def __len__(self) -> int:
        return len(self._encoded) // COMMAND_BYTES

    def __bytes__(self) -> bytes:
        return bytes(self._encoded)
