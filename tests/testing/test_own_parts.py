"""Scores and pruners of one's own."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_rel
from support import reference, shape

import purtree as pt
from purtree import evaluation, examples, metrics, prune, testing

COUNT_BASED = [
    prune.minimum_error(),
    prune.error_based(),
    prune.cost_complexity(0.02),
    prune.collapse(),
]
COUNT_BASED += [prune.max_depth(1), prune.max_leaves(3), prune.shrink()]


@given(testing.datasets(kinds=["numeric", "ordinal"], missing=False), st.sampled_from([1, 1e-30]))
def test_gini_as_a_score_gives_carts_tree(data, unit):
    def score(branches):
        return -unit * round(metrics.weighted_gini(branches), 11)

    assert shape(pt.cart(data, score=score)) == shape(pt.cart(data))


def test_a_score_sees_every_grouping():
    tree = pt.cart(examples.loan(), score=lambda branches: (4, 2) in branches, max_depth=1)
    assert {frozenset(group) for group in tree.root.test.groups} >= {frozenset({"好"})}


@pytest.mark.parametrize("score", [lambda _: math.nan, lambda _: 1 / 0, lambda _: "high"])
def test_a_faulty_score_is_named(score):
    with pytest.raises(pt.PurtreeError, match="The score"):
        pt.c45(examples.loan(), score=score)


def test_paired_differences_agree_with_scipy():
    pruners = {"mine": prune.pessimistic(1), "two": "pep,mep"}
    found = evaluation.compare_pruners(reference("iris")[0], pruners=pruners)
    assert list(found) == ["none", "mine", "two"]
    errors = [[fold.error for fold in found[name].folds] for name in ("mine", "none")]
    mean, spread = found["mine"].versus(found["none"])
    assert (mean, mean / spread) == pytest.approx(
        (np.subtract(*errors).mean(), ttest_rel(*errors).statistic)
    )


def test_the_penalty_is_charged_for_each_leaf():
    [root] = prune.pessimistic(penalty=1).verdicts(pt.from_counts([(6, 3), [(3, 2), (0, 2)]]))
    assert (root.as_leaf, root.as_subtree, root.margin) == (8, 8, 2)


@given(testing.trees(), st.sampled_from(COUNT_BASED))
def test_a_second_pruning_changes_nothing(tree, pruner):
    once = pruner(tree)
    assert pruner(once) is once


@given(testing.datasets(), st.data())
def test_nor_with_rows(data, more):
    tree = more.draw(testing.trees(st.just(data)))
    for pruner in (
        prune.reduced_error(data.take(range(0, len(data), 2))),
        prune.error_based(raise_with=data),
    ):
        once = pruner(tree)
        assert pruner(once) == once


def test_but_pessimistic_pruning_may_go_further():
    tree = pt.from_counts([(0, 1), [(0, 1), (2, 0)]])
    once = prune.pessimistic()(tree)
    assert prune.pessimistic()(once).n_leaves < once.n_leaves < tree.n_leaves
