"""How new rows differ from those of training."""

import math

import numpy as np
import pytest
from pytest import approx
from support import SAMPLES, table

import purtree as pt
from purtree import evaluation

TREE = pt.from_counts(
    {"x": {"a": (500, 500), "b": (900, 100)}}, classes=["good", "bad"], target="y"
)


def test_the_stability_index_by_hand():
    found = evaluation.drift(TREE, {"x": list("aaab")})
    assert [(s.rows, s.share_then, s.share_now) for s in found.segments] == [
        (3, 0.5, 0.75),
        (1, 0.5, 0.25),
    ]
    terms = [0.25 * math.log(1.5), 0.25 * math.log(2)]
    assert [s.psi for s in found.segments] == approx(terms)
    assert (found.psi, found.empty) == (approx(sum(terms)), ())
    assert evaluation.drift(TREE, {"x": list("ab"), "w": [3, 1]}, weights="w").psi == found.psi


def test_an_empty_segment_counts_as_half_a_row_unless_it_always_was_empty():
    tree = pt.from_counts({"x": {"a": (4, 1), "b": (1, 4), "c": (0, 0), "d": (0, 0)}})
    found = evaluation.drift(tree, {"x": list("aaac")})
    shares = [(0.5, 0.75), (0.5, 0.5 / 4), (0.5 / 10, 0.25)]
    terms = [(now - then) * math.log(now / then) for then, now in shares]
    assert [s.psi for s in found.segments] == approx([*terms, 0])
    assert found.empty == (2, 3)


@pytest.mark.parametrize(("bad", "outside"), [(20, True), (200, False), (380, True)])
def test_a_rate_that_falls_or_rises_far_is_outside(bad, outside):
    rows = {"x": ["a"] * 400, "y": ["bad"] * bad + ["good"] * (400 - bad)}
    first, second = evaluation.drift(TREE, rows, event="bad").segments
    assert (first.rate_then, first.rate_now, first.outside) == (0.5, bad / 400, outside)
    assert not second.outside


def test_a_rate_is_among_the_rows_whose_outcome_is_known():
    rows = {"x": list("aaaa"), "y": ["bad", "good", None, None], "w": [1, 3, 2, 2]}
    assert evaluation.drift(TREE, rows, event="bad", weights="w").segments[0].rate_now == 0.25


def test_without_outcomes_only_an_event_has_a_training_rate():
    named = evaluation.drift(TREE, {"x": ["b"]}, event="bad").segments[1]
    assert named.rate_then == 0.1 and math.isnan(named.rate_now)
    assert math.isnan(evaluation.drift(TREE, {"x": ["b"]}).segments[1].rate_then)


def test_a_regression_has_shares_and_no_rates():
    tree = pt.cart(table(x=[0, 0, 0, 1], y=[1, 1, 1, 2.5], task="regression"))
    assert [s.share_then for s in evaluation.drift(tree, {"x": [0, 1]}).segments] == [0.75, 0.25]


def test_drift_needs_counts_then_and_now():
    with pytest.raises(pt.PurtreeError, match="no training counts"):
        evaluation.drift(pt.parse_rules("OTHERWISE y = bad", TREE), {"x": ["a"]})
    with pytest.raises(pt.PurtreeError, match="weight"):
        evaluation.drift(TREE, {"x": ["a"], "w": [0]}, weights="w")


def test_training_shares_are_free_of_class_weights():
    tree = pt.cart(table(x=[0, 0, 0, 1], y=list("aaab")), class_weight="balanced")
    found = evaluation.drift(tree, {"x": [0, 0, 0, 1]})
    assert [s.share_then for s in found.segments] == approx([0.75, 0.25])


def test_a_few_new_rows_at_their_likeliest_counts_are_not_outside():
    tree = pt.from_counts({"x": {"a": (900, 100), "b": (700, 300)}})
    rows = {"x": list("aaaabbbb"), "class": [0, 0, 0, 0, 1, 0, 0, 0]}
    assert not any(s.outside for s in evaluation.drift(tree, rows).segments)


@pytest.mark.parametrize(("others", "outside"), [(1, True), (9, False)])
def test_the_segments_share_the_chance_of_a_false_alarm(others, outside):
    """33 of 100 against 200 of 1,000 has a two-sided chance of 0.0052, by Fisher's test."""
    tree = pt.from_counts({"x": {str(i): (800, 200) for i in range(others + 1)}})
    rows = {"x": ["0"] * 100 + [str(i + 1) for i in range(others)], "class": [1] * 33}
    rows["class"] += [0] * (67 + others)
    assert evaluation.drift(tree, rows).segments[0].outside == outside


