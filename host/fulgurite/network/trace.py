"""Walks a graph at one size of input, and splits it into constants, steps and a tail on the host.

Shapes are known here, so whatever an exporter computes from them folds into constants.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .builder import Builder, NotOnChipError, View, as_image, check_tensor
from .elementwise import ELEMENTWISE
from .feeds import Feed, absorbed, feed_for
from .fusion import fused
from .graph import Array, Batch, Graph, Node, Shape, UnsupportedModelError
from .lengths import Lengths
from .lowering import LOWERINGS, SPATIAL
from .operators import REARRANGING, along_axis, evaluate, setting
from .steps import Gather, Map, Maximum, Padding, Step, Weighted
from .support import CONVOLUTIONS, TRAINING_MODE, objections
from .tail import OnHost, Tail

MAX_FOLDED_VALUES = 1 << 29  # in all the constants that a model works out
_ANY_BATCH = 2  # stands for a dynamic batch: the least in which mixing images would show
_LARGEST = float(np.finfo(np.float32).max)
_DECODING_WEIGHTS = 256  # a detector's decoding may hold a convolution of so many
_TAKE_SEVERAL = "Add", "Concat", "Div", "Max", "Min", "Mul", "Sub", "Sum"
_TAKE_INTEGERS = (*REARRANGING, "Cast", "DequantizeLinear", "Identity", "MaxPool")
_FAULTS = ValueError, LookupError, TypeError, ArithmeticError, AttributeError


@dataclass(frozen=True, eq=False)
class Trace:
    feeds: list[Feed]
    steps: list[Step]
    tail: Tail
    on_host: dict[str, int]  # the place of each input that only the host reads

    @cached_property
    def fed(self) -> list[Feed]:
        """Those that the chip reads."""
        read = {each for step in self.steps if not isinstance(step, Gather) for each in step.inputs}
        read |= {each for step in self.steps if step.output in read for each in step.inputs}
        return [feed for feed in self.feeds if feed.map in read]

    @property
    def weighted(self) -> list[Weighted]:
        return [step for step in self.steps if isinstance(step, Weighted)]

    @property
    def trained(self) -> list[Weighted]:
        return [step for step in self.weighted if step.trained]

    @property
    def unpadded(self) -> list[Maximum]:
        """The maxima that leave out a Pad before them."""
        return [step for step in self.steps if isinstance(step, Maximum) and step.skipped]

    @cached_property
    def results(self) -> list[Map]:
        """The maps that the host reads back, from which it gathers the rest."""
        gathered = {step.output: step.inputs for step in self._gathers}
        wanted = dict.fromkeys(
            root for each in self.tail.maps for root in gathered.get(each, [each])
        )
        return [each for each in wanted if all(each is not feed.map for feed in self.feeds)]

    def outputs(self, results: Mapping[Map, Array], batch: Batch) -> list[Array]:
        """The model's, from a batch of each of the `results`."""
        fed = {feed.map: feed.floats(batch[feed.at]) for feed in self.host_feeds}
        maps = self.gathered({**results, **fed})
        return self.tail.run(maps, {name: batch[at] for name, at in self.on_host.items()})

    def gathered(self, given: Mapping[Map, Array]) -> dict[Map, Array]:
        """Adds the maps that the host puts together from those."""
        maps = dict(given)
        for step in self._gathers:
            maps[step.output] = step.pick(lambda each: maps[each].swapaxes(0, 1)).swapaxes(0, 1)
        return maps

    @cached_property
    def _gathers(self) -> list[Gather]:
        wanted = self.tail.maps
        return [step for step in self.steps if isinstance(step, Gather) and step.output in wanted]

    @cached_property
    def host_feeds(self) -> list[Feed]:
        wanted = {*self.tail.maps, *(each for step in self._gathers for each in step.inputs)}
        return [feed for feed in self.feeds if feed.map in wanted]


def refuse_operators(graph: Graph) -> None:
    if faults := [_fault(node, why) for node, why in objections(graph)]:
        raise UnsupportedModelError(faults)


def trace(
    graph: Graph, shapes: Sequence[Shape], skipped: Collection[str] = (), batch: int | None = None
) -> Trace:
    """`shapes` are those of one image. A MaxPool is to leave out the Pads that are `skipped`."""
    batch = graph.batch or batch or _ANY_BATCH
    seen = _Probe(graph, shapes, (), batch, {}).first_windows()
    return _Tracer(graph, shapes, skipped, batch, seen).run()


