"""The streaming blocks' packets, with results from oracles, and their runs on the native bench."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from ...design.blocks import BlockDesign
from ...design.engine import resolve
from ...errors import SimulationError
from ...sim.block import NativeBench
from ...sim.player import MismatchError, play
from .script import Script

STALLS = ((0, 0), (30, 30), (10, 70))  # percentages of clocks, at the source and at the sink


@dataclass(frozen=True)
class Rate:
    """A script that calls `start_timing`, and how much work follows that."""

    title: str  # "4 KiB sectors, encrypted"
    script: Script
    work: float  # which the clocks divide
    unit: str  # "bytes a cycle"
    at_least: float | None = None  # the target, for the block's default parameters


@dataclass(frozen=True)
class BlockChecks:
    """Both take the block's parameters. Every script starts after a reset."""

    script: Callable[[Mapping[str, int], Random], Script]
    rates: Callable[[Mapping[str, int], Random], Sequence[Rate]]


def script_of(block: BlockDesign, seed: int = 0) -> Script:
    checks: BlockChecks = resolve(block.block.checks)
    return checks.script(block.parameters, Random(seed))


def rates_of(block: BlockDesign) -> Sequence[Rate]:
    checks: BlockChecks = resolve(block.block.checks)
    return checks.rates(block.parameters, Random(0))


def run_natively(
    block: BlockDesign, script: Script, stalls: tuple[int, int] = (0, 0), seed: int = 0
) -> int:
    """Returns the clocks that the script timed."""
    try:
        return play(script.lines(), NativeBench(block, stalls, seed))
    except MismatchError as error:
        raise SimulationError(f"{block.name}, with stalls of {stalls}%, {error}") from None
