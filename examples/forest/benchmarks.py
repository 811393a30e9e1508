"""Nodes a cycle, and whole calls against scikit-learn and ONNX Runtime."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_digits, make_classification
from sklearn.ensemble import RandomForestClassifier

import fulgurite
from fulgurite.overlay import Overlay
from fulgurite.tax.curve import Calls
from fulgurite.tax.rivalry import is_installed, require_agreement
from fulgurite.verify import Benchmarks, Measurement, Rivalry

from . import models

_FOLDER = str(Path(__file__).parent)
_TREES, _DEPTH, _RECORDS = 128, 10, 1000
_FEATURES = 28  # as the HIGGS data has
_SAMPLES, _MOST_RECORDS = 10_000, 16_384

Workload = tuple[Any, Any]  # a model, and records


def _fitted(samples: Any, labels: Any) -> RandomForestClassifier:
    return RandomForestClassifier(_TREES, max_depth=_DEPTH, random_state=0).fit(samples, labels)


@cache
def _trained() -> Workload:
    samples, labels = make_classification(
        _SAMPLES + _MOST_RECORDS, _FEATURES, n_informative=20, flip_y=0.1, random_state=0
    )
    return _fitted(samples[:_SAMPLES], labels[:_SAMPLES]), samples[_SAMPLES:].astype(np.float32)


def _digits() -> Workload:
    samples, labels = load_digits(return_X_y=True)
    return _fitted(samples, labels), samples


def _complete() -> Workload:
    rng = np.random.default_rng(0)
    return models.complete(rng, _TREES, _FEATURES), rng.normal(size=(_RECORDS, _FEATURES))


_WORKLOADS: dict[str, Callable[[], Workload]] = {
    "trained on 10,000 samples of 28 features and 2 classes": _trained,
    "trained on scikit-learn's digits, of 64 features and 10 classes": _digits,
    "complete, of 28 features and 2 classes": _complete,
}


def _rate(overlay: Overlay, name: str, workload: Callable[[], Workload]) -> list[Measurement]:
    """Counts the branches that scikit-learn itself visits: no leaf, and no padding."""
    model, records = workload()
    forest, records = overlay.forest.load(model), records[:_RECORDS]
    same = np.array_equal(forest.predict(records), model.predict(records))
    require_agreement(same, "scikit-learn")
    nodes = model.decision_path(records)[0].nnz - _TREES * _RECORDS
    leaves = np.mean([tree.get_n_leaves() for tree in model.estimators_])
    work = (
        f"{_RECORDS:,} records, {_TREES} trees of depth {_DEPTH}, {name}; "
        f"leaves a tree: {leaves:,.0f}; close calls: {forest.close_calls}"
    )
    cycles, place = overlay.last_run.cycles, (overlay.name, overlay.board)
    return [Measurement(work, *place, nodes / cycles, "nodes a cycle", cycles, at_least=16)]


def _measure() -> list[Measurement]:
    overlay = fulgurite.load(_FOLDER, "pynq-z2", "native")
    return [row for each in _WORKLOADS.items() for row in _rate(overlay, *each)]


def _against_sklearn(overlay: Overlay, size: int) -> Calls:
    model, records = _trained()
    ours = partial(overlay.forest.load(model).predict, records[:size])
    require_agreement(np.array_equal(ours(), model.predict(records[:size])), "scikit-learn")
    return ours, partial(model.predict, records[:size])


@cache
def _session() -> Any:
    import onnxruntime
    from skl2onnx import to_onnx

    model, records = _trained()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    exported = to_onnx(model, records[:1], options={"zipmap": False})
    return onnxruntime.InferenceSession(exported.SerializeToString(), options)


def _against_onnx_runtime(overlay: Overlay, size: int) -> Calls:
    ours, _ = _against_sklearn(overlay, size)
    if not is_installed("onnxruntime", "skl2onnx"):
        return ours, None
    return ours, partial(_session().run, ["label"], {"X": _trained()[1][:size]})


def _rivalry(software: str, prepare: Callable[[Overlay, int], Calls]) -> Rivalry:
    title = f"{_TREES} trees of depth {_DEPTH} against {software}"
    sizes, allowed = (1, 16, 128, 1024, 3840), range(1, _MOST_RECORDS + 1)
    return Rivalry(title, _FOLDER, software, "records", sizes, allowed, prepare)


BENCHMARKS = Benchmarks(
    measure=_measure,
    rivalries={
        "forest-onnx": _rivalry("ONNX Runtime", _against_onnx_runtime),
        "forest-sklearn": _rivalry("scikit-learn", _against_sklearn),
    },
)
