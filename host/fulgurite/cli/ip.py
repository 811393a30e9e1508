"""`fulgurite ip`: one streaming block as Verilog, with its packaging, testbench and datasheet."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from . import options, overwriting

if TYPE_CHECKING:
    from ..design.blocks import BlockDesign

HELP = "Write one AXI4-Stream block as Verilog, with Vivado packaging, a testbench and a datasheet."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "block",
        nargs="?",
        type=lambda name: name.lower().replace("_", "-"),
        metavar="BLOCK",
        help="without one, list the blocks and their parameters",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="write its files here")
    options.add_set(parser, "block")
    parser.add_argument(
        "--name", type=str.lower, help="call it fulgurite_NAME, to use two sizes in one design"
    )
    options.add_board(parser)
    parser.add_argument(
        "--test",
        nargs="?",
        type=str.lower,
        const="rtl",
        choices=("native", "rtl"),
        help="test it with stalls and resets: its Verilog under cocotbext-axi, or only its C++",
    )
    parser.add_argument(
        "--measure", action="store_true", help="count its resources with Yosys; takes minutes"
    )
    overwriting.add_force(parser)


def _list() -> None:
    from ..design.blocks import block_names, declaration

    for name in block_names():
        print(f"{name}: {declaration(name).summary}")
        for key, parameter in declaration(name).parameters.items():
            print(f"  {key}={parameter.default} ({parameter.choices}): {parameter.meaning}")


def _files(block: "BlockDesign", top: str) -> dict[str, str]:
    from ..flows.ip import module, packaging, testbench
    from ..flows.rtl import generate
    from ..verify.blocks import script_of

    made = module.as_module(block, generate(block.design), top)
    bench = testbench.files(block, top, script_of(block).lines())
    return {
        f"rtl/{top}.v": made.verilog,
        **packaging.files(block, made),
        **{f"test/{name}": text for name, text in bench.items()},
    }


def run(arguments: Namespace) -> int:
    from ..design.blocks import configure_block
    from ..flows.ip.module import name_of
    from ..flows.yosys import LONGEST_CELL_DELAY_NS
    from ..report import datasheet, resources
    from ..verify.blocks import runs

    has_work = arguments.out or arguments.test or arguments.measure
    if arguments.block is None and not has_work:
        _list()
        return 0
    if arguments.block is None or not has_work:
        raise ValueError("name a block, and give --out, --test or --measure")
    block = configure_block(arguments.block, arguments.board, **options.overrides(arguments))
    top = name_of(block, arguments.name)
    if arguments.out and arguments.out.exists() and not arguments.out.is_dir():
        raise ValueError(f"{arguments.out} is a file; --out takes a folder")

    texts = _files(block, top) if arguments.out else {}
    if arguments.out:
        overwriting.check_into(arguments.out, texts, arguments)
    if arguments.test == "native":
        runs.check_natively(block)
    rates = runs.check_in_rtl(block) if arguments.test == "rtl" else runs.native_rates(block)
    if arguments.test:
        print(f"{block.name} passes {'in RTL' if arguments.test == 'rtl' else 'natively'}")
    for rate in rates:
        print(f"{rate['work']}: {rate['value']:.4g} {rate['unit']} ({rate['source']})", flush=True)
    used = resources.measure(block.design) if arguments.measure else None
    too_slow = used is not None and used["cell_delay_ns"] > LONGEST_CELL_DELAY_NS
    if used:
        print(datasheet.size_of(block, used))
        print(f"That {'MISSES' if too_slow else 'holds'} the limit of {LONGEST_CELL_DELAY_NS} ns.")
    if arguments.out:
        sheet = arguments.out / "datasheet.md"
        if used and overwriting.holds(sheet, datasheet.datasheet(block, top, rates, None).encode()):
            sheet.unlink()  # it asks for --measure, and nobody has edited it
        texts[sheet.name] = datasheet.datasheet(block, top, rates, used)
        overwriting.write_into(arguments.out, texts, arguments)
        print(f"Wrote {top} to {arguments.out}; see {sheet}")
    return int(too_slow)
