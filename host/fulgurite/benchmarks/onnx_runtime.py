"""ONNX Runtime as the oracle of networks: in floats, and with its own static quantisation."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnxruntime import quantization

Array = NDArray[Any]

_IMAGES_AT_ONCE = 8


def outputs(model: onnx.ModelProto, images: Array) -> Array:
    """The first output. Nodes run as written: the fused 8-bit kernels saturate on some CPUs."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return np.concatenate([session.run(None, feed)[0] for feed in _feeds(model, images)])


def quantised(
    model: onnx.ModelProto, calibration: Array, *, signed: bool = False, per_channel: bool = True
) -> onnx.ModelProto:
    """A QDQ model, with batch normalisation folded first, and ranges from least to greatest."""
    kinds = quantization.QuantType
    with tempfile.TemporaryDirectory() as folder:
        source, folded, result = (Path(folder, f"{n}.onnx") for n in ("float", "folded", "qdq"))
        onnx.save(model, source)
        quantization.quant_pre_process(source, folded, skip_symbolic_shape=True)
        quantization.quantize_static(
            folded,
            result,
            _Reader(_feeds(model, calibration)),
            per_channel=per_channel,
            activation_type=kinds.QInt8 if signed else kinds.QUInt8,
            weight_type=kinds.QInt8,
        )
        return onnx.load(result)


def relative_error(found: Array, expected: Array) -> float:
    """The RMS of the difference, over that of `expected`."""
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))


def _feeds(model: onnx.ModelProto, images: Array) -> Iterator[dict[str, Array]]:
    for first in range(0, len(images), _IMAGES_AT_ONCE):
        yield {model.graph.input[0].name: images[first : first + _IMAGES_AT_ONCE]}


class _Reader(quantization.CalibrationDataReader):
    def __init__(self, feeds: Iterator[dict[str, Array]]) -> None:
        self._feeds = feeds

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)
