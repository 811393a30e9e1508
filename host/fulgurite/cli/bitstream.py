"""`fulgurite bitstream`: from an overlay to the .bit and .hwh that `fulgurite.load` finds."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from . import fit, options, overwriting

HELP = "Build an overlay's bitstream with Vivado, or write a folder that builds it elsewhere."


def add_arguments(parser: ArgumentParser) -> None:
    options.add_overlay(parser)
    parser.add_argument(
        "--tool",
        type=str.lower,
        choices=("bambu", "vitis"),
        help="the HLS compiler; default: bambu if it is installed, else vitis",
    )
    parser.add_argument(
        "--clock",
        type=float,
        metavar="MHZ",
        help="default: the board's target. It is rounded down to one that the board can make",
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="only write the folder; needs no tool of AMD's"
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="the build folder; default: build/BOARD/OVERLAY"
    )
    overwriting.add_force(parser)
    fit.add_oversize(parser)


def _default_tool() -> str:
    from ..flows.programs import FOR_VERILOG

    missing = [tool.title for tool in FOR_VERILOG if tool.find() is None]
    if missing:
        print(f"Using Vitis HLS, for want of {' and '.join(missing)}", file=sys.stderr)
    return "vitis" if missing else "bambu"


def run(arguments: Namespace) -> int:
    from .._util.document import markdown
    from ..design import bitstreams
    from ..design.overlays import configure
    from ..flows.amd import folder, programs, results, sources
    from ..report import vendor

    overrides = options.overrides(arguments)
    design = configure(arguments.overlay, arguments.board, engines=None, **overrides)
    build = folder.Build(design, bitstreams.changes(design, overrides))
    mhz = folder.board_clock_mhz(design, arguments.clock)
    out = arguments.out or build.default_folder
    fit.require(design, arguments)
    if not arguments.dry_run:
        programs.VIVADO.require()
    with_vitis = (arguments.tool or _default_tool()) == "vitis"
    if with_vitis and not arguments.dry_run:
        programs.VITIS.require()

    with folder.claim(out, build, force=arguments.force):
        made = sources.for_vitis(design) if with_vitis else sources.from_bambu(design)
        folder.write(out, build, made, mhz, force=arguments.force)
        print(f"Wrote {out}: {build.name} for {design.board.name}, at {mhz:g} MHz", flush=True)
        if arguments.dry_run:
            print(f"Where Vivado{' and Vitis HLS are' if with_vitis else ' is'} on PATH, run")
            print(f"  cd {shlex.quote(str(out))}\n  vivado -mode batch -source build.tcl")
            return 0
        if with_vitis:
            with results.keeping_reports(out, build, "vitis"):
                programs.run_vitis(out)
        with results.keeping_reports(out, build, "vivado") as reports:
            programs.run_vivado(out)
        bitstream = results.install(out, build)

    print(f"Timing is met. The bitstream is {bitstream}")
    print(f"For the board, copy {out / bitstreams.FOLDER} beside your notebook or script")
    print(f"\n{markdown(vendor.blocks(vendor.rows(reports)))}")
    return 0
