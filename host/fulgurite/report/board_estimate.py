"""The offload tax as the PYNQ-Z2 would pay it: on its own processor, and with its slower DRAM."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from textwrap import fill
from typing import Any

from .._util.document import Block, Columns, Heading, table_of
from ..arm import counting, rivals
from ..arm.counting import BOARD, DDR_BYTES_PER_CYCLE
from ..design.engines import built_in
from ..errors import SimulationError
from ..overlay import load
from ..tax.results import PYTHON, Part, Series, Split, number
from ..verify.benchmarks import benchmarks_of

Values = dict[str, Any]

PROCESSOR_HZ = 650e6
# Cycles for an instruction. docs/reference/measuring.md gives their sources.
DRIVER_CYCLES, SOFTWARE_CYCLES = 2, 0.8
CYCLES_A_MOVED_BYTE = 2  # memory bounds a copy, which takes few instructions

TITLE = "On the PYNQ-Z2's own processor"
METHOD = fill(
    "An estimate. QEMU counts the instructions of each call and of its rival as a Cortex-A9 runs "
    f"them, with NEON and no AES instructions. At {PROCESSOR_HZ / 1e6:.0f} MHz, ours are priced at "
    f"{DRIVER_CYCLES} cycles each and the rival's at {SOFTWARE_CYCLES}, and a byte that we copy or "
    f"zero at {CYCLES_A_MOVED_BYTE} or more. Our time adds the overlay's cycles and a board's "
    "assumed costs, with no credit for overlap. "
    f"Capped, DDR moves {DDR_BYTES_PER_CYCLE} bytes a cycle in all.",
    100,
)
_CAPPED = f"Source: native, on {BOARD}. Each job ran under both memory models."


def measure_calls(engine: str, job: str) -> Values:
    rivalry, stand_in = benchmarks_of(built_in()[engine]).rivalries[job], rivals.STAND_INS.get(job)
    labels = {"title": rivalry.title, "unit": rivalry.unit}
    labels["software"] = stand_in.name if stand_in else rivalry.software
    counts = counting.count(engine, job).items()
    return labels | {"measurements": [{"size": size, **row, "met": None} for size, row in counts]}


def measure_capped(homes: Mapping[str, str]) -> Values:
    """`homes` names an overlay for each engine."""
    rows = []
    for engine, home in homes.items():
        overlay = load(home, BOARD, "native")
        for work in benchmarks_of(built_in()[engine]).works.values():
            row: Values = {"work": work.title, "overlay": home, "met": None}
            for name, cap in (("cycles", None), ("capped_cycles", DDR_BYTES_PER_CYCLE)):
                overlay.device.set_memory(bytes_per_cycle=cap)
                if not work.is_right(overlay):
                    raise SimulationError(f"{work.title} gave a wrong result")
                row[name] = overlay.last_run.cycles
            rows.append(row)
        overlay.free()
    return {"measurements": rows}


def our_seconds(row: Values, *, capped: bool = False) -> float:
    moving = max(DRIVER_CYCLES * row["copy_instructions"], CYCLES_A_MOVED_BYTE * row["moved_bytes"])
    host = (DRIVER_CYCLES * row["python_instructions"] + moving) / PROCESSOR_HZ
    slower = row["capped_cycles"] / row["cycles"] if capped else 1
    return float(host + row["assumed_seconds"] + slower * row["overlay_seconds"])


def software_seconds(row: Values) -> float:
    return float(SOFTWARE_CYCLES * row["software_instructions"] / PROCESSOR_HZ)


def verdict(rows: list[Values]) -> str:
    """Of one job, under the cap."""
    taxes = {
        row["size"]: Split(
            (Part(PYTHON, our_seconds(row, capped=True), ""),), 0, None, software_seconds(row)
        )
        for row in rows
    }
    return Series(rows[0]["title"], rows[0]["unit"], rows[0]["software"], taxes).verdict


def _by_job(rows: list[Values]) -> list[list[Values]]:
    return [list(group) for _, group in groupby(rows, lambda row: row["key"])]


def summary(rows: list[Values]) -> Iterator[Block]:
    if rows:
        verdicts = [job[0] | {"verdict": verdict(job)} for job in _by_job(rows)]
        columns = {"job": "title", "verdict, with DDR capped": "verdict", "run": "run"}
        yield from (Heading(2, TITLE), METHOD, table_of(columns, verdicts))


def blocks(rows: list[Values], capped: list[Values]) -> Iterator[Block]:
    yield from summary(rows)
    for job in _by_job(rows):
        software = job[0]["software"]
        columns: Columns = {
            job[0]["unit"]: "size",
            "our instructions": lambda row: row["python_instructions"] + row["copy_instructions"],
            f"{software}'s": "software_instructions",
            "cycles": "cycles",
            "cycles, capped": "capped_cycles",
            "our µs": lambda row: number(1e6 * our_seconds(row)),
            "our µs, capped": lambda row: number(1e6 * our_seconds(row, capped=True)),
            f"{software}'s µs": lambda row: number(1e6 * software_seconds(row)),
        }
        yield from (Heading(3, job[0]["title"]), table_of(columns, job))
    if capped:
        columns = {
            **{name: name for name in ("work", "overlay", "cycles")},
            "capped": "capped_cycles",
            "more": lambda row: f"{row['capped_cycles'] / row['cycles'] - 1:.1%}",
            "run": "run",
        }
        title = f"With DDR capped at {DDR_BYTES_PER_CYCLE} bytes a cycle"
        yield from (Heading(2, title), _CAPPED, table_of(columns, capped))
