"""Reads the reports of Vitis HLS and Vivado. Each is known by its contents, not by its name."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ..._util.reading import read_whole

Values = dict[str, Any]

LARGEST_BYTES = 256 << 20
_HEAD_BYTES = 16 << 10
# The 7-series has slices where UltraScale+ has CLBs.
_UTILISATION = {
    "lut": "(?:Slice|CLB) LUTs",
    "ff": "(?:Slice|CLB) Registers",
    "bram36": "Block RAM Tile",
    "dsp": "DSPs",
}
_POWER = {
    "total_w": r"Total On-Chip Power \(W\)",
    "dynamic_w": r"Dynamic \(W\)",
    "static_w": r"Device Static \(W\)",
}
_CLOCK = re.compile(r"^ *(\S+) +\{[-\d. ]+\} +([\d.]+) +[\d.]+ *$", re.MULTILINE)


def _find(pattern: str, text: str, what: str) -> str:
    found = re.search(pattern, text, re.MULTILINE | re.IGNORECASE)
    if found is None:
        raise ValueError(f"it has no {what}")
    return found[1]


def _number(text: str) -> float | None:
    """None for what the tools write where they have no figure: NA, undef, inf, ?."""
    if not re.fullmatch(r"-?\d{1,20}([.,]\d+)?", text):
        return None
    number = float(text.replace(",", "."))
    return int(number) if text.isdecimal() else number


def _cells(text: str, rows: dict[str, str]) -> Values:
    """The cell after each label. Stars point to footnotes."""
    return {
        name: _number(_find(rf"^\| *{label}\** *\| *([^\s|*(]+)", text, f"figure for {name}"))
        for name, label in rows.items()
    }


def utilisation(text: str) -> Values:
    has_uram = re.search(r"^\| *URAM\** *\|", text, re.MULTILINE)  # only on a device with some
    return _cells(text, _UTILISATION) | (
        _cells(text, {"uram": "URAM"}) if has_uram else {"uram": 0}
    )


def power(text: str) -> Values:
    confidence = _find(r"^\| *Confidence Level *\| *(\w+)", text, "confidence level")
    return _cells(text, _POWER) | {"power_confidence": confidence.lower()}


def _section(text: str, title: str) -> str:
    section, *later = re.split(r"\n\| \w", text.partition(f"\n| {title}")[2], maxsplit=1)
    if not later:
        raise ValueError(f"it has no whole {title}")
    return section


def timing(text: str) -> Values:
    """The clock is the one with the worst setup slack."""
    summary = _section(text, "Design Timing Summary")
    slacks = _find(r"^ *WNS\(ns\).*\n[- ]+\n((?:\S+ +){4}\S+)", summary, "worst slacks").split()
    periods = dict(_CLOCK.findall(_section(text, "Clock Summary")))
    rows = [row for row in map(str.split, _section(text, "Intra Clock Table").split("\n")) if row]
    # A clock with fewer columns has a pulse width to check, but no paths.
    timed = [(_number(row[1]) or 0, row[0]) for row in rows if row[0] in periods and len(row) > 5]
    slack, clock = min(timed, default=(0, None))
    period = float(periods[clock]) if clock else None
    return {
        "met": "All user specified timing constraints are met" in summary,
        "setup_slack_ns": _number(slacks[0]),
        "hold_slack_ns": _number(slacks[4]),
        "clock_mhz": period and round(1000 / period, 2),
        "fastest_mhz": period and round(1000 / max(period - slack, 0.001), 2),
    }


def csynth(text: str) -> Values:
    try:
        root = ElementTree.fromstring(text[text.index("<profile") :])
    except ElementTree.ParseError as error:
        raise ValueError(f"it is not whole XML: {error}") from None

    def figure(*paths: str) -> float | None:
        found = (root.findtext(path) for path in paths)
        value = next((value for value in found if value is not None), None)
        if value is None:
            raise ValueError(f"it has no {paths[0]}")
        return _number(value.strip())

    used, performance = "AreaEstimates/Resources", "PerformanceEstimates"
    blocks = figure(f"{used}/BRAM_18K")
    return {
        "module": root.findtext("UserAssignments/TopModelName"),
        "version": root.findtext("ReportVersion/Version"),
        "device": root.findtext("UserAssignments/Part"),
        "latency": figure(f"{performance}/SummaryOfOverallLatency/Worst-caseLatency"),
        "delay_ns": figure(f"{performance}/SummaryOfTimingAnalysis/EstimatedClockPeriod"),
        "lut": figure(f"{used}/LUT"),
        "ff": figure(f"{used}/FF"),
        "bram36": blocks and blocks / 2,
        "uram": _number(root.findtext(f"{used}/URAM", "0").strip()),
        "dsp": figure(f"{used}/DSP", f"{used}/DSP48E"),
    }


_KINDS: dict[str, Callable[[str], Values]] = {
    "<profile>": csynth,
    "\nUtilization Design Information": utilisation,
    "\nTiming Summary Report": timing,
    "\nPower Report": power,
}


def _text(content: bytes) -> str:
    lines = map(str.strip, content.decode("utf-8-sig", "replace").splitlines())
    return "\n".join(filter(None, lines))


def read(path: Path) -> Values | None:
    """None for a file that is none of the four reports."""
    with path.open("rb") as file:
        head = "\n" + _text(file.read(_HEAD_BYTES))
    parse = next((parse for mark, parse in _KINDS.items() if mark in head), None)
    if parse is None or (parse is utilisation and "Utilization by Hierarchy" in head):
        return None
    text = _text(read_whole(path, LARGEST_BYTES))
    try:
        values = parse(text)
        if parse is not csynth:
            values["version"] = _find(r"^\| Tool Version *: Vivado v\.(\S+)", head, "tool version")
            values["design"] = _find(r"^\| Design *: (\S+)", head, "design name")
            values["device"] = _find(r"^\| Device *: (\S+)", head, "device")
    except ValueError as error:
        raise ValueError(f"{path} cannot be read as a {parse.__name__} report: {error}") from None
    return values
