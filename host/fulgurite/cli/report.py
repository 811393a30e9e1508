"""`fulgurite report`: shows the committed figures, or measures them again."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from .._util import paths
from . import outputs

HELP = "Show cycles, resources, clock checks and the co-simulation's verdict."

_MISSED, _OUTDATED, _UNCHECKED = 1, 3, 4  # exit statuses; 2 is for bad arguments


def add_arguments(parser: ArgumentParser) -> None:
    outputs.add_json_and_html(parser)
    parser.add_argument(
        "--measure",
        nargs="*",
        metavar="FIGURE",
        help="measure the outdated figures first, or those whose names start with a FIGURE: "
        "speed, applications, tax, capped (these need no synthesis tool), arm (needs QEMU), "
        "overlays, overlays/vision, "
        "engines, coprocessors, blocks, block_sizes, kernels, cosim, gauges (clock checks), "
        "campaign (random calls)",
    )
    parser.add_argument(
        "--stale", action="store_true", help="with --measure FIGURE, renew only the outdated"
    )
    parser.add_argument(
        "--vendor",
        type=Path,
        metavar="DIR",
        help="show the reports of Vivado and Vitis HLS in this folder, not those of local builds",
    )
    parser.add_argument(
        "--board-report",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="show the energy in this report of `fulgurite selftest --rail`; may be repeated",
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help=f"compare the figures with the logic; exit with {_OUTDATED} if one is outdated or "
        f"missing, else {_UNCHECKED} if Clang is missing, else {_MISSED} if one misses its target",
    )


def _measure(prefixes: list[str], *, rerun: bool) -> None:
    from ..report import headlines, plan, store

    figures = list(plan.figures())
    for prefix in prefixes:
        if not any(figure.key.startswith(prefix) for figure in figures):
            names = ", ".join(figure.key for figure in figures)
            raise ValueError(f"no figure starts with {prefix!r}; the figures are {names}")

    page = paths.ROOT / "docs" / "figures.md"
    shown: dict[str, plan.Values] | None = None
    for figure in figures:
        if figure.key.startswith(tuple(prefixes) or ""):
            store.renew(figure, rerun=rerun)
            # An installed package has no manual.
            if page.parent.is_dir() and shown != (shown := store.stored()):
                with store.lock():
                    text = headlines.page(store.report())
                    if not page.is_file() or page.read_text(encoding="utf-8") != text:
                        page.write_text(text, encoding="utf-8")


def _verdict(rows: list[dict[str, Any]], unmeasured: list[str]) -> int:
    """Says all that is wrong. The status is that of the first finding."""
    findings = [
        (_OUTDATED, "Not measured", unmeasured),
        (_OUTDATED, "Outdated", [row["key"] for row in rows if row["stale"]]),
        (
            _UNCHECKED,
            "Cannot be checked without Clang 16 and LLVM 16",
            [row["key"] for row in rows if row["stale"] is None],
        ),
        (_MISSED, "Missed a target", [row["key"] for row in rows if row["met"] is False]),
    ]
    for _, what, keys in findings:
        if keys:
            print(f"{what}: {', '.join(dict.fromkeys(keys))}", file=sys.stderr)
    return next((status for status, _, keys in findings if keys), 0)


def run(arguments: Namespace) -> int:
    from ..report import energy, store, tables, vendor

    outputs.check_html(arguments, inputs=arguments.board_report)
    built = vendor.rows(arguments.vendor)
    sensed = [row for path in arguments.board_report for row in energy.measured(path)]
    if arguments.measure is not None:
        _measure(arguments.measure, rerun=bool(arguments.measure) and not arguments.stale)
    elif arguments.stale:
        raise ValueError("--stale goes with --measure")
    report = store.report(check=arguments.check)
    joules = [*energy.estimated(report["efficiency"], built), *sensed]
    blocks = [*tables.blocks(report), *vendor.blocks(built), *energy.blocks(joules)]
    values = report | {"vendor": built, "energy": joules}
    outputs.show(arguments, tables.TITLE, blocks, values, quiet=bool(arguments.html))
    return _verdict(store.measured_rows(report), report["unmeasured"]) if arguments.check else 0
