"""The boards, one for each folder of boards/."""

import math
from dataclasses import dataclass, replace

from .._util import paths
from .._util.reading import read_toml

DEFAULT_BOARD = "pynq-z2"
LARGEST_SHARE = 0.8  # of each resource: the rest is the user's, and the router's
_FASTEST_MHZ, _LARGEST_DIVISOR = 250, 63  # as in clock.tcl
_FORMS = {
    **dict.fromkeys(("part", "family", "processing_system"), str),
    **dict.fromkeys(("control_address", "bus_bits"), int),
    "clock_mhz": int | float,
    "pll_mhz": int | float | None,
    "capacity": dict.fromkeys(("lut", "ff", "bram36", "dsp"), int | float),
}


@dataclass(frozen=True)
class Capacity:
    lut: int
    ff: int
    bram36: int
    dsp: int
    uram: int = 0


@dataclass(frozen=True)
class Board:
    name: str
    part: str
    family: str
    processing_system: str
    control_address: int
    bus_bits: int
    clock_mhz: float  # the design target, as the PLL makes it
    capacity: Capacity
    pll_mhz: float | None = None  # what its boot firmware divides the fabric's clock from

    def clock_up_to(self, mhz: float) -> float:
        """The fastest that the PLL makes without passing `mhz`, which may be rounded to 0.01."""
        if not self.pll_mhz:
            raise ValueError(f"the board.toml of {self.name} has no pll_mhz, to make a clock from")
        slowest = round(self.pll_mhz / _LARGEST_DIVISOR, 2)
        if not slowest <= mhz <= _FASTEST_MHZ:
            raise ValueError(f"the clock must be from {slowest} to {_FASTEST_MHZ} MHz, not {mhz:g}")
        return self.pll_mhz / math.ceil(self.pll_mhz / (mhz + 0.01))


def board_names() -> list[str]:
    return sorted(path.parent.name for path in paths.BOARDS.glob("*/board.toml"))


def read_board(name: str) -> Board:
    if name not in board_names():
        raise ValueError(f"unknown board {name!r}; the boards are {', '.join(board_names())}")
    facts = read_toml(path := paths.BOARDS / name / "board.toml", _FORMS)
    if not isinstance(facts["capacity"].get("uram", 0), int):
        raise ValueError(f"in {path}, `uram` is not a whole number")
    try:
        board = Board(name=name, **{**facts, "capacity": Capacity(**facts["capacity"])})
    except TypeError as error:
        raise ValueError(f"{path} has a key that no board has: {error}") from None
    return replace(board, clock_mhz=board.clock_up_to(board.clock_mhz)) if board.pll_mhz else board
