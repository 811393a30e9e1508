"""Makes a model of float pictures take uint8 frames, as a camera gives them."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .graph import Array, Graph, Input, Node

_OPSET = 13
_MOST_CHANNELS = 4  # of a picture, by which one sees on which axis they lie


def for_frames(graph: Graph, mean: ArrayLike | None, std: ArrayLike | None) -> Graph:
    """The first input becomes (N, H, W, C), and the model sees (pixel / 255 − mean) / std."""
    source, *others = graph.inputs
    if source.dtype != "float32" or len(source.shape) != 4:
        raise ValueError("mean and std are for a model whose first input is pictures in floats")
    batch, *axes = source.shape
    few = [size is not None and size <= _MOST_CHANNELS for size in axes]
    order = [0, 1, 2, 3] if few[2] and not few[0] else [0, 3, 1, 2]
    shape = [batch, *(axes if order[1] == 1 else [*axes[1:], axes[0]])]
    offsets, spreads = (
        _per_channel(mean, "mean", 0, shape[3]),
        _per_channel(std, "std", 1, shape[3]),
    )
    if spreads.min() <= 0:
        raise ValueError("std must be positive")

    stages = "floats", "gain", "scaled", "bias", "normal", "turned"
    floats, gain, scaled, bias, normal, turned = (f"{source.name} ({each})" for each in stages)
    nodes = [
        Node(floats, "Cast", [source.name], [floats], {"to": 1}, _OPSET),
        Node(scaled, "Mul", [floats, gain], [scaled], {}, _OPSET),
        Node(normal, "Add", [scaled, bias], [normal], {}, _OPSET),
        Node(turned, "Transpose", [normal], [turned], {"perm": order}, _OPSET),
        *(
            replace(node, inputs=[turned if name == source.name else name for name in node.inputs])
            for node in graph.nodes
        ),
    ]
    constants = graph.constants | {gain: 1 / (255 * spreads), bias: -offsets / spreads}
    return Graph(nodes, constants, [Input(source.name, shape, "uint8"), *others], graph.outputs)


def _per_channel(given: ArrayLike | None, name: str, usual: float, channels: int | None) -> Array:
    values = np.array(usual if given is None else given, np.float32).ravel()
    if len(values) not in (1, channels or len(values)) or not np.isfinite(values).all():
        raise ValueError(f"{name} must be a finite number, or one for each of {channels} channels")
    return values
