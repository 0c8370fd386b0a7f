"""Cut-offs and totals by action, against sums that are worked out by hand."""

import duckdb
import pyarrow
import pytest
from pytest import approx
from scipy.stats import binomtest
from support import quiet

import purtree as pt
from purtree import edit, evaluation, export

# In training, b and c have one rate, and a is the safest. In these rows, a is not.
TREE = pt.from_counts(
    {"k": {"a": (99, 1), "b": (90, 10), "c": (45, 5), "d": (5, 5)}},
    classes=["good", "bad"],
    target="y",
)
ROWS = {
    "k": list("aabbccdd"),
    "y": ["bad", "good", "good", "good", "good", "good", "bad", "bad"],
    "loan": [10, 30, 20, 40, 50, 50, 100, 100],
}
PAYOFFS = {"good": 0.1, "bad": -0.6}


def test_cutoffs_by_hand():
    lines = evaluation.cutoffs(TREE, ROWS, amount="loan", payoffs=PAYOFFS, event="bad")
    assert [(x.predicted, x.rows, x.share, x.events) for x in lines] == [
        (0.01, 2, 0.25, 1),
        (0.1, 6, 0.75, 1),
        (0.5, 8, 1, 3),
    ]
    assert [x.amount for x in lines] == [40, 200, 400]
    assert [x.amount_rate for x in lines] == approx([0.25, 0.05, 0.525])
    assert [x.profit for x in lines] == approx([3 - 6, 19 - 6, 19 - 126])
    assert (lines[1].low, lines[1].high) == approx(
        tuple(binomtest(1, 6).proportion_ci(method="wilson"))
    )
    assert list(lines.to_frame())[:4] == ["predicted", "rows", "share", "events"]
    assert "2, 3" in export.to_text(lines, lang="zh")


def test_a_campaign_takes_the_highest_first_and_a_payoff_is_then_for_a_row():
    lines = evaluation.cutoffs(
        TREE, ROWS, payoffs={"good": -1, "bad": 9}, highest_first=True, event="bad"
    )
    assert [(x.rows, x.profit, x.amount) for x in lines] == [
        (2, 18, None),
        (6, 14, None),
        (8, 22, None),
    ]


def test_amounts_count_with_their_rows_weights():
    rows = quiet({**ROWS, "w": [3] + [1] * 7}, weights="w", weighting="counts", event="bad")
    first = evaluation.cutoffs(TREE, rows, amount="loan")[0]
    assert (first.rows, first.amount, first.amount_rate) == (4, 60, 0.5)


def test_an_amount_may_be_zero():
    first = evaluation.cutoffs(TREE, ROWS | {"loan": [0] + [5] * 7}, amount="loan", event="bad")[0]
    assert (first.rate, first.amount, first.amount_rate) == (0.5, 5, 0)


def test_a_group_across_segments_is_one_observation():
    rows = {"k": list("ab") * 8, "y": ["bad"] * 4 + ["good"] * 12, "g": [n // 2 for n in range(16)]}
    last = evaluation.cutoffs(TREE, quiet(rows, groups="g", event="bad"))[-1]
    assert (last.low, last.high) == approx(tuple(binomtest(2, 8).proportion_ci(method="wilson")))


def test_on_autos_training_rows_the_interval_is_that_of_the_segments():
    tree = pt.auto(pt.examples.home_loans().take(range(0, 6000, 12)), 4)
    top, line = evaluation.segments(tree)[0], evaluation.cutoffs(tree, highest_first=True)[0]
    assert (line.low, line.high) == approx((top.low, top.high))
    other = evaluation.cutoffs(tree, pt.examples.home_loans().take(range(1, 6000, 12)))[0]
    wilson = binomtest(int(other.events), int(other.rows)).proportion_ci(method="wilson")
    assert (other.low, other.high) == approx(tuple(wilson))


def test_totals_of_a_policy_and_of_typed_rules():
    policy = edit.cut_off(TREE, ROWS, share=0.75, event="bad")
    typed = pt.parse_rules("IF k = d THEN decline\nOTHERWISE approve", quiet(ROWS, event="bad"))
    for model in (policy, typed):
        found = {
            x.action: x for x in evaluation.totals(model, ROWS, amount="loan", payoffs=PAYOFFS)
        }
        assert (found["approve"].share, found["approve"].rate) == approx((0.75, 1 / 6))
        assert (found["decline"].amount_rate, found["decline"].profit) == approx((1, -120))
    assert [x.rows for x in evaluation.totals(policy)] == [250, 10]
    stricter = edit.cut_off(TREE, ROWS, share=0.25, event="bad")
    change = pt.compare(typed, stricter, ROWS, amount="loan", payoffs=PAYOFFS)
    approved = [x.profit for own in change.totals.values() for x in own if x.action == "approve"]
    assert approved == approx([13, -3]) and "Rate by amount" in str(change)


@pytest.mark.parametrize(
    ("changes", "options", "words"),
    [
        ({"loan": [None] + [1] * 7}, {"amount": "loan"}, "'loan', is missing in 1 of the 8 rows"),
        ({"loan": [1, -1] + [1] * 6}, {"amount": "loan"}, "negative .* row 2"),
        ({}, {"amount": "lone"}, "no column 'lone'.*Did you mean 'loan'"),
        ({}, {"amount": "k"}, "column of numbers"),
        ({}, {"payoffs": {"good": 1}}, "no payoff for 'bad'"),
        ({}, {"payoffs": {"good": 1, "bda": 1}}, "no class"),
    ],
)
def test_faults_are_named(changes, options, words):
    with pytest.raises(pt.PurtreeError, match=words):
        evaluation.cutoffs(TREE, ROWS | changes, event="bad", **options)


def test_an_engine_counts_rows_and_refuses_amounts():
    rows = duckdb.from_arrow(pyarrow.table(ROWS))
    assert evaluation.cutoffs(TREE, rows, event="bad") == evaluation.cutoffs(
        TREE, ROWS, event="bad"
    )
    with pytest.raises(pt.PurtreeError, match=r"amount= .* engine"):
        evaluation.totals(TREE, rows, amount="loan")


def test_what_was_not_asked_for_is_none():
    for line in evaluation.totals(TREE, ROWS, event="bad"):
        assert (line.amount, line.amount_rate, line.profit) == (None, None, None)


def test_sums_that_a_model_lacks_need_rows():
    typed = pt.parse_rules("IF k = d THEN bad\nOTHERWISE good", TREE)
    for model, options in ((TREE, {"amount": "loan"}), (typed, {})):
        with pytest.raises(pt.PurtreeError, match="needs rows"):
            evaluation.totals(model, **options)


@pytest.mark.parametrize("money", [{"amount": "loan"}, {"payoffs": PAYOFFS}])
def test_either_kind_of_money_asks_compare_for_totals(money):
    assert [x.rows for x in pt.compare(TREE, TREE, ROWS, **money).totals["new"]] == [8]
    assert not pt.compare(TREE, TREE, ROWS).totals


@pytest.mark.parametrize(("last", "shown"), [(992.5, " 999.5 "), (993, " 1,000 ")])
def test_money_is_rounded_from_a_thousand_up(last, shown):
    rows = ROWS | {"loan": [1] * 7 + [last]}
    assert shown in str(evaluation.cutoffs(TREE, rows, amount="loan", event="bad"))


@pytest.mark.parametrize(("rules", "end"), [(6, "5, 6"), (7, "5, 6 …")])
def test_a_line_names_at_most_six_rules(rules, end):
    lines = evaluation.cutoffs(pt.from_counts([(9, 1)] * rules), event=1)
    assert f"{end}\n" in str(lines)
