"""Layers, compiled once and run for any batch. Their weights and lists stay in DDR."""

import functools
import hashlib
import itertools
import weakref
from collections import OrderedDict
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..call import Call
from ..keys import Holdable
from ..memory import DeviceBuffer
from ..overlap import overlapped
from ..runner import Runner
from .chip import Chip
from .cipher import HostKey
from .graph import Graph
from .layers import Integers, Layer, Tensor
from .lists import Flight, List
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


class Outcome(NamedTuple):
    outputs: list[Integers]  # (N, C, H, W)
    clipped: Integers  # (N, layers); images that shared a command each get its whole count
    cycles: list[int]  # of each layer, if they ran apart


class _Resident(NamedTuple):
    """What one overlay has of a program, the least recently used first."""

    lists: "OrderedDict[Hashable, List]"  # by their images
    constants: "OrderedDict[Hashable, _Shared]"  # by their key's fingerprint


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
        count = len(arrays[0])
        batches = pieces(range(count), self._images_a_list(count, runner))
        lists = [self._list(runner, len(images)) for images in batches]
        constants = self._constants(runner, secret)
        outcome = self._blank(count, apart)

        def work(call: Call) -> None:
            """The host fills and empties one pair of buffers while the overlay has the other."""
            buffers = [
                [call.borrow(size, read_back=True) for size in lists[0].sizes] for _ in lists[:2]
            ]
            slots, before = secret.load(call) if secret else {}, None
            for turn, (images, each) in enumerate(zip(batches, lists, strict=True)):
                flight = Flight(each, buffers[turn % 2], constants, secret, images)
                flight.fill(arrays)
                if apart:
                    _run_apart(call, flight, slots, outcome.cycles)
                else:
                    flight.start(call, slots)
                if before:
                    before.empty(outcome.outputs, outcome.clipped)
                before = flight
            call.wait()
            flight.empty(outcome.outputs, outcome.clipped)

        runner.perform(work)
        return outcome

    def _blank(self, count: int, apart: bool = False) -> Outcome:
        graph = self._graph
        outputs = [np.empty((count, *tensor.shape), tensor.dtype) for tensor in graph.outputs]
        clipped = np.zeros((count, len(graph.layers)), np.int64)
        return Outcome(outputs, clipped, [0] * len(graph.layers) if apart else [])

    def _resident(self, runner: Runner) -> _Resident:
        owned = runner.pool.owned
        found: _Resident | None = owned.get(self)
        return found or owned.setdefault(self, _Resident(OrderedDict(), OrderedDict()))

    def _list(self, runner: Runner, images: int) -> List:
        def build() -> List:
            return List(runner, self._graph, self.script(images))

        return _recent(self._resident(runner).lists, images, _LISTS_KEPT, build)

    def _constants(self, runner: Runner, key: HostKey | None) -> Spot | None:
        """Programs share equal ones, as those of a network's sizes of image often are."""

        def build() -> _Shared:
            shared = runner.pool.owned.setdefault(Program, weakref.WeakValueDictionary())
            identity = self._digest, key and key.fingerprint
            if (found := shared.get(identity)) is None:
                found = shared[identity] = _Shared(placed(runner, self._graph.constants, key))
            return found

        if not self._graph.constants:
            return None
        kept = self._resident(runner).constants
        return _recent(kept, key and key.fingerprint, _KEYS_KEPT, build).spot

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
) -> Generator[tuple[Outcome, _Value], None, None]:
    """The outcome of each (program, arrays, label), with its label. Each job is one list.

    While one runs, the next job is drawn and the caller has the outcome of the one before. The
    key is held until the generator ends or is closed.
    """
    buffers: list[list[DeviceBuffer]] = [[], []]

    def filled() -> Iterator[tuple[Flight, Program, _Value]]:
        for turn, (program, arrays, label) in zip(itertools.cycle((0, 1)), jobs):
            images = range(len(arrays[0]))
            each, constants = program._list(runner, len(images)), program._constants(runner, key)
            if tuple(buffer.size for buffer in buffers[turn]) != each.sizes:
                buffers[turn] = [runner.device_buffer(size, read_back=True) for size in each.sizes]
            flight = Flight(each, buffers[turn], constants, key, images)
            flight.fill(arrays)
            yield flight, program, label

    def start(call: Call, piece: tuple[Flight, Program, _Value]) -> None:
        piece[0].start(call, key.load(call) if key else {})

    held = Holdable(runner, key.on_chip) if key else nullcontext()
    with held, closing(overlapped(runner, filled(), start)) as ended:
        for flight, program, label in ended:
            outcome = program._blank(len(flight.images))
            flight.empty(outcome.outputs, outcome.clipped)
            yield outcome, label


def _run_apart(call: Call, flight: Flight, slots: dict[str, int], cycles: list[int]) -> None:
    first = 0
    for layer, commands in itertools.groupby(flight.list.layers):
        part, before = range(first, first + len([*commands])), call.cost.cycles
        flight.start(call, slots, part)
        call.wait()
        cycles[layer] += call.cost.cycles - before
        first = part.stop


def _recent(
    kept: "OrderedDict[Hashable, _Value]", name: Hashable, most: int, build: Callable[[], _Value]
) -> _Value:
    found = kept.pop(name, None)
    for stale in [*kept][: max(len(kept) + 1 - most, 0)]:
        kept.pop(stale, None)
    kept[name] = found = found or build()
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
