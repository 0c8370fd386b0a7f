"""Tests of a change in a rate, against SciPy."""

import pytest
from pytest import approx
from scipy.stats import fisher_exact

from purtree.evaluation._chance import chance_of_change, chance_of_rise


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
