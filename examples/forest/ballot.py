"""Turns the leaves' shares into whole weights, and the sums of those back into classes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .sizes import COMPLETE_WEIGHT_BITS, WEIGHT_BITS
from .trees import Indices, Trees

COMPLETE_STEP = 1 << WEIGHT_BITS - COMPLETE_WEIGHT_BITS


class Ballot:
    """Two classes need one vote, the second's. More have a vote each."""

    def __init__(self, trees: Trees) -> None:
        shares = trees.shares / (trees.shares.max() or 1)
        self.has_two_classes = len(trees.classes) == 2
        if self.has_two_classes:
            shares = (1 + shares[:, 1:] - shares[:, :1]) / 2
        else:
            shares -= shares.min(axis=1, keepdims=True)
        self.votes: int = shares.shape[1]
        self.step = 1 << (self.votes - 1).bit_length()  # the class's number is below the weight
        full = (1 << WEIGHT_BITS) - max(self.step, COMPLETE_STEP)
        self._ideal = full * shares
        self._unanimous = full * len(trees.roots)
        # Whole votes round neither here nor in scikit-learn, so even their ties are right.
        self._votes_are_whole = bool(np.all((trees.shares == 0) | (trees.shares == 1)))
        self._error = 0.0  # the most by which any sum differs from its ideal

    def weights(self, leaves: Indices, step: int) -> NDArray[np.int64]:
        """For the leaves of one tree, in multiples of `step`. Call it once for each tree."""
        ideal = self._ideal[leaves]
        rounded: NDArray[np.int64] = step * np.rint(ideal / step).astype(np.int64)
        self._error += np.abs(rounded - ideal).max()
        return rounded

    def count(self, sums: NDArray[np.int64]) -> tuple[Indices, NDArray[Any]]:
        """Each record's class, and whether rounding may have chosen it."""
        if self.has_two_classes:
            sums = np.concatenate([self._unanimous - sums, sums], axis=1)
        winners = np.argmax(sums, axis=1)
        if self._votes_are_whole and not self._error:
            return winners, np.zeros(len(sums), bool)
        best = np.take_along_axis(sums, winners[:, None], axis=1)
        # The 1 is far more than float64's own rounding.
        return winners, np.count_nonzero(sums >= best - (2 * self._error + 1), axis=1) > 1
