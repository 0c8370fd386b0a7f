"""Statistics, costs and rates, each against a small case worked by hand."""

import math

import numpy as np
import pytest
from attrs import evolve
from pytest import approx
from support import table

import purtree as pt
from purtree import Counts, Cuts, Feature, Groups, Leaf, Moments, Schema, Split, Tree
from purtree.core.data.schema import Sampling
from purtree.core.tree import costs, stats
from purtree.core.tree.doubt import doubted_means
from purtree.core.tree.policy import actions_under, as_leaf, with_actions
from purtree.core.tree.record import has_mixed_counts
from purtree.errors import ModelError, OptionError

TARGET = Feature("y", "categorical", ("a", "b", "c"))


def test_merged_moments_are_those_of_all_the_values():
    parts = [Moments(0, 99, 0), Moments(2, 2, 1), Moments(3, 7, 8 / 3)]  # 1 3, and 5 7 9.
    assert stats.as_matrix([stats.merge(parts)])[0] == approx([5, 5, 8])
    assert stats.merge([Moments(0, 4, 0)] * 2) == Moments(0, 4, 0)


def test_a_merged_unit_is_the_mean_of_the_units_by_weight():
    assert stats.merge([Counts((1, 1)), Counts((6, 0), unit=3)]) == Counts((7, 1), unit=2.5)
    assert stats.merge([Counts((0, 0), unit=3)] * 2) == (0, 0)


def test_rows_are_tallied_by_group():
    y, weights, groups = np.array([0.0, 2, 2, 1]), np.array([1.0, 3, 2, 2]), np.array([0, 0, 2, 2])
    assert stats.tally(TARGET, y, weights, groups, 3) == [(1, 0, 3), (0, 0, 0), (0, 2, 2)]
    assert stats.tally(Feature("y"), y, weights, groups, 3) == [
        Moments(4, 1.5, 0.75),
        Moments(0, 0, 0),
        Moments(4, 1.5, 0.25),
    ]
    assert stats.count_rows(2 * np.eye(20)[[3]]) == [(0, 0, 0, 2, *[0] * 16)]


def test_a_mean_of_equal_values_is_that_value():
    [own] = stats.tally(Feature("y"), np.full(10, 0.1), np.full(10, 3.0), np.zeros(10, int), 1)
    assert own == Moments(30, 0.1, 0)


def test_statistics_show_only_what_is_unusual():
    assert repr(Counts((1, 2))) == "(1, 2)"
    assert repr(Counts((1, 2), unit=2)) == "Counts((1, 2), unit=2)"
    assert repr(Moments(1, 2, 0, missing={"x": 1})) == (
        "Moments(weight=1, mean=2, variance=0, missing={'x': 1})"
    )


def test_statistics_keep_no_hold_on_what_they_were_given():
    counts, missing = [1, 2], {"x": 1}
    made = Counts(counts, missing=missing), Moments(3, 0, 0, missing=missing)
    counts[0] = missing["x"] = 9
    assert {made[0]} == {Counts((1, 2), missing={"x": 1})}
    assert made[1].missing == {"x": 1}


@pytest.mark.parametrize("given", [3, "12", {"a": 1}])
def test_what_is_no_counts_is_refused(given):
    with pytest.raises(ModelError, match="must be counts"):
        Leaf(given)


def test_small_helpers_of_statistics():
    assert Leaf(np.array([1.0, 2])).stats == (1, 2)
    assert stats.weighed(Counts((1, 2)), (3, 4)) == (3, 8)
    assert [stats.scale_of(own) for own in (Counts((1, 2)), Moments(1, 2, 3))] == [1, 3]
    assert stats.are_alike(Counts((1, 2)), Counts((1, 2 + 1e-12)))
    assert not stats.are_alike(Counts((1, 2)), Counts((1, 2.1)))


def test_class_weights():
    counts = Counts((6, 2, 0))
    assert costs.class_factors(TARGET, "balanced", counts) == approx((2 / 3, 2, 1))
    assert costs.class_factors(TARGET, {"b": 4}, counts) == (1, 4, 1)
    with pytest.raises(OptionError, match="no row"):
        costs.class_factors(TARGET, {"a": 0, "b": 0}, counts)


