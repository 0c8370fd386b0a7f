"""Scores of a model and of its rules, worked by hand."""

import math

import pytest
from attrs import evolve
from pytest import approx
from support import quiet, rows_of, table

import purtree as pt
from purtree import evaluation, examples

TREE = pt.from_counts({"x": {"p": (8, 2), "q": (1, 3)}}, classes=["a", "b"], target="y")
ROWS = {"x": list("ppppqqqq"), "y": list("aaabaabb")}
THREE = pt.from_counts({"x": {"p": (2, 1, 1), "q": (1, 1, 8)}}, classes=list("abc"), target="y")
MEANS = pt.cart(table(x=[0, 1], y=[1.0, 5.0], task="regression"))


@pytest.mark.parametrize(
    ("model", "missing"), [(TREE, "route"), (TREE, "blend"), (pt.to_rules(TREE), "route")]
)
def test_the_scores_of_two_classes(model, missing):
    """The rate 0.2 goes to three a and one b, and the rate 0.75 to two of each."""
    score = evaluation.score(model, ROWS, missing=missing)
    assert (score.confusion, score.n_leaves) == (((3, 2), (1, 2)), 2)
    assert (score.errors, score.error, score.accuracy, score.mean_cost) == (3, 3 / 8, 5 / 8, 3 / 8)
    assert (score.precision, score.recall) == ({"a": 3 / 4, "b": 2 / 4}, {"a": 3 / 5, "b": 2 / 3})
    wins, ties = 2 * 3, 1 * 3 + 2 * 2
    assert (score.auc, score.ks) == approx(((wins + ties / 2) / 15, 2 / 3 - 2 / 5))
    assert score.brier == approx((3 * 0.2**2 + 0.8**2 + 2 * 0.75**2 + 2 * 0.25**2) / 8)
    assert score.log_loss == approx(-math.log(0.8**3 * 0.2 * 0.25**2 * 0.75**2) / 8)


def test_without_rows_the_training_counts_are_scored():
    score = evaluation.score(TREE)
    assert (score.confusion, score.ks) == (((8, 1), (2, 3)), approx(3 / 5 - 1 / 9))
    assert evaluation.score(MEANS).r2 == 1


def test_a_model_that_ranks_backwards_still_has_a_wide_gap():
    score = evaluation.score(TREE, {"x": list("pppq"), "y": list("bbba")})
    assert (score.auc, score.ks) == (0, 1)


def test_what_the_rows_cannot_give_is_nan():
    score = evaluation.score(TREE, {"x": ["p"], "y": ["a"]})
    assert all(map(math.isnan, (score.auc, score.precision["b"], score.recall["b"])))
    assert math.isnan(evaluation.score(MEANS, {"x": [0, 1], "y": [2, 2]}).r2)


def test_a_sure_mistake_has_a_finite_log_loss():
    sure = pt.from_counts({"x": {"p": (8, 0), "q": (0, 3)}}, target="y")
    assert evaluation.score(sure, {"x": ["p"], "y": [1]}).log_loss == approx(52 * math.log(2))
    assert 0 < evaluation.score(sure).log_loss < 1e-15


def test_of_three_classes_the_event_is_judged_against_the_rest():
    rows = {"x": list("ppq"), "y": list("abc")}
    assert evaluation.score(THREE, rows).log_loss == approx(-math.log(0.5 * 0.25 * 0.8) / 3)
    with pytest.raises(pt.PurtreeError, match="an event"):
        _ = evaluation.score(THREE, rows).auc
    named, own = quiet(rows, event="a"), evolve(THREE, schema=evolve(THREE.schema, event="a"))
    other = quiet(rows, event="c")
    scores = (
        evaluation.score(THREE, other, event="a"),
        evaluation.score(THREE, named),
        evaluation.score(own, other),
    )
    for score in scores:
        assert (score.event, score.auc) == ("a", 0.75)
        assert score.log_loss == approx(-math.log(0.5 * 0.5 * 0.9) / 3)


def test_a_declared_class_without_rows_is_no_third_side():
    tree = pt.from_counts({"x": {"p": (8, 0, 2), "q": (1, 0, 3)}})
    assert evaluation.score(tree).ks == approx(3 / 5 - 1 / 9)


def test_mistakes_are_priced_by_the_models_costs():
    costs = {("a", "b"): 2, ("b", "a"): 3}
    tree = pt.from_counts(
        {"x": {"p": (8, 2), "q": (1, 3)}}, classes=["a", "b"], target="y", costs=costs
    )
    score = evaluation.score(tree, ROWS)
    assert (score.cost, score.mean_cost, score.error) == (7, 7 / 8, 3 / 8)


@pytest.mark.parametrize("missing", ["route", "blend"])
def test_the_scores_of_a_regression(missing):
    """The errors are 1, -2 and 0 with weights 2, 1 and 1. The targets' variance is 0.5."""
    test = table(x=[0, 1, 0], y=[2.0, 3.0, 1.0], w=[2, 1, 1], weights="w", task="regression")
    score = evaluation.score(MEANS, test, missing=missing)
    assert (score.error, score.mae, score.r2) == approx((6 / 4, 4 / 4, 1 - 1.5 / 0.5))


