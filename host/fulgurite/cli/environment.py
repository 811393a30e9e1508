"""What this machine has of the programs, packages and hardware that Fulgurite can use."""

import importlib
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import metadata
from typing import NamedTuple

from packaging.requirements import Requirement

from .._util.tools import CMAKE, COMPILER, MAKE, TCLSH, Tool
from ..design import bitstreams
from ..design.boards import DEFAULT_BOARD, board_names, read_board
from ..design.overlays import configure, has_size, overlay_names
from ..errors import FulguriteError
from ..flows import programs as flows
from ..flows.amd.programs import VITIS, VIVADO

_TOOLS = (
    *flows.FOR_RTL_SIMULATION,
    *(flows.NEXTPNR, flows.ICARUS, VIVADO, VITIS, TCLSH, CMAKE, MAKE),
)
_PYNQ, _BOARD = "pynq", "a board"
_KNOWN_BY_PATH = (VIVADO, VITIS, TCLSH)  # slow to start, or without an option for the version


JOBS: dict[str, list[Tool | str]] = {
    "native simulator": [COMPILER, _PYNQ],
    "board back end": [_PYNQ, _BOARD],
    "riscv, simulated": [COMPILER, _PYNQ, "extra riscv"],
    "synth --check": [*flows.FOR_FLATTENING],
    "synth": [*flows.FOR_VERILOG],
    "synth --gauge": [*flows.FOR_VERILOG, flows.NEXTPNR],
    "synth --tool vitis": [*flows.FOR_FLATTENING, VITIS],
    "cosim, rtl back end": [*flows.FOR_RTL_SIMULATION],
    "bitstream": [*flows.FOR_VERILOG, VIVADO],
    "bitstream, by Vitis": [*flows.FOR_FLATTENING, VITIS, VIVADO],
    "kernels": [COMPILER, flows.BAMBU, flows.VERILATOR, MAKE],
    "ip": [*flows.FOR_VERILOG, "extra ip"],
    "ip --test": [*flows.FOR_RTL_SIMULATION, "extra ip"],
    "CMake package": [COMPILER, CMAKE],
    "cocotb test": [*flows.FOR_VERILOG, flows.ICARUS],
    "Tcl tests": [TCLSH],
}
BACK_ENDS = ("native simulator", "board back end")


class Finding(NamedTuple):
    need: Tool | str
    works: bool
    text: str


def programs() -> Iterator[Finding]:
    for tool in _TOOLS:
        try:
            version = "" if tool in _KNOWN_BY_PATH else f" {flows.version(tool)}"
            if tool is flows.BAMBU:
                flows.require_bambus_clang()
            yield Finding(tool, True, f"{tool.title}{version}: {tool.require()}")
        except (FulguriteError, OSError) as problem:
            broken = f"{tool.title} does not run: {problem}. {tool.how_to_get}"
            yield Finding(tool, False, broken if isinstance(problem, OSError) else str(problem))


def _extra(name: str) -> Finding:
    found, missing = [], []
    listed = map(Requirement, metadata.requires("fulgurite") or [])
    wanted = (each.name for each in listed if each.marker and each.marker.evaluate({"extra": name}))
    for package in dict.fromkeys(wanted):
        try:
            found.append(f"{package} {metadata.version(package)}")
        except metadata.PackageNotFoundError:
            missing.append(package)
    lack = f"lacks {', '.join(missing)}. Install it: `pip install 'fulgurite[{name}]'`."
    text = f"The extra {name} {lack}" if missing else f"The extra {name}: {', '.join(found)}"
    return Finding(f"extra {name}", not missing, text)


def packages() -> Iterator[Finding]:
    try:
        importlib.import_module("pynq")
        names = ("pynq", "numpy", "cryptography")
        yield Finding(_PYNQ, True, ", ".join(f"{name} {metadata.version(name)}" for name in names))
    except Exception as problem:  # with the wrong NumPy or setuptools, it fails in many ways
        yield Finding(_PYNQ, False, f"pynq does not import: {problem!r}. See `pip check`.")
    yield from map(_extra, metadata.metadata("fulgurite").get_all("Provides-Extra") or [])


def board(overlays: Sequence[str] = (), described: str | None = None) -> Finding:
    """`described` is the board's folder, where it is none of ours."""
    try:
        from ..overlay import how_to_set_up, running_board
    except Exception:  # `packages` has said why
        return Finding(_BOARD, False, "Without pynq, no board can be looked for.")
    name = running_board()
    target = read_board(described or (name if name in board_names() else DEFAULT_BOARD)).spec
    designs = [configure(overlay, target) for overlay in overlays]
    if name is None:
        return Finding(_BOARD, False, "This is not a PYNQ board; overlays run in the simulator.")
    if not described and name not in board_names():
        cure = "Name a folder with its board.toml in --board."
        return Finding(_BOARD, False, f"This board, {name}, is not one that has overlays. {cure}")
    if not importlib.import_module("pynq").Device.devices:
        cure = how_to_set_up(name)
        return Finding(_BOARD, False, f"This board is {name}, but pynq finds no FPGA. {cure}")
    built = []
    ours = (configure(each, target) for each in overlay_names() if has_size(each, target))
    for design in designs or ours:
        with suppress(FulguriteError):
            built.append(bitstreams.find(design, {}).stem)
    cure = (
        f"`fulgurite bitstream OVERLAY --board {shlex.quote(target)}` builds one, where Vivado is."
    )
    found = f"This board is {name}. Bitstreams: {', '.join(built) or 'none'}."
    return Finding(_BOARD, True, f"{found} {cure}")
