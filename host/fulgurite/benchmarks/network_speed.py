"""Well-known networks on `vision`, whole, with 8-bit weights and activations."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np
import onnx

from ..design.boards import read_board
from ..errors import SimulationError
from ..network import Network, models, resnet
from ..overlay import Overlay
from ..verify.measurement import Measurement
from . import onnx_runtime, photographs
from .onnx_runtime import Array

_KEY = bytes(range(32))  # AES-128
_CALIBRATING = 8
_DPU_BOARD, _DPU_MHZ = "kv260", 300


@dataclass(frozen=True)
class _Job:
    title: str
    model: Callable[[], onnx.ModelProto]
    shape: tuple[int, ...]  # of one input
    tolerance: float  # of the RMS difference from the float network, over its RMS
    targets: dict[str, int] = field(default_factory=dict)  # by board
    as_rate: bool = False  # in MACs a cycle, or else in cycles an input
    batch: int = 1
    activation_bits: int = 8
    encrypted: bool = False  # also run under XTS
    more_encrypted: int | None = None  # the target for that, in per cent
    seconds: int | None = None  # the simulator's target
    dpu_images: float | None = None  # a second


def _on(pynq_z2: int, kv260: int) -> dict[str, int]:
    return {"pynq-z2": pynq_z2, "kv260": kv260}


_IMAGENET = 3, 224, 224
_JOBS = {
    "mobilenet_v2": _Job(
        "MobileNetV2, 224×224",
        models.mobilenet_v2,
        _IMAGENET,
        tolerance=0.15,
        targets=_on(1_800_000, 700_000),
        encrypted=True,
        more_encrypted=25,
        seconds=15,
        dpu_images=336.82,
    ),
    "mobilenet_v2_16": _Job(
        "MobileNetV2, 224×224",
        models.mobilenet_v2,
        _IMAGENET,
        tolerance=0.05,
        targets={"pynq-z2": 3_500_000},
        activation_bits=16,
    ),
    "resnet50": _Job(
        "ResNet-50, 224×224",
        resnet.resnet50,
        _IMAGENET,
        tolerance=0.1,
        targets=_on(300, 1200),
        as_rate=True,
        encrypted=True,
        more_encrypted=25,
        dpu_images=87.96,
    ),
    "yolov8n": _Job(
        "YOLOv8n's layers, 320×320",
        models.yolov8n,
        (3, 320, 320),
        tolerance=0.002,
        targets=_on(230, 800),
        as_rate=True,
    ),
    "mobilenet_v3": _Job(
        "MobileNetV3-Large, 224×224", models.mobilenet_v3, _IMAGENET, tolerance=0.15
    ),
    "unet": _Job(
        "a small U-Net, 128×128", models.unet, (3, 128, 128), tolerance=0.05, as_rate=True
    ),
    "ds_cnn": _Job(
        "MLPerf Tiny's keyword spotting",
        models.ds_cnn,
        (1, 49, 10),
        tolerance=0.02,
        targets=_on(25_000, 15_000),
        encrypted=True,
    ),
    "mobilenet_v1": _Job(
        "MLPerf Tiny's visual wake words",
        models.mobilenet_v1,
        (3, 96, 96),
        tolerance=0.01,
        targets=_on(70_000, 40_000),
    ),
    "resnet8": _Job(
        "MLPerf Tiny's ResNet-8",
        models.resnet8,
        (3, 32, 32),
        tolerance=0.05,
        targets=_on(50_000, 20_000),
    ),
    "autoencoder": _Job(
        "MLPerf Tiny's autoencoder, a batch of 32",
        models.autoencoder,
        (640,),
        tolerance=0.05,
        targets=_on(3000, 2000),
        batch=32,
    ),
}


@dataclass(frozen=True)
class _Prepared:
    network: Network
    inputs: Array
    expected: Array  # by the host's model of the engine
    macs: int  # for one input


def measure(overlay: Overlay, name: str) -> list[Measurement]:
    job, prepared = _JOBS[name], _prepared(name)
    work = f"{job.title}, {job.activation_bits}-bit activations"

    def counted(key: bytes | None) -> int:
        if not np.array_equal(
            prepared.network.run(overlay, prepared.inputs, key), prepared.expected
        ):
            raise SimulationError(f"{work}: the overlay differs from the host's model of it")
        return int(overlay.last_run.cycles)

    started = time.process_time()  # so that other programs on the machine do not count
    cycles = counted(None)
    seconds = time.process_time() - started
    row = partial(Measurement, overlay=overlay.name, board=overlay.board, cycles=cycles)
    each, target = cycles / job.batch, job.targets.get(overlay.board)
    peak = overlay.conv.peak_macs(8, job.activation_bits)
    dpu_images = job.dpu_images if overlay.board == _DPU_BOARD else None
    dpu_cycles = dpu_images and _DPU_MHZ * 1e6 / dpu_images
    if job.as_rate:
        rate, peer = prepared.macs / each, _dpu(dpu_cycles and prepared.macs / dpu_cycles)
        rows = [row(work, value=rate, unit="MACs a cycle", at_least=target, limit=peak, peer=peer)]
    else:
        least, peer = prepared.macs / peak, _dpu(dpu_cycles and round(dpu_cycles, -3))
        rows = [
            row(work, value=each, unit="cycles an input", at_most=target, limit=least, peer=peer)
        ]
    if dpu_images:
        mhz = read_board(overlay.board).clock_mhz
        title = f"{work}, at an assumed {mhz:.0f} MHz"
        rows += [row(title, value=mhz * 1e6 / each, unit="images a second", peer=_dpu(dpu_images))]
    if job.encrypted:
        title, secure = f"{work}, under AES-128-XTS", counted(_KEY)
        more, unit = 100 * (secure / cycles - 1), "% more cycles"
        rows += [row(title, value=more, unit=unit, cycles=secure, at_most=job.more_encrypted)]
    if job.seconds:
        title = f"native simulator, {work}, with planning"
        rows += [row(title, value=seconds, unit="s", at_most=job.seconds, source="host")]
    return rows


def _dpu(value: float | None) -> str:
    return f"DPU {value:,.0f}, at {_DPU_MHZ} MHz" if value else ""


@lru_cache(1)  # for the next board
def _prepared(name: str) -> _Prepared:
    job = _JOBS[name]
    model, count = job.model(), max(job.batch, _CALIBRATING)
    if job.shape[0] == 3:
        calibration = photographs.crops(photographs.CALIBRATING, count, job.shape[-1])
    else:
        calibration = np.random.default_rng(0).standard_normal((count, *job.shape), np.float32)
    network = Network.from_onnx(model, 8, calibration, activation_bits=job.activation_bits)
    inputs = calibration[: job.batch]
    expected = network.emulate(inputs)
    error = onnx_runtime.relative_error(expected, onnx_runtime.outputs(model, inputs))
    if not error <= job.tolerance:
        raise SimulationError(f"{job.title}: the result is {error:.1%} from ONNX Runtime's")
    return _Prepared(network, inputs, expected, macs_of(model, job.shape))


def macs_of(model: onnx.ModelProto, shape: tuple[int, ...]) -> int:
    """The products of the model's own layers for one input, with those on padding."""
    sized = onnx.ModelProto()
    sized.CopyFrom(model)
    for axis, size in zip(
        sized.graph.input[0].type.tensor_type.shape.dim, (1, *shape), strict=True
    ):
        axis.dim_value = size
    graph = onnx.shape_inference.infer_shapes(sized, strict_mode=True).graph
    pixels = {
        value.name: math.prod(axis.dim_value for axis in value.type.tensor_type.shape.dim[2:])
        for value in (*graph.input, *graph.value_info, *graph.output)
    }
    sizes = {weights.name: math.prod(weights.dims) for weights in graph.initializer}
    return sum(
        sizes[node.input[1]]
        * pixels[(node.input if "Transpose" in node.op_type else node.output)[0]]
        for node in graph.node
        if node.op_type in ("Conv", "ConvTranspose", "Gemm")
    )
