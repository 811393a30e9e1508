"""The block `conv2d`; hls/ip/conv2d/config.hpp draws it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

from ...layouts import ip
from ..block import GROUP, Block, Core, Parameter
from ..engines.conv import LANES, TILES
from ._outlet import add_outlet

MAX_HEIGHT = 16_384
_MAX_TERMS = 65_536
_MAX_RAM_KIB = 2048
_SLICE_DSPS = 8
_WORD_BYTES = 8


def _depth(words: int) -> int:
    return max(2, 1 << (words - 1).bit_length())


@dataclass(frozen=True)
class Layer:
    """The twin of ip::conv2d::Config."""

    channels: int
    filters: int
    side: int
    stride: int
    padding: int
    max_width: int
    weight_bits: int
    tiles: int
    lut_slices: int

    def __post_init__(self) -> None:
        if self.padding >= self.side:
            raise ValueError(f"padding must be less than side, {self.side}, not {self.padding}")
        if self.max_width < self.least_size:
            raise ValueError(f"max_width must be at least {self.least_size}, to hold a filter")
        if (terms := self.channels * self.side**2) > _MAX_TERMS:
            raise ValueError(f"channels × side² is at most {_MAX_TERMS:,}, not {terms:,}")
        if self.tiles > (most := -(-self.words // self.tile_words)):
            raise ValueError(f"{self.filters} filters keep at most {most} tiles busy")
        if self.lut_slices > LANES * self.tiles:
            raise ValueError(f"lut_slices is at most {LANES * self.tiles}, which is 4 a tile")
        rams = {
            "rows; lower max_width or channels": self.ring_depth,
            "weights; lower filters, channels or side": self.weight_depth * LANES * self.tiles,
        }
        for what, words in rams.items():
            if (kib := words * _WORD_BYTES // 1024) > _MAX_RAM_KIB:
                raise ValueError(f"{kib:,} KiB is over {_MAX_RAM_KIB:,} KiB of RAM for {what}")

    @property
    def groups(self) -> int:
        """Words of a pixel that goes in."""
        return -(-self.channels // LANES)

    @property
    def words(self) -> int:
        """Of a pixel that comes out."""
        return -(-self.filters // LANES)

    @property
    def taps(self) -> int:
        return self.side**2 * self.groups

    @property
    def tile_words(self) -> int:
        return 16 // self.weight_bits

    @property
    def peak_macs(self) -> int:
        return self.tiles * self.tile_words * LANES * LANES

    @property
    def least_size(self) -> int:
        return max(1, self.side - 2 * self.padding)

    @property
    def ring_depth(self) -> int:
        return _depth((self.side + max(self.side, self.stride)) * self.max_width * self.groups)

    @property
    def weight_depth(self) -> int:
        return _depth(-(-self.words // (self.tiles * self.tile_words)) * self.taps)

    def result_size(self, size: int) -> int:
        return (size + 2 * self.padding - self.side) // self.stride + 1


def _add_control(core: Core, layer: Layer) -> None:
    net = core.net
    sizes = layer.groups, layer.words, layer.side, layer.stride, layer.padding, layer.max_width
    config = f"ip::conv2d::Config<{', '.join(map(str, (*sizes, layer.weight_bits, layer.tiles)))}>"
    clears = {"settings": "shell.restart", "filter_loader": None, "drain": "shell.restart"}
    for name in ("settings", "filter_loader", "rows", "walker", "drain"):
        kind = f"ip::conv2d::{name.title().replace('_', '')}<{config}>"
        clear = clears.get(name, "settings.stopped")
        net.module(name, f"ip/conv2d/{name}.hpp", kind, group=GROUP, clear=clear)
    core.module("framer", "ip/framer.hpp", "ip::Framer<64>")
    core.ram("ring", width=64, depth=layer.ring_depth)
    # The longest pass has 32 words, and the Drain claims them some 16 clocks after their taps.
    add_outlet(core, depth=128, slack=56)

    for register in (ip.LOAD_FILTERS, ip.HEIGHT, ip.WIDTH, ip.RELU):
        net.wire(core.setting(register), f"settings.{register.name}")
    net.wire("settings.refused", "shell.refusal.settings")
    net.wire("settings.length", "framer.length")
    net.wire("settings.loading", "filter_loader.loading")
    net.wire("settings.shape", "walker.shape")
    net.wire("settings.shape.row_words", "rows.row_words")
    net.wire("settings.shape.width", "drain.width")

    net.stream("shell.beats", "framer.beats")
    net.stream("framer.framed", "rows.beats")  # ready for all filters, as it is stopped then
    net.wire("framer.framed", "filter_loader.beats")
    net.wire("framer.wrong_length", "shell.problems.length")
    net.wire("filter_loader.has_filters", "settings.has_filters")
    net.wire("filter_loader.absorbed", "shell.absorbed")
    net.wire("filter_loader.out_of_range", "shell.problems.range")

    net.wire("rows.write", "ring.write")
    net.wire("rows.arrived", "walker.arrived")
    net.wire("walker.freed", "rows.freed")
    net.wire("walker.read", "ring.read")
    net.wire("walker.tap", "drain.tap")
    net.wire("ring.data", "drain.pixel")
    net.wire("drain.result", "outlet.result")
    net.wire("drain.claims", "outlet.claims")
    net.wire("outlet.room", "walker.room")
    net.stream("rows.verdicts", "outlet.verdicts")


def _add_array(core: Core, layer: Layer) -> None:
    net = core.net

    def module(name: str, header: str, kind: str, *unused: str) -> None:
        core.module(name, f"conv/{header}.hpp", f"conv::{kind}", restarts=False)
        net.tie_off(*(f"{name}.{pin}" for pin in unused))

    module("pixel_line", "pixel_line", "PixelLine", "narrow")
    net.wire("drain.word", "pixel_line.word")
    net.wire("drain.close_pixel_sums", "pixel_line.close")
    net.wire("pixel_line.sums", "drain.pixel_sums")
    for pair in range(-(-layer.tiles // TILES)):
        unused = "control", "narrow", "quarters"
        module(f"weight_line{pair}", "weight_line", "WeightLine<false>", *unused)
        for lane in range(LANES):
            core.ram(ram := f"weights{pair}_{lane}", width=128, depth=layer.weight_depth)
            net.wire(f"filter_loader.weights[{pair}][{lane}]", f"{ram}.write")
            net.wire("drain.weight_read", f"{ram}.read")
            net.wire(f"{ram}.data", f"weight_line{pair}.quarters[{lane}]")

    for number, (tile, lane) in enumerate(product(range(layer.tiles), range(LANES))):
        name, line, half = f"slice{tile}_{lane}", f"weight_line{tile // TILES}", tile % TILES
        kind, form = ("Lut", "first") if number < layer.lut_slices else ("Dsp", "staggered")
        module(name, "slice", f"{kind}Slice", "narrow")
        net.wire(f"pixel_line.{form}", f"{name}.operands.pixels")
        net.wire(f"{line}.{form}[{lane}][{half}]", f"{name}.operands.weights")
        net.wire("drain.close_slices", f"{name}.close")
        net.wire(f"drain.selects[{tile}]", f"{name}.select")
        net.wire(f"{name}.columns", f"scaler{lane}.columns[{tile}]")

    for lane in range(LANES):
        name, ram = f"scaler{lane}", f"scales{lane}"
        module(name, "scaler", f"Scaler<{layer.tiles}>", "gains", "other", "table_words")
        core.ram(ram, width=128, depth=_depth(layer.words))
        net.wire(f"filter_loader.scales[{lane}]", f"{ram}.write")
        net.wire("drain.scale_read", f"{ram}.read")
        net.wire(f"{ram}.data", f"{name}.scales")
        net.wire("settings.finish", f"{name}.finish")
        net.wire("drain.scalers", f"{name}.control")
        net.wire(f"{name}.result", f"drain.results[{lane}]")


def _wire(core: Core) -> None:
    layer = Layer(**core.parameters)
    settings = dict.fromkeys((ip.LOAD_FILTERS, ip.HEIGHT, ip.WIDTH, ip.RELU), 0)
    core.shell(in_bits=64, out_bits=64, settings=settings)
    _add_control(core, layer)
    _add_array(core, layer)


def _packets(parameters: Mapping[str, int]) -> str:
    layer = Layer(**parameters)
    channels, filters = LANES * layer.groups, LANES * layer.words
    return (
        f"A packet is an image: rows of pixels, each {channels} little-endian int16. Its result "
        f"has {filters} to a pixel. With `s` the exact cross-correlation plus the bias, each is "
        "`clip((s + (1 << shift >> 1)) >> shift, 0 if relu else -32768, 32767)`. The multipliers' "
        f"peak is {layer.peak_macs} MACs a clock.\n\n"
        "First write 1 to `load_filters`, send the filters as one packet of "
        f"{filters * (1 + layer.taps) * _WORD_BYTES:,} bytes, and write 0. That packet has no "
        f"result. Each of its {filters} filters is 8 bytes, with a signed bias within ±2^46 in the "
        "low 7 and a shift below 64 in the last, and then its weights as an image of "
        f"{layer.side}×{layer.side}. Spare channels and filters are zeros. Then write `height`, "
        f"{layer.least_size} to {MAX_HEIGHT:,}, and `width`, {layer.least_size} to "
        f"{layer.max_width:,}. `fulgurite.blocks.Conv2d` packs all of this.\n\n"
        f"A weight beyond {layer.weight_bits} signed bits sets the error `range`. After that, a "
        "wrong length of filters, or a reset, the block has no filters, and refuses images. An "
        "image of a wrong length gives a bad result of the right length."
    )


BLOCK = Block(
    summary="One convolution layer on 16-bit images, with bias, shift and ReLU.",
    parameters={
        "channels": Parameter(16, range(1, 1025), "of the input"),
        "filters": Parameter(16, range(1, 1025), "channels of the result"),
        "side": Parameter(3, range(1, 17), "of a square filter"),
        "stride": Parameter(1, range(1, 17), "down and across"),
        "padding": Parameter(1, range(16), "zeros on each side, fewer than `side`"),
        "max_width": Parameter(64, range(1, 4097), "of an image"),
        "weight_bits": Parameter(8, (4, 8, 16), "of a signed weight"),
        "tiles": Parameter(
            1, range(1, 9), "each is 4 slices, and applies 64 / `weight_bits` filters at once"
        ),
        "lut_slices": Parameter(
            0, range(33), f"slices that multiply in LUTs; each other has {_SLICE_DSPS} DSP blocks"
        ),
    },
    wire=_wire,
    packets=_packets,
    checks="fulgurite.verify.blocks.conv2d:CHECKS",
)
