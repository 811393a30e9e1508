"""Convolution layers against the array's peak, plain and with everything in DDR encrypted."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import SimulationError
from ..overlay import Overlay, load
from ..tax.curve import Calls
from ..tax.rivalry import Rivalry, is_installed, require_agreement
from ..verify import Benchmarks, Footprint, Work, oracles
from ..verify.measurement import Jobs, Measurement
from .simulator import simulator_speed

_OVERLAY, _BOARD = "vision", "pynq-z2"
_CHANNELS, _SIDE = 64, 56
_TARGETS = {_BOARD: {16: 90, 8: 180, 4: 360}, "kv260": {16: 512, 8: 1024, 4: 2048}}
_FULMINE = {16: 22, 8: 41, 4: 56}
_SIZES = ("conv_pixels", "conv_dsps", "conv_weight_kib")
_RIVAL_CHANNELS, _RIVAL_SHIFT = 16, 2
_KEY = bytes(range(64))  # AES-256, the slower of the two


def _operands(side: int, bits: int) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
    rng = np.random.default_rng([side, bits])
    x = rng.integers(-32768, 32768, (_CHANNELS, _SIDE, _SIDE), np.int16)
    return x, rng.integers(-(1 << bits - 1), 1 << bits - 1, (_CHANNELS, _CHANNELS, side, side))


def _layer(overlay: Overlay, side: int, bits: int) -> list[Measurement]:
    x, w = _operands(side, bits)
    work = (
        f"{side}×{side}, {_CHANNELS} to {_CHANNELS} channels, {_SIDE}×{_SIDE}, {bits}-bit weights"
    )
    shift = bits + 5
    expected = oracles.conv2d(x, w, shift=shift, padding=side // 2)

    def cycles(key: bytes | None) -> int:
        y = overlay.conv.conv2d(x, w, weight_bits=bits, shift=shift, padding=side // 2, key=key)
        if not np.array_equal(np.asarray(y), expected):
            raise SimulationError(f"{work}: the result is wrong")
        return int(overlay.last_run.cycles)

    plain, encrypted = cycles(None), cycles(_KEY)
    return [
        Measurement(
            work=work,
            overlay=overlay.name,
            board=overlay.board,
            value=w.size * _SIDE * _SIDE / plain,
            unit="MACs a cycle",
            cycles=plain,
            at_least=_TARGETS.get(overlay.board, {}).get(bits),
            limit=overlay.conv.peak_macs(bits),
            peer=f"Fulmine {_FULMINE[bits]}",
        ),
        Measurement(
            work=f"{work}, under AES-256-XTS",
            overlay=overlay.name,
            board=overlay.board,
            value=100 * (encrypted - plain) / plain,
            unit="% more cycles",
            cycles=encrypted,
            at_most=10 if overlay.board == _BOARD else None,
        ),
    ]


def _simulator_speed(overlay: Overlay) -> Measurement:
    call = partial(overlay.conv.conv2d, *_operands(3, 8), weight_bits=8, padding=1, key=_KEY)
    return simulator_speed(overlay, "3×3 under AES-256-XTS", call, at_least=300_000)


def jobs(overlay: Overlay) -> Jobs:
    return {
        f"{side}×{side} layer, {bits}-bit weights": partial(_layer, overlay, side, bits)
        for side in (3, 5)
        for bits in _FULMINE
    }


def measure() -> list[Measurement]:
    overlays = {board: load(_OVERLAY, board=board, backend="native") for board in _TARGETS}
    rows = [row for overlay in overlays.values() for job in jobs(overlay).values() for row in job()]
    rows += _layer(load(_OVERLAY, board="ultra96-v2", backend="native"), 3, 4)
    return [*rows, _simulator_speed(overlays[_BOARD])]


def _sweep_work(overlay: Overlay) -> bool:
    rng = np.random.default_rng(0)
    x, w = (
        rng.integers(-32768, 32768, (64, 48, 48), np.int16),
        rng.integers(-128, 128, (64, 64, 3, 3)),
    )
    y = overlay.conv.conv2d(x, w, weight_bits=8, shift=13, padding=1)
    return np.array_equal(np.asarray(y), oracles.conv2d(x, w, shift=13, padding=1))


def _onnx_layer(x: Any, w: Any) -> Callable[[], Any]:
    import onnx
    import onnxruntime
    from onnx import helper

    ends = [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, [1, *x.shape]) for n in "xy"]
    node = helper.make_node("Conv", ["x", "w"], ["y"], pads=[1] * 4)
    weights = onnx.numpy_helper.from_array(w.astype(np.float32), "w")
    graph = helper.make_graph([node], "layer", ends[:1], ends[1:], [weights])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    return partial(session.run, None, {"x": x[None].astype(np.float32)})


def _beside_onnx_runtime(overlay: Overlay, side: int) -> Calls:
    rng = np.random.default_rng(side)  # small numbers, so that float32 sums are exact
    x = rng.integers(-100, 101, (_RIVAL_CHANNELS, side, side), np.int16)
    w = rng.integers(-8, 9, (_RIVAL_CHANNELS, _RIVAL_CHANNELS, 3, 3), np.int8)
    ours = partial(overlay.conv.conv2d, x, w, weight_bits=8, shift=_RIVAL_SHIFT, padding=1)
    if not is_installed("onnx", "onnxruntime"):
        return ours, None
    theirs = _onnx_layer(x, w)
    rounded = np.floor(theirs()[0][0] / (1 << _RIVAL_SHIFT) + 0.5)
    require_agreement(np.array_equal(np.asarray(ours()), rounded), "ONNX Runtime")
    return ours, theirs


BENCHMARKS = Benchmarks(
    jobs=jobs,
    measure=measure,
    title="Convolution",
    headline="5×5, 64 to 64 channels, 56×56, 8-bit weights",
    footprints=(
        Footprint(
            _OVERLAY,
            "convolution and pooling, {conv_pixels} pixels at once",
            lut_at_most={_BOARD: 26_000},
        ),
    ),
    works={"conv": Work("3×3, 64 to 64 channels, 48×48, 8-bit weights", _SIZES, _sweep_work)},
    rivalries={
        "conv": Rivalry(
            f"3×3 convolution, {_RIVAL_CHANNELS} to {_RIVAL_CHANNELS} channels, 8-bit weights",
            *(_OVERLAY, "ONNX Runtime", "pixels a side", (8, 16, 32, 64, 128), range(1, 1025)),
            _beside_onnx_runtime,
        )
    },
)
