"""Compares the engine's classes with scikit-learn's."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from fulgurite.overlay import Overlay
from fulgurite.verify import Answer, Checks, Dice
from fulgurite.verify.expect import expect_equal, expect_fault

from . import models
from .layout import Score
from .sizes import PIECE_WORDS, RECORD_WORDS


def _answer(overlay: Overlay, name: str, model: Any, records: Any) -> Answer:
    call = partial(overlay.forest.load(model).predict, records)
    return Answer(name, call, model.predict(records))


def _each_form(overlay: Overlay, rng: np.random.Generator, rows: int) -> Iterator[Answer]:
    kinds = {
        "two classes, in narrow columns": models.noisy(rng, 60, 9, 2, n_estimators=4),
        "mixed leaves of five classes": models.noisy(rng, 400, 3, 5, n_estimators=9, max_depth=7),
        "a tree in several pieces": models.noisy(rng, 3000, 4, 3, n_estimators=1),
        "complete trees": models.complete(rng, 3, 12),
    }
    for name, model in kinds.items():
        yield _answer(overlay, name, model, models.records(rng, rows, model.n_features_in_))


def _refusals(overlay: Overlay) -> None:
    buffer = overlay.runner.device_buffer(8 * RECORD_WORDS * overlay.parameters["forest_lanes"])
    sound = dict.fromkeys(("records", "model", "votes"), buffer.address)
    sound |= dict.fromkeys(("model_lines", "slots", "column_words", "vote_words"), 1)
    sound |= dict.fromkeys(("narrow", "column_mask", "class_mask"), 0)
    for header, changes in (
        (0, {"slots": 0}),
        (0, {"slots": 5, "vote_words": RECORD_WORDS // 4 - 1}),
        (PIECE_WORDS + 1, {"model_lines": PIECE_WORDS}),
        (2, {}),  # the model ends within this piece
    ):
        buffer.write(header.to_bytes(8, "little"))
        expect_fault(overlay, Score(**sound | changes), "bad_command")
    expect_fault(overlay, Score(**sound | {"model": 0}), "bus_read")


def _exercise(overlay: Overlay, rng: np.random.Generator, full: bool) -> None:
    _refusals(overlay)
    for answer in _each_form(overlay, rng, 700 if full else 70):
        expect_equal(answer.name, answer.call(), answer.expected)
    overlay.wipe()


def _trial(overlay: Overlay, dice: Dice) -> Answer:
    features, classes, trees = dice.size(1, 80), dice.size(2, 20), dice.size(1, 12)
    settings = {"n_estimators": trees, "max_depth": dice.pick((None, 1, 4, 10))}
    model = models.noisy(dice.public, dice.size(40, 1500), features, classes, **settings)
    records = models.records(dice.public, dice.size(1, 2000), features)
    name = f"{len(records)} records, {features} features, {classes} classes, {trees} trees"
    return _answer(overlay, name, model, records)


CHECKS = Checks(
    answers=lambda overlay: _each_form(overlay, np.random.default_rng(0), 200),
    exercise=_exercise,
    trials=(_trial,),
)
