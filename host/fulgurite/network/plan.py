"""A quantised network at one size of image, as the engine's layers, and batches through them."""

import functools
import itertools
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..drivers.conv.layers import Layer, Tensor
from . import columns
from .assembly import Assembler
from .calibration import Quantisation
from .feeds import Counting
from .graph import Array, Batch
from .grids import LIMITS, Grid, to_floats
from .headroom import BITS_A_TRY, Headroom, Room, allowances
from .inputs import extremes
from .placement import Place, place
from .scales import HEADROOM, Scales
from .steps import Gather, Map, Step, Weighted
from .trace import Trace

NO_ROOM: Room = frozenset()
MOST_GROWTH = HEADROOM * (1 + 1e-4)  # of an input, over the largest value of calibration
_ROOMS_KEPT = 8


class Outcome(Protocol):
    @property
    def outputs(self) -> Sequence[Array]: ...

    @property
    def clipped(self) -> Array: ...  # (images, layers); an upper bound unless an image ran alone


class _Reading(NamedTuple):
    """How the host gets a map from what an engine returns."""

    map: Map
    output: int
    channels: Any  # an index
    step: Array
    zero: Array | None


class Layers:
    """With some room."""

    def __init__(
        self, layers: list[Layer], inputs: list[tuple[Tensor, Counting]], scales: Scales
    ) -> None:
        self.layers, self.countings, self.scales = layers, inputs, scales
        self.inputs = [tensor for tensor, _ in inputs]
        self.readings: dict[tuple[Map, ...], tuple[tuple[Tensor, ...], list[_Reading]]] = {}
        self.programs: dict[Hashable, Any] = {}  # what an engine has made of them


class Usual(NamedTuple):
    """An image's first attempt, and what tells whether it needs another."""

    layers: Layers
    results: dict[Map, tuple[Place, Grid]]
    limits: Array  # of clipped values, for each layer
    allowed: dict[Map, int]  # the same for each map
    largest: tuple[float, ...]  # of each input in calibration, or 0


Attempt = tuple[Layers, tuple[Tensor, ...], Sequence[Array]]  # with its outputs and its inputs
Engine = Callable[[Layers, tuple[Tensor, ...], Sequence[Array]], Outcome]
Maps = dict[Map, Array]
Attempts = Generator[Attempt, Outcome, Maps]


def completed(attempts: Attempts, first: Outcome, engine: Engine) -> Maps:
    """Given the first attempt's outcome."""
    outcome = first
    while True:
        try:
            attempt = attempts.send(outcome)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        outcome = engine(*attempt)


