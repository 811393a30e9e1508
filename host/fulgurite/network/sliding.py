"""ONNX's sliding windows on chip: convolution and pooling, with their paddings and roundings."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..drivers.conv.checks import MAX_GLOBAL_PIXELS, MAX_PADDING, MAX_TERMS
from ..drivers.conv.layers import Axis
from .builder import Builder, NotOnChipError, Order, View
from .graph import Array, Node, Shape
from .steps import Map, Piece

MAX_WINDOW_AREA = 1024  # half of the weight RAM
_MOST_PHASES = 64  # of ConvTranspose, on each axis
_TOO_MUCH_PADDING = f"its padding is over the limit of {MAX_PADDING:,} pixels"


class _Slide(NamedTuple):
    axis: Axis
    length: int
    padded: range  # the pixels and their padding, beyond which `ceil_mode` lets a window hang

    def counts(self, within: range) -> Array:
        """The taps of each window that lie within these pixels."""
        corners = self.axis.first + self.axis.stride * np.arange(len(self.axis.outputs))
        taps = corners[:, None] + self.axis.dilation * np.arange(self.axis.size)
        return np.asarray(np.count_nonzero((taps >= within.start) & (taps < within.stop), axis=1))


_ONE_ROW = _Slide(Axis(range(1)), 1, range(1))


class _Image(NamedTuple):
    """A view made real. A column, say, lies on chip as a row."""

    source: Map
    order: Order

    @classmethod
    def of(cls, build: Builder, x: View) -> "_Image":
        order, [source] = build.upright([x], moved=1)
        return cls(source, order)

    def both(self, along: Sequence[Any], row: Any) -> tuple[Any, Any]:
        """For the map's rows and columns, from something for each of the view's last axes."""
        *_, rows, columns = row, row, *(along[axis - 1] for axis in self.order[1:])
        return rows, columns

    def kernels(self, weights: Array) -> Array:
        turned = weights.transpose(0, *(axis + 1 for axis in self.order))
        return turned if turned.ndim == 4 else turned[:, :, None]

    def view(self, output: Map) -> View:
        shape = output.channels, *output.shape[4 - len(self.order) :]
        return View(output, shape).undone(self.order)


def check_window(channels: int, height: int, width: int) -> None:
    if height * width > MAX_WINDOW_AREA:
        raise NotOnChipError(f"its window of {height}×{width} has over {MAX_WINDOW_AREA:,} pixels")
    if (terms := channels * height * width) > MAX_TERMS:
        raise NotOnChipError(f"each output sums {terms:,} products, and the limit is {MAX_TERMS:,}")


def quantum(scales: Array | None) -> Array | None:
    """Of each filter, from the scale of each of its weights, if those are all one."""
    if scales is None:
        return None
    rows = scales.reshape(len(scales), -1)
    return None if np.ptp(rows, axis=1).any() else np.abs(rows[:, 0]).astype(np.float64)


def _settings(node: Node, x: View, kernel: Shape) -> tuple[list[int], ...]:
    """The strides, the dilations and the pads."""
    rank, get = len(kernel), node.attributes.get
    if rank != len(x.shape) - 1:
        raise ValueError(f"its kernel has {rank} axes, but its input has shape {x.shape}")
    if rank > 2:
        raise NotOnChipError("its window has more than two axes")
    strides, dilations = get("strides", [1] * rank), get("dilations", [1] * rank)
    pads = get("pads", [0] * 2 * rank)
    if min(*kernel, *strides, *dilations) < 1 or min(pads) < 0:
        raise ValueError("its kernel, strides and dilations must be positive, and no pad negative")
    if max(pads) > MAX_PADDING:
        raise ValueError(_TOO_MUCH_PADDING)
    return strides, dilations, pads


def _slides(node: Node, x: View, kernel: Shape) -> list[_Slide]:
    strides, dilations, pads = _settings(node, x, kernel)
    auto_pad, slides = node.attributes.get("auto_pad", "NOTSET"), []
    for at, length in enumerate(x.shape[1:]):
        stride, reach = strides[at], (kernel[at] - 1) * dilations[at] + 1
        before, after = pads[at], pads[len(kernel) + at]
        if auto_pad.startswith("SAME"):
            total = max((length - 1) // stride * stride + reach - length, 0)
            before = (total + (auto_pad != "SAME_UPPER")) // 2
            after = total - before
        if max(before, after) > MAX_PADDING:
            raise ValueError(_TOO_MUCH_PADDING)
        stop = length + after - reach + 1
        if node.attributes.get("ceil_mode"):  # one more window, unless it starts in the padding
            stop = min(stop + stride - 1, length)
        if stop <= -before:
            raise ValueError(f"its window of {reach} does not fit an input of {length}")
        count = len(range(-before, stop, stride))
        stride, dilation = stride if count > 1 else 1, dilations[at] if kernel[at] > 1 else 1
        axis = Axis(range(count), -before, stride, kernel[at], dilation)
        slides.append(_Slide(axis, length, range(-before, length + after)))
    return slides


def _trained(
    build: Builder,
    image: _Image,
    pieces: Sequence[Piece],
    weights: Array,
    bias: Array | None,
    **more: Any,
) -> View:
    check_window(*weights.shape[1:])
    firsts = np.arange(0, pieces[0].source.channels, weights.shape[1])
    offsets = 0 if bias is None else bias.reshape(len(weights))
    # Nothing else would tell square filters from those that were rounded at another size, upright.
    turned = image.order[1:] == (2, 1) and weights.shape[2] == weights.shape[3] > 1
    name = build.node.outputs[0] + "/turned" * turned
    return image.view(build.weighted(pieces, weights, firsts, offsets, trained=name, **more))


def convolution(
    build: Builder, node: Node, x: View, weights: Array, bias: Array | None = None
) -> View:
    slides, groups = _slides(node, x, weights.shape[2:]), node.attributes.get("group", 1)
    if weights.shape[1] * groups != x.shape[0] or len(weights) % groups:
        raise ValueError(f"it takes {weights.shape[1] * groups} channels, but gets {x.shape[0]}")
    image = _Image.of(build, x)
    piece = Piece(image.source, *(each.axis for each in image.both(slides, _ONE_ROW)))
    macs = weights.size * len(piece.rows.outputs) * len(piece.columns.outputs)
    more = {"macs": macs, "quantum": quantum(build.quanta.get(node.inputs[1]))}
    return _trained(build, image, [piece], image.kernels(weights), bias, **more)


def transposed_convolution(
    build: Builder, node: Node, x: View, weights: Array, bias: Array | None = None
) -> View:
    """Each phase of the output is a convolution with some of the taps."""
    groups = node.attributes.get("group", 1)
    if len(weights) != x.shape[0] or len(weights) % groups:
        raise ValueError(f"it takes {len(weights)} channels, but gets {x.shape[0]}")

    def by_filter(values: Array) -> Array:
        split = values.reshape(groups, -1, *values.shape[1:]).swapaxes(1, 2)
        return split.reshape(-1, *split.shape[2:])

    phases, image = _phases(node, x, weights.shape[2:]), _Image.of(build, x)
    rows, columns = image.both(phases, [(_ONE_ROW.axis, [0])])
    pieces = [
        Piece(
            image.source,
            down,
            across,
            None if ys and xs else np.zeros((1, 1), np.int8),
            (np.array(ys or [0]), np.array(xs or [0])),
        )
        for (down, ys), (across, xs) in itertools.product(rows, columns)
    ]
    scales = build.quanta.get(node.inputs[1])
    more = {"quantum": quantum(None if scales is None else by_filter(scales))}
    kernels, macs = image.kernels(by_filter(weights)), weights.size * math.prod(x.shape[1:])
    return _trained(build, image, pieces, kernels, bias, macs=macs, **more)


def _phases(node: Node, x: View, kernel: Shape) -> list[list[tuple[Axis, list[int]]]]:
    """For each axis, the windows and the taps that each takes."""
    strides, dilations, pads = _settings(node, x, kernel)
    get, rank, axes = node.attributes.get, len(kernel), []
    for at, length in enumerate(x.shape[1:]):
        stride, gap = strides[at], dilations[at]
        full = stride * (length - 1) + (kernel[at] - 1) * gap + 1
        full += get("output_padding", [0] * rank)[at]
        before, count = pads[at], full - pads[at] - pads[rank + at]
        if get("output_shape") or get("auto_pad", "").startswith("SAME"):
            count = (get("output_shape") or [length * stride] * rank)[at - rank]
            before = (max(full - count, 0) + (get("auto_pad") != "SAME_UPPER")) // 2
        if count < 1:
            raise ValueError("its pads leave no output")
        if stride > _MOST_PHASES:
            raise ValueError(f"its stride is {stride:,}, and the limit is {_MOST_PHASES}")
        phases = []
        for phase in range(min(stride, count)):
            taps = [k for k in range(kernel[at])[::-1] if (phase + before - k * gap) % stride == 0]
            first = (phase + before - taps[0] * gap) // stride if taps else 0
            spread = gap // math.gcd(gap, stride) if taps[1:] else 1
            phases.append(
                (Axis(range(phase, count, stride), first, 1, len(taps) or 1, spread), taps)
            )
        axes.append(phases)
    return axes


def max_pool(build: Builder, node: Node, x: View) -> View:
    slides, image = _slides(node, x, node.attributes["kernel_shape"]), _Image.of(build, x)
    rows, columns = _checked(image.both(slides, _ONE_ROW), MAX_WINDOW_AREA)
    if padding := build.padded.get(image.source):
        inner = [
            _Slide(slide.axis._replace(first=slide.axis.first - before), length, slide.padded)
            for slide, before, length in zip(
                (rows, columns), padding[3:], padding.source.shape[1:], strict=True
            )
        ]
        if _all_see_pixels(inner):
            window = Piece(padding.source, inner[0].axis, inner[1].axis)
            return image.view(build.maximum(window, skipped=padding))
    return image.view(build.maximum(Piece(image.source, rows.axis, columns.axis)))


def average_pool(build: Builder, node: Node, x: View) -> View:
    slides, image = _slides(node, x, node.attributes["kernel_shape"]), _Image.of(build, x)
    whole = all(len(each.padded) == each.length == each.axis.size for each in slides)
    rows, columns = _checked(
        image.both(slides, _ONE_ROW), MAX_GLOBAL_PIXELS if whole else MAX_WINDOW_AREA
    )
    counted = bool(node.attributes.get("count_include_pad"))
    pieces = [
        Piece(image.source, down, across, np.array([[1 / (high * wide)]]))
        for down, high in _equal_counts(rows, counted)
        for across, wide in _equal_counts(columns, counted)
    ]
    return image.view(build.depthwise(pieces))


def reduce(build: Builder, source: Map, rows: bool, columns: bool, mean: bool) -> Map:
    """The mean or the maximum of whole rows, whole columns or both."""
    if source.height * source.width > MAX_GLOBAL_PIXELS:
        raise NotOnChipError(f"it pools more than {MAX_GLOBAL_PIXELS:,} pixels")
    down, across = (
        Axis(range(1), size=length) if whole else Axis(range(length))
        for whole, length in ((rows, source.height), (columns, source.width))
    )
    if mean:
        stencil = np.array([[1 / (down.size * across.size)]])
        return build.depthwise([Piece(source, down, across, stencil)])
    return build.maximum(Piece(source, down, across))


def _equal_counts(slide: _Slide, padding_counts: bool) -> Iterator[tuple[Axis, int]]:
    counts = slide.counts(slide.padded if padding_counts else range(slide.length))
    edges = [0, *(np.flatnonzero(np.diff(counts)) + 1).tolist(), len(counts)]
    for start, stop in itertools.pairwise(edges):
        yield slide.axis.within(range(start, stop)), int(counts[start])


def _all_see_pixels(slides: Sequence[_Slide]) -> bool:
    return all(slide.counts(range(slide.length)).all() for slide in slides)


def _checked(slides: Sequence[_Slide], most_pixels: int) -> Sequence[_Slide]:
    if math.prod(slide.axis.size for slide in slides) > most_pixels:
        raise NotOnChipError(f"its window has more than {most_pixels:,} pixels")
    if not _all_see_pixels(slides):
        raise ValueError("its padding is as wide as its window")
    return slides
