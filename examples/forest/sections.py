"""Replaces thresholds by their ranks, so that a branch fits 32 bits.

A value's rank is the number of its feature's thresholds that lie below it. It is at most a
threshold exactly when its rank is at most that threshold's. A forest with more features and
thresholds than a branch can name is cut into sections, which each rank the records anew.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .pieces import Piece
from .sizes import COLUMN_BITS, TEST_BITS
from .trees import Floats, Indices, Trees

_NARROW_RANK_BITS = 7
_MOST_WORDS = 1 << 21  # 16 MiB, in one DMA buffer


@dataclass(frozen=True)
class Columns:
    """The features that a section tests, in the form in which the lanes hold them."""

    features: Indices
    thresholds: list[Floats]  # of each, rising

    @classmethod
    def of(cls, trees: Trees, branches: Indices) -> "Columns":
        branches = branches[np.argsort(trees.feature[branches], kind="stable")]
        features, firsts = np.unique(trees.feature[branches], return_index=True)
        groups = np.split(trees.threshold[branches], firsts)[1:]
        return cls(features, [np.unique(group) for group in groups])

    @property
    def _highest_rank(self) -> int:
        return max(map(len, self.thresholds), default=0)

    @property
    def number_bits(self) -> int:
        return max((len(self.features) - 1).bit_length(), COLUMN_BITS[0])

    @property
    def fit(self) -> bool:
        ranks_fit = self._highest_rank < 1 << TEST_BITS - self.number_bits
        return ranks_fit and self.number_bits in COLUMN_BITS

    @property
    def narrow(self) -> bool:
        return self._highest_rank < 1 << _NARROW_RANK_BITS

    @property
    def words(self) -> int:
        return max((len(self.features) * (1 if self.narrow else 2) + 7) // 8, 1)

    @property
    def _rank_bits(self) -> int:
        return _NARROW_RANK_BITS if self.narrow else TEST_BITS - self.number_bits

    def tests(self, trees: Trees, branches: Indices) -> NDArray[np.int64]:
        """For every node; zero for all but those branches."""
        tests, shift = np.zeros(len(trees.left), np.int64), TEST_BITS - self._rank_bits
        tested = trees.feature[branches]
        for number, feature in enumerate(self.features):
            nodes = branches[tested == feature]
            ranks = np.searchsorted(self.thresholds[number], trees.threshold[nodes])
            tests[nodes] = ranks << shift | number
        tests[branches] |= trees.missing_goes_left[branches].astype(np.int64) << TEST_BITS
        return tests

    def ranks(self, records: Floats, rows: int) -> NDArray[Any]:
        """Padded to so many rows, and to whole words."""
        kind = np.dtype("u1" if self.narrow else "<u2")
        top_bit = 8 * kind.itemsize - 1
        ranks = np.zeros((rows, 8 * self.words // kind.itemsize), kind)
        filled, values = ranks[: len(records), : len(self.features)], records.T[self.features]
        for number, thresholds in enumerate(self.thresholds):
            filled[:, number] = thresholds.searchsorted(values[number])
        filled <<= top_bit - self._rank_bits
        filled[np.isnan(values).T] = 1 << top_bit
        return ranks


def sections(trees: Trees, pieces: Sequence[Piece]) -> Iterator[tuple[Columns, bytes]]:
    """Each with its pieces as the engine reads them. One piece alone always fits."""
    nodes = np.concatenate([piece.branches for piece in pieces])
    branches = nodes[~trees.is_leaf[nodes]]
    columns = Columns.of(trees, branches)
    if not columns.fit or sum(piece.words + 1 for piece in pieces) > _MOST_WORDS:
        yield from sections(trees, pieces[: len(pieces) // 2])
        yield from sections(trees, pieces[len(pieces) // 2 :])
        return
    tests = columns.tests(trees, branches)
    model = b"".join(piece.encode(tests[piece.branches]) for piece in pieces)
    yield columns, model + bytes(len(model) % 16)
