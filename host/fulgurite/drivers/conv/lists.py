"""A program's command list in DDR, and one run of it with its own inputs and outputs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..aes.sectors import BLOCK_BYTES
from ..call import Call
from ..cost import Tally
from ..memory import DeviceBuffer
from ..runner import Runner
from .chip import WORD_BYTES
from .cipher import HostKey, fresh_tweak
from .graph import Graph
from .layers import Integers
from .script import BURST_BYTES, Script
from .sectors import ceil_div
from .staging import Spot
from .tensors import TensorLayout
from .traffic import TALLY_SECTOR

_REGION_TWEAKS = 1 << 64


class Outcome(NamedTuple):
    outputs: list[Integers]  # (N, C, H, W)
    clipped: Integers  # (N, layers); images that shared a command each get its whole count
    cycles: list[int]  # of each layer, if they ran apart


class _Region(NamedTuple):
    name: str
    side: int  # which buffer it is in
    offset: int


class List:
    """A run takes two buffers of `sizes`: one for all inputs, and one for all that is read back."""

    def __init__(self, runner: Runner, graph: Graph, script: Script) -> None:
        self.plan, self.layers = runner.prepare(script.commands), script.layers
        work = script.region_bytes["work"]
        self.work = runner.device_buffer(work) if work else None
        self.inputs = [graph.layouts[tensor] for tensor in graph.inputs]
        self.outputs: list[TensorLayout] = [graph.layouts[tensor] for tensor in graph.outputs]
        self.no_clips = bytes(len(script.tallies) * WORD_BYTES)
        # XTS's blocks do not depend on each other, so a lone sector need not be read to its end.
        used = ceil_div(len(self.no_clips), BLOCK_BYTES) * BLOCK_BYTES
        self.tally_sector = min(used, TALLY_SECTOR)
        self.tally_bytes = script.region_bytes["tallies"] if used > TALLY_SECTOR else used

        sides = (
            [f"input {at}" for at in range(len(graph.inputs))],
            [*(f"output {at}" for at in range(len(graph.outputs))), "tallies"],
        )
        self.regions: list[_Region] = []
        sizes = [0, 0]
        for side, names in enumerate(sides):
            for name in names:
                offset = ceil_div(sizes[side], BURST_BYTES) * BURST_BYTES
                self.regions.append(_Region(name, side, offset))
                sizes[side] = offset + script.region_bytes[name]
        self.sizes = tuple(sizes)

        counts = enumerate(script.tallies)
        uses = [(at, image, layer) for at, (layer, images) in counts for image in images]
        self.tallied = np.array(uses, np.intp).reshape(-1, 3).T  # each count, image and layer


class Flight:
    """For those images of a batch. Every flight has tweaks that no other has."""

    tally: Tally  # of its call

    def __init__(
        self,
        commands: List,
        buffers: Sequence[DeviceBuffer],
        constants: Spot | None,
        key: HostKey | None,
        images: range,
    ) -> None:
        self.list, self.images, self._buffers, self._key = commands, images, buffers, key
        self._constants = constants
        self._values: dict[str, int] = {}
        self._spots = []
        tweak = fresh_tweak() if key else 0
        if constants:
            constants.name("constants", self._values)
        if commands.work:
            Spot(commands.work, tweak).name("work", self._values)
        for name, side, offset in commands.regions:
            tweak += _REGION_TWEAKS
            self._spots.append(spot := Spot(buffers[side], tweak, offset))
            spot.name(name, self._values)

    def fill(self, arrays: Sequence[Integers]) -> None:
        own = slice(self.images.start, self.images.stop)
        for spot, layout, array in zip(self._spots, self.list.inputs, arrays, strict=False):
            spot.put(layout, array[own], self._key)
        self._buffers[0].flush()

    def start(self, call: Call, slots: dict[str, int], part: range | None = None) -> None:
        self.tally = call.tally
        call.keep(self)
        call.start(self.list.plan, self._values | slots, part)
        if self._key and not part:
            commands = self.list
            *spots, tallies = self._spots[len(commands.inputs) :]
            for spot, layout in zip(spots, commands.outputs, strict=True):
                self._key.foresee(len(self.images) * layout.size, spot.tweak, layout.sector_size)
            if commands.no_clips:
                self._key.foresee(commands.tally_bytes, tallies.tweak, commands.tally_sector)

    def empty(self, outcome: Outcome) -> None:
        """Once its list has ended."""
        commands, own = self.list, slice(self.images.start, self.images.stop)
        *spots, tallies = self._spots[len(commands.inputs) :]
        self._buffers[1].invalidate()
        for spot, layout, output in zip(spots, commands.outputs, outcome.outputs, strict=True):
            spot.get(layout, output[own], self._key)
        if commands.no_clips:
            counts = tallies.read(commands.tally_bytes, commands.tally_sector, self._key)
            if not counts.tobytes().startswith(commands.no_clips):
                at, images, layers = commands.tallied
                np.add.at(outcome.clipped[own], (images, layers), counts.view("<i8")[at])
