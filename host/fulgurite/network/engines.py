"""The two things that run a network's layers: the overlay, and its model on the host."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..drivers.conv.chip import Chip
from ..drivers.conv.encrypted import key_bytes
from ..drivers.conv.layers import Tensor
from ..drivers.conv.program import Program
from .graph import Array
from .integers import run_layer
from .plan import Layers, Outcome

if TYPE_CHECKING:
    from ..drivers.cost import Run
    from ..overlay import Overlay


class OnChip:
    """For one call. `overlay.last_run` is the sum of all its attempts."""

    def __init__(self, overlay: "Overlay", key: bytes | None, apart: bool = False) -> None:
        if "conv" not in getattr(overlay, "engines", ()):
            raise ValueError("a network runs on an overlay with convolution, such as `vision`")
        self._key = None if key is None else key_bytes(key, encrypting=True)
        self._runner, self._apart = overlay.runner, apart
        self._chip = Chip.of(overlay.parameters, self._key)
        self.cycles: list[Sequence[int]] = []  # of each layer in each attempt, if they run apart

    def __call__(
        self, layers: Layers, outputs: tuple[Tensor, ...], arrays: Sequence[Array]
    ) -> Outcome:
        if (key := (self._chip, outputs)) not in layers.programs:
            layers.programs[key] = Program(layers.layers, layers.inputs, outputs, self._chip)
        program: Program = layers.programs[key]
        earlier = self._runner.last_run if self.cycles else None
        outcome = program.run(self._runner, arrays, self._key, apart=self._apart)
        if earlier:
            self._runner.last_run = _together(earlier, self._runner.last_run)
        self.cycles.append(outcome.cycles)
        return outcome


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