@pytest.mark.parametrize("given", [[1], {"ab": 1}, {("a", "b", "c"): 1}])
def test_costs_are_keyed_by_pairs(given):
    with pytest.raises(OptionError, match="actual, predicted"):
        costs.checked_costs(TARGET, given)


def test_losses_are_costs_or_squared_errors():
    matrix = costs.cost_matrix(TARGET, {("a", "b"): 7})
    assert matrix.tolist() == [[0, 7, 1], [1, 0, 1], [1, 1, 0]]
    assert (costs.unit_cost(matrix), costs.unit_cost(0 * matrix)) == (2, 1)
    with_a_new_class = np.array([[2.0, 5, 1, 3]] * 2)
    assert costs.losses(with_a_new_class, np.array([0, 1]), matrix).tolist() == [9, 18]
    assert costs.losses(np.array([[4.0, 5, 2]]), np.array([2]), np.empty((0, 0))).tolist() == [44]


@pytest.mark.parametrize("unit", [1e-20, 1, -1, 1e20])
def test_values_tie_within_rounding_in_any_unit(unit):
    near, far = (1 + np.sign(unit) * gap for gap in (1e-14, 1e-6))
    values = unit * np.array([[near, 1], [far, 1]])
    assert costs.first_least(values).tolist() == [0, 1]
    assert costs.first_least(np.array([[1.0, 0]])).tolist() == [1]


@pytest.mark.parametrize("classes", [3, 40])
def test_the_cheapest_class_wins_among_few_or_many(classes):
    counts, matrix = np.zeros((3, classes)), 1 - np.eye(classes)
    counts[:2, 1:3] = [[0.3, 0.1 + 0.2], [3, 4]]
    assert costs.labels_of(counts, matrix).tolist() == [1, 2, 0]
    matrix[1, 2] = 9
    assert costs.labels_of(counts, matrix).tolist() == [1, 1, 0]


def stump(feature, test, *leaves, others=0):
    features = [feature, *(Feature(f"z{n}") for n in range(others))]
    root = Split(test, np.sum(leaves, axis=0), map(Leaf, leaves))
    return Tree(root, Schema(features, Feature("y", "categorical", ("a", "b"))))


def kinds(count):
    return Feature("k", "categorical", tuple(range(count)))


LOG_LOG = math.log(math.log(40))


@pytest.mark.parametrize(
    ("feature", "test", "others", "luck"),
    [
        (Feature("x"), Cuts("x", [0]), 0, 1 + 2 * LOG_LOG),
        (Feature("x"), Cuts("x", [0, 1]), 2, 2 + 4 * LOG_LOG + 2 * math.log(3)),
        (kinds(2), Groups("k", [0, 1]), 0, 1),
        (kinds(5), Groups("k", [0, 1]), 0, 8 / math.pi),
        (kinds(5), Groups("k", [0, 1, 2]), 0, 4),
        (kinds(99), Groups("k", [0, 1]), 0, 78 / math.pi),
    ],
)
def test_a_split_keeps_the_part_of_its_chi_squared_that_is_beyond_luck(feature, test, others, luck):
    leaves = [(18, 2), (6, 14), (0, 0)][: test.n_branches]  # χ² is 15.
    kept = 1 - 2 / 3 * min(luck / 15, 1)
    rates = doubted_means(stump(feature, test, *leaves, others=others))[:3, 1]
    assert rates == approx([0.4, 0.4 - 0.3 * kept, 0.4 + 0.3 * kept])


def test_doubt_is_handed_down_and_spares_a_pure_split():
    tree = pt.from_counts([[(9, 0), (9, 2)], [(0, 10), (0, 10)]])
    upper, lower = (1 - (1 + 2 * math.log(3)) / chi for chi in (40 * 0.45**2 / 0.2475, 20 / 11))
    assert lower < 0
    left = 0.55 - 0.45 * upper
    assert doubted_means(tree)[3:, 1] == approx(
        [
            (own + 2 * doubted) / 3
            for own, doubted in [(0, left), (2 / 11, left), *[(1, 1.1 - left)] * 2]
        ]
    )


