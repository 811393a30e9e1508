"""FAC-V's table 8, with RIOT on the soft core beside it."""

from collections.abc import Iterator, Sequence

from .._util.document import Block, Heading, Record, Row, Table
from ..benchmarks import riot
from ..benchmarks.riot import PLAIN, QUIET, SCENARIOS, TESTS
from ..riot.make import TESTED_RELEASE

# Its rows (i) to (vi), under our names, in the order of TESTS.
_FAC_V = {
    QUIET: (73012, 4049986, 1552968, 5746523, 3051415, 5480340, 5676620, 2810406),
    PLAIN: (38994, 2145623, 869367, 3212352, 1707203, 3013826, 3180201, 1489664),
    "RIOT's AES": (24678, 1288700, 461632, 1490272, 1015795, 2227820, 2275369, 1109816),
    "FG_DMA": (37560, 2100921, 830111, 3035100, 1594133, 2779515, 2895005, 1411679),
    "FG_CFU": (35546, 2053071, 817707, 2955054, 1586991, 2778290, 2901002, 1412516),
    "FG_MMIO": (37060, 2137461, 806495, 3066915, 1566676, 2849630, 2849586, 1437321),
}

_LOOPS = f"""\
Source: native, on riscv for pynq-z2 at {riot.CLOCK_MHZ} MHz, with RIOT {TESTED_RELEASE} built by
GCC 12 at -O2. Each cell is the loops that the test reports, and their change: against no messages
for no cipher, and against no cipher below that. The suite asks for 30 s; a cell here is one window
of {1000 * riot.MESSAGES // riot.RATE} ms in which {riot.MESSAGES} messages are echoed, which is
{riot.RATE} a second. A message is {riot.MESSAGE_BYTES} bytes, decrypted and encrypted with RIOT's
AES-256-CCM: 24 blocks. RIOT's AES expands its key for each block; table AES does so once, and is
the fair software. FAC-V echoes about {riot.PAPERS_RATE} messages a second over a radio, at 65 MHz,
and names no mode, so only the changes compare, and those loosely."""

_RATES = f"""\
Source: as above. The highest rate is that of {riot.COUNTED} replies with no test running, while the
host keeps {riot.IN_FLIGHT} requests in flight and takes no time itself. The last column is one
window with one message, at FAC-V's rate."""


def is_ours(row: Record) -> bool:
    return bool(row["application"] == "riot")


def _cell(loops: dict[str, float], scenario: str) -> str:
    if scenario == QUIET:
        return f"{loops[QUIET]:,.0f}"
    change = loops[scenario] / loops[QUIET if scenario == PLAIN else PLAIN] - 1
    return f"{loops[scenario]:,.0f} ({change:+.{2 if abs(change) < 0.02 else 1}%})"


def _column(values: dict[str, float], test: str, rate: int) -> list[str]:
    names = {scenario: riot.loops_name(test, scenario, rate) for scenario in SCENARIOS}
    loops = {scenario: values[name] for scenario, name in names.items() if name in values}
    return [_cell(loops, scenario) if loops else "" for scenario in SCENARIOS]


def _loop_rows(values: dict[str, float]) -> Iterator[Row]:
    columns = [_column(values, test, riot.RATE) for test in TESTS]
    yield from (Row(list(cells)) for cells in zip(SCENARIOS, *columns, strict=True))
    published = [dict(zip(_FAC_V, at, strict=True)) for at in zip(*_FAC_V.values(), strict=True)]
    for scenario in _FAC_V:
        yield Row([f"FAC-V, {scenario}", *(_cell(loops, scenario) for loops in published)], "peer")


def _rate_rows(values: dict[str, float]) -> Iterator[Row]:
    slow = _column(values, riot.PAPERS_RATE_TEST, riot.PAPERS_RATE)
    for scenario, loops in zip(SCENARIOS, slow, strict=True):
        rate = values.get(riot.rate_name(scenario))
        yield Row([scenario, f"{rate:,.0f}" if rate else "", loops])


def blocks(rows: Sequence[Record]) -> Iterator[Block]:
    if rows:
        values = {row["work"]: row["value"] for row in rows}
        runs = "; ".join(dict.fromkeys(row["run"] for row in rows))
        slow = f"{TESTS[riot.PAPERS_RATE_TEST]} at {riot.PAPERS_RATE} a second"
        yield from (Heading(2, "RIOT on the soft core"), f"{_LOOPS} Run: {runs}.")
        yield Table(["echo", *TESTS.values()], _loop_rows(values))
        yield _RATES
        yield Table(["echo", "most messages a second", slow], _rate_rows(values))
