import copy
import json
import os
import pickle

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import SAMPLES, deep_tree, table
from support.strategies import fitted, rows_for

import purtree as pt
from purtree import examples, export


def test_records_and_arrays_cannot_be_changed():
    data = examples.weather()
    tree = pt.id3(data)
    for record, name in [
        (tree, "root"),
        (tree.root, "children"),
        (tree.root.test, "feature"),
        (data, "y"),
    ]:
        with pytest.raises(attrs.exceptions.FrozenInstanceError):
            setattr(record, name, None)
    for array in (data.values, data.y, data.weights, pickle.loads(pickle.dumps(data)).y):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    answers = pt.predict(tree, {"Outlook": "overcast", "Windy": True, "Humidity": "High"})
    answers[0] = "changed"
    assert "changed" not in pt.predict(tree, data)


def test_a_dataset_does_not_share_or_lock_its_source():
    x, y = np.array([1.0, 2.0]), np.array([3.0, 4.0])
    data = pt.dataset({"x": x, "y": y}, "y", task="regression")
    x[0] = y[0] = 9
    assert (data.column("x"), data.column("y")) == ([1, 2], [3, 4])


@pytest.mark.parametrize("depth", [1199, 5000])
def test_deep_trees(depth, tmp_path):
    tree = deep_tree(depth)
    assert (tree.depth, tree.n_leaves) == (depth, depth + 1)
    pt.save(tree, tmp_path / "deep.json")
    for twin in (
        pickle.loads(pickle.dumps(tree)),
        copy.deepcopy(tree),
        pt.load(tmp_path / "deep.json"),
    ):
        assert twin == tree and hash(twin) == hash(tree)
    assert tree != deep_tree(1198) and tree.root != tree.root.children[1]
    assert len(repr(tree)) < 200 > len(repr(tree.root))
    rows = {"x": list(range(depth + 1))}
    for model in (tree, pt.to_rules(tree)):
        assert pt.predict(model, rows).tolist() == [x % 2 for x in rows["x"]]
    assert pt.predict(tree, {"x": [depth]}, missing="blend") == [depth % 2]
    assert export.to_text(tree).count("THEN") == depth + 1
    assert pt.fold(lambda node, below: 1 + max(below, default=-1), tree.root) == depth


def test_from_counts_and_paths():
    tree = pt.from_counts([(6, 3), [(3, 2), (0, 2)]], classes=["yes", "no"])
    assert [list(path) for path in tree.paths()] == [[], [0], [1], [1, 0], [1, 1]]
    assert (tree.at([1]).stats, tree.prediction([1]), tree.prediction()) == ((3, 4), "no", "yes")
    with pytest.raises(pt.PurtreeError, match=r"path 0\.1 does not exist: the node at 0 is a leaf"):
        tree.at([0, 1])


@pytest.mark.parametrize(
    "shape", [[], [(1, 2)], [(1, 2), (1, 2, 3)], (0, 0), (1, -1), "ab", {"x": 1}]
)
def test_bad_counts(shape):
    with pytest.raises(pt.PurtreeError):
        pt.from_counts(shape)


def test_columns_are_matched_by_name():
    tree = pt.cart(table(a=[0, 1], b=[5, 5], y=["p", "q"]))
    assert list(pt.predict(tree, {"b": [0, 0], "a": [1, 0], "extra": [[], []]})) == ["q", "p"]
    for rows in ({"b": [1]}, {"b": 1}):
        with pytest.raises(pt.PurtreeError, match="no column 'a'"):
            pt.predict(tree, rows)
    with pytest.raises(pt.PurtreeError, match="'a' holds numbers, but got 'one'"):
        pt.predict(tree, {"a": "one"})
    assert len(pt.predict(tree, [])) == 0


def test_an_unseen_category_counts_as_missing():
    tree = pt.id3(table(x=["red", "green", "red"], y=list("aba")))
    assert list(pt.predict(tree, {"x": ["blue", None, "green"]})) == ["a", "a", "b"]


def meets(condition, feature, value):
    """A plain reading of a condition record."""
    if value is None or (feature.is_discrete and value not in feature.categories):
        return condition.missing
    if isinstance(condition, pt.Interval):
        x, low, high = feature.encode(value), condition.low, condition.high
        return (
            low < x < high
            or (x == low and condition.low_closed)
            or (x == high and condition.high_closed)
        )
    return isinstance(condition, pt.OneOf) and value in condition.values


@given(fitted(), st.data())
def test_every_row_matches_one_rule_with_the_trees_answer(pair, draw):
    tree, _ = pair
    rules, rows = pt.to_rules(tree), draw.draw(rows_for(tree))
    answers = pt.predict(tree, rows)
    assert list(pt.predict(rules, rows)) == list(answers)
    for row, answer in zip(rows, answers, strict=True):
        [rule] = [
            r
            for r in rules
            if all(meets(c, tree.schema.feature(c.feature), row[c.feature]) for c in r.conditions)
        ]
        assert rule.conclusion == answer == pt.predict(tree, row)[0]
        assert len({c.feature for c in rule.conditions}) == len(rule.conditions)
    assert sum(rule.support for rule in rules) == approx(tree.root.weight)
    if tree.classes:
        assert pt.predict_proba(rules, rows) == approx(pt.predict_proba(tree, rows))
        assert pt.predict_proba(tree, rows, missing="blend").sum(axis=1) == approx(1)


