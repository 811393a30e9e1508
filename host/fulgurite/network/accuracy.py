"""Compares a quantised network with the float one, on some of the calibration images."""

import itertools
from collections import defaultdict

import numpy as np

from . import floats
from .calibration import Images, Quantisation, affordable
from .emulation import Emulation, Emulator
from .graph import Array
from .scales import Scales
from .steps import Gather

GROSS_ERROR = {16: 0.03, 8: 0.2, 4: 0.6}  # RMS, over the output's; by the fewest bits of a layer
_WITH_8_BIT_ACTIVATIONS = 0.6
_MOST_VALUES, _MOST_IMAGES = 1 << 21, 64
_OUTLIER = 64  # times the largest value that its channel has in the median image


def refuse_gross_error(images: Images, done: Quantisation) -> None:
    """An outlier, such as -9999 for a missing value, would hide what it costs the other images."""
    _compare(images, done)
    for at in range(len(images[0][0].fed)):
        raw = (trace.fed[at].laid_out(image[trace.fed[at].at])[0] for trace, image in images)
        peaks = np.array([np.abs(each, dtype=np.float32).max(axis=(1, 2)) for each in raw])
        usual = np.median(peaks, axis=0)
        far = (peaks / _OUTLIER > usual) & (usual > 0)
        if far.any() and (others := [*itertools.compress(images, ~far.any(axis=1))]):
            image, channel = np.argwhere(far)[0]
            outlier = (
                f"calibration image {image} reaches {peaks[image, channel]:g} in channel {channel},"
                f" and the median one {usual[channel]:.3g}, so leave such images out"
            )
            _compare(others, done, outlier)


def _compare(images: Images, done: Quantisation, cause: str = "") -> None:
    bits = min([done.bits, *done.weight_bits.values()])
    layers: defaultdict[tuple[int, str], Array] = defaultdict(lambda: np.zeros(2))
    outputs: defaultdict[tuple[str, int], Array] = defaultdict(lambda: np.zeros(2))
    emulators = {
        trace: Emulator(trace, Scales(trace, done.grids, done.bits, done.weight_bits), done.weights)
        for trace in {trace for trace, _ in images}
    }
    for trace, image in affordable(images, _MOST_VALUES, _MOST_IMAGES):
        run, expected = Emulation(emulators[trace], image), floats.fed(trace, image)
        found, wanted = dict(expected), trace.results
        for at, (step, exact, _) in enumerate(floats.walk(trace, image)):
            run.advance(step)
            if not isinstance(step, Gather):
                layers[at, step.name] += floats.squares(ours := run[step.output], exact)
                if step.output in wanted:
                    found[step.output], expected[step.output] = ours, exact
        both = [{each: values[each][None] for each in values} for values in (found, expected)]
        for at, each in enumerate(wanted):
            outputs["chip", at] += floats.squares(found[each], expected[each])
        # With fewer bits, a near tie before a Softmax may well go the other way.
        if bits == 16 and not trace.tail.joint:
            ends = zip(*(trace.outputs(maps, image) for maps in both), strict=True)
            for at, (ours, exact) in enumerate(ends):
                if exact.dtype.kind == "f" and not trace.tail.chooses:
                    outputs["host", at] += floats.squares(ours, exact)

    limit = GROSS_ERROR[bits] if done.bits == 16 else _WITH_8_BIT_ACTIVATIONS
    if (error := max(map(floats.error, outputs.values()))) > limit:
        wrong = (name for (_, name), each in layers.items() if floats.error(each) > limit)
        culprit = next(wrong, None)
        usual = "give it more bits" if bits < 16 else "its values differ too much in size"
        raise ValueError(
            f"quantised, the model is {error:.0%} off on its own calibration images, and at {bits}"
            f" bits the limit is {limit:.0%}"
            + (f"; the error passes that at layer {culprit!r}" if culprit else "")
            + f": {cause or usual}"
        )
