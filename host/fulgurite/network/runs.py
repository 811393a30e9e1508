"""Cuts one axis of a resampling into the fewest sliding windows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..drivers.conv.layers import Axis
from .graph import Array

_LONGEST_PERIOD = 64

Taps = tuple[float, ...] | None  # None copies one pixel


class Run(NamedTuple):
    axis: Axis
    weights: Taps = None

    def stencil(self, across: "Run") -> Array:
        return np.outer(self.weights or [1], across.weights or [1])


def runs_of(firsts: Array, weights: Sequence[Taps] | None = None) -> list[Run]:
    """Output i takes `weights[i]` times the pixels from `firsts[i]` on."""
    starts, taps = firsts.tolist(), weights or [None] * len(firsts)
    best = [*_in_phases(starts, taps, 1)]
    for period in range(2, _LONGEST_PERIOD + 1):
        if period < len(best):
            best = min(best, [*_in_phases(starts, taps, period)], key=len)
    return best


def _in_phases(firsts: list[int], taps: Sequence[Taps], period: int) -> Iterator[Run]:
    for phase in range(period):
        left = range(phase, len(firsts), period)
        while left:
            first, weights = firsts[left[0]], taps[left[0]]
            stride, count = max(firsts[left[1]] - first, 1) if left[1:] else 1, 1
            for at in left[1:]:
                if (firsts[at], taps[at]) != (first + count * stride, weights):
                    break
                count += 1
            outputs = left[:count] if count > 1 else range(left[0], left[0] + 1)
            size = len(weights) if weights else 1
            yield Run(Axis(outputs, first, stride if count > 1 else 1, size), weights)
            left = left[count:]
