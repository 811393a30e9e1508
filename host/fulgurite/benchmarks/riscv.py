"""Library calls on the soft core, counted by the core itself, beside FAC-V's tables 6 and 7."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from ..drivers.riscv import EXAMPLES
from ..errors import SimulationError
from ..overlay import Overlay, load
from ..verify import Benchmarks, Footprint, oracles
from ..verify.engines.riscv import COUPLINGS
from ..verify.measurement import Jobs, Measurement

CORES = {1: "rolled", 2: "two-round", 14: "unrolled"}  # by core_aes_stages
NO_CORE = "none"
KEY_BITS = (128, 192, 256)
SHORT_BYTES = (0, 16, 32, 48, 64, 80)  # 0 stands for the key's set-up
LONG_BYTES = 4096

FAC_V = {
    ("FG_DMA", 128): (34, 20, 38, 77, 121, 165),
    ("FG_DMA", 192): (39, 20, 38, 81, 126, 166),
    ("FG_DMA", 256): (45, 20, 38, 77, 125, 168),
    ("FG_CFU", 128): (34, 66, 126, 188, 251, 314),
    ("FG_CFU", 192): (39, 68, 130, 194, 259, 324),
    ("FG_CFU", 256): (45, 68, 134, 200, 267, 334),
    ("FG_MMIO", 128): (83, 189, 367, 554, 741, 922),
    ("FG_MMIO", 192): (113, 189, 373, 557, 749, 921),
    ("FG_MMIO", 256): (142, 191, 385, 554, 745, 1013),
    ("FG_SOFTWARE", 128): (163, 119_229, 238_444, 357_718, 476_841, 596_208),
    ("FG_SOFTWARE", 192): (183, 131_602, 263_497, 394_708, 526_963, 659_334),
    ("FG_SOFTWARE", 256): (244, 160_833, 321_743, 482_443, 643_405, 804_283),
}
# Of AES-128, warm, by bytes.
TARGETS = {
    "FG_DMA": {16: 50, 32: 60, 48: 77, 64: 121, 80: 165, LONG_BYTES: 12 * LONG_BYTES // 16},
    "FG_CFU": {16: 66, 32: 126, 48: 188, 64: 251, 80: 314},
    "FG_MMIO": {16: 189, 32: 367, 48: 554, 64: 741, 80: 922},
}
LAYOUTS = 20
WORST, EVICTING = f"worst of {LAYOUTS} layouts", "buffers that evict each other"

_SECTOR_BYTES = 512
WORKS = ("set-up", "encrypt", "decrypt", "CTR", "XTS", "SHA3-256", "Keccak-f[1600]")  # as in C
_KEY_BYTES = 64


class Trial(NamedTuple):
    work: str
    coupling: str
    key_bits: int
    size: int


_AT_A_CYCLE_A_BYTE = [Trial(work, "FG_DMA", 128, LONG_BYTES) for work in ("CTR", "XTS")]


def _expected(trial: Trial, key: bytes, data: bytes) -> bytes | None:
    if trial.work == "SHA3-256":
        return hashlib.sha3_256(data).digest()
    known = {"encrypt": modes.ECB(), "CTR": modes.CTR(bytes(16)), "XTS": modes.XTS(bytes(16))}
    key = key[: trial.key_bits // (4 if trial.work == "XTS" else 8)]
    if trial.work == "decrypt":
        return bytes(Cipher(algorithms.AES(key), modes.ECB()).decryptor().update(data))
    return oracles.aes_encrypt(key, known[trial.work], data) if trial.work in known else None


def time_calls(overlay: Overlay, trials: Sequence[Trial]) -> list[tuple[int, int]]:
    """The warm and the cold cycles of each. Those of ciphers and hashes have had right results."""
    rows = [
        (WORKS.index(work), COUPLINGS.index(coupling), bits // 8, size, 0, 0)
        for work, coupling, bits, size in trials
    ]
    table, digests = np.array(rows, "<u4"), np.zeros((len(trials), 16), np.uint8)
    data = np.random.default_rng(0).bytes(_KEY_BYTES + LONG_BYTES)
    overlay.cpu.run(EXAMPLES / "cycles.c", table, data, digests, max_cycles=100_000_000)
    for trial, digest in zip(trials, digests, strict=True):
        expected = _expected(trial, data[:_KEY_BYTES], data[_KEY_BYTES:][: trial.size])
        if expected and hashlib.shake_128(expected).digest(16) != digest.tobytes():
            raise SimulationError(f"{trial} gave a wrong result")
    return [(int(warm), int(cold)) for cold, warm in table[:, 4:]]


def time_layout(overlay: Overlay, *flags: str) -> dict[tuple[str, int], int]:
    """The warm cycles of AES-128 by coupling and bytes, in layouts.c as these flags build it."""
    calls = list(product(COUPLINGS[1:], SHORT_BYTES[1:]))
    results = np.zeros(len(calls), [("cycles", "<u4"), ("out", np.uint8, SHORT_BYTES[-1])])
    data = np.random.default_rng(0).bytes(16 + SHORT_BYTES[-1])
    program = overlay.cpu.compile(EXAMPLES / "layouts.c", flags=flags)
    overlay.cpu.run(program, data, results.view(np.uint8), shared_bytes=0)
    expected = oracles.aes_encrypt(data[:16], modes.ECB(), data[16:])
    for (coupling, size), out in zip(calls, results["out"], strict=True):
        if out[:size].tobytes() != expected[:size]:
            raise SimulationError(f"{size} bytes by {coupling} gave a wrong result with {flags}")
    return dict(zip(calls, results["cycles"].tolist(), strict=True))


def name_of(core: str, coupling: str, bits: int, size: int, state: str) -> str:
    what = f"{size:,} B" if size else "key set-up"
    return f"AES-{bits}, {what}, {coupling}, {state}, coprocessor: {core}"


def _row(
    overlay: Overlay, work: str, cycles: int, at_most: int | None = None, peer: str = ""
) -> Measurement:
    place = overlay.name, overlay.board
    return Measurement(
        work, *place, cycles, "cycles", cycles, at_most, peer=peer, source=overlay.backend
    )


def _core_of(overlay: Overlay) -> str:
    stages = overlay.parameters["core_aes_stages"]
    return CORES.get(stages, f"{stages} stages")


def _ecb(overlay: Overlay, couplings: Sequence[str]) -> Iterator[Measurement]:
    trials = [
        Trial("encrypt" if size else "set-up", coupling, bits, size)
        for coupling in couplings
        for bits in KEY_BITS
        for size in (*SHORT_BYTES, *([] if coupling == "FG_SOFTWARE" else [LONG_BYTES]))
    ]
    timed = time_calls(overlay, trials)
    for (_, coupling, bits, size), (warm, cold) in zip(trials, timed, strict=True):
        core = NO_CORE if coupling == "FG_SOFTWARE" else _core_of(overlay)
        target = TARGETS.get(coupling, {}).get(size) if bits == 128 else None
        peer = dict(zip(SHORT_BYTES, FAC_V[coupling, bits], strict=True)).get(size)
        work = name_of(core, coupling, bits, size, "warm")
        yield _row(overlay, work, warm, at_most=target, peer=f"FAC-V {peer:,}" if peer else "")
        yield _row(overlay, name_of(core, coupling, bits, size, "cold"), cold)


def _layouts(overlay: Overlay) -> Iterator[Measurement]:
    core = _core_of(overlay)
    shifted = [time_layout(overlay, f"-DSHIFT={shift}") for shift in range(LAYOUTS)]
    for (coupling, size), evicting in time_layout(overlay, "-DEVICTING").items():
        worst = max(cycles[coupling, size] for cycles in shifted)
        published = FAC_V[coupling, 128][SHORT_BYTES.index(size)]
        target, peer = None if coupling == "FG_DMA" else published, f"FAC-V {published:,}"
        yield _row(overlay, name_of(core, coupling, 128, size, WORST), worst, target, peer)
        yield _row(overlay, name_of(core, coupling, 128, size, EVICTING), evicting, peer=peer)


def _others(overlay: Overlay) -> Iterator[Measurement]:
    trials = [
        *(Trial(work, "FG_DMA", 128, LONG_BYTES) for work in ("decrypt", "CTR", "XTS")),
        *(Trial(work, "FG_DMA", 256, LONG_BYTES) for work in ("CTR", "XTS")),
        *(Trial(work, "FG_DMA", 128, _SECTOR_BYTES) for work in ("CTR", "XTS")),
        *(Trial(work, "FG_CFU", 128, LONG_BYTES) for work in ("CTR", "XTS")),
        *(Trial("SHA3-256", coupling, 0, LONG_BYTES) for coupling in COUPLINGS[1:]),
        *(Trial("Keccak-f[1600]", coupling, 0, 200) for coupling in COUPLINGS),
    ]
    for trial, (warm, _) in zip(trials, time_calls(overlay, trials), strict=True):
        work = f"AES-{trial.key_bits} {trial.work}" if trial.key_bits else trial.work
        if size := {LONG_BYTES: "4 KiB", _SECTOR_BYTES: "512 B"}.get(trial.size):
            target = 1 if trial in _AT_A_CYCLE_A_BYTE else None
            row = _row(overlay, f"{work} from C, {size}, {trial.coupling}", warm, at_most=target)
            yield replace(row, value=warm / trial.size, unit="cycles a byte")
        else:
            yield _row(overlay, f"{work} from C, {trial.coupling}", warm)


def _switches(overlay: Overlay) -> Iterator[Measurement]:
    run = overlay.cpu.run(EXAMPLES / "scheduler.c")
    if run.exit_code != 0:
        raise SimulationError(f"a preempted task got a wrong result:\n{run.stdout}")
    costs = dict(re.findall(r"^(\w+): (\d+) cycles$", run.stdout, re.MULTILINE))
    yield _row(overlay, "a switch of tasks, timer interrupt included", int(costs["switch"]))
    yield _row(overlay, "reloading an AES-128 key after a switch", int(costs["reload"]))


def jobs(overlay: Overlay) -> Jobs:
    found: Jobs = {"AES in software": lambda: list(_ecb(overlay, COUPLINGS[:1]))}
    parameters = overlay.parameters
    whole = parameters["core_couplings"] == 7 and parameters["core_aes_key_bits"] == 256
    if whole and parameters["core_aes_stages"]:
        found["AES by each coupling"] = lambda: list(_ecb(overlay, COUPLINGS[:0:-1]))
        found["short calls in each layout"] = lambda: list(_layouts(overlay))
        found["task switches"] = lambda: list(_switches(overlay))
        if parameters["core_keccak"]:
            found["modes and Keccak"] = lambda: list(_others(overlay))
    return found


def measure() -> list[Measurement]:
    rows = [row for job in jobs(load("riscv", "pynq-z2", "native")).values() for row in job()]
    for stages in list(CORES)[1:]:
        rows += _ecb(load("riscv", "pynq-z2", "native", core_aes_stages=stages), COUPLINGS[:0:-1])
    return rows


BENCHMARKS = Benchmarks(
    jobs=jobs,
    measure=measure,
    title="RISC-V",
    headline=f"AES-128, 16 B, FG_CFU, {WORST}",
    footprints=(Footprint("riscv", "the core, its memory and its coprocessors"),),
)
