"""How much may be clipped, and more room for an image whose values need it.

Room is made by a power of two for a whole family of maps. The weights then stay as calibration
rounded them, and only gains and tables change.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from .channels import families, scaled_maps
from .scales import Scales
from .steps import Map, Maximum, Weighted
from .trace import Trace

Room = frozenset[tuple[str, int]]  # by family: the bits by which its steps are coarser

BITS_A_TRY = {16: 2, 8: 1}
_MOST_BITS = {16: 8, 8: 2}  # which leave calibration's largest value 32 and 64 steps
_RARE = 256  # at 8 bits, one value in so many may be clipped


def allowances(trace: Trace, bits: int) -> dict[Map, int]:
    """The values of each map that may be clipped. None of those that reach the host may be."""
    strict = set(trace.tail.maps)
    for step in reversed(trace.steps):
        if step.output in strict and not (isinstance(step, Weighted) and not step.copies):
            strict.update(step.inputs)
    maps = *(feed.map for feed in trace.feeds), *(step.output for step in trace.steps)
    return {each: 0 if bits == 16 or each in strict else each.size // _RARE for each in maps}


def reaches_padding(pool: Maximum, scales: Scales) -> bool:
    """Whether its source can hold values below the padding that is left out."""
    assert pool.skipped
    return bool(scales.of[pool.window.source].reach(scales.bits).min() < pool.skipped.value)


class Headroom:
    """Of one trace."""

    def __init__(self, trace: Trace, base: Scales, weight_bits: Mapping[str, int]) -> None:
        self._trace, self._base, self._weight_bits = trace, base, weight_bits
        self._of_map = families(trace)
        self._family = {key: self._of_map[each] for key, each in scaled_maps(trace).items()}
        self._family |= {step.inner_key: step.inner_key for step in base.curves}

    def scales(self, room: Room) -> Scales:
        bits = dict(room)
        grids = {
            key: grid._replace(step=grid.step * 2.0 ** bits.get(self._family.get(key, key), 0))
            for key, grid in self._base.grids.items()
        }
        return Scales(self._trace, grids, self._base.bits, self._weight_bits)

    def widened(self, room: Room, keys: Iterable[str], more: int, what: str) -> Room:
        """With what else must grow, since the engine's gains are limited."""
        bits, most = dict(room), _MOST_BITS[self._base.bits]
        asked = {self._family[key] for key in keys}
        bits |= {family: bits.get(family, 0) + more for family in asked}
        while max(bits[family] for family in asked) <= most and max(bits.values()) <= 3 * most:
            scales = self.scales(room := frozenset(bits.items()))
            if any(reaches_padding(pool, scales) for pool in self._trace.unpadded):
                break
            for key, family in self._family.items():
                if key in scales.grids:
                    ratio = (scales.grids[key].step / self._base.grids[key].step).max()
                    bits[family] = max(bits.get(family, 0), int(np.ceil(np.log2(ratio))))
            bits = {family: count for family, count in bits.items() if count}
            if frozenset(bits.items()) == room:
                return room
        raise ValueError(
            f"{what} has values too far beyond those of calibration, and would be clipped:"
            " calibrate on inputs like these too"
        )
