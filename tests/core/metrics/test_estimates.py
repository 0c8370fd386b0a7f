"""C4.5's pessimistic errors, and measures of a table's columns."""

import math

import pytest
from pytest import approx
from scipy import optimize, stats
from support import table

from purtree import metrics
from purtree.errors import DataError, OptionError

DATA = table(x=[1, 2, 3, None], k=[*"ppqq"], y=[*"aaba"])


def wilson(rows, errors, confidence):
    """The number of errors from which the corrected count is z standard deviations below."""
    z = stats.norm.isf(confidence)
    return optimize.brentq(lambda e: e - errors - 0.5 - z * math.sqrt(e - e * e / rows), 0, rows)


@pytest.mark.parametrize("confidence", [0.05, 0.25, 0.5])
def test_pessimistic_errors_are_an_upper_bound(confidence):
    for rows, errors in (7, 1), (20, 6), (3.6, 3):
        assert metrics.upper_errors(rows, errors, confidence) == approx(
            wilson(rows, errors, confidence)
        )
    none = metrics.upper_errors(7, 0, confidence)
    assert stats.binom.pmf(0, 7, none / 7) == approx(confidence)
    assert metrics.upper_errors(7, 0.25, confidence) == approx(
        0.75 * none + wilson(7, 1, confidence) / 4
    )


def test_pessimistic_errors_at_the_ends():
    cases = (0, 0), (3.25, 3), (2, 3), (9, 2, 0.6)
    assert [metrics.upper_errors(*case) for case in cases] == [0, 3.25, 3, 2]
    for case in (-1, 0), (1, -1), (1, 0, 0), (1, 0, 1):
        with pytest.raises(OptionError, match="between 0 and 1"):
            metrics.upper_errors(*case)


def test_measures_of_a_column():
    assert (metrics.entropy(DATA, "k"), metrics.gini(DATA, "x")) == (1, 0.75)
    assert metrics.split_information(DATA, "x", threshold=2) == 1.5
    assert metrics.variance(DATA, "x") == approx(2 / 3)
    assert metrics.classification_error({"a": 0, "b": 0}) == metrics.gain_ratio([(1, 1)]) == 0
    assert [
        (cut.threshold, cut.branches, cut.boundary) for cut in metrics.candidate_cuts(DATA, "x")
    ] == [
        (1.5, ((1, 0), (1, 1)), False),
        (2.5, ((2, 0), (0, 1)), True),
    ]


@pytest.mark.parametrize(
    ("measure", "words"),
    [
        (lambda: metrics.variance(DATA, "k"), "no numbers"),
        (lambda: metrics.variance(DATA.take([3]), "x"), "no numbers"),
        (lambda: metrics.variance([1, 2], weights=[1]), "one weight for each"),
        (lambda: metrics.variance([1, 2], weights=[0, 0]), "not all zero"),
        (lambda: metrics.information_gain(DATA), "Name the column"),
        (lambda: metrics.information_gain(DATA, "k", threshold="r"), "no value of"),
        (lambda: metrics.information_gain(DATA, "x", threshold=math.nan), r"of 'x'\.$"),
        (lambda: metrics.candidate_cuts(DATA, "k"), "no thresholds"),
        (lambda: metrics.gini(table(x=[1], y=[1.5], task="regression")), "needs classes"),
    ],
)
def test_a_measure_that_does_not_apply_is_refused(measure, words):
    with pytest.raises((DataError, OptionError), match=words):
        measure()
