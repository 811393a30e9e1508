"""Which steps of an application ran on chip, and what each one cost."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from tabulate import tabulate
from tqdm import tqdm

from .._util.display import Tabular
from ..overlay import Overlay

Item = TypeVar("Item")


def progress(items: Collection[Item], name: str) -> Iterable[Item]:
    """Shows a bar once the work has taken two seconds. For one item the overlay has its own."""
    return tqdm(items, name, leave=False, delay=2, disable=len(items) == 1)


@dataclass
class Step:
    name: str
    where: str  # "chip", "host" or "server"
    cycles: int = 0  # counted by the overlay
    seconds: float = 0.0  # of a processor; on chip, the driver's, without its wait for the overlay


class Steps(Tabular):
    """In the order of first use. A step that runs again adds to its row."""

    def __init__(self) -> None:
        self._steps: dict[str, Step] = {}

    @contextmanager
    def on_host(self, name: str, where: str = "host") -> Iterator[Step]:
        step, start = self._steps.setdefault(name, Step(name, where)), time.perf_counter()
        yield step
        step.seconds += time.perf_counter() - start

    @contextmanager
    def on_chip(self, name: str, overlay: Overlay) -> Iterator[None]:
        """Around exactly one call of a driver."""
        with self.on_host(name, "chip") as step:
            yield
        step.cycles += overlay.last_run.cycles
        step.seconds -= overlay.last_run.waited

    def itemise(self, name: str, cycles: Mapping[str, int]) -> None:
        """Gives rows of their own to parts of a step on chip, which firmware has timed."""
        for part, count in cycles.items():
            self._steps.setdefault(part, Step(part, "chip")).cycles += count
            self._steps[name].cycles -= count

    @property
    def cycles(self) -> int:
        return sum(step.cycles for step in self)

    @property
    def host_seconds(self) -> float:
        return sum(step.seconds for step in self if step.where != "server")

    def __iter__(self) -> Iterator[Step]:
        return iter(self._steps.values())

    def _table(self, style: str) -> str:
        rows = [(step.name, step.where, step.cycles or None, 1000 * step.seconds) for step in self]
        headers = ("step", "runs on", "overlay's cycles", "processor's ms")
        return str(tabulate(rows, headers, style, floatfmt=".1f", intfmt=","))
