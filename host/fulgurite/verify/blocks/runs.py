"""A block's script under every pattern of stalls, and its rates, natively or in RTL."""

from typing import Any

from ...design.blocks import BlockDesign
from ...flows.ip.module import as_module, name_of
from ...flows.ip.proof import Run, play_in_rtl
from ...flows.rtl import generate
from . import STALLS, Rate, rates_of, run_natively, script_of

Figures = list[dict[str, Any]]


def _figure(rate: Rate, cycles: int, source: str) -> dict[str, Any]:
    value = rate.work / cycles
    met = None if rate.at_least is None else value >= rate.at_least
    figure = {"work": rate.title, "cycles": cycles, "value": value, "unit": rate.unit}
    return figure | {"at_least": rate.at_least, "at_most": None, "met": met, "source": source}


def native_rates(block: BlockDesign) -> Figures:
    return [_figure(rate, run_natively(block, rate.script), "native") for rate in rates_of(block)]


def check_natively(block: BlockDesign) -> None:
    for seed, stalls in enumerate(STALLS):
        run_natively(block, script_of(block, seed), stalls, seed)


def rtl_runs(block: BlockDesign) -> list[Run]:
    """The rates come first."""
    timed = [(rate.script.lines(), (0, 0)) for rate in rates_of(block)]
    return timed + [(script_of(block, seed).lines(), it) for seed, it in enumerate(STALLS)]


def check_in_rtl(block: BlockDesign) -> Figures:
    """On the Verilog that `fulgurite ip` writes. Returns the rates."""
    cycles = play_in_rtl(as_module(block, generate(block.design), name_of(block)), rtl_runs(block))
    return [
        _figure(rate, count, "RTL") for rate, count in zip(rates_of(block), cycles, strict=False)
    ]
