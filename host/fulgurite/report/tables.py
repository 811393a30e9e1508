"""The full report: each section's method, plots and table."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from .._util.document import Block, Columns, Heading, table_of
from ..design.boards import LARGEST_SHARE
from ..design.engines import built_in
from ..design.fit import TITLES
from ..flows.gauge import LOWEST_MHZ
from ..flows.streams import CLOCK_NS
from ..flows.yosys import LONGEST_CELL_DELAY_NS
from ..tax import Curve, text
from ..verify.benchmarks import benchmarks_of
from . import board_estimate, efficiency, peers, plots, resources, riot, riscv
from .plan import Values
from .store import Report, measured_rows

TITLE = "Figures"

KINDS = """\
The tests count the engines' cycles again on every run. A long or noisy figure has the commit and
date of its run beside it. Resources, clock checks, co-simulations, blocks and kernels keep a digest
of the logic that the tools were given. One that is known to be of other logic is marked outdated.
The rest are compared with today's logic and tools only by fulgurite report --check, with Clang."""

CYCLES = """\
Cycles are the overlay's own count, from doorbell to done, with command fetch, key expansion, DMA
and the last write response, under the default memory model (32 clocks of latency, a beat a clock
each way). Core cycles leave out transfers, as the peers' do."""

_SPEED = f"""\
Source: native. {CYCLES}
The limit is what the bus or the datapath allows. Figures in seconds were taken on one core of a
two-core x86-64 virtual machine, where the simulator's speed varies almost twofold from run to run.
A 128-bit bus at full rate in both directions needs 4.8 GB/s at an assumed 150 MHz, more than the
Ultra96-V2's DRAM peak of 4.3 (32 bits at 1,066 MT/s). A 64-bit bus at 100 MHz needs 1.6 GB/s of the
PYNQ-Z2's 2.1 (16 bits at 1,050 MT/s)."""

OVERLAYS = f"""\
Source: Yosys on Bambu's RTL, flattened, for the board's family. An overlay may take
{LARGEST_SHARE:.0%} of each resource. The longest cell delay is for the 7-series and leaves out
routing; it may be {LONGEST_CELL_DELAY_NS} ns."""

_APPLICATIONS = "Source: native, as above; rows that name the host add its measured time."

_WORTH = """\
Source: the offload tax below, at each job's largest size. The host is one core of an x86-64 virtual
machine, far faster than a board's Arm core, and a board's costs are assumed."""

_TAX = "Source: as each row says. The command fulgurite tax measures it on your machine or board."


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def value_of(row: Values) -> str:
    return f"{_number(row['value'])}{'' if row['unit'].startswith('%') else ' '}{row['unit']}"


def target_of(row: Values) -> str:
    bounds = [("≤", row["at_most"]), ("≥", row["at_least"])]
    return " ".join(f"{sign} {_number(bound)}" for sign, bound in bounds if bound is not None)


def clock_of(row: Values) -> str:
    return f"{row['mhz']} MHz{'' if row['routed'] else ', estimated after placement'}"


