"""The Keccak engine's modules and wiring; hls/keccak/config.hpp draws them."""

from itertools import pairwise

from ...layouts.keccak import Batch, Crypt, Kmac, Open, OpenMasked, Seal, Sponge, Unmask
from ..engine import ClockCheck, Cost, Engine
from ..netlist import Netlist
from ..socket import CLEAR, Parameters, Socket

_ROUNDS = ("keccak_rounds_400", "keccak_rounds_1600")
_MOST_ROUNDS = 4
_IDLE = "keccak_decoder.idle"
_UNUSED = "keccak_decoder.unused"


def _wire(socket: Socket) -> None:
    for name in _ROUNDS:
        if not 1 <= (rounds := socket.parameters[name]) <= _MOST_ROUNDS:
            raise ValueError(f"{name} must be 1 to {_MOST_ROUNDS} rounds a clock, not {rounds}")
    net, (narrow_rounds, wide_rounds) = socket.net, map(socket.parameters.get, _ROUNDS)

    def module(name: str, header: str, cpp_type: str, clear: str) -> None:
        socket.module(name, f"{header}.hpp", f"keccak::{cpp_type}", clear)

    module("keccak_decoder", "decoder", "Decoder", CLEAR)
    for name in ("fetcher", "sequencer", "planner", "packer"):
        module(f"keccak_{name}", name, name.capitalize(), _IDLE)
    config = f"keccak::Config<{narrow_rounds}, {wide_rounds}>"
    module("keccak_cutter", "cutter", f"Cutter<{config}>", _IDLE)
    narrow, wide = f"Core<16, {narrow_rounds}>", f"Core<64, {wide_rounds}>"
    cores = {"keccak_stream": narrow, "keccak_narrow": narrow, "keccak_wide": wide}
    for name, cpp_type in cores.items():
        module(name, "core", cpp_type, _UNUSED)

    socket.commands("keccak_decoder.command")
    socket.done("keccak_decoder.done")
    socket.fault("keccak_decoder.fault")
    net.wire(socket.key("keccak_decoder.slot"), "keccak_decoder.key")
    socket.dma_channel(clear=_IDLE)
    _wire_control(net)
    _wire_channel(net)
    for source, sink in pairwise(["keccak_cutter", *cores, "keccak_packer"]):
        net.wire(f"{source}.piece", f"{sink}.piece")
    net.wire("keccak_packer.held", "keccak_cutter.held")


def _wire_control(net: Netlist) -> None:
    net.wire("keccak_decoder.job", "keccak_sequencer.job")
    net.wire("keccak_decoder.operands", "keccak_cutter.operands")
    net.stream("keccak_sequencer.phase", "keccak_planner.phase")
    net.stream("keccak_planner.cut", "keccak_cutter.cut")
    net.wire("keccak_packer.reported", "keccak_sequencer.reported")
    net.wire("keccak_packer.reported", "keccak_decoder.reported")
    net.wire("keccak_packer.forged", "keccak_decoder.forged")
    net.wire("keccak_sequencer.finished", "keccak_decoder.finished")


def _wire_channel(net: Netlist) -> None:
    net.wire("keccak_decoder.transfers", "keccak_fetcher.transfers")
    net.wire("keccak_fetcher.read", "keccak_reader.command")
    net.wire("keccak_fetcher.write", "keccak_writer.command")
    net.stream("keccak_reader.plain", "keccak_cutter.lines")
    net.wire("keccak_reader.plain.valid", "keccak_fetcher.line_valid")
    net.wire("keccak_cutter.lines_ready", "keccak_fetcher.line_ready")
    net.wire("keccak_packer.lines", "keccak_writer.plain")
    net.wire("keccak_packer.lines.valid", "keccak_fetcher.line_made")
    net.wire("keccak_writer.buffer_read.enable", "keccak_fetcher.line_sent")
    net.wire("keccak_fetcher.room", "keccak_cutter.room")
    net.wire("keccak_writer.done", "keccak_decoder.written")


def _cost(parameters: Parameters) -> Cost:
    narrow_rounds, wide_rounds = (parameters[name] for name in _ROUNDS)
    return Cost(lut=4400 + 2200 * narrow_rounds + 5300 * wide_rounds, dsp=1)


ENGINE = Engine(
    wire=_wire,
    parameters={"keccak_rounds_400": 2, "keccak_rounds_1600": 1},
    cost=_cost,
    commands=(Sponge, Seal, Open, Crypt, Batch, OpenMasked, Unmask, Kmac),
    driver="fulgurite.drivers.keccak:KeccakDriver",
    checks="fulgurite.verify.engines.keccak:CHECKS",
    benchmarks="fulgurite.benchmarks.keccak:BENCHMARKS",
    # The longest path is the rounds of f[400]. All three cores together congest the ECP5.
    clock_checks=(
        ClockCheck("keccak, one f[400] core", "keccak", {"keccak_rounds_1600": 1}, "keccak_narrow"),
    ),
)
