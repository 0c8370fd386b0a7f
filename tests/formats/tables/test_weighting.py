"""What weights mean, and how many independent rows they are worth."""

import logging

import numpy as np
import pytest
from pytest import approx

import purtree as pt
from purtree.core.data.weighting import design_of

TALLY = {"tier": [1, 1, 2, 2, 3, 3], "y": ["late", "prompt"] * 3, "w": [90, 10, 20, 80, 70, 30]}


def meaning(columns, **options):
    return pt.dataset(columns, "y", weights="w", **options).schema.sampling.weighting


def sparse(twins):
    """Distinct rows that fill few of their combinations. Twins differ only in the target."""
    rng = np.random.default_rng(0)
    cells = np.unique(rng.integers(0, 9, (40, 6)), axis=0)
    rows = cells.repeat(2, axis=0) if twins else cells
    columns = {f"x{i}": column for i, column in enumerate(rows.T)}
    return {**columns, "y": np.arange(len(rows)) % 2, "w": np.full(len(rows), 3)}


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (TALLY, "counts"),
        ({**TALLY, "w": [90, 10, 20, 80, 70, 30.5]}, "sample"),
        ({name: values * 2 for name, values in TALLY.items()}, "sample"),
        ({"x": range(0, 39, 3), "y": [*"ab" * 6, "a"], "w": range(1, 14)}, "sample"),
        ({"tier": [1, 2, 3, 4], "y": list("abab"), "w": [90, 80, 70, 60]}, "counts"),
        ({"tier": [1, 2, 3, 4], "y": list("abab"), "w": [10, 1, 10, 1]}, "sample"),
        ({**TALLY, "w": [1] * 6}, None),
        (sparse(twins=True), "counts"),
        (sparse(twins=False), "sample"),
    ],
)
def test_the_meaning_that_is_inferred(columns, expected, caplog):
    with caplog.at_level(logging.INFO, "purtree"):
        assert meaning(columns) == expected
    assert ("taken as counts" in caplog.text) == (expected == "counts")
    assert ("taken as a sample's" in caplog.text) == (expected == "sample")


def test_a_table_may_be_tallied_by_a_column_that_is_ignored():
    months = {name: values * 2 for name, values in TALLY.items()} | {"month": [1] * 6 + [2] * 6}
    assert meaning(months, ignore="month") == "counts"
    assert meaning({**TALLY, "id": list("uvwxyz")}, ignore="id") == "counts"


@pytest.mark.parametrize(("times", "expected"), [(1, "counts"), (2, "sample")])
def test_an_engine_infers_the_same(times, expected):
    import duckdb
    import pyarrow

    rows = pyarrow.table({name: values * times for name, values in TALLY.items()})
    assert meaning(duckdb.from_arrow(rows)) == expected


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
