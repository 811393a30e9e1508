"""Reads a layout.rdl into the few facts that the generated files need."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from systemrdl.compiler import RDLCompiler
from systemrdl.node import RegNode
from systemrdl.rdltypes.user_enum import UserEnum

from .._util import paths

COMMAND_BITS = 512
HEADER_BITS = 16
_OPERATIONS = range(8)


@dataclass(frozen=True)
class Field:
    name: str
    low: int
    width: int
    default: int | None
    description: str


@dataclass(frozen=True)
class Record:
    """A control register, or a command."""

    name: str
    description: str
    fields: list[Field]
    offset: int
    count: int
    access: str
    opcode: int | None


@dataclass(frozen=True)
class Enumeration:
    name: str
    members: list[tuple[str, int, str]]  # name, value, description


@dataclass(frozen=True)
class Description:
    folder: str
    enumerations: list[Enumeration]
    registers: list[Record]
    commands: list[Record]
    added: bool  # not one of the library's engines


def camel_case(name: str) -> str:
    return "".join(part.capitalize() for part in name.split("_"))


def _text(node: Any) -> str:
    return " ".join((node.get_property("desc") or "").split())


def _record(node: Any) -> Record:
    fields = [
        Field(field.inst_name, field.low, field.width, field.get_property("reset"), _text(field))
        for field in node.fields()
    ]
    access = {(True, True): "read-write", (True, False): "read-only", (False, True): "write-only"}
    return Record(
        name=node.inst_name,
        description=_text(node),
        fields=fields,
        offset=node.raw_address_offset,
        count=node.array_dimensions[0] if node.is_array else 1,
        access=access[node.has_sw_readable, node.has_sw_writable],
        opcode=node.get_property("opcode"),
    )


def _check_added(path: Path, commands: list[Record]) -> None:
    opcodes = [command.opcode for command in commands]
    for command in commands:
        if command.opcode not in _OPERATIONS or opcodes.count(command.opcode) > 1:
            raise ValueError(f"{path}: {command.name} needs an opcode of its own, from 0 to 7")
        if any(field.low < HEADER_BITS for field in command.fields):
            raise ValueError(f"{path}: bits 15:0 of {command.name} belong to the queue")


def read(path: Path) -> Description:
    compiler: Any = RDLCompiler()
    compiler.compile_file(str(path), [str(paths.HLS)])
    enumerations = [
        Enumeration(name, [(item.name, item.value, item.rdl_desc or "") for item in kind])
        for name, (kind, _) in compiler.namespace.type_ns_stack[0].items()
        if isinstance(kind, type) and issubclass(kind, UserEnum)
    ]
    registers: list[Record] = []
    commands: list[Record] = []
    for node in compiler.elaborate().top.children():
        assert isinstance(node, RegNode)
        is_command = node.get_property("regwidth") == COMMAND_BITS
        (commands if is_command else registers).append(_record(node))
    if added := not path.resolve().is_relative_to(paths.HLS.resolve()):
        _check_added(path, commands)
    return Description(path.parent.name, enumerations, registers, commands, added)
