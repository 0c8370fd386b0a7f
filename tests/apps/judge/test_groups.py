"""Intervals and alarms keep their word where one group's rows lie in several segments."""

import numpy as np
from pytest import approx
from scipy import stats
from support import quiet

import purtree as pt
from purtree import edit, evaluation


def prices(rng, groups=20, each=60):
    """The segments differ so much that they hide how alike a group's rows are."""
    x, shared = rng.integers(4, size=groups * each), np.repeat(rng.normal(size=groups), each)
    noise = rng.normal(0, 0.3, len(x))
    return {"g": np.repeat(np.arange(groups), each), "x": x, "y": 10 * x + shared + noise}


def price_tree(rng):
    return pt.cart(quiet(prices(rng), groups="g", task="regression"), max_depth=2)


def visits(rng, patients=60, each=20):
    """A finding is the same at each visit, and the outcome is not."""
    finding = np.repeat(rng.random(patients) < 0.4, each) * 1
    is_ill = rng.random(len(finding)) < 0.1 + 0.15 * finding
    return {"g": np.repeat(np.arange(patients), each), "x": finding, "y": is_ill * 1}


def test_the_intervals_of_means_cover():
    rng = np.random.default_rng(0)
    tree = price_tree(rng)
    lines = [line for _ in range(50) for line in evaluation.segments(tree, prices(rng))]
    assert np.mean([s.low <= 10 * (s.rule.number - 1) <= s.high for s in lines]) >= 0.93
    by_groups = stats.t.ppf(0.975, 19) / np.sqrt(20)
    assert np.mean([s.high - s.mean for s in lines]) < 1.6 * by_groups


def test_drift_alarms_only_where_the_mean_has_moved():
    rng = np.random.default_rng(0)
    pairs = [(price_tree(rng), prices(rng)) for _ in range(40)]
    assert sum(evaluation.drift(tree, rows).outside for tree, rows in pairs) <= 2
    moved = (evaluation.drift(tree, rows | {"y": rows["y"] + 2}) for tree, rows in pairs)
    assert sum(found.outside for found in moved) >= 38


def test_a_rate_counts_each_group_once_where_its_rows_are_alike_within_each_segment():
    """Four of 40 groups have the event in the first segment, and all have it in the second."""
    group, x = np.repeat(np.arange(40), 200), np.tile([0, 1], 4000)
    rows = {"g": group, "x": x, "y": ((group < 4) | (x == 1)) * 1}
    tree = pt.cart(
        quiet({"g": range(9), "x": [0] * 4 + [1] * 5, "y": [0] * 4 + [1] * 5}, groups="g")
    )
    safe = min(evaluation.segments(tree, rows), key=lambda line: line.rate)
    assert safe.rate == 0.1
    of_groups, of_twice = (
        stats.binomtest(n, 10 * n).proportion_ci(method="wilson") for n in (4, 8)
    )
    assert of_twice.high - 0.01 < safe.high <= of_groups.high


def test_a_diagnosis_counts_patients_and_not_their_visits():
    rng = np.random.default_rng(0)
    tree = pt.cart(quiet(visits(rng, 300), groups="g", event=1))
    rule = edit.cut_off(tree, None, ("scan", "discharge"), share=0.5, highest_first=True)
    samples = [visits(rng) for _ in range(100)]
    found = [evaluation.diagnose(rule, rows) for rows in samples]
    sensitivity, specificity = 0.1 / (0.1 + 0.06), 0.54 / (0.54 + 0.3)
    assert sum(f.sensitivity.low <= sensitivity <= f.sensitivity.high for f in found) >= 93
    assert sum(f.specificity.low <= specificity <= f.specificity.high for f in found) >= 93
    of_patients = stats.binomtest(39, 60).proportion_ci()
    width = np.mean([f.specificity.high - f.specificity.low for f in found])
    assert width == approx(of_patients.high - of_patients.low, rel=0.1)
    rules = (
        edit.cut_off(tree, own, ("scan", "discharge"), min_sensitivity=0.63) for own in samples
    )
    assert sum(own.prediction([0]) == "discharge" for own in rules) <= 10
