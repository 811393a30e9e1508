"""Reads an ONNX model. Nothing after it needs the `onnx` package."""

import base64
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .._util.reading import has_form, read_whole
from ..errors import MissingToolError
from .graph import (
    DTYPES,
    MAX_BYTES,
    MAX_FIXED_BATCH,
    MAX_NODES,
    Array,
    Graph,
    Input,
    Node,
    UnsupportedModelError,
)
from .operators import OPERATORS
from .well_formed import check_nodes

try:
    import onnx
    from google.protobuf.message import DecodeError
    from onnx import external_data_helper, helper, numpy_helper

    from .functions import inlined
except ModuleNotFoundError as missing:
    raise MissingToolError(
        f"reading a model needs the package {missing.name}: install Fulgurite with its `networks`"
        " extra, or use Network.load on a network that another computer saved"
    ) from missing

OLDEST_OPSET = 7  # before it, broadcasting had other rules
_STANDARD = ("", "ai.onnx")


def read(source: "str | os.PathLike[str] | onnx.ModelProto") -> Graph:
    if isinstance(source, onnx.ModelProto):
        return _graph(source, None)
    if not isinstance(source, (str, os.PathLike)):
        raise TypeError(f"the model must be a path or a ModelProto, not {type(source).__name__}")
    path = Path(source)
    model = onnx.ModelProto()
    try:
        model.ParseFromString(read_whole(path, MAX_BYTES))
    except DecodeError:
        model.Clear()
    if not model.graph.output:
        raise ValueError(f"{path} is not an ONNX model, or is cut short")
    return _graph(model, path.parent.resolve())


def _graph(model: onnx.ModelProto, folder: Path | None) -> Graph:
    if not has_form([*_names(model)], [str]):  # protobuf gives bytes for what is not UTF-8
        raise ValueError("the model is damaged: a name in it is not text")
    if model.functions:
        try:
            model = inlined(model)
        except (RuntimeError, onnx.checker.ValidationError) as error:
            raise ValueError(f"the model's functions cannot be inlined: {error}") from None
    opset = max(
        (each.version for each in model.opset_import if each.domain in _STANDARD), default=0
    )
    if opset < OLDEST_OPSET:
        raise ValueError(f"the model has opset {opset}; export it with {OLDEST_OPSET} or later")
    if len(model.graph.node) > MAX_NODES:
        raise ValueError(f"the model has more than {MAX_NODES:,} nodes")
    attached = (each.t for node in model.graph.node for each in node.attribute)
    external = filter(
        external_data_helper.uses_external_data, (*model.graph.initializer, *attached)
    )
    if sum(_external_span(tensor, folder)[2] for tensor in external) > MAX_BYTES:
        raise ValueError(f"the model's external weights take more than {MAX_BYTES:,} bytes")

    constants = {tensor.name: _array(tensor, folder) for tensor in model.graph.initializer}
    nodes = []
    for node in model.graph.node:
        op = node.op_type if node.domain in _STANDARD else f"{node.domain}.{node.op_type}"
        attributes = {each.name: _attribute(each, folder) for each in node.attribute}
        name = node.name or next(iter(node.output), op)
        if op == "Constant":
            if len(node.output) != 1 or len(attributes) != 1:
                raise ValueError(f"Constant {name!r} must have one value and one output")
            constants[node.output[0]] = np.asarray(*attributes.values())
            continue
        if op == "ConstantOfShape" and "value" in attributes:
            if np.size(attributes["value"]) != 1:
                raise ValueError(f"ConstantOfShape {name!r} must have one value")
            attributes["value"] = np.asarray(attributes["value"]).item()
        plain = {
            key: value for key, value in attributes.items() if not isinstance(value, np.ndarray)
        }
        encoded = "" if op in OPERATORS else _encoded(node)
        nodes.append(Node(name, op, [*node.input], [*node.output], plain, opset, encoded))
    check_nodes(nodes)

    inputs = [_input(each) for each in model.graph.input if each.name not in constants]
    if not inputs:
        raise UnsupportedModelError(["it has no input"])
    if (inputs[0].shape[0] or 0) > MAX_FIXED_BATCH:
        why = f"its batch is fixed at over {MAX_FIXED_BATCH:,}; export it with 1"
        raise UnsupportedModelError([f"input {inputs[0].name!r}: {why}"])
    # Text is left out: no supported operator takes it, and NumPy would multiply it.
    numbers = {name: array for name, array in constants.items() if array.dtype.kind not in "OU"}
    return Graph(nodes, numbers, inputs, [each.name for each in model.graph.output])


