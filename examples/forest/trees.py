"""A forest as flat arrays, whatever it came from, and scikit-learn's rule for its classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .sizes import MOST_CLASSES, MOST_DEPTH, MOST_TREES

Indices = NDArray[np.intp]
Floats = NDArray[np.float32]

_MOST_SHARES = 1 << 20  # that `exact_classes` holds at once


def rounded_down(thresholds: NDArray[Any]) -> Floats:
    """A float32 is at most the result exactly when it is at most the threshold."""
    with np.errstate(over="ignore"):
        nearest = thresholds.astype(np.float32)
        return np.where(nearest > thresholds, np.nextafter(nearest, np.float32("-inf")), nearest)


@dataclass(frozen=True, kw_only=True)
class Trees:
    """The arrays from `left` to `shares` have a row for each node. A leaf is its own child."""

    roots: Indices
    left: Indices  # where a value goes that is at most the threshold
    right: Indices
    feature: Indices
    threshold: Floats
    missing_goes_left: NDArray[np.bool_]
    shares: NDArray[np.float64]  # what a leaf gives each class
    classes: NDArray[Any]
    features: int
    feature_names: tuple[str, ...] = ()
    takes_missing: bool = True

    def __post_init__(self) -> None:
        for what, count, most in (
            ("trees", len(self.roots), MOST_TREES),
            ("classes", len(self.classes), MOST_CLASSES),
        ):
            if not 1 <= count <= most:
                raise ValueError(f"a forest must have 1 to {most:,} {what}, not {count:,}")
        self._check_shape()
        branches = ~self.is_leaf
        if np.any((self.feature < 0) | (self.feature >= self.features)):
            raise ValueError(f"a node tests a feature outside the model's {self.features:,}")
        if np.isnan(self.threshold[branches]).any():
            raise ValueError("a node's threshold is NaN")
        if not np.all(np.isfinite(self.shares) & (self.shares >= 0)):
            raise ValueError("a leaf has a negative, infinite or NaN weight")

    @property
    def is_leaf(self) -> NDArray[np.bool_]:
        return np.equal(self.left, np.arange(len(self.left)))

    def _check_shape(self) -> None:
        is_leaf, level = self.is_leaf, self.roots
        named = np.concatenate([level, self.left[~is_leaf], self.right[~is_leaf]])
        if len(np.unique(named)) < len(named):
            raise ValueError("the nodes are not trees: one is reached in two ways")
        for _ in range(MOST_DEPTH + 1):
            if not len(level := level[~is_leaf[level]]):
                return
            level = np.concatenate([self.left[level], self.right[level]])
        raise ValueError(f"a tree is deeper than {MOST_DEPTH} levels")

    def levels(self, records: Floats) -> Iterator[Indices]:
        """The node of each record in each tree, from the roots until all are leaves."""
        nodes, rows = np.tile(self.roots, (len(records), 1)), np.arange(len(records))[:, None]
        yield nodes
        while np.any((left := self.left[nodes]) != nodes):
            values = records[rows, self.feature[nodes]]
            goes_left = values <= self.threshold[nodes]
            goes_left |= np.isnan(values) & self.missing_goes_left[nodes]
            yield (nodes := np.where(goes_left, left, self.right[nodes]))

    def exact_classes(self, records: Floats) -> Iterator[Indices]:
        """As scikit-learn rounds: a float64 sum in the trees' order, then a mean. In parts."""
        step = max(_MOST_SHARES // (len(self.roots) * len(self.classes)), 1)
        for first in range(0, len(records), step):
            for nodes in self.levels(records[first : first + step]):
                leaves = nodes
            sums = np.add.accumulate(self.shares[leaves], axis=1)[:, -1]
            yield np.argmax(sums / len(self.roots), axis=1)
