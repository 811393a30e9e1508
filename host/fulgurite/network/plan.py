"""A quantised network at one size of image, as the engine's layers, and batches through them."""

import functools
import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Protocol

import numpy as np

from ..drivers.conv.layers import Layer, Tensor
from . import columns
from .assembly import Assembler
from .calibration import Quantisation
from .graph import Array, Batch
from .grids import LIMITS
from .headroom import BITS_A_TRY, Headroom, Room, allowances
from .placement import place
from .scales import HEADROOM, Scales
from .steps import Gather, Map, Step, Weighted
from .trace import Trace

NO_ROOM: Room = frozenset()
_ROOMS_KEPT = 8


class Outcome(Protocol):
    @property
    def outputs(self) -> Sequence[Array]: ...

    @property
    def clipped(self) -> Array: ...  # (images, layers); an upper bound unless an image ran alone


class Layers:
    """With some room."""

    def __init__(self, layers: list[Layer], inputs: list[Tensor], scales: Scales) -> None:
        self.layers, self.inputs, self.scales = layers, inputs, scales
        self.programs: dict[Hashable, Any] = {}  # what an engine has made of them


Engine = Callable[[Layers, tuple[Tensor, ...], Sequence[Array]], Outcome]


class Plan:
    def __init__(self, trace: Trace, done: Quantisation) -> None:
        for step in trace.trained:
            own = done.weights.get(step.trained)
            shapes = step.weights.shape, step.sources[0].channels
            if own is None or (own.integers.shape, len(own.steps)) != shapes:
                raise ValueError(f"layer {step.name!r} is another at this size: calibrate at it")
        self.trace, self.weight_bits, self._done = trace, done.weight_bits, done
        self.steps = [step for step in trace.steps if not isinstance(step, Gather)]  # one a layer
        self.scales = Scales(trace, done.grids, done.bits, done.weight_bits)
        self._places = place(trace, done.bits)
        self._headroom = Headroom(trace, self.scales, done.weight_bits)
        self._allowed = allowances(trace, done.bits)
        self._limits = np.array([self._allowed[step.output] for step in self.steps])
        self._layers = functools.lru_cache(_ROOMS_KEPT)(self._new_layers)

    def run(self, engine: Engine, batch: Batch, wanted: Sequence[Map]) -> dict[Map, Array]:
        """In floats. Each image gets the room that it needs, whatever the rest of the batch."""
        self._refuse_other_scaling(batch)
        count = len(batch[0])
        outputs = tuple(dict.fromkeys(self._places[each].tensor for each in wanted))
        maps = {each: np.empty((count, *each.shape), np.float32) for each in wanted}
        rooms = [NO_ROOM] * count
        waiting = [[*range(count)]]
        while waiting:
            images = waiting.pop(0)
            layers = self._layers(room := rooms[images[0]])
            own = batch if len(images) == count else tuple(each[images] for each in batch)
            arrays, wider = self._inputs(layers, own, room)
            if wider:
                for at, more in wider.items():
                    rooms[images[at]] = more
                waiting += _by_room(images, rooms)
                continue
            outcome = engine(layers, outputs, arrays)
            for each in wanted:
                tensor, channels = self._places[each]
                integers = outcome.outputs[outputs.index(tensor)][:, channels]
                maps[each][images] = layers.scales.of[each].floats(integers)
            over = outcome.clipped > self._limits
            if over.any() and len(images) == 1:
                rooms[images[0]] = self._after_clipping(room, over[0])
            waiting += [[images[at]] for at in np.flatnonzero(over.any(axis=1))]
        return maps

    def _inputs(
        self, layers: Layers, batch: Batch, room: Room
    ) -> tuple[list[Array], dict[int, Room]]:
        """Their integers, and more room for the images that need it."""
        arrays, wider = [], {}
        for feed, tensor in zip(self.trace.fed, layers.inputs, strict=True):
            counts = feed.counts(batch[feed.at], layers.scales.of[feed.map])
            low, high = LIMITS[tensor.bits]
            if not feed.is_direct and (counts.min() < low or counts.max() > high):
                outside = np.count_nonzero((counts < low) | (counts > high), axis=(2, 3))
                for at in np.flatnonzero(outside.sum(axis=1) > self._allowed[feed.map]).tolist():
                    what = f"channel {outside[at].argmax()} of the input"
                    wider[at] = self._headroom.widened(room, [feed.key], 1, what)
                counts = np.clip(counts, low, high)
            arrays.append(columns.fold(counts.astype(tensor.dtype, copy=False), tensor))
        return arrays, wider

    def _after_clipping(self, room: Room, over: Array) -> Room:
        steps = [
            step for step in itertools.compress(self.steps, over) if isinstance(step, Weighted)
        ]
        keys = [step.inner_key if step.curve else step.key for step in steps]
        more = BITS_A_TRY[self._done.bits]
        return self._headroom.widened(room, keys, more, f"layer {steps[0].name!r}")

    def _new_layers(self, room: Room) -> Layers:
        scales = self._headroom.scales(room) if room else self.scales
        assembler = Assembler(self._places, scales, self._done.weights)
        layers = [
            assembler.layer(step) if self._differs(step, scales) else layer
            for step, layer in zip(self.steps, self._usual, strict=True)
        ]
        inputs = []
        for feed in self.trace.fed:
            tensor, layers = columns.folded(self._places[feed.map].tensor, layers)
            inputs.append(tensor)
        return Layers(layers, inputs, scales)

    @functools.cached_property
    def _usual(self) -> list[Layer]:
        return [*map(Assembler(self._places, self.scales, self._done.weights).layer, self.steps)]

    def _differs(self, step: Step, scales: Scales) -> bool:
        """A layer that stays the same keeps its filters, which the engine has packed already."""
        both = scales, self.scales
        steps = [[own.of[each].step for own in both] for each in (*step.inputs, step.output)]
        if isinstance(step, Weighted) and step.inner_key in scales.grids:
            steps.append([own.grids[step.inner_key].step for own in both])
        return not all(np.array_equal(new, usual) for new, usual in steps)

    def _refuse_other_scaling(self, batch: Batch) -> None:
        for images, largest in zip(batch, self._done.largest, strict=True):
            if largest and max(-images.min(), images.max()) > HEADROOM * largest * (1 + 1e-4):
                raise ValueError(
                    f"the images have values over {HEADROOM} times the largest of calibration:"
                    " are both scaled alike?"
                )


def _by_room(images: Iterable[int], rooms: Sequence[Room]) -> list[list[int]]:
    groups: dict[Room, list[int]] = {}
    for at in images:
        groups.setdefault(rooms[at], []).append(at)
    return [*groups.values()]
