"""The soft core, its bus and its memory; hls/riscv/config.hpp draws them."""

from functools import partial

from ...layouts.riscv import CORE_FEATURES
from ..engine import ClockCheck, Cost, Engine, Stage
from ..netlist import Netlist, ThirdParty
from ..socket import IDLE, Parameters, Socket
from .riscv_coprocessor import GROUP as COPROCESSOR
from .riscv_coprocessor import RESET, Coprocessor

_MEMORY_KIB = (16, 32, 64, 128, 256, 512)
_CONSOLE_DEPTH = 512
_QUEUES = {"console": "console", "console_input": "input"}  # each Ram, and its pins

_VEXRISCV_PORTS = {
    "reset": "in.reset",
    "externalResetVector": "in.entry",
    "timerInterrupt": "in.timer",
    "softwareInterrupt": None,
    "externalInterruptArray": "in.interrupts",
    "iBusWishbone_STB": "out.fetch_valid",
    "iBusWishbone_ADR": "out.fetch_word",
    "iBusWishbone_ACK": "in.code.valid",
    "iBusWishbone_DAT_MISO": "in.code.value",
    "iBusWishbone_ERR": None,
    "dBusWishbone_STB": "out.data.valid",
    "dBusWishbone_WE": "out.data.write",
    "dBusWishbone_ADR": "out.data.word",
    "dBusWishbone_DAT_MOSI": "out.data.value",
    "dBusWishbone_SEL": "out.data.strobes",
    "dBusWishbone_ACK": "in.data.valid",
    "dBusWishbone_DAT_MISO": "in.data.value",
    "dBusWishbone_ERR": None,
    "CfuPlugin_bus_cmd_valid": "out.instruction.valid",
    "CfuPlugin_bus_cmd_payload_function_id": "out.instruction.function",
    "CfuPlugin_bus_cmd_payload_inputs_0": "out.instruction.first",
    "CfuPlugin_bus_cmd_payload_inputs_1": "out.instruction.second",
    "CfuPlugin_bus_cmd_ready": "in.answer.ready",
    "CfuPlugin_bus_rsp_valid": "in.answer.valid",
    "CfuPlugin_bus_rsp_payload_outputs_0": "in.answer.value",
}
CPU = ThirdParty(
    name="cpu",
    group="riscv.cpu",
    header="riscv/cpu.hpp",
    cpp_type="riscv::Cpu",
    binding="vexriscv.cpp",
    package="pythondata_cpu_vexriscv",
    file="verilog/VexRiscv_FullCfu.v",
    fingerprint="500ce9e1a69054b4",  # release 1.0.1.post407, on whose timing we rely
    module="VexRiscv",
    clock="clk",
    ports=tuple(_VEXRISCV_PORTS.items()),
)


def _wire(socket: Socket) -> None:
    net, parameters = socket.net, socket.parameters
    kib, bus_bits = parameters["core_memory_kib"], parameters["bus_bits"]
    if kib not in _MEMORY_KIB:
        raise ValueError(f"core_memory_kib must be a power of two from 16 to 512, not {kib}")
    coprocessor = Coprocessor.of(parameters)
    module = partial(net.module, group="riscv.bus", clear=None)
    features = CORE_FEATURES.pack(memory_kib=kib, **coprocessor.features())
    module("supervisor", "riscv/supervisor.hpp", f"riscv::Supervisor<{kib << 10}, {features:#x}>")
    module("core_bus", "riscv/bus.hpp", f"riscv::Bus<{kib << 10}, {coprocessor.is_mapped:d}>")
    net.ram("core_memory", width=64, depth=kib << 7, group="riscv.bus")
    for queue in _QUEUES:
        net.ram(queue, width=64, depth=_CONSOLE_DEPTH, group="riscv.bus")
    net.wrap(
        "master", "riscv/shared_master.hpp", f"riscv::SharedMaster<{bus_bits}>", member="lists"
    )
    net.third_party(CPU)

    _wire_supervisor(net)
    _wire_bus(net)
    coprocessor.add_to(net)


def _wire_supervisor(net: Netlist) -> None:
    net.inputs["s_axi_control"] = net.outputs["s_axi_control"] = "supervisor.host"
    net.outputs["interrupt"] = "supervisor.host_interrupt"
    net.wire("supervisor.platform", "control.host")
    net.wire("control.host", "supervisor.platform")
    net.wire("control.interrupt", "supervisor.platform_interrupt")
    net.wire("master.status", "supervisor.ddr")
    net.tie_off("supervisor.team")  # unless there is a cluster

    net.wire(RESET, "cpu.reset", "core_bus.reset")
    for pin in ("entry", "interrupts"):
        net.wire(f"supervisor.{pin}", f"cpu.{pin}")
    for pin in ("wiping", "window", "load"):
        net.wire(f"supervisor.{pin}", f"core_bus.{pin}")
    net.wire("core_bus.fault", "supervisor.fault")

    for queue, pins in _QUEUES.items():
        net.wire(f"supervisor.{pins}_read", f"{queue}.read")
        net.wire(f"supervisor.{pins}_write", f"{queue}.write")
        net.wire(f"{queue}.data.word[0]", f"supervisor.{pins}_data")


def _wire_bus(net: Netlist) -> None:
    net.wire("cpu.fetch_valid", "core_bus.fetch_valid")
    net.wire("cpu.fetch_word", "core_bus.fetch_word", "supervisor.fetch_word")
    net.wire("cpu.data", "core_bus.data")
    net.wire("core_bus.code", "cpu.code")
    net.wire("core_bus.data", "cpu.data")

    net.wire("core_bus.ram_read", "core_memory.read")
    net.wire("core_bus.ram_write", "core_memory.write")
    net.wire("core_memory.data.word[0]", "core_bus.ram_data")

    for index, device in enumerate(("supervisor", "master")):
        net.wire(f"core_bus.selected[{index}]", f"{device}.selected")
        net.wire("cpu.data", f"{device}.request")
        net.wire(f"{device}.reply", f"core_bus.replies[{index}]")
    net.wire(IDLE, "master.clear")


def _cost(parameters: Parameters) -> Cost:
    """The CPU has a multiplier, and caches."""
    coprocessor = Coprocessor.of(parameters)
    aes = 1500 * bool(coprocessor.stages) + 1300 * coprocessor.stages
    return Cost(lut=4800 + aes + 2200 * coprocessor.keccak, dsp=4, bram36=6)


_SMALLEST = {"core_aes_stages": 1, "core_keccak": 0}

ENGINE = Engine(
    wire=_wire,
    stage=Stage.MEMORIES,
    cost=_cost,
    driver="fulgurite.drivers.riscv:RiscvDriver",
    checks="fulgurite.verify.engines.riscv:CHECKS",
    benchmarks="fulgurite.benchmarks.riscv:BENCHMARKS",
    # Beside an overlay's engines the core needs no coprocessor of its own.
    parameters={
        "core_memory_kib": 64,
        "core_aes_stages": 0,
        "core_aes_key_bits": 256,
        "core_keccak": 0,
        "core_couplings": 7,
    },
    clock_checks=(  # the third-party CPU is exempt
        ClockCheck("riscv, the core's bus and registers", "riscv.bus", _SMALLEST),
        ClockCheck("riscv, the AES coprocessor", COPROCESSOR, _SMALLEST),
    ),
    attribute="cpu",
)