class Plan:
    def __init__(self, trace: Trace, done: Quantisation) -> None:
        for step in trace.trained:
            own = done.weights.get(step.trained)
            shapes = step.weights.shape, step.sources[0].channels
            if own is None or (own.integers.shape, len(own.steps)) != shapes:
                raise ValueError(f"layer {step.name!r} is another at this size: calibrate at it")
        self.trace, self.weight_bits, self._done = trace, done.weight_bits, done
        self.steps = [step for step in trace.steps if not isinstance(step, Gather)]
        self.scales = Scales(trace, done.grids, done.bits, done.weight_bits)
        self._places = place(trace, done.bits)
        self._headroom = Headroom(trace, self.scales, done.weight_bits)
        self._allowed = allowances(trace, done.bits)
        self._layers = functools.lru_cache(_ROOMS_KEPT)(self._new_layers)

    @functools.cached_property
    def owners(self) -> list[Step]:
        """The step of each layer."""
        return [step for step, layers in self._usual.items() for _ in layers]

    def usual(self) -> Usual:
        """For a caller that cannot ask for more room."""
        results = {each: (self._places[each], self.scales.of[each]) for each in self.trace.results}
        layers = self._layers(NO_ROOM)
        return Usual(layers, results, self._limits, self._allowed, self._done.largest)

    def run(self, engine: Engine, batch: Batch, wanted: Sequence[Map]) -> Maps:
        """In floats. Each image gets the room that it needs, whatever the rest of the batch."""
        attempts = self.attempts(batch, wanted)
        return completed(attempts, engine(*next(attempts)), engine)

    def attempts(self, batch: Batch, wanted: Sequence[Map]) -> Attempts:
        """`run`, for a caller that is its own engine: send it the outcome of each attempt."""
        largest, count = self._largest(batch), len(batch[0])
        maps: Maps = {}
        rooms = [NO_ROOM] * count
        waiting = [[*range(count)]]
        while waiting:
            images = waiting.pop(0)
            layers, whole = self._layers(room := rooms[images[0]]), len(images) == count
            own = batch if whole else tuple(each[images] for each in batch)
            arrays, wider = self._inputs(layers, own, room, largest)
            if wider:
                for at, more in wider.items():
                    rooms[images[at]] = more
                waiting += _by_room(images, rooms)
                continue
            outputs, readings = layers.readings.get(tuple(wanted)) or self._readings(layers, wanted)
            outcome = yield layers, outputs, arrays
            for each, output, channels, step, zero in readings:
                values = to_floats(outcome.outputs[output][channels], step, zero)
                if whole:
                    maps[each] = values
                    continue
                if each not in maps:
                    maps[each] = np.empty((count, *each.shape), np.float32)
                maps[each][images] = values
            if np.count_nonzero(outcome.clipped):
                over = outcome.clipped > self._limits
                if over.any() and len(images) == 1:
                    rooms[images[0]] = self._after_clipping(room, over[0])
                waiting += [[images[at]] for at in np.flatnonzero(over.any(axis=1))]
        return maps

    def _readings(
        self, layers: Layers, wanted: Sequence[Map]
    ) -> tuple[tuple[Tensor, ...], list[_Reading]]:
        outputs = tuple(dict.fromkeys(self._places[each].tensor for each in wanted))
        readings = []
        for each in wanted:
            own, grid = self._places[each], layers.scales.of[each].in_float32()
            readings.append(_Reading(each, outputs.index(own.tensor), _channels(own), *grid))
        return layers.readings.setdefault(tuple(wanted), (outputs, readings))

    def _inputs(
        self, layers: Layers, batch: Batch, room: Room, largest: Sequence[float]
    ) -> tuple[list[Array], dict[int, Room]]:
        """Their integers, and more room for the images that need it."""
        arrays, wider = [], {}
        for tensor, counting in layers.countings:
            feed, (low, high) = counting.feed, LIMITS[tensor.bits]
            counts = counting.counts(batch[feed.at], largest[feed.at])
            least, most = (low, high) if feed.is_direct else extremes(counts)
            if least < low or most > high:
                outside = np.count_nonzero((counts < low) | (counts > high), axis=(2, 3))
                for at in np.flatnonzero(outside.sum(axis=1) > self._allowed[feed.map]).tolist():
                    what = f"channel {outside[at].argmax()} of the input"
                    wider[at] = self._headroom.widened(room, [feed.key], 1, what)
                counts = np.clip(counts, low, high)
            arrays.append(columns.fold(counts.astype(tensor.dtype, copy=False), tensor))
        return arrays, wider

    @functools.cached_property
    def _limits(self) -> Array:
        return np.array([self._allowed[step.output] for step in self.owners])

    def _after_clipping(self, room: Room, over: Array) -> Room:
        steps = [
            step for step in itertools.compress(self.owners, over) if isinstance(step, Weighted)
        ]
        keys = [step.inner_key if step.curve else step.key for step in steps]
        more = BITS_A_TRY[self._done.bits]
        return self._headroom.widened(room, keys, more, f"layer {steps[0].name!r}")

    def _new_layers(self, room: Room) -> Layers:
        scales = self._headroom.scales(room) if room else self.scales
        assembler = Assembler(self._places, scales, self._done.weights)
        layers = [
            layer
            for step, usual in self._usual.items()
            for layer in (assembler.layers(step) if self._differs(step, scales) else usual)
        ]
        inputs = []
        for feed in self.trace.fed:
            tensor, layers = columns.folded(self._places[feed.map].tensor, layers)
            inputs.append((tensor, Counting(feed, scales.of[feed.map])))
        return Layers(layers, inputs, scales)

    @functools.cached_property
    def _usual(self) -> dict[Step, list[Layer]]:
        assembler = Assembler(self._places, self.scales, self._done.weights)
        return {step: assembler.layers(step) for step in self.steps}

    def _differs(self, step: Step, scales: Scales) -> bool:
        """A layer that stays the same keeps its filters, which the engine has packed already."""
        both = scales, self.scales
        steps = [[own.of[each].step for own in both] for each in (*step.inputs, step.output)]
        if isinstance(step, Weighted) and step.inner_key in scales.grids:
            steps.append([own.grids[step.inner_key].step for own in both])
        return not all(np.array_equal(new, usual) for new, usual in steps)

    def _largest(self, batch: Batch) -> list[float]:
        """The largest magnitude of each input that calibration has scaled, or else infinity."""
        found = []
        for images, usual in zip(batch, self._done.largest, strict=True):
            low, high = extremes(images) if usual else (0, np.inf)
            found.append(max(-low, high))
            if usual and found[-1] > MOST_GROWTH * usual:
                raise ValueError(
                    f"the images have values over {HEADROOM} times the largest of calibration:"
                    " are both scaled alike?"
                )
        return found


def _channels(own: Place) -> Any:
    """A slice if it can be, as that copies nothing."""
    first, count = int(own.channels[0]), len(own.channels)
    in_order = np.array_equal(own.channels, range(first, first + count))
    return np.s_[:, first : first + count] if in_order else np.s_[:, own.channels]


def _by_room(images: Iterable[int], rooms: Sequence[Room]) -> list[list[int]]:
    groups: dict[Room, list[int]] = {}
    for at in images:
        groups.setdefault(rooms[at], []).append(at)
    return [*groups.values()]
