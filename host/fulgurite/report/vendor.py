"""Figures from AMD's tools, for builds on this machine or in a given folder."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from .._util.document import Block, Heading, table_of
from ..design.overlays import configure
from ..flows.amd import reports
from ..flows.amd.folder import design_fingerprint, read_manifest
from ..flows.amd.reports import Values
from ..flows.amd.results import reports_folder
from .resources import COLUMNS

_VIVADO = """\
Source: Vivado's reports, for the whole block design. The fastest clock is the period less the worst
setup slack. Power is Vivado's estimate, with the processing system, and no measurement."""

_VITIS = """\
Source: the synthesis reports of Vitis HLS: its estimates, for one instance of each module's logic
without its registers."""

_LONGEST_NAME = 70
_COLUMNS = {
    "Vivado": COLUMNS
    | {"MHz": "clock_mhz", "slack, ns": "setup_slack_ns", "fastest MHz": "fastest_mhz"}
    | {"W": "total_w"},
    "Vitis HLS": {"module": "module", **COLUMNS, "latency": "latency", "delay, ns": "delay_ns"},
}


def _is_stale(manifest: Values) -> bool | None:
    # A user's files are not at hand, and reading a report must not run an added engine's Python.
    if manifest.get("own") or "+" in manifest["overlay"]:
        return None
    try:
        design = configure(
            manifest["overlay"],
            manifest["board"],
            engines=manifest["engines"],
            **manifest["changes"],
        )
    except ValueError:  # the overlay, or one of its parameters, is gone
        return True
    return bool(design_fingerprint(design) != manifest["fingerprint"])


def _short(cpp_type: str) -> str:
    return cpp_type if len(cpp_type) <= _LONGEST_NAME else cpp_type.partition("<")[0]


def _folder_rows(folder: Path, found: list[Values]) -> Iterator[Values]:
    manifest = read_manifest(folder)
    labels: Values = {"overlay": None, "board": None, "stale": None, "folder": str(folder)}
    if manifest:
        labels |= {key: manifest[key] for key in ("overlay", "board", "name", "changes", "tool")}
        labels["stale"] = _is_stale(manifest)

    designs: dict[str, Values] = defaultdict(dict)
    modules = {values["module"]: values for values in found if "module" in values}
    for values in found:
        if "design" in values:
            designs[values["design"]] |= values
    for values in designs.values():
        yield labels | {"source": "Vivado", "met": None} | values
    for top, values in modules.items():
        row = labels | {"source": "Vitis HLS", "met": None} | values
        if not manifest:
            yield row
        elif top in manifest["modules"]:  # the others are left from an earlier build
            stateless = all(values[name] == 0 for name in ("latency", "ff", "bram36", "uram"))
            yield row | {"module": _short(manifest["modules"][top]), "met": stateless}


def rows(folder: Path | None = None) -> list[Values]:
    """One for each design that Vivado built, and each module that Vitis HLS did.

    `stale` is None for reports that did not come from one of our build folders.
    """
    root = reports_folder() if folder is None else folder
    if read_manifest(root) and (root / "reports").is_dir():
        root /= "reports"  # not the copies among the tools' own files
    found = defaultdict(list)
    inside = (path for path in root.rglob("*") if path.suffix.lower() in (".rpt", ".xml"))
    candidates = [root] if root.is_file() else inside
    # Of two reports of one kind, the later is of the later step.
    for path in sorted(filter(Path.is_file, candidates), key=lambda p: (p.stat().st_mtime, p)):
        if values := reports.read(path):
            found[path.parent].append(values)
    if folder is not None and not found:
        raise ValueError(f"there is no report of Vivado or Vitis HLS in {folder}")
    return [row for parent in sorted(found) for row in _folder_rows(parent, found[parent])]


def _build(row: Values) -> str:
    return f"{row.get('name') or row['folder']}" + (f" ({row['tool']})" if "tool" in row else "")


def blocks(found: list[Values]) -> Iterator[Block]:
    for source, method in (("Vivado", _VIVADO), ("Vitis HLS", _VITIS)):
        if chosen := [row for row in found if row["source"] == source]:
            where = {"build": _build, "board": lambda row: row["board"] or row["device"]}
            table = table_of({**where, **_COLUMNS[source], "release": "version"}, chosen)
            yield from (Heading(2, source), method, table)