def _fault(node: Node, why: object) -> str:
    return f"{node.op} {node.name!r}: {why}"


def _inner_values(graph: Graph) -> set[str]:
    """Those that a window, a dense layer or a quantiser follows."""
    inner: set[str] = set()
    for node in reversed(graph.nodes):
        if node.op in (*SPATIAL, "Gemm", "MatMul", "QuantizeLinear") or inner & {*node.outputs}:
            inner.update(filter(None, node.inputs))
    return inner


def _corner(padded: View, source: Map) -> tuple[int, int] | None:
    """Where the source starts, if it is whole and has only gained rows and columns."""
    index = padded.indices().reshape(as_image(padded.shape))
    if len(index) != source.channels or np.count_nonzero(index) != source.size:
        return None
    _, top, left = np.unravel_index((index > 0).argmax(), index.shape)
    return int(top), int(left)


class _Tracer:
    def __init__(
        self,
        graph: Graph,
        shapes: Sequence[Shape],
        skipped: Collection[str],
        batch: int,
        seen: Mapping[int, View | None],
    ) -> None:
        self._graph, self._shapes, self._build = graph, shapes, Builder(skipped)
        self._tail = Tail(batch, graph.outputs)
        self._lengths = Lengths(dynamic=not graph.batch)
        self._values: dict[str, Any] = {**graph.constants, "": None}
        self._read = {*graph.outputs, *(name for node in graph.nodes for name in node.inputs)} - {
            ""
        }
        self._inner = _inner_values(graph)
        self._feeds: list[Feed] = []
        self._faults: list[str] = []
        self._on_host: dict[str, int] = {}
        self._folded = 0
        for at, (source, shape) in enumerate(zip(graph.inputs, shapes, strict=True)):
            if source.fits_the_chip:
                check_tensor(shape)
                self._feeds.append(feed := feed_for(at, source, shape, seen.get(at)))
                self._values[source.name] = feed.view(shape)
                if feed.integers:
                    self._build.codes[feed.map] = feed.integers
            else:
                cause = f"input {source.name!r}, which is not floats or bytes on 2 to 4 axes"
                self._values[source.name] = OnHost(self._tail.samples(shape, source.dtype), cause)
                self._on_host[source.name] = at

    def run(self) -> Trace:
        objected, faults = {id(node): why for node, why in objections(self._graph)}, self._faults
        for node in self._graph.nodes:
            if id(node) in objected:
                faults.append(_fault(node, objected[id(node)]))
            elif all(name in self._values for name in node.inputs):
                try:
                    self._visit(node)
                except _FAULTS as error:
                    faults.append(_fault(node, error))
            elif not faults:
                faults.append(_fault(node, "no node before it makes its inputs"))
        for name in () if faults else self._graph.outputs:
            if isinstance(self._values.get(name), (View, OnHost)):
                self._tail.give(name, self._values[name])
            else:
                made = (_fault(node, "") for node in self._graph.nodes if name in node.outputs)
                faults.append(f"{next(made, '')}output {name!r} does not depend on the image")
        if faults:
            raise UnsupportedModelError(faults)
        return self._finished()

    def _finished(self) -> Trace:
        kept, feeds = self._tail.maps, []
        steps = fused(self._build.makers.values(), kept)
        if all(isinstance(step, Gather) for step in steps):
            causes = (value.cause for value in self._values.values() if isinstance(value, OnHost))
            ops = ", ".join(dict.fromkeys(node.op for node in self._graph.nodes))
            nothing = f"it has no layer that the chip can run, among {ops}"
            raise UnsupportedModelError([nothing, *dict.fromkeys(causes)])
        for each in self._feeds:
            feed, steps = absorbed(each, steps, kept)
            feeds.append(feed)
        return Trace(feeds, steps, self._tail, self._on_host)

    def _visit(self, node: Node) -> None:
        results = self._results(node, [self._values[name] for name in node.inputs])
        self._values.update(pair for pair in zip(node.outputs, results, strict=False) if pair[0])

    def _results(self, node: Node, inputs: list[Any]) -> Sequence[Any]:
        if node.op == "Shape" and (shape := self._shape(inputs[0])) is not None:
            self._lengths.measured(node, shape, self._tail.batch)
            return evaluate(node, [np.broadcast_to(0, shape)])
        if node.op == "Dropout" and len(inputs) > 2 and np.any(inputs[2]):
            raise ValueError(TRAINING_MODE)
        if node.op == "CastLike" and isinstance(inputs[1], View):
            inputs[1] = np.zeros(0, inputs[1].code.dtype if inputs[1].code else np.float32)
        if not any(isinstance(value, (View, OnHost)) for value in inputs):
            return self._fold(node, inputs)
        cause = next((value.cause for value in inputs if isinstance(value, OnHost)), None)
        if self._lengths.matters(node, inputs, self._shape(inputs[0])):
            self._tail.joint = True
            cause = cause or _fault(node, "it depends on the length of the batch")
        if cause is not None and node.op in CONVOLUTIONS and not self._decodes(inputs[1]):
            why = f"its input would come from the host, because of {cause}"
            if not inputs[0].samples:
                raise ValueError(why)
            self._faults.append(_fault(node, why))  # and go on, to find any other faults
            shape = inputs[0].samples[0].shape[1:]
            inputs[0], cause = View(Map(*as_image(shape)), shape), None
        if cause is None:
            try:
                return self._on_chip(node, inputs)
            except NotOnChipError as reason:
                if node.op in CONVOLUTIONS and not self._decodes(inputs[1]):
                    raise
                cause = _fault(node, reason)
        samples = [self._tail.take(name, self._values[name]) for name in node.inputs]
        return self._tail.add(node, samples, cause)

    def _decodes(self, weights: Array) -> bool:
        """Whether a convolution is only a weighted sum over bins, after the real ones."""
        small = weights.size == weights.shape[1] <= _DECODING_WEIGHTS
        return small and any(getattr(step, "trained", "") for step in self._build.makers.values())

    def _fold(self, node: Node, inputs: list[Any]) -> list[Array]:
        if self._folded > MAX_FOLDED_VALUES:
            raise ValueError(f"the constants before it have over {MAX_FOLDED_VALUES:,} values")
        results, quanta = evaluate(node, inputs), self._build.quanta
        self._lengths.folded(node, inputs, results)
        for result in results:
            if not any(np.may_share_memory(result, each) for each in inputs[:1]):
                self._folded += result.size
        if node.op == "DequantizeLinear":
            scales = along_axis(node, *inputs[:2])
            quanta[node.outputs[0]] = np.broadcast_to(scales, inputs[0].shape)
        elif node.op in (*REARRANGING, "Identity") and node.inputs[0] in quanta:
            moved = evaluate(node, [quanta[node.inputs[0]], *inputs[1:]])
            quanta.update(zip(node.outputs, moved, strict=False))
        return results

    def _on_chip(self, node: Node, inputs: list[Any]) -> Sequence[View]:
        self._build.node, views = node, [each for each in inputs if isinstance(each, View)]
        self._build.is_last = node.outputs[0] not in self._inner
        if node.op not in LOWERINGS and node.op not in REARRANGING:
            raise NotOnChipError("the engine has no such operation")
        if node.op not in _TAKE_SEVERAL and any(isinstance(each, View) for each in inputs[1:]):
            raise NotOnChipError("its weights or settings depend on the image")
        code = next((view.code for view in views if view.code), None)
        if code and (node.op not in _TAKE_INTEGERS or node.op == "Pad"):
            raise NotOnChipError("its input is integers")
        if node.op == "Pad" and node.attributes.get("mode", "constant") == "constant":
            return [self._pad(node, *inputs)]
        if node.op in REARRANGING:
            return self._rearrange(node, *inputs)
        if self._read.intersection(node.outputs[1:]):
            raise NotOnChipError("its second output is used")
        result = LOWERINGS[node.op](self._build, node, *inputs)
        return [replace(result, code=code) if node.op == "MaxPool" else result]

    def _pad(
        self, node: Node, x: View, pads: Any = None, value: Any = None, axes: Any = None
    ) -> View:
        """The engine pads with zeros, so any other value is first made zero."""
        fill, zero = setting(node, "value", value, 0), np.zeros((), np.int32)
        if not np.any(fill):
            return self._rearrange(node, x, pads, zero, axes)[0]
        source, finite = self._build.map(x), np.clip(fill, -_LARGEST, _LARGEST)
        x = View(self._build.pointwise(source, 1, -finite), x.shape)
        [around] = self._rearrange(node, x, pads, zero, axes)
        result = self._build.pointwise(self._build.map(around), 1, finite)
        corner = _corner(around, source) if node.outputs[0] in self._build.skipped else None
        if corner and np.max(fill) < 0:
            self._build.padded[result] = Padding(node.outputs[0], np.max(finite), source, *corner)
        return View(result, around.shape)

    def _rearrange(self, node: Node, x: View, *settings: Any) -> list[View]:
        """Applies the node to indices. In a batch, each image must keep to its own."""
        batch = self._tail.batch
        shape = batch, *x.shape
        if node.op in ("Flatten", "Reshape", "Squeeze", "Unsqueeze"):
            [like] = evaluate(node, [np.empty(shape, "V0"), *settings])
            if like.shape[:1] != (batch,):
                raise NotOnChipError("it does not keep the batch as its first axis")
            index = None if x.index is None else x.index.reshape(like.shape[1:])
            return [replace(x, shape=like.shape[1:], index=index)]

        owners = np.arange(1, batch + 1).reshape(-1, *[1] * len(x.shape))
        for moved in evaluate(node, [np.broadcast_to(owners.astype("i2"), shape), *settings]):
            if moved.shape[:1] != (batch,) or any(
                ((each != 0) & (each != owner)).any() for owner, each in enumerate(moved, 1)
            ):
                raise NotOnChipError("it does not keep the batch as its first axis")
            if not moved.size:
                raise NotOnChipError("nothing is left of its input")
        results = evaluate(node, [np.broadcast_to(x.indices(), shape), *settings])
        return [
            replace(x, shape=each.shape[1:], index=np.array(each[0]), nodes=(*x.nodes, node))
            for each in results
        ]

    def _shape(self, value: Any) -> Shape | None:
        """Of a value that depends on the images, if it is known."""
        if isinstance(value, View):
            return self._tail.batch, *value.shape
        return value.samples[0].shape if isinstance(value, OnHost) and value.samples else None


