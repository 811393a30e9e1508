"""What a design takes of a board."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from ..design.boards import LARGEST_SHARE, read_board
from ..design.fit import TITLES
from ..design.overlays import Design
from ..flows import programs, yosys
from ..flows.rtl import generate

COLUMNS = {title: name for name, title in TITLES.items()}


def measure(design: Design, only: str | None = None) -> dict[str, Any]:
    """Of one group, or of the whole design, which is timed too."""
    rtl = generate(design, only)
    used = asdict(yosys.resources(rtl, design.board.family))
    delay = {} if only else {"cell_delay_ns": yosys.cell_delay(rtl).ns}
    return used | delay | {"tools": programs.versions(programs.BAMBU, programs.YOSYS)}


def excess(design: Design, base: Design, only: str) -> dict[str, Any]:
    """What a group takes in `design`, less what it takes in `base`."""
    used, before = measure(design, only), measure(base, only)
    return used | {name: used[name] - before[name] for name in TITLES}


def shares(used: Mapping[str, Any], board: str) -> dict[str, float]:
    return {
        name: used[name] / room if room else math.inf if used[name] else 0
        for name, room in asdict(read_board(board).capacity).items()
    }


def fits(used: Mapping[str, Any], board: str) -> bool:
    return max(shares(used, board).values()) <= LARGEST_SHARE
