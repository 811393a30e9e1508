"""Each layer's precision, error, cycles and utilisation, from a run on the overlay."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from tabulate import tabulate

from .._util.display import Tabular
from . import floats
from .graph import Array, Batch
from .plan import Plan
from .steps import Map, Step, Weighted

_HEADERS = "layer", "operators", "runs on", "output", "bits", "error", "cycles", "utilisation"
_TEXT_COLUMNS = 4
_CODING = "QuantizeLinear", "DequantizeLinear"


@dataclass(frozen=True)
class LayerProfile:
    name: str
    operators: tuple[str, ...]
    on_chip: bool
    weight_bits: int | None = None  # None if it has no trained weights on chip
    error: float | None = None  # RMS difference from the float network, over that network's RMS
    cycles: int = 0  # counted by the overlay, for the whole batch
    macs: int = 0  # for the whole batch
    peak_macs: int = 0  # in a clock, at this precision
    output: Array | None = field(default=None, repr=False, compare=False)  # (N, C, H, W)
    clipped: int = 0  # values of the whole batch at an end of the calibrated range, or beyond it

    @property
    def utilisation(self) -> float | None:
        """The share of the array's peak that went into the model's own products."""
        return self.macs / self.peak_macs / self.cycles if self.macs else None


@dataclass(frozen=True, eq=False, repr=False)
class Profile(Tabular):
    """Prints, and displays in a notebook, as a table. `profile[name]` is one layer."""

    layers: Sequence[LayerProfile]
    outputs: Array | tuple[Array, ...]  # as `Network.run` gives them

    @property
    def cycles(self) -> int:
        return sum(layer.cycles for layer in self.layers)

    @property
    def macs(self) -> int:
        return sum(layer.macs for layer in self.layers)

    @property
    def utilisation(self) -> float:
        return sum((layer.utilisation or 0) * layer.cycles for layer in self.layers) / self.cycles

    def __iter__(self) -> Iterator[LayerProfile]:
        return iter(self.layers)

    def __getitem__(self, name: str) -> LayerProfile:
        """The last one, if a node became several."""
        return {layer.name: layer for layer in self.layers}[name]

    def _table(self, style: str) -> str:
        rows: list[tuple[object, ...]] = [
            (
                layer.name,
                " ".join(layer.operators).replace("BatchNormalization", "BatchNorm"),
                "chip" if layer.on_chip else "host",
                "" if layer.output is None else "×".join(map(str, layer.output.shape[1:])),
                layer.weight_bits or "",
                "" if layer.error is None else f"{layer.error:.2%}",
                f"{layer.cycles:,}" if layer.on_chip else "",
                "" if layer.utilisation is None else f"{layer.utilisation:.0%}",
            )
            for layer in self.layers
        ]
        rows.append(("all", *[""] * 5, f"{self.cycles:,}", f"{self.utilisation:.0%}"))
        headers = [*_HEADERS]
        if any(counts := [layer.clipped for layer in self.layers]):
            cells = (f"{count:,}" if count else "" for count in (*counts, sum(counts)))
            rows = [(*row, cell) for row, cell in zip(rows, cells, strict=True)]
            headers.append("clipped")
        sides = ["left" if at < _TEXT_COLUMNS else "right" for at in range(len(headers))]
        return str(tabulate(rows, headers, style, colalign=sides, disable_numparse=True))


def profile_of(
    plan: Plan,
    batch: Batch,
    found: Mapping[Map, Array],
    cycles: Sequence[int],
    peak_macs: Callable[[int, int], int],
    outputs: Array | tuple[Array, ...],
) -> Profile:
    """The layers that one node became share a row."""
    squares = {step: np.zeros(2) for step in plan.steps}
    for at in range(len(batch[0])):
        for step, expected, _ in floats.walk(plan.trace, [each[at : at + 1] for each in batch]):
            if step in squares:
                squares[step] += floats.squares(found[step.output][at], expected)

    rows: list[LayerProfile] = []
    for (step, sums), spent in zip(squares.items(), cycles, strict=True):
        row = LayerProfile(
            step.name,
            tuple(op for op in step.ops if op not in _CODING) or step.ops,
            on_chip=True,
            error=floats.error(sums),
            cycles=spent,
            output=found[step.output],
            clipped=_beyond_range(plan, step, found[step.output]),
        )
        if isinstance(step, Weighted) and step.trained:
            precision, macs = plan.weight_bits[step.trained], len(batch[0]) * step.macs
            peak = peak_macs(precision, plan.scales.bits)
            row = replace(row, weight_bits=precision, macs=macs, peak_macs=peak)
        rows.append(_merged(rows.pop(), row) if rows and rows[-1].name == row.name else row)
    rows += [LayerProfile(node.name, (node.op,), on_chip=False) for node in plan.trace.tail.nodes]
    return Profile(rows, outputs)


def _beyond_range(plan: Plan, step: Step, values: Array) -> int:
    """An end of the range that is the model's own bound does not count."""
    if not isinstance(step, Weighted) or step.copies:
        return 0
    grid, slack = plan.scales.of[step.output], 1 if step.curve else -0.5
    low, high = (grid.reach(plan.scales.bits) + np.outer([-slack, slack], grid.step))[
        ..., None, None
    ]
    below = (values < low) & (step.low < low - grid.step.max())
    return int(np.count_nonzero(below | (values > high) & (step.high > high + grid.step.max())))


def _merged(first: LayerProfile, second: LayerProfile) -> LayerProfile:
    return replace(
        second if second.macs else first,
        operators=tuple(dict.fromkeys(first.operators + second.operators)),
        error=second.error,
        cycles=first.cycles + second.cycles,
        macs=first.macs + second.macs,
        output=second.output,
        clipped=first.clipped + second.clipped,
    )