def columns_tree():
    x = [None] * 8 + list(range(92))
    kind = list("ppqq" * 25)
    y = [(v or 0) > 45 and k == "p" for v, k in zip(x, kind, strict=True)]
    return pt.cart(table(x=x, kind=kind, unused=[0, 1] * 50, y=y)), {"x": x, "kind": kind}


def test_each_tested_column_is_watched_from_the_saved_model(tmp_path):
    tree, rows = columns_tree()
    for model in (tree, pt.to_rules(tree)):
        pt.save(model, tmp_path / "model.json")
        model = pt.load(tmp_path / "model.json")
        same = evaluation.drift(model, rows).columns
        assert [(c.name, c.psi, c.changed) for c in same] == [("x", 0, False), ("kind", 0, False)]
        x, kind = evaluation.drift(model, {"x": [None] * 100, "kind": list("pppq" * 25)}).columns
        assert (x.missing_then, x.missing_now, x.changed) == (0.08, 1, True)
        assert (kind.psi, kind.changed) == (approx(0.25 * math.log(3)), True)


def test_a_column_may_move_within_its_segments():
    tree, rows = columns_tree()
    moved = [v and (0 if v <= 45 else 91) for v in rows["x"]]
    found = evaluation.drift(tree, {**rows, "x": moved})
    assert found.psi < 0.01 and found.columns[0].psi > 1
    assert "changed beyond chance (!): x." in str(found)


def test_a_column_that_differs_in_few_rows_has_not_changed():
    column = evaluation.drift(columns_tree()[0], {"x": [1, 50, 90], "kind": list("ppq")}).columns[0]
    assert column.psi > 0.25 and not column.changed


def test_an_older_file_watches_only_its_segments():
    found = evaluation.drift(pt.load(SAMPLES / "model-v1.json"), {"Income": [1], "Status": [None]})
    assert found.columns == () and "only its segments" in str(found)


@pytest.mark.parametrize(("times", "is_chance"), [(1, True), (200, False)])
def test_a_large_index_is_put_down_to_chance_only_on_few_rows(times, is_chance):
    tree = pt.from_counts({"x": {"a": (40, 10), "b": (45, 5)}})
    found = pt.evaluation.drift(tree, {"x": ["a", "a", "a", "b"] * times})
    assert ("Chance can explain that" in str(found)) == is_chance
    assert "outcomes were not checked" in str(found)


@pytest.mark.parametrize("weight", [0.005, 0.5, 500.5])
def test_an_empty_segment_counts_as_half_a_row_at_any_scale_of_the_weights(weight):
    rows = {"x": [0] * 50 + [1] * 50, "y": [0] * 50 + [1] * 50, "w": [weight] * 100}
    tree = pt.cart(pt.dataset(rows, "y", weights="w"))
    found = evaluation.drift(tree, {"x": [0] * 50, "w": [weight] * 50})
    assert found.psi == approx(0.5 * math.log(2) + (0.01 - 0.5) * math.log(0.01 / 0.5))


@pytest.mark.parametrize(("kinds", "size"), [(50, 200), (100, 1000)])
def test_a_column_of_many_categories_changes_only_when_it_does(kinds, size):
    rng = np.random.default_rng(0)

    def shops(among):
        codes = rng.integers(among, size=size)
        return {"shop": [f"s{code}" for code in codes], "y": codes % 2}

    trees = [pt.cart(pt.dataset(shops(kinds), "y", categorical=["shop"])) for _ in range(30)]
    assert sum(evaluation.drift(tree, shops(kinds)).columns[0].changed for tree in trees) <= 2
    assert sum(evaluation.drift(tree, shops(5)).columns[0].changed for tree in trees) >= 20


def test_outcomes_that_were_not_checked_are_given_their_true_reason():
    rows = {"x": [1, 2, 3], "y": ["a", "b", "c"]}
    assert "is named as the event" in str(evaluation.drift(pt.cart(table(**rows)), rows))
    tree = pt.cart(pt.dataset(rows, "y", event="a"))
    assert "have no values of y" in str(evaluation.drift(tree, {"x": [1]}))


def test_a_rise_of_only_the_largest_numbers_is_a_change():
    x = np.arange(2000) / 2
    tree = pt.cart(table(x=x, y=x > 500))
    assert evaluation.drift(tree, {"x": np.append(x, [950.0] * 120)}).columns[0].changed
    assert not evaluation.drift(tree, {"x": np.append(x, [950.0] * 20)}).columns[0].changed
