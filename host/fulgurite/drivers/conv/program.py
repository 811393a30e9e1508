"""Layers, compiled once and run for any batch."""

import functools
import itertools
import secrets
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..aes import XtsKey
from ..buffers import Bytes
from ..call import Call
from ..plan import Plan
from ..runner import Runner
from .chip import SECTOR_BYTES, Chip
from .graph import Graph
from .layers import Integers, Layer, Tensor
from .planning import Layout
from .script import Script, compile_script, layout_of
from .sectors import ceil_div, pieces, xts
from .traffic import TALLY_SECTOR

_GROUP_SIZES = 1, 4, 32  # of images that go through each layer together
_MOST_IMAGES = 256  # in a list
_MOST_CLOCKS = 4_000_000  # of a list, beyond which a further doorbell costs nothing worth saving


class Outcome(NamedTuple):
    outputs: list[Integers]  # (N, C, H, W)
    clipped: Integers  # (N, layers); images that shared a command each get its whole count
    cycles: list[int]  # of each layer, if they ran apart


class Program:
    def __init__(
        self,
        layers: Sequence[Layer],
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        chip: Chip,
    ) -> None:
        self._graph = Graph(layers, inputs, outputs, chip)
        self._layout = functools.cache(self._new_layout)
        self.script = functools.lru_cache(8)(self._new_script)

    def run(
        self, runner: Runner, arrays: Sequence[Integers], key: bytes | None, apart: bool = False
    ) -> Outcome:
        """With `apart`, the list is cut wherever it goes on to another layer."""
        graph, count = self._graph, len(arrays[0])
        outputs = [np.empty((count, *tensor.shape), tensor.dtype) for tensor in graph.outputs]
        clipped = np.zeros((count, len(graph.layers)), np.int64)
        cycles = [0] * len(graph.layers) if apart else []
        with runner.call() as call:
            values = {}
            if key is not None:
                call.wipe_on_failure()
                slots = XtsKey(key).load(call)
                values = {"data key": slots.data, "tweak key": slots.tweak}
            if graph.constants:
                _stage(
                    call, values, "constants", np.concatenate(graph.constants), key, SECTOR_BYTES
                )
            for images in pieces(range(count), self._images_a_list(count, runner)):
                script = self.script(len(images))
                memory = {}
                for region, size in script.region_bytes.items():
                    memory[region] = _stage(call, values, region, np.zeros(size, np.uint8))
                for at, (tensor, array) in enumerate(zip(graph.inputs, arrays, strict=True)):
                    layout, region = graph.layouts[tensor], f"input {at}"
                    data = np.zeros(script.region_bytes[region], np.uint8)
                    layout.pack(array[images.start : images.stop], data)
                    _stage(call, values, region, data, key, layout.sector_size)
                self._ring(call, runner.prepare(script.commands), script, values, cycles)

                def read(region: str, sector_size: int) -> Bytes:
                    data = memory[region].copy()
                    if key is None:
                        return data
                    sectors = data.reshape(-1, sector_size)
                    return xts(sectors, key, values[f"{region} tweak"], decrypt=True).reshape(-1)

                for at, tensor in enumerate(graph.outputs):
                    layout = graph.layouts[tensor]
                    data = read(f"output {at}", layout.sector_size)
                    outputs[at][images.start : images.stop] = layout.unpack(data, len(images))
                counts = read("tallies", TALLY_SECTOR).view("<u8")
                for (layer, own), clips in zip(script.tallies, counts.tolist(), strict=False):
                    clipped[images.start + own.start : images.start + own.stop, layer] += clips
        return Outcome(outputs, clipped, cycles)

    def _ring(
        self, call: Call, plan: Plan, script: Script, values: dict[str, int], cycles: list[int]
    ) -> None:
        if not cycles:
            return call.run(plan, values)
        first = 0
        for layer, commands in itertools.groupby(script.layers):
            part, before = range(first, first + len([*commands])), call.cost.cycles
            call.run(plan, values, part)
            cycles[layer] += call.cost.cycles - before
            first = part.stop
        return None

    def _images_a_list(self, count: int, runner: Runner) -> int:
        graph, layout = self._graph, self._best_layout(count)
        layouts = (graph.layouts[tensor] for tensor in (*graph.inputs, *graph.outputs))
        most = runner.max_buffer_bytes // sum(each.sectors * each.sector_size for each in layouts)
        groups = max(int(_MOST_CLOCKS // layout.clocks), 1)
        return max(min(count, most, groups * layout.images, _MOST_IMAGES), 1)

    def _best_layout(self, images: int) -> Layout:
        """Larger groups share more weights, but leave less of each image on chip."""
        best = self._layout(1)
        for size in sorted({min(size, images) for size in _GROUP_SIZES} - {1}):
            layout = self._layout(ceil_div(images, ceil_div(images, size)))
            if layout.clocks / layout.images >= best.clocks / best.images:
                break
            best = layout
        return best

    def _new_layout(self, images: int) -> Layout:
        return layout_of(self._graph, images, tallies=True)

    def _new_script(self, images: int) -> Script:
        return compile_script(self._graph, self._best_layout(images), images)


def _stage(
    call: Call,
    values: dict[str, int],
    region: str,
    data: Bytes,
    key: bytes | None = None,
    sector_size: int = 1,
) -> Bytes:
    tweak = values[f"{region} tweak"] = secrets.randbits(128)
    if key is not None:
        data = xts(data.reshape(-1, sector_size), key, tweak, decrypt=False)
    buffer = call.borrow(max(data.size, 1))
    buffer.array[: data.size] = data.reshape(-1)
    values[region] = buffer.address
    return buffer.array[: data.size]
