import copy
import pickle

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import deep_tree, table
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


def test_deep_trees(tmp_path):
    depth = 5000
    tree = deep_tree(depth)
    assert (tree.depth, tree.n_leaves) == (depth, depth + 1)
    pt.save(tree, tmp_path / "deep.json")
    for twin in (
        pickle.loads(pickle.dumps(tree)),
        copy.deepcopy(tree),
        pt.load(tmp_path / "deep.json"),
    ):
        assert twin == tree and hash(twin) == hash(tree)
    assert tree != deep_tree(1100) and tree.root != tree.root.children[1]
    assert len(repr(tree)) < 200 > len(repr(tree.root))
    rows = {"x": list(range(depth + 1))}
    for model in (tree, pt.to_rules(tree)):
        assert pt.predict(model, rows).tolist() == [x % 2 for x in rows["x"]]
    assert pt.predict(tree, {"x": [depth]}, missing="blend") == [depth % 2]
    assert export.to_text(tree).count("THEN") == depth + 1
    assert pt.fold(lambda node, below: 1 + max(below, default=-1), tree.root) == depth
    assert pt.fold(lambda site, below: max(below, default=site.depth), tree.site()) == depth
    assert str(tree).count("→") == depth + 1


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
    if isinstance(value, str) and value not in feature.categories:
        alike = [own for own in feature.categories if own.strip().lower() == value.strip().lower()]
        value = alike[0] if len(alike) == 1 else None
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
    answers = pt.predict(tree, rows, unknown="route")
    assert list(pt.predict(rules, rows, unknown="route")) == list(answers)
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
        found, expected = (pt.predict_proba(m, rows, unknown="route") for m in (rules, tree))
        assert found == approx(expected)
        assert pt.predict_proba(tree, rows, missing="blend", unknown="route").sum(axis=1) == approx(
            1
        )
