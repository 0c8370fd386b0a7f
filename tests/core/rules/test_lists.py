"""Rule lists as sequences: their views, and rules that stand for several."""

import pytest
from attrs import evolve
from pytest import approx
from support.grid import SCHEMA, listed

import purtree as pt
from purtree import examples, export
from purtree.core.rules.records import pooled_rule

LOW = pt.Interval("x", high=1, missing=True)


def test_a_view_is_for_reading():
    rules = pt.to_rules(pt.id3(examples.weather()))
    view = rules.for_class("no").sorted_by("support")
    assert [(rule.conclusion, rule.support) for rule in view] == [("no", 3), ("no", 2)]
    for use in (lambda: pt.predict(view, examples.weather()), lambda: export.to_sql(view)):
        with pytest.raises(pt.PurtreeError, match="is for reading"):
            use()


@pytest.mark.parametrize(
    ("key", "numbers"),
    [
        ("support", [2, 4, 1, 3]),
        ("confidence", [4, 3, 1, 2]),
        ("length", [3, 4, 1, 2]),
        ("conclusion", [2, 3, 1, 4]),
        (lambda rule: -rule.number, [4, 3, 2, 1]),
    ],
)
def test_sorting(key, numbers):
    rules = pt.to_rules(pt.from_counts([[(1, 3), (6, 4)], (2, 0), (0, 5)]))
    assert [rule.number for rule in rules.sorted_by(key)] == numbers


def test_a_slice_is_a_view_and_an_item_is_a_rule():
    rules = pt.to_rules(pt.id3(examples.weather()))
    assert (rules[1:3].match, list(rules[1:3])) == ("view", [rules[1], rules[2]])
    assert rules[-1].number == 5


def test_a_view_of_an_unchecked_list_is_still_checked():
    with pytest.raises(pt.PurtreeError, match="no category"):
        pt.to_rules(listed(("unknown",))[:1])


def test_rules_of_unknown_support_are_equal():
    assert pt.Rule(1, (), "a", float("nan")) == pt.Rule(1, (), "a", float("nan"))
    assert pt.Rule(1, (), "a", 1.0) != pt.Rule(1, (), "a", 2.0)


def test_a_policy_needs_a_decision():
    with pytest.raises(pt.PurtreeError, match="no decision"):
        pt.shorten(evolve(listed(match="view"), origin="policy"))


def test_a_rule_without_conditions_reads_by_its_place():
    alone, two = listed(("a",)), listed(("a", LOW), ("b",))
    lists = alone, two, two[1:], evolve(alone, origin="policy")
    assert [rules.bare for rules in lists] == ["always", "else", "else", "first"]


def test_a_pooled_rule_has_the_rows_of_its_members():
    members = [
        pt.Rule(1, (), "a", 4, 0.75, (3, 1, 0), 10, shares=(0.6, 0.4, 0)),
        pt.Rule(2, (), "a", 0, 0.9, (90, 10, 0), 99, shares=(0.9, 0.1, 0)),
        pt.Rule(3, (), "a", 12, 0.5, (6, 4, 2), 2, shares=(0.4, 0.4, 0.2)),
    ]
    pooled = pooled_rule(7, (LOW,), members, SCHEMA)
    assert (pooled.number, pooled.conditions, pooled.support) == (7, (LOW,), 16)
    assert (pooled.stats, pooled.confidence, pooled.value) == ((9, 5, 2), 9 / 16, (40 + 24) / 16)
    assert pooled.shares == approx((0.45, 0.4, 0.15))
    assert pooled_rule(2, (), members[1:2], SCHEMA) == members[1]


def test_a_pooled_rule_has_no_figure_that_a_member_lacks():
    members = [
        pt.Rule(1, (), "a", 4, 0.75, (3, 1, 0), shares=(0.6, 0.4, 0)),
        pt.Rule(2, (), "a", 2),
    ]
    assert pooled_rule(1, (), members, SCHEMA) == pt.Rule(1, (), "a", 6)


def test_a_policy_with_a_decision_answers():
    policy = evolve(listed(("a",), ("b", LOW), match="last"), origin="policy")
    assert pt.predict(policy, {"x": [0, 5]}).tolist() == ["b", "a"]
