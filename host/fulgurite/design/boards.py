"""A board: one of the folders in boards/, or a user's folder like them."""

import math
import re
from dataclasses import dataclass, field, fields, replace
from typing import NamedTuple

from .._util import paths
from .._util.reading import read_text
from .._util.toml import Table, read_toml
from . import files

DEFAULT_BOARD = "pynq-z2"
LARGEST_SHARE = 0.8  # of each resource: the rest is the user's, and the router's
_FASTEST_MHZ, _LARGEST_DIVISOR = 250, 63  # as in clock.tcl
_CONTROL_BYTES = 0x1_0000  # of the IP; the interrupt controller has as many after it
_LARGEST_SCRIPT = 1 << 20
_KEYS = (
    *("part", "family", "clock_mhz", "pll_mhz", "capacity"),
    *("processing_system", "control_address", "bus_bits", "preset"),
)


class _Family(NamedTuple):
    processor: str
    version: str
    bus_bits: int
    control_port: range  # its addresses
    control_address: int


_FAMILIES = {  # as Yosys names them
    "xc7": _Family("processing_system7", "5.5", 64, range(0x4000_0000, 0x8000_0000), 0x43C0_0000),
    "xcup": _Family("zynq_ultra_ps_e", "3.4", 128, range(0xA000_0000, 0xB000_0000), 0xA000_0000),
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
    pll_mhz: float | None  # what its boot firmware divides the fabric's clock from
    file: files.Found
    preset: dict[str, str] = field(default_factory=dict, hash=False)  # of the processing system

    @property
    def spec(self) -> str:
        """What `read_board` takes."""
        return self.file.spec

    def clock_up_to(self, mhz: float) -> float:
        """The fastest that the PLL makes without passing `mhz`, which may be rounded to 0.01."""
        if not self.pll_mhz:
            raise ValueError(f"{self.file.path} has no pll_mhz, to make a clock from")
        slowest = round(self.pll_mhz / _LARGEST_DIVISOR, 2)
        if not slowest <= mhz <= _FASTEST_MHZ:
            raise ValueError(f"the clock must be from {slowest} to {_FASTEST_MHZ} MHz, not {mhz:g}")
        return self.pll_mhz / math.ceil(self.pll_mhz / (mhz + 0.01))

    def scripts(self) -> dict[str, str]:
        """The texts of board.tcl and board.xdc, where it has them."""
        path = self.file.path
        found = {end: files.file_in(path.parent, f"{path.stem}.{end}") for end in ("tcl", "xdc")}
        present = ((end, file) for end, file in found.items() if file)
        return {f"board.{end}": read_text(file, _LARGEST_SCRIPT) for end, file in present}


def board_names() -> list[str]:
    return files.names_in(paths.BOARDS, "board")


def read_board(name: files.Named) -> Board:
    """`name` is that of one of ours, or a folder with a board.toml, or such a file."""
    file = files.find(name, paths.BOARDS, "board")
    facts = read_toml(file.path)
    facts.allow_only(_KEYS, "a key of a board")
    if not (part := facts.get("part", "text in quotes").strip()):
        raise facts.error("part", "is empty")
    family = facts.choice("family", "text in quotes", _FAMILIES)
    usual = _FAMILIES[family]
    board = Board(
        name=file.name,
        part=part,
        family=family,
        processing_system=_processing_system(facts, usual),
        control_address=_control_address(facts, usual),
        bus_bits=facts.choice("bus_bits", "a whole number", (64, 128), usual.bus_bits),
        clock_mhz=_mhz(facts, "clock_mhz", _FASTEST_MHZ),
        capacity=_capacity(facts.table("capacity")),
        pll_mhz=_mhz(facts, "pll_mhz", 10_000) if "pll_mhz" in facts.values else None,
        file=file,
        preset=_preset(facts.table("preset")),
    )
    try:
        return (
            replace(board, clock_mhz=board.clock_up_to(board.clock_mhz)) if board.pll_mhz else board
        )
    except ValueError as error:
        raise facts.error("clock_mhz", f"cannot be made from `pll_mhz`: {error}") from None


def _mhz(facts: Table, key: str, most: int) -> float:
    mhz: float = facts.get(key, "a number")
    if not 1 <= mhz <= most:
        raise facts.error(key, f"must be from 1 to {most:,} MHz, not {mhz}")
    return mhz


def _processing_system(facts: Table, family: _Family) -> str:
    usual = f"xilinx.com:ip:{family.processor}:{family.version}"
    given: str = facts.get("processing_system", "text in quotes", usual).strip().lower()
    if not re.fullmatch(rf"xilinx\.com:ip:{family.processor}:\d+\.\d+", given):
        raise facts.error("processing_system", f"is not this family's, which is like {usual!r}")
    return given


def _control_address(facts: Table, family: _Family) -> int:
    address = facts.count("control_address", family.control_address)
    if address not in (allowed := family.control_port[:-_CONTROL_BYTES:_CONTROL_BYTES]):
        span = f"from {allowed[0]:#x} to {allowed[-1]:#x}"
        raise facts.error(
            "control_address", f"must be a multiple of {allowed.step:#x} {span}, not {address:#x}"
        )
    return address


def _capacity(table: Table) -> Capacity:
    names = [each.name for each in fields(Capacity)]
    table.allow_only(names, "a resource")
    counts = {name: table.count(name) for name in names if name != "uram"}
    return Capacity(**counts, uram=table.count("uram", 0))


def _preset(table: Table) -> dict[str, str]:
    settings = {}
    for key in table.values:
        if not re.fullmatch(r"(pcw|psu)_\w+", name := key.removeprefix("config."), re.ASCII):
            raise table.error(key, "is no setting of the processor: they start with PCW_ or PSU_")
        settings[name.upper()] = str(table.get(key, "text or a number")).replace("\xa0", " ")
    return settings
