"""Cost-complexity pruning and its path."""

import itertools
import math

import pytest
import toolz
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import leaves, table
from support.strategies import fitted

import purtree as pt
from purtree import edit, evaluation, examples, prune
from purtree.testing.strategies import count_shapes


def test_cost_complexity_on_the_loan_tree():
    tree = pt.id3(examples.loan())
    inner, root = prune.cost_complexity(0).verdicts(tree)
    assert (15 * inner.as_leaf, 15 * root.as_leaf) == approx((8.265, 14.564), abs=5e-4)
    assert [15 * stage.alpha for stage in prune.cost_complexity_path(tree)] == approx(
        [0, 7.282], abs=5e-4
    )
    assert [v.action for v in prune.cost_complexity(7.5 / 15).verdicts(tree)] == ["kept", "pruned"]


@given(
    fitted().map(toolz.first) | count_shapes().map(pt.from_counts), st.sampled_from([None, "error"])
)
def test_the_path_is_nested_and_shared(tree, cost):
    path = prune.cost_complexity_path(tree, cost=cost)
    assert (path[0].alpha, path[-1].n_leaves) == (0, 1)
    for stage in path:
        assert stage.tree == prune.cost_complexity(stage.alpha, cost=cost)(tree)
        assert stage.tree.n_leaves == stage.n_leaves
    for larger, smaller in itertools.pairwise(path):
        assert (
            prune.cost_complexity((larger.alpha + smaller.alpha) / 2, cost=cost)(tree)
            == larger.tree
        )
        assert {change.kind for change in edit.diff(larger.tree, smaller.tree)} == {"pruned"}
        assert all(
            smaller.tree.at(p) is larger.tree.at(p)
            for p in leaves(smaller.tree)
            if not larger.tree.at(p).children
        )


def stages(shape, cost="error"):
    path = prune.cost_complexity_path(pt.from_counts(shape), cost=cost)
    return [(stage.alpha, stage.n_leaves, stage.cost) for stage in path]


def test_each_stage_has_its_alpha_size_and_cost():
    """Of 100 rows, the inner split corrects 5 and the root 40 more."""
    assert stages([(40, 0), [(0, 45), (10, 5)]]) == [
        approx((0, 3, 0.05)),
        approx((0.05, 2, 0.10)),
        approx((0.40, 1, 0.50)),
    ]


def test_links_that_tie_go_in_one_stage_and_useless_splits_in_the_first():
    assert stages([[(4, 0), (0, 1)], [(0, 4), (1, 0)]]) == [
        approx((0, 4, 0)),
        approx((0.1, 2, 0.2)),
        approx((0.3, 1, 0.5)),
    ]
    assert stages([[(4, 0), (2, 0)], (0, 4)]) == [approx((0, 2, 0)), approx((0.4, 1, 0.4))]


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_the_path_does_not_depend_on_the_unit_of_cost(unit):
    found = stages([[(4, 0), (0, 1)], [(0, 3), (2, 0)]], lambda n: unit * min(n) / sum(n))
    assert [(alpha / unit, size) for alpha, size, _ in found] == [
        approx((0, 4)),
        approx((0.1, 3)),
        approx((0.15, 1)),
    ]


def test_a_branch_without_rows_is_no_leaf_and_is_not_priced():
    shape = [[[(6, 0), (0, 0)], (0, 0)], (1, 3)]
    assert stages(shape, lambda n: min(n) / sum(n)) == [approx((0, 2, 0.1)), approx((0.2, 1, 0.3))]


def test_a_users_cost_is_asked_about_pure_nodes_too():
    assert stages([(6, 0), (0, 4)], lambda n: (min(n) + 1) / sum(n)) == [
        approx((0, 2, 0.2)),
        approx((0.3, 1, 0.5)),
    ]


def test_a_regression_is_priced_by_its_variance():
    tree = pt.cart(table(x=[0, 1], y=[1, 5.0], task="regression"))
    assert [stage.alpha for stage in prune.cost_complexity_path(tree)] == [0, 4]


@pytest.mark.parametrize(("cost", "words"), [("ginni", "cost"), (lambda _: math.nan, "finite")])
def test_a_bad_cost_is_named(cost, words):
    with pytest.raises(pt.PurtreeError, match=words):
        stages([(6, 0), (0, 4)], cost)


def test_the_path_warns_that_it_loses_a_label_set_by_hand():
    with pytest.warns(pt.PurtreeWarning, match="set by hand"):
        prune.cost_complexity_path(edit.relabel(pt.from_counts([(6, 0), (0, 4)]), [0], 1))


def test_links_that_differ_by_rounding_alone_go_in_one_stage():
    shape = [[(4, 0), (0, 1)], [(0, 4), (1 + 1e-12, 0)]]
    assert [size for _, size, _ in stages(shape)] == [4, 2, 1]


def test_the_error_curve_follows_the_path():
    tree = pt.from_counts({"x": {"p": (40, 0), "q": {"z": {"u": (0, 45), "v": (10, 5)}}}})
    curve = evaluation.error_curve(tree, {"x": ["p"], "z": ["u"], "class": [0]})
    assert [point.n_leaves for point in curve] == [3, 2, 1]
    assert [point.training for point in curve] == approx([0.05, 0.1, 0.5])
