"""A *chain* is neighbouring layers that run tile by tile, so that what passes between them stays on
chip. Where tiles overlap, the earlier layers compute the halo twice.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ...design.engines.conv import TABLE_BYTES, TABLES
from .chip import SECTOR_BYTES, WORD_BYTES
from .graph import Graph, Work
from .layers import Axis, Tensor, View
from .patches import Spacing, best_patches
from .sectors import ceil_div, common, hull, overlap
from .tiles import Box, Tile
from .timing import COMMAND_CLOCKS, engine_clocks

ROWS, COLUMNS = 0, 1


class Tiling(NamedTuple):
    images: int  # in a tile
    down: int  # tiles
    across: int
    words: int | None = None  # of the result's channels in a tile, if a lone layer's are cut
    slots: int = 2  # for each tile that the DMA moves


class Reach(NamedTuple):
    """Of one tile, along the rows or the columns. The first two are by layer."""

    owned: dict[int, range]  # what no other tile delivers
    computed: dict[int, range]
    held: dict[Tensor, range]


class Chain:
    def __init__(self, graph: Graph, layers: range, resident: Collection[Tensor]) -> None:
        self.graph, self.layers = graph, layers
        results = {index: graph.layers[index].result for index in layers}
        self.kept = [i for i, view in results.items() if graph.is_needed_from(layers.stop, view)]
        self.stored = [index for index in self.kept if results[index].tensor not in resident]
        views = [view for i in layers for view in (*graph.layers[i].reads, results[i])]
        self.tiled = [*dict.fromkeys(view.tensor for view in views if view.tensor not in resident)]

        missing: dict[Tensor, set[int]] = {tensor: set() for tensor in self.tiled}
        for view in views:
            missing.get(view.tensor, set()).update(graph.slabs(view))
        for view in results.values():
            missing.get(view.tensor, set()).difference_update(graph.slabs(view))
        self.loaded = {tensor: _runs_of(slabs) for tensor, slabs in missing.items() if slabs}
        self.moved = {*self.loaded, *(results[index].tensor for index in self.stored)}
        self._read = {view.tensor for index in layers for view in graph.layers[index].reads}
        self._slabs = {
            tensor: hull(graph.slabs(view) for view in views if view.tensor is tensor)
            for tensor in self.tiled
        }
        self._axes = [
            {
                i: {(p.source, (p.rows, p.columns)[axis]) for p in graph.layers[i].parts}
                for i in layers
            }
            for axis in (ROWS, COLUMNS)
        ]

    def steps(self, axis: int) -> int:
        """The most tiles along an axis."""
        return max((ceil_div(*self._side(index, axis)) for index in self.kept), default=1)

    def reach(self, axis: int, tile: int, tiles: int, largest: bool = False) -> Reach:
        """With `largest`, each layer's share is rounded up."""
        graph, reach = self.graph, Reach({}, {}, {})
        needs: dict[Tensor, list[tuple[range, range]]] = defaultdict(list)

        def need(view: View, span: range) -> None:
            side = view.tensor.shape[1 + axis]
            needs[view.tensor].append((graph.slabs(view), common(span, range(side))))

        for index in self.kept:
            side, grain = self._side(index, axis)
            count = ceil_div(side, grain)
            first = count * tile // tiles
            stop = first + ceil_div(count, tiles) if largest else count * (tile + 1) // tiles
            reach.owned[index] = range(first * grain, min(stop * grain, side))
        for index in reversed(self.layers):
            layer = graph.layers[index]
            slabs = graph.slabs(layer.result)
            wanted = [span for read, span in needs[layer.result.tensor] if overlap(read, slabs)]
            computed = reach.computed[index] = hull([reach.owned.get(index, range(0)), *wanted])
            need(layer.result, computed)
            for view, whole in self._axes[axis][index]:
                part = whole.within(computed)
                need(view, part.span() if part.outputs else range(0))
            if (other := layer.finish.other) is not None:
                alone = other.tensor.shape[1 + axis] == 1
                need(other, range(1) if computed and alone else computed)
        for tensor in self.tiled:
            span = hull(span for _, span in needs[tensor])
            aligned = axis == COLUMNS and tensor in self.moved
            reach.held[tensor] = graph.layouts[tensor].whole_runs(span) if aligned else span
        return reach

    def slabs(self, words: range | None) -> dict[Tensor, range]:
        """That a tile holds, if it makes only those words of a lone layer's result."""
        if words is None:
            return self._slabs
        graph, [index] = self.graph, self.layers
        layer = graph.layers[index]
        used = [(work.part.source, work.groups_read(words)) for work in graph.works[index]]
        used += [(view, words) for view in (layer.result, layer.finish.other) if view is not None]
        return {
            tensor: hull(graph.slabs(view, part) for view, part in used if view.tensor is tensor)
            for tensor in self.tiled
        }

    def word_pieces(self, tiling: Tiling) -> Sequence[range | None]:
        if tiling.words is None:
            return [None]
        whole = range(self.graph.works[self.layers.start][0].words)
        return [whole[start : start + tiling.words] for start in whole[:: tiling.words]]

    def tiles(
        self, images: range, rows: Reach, columns: Reach, words: range | None
    ) -> dict[Tensor, Tile]:
        tiles, chip = {}, self.graph.chip
        for tensor, slabs in self.slabs(words).items():
            layout = self.graph.layouts[tensor]
            box = Box(images, rows.held[tensor], slabs, columns.held[tensor])
            if tensor in self._read:
                tiles[tensor] = Tile.of(layout, box, chip, tensor in self.moved)
            else:
                tiles[tensor] = Tile.outgoing(layout, box, chip)
        return tiles

    def slots(self, tensor: Tensor, tiling: Tiling) -> int:
        return tiling.slots if tensor in self.moved else 1

    def slot_words(self, tiling: Tiling) -> dict[Tensor, int]:
        """The most that any tile takes."""
        rows = [self.reach(ROWS, tile, tiling.down) for tile in range(tiling.down)]
        tallest = Reach({}, {}, {t: max((r.held[t] for r in rows), key=len) for t in self.tiled})
        most = dict.fromkeys(self.tiled, 0)
        for across in range(tiling.across):
            columns = self.reach(COLUMNS, across, tiling.across)
            for words in self.word_pieces(tiling):
                for tensor, tile in self.tiles(
                    range(tiling.images), tallest, columns, words
                ).items():
                    most[tensor] = max(most[tensor], tile.words)
        return most

    def best_tiling(self, images: int, room: int) -> tuple[float, Tiling] | None:
        """With its estimated clocks, if any fits so many words."""
        graph, found = self.graph, []
        if any(work.is_oversized(graph.chip) for i in self.layers for work in graph.works[i]):
            return None
        tried = 0
        for words in self._word_cuts():
            for across in _counts(self.steps(COLUMNS)):
                found += self._best_down(images, room, across, words)
                if len(found) > 12 and _least(found[-4:]) > _least(found):
                    break
            tried += bool(found)
            if tried == 3 or not self.moved:
                break
        return min(found, key=lambda each: each[0], default=None)

    def _side(self, index: int, axis: int) -> tuple[int, int]:
        """Of a layer's result, and the steps in which tiles may share it out."""
        tensor = self.graph.layers[index].result.tensor
        in_runs = axis == COLUMNS and index in self.stored
        return tensor.shape[1 + axis], self.graph.layouts[tensor].run if in_runs else 1

    def _word_cuts(self) -> Iterator[int | None]:
        yield None
        if len(self.layers) == 1:
            works = self.graph.works[self.layers.start]
            step = max(works[0].result.slab_words, *(work.unit_words for work in works))
            units = ceil_div(works[0].words, step)
            while units > 1:
                units = ceil_div(units, 2)
                yield units * step

    def _best_down(
        self, images: int, room: int, across: int, words: int | None
    ) -> list[tuple[float, Tiling]]:
        columns = self.reach(COLUMNS, across // 2, across, largest=True)
        shares = [(ceil_div(images, count), 1) for count in _counts(images)]
        found: list[tuple[float, Tiling]] = []
        worse = 0
        for together, down in [*shares, *((1, count) for count in _counts(self.steps(ROWS))[1:])]:
            tiling = Tiling(together, down, across, words)
            rows = self.reach(ROWS, down // 2, down, largest=True)
            tiles = self.tiles(range(together), rows, columns, self.word_pieces(tiling)[0])
            count = ceil_div(images, together) * down * across * len(self.word_pieces(tiling))
            for slots in (2, 1) if count > 1 else (1,):
                tiling = tiling._replace(slots=slots)
                size = sum(tile.words * self.slots(t, tiling) for t, tile in tiles.items())
                if size <= room and all(tile.is_addressable for tile in tiles.values()):
                    clocks = self._clocks(tiling, images, rows, columns, tiles)
                    worse += bool(found) and clocks >= _least(found) and slots == 2
                    found.append((clocks, tiling))
                    break
            if worse == 2 or (found and not self.moved and found[-1][1].slots == 1):
                break
        return found

    def _clocks(
        self, tiling: Tiling, images: int, rows: Reach, columns: Reach, tiles: dict[Tensor, Tile]
    ) -> float:
        """From the middle tile, which stands for all."""
        graph, chip, cuts = self.graph, self.graph.chip, len(self.word_pieces(tiling))
        places = ceil_div(images, tiling.images) * tiling.down * tiling.across
        share = images / (ceil_div(images, tiling.images) * tiling.images)
        for axis, count in ((ROWS, tiling.down), (COLUMNS, tiling.across)):
            share *= self.steps(axis) / (count * ceil_div(self.steps(axis), count))

        computing = commands = 0.0
        for index in self.layers:
            has_other = graph.layers[index].finish.other is not None
            for work in graph.works[index]:
                down = work.part.rows.within(rows.computed[index])
                along = work.part.columns.within(columns.computed[index])
                if down.outputs and along.outputs:
                    computing += self._work_clocks(work, tiling, down, along, has_other)
                    pages = 0 if work.filters is None else work.filters.pages
                    commands += max(cuts, 8 * pages / chip.pages) * tiling.images**0.5
        engine = places * (share * computing + commands * COMMAND_CLOCKS)

        moving = 0.0
        for tensor, slabs in self.loaded.items():
            shared = cuts > 1 and tiles[tensor].box.slabs == self._slabs[tensor]
            box = tiles[tensor].box
            count = sum(len(common(each, box.slabs)) for each in slabs)
            moving += self._move_clocks(tiles[tensor], len(box.rows), count) / (
                cuts if shared else 1
            )
        for index in self.stored:
            result = graph.layers[index].result
            count = len(common(graph.slabs(result), tiles[result.tensor].box.slabs))
            moving += self._move_clocks(tiles[result.tensor], len(rows.owned[index]), count)
        (first, again), each_tile = self._constant_clocks(), moving
        constants = first + again * (places - 1)
        moving *= places * cuts * share
        if tiling.slots == 1:
            return max(engine, constants) + moving
        # The engine waits for the first load and the last store, the DMA for part of two tiles.
        dma = moving + constants
        idle = max(2 * engine / (places * cuts) - each_tile, 0)
        return max(engine + each_tile, dma + idle) + min(engine, dma) / 16

    def _work_clocks(
        self, work: Work, tiling: Tiling, down: Axis, along: Axis, has_other: bool
    ) -> float:
        chip, source = self.graph.chip, work.source
        across = along.stride * source.slab_words
        height, width = tiling.images * len(down.outputs), len(along.outputs)
        patches = best_patches(chip, Spacing(across, width * across, source.paired), height, width)
        taps = down.size * along.size * (1 if work.filters is None else work.filters.groups)
        return engine_clocks(work, chip, taps, work.words, height * width, patches, has_other)

    def _move_clocks(self, tile: Tile, rows: int, slabs: int) -> float:
        chip, layout = self.graph.chip, tile.layout
        rows *= len(tile.box.images)
        runs = len(tile.box.columns) // layout.run
        sectors = rows * slabs * runs
        gapless = tile.row_pitch == slabs * tile.slab_pitch or not chip.encrypted
        loops = sorted((rows, slabs, runs if chip.encrypted else 1))
        commands = 1 if gapless and runs == layout.runs else loops[0] * loops[1]
        return chip.transfer_clocks(sectors * layout.sector_size / WORD_BYTES, sectors, commands)

    def _constant_clocks(self) -> tuple[float, float]:
        """To load the filters and tables for the first tile, and again for each later one."""
        graph, chip = self.graph, self.graph.chip
        works = (work for index in self.layers for work in graph.works[index])
        filters = {work.constant: work.filters for work in works if work.filters}.values()
        tables = {graph.layers[index].finish.table for index in self.layers} - {None}

        def clocks(sectors: int, commands: float) -> float:
            return chip.transfer_clocks(sectors * SECTOR_BYTES / WORD_BYTES, sectors, commands)

        pages = sum(each.pages + ceil_div(8 * each.pages, chip.pages) - 1 for each in filters)
        weights = clocks(
            sum(each.sectors for each in filters), len(filters) + 8 * pages / chip.pages
        )
        looking_up = clocks(len(tables) * TABLE_BYTES // SECTOR_BYTES, len(tables))
        again = weights * (pages > chip.pages) + looking_up * (len(tables) > TABLES)
        return weights + looking_up, again


def _counts(most: int) -> list[int]:
    """Numbers of pieces from 1 to `most`, about a third apart, each the least for its size."""
    counts = [1]
    while counts[-1] < most:
        size = min(ceil_div(most, counts[-1]) - 1, ceil_div(3 * most, 4 * counts[-1]))
        counts.append(ceil_div(most, size))
    return counts


def _runs_of(numbers: set[int]) -> list[range]:
    starts = sorted(number for number in numbers if number - 1 not in numbers)
    lasts = sorted(number for number in numbers if number + 1 not in numbers)
    return [range(start, last + 1) for start, last in zip(starts, lasts, strict=True)]


def _least(found: list[tuple[float, Tiling]]) -> float:
    return min(clocks for clocks, _ in found)
