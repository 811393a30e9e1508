"""`fulgurite synth`: C++ to Verilog with Bambu, then resources and clock checks; or with Vitis."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from . import fit, options, overwriting

if TYPE_CHECKING:
    from ..design.overlays import Design
    from ..flows.rtl import Rtl

HELP = "Synthesise an overlay to Verilog, and measure its resources and longest path."


def add_design(parser: ArgumentParser) -> None:
    options.add_overlay(parser)
    parser.add_argument(
        "--engines",
        nargs="*",
        metavar="ENGINE",
        help="keep only these engines; with none, the bare platform",
    )


def chosen_design(arguments: Namespace) -> "Design":
    from ..design.overlays import configure

    return configure(
        arguments.overlay,
        arguments.board,
        engines=arguments.engines,
        **options.overrides(arguments),
    )


def add_arguments(parser: ArgumentParser) -> None:
    add_design(parser)
    parser.add_argument(
        "--tool",
        type=str.lower,
        choices=("bambu", "vitis"),
        default="bambu",
        help="the HLS compiler",
    )
    parser.add_argument("--only", metavar="PART", help="one engine, `platform`, or one instance")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="write the Verilog here; for Vitis, the build folder",
    )
    overwriting.add_force(parser)
    fit.add_oversize(parser)
    instead = parser.add_mutually_exclusive_group()
    for flag, meaning in (
        ("--check", "only check that the C++ and its wiring are valid; needs no Bambu"),
        ("--verilog", "stop at the Verilog"),
        ("--gauge", "run the routed clock check instead: each part, at its smallest, on an ECP5"),
    ):
        instead.add_argument(flag, action="store_true", help=meaning)
    parser.add_argument(
        "--whole", action="store_true", help="with --gauge: all parts together, and their wires"
    )
    parser.add_argument(
        "--no-route", action="store_true", help="with --gauge: stop at the placer's estimate"
    )


def _check(design: "Design", only: str | None) -> bool:
    from ..flows.rtl import check

    for module, flat in check(design, only).items():
        operations = flat.ir.count("\n  %")
        print(
            f"{module.cpp_type} flattens: {len(flat.registers)} registers, {operations} operations"
        )
    return True


def _parts_to_gauge(design: "Design", arguments: Namespace) -> Iterator["Rtl"]:
    from ..design.engine import ClockCheck
    from ..flows import gauge
    from ..flows.rtl import generate, select

    sizes = options.overrides(arguments)
    if arguments.whole:
        yield generate(gauge.smallest_whole(design.spec, design.board.spec, **sizes))
        return
    chosen = {item.group for item in select(design.netlist, arguments.only)}
    declared = {check.group: check for check in gauge.checks_of(design)}
    checks = [check for group, check in declared.items() if group in chosen]
    for check in checks or [ClockCheck(group, group) for group in chosen]:
        small = gauge.smallest(design.spec, check, design.board.spec, **sizes)
        named = arguments.only not in (None, check.group, check.group.partition(".")[0])
        yield generate(small, arguments.only if named else check.instance or check.group)


def _gauge(design: "Design", arguments: Namespace) -> bool:
    from ..flows import gauge

    holds = True
    for rtl in _parts_to_gauge(design, arguments):
        result = gauge.gauge(rtl, route=not arguments.no_route)
        print(f"{rtl.title}, on ECP5 with seed {result.seed}")
        if result.path:
            verdict = "holds" if result.holds else "MISSES"
            print(f"  {result.mhz} MHz: {verdict} the limit of {gauge.LOWEST_MHZ} MHz")
            print("  from {}\n  to   {}".format(*result.path))
        else:
            print(f"  {result.mhz} MHz, estimated after placement")
        print(f"  see  {result.report}")
        holds &= result.mhz >= gauge.LOWEST_MHZ
    return holds


def _measure(design: "Design", rtl: "Rtl") -> bool:
    from ..design.boards import LARGEST_SHARE
    from ..flows import yosys
    from ..report import resources

    used = asdict(yosys.resources(rtl, design.board.family))
    print(rtl.title)
    for name, share in resources.shares(used, design.board.spec).items():
        excess = f", MORE than {LARGEST_SHARE:.0%}" if share > LARGEST_SHARE else ""
        print(f"  {name.upper():7}{used[name]:>9,}  {share:4.0%} of the board{excess}", flush=True)

    delay = yosys.cell_delay(rtl)
    holds = delay.ns <= yosys.LONGEST_CELL_DELAY_NS
    verdict = "holds" if holds else "MISSES"
    print(
        f"  cell delay {delay.ns:.2f} ns: {verdict} the limit of {yosys.LONGEST_CELL_DELAY_NS} ns"
    )
    print(f"  from {delay.start}\n  to   {delay.end}\n  see  {delay.report}")
    return holds and resources.fits(used, design.board.spec)


def _run_vitis(design: "Design", arguments: Namespace) -> None:
    from .._util.document import markdown
    from ..design import bitstreams
    from ..flows.amd import folder, programs, results, sources
    from ..report import vendor

    part = "" if arguments.engines is None else "-with-" + ("-".join(design.engines) or "none")
    part += f"-only-{arguments.only}" if arguments.only else ""
    build = folder.Build(design, bitstreams.changes(design, options.overrides(arguments)), part)
    out = arguments.out or build.default_folder
    programs.VITIS.require()
    with folder.claim(out, build, force=arguments.force):
        made = sources.for_vitis(design, arguments.only)
        mhz = folder.board_clock_mhz(design, None)
        folder.write(out, build, made, mhz, export=True, force=arguments.force)
        with results.keeping_reports(out, build, "vitis") as reports:
            programs.run_vitis(out)
    if made.functions and not arguments.verilog:
        print(markdown(vendor.blocks(vendor.rows(reports))))
    print(f"{len(made.functions)} modules passed every step. The Verilog is in {out / 'rtl'}")


def run(arguments: Namespace) -> int:
    from ..flows.rtl import generate

    design = chosen_design(arguments)
    if arguments.out and (arguments.check or arguments.gauge):
        raise ValueError("--out does not go with --check or --gauge")
    if arguments.verilog and not arguments.out:
        raise ValueError("--verilog needs --out")
    if arguments.no_route and not arguments.gauge:
        raise ValueError("--no-route needs --gauge")
    if arguments.whole and (not arguments.gauge or arguments.only or arguments.engines is not None):
        raise ValueError("--whole needs --gauge, and does not go with --only or --engines")
    if arguments.gauge and arguments.tool == "vitis":
        raise ValueError("--gauge measures Bambu's Verilog, so it does not go with --tool vitis")
    if arguments.check:
        return int(not _check(design, arguments.only))
    if arguments.gauge:
        return int(not _gauge(design, arguments))
    if not arguments.only:
        fit.require(design, arguments)
    if arguments.tool == "vitis":
        _run_vitis(design, arguments)
        return 0

    rtl = generate(design, arguments.only)
    if arguments.out:
        overwriting.write_into(arguments.out, texts := rtl.files(), arguments)
        print(f"Wrote {len(texts)} Verilog files to {arguments.out}")
    return int(not (arguments.verilog or _measure(design, rtl)))
