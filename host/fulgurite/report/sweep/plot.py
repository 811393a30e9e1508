"""Cycles against LUTs with the front, or against the first axis where there are no resources."""

from collections import defaultdict

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...design.boards import LARGEST_SHARE
from .points import LATENCY, Values, label

_MOST_LABELS, _MOST_TICKS = 24, 12


def _against_luts(axes: Axes, rows: list[Values], board_luts: int) -> None:
    fronts = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row["lut"], -row["cycles"])):
        if row["on_front"]:
            fronts[row["values"].get(LATENCY)].append((row["lut"], row["cycles"]))
    for latency, front in fronts.items():
        name = "Pareto front" + (f", latency {latency}" if latency else "")
        axes.plot(*zip(*front, strict=True), "o-", markersize=11, alpha=0.4, label=name)
    for fits, style, name in ((True, "k.", "fits"), (False, "rx", "does not fit")):
        if chosen := [(row["lut"], row["cycles"]) for row in rows if row["fits"] == fits]:
            axes.plot(*zip(*chosen, strict=True), style, label=name)
    sizes = {}  # each is named once, at its highest point
    for row in sorted(rows, key=lambda row: row["cycles"]):
        if row["on_front"]:
            values = {axis: value for axis, value in row["values"].items() if axis != LATENCY}
            sizes[label({"values": values}).replace(", ", "\n")] = row["lut"], row["cycles"]
    for name, at in list(sizes.items())[:_MOST_LABELS]:
        axes.annotate(name, at, (8, 6), textcoords="offset points", fontsize=8)
    room = LARGEST_SHARE * board_luts
    if room < 1.5 * max(row["lut"] for row in rows):
        axes.axvline(room, color="0.3", linestyle="--", label=f"{LARGEST_SHARE:.0%} of the LUTs")
    axes.margins(x=0.15, y=0.15)
    axes.set_xlabel("LUTs")


def _against_an_axis(axes: Axes, rows: list[Values]) -> None:
    lines = defaultdict(list)
    for row in rows:
        (axis, value), *others = row["values"].items()
        lines[label({"values": dict(others)}) or "cycles"].append((value, row["cycles"]))
        axes.set_xlabel(axis)
    for name, line in lines.items():
        axes.plot(*zip(*sorted(line), strict=True), "o-", label=name)
    if len(ticks := {value for line in lines.values() for value, _ in line}) <= _MOST_TICKS:
        axes.set_xticks(sorted(ticks))


def draw(sweep: Values) -> list[Figure]:
    """Nothing if every point failed."""
    rows = [row for row in sweep["points"] if row["cycles"] is not None]
    if not rows:
        return []
    figure = Figure((10, 4.5), 110, layout="constrained")
    axes = figure.subplots()
    if whole := [row for row in rows if row["lut"] is not None]:
        _against_luts(axes, whole, sweep["board_luts"])
    else:
        _against_an_axis(axes, rows)
    axes.set(ylabel="cycles", ylim=(0, None))
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.yaxis.set_major_formatter("{x:,.10g}")
    axes.grid(alpha=0.3)
    if len(axes.lines) <= _MOST_LABELS:
        axes.legend(fontsize=9, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return [figure]
