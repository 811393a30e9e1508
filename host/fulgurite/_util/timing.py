"""The hook through which the offload tax hears what the drivers do."""

import functools
from collections.abc import Callable
from time import perf_counter
from typing import Any, ParamSpec, Protocol, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

COPYING, CACHE, ALLOCATION = "copying", "cache upkeep", "allocation"
WRITES, READS, WAITING = "register writes", "register reads", "waiting"
SIMULATING = "simulating"
# What is counted: commands, and bytes.
COMMANDS, COPIED_IN, COPIED_OUT, ZEROED = "commands built", "copied in", "copied out", "zeroed"
FLUSHED, INVALIDATED, UNCACHED_READS = "flushed", "invalidated", "read uncached"


class Listener(Protocol):
    def saw(self, activity: str, started: float) -> None: ...
    def count(self, what: str, amount: int) -> None: ...
    def saw_copy(self, what: str, size: int, started: float) -> None: ...
    def saw_run(self, runner: object, tally: Any) -> None: ...
    def saw_result(self, size: int) -> None: ...
    def saw_cached(self, size: int) -> None: ...


listeners: list[Listener] = []  # one at most


def timed(
    activity: str,
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Has a listener time a function. With none, that costs one more Python call."""

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @functools.wraps(function)
        def heard(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
            if not listeners:
                return function(*arguments, **options)
            started = perf_counter()
            try:
                return function(*arguments, **options)
            finally:
                for listener in listeners:
                    listener.saw(activity, started)

        return heard

    return decorate
