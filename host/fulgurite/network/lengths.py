"""Finds the nodes that depend on the length of a dynamic batch, which a trace has to fix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .graph import Array, Node, Shape
from .operators import evaluate

_TAKE_A_SHAPE = "Expand", "Reshape", "Resize"
_VERY_LONG = 1 << 20  # a slice that keeps so many images is taken to keep all


class Lengths:
    def __init__(self, dynamic: bool) -> None:
        self._dynamic = dynamic
        self._longer: dict[str, Array] = {}  # the constants that one more image would change

    def measured(self, node: Node, shape: Shape, batch: int) -> None:
        """A Shape node has read images. Their axis is the first that has the batch's length."""
        if self._dynamic and batch in shape:
            longer = list(shape)
            longer[shape.index(batch)] += 1
            [self._longer[node.outputs[0]]] = evaluate(node, [np.empty(longer, "V0")])

    def folded(self, node: Node, inputs: Sequence[Any], results: Sequence[Array]) -> None:
        if not self._longer.keys().isdisjoint(node.inputs):
            longer = evaluate(node, self._if_longer(node, inputs))
            for name, one, other in zip(node.outputs, results, longer, strict=False):
                if not np.array_equal(one, other):
                    self._longer[name] = other

    def matters(self, node: Node, inputs: Sequence[Any], shape: Shape | None) -> bool:
        """To a node that works on images. `shape` is that of its first input."""
        if not self._dynamic or node.op == "Size":
            return self._dynamic
        given = zip(node.inputs, inputs, strict=True)
        changed = [(each, self._longer[name]) for name, each in given if name in self._longer]
        if node.op == "Slice" and shape:
            settings = self._if_longer(node, inputs)[1:]
            if not all(each is None or isinstance(each, np.ndarray) for each in settings):
                return True  # the images choose the bounds
            length = shape[0] + 1 if changed else _VERY_LONG
            batch = np.empty((length, *shape[1:]), "V0")
            return len(evaluate(node, [batch, *settings])[0]) != length
        # A constant may well be repeated for each image.
        return node.op not in _TAKE_A_SHAPE and any(np.setxor1d(*pair).size for pair in changed)

    def _if_longer(self, node: Node, inputs: Sequence[Any]) -> list[Any]:
        return [
            self._longer.get(name, each) for name, each in zip(node.inputs, inputs, strict=True)
        ]
