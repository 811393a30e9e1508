"""ONNX operators in NumPy: for constants, indices and tables, and for a board without ONNX."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .graph import DTYPES, Array, Node

MAX_VALUES = 1 << 28  # in a tensor that an operator makes up
_BROADCASTING = {
    "Add",
    "Clip",
    "Div",
    "Equal",
    "Max",
    "Min",
    "Mod",
    "Mul",
    "PRelu",
    "Pow",
    "Sub",
    "Sum",
    "Where",
}


def evaluate(node: Node, inputs: Sequence[Array | None]) -> list[Array]:
    if node.op in _BROADCASTING:
        _check_broadcast(*(each for each in inputs if each is not None))
    if node.op not in OPERATORS:
        from .runtime import run_node

        return run_node(node, inputs, checked_shape)
    with np.errstate(all="ignore"):
        result = OPERATORS[node.op](node, *inputs)
    return [np.asarray(each) for each in (result if isinstance(result, list) else [result])]


def setting(node: Node, name: str, given: Array | None, default: Any = None) -> Any:
    """What older opsets have as an attribute, and newer ones as an input."""
    return node.attributes.get(name, default) if given is None else given.tolist()


def batch_norm_terms(node: Node, *statistics: Array) -> tuple[Array, Array]:
    """The gain and the offset of each channel."""
    _check_broadcast(*statistics)
    scale, bias, mean, variance = statistics
    gain = scale / np.sqrt(variance + node.attributes.get("epsilon", 1e-5))
    return gain, bias - gain * mean


def checked_shape(shape: Sequence[int]) -> Sequence[int]:
    if math.prod(shape) > MAX_VALUES:
        raise ValueError(f"a tensor on the host would have more than {MAX_VALUES:,} values")
    return shape


def _check_broadcast(*arrays: Array) -> None:
    checked_shape(np.broadcast_shapes(*map(np.shape, arrays)))


def _batch_norm(node: Node, x: Array, *statistics: Array) -> Array:
    gain, offset = batch_norm_terms(node, *statistics)
    _check_broadcast(np.moveaxis(x, 1, -1), offset)
    return np.moveaxis(np.moveaxis(x, 1, -1) * gain + offset, -1, 1)


def _clip(node: Node, x: Array, low: Array | None = None, high: Array | None = None) -> Any:
    bounds = setting(node, "min", low, -np.inf), setting(node, "max", high, np.inf)
    return np.clip(x, *bounds).astype(x.dtype)


def _concat(node: Node, *parts: Array) -> Any:
    checked_shape([sum(part.size for part in parts)])
    return np.concatenate(parts, node.attributes["axis"])


def _divide(_: Node, a: Array, b: Array) -> Any:
    return a / b if a.dtype.kind == "f" else np.trunc(a / b).astype(a.dtype)


def _expand(_: Node, x: Array, shape: Array) -> Array:
    return np.broadcast_to(x, checked_shape(np.broadcast_shapes(x.shape, tuple(shape))))


def _flatten(node: Node, x: Array) -> Array:
    return x.reshape(math.prod(x.shape[: node.attributes.get("axis", 1)]), -1)


def _gather(node: Node, x: Array, indices: Array) -> Any:
    axis = node.attributes.get("axis", 0)
    checked_shape([*np.delete(x.shape, axis).tolist(), indices.size])
    return np.take(x, indices.astype(np.intp, casting="same_kind"), axis)


def _matmul(_: Node, a: Array, b: Array) -> Any:
    columns = b.shape[-1:] if b.ndim > 1 else ()
    checked_shape([*np.broadcast_shapes(a.shape[:-2], b.shape[:-2]), *a.shape[-2:-1], *columns])
    return a @ b


def _gemm(node: Node, a: Array, b: Array, c: Array | None = None) -> Any:
    get = node.attributes.get
    product = _matmul(node, a.T if get("transA") else a, b.T if get("transB") else b)
    if c is not None:
        _check_broadcast(product, c)
    return get("alpha", 1) * product + (0 if c is None else get("beta", 1) * c)


def _pad(
    node: Node,
    x: Array,
    pads: Array | None = None,
    value: Array | None = None,
    axes: Array | None = None,
) -> Any:
    edges = np.zeros((x.ndim, 2), np.int64)
    edges[slice(None) if axes is None else axes] = np.reshape(
        setting(node, "pads", pads), (2, -1)
    ).T
    checked_shape((np.maximum(edges, 0).sum(axis=1) + x.shape).tolist())
    mode = node.attributes.get("mode", "constant")
    fill = {"constant_values": setting(node, "value", value, 0)} if mode == "constant" else {}
    crop = tuple(slice(max(-start, 0), end if end < 0 else None) for start, end in edges)
    return np.pad(x[crop], np.maximum(edges, 0), mode, **fill)


def _reduce_mean(node: Node, x: Array, axes: Array | None = None) -> Any:
    chosen = tuple(setting(node, "axes", axes, ())) or None
    if chosen is None and node.attributes.get("noop_with_empty_axes"):
        return x
    return x.mean(chosen, keepdims=bool(node.attributes.get("keepdims", 1)))


def _reshape(node: Node, x: Array, shape: Array) -> Array:
    copies = not node.attributes.get("allowzero")
    return x.reshape(
        [x.shape[at] if copies and not size else size for at, size in enumerate(shape)]
    )


def _shape(node: Node, x: Array) -> Array:
    return np.array(x.shape[node.attributes.get("start") : node.attributes.get("end")], np.int64)


def _slice(node: Node, x: Array, *given: Array | None) -> Array:
    names = "starts", "ends", "axes", "steps"
    starts, ends, axes, steps = map(functools.partial(setting, node), names, (*given, *[None] * 4))
    slices = [slice(None)] * x.ndim
    for at, axis in enumerate(axes or range(len(starts))):
        slices[axis] = slice(starts[at], ends[at], steps[at] if steps else 1)
    return x[tuple(slices)]


def _softmax(node: Node, x: Array) -> Any:
    axis = node.attributes.get("axis", -1 if node.opset >= 13 else 1)
    over = axis if node.opset >= 13 else tuple(range(x.ndim)[axis:])
    powers = np.exp(x - x.max(over, keepdims=True))
    return powers / powers.sum(over, keepdims=True)


def _split(node: Node, x: Array, sizes: Array | None = None) -> list[Array]:
    axis, parts = node.attributes.get("axis", 0), len(node.outputs)
    lengths = setting(node, "split", sizes) or [-(-x.shape[axis] // parts)] * parts
    return np.split(x, np.cumsum(lengths)[:-1], axis)


def _squeeze(node: Node, x: Array, axes: Array | None = None) -> Array:
    return x.squeeze(tuple(setting(node, "axes", axes, ())) or None)


def _unsqueeze(node: Node, x: Array, axes: Array | None = None) -> Array:
    return np.expand_dims(x, tuple(np.ravel(setting(node, "axes", axes))))


def along_axis(node: Node, x: Array, values: Array) -> Any:
    """The scales or zero points of QuantizeLinear or its inverse, so that they broadcast."""
    if values.size == 1:
        return values.reshape(())
    axis = node.attributes.get("axis", 1) % x.ndim
    if block := node.attributes.get("block_size"):
        return values.take(np.arange(x.shape[axis]) // block, axis)
    return values.reshape(x.shape[axis], *[1] * (x.ndim - axis - 1))


def code_type(node: Node, zero: Array | None) -> str:
    """Of what QuantizeLinear gives."""
    asked = DTYPES.get(node.attributes.get("output_dtype") or 2)
    dtype = asked if zero is None else zero.dtype.name
    if dtype not in ("uint8", "int8", "uint16", "int16"):
        raise ValueError("it quantises to other than 8-bit or 16-bit integers")
    return dtype


def _quantise(node: Node, x: Array, scale: Array, zero: Array | None = None) -> Any:
    limits = np.iinfo(code_type(node, zero))
    steps = np.rint(x / along_axis(node, x, scale))
    codes = steps + (0 if zero is None else along_axis(node, x, zero))
    return np.clip(codes, limits.min, limits.max).astype(limits.dtype)


def _dequantise(node: Node, x: Array, scale: Array, zero: Array | None = None) -> Any:
    steps = x.astype(np.float32) - (0 if zero is None else along_axis(node, x, zero))
    return (steps * along_axis(node, x, scale)).astype(np.float32)


def _plain(function: np.ufunc) -> Callable[..., Any]:
    return lambda _, *inputs: function(*inputs[: function.nin])


# These only move values about.
REARRANGING: dict[str, Callable[..., Any]] = {
    "Flatten": _flatten,
    "Gather": _gather,
    "Pad": _pad,
    "Reshape": _reshape,
    "Slice": _slice,
    "Split": _split,
    "Squeeze": _squeeze,
    "Transpose": lambda node, x: x.transpose(node.attributes.get("perm")),
    "Unsqueeze": _unsqueeze,
}

# Exporters use these to work out shapes, paddings and weights.
_FOR_CONSTANTS: dict[str, Callable[..., Any]] = {
    "Abs": _plain(np.abs),
    "Cast": lambda node, x: x.astype(DTYPES[node.attributes["to"]]),
    "CastLike": lambda _, x, like: x.astype(like.dtype),
    "Ceil": _plain(np.ceil),
    "ConstantOfShape": lambda node, shape: np.full(
        checked_shape(shape.tolist()), node.attributes.get("value", 0.0)
    ),
    "Equal": _plain(np.equal),
    "Expand": _expand,
    "Floor": _plain(np.floor),
    "Max": lambda _, *terms: functools.reduce(np.maximum, terms),
    "Min": lambda _, *terms: functools.reduce(np.minimum, terms),
    "Mod": lambda node, a, b: np.fmod(a, b) if node.attributes.get("fmod") else np.mod(a, b),
    "Neg": _plain(np.negative),
    "Pow": lambda _, x, power: np.power(x, power).astype(x.dtype),
    "Reciprocal": _plain(np.reciprocal),
    "Sqrt": _plain(np.sqrt),
    "Where": lambda _, condition, a, b: np.where(condition, a, b),
}

OPERATORS: dict[str, Callable[..., Any]] = {
    **REARRANGING,
    **_FOR_CONSTANTS,
    "Add": _plain(np.add),
    "BatchNormalization": _batch_norm,
    "Clip": _clip,
    "Concat": _concat,
    "DequantizeLinear": _dequantise,
    "Div": _divide,
    "Dropout": lambda _, x, *__: x,
    "Gemm": _gemm,
    "Identity": lambda _, x: x,
    "LeakyRelu": lambda node, x: np.where(x < 0, x * node.attributes.get("alpha", 0.01), x),
    "MatMul": _matmul,
    "Mul": _plain(np.multiply),
    "PRelu": lambda _, x, slope: np.where(x < 0, x * slope, x),
    "QuantizeLinear": _quantise,
    "ReduceMean": _reduce_mean,
    "Relu": lambda _, x: np.maximum(x, 0),
    "Shape": _shape,
    "Softmax": _softmax,
    "Sub": _plain(np.subtract),
    "Sum": lambda _, *terms: functools.reduce(np.add, terms),
}
