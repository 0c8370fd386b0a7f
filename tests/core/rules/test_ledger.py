"""The lines of a ledger, against counts by hand."""

import numpy as np
import pytest
from attrs import evolve
from support import quiet

import purtree as pt
from purtree.core.rules.ledger import ledger_of, training_ledger

X = [1, 1, None, 9, 9, 9]
WEIGHTS = [1.5, 0.5, 2, 1, 1, 4]


def sample(y, **options):
    return quiet({"x": X, "y": y, "w": WEIGHTS}, weights="w", weighting="sample", **options)


def stump(data):
    return pt.edit.split_at(pt.cart(data, max_depth=0), [], pt.Cuts("x", (5.0,), 0), data)


@pytest.mark.parametrize("form", [lambda tree: tree, pt.to_rules])
def test_classes_sizes_missing_rows_and_amounts(form):
    data = sample([*"aabbba"])
    ledger = ledger_of(form(stump(data)), data, np.arange(6.0))
    assert ledger.stats.tolist() == [[2, 2], [4, 2]]
    assert ledger.sizes.tolist() == pytest.approx([4**2 / 6.5, 6**2 / 18])  # Kish's.
    assert ledger.missing == [{"x": 2}, {}]
    assert ledger.amounts.tolist() == [[0.5, 4], [20, 7]]


def test_moments_on_rows_and_in_training():
    data = sample([2.0, 2.0, 4.0, 10.0, 10.0, 13.0], task="regression")
    tree = stump(data)
    for ledger in (ledger_of(tree, data), training_ledger(tree.rule_list)):
        assert ledger.stats == pytest.approx(np.array([[4, 3, 1], [6, 12, 2]]))
        assert ledger.sizes.tolist() == pytest.approx([4**2 / 6.5, 2])
        assert ledger.missing == [{"x": 2}, {}]


def test_rows_without_an_outcome_count_only_among_all_rows():
    data = sample([*"aabbba"])
    ledger = ledger_of(stump(data), evolve(data, y=np.array([0, 0, np.nan, 1, 1, np.nan])))
    assert ledger.rows.tolist() == [2, 2]
    assert ledger.all_rows.tolist() == [4, 6]
