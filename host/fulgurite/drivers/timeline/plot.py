"""A timeline as bars: a row for each unit and each channel of the bus."""

from collections import defaultdict
from typing import Any

from ..._util.extras import needed_for
from .spans import Span, Transfers

with needed_for("drawing a timeline", "demo"):
    from matplotlib import pyplot

_BUS = "data on the bus"


def draw(
    spans: list[Span], transfers: Transfers, source: str, ax: Any, start: int, end: int
) -> Any:
    work = [(span.unit, span.name, span.start, span.end) for span in spans]
    work += [(channel, _BUS, first, last) for channel, first, last in transfers]
    bars: defaultdict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for row, name, first, last in work:
        if last > start and first < end:
            bars[row, name].append((first, last - first))

    rows = list(dict.fromkeys(row for row, _ in bars))
    if ax is None:
        _, ax = pyplot.subplots(figsize=(10, 1.2 + 0.45 * len(rows)), constrained_layout=True)
    colours: dict[str, str] = {}
    for (row, name), stretches in bars.items():
        label = None if name in colours else name
        colour = colours.setdefault(name, "0.55" if name == _BUS else f"C{len(colours)}")
        ax.broken_barh(stretches, (rows.index(row) - 0.4, 0.8), color=colour, lw=0, label=label)
    ax.set_yticks(range(len(rows)), rows)
    ax.set(xlim=(start, max(end, start + 1)), xlabel=f"cycles ({source})")
    ax.invert_yaxis()
    if bars:
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return ax
