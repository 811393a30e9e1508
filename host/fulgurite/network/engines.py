"""The two things that run a network's layers: the overlay, and its model on the host."""

import dataclasses
import functools
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from ..drivers.conv.chip import Chip
from ..drivers.conv.cipher import HostKey
from ..drivers.conv.layers import Tensor
from ..drivers.conv.program import Program, streamed
from .graph import Array
from .integers import run_layer
from .plan import Attempts, Layers, Maps, Outcome, completed

if TYPE_CHECKING:
    from ..drivers.cost import Run
    from ..overlay import Overlay

_Label = TypeVar("_Label")


class OnChip:
    """For one call. `overlay.last_run` is the sum of all its attempts."""

    def __init__(self, overlay: "Overlay", key: Any, apart: bool = False) -> None:
        if "conv" not in getattr(overlay, "engines", ()):
            raise ValueError("a network runs on an overlay with convolution, such as `vision`")
        self._runner, self._apart = overlay.runner, apart
        self._key = None if key is None else HostKey(key, self._runner)
        self._chip = Chip.of(self._runner.parameters, self._key.secret if self._key else None)
        self.cycles: list[Sequence[int]] = []  # of each layer in each attempt, if they run apart

    def __call__(
        self, layers: Layers, outputs: tuple[Tensor, ...], arrays: Sequence[Array]
    ) -> Outcome:
        earlier = self._runner.last_run if self.cycles else None
        outcome = self._program(layers, outputs).run(self._runner, arrays, self._key, self._apart)
        if earlier:
            self._runner.last_run = _together(earlier, self._runner.last_run)
        self.cycles.append(outcome.cycles)
        return outcome

    def stream(
        self, jobs: Iterable[tuple[Attempts, _Label]]
    ) -> Generator[tuple[Maps, _Label], None, None]:
        """First attempts overlap. Any further one waits for the list that runs meanwhile."""

        def first() -> Iterator[tuple[Program, Sequence[Array], tuple[Attempts, _Label]]]:
            for attempts, label in jobs:
                layers, outputs, arrays = next(attempts)
                yield self._program(layers, outputs), arrays, (attempts, label)

        with closing(streamed(self._runner, first(), self._key)) as ended:
            for outcome, costs, (attempts, label) in ended:
                runs = [each.total(self._runner.control.unit_names) for each in costs]
                self._runner.last_run = functools.reduce(_together, runs)
                self.cycles = [outcome.cycles]
                yield completed(attempts, outcome, self), label

    def _program(self, layers: Layers, outputs: tuple[Tensor, ...]) -> Program:
        program: Program | None = layers.programs.get(name := (self._chip, outputs))
        if program is None:
            program = Program(layers.layers, layers.inputs, outputs, self._chip)
            layers.programs[name] = program
        return program


class _Emulated(NamedTuple):
    outputs: Sequence[Array]
    clipped: Array


def on_host(layers: Layers, outputs: tuple[Tensor, ...], arrays: Sequence[Array]) -> Outcome:
    results, clipped = [], []
    for image in zip(*arrays, strict=True):
        values = dict(zip(layers.inputs, image, strict=True))
        clipped.append([run_layer(layer, values) for layer in layers.layers])
        results.append([values[tensor] for tensor in outputs])
    return _Emulated([*map(np.stack, zip(*results, strict=True))], np.array(clipped))


def _together(first: "Run", second: "Run") -> "Run":
    names = (each.name for each in dataclasses.fields(first))
    return type(first)(**{name: getattr(first, name) + getattr(second, name) for name in names})
