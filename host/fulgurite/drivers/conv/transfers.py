"""Turns the move of some sectors into as few DMA commands as their shape allows."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...commands import variable
from ...layouts.aes import Xts
from ...layouts.dma import Copy
from .chip import WORD_BYTES
from .tiles import Box, Tile


class Place(NamedTuple):
    """Where sectors start in one of a list's regions of DDR.

    The list has the variables `<region>` for its address, and `<region> tweak` for its first tweak.
    """

    region: str
    offset: int = 0  # in bytes
    sector: int = 0

    def after(self, sectors: int, size: int, numbered: int | None = None) -> "Place":
        numbered = sectors if numbered is None else numbered
        return Place(self.region, self.offset + sectors * size, self.sector + numbered)


class Loop(NamedTuple):
    """Over sectors, with its strides in each numbering."""

    passes: int
    local: int  # in bytes
    ddr: int
    tweak: int


class Move(NamedTuple):
    place: Place
    local: int  # in bytes
    sector_size: int
    loops: Iterable[Loop]  # the outermost first


def tile_move(tile: Tile, box: Box, place: Place) -> Move:
    """Of a box within the tile, in whole runs. `place` is that of the tensor's first image."""
    layout, size = tile.layout, tile.layout.sector_size
    pitches = layout.slabs * layout.runs, layout.runs
    corner = box.images.start * layout.height + box.rows.start, box.slabs.start
    run = box.columns.start // layout.run
    (row, slab), (row_tweak, slab_tweak) = pitches, layout.numbering or pitches
    pitch = tile.row_pitch * WORD_BYTES
    loops = [
        Loop(
            len(box.images), len(tile.box.rows) * pitch, layout.sectors, layout.height * row_tweak
        ),
        Loop(len(box.rows), pitch, row, row_tweak),
        Loop(len(box.slabs), tile.slab_pitch * WORD_BYTES, slab, slab_tweak),
        Loop(len(box.columns) // layout.run, size, 1, 1),
    ]
    numbered = corner[0] * row_tweak + corner[1] * slab_tweak + run
    first = place.after(corner[0] * row + corner[1] * slab + run, size, numbered)
    return Move(first, tile.at(*(axis.start for axis in box)) * WORD_BYTES, size, loops)


def commands(move: Move, *, store: bool, encrypted: bool) -> Iterator[Copy | Xts]:
    """With the variables `data key` and `tweak key` for the slots."""
    size = row_bytes = move.sector_size
    loops = _merged(loop if encrypted else loop._replace(tweak=0) for loop in move.loops)
    if loops and (loops[-1].local, loops[-1].ddr) == (size, 1) and not encrypted:
        row_bytes *= loops.pop().passes  # only XTS needs a row for each sector
    rows, *outer = sorted(loops, reverse=True) or [Loop(1, 0, 0, 0)]
    near, far = ("source", "destination") if store else ("destination", "source")
    region, offset, sector = move.place

    for indices in itertools.product(*(range(loop.passes) for loop in outer)):
        local, ddr, tweak = (
            sum(index * loop[field] for index, loop in zip(indices, outer, strict=True))
            for field in (1, 2, 3)
        )
        fields = {
            f"{near}_local": 1,
            near: move.local + local,
            f"{near}_stride": rows.local,
            far: variable(region) + offset + ddr * size,
            f"{far}_stride": rows.ddr * size,
            "row_bytes": row_bytes,
            "rows": rows.passes,
        }
        if not encrypted:
            yield Copy(**fields)
            continue
        yield Xts(
            decrypt=not store,
            key_slot=variable("data key"),
            tweak_slot=variable("tweak key"),
            tweak=variable(f"{region} tweak") + sector + tweak,
            tweak_step=rows.tweak,
            **fields,
        )


def _merged(loops: Iterable[Loop]) -> list[Loop]:
    """Drops loops of one pass, and joins each to the one outside it if no numbering has a gap."""
    merged: list[Loop] = []
    for loop in loops:
        if loop.passes == 1:
            continue
        if merged and merged[-1][1:] == tuple(loop.passes * stride for stride in loop[1:]):
            merged[-1] = loop._replace(passes=loop.passes * merged[-1].passes)
        else:
            merged.append(loop)
    return merged
