"""Layers with all that is settled before any plan: layouts, lifetimes, and constants in DDR."""

import weakref
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..buffers import Bytes
from . import filters as packing
from . import tables
from .chip import SECTOR_ROWS, Chip
from .filters import FilterLayout
from .layers import Filters, Layer, Part, Pooling, Table, Tensor, View, group_channels
from .sectors import ceil_div, overlap
from .tensors import TensorLayout

MEANS = Pooling.MEAN, Pooling.PADDED_MEAN
MOST_COLUMN_DILATION = 2048  # in words
MOST_TAPS = (1 << 36) // (4 * 15 * 65535)  # that the array's sums hold, of 16-bit values

_PACKED: "weakref.WeakKeyDictionary[Filters, dict[FilterLayout, Bytes]]"
_PACKED = weakref.WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Constant:
    """Filters or a table, as sectors in one of the list's regions of DDR."""

    region: str
    first_sector: int


@dataclass(frozen=True, eq=False)
class Work:
    """A part of a layer, ready to be cut into commands. Its results are counted in words."""

    part: Part
    source: TensorLayout
    result: TensorLayout
    words: int
    filters: FilterLayout | None  # None for pooling
    constant: Constant | None

    @cached_property
    def channelwise(self) -> bool:
        return self.filters is None or self.filters.depthwise

    @cached_property
    def by_pairs(self) -> bool:
        """Whether a step of a channelwise command takes both groups of a slab."""
        return self.source.paired and self.result.paired and self.part.kernel not in MEANS

    @cached_property
    def unit_words(self) -> int:
        return self.result.slab_words if self.filters is None else self.filters.unit_words

    def groups_read(self, words: range) -> range:
        """Of the source's view, for these words of the result's."""
        if self.filters is None or self.filters.depthwise:
            return words
        units = slice(words.start // self.unit_words, ceil_div(words.stop, self.unit_words))
        bands = self.filters.bands[units] if self.filters.bands else (0,)
        held = ceil_div(self.part.source.channels, group_channels(self.source.bits))
        return range(min(bands), min(max(bands) + self.filters.groups, held))

    def is_oversized(self, chip: Chip) -> bool:
        """Whether even one window needs several commands."""
        columns = self.part.columns
        if columns.size > 1 and columns.dilation * self.source.slab_words > MOST_COLUMN_DILATION:
            return True
        rows = 0 if self.filters is None else self.filters.block_rows
        return ceil_div(rows, SECTOR_ROWS) >= chip.pages


class Graph:
    """Tensors that are neither inputs nor outputs may never reach DDR.

    `layouts` fixes how some tensors lie there. Filters in `elsewhere` are packed already, in the
    region "filters", and their arrays are not looked at.
    """

    def __init__(
        self,
        layers: Sequence[Layer],
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        chip: Chip,
        layouts: Mapping[Tensor, TensorLayout] | None = None,
        elsewhere: Mapping[Filters, FilterLayout] | None = None,
    ) -> None:
        self.layers, self.inputs, self.outputs, self.chip = layers, inputs, outputs, chip
        self.readers: dict[Tensor, list[tuple[int, View]]] = defaultdict(list)
        self.lifetimes: dict[Tensor, range] = dict.fromkeys(inputs, range(0))
        for index, layer in enumerate(layers):
            for view in layer.reads:
                self.readers[view.tensor].append((index, view))
            for view in (*layer.reads, layer.result):
                life = self.lifetimes.get(view.tensor) or range(index, index)
                self.lifetimes[view.tensor] = range(life.start, index + 1)
        self.layouts = {
            tensor: (layouts or {}).get(tensor)
            or TensorLayout.fastest(tensor, chip, self._is_best_paired(tensor))
            for tensor in self.lifetimes
        }

        self.constants: list[Bytes] = []  # the region "constants", in pieces of whole sectors
        self._sectors = 0
        self._elsewhere = elsewhere or {}
        self._filters: dict[tuple[Filters, FilterLayout], Constant] = {}
        self.tables: dict[Table, Constant] = {}
        self.works: list[list[Work]] = []
        for layer in layers:
            try:
                self.works.append([self._work(layer, part) for part in layer.parts])
            except ValueError as error:
                raise ValueError(f"layer {layer.name!r}: {error}") from None
            if (table := layer.finish.table) is not None and table not in self.tables:
                self.tables[table] = self._constant(tables.pack(table, layer.result.tensor.bits))

    def is_needed_from(self, index: int, view: View) -> bool:
        """Whether the caller, or a layer from that one on, reads any of the view."""
        return view.tensor in self.outputs or any(
            reader >= index and overlap(self.slabs(view), self.slabs(read))
            for reader, read in self.readers[view.tensor]
        )

    def slabs(self, view: View, words: range | None = None) -> range:
        """Of its tensor, that hold the view or those words of it."""
        layout = self.layouts[view.tensor]
        if words is None:
            return layout.slabs_of(view.first, view.channels)
        lanes = group_channels(layout.bits)
        return layout.slabs_of(view.first + lanes * words.start, lanes * len(words))

    def _is_best_paired(self, tensor: Tensor) -> bool:
        """An input of one group would load as much padding as pixels."""
        if tensor not in self.inputs or tensor.channels > group_channels(tensor.bits):
            return True
        others = (self.layers[index].finish.other for index, _ in self.readers[tensor])
        return any(other is not None and other.tensor is tensor for other in others)

    def _work(self, layer: Layer, part: Part) -> Work:
        source, result = self.layouts[part.source.tensor], self.layouts[layer.result.tensor]
        words = ceil_div(layer.result.channels, group_channels(result.bits))
        if isinstance(filters := part.kernel, Pooling):
            return Work(part, source, result, words, None, None)
        if filters in self._elsewhere:
            return Work(
                part, source, result, words, self._elsewhere[filters], Constant("filters", 0)
            )
        layout = packing.layout_for(
            filters,
            (part.rows.size, part.columns.size),
            result.bits,
            source_paired=source.paired,
            paired=result.paired,
            unit_blocks=self.chip.blocks,
        )
        taps = layout.groups * layout.height * layout.width
        if result.bits == 16 and taps > MOST_TAPS:
            raise ValueError(f"its blocks of filters sum more than {4 * MOST_TAPS:,} products")
        if (filters, layout) not in self._filters:
            known = _PACKED.setdefault(filters, {})
            if layout not in known:
                known[layout] = packing.pack(filters, layout)
            self._filters[filters, layout] = self._constant(known[layout])
        return Work(part, source, result, words, layout, self._filters[filters, layout])

    def _constant(self, sectors: Bytes) -> Constant:
        self.constants.append(sectors)
        self._sectors += len(sectors)
        return Constant("constants", self._sectors - len(sectors))
