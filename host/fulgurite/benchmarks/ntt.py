"""Transforms against the butterflies' limit: the core alone, and whole batches."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..design.engines.ntt import Size
from ..design.overlays import boards_of
from ..drivers.ckks.parameters import pick_primes
from ..drivers.ntt import kem
from ..drivers.ntt.job import Job
from ..drivers.ntt.program import Fill, Program
from ..errors import SimulationError
from ..overlay import Overlay, load
from ..verify import Benchmarks, Footprint, Work, oracles
from ..verify.measurement import Jobs, Measurement

_BOARD = "pynq-z2"
_SLACK = 40
_UNITS = "{bfus} butterfly units of {word_bits} bits, twiddles, element-wise passes and the encoder"
_RISE = {256: 103, 512: 215, 1024: 447, 4096: 1918}  # with 32 units
_BATCH = 16
_DSA_PRIME = 8380417
_BATCH_DEGREES = {30: 4096, 60: 8192}  # by the bits of a word


def _polynomials(overlay: Overlay, count: int, degree: int) -> tuple[NDArray[np.int64], int]:
    size = Size.of(overlay.parameters)
    (q,) = pick_primes(degree, [size.word_bits], size).primes
    return np.random.default_rng(degree).integers(q, size=(count, degree)), q


def _usual_degree(overlay: Overlay) -> int:
    size = Size.of(overlay.parameters)
    return min(_BATCH_DEGREES[size.word_bits], size.max_degree)


def _limit(overlay: Overlay, degree: int) -> int:
    return degree * (degree.bit_length() - 1) // (2 * overlay.parameters["bfus"])


def _transforms(program: Program, q: int, count: int, inverse: bool) -> None:
    program.sweep(None, fill=Fill(q, 0, of_source=False))
    for _ in range(count):
        program.transform(q, 0, inverse=inverse)


def core_cycles(overlay: Overlay, degree: int, *, inverse: bool = False) -> int:
    """How much longer the butterflies' unit is at work for a second transform after the first."""
    (_, q), busy = _polynomials(overlay, 0, degree), []
    for count in (1, 2):
        with overlay.runner.call() as call:
            Job(call, degree).run(_transforms, q, count, inverse)
        busy.append(overlay.last_run.busy["ntt"])
    return busy[1] - busy[0]


def _core(overlay: Overlay, degree: int, peer: str = "") -> Measurement:
    units = overlay.parameters["bfus"]
    cycles, limit = core_cycles(overlay, degree), _limit(overlay, degree)
    target = limit + _SLACK if degree >= 4096 else None
    if (units, degree) == (32, 1024):
        target = _RISE[degree] - 1
    return Measurement(
        work=f"NTT, N = {degree}, {overlay.parameters['word_bits']} bits, bfus = {units}",
        overlay=overlay.name,
        board=overlay.board,
        value=cycles,
        unit="core cycles",
        cycles=overlay.last_run.cycles,
        at_most=target,
        limit=limit,
        peer=peer,
    )


def _batch(overlay: Overlay) -> Measurement:
    degree = _usual_degree(overlay)
    polynomials, q = _polynomials(overlay, _BATCH, degree)
    transformed = overlay.ntt.forward(polynomials, q)
    cycles = overlay.last_run.cycles
    if not np.array_equal(overlay.ntt.inverse(transformed, q), polynomials):
        raise SimulationError("a transform and its inverse changed a polynomial")
    beats = degree * Size.of(overlay.parameters).slot_bits // overlay.parameters["bus_bits"]
    return Measurement(
        work=f"{_BATCH} NTTs, N = {degree}, DDR to DDR",
        overlay=overlay.name,
        board=overlay.board,
        value=cycles / _BATCH,
        unit="cycles a transform",
        cycles=cycles,
        limit=max(_limit(overlay, degree), beats),
    )


