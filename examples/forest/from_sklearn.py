"""Reads a fitted classifier of scikit-learn's."""

from typing import Any

import numpy as np

from .trees import Trees, rounded_down

_KINDS = ("RandomForestClassifier", "ExtraTreesClassifier", "DecisionTreeClassifier")


def is_classifier(model: object) -> bool:
    """By name, so that a user of ONNX needs no scikit-learn."""
    bases = (kind for kind in type(model).__mro__ if kind.__module__.startswith("sklearn."))
    return any(kind.__name__ in _KINDS for kind in bases)


def read(model: Any) -> Trees:
    if not hasattr(model, "classes_"):
        raise ValueError(f"this {type(model).__name__} is not fitted")
    if model.n_outputs_ != 1:
        raise ValueError(f"the model must have one output, not {model.n_outputs_}")
    trees = [each.tree_ for each in getattr(model, "estimators_", [model])]
    counts = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *counts[:-1]], dtype=np.intp)

    def joined(name: str) -> Any:
        return np.concatenate([getattr(tree, name) for tree in trees])

    is_leaf, root = joined("children_left") < 0, np.repeat(roots, counts)
    itself = np.arange(len(root))
    shares = joined("value")[:, 0]
    sums = shares.sum(axis=1, keepdims=True)
    if not np.allclose(sums[is_leaf], 1):  # before version 1.4, leaves hold counts
        shares = shares / np.where(sums == 0, 1, sums)
    takes_missing = hasattr(trees[0], "missing_go_to_left")  # from version 1.3
    return Trees(
        roots=roots,
        left=np.where(is_leaf, itself, root + joined("children_left")),
        right=np.where(is_leaf, itself, root + joined("children_right")),
        feature=np.where(is_leaf, 0, joined("feature")),
        threshold=rounded_down(joined("threshold")),
        missing_goes_left=joined("missing_go_to_left") != 0 if takes_missing else is_leaf,
        shares=np.where(is_leaf[:, None], shares, 0),
        classes=np.array(model.classes_),
        features=model.n_features_in_,
        feature_names=tuple(getattr(model, "feature_names_in_", ())),
        takes_missing=takes_missing,
    )
