"""One call's time, split into what the host does and what the overlay does."""

import operator
import timeit
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._util import timing
from .._util.timing import ALLOCATION, CACHE, COPYING, READS, WAITING, WRITES
from ..overlay import Overlay
from . import power, text
from .assumptions import Assumptions
from .results import COMPUTE, DMA, FETCH, PYTHON, WAKING, Part, Split
from .stopwatch import Stopwatch

MOST_REPEATS = 100_000


class Tax(Split):
    """One call's time, by part. It prints as a table."""

    def __str__(self) -> str:
        return text.of_one_call(self)

    _repr_markdown_ = __str__


def _fastest(work: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats))


def _on_the_host(watch: Stopwatch, overlay: Overlay, slowdown: float, source: str) -> list[Part]:
    """NumPy reads a DMA buffer without asking it, so the same reads are timed afterwards."""
    reads = ((n, np.asarray(overlay.runner.allocate(size))) for size, n in watch.results.items())
    moved = min(sum(n * _fastest(buffer.copy, 3) for n, buffer in reads), watch.python)
    return [
        Part(PYTHON, (watch.python - moved) * slowdown, source),
        Part(COPYING, (watch.seconds[COPYING] + moved) * slowdown, source),
    ]


def _on_the_overlay(watch: Stopwatch, clock_mhz: float, source: str) -> list[Part]:
    fetch = sum(run.fetch_cycles for run in watch.runs)
    # A run without a doorbell is a program on the soft core.
    compute = sum(run.engine_cycles if run.doorbells else run.cycles for run in watch.runs)
    transfer = sum(run.cycles for run in watch.runs) - fetch - compute
    return [
        Part(name, cycles / clock_mhz / 1e6, source, cycles)
        for name, cycles in ((FETCH, fetch), (DMA, transfer), (COMPUTE, compute))
    ]


def _parts(watch: Stopwatch, overlay: Overlay, costs: Assumptions | None) -> list[Part]:
    """What went through a simulator is counted and priced; its own time is thrown away."""
    counts, names = watch.counts.copy(), (CACHE, ALLOCATION, WRITES, READS, WAITING)
    counts[WAITING] = sum(run.doorbells or 1 for run in watch.runs)
    if costs is None:
        host = _on_the_host(watch, overlay, 1, "board")
        chip = _on_the_overlay(watch, overlay.clock_mhz, "board")
        seconds, source = {name: watch.seconds[name] for name in names}, "board"
        seconds[WAITING] = max(seconds[WAITING] - sum(part.seconds for part in chip), 0)
    else:
        slowed = "" if costs.host_slowdown == 1 else ", assumed slowdown"
        host = _on_the_host(watch, overlay, costs.host_slowdown, f"this host{slowed}")
        chip = _on_the_overlay(watch, costs.clock_mhz or 0, f"{overlay.backend}, assumed clock")
        each_us = [costs.cache_call_us, costs.allocation_us, costs.register_write_us]
        each_us += [costs.register_read_us, costs.waking_us]
        seconds = {name: counts[name] * us / 1e6 for name, us in zip(names, each_us, strict=True)}
        uncached = sum(watch.results.elements()) + watch.amounts[timing.UNCACHED_READS]
        uncached_us = uncached / 1024 * costs.uncached_us_a_kib
        seconds[CACHE] += (watch.cache_bytes / 1024 * costs.cache_us_a_kib + uncached_us) / 1e6
        source = "assumed"
    between = (Part(WAKING if n == WAITING else n, seconds[n], source, counts[n]) for n in names)
    return [*host, *between, *chip]


def _amounts(watch: Stopwatch) -> dict[str, int]:
    amounts = watch.amounts.copy()
    amounts[timing.COPIED_OUT] += amounts[timing.UNCACHED_READS] + sum(watch.results.elements())
    names = timing.COMMANDS, timing.COPIED_IN, timing.COPIED_OUT, timing.ZEROED
    return {name: amounts[name] for name in (*names, timing.FLUSHED, timing.INVALIDATED)}


def measure(
    overlay: Overlay,
    call: Callable[[], object],
    software: Callable[[], object] | None = None,
    *,
    repeats: int = 5,
    assume: Assumptions | None = None,
    rail: str | None = None,
) -> Tax:
    """Runs `call` once to warm up, then splits the fastest of `repeats` more runs.

    `software` does the same job without the overlay. `assume` is for a simulator, and `rail`, the
    name of a power sensor, for a board.
    """
    if not callable(call) or not (software is None or callable(software)):
        raise TypeError("pass functions that take no arguments, as `lambda: ol.keccak.sha3(data)`")
    if not 1 <= operator.index(repeats) <= MOST_REPEATS:
        raise ValueError(f"repeats must be from 1 to {MOST_REPEATS:,}, not {repeats}")
    costs = None
    if overlay.backend != "board":
        if rail is not None:
            raise ValueError("a simulator has no power rail")
        costs = assume or Assumptions()
        costs = replace(costs, clock_mhz=costs.clock_mhz or overlay.clock_mhz)
    elif assume is not None:
        raise ValueError("on a board every cost is measured, so none can be assumed")
    sensor = None if rail is None else power.sensor_of(rail)

    def own_time(watch: Stopwatch) -> float:
        return watch.python + watch.seconds[COPYING] if costs else watch.elapsed

    Stopwatch(overlay.runner, call)
    watch = min((Stopwatch(overlay.runner, call) for _ in range(repeats)), key=own_time)
    slowdown = costs.host_slowdown if costs else 1
    return Tax(
        tuple(_parts(watch, overlay, costs)),
        sum(run.cycles for run in watch.runs),
        costs,
        None if software is None else _fastest(software, repeats + 1) * slowdown,
        None if sensor is None else power.mean_watts(sensor, call),
        _amounts(watch),
    )
