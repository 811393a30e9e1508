"""Compiles a graph into one command list, for a number of images."""

import itertools
from dataclasses import dataclass, replace

from ...commands import CommandList
from ...design.platform import ROW_BYTES
from ...layouts.scratchpad import Wipe
from .chains import COLUMNS, ROWS, Chain, Reach, Tiling
from .chip import WORD_BYTES
from .graph import Graph
from .layers import Tensor
from .piecewise import Piecewise
from .planning import Layout, laid_out, plan, stage_lifetimes
from .sectors import ceil_div, common, pieces
from .tiles import Box, Tile
from .traffic import TALLIES, TALLY_SECTOR, TALLY_WORDS, Traffic
from .transfers import Place
from .windows import Operands, Windows

BURST_BYTES = 256  # of the longest, at which tensors in DDR are aligned


@dataclass(frozen=True)
class Script:
    """The list's regions of DDR are `input <n>`, `output <n>`, `work`, `tallies`, and those of the
    graph's constants. Each has variables, as transfers.py describes.
    """

    commands: CommandList
    layers: list[int]  # for which each command works
    region_bytes: dict[str, int]  # but for the constants'
    tallies: list[tuple[int, range]]  # the layer and the images of each count


def counts_clips(graph: Graph) -> bool:
    return any(layer.finish.counts_above or layer.finish.counts_below for layer in graph.layers)


def layout_of(graph: Graph, images: int, tallies: bool) -> Layout:
    return plan(graph, images, TALLY_WORDS if tallies and counts_clips(graph) else 0)


def compile_script(
    graph: Graph, layout: Layout, images: int, *, tallies: bool = True, wipe_first: bool = False
) -> Script:
    """The images go through in groups, of the size that the layout is for.

    Without `tallies`, a result that counts as clipped stops the list. `wipe_first` keeps what lay
    on chip out of an output's spare columns. Under XTS the list ends by wiping what it has used.
    """
    writer = _Writer(graph, layout, images, tallies)
    for group in pieces(range(images), layout.images):
        writer.run(group)
    traffic = writer.traffic
    traffic.store_tallies()

    commands = CommandList()
    rows = max(ceil_div(layout.words * WORD_BYTES, ROW_BYTES), traffic.private_rows, 1)
    wiped = commands.add(Wipe(rows=rows)) if wipe_first else None
    layers = [0] * len(commands) + traffic.schedule.write(commands, wiped)
    if graph.chip.encrypted:
        commands.add(Wipe(rows=rows), after=commands.everything())
        layers.append(layers[-1])
    counts = {"tallies": ceil_div(len(traffic.tallies), TALLIES) * TALLY_SECTOR}
    return Script(commands, layers, writer.region_bytes | counts, traffic.tallies)


class _Writer:
    def __init__(self, graph: Graph, layout: Layout, images: int, tallies: bool) -> None:
        self._graph, self._layout, self._tallies = graph, layout, tallies
        self._regions = {tensor: f"input {at}" for at, tensor in enumerate(graph.inputs)}
        self._regions |= {tensor: f"output {at}" for at, tensor in enumerate(graph.outputs)}
        self.region_bytes = {
            region: images * self._bytes(tensor) for tensor, region in self._regions.items()
        }
        moved = {tensor for stage in layout.stages for tensor in stage.chain.moved}
        spilled = {
            tensor: (ceil_div(layout.images * self._bytes(tensor), BURST_BYTES) * BURST_BYTES, life)
            for tensor, life in stage_lifetimes(graph, layout.stages).items()
            if tensor in moved and tensor not in self._regions
        }
        self._offsets, self.region_bytes["work"] = laid_out(spilled)
        self.traffic = Traffic(graph.chip, self.region_bytes)
        self._places: dict[Tensor, Place] = {}
        self._sectors = 0  # of `work`, so far: no tweak repeats, even where tensors share memory

    def run(self, group: range) -> None:
        for tensor, region in self._regions.items():
            layout = self._graph.layouts[tensor]
            self._places[tensor] = Place(region).after(
                group.start * layout.sectors, layout.sector_size
            )
        for tensor, offset in self._offsets.items():
            self._places[tensor] = Place("work", offset, self._sectors)
            self._sectors += len(group) * self._graph.layouts[tensor].sectors
        tallied = len(self.traffic.tallies)

        images = range(len(group))
        for number, (chain, tiling, room) in enumerate(self._layout.stages):
            if tiling is not None:
                self._run_chain(number, chain, tiling, images)
                continue
            first = self._layout.slots[number, None, 0]
            windows = self._windows(chain.layers.start)
            place, space = self._places.__getitem__, range(first, first + room)
            Piecewise(windows, self._layout.resident, place, space).run(images)
        self.traffic.tallies[tallied:] = [
            (layer, group[own.start : own.stop]) for layer, own in self.traffic.tallies[tallied:]
        ]

    def _bytes(self, tensor: Tensor) -> int:
        layout = self._graph.layouts[tensor]
        return layout.sectors * layout.sector_size

    def _windows(self, index: int) -> Windows:
        return Windows(self._graph, self.traffic, index, self._tallies)

    def _run_chain(self, number: int, chain: Chain, tiling: Tiling, images: range) -> None:
        tiles = dict(self._layout.resident)
        turns = dict.fromkeys(chain.tiled, 0)
        written = {self._graph.layers[index].result.tensor for index in chain.layers}
        for together, rows, columns, words in itertools.product(
            pieces(images, tiling.images),
            [chain.reach(ROWS, tile, tiling.down) for tile in range(tiling.down)],
            [chain.reach(COLUMNS, tile, tiling.across) for tile in range(tiling.across)],
            chain.word_pieces(tiling),
        ):
            for tensor, tile in chain.tiles(together, rows, columns, words).items():
                if tensor not in written and tensor in tiles and tiles[tensor].box == tile.box:
                    continue
                slot = turns[tensor] % chain.slots(tensor, tiling)
                turns[tensor] += 1
                tile = tiles[tensor] = replace(
                    tile, address=self._layout.slots[number, tensor, slot]
                )
                for slabs in chain.loaded.get(tensor, ()):
                    box = tile.box._replace(slabs=common(slabs, tile.box.slabs))
                    self.traffic.move_tile(tile, box, self._places[tensor], store=False)
            for index in chain.layers:
                self._compute(index, tiles, together, rows, columns, words)
                if index in chain.stored:
                    self._store(index, tiles, together, rows, columns, words)

    def _compute(
        self,
        index: int,
        tiles: dict[Tensor, Tile],
        images: range,
        rows: Reach,
        columns: Reach,
        words: range | None,
    ) -> None:
        layer = self._graph.layers[index]
        other = None if layer.finish.other is None else tiles[layer.finish.other.tensor]
        for work in self._graph.works[index]:
            part = work.part
            axes = (
                part.rows.within(rows.computed[index]),
                part.columns.within(columns.computed[index]),
            )
            if axes[0].outputs and axes[1].outputs:
                operands = Operands(tiles[part.source.tensor], tiles[layer.result.tensor], other)
                self._windows(index).compute(
                    work, operands, images, axes, words or range(work.words)
                )

    def _store(
        self,
        index: int,
        tiles: dict[Tensor, Tile],
        images: range,
        rows: Reach,
        columns: Reach,
        words: range | None,
    ) -> None:
        view = self._graph.layers[index].result
        tile = tiles[view.tensor]
        runs = tile.layout.whole_runs(columns.owned[index])
        box = Box(images, rows.owned[index], self._graph.slabs(view, words), runs)
        self.traffic.move_tile(tile, box, self._places[view.tensor], store=True)
