"""The convolution engine's modules and wiring; hls/conv/config.hpp has the picture."""

from dataclasses import dataclass
from itertools import product

from ...layouts.conv import Convolve, Pool
from ..engine import ClockCheck, Cost, Engine
from ..platform import ROW_BYTES
from ..socket import CLEAR, Parameters, Socket

LANES = 4
TILES = 2
TABLES = 2
TABLE_BYTES = 4096
_MOST_PIXELS = 9
_SLICE_DSPS, _SCALER_DSPS = 8, 5
_WALKER_DSPS = 2  # for the steps between rows
_SCALE_ROWS = {1: 32, 2: 512}  # by blocks
_LEAST_SCRATCHPAD_KIB = 32
_WEIGHT_KIB = (32, 64, 128, 256, 512)
_IDLE = "conv_drain.idle"
_NARROW = "conv_drain.finish.narrow"


def blocks_of(pixels: int) -> int:
    """The blocks of filters that an array applies at once. With two it is *wide*."""
    return 2 if pixels > 4 else 1


def _wire(socket: Socket) -> None:
    parameters = socket.parameters
    pixels, dsps = parameters["conv_pixels"], parameters["conv_dsps"]
    weight_kib = parameters["conv_weight_kib"]
    if not 1 <= pixels <= _MOST_PIXELS:
        raise ValueError(f"conv_pixels must be 1 to {_MOST_PIXELS}, not {pixels}")
    if dsps < 0:
        raise ValueError(f"conv_dsps must not be negative, as {dsps} is")
    if weight_kib not in _WEIGHT_KIB:
        raise ValueError(f"conv_weight_kib must be one of {_WEIGHT_KIB}, not {weight_kib}")
    if parameters["scratchpad_kib"] < _LEAST_SCRATCHPAD_KIB:
        raise ValueError(f"convolution needs a scratchpad_kib of {_LEAST_SCRATCHPAD_KIB} or more")
    wiring = _Wiring(socket, pixels, weight_kib * 1024 // ROW_BYTES)
    wiring.control()
    wiring.operands()
    wiring.array(dsps // _SLICE_DSPS)
    wiring.drains()


@dataclass(frozen=True)
class _Wiring:
    socket: Socket
    pixels: int
    weight_rows: int

    @property
    def blocks(self) -> int:
        return blocks_of(self.pixels)

    @property
    def config(self) -> str:
        return f"conv::Config<{self.pixels}, {self.weight_rows}>"

    def control(self) -> None:
        socket, wire = self.socket, self.socket.net.wire
        for name in ("walker", "fetcher", "drain", "writer", "weight_port"):
            self._module(name, arguments=self.config, part="control")
        self._module("pooler", part="control")
        listeners = "walker", "fetcher", "drain", "pooler", "writer"
        socket.commands(*(f"conv_{name}.command" for name in listeners))
        socket.fault("conv_walker.fault")
        socket.fault("conv_writer.fault")
        socket.done("conv_writer.done")
        size = self.weight_rows * ROW_BYTES + TABLES * TABLE_BYTES
        socket.private_ram(size, "conv_weight_port.write")
        pixels = range(self.pixels)
        reads = {f"conv_fetcher.reads[{i}]": f"conv_fetcher.lines[{i}]" for i in pixels}
        socket.scratchpad_lines(reads, "conv_writer.write")

        for pin in ("patch", "tap", "other"):
            wire(f"conv_walker.{pin}", f"conv_fetcher.{pin}")
        wire("conv_walker.tap.closes", "conv_drain.closes")
        wire("conv_walker.result", "conv_drain.result")
        wire("conv_walker.other", "conv_drain.other_read")
        wire("conv_fetcher.other", "conv_drain.other")
        wire("conv_fetcher.words[0]", "conv_pooler.words")
        wire("conv_fetcher.counted", "conv_pooler.counted")
        wire("conv_drain.close_pooler", "conv_pooler.close")
        wire("conv_drain.store", "conv_writer.store")
        wire("conv_pooler.line", "conv_writer.pooled")

    def operands(self) -> None:
        wire = self.socket.net.wire
        for pixel, tile in product(range(self.pixels), range(TILES)):
            line = self._module("pixel_line", f"{pixel}_{tile}", clear=_IDLE)
            wire(f"conv_fetcher.words[{pixel}][{tile}]", f"{line}.word")
            wire(_NARROW, f"{line}.narrow")
            wire("conv_drain.close_pixel_sums", f"{line}.close")
            wire(f"{line}.sums", f"conv_drain.pixel_sums[{pixel}][{tile}]")

        port = self._module("scale_port", arguments=self.config, clear=_IDLE)
        wire("conv_walker.load", f"{port}.load")
        for block in range(self.blocks):
            line = self._module("weight_line", str(block), str(block == 0).lower(), _IDLE)
            wire("conv_fetcher.weights", f"{line}.control")
            wire(_NARROW, f"{line}.narrow")
            wire(f"{line}.first", f"{port}.rows[{block}]")
            for quarter in range(2 * LANES):
                index = 2 * LANES * block + quarter
                ram = self._ram(f"weights{index}", 128, self.weight_rows // self.blocks // 2)
                wire(f"conv_weight_port.weights[{index}]", f"{ram}.write")
                wire("conv_fetcher.weight_read", f"{ram}.read")
                wire(f"{ram}.data", f"{line}.quarters[{quarter}]")

    def array(self, dsp_slices: int) -> None:
        wire = self.socket.net.wire
        tiles = product(range(self.pixels), range(self.blocks), range(TILES))
        for (number, (pixel, block, tile)), lane in product(enumerate(tiles), range(LANES)):
            # Slices on LUTs delay their weights. A wide array has them in one tile, to share that.
            rank = (tile * self.pixels + pixel) * self.blocks + block if self.blocks > 1 else number
            on_dsps = rank * LANES + lane < dsp_slices
            name, form = f"conv_slice{number}_{lane}", "staggered" if on_dsps else "first"
            kind = "conv::DspSlice" if on_dsps else "conv::LutSlice"
            self.socket.module(name, "slice.hpp", kind, _IDLE, self._part("array"))
            wire(f"conv_pixel_line{pixel}_{tile}.{form}", f"{name}.operands.pixels")
            wire(f"conv_weight_line{block}.{form}[{lane}][{tile}]", f"{name}.operands.weights")
            wire(_NARROW, f"{name}.narrow")
            wire("conv_drain.close_slices", f"{name}.close")
            wire(f"conv_drain.selects[{number}]", f"{name}.select")
            place, drain = divmod(number, self.blocks)
            wire(f"{name}.columns", f"conv_scaler{drain * LANES + lane}.columns[{place}]")

    def drains(self) -> None:
        wire = self.socket.net.wire
        ultra = bool(self.socket.parameters.get("scratchpad_uram"))  # block RAM is then scarce
        for number, (drain, lane) in enumerate(product(range(self.blocks), range(LANES))):
            scaler = self._module("scaler", str(number), str(self.pixels * TILES), _IDLE)
            control = f"conv_drain.drains[{drain}]"
            wire("conv_drain.finish", f"{scaler}.finish")
            wire(f"{control}.scalers", f"{scaler}.control")
            wire(f"{control}.other[{lane}]", f"{scaler}.other")
            wire(f"{scaler}.result", f"conv_writer.results[{number}]")
            wire(f"{scaler}.clipped", f"conv_writer.clipped[{number}]")
            for kind in ("scale", "gain"):
                ram = self._ram(f"{kind}s{number}", 128, _SCALE_ROWS[self.blocks])
                wire(f"conv_scale_port.{kind}s[{lane}]", f"{ram}.write")
                wire(f"{control}.{kind}_read", f"{ram}.read")
                wire(f"{ram}.data", f"{scaler}.{kind}s")
            for byte in range(2):
                ram = self._ram(f"table{number}_{byte}", 64, TABLES * TABLE_BYTES // 16, ultra)
                wire("conv_weight_port.table", f"{ram}.write")
                wire(f"{scaler}.table_reads[{byte}]", f"{ram}.read")
                wire(f"{ram}.data", f"{scaler}.table_words[{byte}]")

    def _part(self, name: str) -> str:
        """A wide array outgrows the clock check's device, so its parts are checked apart."""
        return name if self.blocks > 1 else ""

    def _module(
        self,
        name: str,
        suffix: str = "",
        arguments: str = "",
        clear: str = CLEAR,
        part: str = "array",
    ) -> str:
        cpp_type = f"conv::{name.title().replace('_', '')}" + (arguments and f"<{arguments}>")
        self.socket.module(f"conv_{name}{suffix}", f"{name}.hpp", cpp_type, clear, self._part(part))
        return f"conv_{name}{suffix}"

    def _ram(self, name: str, width: int, depth: int, ultra: bool = False) -> str:
        self.socket.ram(
            f"conv_{name}", width=width, depth=depth, part=self._part("array"), ultra=ultra
        )
        return f"conv_{name}"


def _cost(parameters: Parameters) -> Cost:
    pixels = parameters["conv_pixels"]
    scalers = blocks_of(pixels) * LANES
    slices = pixels * TILES * scalers
    on_dsps = min(parameters["conv_dsps"] // _SLICE_DSPS, slices)
    return Cost(
        lut=3000 + 700 * pixels + 1200 * scalers + 250 * on_dsps + 625 * (slices - on_dsps),
        dsp=_SLICE_DSPS * on_dsps + _SCALER_DSPS * scalers + _WALKER_DSPS,
    )


# Six slices on DSP blocks and two on LUTs, so that both kinds of multiplier are timed.
_SMALLEST = {"conv_pixels": 1, "conv_dsps": 48, "conv_weight_kib": 32}
_WIDE = _SMALLEST | {"conv_pixels": 9}

ENGINE = Engine(
    wire=_wire,
    parameters={"conv_pixels": 2, "conv_dsps": 128, "conv_weight_kib": 64},
    cost=_cost,
    commands=(Convolve, Pool),
    driver="fulgurite.drivers.conv:ConvDriver",
    checks="fulgurite.verify.engines.conv:CHECKS",
    benchmarks="fulgurite.benchmarks.conv:BENCHMARKS",
    clock_checks=(
        ClockCheck("conv", "conv", _SMALLEST),
        ClockCheck("conv, the control of a wide array", "conv.control", _WIDE),
        ClockCheck("conv, one scaler of a wide array", "conv.array", _WIDE, "conv_scaler0"),
    ),
)