def _small_batch(overlay: Overlay) -> Measurement:
    """The table of twiddles is counted too."""
    polynomials, q = _polynomials(overlay, _BATCH, 256)
    if overlay.ntt.forward(polynomials, q)[-1].tolist() != oracles.ntt(polynomials[-1].tolist(), q):
        raise SimulationError("a transform in a batch differs from its definition")
    return Measurement(
        work=f"NTT in a batch of {_BATCH}, N = 256, 30 bits, bfus = {overlay.parameters['bfus']}",
        overlay=overlay.name,
        board=overlay.board,
        value=overlay.last_run.busy["ntt"] / _BATCH,
        unit="core cycles",
        cycles=overlay.last_run.cycles,
        at_most=_RISE[256] - 1,
        limit=_limit(overlay, 256),
        peer=f"RISE {_RISE[256]}",
    )


def _matvec(
    overlay: Overlay, name: str, q: int, shape: tuple[int, int], target: int | None
) -> Measurement:
    rng = np.random.default_rng(q)
    a, v = rng.integers(q, size=(*shape, 256)), rng.integers(q, size=(shape[1], 256))
    expected = overlay.ntt.pointwise_multiply(a, v, q).sum(axis=1) % np.uint64(q)
    if not np.array_equal(overlay.ntt.matvec(a, v, q), expected):
        raise SimulationError(f"{name}'s matrix times a vector is not the sum of its products")
    cycles, work = overlay.last_run.cycles, f"{name}'s {shape[0]}×{shape[1]} matrix times a vector"
    return Measurement(work, overlay.name, overlay.board, cycles, "cycles", cycles, at_most=target)


def jobs(overlay: Overlay) -> Jobs:
    return {
        "one transform": lambda: [_core(overlay, _usual_degree(overlay))],
        "a batch": lambda: [_batch(overlay)],
    }


def _native(name: str, board: str = _BOARD, **parameters: Any) -> Overlay:
    return load(name, board=board, backend="native", **parameters)


def measure() -> list[Measurement]:
    return [
        _core(_native("ckks30", bfus=1), 4096),
        _core(_native("ckks30", bfus=4), 4096, "OpenNTT 6,194, at 32 bits"),
        _core(_native("ckks30", bfus=16), 4096),
        *(
            _core(_native("ckks30", bfus=32), degree, f"RISE {cycles:,}")
            for degree, cycles in _RISE.items()
        ),
        _small_batch(_native("ckks30", bfus=32)),
        _matvec(_native("ckks30"), "ML-DSA-65", _DSA_PRIME, (6, 5), 6000),
        _matvec(_native("ckks30"), "ML-KEM-768", kem.PRIME, (3, 3), None),
        _core(_native("ckks30", "kv260"), 4096, f"RISE {_RISE[4096]:,}"),
        _core(_native("ckks", bfus=4), 16384),
        _core(_native("ckks", bfus=8), 4096, "OpenNTT 3,117"),
        *(_batch(_native(name, board)) for name in ("ckks30", "ckks") for board in boards_of(name)),
    ]


def _sweep_work(overlay: Overlay) -> bool:
    q = 1073707009
    batch = np.random.default_rng(0).integers(q, size=(_BATCH, 1024))
    return bool(overlay.ntt.forward(batch, q)[-1].tolist() == oracles.ntt(batch[-1].tolist(), q))


BENCHMARKS = Benchmarks(
    jobs=jobs,
    measure=measure,
    title="NTT",
    headline="NTT, N = 4096, 30 bits, bfus = 4",
    footprints=(
        Footprint(
            "ckks30",
            _UNITS,
            dsp_at_most={_BOARD: 16 * 12},
            peers={_BOARD: "OpenNTT 14 DSPs a unit"},
        ),
        Footprint("ckks", _UNITS, name="ntt60"),
    ),
    works={"ntt": Work(f"{_BATCH} NTTs, N = 1024, DDR to DDR", ("bfus", "word_bits"), _sweep_work)},
)
