"""Folds paddings, gains, residuals and activations into the steps beside them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .graph import Array
from .steps import Function, Gather, Map, Maximum, Piece, Step, Weighted


def fused(steps: Iterable[Step], outputs: Sequence[Map]) -> list[Step]:
    """Also drops the steps that no output needs."""
    needed = _needed([*steps], outputs)
    uses = Counter([*outputs, *(each for step in needed for each in step.inputs)])
    makers: dict[Map, Step] = {}  # in the order in which they run

    def sole(source: Map) -> Step | None:
        maker = makers.get(source) if uses[source] == 1 else None
        if isinstance(maker, Weighted) and maker.code and maker.is_pointwise and not maker.other:
            return maker if maker.inputs[0] in makers else None  # the host quantises an input
        return maker

    for step in needed:
        source = step.inputs[0]
        first = sole(source)
        gathered = first and isinstance(makers.get(first.inputs[0]), Gather)
        if (
            first
            and not (gathered and isinstance(step, Maximum))
            and (padded := _padded(first, step))
        ):
            del makers[source]
            step = padded
        for second in _either_way(step, makers):
            first = sole(second.inputs[0])
            if isinstance(first, Weighted) and (both := _after(first, second)):
                del makers[first.output]
                step = both
                break
            before = sole(first.inputs[0]) if isinstance(first, Maximum) else None
            if isinstance(before, Weighted) and _passes(second, first):
                assert isinstance(first, Maximum)
                if both := _after(before, second):
                    del makers[first.output]
                    makers[before.output] = replace(both, output=before.output)
                    step = replace(first, output=second.output)
                    break
        makers[step.output] = step
    return [*makers.values()]


def as_function(step: Weighted, snapped: bool = False) -> Function:
    """Of a scalar step. `snapped` rounds the result as the model does."""
    gain, bias = float(step.weights.flat[0]), float(step.bias[0])

    def function(x: Array) -> Array:
        y = x if (gain, bias) == (1, 0) else gain * x + bias
        if step.slope is not None:
            y = np.where(y < 0, float(step.slope[0]) * y, y)
        y = np.clip(y, step.low, step.high) if step.is_bounded else step.through_curve(y)
        return step.code.snap(y) if snapped and step.code else y

    return function


def _needed(steps: Sequence[Step], outputs: Sequence[Map]) -> list[Step]:
    wanted = set(outputs)
    for step in reversed(steps):
        if step.output in wanted:
            wanted.update(step.inputs)
    return [step for step in steps if step.output in wanted]


def _either_way(step: Step, makers: dict[Map, Step]) -> list[Weighted]:
    """A sum may fuse with the maker of either term, and tries the later one first."""
    if not (isinstance(step, Weighted) and step.is_pointwise) or step.multiplies:
        return []
    source, other = step.inputs[0], step.other
    if not other or other.shape != source.shape or isinstance(makers.get(source), Gather):
        return [step]
    swapped = replace(
        step,
        pieces=(Piece.each_pixel(other),),
        weights=np.full_like(step.weights, step.other_gain),
        other=source,
        other_gain=step.weights.ravel(),
    )
    later = next((each for each in reversed(makers) if each in (source, other)), None)
    return [swapped, step] if later is other else [step, swapped]


def _passes(step: Weighted, pool: Step | None) -> bool:
    """Whether it gives the same before a maximum as after it."""
    rises = step.weights.min() > 0 and (step.slope is None or step.slope.min() >= 0)
    plain = isinstance(pool, Maximum) and not (pool.sees_zeros or pool.skipped)
    return bool(rises and plain and not (step.other or step.curve))


def _after(first: Weighted, second: Weighted) -> Weighted | None:
    """`second` is pointwise, and has at most one of the stages after the sum."""
    both = replace(
        first,
        ops=first.ops + second.ops,
        values=first.values + second.values,
        key=first.key if second.copies else second.key,
        output=second.output,
        copies=first.copies and second.copies,
    )
    if second.copies and second.weights.all():
        return both
    if first.curve or first.code:  # from here on, only a table can follow
        if not second.is_scalar:
            return None
        curve = *(first.curve or _bounds(first)), *([first.code.snap] if first.code else [])
        inner = first.inner_code if first.curve else first.code
        return _with_curve(both, (*curve, as_function(second)), inner_code=inner, code=second.code)
    scaled = _scaled(both, second.weights.ravel(), second.bias, second.values[0])
    if scaled is None:
        return None
    if second.slope is not None:
        return replace(scaled, slope=second.slope) if first.is_affine else None
    if second.other:
        added = replace(scaled, other=second.other, other_gain=second.other_gain)
        return None if first.other or first.is_bounded else added
    if second.curve:
        curve = *_bounds(scaled), *second.curve
        curved = _with_curve(scaled, curve, inner_code=second.inner_code)
        return None if first.multiplies else curved
    low, high = np.clip([scaled.low, scaled.high], second.low, second.high).tolist()
    return replace(scaled, low=low, high=high, code=second.code)


def _bounds(step: Weighted) -> tuple[Function, ...]:
    return (lambda x: np.clip(x, step.low, step.high),) if step.is_bounded else ()


def _with_curve(step: Weighted, curve: tuple[Function, ...], **codes: Any) -> Weighted:
    return replace(step, curve=curve, low=-np.inf, high=np.inf, **codes)


def _scaled(step: Weighted, gain: Array, bias: Array, value: str) -> Weighted | None:
    """With gain · y + bias moved ahead of its other stages, if they let that pass."""
    if np.all(gain == 1) and not bias.any():
        return step
    if bias.any() and (step.multiplies or step.slope is not None):
        return None
    if gain.min() <= 0 and (step.is_bounded or step.slope is not None):
        return None
    bounds = np.outer([step.low, step.high], np.where(gain > 0, gain, 1)) + bias
    if (bounds != bounds[:, :1]).any():
        return None
    with np.errstate(over="ignore"):
        weights, offsets = step.weights * gain[:, None, None, None], step.bias * gain + bias
    if not (np.isfinite(weights).all() and np.isfinite(offsets).all()):
        return None
    return replace(
        step,
        weights=weights,
        bias=offsets,
        trained=step.trained and f"{step.trained};{value}",
        quantum=None if step.quantum is None else step.quantum * np.abs(gain),
        other_gain=1 if step.multiplies else step.other_gain * gain,
        low=float(bounds[0, 0]),
        high=float(bounds[1, 0]),
    )


def _padded(first: Step, second: Step) -> Step | None:
    """Zeros around a window's input are its own padding."""
    if not (isinstance(first, Weighted) and first.is_affine and first.keeps_channels):
        return None
    [pad, *others] = first.pieces
    if others or first.code or pad.stencil is not None or first.bias.any():
        return None
    for axis, length in ((pad.rows, pad.source.height), (pad.columns, pad.source.width)):
        if axis.stride > 1 or axis.first > 0 or axis.span().stop < length:
            return None
    if np.any(first.weights != 1) or not pad.is_padded:
        return None

    def moved(piece: Piece) -> Piece:
        rows = piece.rows._replace(first=piece.rows.first + pad.rows.first)
        columns = piece.columns._replace(first=piece.columns.first + pad.columns.first)
        return piece._replace(source=pad.source, rows=rows, columns=columns)

    ops = first.ops + second.ops
    if isinstance(second, Maximum) and not second.window.is_padded:
        return replace(second, ops=ops, window=moved(second.window), sees_zeros=True)
    if isinstance(second, Weighted) and second.sources == [first.output]:
        pieces, copies = tuple(map(moved, second.pieces)), first.copies and second.copies
        return replace(second, ops=ops, pieces=pieces, copies=copies)
    return None
