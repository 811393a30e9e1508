"""The forest engine's classes against scikit-learn's and ONNX Runtime's."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
import scipy.sparse
from skl2onnx import to_onnx
from sklearn.datasets import load_iris
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from fulgurite._util.paths import ROOT  # noqa: PLC2701
from fulgurite.design.overlays import configure
from fulgurite.verify import Dice
from fulgurite.verify.checks import checks_of
from fulgurite.verify.expect import expect_fault, run_list

pytestmark = pytest.mark.slow

FOLDER = ROOT / "examples" / "forest"
IRIS = load_iris(return_X_y=True)


@pytest.fixture
def ol(overlay):
    return overlay(str(FOLDER))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def agreeing(ol, model, records, source=None):
    forest = ol.forest.load(model if source is None else source)
    np.testing.assert_array_equal(forest.predict(records), model.predict(records))
    return forest


def exported(model, **options):
    return to_onnx(model, np.zeros((1, model.n_features_in_), np.float32), **options)


def with_attributes(model, **changes):
    """Each change is a function of the attribute's old value."""
    node = next(node for node in model.graph.node if node.op_type.startswith("Tree"))
    old = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    new = old | {name: change(old.get(name)) for name, change in changes.items()}
    del node.attribute[:]
    node.attribute.extend(onnx.helper.make_attribute(*item) for item in new.items())
    return model


def near_ties(model, records):
    second, first = np.sort(model.predict_proba(records))[:, -2:].T
    return np.count_nonzero(first - second < 1e-12)


def test_known_answers_faults_and_random_calls(ol, rng, effort):
    checks = checks_of(ol.design)["forest"]
    checks.exercise(ol, rng, False)
    for seed in range(12 * effort):
        answer = checks.trials[0](ol, Dice(seed))
        assert answer.accepts(answer.call()), answer.name


def test_every_measured_forest_reaches_16_nodes_a_cycle():
    """test_examples.py counts these rows again."""
    rows = json.loads((FOLDER / "figures.json").read_text(encoding="utf-8"))["speed"]["rows"]
    assert len(rows) == 3 and min(row["value"] for row in rows) >= 16


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(10, random_state=0, class_weight="balanced", max_depth=3),
        ExtraTreesClassifier(10, random_state=0),
        DecisionTreeClassifier(random_state=0),
        RandomForestClassifier(3, random_state=0, min_samples_split=1000),  # only leaves
    ],
)
@pytest.mark.parametrize("labels", [["b", "c", "a"], [7, -3, 7], [True, False, False], [4, 4, 4]])
def test_each_kind_of_model_and_label(ol, rng, model, labels):
    model.fit(IRIS[0], np.array(labels)[IRIS[1]])
    forest = agreeing(ol, model, rng.uniform(0, 8, (100, 4)))
    assert forest.predict(IRIS[0]).dtype == model.classes_.dtype


@pytest.mark.parametrize("classes", [2, 3])
def test_a_tie_of_whole_votes_goes_to_the_first_class_on_chip(ol, rng, classes):
    samples, records = rng.normal(size=(2, 300, 3))
    model = RandomForestClassifier(10, random_state=0)
    model.fit(samples, rng.integers(classes, size=300))
    assert near_ties(model, records) > 20
    assert agreeing(ol, model, records).close_calls == 0
    assert agreeing(ol, model, records, exported(model)).close_calls == 0


@pytest.mark.parametrize("classes", [2, 3])
def test_a_tie_of_fractions_falls_as_float64_rounds_it(ol, rng, classes):
    samples, records = rng.normal(size=(300, 3)), rng.normal(size=(3000, 3))
    model = RandomForestClassifier(6, min_samples_leaf=3, bootstrap=False, random_state=0)
    model.fit(samples, rng.integers(classes, size=300))
    shares = model.predict_proba(records)
    assert np.any(shares.argmax(axis=1) != shares.round(12).argmax(axis=1)), (
        "none falls by rounding"
    )
    for source in model, exported(model):
        close_calls = agreeing(ol, model, records, source).close_calls
        assert near_ties(model, records) <= close_calls < 0.1 * len(records)


@pytest.mark.parametrize("scale", [1e-4, 1, 1e30])
def test_values_at_and_beside_each_threshold(ol, rng, scale):
    samples = scale * rng.normal(size=(400, 1))
    model = DecisionTreeClassifier().fit(samples, samples[:, 0].argsort().argsort() % 2)
    at = model.tree_.threshold[model.tree_.children_left >= 0]
    assert np.any(at != at.astype(np.float32))
    values = [0.0, -0.0, 1e-45, -1e-45, 3.4e38, -3.4e38]
    for exact in at, at.astype(np.float32):
        values += [*exact, *np.nextafter(exact, np.inf), *np.nextafter(exact, -np.inf)]
    for source in model, exported(model):
        agreeing(ol, model, np.array(values)[:, None], source)


