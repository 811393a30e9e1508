"""Compiles the RTL with Verilator, for the `rtl` back end and for co-simulation."""

import sys
from collections.abc import Sequence
from pathlib import Path

from .._util import paths, tools
from .._util.cache import cached, fingerprint
from ..design.overlays import Design
from ..sim.build import hardware_sources
from ..sim.headers import INCLUDES, included_files
from ..sim.third_party import compiled_models
from ..sim.top import top_header
from .programs import VERILATOR, version
from .rtl import Rtl, generate
from .top import CLOCK, NAME, RESET, Cell, Top
from .verilog import Port, declare, instance

OPTIONS = [
    *(
        "--cc",
        "-Mdir",
        ".",
        "-O3",
        "--x-assign",
        "0",
        "--x-initial",
        "0",
        "--no-timing",
        "--no-assert",
    ),
    *("-Wno-fatal", "-Wno-lint", "-Wno-style", "--output-split-cfuncs", "500"),
    *("--unroll-count", "256"),  # a RAM's byte lanes
    "-fno-const-bit-op-tree",  # with it, 5.052 rewrites the DSP slices' parity until memory ends
]
_OPTIONS = [*OPTIONS, "--top-module", "bench", "--prefix", "Bench"]
_FLAGS = ["-std=c++17", "-O1", "-fPIC", "-fvisibility=hidden", "-pthread", "-w"]
_TIMEOUT_S = 3600


def _bench(top: Top) -> str:
    """Shows every pin as an array of 64-bit cells, laid out as the simulator's own structs are."""
    nets: list[Port] = [port for port in top.ports if port.name != RESET]
    shown = [cell.net for cell in top.outputs] + [f"dut.{cell.net}" for cell in top.pins]
    connections = {CLOCK: "clock", RESET: "!reset"} | {port.name: port.name for port in nets}
    lines = [
        f"module bench (input clock, input reset, input [63:0] inputs[{len(top.inputs)}],",
        f"              output [63:0] shown[{len(shown)}]);",
        *(f"{declare('wire', port.name, port.width)};" for port in nets),
        *(f"assign {cell.net} = inputs[{i}];" for i, cell in enumerate(top.inputs)),
        *(f"assign shown[{i}] = 64'({net});" for i, net in enumerate(shown)),
        instance(NAME, "dut", connections),
    ]
    return "\n  ".join(lines) + "\nendmodule\n"


def includes(folder: Path) -> list[str]:
    root = (folder / "root.txt").read_text().strip()
    return ["-I", str(folder), "-I", f"{root}/include", "-I", f"{root}/include/vltstd"]


def translate(
    folder: Path, title: str, arguments: Sequence[str | Path], prefix: str, more: Sequence[str] = ()
) -> Path:
    """Runs Verilator. Returns one C++ file with the model, its run time, and `more` of that."""
    print(f"Verilator: {title}", file=sys.stderr)
    for log, given in (("root.txt", ["--getenv", "VERILATOR_ROOT"]), ("verilator.log", arguments)):
        what = f"Verilator, on {title},"
        tools.run([VERILATOR.require(), *given], log=folder / log, what=what, timeout_s=_TIMEOUT_S)
    # One unit, because the header that each file includes takes longer than most files.
    sources = ["verilated.cpp", "verilated_threads.cpp", *more]
    sources += sorted(source.name for source in folder.glob(f"{prefix}*.cpp"))
    (folder / "model.cpp").write_text("".join(f'#include "{name}"\n' for name in sources))
    return folder / "model.cpp"


def _build_model(rtl: Rtl) -> Path:
    bench = _bench(rtl.top)

    def build(folder: Path) -> None:
        (folder / "bench.sv").write_text(bench)
        unit = translate(folder, rtl.title, [*_OPTIONS, *rtl.write(folder), "bench.sv"], "Bench")
        tools.run(
            [tools.COMPILER.require(), *_FLAGS, *includes(folder), "-c", unit],
            log=folder / "compile.log",
            what=f"Compiling the model of {rtl.title}",
            timeout_s=_TIMEOUT_S,
        )

    key = fingerprint([rtl.fingerprint, bench, *_OPTIONS, *_FLAGS, version(VERILATOR)])
    return cached("verilator", key, build)


def _signal_table(name: str, cells: list[Cell]) -> str:
    rows = "".join(f'    {{"{cell.path}", {cell.width}}},\n' for cell in cells)
    return f"const std::vector<fulgurite::sim::Signal> {name} = {{\n{rows}}};\n"


def _link(design: Design, rtl: Rtl, header: str, source: str) -> Path:
    model = _build_model(rtl)
    objects = [model / "model.o", *compiled_models(design.netlist)]
    top = top_header(design.netlist)
    source = f'#include "top.hpp"\n#include "{header}"\n{source}\n#include "api.hpp"\n'

    def build(folder: Path) -> None:
        (folder / "top.hpp").write_text(top)
        (folder / "dut.cpp").write_text(source)
        flags = [*_FLAGS, *INCLUDES, *includes(model), "-shared"]
        tools.run(
            [tools.COMPILER.require(), *flags, "dut.cpp", *objects, "-o", "dut.so"],
            log=folder / "compile.log",
            what=f"Compiling the RTL simulator of {rtl.title}",
            timeout_s=_TIMEOUT_S,
        )

    harness = included_files([paths.SIM / header, paths.SIM / "api.hpp"])
    built = [file.parent.name for file in objects]
    key = fingerprint([*built, top, source, *harness, *hardware_sources(design)])
    return cached("rtl", key, build) / "dut.so"


def build_rtl(design: Design) -> Path:
    """A simulator with the native one's C functions, in which only the RTL runs."""
    VERILATOR.require()
    source = "#include <Bench.h>\nusing Dut = fulgurite::sim::Rtl<fulgurite::Top, Bench>;"
    return _link(design, generate(design), "rtl.hpp", source)


def build_cosim(design: Design, rtl: Rtl) -> Path:
    """A simulator in which the C++ and the RTL both run, and must agree."""
    source = (
        "#include <Bench.h>\n"
        + _signal_table("kInputs", rtl.top.inputs)
        + _signal_table("kShown", rtl.top.outputs + rtl.top.pins)
        + "using Dut = fulgurite::sim::Cosim<fulgurite::Top, Bench, kInputs, kShown>;"
    )
    return _link(design, rtl, "cosim.hpp", source)