def test_format_version_1_opens():
    tree = pt.load(SAMPLES / "model-v1.json")
    assert (tree.n_leaves, dict(tree.costs), tree.class_weight) == (3, {("yes", "no"): 2}, (1, 1.5))
    rows = {"Income": [84, 85, 90, None], "Status": ["Single", "Single", "Married", "Widowed"]}
    assert list(pt.predict(tree, rows)) == ["no", "yes", "no", "yes"]
    regression = pt.load(SAMPLES / "regression-v1.json")
    rows = {"day": ["2024-03-01", "2024-03-02", None]}
    assert list(pt.predict(regression, rows)) == [1.5, 12.0, 1.5]


def test_format_version_2_opens(saved):
    rows = saved('income,start\n"$1,500",8:30\n"$1,500",8:31\n999,9:00\n')
    assert list(pt.predict(pt.load(SAMPLES / "model-v2.json"), rows)) == ["no", "yes", "no"]


def test_format_version_3_opens():
    tree = pt.load(SAMPLES / "model-v3.json")
    rows = {"x": [1, 2, None], "y": list("aab"), "w": [3, 1, 1]}
    found = pt.evaluation.drift(tree, rows)
    assert [s.rows for s in found.segments] == [3, 2]
    assert (found.columns[0].missing_then, found.columns[0].missing_now) == (0, 0.2)
    assert found.segments[0].high == pytest.approx(0.6994, abs=1e-4)  # Wilson's, for 1 of 4.


def test_a_policy_of_format_version_3_opens():
    tree = pt.load(SAMPLES / "policy-v3.json")
    rows = {"debt": [30, 50, None]}
    assert tree.actions == ("approve", "decline", "refer")
    assert list(pt.predict(tree, rows)) == ["approve", "decline", "refer"]
    assert pt.predict_proba(tree, rows)[:, 0].tolist() == [0.05, 0.5, 0.8]
    assert [rule.name for rule in pt.to_rules(tree)] == [None, "R01", "R02"]
    assert tree.root.n_missing == 10


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 5', "format version 5"),
        ('"purtree.tree"', '"other"', "not a model file"),
        ('"children": [1, 2]', '"children": [0, 2]', "node 0"),
        ('"counts": [4, 0]', '"counts": [40, 0]', "do not add up"),
        ('"counts": [4, 0]', '"counts": [4, NaN]', "finite"),
        ('"feature": "Income"', '"feature": "Wage"', "'Wage', which is no feature"),
        ('["Married"]', '["Wed"]', "'Wed' is no category"),
        ('"missing": 1', '"missing": 7', "missing must be a branch"),
        ('"nodes": [', '"nodes": [[', "damaged"),
    ],
)
def test_damaged_files_name_the_fault(old, new, words, tmp_path):
    text = (SAMPLES / "model-v1.json").read_text()
    assert old in text
    (tmp_path / "bad.json").write_text(text.replace(old, new))
    with pytest.raises(pt.PurtreeError, match=words):
        pt.load(tmp_path / "bad.json")


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 4)
    | st.floats()
    | st.just(10**400)
    | st.sampled_from(["", "yes", "date", "left"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "mean", "label"]), inner)
    ),
    max_leaves=4,
)


@pytest.mark.parametrize(
    "sample", ["model-v1.json", "regression-v1.json", "model-v3.json", "policy-v3.json"]
)
@given(st.data())
def test_fuzzed_files_load_whole_or_are_refused(tmp_path_factory, sample, draw):
    path = tmp_path_factory.getbasetemp() / "fuzzed.json"
    for _ in range(8):
        document = json.loads((SAMPLES / sample).read_text())
        slots = list(pt.walk((None, None, document), slots_in))[1:]
        parent, key, _ = draw.draw(st.sampled_from(slots))
        if draw.draw(st.integers(0, 3)):
            parent[key] = draw.draw(JSON)
        else:
            del parent[key]
        path.write_text(json.dumps(document))
        try:
            tree = pt.load(path)
        except pt.PurtreeError:
            continue
        row = dict.fromkeys(tree.schema.positions)
        assert pt.predict(tree, [row, row])[0] == pt.why(tree, row).conclusion
        assert export.to_text(tree)
        pt.save(tree, path)
        assert pt.load(path) == tree


def slots_in(slot):
    value = slot[2]
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    return [(value, key, value[key]) for key in keys]


@given(st.binary(max_size=40) | st.just(b"[" * 100_000))
def test_arbitrary_bytes_are_refused(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "bytes.json"
    path.write_bytes(content)
    with pytest.raises(pt.PurtreeError):
        pt.load(path)


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file(fault, tmp_path, monkeypatch):
    path = tmp_path / "model.json"
    path.write_text("old")

    def fail(_):
        raise fault

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((pt.PurtreeError, KeyboardInterrupt)):
        pt.save(pt.from_counts((1, 2)), path)
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("model.json", "old")]
