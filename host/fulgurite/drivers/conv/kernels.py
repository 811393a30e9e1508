"""`conv2d`'s filters: which channels each one reads, and how they lie for the engine."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...design.engines.conv import LANES
from . import checks
from .chip import Chip
from .filters import FilterLayout, layout_for
from .layers import Filters, Integers
from .sectors import ceil_div

_VALUE_BITS = 16


class Kernel(NamedTuple):
    """Filters without their numbers. `stored` ones lie as docs/reference/formats.md says."""

    shape: tuple[int, ...]  # (K, C / groups, kh, kw)
    bits: int
    groups: int
    stored: bool

    def check(self) -> None:
        count = checks.filter_shape(self.shape)[0]
        if count % self.groups:
            raise ValueError(f"w's {count:,} filters do not make {self.groups:,} equal groups")
        if not _sums_fit(self.stored_layout()):
            raise ValueError(
                f"with groups, C·kh·kw is at most {checks.MAX_TERMS:,} for all the channels that"
                f" {self.block} neighbouring filters read"
            )

    @property
    def block(self) -> int:
        """Filters that lie together. A call's results are cut only between blocks."""
        return LANES if self.shape[:2] == (self.groups, 1) and self.groups > 1 else 128 // self.bits

    def channels_read(self, some: range) -> range:
        """By those filters, from the start of a word."""
        depth, each = self.shape[1], self.shape[0] // self.groups
        return range(some.start // each * depth // LANES * LANES, (some[-1] // each + 1) * depth)

    def stored_layout(self) -> FilterLayout:
        count, depth, height, width = self.shape
        if self.groups == 1:
            layout = FilterLayout(count, ceil_div(depth, LANES), height, width, self.bits)
            return replace(layout, stored=True)
        return layout_for(self._blank(range(count)), (height, width), _VALUE_BITS, stored=True)

    def layout(self, some: range, chip: Chip, source_paired: bool, paired: bool) -> FilterLayout:
        """Of those filters, for a source that starts with their `channels_read`."""
        blocks = chip.blocks
        if self.groups > 1 and (self.stored or not _sums_fit(self._compact(some, blocks))):
            blocks = 1  # each then reads only its own channels
        if not self.stored:
            return self._compact(some, blocks, source_paired, paired)
        whole, own = self.stored_layout(), self.blocks_of(some)
        bands = whole.bands and whole.bands[own.start : own.stop]
        return replace(
            whole,
            filters=len(some),
            unit_blocks=min(blocks, len(own)),
            bands=bands and tuple(band - bands[0] for band in bands),
        )

    def blocks_of(self, some: range) -> range:
        return range(some.start // self.block, ceil_div(some.stop, self.block))

    def numbers(self, w: ArrayLike, bias: ArrayLike | None, shift: ArrayLike) -> Filters:
        """Checked, for the whole of a kernel that has passed its own check."""
        count, half = self.shape[0], 1 << self.bits - 1
        weights = checks.integers(w, f"w, with weight_bits={self.bits},", -half, half - 1)
        shifts = checks.integers(shift, "shift", 0, checks.MAX_SHIFT)
        shifts = np.full(count, shifts) if shifts.ndim == 0 else shifts
        biases = np.zeros(count, np.int64)
        if bias is not None:
            given = checks.integers(bias, "bias", -checks.MAX_BIAS, checks.MAX_BIAS)
            biases = checks.per_channel(given, "bias", count)
        shifts = checks.per_channel(shifts, "shift", count)
        return Filters(weights, biases, shifts, self.bits, self._firsts(range(count)))

    def part(self, filters: Filters, some: range) -> Filters:
        own = (
            each[some.start : some.stop] for each in (filters.weights, filters.bias, filters.shift)
        )
        weights, bias, shift = own
        return Filters(weights, bias, shift, self.bits, self._firsts(some))

    def _compact(
        self, some: range, blocks: int, source_paired: bool = False, paired: bool = False
    ) -> FilterLayout:
        forms = {"source_paired": source_paired, "paired": paired}
        window = self.shape[2], self.shape[3]
        return layout_for(self._blank(some), window, _VALUE_BITS, unit_blocks=blocks, **forms)

    def _blank(self, some: range) -> Filters:
        weights = np.broadcast_to(np.int8(0), (len(some), *self.shape[1:]))
        none = weights[:, 0, 0, 0]
        return Filters(weights, none, none, self.bits, self._firsts(some))

    def _firsts(self, some: range) -> Integers | None:
        if self.groups == 1:
            return None
        group = np.arange(some.start, some.stop) // (self.shape[0] // self.groups)
        return np.asarray(group * self.shape[1] - self.channels_read(some).start)


def _sums_fit(layout: FilterLayout) -> bool:
    """The array's sums have room to spare for the channels that only fill up a word or a pair."""
    return ((layout.groups - 1) * LANES + 1) * layout.height * layout.width <= checks.MAX_TERMS
