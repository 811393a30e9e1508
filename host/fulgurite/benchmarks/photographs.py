"""Seeded crops of the photographs that come with scikit-image, scikit-learn and Matplotlib."""

from collections.abc import Sequence

import numpy as np
from matplotlib.cbook import get_sample_data
from numpy.typing import NDArray
from skimage import data
from sklearn.datasets import load_sample_image

from ..applications.classification import Picture, prepare, sample_photographs
from ..images import load_image

CALIBRATING = "astronaut", "motorcycle", "rocket", "flower", "photographer", "grass"
HELD_OUT = "cat", "coffee", "pagoda", "portrait", "coins"


def crops(names: Sequence[str], count: int, side: int) -> NDArray[np.float32]:
    """Squares of 40 to 100% of a photograph's shorter side, half of them mirrored."""
    photographs, rng, squares = _photographs(), np.random.default_rng(0), []
    for index in range(count):
        photograph = photographs[names[index % len(names)]]
        size = int(rng.uniform(0.4, 1) * min(photograph.shape[:2]))
        top, left = (rng.integers(length - size + 1) for length in photograph.shape[:2])
        square = photograph[top : top + size, left : left + size]
        squares.append(square[:, :: rng.choice([1, -1])])
    return prepare(squares, side)


def _photographs() -> dict[str, Picture]:
    return sample_photographs() | {
        "flower": load_sample_image("flower.jpg"),
        "pagoda": load_sample_image("china.jpg"),
        "portrait": load_image(str(get_sample_data("grace_hopper.jpg", asfileobj=False))),
        "coins": np.dstack([data.coins()] * 3),
    }
