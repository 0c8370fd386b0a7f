"""What weights mean, and how many independent rows they are worth."""

import numpy as np
import pytest
from pytest import approx

import purtree as pt
from purtree.core.data.weighting import design_of

TALLY = {"tier": [1, 1, 2, 2, 3, 3], "y": ["late", "prompt"] * 3, "w": [90, 10, 20, 80, 70, 30]}


def meaning(columns, **options):
    return pt.dataset(columns, "y", weights="w", **options).schema.sampling.weighting


@pytest.fixture(params=["memory", "engine"])
def held(request):
    if request.param == "memory":
        return dict
    import duckdb
    import pyarrow

    return lambda columns: duckdb.from_arrow(pyarrow.table(columns))


def test_whole_weights_are_refused_until_their_meaning_is_said(held):
    with pytest.raises(pt.errors.DataError) as refusal:
        meaning(held(TALLY))
    assert [remedy.value for remedy in refusal.value.remedies] == ["counts", "sample"]
    assert meaning(held(TALLY), weighting="counts") == "counts"


def test_fractions_are_a_samples_and_ones_mean_nothing(held):
    assert meaning(held({**TALLY, "w": [90, 10, 20, 80, 70, 30.5]})) == "sample"
    assert meaning(held({**TALLY, "w": [1, 1, 0, 1, 1, 1]})) is None


@pytest.mark.parametrize("weight", [1500, 1 / 200])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_equal_sampling_weights_give_the_tree_of_no_weights(held, weight, task):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 30, 200)
    rows = {"x": x, "y": 1 * (rng.random(200) < 0.2 + 0.02 * x)}
    plain = pt.dataset(rows, "y", task=task)
    weights = {"weights": "w", "weighting": "sample"}
    sample = pt.dataset(held(rows | {"w": [weight] * 200}), "y", task=task, **weights)
    pruner = pt.prune.pessimistic() if plain.classes else pt.prune.max_depth(2)
    one, other = (pruner(pt.cart(data, min_samples_leaf=10)) for data in (plain, sample))
    assert one.n_leaves == other.n_leaves > 1
    assert [node.weight * weight for node in pt.walk(one)] == approx(
        [node.weight for node in pt.walk(other)]
    )


def test_the_scale_of_sampling_weights_changes_nothing_in_auto():
    rng = np.random.default_rng(1)
    x, w = rng.random((2, 150))
    rows = {"x": x, "y": rng.random(150) < 0.1 + 0.7 * (x > 0.5)}
    one, other = (
        pt.auto(pt.dataset(rows | {"w": (w + 0.5) * k}, "y", weights="w", event=True))
        for k in (0.001, 977)
    )
    assert one.n_leaves > 1
    assert pt.predict_proba(one, rows) == approx(pt.predict_proba(other, rows))
    assert other.root.weight == approx(977 * (w + 0.5).sum())


def test_a_declared_meaning_wins_and_must_be_possible():
    assert meaning(TALLY, weighting="sample") == "sample"
    with pytest.raises(pt.PurtreeError, match="not whole"):
        meaning({**TALLY, "w": [1.5] * 6}, weighting="counts")
    with pytest.raises(pt.PurtreeError, match="weights="):
        pt.dataset(TALLY, "y", weighting="counts")
    with pytest.raises(pt.PurtreeError, match="sample"):
        meaning(TALLY, weighting="samples")


def test_kishs_effective_size():
    rows = {"x": [1, 1, 1, 2], "y": list("abab"), "w": [1, 1, 2, 4]}
    data = pt.dataset(rows, "y", weights="w", weighting="sample")
    assert 8 / design_of(data).unit() == approx(8**2 / (1 + 1 + 4 + 16))


@pytest.mark.parametrize(("y", "size"), [("aaaabbbb", 2), ("aabbaabb", 8), ("aaababbb", 8)])
def test_groups_count_as_one_row_as_far_as_they_are_alike(y, size):
    data = pt.dataset({"x": [1, 2] * 4, "y": list(y), "g": list("ppppqqqq")}, "y", groups="g")
    assert 8 / design_of(data).unit() == approx(size)
    assert data.features == ("x",)


def test_the_design_effect_of_groups_that_are_partly_alike():
    """1 + (m − 1)ρ (Kish, 1965). Beta(2, 2) rates give ρ = 1/5."""
    rng = np.random.default_rng(0)
    y = rng.random((4000, 6)) < rng.beta(2, 2, (4000, 1))
    rows = {"x": np.zeros(y.size), "y": y.ravel(), "g": np.arange(4000).repeat(6)}
    assert design_of(pt.dataset(rows, "y", groups="g")).unit() == approx(2, abs=0.08)


@pytest.mark.parametrize(
    ("options", "words"),
    [({"groups": "y"}, "cannot also be"), ({"groups": "g"}, "group in column 'g' is missing")],
)
def test_groups_are_checked(options, words):
    with pytest.raises(pt.PurtreeError, match=words):
        pt.dataset({"x": [1, 1], "y": list("ab"), "g": ["p", None]}, "y", **options)
