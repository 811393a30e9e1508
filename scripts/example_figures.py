"""Measures an engine under examples/, and writes its figures.json, figures.md and tax plots."""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

if "--cpu-time" in sys.argv:
    time.perf_counter = time.process_time  # before anything imports it

import fulgurite
from fulgurite._util.document import Block, Heading, markdown, table_of
from fulgurite.design.fit import TITLES
from fulgurite.design.overlays import Design, configure
from fulgurite.flows import gauge, programs, rtl, yosys
from fulgurite.report import resources, tables
from fulgurite.tax import Curve, text
from fulgurite.verify.benchmarks import benchmarks_of
from fulgurite.verify.cosim import cosimulate

Values = dict[str, Any]

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
FOLDERS = {path.parent.name: path.parent for path in sorted(EXAMPLES.glob("*/__init__.py"))}

_TAX_REPEATS = 10
_OUTDATED = 3  # the exit status, as of `fulgurite report --check`


def speed(design: Design) -> Values:
    rows = benchmarks_of(design.declarations[design.name]).measure()
    return {"rows": [asdict(row) | {"met": row.met} for row in rows]}


def _synthesised(design: Design, only: str | None) -> Values:
    delay = {"cell_delay_ns": yosys.cell_delay(rtl.generate(design, only)).ns}
    return resources.measure(design, only) | delay


def _clock(design: Design) -> Values:
    routed = {
        check.title: gauge.gauge(
            rtl.generate(gauge.smallest(design.spec, check), check.instance or check.group)
        ).mhz
        for check in design.declarations[design.name].clock_checks
    }
    tools = programs.versions(programs.BAMBU, programs.YOSYS, programs.NEXTPNR)
    return {"mhz": routed, "tools": tools}


def _cosim(design: Design) -> Values:
    tools = programs.versions(programs.BAMBU, programs.VERILATOR)
    return asdict(cosimulate(design, full=True)) | {"tools": tools}


def _tax(design: Design) -> Values:
    overlay, curves = fulgurite.load(design.spec, backend="native"), {}
    for job, rivalry in benchmarks_of(design.declarations[design.name]).rivalries.items():
        curve = rivalry.curve(overlay, repeats=_TAX_REPEATS)
        curve.plot().savefig(FOLDERS[design.name] / f"tax-{job}.png")
        curves[job] = curve.as_dict()
    cpu_time = time.perf_counter is time.process_time
    return {"curves": curves, "date": date.today().isoformat(), "cpu_time": cpu_time}


PARTS: dict[str, Callable[[Design], Values]] = {
    "speed": speed,
    "engine": lambda design: _synthesised(design, design.name),
    "overlay": lambda design: _synthesised(design, None),
    "clock": _clock,
    "cosim": _cosim,
    "tax": _tax,
}


def _digest(design: Design, part: str) -> str | None:
    """Of the logic that a part's figures follow from, if they do."""
    if part in ("speed", "tax"):
        return None
    return rtl.digest(design, design.name if part in ("engine", "clock") else None)


def stored(folder: Path) -> dict[str, Values]:
    file = folder / "figures.json"
    return json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}


def _sizes(figures: dict[str, Values], board: str) -> Iterator[Block]:
    rows = []
    for part, title in ("engine", "the engine alone"), ("overlay", "its whole overlay"):
        if used := figures.get(part):
            shares = resources.shares(used, board)
            cells = {key: f"{used[key]:,g} ({shares[key]:.0%})" for key in TITLES if key != "uram"}
            quick = used["cell_delay_ns"] <= yosys.LONGEST_CELL_DELAY_NS
            rows.append(
                used | cells | {"part": title, "met": quick and resources.fits(used, board)}
            )
    if rows:
        delay = {"cell delay": "{0[cell_delay_ns]:.2f} ns".format}
        yield Heading(2, "Resources")
        yield (
            f"Source: Yosys on Bambu's RTL, for {board}. The longest cell delay leaves out "
            f"routing; it may be {yosys.LONGEST_CELL_DELAY_NS} ns."
        )
        yield table_of({"part": "part", **resources.COLUMNS, **delay}, rows)


