"""The streaming blocks: each module here declares one, as BLOCK."""

import importlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass

from ...layouts.base import Register
from ..block import Block, Core
from ..boards import DEFAULT_BOARD, read_board
from ..overlays import Design


@dataclass(frozen=True)
class BlockDesign:
    """A block at one size."""

    name: str
    block: Block
    parameters: dict[str, int]
    in_bits: int
    out_bits: int
    registers: tuple[Register, ...]
    initial: Mapping[Register, int]  # of its settings
    design: Design  # what the flows take


def block_names() -> list[str]:
    found = (module.name for module in pkgutil.iter_modules(__path__))
    return sorted(name.replace("_", "-") for name in found if not name.startswith("_"))


def declaration(name: str) -> Block:
    if name not in block_names():
        raise ValueError(f"unknown block {name!r}; the blocks are {', '.join(block_names())}")
    block: Block = importlib.import_module(f".{name.replace('-', '_')}", __name__).BLOCK
    return block


def configure_block(name: str, board: str = DEFAULT_BOARD, /, **overrides: int) -> BlockDesign:
    """The board only says for which family to count resources, and for which part to package."""
    block = declaration(name)
    for key, value in overrides.items():
        if key not in block.parameters:
            raise ValueError(f"{name} has no parameter {key!r}, only {', '.join(block.parameters)}")
        if value not in block.parameters[key].allowed:
            raise ValueError(f"{key} must be {block.parameters[key].choices}, not {value}")
    parameters = {key: it.default for key, it in block.parameters.items()} | overrides
    block.wire(core := Core(parameters))
    design = Design(name, read_board(board), (), parameters, 0, core.net)
    ports = core.in_bits, core.out_bits, (*core.registers,), core.initial
    return BlockDesign(name, block, parameters, *ports, design)
