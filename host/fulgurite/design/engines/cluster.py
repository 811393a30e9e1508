"""More cores beside the first, and what they share; hls/cluster/config.hpp draws them."""

from dataclasses import replace
from functools import partial

from ..engine import CORE, ClockCheck, Cost, Engine, Stage
from ..netlist import Netlist
from ..platform import UNITS, banks_for
from ..socket import CLEAR, IDLE, Parameters, Socket
from .riscv import CPU
from .riscv_coprocessor import RESET, Coprocessor

MOST_CORES = 4
_GROUP = "cluster.hub"
_WIPING = "supervisor.wiping"
_RAM_DEPTH = 512


def _wire(socket: Socket) -> None:
    net, parameters = socket.net, socket.parameters
    if not 1 <= (cores := parameters["cores"]) <= MOST_CORES:
        raise ValueError(f"cores must be 1 to {MOST_CORES}, not {cores}")
    if Coprocessor.of(parameters).couplings:
        raise ValueError(
            "a cluster's cores have no coprocessor, so core_aes_stages and core_keccak must be 0"
        )
    banks = banks_for(socket.requests.line_reads)
    sizes = parameters["core_memory_kib"] << 10, parameters["scratchpad_kib"] << 10
    config = f"cluster::Config<{cores}, {sizes[0]}, {sizes[1]}, {banks}>"
    units = sum(1 << unit for unit in range(UNITS) if net.is_driven(f"queue.done[{unit}]"))

    module = partial(net.module, group=_GROUP, clear=RESET)
    module("hub", "cluster/hub.hpp", f"cluster::Hub<{config}>")
    module("events", "cluster/event_unit.hpp", f"cluster::EventUnit<{cores}, {units:#x}>")
    _put_hub_before_bus(net)
    _wire_events(net)
    _share_queue(net)
    _share_scratchpad(net, config, banks)
    for core in range(cores):
        _wire_core(net, core)


def _put_hub_before_bus(net: Netlist) -> None:
    net.wire("hub.fetch.valid", *net.cut("cpu.fetch_valid"))
    net.wire("hub.fetch.data", *net.cut("cpu.fetch_word"))
    net.wire("hub.request", *net.cut("cpu.data"))
    for pin in ("code", "data", "fault"):
        net.cut(f"core_bus.{pin}")
        net.wire(f"core_bus.{pin}", f"hub.bus_{pin}")
    net.wire("hub.write", "core_bus.write")
    net.wire("hub.fault", "supervisor.fault")
    net.wire("hub.team", "supervisor.team")
    net.wire(_WIPING, "hub.wiping")
    net.wire(IDLE, "hub.idle")


def _wire_events(net: Netlist) -> None:
    net.wire(_WIPING, "events.wiping")
    net.wire(IDLE, "events.idle")
    for pin in ("access", "touch"):
        net.wire(f"hub.{pin}", f"events.{pin}")
    for pin in ("answer", "ring"):
        net.wire(f"events.{pin}", f"hub.{pin}")
    net.wire("events.fault", "hub.event_fault")

    net.ram("cache_tags", width=64, depth=_RAM_DEPTH, group=_GROUP)
    net.wire("events.tag_read", "cache_tags.read")
    net.wire("events.tag_write", "cache_tags.write")
    net.wire("cache_tags.data.word[0]", "events.tags")


def _share(net: Netlist, name: str, *arguments: str) -> None:
    """Puts the platform's module within one that gives the cores a way in."""
    listed = ", ".join([*arguments, net.instances[name].cpp_type])
    net.wrap(
        name,
        f"cluster/shared_{name}.hpp",
        f"cluster::Shared{name.title()}<{listed}>",
        member="lists",
    )
    net.wire(CLEAR, f"{name}.clear")
    net.wire(RESET, f"{name}.reset")


def _share_queue(net: Netlist) -> None:
    _share(net, "queue")
    net.wire(_WIPING, "queue.wiping")
    for pin in ("access", "ringing"):
        net.wire(f"hub.{pin}", f"queue.{pin}")
    net.wire("queue.status", "events.queue")

    net.ram("queued", width=128, depth=_RAM_DEPTH, group=_GROUP)
    net.wire("queue.ram_read", "queued.read")
    net.wire("queue.ram_write", "queued.write")
    net.wire("queued.data", "queue.ram_data")


def _share_scratchpad(net: Netlist, config: str, banks: int) -> None:
    _share(net, "scratchpad", config)
    net.wire("scratchpad.served", "hub.served")
    for bank in range(banks):
        net.wire(f"bank{bank}.data", f"hub.bank_data[{bank}]")


def _wire_core(net: Netlist, core: int) -> None:
    cpu = f"{CPU.name}{core or ''}"
    if core:
        net.third_party(replace(CPU, name=cpu, group="cluster.cpus"))
        net.wire(f"events.reset[{core}]", f"{cpu}.reset")
        net.wire("events.entry", f"{cpu}.entry")
        net.wire("supervisor.interrupts", f"{cpu}.interrupts")
        net.tie_off(f"{cpu}.timer", f"{cpu}.answer")
    net.wire(f"{cpu}.fetch_valid", f"hub.fetches[{core}].valid")
    net.wire(f"{cpu}.fetch_word", f"hub.fetches[{core}].data")
    net.wire(f"{cpu}.data", f"hub.requests[{core}]", f"scratchpad.requests[{core}]")
    net.wire(f"hub.code[{core}]", f"{cpu}.code")
    net.wire(f"hub.data[{core}]", f"{cpu}.data")
    net.wire(f"hub.data[{core}].valid", f"scratchpad.answered[{core}]")


def _cost(parameters: Parameters) -> Cost:
    """The first core is counted with `riscv`."""
    cores = parameters["cores"]
    return Cost(
        lut=500 + 200 * cores + 2350 * (cores - 1), dsp=4 * (cores - 1), bram36=5 * (cores - 1)
    )


ENGINE = Engine(
    wire=_wire,
    needs=(CORE,),
    stage=Stage.CONTROL,
    parameters={"cores": MOST_CORES},
    cost=_cost,
    driver=None,
    checks="fulgurite.verify.engines.cluster:CHECKS",
    benchmarks="fulgurite.benchmarks.cluster:BENCHMARKS",
    clock_checks=(
        ClockCheck("cluster, the hub and the event unit", _GROUP),
        ClockCheck("cluster, the cores' port to the scratchpad", "cluster.port", {}, "scratchpad"),
        ClockCheck("cluster, the cores' way into the queue", "cluster.queue", {}, "queue"),
    ),
)
