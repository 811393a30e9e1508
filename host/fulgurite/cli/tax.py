"""`fulgurite tax`: where a call's time goes, and whether offloading beats software."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import TYPE_CHECKING

from . import options, outputs

if TYPE_CHECKING:
    from ..tax import Assumptions

HELP = "Split a call's time into its parts, and find the size from which offloading pays."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "jobs", nargs="*", type=str.lower, metavar="JOB", help="aes, sha3, conv, ckks; default: all"
    )
    parser.add_argument(
        "--sizes",
        metavar="N,N,...",
        help="for one job: bytes, pixels a side for conv, or the degree for ckks",
    )
    parser.add_argument(
        "--assume",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="off a board, change one of the costs that the output lists; may be repeated",
    )
    parser.add_argument("--rail", metavar="NAME", help="on a board, read this rail's power too")
    parser.add_argument(
        "--repeats", type=int, default=5, metavar="N", help="the fastest counts; default: 5"
    )
    options.add_device(parser)
    outputs.add_json_and_html(parser)


def _assumptions(settings: list[str]) -> "Assumptions | None":
    from ..tax import Assumptions

    names, chosen = [field.name for field in fields(Assumptions)], {}
    for setting in settings:
        name, value = options.name_and_value(setting)
        if name not in names:
            raise ValueError(f"{name!r} cannot be assumed, only {', '.join(names)}")
        try:
            chosen[name] = float(value)
        except ValueError:
            raise ValueError(f"{name} takes a number, as 2.5, not {value!r}") from None
    return Assumptions(**chosen) if chosen else None


def run(arguments: Namespace) -> int:
    from ..design.engines import built_in
    from ..tax import text
    from ..verify.benchmarks import rivalries_of

    own = options.chosen_overlay(arguments)
    if not (rivalries := rivalries_of((own.declarations if own else built_in()).values())):
        raise ValueError(f"no engine of {arguments.overlay} has a job to time")
    names = list(dict.fromkeys(arguments.jobs or rivalries))
    if unknown := [name for name in names if name not in rivalries]:
        raise ValueError(f"unknown job {unknown[0]!r}; the jobs are {', '.join(rivalries)}")
    sizes = None
    if arguments.sizes is not None:
        if len(names) > 1:
            raise ValueError("--sizes needs one job, as their units differ")
        sizes, allowed = options.numbers(arguments.sizes, "--sizes"), rivalries[names[0]].allowed
        if any(size not in allowed for size in sizes):
            raise ValueError(f"the sizes of {names[0]} run from {allowed[0]:,} to {allowed[-1]:,}")
    assume = _assumptions(arguments.assume)
    outputs.check_html(arguments)

    curves = []
    for name in names:
        rivalry = rivalries[name]
        overlay = options.load_overlay(rivalry.overlay, arguments)
        print(f"Timing {rivalry.title}", file=sys.stderr)
        how = {"repeats": arguments.repeats, "assume": assume, "rail": arguments.rail}
        curves.append(rivalry.curve(overlay, sizes, **how))
        overlay.free()

    blocks = [*text.summary(curves), *text.of_curves(curves)]
    outputs.show(arguments, "The offload tax", blocks, [curve.as_dict() for curve in curves])
    return 0
