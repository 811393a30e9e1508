"""Runs one standard node in ONNX Runtime, which takes whatever NumPy and the engine do not."""

import base64
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._util.extras import needed_for
from .graph import Array, Node

with needed_for("this model's last operators", "networks"):
    import onnx
    import onnxruntime
    from onnx import helper, numpy_helper, shape_inference

_SESSIONS_KEPT = 1024
_SETTING_VALUES = 64  # an input of up to so many may decide the shape of an output


def run_node(
    node: Node, inputs: Sequence[Array | None], check_shape: Callable[[Sequence[int]], object]
) -> list[Array]:
    """`check_shape` sees each output's shape that can be foreseen, before it takes memory."""
    if not node.encoded:
        raise ValueError("the host cannot run it either")
    given = {
        f"input{at}": np.asarray(each, np.float32 if each.dtype.kind == "f" else None, "C")
        for at, each in enumerate(inputs)
        if each is not None
    }
    types = tuple((name, each.dtype.name) for name, each in given.items())
    try:
        model, session = _session(node.encoded, node.opset, types)
        for shape in _foreseen(model, given):
            check_shape(shape)
        results = iter(session.run(None, given))
    except Exception as error:  # neither library's errors have a base of their own
        raise ValueError(str(error).strip()) from None
    outputs = [next(results) if name else np.zeros(0) for name in node.outputs]
    if not all(isinstance(each, np.ndarray) and each.dtype.kind in "biuf" for each in outputs):
        raise ValueError("it gives something other than a tensor of numbers")
    return outputs


@functools.lru_cache(_SESSIONS_KEPT)
def _session(
    encoded: str, opset: int, types: tuple[tuple[str, str], ...]
) -> tuple[onnx.ModelProto, Any]:
    proto = onnx.NodeProto.FromString(base64.b64decode(encoded))
    for each in proto.attribute:
        if each.HasField("g") or each.graphs or each.tensors or each.t.external_data:
            raise ValueError(f"its attribute {each.name} is not plain data")
    proto.ClearField("domain")
    proto.input[:] = [name and f"input{at}" for at, name in enumerate(proto.input)]
    proto.output[:] = [name and f"output{at}" for at, name in enumerate(proto.output)]
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), None)
        for name, dtype in types
    ]
    outputs = [helper.make_empty_tensor_value_info(name) for name in proto.output if name]
    model = helper.make_model_gen_version(
        helper.make_graph([proto], "node", inputs, outputs),
        opset_imports=[helper.make_opsetid("", opset)],
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    providers = ["CPUExecutionProvider"]
    return model, onnxruntime.InferenceSession(model.SerializeToString(), options, providers)


def _foreseen(model: onnx.ModelProto, given: dict[str, Array]) -> list[list[int]]:
    [proto], [opset] = model.graph.node, model.opset_import
    types = {
        name: helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(each.dtype), each.shape)
        for name, each in given.items()
    }
    settings = {
        name: numpy_helper.from_array(each)
        for name, each in given.items()
        if each.size <= _SETTING_VALUES
    }
    schema = onnx.defs.get_schema(proto.op_type, opset.version)
    found = shape_inference.infer_node_outputs(schema, proto, types, settings, None, [opset])
    return [[axis.dim_value or 1 for axis in each.tensor_type.shape.dim] for each in found.values()]
