"""The second clock check: place and route on an ECP5, for which there are open tools."""

import json
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from .._util import tools
from .._util.cache import cached, fingerprint
from ..design import platform
from ..design.boards import DEFAULT_BOARD
from ..design.engine import ClockCheck
from ..design.overlays import Design, configure
from .programs import NEXTPNR, version
from .rtl import Rtl
from .top import CLOCK, NAME
from .verilog import Port, instance, module
from .yosys import TABLES_TO_GATES, ULTRA_TO_BLOCK_RAM, run_script

LOWEST_MHZ = 70
SEEDS = (1, 2, 3)
_OPTIONS = [
    *("--85k", "--speed", "8", "--package", "CABGA381"),
    *("--freq", str(LOWEST_MHZ), "--timing-allow-fail"),
]
_COMMANDS = [
    "read_verilog -defer -sv gauge.v",
    "techmap -D LUT4 -map table_map.v t:$mem_v2",
    TABLES_TO_GATES,
    "synth_ecp5 -top gauge -nowidelut -run :map_ram",
    ULTRA_TO_BLOCK_RAM,
    "synth_ecp5 -top gauge -nowidelut -run map_ram:check",
    "blackbox =A:whitebox",
    "write_json netlist.json",
]
RECIPE = (*_COMMANDS, *_OPTIONS, str(SEEDS))
_TIMEOUT_S = 2 * 3600


@dataclass(frozen=True)
class Gauge:
    mhz: float
    seed: int
    path: tuple[str, str] | None  # its first and last nets, once routed
    report: Path  # nextpnr's log, with every net of the path

    @property
    def holds(self) -> bool:
        """An estimate after placement never does."""
        return self.path is not None and self.mhz >= LOWEST_MHZ


def checks_of(design: Design) -> list[ClockCheck]:
    declared = design.declarations.values()
    return [platform.CLOCK_CHECK, *(check for engine in declared for check in engine.clock_checks)]


def smallest(
    overlay: str, check: ClockCheck, board: str = DEFAULT_BOARD, **overrides: int
) -> Design:
    """The overlay with only that check's engine, at the check's size."""
    engine = check.group.partition(".")[0]
    engines = None if engine == platform.GROUP else [engine]
    return configure(overlay, board, engines=engines, **{**check.parameters, **overrides})


def smallest_whole(overlay: str, board: str = DEFAULT_BOARD, **overrides: int) -> Design:
    """The overlay with all its engines, each at the size of its first check."""
    declared = configure(overlay, board, engines=None, **overrides).declarations.values()
    checks = [platform.CLOCK_CHECK, *(engine.clock_checks[0] for engine in declared)]
    sizes = {name: value for check in checks for name, value in check.parameters.items()}
    return configure(overlay, board, engines=None, **sizes | overrides)


def _harness(rtl: Rtl) -> str:
    """No package has pins enough, so ports meet shift registers. Their paths are then timed too."""
    connections, used = {CLOCK: "clock"}, {"input": 0, "output": 0}
    for port in rtl.top.ports:
        connections[port.name] = f"{port.direction}s[{used[port.direction]}+:{port.width}]"
        used[port.direction] += port.width
    body = [
        f"reg [{used['input']}:0] inputs;",
        f"wire [{used['output'] - 1}:0] outputs;",
        f"reg [{used['output']}:0] seen, folded;",
        "always @(posedge clock) begin",
        "  inputs <= {inputs, serial_in};",
        "  seen <= outputs;",
        "  folded <= folded >> 1 ^ seen;",
        "end",
        "assign serial_out = folded[0];",
        instance(NAME, "dut", connections),
    ]
    ports = [Port("input", "clock", 1), Port("input", "serial_in", 1)]
    return module("For nextpnr.", "gauge", [*ports, Port("output", "serial_out", 1)], body)


def _place_and_route(rtl: Rtl, netlist: Path, seed: int, route: bool) -> Gauge:
    options = [*_OPTIONS, "--seed", str(seed), *([] if route else ["--no-route"])]

    def build(folder: Path) -> None:
        print(f"nextpnr: {rtl.title}, seed {seed}", file=sys.stderr)
        copy = Path(shutil.copy(netlist, folder))  # YoWASP sees only some folders
        tools.run(
            [NEXTPNR.require(), *options, "--json", copy.name, "--report", "report.json"],
            log=folder / "nextpnr.log",
            what=f"nextpnr, on {rtl.title},",
            timeout_s=_TIMEOUT_S,
        )
        copy.unlink()

    folder = cached("nextpnr", fingerprint([netlist, *options, version(NEXTPNR)]), build)
    log = folder / "nextpnr.log"
    if not route:
        estimate = re.findall(r"Max frequency for clock .*: ([\d.]+) MHz", log.read_text())[-1]
        return Gauge(round(float(estimate), 1), seed, None, log)
    report = json.loads((folder / "report.json").read_text())
    (clock,) = report["fmax"].values()
    path = next(path["path"] for path in report["critical_paths"] if path["from"] == path["to"])
    nets = [step["net"] for step in path if "net" in step]
    return Gauge(round(clock["achieved"], 1), seed, (nets[0], nets[-1]), log)


def gauge(rtl: Rtl, *, route: bool = True) -> Gauge:
    """The best of three seeds. It stops at the first that reaches the limit: a lower bound.

    Without `route` it gives the placer's estimate, for the first seed.
    """
    NEXTPNR.require()
    netlist = run_script(rtl, _COMMANDS, "ECP5", {"gauge.v": _harness(rtl)}) / "netlist.json"
    tried = []
    for seed in SEEDS if route else SEEDS[:1]:
        tried.append(_place_and_route(rtl, netlist, seed, route))
        if tried[-1].mhz >= LOWEST_MHZ:
            break
    return max(tried, key=lambda result: result.mhz)
