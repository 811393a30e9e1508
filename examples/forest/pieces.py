"""Lays trees out as nodes.hpp reads them, cut into pieces that each fit half of a lane's RAM."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .ballot import COMPLETE_STEP, Ballot
from .sizes import COMPLETE_DEPTH, PIECE_WORDS, TEST_BITS, WEIGHT_BITS
from .trees import Indices, Trees

_ROOM = 4 * PIECE_WORDS  # in units of 16 bits, like all addresses here
_BRANCH_COST = 3  # itself, and the one leaf that each branch adds
_MORE = 1 << WEIGHT_BITS
_LEFT_IS_LEAF, _RIGHT_IS_LEAF = 1 << 9, 1 << 10

Votes = dict[int, list[int]]  # by leaf: each weight that is not zero, with its class


@dataclass(frozen=True)
class Piece:
    branches: Indices  # a leaf among them stands for a branch whose sides are alike
    spare: NDArray[np.int64]  # of each, the bits above its test
    leaves: list[int]

    @property
    def words(self) -> int:
        return (2 * len(self.branches) + len(self.leaves) + 3) // 4

    def encode(self, tests: NDArray[np.int64]) -> bytes:
        """With its header. `tests` are its branches', with the bit for missing values."""
        complete = not self.leaves
        header = self.words | 2 * len(self.branches) * (not complete) << 16 | complete << 32
        body = (tests | self.spare << TEST_BITS + 1).astype("<u4").tobytes()
        body += np.array(self.leaves, "<u2").tobytes()
        return header.to_bytes(8, "little") + body.ljust(8 * self.words, b"\0")


class _Cutter:
    def __init__(self, trees: Trees, ballot: Ballot) -> None:
        self._trees, self._ballot = trees, ballot
        self._left: list[int] = trees.left.tolist()
        self._right: list[int] = trees.right.tolist()

    def pieces(self, root: int) -> list[Piece]:
        parents, leaves, depth = self._survey(root)
        outgrows = _BRANCH_COST * (len(leaves) - 1) + 1 > _ROOM
        if outgrows and depth <= COMPLETE_DEPTH and self._ballot.has_two_classes:
            return [self._complete(root)]
        weights = self._ballot.weights(np.array(leaves), self._ballot.step).tolist()
        votes = {
            leaf: [weight | voted for voted, weight in enumerate(row) if weight]
            for leaf, row in zip(leaves, weights, strict=True)
        }
        return [self._sparse(root, *part) for part in self._parts(parents, votes)]

    def _survey(self, root: int) -> tuple[dict[int, int], list[int], int]:
        """Each node's parent, the leaves from left to right, and the depth."""
        parents, leaves, deepest, stack = {}, [], 0, [(root, 0)]
        while stack:
            node, depth = stack.pop()
            if self._left[node] == node:
                leaves.append(node)
                deepest = max(deepest, depth)
            else:
                for child in self._right[node], self._left[node]:
                    parents[child] = node
                    stack.append((child, depth + 1))
        return parents, leaves, deepest

    @staticmethod
    def _parts(parents: dict[int, int], votes: Votes) -> Iterator[tuple[set[int], Votes]]:
        """As many neighbouring leaves as fit, and the branches above them."""
        branches: set[int] = set()
        kept: Votes = {}
        used = 1

        def lacking(node: int) -> Iterator[int]:
            while node in parents and (node := parents[node]) not in branches:
                yield node

        for leaf, entries in votes.items():
            above, listed = [*lacking(leaf)], len(entries) * (len(entries) > 1)
            if used + _BRANCH_COST * len(above) + listed > _ROOM:
                yield branches, kept
                branches, kept, used = set(), {}, 1
                above = [*lacking(leaf)]
            branches.update(above)
            kept[leaf] = entries
            used += _BRANCH_COST * len(above) + listed
        yield branches, kept

    def _sparse(self, root: int, branches: set[int], votes: Votes) -> Piece:
        """A child that belongs to another piece becomes a leaf with no weight."""
        order, spare, ends = [root], [], []
        for index, node in enumerate(order):
            bits = len(order) - index - 1
            for child, flag in (
                (self._left[node], _LEFT_IS_LEAF),
                (self._right[node], _RIGHT_IS_LEAF),
            ):
                if child in branches:
                    order.append(child)
                else:
                    bits |= flag
                    ends.append(votes.get(child) or [0])
            spare.append(bits)

        leaves, lists = [], list[int]()
        for *others, last in ends:
            leaves.append(_MORE | 2 * len(order) + len(ends) + len(lists) if others else last)
            if others:
                lists += [*(_MORE | entry for entry in others), last]
        return Piece(np.array(order, np.intp), np.array(spare, np.int64), leaves + lists)

    def _complete(self, root: int) -> Piece:
        """A leaf that comes early is repeated down to the last level."""
        trees, level = self._trees, np.array([root], np.intp)
        levels = [level]  # the first branch only holds a leaf
        for _ in range(COMPLETE_DEPTH):
            levels.append(level)
            level = np.stack([trees.left[level], trees.right[level]], axis=1).ravel()
        weights = self._ballot.weights(level, COMPLETE_STEP)[:, 0]
        return Piece(np.concatenate(levels), weights // COMPLETE_STEP, [])


def cut(trees: Trees, ballot: Ballot) -> list[Piece]:
    """Of each tree, a record finds its own leaf in one piece, and no weight in the others."""
    cutter = _Cutter(trees, ballot)
    return [piece for root in trees.roots.tolist() for piece in cutter.pieces(root)]
