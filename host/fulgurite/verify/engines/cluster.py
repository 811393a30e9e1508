"""C programs in which several cores work together, and each way in which one can stop them all."""

import functools
from collections.abc import Iterator

import numpy as np
from cryptography.hazmat.primitives.ciphers import modes

from ...drivers.riscv import EXAMPLES, Program, RiscvDriver, TrapError
from ...errors import SimulationError
from ...overlay import Overlay
from .. import oracles
from ..answer import Answer
from ..checks import Checks
from ..dice import Dice
from ..expect import expect_stop

_ROUNDS = 3  # as in teamwork.c

# One core fails in one of these ways, while the others use the scratchpad or sleep.
FAILURES = (
    "illegal instruction",
    "load access fault",
    "instruction access fault",
    "stack overflow",
    "a queued command failed: the overlay has no such command",
    "every core sleeps, and nothing can wake one",
)
_FAILING = """
#include <fulgurite/cluster.h>

static void work(void* argument) {
  const uint8_t* choices = argument;
  const unsigned way = choices[0], culprit = choices[1];
  volatile int* nowhere = (int*)16;
  fg_barrier();
  if (fg_core() == culprit) {
    if (way == 0) __builtin_trap();
    if (way == 1) (void)*nowhere;
    if (way == 2) ((void (*)(void))nowhere)();
    if (way == 3) *(volatile int*)0x80000 = 0;
    if (way == 4) fg_queue((uint32_t[16]){0});
  }
  if (way == 5) fg_await(0);
  for (;;) ((volatile int*)FG_SCRATCHPAD)[fg_core()] += 1;
}

int main(void) { fg_parallel(work, fg_argument(0).data); }
"""


@functools.lru_cache(2)
def _compiled(cpu: RiscvDriver, text: str | None = None) -> Program:
    return cpu.compile(text=text) if text else cpu.compile(EXAMPLES / "teamwork.c")


def teamwork(overlay: Overlay, key: bytes, data: bytes, cores: int) -> Answer:
    expected, has_aes = bytes((byte + 1) % 256 for byte in data), "aes" in overlay.engines
    if has_aes:
        expected = oracles.aes_encrypt(key, modes.ECB(), expected)
    values = np.frombuffer(expected, "<u4").sum(dtype=np.uint32) + np.arange(cores, dtype="u4")
    for _ in range(_ROUNDS):
        values = 3 * values + np.roll(values, -1)

    def run() -> bytes:
        blocks = bytearray(data)
        ended = overlay.cpu.run(_compiled(overlay.cpu), blocks, bytes([cores, has_aes]), keys=[key])
        return f"{ended.exit_code}: {ended.stdout}".encode() + blocks

    printed = "".join(f"{value}\n" for value in values)
    name = f"{len(data)} bytes, shared among {cores} cores"
    return Answer(name, run, f"0: {printed}".encode() + expected)


def fail(overlay: Overlay, way: int, core: int) -> TrapError:
    try:
        overlay.cpu.run(_compiled(overlay.cpu, _FAILING), bytes([way, core]), max_cycles=50_000)
    except TrapError as error:
        return error
    raise SimulationError(f"a program outlived its {FAILURES[way]}")


def answers(overlay: Overlay) -> Iterator[Answer]:
    rng, last = np.random.default_rng(0), overlay.parameters["cores"] - 1
    yield teamwork(overlay, rng.bytes(16), rng.bytes(1040), last + 1)
    yield Answer(f"a trap on core {last}", lambda: fail(overlay, 0, last).core, last)


def exercise(overlay: Overlay, rng: np.random.Generator, full: bool) -> None:
    cores = overlay.parameters["cores"]
    answer = teamwork(overlay, rng.bytes(16), rng.bytes(208), cores)
    if not answer.accepts(answer.call()):
        raise SimulationError(f"{answer.name} came out wrong")
    for way in range(len(FAILURES) if full else 1):
        if way == FAILURES.index("stack overflow") and cores == 1:
            continue
        if (cause := fail(overlay, way, way % max(cores - 1, 1)).cause) != FAILURES[way]:
            raise SimulationError(f"{FAILURES[way]} was reported as {cause}")
    if full:  # in the cores' endless loop, at four to eight clocks for each word that is loaded
        _, words = _compiled(overlay.cpu, _FAILING).image(
            overlay.parameters["core_memory_kib"] << 10
        )
        overlay.device.schedule("reset", 2 * len(words) + 8000)
        expect_stop("a program", lambda: fail(overlay, len(FAILURES), 0), "reset")


def shared_blocks(overlay: Overlay, dice: Dice) -> Answer:
    key, data = dice.secret_bytes(dice.pick((16, 24, 32))), dice.secret_bytes(16 * dice.size(1, 40))
    return teamwork(overlay, key, data, dice.number(1, overlay.parameters["cores"]))


def trap(overlay: Overlay, dice: Dice) -> Answer:
    way, core = dice.number(0, 2), dice.number(0, overlay.parameters["cores"] - 1)

    def blamed() -> str:
        error = fail(overlay, way, core)
        return f"{error.cause} on core {error.core}"

    expected = f"{FAILURES[way]} on core {core}"
    return Answer(expected, blamed, expected)


CHECKS = Checks(
    answers=answers, exercise=exercise, trials=(shared_blocks, shared_blocks, trap), weight=2
)
