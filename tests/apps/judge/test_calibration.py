"""Law 10: intervals and alarms against a truth that is known."""

from functools import cache

import numpy as np
import pytest
from attrs import evolve
from pytest import approx
from support import quiet

import purtree as pt
from purtree import evaluation, export


def draw(size, seed, lift=1):
    """Rows and their true chances. Two columns matter a little, and eight not at all."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(10, size))
    chances = lift / (1 + np.exp(1.2 - 0.9 * x[0] - 0.5 * x[1]))
    return {**{f"x{i}": own for i, own in enumerate(x)}, "y": rng.random(size) < chances}, chances


@cache
def fitted(seed):
    return pt.auto(quiet(draw(500, seed)[0], event=True))


def test_autos_intervals_cover_the_true_rates():
    rows, chances = draw(40_000, 99)
    covered = []
    for tree in map(fitted, range(5)):
        members = {s.rule.number: s.rows for s in evaluation.score_rules(pt.to_rules(tree), rows)}
        for s in evaluation.segments(tree):
            covered.append(s.low <= chances[list(members[s.rule.number])].mean() <= s.high)
            assert s.rate == s.events / s.rows
            assert s.low <= min(s.rate, s.predicted) <= max(s.rate, s.predicted) <= s.high
    assert len(covered) > 40
    assert np.mean(covered) >= 0.95


def test_the_saved_model_and_its_rules_give_the_same_intervals(tmp_path):
    tree = fitted(0)
    expected = [(s.low, s.high, s.predicted) for s in evaluation.segments(tree)]
    for model in (tree, pt.to_rules(tree)):
        pt.save(model, tmp_path / "model.json")
        for rows in (None, draw(500, 0)[0]):
            found = evaluation.segments(pt.load(tmp_path / "model.json"), rows)
            assert [(s.low, s.high, s.predicted) for s in found] == expected


def test_the_table_says_what_its_intervals_rest_on():
    rows, other = draw(500, 0)[0], draw(500, 50)[0]
    bare = pt.cart(quiet(rows, event=True), max_depth=2)
    assert "expect Model" in export.to_text(evaluation.segments(fitted(0)))
    assert "flattered" in export.to_text(evaluation.segments(bare))
    assert "flattered" in export.to_text(evaluation.segments(bare, rows))
    for tree in (bare, fitted(0)):
        assert "These rows chose" not in export.to_text(evaluation.segments(tree, other))


def test_on_other_rows_the_interval_is_wilsons():
    from scipy.stats import binomtest

    for s in evaluation.segments(fitted(0), draw(3000, 50)[0]):
        wilson = binomtest(int(s.events), int(s.rows)).proportion_ci(method="wilson")
        assert (s.low, s.high) == approx(tuple(wilson))


def test_unchanged_batches_seldom_alarm_and_changed_ones_do():
    bare = pt.cart(quiet(draw(500, 7)[0], event=True), max_depth=6)
    trees = [*map(fitted, range(5)), bare, pt.to_rules(bare)]
    batches = [draw(size, 100 + size + k)[0] for size in (100, 500, 1500) for k in range(4)]
    found = [evaluation.drift(tree, batch) for tree in trees for batch in batches]
    assert np.mean([any(s.outside for s in each.segments) for each in found]) <= 0.05
    assert np.mean([any(c.changed for c in each.columns) for each in found]) <= 0.1  # Of 84.
    for tree in trees[:5]:
        assert any(s.outside for s in evaluation.drift(tree, draw(1500, 9, 0.2)[0]).segments)


@pytest.mark.parametrize("engine", [False, True])
def test_a_sampled_row_is_no_more_certain_for_its_weight(engine):
    rows = {"x": [1] * 20, "y": ["bad"] * 2 + ["good"] * 18, "w": [1000] * 20}
    if engine:
        import duckdb
        import pyarrow

        rows = duckdb.from_arrow(pyarrow.table(rows))
    tree = pt.cart(quiet(rows, weights="w", weighting="sample", event="bad"))
    for model, given in ((tree, None), (tree, rows), (pt.to_rules(tree), None)):
        [segment] = evaluation.segments(model, given)
        assert (segment.rows, segment.events) == (20_000, 2000)
        assert (segment.low, segment.high) == approx((0.028, 0.301), abs=5e-4)


def test_a_sample_is_shrunk_by_its_effective_size():
    rows = {"x": [0] * 10 + [1] * 10, "y": list("abbbbbbbbbaaaaabbbbb"), "w": [1000] * 20}

    def rate(**options):
        tree = pt.prune.shrink(20)(pt.cart(quiet(rows, weights="w", **options)))
        return pt.predict_proba(tree, {"x": [0]})[0, 0]

    assert rate(weighting="sample") == approx(0.3 - 0.2 * 20 / (20 + 20))
    assert rate(weighting="counts") == approx(0.3 - 0.2 * 20_000 / 20_020)


def test_each_node_has_the_effective_size_of_its_own_rows():
    from scipy.stats import binomtest

    rows = {"x": [0] * 4 + [1] * 4, "y": list("abbbaaab"), "w": [2.5] * 4 + [40] * 4}
    tree = pt.cart(quiet(rows, weights="w", weighting="sample", event="a"))
    typed = evolve(pt.to_rules(tree), origin="written")  # As if no search had chosen them.
    for s, events in zip(evaluation.segments(typed), (3, 1), strict=True):
        assert (s.low, s.high) == approx(tuple(binomtest(events, 4).proportion_ci(method="wilson")))


def test_the_model_remembers_its_weights_column(tmp_path, caplog):
    rows = {"x": [0, 0, 1, 1], "y": list("abab"), "w": [10, 90, 6, 4]}
    pt.save(
        pt.cart(quiet(rows, weights="w", weighting="sample", event="a")), tmp_path / "model.json"
    )
    tree = pt.load(tmp_path / "model.json")
    assert evaluation.drift(tree, rows).psi == 0
    assert [s.rate for s in evaluation.segments(tree, rows)] == [0.6, 0.1]
    assert pt.edit.refresh(tree, rows).root.counts == (16, 94)
    with caplog.at_level("INFO", "purtree"):
        assert evaluation.score(tree, {"x": [0], "y": ["a"]}).weight == 1
    assert "trained with the weights in 'w'" in caplog.text


@pytest.mark.parametrize("options", [{"event": True}, {}, {"task": "regression"}])
def test_noise_is_not_split(options):
    sizes = []
    for seed in range(5):
        rng = np.random.default_rng(100 + seed)
        y = rng.normal(size=250) if "task" in options else rng.random(250) < 0.5
        sizes.append(pt.auto(quiet({**draw(250, seed)[0], "y": y}, **options)).n_leaves)
    assert sorted(sizes)[:4] == [1] * 4
    assert max(sizes) <= 6


def test_the_scale_of_a_samples_weights_does_not_matter_to_auto():
    rows = draw(500, 0)[0]
    small, large = (
        pt.auto(quiet({**rows, "w": [w] * 500}, weights="w", weighting="sample", event=True))
        for w in (2**-9, 2**9)
    )
    assert small.n_leaves == large.n_leaves == fitted(0).n_leaves > 1


def test_a_few_groups_are_still_held_out():
    rows = {**draw(200, 0)[0], "y": np.random.default_rng(1).random(200) < 0.5, "g": [1, 2] * 100}
    assert pt.auto(quiet(rows, groups="g", event=True)).n_leaves == 1


def test_later_rows_may_lack_their_groups_and_weights():
    rows = {"x": [0, 1] * 200, "y": list("ab") * 200, "g": np.arange(400) // 8, "w": [1.5] * 400}
    tree = pt.cart(quiet(rows, groups="g", weights="w"))
    for groups in ([7] * 300, [None] * 300):
        later = {"x": [None] * 300, "g": groups, "w": [None] * 300}
        assert evaluation.drift(tree, later).columns[0].changed
    refreshed = pt.edit.refresh(tree, {"x": [0, 1], "y": list("ab")})
    assert evaluation.score(refreshed, rows).weight == 600
