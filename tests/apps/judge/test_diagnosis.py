"""The two-by-two table and its figures, against sums by hand, SciPy and a known truth."""

import json
import math

import numpy as np
import pytest
from pytest import approx
from scipy.stats import beta, binomtest
from support import quiet

import purtree as pt
from purtree import edit, evaluation, export


def patients(tp, fp, fn, tn):
    return {
        "x": [1] * (tp + fp) + [0] * (fn + tn),
        "y": ["ill"] * tp + ["well"] * fp + ["ill"] * fn + ["well"] * tn,
    }


DATA = quiet(patients(9, 3, 1, 17), event="ill")
TREE = pt.cart(DATA)
ROWS = patients(20, 180, 10, 1820)
TYPED = pt.parse_rules("IF x > 0 THEN scan\nOTHERWISE discharge", DATA)
POLICY = edit.cut_off(TREE, None, ("scan", "discharge"), share=0.5, highest_first=True)


@pytest.mark.parametrize(
    ("model", "positive"),
    [
        (TREE, None),
        (pt.to_rules(TREE), None),
        (pt.cart(quiet(patients(9, 3, 1, 17))), "ill"),
        (POLICY, "scan"),
        (TYPED, ["scan"]),
    ],
)
def test_the_figures_by_hand(model, positive):
    found = evaluation.diagnose(model, ROWS, positive=positive, confidence=0.9)
    assert (found.tp, found.fp, found.fn, found.tn) == (20, 180, 10, 1820)
    shares = {"sensitivity": (20, 30), "specificity": (1820, 2000), "ppv": (20, 200)}
    for name, (hits, rows) in (shares | {"npv": (1820, 1830)}).items():
        own, exact = getattr(found, name), binomtest(hits, rows).proportion_ci(0.9)
        assert (own.value, own.low, own.high) == approx((hits / rows, *exact))
    assert (found.lr_positive.value, found.lr_negative.value) == approx((200 / 27, 100 / 273))


def test_in_a_large_sample_the_ratios_have_the_intervals_of_the_log_method():
    found = evaluation.diagnose(TREE, patients(4000, 2000, 1000, 8000))
    for own, a, b in ((found.lr_positive, 4000, 2000), (found.lr_negative, 1000, 8000)):
        half = 1.96 * math.sqrt(1 / a - 1 / 5000 + 1 / b - 1 / 10_000)
        assert np.log([own.low / own.value, own.high / own.value]) == approx(
            [-half, half], rel=0.05
        )


def test_empty_cells():
    found = evaluation.diagnose(TREE, patients(12, 0, 0, 40))
    assert (found.lr_positive.value, found.lr_positive.high) == (math.inf, math.inf)
    assert (found.lr_negative.value, found.lr_negative.low) == (0, 0)
    assert 1 < found.lr_positive.low < math.inf and 0 < found.lr_negative.high < 1
    assert "–∞" in str(found) and json.loads(export.to_json(found))["ppv"]["high"] == 1
    none = evaluation.diagnose(TREE, patients(0, 3, 0, 40))
    assert math.isnan(none.sensitivity.value) and math.isnan(none.lr_positive.value)
    assert (none.sensitivity.low, none.sensitivity.high) == (0, 1)
    assert "nan" not in str(none)


@pytest.mark.parametrize("rows", [None, DATA])
def test_the_rows_that_chose_a_tree_give_no_interval(rows):
    found = evaluation.diagnose(TREE, rows)
    assert found.sensitivity == evaluation.Estimate(0.9, None, None)
    assert found.lr_positive.low is None and "chose the segments" in str(found)
    assert evaluation.diagnose(TYPED, DATA, positive="scan").sensitivity.low < 0.9


@pytest.mark.parametrize("positive", ["Scan it", []])
def test_what_is_positive_must_be_an_answer(positive):
    with pytest.raises(pt.PurtreeError, match="'scan', 'discharge' with positive="):
        evaluation.diagnose(POLICY, ROWS, positive=positive)


@pytest.mark.parametrize(
    ("ill_weight", "well_weight", "spread"), [(1, 1, 0), (1, 1, 1), (1, 30, 0), (30, 1, 0)]
)
def test_the_intervals_cover(ill_weight, well_weight, spread):
    """The sample has 40 events and 80 other rows, whose weights may follow the outcome."""
    rng, is_ill = np.random.default_rng(0), np.arange(120) < 40
    ill, well = 40 * ill_weight, 80 * well_weight
    truth = {
        "sensitivity": 0.9,
        "specificity": 0.95,
        "ppv": 0.9 * ill / (0.9 * ill + 0.05 * well),
        "npv": 0.95 * well / (0.95 * well + 0.1 * ill),
        "lr_positive": 0.9 / 0.05,
        "lr_negative": 0.1 / 0.95,
    }

    def covered():
        rows = {
            "x": 1 * (rng.random(120) < np.where(is_ill, 0.9, 0.05)),
            "y": np.where(is_ill, "ill", "well"),
            "w": np.where(is_ill, ill_weight, well_weight) * rng.lognormal(0, spread, 120),
        }
        found = evaluation.diagnose(TREE, quiet(rows, weights="w", weighting="sample"))
        return [
            getattr(found, n).low <= true <= getattr(found, n).high for n, true in truth.items()
        ]

    assert np.mean([covered() for _ in range(80)], axis=0).min() >= 0.93


