"""Drift, against sums that are worked out by hand."""

import math

import pytest

import purtree as pt
from purtree import evaluation, export


def test_drift_by_hand():
    tree = pt.from_counts({"x": {"a": (45, 5), "b": (24, 6), "c": (10, 10)}})
    found = evaluation.drift(tree, {"x": ["a"] * 6 + ["b"] * 4})
    terms = [0.1 * math.log(1.2), 0.1 * math.log(4 / 3), -0.15 * math.log(0.05 / 0.2)]
    assert [s.psi for s in found.segments] == pytest.approx(terms)
    assert (found.psi, found.empty) == (pytest.approx(sum(terms)), (3,))
    assert "rule 3" in export.to_text(found)
    later = {"x": ["a"] * 5 + ["b"] * 5, "class": [1, 1, 0, 0, None, 1, 0, 0, 0, 0]}
    segments = evaluation.drift(tree, later).segments
    assert [(s.rate_now, s.outside) for s in segments[:2]] == [(0.5, True), (0.2, False)]