def _share(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def _used(name: str, row: Values) -> str:
    return f"{_number(row[name])} ({resources.shares(row, row['board'])[name]:.0%})"


def bounds_of(row: Values) -> str:
    bounds = [(row["lut_at_most"], "LUTs"), (row["dsp_at_most"], "DSPs")]
    return ", ".join(f"≤ {bound:,} {what}" for bound, what in bounds if bound)


def _keys(*names: str) -> Columns:
    return {name: name for name in names}


_SPEED_COLUMNS: Columns = {
    **_keys("work", "overlay", "board"),
    "figure": value_of,
    "target": target_of,
    "limit": lambda row: _number(row["limit"]),
    "of it": lambda row: _share(efficiency.share_of_limit(row)),
    "cycles": lambda row: None if row["source"] == "host" else row["cycles"] or None,
    **_keys("peer", "run"),
}
OVERLAY_COLUMNS: Columns = {
    **_keys("overlay", "board"),
    **{title: partial(_used, name) for name, title in TITLES.items()},
    "cell delay": "{0[cell_delay_ns]:.2f} ns".format,
}


class _Section(NamedTuple):
    key: str
    title: str
    method: str
    columns: Columns
    plot: Callable[[list[Values]], list[Any]] = lambda _: []


_SECTIONS = (
    _Section(
        "efficiency",
        "Throughput for each LUT and DSP",
        """\
Source: the native cycles and the Yosys resources on this page, at the board's assumed clock and
without the host's time. Of the jobs that share a limit, the nearest to it is shown; the JSON has
all. Throughput is divided by the whole overlay, and in the last column by the engine alone.""",
        {
            **_keys("work", "overlay", "board"),
            "of the limit": lambda row: _share(row["share_of_limit"]),
            "throughput": partial(efficiency.rate, "a_second"),
            "each LUT": partial(efficiency.rate, "a_second_a_lut"),
            "each DSP": partial(efficiency.rate, "a_second_a_dsp"),
            "engine, each LUT": partial(efficiency.rate, "a_second_an_engine_lut"),
        },
        plots.shares_of_limits,
    ),
    _Section("overlays", "Overlays", OVERLAYS, OVERLAY_COLUMNS, plots.shares_of_boards),
    _Section(
        "engines",
        "Engines alone",
        "Source: Yosys, as above, on the engine without the platform, at its overlay's size.",
        {
            **_keys("engine", "work", "board"),
            **resources.COLUMNS,
            "target": bounds_of,
            "peer": "peer",
        },
    ),
    _Section(
        "coprocessors",
        "The core's AES coprocessor",
        f"""\
Source: Yosys, as above, on the coprocessor alone with one coupling, both directions, and keys up to
the size named. FAC-V's figures are what its coprocessor adds in Vivado (its table 5). Its RISC-V
alone takes {riscv.FAC_V_CORE_LUTS:,} LUTs, which the whole riscv overlay must stay under. Its
unrolled cores chain their rounds; ours have a register after each.""",
        {**_keys("core", "coupling"), "key": "key_bits", "LUTs": "lut", "flip-flops": "ff"}
        | {"FAC-V's LUTs": "peer_lut", "FAC-V's flip-flops": "peer_ff"},
    ),
    _Section(
        "gauges",
        "Clock checks",
        f"""\
Source: nextpnr on an ECP5-85k of grade 8, each part at the smallest size that keeps its longest
path. It must reach {LOWEST_MHZ} MHz with one of three fixed seeds; the first that does is shown.
Keccak congests the device as a whole, so one core, with its longest path, stands for it. The
platform of a wide array congests it too: its row is an estimate, and never counts as met. The whole
overlay has each of its engines at that size, and so times the wires between them.""",
        {"part": "part", "clock": clock_of, "seed": "seed"},
        plots.clocks,
    ),
    _Section(
        "cosim",
        "Co-simulation",
        """\
Source: RTL. The full workloads ran on the C++ and on Bambu's RTL in Verilator, on a free bus and
with random stalls, and every output pin of every module was equal in every clock.""",
        _keys("overlay", "board", "cycles", "pins", "bits"),
    ),
    _Section(
        "campaign",
        "The long random run",
        """\
Source: native and RTL. Every call agreed with its oracle, and those on RTL also with the C++ on
every pin. Cycles are all that were simulated.""",
        {
            **_keys("seed", "designs", "calls", "cycles", "run"),
            "calls on RTL": "rtl_calls",
            "cycles on RTL": "rtl_cycles",
            "by engine": lambda r: "; ".join(
                f"{e} {n['calls']:,}" for e, n in r["engines"].items()
            ),
        },
    ),
    _Section(
        "blocks",
        "Streaming blocks",
        """\
Source: RTL. Each block's Verilog passed in Verilator under cocotbext-axi, with random stalls on
both sides, packets of wrong lengths and a reset in mid-packet. Cycles are counted with no stalls,
from the first beat in to the last beat out.""",
        {**_keys("block", "work", "cycles"), "rate": value_of, "target": target_of},
    ),
    _Section(
        "block_sizes",
        "Sizes of the streaming blocks",
        f"""\
Source: Yosys on Bambu's RTL, flattened, for the 7-series. The longest cell delay leaves out
routing; it may be {LONGEST_CELL_DELAY_NS} ns.""",
        {
            **_keys("block", "size"),
            **resources.COLUMNS,
            "cell delay": "{0[cell_delay_ns]:.2f} ns".format,
        },
    ),
    _Section(
        "kernels",
        "Stream kernels",
        f"""\
Source: RTL. Each kernel's testbench passed against Bambu's Verilog in Verilator, scheduled for
{CLOCK_NS} ns on the xc7z020. Cycles are those of one call, from start to done, with keys, filters
and twiddles, on streams that never stall. Bambu does not pipeline loops; these are not the rates
that the pragmas ask of Vitis.""",
        {**_keys("kernel", "work", "cycles"), "rate": value_of},
    ),
)


def tally(report: Report) -> str:
    rows = measured_rows(report)
    verdicts = [row["met"] for row in rows if row["met"] is not None]
    outdated = sum(bool(row["stale"]) for row in rows)
    said = f"Targets met: {sum(verdicts)} of {len(verdicts)}."
    return said + f" Outdated figures: {outdated}." * bool(outdated)


def tools(report: Report) -> str:
    used = {item for row in measured_rows(report) for item in row.get("tools", {}).items()}
    return f"Tools: {', '.join(map(' '.join, sorted(used))) or 'none'}."


def _speeds(title: str, method: str, rows: list[Values]) -> Iterator[Block]:
    """A table for each engine or application."""
    titles = {name: benchmarks_of(engine).title for name, engine in built_in().items()}
    if rows:
        yield from (Heading(2, title), method, partial(plots.peers, rows))
    for part, group in groupby(rows, lambda row: row.get("engine") or row["application"]):
        yield Heading(3, titles.get(part) or part.capitalize())
        yield table_of(_SPEED_COLUMNS, group)


def blocks(report: Report) -> Iterator[Block]:
    yield f"Nothing here comes from a board or from AMD's tools unless it says so. {tally(report)}"
    yield KINDS
    curves = [
        replace(Curve.from_dict(r), title=f"{r['title']} ({r['run']})") for r in report["tax"]
    ]
    if curves:
        yield from (Heading(2, "Is it worth offloading?"), _WORTH, *text.summary(curves))
    yield from board_estimate.blocks(report["arm"], report["capped"])
    core = list(filter(riscv.is_in_cycle_table, report["speed"]))
    yield from _speeds(
        "Speed", _SPEED, [row for row in report["speed"] if not riscv.is_in_cycle_table(row)]
    )
    if core:
        rolled = [row for row in core if re.fullmatch("AES-128, .*: rolled", row["work"])]
        yield from (*riscv.cycle_table(core), partial(plots.peers, rolled))
    yield from riot.blocks(list(filter(riot.is_ours, report["applications"])))
    applications = [row for row in report["applications"] if not riot.is_ours(row)]
    yield from _speeds("Networks and applications", _APPLICATIONS, applications)
    shown = report | {"efficiency": efficiency.leading(report["efficiency"])}
    for key, title, method, columns, plot in _SECTIONS:
        if rows := shown[key]:
            yield from (Heading(2, title), method, partial(plot, rows), table_of(columns, rows))
    if curves:
        yield from (Heading(2, "The offload tax"), _TAX, *text.of_curves(curves))
    yield from peers.BLOCKS if report["speed"] else ()
    yield tools(report)
    if report["unmeasured"]:
        yield f"Not measured: {', '.join(report['unmeasured'])}."
