"""Counts the instructions of a job of the offload tax, and of its rival, on a Cortex-A9 in QEMU."""

import os
import subprocess
import tempfile
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from .._util import tools
from .._util.cache import cached, fingerprint
from ..design.engines import built_in
from ..design.overlays import configure
from ..errors import BuildError
from ..sim.build import build_native
from ..sim.library import DDR_BYTES, Simulation
from ..verify.benchmarks import benchmarks_of
from . import rivals, system

BOARD = "pynq-z2"
DDR_BYTES_PER_CYCLE = 12  # both ways together: 1.2 GB/s of that board's 2.1

_TIMEOUT_S = 900
_HERE = Path(__file__).parent
# QEMU shows the host's, and XNNPACK chooses its kernels by it.
_CPU_INFO = """\
processor\t: {}
Features\t: half thumb fastmult vfp edsp neon vfpv3 tls vfpd32
CPU implementer\t: 0x41
CPU architecture: 7
CPU variant\t: 0x3
CPU part\t: 0xc09
CPU revision\t: 0

"""


def plugin() -> Path:
    def build(folder: Path) -> None:
        tools.run(
            [tools.COMPILER.require(), "-O2", "-shared", "-fPIC", source, "-o", "counter.so"],
            log=folder / "log",
            what="Compiling the counter",
            timeout_s=_TIMEOUT_S,
        )

    source = _HERE / "counter.cpp"
    return cached("arm-counter", fingerprint([source]), build) / "counter.so"


def _serve(guest: Connection, simulation: Simulation) -> Any:
    while guest.poll(_TIMEOUT_S):
        name, *arguments = guest.recv()
        if name == "done":
            return arguments[0]
        guest.send(getattr(simulation, name)(*arguments))
    raise BuildError(f"Python on Arm was silent for {_TIMEOUT_S} s")


def count(engine: str, job: str) -> dict[int, dict[str, Any]]:
    """By the job's size: instructions, the overlay's cycles, and the costs that are assumed."""
    library = build_native(
        configure(benchmarks_of(built_in()[engine]).rivalries[job].overlay, BOARD)
    )
    python, stand_in = system.arm_python(), rivals.STAND_INS.get(job)
    software = str(stand_in.build()) if stand_in else ""
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryFile("w+") as log:
        folder, (guest, guests_end) = Path(name), Pipe()
        (folder / "instructions").write_bytes(bytes(8))
        (folder / "root/proc").mkdir(parents=True)
        cores = range(os.cpu_count() or 1)
        (folder / "root/proc/cpuinfo").write_text("".join(map(_CPU_INFO.format, cores)))
        simulation = Simulation(library, np.memmap(folder / "ddr", mode="w+", shape=DDR_BYTES))
        qemu = {"CPU": "cortex-a9", "PLUGIN": plugin(), "LD_PREFIX": folder / "root"}
        with subprocess.Popen(
            [python, _HERE / "start.py", str(guests_end.fileno())],
            cwd=folder,
            env=os.environ | {f"QEMU_{key}": str(value) for key, value in qemu.items()},
            stderr=log,
            pass_fds=[guests_end.fileno()],
        ) as process:
            guests_end.close()
            try:
                guest.send((engine, job, BOARD, str(library), software, DDR_BYTES_PER_CYCLE))
                return dict(_serve(guest, simulation))
            except (EOFError, ConnectionError):
                process.wait(_TIMEOUT_S)
                log.seek(0)
                raise BuildError(f"counting {job} on Arm failed:\n{log.read()}") from None
            finally:
                process.kill()
