"""An ONNX model as plain data, so that everything after reading it needs NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]
Batch = tuple[Array, ...]  # an array for each input

MAX_BYTES = 1 << 31  # protobuf's limit, which we also set on external weights and saved networks
MAX_NODES = 20_000
MAX_FIXED_BATCH = 1024
DTYPES = {  # by ONNX's number. Floats of any width are computed in 32 bits
    **dict.fromkeys((1, 10, 11), "float32"),
    **{2: "uint8", 3: "int8", 4: "uint16", 5: "int16", 6: "int32", 7: "int64", 9: "bool"},
}


@dataclass(frozen=True)
class Node:
    name: str
    op: str
    inputs: Sequence[str]  # "" where an optional one is left out
    outputs: Sequence[str]
    attributes: dict[str, Any]  # numbers, text, and lists of numbers
    opset: int
    encoded: str = ""  # its NodeProto in Base64, if it is standard but has no form in NumPy


@dataclass(frozen=True)
class Input:
    name: str
    shape: Sequence[int | None]  # with the batch; None where any size will do
    dtype: str = "float32"

    @property
    def fits_the_chip(self) -> bool:
        return 2 <= len(self.shape) <= 4 and self.dtype in ("float32", "uint8", "int8")


@dataclass(frozen=True)
class Graph:
    nodes: Sequence[Node]
    constants: dict[str, Array]
    inputs: Sequence[Input]
    outputs: Sequence[str]

    @property
    def batch(self) -> int | None:
        """If the model fixes it."""
        return self.inputs[0].shape[0]

    @property
    def is_quantised(self) -> bool:
        """In ONNX's QDQ form, wholly or in part."""
        return any(node.op == "DequantizeLinear" for node in self.nodes)


class UnsupportedModelError(ValueError):
    """The model cannot run. `faults` has a line for each node at fault."""

    def __init__(self, faults: Sequence[str]) -> None:
        super().__init__(tuple(faults))
        self.faults = tuple(faults)

    def __str__(self) -> str:
        return "\n  ".join(["the model cannot run:", *self.faults])
