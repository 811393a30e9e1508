"""The AES engine's modules and wiring; hls/aes/config.hpp draws them."""

from ...layouts.aes import Ctr, Ecb, Gcm, Round, Xex, Xts
from ..engine import ClockCheck, Cost, Engine
from ..netlist import Netlist
from ..socket import CLEAR, Parameters, Socket

_ROUNDS = (1, 10, 12, 14)  # by aes::KeySize
MAX_ROUNDS = max(_ROUNDS)
MASK_DEPTH = 16
_ENTRY_DEPTH = 32


def _wire(socket: Socket) -> None:
    stages = socket.parameters["aes_stages"]
    if not 1 <= stages <= MAX_ROUNDS:
        raise ValueError(f"aes_stages must be 1 (rolled) to {MAX_ROUNDS} (pipelined), not {stages}")
    if (gcm := socket.parameters.get("aes_gcm", 0)) not in (0, 1):
        raise ValueError(f"aes_gcm must be 0 or 1, not {gcm}")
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
    wire_control(socket.net)
    wire_data(socket.net)
    wire_ring(socket.net, ring)
    if gcm:
        _add_gcm(socket)
    else:
        socket.cipher("aes_feeder.lines", "aes_collector.lines")


def _add_gcm(socket: Socket) -> None:
    """hls/aes/gcm_ports.hpp draws it."""
    net = socket.net
    for name, header, cpp_type in (
        ("aes_decoder", "gcm_decoder", "GcmDecoder"),
        ("aes_feeder", "gcm_framer", "GcmFeeder"),
        ("aes_collector", "gcm_sealer", "GcmCollector"),
    ):
        net.wrap(name, f"aes/{header}.hpp", f"aes::{cpp_type}", member="ring", clear=CLEAR)
    socket.module("aes_ghash", "ghash.hpp", "aes::Ghash")
    socket.ram("aes_entries", width=192, depth=_ENTRY_DEPTH)

    socket.fault("aes_feeder.fault")
    socket.cipher("aes_feeder.ring.lines", "aes_collector.ring.lines")
    net.wire("aes_decoder.gcm", "aes_feeder.gcm")
    net.wire("aes_decoder.gcm.chosen", "aes_collector.chosen")
    net.wire("aes_feeder.entry", "aes_entries.write")
    net.wire("aes_collector.entry_read", "aes_entries.read")
    net.wire("aes_entries.data", "aes_collector.entry")
    for pin in ("key", "block", "first"):
        net.wire(f"aes_collector.hash.{pin}", f"aes_ghash.{pin}")
    net.wire("aes_ghash.ready", "aes_collector.hash.ready")
    net.wire("aes_ghash.sum", "aes_collector.hash.sum", "aes_feeder.pre_counter.data")
    net.wire("aes_collector.has_pre_counter", "aes_feeder.pre_counter.valid")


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


def _cost(parameters: Parameters) -> Cost:
    return Cost(lut=4300 + 1150 * parameters["aes_stages"] + 5250 * parameters.get("aes_gcm", 0))


ENGINE = Engine(
    wire=_wire,
    parameters={"aes_stages": 4},
    cost=_cost,
    commands=(Ecb, Ctr, Xts, Xex, Round),
    options={"aes_gcm": (Gcm,)},
    driver="fulgurite.drivers.aes:AesDriver",
    checks="fulgurite.verify.engines.aes:CHECKS",
    benchmarks="fulgurite.benchmarks.aes:BENCHMARKS",
    # One stage has the widest choice of round keys, and both the way into the ring and out of it.
    clock_checks=(ClockCheck("aes", "aes", {"aes_stages": 1}),),
)
