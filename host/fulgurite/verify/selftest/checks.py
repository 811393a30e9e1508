"""Runs an overlay's checks. Whatever one of them raises, the next one runs."""

import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ... import tax
from ...errors import FulguriteError, HardwareError, MissingToolError
from ...overlay import Overlay
from ...tax.rivalry import Rivalry
from ..answer import Answer
from ..benchmarks import benchmarks_of
from ..checks import checks_of
from ..measurement import Measurement

_PACKAGE = Path(__file__).resolve().parents[2]
_FIGURES = ("work", "value", "unit", "cycles", "limit")


@dataclass
class Outcome:
    engine: str
    kind: Literal["load", "answer", "workload", "benchmark", "energy"]
    name: str
    status: Literal["passed", "failed", "skipped"] = "passed"
    reason: str = ""
    cycles: int | None = None  # of the last driver call
    seconds: float | None = None
    figures: list[dict[str, Any]] = field(default_factory=list)
    message: str = ""  # for the terminal only: an error's text may hold a path or a name

    def skipped(self, reason: str) -> "Outcome":
        self.status, self.reason = "skipped", reason
        return self


class WrongResultError(FulguriteError):
    """The overlay finished, but not with the known answer."""


def _cause(error: Exception) -> str:
    """Says what was raised and where, in words that come only from our own source."""
    frames = [
        (Path(f.filename).resolve(), f.lineno) for f in traceback.extract_tb(error.__traceback__)
    ]
    path, line = next(frame for frame in reversed(frames) if frame[0].is_relative_to(_PACKAGE))
    module = ".".join(path.relative_to(_PACKAGE).with_suffix("").parts)
    fault = f" ({error.fault})" if isinstance(error, HardwareError) else ""
    return f"{type(error).__name__}{fault} in {module}, line {line}"


def attempt(outcome: Outcome, work: Callable[[Outcome], object]) -> Outcome:
    started = time.perf_counter()
    try:
        work(outcome)
    except MissingToolError as error:
        outcome.skipped("a tool or package is not installed").message = str(error)
    except Exception as error:
        outcome.status, outcome.reason, outcome.message = "failed", _cause(error), str(error)
    if outcome.seconds is None:
        outcome.seconds = time.perf_counter() - started
    return outcome


_Checks = dict[str, Callable[[Outcome], object]]


def _answers(overlay: Overlay, engine: str) -> _Checks:
    def check(answer: Answer, outcome: Outcome) -> None:
        started = time.perf_counter()
        result = answer.call()
        outcome.seconds, outcome.cycles = time.perf_counter() - started, overlay.last_run.cycles
        if not answer.accepts(result):
            raise WrongResultError("the result is wrong")

    answers = checks_of(overlay.design)[engine].answers
    return {a.name: partial(check, a) for a in answers(overlay)} if answers else {}


def _workloads(overlay: Overlay, engine: str) -> _Checks:
    def check(exercise: Callable[..., None], outcome: Outcome) -> None:
        if overlay.backend == "board":
            outcome.skipped("it provokes bus errors at addresses that are memory on a board")
        else:
            exercise(overlay, np.random.default_rng(0), False)

    declared = checks_of(overlay.design)[engine].exercise
    return {"every mode and fault": partial(check, declared)} if declared else {}


def _benchmarks(overlay: Overlay, engine: str) -> _Checks:
    def check(job: Callable[[], list[Measurement]], outcome: Outcome) -> None:
        outcome.figures = [{name: getattr(row, name) for name in _FIGURES} for row in job()]

    jobs = benchmarks_of(overlay.design.declarations[engine]).jobs(overlay)
    return {name: partial(check, job) for name, job in jobs.items()}


def _energy(overlay: Overlay, engine: str, rail: str) -> _Checks:
    """One call over and over. A benchmark would not do: it is mostly the host's checking."""

    def check(job: Rivalry, outcome: Outcome) -> None:
        size = job.sizes[-2:][0]  # the last but one, the largest that every overlay takes
        call, _ = job.prepare(overlay, size)
        split = tax.measure(overlay, call, rail=rail)
        values = f"{job.title}, {size:,} {job.unit}", split.joules, "J a call", split.cycles, None
        outcome.figures = [dict(zip(_FIGURES, values, strict=True)) | {"watts": split.watts}]

    jobs = benchmarks_of(overlay.design.declarations[engine]).rivalries.values()
    return {job.title: partial(check, job) for job in jobs}


def _run(whole: Outcome, find: Callable[[], _Checks]) -> Iterator[Outcome]:
    checks: _Checks = {}
    if attempt(whole, lambda _: checks.update(find())).status != "passed":
        yield whole
    elif not checks:
        yield whole.skipped("there are none for this engine")
    for name, check in checks.items():
        yield attempt(Outcome(whole.engine, whole.kind, name), check)


def outcomes(overlay: Overlay, *, quick: bool, rail: str | None = None) -> Iterator[Outcome]:
    """The known answers come first, since a board that fails later may have to be reset."""
    parts = ("platform", *overlay.engines)
    for part in parts:
        yield from _run(Outcome(part, "answer", "known answers"), partial(_answers, overlay, part))
    if rail is not None:
        for part in overlay.engines:
            whole = Outcome(part, "energy", "energy")
            yield from _run(whole, partial(_energy, overlay, part, rail))
    if quick:
        return
    for part in parts:
        yield from _run(Outcome(part, "workload", "workloads"), partial(_workloads, overlay, part))
    for part in overlay.engines:
        whole = Outcome(part, "benchmark", "benchmarks")
        yield from _run(whole, partial(_benchmarks, overlay, part))
