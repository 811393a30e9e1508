"""One image through the quantised steps on the host, a step at a time, for calibration."""

import functools
from collections.abc import Mapping

import numpy as np

from . import integers
from .assembly import Assembler
from .feeds import Counting
from .graph import Array, Batch
from .grids import LIMITS
from .placement import place
from .rounding import Rounded
from .scales import Scales
from .steps import Gather, Map, Step
from .trace import Trace


class Emulator:
    """It looks a step's weights up only when an image reaches that step."""

    def __init__(self, trace: Trace, scales: Scales, weights: Mapping[str, Rounded]) -> None:
        self.trace, self.scales, self.places = trace, scales, place(trace, scales.bits)
        self.layers = functools.cache(Assembler(self.places, scales, weights).layers)
        self.last_readers = {
            self.places[each].tensor: step
            for step in trace.steps
            for each in (*step.inputs, step.output)
            if each in self.places
        }


class Emulation:
    """`emulation[map]` is a map in floats, from its own step to the last one that reads it."""

    def __init__(self, emulator: Emulator, image: Batch) -> None:
        self._emulator = emulator
        self._values: integers.Values = {}
        self._done: Step | None = None
        for feed in emulator.trace.fed:
            tensor = emulator.places[feed.map].tensor
            [counts] = Counting(feed, emulator.scales.of[feed.map]).counts(image[feed.at])
            self._values[tensor] = np.clip(counts, *LIMITS[tensor.bits]).astype(tensor.dtype)

    def __getitem__(self, key: Map) -> Array:
        tensor, channels = self._emulator.places[key]
        return self._emulator.scales.of[key].floats(self._values[tensor][channels])

    def advance(self, step: Step) -> None:
        for tensor in [*self._values]:
            if self._emulator.last_readers.get(tensor, self._done) is self._done:
                del self._values[tensor]
        if not isinstance(step, Gather):
            for layer in self._emulator.layers(step):
                integers.run_layer(layer, self._values)
        self._done = step
