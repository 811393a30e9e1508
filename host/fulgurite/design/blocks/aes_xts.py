"""The block `aes-xts`; hls/ip/xts.hpp draws it."""

from collections.abc import Mapping

from ...layouts import ip
from ..block import Block, Core
from ..engines.aes import MASK_DEPTH, wire_control, wire_data
from ._aes import STAGES, add_cipher

_SETTINGS = {
    ip.DIRECTION: 0,
    ip.SECTOR_BYTES: ip.SECTOR_BYTES_BYTES,
    ip.PACKET_SECTORS: ip.PACKET_SECTORS_SECTORS,
    ip.SECTOR_STEP: ip.SECTOR_STEP_STEP,
    ip.FIRST_SECTOR: 0,
}

_PACKETS = """\
A packet is one sector, or `packet_sectors` of them, and its result has the same length. A sector \
that is not whole beats ends with ciphertext stealing. Sectors are numbered from `first_sector` \
on, in steps of `sector_step`, and every write to a setting or to `key_commit` starts the \
numbering again. A key has 32 or 64 bytes: the data's half, then the tweak's. One whose halves are \
equal only decrypts.

A short packet is filled up with zeros and a long one is cut. Its result is marked as bad, and it \
uses up its numbers, so the next packet is right."""


def _wire(core: Core) -> None:
    net = core.net
    core.shell(in_bits=128, out_bits=128, settings=_SETTINGS)
    core.module("framer", "ip/framer.hpp", "ip::Framer<128>")
    core.module("aes_decoder", "ip/xts.hpp", "ip::xts::Sectors")
    core.module("aes_feeder", "aes/feeder.hpp", "aes::Feeder")
    core.ram("aes_masks", width=128, depth=MASK_DEPTH)
    add_cipher(core, key_slots=2)
    wire_control(net)
    wire_data(net)

    for register in _SETTINGS:
        for index in range(register.count):
            element = f"[{index}]" * (register.count > 1)
            net.wire(core.setting(register, index), f"aes_decoder.{register.name}{element}")
    net.wire("keys.missing", "aes_decoder.no_key")
    net.wire("keys.twins", "aes_decoder.twin_keys")
    net.wire("aes_decoder.refusal", "shell.refusal")

    net.wire("aes_decoder.length", "framer.length")
    net.wire("framer.wrong_length", "shell.problems.length")
    net.stream("shell.beats", "framer.beats")
    net.wire("framer.framed", "aes_decoder.framed")
    net.wire("framer.framed.valid", "aes_feeder.lines.valid")
    net.wire("framer.framed.data.data", "aes_feeder.lines.data")
    net.wire("aes_feeder.lines_ready", "framer.framed_ready", "aes_decoder.framed_ready")

    net.wire("aes_collector.lines.valid", "shell.results.valid", "aes_decoder.result_valid")
    net.wire("aes_collector.lines.data", "shell.results.data.data")
    net.wire("shell.results_ready", "aes_collector.lines_ready", "aes_decoder.result_ready")
    for pin in ("keep", "last", "bad"):
        net.wire(f"aes_decoder.{pin}", f"shell.results.data.{pin}")


def _packets(_parameters: Mapping[str, int]) -> str:
    return _PACKETS


BLOCK = Block(
    summary="XTS-AES-128 and XTS-AES-256 (IEEE 1619) of sectors, in both directions.",
    parameters={"aes_stages": STAGES},
    wire=_wire,
    packets=_packets,
    checks="fulgurite.verify.blocks.aes_xts:CHECKS",
)
