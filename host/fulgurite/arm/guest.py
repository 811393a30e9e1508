"""What runs on Arm: the drivers and the rivals. The simulator stays with the host."""

import sys
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from .. import tax
from .._util import timing
from ..design.engines import built_in
from ..design.overlays import configure
from ..overlay import Overlay, simulate
from ..sim import device
from ..tax.curve import Calls
from ..tax.stopwatch import Stopwatch
from ..verify.benchmarks import benchmarks_of
from . import rivals

_WARMING_REPEATS = 10  # CPython specialises a function once it has run a few times


class _HostsSimulation:
    """Stands for a `Simulation`, whose DDR is a file that both sides map."""

    def __init__(self, host: Connection) -> None:
        self._host, self.ddr = host, np.asarray(np.memmap("ddr"))

    def _ask(self, *request: object) -> Any:
        self._host.send(request)
        return self._host.recv()

    def call(self, *arguments: object) -> Any:
        return self._ask("call", *arguments)

    def read(self, offset: int, patience: int) -> Any:
        return self._ask("read", offset, patience)


def _counts(overlay: Overlay, calls: Calls, repeats: int, bytes_per_cycle: float) -> dict[str, Any]:
    split = tax.measure(overlay, *calls, repeats=repeats)
    overlay.device.set_memory(bytes_per_cycle=bytes_per_cycle)
    capped = sum(run.cycles for run in Stopwatch(overlay.runner, calls[0]).runs)
    overlay.device.set_memory()
    moves = timing.COPIED_IN, timing.COPIED_OUT, timing.ZEROED
    on_the_host = {tax.results.PYTHON, timing.COPYING}
    return {
        "python_instructions": round(split[tax.results.PYTHON].seconds),
        "copy_instructions": round(split[timing.COPYING].seconds),
        "moved_bytes": sum(split.amounts[name] for name in moves),
        "software_instructions": split.software_seconds,
        "cycles": split.cycles,
        "capped_cycles": capped,
        "overlay_seconds": split.overlay_seconds,
        "assumed_seconds": sum(part.seconds for part in split.parts if part.name not in on_the_host)
        - split.overlay_seconds,
    }


def main(host: Connection) -> None:
    engine, job, board, library, software, bytes_per_cycle = host.recv()
    rivalry = benchmarks_of(built_in()[engine]).rivalries[job]
    with mock.patch.object(device, "Simulation", lambda _: _HostsSimulation(host)):
        overlay = simulate(configure(rivalry.overlay, board), Path(library), "native")
    counts: dict[int, dict[str, Any]] = {}
    for size in rivalry.sizes:
        ours, theirs = rivalry.prepare(overlay, size)
        if rival := rivals.STAND_INS.get(job):
            theirs = rival.prepare(Path(software), ours)
        repeats = 1 if counts else _WARMING_REPEATS
        counts[size] = _counts(overlay, (ours, theirs), repeats, bytes_per_cycle)
    host.send(("done", counts))


if __name__ == "__main__":
    main(Connection(int(sys.argv[1])))