def test_sampling_weights_give_no_certainty_and_counts_do():
    rows = ROWS | {"w": [1500] * len(ROWS["x"])}
    plain = evaluation.diagnose(TREE, ROWS).sensitivity
    sample, counts = (
        evaluation.diagnose(TREE, quiet(rows, weights="w", weighting=meaning)).sensitivity
        for meaning in ("sample", "counts")
    )
    assert (sample.low, sample.high) == approx((plain.low, plain.high))
    assert (counts.low, counts.high) == approx(tuple(binomtest(30_000, 45_000).proportion_ci()))


def test_a_rare_heavy_row_gives_the_size_that_the_variance_implies():
    """The share 0.9 has the variance (0.1² × 90 + 0.9² × 10²) / 100², which is 0.00819."""
    rows = quiet(patients(90, 1, 0, 0) | {"w": [1] * 90 + [10]}, weights="w", weighting="sample")
    size = 0.9 * 0.1 / 0.00819
    assert evaluation.diagnose(TREE, rows).ppv.low == approx(
        beta.ppf(0.025, 0.9 * size, 0.1 * size + 1)
    )


def test_the_rows_of_one_patient_count_once():
    twice = {name: own * 2 for name, own in (ROWS | {"g": list(range(2030))}).items()}
    found = evaluation.diagnose(TREE, quiet(twice, groups="g")).sensitivity
    assert found.low == approx(binomtest(20, 30).proportion_ci().low)


def test_the_table_is_text_a_frame_and_a_part_of_the_report():
    found = evaluation.diagnose(TREE, ROWS)
    lines = [" ".join(line.split()) for line in str(found).splitlines()]
    assert {"Positive: ill 20 180", "Negative 10 1,820"} < set(lines)
    assert "Sensitivity 66.7% 47.2–82.7%" in lines
    assert any(line.startswith("Positive likelihood ratio 7.41 ") for line in lines)
    assert found.to_frame().set_index("measure").loc["ppv", "value"] == 0.1
    assert "灵敏度" in export.to_text(found, lang="zh")
    assert "47.2–82.7%" in export.to_html(TREE, test=ROWS)
    assert "47.2–82.7%" in export.to_html(POLICY, test=ROWS, positive="scan")
    assert "Specificity" not in export.to_html(POLICY, test=ROWS)


def test_only_the_rows_that_chose_a_tree_are_said_to_flatter_it():
    assert "flattered" in str(evaluation.diagnose(TREE))
    assert "flattered" not in str(evaluation.diagnose(TREE, ROWS))


@pytest.mark.parametrize("actions", [("red", "green"), ("green", "red")])
@pytest.mark.parametrize("highest_first", [True, False])
def test_of_two_actions_the_one_with_the_higher_rate_is_positive(actions, highest_first):
    share = 0.5 if highest_first else 0.7
    policy = edit.cut_off(TREE, None, actions, share=share, highest_first=highest_first)
    assert evaluation.diagnose(policy, ROWS).positive == (pt.predict(policy, {"x": 1})[0],)


def test_where_all_get_one_action_its_name_tells_and_of_three_none_does():
    everyone = edit.cut_off(TREE, None, ("discharge", "scan"), share=1, highest_first=False)
    assert evaluation.diagnose(everyone, ROWS).positive == ("scan",)
    three = pt.parse_rules("IF x > 1 THEN operate\nIF x > 0 THEN scan\nOTHERWISE discharge", DATA)
    with pytest.raises(pt.PurtreeError, match="count as a positive test"):
        evaluation.diagnose(three, ROWS)


def test_without_false_positives_the_ratio_is_infinite_whatever_the_weights():
    def table(seed):
        x, weights = np.arange(60) % 12, np.random.default_rng(seed).uniform(0.5, 1.5, 60)
        return pt.dataset({"x": x, "y": x % 2, "w": weights}, "y", weights="w", event=1)

    tree = pt.cart(table(0))
    assert {evaluation.diagnose(tree, table(n)).lr_positive.value for n in range(1, 9)} == {
        math.inf
    }
