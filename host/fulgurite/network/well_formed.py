"""What the readers demand of a node, so that nothing after them needs to doubt its types."""

from collections.abc import Iterator, Sequence
from typing import Any

from .._util.reading import has_form
from .graph import Node, UnsupportedModelError
from .lowering import LOWERINGS
from .operators import OPERATORS

_LISTS = (
    "axes dilations ends kernel_shape output_padding output_shape pads perm split starts strides"
)
_FORMS: dict[str, Any] = {
    **{name: [int] for name in _LISTS.split()},
    **dict.fromkeys(("axis", "block_size", "blocksize", "end", "group", "start", "to"), int),
    **dict.fromkeys(("alpha", "beta", "epsilon", "gamma", "max", "min", "value"), int | float),
    **dict.fromkeys(("auto_pad", "mode"), str),
}
_ALL_BUT_THE_FIRST = (
    "Clip",
    "Dropout",
    "Pad",
    "ReduceMax",
    "ReduceMean",
    "Resize",
    "Slice",
    "Split",
    "Squeeze",
)
_FIRST_OPTIONAL_INPUT = {
    **dict.fromkeys(_ALL_BUT_THE_FIRST, 1),
    **dict.fromkeys(("Conv", "ConvTranspose", "DequantizeLinear", "Gemm", "QuantizeLinear"), 2),
}


def check_nodes(nodes: Sequence[Node]) -> None:
    if faults := [f"{node.op} {node.name!r}: {why}" for node in nodes for why in _faults(node)]:
        raise UnsupportedModelError(faults)


def _faults(node: Node) -> Iterator[str]:
    if node.op not in OPERATORS and node.op not in LOWERINGS:
        return  # ONNX Runtime checks it, or it is refused later with all that cannot run
    if not (node.inputs and all(node.inputs[: _FIRST_OPTIONAL_INPUT.get(node.op)])):
        yield "an input is missing"
    if not any(node.outputs[:1]):
        yield "it has no output"
    for name, value in node.attributes.items():
        if not has_form(value, _FORMS.get(name, object)) or (name, value) == ("dilations", []):
            yield f"its attribute {name} has the wrong type"
