"""FAC-V's table 8: Thread-Metric on RIOT beside an encrypted echo, and the echo's highest rate."""

import os
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from .. import riot
from ..drivers.riscv import Program
from ..errors import MissingToolError, SimulationError
from ..overlay import Overlay, load
from ..riot.echo import ECHO_PORT, Sealer
from ..verify import Measurement

APPLICATION = riot.PORT / "applications" / "thread_metric"
CLOCK_MHZ = 100
MEMORY_KIB = 256
MESSAGE_BYTES = 80
# Each test's file, and its title.
TESTS = {
    "basic_processing": "basic",
    "cooperative_scheduling": "cooperative",
    "preemptive_scheduling": "preemptive",
    "interrupt_processing": "interrupt",
    "interrupt_preemption_processing": "interrupt preemption",
    "message_processing": "message",
    "synchronization_processing": "synchronisation",
    "memory_allocation": "memory",
}
QUIET, PLAIN = "no messages", "no cipher"
# Their numbers are those of applications/thread_metric/main.c.
CIPHERS = {PLAIN: 5, "RIOT's AES": 0, "table AES": 4, "FG_DMA": 3, "FG_CFU": 2, "FG_MMIO": 1}
SCENARIOS = (QUIET, *CIPHERS)

RATE, MESSAGES = 400, 4  # a second, and in a window
PAPERS_RATE, PAPERS_RATE_TEST = 15, "synchronization_processing"
IN_FLIGHT, COUNTED = 4, 24  # when the echo runs alone
_OPENS = "window opens\n"
_POLL_CYCLES = 2000
_PATIENCE_CYCLES = 1_000_000  # for one reply


def suite() -> Path:
    """Thread-Metric's folder, which THREAD_METRIC names; it may name ThreadX's checkout."""
    if not (named := os.environ.get("THREAD_METRIC")):
        raise MissingToolError(
            "There is no copy of Thread-Metric: clone eclipse-threadx/threadx, and name its folder "
            "in THREAD_METRIC"
        )
    top = Path(named).expanduser().resolve()
    for folder in (top, top / "utility" / "benchmarks" / "thread_metric"):
        if all((folder / f"tm_{test}_test.c").is_file() for test in TESTS):
            return folder
    raise ValueError(f"THREAD_METRIC names {top}, which lacks the suite's eight tm_*_test.c")


def build() -> Program:
    return riot.build(APPLICATION, clock_mhz=CLOCK_MHZ, variables={"THREAD_METRIC": suite()})


class _Client:
    """Sends by the simulator's clock, so that a run repeats exactly, and checks every reply."""

    def __init__(self, link: riot.Link, key: bytes) -> None:
        self.link, self._sealer = link, Sealer(key, np.random.default_rng(1).bytes)
        self._rng = np.random.default_rng(2)
        self.awaited: list[tuple[bytes, bytes | None]] = []  # each request, and its message

    def send(self, scenario: str) -> None:
        message = self._rng.bytes(MESSAGE_BYTES)
        request = self._sealer.request(message)
        self.awaited.append((request, None if scenario == PLAIN else message))
        self.link.send(riot.Datagram(request, ECHO_PORT))

    def receive(self, cycles: int = _POLL_CYCLES) -> int:
        replies = [datagram.payload for datagram in self.link.receive(cycles)]
        for reply in replies:
            request, message = self.awaited.pop(0)
            if not (self._sealer.open(request, reply) == message if message else reply == request):
                raise SimulationError("the echo's reply came out wrong")
        return len(replies)

    def receive_until(self, cycle: int) -> None:
        while (left := cycle - self.link.process.cycles) > 0:
            self.receive(min(left, 50 * _POLL_CYCLES))


