"""ONNX's own node tests, for each operator that the manual lists: right, or refused by name."""

import functools
import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from fulgurite import Network
from fulgurite.network import UnsupportedModelError

DATA = Path(onnx.__file__).parent / "backend" / "test" / "data"
MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "networks.md"
SECTION = MANUAL.read_text(encoding="utf-8").partition("## Operators")[2].partition("\n## ")[0]
OPERATORS = sorted({word for word in re.findall(r"\b[A-Z]\w+", SECTION) if onnx.defs.has(word)})
OF_SEVERAL_ACTIVATIONS = "Add", "Sub", "Mul", "Sum", "Concat"
# No case of theirs is a batch of maps that a convolution could take. Other tests cover them.
NEVER_FIT = {"Cast", "DequantizeLinear", "Flatten", "Max", "Min", "Mish", "Pow", "QuantizeLinear"}
NEVER_FIT |= {"ReduceMax", "ReduceMean", "Split", "Sum"}


@functools.cache
def cases():
    """The folders of the models of one node, by operator."""
    found = {}
    for folder in sorted((DATA / "node").iterdir()):
        first, *others = onnx.load(folder / "model.onnx").graph.node
        if not others:
            found.setdefault(first.op_type, []).append(folder)
    return found


def arrays(folder, kind):
    paths = sorted((folder / "test_data_set_0").glob(f"{kind}_*.pb"))
    return [numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]


def with_constants(model, inputs, kept):
    """The cases give weights and shapes as inputs, which an exporter stores in the model."""
    graph = model.graph
    for value, array in zip(graph.input[kept:], inputs[kept:], strict=True):
        graph.initializer.append(numpy_helper.from_array(array, value.name))
    del graph.input[kept:]


def before_a_convolution(model, shape):
    """One that changes nothing, but that keeps the node from running on the host."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    graph, ones = copy.graph, [1] * (len(shape) - 2)
    same = np.eye(shape[1], dtype=np.float32).reshape(shape[1], shape[1], *ones)
    graph.initializer.append(numpy_helper.from_array(same, "same"))
    graph.node.append(helper.make_node("Conv", [graph.output[0].name, "same"], ["copy"], "copy"))
    graph.output[0].name = "copy"
    return copy


def forms(folder):
    """Each way to put the case: the model, its inputs, and the outputs that it should give."""
    model = onnx.load(folder / "model.onnx")
    if not all(value.type.HasField("tensor_type") for value in model.graph.input):
        yield model, [], []
        return
    inputs, expected = arrays(folder, "input"), arrays(folder, "output")
    if not inputs[0].size:  # an empty batch is an error of the caller's, not of the model
        return
    alike = len({(x.ndim, x.shape[:1]) for x in inputs}) == 1
    several = alike and model.graph.node[0].op_type in OF_SEVERAL_ACTIVATIONS
    for kept in {1, len(inputs) if several else 1}:
        model = onnx.load(folder / "model.onnx")
        with_constants(model, inputs, kept)
        yield model, inputs[:kept], expected
        y = expected[0]
        if y.dtype == np.float32 and y.ndim in (3, 4) and y.size:
            yield before_a_convolution(model, y.shape), inputs[:kept], expected


def passes(ol, model, inputs, expected):
    """False if the model is refused, with the name of its operator or of an input."""
    names = [value.name for value in model.graph.input]
    batch = inputs[0] if len(inputs) == 1 else dict(zip(names, inputs, strict=False))
    try:
        network = Network.from_onnx(model, 16, batch)
    except UnsupportedModelError as error:
        named = model.graph.node[0].op_type, *map(repr, names)
        assert any(name in str(error) for name in named), error
        return False
    found = network.run(ol, batch)
    for y, right in zip(found if isinstance(found, tuple) else [found], expected, strict=True):
        assert y.shape == right.shape
        largest = max(np.abs(x.astype(float)).max(initial=0) for x in (right, *inputs))
        np.testing.assert_allclose(y.astype(float), right.astype(float), atol=1e-3 * largest)
    return True


@pytest.mark.parametrize("operator", OPERATORS)
def test_each_case_passes_or_is_refused_by_name(overlay, operator):
    ol, passed, faults = overlay("vision"), 0, []
    for folder in cases()[operator]:
        for model, inputs, expected in forms(folder):
            try:
                passed += passes(ol, model, inputs, expected)
            except Exception as error:
                faults.append(f"{folder.name}, {len(model.graph.node)} nodes: {error!r:.300}")
    assert not faults, "\n".join(faults)
    assert bool(passed) == (operator not in NEVER_FIT)


def test_the_manual_lists_the_operators():
    assert {"Conv", "ConvTranspose", "Resize", "Sum", "HardSwish"} <= set(OPERATORS)
