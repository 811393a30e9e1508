"""FAC-V's tables of resources and of cycles, with the soft core's figures beside them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from .._util.document import Block, Heading, Record, Row, Table, verdict
from ..benchmarks import riscv
from ..design.engines.riscv_coprocessor import ADDRESSES, MAPPED, REGISTERS
from ..design.overlays import Design, configure

FAC_V_CORE_LUTS = 17_903

_CYCLES = f"""\
Source: native, on riscv for pynq-z2. Each cell is warm / cold cycles of one call of fg_aes_init or
fg_aes_encrypt, counted by the core from before it sets up the arguments until it has read the
result's last byte. Cold is with both caches emptied. The worst of {riscv.LAYOUTS} layouts is warm,
in an ordinary program with static arrays, whose code and data are shifted round the caches. The row
below it forces the context and both buffers onto the same line of the cache. FAC-V's rows are its
tables 6 and 7, for a rolled core on Rocket. The targets are for AES-128, warm; with FG_CFU and
FG_MMIO they are also for the worst layout."""
_SIZES = (*riscv.SHORT_BYTES, riscv.LONG_BYTES)
_COUPLINGS = {"FG_CFU": REGISTERS, "FG_DMA": ADDRESSES, "FG_MMIO": MAPPED}
_STAGES = {"rolled": 1, "two-round": 2, "unrolled": 10}


@dataclass(frozen=True)
class Coprocessor:
    core: str
    coupling: str
    key_bits: int
    peer_lut: int
    peer_ff: int

    @property
    def name(self) -> str:
        return f"{self.core}/{self.coupling}/{self.key_bits}"

    def design(self) -> Design:
        return configure(
            "riscv",
            engines=None,
            core_aes_stages=_STAGES[self.core],
            core_aes_key_bits=self.key_bits,
            core_couplings=_COUPLINGS[self.coupling],
            core_keccak=0,
        )


COPROCESSORS = (
    Coprocessor("rolled", "FG_CFU", 128, 4056, 1864),
    Coprocessor("rolled", "FG_DMA", 128, 4086, 2169),
    Coprocessor("rolled", "FG_MMIO", 128, 4174, 1822),
    Coprocessor("rolled", "FG_CFU", 192, 4328, 2187),
    Coprocessor("rolled", "FG_DMA", 192, 4464, 2496),
    Coprocessor("rolled", "FG_MMIO", 192, 4432, 2146),
    Coprocessor("rolled", "FG_CFU", 256, 4824, 2507),
    Coprocessor("rolled", "FG_DMA", 256, 4923, 2818),
    Coprocessor("rolled", "FG_MMIO", 256, 4913, 2465),
    Coprocessor("two-round", "FG_CFU", 128, 8845, 3718),
    Coprocessor("unrolled", "FG_CFU", 128, 18_452, 4638),
)


def is_small_enough(overlay: Record) -> bool:
    return bool(overlay["overlay"] != "riscv" or overlay["lut"] < FAC_V_CORE_LUTS)


def is_in_cycle_table(row: Record) -> bool:
    return ", coprocessor: " in row["work"]


def _layout_lines(by_work: dict[str, Record], coupling: str) -> Iterator[Row]:
    for state in (riscv.WORST, riscv.EVICTING):
        rows = [by_work.get(riscv.name_of("rolled", coupling, 128, size, state)) for size in _SIZES]
        cells = (f"{row['cycles']:,}" if row else "" for row in rows)
        yield Row([f"rolled, {state}", coupling, "128", *cells, verdict([*filter(None, rows)])])


def _lines(by_work: dict[str, Record]) -> Iterator[Row]:
    for (coupling, bits), published in riscv.FAC_V.items():
        for core in [riscv.NO_CORE] if coupling == "FG_SOFTWARE" else riscv.CORES.values():
            name = partial(riscv.name_of, core, coupling, bits)
            names = ([name(size, "warm"), name(size, "cold")] for size in _SIZES)
            pairs = [[by_work[work] for work in pair if work in by_work] for pair in names]
            cells = (" / ".join(f"{row['cycles']:,}" for row in pair) for pair in pairs)
            judged = verdict([row for pair in pairs for row in pair])
            yield Row([core, coupling, str(bits), *cells, judged])
        if bits == 128 and (targets := riscv.TARGETS.get(coupling)):
            yield from _layout_lines(by_work, coupling)
            cells = (f"≤ {targets[size]:,}" if size in targets else "" for size in _SIZES)
            yield Row(["target", coupling, str(bits), *cells, ""], "peer")
        yield Row(["FAC-V", coupling, str(bits), *(f"{n:,}" for n in published), "", ""], "peer")


def cycle_table(rows: list[Record]) -> list[Block]:
    sizes = (f"{size:,} B" if size else "set-up" for size in _SIZES)
    lines = _lines({row["work"]: row for row in rows})
    table = Table(["core", "coupling", "key", *sizes, ""], lines)
    return [Heading(2, "AES from the soft core"), _CYCLES, table]
