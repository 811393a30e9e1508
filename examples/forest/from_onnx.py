"""Reads an ONNX model whose label comes from a TreeEnsembleClassifier."""

import os
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from .sizes import MOST_CLASSES
from .trees import Indices, Trees, rounded_down

_OPERATOR = "TreeEnsembleClassifier"
_HARMLESS = {"Cast", "Identity", "ZipMap"}  # what skl2onnx puts behind it
_MODES = (b"LEAF", b"BRANCH_LEQ", b"BRANCH_LT", b"BRANCH_GTE", b"BRANCH_GT")
_LARGEST_DENOMINATOR = 2048  # up to which no two fractions round to the same float32

Attributes = dict[str, NDArray[Any]]


def _parsed(source: onnx.ModelProto | bytes | str | os.PathLike[str]) -> onnx.ModelProto:
    if isinstance(source, onnx.ModelProto):
        return source
    data = source if isinstance(source, bytes) else Path(source).expanduser().read_bytes()
    try:
        return onnx.load_model_from_string(data)
    except DecodeError:
        name = "the data" if isinstance(source, bytes) else source
        raise ValueError(f"{name} is not an ONNX model, or is cut short") from None


def _ensemble(graph: onnx.GraphProto) -> tuple[Attributes, int]:
    """Its attributes, and how many features it takes."""
    nodes = [node for node in graph.node if node.op_type not in _HARMLESS]
    if [node.op_type for node in nodes] != [_OPERATOR]:
        found = ", ".join(dict.fromkeys(node.op_type for node in nodes)) or "no operator"
        raise ValueError(f"the model must be one {_OPERATOR}, but it has {found}")
    given = [each.type.tensor_type for each in graph.input if [each.name] == nodes[0].input]
    if not given or given[0].elem_type != onnx.TensorProto.FLOAT:
        raise ValueError(f"the {_OPERATOR} must take the model's input, as float32")
    if len(shape := given[0].shape.dim) != 2 or shape[1].dim_value < 1:
        raise ValueError("the model's input must have rows of a fixed number of features")

    attributes = {}
    for attribute in nodes[0].attribute:
        value = onnx.helper.get_attribute_value(attribute)
        value = onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value
        attributes[attribute.name.removesuffix("_as_tensor")] = np.ravel(value)
    transformed = np.any(attributes.get("post_transform", b"NONE") != b"NONE")
    if transformed or np.any(attributes.get("base_values", 0)):
        raise ValueError("the model has a post_transform or base_values, so it is no random forest")
    return attributes, shape[1].dim_value


def _columns(attributes: Attributes, prefix: str, *names: str) -> list[NDArray[Any]]:
    columns = [attributes.get(f"{prefix}_{name}", np.empty(0)) for name in names]
    for name, column in zip(names, columns, strict=True):
        if not len(column) or len(column) != len(columns[0]):
            raise ValueError(f"{prefix}_{name} is missing, or differs in length from the others")
    return columns


def _classes(attributes: Attributes) -> NDArray[Any]:
    texts = [label.decode() for label in attributes.get("classlabels_strings", ())]
    classes = np.array(texts) if texts else attributes.get("classlabels_int64s", np.empty(0))
    if not 1 <= len(classes) <= MOST_CLASSES:
        raise ValueError(f"a forest must have 1 to {MOST_CLASSES} classes, not {len(classes):,}")
    return classes


def _share(weight: float, trees: int) -> Fraction:
    """The file has a leaf's share over the number of trees, as a float32, which can break a tie.

    If a ratio of small counts rounds to that, it is the share that scikit-learn had.
    """
    share = Fraction(weight) * trees
    ratio = share.limit_denominator(_LARGEST_DENOMINATOR)
    return ratio if float(np.float32(ratio / trees)) == weight else share


def _shares(attributes: Attributes, leaves: Indices, shape: tuple[int, int], trees: int) -> Any:
    voted, weights = _columns(attributes, "class", "ids", "weights")
    if len(voted) != len(leaves) or np.any((voted < 0) | (voted >= shape[1])):
        raise ValueError("class_ids must name one of the model's classes for each weight")
    if not np.all(np.isfinite(weights) & (weights >= 0)):
        raise ValueError("a leaf has a negative, infinite or NaN weight, so it is no random forest")
    distinct, which = np.unique(weights, return_inverse=True)
    exact = [_share(float(weight), trees) for weight in distinct]
    shares = np.zeros(shape)
    if shape[1] == 2 and len(set(voted)) == 1:  # the weights are the second class's, by any id
        if len(set(leaves)) < len(leaves) or exact[-1] > 1:
            raise ValueError("the leaves of two classes must each have one share of a tree's vote")
        shares[:, 0] = 1
        shares[leaves] = np.array([(1 - share, share) for share in exact], float)[which]
    else:
        np.add.at(shares, (leaves, voted), np.array(exact, float)[which])
    return shares


def read(source: onnx.ModelProto | bytes | str | os.PathLike[str]) -> Trees:
    attributes, features = _ensemble(_parsed(source).graph)
    names = "treeids", "nodeids", "modes", "featureids", "values", "truenodeids", "falsenodeids"
    tree, node, mode, feature, value, if_true, if_false = _columns(attributes, "nodes", *names)
    if unknown := set(mode) - set(_MODES):
        raise ValueError(f"a node has the mode {min(unknown).decode()}; it must compare by size")
    index = {key: at for at, key in enumerate(zip(tree.tolist(), node.tolist(), strict=True))}
    if len(index) < len(tree):
        raise ValueError("two nodes of a tree have the same id")

    def find(trees: NDArray[Any], nodes: NDArray[Any]) -> Indices:
        try:
            return np.array([index[key] for key in zip(trees, nodes, strict=True)], np.intp)
        except KeyError as key:
            raise ValueError("tree {} has no node {}".format(*key.args[0])) from None

    is_leaf, swapped = mode == b"LEAF", np.isin(mode, (b"BRANCH_GTE", b"BRANCH_GT"))
    left = find(tree, np.where(is_leaf, node, np.where(swapped, if_false, if_true)))
    right = find(tree, np.where(is_leaf, node, np.where(swapped, if_true, if_false)))
    roots = np.setdiff1d(np.arange(len(tree)), [left[~is_leaf], right[~is_leaf]])
    own_child = (left == np.arange(len(tree))) & ~is_leaf
    if sorted(tree[roots]) != sorted(set(tree)) or own_child.any():
        raise ValueError("the nodes are not trees: each must have one root, and no circle")

    strict = np.isin(mode, (b"BRANCH_LT", b"BRANCH_GTE"))
    value = value.astype(np.float64)
    tracks_true = np.zeros(len(tree), bool)
    if len(attributes.get("nodes_missing_value_tracks_true", ())):
        tracks_true = _columns(attributes, "nodes", "treeids", "missing_value_tracks_true")[1] != 0
    classes = _classes(attributes)
    leaves = find(*_columns(attributes, "class", "treeids", "nodeids"))
    shares = _shares(attributes, leaves, (len(tree), len(classes)), len(roots))
    return Trees(
        roots=roots,
        left=left,
        right=right,
        feature=np.where(is_leaf, 0, feature).astype(np.intp),
        threshold=rounded_down(np.where(strict, np.nextafter(value, -np.inf), value)),
        missing_goes_left=tracks_true != swapped,
        shares=np.where(is_leaf[:, None], shares, 0),
        classes=classes,
        features=features,
    )
