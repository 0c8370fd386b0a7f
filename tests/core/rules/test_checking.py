"""Lists that were built by hand are checked before they are used."""

import datetime as dt
import logging
import math

import pytest
from attrs import evolve
from support import table
from support.grid import listed

import purtree as pt
from purtree import Interval, IsMissing, OneOf
from purtree.core.rules import checking

LOW, HIGH = Interval("x", high=1, missing=True), Interval("x", low=1)
P, REST = OneOf("k", ("p",)), OneOf("k", ("q", "r"), missing=True)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (("a", "x > 1"), "is no Interval"),
        (("a", Interval("k", 1)), "cannot test the categorical column"),
        (("a", OneOf("x", (1,))), "cannot test the numeric column"),
        (("a", Interval("x", low=math.inf)), "cannot lie between"),
        (("a", Interval("x", high=-math.inf)), "cannot lie between"),
        (("a", Interval("x", low=math.nan)), "cannot lie between"),
        (("a", OneOf("k", ())), "lists no category"),
        (("a", OneOf("k", ("s",))), "'s' is no category of 'k'"),
        (("d", P), "'d' is no category of 'y'"),
    ],
)
def test_a_bad_rule_is_named(rule, words):
    with pytest.raises(pt.PurtreeError, match=f"Rule 2: .*{words}"):
        pt.to_rules(listed(("a", LOW), rule, ("b",)))


def test_a_negative_count_is_refused():
    rules = evolve(listed(), rules=[pt.Rule(1, (), "a", 1, stats=(2, -1, 0))])
    with pytest.raises(pt.PurtreeError, match="A count"):
        pt.to_rules(rules)


def test_conditions_and_conclusions_take_their_columns_own_values():
    days = [dt.date(1970, 1, 1), dt.date(1970, 1, 5)]
    schema = table(d=days, k=["red", "blue"], y=[0.5, 2], task="regression").schema
    given = Interval("d", low=dt.date(1970, 1, 2)), OneOf("k", "red")
    rules = [pt.Rule(1, given, 3, 1), pt.Rule(2, (), 0.5, 1)]
    first = pt.to_rules(pt.RuleList(rules, schema, {}, "first"))[0]
    assert first.conditions == (Interval("d", low=86_400e6), OneOf("k", ("red",)))
    assert first.conclusion == 3


@pytest.mark.parametrize(
    ("rules", "row"),
    [
        ([("a", LOW)], "a row in which x = 2"),
        ([("a", Interval("x"))], "a row in which x is missing"),
        ([("a", LOW), ("b", HIGH, REST)], "a row in which x = 2 and k = p"),
        ([("a", LOW, HIGH)], "any row"),
    ],
)
def test_a_gap_is_shown_by_a_row(rules, row):
    with pytest.raises(pt.PurtreeError, match=f"No rule matches {row}\\."):
        pt.to_rules(listed(*rules))


def test_a_view_may_have_gaps():
    assert len(pt.to_rules(listed(("a", LOW), match="view"))) == 1


def test_rules_may_overlap_only_if_they_are_ordered():
    rules = ("a", LOW, P), ("b", HIGH), ("c", LOW, REST)
    assert len(pt.to_rules(listed(*rules, match="one"))) == 3
    overlapping = (*rules, ("a", HIGH, P))
    assert len(pt.to_rules(listed(*overlapping))) == 4
    with pytest.raises(pt.PurtreeError, match="Rules 2 and 4 can match one row"):
        pt.to_rules(listed(*overlapping, match="one"))


def idle(rules):
    return checking.idle_rules(rules, checking.regions_of(rules, rules.tested))


def test_rules_that_can_never_fire():
    rules = listed(("a", LOW), ("b", Interval("x", 2, 1)), ("b", HIGH, P), ("c", HIGH), ("a", P))
    assert idle(rules) == {
        1: "its conditions contradict each other",
        4: "the rules before it take all its rows",
    }
    assert idle(evolve(rules, match="last")) == {1: "its conditions contradict each other"}
    assert idle(listed(("a", IsMissing("x"), HIGH), ("b",))).keys() == {0}


def test_rules_that_overlap_too_much_are_left_in_doubt(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "purtree")
    monkeypatch.setattr(checking, "_PIECES_FOR_WARNINGS", 0)
    assert idle(listed(("a", LOW), ("b", LOW))).keys() == {1}
    assert not caplog.text
    rules = listed(("a", LOW), ("b", P), ("c", REST), ("a",))
    counted = evolve(rules, rules=[*rules, pt.Rule(5, (), "a", 1)])
    assert idle(counted) == {}
    assert "whether the last 3 can ever fire" in caplog.text


def test_a_regressions_conclusion_is_a_number():
    schema = table(x=[0, 1], y=[0.5, 2], task="regression").schema
    with pytest.raises(pt.PurtreeError, match="Its conclusion"):
        pt.to_rules(pt.RuleList([pt.Rule(1, (), math.nan, 1)], schema, {}, "first"))
