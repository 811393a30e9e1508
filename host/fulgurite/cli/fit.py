"""`fulgurite fit`: what an overlay takes of a board, in seconds and without any tool."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from . import options

if TYPE_CHECKING:
    from ..design.overlays import Design

HELP = "Say whether an overlay fits a board, and what to lower if not. It needs no tool."

_SOURCES = """\
RAM blocks are counted in the netlist, and DSPs are as each engine declares them. LUTs are an
estimate from Yosys's figures for the nearest sizes; `fulgurite synth` counts them."""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_overlay(parser)


def add_oversize(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--oversize", action="store_true", help="build it even if it cannot fit the board"
    )


def _verdict(design: "Design") -> tuple[str, bool]:
    """What runs out, if anything, and whether that is certain."""
    from ..design import fit
    from ..report.luts import estimate

    over = {name: use for name, use in fit.usage(design, estimate).items() if use.is_over}
    certain = any(use.cannot_fit for use in over.values())
    lines = [f"{design.name} {'cannot' if certain else 'may not'} fit:"] * bool(over)
    for name, use in over.items():
        lines += [f"  {fit.shortage(design, name, use)}. {fit.advice(design, name, estimate)}"]
    return "\n".join(lines), certain


def require(design: "Design", arguments: Namespace) -> None:
    """Refuses a design that no tool could fit, and warns of one that some tool might."""
    text, certain = _verdict(design)
    if certain and not arguments.oversize:
        raise ValueError(f"{text}\nIt can still be simulated, and --oversize builds it anyway.")
    if text:
        print(text, file=sys.stderr)


def run(arguments: Namespace) -> int:
    from .._util.document import Table, markdown
    from ..design import fit
    from ..design.boards import LARGEST_SHARE
    from ..design.overlays import configure
    from ..design.platform import GROUP
    from ..report.luts import estimate

    overrides = options.overrides(arguments)
    design = configure(arguments.overlay, arguments.board, engines=None, **overrides)
    uses = {name: use for name, use in fit.usage(design, estimate).items() if use.expected}
    rows = [
        [part, *(f"{use.by_engine.get(part, 0):,.10g}" for use in uses.values())]
        for part in (GROUP, *design.engines)
    ]
    rows += [["in all", *(f"{use.expected:,.10g}" for use in uses.values())]]
    rows += [[design.board.name, *(f"{use.room:,}" for use in uses.values())]]
    titles = [fit.TITLES[name] + ", estimated" * (name == "lut") for name in uses]
    sizes = ", ".join(f"{name}={value}" for name, value in sorted(design.parameters.items()))
    print(
        markdown([f"{design.name}: {sizes}", Table(["part", *titles], rows), _SOURCES]), end="\n\n"
    )

    if unknown := [name for name in design.engines if name not in fit.costs(design)]:
        print(f"Only the RAM is counted of {' and '.join(unknown)}, for want of a `cost`.")
    text, _ = _verdict(design)
    tight = [fit.TITLES[n] for n, use in uses.items() if use.expected > LARGEST_SHARE * use.room]
    remark = f", with over {LARGEST_SHARE:.0%} of its {' and '.join(tight)}" if tight else ""
    print(text or f"{design.name} should fit {design.board.name}{remark}.")
    return int(bool(text))
