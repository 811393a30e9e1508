"""A block's RTL as one Verilog file, whose modules clash with those of no other block."""

import re
from dataclasses import dataclass

from ...design.blocks import BlockDesign
from ..rtl import Rtl
from ..top import CLOCK, NAME
from ..verilog import Port

_LONGEST_NAME = 40  # Vivado puts it in paths, which Windows keeps short


@dataclass(frozen=True)
class Module:
    name: str
    verilog: str
    ports: tuple[Port, ...]


def name_of(block: BlockDesign, label: str | None = None) -> str:
    """The prefix keeps a label clear of Verilog's keywords, and of the user's own modules."""
    label = block.name.replace("-", "_") if label is None else label
    if not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", label) or len(label) > _LONGEST_NAME:
        raise ValueError(
            f"a name has up to {_LONGEST_NAME} lower-case letters and digits, with single "
            f"underscores between them, unlike {label!r}"
        )
    return f"{NAME}_{label}"


def as_module(block: BlockDesign, rtl: Rtl, name: str) -> Module:
    text = "\n".join(rtl.files().values())
    parts = re.findall(r"^module (\w+)", text, re.MULTILINE)
    # No name has two underscores in a row, so no other block's part can be called the same.
    names = {part: f"{name}__{part.removeprefix(f'{NAME}_')}" for part in parts} | {NAME: name}
    text = re.sub(r"(?<![\w:])\w+(?![\w:])", lambda word: names.get(word[0], word[0]), text)
    sizes = ", ".join(f"{key}={value}" for key, value in block.parameters.items())
    head = f"// {name}: Fulgurite's block {block.name}, with {sizes}.\n`timescale 1ns / 1ps\n\n"
    return Module(name, head + text, (Port("input", CLOCK, 1), *rtl.top.ports))
