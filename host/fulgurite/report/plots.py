"""The report's plots. Each function takes the rows of its section."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..design.boards import LARGEST_SHARE
from ..design.fit import TITLES
from ..flows.gauge import LOWEST_MHZ
from . import resources
from .plan import Values

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OURS, _LOSS, _OUTDATED = "#1b4f91", "#b2182b", "#9db4d3"


def _bars(
    rows: Sequence[Values],
    labels: Sequence[str],
    panels: dict[str, list[float]],
    pattern: str,
    *,
    at_least: float | None = None,
    at_most: float | None = None,
) -> list["Figure"]:
    """`panels` are by their axis's title. A bar on the wrong side of the bound is a loss."""
    from matplotlib.figure import Figure

    def colour(row: Values, value: float) -> str:
        lost = not (at_least or value) <= value <= (at_most or value)
        return _LOSS if lost else _OUTDATED if row["stale"] else _OURS

    if not rows:
        return []
    figure, places = Figure((11, 0.9 + 0.21 * len(rows)), 110, layout="constrained"), len(rows)
    marks = [" (outdated)" * bool(row["stale"]) for row in rows]
    grid = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, values) in zip(grid, panels.items(), strict=True):
        bars = axes.barh(range(places), values, color=list(map(colour, rows, values)))
        axes.bar_label(bars, fmt=pattern, padding=3, fontsize=8, bbox={"color": "white", "pad": 0})
        axes.set_yticks(range(places), list(map(str.__add__, labels, marks)), fontsize=8)
        axes.set(xlabel=title, ylim=(places - 0.4, -0.6), xmargin=0.08)
        axes.spines[["top", "right"]].set_visible(False)
        if bound := at_least or at_most:
            axes.axvline(bound, color="0.3", linestyle="--")
    return [figure]


def peers(speed: list[Values]) -> list["Figure"]:
    rows = [row for row in speed if row["lead"] is not None]
    labels = [f"{row['work']}; {row['board']}; against {row['peer'].split()[0]}" for row in rows]
    panels = {"our speed over the peer's; below 1, we lose": [row["lead"] for row in rows]}
    return _bars(rows, labels, panels, "{:.2f}", at_least=1)


def shares_of_limits(found: list[Values]) -> list["Figure"]:
    rows = [row for row in found if row["share_of_limit"] is not None]
    panels = {"% of the limit": [100 * row["share_of_limit"] for row in rows]}
    return _bars(rows, [f"{row['work']}; {row['board']}" for row in rows], panels, "{:.1f}%")


def shares_of_boards(rows: list[Values]) -> list["Figure"]:
    panels = {
        f"% of the {title}": [100 * resources.shares(row, row["board"])[name] for row in rows]
        for name, title in TITLES.items()
    }
    labels = [f"{row['overlay']}, {row['board']}" for row in rows]
    return _bars(rows, labels, panels, "{:.0f}", at_most=100 * LARGEST_SHARE)


def clocks(rows: list[Values]) -> list["Figure"]:
    panels = {"MHz on the ECP5": [row["mhz"] for row in rows]}
    return _bars(rows, [row["part"] for row in rows], panels, "{:.0f}", at_least=LOWEST_MHZ)
