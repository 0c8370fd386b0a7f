"""Lists of rules in files."""

from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLES
from support.strategies import fitted

import purtree as pt


@given(fitted(), st.booleans())
def test_a_saved_list_loads_equal(tmp_path_factory, made, shorten):
    rules = (pt.shorten if shorten else pt.to_rules)(pt.prune.shrink(2)(made[0]))
    pt.save(rules, path := tmp_path_factory.getbasetemp() / "rules.json")
    assert pt.load(path) == rules


def test_the_first_version_of_a_saved_list_opens():
    rules = pt.load(SAMPLES / "rule-list-v1.json")
    assert pt.predict(rules, {"age": [17, 40, None], "home": ["own"] * 3}).tolist() == [
        "decline",
        "approve",
        "refer",
    ]
    assert [s.events for s in pt.evaluation.segments(rules)] == [3, 1, 1]


def test_the_second_version_of_a_saved_list_opens():
    first, second = pt.evaluation.segments(pt.load(SAMPLES / "rule-list-v2.json"))
    assert [(s.rows, s.events) for s in (first, second)] == [(160, 120), (10, 2.5)]
    assert second.rule.stats.unit == 2.5  # Its weight of 10 is that of 4 rows.


def test_the_saved_list_of_a_policy_opens():
    rules = pt.load(SAMPLES / "policy-rule-list-v2.json")
    assert pt.predict(rules, {"debt": [30, None]}).tolist() == ["approve", "decline"]
    assert [rule.name for rule in rules] == [None, "R01"]
    assert "debt > 40 (6) or missing (10)" in str(pt.evaluation.segments(rules))