def test_integers_are_cast_to_float32_first(ol):
    samples = (2**24 + np.arange(0, 200, 2))[:, None]
    model = DecisionTreeClassifier().fit(samples, np.arange(100) % 3)
    agreeing(ol, model, 2**24 + np.arange(200)[:, None])


@pytest.mark.parametrize("rows", [40, 900], ids=["narrow", "wide"])
@pytest.mark.parametrize("seen", [False, True])
def test_missing_values(ol, rng, rows, seen):
    samples, records = rng.normal(size=(2, rows, 3))
    labels = rng.integers(2, size=rows)
    records[rng.random(records.shape) < 0.3] = np.nan
    if seen:  # being missing then tells the class, and some thresholds are infinite
        samples[(labels == 1) & (rng.random(rows) < 0.6), 0] = np.nan
    model = RandomForestClassifier(5, random_state=0).fit(samples, labels)
    assert seen == any(np.isinf(tree.tree_.threshold).any() for tree in model.estimators_)
    agreeing(ol, model, records)


@pytest.mark.parametrize("count", [0, 1, 29, 30, 31, 1500])
def test_any_number_of_records(ol, rng, count):
    samples = rng.normal(size=(200, 400))
    model = ExtraTreesClassifier(8, random_state=0).fit(samples, rng.integers(3, size=200))
    records = rng.normal(size=(1500, 400))
    got = ol.forest.load(model).predict(records[:count])
    np.testing.assert_array_equal(got, model.predict(records)[:count])
    assert (ol.last_run.doorbells > 2) == (count == 1500)


def test_more_features_than_a_branch_can_name(ol, rng):
    samples = rng.normal(size=(300, 3000))
    model = ExtraTreesClassifier(10, max_features=1, random_state=0)
    model.fit(samples, rng.integers(2, size=300))
    assert np.count_nonzero(model.feature_importances_) > 1024
    agreeing(ol, model, rng.normal(size=(40, 3000)))


def test_more_thresholds_than_a_branch_can_name(ol, rng):
    samples = rng.normal(size=(8000, 1))
    model = ExtraTreesClassifier(6, random_state=0).fit(samples, rng.integers(2, size=8000))
    assert len({value for tree in model.estimators_ for value in tree.tree_.threshold}) > 1 << 15
    agreeing(ol, model, rng.normal(size=(60, 1)))
    assert ol.last_run.doorbells == 2


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_the_deepest_tree_and_the_most_classes(ol, rng):
    def chain(depth):
        samples = np.arange(depth + 1.0)[:, None]
        model = DecisionTreeClassifier().fit(samples, np.arange(depth + 1) % 2)
        assert model.get_depth() == depth
        return model, samples

    def many(classes):
        model = RandomForestClassifier(3, max_depth=4, random_state=0)
        return model.fit(rng.normal(size=(3000, 2)), np.arange(3000) % classes)

    agreeing(ol, *chain(512))
    agreeing(ol, many(128), rng.normal(size=(60, 2)))
    with pytest.raises(ValueError, match="deeper than 512"):
        ol.forest.load(chain(513)[0])
    with pytest.raises(ValueError, match="1 to 128 classes, not 129"):
        ol.forest.load(many(129))


def test_two_models_take_turns_and_outlive_a_wipe(ol):
    models = [DecisionTreeClassifier(max_depth=depth).fit(*IRIS) for depth in (1, 5)]
    forests = [*map(ol.forest.load, models)]
    for model, forest in 2 * [*zip(models, forests, strict=True)]:
        np.testing.assert_array_equal(forest.predict(IRIS[0]), model.predict(IRIS[0]))
        ol.wipe()


def test_onnx_from_a_file_or_bytes_with_text_labels(ol, tmp_path):
    labels = np.array(["Zürich", "b", "a"])[IRIS[1]]
    model = RandomForestClassifier(5, random_state=0).fit(IRIS[0], labels)
    data, path = exported(model).SerializeToString(), tmp_path / "Forest.ONNX"
    path.write_bytes(data)
    for source in data, path, str(path):
        agreeing(ol, model, IRIS[0], source)
    with pytest.raises(ValueError, match="not an ONNX model, or is cut short"):
        ol.forest.load(data[: len(data) // 2])


@pytest.mark.parametrize("mode", [b"BRANCH_LEQ", b"BRANCH_LT", b"BRANCH_GTE", b"BRANCH_GT"])
def test_each_onnx_comparison_equals_onnx_runtime(ol, rng, mode):
    samples = 2.0 * rng.integers(-3, 4, (300, 3))
    tree = DecisionTreeClassifier(random_state=0).fit(samples, samples.sum(axis=1) % 3)
    model = with_attributes(
        exported(tree, options={"zipmap": False}),
        nodes_modes=lambda modes: [old if old == b"LEAF" else mode for old in modes],
        nodes_missing_value_tracks_true=lambda old: rng.integers(2, size=len(old)).tolist(),
    )
    records = rng.choice([*range(-7, 8), np.nan], (500, 3)).astype(np.float32)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    (expected,) = session.run(["label"], {"X": records})
    np.testing.assert_array_equal(ol.forest.load(model).predict(records), expected)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("nodes_modes", b"BRANCH_EQ", "mode BRANCH_EQ"),
        ("nodes_truenodeids", 0, "not trees"),
        ("nodes_truenodeids", 999, "tree 0 has no node 999"),
        ("nodes_nodeids", 1, "same id"),
        ("nodes_featureids", 4, "feature outside the model's 4"),
        ("nodes_values", float("nan"), "threshold is NaN"),
        ("class_ids", 3, "one of the model's classes"),
        ("class_weights", -1.0, "negative"),
    ],
)
def test_a_damaged_onnx_model_is_refused(ol, name, value, cause):
    model = exported(DecisionTreeClassifier(random_state=0).fit(*IRIS))
    with pytest.raises(ValueError, match=cause):
        ol.forest.load(with_attributes(model, **{name: lambda old: [value, *old[1:]]}))


