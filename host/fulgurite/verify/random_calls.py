"""Random calls under random memory models, each checked against an oracle.

A call depends only on the seed, its index and its overlay.
"""

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from ..design.boards import board_names
from ..design.overlays import boards_of, configure, has_size, overlay_names
from ..drivers.checks import integer_within
from ..errors import BuildError, FulguriteError, MissingToolError, SimulationError
from ..flows.programs import FOR_RTL_SIMULATION
from ..overlay import Overlay, load
from .checks import checks_of
from .cosim import side_by_side
from .dice import Dice

Site = tuple[str, str]  # an overlay and a board

_LARGEST = 2**32 - 1
_MOST_CALLS = 10_000_000
# How often each is drawn, where not once. Those that simulate slowly are drawn less.
_SITE_WEIGHTS = {"crypto": 3, "vision": 2.5, "vision/kv260": 0.3, "full": 1.5, "riscv": 0.5}
_SITE_WEIGHTS |= {"cluster": 0.3}


def sites(overlays: Sequence[str] = (), boards: Sequence[str] = ()) -> list[Site]:
    """Of every overlay and board, unless some are named."""
    chosen = []
    for name in dict.fromkeys(overlays or overlay_names()):
        ours = [board for board in boards_of(name) or board_names() if board in board_names()]
        offered = dict.fromkeys([*(each for each in ours if each in boards or not boards), *boards])
        chosen += [(name, board) for board in offered if has_size(name, board)]
    if not chosen:
        where = " or ".join(boards) or "any of our boards: name yours in --board"
        raise ValueError(f"{' or '.join(overlays) or 'each overlay'} does not fit {where}")
    return chosen


def shake_memory(overlay: Overlay, dice: Dice) -> dict[str, Any]:
    """Gives the overlay a random memory model, and returns it."""
    settings = {
        "latency": dice.size(1, 100),
        "outstanding": dice.pick((1, 2, 3, 8, 8, 16, 64)),
        "stall_percent": dice.pick((0, 0, 5, 30, 60)),
        "seed": dice.number(0, _LARGEST),
        "bytes_per_cycle": dice.pick((None, None, None, dice.number(3, 24))),
    }
    overlay.device.set_memory(**settings)
    return settings


def _weighted(rng: np.random.Generator, weights: Sequence[float]) -> int:
    return int(rng.choice(len(weights), p=np.divide(weights, sum(weights))))


def _attempt(overlay: Overlay, seed: int, index: int) -> str:
    """Makes one call, and returns its engine."""
    dice = Dice(seed, index)
    offered = [(name, each) for name, each in checks_of(overlay.design).items() if each.trials]
    engine, checks = offered[_weighted(dice.public, [each.weight for _, each in offered])]
    trial, memory = dice.pick(checks.trials), shake_memory(overlay, dice)
    what, usual = f"{engine}.{trial.__name__}", overlay.runner.max_buffer_bytes
    if checks.splits_data:
        overlay.runner.max_buffer_bytes = dice.pick((usual, usual, dice.number(600, 5000)))
    try:
        answer = trial(overlay, dice)
        what += f" ({answer.name})"
        if not answer.accepts(answer.call()):
            raise SimulationError("the result differs from the oracle's")
    except (MissingToolError, BuildError):
        raise
    except (FulguriteError, ValueError) as error:
        design = overlay.design
        replay = shlex.join(["--overlay", design.spec, "--board", design.board.spec])
        replay += f" --seed {seed} --first {index} --calls 1"
        replay += " --rtl 1" if overlay.backend == "rtl" else ""
        raise SimulationError(
            f"call {index}, {what}, with the memory {memory}: {error}\n"
            f"Replay it with: fulgurite campaign {replay}"
        ) from error
    finally:
        overlay.runner.max_buffer_bytes = usual
    return engine


def run(
    calls: int,
    against_rtl: int = 0,
    *,
    seed: int = 0,
    first: int = 0,
    places: Sequence[Site] = (),
    waveform: Path = Path("mismatch.vcd"),
) -> dict[str, Any]:
    """Returns what was counted, or raises SimulationError. The first calls are those on RTL."""
    calls = integer_within(calls, "calls", 1, _MOST_CALLS)
    against_rtl = integer_within(against_rtl, "the number of calls against RTL", 0, calls)
    seed = integer_within(seed, "the seed", 0, _LARGEST)
    first = integer_within(first, "the first index", 0, _LARGEST)
    if against_rtl:
        for tool in FOR_RTL_SIMULATION:
            tool.require()

    places = places or sites()
    weights = [_SITE_WEIGHTS.get("/".join(site), _SITE_WEIGHTS.get(site[0], 1)) for site in places]
    indices = defaultdict(list)
    for index in range(first, first + calls):
        site = places[_weighted(np.random.default_rng([2, seed, index]), weights)]
        indices[index < first + against_rtl, site].append(index)

    engines: dict[str, Counter[str]] = defaultdict(Counter)
    with tqdm(total=calls, unit="call", leave=False, disable=None, delay=3) as bar:
        for (on_rtl, site), due in sorted(indices.items()):
            overlay = side_by_side(configure(*site), waveform) if on_rtl else load(*site, "native")
            for index in due:
                started = overlay.device.cycle
                counts = engines[_attempt(overlay, seed, index)]
                cycles = overlay.device.cycle - started
                counts.update(calls=1, cycles=cycles)
                counts.update(rtl_calls=int(on_rtl), rtl_cycles=on_rtl * cycles)
                bar.update()

    totals: Counter[str] = Counter()
    for counts in engines.values():
        totals.update(counts)
    return {
        "seed": seed,
        "designs": len({site for _, site in indices}),
        **totals,
        "engines": {engine: dict(counts) for engine, counts in sorted(engines.items())},
    }
