"""Layers, compiled once and run for any batch. Their weights and lists stay in DDR."""

import functools
import hashlib
import itertools
import weakref
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..call import Call
from ..cost import Tally
from ..keys import Holdable
from ..memory import DeviceBuffer
from ..overlap import overlapped
from ..runner import Runner
from .chip import Chip
from .cipher import HostKey
from .graph import Graph
from .layers import Integers, Layer, Tensor
from .lists import Flight, List, Outcome
from .planning import Layout
from .script import Script, compile_script, layout_of
from .sectors import ceil_div, pieces
from .staging import Spot, placed

_Value = TypeVar("_Value")

_GROUP_SIZES = 1, 4, 32  # of images that go through each layer together
_MOST_IMAGES = 256  # in a list
_MOST_CLOCKS = 4_000_000  # of a list, beyond which a further doorbell costs nothing worth saving
_LISTS_KEPT = 8
_KEYS_KEPT = 4


class _Resident(NamedTuple):
    """What one overlay has of a program, the least recently used first."""

    lists: dict[Hashable, List]  # by their images
    constants: "dict[Hashable, _Shared]"  # by their key's fingerprint


class Program:
    def __init__(
        self,
        layers: Sequence[Layer],
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        chip: Chip,
    ) -> None:
        self._graph = Graph(layers, inputs, outputs, chip)
        # The caches do not refer to the program, so its memory goes as soon as it does.
        layout = functools.cache(functools.partial(layout_of, self._graph, tallies=True))
        self._best_layout = functools.lru_cache(64)(functools.partial(_best_layout, layout))
        self.script = functools.lru_cache(_LISTS_KEPT)(
            functools.partial(_script, self._graph, self._best_layout)
        )
        self._image_bytes = sum(self._graph.layouts[each].size for each in (*inputs, *outputs))

    def run(
        self, runner: Runner, arrays: Sequence[Integers], key: Any, apart: bool = False
    ) -> Outcome:
        """With `apart`, the list is cut wherever it goes on to another layer."""
        secret = key if key is None or isinstance(key, HostKey) else HostKey(key, runner)
        lists, constants = self._ready(runner, len(arrays[0]), secret)
        outcome = self._blank(len(arrays[0]), apart)
        runner.perform(_run, lists, constants, secret, arrays, outcome)
        return outcome

    def _ready(
        self, runner: Runner, count: int, key: HostKey | None
    ) -> tuple[list[tuple[range, List]], Spot | None]:
        """The list for each part of a batch, and the constants, all in DDR."""
        owned = runner.pool.owned
        lists, constants = owned.get(self) or owned.setdefault(self, _Resident({}, {}))
        parts = []
        for images in pieces(range(count), self._images_a_list(count, runner)):
            size = len(images)
            parts.append((images, _recent(lists, size, _LISTS_KEPT, self._list, runner, size)))
        if not self._graph.constants:
            return parts, None
        name = key and key.fingerprint
        return parts, _recent(constants, name, _KEYS_KEPT, self._constants, runner, key).spot

    def _blank(self, count: int, apart: bool = False) -> Outcome:
        graph = self._graph
        outputs = [np.empty((count, *tensor.shape), tensor.dtype) for tensor in graph.outputs]
        clipped = np.zeros((count, len(graph.layers)), np.int64)
        return Outcome(outputs, clipped, [0] * len(graph.layers) if apart else [])

    def _list(self, runner: Runner, images: int) -> List:
        return List(runner, self._graph, self.script(images))

    def _constants(self, runner: Runner, key: HostKey | None) -> "_Shared":
        """Programs share equal ones, as those of a network's sizes of image often are."""
        shared = runner.pool.owned.setdefault(Program, weakref.WeakValueDictionary())
        identity = self._digest, key and key.fingerprint
        found: _Shared | None = shared.get(identity)
        if found is None:
            found = shared[identity] = _Shared(placed(runner, self._graph.constants, key))
        return found

    @functools.cached_property
    def _digest(self) -> bytes:
        digest = hashlib.sha256()
        for each in self._graph.constants:
            digest.update(np.ascontiguousarray(each).data)
        return digest.digest()

    def _images_a_list(self, count: int, runner: Runner) -> int:
        if count == 1:
            return 1
        layout, most = self._best_layout(count), runner.max_buffer_bytes // self._image_bytes
        groups = max(int(_MOST_CLOCKS // layout.clocks), 1)
        return max(min(count, most, groups * layout.images, _MOST_IMAGES), 1)


class _Shared:
    def __init__(self, spot: Spot) -> None:
        self.spot = spot


def streamed(
    runner: Runner, jobs: Iterable[tuple[Program, Sequence[Integers], _Value]], key: HostKey | None
) -> Generator[tuple[Outcome, list[Tally], _Value], None, None]:
    """The outcome of each (program, arrays, label), with its lists' costs and its label.

    While one runs, the next job is drawn and the caller has the outcome of the one before. The
    key is held until the generator ends or is closed.
    """
    buffers: list[list[DeviceBuffer]] = [[], []]
    turns = itertools.cycle((0, 1))

    def filled() -> Iterator[tuple[Flight, Outcome, _Value]]:
        for program, arrays, label in jobs:
            lists, constants = program._ready(runner, len(arrays[0]), key)
            outcome = program._blank(len(arrays[0]))
            for images, each in lists:
                own = buffers[next(turns)]
                if not own or any(old.size < new for old, new in zip(own, each.sizes, strict=True)):
                    own[:] = [runner.device_buffer(size, read_back=True) for size in each.sizes]
                flight = Flight(each, [*own], constants, key, images)
                flight.fill(arrays)
                yield flight, outcome, label

    def start(call: Call, piece: tuple[Flight, Outcome, _Value]) -> None:
        piece[0].start(call, key.load(call) if key else {})

    held, costs = Holdable(runner, key.on_chip) if key else nullcontext(), []
    with held, closing(overlapped(runner, filled(), start)) as ended:
        for flight, outcome, label in ended:
            flight.empty(outcome)
            costs.append(flight.tally)
            if flight.images.stop == len(outcome.clipped):
                yield outcome, costs, label
                costs = []


def _run(
    call: Call,
    lists: list[tuple[range, List]],
    constants: Spot | None,
    key: HostKey | None,
    arrays: Sequence[Integers],
    outcome: Outcome,
) -> None:
    """The host fills and empties one pair of buffers while the overlay has the other."""
    sizes, buffers = lists[0][1].sizes, []
    slots, before = key.load(call) if key else {}, None
    for turn, (images, each) in enumerate(lists):
        if turn < 2:
            buffers.append([call.borrow(size, read_back=True) for size in sizes])
        flight = Flight(each, buffers[turn % 2], constants, key, images)
        flight.fill(arrays)
        if outcome.cycles:
            _run_apart(call, flight, slots, outcome.cycles)
        else:
            flight.start(call, slots)
        if before:
            before.empty(outcome)
        before = flight
    call.wait()
    flight.empty(outcome)


def _run_apart(call: Call, flight: Flight, slots: dict[str, int], cycles: list[int]) -> None:
    first = 0
    for layer, commands in itertools.groupby(flight.list.layers):
        part, before = range(first, first + len([*commands])), call.cost.cycles
        flight.start(call, slots, part)
        call.wait()
        cycles[layer] += call.cost.cycles - before
        first = part.stop


def _recent(
    kept: dict[Hashable, _Value],
    name: Hashable,
    most: int,
    build: Callable[..., _Value],
    *arguments: Any,
) -> _Value:
    if (found := kept.pop(name, None)) is None:
        for stale in [*kept][: max(len(kept) + 1 - most, 0)]:
            kept.pop(stale, None)
        found = build(*arguments)
    kept[name] = found
    return found


def _best_layout(layout_for: Callable[[int], Layout], images: int) -> Layout:
    """Larger groups share more weights, but leave less of each image on chip."""
    best = layout_for(1)
    for size in sorted({min(size, images) for size in _GROUP_SIZES} - {1}):
        layout = layout_for(ceil_div(images, ceil_div(images, size)))
        if layout.clocks / layout.images >= best.clocks / best.images:
            break
        best = layout
    return best


def _script(graph: Graph, best_layout: Callable[[int], Layout], images: int) -> Script:
    return compile_script(graph, best_layout(images), images)