def _input(value: onnx.ValueInfoProto) -> Input:
    kind = value.type.tensor_type
    if kind.elem_type not in DTYPES or not kind.shape.dim:
        why = "it must be floats or integers, with the batch as its first axis"
        raise UnsupportedModelError([f"input {value.name!r}: {why}"])
    shape = [axis.dim_value if axis.dim_value > 0 else None for axis in kind.shape.dim]
    return Input(value.name, shape, DTYPES[kind.elem_type])


def _encoded(node: onnx.NodeProto) -> str:
    """Nothing for a node that is not standard, or that has a subgraph."""
    nested = any(each.type in (each.GRAPH, each.GRAPHS) for each in node.attribute)
    if nested or node.domain not in _STANDARD or not onnx.defs.has(node.op_type):
        return ""
    return base64.b64encode(node.SerializeToString()).decode()


def _names(model: onnx.ModelProto) -> Iterator[str | bytes]:
    graph = model.graph
    yield from (each.name for each in (*graph.input, *graph.output, *graph.initializer))
    for node in (each for holder in (graph, *model.functions) for each in holder.node):
        yield from (node.name, node.op_type, node.domain, *node.input, *node.output)
        yield from (each.name for each in node.attribute)


def _attribute(attribute: onnx.AttributeProto, folder: Path | None) -> Any:
    """None for the kinds that no supported operator has, such as a subgraph."""
    if attribute.type == attribute.TENSOR:
        return _array(attribute.t, folder)
    if attribute.type == attribute.STRING:
        return attribute.s.decode(errors="replace")
    numeric = attribute.type in (attribute.INT, attribute.INTS, attribute.FLOAT, attribute.FLOATS)
    return helper.get_attribute_value(attribute) if numeric else None


def _array(tensor: onnx.TensorProto, folder: Path | None) -> Array:
    if external_data_helper.uses_external_data(tensor):
        path, offset, length = _external_span(tensor, folder)
        with path.open("rb") as file:
            file.seek(offset)
            tensor.raw_data = file.read(length)
        tensor.data_location = onnx.TensorProto.DEFAULT
    try:
        array = numpy_helper.to_array(tensor)
    except (ValueError, TypeError, KeyError):
        raise ValueError(f"the data of {tensor.name!r} does not fit its shape and type") from None
    narrow = array.dtype == np.float16 or array.dtype.isbuiltin == 2  # such as int4 and float8
    return array.astype(np.float32) if narrow else array


def _external_span(tensor: onnx.TensorProto, folder: Path | None) -> tuple[Path, int, int]:
    """The file, the offset and the length."""
    entries: dict[str, str] = {entry.key: entry.value for entry in tensor.external_data}
    where = f"the weights {tensor.name!r} are in {entries.get('location', '')!r}"
    if folder is None:
        raise ValueError(f"{where}; pass the model's path, or load it with its external data")
    numbers = [entries[key] for key in ("offset", "length") if key in entries]
    if not (has_form(entries, {str: str}) and all(map(str.isdecimal, numbers))):
        raise ValueError(f"{where}, at a place that is damaged")
    path = (folder / entries.get("location", "")).resolve()
    if not path.is_relative_to(folder):
        raise ValueError(f"{where}, which is outside the model's folder")
    if not path.is_file():
        raise ValueError(f"{where}, which is missing from {folder}")
    size, offset = path.stat().st_size, int(entries.get("offset", 0))
    length = int(entries.get("length", size - offset))
    if not 0 <= offset <= offset + length <= size:
        raise ValueError(f"{where}, which is cut short")
    return path, offset, length
