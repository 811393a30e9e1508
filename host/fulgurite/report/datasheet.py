"""A streaming block's datasheet, at the size that was asked for."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._util import extras, paths
from .._util.document import Block, Heading, Table, markdown
from ..design.blocks import BlockDesign
from ..design.fit import TITLES

_RULES = """\
Every beat of a packet but the last is full, and the last has its first bytes. The first byte is \
in bits 7:0. Packets may follow each other with no gap, and their results keep their order.

A write to a setting or key takes effect between packets: those in the block end first, and the \
next waits. While the block lacks a key or has a setting out of range, it answers each packet with \
one zero byte, marked as bad. A reset, of two clocks, drops all packets, wipes the key and \
restores the settings."""

_USE = """\
```sh
vivado -mode batch -source package.tcl   # into ip/; add that folder to your IP repositories
cd test                                  # then one of Icarus, Verilator and Vivado's simulator:
iverilog -g2012 -o testbench testbench.v ../rtl/{top}.v && vvp testbench
verilator --binary -Wno-fatal -o bench testbench.v ../rtl/{top}.v && obj_dir/bench
xvlog -sv testbench.v ../rtl/{top}.v && xelab -R testbench
```

`rtl/{top}.v` needs no other file. Fulgurite's own tests simulate it \
and map it with Yosys; they have never had Vivado or a board. It holds parts of Bambu's own \
library, which are under the LGPL 3.0 and marked `PANDA_LGPLv3`."""


def _ports(block: BlockDesign) -> Table:
    return Table(
        ["port", "what it is"],
        [
            ["`ap_clk`, `ap_rst_n`", "the one clock, and its synchronous reset, active low"],
            ["`s_axis`", f"AXI4-Stream of {block.in_bits} bits, with TKEEP and TLAST"],
            ["`m_axis`", f"the same of {block.out_bits} bits; TUSER with TLAST marks a bad packet"],
            ["`s_axi_control`", "AXI4-Lite, for whole words"],
            ["`error`", "high while `errors` is not zero"],
        ],
    )


def _registers(block: BlockDesign) -> Iterator[list[str]]:
    with extras.needed_for("Writing a block's datasheet", "ip"):
        from ..layouts.description import read

    described = {it.name: it for it in read(paths.HLS / "ip" / "layout.rdl").registers}
    for register in sorted(block.registers, key=lambda register: register.offset):
        name = register.name + f"[{register.count}]" * (register.count > 1)
        fields = described[register.name].fields
        for field in fields:
            high = f"{field.low + field.width - 1}:" * (field.width > 1)
            yield [
                f"{register.offset:#04x}",
                f"`{name}{f'.{field.name}' * (len(fields) > 1)}`",
                f"{high}{field.low}",
                f"{block.initial[register] >> field.low & (1 << field.width) - 1:,}"
                if register in block.initial
                else "",
                field.description,
            ]


def size_of(block: BlockDesign, used: Mapping[str, Any] | None) -> str:
    if used is None:
        return "With `--measure`, `fulgurite ip` adds its resources and its longest path here."
    counts = (f"{used[name]:,g} {title}" for name, title in TITLES.items() if used[name])
    return (
        f"Yosys counts {', '.join(counts)} for the family {block.design.board.family}. The longest "
        f"cell delay is {used['cell_delay_ns']:.2f} ns on the 7-series, without routing."
    )


def datasheet(
    block: BlockDesign, top: str, rates: Sequence[Mapping[str, Any]], used: Mapping[str, Any] | None
) -> str:
    sizes = block.block.parameters.items()
    page: list[Block] = [
        Heading(1, top),
        block.block.summary,
        Table(
            ["parameter", "value", "meaning"],
            ([f"`{name}`", f"{block.parameters[name]:,}", it.meaning] for name, it in sizes),
        ),
        _ports(block),
        *(Heading(2, "Packets"), block.block.packets(block.parameters), _RULES),
        Heading(2, "Registers"),
        Table(["offset", "register", "bits", "at reset", "meaning"], _registers(block)),
        Heading(2, "Speed and size"),
        "Cycles are counted from the first beat in to the last beat out, with no stalls.",
        Table(
            ["work", "cycles", "rate", "source"],
            (
                [it["work"], f"{it['cycles']:,}", f"{it['value']:.4g} {it['unit']}", it["source"]]
                for it in rates
            ),
        ),
        size_of(block, used),
        *(Heading(2, "Package and test it"), _USE.format(top=top)),
    ]
    return markdown(page) + "\n"
