"""Polynomials for the block `ntt`, with results in exact integers."""

from collections.abc import Mapping
from random import Random

import numpy as np

from ...drivers.ntt.primes import smallest_root
from ...layouts import ip
from .. import oracles
from . import BlockChecks, Rate
from .script import REFUSED, Script

_SMALL = 65_537
_LARGE = {30: 1073479681, 60: 1152921504606584833}  # all three are 1 modulo 2^16
_BATCH = 8


class _Traffic:
    def __init__(self, parameters: Mapping[str, int], dice: Random) -> None:
        self.script, self._dice = Script(), dice
        self.degree, self.large = parameters["degree"], _LARGE[parameters["word_bits"]]
        self.dtype = np.dtype("<u4" if parameters["word_bits"] == 30 else "<u8")

    def choose(self, q: int, *, inverse: bool = False, power: int = 1) -> None:
        self._q, self._inverse = q, inverse
        self._root = pow(smallest_root(q, self.degree), power, q)
        self.script.write(ip.MODULUS, q)
        self.script.write(ip.ROOT, self._root)
        self.script.write(ip.INVERSE, int(inverse))

    def polynomial(self) -> tuple[bytes, bytes]:
        """A packet and its result."""
        q, dice = self._q, self._dice
        a = [
            dice.choice((0, q - 1)) if i % 7 == 3 else dice.randrange(q) for i in range(self.degree)
        ]
        before, after = (
            np.array(side, self.dtype).tobytes()
            for side in (a, oracles.remainders(a, q, self._root))
        )
        return (after, before) if self._inverse else (before, after)

    def exchange(self, count: int = 1) -> None:
        for _ in range(count):
            self.script.exchange(*self.polynomial())


def _script(parameters: Mapping[str, int], dice: Random) -> Script:
    traffic = _Traffic(parameters, dice)
    script = traffic.script

    script.note("no prime, one that is not 1 modulo 2N, and a root that is too large")
    for q, root in ((0, 0), (_SMALL + traffic.degree, 3), (_SMALL, _SMALL)):
        script.write(ip.MODULUS, q)
        script.write(ip.ROOT, root)
        script.spoil(bytes(32), REFUSED)
        script.errors("settings")

    script.note("polynomials with no gap between them, among a short and a long one")
    traffic.choose(traffic.large)
    packet, result = traffic.polynomial()
    script.spoil(packet[:20])
    traffic.exchange()
    script.spoil(packet + bytes(17), result)
    traffic.exchange()
    script.errors("length")

    script.note("a root of too low an order")
    traffic.choose(_SMALL, power=2)
    script.spoil(bytes(len(packet)))
    script.errors("settings")

    script.note("a reset in mid-packet")
    script.reset_during(packet, beats=len(packet) // 32)
    script.note("the inverse, with another root, after a coefficient that equals the prime")
    traffic.choose(q := dice.choice((_SMALL, traffic.large)), inverse=True, power=3)
    packet, _ = traffic.polynomial()
    script.spoil(packet[: -traffic.dtype.itemsize] + np.array(q, traffic.dtype).tobytes())
    traffic.exchange()
    script.errors("range")
    return script


def _rates(parameters: Mapping[str, int], dice: Random) -> list[Rate]:
    traffic = _Traffic(parameters, dice)
    degree, units = traffic.degree, parameters["units"]
    traffic.choose(traffic.large)
    traffic.script.start_timing()
    traffic.exchange(_BATCH)
    limit = degree * (degree.bit_length() - 1) / 2 / units
    title = f"{_BATCH} polynomials, N = {degree}, {units} units, making the twiddles included"
    unit = "% of a butterfly a cycle a unit"
    return [Rate(title, traffic.script, 100 * _BATCH * limit, unit, at_least=85)]


CHECKS = BlockChecks(script=_script, rates=_rates)
