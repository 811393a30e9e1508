"""figures.json: the one file of measured figures, written only by `fulgurite report --measure`."""

import json
import subprocess
import sys
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from .._util import paths
from .._util.cache import cache_root
from .._util.writing import replacing
from ..errors import MissingToolError
from ..flows import programs
from ..flows.gauge import LOWEST_MHZ
from ..flows.yosys import LONGEST_CELL_DELAY_NS
from . import efficiency, resources, riscv
from .plan import Figure, Values, figures

FIGURES = Path(__file__).with_name("figures.json")
FORMAT = 2
_SOURCES = {
    **dict.fromkeys(("speed", "applications")),  # each of their many rows names its own
    **dict.fromkeys(("overlays", "engines", "coprocessors", "block_sizes"), "Yosys"),
    "gauges": "nextpnr",
    "cosim": "RTL",
    "campaign": "native and RTL",
    "blocks": "RTL",
    "kernels": "RTL",
    "tax": "native, and the host",
    "arm": "native, and QEMU",
    "capped": "native",
}
_TOOLS = programs.BAMBU, programs.YOSYS, programs.NEXTPNR, programs.VERILATOR
_TIMEOUT_S = 60

Report = dict[str, Any]


def stored() -> dict[str, Values]:
    content = json.loads(FIGURES.read_text(encoding="utf-8"))
    if content["format"] == FORMAT:
        return dict(content["figures"])
    if content["format"] != 1:
        raise ValueError(f"{FIGURES} has format {content['format']}, which needs a later release")
    # Its marks took in Python sources, so no digest can be compared with them.
    return {
        key.removesuffix("/conv_pixels=9"): {
            name: value for name, value in values.items() if name not in ("fingerprint", "digest")
        }
        for key, values in content["figures"].items()
    }


def lock(name: str = "store", timeout: float = _TIMEOUT_S) -> FileLock:
    """Other processes may be measuring at the same time."""
    return FileLock(cache_root() / "figures" / f"{name}.lock", timeout=timeout)


def record(figure: Figure, values: Values) -> None:
    with lock():
        kept = stored() | {figure.key: values}
        planned = {item.key: kept[item.key] for item in figures() if item.key in kept}
        text = json.dumps({"format": FORMAT, "figures": planned}, indent=1, ensure_ascii=False)
        with replacing(FIGURES, private=False) as write:
            write(text.encode() + b"\n")


def is_current(figure: Figure, values: Values | None) -> bool:
    """Only a logic figure is ever outdated. A tool that is not installed outdates none."""
    if values is None or figure.digest is None:
        return values is not None
    if "digest" not in values or values["digest"] != figure.digest():
        return False
    used = [tool for tool in _TOOLS if tool.title in values["tools"] and tool.find()]
    return all(programs.version(tool) == values["tools"][tool.title] for tool in used)


def _commit() -> str:
    if not (paths.ROOT / ".git").exists():
        return f"release {version('fulgurite')}"

    def git(*command: str) -> str:
        whole = ["git", "-C", str(paths.ROOT), *command]
        return subprocess.check_output(whole, text=True, timeout=_TIMEOUT_S).strip()

    edits = git("status", "--porcelain", "hls", "host", "overlays", "boards", ":!*/figures.json")
    return git("rev-parse", "--short", "HEAD") + " with edits" * bool(edits)


def renew(figure: Figure, *, rerun: bool = False) -> None:
    """Without `rerun`, logic that the same tools have seen under any name keeps its values."""
    try:
        claim = lock(figure.key.replace("/", "-"), timeout=0).acquire()
    except Timeout:
        return print(f"Another process is measuring {figure.key}", file=sys.stderr)
    with claim:
        return _renew(figure, rerun)


def _renew(figure: Figure, rerun: bool) -> None:
    kept = stored()
    if not rerun and is_current(figure, kept.get(figure.key)):
        return
    print(f"Measuring {figure.key}", file=sys.stderr)
    for key, values in kept.items() if figure.digest and not rerun else ():
        if key.startswith(f"{figure.section}/") and is_current(figure, values):
            print(f"Its logic is that of the stored {key}, whose values it takes", file=sys.stderr)
            return record(figure, values)
    marks = {"commit": _commit(), "date": date.today().isoformat()}
    marks |= {"digest": figure.digest()} if figure.digest else {}
    return record(figure, marks | figure.measure())


def _meets_its_target(section: str, row: Values) -> bool | None:
    if section == "overlays":
        fits = resources.fits(row, row["board"]) and riscv.is_small_enough(row)
        return fits and row["cell_delay_ns"] <= LONGEST_CELL_DELAY_NS
    if section == "engines":
        bounded = [name for name in ("lut", "dsp") if row[f"{name}_at_most"]]
        return all(row[name] <= row[f"{name}_at_most"] for name in bounded) if bounded else None
    if section == "block_sizes":
        return bool(row["cell_delay_ns"] <= LONGEST_CELL_DELAY_NS)
    if section == "gauges":
        return bool(row["routed"] and row["mhz"] >= LOWEST_MHZ)
    return True if section in ("cosim", "campaign") else None  # a mismatch leaves no figure


def _is_outdated(figure: Figure, values: Values, check: bool) -> bool | None:
    if not check and "digest" in values:
        return None
    try:
        return not is_current(figure, values)
    except MissingToolError:
        return None


def _kind_of(figure: Figure, row: Values) -> Values:
    timed = "host" in row["source"] or row.get("unit") == "cycles a second"
    if figure.digest or (figure.exact and not timed):
        return {"kind": "logic" if figure.digest else "exact", "run": ""}
    run = f"{row['commit']}, {row['date']}" if row["commit"] else "undated"
    return {"kind": "dated", "run": run}


def report(*, check: bool = False) -> Report:
    """Rows by section. `stale` is None where the logic was not compared with the digest.

    `check` compares it, which needs Clang, and minutes when nothing is cached.
    """
    kept = stored()
    sections: Report = {"format": 1, **{name: [] for name in _SOURCES}, "unmeasured": []}
    for figure in figures():
        if (values := kept.get(figure.key)) is None:
            sections["unmeasured"].append(figure.key)
            continue
        row: Values = {"key": figure.key, "commit": None, "date": None} | figure.labels | values
        if "bram36" in row:
            row.setdefault("uram", 0)  # earlier releases could not use it, and stored no count
        row |= {"stale": _is_outdated(figure, values, check), "source": _SOURCES[figure.section]}
        for part in row.pop("measurements", [{"met": _meets_its_target(figure.section, row)}]):
            lead = efficiency.lead(part) if "peer" in part else None
            judged = {"lead": lead, "behind": lead is not None and lead < 1}
            sections[figure.section].append(row | part | judged | _kind_of(figure, row | part))
    return sections | {"efficiency": list(efficiency.rows(sections))}


def measured_rows(sections: Report) -> list[Values]:
    return [row for name in _SOURCES for row in sections[name]]
