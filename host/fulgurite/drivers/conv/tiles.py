"""A box of a tensor, and how it lies in the scratchpad: as in DDR, but for gaps."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...design.platform import ROW_BYTES
from .chip import WORD_BYTES, Chip
from .sectors import ceil_div
from .tensors import TensorLayout

GRAIN = 32  # tiles start at multiples of so many words
LONGEST_SIDE = 1 << 14  # in rows, or in words of a line
_SHORT_ROW_BYTES = 2048
_ROW_WORDS = ROW_BYTES // WORD_BYTES


class Box(NamedTuple):
    images: range
    rows: range
    slabs: range
    columns: range


@dataclass(frozen=True)
class Tile:
    """Addresses and sizes are in words."""

    layout: TensorLayout
    box: Box
    slab_pitch: int
    row_pitch: int
    address: int = 0

    @classmethod
    def of(
        cls, layout: TensorLayout, box: Box, chip: Chip, moved: bool, address: int = 0
    ) -> "Tile":
        """The gap puts a row's first pixel in the bank after the last one of the row before.

        Under XTS a gap makes each row a transfer of its own, so short rows that are `moved` go
        without.
        """
        line = len(box.columns) * layout.slab_words
        row = line * len(box.slabs)
        costly = moved and chip.encrypted and row * WORD_BYTES < _SHORT_ROW_BYTES
        if costly and len(box.columns) >= chip.pixels:
            return cls(layout, box, line, row, address)
        return cls(layout, box, line, row + (line - row) % chip.banks, address)

    @classmethod
    def outgoing(cls, layout: TensorLayout, box: Box, chip: Chip) -> "Tile":
        """Of results that only the DMA reads, so that rows need no gap.

        A wide array writes a pixel's slabs in successive clocks. If they all fell in one pair of
        banks, a load would trail the array from pair to pair, at a quarter of its rate.
        """
        line = len(box.columns) * layout.slab_words
        in_one_command = not chip.encrypted or len(box.columns) == layout.run
        if chip.blocks > 1 and in_one_command and line % _ROW_WORDS == 0 and len(box.slabs) > 1:
            line += 2
        return cls(layout, box, line, line * len(box.slabs))

    @cached_property
    def words(self) -> int:
        return ceil_div(len(self.box.images) * len(self.box.rows) * self.row_pitch, GRAIN) * GRAIN

    @property
    def is_addressable(self) -> bool:
        return max(len(self.box.images) * len(self.box.rows), self.slab_pitch) <= LONGEST_SIDE

    def at(self, image: int, row: int, slab: int, column: int) -> int:
        images, rows, slabs, columns = self.box
        line = (image - images.start) * len(rows) + row - rows.start
        return (
            self.address
            + line * self.row_pitch
            + (slab - slabs.start) * self.slab_pitch
            + (column - columns.start) * self.layout.slab_words
        )

    def extent(self, images: range, rows: range) -> range:
        """The words from the first of those rows that it holds to the end of the last."""
        _, held, slabs, columns = self.box
        first, stop = max(rows.start, held.start), min(rows.stop, held.stop)
        if first >= stop:
            return range(0)
        start = self.at(images.start, first, slabs.start, columns.start)
        return range(start, self.at(images[-1], stop, slabs.start, columns.start))
