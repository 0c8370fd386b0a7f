"""Which rule answers for a row, its rates, and its counts on some rows."""

import random

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from support import table
from support.grid import GRID, any_condition, any_region, any_tree, listed, meets
from support.strategies import fitted, rows_for

import purtree as pt
from purtree import examples, prune
from purtree.core.rules.model import has_classes, has_shares


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("match", ["first", "last"])
def test_the_first_or_the_last_rule_that_a_row_meets_answers(seed, match):
    chance = random.Random(seed)
    narrow = [[any_condition(chance, name) for name in "xzk"] for _ in range(40)]
    wide = [any_region(chance).values() for _ in range(3)]
    rules = [(chance.choice("abc"), *conditions) for conditions in [*narrow, *wide, ()]]
    expected = [next(rule[0] for rule in rules if meets(rule[1:], row)) for row in GRID]
    model = listed(*(rules if match == "first" else rules[::-1]), match=match)
    assert pt.predict(model, GRID).tolist() == expected


def test_a_long_list_of_bands_finds_each_rows_band():
    bands = [("abc"[n % 3], pt.Interval("x", n, n + 1, missing=n == 4)) for n in range(70)]
    rows = {"x": [*range(1, 71), None]}
    expected = ["abc"[n % 3] for n in (*range(70), 4)]
    assert pt.predict(listed(*bands, ("a",)), rows).tolist() == expected


def test_a_trees_rules_answer_as_it_does():
    tree, _ = any_tree(1, size=100)
    assert pt.predict(pt.to_rules(tree), GRID).tolist() == pt.predict(tree, GRID).tolist()


def test_rates_are_shares_of_the_counts_unless_they_were_shrunk():
    tree, rows = pt.from_counts({"x": {"a": (15, 3), "b": (0, 2)}}), {"x": ["a", "b"]}
    assert pt.predict_proba(pt.to_rules(tree), rows).tolist() == [[15 / 18, 3 / 18], [0, 1]]
    shrunk = pt.to_rules(prune.shrink(20)(tree))
    assert pt.predict_proba(shrunk, rows)[1].tolist() == pytest.approx([0.375, 0.625])
    mixed = evolve(shrunk, rules=[shrunk[0], evolve(shrunk[1], shares=None)])
    assert pt.predict_proba(mixed, rows)[1].tolist() == [0, 1]


@pytest.mark.parametrize("stats", [None, (0, 0), (1, 2, 3)])
def test_rates_need_counts_in_every_rule(stats):
    rules = pt.to_rules(pt.from_counts({"x": {"a": (3, 1), "b": (0, 2)}}))
    with pytest.raises(
        pt.PurtreeError, match=r"class counts in every rule's stats\. .*parse_rules"
    ):
        pt.predict_proba(evolve(rules, rules=[rules[0], evolve(rules[1], stats=stats)]), {"x": "a"})


def test_numbers_and_actions_are_no_classes():
    numbers = pt.to_rules(pt.cart(table(x=[0, 1], y=[0.5, 2], task="regression")))
    actions = pt.parse_rules("IF Outlook = sunny THEN stay\nOTHERWISE go", examples.weather())
    policy = evolve(listed(("a",)), origin="policy")
    assert not any(map(has_classes, (numbers, actions, policy)))
    assert not has_shares(actions)
    with pytest.raises(pt.PurtreeError, match=r"with classes\.$"):
        pt.predict_proba(numbers, {"x": 0})


def test_rules_are_counted_on_the_rows_that_they_get_and_one_without_any_borrows_all():
    data = table(x=[1, 2, 3, 4], y=list("abbb"), w=[3, 1, 2, 2], weights="w")
    rules = pt.parse_rules("IF x > 9 THEN y = b\nIF x <= 2 THEN y = a\nOTHERWISE y = b", data)
    assert [(rule.support, rule.stats, rule.confidence) for rule in rules] == [
        (0, (3, 5), 5 / 8),
        (4, (3, 1), 3 / 4),
        (4, (0, 4), 1),
    ]
    actions = pt.parse_rules("IF x <= 2 THEN stay\nOTHERWISE go", data)
    assert [(rule.stats, rule.confidence) for rule in actions] == [((3, 1), None), ((0, 4), None)]


@given(fitted(), st.data())
def test_one_row_gets_the_rule_that_it_gets_among_many(made, more):
    rows = more.draw(rows_for(made[0]))
    for rules in (pt.to_rules(made[0]), pt.shorten(made[0])):
        together = pt.predict(rules, rows, unknown="route").tolist()
        assert [pt.predict(rules, row)[0] for row in rows] == together
        assert [pt.why(rules, row).conclusion for row in rows] == together
