"""`fulgurite sweep`: cycles against resources, over sizes of an overlay and memory latencies."""

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from . import options, outputs, synth

if TYPE_CHECKING:
    from ..report.sweep.points import Point

HELP = "Measure cycles against resources over an overlay's sizes, and find the Pareto front."

_MOST_PROCESSES = 256


def add_arguments(parser: ArgumentParser) -> None:
    synth.add_design(parser)
    parser.add_argument(
        "--over",
        action="append",
        required=True,
        metavar="AXIS=N,N,...",
        help="one of the overlay's parameters, or the memory's `latency`; may be repeated",
    )
    parser.add_argument(
        "--work",
        type=str.lower,
        metavar="JOB",
        help="aes, sha3, aead, conv, ntt, ckks or copy; default: the one that suits the axes",
    )
    parser.add_argument("--cycles-only", action="store_true", help="skip Bambu and Yosys")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--jobs",
        type=int,
        default=min(os.cpu_count() or 1, 4),
        metavar="N",
        help="local processes; default: %(default)s",
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask cluster instead")
    outputs.add_json_and_html(parser)


def _axes(settings: list[str]) -> dict[str, list[int]]:
    axes = {}
    for setting in settings:
        name, values = options.name_and_value(setting)
        if name in axes:
            raise ValueError(f"--over names {name} twice")
        axes[name] = options.numbers(values, f"--over {name}=")
    return axes


def _name_what_cannot_fit(grid: "list[Point]") -> None:
    """They are still measured: a sweep shows both sides of the limit."""
    from ..design import fit
    from ..report.luts import estimate

    for size in dict.fromkeys(point.cycles.size for point in grid):
        design = size.design()
        label = ", ".join(f"{name}={value}" for name, value in size.settings) or design.name
        for resource, use in fit.usage(design, estimate).items():
            if use.cannot_fit:
                print(f"{label} cannot fit: {fit.shortage(design, resource, use)}", file=sys.stderr)


def run(arguments: Namespace) -> int:
    from ..report.sweep import points, summary, workers
    from ..report.sweep.run import run

    if not 1 <= arguments.jobs <= _MOST_PROCESSES:
        raise ValueError(f"--jobs must be from 1 to {_MOST_PROCESSES}, not {arguments.jobs}")
    engines = None if arguments.engines is None else tuple(arguments.engines)
    settings = tuple(options.overrides(arguments).items())
    design = synth.chosen_design(arguments)  # with whole paths, for workers in other folders
    base = points.Size(design.spec, design.board.spec, engines, settings)
    grid = points.grid(base, _axes(arguments.over), arguments.work)
    outputs.check_html(arguments)

    tasks: list[points.Task] = [point.cycles for point in grid]
    if not arguments.cycles_only:
        _name_what_cannot_fit(grid)
        tasks += [point.cycles.size for point in grid]
    where = (
        workers.local(arguments.jobs)
        if arguments.scheduler is None
        else workers.cluster(arguments.scheduler)
    )
    sweep = summary.summarise(grid, run(tasks, where), resources=not arguments.cycles_only)

    outputs.show(arguments, summary.title(sweep), summary.blocks(sweep), sweep)
    failed = [row for row in sweep["points"] if row["error"]]
    for row in failed:
        print(f"{points.label(row)}: {row['error']}", file=sys.stderr)
    return int(bool(failed))
