"""Segments and drift of a numeric target, against a truth that is known."""

from functools import cache

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from support import quiet

import purtree as pt
from purtree import evaluation, export
from purtree.apps.judge.chance import beyond_chance, chance_of_deviate, student
from purtree.apps.judge.counting import open_ledger
from purtree.apps.judge.means import Means, chance_of_move

# Each has a mean of 1.
NOISES = {
    "normal": lambda rng, size: rng.normal(1, 0.3, size),
    "log-normal": lambda rng, size: rng.lognormal(-0.5, 1, size),
    "mostly zero": lambda rng, size: rng.exponential(5, size) * (rng.random(size) < 0.2),
    "skewed down": lambda rng, size: 2 - rng.lognormal(-0.5, 1, size),
}


def numbers(rows, **options):
    return quiet(rows, task="regression", **options)


def draw(size, seed, noise="normal"):
    """Rows and their true means. Two columns matter, and four do not."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(6, size))
    means = 1000 * np.exp(0.5 * x[0] + 0.3 * (x[1] > 0))
    y = means * NOISES[noise](rng, size)
    return {**{f"x{i}": own for i, own in enumerate(x)}, "y": y}, means


@cache
def fitted(seed, noise="normal"):
    return pt.auto(numbers(draw(600, seed, noise)[0]))


@cache
def true_means(tree):
    rows, means = draw(60_000, 99)
    return {s.rule.number: s.mean for s in evaluation.segments(tree, {**rows, "y": means})}


def covered(tree, rows=None):
    found = (s for s in evaluation.segments(tree, rows) if s.low is not None)
    return [s.low <= true_means(tree)[s.rule.number] <= s.high for s in found]


def has_alarm(found):
    return found.outside or any(s.outside for s in found.segments)


@pytest.mark.parametrize("freedom", [1, 1.5, 2, 9, 200, 1e7])
@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.999])
def test_students_deviate_is_scipys(freedom, confidence):
    expected = stats.t.ppf(0.5 + confidence / 2, freedom)
    assert student(freedom, confidence) == approx(expected, rel=1e-3)
    assert chance_of_deviate(expected, freedom) == approx(1 - confidence, rel=1e-3)


def test_several_tests_are_judged_as_scipy_does():
    chances = [0.001, 0.3, 0.021, 0.025, 0.045]
    assert beyond_chance(chances, 0.05) == list(stats.false_discovery_control(chances) <= 0.05)


def test_the_figures_by_hand():
    tree = pt.cart(numbers({"x": [0, 0, 1, 1], "y": [1.5, 2.5, 9.5, 10.5]}), max_depth=1)
    high, low = evaluation.segments(tree, {"x": [0, 0, 0, 1], "y": [1, 2, 6, 12]})
    assert (high.rows, high.share, high.mean, high.predicted) == (1, 0.25, 12, 10)
    assert (low.rows, low.share, low.mean, low.predicted) == (3, 0.75, 3, 2)
    assert (high.low, high.high) == (None, None)
    reach = stats.t.ppf(0.975, 2) * stats.sem([1, 2, 6]) * (1 + 3**-0.5)
    assert (low.low, low.high) == approx((3 - reach, 3 + reach), rel=1e-4)


@pytest.mark.parametrize("noise", NOISES)
def test_intervals_cover_on_held_out_rows(noise):
    trees = [fitted(0, noise), pt.cart(numbers(draw(600, 1, noise)[0]), max_depth=3)]
    for size in (40, 300, 2000):
        batches = [draw(size, 100 + seed, noise)[0] for seed in range(25)]
        assert np.mean([c for t in trees for rows in batches for c in covered(t, rows)]) >= 0.95


def test_autos_intervals_cover_on_its_training_rows():
    found = [c for noise in NOISES for seed in range(6) for c in covered(fitted(seed, noise))]
    assert len(found) >= 100
    assert np.mean(found) >= 0.95


def test_on_many_rows_the_interval_is_nearly_students():
    rows = draw(20_000, 5)[0]
    tree = pt.cart(numbers(draw(5000, 0)[0]), max_depth=1)
    answers = pt.predict(tree, rows)
    for s in evaluation.segments(tree, rows):
        usual = 2 * 1.96 * stats.sem(rows["y"][answers == s.predicted])
        assert usual <= s.high - s.low <= 1.15 * usual


def test_another_trees_training_rows_get_no_interval():
    rows = draw(600, 0)[0]
    tree = pt.cart(numbers(rows), max_depth=3)
    for given in (None, rows):
        found = evaluation.segments(tree, given)
        assert {s.low for s in found} == {None}
        assert "the extreme means are flattered" in str(found)


def test_a_sample_counts_by_its_effective_rows():
    def bounds(rows, **options):
        tree = pt.cart(numbers(rows, **options), max_depth=0)
        [line] = evaluation.segments(tree)
        return line.low, line.high

    rows = draw(30, 0)[0]
    heavy = {**rows, "w": [1000] * 30}
    assert bounds(heavy, weights="w", weighting="sample") == approx(bounds(rows))
    low, high = bounds(heavy, weights="w", weighting="counts")
    assert high - low < np.ptp(bounds(rows)) / 30


def test_a_saved_tree_and_its_rules_give_the_same_figures(tmp_path):
    def figures(model):
        return [(s.mean, s.low, s.high, s.predicted) for s in evaluation.segments(model)]

    for model in (fitted(0), pt.to_rules(fitted(0))):
        pt.save(model, tmp_path / "model.json")
        assert figures(pt.load(tmp_path / "model.json")) == figures(fitted(0))


@pytest.mark.parametrize("noise", NOISES)
def test_unchanged_rows_seldom_alarm(noise):
    alarms = []
    for seed, size in enumerate((10, 100, 2000) * 20):
        tree = pt.cart(numbers(draw(200, seed, noise)[0]), max_depth=(2, 4, 4, 4, 7)[seed % 5])
        alarms.append(has_alarm(evaluation.drift(tree, draw(size, 100 + seed, noise)[0])))
    assert np.mean(alarms) <= 0.05


def test_a_rise_of_all_prices_is_seen():
    rows = draw(600, 50)[0]
    found = evaluation.drift(fitted(0), {**rows, "y": 1.3 * rows["y"]})
    assert found.outside and any(s.outside for s in found.segments)
    assert found.mean_now == approx(1.3 * rows["y"].mean())
    assert "a change beyond chance" in str(found)


def test_other_shares_of_the_same_segments_move_no_mean():
    rows = draw(2000, 50)[0]
    found = evaluation.drift(fitted(0), {k: v[rows["x0"] > 0] for k, v in rows.items()})
    assert found.changed and not found.outside


def test_a_mean_is_among_the_rows_whose_outcome_is_known():
    tree = pt.cart(numbers({"x": [0, 0, 1, 1], "y": [1.5, 2.5, 9.5, 10.5]}), max_depth=1)
    low, high = evaluation.drift(tree, {"x": [0, 0, 0, 1], "y": [1, 4, None, None]}).segments
    assert (low.rows, low.mean_then, low.mean_now) == (3, 2, 2.5)
    assert np.isnan(high.mean_now) and not high.outside


def test_text_is_rounded_and_data_are_not():
    tree = fitted(0)
    found = evaluation.segments(tree)
    exact = repr(found[0].predicted)
    assert exact in export.to_text(tree) and exact in export.to_csv(found)
    assert found.to_frame()["mean"].tolist() == [s.mean for s in found]
    plain = export.to_text(tree, style="plain")
    for text in (str(found), plain, export.to_html(tree), str(pt.compare(tree, fitted(1)))):
        assert exact[:7] not in text
    assert f"{round(found[0].predicted, -1):,.0f}" in str(found)
    with pytest.raises(pt.PurtreeError, match="for reading"):
        pt.parse_rules(plain, tree)


def test_autos_leaves_have_rows_enough_for_a_mean():
    assert min(rule.support for seed in range(6) for rule in pt.to_rules(fitted(seed))) >= 5


@pytest.mark.parametrize("size", [4, 30])
def test_the_chance_of_a_move_is_welchs_with_a_widened_error(size):
    rng = np.random.default_rng(0)
    then, now = rng.normal(0, 1, 9), rng.normal(2, 3, size)
    tree = pt.cart(numbers({"x": [0] * 9, "y": then}))
    rows = numbers({"x": [0] * size, "y": now})
    both = (Means(open_ledger(tree, own, "drift"), 0.95) for own in (None, rows))
    spread = np.sqrt(max(then.var(ddof=1), now.var(ddof=1)))
    welch = stats.ttest_ind_from_stats(now.mean(), spread, size, then.mean(), spread, 9, False)
    freedom = (1 / 9 + 1 / size) ** 2 / (1 / 9**2 / 8 + 1 / size**2 / (size - 1))
    deviate = welch.statistic / (1 + 1 / np.sqrt(freedom + 1))
    assert chance_of_move(*both, [0]) == approx(2 * stats.t.sf(abs(deviate), freedom), rel=0.01)


def test_a_constant_below_zero_has_not_moved():
    tree = pt.cart(numbers({"x": [0] * 5, "y": [-2.5] * 5}))
    found = evaluation.drift(tree, {"x": [0] * 8, "y": [-2.5] * 8})
    assert not found.outside
    assert "which chance can explain. No single rule's mean has changed" in str(found)


def test_on_training_rows_an_interval_spans_the_observed_mean_and_the_models():
    for line in evaluation.segments(fitted(0)):
        below, above = min(line.mean, line.predicted), max(line.mean, line.predicted)
        assert line.low < below <= above < line.high
    tree = pt.prune.shrink(100_000)(fitted(0))
    top = max(evaluation.segments(tree), key=lambda line: line.mean)
    assert top.low < top.predicted < top.mean < top.high


@pytest.mark.parametrize(("new", "outside"), [(1000, True), (5, False)])
def test_the_mean_of_all_rows_includes_a_rule_that_had_no_training_rows(new, outside):
    spread = np.tile([-1.0, 1.0], 5)
    trained = quiet({"x": [0] * 10 + [1] * 10, "y": [*spread, *spread]}, task="regression")
    rules = pt.parse_rules("IF x <= 1 THEN 0\nOTHERWISE 5", trained)
    found = evaluation.drift(rules, {"x": [0] * 10 + [2] * 10, "y": [*spread, *spread + new]})
    assert (found.mean_now, found.mean_expected) == approx((new / 2, 2.5))
    assert (found.outside, found.segments[1].outside) == (outside, outside)
    assert evaluation.drift(rules, {"x": [0] * 10, "y": spread + 0.25}).mean_now == approx(0.25)
