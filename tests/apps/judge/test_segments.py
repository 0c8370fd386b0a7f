"""Each rule as a segment."""

import json
import math

import numpy as np
import pytest
from attrs import evolve
from pytest import approx
from support import table
from support.samples import loans

import purtree as pt
from purtree import edit, evaluation, examples, export, prune
from purtree.apps.judge.chance import wilson

SHAPE = {"x": {"a": (70, 10), "b": {"z": {"c": (12, 4), "d": (0, 4)}}}}


def test_segments_by_hand():
    tree = pt.from_counts(SHAPE, classes=["good", "bad"])
    found = evaluation.segments(tree, event="bad", confidence=0.9)
    assert [(s.rule.number, s.rows, s.events) for s in found] == [
        (3, 4, 4),
        (2, 16, 4),
        (1, 80, 10),
    ]
    assert [s.captured for s in found] == approx([4 / 18, 8 / 18, 1])
    assert (found[1].share, found[1].lift) == approx((0.16, 0.25 / 0.18))
    later = [{"x": "a", "z": "c", "class": "bad"}, {"x": "b", "z": "c", "class": "good"}]
    for model in (tree, pt.to_rules(tree)):
        again = evaluation.segments(model, later, event="bad")
        assert [(s.rule.number, s.rows, s.events) for s in again] == [
            (3, 0, 0),
            (2, 1, 0),
            (1, 1, 1),
        ]
    assert "3     0   0.0%       0       -" in export.to_text(again)
    assert export.to_csv(found).splitlines()[2].split(",")[3:7] == ["16", "0.16", "4", "0.25"]
    assert json.loads(export.to_json(again))["segments"][0]["rate"] is None
    assert "100 個樣本中有 18 個" in export.to_markdown(found, lang="zh-TW")
    with pytest.raises(pt.PurtreeError, match="event="):
        evaluation.segments(tree)


def test_counts_are_facts():
    data = loans()
    tree = pt.cart(data, class_weight="balanced", max_depth=2)
    assert pt.predict_proba(tree, data)[:, 0].mean() == approx(np.mean(data.y == 0))
    facts = {(s.rule.number, s.rows, s.events) for s in evaluation.segments(tree, data)}
    for model in (tree, prune.shrink(50)(tree), edit.relabel(tree, [0, 0], "bad")):
        assert {(s.rule.number, s.rows, s.events) for s in evaluation.segments(model)} == facts


@pytest.mark.parametrize(
    ("events", "rows", "interval"),
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
        (29, 29, (0.8830, 1)),
        (0, 0, (0, 1)),
    ],
)
def test_wilsons_interval_on_newcombes_examples(events, rows, interval):
    """Newcombe (1998), Statistics in Medicine 17, 857–872."""
    assert wilson(events, rows, 0.95) == approx(interval, abs=5e-5)


def test_an_interval_ends_at_exactly_none_or_all():
    assert {(wilson(0, n, 0.95)[0], wilson(n, n, 0.95)[1]) for n in range(1, 60)} == {(0, 1)}


def test_the_models_rate_is_free_of_class_weights():
    data = table(x=[0] * 10 + [1] * 10, y=["bad"] + ["good"] * 9 + ["bad"] * 4 + ["good"] * 6)
    tree = pt.cart(data, class_weight={"bad": 5, "good": 1})
    for model in (tree, pt.to_rules(tree)):
        assert [s.predicted for s in evaluation.segments(model, event="bad")] == approx([0.4, 0.1])
    shrunk = evaluation.segments(prune.shrink(20)(tree), event="bad")
    assert [s.predicted for s in shrunk] == approx([0.25 + 0.15 / 2, 0.25 - 0.15 / 2])


def test_a_branch_without_rows_has_no_rate_but_the_models():
    found = evaluation.segments(pt.from_counts([(3, 1), (0, 0), (1, 3)]), event=1)
    assert [(s.rows, s.predicted) for s in found] == [(4, 0.75), (0, 0.5), (4, 0.25)]
    assert math.isnan(found[1].rate)


def test_rules_without_counts_are_ordered_by_their_rates_in_the_rows():
    rows = {"x": [1, 1, 2, 2], "y": list("abbb")}
    rules = pt.parse_rules("IF x <= 1 THEN y = a\nOTHERWISE y = b", pt.cart(table(**rows)))
    found = evaluation.segments(rules, rows, event="b")
    assert [(s.rule.number, s.rate) for s in found] == [(2, 1), (1, 0.5)]
    assert all(math.isnan(s.predicted) for s in found)
    partly = evolve(rules, rules=[evolve(rules[0], stats=(1, 1), support=2), rules[1]])
    for model in (rules, partly):
        with pytest.raises(pt.PurtreeError, match="needs rows"):
            evaluation.segments(model, event="b")


def test_segments_take_a_model():
    with pytest.raises(pt.PurtreeError, match="a tree or a rule list"):
        evaluation.segments(examples.loan())


def test_no_interval_is_given_where_none_would_cover():
    data = loans()
    tree = pt.cart(data, max_depth=3)
    for rows in (None, data):
        assert {(s.low, s.high) for s in evaluation.segments(tree, rows)} == {(None, None)}
    assert "interval " not in str(evaluation.segments(tree))
    assert all(s.low < s.high for s in evaluation.segments(tree, loans(500)))
    chosen = pt.auto(data)
    assert evaluation.segments(chosen)[0].low > 0
    assert (
        evaluation.segments(pt.edit.split_at(chosen, [], pt.Cuts("z", [0.5]), data))[0].low is None
    )
