"""The nodes after the last convolution that the engine cannot take, such as Softmax, in floats."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .builder import View
from .graph import Array, Node, Shape
from .operators import checked_shape, evaluate
from .steps import Map

_SIZED_BY_VALUES = "Compress", "NonMaxSuppression", "NonZero", "Unique"


class OnHost(NamedTuple):
    """A value that the host computes."""

    samples: tuple[Array, ...]  # as `Tail.samples` gives them; none if unknowable
    cause: str  # why it is not on chip


class Tail:
    def __init__(self, batch: int, outputs: Sequence[str]) -> None:
        self.batch = batch  # the graph's constants were worked out for so many images
        self.nodes: list[Node] = []
        self.joint = False  # an output is of the batch as a whole, not one part for each image
        self.chooses = False  # by comparing values, so that a small error may change it much
        self._outputs = outputs
        self.views: dict[str, View] = {}
        self._constants: dict[str, Array | None] = {}

    @property
    def maps(self) -> list[Map]:
        """What it reads from the chip."""
        return [*dict.fromkeys(view.map for view in self.views.values())]

    def take(self, name: str, value: View | OnHost | Array | None) -> Sequence[Array | None]:
        """Has a value ready for the nodes, and gives samples of it."""
        if isinstance(value, OnHost):
            return value.samples
        if not isinstance(value, View):
            self._constants[name] = value
            return value, value
        self.views[name] = value
        return self.samples(value.shape, value.code.dtype if value.code else "float32")

    def samples(self, shape: Shape, dtype: str) -> tuple[Array, ...]:
        """Two batches that share one image, which is first in one and last in the other.

        The other images differ by more than an offset, which a Softmax would hide.
        """
        rng = np.random.default_rng(len(self.views))
        first = rng.random(tuple(checked_shape((self.batch, *shape))), np.float32)
        others = 2 - first[1:]
        if dtype != "float32":  # 0 and 1 will do as an index, or as a truth value
            first = np.rint(first)
            others = 1 - first[1:]
        return first.astype(dtype), np.concatenate([others, first[:1]]).astype(dtype)

    def add(self, node: Node, inputs: Sequence[Sequence[Array | None]], cause: str) -> list[OnHost]:
        self.nodes.append(node)
        if node.op in _SIZED_BY_VALUES or not all(inputs):
            return [OnHost((), cause)] * len(node.outputs)
        results = [evaluate(node, samples) for samples in zip(*inputs, strict=True)]
        self.chooses |= any(each.dtype.kind != "f" for each in results[0])
        return [OnHost(samples, cause) for samples in zip(*results, strict=True)]

    def give(self, name: str, value: View | OnHost) -> None:
        """An output of the model."""
        if isinstance(value, View):
            self.views[name] = value
        elif value.samples and value.samples[0].shape[:1] == (self.batch,):
            one, other = (each.astype(np.float64) for each in value.samples)
            rounding = 1e-5 * np.abs(one[np.isfinite(one)]).max(initial=0)
            self.joint |= not np.allclose(one[0], other[-1], atol=rounding, equal_nan=True)
        else:
            self.joint = True

    def run(self, maps: Mapping[Map, Array], inputs: Mapping[str, Array]) -> list[Array]:
        """The graph's outputs, from a batch of each map and of each of the model's inputs."""
        given = {**inputs, **{name: self.seen(name, maps) for name in self.views}}
        count = len(next(iter(given.values())))
        if count == self.batch or not self.nodes:
            return self._run(given)
        if self.joint and self.batch > 1:
            raise ValueError(f"the model mixes the images of a batch, so give it {self.batch}")
        parts = [
            self._run({name: each.take(chosen, 0, mode="clip") for name, each in given.items()})
            for chosen in np.arange(count + -count % self.batch).reshape(-1, self.batch)
        ]
        whole = [np.concatenate(np.atleast_1d(*each, 0)[:-1]) for each in zip(*parts, strict=True)]
        return whole if self.joint else [output[:count] for output in whole]

    def seen(self, name: str, maps: Mapping[Map, Array]) -> Array:
        """A batch of one of the `views`."""
        view = self.views[name]
        rows = maps[view.map].reshape(-1, view.map.size)
        picked = rows if view.index is None else np.pad(rows, [(0, 0), (1, 0)])[:, view.index]
        return (view.code.encode(picked) if view.code else picked).reshape(-1, *view.shape)

    def _run(self, given: Mapping[str, Array]) -> list[Array]:
        values = {**self._constants, **given}
        for node in self.nodes:
            try:
                results = evaluate(node, [values[name] for name in node.inputs])
            except (ValueError, LookupError, TypeError) as error:
                raise ValueError(f"{node.op} {node.name!r}: {error}") from None
            values.update(pair for pair in zip(node.outputs, results, strict=False) if pair[0])
        outputs = [np.asarray(values[name]) for name in self._outputs]
        return [np.array(each, np.float32 if each.dtype.kind == "f" else None) for each in outputs]
