"""A layer of which not even one window fits the chip. Its sums grow over several commands, so it
goes patch by patch and loads its filters again for each: exact, but slow.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from .chains import Chain
from .chip import SECTOR_ROWS
from .graph import MOST_COLUMN_DILATION, Graph, Work
from .layers import Axis, Tensor, View
from .patches import Spacing, best_patches
from .sectors import ceil_div, common, pieces
from .tiles import GRAIN, Box, Tile
from .transfers import Place
from .windows import Chunk, Operands, Windows

_SOURCE_SLOTS = 2


def least_words(chain: Chain) -> int:
    """A run of results and of the other tensor, and the sectors of one tap."""
    works = chain.graph.works[chain.layers.start]
    tap = max(_rounded(work.source.run * work.source.slab_words) for work in works)
    return _result_words(chain.graph, chain.layers.start) + _SOURCE_SLOTS * tap


def _rounded(words: int) -> int:
    return (words // GRAIN + 2) * GRAIN  # with a tile's gap


def _step(works: list[Work]) -> int:
    return max(works[0].result.slab_words, *(work.unit_words for work in works))


def _result_words(graph: Graph, index: int) -> int:
    works, other = graph.works[index], graph.layers[index].finish.other
    run = works[0].result.run
    runs = [run] if other is None else [run, run + 2 * graph.layouts[other.tensor].run]
    return sum(_rounded(each * _step(works)) for each in runs)


@dataclass
class Piecewise:
    windows: Windows
    resident: Mapping[Tensor, Tile]
    place: Callable[[Tensor], Place]
    room: range
    _sources: list[Tile] = field(default_factory=list)  # the last ones loaded
    _loads: int = 0

    def run(self, images: range) -> None:
        graph, index = self.windows.graph, self.windows.index
        layer, works = graph.layers[index], graph.works[index]
        layout = works[0].result
        for image, words, row, columns in itertools.product(
            pieces(images, 1),
            pieces(range(works[0].words), _step(works)),
            pieces(range(layout.height), 1),
            pieces(range(layout.width), layout.run),
        ):
            result = self._tile(layer.result, image, row, words, columns, self.room.start)
            other = None
            if (view := layer.finish.other) is not None:
                sides = zip(view.tensor.shape[1:], (row, columns), strict=True)
                down, along = (range(1) if side == 1 else span for side, span in sides)
                at = self.room.start + _rounded(layout.run * _step(works))
                other = self._tile(view, image, down, words, along, at)
                self._move(view.tensor, other, store=False)
            for work in works:
                axes = work.part.rows.within(row), work.part.columns.within(columns)
                if axes[0].outputs and axes[1].outputs:
                    for unit in pieces(
                        words, work.unit_words if work.filters else 1 + work.by_pairs
                    ):
                        self._patches(work, result, other, image, *axes, unit)
            self._move(layer.result.tensor, result, store=True)

    def _patches(
        self,
        work: Work,
        result: Tile,
        other: Tile | None,
        image: range,
        rows: Axis,
        columns: Axis,
        unit: range,
    ) -> None:
        spacing = Spacing(columns.stride * work.source.slab_words, 0, work.source.paired)
        pixels = best_patches(self.windows.graph.chip, spacing, 1, len(columns.outputs)).pixels
        reach = (pixels * columns.stride + 2 * work.source.run) * work.source.slab_words
        if work.filters is None or _rounded(reach) > self._slot_words:
            pixels = 1
        first = work.groups_read(unit).start
        groups = range(1 if work.filters is None else work.filters.groups)
        for outputs in pieces(columns.outputs, pixels):
            patch = columns.within(range(outputs.start, outputs[-1] + 1))
            for some, ys, xs in self._chunks(work, image, rows, patch, unit, groups):
                axes = _taps(rows, ys), _taps(patch, xs)
                read = unit if work.channelwise else range(first + some.start, first + some.stop)
                source = self._source(work, image, axes, read)
                tap = some.start * rows.size * patch.size
                tap += (ys.start * patch.size + xs.start) * len(some)
                taps = len(some) * len(ys) * len(xs)
                chunk = Chunk(some, tap, taps, tap + taps == len(groups) * rows.size * patch.size)
                self.windows.compute(
                    work, Operands(source, result, other), image, axes, unit, chunk
                )

    def _chunks(
        self, work: Work, image: range, rows: Axis, columns: Axis, unit: range, groups: range
    ) -> Iterator[tuple[range, range, range]]:
        """Halves the groups, then the window's rows, then its columns, until a chunk fits."""
        chip, slab = self.windows.graph.chip, work.source.slab_words
        quarters = 0 if work.filters is None or work.filters.repeats else work.filters.tap_quarters
        stack = [(groups, range(rows.size), range(columns.size))]
        while stack:
            some, ys, xs = chunk = stack.pop()
            read = unit if work.channelwise else range(len(some))
            spans = _taps(rows, ys).span(), _taps(columns, xs).span()
            tile = self._tile(work.part.source, image, spans[0], read, spans[1], 0)
            taps = len(some) * len(ys) * len(xs)
            fits = (
                (tile.words <= self._slot_words or work.part.source.tensor in self.resident)
                and tile.is_addressable
                and taps * quarters // 4 <= chip.pages * SECTOR_ROWS // 4
                and (len(xs) == 1 or columns.dilation * slab <= MOST_COLUMN_DILATION)
            )
            least = slab, 1, 1  # pairs stay together
            axis = next((at for at, span in enumerate(chunk) if len(span) > least[at]), None)
            if fits or axis is None:
                yield chunk
                continue
            middle = ceil_div(len(chunk[axis]), 2 * least[axis]) * least[axis]
            for half in (chunk[axis][middle:], chunk[axis][:middle]):
                a, b, c = (half if each == axis else span for each, span in enumerate(chunk))
                stack.append((a, b, c))

    @property
    def _first_slot(self) -> int:
        return self.room.start + _result_words(self.windows.graph, self.windows.index)

    @property
    def _slot_words(self) -> int:
        return (self.room.stop - self._first_slot) // _SOURCE_SLOTS // GRAIN * GRAIN

    def _source(self, work: Work, image: range, axes: tuple[Axis, Axis], groups: range) -> Tile:
        view, at = (
            work.part.source,
            self._first_slot + self._loads % _SOURCE_SLOTS * self._slot_words,
        )
        tile = self._tile(view, image, axes[0].span(), groups, axes[1].span(), at)
        for held in self._sources:
            if held.layout is tile.layout and held.box == tile.box:
                return held
        self._move(view.tensor, tile, store=False)
        if view.tensor not in self.resident:
            self._sources = [*self._sources, tile][-_SOURCE_SLOTS:]
            self._loads += 1
        return tile

    def _tile(
        self, view: View, image: range, rows: range, words: range, columns: range, address: int
    ) -> Tile:
        if view.tensor in self.resident:
            return self.resident[view.tensor]
        graph = self.windows.graph
        layout = graph.layouts[view.tensor]
        slabs = common(graph.slabs(view, words), graph.slabs(view))
        runs = layout.whole_runs(common(columns, range(layout.width)))
        box = Box(image, common(rows, range(layout.height)), slabs, runs)
        return Tile.of(layout, box, graph.chip, True, address)

    def _move(self, tensor: Tensor, tile: Tile, *, store: bool) -> None:
        if tensor not in self.resident:
            self.windows.traffic.move_tile(tile, tile.box, self.place(tensor), store=store)


def _taps(axis: Axis, taps: range) -> Axis:
    return axis._replace(first=axis.first + taps.start * axis.dilation, size=len(taps))
