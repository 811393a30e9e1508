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
    design: Design
    engine: str | None  # the one that was measured, if not the whole overlay
    lut: int


@cache
def _all_samples() -> dict[str, Sample]:
    kept = store.stored()
    figures = (figure for figure in plan.figures() if figure.key in kept)
    return {
        figure.key: Sample(figure.design, figure.labels.get("engine"), kept[figure.key]["lut"])
        for figure in figures
        if figure.design
    }


def samples(section: str) -> list[Sample]:
    return [sample for key, sample in _all_samples().items() if key.startswith(f"{section}/")]


def _distance(name: str, design: Design, other: Design) -> tuple[bool, bool, float]:
    sizes = design.declarations[name].settings
    return (
        any(design.parameters.get(size) != other.parameters.get(size) for size in sizes),
        design.board.family != other.board.family,
        abs(log(costs(design)[name].lut / costs(other)[name].lut)),
    )


def of_engines(design: Design, measured: Sequence[Sample]) -> dict[str, float]:
    """Each engine's own formula, scaled to agree with Yosys at the nearest measured size."""
    found = {name: cost.lut for name, cost in costs(design).items()}
    for name in found:
        if known := [sample for sample in measured if sample.engine == name]:
            nearest = min(known, key=lambda sample: _distance(name, design, sample.design))
            found[name] *= nearest.lut / costs(nearest.design)[name].lut
    return found


@cache
def _of_the_platform() -> float:
    """What whole overlays take beyond their engines."""
    whole, parts = samples("overlays"), samples("engines")
    return median(lut - sum(of_engines(design, parts).values()) for design, _, lut in whole)


def estimate(design: Design) -> dict[str, float]:
    """By engine, to the nearest hundred."""
    found = {GROUP: _of_the_platform(), **of_engines(design, samples("engines"))}
    return {name: round(max(count, 0), -2) for name, count in found.items()}
