"""What a node costs a pruner, under extreme numbers, class weights and priors."""

import math

import pytest
from pytest import approx
from support import table

import purtree as pt
from purtree import decide, examples, prune

WEATHER = examples.weather()
SCHEMA = pt.Schema(
    [pt.Feature("x"), pt.Feature("c", "categorical", ("a", "b"))],
    pt.Feature("y", "categorical", ("no", "yes")),
)


def test_a_huge_cost_makes_no_tie():
    costs = {("a", "c"): 1e9, ("b", "c"): 1e9}
    tree = pt.from_counts([(48, 52, 0), (9, 1, 0)], classes=list("abc"), costs=costs)
    assert [tree.prediction([0]), tree.prediction([1])] == ["b", "a"]
    assert prune.collapse()(tree) is tree
    payoffs = {
        "x": {"a": 1, "b": 0, "c": 0},
        "y": {"a": 0, "b": 1, "c": 0},
        "z": dict.fromkeys("abc", -1e12),
    }
    assert [rule.conclusion for rule in decide.best_actions(tree, payoffs)] == ["y", "x"]


@pytest.mark.parametrize("x", [[1, 2, 3, 4], [1, 2, 3, 3]])
def test_an_outlier_makes_no_tie(x):
    tree = pt.cart(table(x=x, y=[1, 2, 2, 999_999], task="regression"))
    assert prune.max_leaves(3)(tree).n_leaves == 3


def by_hand(*conditions, match="first"):
    rules = [pt.Rule(n + 1, own, ("yes", "no")[n % 2], 1) for n, own in enumerate(conditions)]
    return pt.RuleList(rules, SCHEMA, {}, match)


@pytest.mark.parametrize(
    "make",
    [
        prune.bottom_up,
        prune.top_down,
        lambda f: prune.bottom_up(lambda site: 1, margin=f),
        lambda f: prune.cost_complexity(0, cost=f),
        lambda f: prune.max_leaves(2, cost=f),
    ],
)
def test_a_cost_that_is_no_number(make):
    with pytest.raises(pt.PurtreeError, match="number"):
        make(lambda *_: math.nan)(pt.id3(WEATHER))


def test_validation_rows_count_with_the_class_weights():
    train = table(x=[0, 0, 0, 0, 0, 1], y=list("aaaaab"))
    valid = table(x=[1, 1, 1], y=list("aab"))  # The split makes two errors; a leaf makes one.
    sizes = [
        prune.reduced_error(valid)(pt.cart(train, class_weight={"b": w})).n_leaves for w in (1, 3)
    ]
    assert sizes == [1, 2]


def test_the_m_estimate_takes_the_training_priors():
    [root] = prune.minimum_error(4).verdicts(pt.from_counts([(6, 0), (0, 2)]))
    by_hand = (6 * (1 - (6 + 3) / 10) + 2 * (1 - (2 + 1) / 6)) / 8
    assert (root.as_leaf, root.as_subtree) == approx((0.25, by_hand))


@pytest.mark.parametrize("name", ["entropy", "gain", "gain_ratio", "log_loss"])
def test_every_name_of_entropy_serves_wherever_an_impurity_is_named(name):
    tree = pt.from_counts([(4, 0), (0, 4)])  # The split gains one bit, and half of Gini's unit.
    assert [stage.alpha for stage in prune.cost_complexity_path(tree, cost=name)] == [0, 1]
    assert prune.cost_complexity_path(tree, cost=name)[1].tree.history[-1].settings == (
        ("alpha", 1),
        ("cost", "entropy"),
    )
    assert prune.cost_complexity(0.9, cost=name)(tree) is tree
    assert prune.max_leaves(1, cost=name) == prune.max_leaves(1, cost="entropy")
    assert pt.evaluation.importance(tree, cost=name) == {"x1": 1}
    assert pt.from_counts([(4, 0), (0, 4)], criterion=name).criterion == "entropy"


def test_counts_have_no_variance_and_a_regression_has_no_counts():
    with pytest.raises(pt.PurtreeError, match="does not serve classification"):
        pt.from_counts([(4, 0), (0, 4)], criterion="squared_error")
    tree = pt.from_counts([(4, 1), (0, 4)])
    assert [node.counts for node in pt.walk(tree)] == [(4, 5), (4, 1), (0, 4)]
    tree = pt.cart(pt.dataset({"x": [1, 2], "y": [0.5, 3]}, "y", task="regression"))
    with pytest.raises(pt.PurtreeError, match="no class counts"):
        prune.bottom_up(lambda site: max(site.counts))(tree)
