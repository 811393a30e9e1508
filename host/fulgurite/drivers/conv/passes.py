"""Plans a call of `ol.conv` as one layer: one list, or *passes* if it outgrows the buffers."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...design.engines.conv import LANES
from ..plan import Plan
from ..runner import Runner
from . import checks
from .chip import SECTOR_BYTES, Chip
from .filters import FilterLayout
from .graph import Graph
from .kernels import Kernel
from .layers import Axis, Filters, Finish, Layer, Part, Pooling, Tensor
from .script import compile_script, layout_of
from .sectors import ceil_div, common
from .tensors import TensorLayout
from .traffic import TooManyCommandsError

Shape = tuple[int, ...]
Pair = tuple[int, int]

_MANY_WORDS = 8  # of a pixel, beside which a spare one costs less than pairs gain


class Job(NamedTuple):
    """All that a call's lists depend on. A *stored* tensor lies as docs/reference/formats.md says;
    the others are arrays, which can be packed in whatever way is fastest.
    """

    source: Shape
    kernel: Kernel | Pooling
    window: tuple[int, ...]
    stride: Pair
    padding: Pair
    dilation: Pair
    other: Shape | None
    relu: bool
    saturate: bool
    stored: tuple[bool, bool, bool]  # the source, the other tensor, and the result
    shows_spare: bool  # the caller gets all of the result's sectors
    key_bytes: int
    buffer_bytes: int | None


class Region(NamedTuple):
    channels: range
    rows: range
    columns: range


class Share(NamedTuple):
    """What a pass has of a tensor."""

    layout: TensorLayout
    slices: tuple[slice, ...]  # of the array, or of the grid of a stored tensor's sectors
    grid: Shape | None = None
    first_sector: int = 0

    @property
    def is_whole(self) -> bool:
        return self.layout.numbering is None


class _Layer(NamedTuple):
    """Passes that have the same one share their list."""

    source: TensorLayout
    other: TensorLayout | None
    result: TensorLayout
    rows: Axis
    columns: Axis
    kernel: FilterLayout | Pooling


class Pass(NamedTuple):
    plan: Plan
    source: Share
    other: Share | None
    result: Share
    channels: range  # of the result
    filters: FilterLayout | None


class Passes(NamedTuple):
    shape: Shape  # of the result
    stored_size: int
    passes: list[Pass]
    sizes: tuple[int, ...]  # the largest share of the source, the other tensor and the result


def plan_passes(runner: Runner, job: Job) -> Passes:
    planner = _Planner(runner, job)
    passes = [*planner.passes(Region(*map(range, planner.shape)))]
    shares = zip(*((each.source, each.other, each.result) for each in passes), strict=True)
    sizes = tuple(max(share.layout.size if share else 0 for share in own) for own in shares)
    return Passes(planner.shape, TensorLayout.stored(*planner.shape).size, passes, sizes)


class _Planner:
    def __init__(self, runner: Runner, job: Job) -> None:
        self._runner, self._job = runner, job
        self._chip = Chip.of(runner.parameters, bytes(job.key_bytes) or None)
        self._axes = _axes(job)
        self._kernel = job.kernel if isinstance(job.kernel, Kernel) else None
        channels = job.source[0]
        if self._kernel:
            count, depth = self._kernel.shape[:2]
            if depth * self._kernel.groups != channels:
                wanted = depth * self._kernel.groups
                raise ValueError(f"x has {channels} channels, but w is for {wanted}")
            channels = count
        self.shape = channels, len(self._axes[0].outputs), len(self._axes[1].outputs)
        if job.other not in (None, self.shape):
            raise ValueError(f"add has shape {job.other}, but the result {self.shape}")
        stored = TensorLayout.stored(*self.shape)
        if stored.size > checks.MAX_RESULT_BYTES:
            raise ValueError(
                f"the result would have {stored.size:,} bytes; "
                f"the limit is {checks.MAX_RESULT_BYTES:,}"
            )
        self._steps = self._kernel.block if self._kernel else LANES, 1, stored.run
        self._may_pair = not any(job.stored) and not (self._kernel and self._kernel.stored)
        self._plans: dict[_Layer, Plan | None] = {}

    def passes(self, region: Region) -> Iterator[Pass]:
        """Halves the region, along the axis that helps most, until all fits."""
        shares, layer = self._cut(region)
        if not self._excess(layer):
            if layer not in self._plans:
                self._plans[layer] = self._compiled(layer)
            if plan := self._plans[layer]:
                filters = None if isinstance(layer.kernel, Pooling) else layer.kernel
                yield Pass(plan, *shares, region.channels, filters)
                return
        splits = []
        for name, axis, step in zip(Region._fields, region, self._steps, strict=True):
            if (middle := ceil_div(len(axis), 2 * step) * step) < len(axis):
                halves = axis[:middle], axis[middle:]
                splits.append([region._replace(**{name: half}) for half in halves])
        if not splits:
            limit = self._job.buffer_bytes
            what = f"a buffer of {limit:,} bytes" if self._excess(layer) else "a command list"
            raise ValueError(f"even the smallest part of this job outgrows {what}")
        best = min(splits, key=lambda both: sum(self._excess(self._cut(each)[1]) for each in both))
        yield from itertools.chain.from_iterable(map(self.passes, best))

    def _excess(self, layer: _Layer) -> int:
        sizes = [each.size for each in (layer.source, layer.other, layer.result) if each]
        if isinstance(layer.kernel, FilterLayout):
            sizes.append(layer.kernel.sectors * SECTOR_BYTES)
        return int(sum(max(size - (self._job.buffer_bytes or math.inf), 0) for size in sizes))

    def _cut(self, region: Region) -> tuple[tuple[Share, Share | None, Share], _Layer]:
        job, kernel = self._job, self._kernel
        axes = [axis.within(own) for axis, own in zip(self._axes, region[1:], strict=True)]
        channels = kernel.channels_read(region.channels) if kernel else region.channels
        rows, columns = map(_read, axes, job.source[1:], job.stride)
        if job.stored[0]:
            whole_runs = TensorLayout.stored(*job.source).whole_runs(columns)
            columns = common(whole_runs, range(job.source[2]))
        source = self._share(job.source, Region(channels, rows, columns), job.stored[0])
        other = None if job.other is None else self._share(self.shape, region, job.stored[1])
        result = self._share(self.shape, region, job.stored[2])

        down, along = (
            axis._replace(outputs=range(len(axis.outputs)), first=axis.first - read.start)
            for axis, read in zip(axes, (rows, columns), strict=True)
        )
        paired = source.layout.paired, result.layout.paired
        work = (
            job.kernel
            if isinstance(job.kernel, Pooling)
            else job.kernel.layout(region.channels, self._chip, *paired)
        )
        layouts = source.layout, other.layout if other else None, result.layout
        return (source, other, result), _Layer(*layouts, down, along, work)

    def _share(self, shape: Shape, region: Region, stored: bool) -> Share:
        channels, height, width = map(len, region)
        if not stored:
            words = ceil_div(channels, LANES)
            paired = self._may_pair and (words % 2 == 0 or words > _MANY_WORDS)
            layout = TensorLayout.fastest(Tensor(channels, height, width), self._chip, paired)
            return Share(layout, (np.s_[:], *(slice(each.start, each.stop) for each in region)))
        whole = layout = TensorLayout.stored(*shape)
        row, slab = numbering = whole.slabs * whole.runs, whole.runs
        if (channels, height, width) != shape:
            layout = replace(whole, channels=channels, height=height, width=width)
            layout = replace(layout, numbering=numbering)
        corner = (
            region.rows.start,
            region.channels.start // LANES,
            region.columns.start // whole.run,
        )
        index = (slice(at, at + size) for at, size in zip(corner, layout.grid_shape, strict=False))
        first = corner[0] * row + corner[1] * slab + corner[2]
        return Share(layout, tuple(index), whole.grid_shape, first)

    def _compiled(self, layer: _Layer) -> Plan | None:
        """None if one list cannot hold it."""
        job = self._job
        source, result, other = (
            Tensor(*each.shape) for each in (layer.source, layer.result, layer.result)
        )
        layouts = {source: layer.source, result: layer.result}
        layouts |= {other: layer.other} if layer.other else {}
        elsewhere: dict[Filters, FilterLayout] = {}
        kernel: Filters | Pooling
        if isinstance(layer.kernel, Pooling):
            kernel = layer.kernel
        else:
            kernel = Filters(np.empty(0), np.empty(0), np.empty(0), layer.kernel.weight_bits)
            elsewhere[kernel] = layer.kernel
        finish = Finish(
            low=0 if job.relu else -32768,
            counts_above=not job.saturate,
            counts_below=not (job.saturate or job.relu),
            other=other.whole if layer.other else None,
        )
        parts = (Part(source.whole, layer.rows, layer.columns, kernel),)
        inputs = [source, other] if layer.other else [source]
        layers = [Layer("the call", result.whole, parts, finish)]
        graph = Graph(layers, inputs, [result], self._chip, layouts, elsewhere)
        # The engine never writes spare columns, which would show what lay on chip before.
        wipe = job.shows_spare and layer.result.runs * layer.result.run > layer.result.width
        try:
            layout = layout_of(graph, 1, tallies=False)
            script = compile_script(graph, layout, 1, tallies=False, wipe_first=wipe)
        except TooManyCommandsError:
            return None
        return self._runner.prepare(script.commands)


def _axes(job: Job) -> list[Axis]:
    sides, axes = job.source[1:], []
    spans = [(size - 1) * gap + 1 for size, gap in zip(job.window, job.dilation, strict=True)]
    for at, (side, span, padding) in enumerate(zip(sides, spans, job.padding, strict=True)):
        if (spare := side + 2 * padding - span) < 0:
            raise ValueError(
                f"a {spans[0]}×{spans[1]} window does not fit a {sides[0]}×{sides[1]}"
                f" image with padding {job.padding}"
            )
        size, count = job.window[at], spare // job.stride[at] + 1
        steps = job.stride[at] if count > 1 else 1, size, job.dilation[at] if size > 1 else 1
        axes.append(Axis(range(count), -padding, *steps))
    return axes


def _read(axis: Axis, side: int, stride: int) -> range:
    """What those outputs read of the source. It is never empty, even far out in the padding."""
    span = axis.span()
    first = min(max(span.start, 0), side - 1)
    stop = side if span.stop + stride > side else span.stop  # a whole call cuts nothing off
    return range(first, max(stop, first + 1))
