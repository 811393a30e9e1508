"""What was measured, and what follows from it. `Tax` and `Curve` add the ways to show it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from .._util.timing import COPYING, READS, WRITES
from .assumptions import Assumptions

PYTHON, WAKING, FETCH, DMA, COMPUTE = "Python", "waking", "command fetch", "DMA", "compute"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def roughly(size: float) -> str:
    return f"{float(f'{size:.2g}'):,.0f}"


@dataclass(frozen=True)
class Part:
    name: str
    seconds: float
    source: str
    count: int | None = None  # of cycles for the overlay's parts, else of times


@dataclass(frozen=True)
class Split:
    parts: tuple[Part, ...]
    cycles: int
    assumptions: Assumptions | None  # None on a board
    software_seconds: float | None = None
    watts: float | None = None
    # Commands built, and bytes copied in, copied out, zeroed, flushed and invalidated.
    amounts: Mapping[str, int] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        return sum(part.seconds for part in self.parts)

    @property
    def joules(self) -> float | None:
        return None if self.watts is None else self.watts * self.seconds

    @property
    def overlay_seconds(self) -> float:
        return sum(self[name].seconds for name in (FETCH, DMA, COMPUTE))

    @property
    def host_seconds(self) -> float:
        """Python and copying: what is measured on this host, also beside a simulator."""
        return self[PYTHON].seconds + self[COPYING].seconds

    @property
    def register_accesses(self) -> int:
        """Reads and writes, but for the polling while the host sleeps through a long list."""
        return (self[READS].count or 0) + (self[WRITES].count or 0)

    @property
    def break_even(self) -> float | None:
        """How many times slower the host would be if offloading just paid; below 1 if it does.

        Python, copying and the software slow down alike, so there may be no such host.
        """
        on_the_host = self.host_seconds
        saved = (self.software_seconds or 0) - on_the_host
        return (self.seconds - on_the_host) / saved if saved > 0 else None

    def __getitem__(self, name: str) -> Part:
        return {part.name: part for part in self.parts}[name]


@dataclass(frozen=True)
class Series:
    title: str
    unit: str
    software: str
    taxes: Mapping[int, Split]  # by rising size

    @property
    def speedups(self) -> dict[int, float]:
        """The software's time over the overlay's."""
        timed = self.taxes.items()
        return {n: tax.software_seconds / tax.seconds for n, tax in timed if tax.software_seconds}

    @property
    def crossover(self) -> float | None:
        """The size from which the overlay stays faster; between two sizes, interpolated."""
        speedups = self.speedups
        losses = [size for size, speedup in speedups.items() if speedup <= 1]
        if not losses:
            return min(speedups, default=None)
        below = losses[-1]
        above = next((size for size in speedups if size > below), None)
        if above is None:
            return None
        share = math.log(speedups[below]) / math.log(speedups[below] / speedups[above])
        return float(below * (above / below) ** share)

    @property
    def verdict(self) -> str:
        speedups, crossover = self.speedups, self.crossover
        if not speedups:
            return f"No verdict: {self.software} was not timed."
        smallest, largest = min(speedups), max(speedups)
        if crossover is None:
            wins = ", ".join(f"{size:,}" for size, speedup in speedups.items() if speedup > 1)
            factor = number(1 / speedups[largest])
            return (
                f"No crossover up to {largest:,} {self.unit}, where {self.software} is still "
                f"{factor} times as fast."
            ) + (f" The overlay is faster only at {wins}." if wins else "")
        lead = f"at {largest:,} it is {number(speedups[largest])} times as fast."
        if crossover == smallest:
            start = "at every size" if smallest == 1 else f"from {smallest:,} {self.unit} on"
            return f"The overlay beats {self.software} {start}; {lead}"
        size = roughly(max(crossover, 2))  # sizes are whole, and it has lost at one of them
        return f"The overlay overtakes {self.software} at about {size} {self.unit}; {lead}"
