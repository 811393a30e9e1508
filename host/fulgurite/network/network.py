"""`fulgurite.Network`: checks arguments, and keeps what each size of image needs."""

import functools
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..design.boards import DEFAULT_BOARD
from ..design.overlays import configure
from . import saved
from .calibration import Quantisation
from .engines import OnChip, on_host
from .frames import for_frames
from .graph import Array, Batch, Graph, Shape
from .inputs import batch_of, frame_of, sizes_of
from .migration import Former
from .plan import Attempts, Engine, Plan
from .profile import Profile, profile_of
from .quantise import Precision, quantise
from .trace import trace

if TYPE_CHECKING:
    import onnx

    from ..overlay import Overlay

_SIZES_KEPT = 16  # an image pyramid's worth


class Network:
    """A trained network with integer weights. Make one with `from_onnx` or `load`.

    Where a model has several inputs, a batch is a dict by their names, or a tuple in their order.
    """

    def __init__(self, graph: Graph, quantisation: Quantisation | Former) -> None:
        self._graph, self._quantisation = graph, quantisation
        self._plan_at = functools.lru_cache(_SIZES_KEPT)(self._new_plan)

    @classmethod
    def from_onnx(
        cls,
        model: "str | os.PathLike[str] | onnx.ModelProto",
        weight_bits: Precision = None,
        calibration: Any = None,
        *,
        activation_bits: int | None = None,
        mean: ArrayLike | None = None,
        std: ArrayLike | None = None,
    ) -> "Network":
        """Quantises a model, or raises UnsupportedModelError with every node that cannot run.

        `activation_bits` is 16 or 8. `weight_bits` is as many by default. With 16-bit activations
        it may be 8 or 4, or a dict from layers' names or patterns to bits. A QDQ model brings its
        own bits and scales, and needs no calibration.

        `calibration` is a batch of typical inputs, or a list of batches of different sizes.
        The quantised network is compared with the float one on those, and a gross error raises
        ValueError.

        With `mean` or `std`, the network takes uint8 frames of shape (N, H, W, C), also for
        calibration, and the model sees (pixel / 255 − mean) / std.
        """
        from .onnx_file import read

        graph = read(model)
        if mean is not None or std is not None:
            graph = for_frames(graph, mean, std)
        return cls(graph, quantise(graph, weight_bits, calibration, activation_bits))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Network":
        """Reads what `save` wrote. It needs neither the `onnx` package nor calibration."""
        return cls(*saved.load(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes an unencrypted `.npz`. It replaces only another saved network, atomically."""
        saved.save(path, self._graph, self._quantisation)

    def export(
        self,
        folder: str | os.PathLike[str],
        overlay: "Overlay | str | os.PathLike[str]" = "cluster",
        *,
        board: str | os.PathLike[str] | None = None,
        name: str = "network",
        shapes: Sequence[Sequence[int]] | None = None,
        key: Any = None,
    ) -> None:
        """Writes `name`.h, .c and .bin, which firmware runs with `<fulgurite/network.h>`.

        They are planned for one size of overlay: a loaded one, or a name and a `board`, which is
        `pynq-z2` by default. `shapes` has one image's shape for each input, if the model leaves a
        size open. With an XTS `key`, which is not written, the weights in the file are encrypted,
        and so is all that a run puts in DDR. Only an earlier export is replaced.
        """
        from .export import export

        if isinstance(overlay, str | os.PathLike):
            design = configure(overlay, board or DEFAULT_BOARD)
        elif board is None:
            design = overlay.design
        else:
            raise ValueError("a loaded overlay has its own board: leave `board` out")
        sizes = sizes_of(shapes, self._graph)
        export(self._graph, sizes, self._plan_at(sizes, None), design, folder, name, key)

    @property
    def activation_bits(self) -> int:
        """16 or 8."""
        return self._quantisation.bits

    @property
    def input_names(self) -> tuple[str, ...]:
        """The model's inputs, in the order in which `run` takes a tuple of them."""
        return tuple(each.name for each in self._graph.inputs)

    @property
    def input_shape(self) -> tuple[int | None, ...]:
        """The shape of one image of the first input, with None where any size will do."""
        return tuple(self._graph.inputs[0].shape[1:])

    @property
    def input_dtype(self) -> "np.dtype[Any]":
        """Of the first input. One of float32 takes any floats."""
        return np.dtype(self._graph.inputs[0].dtype)

    @property
    def output_names(self) -> tuple[str, ...]:
        """The model's outputs, in the order in which `run` returns them."""
        return tuple(self._graph.outputs)

    def output_shapes(self, *shapes: Sequence[int]) -> list[Shape]:
        """The shape of each output for one image, given that image's shape for each input."""
        sizes = sizes_of(shapes, self._graph)
        traced = self._plan_at(sizes, None).trace
        count = traced.tail.batch
        blank = tuple(
            np.zeros((count, *shape), each.dtype)
            for shape, each in zip(sizes, self._graph.inputs, strict=True)
        )
        maps = {each: np.zeros((count, *each.shape), np.float32) for each in traced.results}
        return [output.shape[1:] for output in traced.outputs(maps, blank)]

    def run(self, overlay: "Overlay", images: Any, key: Any = None) -> Any:
        """The model's output for a batch of any length, or a tuple if it has several.

        With `key`, DMA buffers only ever hold ciphertext, and the chip is wiped afterwards. It is
        an XTS key of 32 or 64 bytes, or the cipher of `with ol.aes.xts(key)`.

        An image that outgrows a layer's calibrated range runs again with more headroom. One that
        is too far beyond it raises ValueError, which names the layer.
        """
        return self._run(batch_of(images, self._graph, "images"), OnChip(overlay, key))

    def stream(
        self, overlay: "Overlay", frames: Iterable[Any], key: Any = None
    ) -> Generator[Any, None, None]:
        """Yields what `run` would return for each frame, while the overlay works on the next.

        A frame is one image, whose output then has no batch axis either, or a batch. It is copied,
        so a camera may reuse its buffer. The next frame is drawn before this one's output comes,
        and `overlay.last_run` is then this one's cost. The key is held on chip until the generator
        ends or is closed.
        """
        return self._stream(OnChip(overlay, key), iter(frames))

    def emulate(self, images: Any) -> Any:
        """What `run` would return, computed on the host: for judging accuracy on many images."""
        return self._run(batch_of(images, self._graph, "images"), on_host)

    def profile(self, overlay: "Overlay", images: Any, key: Any = None) -> Profile:
        """Runs twice: once to read every layer's output, and once to count each layer's cycles."""
        batch, timed = batch_of(images, self._graph, "images"), OnChip(overlay, key, apart=True)
        plan = self._plan(batch)
        found = plan.run(OnChip(overlay, key), batch, [step.output for step in plan.steps])
        results = plan.run(timed, batch, plan.trace.results)
        outputs = _one_or_tuple(plan.trace.outputs(results, batch))
        cycles = dict.fromkeys(plan.steps, 0)
        for step, spent in zip(plan.owners, np.sum(timed.cycles, axis=0).tolist(), strict=True):
            cycles[step] += spent
        return profile_of(plan, batch, found, [*cycles.values()], overlay.conv.peak_macs, outputs)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._graph, self._quantisation)

    def __repr__(self) -> str:
        shape = "×".join(str(size or "any") for size in self.input_shape)
        return f"<fulgurite network of {len(self._graph.nodes)} nodes, for inputs of {shape}>"

    def _run(self, batch: Batch, engine: Engine) -> Any:
        plan = self._plan(batch)
        results = plan.run(engine, batch, plan.trace.results)
        return _one_or_tuple(plan.trace.outputs(results, batch))

    def _stream(self, engine: OnChip, frames: Iterator[Any]) -> Generator[Any, None, None]:
        def jobs() -> Iterator[tuple[Attempts, tuple[Plan, Batch, bool]]]:
            for frame in frames:
                batch, bare = frame_of(frame, self._graph)
                plan = self._plan(batch)
                yield plan.attempts(batch, plan.trace.results), (plan, batch, bare)

        with closing(engine.stream(jobs())) as ended:
            for results, (plan, batch, bare) in ended:
                outputs = plan.trace.outputs(results, batch)
                if bare and not plan.trace.tail.joint:
                    outputs = [each[0] for each in outputs]
                yield _one_or_tuple(outputs)

    def _plan(self, batch: Batch) -> Plan:
        """A tail that mixes the images of a dynamic batch is traced for that batch's length."""
        shapes = tuple([each.shape[1:] for each in batch])
        plan = self._plan_at(shapes, None)
        if plan.trace.tail.joint and not self._graph.batch:
            return self._plan_at(shapes, len(batch[0]))
        return plan

    def _new_plan(self, shapes: tuple[Shape, ...], batch: int | None) -> Plan:
        traced = trace(self._graph, shapes, self._quantisation.skipped, batch)
        if isinstance(self._quantisation, Former):
            return Plan(traced, self._quantisation.migrated(self._graph, traced))
        return Plan(traced, self._quantisation)


def _one_or_tuple(outputs: Sequence[Array]) -> Any:
    return tuple(outputs) if outputs[1:] else outputs[0]
