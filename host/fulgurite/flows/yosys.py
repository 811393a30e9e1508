"""Resources and the longest cell delay, from Yosys."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .._util import tools
from .._util.cache import cached, fingerprint
from ..errors import BuildError
from .programs import YOSYS, version
from .rtl import Rtl
from .top import CLOCK, NAME

LONGEST_CELL_DELAY_NS = 5.5
TIMED_FAMILY = "xc7"  # the only one whose cells have delays in Yosys
# First in a script, so that the register behind a table cannot pull it into block RAM.
TABLES_TO_GATES = "memory_map; opt -fine"
TABLE_FILES = [Path(__file__).with_name(name) for name in ("table_lut.v", "table_map.v")]
DSP_FILES = [Path(__file__).with_name(name) for name in ("dsp_wide.v", "dsp_map.v")]
ULTRA_TO_BLOCK_RAM = 'setattr -set ram_style "block" a:ram_style=ultra'

_ULTRASCALE = ("xcu", "xcup")
# The step `map_dsp` of synth_xilinx, with UltraScale's sizes of product and the 7-series' packing.
_MAP_ULTRASCALE_DSPS = [
    "memory_dff",
    "techmap -map +/mul2dsp.v -map dsp_wide.v -D DSP_NAME=$__MUL27X18 -D DSP_SIGNEDONLY=1"
    " -D DSP_A_MAXWIDTH=27 -D DSP_B_MAXWIDTH=18 -D DSP_A_MAXWIDTH_PARTIAL=18"
    " -D DSP_A_MINWIDTH=2 -D DSP_B_MINWIDTH=2 -D DSP_Y_MINWIDTH=9",
    "select a:mul2dsp; setattr -unset mul2dsp; opt_expr -fine; wreduce; select -clear",
    "xilinx_dsp -family xc7",
    "techmap -map dsp_map.v t:DSP48E1",
    "chtype -set $mul t:$__soft_mul",
]

# The LUTs that each cell takes, inverters, shift registers and distributed RAM included.
_LUTS = {
    **{f"LUT{inputs}": 1 for inputs in range(1, 7)},
    **dict.fromkeys(("INV", "SRL16E", "SRLC32E", "RAM32X1S", "RAM64X1S"), 1),
    **dict.fromkeys(("RAM32X1D", "RAM64X1D", "RAM128X1S"), 2),
    **dict.fromkeys(("RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"), 4),
    **dict.fromkeys(("RAM32M16", "RAM64M8", "RAM256X1D", "RAM512X1S", "RAM32X16DR8"), 8),
    "RAM64X8SW": 8,
}
_FLIP_FLOPS = dict.fromkeys(("FDRE", "FDSE", "FDCE", "FDPE"), 1)
_BRAM18 = {"RAMB18E1": 1, "RAMB18E2": 1, "RAMB36E1": 2, "RAMB36E2": 2}
_DSPS = {"DSP48E1": 1, "DSP48E2": 1}
_URAMS = {"URAM288": 1}
_FREE = ("CARRY4", "CARRY8", "MUXF7", "MUXF8", "MUXF9", "$scopeinfo")  # beside a slice's LUTs
_TIMEOUT_S = 2 * 3600


@dataclass(frozen=True)
class Resources:
    lut: int
    ff: int
    bram36: float
    dsp: int
    uram: int = 0


@dataclass(frozen=True)
class CellDelay:
    ns: float
    start: str
    end: str
    report: Path  # every cell of the path


def run_script(rtl: Rtl, commands: Sequence[str], what: str, files: Mapping[str, str]) -> Path:
    """Reads the RTL, runs the commands beside the files, and returns their folder."""
    texts = {"structure.v": rtl.structure, **files}
    texts |= {file.name: file.read_text() for file in (*TABLE_FILES, *rtl.third_party)}

    def build(folder: Path) -> None:
        print(f"Yosys: {rtl.title}, {what}", file=sys.stderr)
        for name, text in texts.items():
            (folder / name).write_text(text)
        for logic in rtl.logic:
            (folder / f"{logic.name}.il").symlink_to(logic.elaborated)
        script = [
            *(f"read_rtlil {logic.name}.il" for logic in rtl.logic),
            *(f"read_verilog -defer {file.name}" for file in rtl.third_party),
            "read_verilog -defer -sv structure.v",
            "scratchpad -set abc9.verify 0",
            *commands,
        ]
        (folder / "script.ys").write_text("\n".join(script) + "\n")
        tools.run(
            [YOSYS.require(), "-d", "script.ys"],
            log=folder / "yosys.log",
            what=f"Yosys, on {rtl.title},",
            timeout_s=_TIMEOUT_S,
        )

    sources: list[str | Path] = [*texts.values(), *(logic.elaborated for logic in rtl.logic)]
    return cached("yosys", fingerprint([*sources, *commands, version(YOSYS)]), build)


def commands_for(family: str) -> list[str]:
    synth = f"synth_xilinx -top {NAME} -family {family} -flatten -abc9 -noiopad -noclkbuf"
    if family in _ULTRASCALE:
        mapping = [*_MAP_ULTRASCALE_DSPS, f"{synth} -uram -run coarse:check"]
    else:
        mapping = [ULTRA_TO_BLOCK_RAM, f"{synth} -run map_dsp:check"]
    commands = [
        "read_verilog -lib -specify table_lut.v",
        "techmap -map table_map.v t:$mem_v2",
        TABLES_TO_GATES,
        f"{synth} -run :map_dsp",
        *mapping,
        "chtype -map TABLE_LUT LUT6",
        "tee -q -o cells.json stat -json",
    ]
    if family == TIMED_FAMILY:
        commands += ["rename -wire t:FD*", "tee -q -o timing.txt sta"]
    return commands


def _synthesise(rtl: Rtl, family: str) -> Path:
    maps = {file.name: file.read_text() for file in DSP_FILES}
    return run_script(rtl, commands_for(family), family, maps)


def count(cells: Mapping[str, int]) -> Resources:
    def total(weights: Mapping[str, int]) -> int:
        return sum(weights.get(kind, 0) * number for kind, number in cells.items())

    if unknown := set(cells).difference(_LUTS, _FLIP_FLOPS, _BRAM18, _DSPS, _URAMS, _FREE):
        raise BuildError(f"Yosys made cells of unknown cost: {', '.join(sorted(unknown))}")
    return Resources(
        total(_LUTS), total(_FLIP_FLOPS), total(_BRAM18) / 2, total(_DSPS), total(_URAMS)
    )


def resources(rtl: Rtl, family: str) -> Resources:
    statistics = json.loads((_synthesise(rtl, family) / "cells.json").read_text())
    return count(statistics["modules"][f"\\{NAME}"]["num_cells_by_type"])


def cell_delay(rtl: Rtl) -> CellDelay:
    """On the 7-series, whatever the board. It leaves out routing."""
    report = _synthesise(rtl, TIMED_FAMILY) / "timing.txt"
    text = report.read_text()
    latest = re.search(r"Latest arrival time in '\w+' is (\d+):\n(.*?)\n\n", text, re.DOTALL)
    if latest is None:
        raise BuildError(f"Yosys found no path in {rtl.title}; see {report}")
    steps = re.findall(r"^ +\d+ +\\?(\S+).*$", latest[2], re.MULTILINE)
    cells = [step.partition("\\FD")[0] for step in steps if step != CLOCK]
    return CellDelay(int(latest[1]) / 1000, cells[-1], cells[0], report)
