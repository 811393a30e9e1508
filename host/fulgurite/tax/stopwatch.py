"""Times what a call does on the host, by listening to the drivers."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property
from time import perf_counter
from typing import Any

from .._util.timing import COPYING, READS, WRITES, listeners
from ..drivers.cost import Run, Tally
from ..drivers.runner import Runner
from ..errors import FulguriteError

_Span = tuple[str, float, float]


class _TimedWords:
    """Stands in for the registers, so that they cost nothing more when nobody listens."""

    def __init__(self, words: Any, spans: list[_Span]) -> None:
        self._words, self._note = words, spans.append

    def __getitem__(self, index: int) -> Any:
        started = perf_counter()
        value = self._words[index]
        self._note((READS, started, perf_counter()))
        return value

    def __setitem__(self, index: int, value: int) -> None:
        started = perf_counter()
        self._words[index] = value
        self._note((WRITES, started, perf_counter()))


class Stopwatch:
    """Runs a function once. `seconds` and `counts` are by activity, and never overlap.

    Its own work counts as the call's Python, so it only takes notes until the call has ended.
    """

    def __init__(self, runner: Runner, function: Callable[[], object]) -> None:
        self.cache_bytes = 0
        self.results: Counter[int] = Counter()  # the sizes that the driver must copy out
        self._spans: list[_Span] = []
        self._amounts: list[tuple[str, int]] = []
        self._tallies: list[Tally] = []
        self._runner, self._thread = runner, threading.get_ident()
        self._disturbed = False
        self.elapsed = self._listen(function)
        if self._disturbed:
            raise ValueError("another overlay or another thread was at work during the call")
        if not self._tallies:
            raise ValueError("the call did not use the overlay")

        self.seconds: dict[str, float] = defaultdict(float)
        self.counts: Counter[str] = Counter()
        outer_start = float("inf")
        for activity, started, ended in reversed(self._spans):  # an outer span ends last
            if started < outer_start:
                outer_start = started
                self.seconds[activity] += ended - started
                self.counts[activity] += 1
        self.python = self.elapsed - sum(self.seconds.values())

    @cached_property
    def runs(self) -> list[Run]:
        return [tally.total(self._runner.control.unit_names) for tally in self._tallies]

    @cached_property
    def amounts(self) -> Counter[str]:
        amounts: Counter[str] = Counter()
        for what, amount in self._amounts:
            amounts[what] += amount
        return amounts

    def _listen(self, function: Callable[[], object]) -> float:
        control = self._runner.control
        words = control.words
        try:
            listeners.append(self)
            if listeners[0] is not self:
                raise FulguriteError("another call's offload tax is being measured")
            control.words = _TimedWords(words, self._spans)
            started = perf_counter()
            function()
            return perf_counter() - started
        finally:
            if listeners[0] is self:
                control.words = words
            listeners.remove(self)

    def saw(self, activity: str, started: float) -> None:
        if threading.get_ident() == self._thread:
            self._spans.append((activity, started, perf_counter()))

    def count(self, what: str, amount: int) -> None:
        self._amounts.append((what, amount))

    def saw_copy(self, what: str, size: int, started: float) -> None:
        self._spans.append((COPYING, started, perf_counter()))
        self._amounts.append((what, size))

    def saw_run(self, runner: object, tally: Tally) -> None:
        self._disturbed |= runner is not self._runner or threading.get_ident() != self._thread
        self._tallies.append(tally)

    def saw_result(self, size: int) -> None:
        self.results[size] += 1

    def saw_cached(self, size: int) -> None:
        self.cache_bytes += size
