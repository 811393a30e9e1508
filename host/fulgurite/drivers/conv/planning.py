"""Decides which tensors stay on chip whole, which layers run as chains, and where all tiles lie."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from .chains import Chain, Tiling
from .graph import Graph
from .layers import Tensor
from .piecewise import least_words
from .tiles import GRAIN, Box, Tile

_Key = TypeVar("_Key", bound=Hashable)

_LONGEST_CHAIN = 8
_TILE_SHARES = 0.25, 0.55, 0.85  # of the scratchpad, kept for tiles wherever a layer needs any
_PIECEWISE_CLOCKS = 1e12  # only if nothing else fits


class Stage(NamedTuple):
    chain: Chain
    tiling: Tiling | None  # None for a layer whose windows need several commands each
    room: int


@dataclass(frozen=True)
class Layout:
    """For a group of images that go through the layers together. Addresses are in words."""

    images: int
    clocks: float  # estimated
    stages: list[Stage]
    resident: dict[Tensor, Tile]
    slots: dict[tuple[int, Tensor | None, int], int]  # by stage, tensor and slot
    words: int


def plan(graph: Graph, images: int, reserved: int) -> Layout:
    """Leaves the scratchpad's first words alone."""
    planner = _Planner(graph, images)
    room = capacity = graph.chip.scratchpad_words - reserved
    while room > capacity // 4:  # lifetimes leave gaps, and the tiles' sizes are estimates
        choices = dict.fromkeys(frozenset(planner.resident(room, each)) for each in _TILE_SHARES)
        plans = [(*planner.stages(each, room), each) for each in choices]
        clocks, stages, resident = min(plans, key=lambda each: each[0])
        if clocks < math.inf:
            layout = planner.placed(clocks, stages, resident, reserved)
            if layout.words <= graph.chip.scratchpad_words:
                return layout
        room -= capacity // 16
    raise ValueError("even the smallest part of this job outgrows the scratchpad")


def laid_out(
    blocks: Mapping[_Key, tuple[int, range]], first: int = 0
) -> tuple[dict[_Key, int], int]:
    """Places blocks of a size and a lifetime, the largest first. Also gives where all end."""
    places: dict[_Key, range] = {}
    alive: dict[int, list[range]] = {}
    for key, (size, life) in sorted(blocks.items(), key=lambda item: -item[1][0]):
        start = first
        rivals = {place for moment in life for place in alive.get(moment, ())}
        for place in sorted(rivals, key=lambda place: place.start):
            if place.start < start + size:
                start = max(start, place.stop)
        places[key] = range(start, start + size)
        for moment in life:
            alive.setdefault(moment, []).append(places[key])
    end = max((place.stop for place in places.values()), default=first)
    return {key: place.start for key, place in places.items()}, end


def stage_lifetimes(graph: Graph, stages: list[Stage]) -> dict[Tensor, range]:
    stage_of = [number for number, stage in enumerate(stages) for _ in stage.chain.layers]
    return {
        tensor: range(stage_of[life.start], stage_of[life[-1]] + 1)
        for tensor, life in graph.lifetimes.items()
        if life
    }


class _Planner:
    def __init__(self, graph: Graph, images: int) -> None:
        self._graph, self._images = graph, images
        self._whole = {
            tensor: Tile.of(
                layout,
                Box(range(images), range(layout.height), range(layout.slabs), range(layout.width)),
                graph.chip,
                moved=False,
            )
            for tensor, layout in graph.layouts.items()
        }
        self._alive: list[list[Tensor]] = [[] for _ in graph.layers]
        for tensor, life in graph.lifetimes.items():
            for index in life:
                self._alive[index].append(tensor)
        self._known: dict[Hashable, tuple[float, Stage]] = {}

    def resident(self, room: int, tile_share: float) -> set[Tensor]:
        """Starts with all, and gives up the largest and longest-lived wherever room is short."""
        graph, whole = self._graph, self._whole
        kept = {
            tensor
            for tensor, tile in whole.items()
            if tile.is_addressable and tensor not in (*graph.inputs, *graph.outputs)
        }
        index = 0
        while index < len(graph.layers):
            layer, here = graph.layers[index], [t for t in self._alive[index] if t in kept]
            tiled = {view.tensor for view in (*layer.reads, layer.result)} - kept
            for_tiles = min(tile_share * room, sum(whole[t].words + GRAIN for t in tiled))
            if sum(whole[tensor].words for tensor in here) + for_tiles <= room:
                index += 1
                continue
            worst = max(here, key=lambda t: whole[t].words * len(graph.lifetimes[t]))
            kept.remove(worst)
            index = graph.lifetimes[worst].start
        return kept

    def stages(self, resident: frozenset[Tensor], room: int) -> tuple[float, list[Stage]]:
        """The cheapest way to cut the layers into chains."""
        best: list[tuple[float, Stage | None]] = [(0.0, None)]
        for stop in range(1, len(self._graph.layers) + 1):
            options = []
            for start in reversed(range(max(stop - _LONGEST_CHAIN, 0), stop)):
                if start + 1 < stop and not self._hands_tiles_on(start, resident):
                    break
                clocks, stage = self._stage(range(start, stop), resident, room)
                options.append((best[start][0] + clocks, stage))
                if clocks == math.inf and len(options) > 3:
                    break
            best.append(min(options, key=lambda option: option[0]))
        stages: list[Stage] = []
        while last := best[stages[-1].chain.layers.start if stages else -1][1]:
            stages.append(last)
        return best[-1][0], stages[::-1]

    def placed(
        self, clocks: float, stages: list[Stage], resident: frozenset[Tensor], first: int
    ) -> Layout:
        lives = stage_lifetimes(self._graph, stages)
        blocks: dict[tuple[int, Tensor | None, int], tuple[int, range]] = {
            (-1, tensor, 0): (self._whole[tensor].words, life)
            for tensor, life in lives.items()
            if tensor in resident
        }
        for number, (chain, tiling, room) in enumerate(stages):
            life = range(number, number + 1)
            if tiling is None:
                blocks[number, None, 0] = room, life
                continue
            for tensor, words in chain.slot_words(tiling).items():
                for slot in range(chain.slots(tensor, tiling)):
                    blocks[number, tensor, slot] = words, life
        places, end = laid_out(blocks, first)
        tiles = {
            tensor: replace(tile, address=places[-1, tensor, 0])
            for tensor, tile in self._whole.items()
            if tensor in resident
        }
        return Layout(self._images, clocks, stages, tiles, places, end)

    def _hands_tiles_on(self, index: int, resident: frozenset[Tensor]) -> bool:
        """Whether a tensor that is not on chip whole outlives that layer."""
        lives = self._graph.lifetimes
        return any(t not in resident and lives[t].stop > index + 1 for t in self._alive[index])

    def _stage(self, layers: range, resident: frozenset[Tensor], room: int) -> tuple[float, Stage]:
        here = frozenset(t for index in layers for t in self._alive[index] if t in resident)
        room = (room - sum(self._whole[tensor].words for tensor in here)) // GRAIN * GRAIN
        if (key := (layers, here, room)) not in self._known:
            chain = Chain(self._graph, layers, here)
            if found := chain.best_tiling(self._images, room):
                self._known[key] = found[0], Stage(chain, found[1], room)
            else:
                fits = len(layers) == 1 and least_words(chain) <= room
                self._known[key] = _PIECEWISE_CLOCKS if fits else math.inf, Stage(chain, None, room)
        return self._known[key]