def test_a_branch_without_rows_answers_as_its_nearest_ancestor_with_some():
    tree = pt.from_counts([(9, 0), [(1, 3), [(0, 0), (0, 0)]]])
    site = tree.site("1.1.0")
    assert (site.prediction, site.rates, tree.n_leaves, tree.depth) == (1, (0.25, 0.75), 2, 3)


def test_a_sites_errors_are_in_units_of_the_average_mistake():
    tree = evolve(pt.from_counts([(4, 1), (0, 2)], costs={(1, 0): 3}), class_weight=(2, 1))
    assert (tree.site("0").weight, tree.site("0").errors) == (9, 1.5)
    data = table(x1=["1", "1", "2"], y=[0, 1, 2], task="classification")
    assert tree.weights_of(data).tolist() == [2, 1, 1]


def test_a_shrunk_mean_steps_down_by_the_independent_rows_above():
    halves = [Leaf(Moments(6, mean, 0)) for mean in (0, 8)]
    root = Split(Cuts("x", [0]), Moments(12, 4, 16, unit=2), halves)
    tree = Tree(root, Schema([Feature("x")], Feature("y")), shrinkage=2)
    assert [site.prediction for site in pt.walk(tree.site())] == [4, 1, 7]


def test_a_site_is_hashed_without_its_tree(monkeypatch):
    tree = pt.from_counts([(6, 1), (0, 5)])
    monkeypatch.setattr(Tree, "__hash__", None)
    assert len({*pt.walk(tree.site()), tree.site("1")}) == 3


def test_a_trees_answers_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        pt.from_counts([(6, 1), (0, 5)]).answers[1] = 1


def test_a_pruned_policy_takes_the_action_and_the_name_that_all_its_leaves_have():
    tree, step = pt.from_counts([(4, 1), [(0, 3), (3, 0)]]), pt.Step("assign")
    actions, names = {1: "go", 3: "stop", 4: "stop"}, {3: "R", 4: "R"}
    policy = with_actions(tree, actions, step, ["wait", "stop"], names)
    assert (policy.actions, policy.history[-1]) == (("wait", "stop", "go"), step)
    assert actions_under(policy, 0) == {"go", "stop"}
    with pytest.raises(pt.PurtreeError, match="several actions"):
        as_leaf(policy, 0)
    assert as_leaf(policy, 2) == Leaf((3, 3), "stop", name="R")
    assert with_actions(policy, {1: "go"}, step) is policy
    changed = with_actions(policy, {1: "stop"}, step)
    assert changed.actions == ("stop",)
    assert changed.at("1") is policy.at("1")
    assert policy.answers.tolist()[3:] == ["stop", "stop"]
    assert (policy.answer.name, tree.answer.name) == ("action", "class")


def test_counts_are_mixed_from_an_edit_of_one_part_until_a_refresh():
    part = pt.Step("split_at", (("path", (0,)), ("other_rows", True)))
    whole = pt.Step("split_at", (("path", ()), ("other_rows", True)))
    histories = [part, pt.Step("collapse")], [part, pt.Step("refresh")], [part, whole], []
    tree = pt.from_counts((1, 1))
    assert [has_mixed_counts(evolve(tree, history=h)) for h in histories] == [True, *[False] * 3]


@pytest.mark.parametrize(("weighting", "rows"), [("sample", 1), ("counts", 4)])
def test_learning_counts_a_sample_in_effective_rows(weighting, rows):
    schema = Schema([], TARGET, sampling=Sampling(weighting=weighting))
    tree = Tree(Leaf(Counts((12, 4, 0), unit=4)), schema, class_weight=(1, 2, 1))
    assert (tree.site().weight, tree.site().errors) == (5 * rows, 2 * rows)
    assert tree.weighed(tree.root.stats) == (3 * rows, 2 * rows, 0)
    assert tree.weights_of(table(x=[1, 2, 3], y=[*"abc"])).tolist() == [
        rows / 4,
        rows / 2,
        rows / 4,
    ]
    numeric = Tree(Leaf(Moments(12, 7, 2, unit=4)), evolve(schema, target=Feature("y")))
    assert (numeric.site().weight, numeric.site().errors) == (3 * rows, 6 * rows)
    assert numeric.prediction() == 7
