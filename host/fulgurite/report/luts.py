"""Estimates a design's LUTs from the stored figures, without any tool."""

from collections.abc import Sequence
from functools import cache
from math import log
from statistics import median
from typing import NamedTuple

from ..design.fit import costs
from ..design.overlays import Design
from ..design.platform import GROUP
from . import plan, store


class Sample(NamedTuple):
    design: Design  # with one engine, or a whole overlay
    lut: int


@cache
def _all_samples() -> dict[str, Sample]:
    kept = store.stored()
    figures = (figure for figure in plan.figures() if figure.key in kept)
    return {f.key: Sample(f.design, kept[f.key]["lut"]) for f in figures if f.design}


def samples(section: str) -> list[Sample]:
    return [sample for key, sample in _all_samples().items() if key.startswith(f"{section}/")]


def of_engines(design: Design, measured: Sequence[Sample]) -> dict[str, float]:
    """Each engine's own formula, scaled to agree with Yosys at the nearest measured size."""
    found = {}
    for name, cost in costs(design).items():
        known = [
            (sample.design.board.family, costs(sample.design)[name].lut, sample.lut)
            for sample in measured
            if sample.design.engines == (name,)
        ]
        found[name] = cost.lut
        if known:
            _, said, counted = min(
                known, key=lambda row: (row[0] != design.board.family, abs(log(row[1] / cost.lut)))
            )
            found[name] *= counted / said
    return found


@cache
def _of_the_platform() -> float:
    """What whole overlays take beyond their engines."""
    whole, parts = samples("overlays"), samples("engines")
    return median(lut - sum(of_engines(design, parts).values()) for design, lut in whole)


def estimate(design: Design) -> dict[str, float]:
    """By engine, to the nearest hundred."""
    found = {GROUP: _of_the_platform(), **of_engines(design, samples("engines"))}
    return {name: round(max(count, 0), -2) for name, count in found.items()}
