"""Tests of a change in a rate, against SciPy."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import chi2, chi2_contingency, fisher_exact

from purtree.apps.judge.chance import chance_of_change, chance_of_likeness, chance_of_rise


@pytest.mark.parametrize(
    ("then", "rows_then", "now", "rows_now"),
    [(1, 10, 7, 12), (0, 30, 3, 3), (100, 1000, 1, 4), (50_000, 10**6, 5200, 10**5), (5, 9, 8, 9)],
)
def test_fishers_exact_test(then, rows_then, now, rows_now):
    cells = [[now, rows_now - now], [then, rows_then - then]]
    expected = fisher_exact(cells, alternative="greater").pvalue
    old, new = then / rows_then, now / rows_now
    assert chance_of_rise(old, rows_then, new, rows_now) == approx(expected, rel=1e-6)
    either_way = approx(min(2 * expected, 1), rel=1e-6)
    assert chance_of_change((old / 2, old), rows_then, new, rows_now) == either_way
    assert chance_of_change((1 - old, 1), rows_then, 1 - new, rows_now) == either_way


def test_a_rate_within_the_range_has_not_changed():
    assert chance_of_change((0.1, 0.3), 10**6, 0.2, 10**6) == 1
    assert chance_of_rise(0.2, 100, 0.2, 100) == 1


@pytest.mark.parametrize(
    "second", [[21, 39, 62, 80, 9], [10, 45, 50, 70, 20], [15, 40, 70, 75, 10], [90, 5, 9, 1, 70]]
)
def test_likeness_is_the_lower_tail_of_pearsons_statistic(second):
    first = [10, 20, 30, 40, 5]
    found = chi2_contingency([first, second])
    chance = chance_of_likeness(np.array([*first, 0.0]), np.array([*second, 0.0]))
    assert chance == approx(chi2.cdf(found.statistic, found.dof), rel=1e-9)


def test_one_cell_or_no_rows_show_no_likeness():
    assert chance_of_likeness(np.array([5.0, 0]), np.array([7.0, 0])) == 1
    assert chance_of_likeness(np.array([5.0, 3]), np.zeros(2)) == 1


def test_counts_of_one_kind_show_no_likeness():
    assert chance_of_likeness(np.array([[5.0, 0], [0, 7]]), np.array([[5.0, 0], [0, 7]])) == 1
