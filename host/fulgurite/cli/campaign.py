"""`fulgurite campaign`: seeded random calls on the simulators, each checked against an oracle."""

import json
from argparse import ArgumentParser, Namespace
from functools import partial

from . import cosim, options

HELP = "Check random calls of every engine against oracles, and some against the RTL."


def add_arguments(parser: ArgumentParser) -> None:
    for flag, default, meaning in (
        ("--calls", 1000, "how many"),
        ("--rtl", 0, "how many of them to co-simulate, pin for pin"),
        ("--seed", 0, "from which every call is drawn"),
        ("--first", 0, "the index of the first call"),
    ):
        described = f"{meaning} (default: {default})"
        parser.add_argument(flag, type=int, default=default, metavar="N", help=described)
    only = partial(parser.add_argument, action="append", help="only this one; may be repeated")
    only("--overlay", type=options.overlay_name)
    only("--board", type=options.board_name)
    parser.add_argument("--json", action="store_true", help="print the counts as JSON")
    cosim.add_waveform(parser)


def run(arguments: Namespace) -> int:
    from tabulate import tabulate

    from ..verify import random_calls

    places = random_calls.sites(arguments.overlay or (), arguments.board or ())
    if arguments.rtl:
        cosim.check_waveform(arguments)
    verdict = random_calls.run(
        arguments.calls,
        arguments.rtl,
        seed=arguments.seed,
        first=arguments.first,
        places=places,
        waveform=arguments.waveform,
    )
    if arguments.json:
        print(json.dumps(verdict, indent=2))
        return 0
    columns = "calls", "cycles", "rtl_calls", "rtl_cycles"
    counted = verdict["engines"] | {"all": verdict}
    rows = [[name, *(counts[column] for column in columns)] for name, counts in counted.items()]
    print(
        tabulate(rows, ["engine", "calls", "cycles", "calls on RTL", "cycles on RTL"], intfmt=",")
    )
    print(f"Every call agreed with its oracle (seed {verdict['seed']}).")
    return 0
