"""What a call cost, from the records that the overlay writes after its lists."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from .._util.display import html_table
from ..layouts.platform import RecordWord


@dataclass
class Run:
    """What one call cost, counted by the overlay and summed over its doorbells."""

    cycles: int = 0
    bus_cycles: int = 0
    busy: Counter[str] = field(default_factory=Counter)
    commands: int = 0
    doorbells: int = 0
    register_writes: int = 0  # keys aside
    fetch_cycles: int = 0  # no unit was at work
    engine_cycles: int = 0  # a unit other than the DMA was
    # How many CKKS messages were encoded or decoded on the "overlay", and on the "host".
    coded: Counter[str] = field(default_factory=Counter)
    waited: float = field(default=0.0, compare=False, repr=False)  # by the host, in seconds

    def _repr_html_(self) -> str:
        def share(name: str, cycles: int) -> tuple[str, str, str]:
            part = cycles / max(self.cycles, 1)
            return name, f"{cycles:,}", f'<meter value="{part:.3f}"></meter> {part:.0%}'

        rows = [
            *(share(f"{unit} at work", cycles) for unit, cycles in self.busy.items()),
            share("data on the bus", self.bus_cycles),
            share("fetching commands only", self.fetch_cycles),
            ("commands", f"{self.commands:,}", ""),
            ("doorbells", f"{self.doorbells:,}", ""),
            ("register writes", f"{self.register_writes:,}", "keys aside"),
            *((f"messages coded on the {place}", f"{n:,}", "") for place, n in self.coded.items()),
        ]
        return html_table(f"{self.cycles:,} cycles, from doorbell to done", rows)


class Tally(list[tuple[bytes, int, int, float]]):
    """For each list: its record, commands, register writes and seconds of waiting.

    They are added up only when someone asks, as few calls are asked.
    """

    run: Run | None = None

    def total(self, unit_names: Mapping[int, str]) -> Run:
        run = self.run = self.run or Run()
        unread = self[:]
        del self[: len(unread)]
        for record, commands, register_writes, waited in unread:
            words = np.frombuffer(record, "<u8").tolist()
            run.cycles += words[RecordWord.CYCLES]
            run.bus_cycles += words[RecordWord.BUS_CYCLES]
            run.fetch_cycles += words[RecordWord.FETCH_CYCLES]
            run.engine_cycles += words[RecordWord.ENGINE_CYCLES]
            for unit, cycles in enumerate(words[RecordWord.BUSY :], 1):
                if cycles:
                    run.busy[unit_names[unit]] += cycles
            run.commands += commands
            run.doorbells += 1
            run.register_writes += register_writes
            run.waited += waited
        return run
