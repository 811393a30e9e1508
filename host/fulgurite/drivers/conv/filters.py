"""How filters lie in the weight RAM: in *blocks*, each its taps, then its scales and gains.

hls/conv/datapath.hpp explains the unsigned weights and the term that joins the bias, and
hls/conv/weight_line.hpp the three forms of a tap.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...design.engines.conv import LANES, TILES
from ...design.platform import ROW_BYTES
from ..buffers import Bytes
from .chip import SECTOR_BYTES, SECTOR_ROWS
from .layers import GAIN_BITS, OTHER_GAIN_BITS, Filters, Integers, group_channels
from .sectors import ceil_div

_STORED_SCALE_ROWS = 4
_OFFSET_BITS = 56
_QUARTERS = 4  # depthwise taps in a row


@dataclass(frozen=True)
class FilterLayout:
    """A *unit* is the blocks that the array applies at once."""

    filters: int
    groups: int  # of the source, that a unit reads
    height: int
    width: int
    weight_bits: int
    value_bits: int = 16
    depthwise: bool = False
    repeats: bool = False  # one tap stands for all
    paired: bool = False  # the result is; with `depthwise`, the source too
    gains: bool = False
    unit_blocks: int = 1
    bands: tuple[int, ...] | None = None  # the first group that each unit reads, if not 0
    source_paired: bool = False  # a tap of the first group of a pair is followed by the second's
    stored: bool = False  # each block is whole sectors, as docs/reference/formats.md has them

    @cached_property
    def tile_words(self) -> int:
        """Of a pixel's results."""
        return 1 if self.depthwise or self.value_bits == 8 else 16 // self.weight_bits

    @cached_property
    def block_words(self) -> int:
        return 1 if self.depthwise and not self.paired else TILES * self.tile_words

    @cached_property
    def unit_words(self) -> int:
        return self.unit_blocks * self.block_words

    @cached_property
    def words(self) -> int:
        return ceil_div(self.filters, group_channels(self.value_bits))

    @cached_property
    def units(self) -> int:
        return ceil_div(self.words, self.unit_words)

    @cached_property
    def taps(self) -> int:
        return 1 if self.repeats else self.groups * self.height * self.width

    @cached_property
    def tap_quarters(self) -> int:
        return 1 if self.depthwise else _QUARTERS * 16 // self.value_bits

    @cached_property
    def tap_rows(self) -> int:
        return ceil_div(self.taps * self.tap_quarters, _QUARTERS)

    @cached_property
    def scale_rows(self) -> int:
        return TILES if self.value_bits == 8 else self.tile_words

    @cached_property
    def block_rows(self) -> int:
        if self.stored:
            return ceil_div(self.tap_rows + _STORED_SCALE_ROWS, SECTOR_ROWS) * SECTOR_ROWS
        return self.tap_rows + self.scale_rows * (1 + self.gains)

    @cached_property
    def pages(self) -> int:
        return ceil_div(self.units * self.block_rows, SECTOR_ROWS)

    @cached_property
    def sectors(self) -> int:
        if self.stored:
            return ceil_div(self.words, self.block_words) * self.block_rows // SECTOR_ROWS
        return self.pages * self.unit_blocks


def layout_for(
    filters: Filters,
    window: tuple[int, int],
    value_bits: int,
    *,
    source_paired: bool = False,
    paired: bool = False,
    unit_blocks: int = 1,
    stored: bool = False,
) -> FilterLayout:
    """Gives each unit the fewest groups of the source that hold all its channels."""
    count, depth, *sides = filters.weights.shape
    firsts = np.zeros(count, np.intp) if filters.firsts is None else filters.firsts
    common = *window, filters.bits, value_bits
    more: dict[str, Any] = {"gains": filters.gains is not None, "stored": stored}
    if depth == 1 and np.array_equal(firsts, np.arange(count)) and filters.firsts is not None:
        return FilterLayout(
            count, 1, *common, True, tuple(sides) != window, paired and source_paired, **more
        )

    lanes = group_channels(value_bits)
    blocks = ceil_div(count, lanes * FilterLayout(count, 1, *common).block_words)
    unit = FilterLayout(count, 1, *common, unit_blocks=min(unit_blocks, blocks))
    starts, slab = np.arange(0, count, lanes * unit.unit_words), 1 + source_paired
    lowest = np.minimum.reduceat(firsts, starts) // (lanes * slab) * slab
    groups = int((ceil_div(np.maximum.reduceat(firsts, starts) + depth, lanes) - lowest).max())
    bands = tuple(lowest.tolist()) if lowest.any() else None
    return FilterLayout(
        count,
        groups,
        *common,
        paired=paired,
        source_paired=source_paired,
        unit_blocks=unit.unit_blocks,
        bands=bands,
        **more,
    )


def pack(filters: Filters, layout: FilterLayout) -> Bytes:
    """As DDR holds them: (sectors, bytes)."""
    rows = np.zeros((layout.units * layout.unit_blocks, layout.block_rows, ROW_BYTES), np.uint8)
    taps = (_diagonal_taps if layout.depthwise else _dense_taps)(filters, layout)
    rows.reshape(len(rows), -1)[:, : taps.shape[1]] = taps
    for index, words in enumerate(_scale_words(filters, layout)):
        first = layout.tap_rows + index * layout.scale_rows
        rows[:, first : first + layout.scale_rows] = _scale_rows(words, layout)
    if layout.stored:
        return rows.reshape(-1, SECTOR_BYTES)[: layout.sectors]
    streams = np.zeros((layout.unit_blocks, layout.pages * SECTOR_BYTES), np.uint8)
    by_block = rows.reshape(layout.units, layout.unit_blocks, -1).swapaxes(0, 1)
    streams[:, : by_block[0].size] = by_block.reshape(layout.unit_blocks, -1)
    return streams.reshape(len(streams), -1, SECTOR_BYTES).swapaxes(0, 1).reshape(-1, SECTOR_BYTES)


