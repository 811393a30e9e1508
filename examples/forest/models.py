"""Seeded scikit-learn models and records, for the checks and the benchmarks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from .sizes import COMPLETE_DEPTH


def noisy(
    rng: np.random.Generator, rows: int, features: int, classes: int, **settings: Any
) -> RandomForestClassifier:
    """Fitted to noise with missing values, so that leaves are mixed and ties are common."""
    forest = RandomForestClassifier(random_state=int(rng.integers(1 << 31)), **settings)
    labels = rng.permutation(rows) % classes
    return forest.fit(records(rng, rows, features), labels)


def records(rng: np.random.Generator, rows: int, features: int) -> NDArray[np.float64]:
    return np.where(rng.random((rows, features)) < 0.05, np.nan, rng.normal(size=(rows, features)))


def complete(rng: np.random.Generator, trees: int, features: int) -> ExtraTreesClassifier:
    """Every path has ten branches, with random tests and leaves. No forest of that depth is larger.

    Only such a tree can learn the parity of ten bits, which gives it its shape.
    """
    bits = np.arange(1 << COMPLETE_DEPTH)[:, None] >> np.arange(features).clip(max=30) & 1
    forest = ExtraTreesClassifier(trees, max_features=None, random_state=0)
    for tree in (each.tree_ for each in forest.fit(bits, bits.sum(axis=1) % 2).estimators_):
        branches = np.flatnonzero(tree.children_left >= 0)
        tree.feature[branches] = rng.integers(features, size=len(branches))
        tree.threshold[branches] = rng.normal(scale=0.5, size=len(branches))
        tree.value[:, 0] = rng.dirichlet((1, 1), tree.node_count)
    return forest
