"""Checks batches against a model's inputs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..drivers.checks import unmasked
from .graph import Array, Batch, Graph, Input, Shape


def batch_of(images: Any, graph: Graph, name: str) -> Batch:
    """A model with several inputs takes a dict by their names, or a sequence in their order."""
    if type(images) is np.ndarray and len(graph.inputs) == 1:
        return (_checked(images, graph.inputs[0], name),)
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
    array = unmasked(images, name)
    if source.dtype == "float32" and array.dtype.kind != "f":
        raise TypeError(f"{name} must be floats, scaled as the model expects, not {array.dtype}")
    if source.dtype != "float32" and array.dtype != source.dtype != array.dtype.name:
        raise TypeError(f"{name} must be {source.dtype}, not {array.dtype}")
    wanted = [None, *source.shape[1:]]
    fits = array.ndim == len(wanted) and array.size
    for size, expected in zip(array.shape, wanted):  # noqa: B905
        fits = fits and expected in (None, size)
    if not fits:
        letters = "NHWC" if source.dtype == "uint8" and not wanted[1] else "NCHW"
        axes = ", ".join(str(size or letters[min(at, 3)]) for at, size in enumerate(wanted))
        raise ValueError(f"{name} must have shape ({axes}), none 0, not {array.shape}")
    if source.dtype != "float32":
        return array
    if array.dtype != np.float32:
        with np.errstate(over="ignore"):
            array = array.astype(np.float32)
    low, high = extremes(array)
    if not -np.inf < low <= high < np.inf:
        raise ValueError(f"{name} must be finite")
    return array


def sizes_of(shapes: Sequence[Sequence[int]] | None, graph: Graph) -> tuple[Shape, ...]:
    """One image's shape for each input: those given, or else the model's own."""
    wanted = [tuple(each.shape[1:]) for each in graph.inputs]
    given: list[Any] = [np.asarray(each) for each in (wanted if shapes is None else shapes)]
    fits = len(given) == len(wanted) and all(
        sides.shape == (len(own),)
        and all(isinstance(side, np.integer) and side > 0 for side in sides)
        and all(size in (None, side) for size, side in zip(own, sides, strict=True))
        for sides, own in zip(given, wanted, strict=True)
    )
    if not fits:
        raise ValueError(f"give shapes={wanted}, with a size in the place of any None")
    return tuple(tuple(sides.tolist()) for sides in given)


def extremes(array: Array) -> tuple[float, float]:
    """NaN if it has any. This starts far sooner than `min` and `max`."""
    flat = array.ravel("K")
    return flat.item(flat.argmin()), flat.item(flat.argmax())


def _copy(frame: Any) -> Array:
    return np.array(unmasked(frame, "a frame"))


def frame_of(frame: Any, graph: Graph) -> tuple[Batch, bool]:
    """A copy of it as a batch, and whether it was one image with no axis for the batch."""
    if isinstance(frame, Mapping):
        frame = {name: _copy(each) for name, each in frame.items()}
        first = frame.get(graph.inputs[0].name)
    else:
        several = len(graph.inputs) > 1 and isinstance(frame, (tuple, list))
        frame = [*map(_copy, frame)] if several else _copy(frame)
        first = next(iter(frame), None) if several else frame
    bare = first is not None and first.ndim == len(graph.inputs[0].shape) - 1
    if bare and isinstance(frame, dict):
        frame = {name: each[None] for name, each in frame.items()}
    elif bare:
        frame = [each[None] for each in frame] if isinstance(frame, list) else frame[None]
    return batch_of(frame, graph, "frames"), bare


def calibration_batches(calibration: Any, graph: Graph) -> list[Batch]:
    """From one batch, or from any iterable of batches or, for one input, of single images."""
    if calibration is None:
        return []
    if isinstance(calibration, (np.ndarray, Mapping)):
        return [batch_of(calibration, graph, "calibration")]
    if isinstance(calibration, str) or not np.iterable(calibration):
        raise TypeError(f"calibration must be arrays of images, not {type(calibration).__name__}")
    batches = [*calibration]
    if not batches:
        raise ValueError("calibration has no images")
    if graph.inputs[1:] and isinstance(batches[0], np.ndarray):
        batches = [batches]
    elif not (graph.inputs[1:] or isinstance(batches[0], Mapping)):
        rank = len(graph.inputs[0].shape)
        arrays = (unmasked(each, "calibration") for each in batches)
        batches = [each[None] if each.ndim < rank else each for each in arrays]
    return [batch_of(each, graph, "calibration") for each in batches]