class _Probe(_Tracer):
    """Follows each input to its first window, to learn which of its axes are the channels."""

    def first_windows(self) -> dict[int, View | None]:
        self._seen: dict[int, View | None] = {}
        self._hints: dict[int, View] = {}  # for an input that meets no window
        self._leaders: dict[int, int] = {}  # of an input that is combined with another first
        for node in self._graph.nodes:
            if len(self._seen) + len(self._leaders) < len(self._feeds):
                with suppress(*_FAULTS):  # the trace proper tells of them
                    self._visit(node)
        seen = {
            feed.at: self._seen.get(feed.at) or self._hints.get(feed.at) for feed in self._feeds
        }
        for at, leader in reversed(self._leaders.items()):
            source, shape = self._graph.inputs[leader], self._shapes[leader]
            order = feed_for(leader, source, shape, seen[leader]).order
            if len(order) == len(own := self._shapes[at]):
                seen[at] = View(Map(*as_image(own)), own).transposed(order)
        return seen

    def _on_chip(self, node: Node, inputs: list[Any]) -> Sequence[View]:
        views = [replace(each, code=None) for each in inputs if isinstance(each, View)]
        first, *others = (feed.at for view in views for feed in self._feeds if view.map is feed.map)
        if node.op in REARRANGING:
            zero = [np.zeros((), np.int32)] * (node.op == "Pad" and len(inputs) > 2)
            settings = [*inputs[1:2], *zero, *inputs[2 + len(zero) :]]
            return self._rearrange(replace(node, attributes=_unfilled(node)), views[0], *settings)
        if node.op in (*ELEMENTWISE, "Concat") and first not in self._seen:
            self._leaders |= {at: first for at in others if at != first and at not in self._seen}
            x, constants = views[0], [each for each in inputs if isinstance(each, np.ndarray)]
            by_last_axis = any(1 < each.size == each.shape[-1] for each in constants if each.ndim)
            if by_last_axis and node.op in ("Add", "Sub", "Mul", "Div", "PRelu"):
                self._hints.setdefault(first, x.transposed(np.roll(range(len(x.shape)), 1)))
            return [x]
        if node.op in LOWERINGS:
            self._seen.setdefault(first, views[0] if node.op in SPATIAL else None)
        return []


def _unfilled(node: Node) -> dict[str, Any]:
    return {name: value for name, value in node.attributes.items() if name != "value"}