def test_other_models_are_refused(ol):
    scaled = make_pipeline(StandardScaler(), DecisionTreeClassifier()).fit(*IRIS)
    regressor = RandomForestRegressor(2).fit(*IRIS)
    two_outputs = DecisionTreeClassifier().fit(IRIS[0], np.c_[IRIS[1], IRIS[1]])
    for model, error, cause in (
        (regressor, TypeError, "not RandomForestRegressor"),
        (scaled, TypeError, "not Pipeline"),
        (RandomForestClassifier(), ValueError, "not fitted"),
        (two_outputs, ValueError, "one output"),
        (exported(regressor), ValueError, "has TreeEnsembleRegressor"),
        (exported(scaled), ValueError, "has Scaler"),
        (exported(GradientBoostingClassifier(n_estimators=2).fit(*IRIS)), ValueError, "no random"),
        (b"", ValueError, "no operator"),
    ):
        with pytest.raises(error, match=cause):
            ol.forest.load(model)


def test_bad_records_are_refused(ol):
    class Frame(list):
        columns = "abdc"

    model = DecisionTreeClassifier().fit(*IRIS)
    model.feature_names_in_ = np.array([*"abcd"], object)
    forest = ol.forest.load(model)
    for records, error, cause in (
        ([1, 2, 3, 4], ValueError, r"shape \(n, 4\), not \(4,\)"),
        ([[1, 2, 3]], ValueError, r"not \(1, 3\)"),
        ([[1, 2, 3, np.inf]], ValueError, "infinite"),
        ([[1, 2, 3, 1e39]], ValueError, "too large for float32"),
        ([[1, 2, 3, 1j]], TypeError, "real numbers"),
        (scipy.sparse.eye(4), TypeError, "dense"),
        (Frame([[1, 2, 3, 4]]), ValueError, "feature names"),
    ):
        with pytest.raises(error, match=cause):
            forest.predict(records)


@pytest.mark.parametrize("lanes", [0, 3, 66])
def test_a_size_that_cannot_be_built_is_refused(lanes):
    with pytest.raises(ValueError, match="even number from 2 to 64"):
        configure(FOLDER, forest_lanes=lanes)


def raw_score(ol, buffer, piece):
    """One record of zeros in each lane. `piece` is a header and one word."""
    buffer.write(np.array(piece, "<u8").tobytes(), 512)
    places = {"records": 0, "model": 512, "votes": 1024}
    return ol.design.declarations["forest"].commands[0](
        **{name: buffer.address + offset for name, offset in places.items()},
        **dict.fromkeys(("model_lines", "slots", "column_words", "vote_words"), 1),
        **{"narrow": 0, "column_mask": 31, "class_mask": 0},
    )


def test_a_wipe_leaves_no_record_for_a_later_tree_to_probe(ol, rng):
    model = DecisionTreeClassifier().fit(rng.normal(size=(900, 40)), rng.integers(2, size=900))
    buffer = ol.runner.device_buffer(2048)
    both_leaves, beyond_the_record = 3 << 30, 9
    piece = [2 << 16 | 1, 1 << 48 | both_leaves | beyond_the_record]  # a vote unless it is zero

    def votes():
        commands = ol.runner.command_list()
        commands.add(raw_score(ol, buffer, piece))
        run_list(ol, commands)
        return any(buffer.read(240, 1024))

    ol.forest.load(model).predict(np.full((30, 40), 9))
    assert votes()
    ol.wipe()
    assert not votes()


def test_a_piece_that_runs_in_a_circle_is_stopped(ol):
    ol.wipe()  # so every later branch leads on to the next, and the last to the first
    buffer = ol.runner.device_buffer(2048)
    expect_fault(ol, raw_score(ol, buffer, [1, 0]), "bad_command")
