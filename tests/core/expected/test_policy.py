"""Solutions and classifiers as rules of action."""

import json
import re

import pytest
from pytest import approx
from support import reference, table
from support.decisions import (
    SMALL,
    choice,
    coin,
)

import purtree as pt
from purtree import decide, examples, export
from purtree.errors import OptionError


def test_factory_policy():
    factory = examples.factory()
    rules = pt.to_rules(decide.solve(factory))
    assert [(r.conditions, r.conclusion, r.support, r.value) for r in rules] == [
        ((), SMALL, 1, 719),
        ((pt.OneOf("demand", ("good",)),), "expand", 0.7, 930),
    ]
    assert list(pt.predict(rules, {"demand": [None, "good", "poor"]})) == [SMALL, "expand", SMALL]
    assert "IF demand = good THEN expand" in export.to_text(rules)


def test_best_actions_on_credit_g():
    data, _ = reference("credit-g")
    tree = pt.cart(data, max_depth=3)
    rules = decide.best_actions(
        tree, {"accept": {"good": 0, "bad": -5}, "refuse": {"good": -1, "bad": 0}}
    )
    good, bad = pt.predict_proba(tree, data).T
    assert list(pt.predict(rules, data)) == [
        "accept" if 5 * b <= g else "refuse" for g, b in zip(good, bad, strict=True)
    ]
    priced = pt.cart(data, max_depth=3, costs={("bad", "good"): 5})
    assert sum(rule.value * rule.support for rule in rules) == approx(
        -pt.evaluation.score(priced).cost
    )
    with pytest.raises(pt.PurtreeError, match="no payoff for 'bad'"):
        decide.best_actions(tree, {"accept": {"good": 0}})


def rules_of(root):
    rules = pt.to_rules(decide.solve(root))
    return [(r.number, r.conclusion, r.support, r.value) for r in rules]


def test_decisions_with_nothing_learned_between_are_one_rule():
    later = choice(c=choice(d=8, e=0))
    root = choice(a=choice(b=coin(coin(later, 0, "second"), 0)))
    assert rules_of(root) == [(1, "a → b", 1, 2), (2, "c → d", 0.25, 8)]
    conditions = list(pt.to_rules(decide.solve(root)))[1].conditions
    assert conditions == (pt.OneOf("coin", ("heads",)), pt.OneOf("second", ("heads",)))


def test_a_policy_waits_for_a_first_chance_and_skips_a_settled_one():
    root = coin(coin(choice(a=8), 0), choice(b=2))
    assert rules_of(root) == [(1, "wait", 1, 5), (2, "a", 0.5, 8), (3, "b", 0.5, 2)]
    assert [len(rule.conditions) for rule in pt.to_rules(decide.solve(root))] == [0, 1, 1]


def test_without_a_decision_there_is_no_rule():
    assert rules_of(coin(1, 0)) == []


@pytest.mark.parametrize(("name", "target"), [("coin", "action"), ("action", "best action")])
def test_the_target_is_named_apart_from_the_chances(name, target):
    rules = pt.to_rules(decide.solve(coin(choice(a=1), 0, name)))
    assert rules.schema.target.name == target


LOANS = pt.from_counts([(9, 1), (3, 1), (5, 1)], classes=["good", "bad"])


def test_each_leaf_takes_its_best_action_and_the_first_of_a_tie():
    payoffs = {"accept": {"good": 0, "bad": -5}, "refuse": {"good": -1, "bad": 0}}
    rules = decide.best_actions(LOANS, payoffs)
    assert [(rule.conclusion, rule.support) for rule in rules] == [
        ("accept", 10),
        ("refuse", 4),
        ("accept", 6),
    ]
    assert [rule.value for rule in rules] == approx([-5 / 10, -3 / 4, -5 / 6])


@pytest.mark.parametrize("payoffs", [5, {}, {"a": {"good": 1, "bad": 1}, "b": 5}])
def test_payoffs_are_a_table_of_actions_and_classes(payoffs):
    with pytest.raises(OptionError, match="payoffs must be"):
        decide.best_actions(LOANS, payoffs)


def test_class_weights_do_not_change_the_worth_of_an_action():
    data = table(x=list("aaaabbbb"), y=["good"] * 3 + ["bad"] * 4 + ["good"])
    tree = pt.cart(data, class_weight={"good": 1, "bad": 2})
    rules = decide.best_actions(tree, {"accept": {"good": 4, "bad": -4}})
    assert sorted((rule.value, rule.support, rule.shares) for rule in rules) == [
        (-2, 4, None),
        (2, 4, None),
    ]


def test_payoffs_that_cancel_still_tie():
    payoffs = {"wait": {0: 0, 1: 0}, "act": {0: 0.9, 1: -0.3}}
    for order in (payoffs, dict(reversed(payoffs.items()))):
        assert decide.best_actions(pt.from_counts((1, 3)), order)[0].conclusion == next(iter(order))


def test_a_policy_without_probabilities_is_saved_and_exported(tmp_path):
    later = choice("later", sell=40, keep=10)
    demand = decide.Chance("demand", [decide.Branch("good"), decide.Branch("poor", later)])
    solution = decide.solve(choice(build=demand, wait=-1), criterion="maximin")
    policy = pt.to_rules(solution)
    pt.save(policy, tmp_path / "policy.json")
    loaded = pt.load(tmp_path / "policy.json")
    assert loaded == policy
    assert list(pt.predict(loaded, {"demand": [None, "poor"]})) == ["build", "sell"]
    assert [rule["support"] for rule in json.loads(export.to_json(policy))["rules"]] == [1, None]
    assert export.to_pmml(policy).count("recordCount") == 1
    assert not re.search(r"\bnan\b", export.to_html(solution))
