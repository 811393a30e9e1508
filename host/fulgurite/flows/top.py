"""Turns a netlist, or a part of one, into the top Verilog module."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..design.netlist import Instance, Netlist, Ram, ThirdParty, split_pin, within
from ..errors import BuildError
from ..sim.probe import Pin, Shapes
from ..sim.wiring import check_wiring
from .verilog import Port, cells_of, declare, identifier, instance, join_cells, module

NAME = "fulgurite"
CLOCK, RESET = "ap_clk", "ap_rst_n"
_DEEP_RAM = 1024  # words, from which a tool that is left to choose might take UltraRAM


@dataclass(frozen=True)
class Cell:
    """One Bits, or one word of a Wide."""

    path: str  # as C++ spells it, from the instance or port on
    net: str  # a Verilog expression
    width: int


@dataclass(frozen=True)
class Top:
    verilog: str
    ports: list[Port]  # but for the clock
    # In the order in which the simulator's Top::In, Top::Out and Top::Pins keep them.
    inputs: list[Cell]
    outputs: list[Cell]
    pins: list[Cell]


def _cells(path: str, net: str, pin: Pin) -> list[Cell]:
    return [
        Cell(path + (f".word[{index}]" if len(pin.cells) > 1 else ""), expression, width)
        for index, (expression, width) in enumerate(zip(cells_of(net, pin), pin.cells, strict=True))
    ]


def _ram_module(ram: Ram) -> str:
    style = "ultra" if ram.ultra else "block" if ram.depth >= _DEEP_RAM else "auto"
    sizes = f".WIDTH({ram.width}), .ADDRESS_BITS({max((ram.depth - 1).bit_length(), 1)})"
    return f'fulgurite_ram #({sizes}, .STYLE("{style}"))'


class _Builder:
    """Only the instances in `kept` exist. A wire to any other becomes a port."""

    def __init__(self, kept: list[Instance], shapes: Shapes) -> None:
        self.shapes = {item.name: shapes[item.cpp_type] for item in kept}
        self.ports = {RESET: Port("input", RESET, 1)}
        self.declarations: list[str] = []
        self.assignments: dict[str, str] = {}
        self.drivers: dict[str, str] = {}  # of input cells, by path
        self.sources: list[Cell] = []
        self.sinks: list[Cell] = []
        for name, shape in self.shapes.items():
            for pin in shape.outputs:
                net = self.net(name, pin)
                self.declarations.append(f"{declare('wire', net, pin.width)};")
                self.sources += _cells(f"{name}.{pin.name}", net, pin)
            for pin in shape.inputs:
                self.sinks += _cells(f"{name}.{pin.name}", "", pin)

    @staticmethod
    def net(name: str, pin: Pin) -> str:
        return f"{name}__{identifier(pin.name)}"

    def has(self, pin: str) -> bool:
        return split_pin(pin)[0] in self.shapes

    def find(self, cells: list[Cell], bundle: str) -> list[Cell]:
        return [cell for cell in cells if within(cell.path, bundle)]

    def drive(self, sinks: list[Cell], nets: list[str]) -> None:
        for sink, net in zip(sinks, nets, strict=True):
            if self.drivers.setdefault(sink.path, net) != net:
                raise BuildError(f"{sink.path} is driven twice")

    def cut(self, direction: str, path: str, width: int) -> str:
        name = identifier("cut", path)
        self.ports[name] = Port(direction, name, width)
        return name

    def wire(self, source: str, sink: str) -> None:
        sources = self.find(self.sources, source) if self.has(source) else []
        sinks = self.find(self.sinks, sink) if self.has(sink) else []
        if not sinks:
            for cell in sources:
                self.assignments[self.cut("output", cell.path, cell.width)] = cell.net
        elif not sources:
            nets = [self.cut("input", source + c.path.removeprefix(sink), c.width) for c in sinks]
            self.drive(sinks, nets)
        elif [cell.width for cell in sources] != [cell.width for cell in sinks]:
            raise BuildError(f"{source} and {sink} are wired together but differ in width")
        else:
            self.drive(sinks, [cell.net for cell in sources])

    def port(self, direction: str, port: str, bundle: str) -> list[Cell]:
        """One of the IP's own ports: each pin of the bundle becomes `<port>_<member>`."""
        name, member = split_pin(bundle)
        shape = self.shapes[name]
        cells = []
        for pin in shape.inputs if direction == "input" else shape.outputs:
            if within(pin.name, member):
                path = port + pin.name.removeprefix(member)
                net = identifier(path)
                self.ports[net] = Port(direction, net, pin.width)
                cells += _cells(path, net, pin)
                if direction == "output":
                    self.assignments[net] = self.net(name, pin)
        if direction == "input":
            self.drive(self.find(self.sinks, bundle), [cell.net for cell in cells])
        return cells

    def instance(self, item: Instance, shells: Mapping[str, str]) -> str:
        connections = {"clock": CLOCK}
        if isinstance(item, Ram):
            kind = _ram_module(item)
        elif isinstance(item, ThirdParty):
            kind = item.module
        else:
            kind, connections["reset"] = shells[item.cpp_type], f"!{RESET}"
            if item.clear and self.has(item.clear):
                connections["reset"] += f" || {self.find(self.sources, item.clear)[0].net}"
            elif item.clear:
                connections["reset"] += f" || {self.cut('input', item.clear, 1)}"
        for pin in self.shapes[item.name].inputs:
            cells = _cells(f"{item.name}.{pin.name}", "", pin)
            nets = [self.drivers.get(cell.path, f"{cell.width}'d0") for cell in cells]
            connections[identifier("in", pin.name)] = join_cells(nets)
        for pin in self.shapes[item.name].outputs:
            connections[identifier("out", pin.name)] = self.net(item.name, pin)
        if isinstance(item, ThirdParty):
            connections = {item.clock: CLOCK} | {
                port: connections[identifier(pin)] if pin else "1'b0" for port, pin in item.ports
            }
        return instance(kind, f"u_{item.name}", connections)


def build_top(net: Netlist, kept: list[Instance], shapes: Shapes, shells: Mapping[str, str]) -> Top:
    """`shells` gives the Verilog module of each C++ type."""
    check_wiring(net, shapes)
    top = _Builder(kept, shapes)
    outside: dict[str, list[Cell]] = {"input": [], "output": []}
    for direction, ports in (("input", net.inputs), ("output", net.outputs)):
        for port, bundle in ports.items():
            if top.has(bundle):
                outside[direction] += top.port(direction, port, bundle)
    for wire in net.wires:
        top.wire(wire.source, wire.sink)
    for item in net.instances.values():
        if item.clear and item not in kept and top.has(item.clear):
            top.wire(item.clear, f"{item.name}.reset")

    body = [
        *top.declarations,
        *(top.instance(item, shells) for item in kept),
        *(f"assign {port} = {source};" for port, source in top.assignments.items()),
    ]
    listed = list(top.ports.values())
    verilog = module("Generated from the netlist.", NAME, [Port("input", CLOCK, 1), *listed], body)
    return Top(verilog, listed, outside["input"], outside["output"], top.sources)
