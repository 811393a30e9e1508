"""One figure of the report, with its target and its peers."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Measurement:
    work: str
    overlay: str
    board: str
    value: float
    unit: str
    cycles: int  # doorbell to done
    at_most: float | None = None
    at_least: float | None = None
    limit: float | None = None  # what the bus or the datapath allows, in the same unit
    peer: str = ""  # a published figure, with its owner
    source: str = "native"

    @property
    def met(self) -> bool | None:
        if self.at_most is None and self.at_least is None:
            return None
        below = self.at_most is None or self.value <= self.at_most
        return below and (self.at_least is None or self.value >= self.at_least)


Jobs = dict[str, Callable[[], list[Measurement]]]
