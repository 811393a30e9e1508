"""`fulgurite selftest`: known answers and benchmarks, and a report to send."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ..design.boards import DEFAULT_BOARD, read_board
from ..design.overlays import configure, overlay_names
from . import options, overwriting

if TYPE_CHECKING:
    from ..verify.selftest.checks import Outcome

HELP = "Run known answers and the benchmarks, and write a report that can be sent to us."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "overlays",
        nargs="*",
        type=options.overlay_name,
        metavar="OVERLAY",
        help="names, or your overlay.toml; default: each that the board has",
    )
    options.add_board(parser, default=None)
    options.add_backend(parser)
    parser.add_argument("--quick", action="store_true", help="run the known answers only")
    parser.add_argument(
        "--rail", metavar="NAME", help="on a board, measure each engine's energy on this rail too"
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("fulgurite-selftest.json"),
        metavar="FILE",
        help="default: %(default)s",
    )
    overwriting.add_force(parser)


def _show(overlay: str, outcome: "Outcome") -> None:
    cycles = "" if outcome.cycles is None else f"{outcome.cycles:,} cycles"
    remark = outcome.message or outcome.reason or cycles
    status = "FAILED" if outcome.status == "failed" else outcome.status
    print(f"{status:8}{overlay}, {outcome.engine}: {outcome.name}{remark and ': '}{remark}")
    for row in outcome.figures:
        print(f"{'':10}{row['work']}: {row['value']:,.6g} {row['unit']}")
    print(end="", flush=True)


def run(arguments: Namespace) -> int:
    """Fails if a check did, or if none ran."""
    from ..overlay import running_board
    from ..verify.selftest.report import OPENING, Report

    here = running_board()
    board = read_board(arguments.board or here or DEFAULT_BOARD).spec
    for name in arguments.overlays:
        configure(name, board)
    output = overwriting.claim(arguments.out, arguments, report=OPENING, private=False)

    backend = arguments.backend or ("board" if here else "native")
    report = Report(board, backend, quick=arguments.quick, rail=arguments.rail)
    output.write([bytes(report)])
    for name in dict.fromkeys(arguments.overlays or overlay_names()):
        for outcome in report.run(name, required=bool(arguments.overlays)):
            output.write([bytes(report)])  # each time, since a bad bitstream can freeze a board
            _show(name, outcome)
    report.complete = True
    output.write([bytes(report)])

    totals = report.totals
    print(f"{', '.join(f'{n} {status}' for status, n in totals.items())}; wrote {arguments.out}")
    return int(totals["failed"] > 0 or totals["passed"] == 0)
