"""The operators that treat each value by itself, whatever the order of the axes."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..drivers.conv.layers import Combine
from .activations import ACTIVATIONS
from .builder import Builder, NotOnChipError, View
from .fusion import as_function
from .graph import DTYPES, Array, Node
from .operators import batch_norm_terms, code_type, setting
from .steps import Code, Function, Map, Weighted

_NO_BOUND = 1e38
_LONGEST_FORMULA = 32  # nodes
_HIGHEST_POWER = 4
_BINARY: dict[str, np.ufunc] = {
    "Add": np.add,
    "Sum": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
}


def _whole(build: Builder, x: View) -> View:
    """The same value, as a view of a map that holds nothing else."""
    if x.index is None:
        return x
    if x.index.size == x.map.size and np.bincount(x.index.ravel(), minlength=2)[1:].all():
        return x
    try:
        order, [source] = build.upright([x])
    except NotOnChipError:
        if len(x.shape) == 1 and x.index.all():  # a dense layer will pick its features
            return x
        raise
    return View(source, tuple(x.shape[axis] for axis in order)).undone(order)


def _per_channel(constant: Any, x: View) -> Array:
    """A constant that broadcasts against the batch, as a number for each channel of the map."""
    if isinstance(constant, View):
        raise NotOnChipError("its settings depend on the image")
    if np.broadcast_shapes(np.shape(constant), (1, *x.shape)) != (1, *x.shape):
        raise NotOnChipError("its constant is not one number for each channel")
    if np.size(constant) == 1:
        return np.ravel(constant).astype(np.float64)
    spread = np.broadcast_to(constant, (1, *x.shape))[0]
    channels = (x.indices() - 1) // (x.map.height * x.map.width)
    values = np.zeros(x.map.channels)
    values[channels] = spread
    if not np.array_equal(values[channels], spread, equal_nan=True):
        raise NotOnChipError("its constant is not one number for each channel")
    return values


def _each(build: Builder, x: View, gain: Any = 1, bias: Any = 0, **more: Any) -> View:
    x = _whole(build, x)
    if "slope" in more:
        more["slope"] = np.broadcast_to(_per_channel(more["slope"], x), x.map.channels)
        if not np.isfinite(more["slope"]).all():
            raise ValueError("its constants are not all finite")
    output = build.pointwise(x.map, _per_channel(gain, x), _per_channel(bias, x), **more)
    return replace(x, map=output, code=None)


def _curved(build: Builder, x: View, function: Function, **more: Any) -> View:
    x = _whole(build, x)
    return _each(build, x, curve=(function,), inner_code=build.codes.get(x.map), **more)


def _check_product(build: Builder) -> None:
    if build.is_last and build.makers:
        raise NotOnChipError("a product has twice the bits, which the host keeps")


def _activation(build: Builder, node: Node, x: View) -> View:
    return _curved(build, x, lambda values: ACTIVATIONS[node.op](values, node.attributes.get))


def _power(build: Builder, _: Node, x: Any, power: Any) -> View:
    if isinstance(power, View) or power.ndim or power not in range(2, _HIGHEST_POWER + 1):
        raise NotOnChipError(f"its power is not one of 2 to {_HIGHEST_POWER}")
    _check_product(build)
    return _curved(build, x, lambda values: values ** int(power))


def _bounded(build: Builder, x: View, low: Any, high: Any) -> View:
    if not all(np.size(each) == 1 and not np.isnan(each) for each in (low, high)):
        raise NotOnChipError("a bound is not one number")
    bottom, top = (float(_per_channel(each, x)[0]) for each in (low, high))
    if min(bottom, top) >= _NO_BOUND or top <= -_NO_BOUND:
        raise NotOnChipError("its result is infinite")
    bottom = min(bottom, top) if bottom > -_NO_BOUND else -np.inf
    return _each(build, x, low=bottom, high=top if top < _NO_BOUND else np.inf)


def _clip(build: Builder, node: Node, x: View, low: Any = None, high: Any = None) -> View:
    bounds = setting(node, "min", low, -np.inf), setting(node, "max", high, np.inf)
    return _bounded(build, x, *bounds)


def _extreme(build: Builder, node: Node, *terms: Any) -> View:
    x, bound = sorted(terms, key=lambda each: not isinstance(each, View))[0], terms[-1]
    bound = terms[0] if bound is x else bound
    if len(terms) != 2 or isinstance(bound, View):
        raise NotOnChipError("the engine compares an activation only with one constant")
    return _bounded(build, x, *((bound, np.inf) if node.op == "Max" else (-np.inf, bound)))


def _batch_norm(build: Builder, node: Node, x: View, *statistics: Array) -> View:
    with np.errstate(all="ignore"):
        terms = batch_norm_terms(node, *statistics)
    return _each(build, x, *(each.reshape(-1, *[1] * len(x.shape[1:])) for each in terms))


def _divide(build: Builder, _: Node, x: Any, divisor: Any) -> View:
    if isinstance(divisor, View):
        raise NotOnChipError("the engine cannot divide by an activation")
    with np.errstate(divide="ignore"):
        return _each(build, x, 1 / divisor)


def _arithmetic(build: Builder, node: Node, *terms: Any) -> Any:
    ordered = sorted(terms, key=lambda x: not isinstance(x, View)) if node.op == "Sum" else terms
    return functools.reduce(functools.partial(_binary, build, node.op), ordered)


def _binary(build: Builder, op: str, a: Any, b: Any) -> View:
    sign = -1 if op == "Sub" else 1
    if not isinstance(b, View):
        return _each(build, a, b) if op == "Mul" else _each(build, a, 1, sign * b)
    if not isinstance(a, View):
        return _each(build, b, a) if op == "Mul" else _each(build, b, sign, a)
    if len(a.shape) != len(b.shape):
        raise NotOnChipError("it broadcasts along the batch")
    like, first, second = _aligned(build, a, b)
    left, right = _formulas(build, first), _formulas(build, second)
    base = next((each for each in left if each in right), None)
    steps = [] if base is None else left[base] + right[base]
    curved = any(step.curve for step in steps)
    if op == "Mul" and not curved:
        _check_product(build)
    if base is not None and (curved or op == "Mul"):  # such as SiLU or GELU, spelled out
        ops = *(each for step in steps for each in step.ops), op
        formula = _formula(_BINARY[op], left[base], right[base])
        return _curved(build, replace(like, map=base), formula, ops=ops)
    gains = [1, sign]
    if first.size < second.size or (first.size == second.size and not build.is_operand(second)):
        first, second, gains = second, first, gains[::-1]
    combine = Combine.MULTIPLY if op == "Mul" else Combine.ADD
    other: dict[str, Any] = {
        "other": build.operand(second),
        "other_gain": gains[1],
        "combine": combine,
    }
    return replace(like, map=build.pointwise(first, gains[0], **other))


def _aligned(build: Builder, a: View, b: View) -> tuple[View, Map, Map]:
    """A view for the result, and maps of one shape, unless one is a pixel that stands for all."""
    shape = np.broadcast_shapes(a.shape, b.shape)
    a, b = _whole(build, a), _whole(build, b)
    for full, rest in ((a, b), (b, a)):
        pixels = 1 if rest.map.shape == full.map.shape else full.map.height * full.map.width
        if full.shape != shape or rest.map.shape not in (full.map.shape, (full.map.channels, 1, 1)):
            continue
        plain = full.index is None and rest.index is None and rest.shape == shape
        if plain or np.all((full.indices() - 1) // pixels + 1 == rest.indices()):
            return full, a.map, b.map
    spread = [View(x.map, shape, np.broadcast_to(x.indices(), shape)) for x in (a, b)]
    order, [first, second] = build.upright(spread)
    return View(first, tuple(shape[axis] for axis in order)).undone(order), first, second


def _formula(operation: np.ufunc, *sides: list[Weighted]) -> Function:
    functions = [[as_function(step, snapped=True) for step in side] for side in sides]
    return lambda x: operation(
        *(functools.reduce(lambda y, f: f(y), side, x) for side in functions)
    )


def _formulas(build: Builder, result: Map) -> dict[Map, list[Weighted]]:
    """The maps of which it is a function, the nearest first, with the steps from each."""
    found: dict[Map, list[Weighted]] = {result: []}
    while len(found) < _LONGEST_FORMULA:
        step = build.makers.get(result)
        if not (isinstance(step, Weighted) and step.is_scalar):
            break
        found[step.pieces[0].source], result = [step, *found[result]], step.pieces[0].source
    return found


def _code(scale: Any, zero: Any, dtype: str) -> Code:
    if np.size(scale) != 1 or (zero is not None and zero.size != 1):
        raise NotOnChipError("an activation on chip has one scale and one zero point")
    if not 0 < scale.item() < np.inf:
        raise ValueError("its scale is not positive")
    return Code(scale.item(), 0 if zero is None else int(zero.item()), dtype)


def _quantise(build: Builder, node: Node, x: View, scale: Any, zero: Any = None) -> View:
    """What is gathered is quantised where it lies, so that its own layers can do that."""
    code = _code(scale, zero, code_type(node, zero))
    if build.codes.get(x.map) == code:
        return replace(x, code=code)
    x, (low, high), runs = _whole(build, x), code.bounds, []
    for source, channels in build.runs(x.map):
        if build.codes.get(source) != code:
            if (made := (source, code, channels.tobytes())) not in build.made:
                own = build.gather([(source, channels)])
                build.made[made] = build.pointwise(own, low=low, high=high, code=code)
            source, channels = build.made[made], np.arange(len(channels))
        runs.append((source, channels))
    return replace(x, map=build.gather(runs), code=code)


def _dequantise(build: Builder, _: Node, x: View, scale: Any, zero: Any = None) -> View:
    if x.code is None:
        raise NotOnChipError("its input is not of 8 or 16 bits")
    code = _code(scale, zero, x.code.dtype)
    if code == x.code:
        return replace(x, code=None)
    bias = (x.code.zero - code.zero) * code.scale
    return _each(build, x, code.scale / x.code.scale, bias, code=code)


def _cast(build: Builder, node: Node, x: View) -> View:
    if DTYPES.get(node.attributes["to"]) != "float32":
        raise NotOnChipError("it casts to other than floats")
    if x.code is None or x.code[:2] == (1, 0):
        return replace(x, code=None)
    return _each(build, x, 1 / x.code.scale, x.code.zero)


ELEMENTWISE: dict[str, Callable[..., View]] = {
    **dict.fromkeys(ACTIVATIONS, _activation),
    **dict.fromkeys(_BINARY, _arithmetic),
    "Abs": lambda build, _, x: _each(build, x, slope=-1),
    "BatchNormalization": _batch_norm,
    "Cast": _cast,
    "Clip": _clip,
    "DequantizeLinear": _dequantise,
    "Div": _divide,
    "Dropout": lambda _, __, x, *___: x,
    "Identity": lambda _, __, x: x,
    "LeakyRelu": lambda build, node, x: _each(build, x, slope=node.attributes.get("alpha", 0.01)),
    "Max": _extreme,
    "Min": _extreme,
    "Neg": lambda build, _, x: _each(build, x, -1),
    "Pow": _power,
    "PRelu": lambda build, _, x, slope: _each(build, x, slope=slope),
    "QuantizeLinear": _quantise,
    "Relu": lambda build, _, x: _each(build, x, low=0.0),
}
