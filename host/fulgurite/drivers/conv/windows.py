"""The engine's commands for one part of a layer, on tiles that are on chip."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...layouts.conv import Convolve, Pool
from .chip import SECTOR_ROWS
from .graph import MEANS, Graph, Work
from .layers import Axis, Combine, Pooling, View, group_channels
from .patches import Patches, Spacing, best_patches
from .schedule import Access, Stream
from .sectors import ceil_div, pieces
from .tiles import Tile
from .timing import COMMAND_CLOCKS, engine_clocks
from .traffic import Traffic

Fields = dict[str, int]


def _most(field: str) -> int:
    return (1 << Convolve.FIELDS[field][1]) - 1


_ADDRESSES, _COORDINATES = _most("source"), _most("top")


class Operands(NamedTuple):
    source: Tile
    result: Tile
    other: Tile | None


class Chunk(NamedTuple):
    """Some of a window's taps, which lie together in the weight RAM."""

    groups: range
    first_tap: int
    taps: int
    last: bool


class _Piece(NamedTuple):
    """What one command can walk. Several images are one above the other."""

    images: range
    rows: Axis
    columns: Axis


@dataclass(frozen=True)
class Windows:
    """Of one layer."""

    graph: Graph
    traffic: Traffic
    index: int
    tallies: bool  # clipped results are counted, and do not stop the list

    def compute(
        self,
        work: Work,
        tiles: Operands,
        images: range,
        axes: tuple[Axis, Axis],
        words: range,
        chunk: Chunk | None = None,
    ) -> None:
        """Those words of the results of `axes`. A chunk is for one patch and one unit."""
        parts = list(self._pieces(work, tiles, images, *axes))
        if work.filters is None:
            for some in pieces(words, _most("groups") - 1):
                for piece in parts:
                    self._pool(work, tiles, piece, some, chunk)
            return
        layout, chip = work.filters, self.graph.chip
        units = range(words.start // layout.unit_words, ceil_div(words.stop, layout.unit_words))
        alone = layout.bands or not (layout.depthwise or layout.unit_blocks == chip.blocks)
        most = 1 if alone else max(chip.pages * SECTOR_ROWS // 8 // layout.block_rows, 1)
        most = min(most, _most("output_groups") // layout.unit_words)
        for some in pieces(units, ceil_div(len(units), ceil_div(len(units), most))):
            filters, uses = self._filters(work, some, words.stop, chunk)
            for piece in parts:  # which share the weights
                self._convolve(work, tiles, piece, some.start, filters, uses, chunk)

    def _pieces(
        self, work: Work, tiles: Operands, images: range, rows: Axis, columns: Axis
    ) -> Iterator[_Piece]:
        rows_apart = rows.stride > _most("stride") or rows.dilation > _most("row_gap") + 1
        columns_apart = (
            columns.stride * work.source.slab_words > _most("column_stride")
            or columns.outputs.step * work.result.slab_words > _most("destination_gap") + 1
        )
        stacked = None if rows_apart else _stacked(rows, tiles, len(images))
        apart = itertools.product(pieces(images, 1), _cut(rows, rows_apart))
        stacks = [(images, stacked)] if stacked else [*apart]
        for (some, down), along in itertools.product(stacks, _cut(columns, columns_apart)):
            yield _Piece(some, down, along)

    def _filters(
        self, work: Work, units: range, stop: int, chunk: Chunk | None
    ) -> tuple[Fields, list[Access]]:
        layout, finish = work.filters, self.graph.layers[self.index].finish
        assert layout is not None and work.constant is not None
        start = units.start * layout.block_rows
        rows, quarter = range(start, units.stop * layout.block_rows), 0
        if chunk and not layout.repeats:
            skipped, quarter = divmod(chunk.first_tap * layout.tap_quarters, 4)
            end = start + ceil_div((chunk.first_tap + chunk.taps) * layout.tap_quarters, 4)
            rows = range(start + skipped, rows.stop if chunk.last else end)
        row, uses = self.traffic.hold_filters(work.constant, layout, rows)
        fields = {
            "taps": row & _most("taps"),
            "quarter": quarter,
            "scales": row + start + layout.tap_rows - rows.start & _most("scales"),
            "block_rows": layout.block_rows if len(units) > 1 else 0,
            "output_groups": min(units.stop * layout.unit_words, stop)
            - units.start * layout.unit_words,
            "precision": layout.weight_bits // 8,
            "depthwise": layout.depthwise,
            "repeat": layout.repeats,
            "gains": layout.gains,
            "floor": finish.low + 32768,
            "ceiling": 32767 - finish.high,
            "zero": finish.zero & 0xFFFF,
            "stop_above": finish.counts_above,
            "stop_below": finish.counts_below,
        }
        if finish.table is not None:
            slot, use = self.traffic.hold_table(self.graph.tables[finish.table])
            fields |= {"look_up": 1, "table": slot, "zoom": finish.table.zoom}
            uses.append(use)
        return fields, uses

    def _convolve(
        self,
        work: Work,
        tiles: Operands,
        piece: _Piece,
        unit: int,
        filters: Fields,
        uses: list[Access],
        chunk: Chunk | None,
    ) -> None:
        layout, layer, chip = work.filters, self.graph.layers[self.index], self.graph.chip
        assert layout is not None
        word = unit * layout.unit_words
        groups = chunk.groups if chunk else range(layout.groups)
        first = (
            word if layout.depthwise else groups.start + (layout.bands or (0,) * (unit + 1))[unit]
        )
        window, spacing = self._window(work, tiles, piece, first, word)
        window["destination_paired"] = layout.paired
        window["source_paired"] = layout.paired if layout.depthwise else layout.source_paired
        height, width = window["height"], window["width"]
        patches = best_patches(chip, spacing, height, width)
        fields = window | filters | {"pixels": patches.pixels, "wraps": patches.wraps}
        fields["partial"] = bool(chunk and not chunk.last)
        uses = [*uses, *self._uses(tiles, piece)]
        if (other := layer.finish.other) is not None and tiles.other is not None:
            fields |= self._other(other, tiles.other, piece, word, window)
        if (
            self.tallies
            and not fields["partial"]
            and (fields["stop_above"] or fields["stop_below"])
        ):
            fields["tally"], use = self.traffic.tally(self.index, piece.images)
            uses.append(use)
        taps = len(groups) * piece.rows.size * piece.columns.size
        size = fields["output_groups"], height * width
        clocks = engine_clocks(work, chip, taps, *size, patches, other is not None)
        self._add(Convolve(groups=len(groups), **fields), clocks, uses)

    def _pool(
        self, work: Work, tiles: Operands, piece: _Piece, words: range, chunk: Chunk | None
    ) -> None:
        """A mean takes one word of each line, so pairs need a command for each half."""
        kernel, step = work.part.kernel, 1 if work.by_pairs else work.source.slab_words
        for half in range(min(step, len(words))):
            some = words[half::step]
            fields, _ = self._window(work, tiles, piece, some.start, some.start)
            command = Pool(
                groups=len(some),
                source_paired=work.by_pairs,
                destination_paired=work.by_pairs,
                average=kernel in MEANS,
                count_padding=kernel in (Pooling.PADDED_MAXIMUM, Pooling.PADDED_MEAN),
                partial=bool(chunk and not chunk.last),
                **fields,
            )
            taps, pixels = piece.rows.size * piece.columns.size, fields["height"] * fields["width"]
            patches = Patches(pixels, 1, False)
            clocks = engine_clocks(work, self.graph.chip, taps, len(some), pixels, patches, False)
            self._add(command, clocks, self._uses(tiles, piece))

    def _window(
        self, work: Work, tiles: Operands, piece: _Piece, group: int, word: int
    ) -> tuple[Fields, Spacing]:
        source, result, (images, rows, columns) = tiles.source, tiles.result, piece
        held, pixel = source.box, work.source.slab_words
        top, height = rows.first - held.rows.start, len(images) * len(held.rows)
        pitch, dilation = source.row_pitch, rows.dilation if rows.size > 1 else 1
        if dilation > _most("row_gap") + 1:  # one output row, which sees only every so many rows
            top, height = top // dilation, ceil_div(height - top % dilation, dilation)
            pitch, dilation = pitch * dilation, 1
        left = (columns.first - held.columns.start) * pixel
        width = (min(held.columns.stop, work.source.width) - held.columns.start) * pixel
        if min(top, left) < -_COORDINATES // 2 or max(top, left) > _COORDINATES // 2:
            height = 0  # it is all padding
        corner = rows.outputs.start, columns.outputs.start
        origin = _address(
            work.part.source, source, images.start, rows.first, held.columns.start, group
        )
        view = self.graph.layers[self.index].result
        fields = {
            "stride": rows.stride,
            "column_stride": columns.stride * pixel,
            "window_height": rows.size,
            "window_width": columns.size,
            "row_gap": dilation - 1,
            "column_gap": columns.dilation * pixel - 1 if columns.size > 1 else 0,
            "source": origin & _ADDRESSES,
            "source_row_pitch": pitch & _ADDRESSES,
            "source_group_pitch": source.slab_pitch,
            "source_height": max(height, 0),
            "source_width": max(width, 0),
            "top": top & _COORDINATES,
            "left": left & _COORDINATES,
            "padding": work.part.padding,
            "narrow": work.source.bits == 8,
            "destination": _address(view, result, images.start, *corner, word),
            "destination_row_pitch": result.row_pitch * rows.outputs.step & _ADDRESSES,
            "destination_group_pitch": result.slab_pitch,
            "destination_gap": columns.outputs.step * work.result.slab_words - 1,
            "height": len(rows.outputs),
            "width": len(columns.outputs),
        }
        return fields, Spacing(columns.stride * pixel, rows.stride * pitch, work.source.paired)

    def _other(self, view: View, tile: Tile, piece: _Piece, word: int, window: Fields) -> Fields:
        finish, (images, rows, columns) = self.graph.layers[self.index].finish, piece
        one_row, one_column = (side == 1 for side in view.tensor.shape[1:])
        corner = 0 if one_row else rows.outputs.start, 0 if one_column else columns.outputs.start
        pitch = 0 if one_row and len(images) == 1 else tile.row_pitch * rows.outputs.step
        address = _address(view, tile, images.start, *corner, word)
        return {
            "multiply" if finish.combine is Combine.MULTIPLY else "add": 1,
            "other": address - window["destination"] & _ADDRESSES,
            "other_row_pitch": pitch - window["destination_row_pitch"] & _ADDRESSES,
            "other_group_pitch": tile.slab_pitch - window["destination_group_pitch"] & _ADDRESSES,
            "broadcast": one_column,
            "other_zero": finish.other_zero,
        }

    def _uses(self, tiles: Operands, piece: _Piece) -> list[Access]:
        memory, (images, rows, _) = self.traffic.scratchpad, piece
        written = range(rows.outputs.start, rows.outputs[-1] + 1)
        uses = [
            Access(
                memory,
                tiles.source.extent(
                    images, rows.span() if len(images) == 1 else tiles.source.box.rows
                ),
            ),
            Access(memory, tiles.result.extent(images, written), True),
        ]
        if tiles.other is not None:
            uses.append(Access(memory, tiles.other.extent(images, tiles.other.box.rows)))
        return uses

    def _add(self, command: Convolve | Pool, clocks: float, uses: list[Access]) -> None:
        self.traffic.schedule.add(Stream.ENGINE, command, clocks + COMMAND_CLOCKS, self.index, uses)
        self.traffic.check_length()


def _address(view: View, tile: Tile, image: int, row: int, column: int, word: int) -> int:
    """Of a word of the view's pixel."""
    layout = tile.layout
    slab, half = divmod(view.first // group_channels(layout.bits) + word, layout.slab_words)
    return tile.at(image, row, slab, column) + half


def _cut(axis: Axis, apart: bool) -> list[Axis]:
    """A lone output needs no steps, so it fits the command's fields whatever they were."""
    if not apart and len(axis.outputs) > 1:
        return [axis]
    return [
        axis._replace(outputs=range(at, at + 1), first=axis.first + index * axis.stride, stride=1)
        for index, at in enumerate(axis.outputs)
    ]


def _stacked(rows: Axis, tiles: Operands, images: int) -> Axis | None:
    """The rows of all images as one axis, if no window then reaches into the next image."""
    source, count, span = tiles.source.box.rows, len(rows.outputs), rows.span()
    stride = rows.stride if count > 1 else len(source)
    result = tiles.result.box.rows
    if (
        images == 1
        or not 0 < stride <= _most("stride")
        or count * stride != len(source)
        or span.start < source.start
        or span.stop > source.stop
        or rows.outputs != result
        or (tiles.other is not None and tiles.other.box.rows != result)
    ):
        return None
    return rows._replace(outputs=range(result.start, result.start + images * count), stride=stride)
