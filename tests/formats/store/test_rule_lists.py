"""The file of a rule list, and its hash."""

import json

import pytest
from attrs import evolve
from support import table
from support.grid import listed

import purtree as pt
from purtree import Interval, IsMissing, OneOf, examples, prune
from purtree.core.rules.fingerprint import fingerprint

CONDITIONS = [
    (Interval("x", 1, 2), {"range": {">": 1, "<=": 2}, "missing": False}),
    (Interval("x", 1, 2, True, False, True), {"range": {">=": 1, "<": 2}, "missing": True}),
    (Interval("x", low=1), {"range": {">": 1}, "missing": False}),
    (Interval("x", high=1), {"range": {"<=": 1}, "missing": False}),
    (Interval("x", high=1, missing=True), {"range": {"<=": 1}, "missing": True}),
    (IsMissing("x"), {"missing": True}),
    (OneOf("k", ("p", "r")), {"in": ["p", "r"], "missing": False}),
    (OneOf("k", ("p", "r"), True), {"in": ["p", "r"], "missing": True}),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rules.json"


@pytest.mark.parametrize(("condition", "written"), CONDITIONS)
def test_a_condition_is_written_plainly_and_read_back(path, condition, written):
    pt.save(listed(("a", condition), ("b",)), path)
    [found] = json.loads(path.read_text())["rules"][0]["conditions"]
    assert found == {"feature": condition.feature, **written}
    assert pt.load(path)[0].conditions == (condition,)


@pytest.mark.parametrize(
    "make",
    [
        lambda: prune.shrink(3)(pt.id3(examples.weather(), class_weight="balanced")),
        lambda: pt.cart(pt.dataset({"x": [0, 1], "y": ["a", "b"]}, "y", event="a")),
        lambda: pt.cart(table(x=[0, 0, 1], y=[1, 2, 7.5], task="regression")),
        lambda: pt.parse_rules("IF Outlook = sunny THEN stay\nOTHERWISE go", examples.weather()),
    ],
    ids=["shrunk", "event", "regression", "actions"],
)
def test_a_list_comes_back_whole(path, make):
    rules = pt.to_rules(make())
    pt.save(rules, path)
    assert (pt.load(path), pt.load(path).schema.event) == (rules, rules.schema.event)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ({"counts": [1, 2]}, "must number 3"),
        ({"shares": [1]}, "must number 3"),
        ({"conditions": [{"feature": "x", "missing": False}]}, "range"),
        ({"conditions": [{"feature": "x", "missing": False, "range": {">": 1, ">=": 2}}]}, ">="),
    ],
)
def test_a_damaged_rule_is_refused(path, damage, words):
    pt.save(listed(("a", IsMissing("x")), ("b",)), path)
    document = json.loads(path.read_text())
    document["rules"][0].update(damage)
    path.write_text(json.dumps(document))
    with pytest.raises(pt.PurtreeError, match=words):
        pt.load(path)


def test_each_condition_has_its_own_hash():
    hashes = {fingerprint(listed(("a", condition), ("b",))) for condition, _ in CONDITIONS}
    assert len(hashes) == len(CONDITIONS)


def test_the_hash_follows_rates_and_not_the_order_of_conditions_or_categories():
    same, double, other = (
        fingerprint(pt.to_rules(pt.from_counts([first, (0, 2)])))
        for first in [(3, 1), (6, 2), (4, 1)]
    )
    assert same == double != other
    rules = listed(("a", Interval("x", 1), OneOf("k", ("p", "r"))), ("b",))
    turned = listed(("a", OneOf("k", ("r", "p")), Interval("x", 1)), ("b",))
    assert fingerprint(rules) == fingerprint(turned) != fingerprint(evolve(rules, match="last"))
