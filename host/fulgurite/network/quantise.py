"""From a graph and the user's wishes to integer weights: checks, precisions, then calibration."""

from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
from tqdm import tqdm

from ..drivers.checks import one_of
from ..drivers.conv import checks
from .accuracy import refuse_gross_error
from .calibration import Images, Quantisation, round_weights
from .graph import Batch, Graph, Shape
from .headroom import reaches_padding
from .inputs import calibration_batches
from .ranges import choose_grids, measure
from .rounding import bits_for, models_own
from .scales import Scales, UncalibratedError, fixed_grid
from .steps import Code, Weighted
from .trace import Trace, refuse_operators, trace

Precision = int | Mapping[str, int] | None

# Beside a larger one, pixels vanish even in floats, and a comparison with those would see no error.
_LARGEST_PAD = 1 << 20
_TRIAL_SIDES = 32, 224, 640  # at which a quantised model of any size is looked at


def quantise(
    graph: Graph, weight_bits: Precision, calibration: Any, activation_bits: int | None = None
) -> Quantisation:
    if activation_bits is not None:
        activation_bits = one_of(activation_bits, "activation_bits", checks.ACTIVATION_BITS)
    asked = _asked(weight_bits, activation_bits)
    try:
        batches = calibration_batches(calibration, graph)
        if not (batches or graph.is_quantised):
            raise UncalibratedError
    except (ValueError, TypeError):  # first tell what no other images would mend
        if all(all(each.shape[1:]) for each in graph.inputs):
            trace(graph, _shapes(graph, 0))
        refuse_operators(graph)
        raise

    skipped = {node.outputs[0] for node in graph.nodes if node.op == "Pad"}
    while True:  # a Pad stays out only if its constant lies below its source's range
        images = _traced(graph, batches, skipped)
        first = images[0][0] if images else _at_some_size(graph, skipped)
        bits = activation_bits or _own_activation_bits(first, asked)
        precisions = _weight_bits(first, asked, bits)
        if not images and bits == 8 and not _holds_in_8_bits(first):
            raise UncalibratedError(", as the model leaves some results unquantised")
        ranges = measure(tqdm(images, "ranges", leave=False, delay=2))
        grids = choose_grids(first, ranges, bits, precisions) if images else {}
        scales = Scales(first, grids, bits, precisions)
        needed = [pool.skipped for pool in first.unpadded if reaches_padding(pool, scales)]
        if not needed:
            break
        skipped -= {padding.name for padding in needed if padding}

    largest = tuple(
        max((float(np.abs(batch[at]).max()) for batch in batches), default=0.0)
        if any(feed.at == at and not fixed_grid(feed, bits) for feed in first.fed)
        else 0.0
        for at in range(len(graph.inputs))
    )
    pools = (pool for each in {first, *(each for each, _ in images)} for pool in each.unpadded)
    left_out = frozenset(pool.skipped.name for pool in pools if pool.skipped)
    weights = round_weights(first, images, scales, precisions)
    done = Quantisation(bits, scales.grids, weights, left_out, largest)
    if images:
        refuse_gross_error(images, done)
    return done


def _asked(weight_bits: Precision, activation_bits: int | None) -> dict[str, int]:
    by_name = weight_bits if isinstance(weight_bits, Mapping) else {"*": weight_bits}
    if not all(isinstance(name, str) for name in by_name):
        raise TypeError("the keys of weight_bits must be layers' names or patterns")
    asked = {
        name: checks.weight_bits(bits) for name, bits in by_name.items() if weight_bits is not None
    }
    if activation_bits == 8 and set(asked.values()) - {8}:
        raise ValueError("with 8-bit activations, weight_bits must be 8")
    return asked


def _shapes(graph: Graph, side: int) -> list[Shape]:
    return [tuple(size or side for size in each.shape[1:]) for each in graph.inputs]


def _at_some_size(graph: Graph, skipped: Collection[str]) -> Trace:
    for side in _TRIAL_SIDES[:-1]:
        try:
            return trace(graph, _shapes(graph, side), skipped)
        except ValueError:
            if _shapes(graph, side) == _shapes(graph, 0):
                raise
    return trace(graph, _shapes(graph, _TRIAL_SIDES[-1]), skipped)


def _traced(graph: Graph, batches: Sequence[Batch], skipped: Collection[str]) -> Images:
    sizes = [tuple(each.shape[1:] for each in batch) for batch in batches]
    traces = {shapes: trace(graph, shapes, skipped) for shapes in dict.fromkeys(sizes)}
    layers = {
        tuple((step.trained, step.weights.shape) for step in each.trained)
        for each in traces.values()
    }
    if len(layers) > 1:
        raise ValueError("the model's layers differ between the sizes of calibration images")
    for step in (step for each in traces.values() for step in each.weighted):
        if "Pad" in step.ops and not step.trained and np.abs(step.bias).max() > _LARGEST_PAD:
            raise ValueError(f"Pad {step.name!r}: its value would drown the pixels beside it")
    if batches and not any(each.any() for batch in batches for each in batch):
        raise ValueError("the calibration images are all zeros")
    return [
        (traces[shapes], tuple(each[at : at + 1] for each in batch))
        for shapes, batch in zip(sizes, batches, strict=True)
        for at in range(len(batch[0]))
    ]


def _own_activation_bits(first: Trace, asked: Mapping[str, int]) -> int:
    """8 for a model that has quantised all its own layers so, unless the weights are to differ."""
    own = all(_own_weight_bits(step) == 8 for step in first.trained)
    fits = own and _codes(first) and _holds_in_8_bits(first)
    return 8 if fits and set(asked.values()) <= {8} else 16


def _own_weight_bits(step: Weighted) -> int:
    return 16 if step.quantum is None else bits_for(models_own(step), 8)


def _codes(first: Trace) -> list[Code]:
    codes = [feed.code for feed in first.feeds] + [step.code for step in first.weighted]
    return [code for code in codes if code]


def _holds_in_8_bits(first: Trace) -> bool:
    """A step without a scale will do only if its range follows from its source's."""
    free = [step for step in first.weighted if not (step.code or step.copies)]
    vague = any(step.trained or step.output in first.results for step in free)
    return not vague and all(code.bits == 8 for code in _codes(first))


def _weight_bits(first: Trace, asked: Mapping[str, int], activation_bits: int) -> dict[str, int]:
    """A layer's own name counts first, then the first pattern that it matches, then the model."""
    names = [step.name for step in first.trained]
    for pattern in asked:
        if pattern not in ("*", *names) and not any(fnmatchcase(name, pattern) for name in names):
            raise ValueError(
                f"weight_bits names {pattern!r}, but the layers with weights are {', '.join(names)}"
            )
    chosen = {}
    for step in first.trained:
        matching = (asked[pattern] for pattern in asked if fnmatchcase(step.name, pattern))
        own = min(_own_weight_bits(step), activation_bits)
        chosen[step.trained] = asked.get(step.name) or next(matching, own)
    return chosen
