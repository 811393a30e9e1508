"""Brings a network of versions 1 and 2 to today's form, with the scales and weights that it had.

Those named a tensor by the ONNX values that scaled it, as in "conv#1;norm#1;". A tensor that was
only moved, added or passed through Relu had no name, and its source's scale.
"""

from typing import NamedTuple

import numpy as np

from .calibration import Quantisation
from .former_taps import restored
from .graph import Array, Graph
from .grids import Grid
from .rounding import Rounded, bits_for, nearest
from .scales import HEADROOM, Scales
from .steps import Gather, Map, Weighted
from .trace import Trace


class FormerFilters(NamedTuple):
    weights: Array
    bias: Array
    shift: Array
    bits: int


class Former(NamedTuple):
    scales: dict[str, Array]  # the input's are under ""
    filters: dict[str, FormerFilters]
    skipped: frozenset[str]

    @property
    def bits(self) -> int:
        return 16

    def migrated(self, graph: Graph, traced: Trace) -> Quantisation:
        """For one size of image: the file does not say which ones its model takes."""
        ops = {node.outputs[0]: node.op for node in graph.nodes if node.outputs}
        steps, grids = self._steps(traced)
        keys = {step: self._key(step) for step in traced.trained}
        bits = {step.trained: self.filters[key].bits for step, key in keys.items() if key}
        scales, weights = Scales(traced, grids, 16, bits), {}
        for step, key in keys.items():
            source, output = scales.of[step.sources[0]].step, scales.of[step.output].step
            kept = key and self._kept(step, key, steps.get(step.sources[0]), source, ops)
            wider = min(2 * bits.get(step.trained, 16), 16)
            weights[step.trained] = kept or nearest(step, source, output, wider, 16)
        largest = float(self.scales[""].max()) * 32767 / HEADROOM
        return Quantisation(16, scales.grids, weights, self.skipped, (largest,))

    def _steps(self, traced: Trace) -> tuple[dict[Map, Array], dict[str, Grid]]:
        """What each map's steps were, if it was on chip, and those as grids."""
        named: dict[str, tuple[int, Array]] = {}
        for key, scale in self.scales.items():
            value, _, count = key[:-1].rpartition(";")[2].rpartition("#")
            if count.isdecimal() and int(count) >= named.get(value, (0,))[0]:
                named[value] = int(count), scale
        [feed] = traced.feeds
        own = next((named[each][1] for each in feed.values[::-1] if each in named), self.scales[""])
        if len(own) not in (1, feed.map.channels):
            raise ValueError(f"it was calibrated on {len(own)} channels")
        steps, grids = {feed.map: np.broadcast_to(own, feed.map.channels)}, {feed.key: Grid.of(own)}
        for step in traced.steps:
            if not all(each in steps for each in step.inputs):
                continue
            if isinstance(step, Gather):
                steps[step.output] = step.pick(steps.__getitem__)
            elif not isinstance(step, Weighted):
                steps[step.output] = steps[step.inputs[0]]
            elif not (step.curve or step.multiplies):
                found = self._scale(step, named, steps)
                if found is not None:
                    steps[step.output] = np.broadcast_to(found, step.output.channels)
                    grids |= {} if step.copies else {step.key: Grid.of(found)}
        return steps, grids

    def _scale(
        self, step: Weighted, named: dict[str, tuple[int, Array]], steps: dict[Map, Array]
    ) -> Array | None:
        if step.copies:
            return steps[step.sources[0]][step.firsts]
        if known := [named[value][1] for value in step.values if value in named]:
            return known[-1]
        if step.trained or step.bias.any() or np.abs(step.weights).max() != 1:
            return None
        terms = [steps[each][step.firsts] for each in step.sources]
        return np.asarray(np.max(terms + ([steps[step.other]] if step.other else []), axis=0))

    def _key(self, step: Weighted) -> str:
        first = f"{step.trained.partition(';')[0]}#1;"
        return next((key for key in self.filters if key.startswith(first)), "")

    def _kept(
        self, step: Weighted, key: str, before: Array | None, source: Array, ops: dict[str, str]
    ) -> Rounded | None:
        """Nothing where the former layer was not this one."""
        former, bias, shift, bits = self.filters[key]
        weights = restored(former, step)
        fused = {part.rpartition("#")[0] for part in key[:-1].split(";")}
        clips = [value for value in step.values if ops[value] == "Clip"]
        if before is None or weights is None or step.curve or clips[1:]:
            return None
        if any(value not in fused for value in step.trained.split(";")):
            return None
        ratios = step.for_each_filter(source / before)
        if not np.allclose(ratios, ratios[:, :1], atol=0):
            return None
        unit = self.scales[key] * 2.0**-shift
        offsets, integers = bias * unit, weights.astype(np.int32)
        if fused.intersection(clips):  # the first half of a Clip was relu(high − x)
            offsets, integers = step.high - offsets, -integers
        held = integers * (unit[:, None] / step.for_each_filter(before))[..., None, None]
        if not np.linalg.norm(held - step.weights) <= np.linalg.norm(step.weights) / 2:
            return None
        if (bits := bits_for(integers, bits)) > 16 or not np.isfinite(offsets).all():
            return None
        return Rounded(integers.astype(np.int16), unit * ratios[:, 0], offsets, source, bits)
