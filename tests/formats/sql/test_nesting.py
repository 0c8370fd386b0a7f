"""The hull by which rules are parted, against the values that meet each condition."""

from itertools import product
from math import inf

import purtree as pt
from purtree.formats.sql.nesting import _hull

POINTS = [0.5, 1, 1.5, 2, 2.5, 3, 3.5]


def holds(condition, x):
    if isinstance(condition, pt.IsMissing):
        return False
    above = x > condition.low or (x == condition.low and condition.low_closed)
    return above and (x < condition.high or (x == condition.high and condition.high_closed))


def test_the_hull_spans_both_conditions_and_no_more():
    ends = [(-inf, 2), (1, 2), (1, 3), (2, 3), (2, inf)]
    flags = list(product([False, True], repeat=3))
    conditions = [pt.Interval("x", *pair, *own) for pair in ends for own in flags]
    conditions += [pt.IsMissing("x"), pt.IsMissing("x")]
    for one, other in product(conditions, repeat=2):
        hull = _hull(pt.Feature("x"), one, other)
        met = [x for x in POINTS if holds(one, x) or holds(other, x)]
        assert [x for x in POINTS if holds(hull, x)] == [
            x for x in POINTS if met and met[0] <= x <= met[-1]
        ]
        assert hull.missing == (one.missing or other.missing)
