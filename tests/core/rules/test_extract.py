"""Reading a tree as rules."""

import pytest
from pytest import approx
from support import table
from support.grid import GRID, any_tree, meets

import purtree as pt
from purtree import Interval, OneOf, prune
from purtree.core.rules import extract


@pytest.mark.parametrize("learn", [pt.cart, pt.id3, pt.c45])
def test_each_row_meets_one_rule_which_has_the_trees_answer(learn):
    tree, _ = any_tree(0, learn)
    rules = pt.to_rules(tree)
    found = [[rule.conclusion for rule in rules if meets(rule.conditions, row)] for row in GRID]
    assert found == [[answer] for answer in pt.predict(tree, GRID)]


def test_a_rule_has_its_leafs_figures_and_an_empty_one_its_parents():
    rules = pt.to_rules(pt.from_counts([(3, 1), (1, 5), (0, 0)]))
    assert [(r.number, r.conclusion, r.support, r.confidence, r.stats) for r in rules] == [
        (1, 0, 4, 3 / 4, (3, 1)),
        (2, 1, 6, 5 / 6, (1, 5)),
        (3, 1, 0, 6 / 10, (4, 6)),
    ]
    assert {rule.shares for rule in rules} == {None}


def test_rules_keep_shrunk_rates():
    rules = pt.to_rules(prune.shrink(20)(pt.from_counts([(18, 0), (0, 2)])))
    assert rules[1].shares == approx((0.45, 0.55))


def test_a_regressions_rules_conclude_means():
    tree = pt.cart(table(x=[0, 0, 1], y=[1, 2, 7.5], task="regression"))
    assert [(r.conclusion, r.confidence) for r in pt.to_rules(tree)] == [(1.5, None), (7.5, None)]


def arrivals(tree):
    sites = sorted(pt.walk(tree.site()), key=lambda site: site.depth)
    return [site.condition for site in sites[1:]]


def test_a_branch_shows_its_own_bound_and_the_values_that_can_arrive():
    numbers = pt.cart(table(x=[1, 1, 1, 2, 3], y=list("aaabc")))
    assert arrivals(numbers) == [
        Interval("x", high=1.5, missing=True),
        Interval("x", low=1.5),
        Interval("x", high=2.5),
        Interval("x", low=2.5),
    ]
    assert extract.rule_numbers(numbers) == {1: 1, 3: 2, 4: 3}
    kinds = pt.cart(table(x=list("pppqr"), y=list("aaabc")))
    assert arrivals(kinds)[2:] == [OneOf("x", ("q",)), OneOf("x", ("r",))]


def test_a_branch_that_only_missing_values_can_reach_says_so():
    tree = pt.cart(table(x=[1, 2], y=list("ab")))
    below = pt.Split(pt.Cuts("x", [5], missing=1), (2, 0), [pt.Leaf((1, 0)), pt.Leaf((1, 0))])
    root = pt.Split(pt.Cuts("x", [1.5], missing=0), (2, 1), [below, pt.Leaf((0, 1))])
    assert arrivals(pt.Tree(root, tree.schema))[-1] == pt.IsMissing("x")
