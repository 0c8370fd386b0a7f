"""The pruners that need only training counts, and limits on size."""

import pytest
from pytest import approx

import purtree as pt
from purtree import prune


@pytest.mark.parametrize("unit", [None, 0.01, 100])
@pytest.mark.parametrize(("corrected", "size"), [(0.0009, 1), (0.0011, 2)])
def test_collapse_allows_a_thousandth_of_an_error(unit, corrected, size):
    costs = unit and {(0, 1): unit, (1, 0): unit}
    assert prune.collapse()(pt.from_counts([(5, 0), (0, corrected)], costs=costs)).n_leaves == size


@pytest.mark.parametrize(
    ("pruner", "expected"),
    [
        (prune.minimum_error(), (2 + 1) / (10 + 2)),
        (prune.minimum_error(5), (2 + 5 * 0.2) / (10 + 5)),
        (prune.minimum_error(5, priors="uniform"), (2 + 5 * 0.5) / (10 + 5)),
        (prune.minimum_error(priors="training"), (2 + 2 * 0.2) / (10 + 2)),
    ],
)
def test_minimum_error_takes_training_priors_only_with_m(pruner, expected):
    assert pruner.verdicts(pt.from_counts([(7, 0), (1, 2)]))[0].as_leaf == approx(expected)


def test_a_verdict_holds_the_error_rate_of_each_child():
    [verdict] = prune.minimum_error().verdicts(pt.from_counts([(9, 2), (1, 8), (0, 0)]))
    assert [term.cost for term in verdict.terms] == approx([11 / 22, 3 / 13, 2 / 11, 0])
    assert [term.errors for term in verdict.terms] == [10, 2, 1, 0]


@pytest.mark.parametrize(
    "pruner", [prune.pessimistic(), prune.minimum_error(), prune.max_leaves(9)]
)
def test_a_split_without_rows_is_pruned(pruner):
    pruned = pruner(pt.from_counts([(9, 0), (0, 9), [(0, 0), (0, 0)]]))
    assert [child.children for child in pruned.root.children] == [(), (), ()]


def test_a_branch_without_rows_takes_nothing_from_the_budget_of_leaves():
    tree = pt.from_counts([(9, 0), (0, 0), (0, 9)])
    assert prune.max_leaves(2)(tree) is tree


def test_a_budget_of_leaves_works_with_costs_below_zero():
    tree = pt.from_counts([(40, 0), [(0, 45), (10, 5)]])
    sizes = [prune.max_leaves(n, cost=lambda c: -max(c) / sum(c))(tree).n_leaves for n in (2, 3)]
    assert sizes == [2, 3]


def test_a_depth_is_counted_from_the_root():
    tree = pt.from_counts([(4, 0), [(0, 4), [(1, 0), (0, 1)]]])
    assert [prune.max_depth(depth)(tree).n_leaves for depth in range(5)] == [1, 2, 3, 4, 4]


@pytest.mark.parametrize(
    ("pruner", "settings"),
    [
        (prune.pessimistic(), (("penalty", 0.5),)),
        (prune.pessimistic(1), (("penalty", 1),)),
        (prune.cost_complexity(1, cost=lambda _: 0), (("alpha", 1), ("cost", True))),
    ],
)
def test_the_history_records_settings_as_plain_data(pruner, settings):
    assert pruner(pt.from_counts([(3, 1), (2, 1)])).history[-1].settings == settings


@pytest.mark.parametrize("valid", [None, pt.from_counts([(3, 1), (2, 1)])])
def test_reduced_error_wants_rows_and_not_a_tree(valid):
    with pytest.raises(pt.PurtreeError, match="takes the validation rows"):
        prune.reduced_error(valid)


def test_a_verdict_holds_the_summed_cost_of_each_child():
    [verdict] = prune.pessimistic().verdicts(pt.from_counts([(9, 2), (1, 8)]))
    assert [term.cost for term in verdict.terms] == [10.5, 2.5, 1.5]


def test_a_budget_that_fits_a_perfect_tree_keeps_it_whole():
    tree = pt.from_counts([[(4, 0), (0, 1)], [(0, 4), (1, 0)]])
    assert prune.max_leaves(4)(tree) is tree


def test_leaves_are_shared_out_among_subtrees_that_cost_nothing():
    tree = pt.from_counts([[(3, 0), [(0, 2), (0, 1)]], [(0, 3), (2, 0)]])
    assert [len(child.children) for child in prune.max_leaves(4)(tree).root.children] == [2, 2]
    assert prune.max_leaves(4)(tree).n_leaves == 4
