"""The AES engine's modules and wiring; hls/aes/config.hpp draws them."""

from ...layouts.aes import Ctr, Ecb, Round, Xex, Xts
from ..engine import ClockCheck, Cost, Engine
from ..netlist import Netlist
from ..socket import Socket

_ROUNDS = (1, 10, 12, 14)  # by aes::KeySize
MAX_ROUNDS = max(_ROUNDS)
MASK_DEPTH = 16


def _wire(socket: Socket) -> None:
    stages = socket.parameters["aes_stages"]
    if not 1 <= stages <= MAX_ROUNDS:
        raise ValueError(f"aes_stages must be 1 (rolled) to {MAX_ROUNDS} (pipelined), not {stages}")
    socket.module("aes_decoder", "decoder.hpp", "aes::Decoder")
    socket.module("aes_keys", "key_expander.hpp", "aes::KeyExpander")
    socket.module("aes_feeder", "feeder.hpp", "aes::Feeder")
    socket.module("aes_collector", "collector.hpp", "aes::Collector")
    socket.ram("aes_masks", width=128, depth=MASK_DEPTH)
    ring = [f"aes_stage{index}" for index in range(stages)]
    for stage in ring:
        socket.module(stage, "stage.hpp", f"aes::Stage<aes::Config<{stages}>>")

    socket.commands("aes_decoder.command")
    socket.fault("aes_decoder.fault")
    socket.fault("aes_keys.fault")
    socket.net.wire(socket.key("aes_keys.slot"), "aes_keys.key")
    socket.cipher("aes_feeder.lines", "aes_collector.lines")
    wire_control(socket.net)
    wire_data(socket.net)
    wire_ring(socket.net, ring)


def wire_control(net: Netlist) -> None:
    for pin in ("start", "job"):
        net.wire(f"aes_decoder.{pin}", f"aes_keys.{pin}", f"aes_feeder.{pin}")
    net.wire("aes_keys.write", "aes_feeder.key")
    net.wire("aes_keys.load[0]", "aes_feeder.load")
    for pin in ("tweaks_ready", "data_ready"):
        net.wire(f"aes_keys.{pin}", f"aes_feeder.{pin}")
    net.wire("aes_keys.ending", "aes_collector.ending")


def wire_data(net: Netlist) -> None:
    for pin in ("advance", "tweak", "stolen"):
        net.wire(f"aes_collector.{pin}", f"aes_feeder.{pin}")
    net.wire("aes_feeder.mask", "aes_masks.write")
    net.wire("aes_collector.mask_read", "aes_masks.read")
    net.wire("aes_masks.data", "aes_collector.mask")


def wire_ring(net: Netlist, ring: list[str]) -> None:
    net.wire("aes_feeder.token", f"{ring[0]}.fresh")
    net.wire(f"{ring[-1]}.token.live", "aes_feeder.lapping")
    for index, stage in enumerate(ring):
        net.wire(f"{ring[index - 1]}.token", f"{stage}.previous")
        net.wire("aes_collector.advance", f"{stage}.advance")
        net.wire("aes_keys.write", f"{stage}.key")
        net.tie_off(f"{stage}.fresh", f"{stage}.ending", f"{stage}.load")  # if left over

    for behind in range(MAX_ROUNDS):
        lap, index = divmod(behind, len(ring))
        net.wire(f"aes_keys.load[{behind + 1}]", f"{ring[index]}.load[{lap}]")

    exits = [ring[(rounds - 1) % len(ring)] for rounds in _ROUNDS]
    for size, stage in enumerate(exits):
        net.wire(f"{stage}.token", f"aes_collector.exits[{size}]")
    net.wire("aes_keys.ending", *(f"{stage}.ending" for stage in dict.fromkeys(exits)))


ENGINE = Engine(
    wire=_wire,
    parameters={"aes_stages": 4},
    cost=lambda parameters: Cost(lut=4300 + 1150 * parameters["aes_stages"]),
    commands=(Ecb, Ctr, Xts, Xex, Round),
    driver="fulgurite.drivers.aes:AesDriver",
    checks="fulgurite.verify.engines.aes:CHECKS",
    benchmarks="fulgurite.benchmarks.aes:BENCHMARKS",
    # One stage has the widest choice of round keys, and both the way into the ring and out of it.
    clock_checks=(ClockCheck("aes", "aes", {"aes_stages": 1}),),
)