@contextmanager
def _node(
    overlay: Overlay, program: Program, test: str, windows: Sequence[tuple[str, int]]
) -> Iterator[_Client]:
    key = np.random.default_rng(0).bytes(32)
    table = b"".join(
        struct.pack("<2I", CIPHERS.get(scenario, CIPHERS[PLAIN]), microseconds)
        for scenario, microseconds in windows
    )
    with overlay.cpu.start(program, key, test.encode(), table) as process:
        yield _Client(riot.Link(process), key)


def loops(
    overlay: Overlay,
    program: Program,
    test: str,
    scenarios: Sequence[str] = SCENARIOS,
    rate: int = RATE,
    messages: int = MESSAGES,
) -> dict[str, int]:
    """What the test reports for a window of each scenario, after one that warms up."""
    period = CLOCK_MHZ * 10**6 // rate
    windows = [(PLAIN, 2000), *((name, messages * 10**6 // rate) for name in scenarios)]
    totals = []
    with _node(overlay, program, test, windows) as client:
        for index, (scenario, microseconds) in enumerate(windows):
            report = client.link.expect(_OPENS)
            opened = client.link.process.cycles
            for number in range(0 if scenario == QUIET else messages if index else 1):
                client.receive_until(opened + number * period)
                client.send(scenario)
            client.receive_until(opened + microseconds * CLOCK_MHZ - 2 * 10_000)
            if client.awaited:
                raise SimulationError(f"with {scenario}, the echo fell behind {rate} a second")
            report += client.link.expect("Time Period Total:")
            totals.append(int(re.findall(r"\d+", client.link.expect("\n"))[0]))
            if "ERROR" in report:
                raise SimulationError(f"Thread-Metric's {test} test failed:\n{report}")
    return dict(zip(scenarios, totals[1:], strict=True))


def busy_cycles(overlay: Overlay, program: Program, cipher: str, counted: int = COUNTED) -> int:
    """For that many replies, while the node always has a request waiting."""
    arrivals: list[int] = []
    with _node(overlay, program, "", [(cipher, 10**7)]) as client:
        client.link.expect(_OPENS)
        process, started = client.link.process, client.link.process.cycles
        while len(arrivals) <= IN_FLIGHT + counted:
            while len(client.awaited) < IN_FLIGHT:
                client.send(cipher)
            arrivals += client.receive() * [process.cycles]
            if process.cycles > max([started, *arrivals]) + _PATIENCE_CYCLES:
                raise SimulationError(f"with {cipher}, the echo lost a message")
    return arrivals[IN_FLIGHT + counted] - arrivals[IN_FLIGHT]


def loops_name(test: str, scenario: str, rate: int) -> str:
    return f"Thread-Metric, {TESTS[test]}, {rate} a second, {scenario}"


def rate_name(cipher: str) -> str:
    return f"encrypted echo on RIOT, {cipher}"


def _overlay() -> Overlay:
    return load("riscv", "pynq-z2", "native", core_memory_kib=MEMORY_KIB)


def _loop_rows(tests: Sequence[str], rate: int, messages: int) -> list[Measurement]:
    program, overlay = build(), _overlay()
    cycles = messages * 10**6 // rate * CLOCK_MHZ
    return [
        Measurement(loops_name(test, scenario, rate), "riscv", "pynq-z2", count, "loops", cycles)
        for test in tests
        for scenario, count in loops(overlay, program, test, SCENARIOS, rate, messages).items()
    ]


def thread_metric() -> list[Measurement]:
    return _loop_rows(list(TESTS), RATE, MESSAGES)


def papers_rate() -> list[Measurement]:
    return _loop_rows([PAPERS_RATE_TEST], PAPERS_RATE, 1)


def highest_rates() -> list[Measurement]:
    program, overlay = build(), _overlay()
    rows = []
    for cipher in CIPHERS:
        cycles = busy_cycles(overlay, program, cipher)
        rate = COUNTED * CLOCK_MHZ * 1e6 / cycles
        unit = "messages a second"
        rows.append(Measurement(rate_name(cipher), "riscv", "pynq-z2", rate, unit, cycles))
    return rows
