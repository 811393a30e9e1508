"""What follows from the measured figures: throughput, and how it stands to limits and peers."""

import re
from collections.abc import Iterator
from typing import Any

from .._util.document import with_prefix
from ..design.boards import read_board

_Row = dict[str, Any]

# A figure in the row's own unit; of a range of rates, the best.
_PEER = re.compile(r"[A-Za-z][\w-]* (?:\d+ to )?(\d[\d,]*\.?\d*)(?:,.*| at .*)?")


def rate(name: str, row: _Row) -> str:
    value, unit = row[name], row["unit"]
    if value is None:
        return ""
    if unit.islower():  # a word takes no prefix
        return f"{float(f'{value:.3g}'):,.10g} {unit}s/s"
    return with_prefix(value, f"{unit}/s")


def _a_cycle(row: _Row) -> tuple[float, str] | None:
    """How much work a cycle does, and its unit."""
    value, unit = row["value"], row["unit"]
    if unit == "MACs a cycle":
        return value, "MAC"
    if unit == "% of the bus":
        return value / 100 * read_board(row["board"]).bus_bits / 8, "B"
    if unit == "cycles" and row["overlay"] != "riscv":  # its rows are of several coprocessors
        return 1 / value, "call"
    each = re.fullmatch(r"cycles an? (?!second)(\w+)", unit)
    return (1 / value, "B" if each[1] == "byte" else each[1]) if each else None


def _speed_over(row: _Row, other: float) -> float:
    less_is_better = re.match(r"(core )?cycles(?! a second)", row["unit"])
    return float(other / row["value"] if less_is_better else row["value"] / other)


def share_of_limit(row: _Row) -> float | None:
    if not row["limit"] or row["unit"].endswith("a second"):  # the video's limit is its link's
        return None
    return _speed_over(row, row["limit"])


def lead(row: _Row) -> float | None:
    """Our speed over the peer's, if they give one figure."""
    peer = _PEER.fullmatch(row["peer"])
    return _speed_over(row, float(peer[1].replace(",", ""))) if peer else None


def _per(speed: float | None, used: _Row | None, resource: str) -> float | None:
    return speed / used[resource] if speed and used and used[resource] else None


def rows(report: dict[str, Any]) -> Iterator[_Row]:
    overlays = {(row["overlay"], row["board"]): row for row in report["overlays"]}
    complete = (row for row in report["engines"] if row["self_contained"])
    engines: dict[tuple[str | None, str, str], _Row] = {}
    for part in complete:  # a further row counts what an option adds
        key = part["engine"], part["overlay"], part["board"]
        first = engines.get(key, {"lut": 0, "stale": False})
        engines[key] = {"lut": first["lut"] + part["lut"], "stale": first["stale"] or part["stale"]}
    for row in (*report["speed"], *report["applications"]):
        share, (a_cycle, unit) = share_of_limit(row), _a_cycle(row) or (None, None)
        if share is None and a_cycle is None:
            continue
        place, engine = (row["overlay"], row["board"]), row.get("engine")
        speed = a_cycle and a_cycle * read_board(row["board"]).clock_mhz * 1e6
        whole = overlays.get(place)
        alone = engines.get((engine, *place))
        yield {key: row[key] for key in ("work", "overlay", "board")} | {
            "engine": engine or row["application"],
            "share_of_limit": share,
            "unit": unit,
            "a_cycle": a_cycle,
            "a_second": speed,
            "a_second_a_lut": _per(speed, whole, "lut"),
            "a_second_a_dsp": _per(speed, whole, "dsp"),
            "a_second_an_engine_lut": _per(speed, alone, "lut"),
            "met": None,
            "stale": any(used["stale"] for used in (row, whole, alone) if used),
        }


def leading(found: list[_Row]) -> list[_Row]:
    """For each engine and board, the row nearest to each limit; with no limit, the first."""
    alike: dict[tuple[object, ...], list[_Row]] = {}
    for row in found:
        if row["a_cycle"]:
            limit = row["share_of_limit"] and f"{row['a_cycle'] / row['share_of_limit']:.3g}"
            place = (row[key] for key in ("engine", "overlay", "board", "unit"))
            alike.setdefault((*place, limit), []).append(row)
    return [max(rows, key=lambda row: row["share_of_limit"] or 0) for rows in alike.values()]
