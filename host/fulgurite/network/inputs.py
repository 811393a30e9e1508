"""Checks batches against a model's inputs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .graph import Array, Batch, Graph, Input


def batch_of(images: Any, graph: Graph, name: str) -> Batch:
    """A model with several inputs takes a dict by their names, or a sequence in their order."""
    names = [each.name for each in graph.inputs]
    if isinstance(images, Mapping) and set(images) == set(names):
        images = [images[each] for each in names]
    elif not (names[1:] or isinstance(images, Mapping)):
        images = [images]
    elif not (isinstance(images, (tuple, list)) and len(images) == len(names)):
        raise ValueError(f"{name} must have a batch for each input: {', '.join(map(repr, names))}")
    batch = tuple(
        _checked(each, source, f"{name} for {source.name!r}" if names[1:] else name)
        for each, source in zip(images, graph.inputs, strict=True)
    )
    if len({len(each) for each in batch}) > 1:
        raise ValueError(f"{name} must have batches of one length, not {[*map(len, batch)]}")
    return batch


def _checked(images: Any, source: Input, name: str) -> Array:
    array = np.asarray(images)
    if source.dtype == "float32" and array.dtype.kind != "f":
        raise TypeError(f"{name} must be floats, scaled as the model expects, not {array.dtype}")
    if source.dtype not in ("float32", array.dtype.name):
        raise TypeError(f"{name} must be {source.dtype}, not {array.dtype}")
    wanted = [None, *source.shape[1:]]
    fits = array.ndim == len(wanted) and all(
        size and expected in (None, size)
        for size, expected in zip(array.shape, wanted, strict=True)
    )
    if not fits:
        letters = "NHWC" if source.dtype == "uint8" and not wanted[1] else "NCHW"
        axes = ", ".join(str(size or letters[min(at, 3)]) for at, size in enumerate(wanted))
        raise ValueError(f"{name} must have shape ({axes}), none 0, not {array.shape}")
    if source.dtype != "float32":
        return array
    with np.errstate(over="ignore"):
        batch = array.astype(np.float32, copy=False)
    if not np.isfinite(batch).all():
        raise ValueError(f"{name} must be finite")
    return batch


def calibration_batches(calibration: Any, graph: Graph) -> list[Batch]:
    """From one batch, or from any iterable of batches or, for one input, of single images."""
    if calibration is None:
        return []
    if isinstance(calibration, (np.ndarray, Mapping)):
        return [batch_of(calibration, graph, "calibration")]
    batches = [*calibration]
    if not batches:
        raise ValueError("calibration has no images")
    if graph.inputs[1:] and isinstance(batches[0], np.ndarray):
        batches = [batches]
    elif not (graph.inputs[1:] or isinstance(batches[0], Mapping)):
        rank = len(graph.inputs[0].shape)
        batches = [each[None] if each.ndim < rank else each for each in map(np.asarray, batches)]
    return [batch_of(each, graph, "calibration") for each in batches]
