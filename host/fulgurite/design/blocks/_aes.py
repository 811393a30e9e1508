"""What `aes-xts` and `aes-gcm` share: their key, and the AES engine's ring of stages."""

from ...layouts import ip
from ..block import Core, Parameter
from ..engines.aes import MAX_ROUNDS, wire_ring

STAGES = Parameter(
    MAX_ROUNDS, range(1, MAX_ROUNDS + 1), "rounds a clock; a beat takes rounds / stages clocks"
)


def add_cipher(core: Core, key_slots: int) -> list[str]:
    """All of the engine but `aes_feeder`. Returns the names of the stages."""
    stages, net = core.parameters["aes_stages"], core.net
    core.registers += [ip.KEY_DATA, ip.KEY_COMMIT]
    core.module("keys", "ip/aes_keys.hpp", f"ip::AesKeys<{key_slots}>", restarts=False)
    core.module("aes_keys", "aes/key_expander.hpp", "aes::KeyExpander")
    core.module("aes_collector", "aes/collector.hpp", "aes::Collector")
    ring = [f"aes_stage{index}" for index in range(stages)]
    for stage in ring:
        core.module(stage, "aes/stage.hpp", f"aes::Stage<aes::Config<{stages}>>")

    net.wire("shell.write", "keys.write")
    net.wire("shell.restart", "keys.restart")
    net.wire("aes_keys.slot", "keys.slot")
    net.wire("keys.key", "aes_keys.key")
    wire_ring(net, ring)
    if stages == MAX_ROUNDS:  # no block goes round twice, which synthesis cannot know
        lap = (f"{ring[0]}.previous", "aes_feeder.lapping")
        net.wires = [wire for wire in net.wires if wire.sink not in lap]
        net.tie_off(*lap)
    return ring
