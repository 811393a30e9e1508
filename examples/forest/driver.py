"""`ol.forest`: loads forests, and classifies records with them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fulgurite.commands import CommandList
from fulgurite.drivers.call import Call
from fulgurite.drivers.memory import DeviceBuffer
from fulgurite.drivers.runner import Runner
from fulgurite.errors import MissingToolError

from . import from_sklearn
from .ballot import Ballot
from .layout import Score
from .pieces import cut
from .sections import Columns, sections
from .sizes import RECORD_WORDS
from .trees import Floats, Trees

_BATCHES_A_LIST = 2  # the host ranks the next list's records meanwhile


def _read(model: object) -> Trees:
    if from_sklearn.is_classifier(model):
        return from_sklearn.read(model)
    if not isinstance(model, str | bytes | os.PathLike) and type(model).__name__ != "ModelProto":
        raise TypeError(
            "the model must be a RandomForestClassifier, an ExtraTreesClassifier, a "
            f"DecisionTreeClassifier or an ONNX model, not {type(model).__name__}"
        )
    try:
        from . import from_onnx
    except ImportError as error:
        raise MissingToolError("an ONNX model needs a package: pip install onnx") from error
    return from_onnx.read(model)  # type: ignore[arg-type]


def _checked(trees: Trees, records: ArrayLike) -> Floats:
    names = tuple(getattr(records, "columns", ()))
    if trees.feature_names and names and names != trees.feature_names:
        raise ValueError("the records' columns must have the model's feature names, in its order")
    if hasattr(records, "toarray") or np.iscomplexobj(records):
        raise TypeError("the records must be a dense array of real numbers")
    with np.errstate(over="ignore"):
        floats = np.asarray(records, np.float32)
    if floats.ndim != 2 or floats.shape[1] != trees.features:
        raise ValueError(
            f"the records must have the shape (n, {trees.features}), not {floats.shape}"
        )
    if np.isinf(floats).any():
        raise ValueError("a record has a value that is infinite, or too large for float32")
    if not trees.takes_missing and np.isnan(floats).any():
        raise ValueError("a record has a NaN, and the model has no rule for missing values")
    return floats


@dataclass(frozen=True)
class _Part:
    """The records of one list, for one section of the model."""

    columns: Columns
    model: DeviceBuffer
    model_lines: int
    rows: slice
    slots: int  # records in each lane
    slots_a_batch: int


class Forest:
    """A model in DDR, from `ol.forest.load`.

    Attributes:
        classes: The labels, in the model's order.
        close_calls: How many records of the last `predict` the host had to decide.
    """

    def __init__(self, runner: Runner, trees: Trees) -> None:
        self.classes, self.close_calls = trees.classes, 0
        self._runner, self._trees, self._ballot = runner, trees, Ballot(trees)
        self._lanes = runner.parameters["forest_lanes"]
        self._vote_words = (self._ballot.votes + 1) // 2
        self._sections = []
        for columns, model in sections(trees, cut(trees, self._ballot)):
            buffer = runner.device_buffer(len(model))
            buffer.write(model)
            buffer.flush()
            self._sections.append((columns, buffer, len(model) // 16))

    def predict(self, records: ArrayLike) -> NDArray[Any]:
        """The class of each row, as scikit-learn's `predict` gives it. NaN is a missing value."""
        floats = _checked(self._trees, records)
        winners, close = self._ballot.count(self._sums(floats))
        self.close_calls = int(np.count_nonzero(close))
        if self.close_calls:
            winners[close] = np.concatenate([*self._trees.exact_classes(floats[close])])
        return self.classes.take(winners)

    def _parts(self, count: int) -> Iterator[_Part]:
        for columns, model, lines in self._sections:
            most = RECORD_WORDS // (columns.words + self._vote_words)
            step = _BATCHES_A_LIST * most * self._lanes
            for first in range(0, count, step):
                rows = slice(first, min(first + step, count))
                slots = -(-(rows.stop - first) // self._lanes)
                yield _Part(columns, model, lines, rows, slots, most)

    def _commands(self, part: _Part, records: int, votes: int) -> CommandList:
        commands, columns = self._runner.command_list(), part.columns
        for first in range(0, part.slots, part.slots_a_batch):
            score = Score(
                records=records + 8 * self._lanes * columns.words * first,
                votes=votes + 8 * self._lanes * self._vote_words * first,
                model=part.model.address,
                model_lines=part.model_lines,
                slots=min(part.slots_a_batch, part.slots - first),
                column_words=columns.words,
                vote_words=self._vote_words,
                narrow=columns.narrow,
                column_mask=(1 << columns.number_bits) - 1,
                class_mask=self._ballot.step - 1,
            )
            commands.add(score)
        return commands

    def _votes(self, part: _Part, buffer: DeviceBuffer) -> NDArray[np.uint32]:
        """By record and class."""
        buffer.invalidate()
        data = buffer.read(8 * part.slots * self._vote_words * self._lanes)
        words = np.frombuffer(data, "<u4").reshape(part.slots, self._vote_words, self._lanes, 2)
        votes = words.transpose(0, 2, 1, 3).reshape(-1, 2 * self._vote_words)[:, ::-1]
        return votes[: part.rows.stop - part.rows.start, : self._ballot.votes]

    def _buffers(self, call: Call, parts: list[_Part]) -> tuple[DeviceBuffer, DeviceBuffer]:
        """For the records and for the votes of any of those parts."""
        records = max(part.slots * part.columns.words for part in parts)
        votes = max(part.slots for part in parts) * self._vote_words
        return (
            call.borrow(8 * self._lanes * records, secret=True),
            call.borrow(8 * self._lanes * votes, secret=True, read_back=True),
        )

    def _sums(self, records: Floats) -> NDArray[np.int64]:
        sums = np.zeros((len(records), self._ballot.votes), np.int64)
        parts = [*self._parts(len(records))]
        with self._runner.call() as call:
            buffers = [self._buffers(call, parts[turn::2]) for turn in range(min(len(parts), 2))]
            running = None
            for index, part in enumerate(parts):
                ranks, votes = buffers[index % 2]
                ranked = part.columns.ranks(records[part.rows], part.slots * self._lanes)
                ranks.write(ranked.data.cast("B"))
                ranks.flush()
                call.start(self._commands(part, ranks.address, votes.address))
                if running:  # it has ended, as the next has started
                    sums[running[0].rows] += self._votes(*running)
                running = part, votes
            call.wait()
            if running:
                sums[running[0].rows] += self._votes(*running)
        return sums


class ForestDriver:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def load(self, model: object) -> Forest:
        """Takes a fitted classifier of scikit-learn's, or an ONNX model, its bytes or its path."""
        return Forest(self._runner, _read(model))
