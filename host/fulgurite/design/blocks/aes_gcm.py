"""The block `aes-gcm`; hls/ip/gcm_ports.hpp draws it."""

from collections.abc import Mapping

from ...layouts import ip
from ..block import Block, Core, Parameter
from ..netlist import Netlist
from ._aes import STAGES, add_cipher

_ITEM_DEPTH = 32
_SPARE_BEATS = 32  # in the store: a header, a tag, and the Sealer's spare places

_PACKETS = """\
| bytes | part of a packet |
|---|---|
| 12 | the nonce |
| 2 | the associated data's length, little-endian |
| 2 | a status and a zero; both are ignored on the way in |
| a multiple of 16 | the associated data, filled up with bytes that are ignored and leave as zeros |
| 0 or more | the text |
| 16 | the tag, which encryption adds and decryption removes |

So the result of encryption is a packet to decrypt. Associated data, as filled up, and text have \
at most {longest_bytes:,} bytes together. A key has 16, 24 or 32 bytes. Never encrypt twice with \
one key and nonce: the block does not check that.

No byte of a result leaves before its tag is known. If the tag or the length is wrong, the result \
is only the first 16 bytes, marked as bad. Its status, otherwise zero, then has the bit that \
`errors` got."""


def _forwards_only(net: Netlist, ring: list[str]) -> None:
    """Cuts a token's direction and role, so that synthesis drops the inverse cipher and tweaks."""
    links = [wire for wire in net.wires if wire.sink in (f"{stage}.previous" for stage in ring)]
    for link in links:
        net.wires.remove(link)
        net.tie_off(link.sink)
        for pin in ("live", "rounds", "state"):
            net.wire(f"{link.source}.{pin}", f"{link.sink}.{pin}")


def _wire_cipher(core: Core) -> None:
    net = core.net
    _forwards_only(net, add_cipher(core, key_slots=1))
    net.wire("keys.missing", "shell.refusal.key")
    net.tie_off("aes_keys.job", "aes_collector.mask")  # which makes the mode ECB
    net.wire("aes_feeder.start", "aes_keys.start")
    net.wire("aes_keys.write", "aes_feeder.key")
    net.wire("aes_keys.load[0]", "aes_feeder.load")
    net.wire("aes_keys.data_ready", "aes_feeder.data_ready")
    net.wire("aes_keys.ending", "aes_collector.ending")
    net.wire("aes_collector.advance", "aes_feeder.advance")
    net.stream("aes_collector.lines", "mixer.keystream")


def _wire(core: Core) -> None:
    net, beats = core.net, core.parameters["longest_bytes"] // 16
    depth = 1 << (beats + _SPARE_BEATS - 1).bit_length()
    core.shell(in_bits=128, out_bits=128, settings={ip.DIRECTION: 0})
    core.module("aes_feeder", "ip/gcm_parser.hpp", f"ip::gcm::Parser<{beats}>")
    core.module("mixer", "ip/gcm_mixer.hpp", "ip::gcm::Mixer")
    core.module("ghash", "aes/ghash.hpp", "aes::Ghash")
    core.module("sealer", "ip/gcm_sealer.hpp", f"ip::gcm::Sealer<{depth}>")
    core.module("releaser", "ip/gcm_releaser.hpp", f"ip::gcm::Releaser<{depth}>")
    core.ram("items", width=192, depth=_ITEM_DEPTH)
    core.ram("store", width=128, depth=depth)
    _wire_cipher(core)

    directed = ("aes_feeder", "mixer", "sealer")
    net.wire(core.setting(ip.DIRECTION), *(f"{name}.direction" for name in directed))
    net.stream("shell.beats", "aes_feeder.beats")
    net.stream("releaser.results", "shell.results")
    for source, sink in {
        "aes_feeder.bad_direction": "shell.refusal.settings",
        "aes_feeder.item": "mixer.item",
        "mixer.read": "items.read",
        "mixer.write": "items.write",
        "items.data": "mixer.queued",
        "mixer.hash_key": "ghash.key",
        "mixer.hashed": "ghash.block",
        "mixer.first": "ghash.first",
        "ghash.ready": "mixer.hash_ready",
        "ghash.sum": "sealer.sum",
        "mixer.mixed": "sealer.mixed",
        "sealer.room": "mixer.room",
        "sealer.problems": "shell.problems",
        "sealer.write": "store.write",
        "sealer.release": "releaser.release",
        "releaser.read": "store.read",
        "store.data": "releaser.stored",
        "releaser.read.address": "sealer.read_at",
        "releaser.crowded": "sealer.crowded",
    }.items():
        net.wire(source, sink)


def _packets(parameters: Mapping[str, int]) -> str:
    return _PACKETS.format(**parameters)


BLOCK = Block(
    summary="AES-GCM (SP 800-38D) of packets, in both directions, with 96-bit nonces.",
    parameters={
        "aes_stages": STAGES,
        "longest_bytes": Parameter(
            9216, range(16, 2**18 + 1, 16), "of a packet's associated data and text"
        ),
    },
    wire=_wire,
    packets=_packets,
    checks="fulgurite.verify.blocks.aes_gcm:CHECKS",
)