def _by_tile(values: Integers, layout: FilterLayout, spare: int = 0) -> Integers:
    """From a row for each filter to [block][tile][word of the tile][filter of the word]."""
    lanes, blocks = group_channels(layout.value_bits), layout.units * layout.unit_blocks
    rest = values.shape[1:]
    filled = np.full((blocks * layout.block_words * lanes, *rest), spare, values.dtype)
    filled[: len(values)] = values
    if layout.block_words == 1:  # the second tile is not read
        return np.repeat(filled.reshape(blocks, 1, 1, lanes, *rest), TILES, 1)
    if layout.paired:
        return filled.reshape(blocks, layout.tile_words, TILES, lanes, *rest).swapaxes(1, 2)
    return filled.reshape(blocks, TILES, layout.tile_words, lanes, *rest)


def _unsigned(filters: Filters) -> Integers:
    raised = filters.weights.astype(np.int32) + (1 << filters.bits - 1)
    return raised.astype(np.uint16 if filters.bits > 8 else np.uint8)


def _nibbles(values: Integers, bits: int) -> list[Integers]:
    """The top one first."""
    return [(values >> low & 15).astype(np.uint8) for low in range(bits - 4, -1, -4)]


def _as_bytes(nibbles: Integers) -> Bytes:
    """Of each block."""
    flat = nibbles.reshape(len(nibbles), -1)
    return np.asarray(flat[:, 0::2] | flat[:, 1::2] << 4, np.uint8)


def _dense_taps(filters: Filters, layout: FilterLayout) -> Bytes:
    lanes, zero = group_channels(layout.value_bits), 1 << filters.bits - 1
    unsigned, (count, depth) = _unsigned(filters), filters.weights.shape[:2]
    banded = np.full((count, layout.groups * lanes, *unsigned.shape[2:]), zero, unsigned.dtype)
    if filters.firsts is None:
        banded[:, :depth] = unsigned
    else:
        bands = np.repeat(layout.bands or [0] * layout.units, lanes * layout.unit_words)[:count]
        channels = (filters.firsts - lanes * bands)[:, None] + np.arange(depth)
        banded[np.arange(count)[:, None], channels] = unsigned
    by_group = banded.reshape(count, layout.groups, lanes, -1).swapaxes(2, 3)
    taps = by_group.reshape(count, -1, lanes)[:, _tap_order(layout)]
    tiles = _by_tile(taps, layout, zero)
    if layout.value_bits == 16:  # to [tap][lane][tile][word][nibble][channel]
        return _as_bytes(np.stack(_nibbles(tiles.transpose(0, 4, 3, 1, 2, 5), filters.bits), -2))
    # To [tap][outer or inner][lane][tile][cascade][odd filter, then even][channel].
    split = tiles.reshape(len(tiles), TILES, LANES, 2, -1, LANES, 2)
    even, odd = split.transpose(3, 0, 4, 2, 1, 6, 5)
    rows = np.stack([odd >> 4, even & 15], -2), np.stack([odd & 15, even >> 4], -2)
    return _as_bytes(np.stack(rows, 2))


def _tap_order(layout: FilterLayout) -> Integers:
    group, place = np.divmod(np.arange(layout.taps), layout.height * layout.width)
    return np.asarray(np.lexsort((group, place, group // (1 + layout.source_paired))))


def _diagonal_taps(filters: Filters, layout: FilterLayout) -> Bytes:
    """[place][tile][lane], of four nibbles each."""
    unsigned = _unsigned(filters).reshape(layout.filters, -1)
    tiles = _by_tile(unsigned, layout, 1 << filters.bits - 1)[:, :, 0].transpose(0, 3, 1, 2)
    if layout.value_bits == 8:
        nibbles = [*_nibbles(tiles[..., 0::2], 8), *_nibbles(tiles[..., 1::2], 8)]
    else:
        nibbles = _nibbles(tiles, filters.bits)
        nibbles += [np.zeros_like(nibbles[0])] * (4 - len(nibbles))
    return _as_bytes(np.stack(nibbles, -1))


def _scale_words(filters: Filters, layout: FilterLayout) -> list[Integers]:
    offsets = filters.bias.astype(np.int64)
    if layout.value_bits == 16:
        uses = layout.height * layout.width if layout.repeats else 1
        offsets = offsets - 32768 * uses * filters.weights.sum(axis=(1, 2, 3), dtype=np.int64)
    words = [filters.shift.astype(np.int64) << _OFFSET_BITS | _low(offsets, _OFFSET_BITS)]
    if filters.gains is not None:
        gain, slope, other = filters.gains
        upper = _low(other, OTHER_GAIN_BITS) << GAIN_BITS | _low(slope, GAIN_BITS)
        words.append(upper << GAIN_BITS | _low(gain, GAIN_BITS))
    return words


def _low(values: Integers, bits: int) -> Integers:
    return np.asarray(values, np.int64) & (1 << bits) - 1


def _scale_rows(words: Integers, layout: FilterLayout) -> Bytes:
    """A lane has two words of a row: of two neighbouring results, or of its own two bytes."""
    tiles = _by_tile(words.astype("<i8"), layout)
    if layout.value_bits == 16:
        tiles = tiles.reshape(len(tiles), -1, 2, LANES).swapaxes(2, 3)
    return np.ascontiguousarray(tiles).view(np.uint8).reshape(len(tiles), -1, ROW_BYTES)
