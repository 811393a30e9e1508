"""Secure classification: photographs through a ResNet, all encrypted in DDR."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._util.reading import read_whole
from ..images import LUMINANCE, crop_to
from ..network import Network, Profile
from ..overlay import Overlay
from .steps import Steps
from .storage import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = [
    "Guess",
    "best_guesses",
    "classify",
    "cycle_chart",
    "feature_maps",
    "prepare",
    "read_labels",
    "sample_photographs",
]

Picture = NDArray[np.uint8]

IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_MAPS_SHOWN = 6
_MAX_LABEL_BYTES = 16 << 20


@dataclass(frozen=True)
class Guess:
    index: int
    label: str
    probability: float

    def __str__(self) -> str:
        return f"{self.probability:6.1%}  {self.label}"


def sample_photographs() -> dict[str, Picture]:
    """Those that come with scikit-image."""
    from skimage import data

    return {
        "cat": data.chelsea(),
        "coffee": data.coffee(),
        "motorcycle": data.stereo_motorcycle()[0],
        "astronaut": data.astronaut(),
        "rocket": data.rocket(),
        "photographer": np.dstack([data.camera()] * 3),
        "bricks": np.dstack([data.brick()] * 3),
        "grass": np.dstack([data.grass()] * 3),
    }


def prepare(
    pictures: Sequence[Picture],
    size: int | tuple[int, int],
    mean: ArrayLike = IMAGENET_MEAN,
    std: ArrayLike = IMAGENET_STD,
    grey: bool = False,
) -> NDArray[np.float32]:
    """A model's batch: the centre of each picture at that size, as (pixel / 255 − mean) / std."""
    height, width = (size, size) if isinstance(size, int) else size
    pixels = np.stack([crop_to(picture, height, width) for picture in pictures]) / np.float32(255)
    planes = (pixels @ np.array(LUMINANCE))[..., None] if grey else pixels
    scaled = (planes - np.asarray(mean)) / np.asarray(std)
    return np.ascontiguousarray(scaled.transpose(0, 3, 1, 2), np.float32)


def read_labels(path: FilePath) -> list[str]:
    """The names of the classes, one a line."""
    data = read_whole(Path(path), _MAX_LABEL_BYTES)
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not text in UTF-8 or UTF-16") from None
    labels = [line.strip() for line in text.splitlines() if line.strip()]
    if not labels:
        raise ValueError(f"{path} has no labels")
    return labels


def best_guesses(scores: ArrayLike, labels: Sequence[str] = (), count: int = 5) -> list[Guess]:
    """From one image's logits or, if the model ends in Softmax, its probabilities.

    A single score is the logit of class 1 against class 0. A single label then names class 1.
    """
    values = np.asarray(scores, np.float64).ravel()
    binary = len(values) == 1
    if binary:
        values = np.array([0, values[0]])
        labels = [f"not {labels[0]}", labels[0]] if len(labels) == 1 else labels
    if labels and len(labels) != len(values):
        raise ValueError(f"there are {len(labels):,} labels for {len(values):,} classes")
    if binary or values.min() < 0 or abs(values.sum() - 1) > 1e-4:
        values = np.exp(values - values.max())
        values /= values.sum()
    best = np.argsort(-values, kind="stable")[:count].tolist()
    return [Guess(at, labels[at] if labels else f"class {at}", values[at]) for at in best]


def classify(
    overlay: Overlay,
    network: Network,
    pictures: Sequence[Picture],
    size: int,
    key: bytes,
    labels: Sequence[str] = (),
) -> tuple[list[list[Guess]], Steps]:
    """For a network that was trained on ImageNet's scaling of pixels."""
    steps = Steps()
    with steps.on_host("crop and scale"):
        batch = prepare(pictures, size)
    with steps.on_chip("decrypt, run every layer, encrypt", overlay):
        logits = network.run(overlay, batch, key)
    with steps.on_host("softmax and ranking"):
        return [best_guesses(scores, labels) for scores in logits], steps


def feature_maps(profiles: Sequence[Profile], layer: str) -> "Figure":
    """The liveliest channels of a layer for the first image, with a row for each profile."""
    from matplotlib.figure import Figure

    rows = [profile[layer] for profile in profiles]
    maps = [row.output[0] for row in rows if row.output is not None]
    if len(maps) != len(rows):
        raise ValueError(f"layer {layer!r} runs on the host, and has no feature maps")
    channels = np.argsort(-maps[0].std(axis=(1, 2)))[:_MAPS_SHOWN]
    figure = Figure((1.6 * len(channels), 1.6 * len(rows) + 0.4), 110, layout="constrained")
    grid = figure.subplots(len(rows), len(channels), squeeze=False)
    for line, row, planes in zip(grid, rows, maps, strict=True):
        for axes, channel in zip(line, channels, strict=True):
            axes.imshow(
                planes[channel], "magma", vmin=maps[0][channel].min(), vmax=maps[0][channel].max()
            )
            axes.set(xticks=[], yticks=[])
        line[0].set_ylabel(f"{row.weight_bits} bits\n{row.error:.2%} error")
    figure.suptitle(f"{layer}, as the overlay wrote it", fontsize=10, parse_math=False)
    return figure


def cycle_chart(profile: Profile, kinds: Mapping[str, str]) -> "Figure":
    """Each layer's cycles, beside those that its products would take at the array's peak.

    `kinds` gives a pattern of layers' names for each colour. The first that matches counts.
    """
    from matplotlib.figure import Figure

    layers, patterns = [layer for layer in profile if layer.on_chip], {**kinds, "others": "*"}
    own = np.array(
        [next(k for k in patterns if fnmatchcase(layer.name, patterns[k])) for layer in layers]
    )
    places, cycles = np.arange(len(layers)), np.array([layer.cycles for layer in layers])
    figure = Figure((10, 4.6), 110, layout="constrained")
    axes = figure.subplots()
    for kind in (kind for kind in patterns if kind in own):
        label = f"{kind}: {cycles[own == kind].sum() / profile.cycles:.0%}"
        axes.bar(places[own == kind], cycles[own == kind], label=label)
    least = [layer.cycles * (layer.utilisation or np.nan) for layer in layers]
    axes.plot(places, least, "k_", markersize=7, markeredgewidth=1.5, label="at the array's peak")
    names = [layer.name for layer in layers]
    axes.set_xticks(places, names, rotation=90, fontsize=7, parse_math=False)
    axes.set(ylabel="cycles", xlim=(-1, len(layers)))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.set_title(f"{profile.cycles:,} cycles, one layer at a time", fontsize=10)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure
