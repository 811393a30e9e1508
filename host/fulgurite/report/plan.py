"""Every figure that the report holds, and how to measure it.

An exact figure is counted again by the tests. A logic figure has a digest of what the tools were
given. Any other is long or noisy, and is shown with the commit and date of its run.
"""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from typing import Any

from .._util.cache import fingerprint
from ..benchmarks import APPLICATIONS, Application
from ..design import platform
from ..design.blocks import BlockDesign, block_names, configure_block
from ..design.boards import DEFAULT_BOARD
from ..design.engine import resolve
from ..design.engines import built_in
from ..design.engines.riscv_coprocessor import GROUP as COPROCESSOR
from ..design.overlays import Design, boards_of, configure, overlay_names
from ..flows import gauge, programs, rtl, streams, yosys
from ..overlay import load
from ..verify import Footprint, Measurement, random_calls
from ..verify.benchmarks import benchmarks_of, rivalries_of
from ..verify.blocks import runs
from ..verify.cosim import cosimulate
from ..verify.stream_jobs import KERNELS
from . import board_estimate, resources, riscv

Values = dict[str, Any]

_MIXED = ("cluster", "full")  # an engine is measured in these only if no other overlay has it
_TAX_REPEATS = 10


@dataclass(frozen=True)
class Figure:
    section: str
    name: str
    labels: Values
    measure: Callable[[], Values]
    digest: Callable[[], str] | None = None  # of a logic figure; most need Clang
    exact: bool = False
    design: Design | None = None  # whose resources it counts

    @property
    def key(self) -> str:
        return f"{self.section}/{self.name}"


def _tools(*more: Any) -> Values:
    return {"tools": programs.versions(programs.BAMBU, *more)}


def _clock(design: Design, only: str | None, route: bool) -> Values:
    result = gauge.gauge(rtl.generate(design, only), route=route)
    values = {"mhz": result.mhz, "seed": result.seed, "routed": route}
    return values | _tools(programs.YOSYS, programs.NEXTPNR)


def _verdict(design: Design) -> Values:
    return asdict(cosimulate(design, full=True)) | _tools(programs.VERILATOR)


def _long_random_run() -> Values:
    return random_calls.run(10_000, against_rtl=500) | _tools(programs.VERILATOR)


def _speed(measure: Callable[[], list[Measurement]]) -> Values:
    return {"measurements": [asdict(row) | {"met": row.met} for row in measure()]}


def _application(job: Application) -> Values:
    function = resolve(f"fulgurite.benchmarks.{job.module}:{job.function}")
    overlays = [load(job.overlay, job.board, "native")] if job.overlay else []
    return _speed(partial(function, *overlays, *job.arguments))


def _tax(job: str) -> Values:
    rivalry = rivalries_of(built_in().values())[job]
    overlay = load(rivalry.overlay, DEFAULT_BOARD, "native")
    return rivalry.curve(overlay, repeats=_TAX_REPEATS).as_dict()


def _kernel(name: str) -> Values:
    kernel = KERNELS[name]()
    return {"work": kernel.title} | asdict(streams.cosimulate(kernel)) | _tools(programs.VERILATOR)


def _kernel_digest(name: str) -> str:
    return streams.digest(KERNELS[name]())


def _block(block: BlockDesign) -> Values:
    return {"measurements": runs.check_in_rtl(block)} | _tools(programs.VERILATOR)


def _block_digest(block: BlockDesign) -> str:
    return rtl.digest(block.design, None, fingerprint([str(runs.rtl_runs(block))]))


def _synthesised(
    section: str, name: str, labels: Values, design: Design, only: str | None = None
) -> Figure:
    files, commands = yosys.TABLE_FILES + yosys.DSP_FILES, yosys.commands_for(design.board.family)
    digest = cache(partial(rtl.digest, design, only, *files, *commands))
    measure = partial(resources.measure, design, only)
    return Figure(section, name, labels, measure, digest, design=design)


