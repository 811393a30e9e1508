"""A streaming block's one declaration, from which its Verilog, tests and datasheet all follow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..layouts import ip
from ..layouts.base import Register
from .netlist import Netlist

GROUP = "block"
_WORD_BYTES = 4
_COMMON = (ip.STATUS, ip.ERRORS, ip.PACKETS, ip.BAD_PACKETS)


@dataclass(frozen=True)
class Parameter:
    default: int
    allowed: Sequence[int]  # a range, or each value
    meaning: str

    @property
    def choices(self) -> str:
        if isinstance(self.allowed, range) and len(self.allowed) > 2:
            step = f" in steps of {self.allowed.step}" * (self.allowed.step != 1)
            return f"{self.allowed[0]} to {self.allowed[-1]}{step}"
        *others, last = map(str, self.allowed)
        return f"{', '.join(others)} or {last}" if others else last


@dataclass
class Core:
    """What a block's `wire` fills. hls/ip/shell.hpp describes the pins of the instance `shell`."""

    parameters: Mapping[str, int]
    net: Netlist = field(default_factory=Netlist)
    registers: list[Register] = field(default_factory=lambda: [*_COMMON])
    initial: Mapping[Register, int] = field(default_factory=dict)
    in_bits: int = 0
    out_bits: int = 0
    _first_setting: int = 0

    def shell(self, in_bits: int, out_bits: int, settings: Mapping[Register, int]) -> None:
        """`settings` are registers of hls/ip/layout.rdl, each with its value after a reset."""
        self.in_bits, self.out_bits, self.initial = in_bits, out_bits, settings
        self.registers += settings
        initial = {
            register.offset + _WORD_BYTES * index: value
            for register, value in settings.items()
            for index in range(register.count)
        } or {ip.DIRECTION.offset: 0}  # C++ has no empty bundle of pins
        self._first_setting = min(initial)
        offsets = range(min(initial), max(initial) + 1, _WORD_BYTES)
        sizes = [in_bits, out_bits, min(initial), *(initial.get(at, 0) for at in offsets)]
        kind = f"ip::Shell<{', '.join(map(str, sizes))}>"
        self.module("shell", "ip/shell.hpp", kind, restarts=False)
        for ports in (self.net.inputs, self.net.outputs):
            ports.update(s_axi_control="shell.control", s_axis="shell.input", m_axis="shell.output")
        self.net.outputs["error"] = "shell.error"
        self.net.tie_off("shell.absorbed", "shell.problems", "shell.refusal")

    def setting(self, register: Register, index: int = 0) -> str:
        """The pin that shows one of its words."""
        return f"shell.settings[{(register.offset - self._first_setting) // _WORD_BYTES + index}]"

    def module(self, name: str, header: str, cpp_type: str, *, restarts: bool = True) -> None:
        """`header` is below hls/. A module that `restarts` is reset whenever a setting changes."""
        clear = "shell.restart" if restarts else None
        self.net.module(name, header, cpp_type, group=GROUP, clear=clear)

    def ram(self, name: str, *, width: int, depth: int) -> None:
        self.net.ram(name, width=width, depth=depth, group=GROUP)


@dataclass(frozen=True, kw_only=True)
class Block:
    """Declares a block that `fulgurite ip` can write.

    Attributes:
        summary: What it does, in a line.
        wire: Adds its modules to a `Core`. It raises ValueError for sizes that do not go together.
        packets: Markdown for its datasheet, from its parameters: what goes in and what comes out.
        checks: "module:name" of its `fulgurite.verify.blocks.BlockChecks`.
    """

    summary: str
    parameters: Mapping[str, Parameter]
    wire: Callable[[Core], None]
    packets: Callable[[Mapping[str, int]], str]
    checks: Any
