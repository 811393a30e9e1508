"""Messages for the block `sha3`, with digests from `hashlib`."""

import hashlib
from collections.abc import Mapping
from random import Random

from ...layouts import ip
from . import BlockChecks, Rate
from .script import Script


def _digest(parameters: Mapping[str, int], message: bytes) -> bytes:
    return hashlib.new(f"sha3_{parameters['digest_bits']}", message).digest()


def _script(parameters: Mapping[str, int], dice: Random) -> Script:
    script, rate = Script(), 200 - parameters["digest_bits"] // 4

    def exchange(*lengths: int) -> None:
        for message in map(dice.randbytes, lengths):
            script.exchange(message, _digest(parameters, message))

    script.note("messages that end around a beat and around a block")
    exchange(0, 1, 7, 8, 9, rate - 8, rate - 1, rate, rate + 1, 2 * rate, dice.randrange(4 * rate))
    script.note("a message whose last beat is empty")
    message = dice.randbytes(rate)
    script.exchange([*message, None], _digest(parameters, message))
    script.errors()
    script.read(ip.PACKETS, 12)

    script.note("a byte missing in mid-packet")
    script.spoil([*message[:3], None, *message[4:]])
    exchange(20)
    script.errors("keep")
    script.read(ip.BAD_PACKETS, 1)

    script.note("a reset in mid-packet")
    script.reset_during(dice.randbytes(3 * rate), beats=rate // 8 + 5)
    exchange(rate + 20)
    script.errors()
    return script


def _rates(parameters: Mapping[str, int], dice: Random) -> list[Rate]:
    rates = []
    for title, length, count, target in (("4 KiB", 4096, 4, 5), ("64-byte", 64, 16, None)):
        script = Script()
        script.start_timing()
        for message in map(dice.randbytes, count * [length]):
            script.exchange(message, _digest(parameters, message))
        work = f"SHA3-{parameters['digest_bits']}, {count} × {title} messages"
        rates.append(Rate(work, script, count * length, "bytes a cycle", target))
    return rates


CHECKS = BlockChecks(script=_script, rates=_rates)
