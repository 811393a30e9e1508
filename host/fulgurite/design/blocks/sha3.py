"""The block `sha3`; hls/ip/sha3.hpp draws it."""

from collections.abc import Mapping

from ..block import Block, Core, Parameter


def _wire(core: Core) -> None:
    bits = core.parameters["digest_bits"]
    core.shell(in_bits=64, out_bits=64, settings={})
    core.module("padder", "ip/sha3.hpp", f"ip::sha3::Padder<{bits}>", restarts=False)
    core.module("sponge", "ip/sha3.hpp", f"ip::sha3::Sponge<{bits}>", restarts=False)
    core.net.stream("shell.beats", "padder.beats")
    core.net.stream("padder.blocks", "sponge.blocks")
    core.net.stream("sponge.results", "shell.results")


def _packets(parameters: Mapping[str, int]) -> str:
    bits = parameters["digest_bits"]
    return (
        f"A packet is a message of any length, and its result is the {bits // 8} bytes of its "
        f"SHA3-{bits} digest. The empty message is one beat with TLAST and a TKEEP of zero. "
        "No register has to be written."
    )


BLOCK = Block(
    summary="SHA-3 digests of messages of any length.",
    parameters={"digest_bits": Parameter(256, (224, 256, 384, 512), "which SHA-3")},
    wire=_wire,
    packets=_packets,
    checks="fulgurite.verify.blocks.sha3:CHECKS",
)
