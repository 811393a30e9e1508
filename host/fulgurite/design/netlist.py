"""Modules and the wires between them: written once, for the simulator and the RTL both.

A pin is named `instance.member`, with the member spelt as in C++: `switch.bank_read[2]`.
A wire joins a whole bundle of one module's `Out` to a bundle of the same type in another's `In`.
"""

import importlib
from dataclasses import dataclass, field
from pathlib import Path

from .._util.cache import fingerprint
from ..errors import MissingToolError

_GET_EXTRA = "pip install 'fulgurite[riscv]'"


@dataclass(frozen=True)
class Module:
    name: str
    group: str  # "platform", the engine that it belongs to, or a part of one: "riscv.cpu"
    header: str  # below hls/, or the whole path of an added engine's
    cpp_type: str  # within namespace fulgurite
    clear: str | None  # an output pin that holds this module in reset


@dataclass(frozen=True)
class Ram:
    """Our one kind of instance that is Verilog in the RTL; see hls/common/ram.hpp."""

    name: str
    group: str
    width: int
    depth: int
    ultra: bool = False  # in UltraRAM, whose blocks are 4,096 words of 64 bits

    header = "common/ram.hpp"
    clear = None

    @property
    def cpp_type(self) -> str:
        return f"Ram<{self.width}, {self.depth}>"


@dataclass(frozen=True)
class ThirdParty:
    """Verilog from a Python package. Its outputs, too, must depend on its registers alone."""

    name: str
    group: str
    header: str  # declares its pins, and the class that runs it natively
    cpp_type: str
    binding: str  # below host/sim: defines that class on Yosys's C++ of the Verilog
    package: str
    file: str
    fingerprint: str  # of that file
    module: str
    clock: str
    ports: tuple[tuple[str, str | None], ...]  # each with its pin, `in.x` or `out.x`, or tied low

    clear = None

    def verilog(self) -> Path:
        path = package_folder(self.package) / self.file
        if not path.is_file() or fingerprint([path]) != self.fingerprint:
            raise MissingToolError(f"{self.package} is another release than we need: {_GET_EXTRA}")
        return path


Instance = Module | Ram | ThirdParty


def package_folder(name: str) -> Path:
    """Of a package in the extra `riscv`."""
    try:
        return Path(importlib.import_module(name).__path__[0])
    except ImportError:
        raise MissingToolError(f"the RISC-V core needs the package {name}: {_GET_EXTRA}") from None


@dataclass(frozen=True)
class Wire:
    source: str
    sink: str


@dataclass
class Netlist:
    """Every input is driven by a wire, or tied off."""

    instances: dict[str, Instance] = field(default_factory=dict)
    wires: list[Wire] = field(default_factory=list)
    tied_off: list[str] = field(default_factory=list)
    # The IP's own ports, by name. A bundle's pins become `<name>_<member>` in Verilog.
    inputs: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)

    def module(
        self, name: str, header: str, cpp_type: str, *, group: str, clear: str | None
    ) -> None:
        self._add(Module(name, group, header, cpp_type, clear))

    def ram(self, name: str, *, width: int, depth: int, group: str, ultra: bool = False) -> None:
        self._add(Ram(name, group, width, depth, ultra))

    def third_party(self, instance: ThirdParty) -> None:
        self._add(instance)

    def wrap(
        self, name: str, header: str, cpp_type: str, *, member: str, clear: str | None = None
    ) -> None:
        """Replaces a module by one that holds it, and has all its pins below `member`."""

        def moved(pin: str) -> str:
            instance, rest = split_pin(pin)
            return f"{name}.{member}.{rest}" if instance == name else pin

        self.instances[name] = Module(name, self.instances[name].group, header, cpp_type, clear)
        self.wires = [Wire(moved(wire.source), moved(wire.sink)) for wire in self.wires]
        self.tied_off = list(map(moved, self.tied_off))
        for ports in (self.inputs, self.outputs):
            ports.update({port: moved(pin) for port, pin in ports.items()})

    def wire(self, source: str, *sinks: str) -> None:
        for sink in sinks:
            if self.is_driven(sink):
                raise ValueError(f"{sink} is driven twice")
            self.wires.append(Wire(source, sink))

    def is_driven(self, sink: str) -> bool:
        return any(wire.sink == sink for wire in self.wires)

    def cut(self, source: str) -> list[str]:
        """Removes the wires from an output, and gives their sinks."""
        sinks = [wire.sink for wire in self.wires if wire.source == source]
        self.wires = [wire for wire in self.wires if wire.source != source]
        return sinks

    def tie_off(self, *sinks: str) -> None:
        """Holds at zero whatever no wire drives of these input pins or bundles."""
        self.tied_off += sinks

    def stream(self, source: str, sink: str) -> None:
        """Wires a Stream forwards and its `_ready` backwards."""
        self.wire(source, sink)
        self.wire(f"{sink}_ready", f"{source}_ready")

    def _add(self, instance: Instance) -> None:
        if instance.name in self.instances:
            raise ValueError(f"two instances are named {instance.name}")
        self.instances[instance.name] = instance


def split_pin(pin: str) -> tuple[str, str]:
    """Gives the instance and the member."""
    instance, _, member = pin.partition(".")
    return instance, member


def within(pin: str, bundle: str) -> bool:
    # A Wide of one word is a single cell, which `.word[0]` names as well.
    return f"{pin}.word[0].".startswith((f"{bundle}.", f"{bundle}["))
