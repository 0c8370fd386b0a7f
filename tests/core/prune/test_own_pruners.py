"""Pruners made from a user's costs, chains, and labels set by hand."""

import logging
import math

import pytest
import toolz

import purtree as pt
from purtree import edit, examples, prune


def test_chains_nest_and_take_plain_functions():
    tree, first, last = pt.id3(examples.watermelon()), prune.max_depth(3), prune.pessimistic()
    tidy = prune.chain(prune.chain(first, lambda t: t), last)
    assert tidy(tree) == toolz.pipe(tree, first, last)
    assert list(tidy.verdicts(tree)) == [*first.verdicts(tree), *last.verdicts(first(tree))]
    assert [step.name for step in tidy(tree).history] == ["id3", "max_depth", "pessimistic"]
    assert prune.chain()(tree) is tree


def test_a_pruner_made_with_the_combinators():
    tree = pt.id3(examples.watermelon())
    own = prune.top_down(
        lambda s: s.errors + 0.5, margin=lambda s, e: (e * (1 - e / s.weight)) ** 0.5
    )
    assert own(tree) == prune.pessimistic()(tree)
    assert prune.bottom_up(lambda site: site.errors + 2)(tree) == prune.cost_complexity(
        2 / 17, cost="error"
    )(tree)


STUMP = pt.from_counts([(6, 0), (0, 4)])


@pytest.mark.parametrize("make", [prune.bottom_up, prune.top_down])
@pytest.mark.parametrize(
    ("margin", "ties", "size"),
    [(3.9, True, 2), (4, True, 1), (4, False, 2), (4.1, False, 1)],
)
def test_the_margin_and_ties_decide_about_a_split_that_corrects_four(make, margin, ties, size):
    assert make(lambda site: site.errors, margin=margin, prune_ties=ties)(STUMP).n_leaves == size


@pytest.mark.parametrize("unit", [1e-20, 1, -1, 1e20])
@pytest.mark.parametrize("rounding", [-1e-13, 1e-13])
@pytest.mark.parametrize("ties", [True, False])
def test_costs_that_differ_by_rounding_alone_tie_in_any_unit(unit, rounding, ties):
    def size(gap):
        def cost(site):
            return unit / 2 if site.depth else unit + abs(unit) * gap

        return prune.bottom_up(cost, prune_ties=ties)(STUMP).n_leaves

    assert [size(-1e-6), size(rounding), size(1e-6)] == [1, 1 if ties else 2, 2]


@pytest.mark.parametrize(("leaf", "subtree"), [(-0.3, 0), (0, 0.3), (0, -0.3)])
def test_a_tie_with_the_margin_is_judged_by_the_larger_cost(leaf, subtree):
    def cost(site):
        return subtree / 2 if site.depth else leaf

    assert prune.bottom_up(cost, margin=leaf - subtree - 1e-13)(STUMP).n_leaves == 1


def test_costs_of_nothing_tie():
    sizes = [prune.bottom_up(lambda _: 0, prune_ties=t)(STUMP).n_leaves for t in (True, False)]
    assert sizes == [1, 2]


@pytest.mark.parametrize(
    ("cost", "margin", "words"),
    [
        (3, 0, "cost must be a function"),
        (lambda _: "1", 0, "not a number"),
        (lambda _: math.nan, 0, "not a number"),
        (lambda _: 1, "wide", "margin"),
        (lambda _: 1, lambda *_: math.nan, "margin is nan"),
    ],
)
def test_a_bad_cost_or_margin_is_named(cost, margin, words):
    with pytest.raises(pt.PurtreeError, match=words):
        prune.top_down(cost, margin=margin)(STUMP)


def test_a_label_set_by_hand_yields_only_to_a_limit_on_size(caplog):
    caplog.set_level(logging.INFO, "purtree")
    tree = edit.relabel(pt.from_counts([(6, 0), (4, 0)]), [1], 1)
    assert prune.collapse()(tree) is tree
    assert "collapse kept a split" in caplog.text
    with pytest.warns(pt.PurtreeWarning, match="max_depth removed a leaf"):
        assert prune.max_depth(0)(tree).n_leaves == 1