def test_blending_mixes_the_branches_for_a_missing_value():
    rows = {"x": [None, "p"], "y": ["b", "a"]}
    assert evaluation.score(TREE, rows, missing="blend").log_loss == approx(
        -math.log(5 / 14 * 0.8) / 2
    )


@pytest.mark.parametrize(
    ("model", "figure"),
    [(TREE, "rmse"), (TREE, "r2"), (TREE, "mae"), (MEANS, "accuracy"), (MEANS, "auc")],
)
def test_a_figure_of_the_other_task_is_refused(model, figure):
    with pytest.raises(pt.PurtreeError, match=f"has no {figure}"):
        getattr(evaluation.score(model), figure)


@pytest.mark.parametrize(
    ("model", "rows", "missing", "words"),
    [
        (pt.parse_rules(f"OTHERWISE {TREE.classes[0]}", TREE), None, "route", "needs rows"),
        (pt.to_rules(TREE), ROWS, "blend", "blending needs a tree"),
        (TREE, None, "blend", "blending needs a tree and rows"),
        ("tree.json", ROWS, "route", "score takes a tree"),
        (pt.parse_rules("OTHERWISE wait", TREE), ROWS, "route", "conclude actions"),
        (evolve(pt.to_rules(TREE), rules=[pt.to_rules(TREE)[0]]), ROWS, "route", "No rule matches"),
    ],
)
def test_what_cannot_be_scored_is_refused(model, rows, missing, words):
    with pytest.raises(pt.PurtreeError, match=words):
        evaluation.score(model, rows, missing=missing)


def test_rules_without_counts_have_an_accuracy_and_no_rates():
    score = evaluation.score(pt.parse_rules("OTHERWISE y = a", TREE), ROWS)
    assert score.accuracy == 5 / 8
    with pytest.raises(pt.PurtreeError, match="with rates"):
        _ = score.brier


def test_weighted_regression_error():
    tree = pt.cart(table(x=[0, 1], y=[1.0, 5.0], task="regression"))
    test = table(x=[0, 0, 1], y=[2.0, 4.0, 5.0], w=[2, 1, 1], weights="w", task="regression")
    assert evaluation.score(tree, test).rmse == approx((11 / 4) ** 0.5)


def test_a_class_that_the_model_lacks_is_an_error():
    with pytest.warns(pt.PurtreeWarning, match="'c'"):
        score = evaluation.score(
            pt.cart(table(x=[0, 1], y=["a", "b"])), {"x": [0, 1], "y": ["c", "b"]}
        )
    assert (score.classes, score.accuracy, score.cost) == (("a", "b", "c"), 0.5, 1)


def test_rules_are_scored_on_the_rows_that_they_get():
    data = examples.loan()
    rules = pt.to_rules(pt.id3(data, max_depth=1))
    scores = evaluation.score_rules(rules, data)
    assert [(s.support, s.confidence) for s in scores] == [(9, 6 / 9), (6, 1)]
    assert scores[1].rows == (3, 7, 8, 9, 10, 11)
    assert evaluation.score_rules(rules.for_class("是"), data) == scores[1:]


def test_rules_are_scored_on_the_rows_that_they_match():
    data = examples.weather()
    scores = evaluation.score_rules(pt.to_rules(pt.id3(data)), data)
    overcast = [i for i, row in enumerate(rows_of(data)) if row["Outlook"] == "overcast"]
    assert list(scores[2].rows) == overcast
    assert sorted(row for score in scores for row in score.rows) == list(range(14))


def test_each_rule_of_a_regression_has_its_own_error():
    test = table(x=[0, 0], y=[2.0, 4.0], w=[3, 1], weights="w", task="regression")
    found = evaluation.score_rules(pt.to_rules(MEANS), test)
    assert [(s.support, s.confidence, s.rmse) for s in found] == [
        (4, None, approx(math.sqrt((3 + 9) / 4))),
        (0, None, None),
    ]


def test_importance_is_each_columns_share_of_the_fall_in_impurity():
    """Gini times rows falls from 6 to 3 at the root, and from 3 to 0 below; errors 6, 2, 0."""
    tree = pt.from_counts({"x": {"p": (4, 0), "q": {"z": {"u": (2, 0), "v": (0, 6)}}}})
    assert evaluation.importance(tree) == approx({"x": 0.5, "z": 0.5})
    assert evaluation.importance(evolve(tree, criterion="custom")) == approx({"x": 0.5, "z": 0.5})
    by_errors = approx({"x": 2 / 3, "z": 1 / 3})
    assert evaluation.importance(tree, cost="error") == by_errors
    assert evaluation.importance(evolve(tree, criterion="error")) == by_errors


def test_the_most_important_column_comes_first_and_a_lone_leaf_has_none():
    weather = examples.weather()
    assert list(evaluation.importance(pt.id3(weather)))[2:] == ["Outlook", "Temperature"]
    assert set(evaluation.importance(pt.id3(weather, max_depth=0)).values()) == {0}


def test_log_loss_of_several_groups_and_classes():
    tree = pt.from_counts([(2, 1, 1), (1, 1, 6)])
    surprise = 2 * math.log(2) + 2 * math.log(4) + 2 * math.log(8) + 6 * math.log(8 / 6)
    assert evaluation.score(tree).log_loss == approx(surprise / 12)
