"""docs/figures.md: one screen of wins and losses, and how they were measured."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from textwrap import indent
from typing import Any

from .._util.document import Block, Heading, markdown, table_of
from ..benchmarks import APPLICATIONS
from ..design.boards import DEFAULT_BOARD
from ..design.engines import built_in
from ..flows.gauge import LOWEST_MHZ
from ..flows.yosys import LONGEST_CELL_DELAY_NS
from ..tax import Curve
from ..verify.benchmarks import benchmarks_of
from . import board_estimate, peers, tables
from .plan import Values
from .store import Report

_METHOD = f"""\
`fulgurite report` prints the full tables, and `fulgurite report --measure` writes this page.

- **native** is the C++ simulator.
  {indent(tables.CYCLES, "  ").lstrip()}
- **host** is one core of a two-core x86-64 virtual machine, far faster than a board's Arm core. A
  whole call adds the host's time and a board's assumed costs to the cycles, at an assumed clock.
- **Yosys** counts the resources of Bambu's RTL, flattened, for the board's family.
- **nextpnr** places and routes each engine on an ECP5-85k, as a check of its clock.

{tables.KINDS}"""


def _speeds(report: Report) -> Iterator[Values]:
    """Of each benchmark: its declared headline, every missed target, and its worst loss."""
    wanted = {f"speed/{name}": benchmarks_of(each).headline for name, each in built_in().items()}
    wanted |= {f"applications/{name}": job.headline for name, job in APPLICATIONS.items()}
    for key, group in groupby([*report["speed"], *report["applications"]], lambda row: row["key"]):
        rows = sorted(group, key=lambda row: row["board"] != DEFAULT_BOARD)
        named = [row for row in rows if wanted[key] and row["work"].startswith(wanted[key])][:1]
        lost = sorted((row for row in rows if row["behind"]), key=lambda row: row["lead"])[:1]
        for row in rows:
            if row in named + lost or row["met"] is False:
                target = tables.target_of(row) and f"target {tables.target_of(row)}"
                against = "; ".join(filter(None, [row["peer"].partition(":")[0], target]))
                yield row | {"ours": tables.value_of(row), "against": against}


def _whole_calls(report: Report) -> Iterator[Values]:
    for row in report["tax"]:
        size, tax = max(Curve.from_dict(row).taxes.items())
        ours, theirs = tax.seconds * 1e3, (tax.software_seconds or 0) * 1e3
        work = f"whole call: {row['title'].partition(', on ')[0]}, {size:,} {row['unit']}"
        against = f"{row['software']} on the host {theirs:.3g} ms"
        cells = {"work": work, "board": DEFAULT_BOARD, "ours": f"{ours:.3g} ms", "against": against}
        yield row | cells | {"behind": ours > theirs}


def _blocks(report: Report) -> Iterator[Values]:
    """Of each streaming block: its first rate, with its size, and every missed target."""
    sizes = {row["block"]: row for row in report["block_sizes"]}
    for name, (first, *others) in groupby(report["blocks"], lambda row: row["block"]):
        for row in [first, *(row for row in others if row["met"] is False)]:
            cells = {"work": f"block {name}: {row['work']}", "ours": tables.value_of(row)}
            if name in sizes:
                cells["ours"] += f", in {sizes[name]['lut']:,} LUTs"
                cells["source"] = "RTL, Yosys"
            target = tables.target_of(row)
            yield row | cells | {"against": target and f"target {target}"}
    for row in sizes.values():
        if not row["met"]:
            cells = {"work": f"block {row['block']}", "ours": f"{row['cell_delay_ns']:.2f} ns"}
            yield row | cells | {"against": f"target ≤ {LONGEST_CELL_DELAY_NS}"}


def _logic(report: Report) -> Iterator[Values]:
    """The part with the slowest clock, and all parts that miss a target."""
    for row in report["engines"]:
        if row["met"] is False:
            used = f"{row['lut']:,} LUTs, {row['dsp']:,} DSPs"
            cells = {"work": f"resources of {row['engine']}", "ours": used}
            yield row | cells | {"against": f"target {tables.bounds_of(row)}"}
    checks = report["gauges"]
    for row in checks:
        if not row["met"] or row is min(checks, key=lambda row: row["mhz"]):
            cells = {"work": f"clock check: {row['part']}", "ours": tables.clock_of(row)}
            yield row | cells | {"board": "ECP5-85k", "against": f"target ≥ {LOWEST_MHZ}"}


def _boards_joined(rows: Iterable[Values]) -> Iterator[Values]:
    """One row for a work that has the same verdict on several boards."""
    alike: dict[tuple[Any, ...], list[Values]] = defaultdict(list)
    for row in rows:
        alike[row["work"], row.get("met"), row.get("behind"), row.get("run")].append(row)
    for group in alike.values():
        cells = {
            name: " / ".join(dict.fromkeys(row.get(name) or "" for row in group))
            for name in ("board", "ours", "against")
        }
        yield group[0] | cells


def page(report: Report) -> str:
    columns = {name: name for name in ("work", "board", "ours", "against", "source", "run")}
    blocks: list[Block] = [
        Heading(1, tables.TITLE),
        f"Nothing here comes from a board or from AMD's tools. {tables.tally(report)}",
        table_of(columns, _boards_joined(_speeds(report))),
    ]
    if report["overlays"]:
        sizes = table_of(tables.OVERLAY_COLUMNS, report["overlays"])
        blocks += [Heading(2, "Resources"), tables.OVERLAYS, sizes]
    parts = {"Engines alone": _logic, "Streaming blocks": _blocks, "Whole calls": _whole_calls}
    for title, rows_of in parts.items():
        if (table := table_of(columns, rows_of(report))).rows:
            blocks += [Heading(2, title), table]
    blocks += [
        *board_estimate.summary(report["arm"]),
        *(Heading(2, "Method"), _METHOD, *peers.BLOCKS, tables.tools(report)),
    ]
    return markdown(blocks) + "\n"
