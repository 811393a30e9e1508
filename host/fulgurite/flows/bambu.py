"""Runs Bambu on a flattened module."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from .._util import tools
from .._util.cache import cached, fingerprint
from ..design.netlist import Module
from ..errors import BuildError
from ..sim.probe import Shape
from .flatten import TOP, Flat, arguments
from .programs import BAMBU, BAMBU_CLANG, version

OPTIONS = [
    f"--top-fname={TOP}",
    f"--compiler={BAMBU_CLANG}",
    "-O0",
    "--generate-interface=INFER",
    "--architecture-xml=ports.xml",
    "--device-name=xc7z020-1clg484-VVD",
    # With all the time in the world, a pipeline has one stage and no registers.
    f"--pipelining={TOP}",
    "--clock-period=100000",
    "--rom-duplication",
    "--distram-threshold=65536",
    "--panda-parameter=lut-transformation=0",
]
_TIMEOUT_S = 3600


def _ports_xml(shape: Shape) -> str:
    """What Bambu would have learnt from pragmas: each output is a bare wire."""
    inputs, outputs = arguments(shape)
    root = Element("module")
    function = SubElement(root, "function", symbol=TOP, name=TOP)
    parameters, bundles = SubElement(function, "parameters"), SubElement(function, "bundles")
    for index, (name, width) in enumerate((inputs | outputs).items()):
        port = f"P{index}"
        kind = f"ac_int<{width}, false>" + ("*" if name in outputs else "")
        SubElement(
            parameters,
            "parameter",
            port=port,
            bundle=port,
            index=str(index),
            typename=kind,
            original_typename=kind,
            size_in_bytes=str(-(-width // 8)),
        )
        SubElement(bundles, "bundle", name=port, mode="none" if name in outputs else "default")
    return tostring(root, encoding="unicode")


def portable(ir: str) -> str:
    """Drops what names this machine. Only integers are left, so the target makes no difference."""
    return re.sub(r"^(target |source_filename|; ModuleID|!).*\n", "", ir, flags=re.MULTILINE)


def _without_reversals(ir: str) -> str:
    """LLVM makes one intrinsic of a reversal of bits, on which Bambu crashes."""

    def bit_by_bit(call: re.Match[str]) -> str:
        result, width, value = call[1], int(call[2]), call[3]
        lines, so_far = [], "0"
        for bit in range(width):
            name = f"%reversal{result}.{bit}"
            lines += [
                f"{name}.down = lshr i{width} {value}, {bit}",
                f"{name}.alone = and i{width} {name}.down, 1",
                f"{name}.up = shl i{width} {name}.alone, {width - 1 - bit}",
                f"{name} = or i{width} {so_far}, {name}.up",
            ]
            so_far = name
        return "\n".join([*lines, f"%{result} = or i{width} {so_far}, 0"])

    return re.sub(r"%(\d+) = call i(\d+) @llvm\.bitreverse\.\w+\(\w+ (%\d+)\)", bit_by_bit, ir)


def _with_tables(verilog: str, folder: Path) -> str:
    """Puts each ROM's contents where the name of their file was, so that no tool must find it."""

    def contents(use: re.Match[str]) -> str:
        words = (folder / use[1]).read_text().split()
        listed = ", ".join(f"{len(word)}'h{int(word, 2):x}" for word in reversed(words))
        return f".MEMORY_INIT_file({{{listed}}})"

    verilog = re.sub(r'\.MEMORY_INIT_file\("([^"]+)"\)', contents, verilog)
    return verilog.replace(
        "$readmemb(MEMORY_INIT_file,memory,0,n_elements-1);",
        "for (index2 = 0; index2 < n_elements; index2 = index2 + 1)\n"
        "      memory[index2] = MEMORY_INIT_file[index2*data_size+:data_size];",
    )


def _renamed(verilog: str, name: str) -> str:
    """Bambu gives every design's parts the same names, though their contents differ."""
    parts = set(re.findall(r"^module (\w+)", verilog, re.MULTILINE))
    names = {part: f"{name}_{part}" for part in parts} | {TOP: name}
    undated = re.sub(r" - Date \S+", "", verilog)
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), undated)


def synthesise(module: Module, shape: Shape, flat: Flat) -> tuple[str, str]:
    """Returns the Verilog and its top module, whose ports are P0, P1, ... as `arguments` has them.

    Cached by the IR, so an edit that leaves the logic alone costs no synthesis.
    """
    ir, ports = _without_reversals(portable(flat.ir)), _ports_xml(shape)
    key = fingerprint([ir, ports, *OPTIONS, version(BAMBU)])

    def run_bambu(folder: Path) -> None:
        (folder / "flat.ll").write_text(ir)
        (folder / "ports.xml").write_text(ports)
        tools.run(
            [BAMBU.require(), "flat.ll", *OPTIONS],
            log=folder / "bambu.log",
            what=f"Bambu, on {module.cpp_type},",
            timeout_s=_TIMEOUT_S,
        )

    folder = cached("bambu", key, run_bambu)
    states = re.findall(r"Number of states: (\d+)", (folder / "bambu.log").read_text())
    if states != ["1"]:
        raise BuildError(
            f"Bambu made {' + '.join(states)} states of {module.cpp_type}, not one, so its RTL "
            f"would take several clocks a tick. See {folder / 'bambu.log'}"
        )
    verilog = _with_tables((folder / f"{TOP}.v").read_text(), folder)
    name = f"hls_{key}"
    return _renamed(verilog, name), name
