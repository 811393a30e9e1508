"""A job on the overlay, beside the same in the software that users would otherwise call."""

import importlib.util
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from ..errors import SimulationError
from ..overlay import Overlay
from .curve import Calls, Curve, compare

BYTE_SIZES = (16, 256, 4 << 10, 64 << 10, 1 << 20)


def require_agreement(agree: object, software: str) -> None:
    if not agree:
        raise SimulationError(f"the overlay's result differs from that of {software}")


@cache
def is_installed(*modules: str) -> bool:
    missing = [name for name in modules if importlib.util.find_spec(name) is None]
    if missing:
        print(f"Not timing the software: {missing[0]} is not installed", file=sys.stderr)
    return not missing


@dataclass(frozen=True)
class Rivalry:
    """A job for `fulgurite tax`.

    Attributes:
        overlay: What to load, unless `--overlay` names another.
        software: The rival's name.
        unit: Of the sizes.
        sizes: Those that are timed, unless `--sizes` gives others of the `allowed`.
        prepare: Takes a size, and gives two functions to time: the overlay's and the rival's.
    """

    title: str
    overlay: str
    software: str
    unit: str
    sizes: tuple[int, ...]
    allowed: range
    prepare: Callable[[Overlay, int], Calls]

    def curve(self, overlay: Overlay, sizes: list[int] | None = None, **options: Any) -> Curve:
        return compare(
            overlay,
            partial(self.prepare, overlay),
            sizes or self.sizes,
            title=f"{self.title}, on {overlay.name} for {overlay.board}",
            unit=self.unit,
            software=self.software,
            **options,
        )
