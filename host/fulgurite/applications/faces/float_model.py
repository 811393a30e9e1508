"""The same graphs as ONNX models, unquantised, in ONNX Runtime."""

import onnx
import onnxruntime
from onnx import helper, numpy_helper

from ...network.graph import Graph
from .cascade import Net
from .models import OPSET

_IR_VERSION = 7


def in_onnx_runtime(graph: Graph) -> Net:
    nodes = [helper.make_node(n.op, n.inputs, n.outputs, **n.attributes) for n in graph.nodes]
    image, output = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
        for name in (graph.inputs[0].name, *graph.outputs)
    )
    constants = [numpy_helper.from_array(array, name) for name, array in graph.constants.items()]
    model = helper.make_model(
        helper.make_graph(nodes, "stage", [image], [output], constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=_IR_VERSION,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the networks are too small to share out
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda batch: session.run(None, {graph.inputs[0].name: batch})[0]
