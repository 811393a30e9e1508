"""Turns any function of one value into the engine's table."""

from typing import NamedTuple

import numpy as np

from ..drivers.conv.layers import MAX_ZOOM, TABLE_ENTRIES, Finish, Table
from .graph import Array
from .grids import LIMITS, Grid
from .steps import Function

_FAR = np.geomspace(1e-6, 1e6, 2048)
_HALF = 16383
_POINTS = np.linspace(-32768, 32768, TABLE_ENTRIES[16])


class Side(NamedTuple):
    """Beyond `reach` from zero, the function is a straight line with this slope."""

    slope: float
    reach: float

    def is_level(self, distance: float) -> bool:
        return not self.slope and self.reach <= distance


def span(function: Function, low: float, high: float) -> tuple[float, float]:
    """The least and the greatest value between these arguments."""
    near = np.clip(np.concatenate([-_FAR, _FAR]), low, high)
    values = function(np.concatenate([np.linspace(low, high, 2049), near]))
    if not np.isfinite(values).all():
        raise ValueError("its activation overflows")
    return float(values.min()), float(values.max())


def sides(function: Function, tolerance: float) -> tuple[Side, Side]:
    found = []
    for x in (-_FAR, _FAR):
        far, farther = function(x[-1] * np.array([1.0, 2.0]))
        with np.errstate(all="ignore"):
            slope = (farther - far) / x[-1]
            off = ~(np.abs(function(x) - far - slope * (x - x[-1])) <= tolerance)
        reach = 1.02 * _FAR[off].max(initial=_FAR[0])
        found.append(Side(float(slope) if abs(slope) * _FAR[-1] > tolerance else 0.0, reach))
    return found[0], found[1]


def worth_covering(function: Function, low: float, high: float) -> tuple[float, float]:
    """An 8-bit table stops where the function turns level, and goes on to there if that is near."""
    bottom, top = span(function, low, high)
    left, right = sides(function, (top - bottom) / 1024)
    near = 2 * (max(high, 0) - min(low, 0))
    low = -left.reach if left.is_level(max(near, -low)) else low
    return low, right.reach if right.is_level(max(near, high)) else high


class Curve:
    """A function whose argument lies on the grid `inner`, whose step is at least `finest`.

    With `pinned` the argument has just 256 values, which the function's own rounding picks.
    """

    def __init__(
        self, function: Function, inner: Grid, finest: float, bits: int, pinned: bool
    ) -> None:
        self._function, self._bits, self._pinned, self._finest = function, bits, pinned, finest
        self._step, self._zero = float(inner.step[0]), int(inner.zero[0])
        low, high = inner.reach(bits if pinned or bits == 16 else 11)[:, 0].tolist()
        if pinned and bits == 16:
            low, high = -256 * self._step, 256 * self._step
        bottom, top = self.span = span(function, low, high)
        if bits == 8:
            left, right = sides(function, (top - bottom) / 512)
            self._counts = not (pinned or left.is_level(-low)), not (pinned or right.is_level(high))
            return
        largest = max(-bottom, top)
        self._sides = left, right = sides(function, largest / 65536)
        self._slope, self._reach = max(left.slope, right.slope), max(left.reach, right.reach)
        alike = all(
            np.isclose(side.slope, self._slope, 1e-6, 0) or not side.slope for side in self._sides
        )
        self._settles = alike and self._slope >= 0 and self._reach <= high
        if not (pinned or self._settles):
            largest *= 2  # the table then holds the function less its argument
        elif self._slope and not pinned:
            largest = self._slope * high + np.abs(span(self._rest, low, high)).max()
        self.span = -largest, largest

    def finish(self, output: Grid) -> tuple[float, Finish]:
        """With the step that the argument is to have."""
        out = float(output.step[0])
        if self._bits == 8:
            x = (np.arange(TABLE_ENTRIES[8]) - self._zero) * self._step
            entries = np.clip(np.rint(self._function(x) / out) + output.zero[0], *LIMITS[8])
            return self._step, Finish(
                low=0,
                high=LIMITS[8 if self._pinned else 11][1],
                zero=self._zero,
                counts_below=self._counts[0],
                counts_above=self._counts[1],
                table=Table(entries.astype(np.int64)),
            )
        if self._pinned:
            step, zoom, low, high = self._step, MAX_ZOOM, 0, 0
        elif not self._settles:
            step, zoom, low, high = 2 * self._step, 1, -_HALF, _HALF
        else:
            step = out / self._slope if self._slope else max(self._reach / 32768, self._finest)
            zoom = int(np.clip(np.log2(32768 * step / self._reach) + 1e-9, 0, MAX_ZOOM))
            most = min(int(self._step / step * 32767), 32767)
            low, high = (most * bool(side.slope) for side in self._sides)
            low = -low
        v = _POINTS / (1 << zoom)
        linear = np.clip(v, -np.inf if low else 0, np.inf if high else 0)
        entries = np.clip(np.rint(self._function(v * step) / out - linear), *LIMITS[16])
        table = Table(entries.astype(np.int64), zoom)
        if np.abs(np.diff(entries)).max() > LIMITS[16][1]:
            raise ValueError("its activation is too steep for a table")
        return step, Finish(
            low=low, high=high, counts_below=low < 0, counts_above=high > 0, table=table
        )

    def _rest(self, x: Array) -> Array:
        left, right = self._sides
        return np.asarray(self._function(x) - x * np.where(x < 0, left.slope, right.slope))
