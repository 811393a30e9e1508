"""The wiring of what every overlay has: control, queue, keys, AXI master, DMA and scratchpad."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from ..layouts.base import Command
from ..layouts.dma import Copy
from ..layouts.platform import STATUS, Unit
from ..layouts.scratchpad import Wipe
from . import nameplate
from .engine import ClockCheck, Engine, Stage
from .netlist import Netlist
from .sharing import share_cipher_ports, share_scratchpad
from .socket import CLEAR, IDLE, Parameters, Requests, Socket

GROUP = "platform"
PARAMETERS = {"scratchpad_kib": 64, "scratchpad_uram": 0}
CLOCK_CHECK = ClockCheck(GROUP, GROUP, {"bus_bits": 64, "scratchpad_kib": 32})

UNITS = STATUS.fields["units"][1]
BANKS = 8
ROW_BYTES = 8 * BANKS
_DMA_BUFFER_LINES = 256


def banks_for(line_reads: int) -> int:
    """Most of so many reads can then be two lines apart, and still leave the DMA some banks."""
    return BANKS if line_reads <= 2 else 2 * BANKS if line_reads <= 4 else 4 * BANKS


def commands_of(engines: Iterable[Engine], parameters: Parameters) -> list[type[Command]]:
    kinds: list[type[Command]] = [Copy, Wipe]
    for engine in engines:
        optional = [added for name, added in engine.options.items() if parameters.get(name)]
        kinds += chain(engine.commands, *optional)
    return kinds


def allot_units(engines: Sequence[Engine]) -> dict[str, int]:
    """The unit of each engine that has one. An engine that rides on the DMA's has none."""
    added = [engine.name for engine in engines if engine.folder and engine.commands]
    if len(added) > (room := UNITS - Unit.FIRST_ADDED):
        raise ValueError(f"an overlay has room for {room} added engines, not {len(added)}")
    fixed = [(e.name, kind.unit()) for e in engines if not e.folder for kind in e.commands]
    units = {name: unit for name, unit in fixed if unit != Unit.DMA}
    return units | {name: unit for unit, name in enumerate(added, Unit.FIRST_ADDED)}


def build_netlist(
    parameters: Parameters, engines: Sequence[Engine], units: Mapping[str, int]
) -> tuple[Netlist, int]:
    """Also gives the size of the largest RAM that an engine keeps to itself."""
    bus_bits, scratchpad_kib = parameters["bus_bits"], parameters["scratchpad_kib"]
    if bus_bits not in (64, 128):
        raise ValueError(f"bus_bits must be 64 or 128, not {bus_bits}")
    if scratchpad_kib not in [1 << power for power in range(11)]:
        raise ValueError(f"scratchpad_kib must be a power of two to 1024, not {scratchpad_kib}")
    if (uram := parameters["scratchpad_uram"]) not in (0, 1):
        raise ValueError(f"scratchpad_uram must be 0 or 1, not {uram}")

    platform = Socket(GROUP, parameters, Netlist(), None, None, Requests())

    def plug_in(stage: Stage) -> None:
        for engine in engines:
            if engine.stage is stage:
                unit = units.get(engine.name)
                engine.wire(replace(platform, name=engine.name, unit=unit, folder=engine.folder))

    _wire_control(platform)
    _add_bus(platform)
    _add_dma(platform)
    platform.fault("scratchpad.fault")
    plug_in(Stage.DMA)
    _join_dma_to_memories(platform)
    _add_scratchpad(platform)
    share_scratchpad(platform)
    share_cipher_ports(platform)
    plug_in(Stage.MEMORIES)
    _add_control(platform, engines, units)
    plug_in(Stage.CONTROL)
    return platform.net, platform.requests.private_bytes


def _add_control(platform: Socket, engines: Sequence[Engine], units: Mapping[str, int]) -> None:
    opcodes = {kind.opcode_in(units) for kind in commands_of(engines, platform.parameters)}
    used = {opcode >> 3 for opcode in opcodes}
    upper, lower = divmod(sum(1 << opcode for opcode in opcodes), 1 << 64)
    mask, requests = sum(1 << unit for unit in used), platform.requests
    text = nameplate.encode([engine.name for engine in engines], platform.parameters)

    add = platform.module
    add("control", "control.hpp", f"platform::Control<{mask:#x}, {len(requests.faults)}>", None)
    add("keys", "key_slots.hpp", f"platform::KeySlots<{max(requests.key_ports, 1)}>", None)
    add("queue", "queue.hpp", f"platform::Queue<{lower:#x}ULL, {upper:#x}ULL>")
    add("nameplate", "nameplate.hpp", f"platform::Nameplate<{', '.join(map(hex, text))}>", None)
    platform.net.tie_off(*(f"queue.done[{unit}]" for unit in range(UNITS) if unit not in used))
    if not requests.key_ports:
        platform.net.tie_off("keys.index")


