"""Rounds a network's weights layer by layer, each on what the quantised layers before it give."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from . import floats, rounding
from .emulation import Emulation, Emulator
from .graph import Array, Batch
from .grids import Grid
from .integers import taps
from .rounding import Rounded
from .scales import Scales
from .steps import Weighted, last_uses
from .trace import Trace

Images = Sequence[tuple[Trace, Batch]]  # each a batch of one

_MOST_VALUES = 1 << 24  # of one layer, over the images that rounding looks at
_MOST_IMAGES = 512
_STRIP_VALUES = 1 << 22
_DOUBTING_IMAGES = 2  # so that one image's error is not taken for every image's


class Quantisation(NamedTuple):
    bits: int  # of the activations
    grids: dict[str, Grid]  # by key
    weights: dict[str, Rounded]  # by each step's `trained`
    skipped: frozenset[str]  # the outputs of the Pads that a MaxPool leaves out
    largest: tuple[float, ...]  # magnitude of each input in calibration, or 0

    @property
    def weight_bits(self) -> dict[str, int]:
        return {name: rounded.bits for name, rounded in self.weights.items()}


class Sample(NamedTuple):
    """One image, as it arrives at a step."""

    step: Weighted
    exact: floats.Values
    found: Emulation


def round_weights(
    first: Trace, images: Images, scales: Scales, bits: Mapping[str, int]
) -> dict[str, Rounded]:
    done: dict[str, Rounded] = {}
    emulators = {
        trace: Emulator(trace, Scales(trace, scales.grids, scales.bits, bits), done)
        for trace in {trace for trace, _ in images}
    }
    walks = [
        _walk(trace, image, emulators[trace])
        for trace, image in affordable(images, _MOST_VALUES, _MOST_IMAGES)
    ]
    steps = first.trained
    coarse = [step for step in steps if walks and _is_compensated(step, scales, bits[step.trained])]
    for step in tqdm(steps, "weights", leave=False, delay=2):
        samples = [next(walk) for walk in walks] if coarse else []
        source, output = scales.of[step.sources[0]].step, scales.of[step.output].step
        rounded = rounding.nearest(step, source, output, bits[step.trained], scales.bits)
        if coarse and step is coarse[0]:
            rounded = _compensated(coarse.pop(0), rounded, samples)
        done[step.trained] = rounded
    return done


def affordable(images: Images, most_values: int, most_images: int) -> Images:
    """Evenly spread. The values are those of the largest step."""
    values = sum(max(step.output.size for step in trace.steps) for trace, _ in images)
    return images[:: max(-(-values // most_values), -(-len(images) // most_images), 1)]


def _is_compensated(step: Weighted, scales: Scales, bits: int) -> bool:
    own = rounding.keeps_its_own(step, scales.of[step.sources[0]].step, bits)
    return bits < 16 and step.pieces[0].taps is None and not own


def _walk(trace: Trace, image: Batch, emulator: Emulator) -> Iterator[Sample]:
    """Stops before each trained step, and goes on once the emulator has its weights."""
    exact, run = floats.fed(trace, image), Emulation(emulator, image)
    for step, used_up in zip(trace.steps, last_uses(trace.steps), strict=True):
        if isinstance(step, Weighted) and step.trained:
            yield Sample(step, exact, run)
        exact[step.output] = floats.compute(step, exact).output
        run.advance(step)
        for each in used_up:
            del exact[each]


def _belief(samples: Sequence[Sample]) -> float:
    """The share of a mean over these images that is taken to hold for others."""
    return len(samples) / (len(samples) + _DOUBTING_IMAGES)


def _compensated(step: Weighted, nearest: Rounded, samples: Sequence[Sample]) -> Rounded:
    shape = len(step.firsts), -1, step.weights[0].size
    weights = (step.weights * step.for_each_filter(nearest.steps)[..., None, None]).reshape(shape)
    mean, mean_error, moments = _moments(samples, nearest.steps, nearest.bits)
    unit = nearest.unit.reshape(shape[:2])
    integers, unit = rounding.compensated(weights, unit, nearest.bits, moments)
    lost = (weights - integers * unit[..., None]) @ mean + mean_error
    return nearest._replace(
        integers=integers.astype(np.int16).reshape(step.weights.shape),
        unit=unit.ravel(),
        bias=nearest.bias + lost.ravel() * _belief(samples),
    )


def _patches(step: Weighted, x: Array) -> Iterator[Array]:
    """(groups, terms of a filter, outputs), for a strip of output rows at a time."""
    _, rows, columns, *_ = step.pieces[0]
    windows = [pixels for _, _, pixels in taps(x, rows, columns, 0)]
    height = max(_STRIP_VALUES // (len(windows) * windows[0][:, 0].size), 1)
    for strip in rounding.blocks(len(rows.outputs), height):
        stacked = np.stack([pixels[:, strip] for pixels in windows], axis=1)
        yield stacked.reshape(len(step.firsts), step.weights[0].size, -1)


def _moments(
    samples: Sequence[Sample], steps: Array, bits: int
) -> tuple[Array, Array, rounding.Moments]:
    """The means of the patches, in steps, and of the errors that earlier layers bring."""
    first = samples[0].step
    groups, terms = len(first.firsts), first.weights[0].size
    filters, blocks = (
        len(first.weights) // groups,
        rounding.blocks(terms, rounding.BLOCK_TERMS[bits]),
    )
    mean, mean_error, count = np.zeros((groups, terms, 1)), np.zeros((groups, filters, 1)), 0
    products = [np.zeros((groups, *[at.stop - at.start] * 2)) for at in blocks]
    error_products = np.zeros((groups, filters, terms))
    for step, exact, found in samples:
        [piece] = step.pieces
        x = found[piece.source]
        drift = floats.weighted_sums(step, piece, exact[piece.source] - x)
        if step.other and step.slope is None:
            gain = np.float32(step.other_gain).reshape(-1, 1, 1)
            drift += (exact[step.other] - found[step.other]) * gain
        errors = drift.reshape(groups, filters, -1)
        mean_error += errors.sum(axis=-1, keepdims=True)
        for strip in _patches(step, x / steps.astype(np.float32)[:, None, None]):
            mean += strip.sum(axis=-1, keepdims=True)
            count += strip.shape[-1]
            error_products += errors[..., : strip.shape[-1]] @ strip.swapaxes(1, 2)
            errors = errors[..., strip.shape[-1] :]
            for product, at in zip(products, blocks, strict=True):
                product += strip[:, at] @ strip[:, at].swapaxes(1, 2)
    mean, mean_error = mean / count, mean_error / count
    # The bias makes up for as much of the means as is believed; the weights see the rest.
    believed = _belief(samples) * mean.swapaxes(1, 2)
    covariances = [
        product / count - mean[:, at] @ believed[..., at]
        for product, at in zip(products, blocks, strict=True)
    ]
    moments = rounding.Moments(count, covariances, error_products / count - mean_error @ believed)
    return mean, mean_error, moments
