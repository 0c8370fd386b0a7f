"""Shorter lists that give every row the same conclusion."""

import re

import pytest
from support import table
from support.grid import GRID, any_tree, listed, meets

import purtree as pt
from purtree import Interval, OneOf, examples, export


def printed(model):
    return re.findall(r"(?:IF|OTHERWISE) .*", export.to_text(model))


def test_shortening_the_weather_leaves_two_exceptions_and_a_default():
    assert printed(pt.shorten(pt.id3(examples.weather()))) == [
        "IF Outlook = sunny † AND Humidity = High † THEN Play = no",
        "IF Outlook = rain AND Windy = true THEN Play = no",
        "OTHERWISE Play = yes",
    ]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("learn", [pt.cart, pt.id3])
def test_every_row_keeps_its_answer_and_every_training_row_is_counted_once(seed, learn):
    tree, data = any_tree(seed, learn, size=50)
    short = pt.shorten(tree)
    first = [next(rule for rule in short if meets(rule.conditions, row)) for row in GRID]
    assert [rule.conclusion for rule in first] == pt.predict(tree, GRID).tolist()
    assert sum(rule.support for rule in short) == pytest.approx(len(data))
    assert len(short) <= len(pt.to_rules(tree))
    assert (short[-1].conditions, short.match, short.origin) == ((), "first", "shortened")


def test_neighbours_with_one_conclusion_merge_and_the_commonest_is_the_default():
    leaves = {"p": (2, 0), "q": (0, 9), "r": (3, 1), "s": (0, 4)}
    short = pt.shorten(pt.from_counts({"k": leaves}))
    assert [(rule.conditions, rule.conclusion, rule.stats) for rule in short] == [
        ((OneOf("k", ("p", "r")),), 0, (5, 1)),
        ((), 1, (0, 13)),
    ]


def test_a_column_that_changes_nothing_is_dropped_so_that_more_can_merge():
    either = {"j": {"u": (2, 0), "v": (1, 0)}}
    short = pt.shorten(pt.from_counts({"k": {"p": either, "q": (1, 0), "r": (0, 9)}}))
    assert [rule.conditions for rule in short] == [(OneOf("k", ("p", "q")),), ()]


def test_the_default_is_whichever_conclusion_makes_the_list_shorter():
    """The commoner class takes three conditions to describe, and the rarer four."""
    last = {"c": {"yes": (0, 9), "no": (1, 0)}}
    shape = {"a": {"yes": (0, 9), "no": {"b": {"yes": (1, 0), "no": last}}}}
    short = pt.shorten(pt.from_counts(shape))
    found = [([c.feature for c in rule.conditions], rule.conclusion) for rule in short]
    assert found == [(["a"], 1), (["b", "c"], 1), ([], 0)]


def test_the_rules_with_more_rows_come_first():
    data = table(x=[1, 2, 2, 3, 3, 3, 4, 5], y=list("abbaaaba"))
    assert [(rule.conclusion, rule.support) for rule in pt.shorten(pt.cart(data))] == [
        ("b", 2),
        ("b", 1),
        ("a", 5),
    ]


def test_one_conclusion_needs_one_rule():
    assert [rule.conditions for rule in pt.shorten(pt.from_counts([(3, 1), (2, 0)]))] == [()]


def test_an_ordered_list_stays_and_a_written_one_keeps_its_origin():
    rules = ("a", Interval("x", high=1, missing=True)), ("b", Interval("x", low=1))
    assert [len(rule.conditions) for rule in pt.shorten(listed(*rules))] == [1, 1]
    short = pt.shorten(listed(*rules, match="one"))
    assert ([len(rule.conditions) for rule in short], short.origin) == ([1, 0], "written")


def test_of_conclusions_with_equal_rows_the_one_that_comes_first_stays_first():
    leaves = {"p": (1, 0, 0), "q": (0, 2, 0), "r": (1, 0, 0), "s": (0, 0, 9)}
    assert [rule.conclusion for rule in pt.shorten(pt.from_counts({"k": leaves}))] == [0, 1, 2]


@pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")
def test_a_rule_that_can_never_hold_is_dropped():
    data = pt.dataset({"x": [1, 2], "y": ["p", "q"]}, "y")
    rules = pt.parse_rules("IF x > 2 AND x < 1 THEN p\nELSE q", data)
    assert [rule.conclusion for rule in pt.shorten(rules)] == ["q"]
