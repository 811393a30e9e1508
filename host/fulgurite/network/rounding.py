"""Rounds one layer's weights, and picks what a count of each filter's sum is worth.

Weights here are for one step of the input, so the engine's integers are weights / unit. Below 16
bits, each rounding error is made up for by the weights that are still to be rounded, as in GPTQ
(Frantar et al., 2023).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .graph import Array
from .steps import Weighted

# By bits: correlations are kept within so many terms, which are 32 or 128 channels at 3×3.
BLOCK_TERMS = {8: 288, 4: 1152}
BIAS_COUNTS = {8: 2.0**30, 16: 2.0**44}  # by the bits of a value
_FINER_UNITS = {8: (1, 0.7), 4: (1, 0.75, 0.55, 0.4)}  # are tried, each clipping more weights
_LAZY_TERMS = 64
_LEAST_DAMPING, _DAMPING = 0.01, 0.3
_LEAST_UNIT = 2.0**-30  # in steps of the output; it matters for a filter of zeros


class Rounded(NamedTuple):
    """Trained weights as the engine takes them."""

    integers: Array
    unit: Array  # of each filter
    bias: Array
    steps: Array  # of the source's channels, for which the unit holds
    bits: int


@dataclass
class Moments:
    """Of a layer's input patches x, and of the errors e that its float weights still leave."""

    samples: int
    covariances: list[Array]  # of x, for each block of terms: (groups, terms, terms)
    error_covariance: Array  # of e and x: (groups, filters, terms)


def blocks(terms: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, terms)) for start in range(0, terms, size)]


def bits_for(integers: Array, least: int) -> int:
    """The fewest that hold them, or 32."""
    reach = max(-int(integers.min()), int(integers.max()) + 1)
    return next((bits for bits in (4, 8, 16) if bits >= least and reach <= 1 << bits - 1), 32)


def models_own(step: Weighted) -> Array:
    """The integers of weights that the model has quantised."""
    assert step.quantum is not None
    quantum = np.where(step.quantum > 0, step.quantum, 1)
    return np.asarray(np.rint(step.weights / quantum[:, None, None, None]))


def nearest(step: Weighted, steps: Array, output: Array, bits: int, value_bits: int) -> Rounded:
    """`steps` are those of the source, and `output` those of the result."""
    sources = step.for_each_filter(steps)
    weights, half = step.weights * sources[..., None, None], 1 << bits - 1
    unit = np.abs(weights).max(axis=(1, 2, 3)) / (half - 1)
    if keeps_its_own(step, steps, bits):
        unit = step.quantum * sources[:, 0] * (unit > 0)
    unit = np.maximum(unit, np.abs(step.bias) / BIAS_COUNTS[value_bits] + _LEAST_UNIT * output)
    integers = np.clip(np.rint(weights / unit[:, None, None, None]), -half, half - 1)
    return Rounded(integers.astype(np.int16), unit, step.bias.astype(np.float64), steps, bits)


def keeps_its_own(step: Weighted, steps: Array, bits: int) -> bool:
    uniform = step.quantum is not None and not np.ptp(steps[step.channels_read], axis=1).any()
    return uniform and bits_for(models_own(step), bits) == bits


def compensated(weights: Array, unit: Array, bits: int, moments: Moments) -> tuple[Array, Array]:
    """The integers and the units, whichever of the finer ones errs least on calibration."""
    groups, filters, terms = weights.shape
    units = np.concatenate([unit * finer for finer in _FINER_UNITS[bits]], axis=1)
    integers, losses = np.empty((*units.shape, terms), np.float32), np.zeros(units.shape)
    parts = blocks(terms, BLOCK_TERMS[bits])
    for block, covariance in zip(parts, moments.covariances, strict=True):
        power = np.einsum("gii->gi", covariance)
        order = np.argsort(-power.mean(axis=0))  # the terms that matter most go first
        columns = block.start + order
        # With few samples for each term, the covariance says little about other images.
        damping = max(_LEAST_DAMPING, _DAMPING * len(order) / moments.samples)
        ridge = (damping * power.mean(axis=1) + 1)[:, None, None] * np.eye(len(order))
        inverse = np.linalg.inv(covariance[:, order][:, :, order] + ridge)
        correction = moments.error_covariance[..., columns] @ inverse / len(parts)
        wanted = weights[..., columns] + correction
        scaled = np.tile(wanted, (1, len(_FINER_UNITS[bits]), 1)) / units[..., None]
        integers[..., columns], loss = _round_in_turn(scaled, np.linalg.cholesky(inverse), bits)
        losses += loss * units**2
    best = losses.reshape(groups, -1, filters).argmin(axis=1) * filters + np.arange(filters)
    return np.take_along_axis(integers, best[..., None], 1), np.take_along_axis(units, best, 1)


def _round_in_turn(weights: Array, lower: Array, bits: int) -> tuple[Array, Array]:
    """`lower` is the Cholesky factor of the inverse covariance. Also gives each filter's loss."""
    half = 1 << bits - 1
    terms = np.ascontiguousarray(weights.transpose(0, 2, 1))
    errors = np.empty_like(terms)
    for part in blocks(terms.shape[1], _LAZY_TERMS):
        start = part.start
        terms[:, start : part.stop] -= lower[:, start : part.stop, :start] @ errors[:, :start]
        for at in range(start, part.stop):
            exact = terms[:, at] - (lower[:, at, None, start:at] @ errors[:, start:at])[:, 0]
            terms[:, at] = np.clip(np.rint(exact), -half, half - 1)
            errors[:, at] = (exact - terms[:, at]) / lower[:, at, at, None]
    return terms.transpose(0, 2, 1), np.square(errors).sum(axis=1)
