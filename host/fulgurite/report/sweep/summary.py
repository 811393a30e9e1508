"""A sweep's results: what fits the board, the Pareto front, and the table."""

from collections.abc import Sequence
from textwrap import shorten
from typing import Any

from ..._util.document import Block, table_of
from ...design.boards import LARGEST_SHARE
from ...design.fit import TITLES
from ...flows.yosys import LONGEST_CELL_DELAY_NS
from ..resources import COLUMNS, fits
from .points import LATENCY, Point, Task, Values, works_of
from .run import Results

_LONGEST_ERROR = 100
_COSTS = ("cycles", "lut", "bram36", "uram", "dsp")

_CYCLES = "Source: native. Cycles are the overlay's own count, from doorbell to done."
_SYNTHESIS = f"""\
Resources are from Yosys on Bambu's RTL. A point fits if it takes at most {LARGEST_SHARE:.0%} of
each. It is on the front if it holds the clock check of {LONGEST_CELL_DELAY_NS} ns, and no other
that does, at the same latency, is better in cycles, LUTs, block RAM, UltraRAM or DSPs and
worse in none."""


def _beats(one: Values, other: Values) -> bool:
    pairs = [(one[cost], other[cost]) for cost in _COSTS]
    alike = one["values"].get(LATENCY) == other["values"].get(LATENCY)  # it is no designer's choice
    return alike and all(a <= b for a, b in pairs) and any(a < b for a, b in pairs)


def _judge(rows: list[Values], board: str) -> None:
    whole = [row for row in rows if row["cycles"] is not None and row["lut"] is not None]
    rivals = [row for row in whole if row["cell_delay_ns"] <= LONGEST_CELL_DELAY_NS]
    for row in whole:
        row["fits"] = fits(row, board)
        row["on_front"] = False
    for row in rivals:
        row["on_front"] = not any(_beats(other, row) for other in rivals)


def summarise(points: Sequence[Point], results: Results, *, resources: bool) -> Values:
    rows = []
    for point in points:
        tasks: list[Task] = [point.cycles, *([point.cycles.size] if resources else [])]
        row: Values = {"values": point.values}
        row |= dict.fromkeys(("cycles", *TITLES, "cell_delay_ns", "fits", "on_front"))
        for task in tasks:
            row |= results.values.get(task, {})
        errors = (results.errors[task] for task in tasks if task in results.errors)
        rows.append(row | {"error": next(errors, None)})
    size = points[0].cycles.size
    design = size.design()
    _judge(rows, size.board)
    return {
        "overlay": design.name,
        "board": design.board.name,
        "board_luts": design.board.capacity.lut,
        "engines": design.engines,
        "settings": {name: n for name, n in size.settings if name not in points[0].values},
        "work": works_of(design)[points[0].cycles.work].title,
        "missing_tool": results.missing_tool,
        "points": rows,
    }


def title(sweep: Values) -> str:
    return f"{sweep['work']}, on {sweep['overlay']} for {sweep['board']}"


def blocks(sweep: Values) -> list[Block]:
    def plots() -> list[Any]:
        from .plot import draw  # it needs Matplotlib

        return draw(sweep)

    rows = [row | row["values"] for row in sweep["points"]]
    columns = {name: name for name in (*rows[0]["values"], "cycles")}
    settings = "".join(f", {name}={value}" for name, value in sweep["settings"].items())
    notes = [f"Engines: {', '.join(sweep['engines']) or 'none'}{settings}. {_CYCLES}"]
    if any(row["lut"] is not None for row in rows):
        columns |= COLUMNS | {"delay, ns": "cell_delay_ns", "fits": "fits", "front": "on_front"}
        notes.append(_SYNTHESIS)
    if sweep["missing_tool"]:
        notes.append(
            "Resources, the front and what fits need the synthesis tools. " + sweep["missing_tool"]
        )
    failure = {"FAILED": lambda row: shorten(row["error"] or "", _LONGEST_ERROR)}
    return [*notes, plots, table_of(columns | failure, rows)]
