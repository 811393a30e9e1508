"""The sampler's modules and wiring; hls/ckks/ports.hpp draws them. The NTT engine does the rest."""

from ...layouts.ckks import Digest, Expand, Sample
from ...layouts.ntt import Sweep
from ..engine import Cost, Engine
from ..socket import CLEAR, Socket
from .ntt import Size

NOISE_AREAS = 2  # in the scratchpad, each with a byte for every coefficient


def _wire(socket: Socket) -> None:
    net, size = socket.net, Size.of(socket.parameters)
    if socket.parameters["scratchpad_kib"] < (least := NOISE_AREAS * size.max_degree // 1024):
        raise ValueError(
            f"a max_degree of {size.max_degree} needs a scratchpad_kib of {least} or more"
        )

    def module(name: str, arguments: str = "", clear: str = CLEAR) -> None:
        socket.module(f"ckks_{name}", f"{name}.hpp", f"ckks::{name.capitalize()}{arguments}", clear)

    module("decoder", f"<{size.max_degree}>")
    module("seeder", clear="ckks_decoder.no_seeder")
    module("core", clear="ckks_decoder.no_core")
    module("sampler", f"<{size.max_degree}>", "ckks_decoder.no_sampler")
    module("expander", f"<{size.word_bits}, {size.slot_bits}>")
    module("hasher")

    socket.commands("ckks_decoder.command", "ckks_expander.command", "ckks_hasher.command")
    socket.done("ckks_decoder.done")
    socket.fault("ckks_decoder.fault")
    net.wire("ckks_core.word", "ckks_sampler.word", "ckks_expander.word", "ckks_hasher.word")
    for wire_part in (_wire_seeder, _wire_sampler, _wire_expander, _wire_hasher):
        wire_part(socket)


def _wire_seeder(socket: Socket) -> None:
    net, key = socket.net, socket.key("ckks_decoder.slot")
    net.wire(f"{key}.kind", "ckks_decoder.key_kind")
    net.wire(f"{key}.bytes", "ckks_seeder.seed")
    for pin in ("label", "uniform"):
        net.wire(f"ckks_decoder.{pin}", f"ckks_seeder.{pin}")
    net.stream("ckks_seeder.step", "ckks_core.seeded")


def _wire_sampler(socket: Socket) -> None:
    net = socket.net
    for pin in ("log_degree", "area"):
        net.wire(f"ckks_decoder.{pin}", f"ckks_sampler.{pin}")
    net.wire("ckks_sampler.word_ready", "ckks_core.sampler_ready")
    net.wire("ckks_sampler.done", "ckks_decoder.sampled")
    socket.scratchpad_write("ckks_sampler.write")


def _wire_expander(socket: Socket) -> None:
    net = socket.net
    net.wire("ckks_expander.word_ready", "ckks_core.expander_ready")
    net.wire("ckks_expander.expanding", "ckks_decoder.expanding")
    net.wire("ckks_expander.page", "ckks_seeder.page")
    socket.intercept(Sweep, "ckks_expander.read", "ckks_expander.lines")


def _wire_hasher(socket: Socket) -> None:
    socket.net.wire("ckks_hasher.step", "ckks_core.hashed")
    socket.net.wire("ckks_hasher.done", "ckks_decoder.hashed")
    socket.fault("ckks_hasher.fault")
    socket.scratchpad_read("ckks_hasher.read", "ckks_hasher.fetched")
    socket.scratchpad_write("ckks_hasher.write")


ENGINE = Engine(
    wire=_wire,
    needs=("ntt",),
    cost=lambda _: Cost(lut=4700),
    commands=(Sample, Expand, Digest),
    driver="fulgurite.drivers.ckks:CkksDriver",
    stand_ins={"keccak": "fulgurite.drivers.ckks.sha3:Sha3Driver"},
    checks="fulgurite.verify.engines.ckks:CHECKS",
    benchmarks="fulgurite.benchmarks.ckks:BENCHMARKS",
)