def _wire_control(platform: Socket) -> None:
    net = platform.net
    net.inputs["s_axi_control"] = net.outputs["s_axi_control"] = "control.host"
    net.outputs["interrupt"] = "control.interrupt"
    net.wire("control.idle_write", "keys.write")
    net.wire("control.description_index", "nameplate.index")
    net.wire("nameplate.text", "control.description")
    net.wire("control.list", "queue.list")
    net.wire("control.halt", "queue.halt")
    net.wire("queue.progress", "control.progress")
    platform.fault("queue.fault")


def _add_bus(platform: Socket) -> None:
    net, bus_bits = platform.net, platform.parameters["bus_bits"]
    platform.module("master", "axi_master.hpp", f"platform::AxiMaster<{bus_bits}>", IDLE)
    net.inputs["m_axi"] = net.outputs["m_axi"] = "master.bus"
    net.stream("queue.fetch", "master.fetch")
    net.wire("master.fetched", "queue.fetched")
    net.wire("control.halt", "master.halt")
    net.wire("control.record", "master.record")
    net.wire("master.write", "control.record")
    net.wire("master.halted", "control.bus_halted")
    net.wire("master.moved", "control.bus_moved")
    platform.fault("master.fault")


def _add_dma(platform: Socket) -> None:
    _add_channel(platform, "", CLEAR)
    platform.commands("reader.command", "writer.command")
    platform.net.stream("reader.plain", "writer.plain")
    platform.net.wire("writer.done", f"queue.done[{Unit.DMA:d}]")
    platform.fault("reader.fault")


def _add_channel(owner: Socket, prefix: str, clear: str) -> None:
    config = f"dma::Config<{owner.parameters['bus_bits']}>"
    for half, width in (("reader", 128), ("writer", 192)):
        name, buffer = prefix + half, f"{prefix}{half}_buffer"
        owner.module(name, f"../dma/{half}.hpp", f"dma::{half.capitalize()}<{config}>", clear)
        owner.ram(buffer, width=width, depth=_DMA_BUFFER_LINES)
        owner.net.wire(f"{name}.buffer_read", f"{buffer}.read")
        owner.net.wire(f"{name}.buffer_write", f"{buffer}.write")
        owner.net.wire(f"{buffer}.data", f"{name}.buffer_data")


def _join_dma_to_memories(platform: Socket) -> None:
    """Through arbiters, if an engine has a channel of its own."""
    net, owner = platform.net, None
    if len(owners := [name for name, _ in platform.requests.channels]) > 1:
        raise ValueError(
            f"only one engine of an overlay can have a DMA channel of its own, but "
            f"{' and '.join(owners)} each ask for one"
        )
    for name, clear in platform.requests.channels:
        owner = replace(platform, name=name)
        _add_channel(owner, f"{name}_", clear)
        net.tie_off(f"{name}_reader.cipher_ready", f"{name}_writer.cipher")

    def join(client: str, memory: str) -> None:
        net.wire(client, memory)
        net.wire(memory, client)

    for half, side in (("reader", "read"), ("writer", "write")):
        for port, memory in (("ddr", f"master.{side}"), ("local", f"scratchpad.dma_{side}")):
            client = f"{half}.{port}"
            if owner:
                arbiter = f"{port}_{side}_arbiter"
                owner.module(arbiter, "../dma/arbiter.hpp", f"dma::{side.capitalize()}Arbiter")
                join(client, f"{arbiter}.client[0]")
                join(f"{owner.name}_{client}", f"{arbiter}.client[1]")
                client = f"{arbiter}.memory"
            join(client, memory)


def _add_scratchpad(platform: Socket) -> None:
    net, requests = platform.net, platform.requests
    size, banks = platform.parameters["scratchpad_kib"] * 1024, banks_for(requests.line_reads)
    reads = f"{max(requests.word_reads, 1)}, {max(requests.line_reads, 1)}"
    config = f"scratchpad::Config<{size}, {banks}, {reads}, {requests.private_bytes}>"
    header = "../scratchpad/scratchpad.hpp"
    platform.module("scratchpad", header, f"scratchpad::Scratchpad<{config}>")
    platform.commands("scratchpad.command")
    net.wire("scratchpad.wiped", f"queue.done[{Unit.WIPER:d}]")
    ultra = bool(platform.parameters["scratchpad_uram"])
    for bank in range(banks):
        platform.ram(f"bank{bank}", width=64, depth=size // 8 // banks, ultra=ultra)
        net.wire(f"scratchpad.bank_read[{bank}]", f"bank{bank}.read")
        net.wire(f"scratchpad.bank_write[{bank}]", f"bank{bank}.write")
        net.wire(f"bank{bank}.data", f"scratchpad.bank_data[{bank}]")