def _blocks(name: str, figures: dict[str, Values], board: str) -> Iterator[Block]:
    yield Heading(1, f"Figures of `{name}`")
    yield (
        "Nothing here comes from a board or from AMD's tools. "
        f"`python scripts/example_figures.py {name}` measures them again and writes this page."
    )
    if "speed" in figures:
        columns = {"work": "work", "board": "board", "figure": tables.value_of}
        columns |= {"target": tables.target_of, "cycles": "cycles", "peer": "peer"}
        yield from (Heading(2, "Speed"), tables.CYCLES.partition(" Core cycles")[0])
        yield table_of(columns | {"source": "source"}, figures["speed"]["rows"])
    yield from _sizes(figures, board)
    if "clock" in figures:
        yield Heading(2, "Clock check")
        yield f"Source: nextpnr on an ECP5-85k of grade 8. It must reach {gauge.LOWEST_MHZ} MHz."
        rows = [
            {"part": part, "mhz": mhz, "met": mhz >= gauge.LOWEST_MHZ}
            for part, mhz in figures["clock"]["mhz"].items()
        ]
        yield table_of({"part": "part", "MHz": "mhz"}, rows)
    if verdict := figures.get("cosim"):
        yield Heading(2, "Co-simulation")
        yield (
            f"Source: RTL. The C++ and Bambu's Verilog were equal on all {verdict['pins']:,} pins "
            f"in each of {verdict['cycles']:,} clocks, on a free bus and with random stalls."
        )
    if "tax" in figures:
        yield Heading(2, "The offload tax")
        yield (
            f"Source: native, and the host, on {figures['tax']['date']}. The host is one core of "
            "an x86-64 virtual machine, far faster than a board's Arm core."
            + " It was busy, so its times are CPU times."
            * figures["tax"].get("cpu_time", False)
        )
        for job, curve in figures["tax"]["curves"].items():
            yield from text.of_curves([Curve.from_dict(curve)])
            yield f"![Time against size, and each size's split](tax-{job}.png)"
    if tools := {item for values in figures.values() for item in values.get("tools", {}).items()}:
        yield f"Tools: {', '.join(map(' '.join, sorted(tools)))}."
    if missing := [part for part in PARTS if part not in figures]:
        yield f"Not measured: {', '.join(missing)}."


def page(folder: Path) -> str:
    return markdown(_blocks(folder.name, stored(folder), configure(folder).board.name)) + "\n"


def _renew(folder: Path, part: str) -> None:
    print(f"Measuring {part}", file=sys.stderr)
    design = configure(folder)
    values = PARTS[part](design) | {"digest": _digest(design, part)}
    figures = json.dumps(stored(folder) | {part: values}, indent=1, ensure_ascii=False)
    (folder / "figures.json").write_text(figures + "\n", encoding="utf-8")
    (folder / "figures.md").write_text(page(folder), encoding="utf-8")


def _check(folder: Path, parts: list[str]) -> int:
    design, figures = configure(folder), stored(folder)
    outdated = [p for p in parts if p not in figures or figures[p]["digest"] != _digest(design, p)]
    if outdated:
        print(f"Outdated or not measured: {', '.join(outdated)}", file=sys.stderr)
    return _OUTDATED if outdated else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("example", choices=FOLDERS)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; default: all"
    )
    parser.add_argument("--check", action="store_true", help="only compare them with the logic")
    parser.add_argument(
        "--cpu-time", action="store_true", help="time the tax by CPU time, as a busy host needs"
    )
    arguments = parser.parse_args()
    folder, parts = FOLDERS[arguments.example], arguments.parts or list(PARTS)
    if unknown := [part for part in parts if part not in PARTS]:
        parser.error(f"unknown part {unknown[0]!r}; the parts are {', '.join(PARTS)}")
    try:
        if arguments.check:
            return _check(folder, parts)
        for part in parts:
            _renew(folder, part)
    except fulgurite.FulguriteError as error:
        sys.exit(f"fulgurite: {error}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
