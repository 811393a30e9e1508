"""Plays scripts on a block's Verilog in Verilator, between the models of cocotbext-axi."""

import importlib
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..._util import extras, tools
from ..._util.cache import cached, fingerprint
from ...errors import SimulationError
from ...sim import player
from .. import verilator
from ..programs import VERILATOR, version
from .module import Module

BENCH = Path(__file__).with_name("cocotb_bench.py")
_RUN_TIME = ("verilated_vpi.cpp", "verilated_dpi.cpp")
_FLAGS = ["-std=c++17", "-O0", "-pthread", "-w"]  # the bench's Python takes most of a run
_TIMEOUT_S = 3600

Run = tuple[list[str], tuple[int, int]]  # a script, and the stalls of the source and of the sink


def _cocotb() -> Any:
    with extras.needed_for("Testing a block's Verilog", "ip"):
        importlib.import_module("cocotbext.axi")
        return importlib.import_module("cocotb.config")


def _simulator(module: Module) -> Path:
    """cocotb's own runner would make every signal visible, which takes far longer to compile."""
    cocotb = _cocotb()
    main = Path(cocotb.share_dir, "lib", "verilator", "verilator.cpp")
    visible = [f'public_flat_rw -module "{module.name}" -var "{it.name}"' for it in module.ports]
    options = [*verilator.OPTIONS, "--vpi", "--prefix", "Vtop", "--top-module", module.name]
    libraries = [f"-L{cocotb.libs_dir}", f"-Wl,-rpath,{cocotb.libs_dir}", "-lcocotbvpi_verilator"]

    def build(folder: Path) -> None:
        (folder / "block.v").write_text(module.verilog)
        (folder / "ports.vlt").write_text("\n".join(["`verilator_config", *visible, ""]))
        arguments = [*options, "ports.vlt", "block.v"]
        unit = verilator.translate(folder, module.name, arguments, "Vtop", _RUN_TIME)
        flags = [*_FLAGS, *verilator.includes(folder)]
        tools.run(
            [tools.COMPILER.require(), *flags, unit, main, *libraries, "-o", "simulator"],
            log=folder / "compile.log",
            what=f"Compiling the simulator of {module.name}",
            timeout_s=_TIMEOUT_S,
        )

    key = fingerprint([module.verilog, main, *options, *_FLAGS, *libraries, version(VERILATOR)])
    return cached("verilator", key, build) / "simulator"


def _command(module: Module) -> list[str | Path]:
    settings = {
        "MODULE": f"{__package__}.{BENCH.stem}",
        "TOPLEVEL": module.name,
        "TOPLEVEL_LANG": "verilog",
        "LIBPYTHON_LOC": _cocotb().find_libpython.find_libpython(),
        "PYTHONPATH": os.pathsep.join(str(Path(path).absolute()) for path in sys.path),
        "PYTHONHOME": sys.base_prefix,
    }
    return ["env", *(f"{name}={value}" for name, value in settings.items()), _simulator(module)]


def play_in_rtl(module: Module, runs: Sequence[Run]) -> list[int]:
    """Returns the clocks that each run timed. A pass is kept for the same Verilog and runs."""
    listed = json.dumps(runs)

    def simulate(folder: Path) -> None:
        (folder / "runs.json").write_text(listed)
        command, log = _command(module), folder / "cocotb.log"
        print(f"cocotb: {module.name}", file=sys.stderr)
        tools.run(command, log=log, what=f"Simulating {module.name}", timeout_s=_TIMEOUT_S)
        if not (folder / "outcome.json").exists():
            raise SimulationError(f"the bench of {module.name} broke off; see {log}")
        if mismatch := json.loads((folder / "outcome.json").read_text()).get("mismatch"):
            raise SimulationError(f"{module.name} in RTL, {mismatch}")

    key = fingerprint([module.verilog, listed, BENCH, Path(player.__file__), version(VERILATOR)])
    return list(
        json.loads((cached("cocotb", key, simulate) / "outcome.json").read_text())["cycles"]
    )