def _footprints(engine: str, home: str) -> Iterator[Figure]:
    for row in benchmarks_of(built_in()[engine]).footprints or [Footprint(home, "alone")]:
        for board in boards_of(row.overlay):
            design = configure(row.overlay, board, engines=[engine], **row.parameters)
            work = row.work.format(
                bus_bytes=design.parameters["bus_bits"] // 8, **design.parameters
            )
            labels = {
                **{"engine": engine, "overlay": row.overlay, "board": board, "work": work},
                "lut_at_most": row.lut_at_most.get(board),
                "dsp_at_most": row.dsp_at_most.get(board),
                "peer": row.peers.get(board, ""),
                "self_contained": row.self_contained,
            }
            figure = _synthesised(
                "engines", f"{row.name or engine}/{board}", labels, design, engine
            )
            if row.beyond:
                base = configure(row.overlay, board, engines=[engine], **row.beyond)
                excess = partial(resources.excess, design, base, engine)
                figure = replace(figure, measure=excess, design=None)
            yield figure


def _gauged(name: str, title: str, design: Design, only: str | None, route: bool = True) -> Figure:
    digest = cache(partial(rtl.digest, design, only, *yosys.TABLE_FILES, *gauge.RECIPE))
    return Figure("gauges", name, {"part": title}, partial(_clock, design, only, route), digest)


def _clock_checks(homes: dict[str, str]) -> Iterator[Figure]:
    checks = [(homes[name], check) for name in homes for check in built_in()[name].clock_checks]
    for overlay, check in [*checks, ("vision", platform.CLOCK_CHECK)]:
        sizes = {"conv_pixels": 4} if check is platform.CLOCK_CHECK else {}  # the most for 16 banks
        design = gauge.smallest(overlay, check, DEFAULT_BOARD, **sizes)
        yield _gauged(check.group, check.title, design, check.instance or check.group)
    wide = gauge.smallest("vision", platform.CLOCK_CHECK, conv_pixels=9)
    title = "platform, with a wide array's 32 banks"  # their switch congests the device
    yield _gauged("platform.wide", title, wide, platform.GROUP, route=False)
    yield _gauged("ckks30", "ckks30, whole", gauge.smallest_whole("ckks30"), None)


def figures() -> Iterator[Figure]:
    designs = [configure(name, board) for name in overlay_names() for board in boards_of(name)]
    for design in designs:
        labels = {"overlay": design.name, "board": design.board.name}
        name, digest = "/".join(labels.values()), cache(partial(rtl.digest, design, None))
        yield _synthesised("overlays", name, labels, design)
        yield Figure("cosim", name, labels, partial(_verdict, design), digest)
    yield Figure("campaign", "all", {}, _long_random_run)

    plain_first = sorted(designs, key=lambda design: design.name in _MIXED)
    homes = {name: next(d.name for d in plain_first if name in d.engines) for name in built_in()}
    for engine, home in homes.items():
        yield from _footprints(engine, home)
    for row in riscv.COPROCESSORS:
        yield _synthesised("coprocessors", row.name, asdict(row), row.design(), COPROCESSOR)
    yield from _clock_checks(homes)

    for engine, declared in built_in().items():
        measure = partial(_speed, benchmarks_of(declared).measure)
        yield Figure("speed", engine, {"engine": engine}, measure, exact=True)
    for name, job in APPLICATIONS.items():
        measure = partial(_application, job)
        yield Figure("applications", name, {"application": job.module}, measure, exact=job.exact)
    for name in rivalries_of(built_in().values()):
        yield Figure("tax", name, {"job": name}, partial(_tax, name))
    for engine, declared in built_in().items():
        for name in benchmarks_of(declared).rivalries:
            measure_calls = partial(board_estimate.measure_calls, engine, name)
            yield Figure("arm", name, {"job": name}, measure_calls)
    yield Figure("capped", "engines", {}, partial(board_estimate.measure_capped, homes))
    for block in map(configure_block, block_names()):
        sizes = ", ".join(f"{key}={value}" for key, value in block.parameters.items())
        labels, digest = {"block": block.name, "size": sizes}, cache(partial(_block_digest, block))
        yield Figure("blocks", block.name, labels, partial(_block, block), digest)
        yield _synthesised("block_sizes", block.name, labels, block.design)
    for name in KERNELS:
        digest = cache(partial(_kernel_digest, name))
        yield Figure("kernels", name, {"kernel": name}, partial(_kernel, name), digest)
