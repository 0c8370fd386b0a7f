"""The algebra of conditions, against the values that each condition lets through."""

import datetime as dt
import math
from itertools import product

import numpy as np
import pytest
from support.grid import holds

from purtree import Cuts, Feature, Groups, Interval, IsMissing, OneOf
from purtree.core.tree import algebra
from purtree.core.tree.router import intervals
from purtree.core.tree.splits import branches_of, has_missing_branch, with_missing_branch

inf, DAY, YES_NO = math.inf, 86_400_000_000, (False, True)
X, K = Feature("x"), Feature("k", "categorical", ("p", "q", "r"))
VALUES = {X: [0, 1, 1.5, 2, 2.5, 3, 4, None], K: [*"pqr", None]}
ENDS = [(-inf, inf), (-inf, 1), (-inf, 2), (1, 2), (1, 3), (2, 3), (1, inf), (2, inf)]
CONDITIONS = {
    X: [
        IsMissing("x"),
        *(Interval("x", 2, 2, True, True, missing) for missing in YES_NO),
        *(
            Interval("x", low, high, left, right, missing)
            for (low, high), left, right, missing in product(ENDS, YES_NO, YES_NO, YES_NO)
            if (low > -inf or not left) and (high < inf or right)
        ),
    ],
    K: [
        IsMissing("k"),
        *(OneOf("k", tuple(v), m) for v, m in product(["p", "q", "pq", "qr", "pqr"], YES_NO)),
    ],
}
each_column = pytest.mark.parametrize("feature", [X, K], ids=["numbers", "categories"])


def passing(condition, feature):
    return {value for value in VALUES[feature] if condition and holds(condition, value)}


def encoded(feature):
    return np.array(list(map(feature.encode, VALUES[feature])))


@each_column
def test_two_conditions_meet_and_nest_as_their_values_do(feature):
    for a, b in product(CONDITIONS[feature], repeat=2):
        first, second, both = passing(a, feature), passing(b, feature), algebra.intersect(a, b)
        assert passing(both, feature) == first & second
        assert (both is None) == (not first & second)
        assert isinstance(both, IsMissing) == (first & second == {None})
        assert algebra.is_within(a, b, feature) == (first <= second)
        if first <= second and type(a) is type(b) is Interval and a.low < a.high:
            assert both == a
            is_shared = all(
                getattr(a, end) != getattr(b, end)
                or getattr(a, f"{end}_closed") == getattr(b, f"{end}_closed")
                for end in ("low", "high")
            )
            assert (both is a) == is_shared


@each_column
def test_a_condition_and_its_complement_share_out_every_value(feature):
    for condition in CONDITIONS[feature]:
        own = passing(condition, feature)
        parts = [passing(part, feature) for part in algebra.complement(condition, feature)]
        assert all(parts)
        assert [sum(v in part for part in (own, *parts)) for v in VALUES[feature]] == [1] * len(
            VALUES[feature]
        )
        assert algebra.is_vacuous(condition, feature) == (not parts)
        assert algebra.is_possible(condition, feature)
        found = algebra.holds(condition, feature, encoded(feature))
        assert found.tolist() == [value in own for value in VALUES[feature]]
        halves = algebra.halves(condition)
        assert len(halves) == 1 + (isinstance(condition, Interval) and len(parts) == 2)
        assert algebra.rejoined(halves) == (condition,)


def test_empty_conditions():
    empty = Interval("x", 2, 2)
    assert not algebra.is_possible(empty, X) and not algebra.is_possible(OneOf("k", ()), K)
    assert algebra.is_possible(Interval("x", 2, 2, missing=True), X)
    assert algebra.is_within(empty, Interval("x", 5, 6), X)
    assert algebra.intersect(empty, Interval("x")) is None
    assert not algebra.is_vacuous(IsMissing("x"), X)
    assert algebra.is_vacuous(IsMissing("e"), Feature("e", "categorical"))


def test_an_infinite_bound_is_no_bound():
    unbounded = Interval("x", high_closed=False)
    assert algebra.span(unbounded, X) == algebra.span(None, X) == (-inf, inf)
    assert algebra.holds(unbounded, X, np.array([-inf, inf])).all()
    assert algebra.span(IsMissing("x"), X) == (inf, -inf)


@pytest.mark.parametrize(
    ("kind", "low", "high", "span"),
    [
        ("numeric", 1, 2, (1 + 2**-52, 2 - 2**-52)),
        ("date", DAY, 4 * DAY, (2 * DAY, 3 * DAY)),
        ("date", -2.5 * DAY, 1.5 * DAY, (-2 * DAY, DAY)),
        ("date", -inf, inf, (-inf, inf)),
        ("timestamp", 5, 9, (6, 8)),
        ("time", 5, 9, (6, 8)),
        ("time", -inf, inf, (0, DAY - 1)),
    ],
)
def test_an_open_interval_spans_the_values_that_its_column_can_have(kind, low, high, span):
    assert algebra.span(Interval("x", low, high, False, False), Feature("x", kind)) == span


def test_neighbours_without_a_gap_are_one_run():
    above, absent = Interval("x", 2, 3), IsMissing("x")
    assert algebra.runs([above, absent, Interval("x", 1, 2)], X) == [[2, 0, 1]]
    assert algebra.runs([above, Interval("x", 1, 2, high_closed=False)], X) == [[1], [0]]
    assert algebra.runs([Interval("x", 3, 3, True), Interval("x", 1, 2)], X) == [[1], [0]]
    days = [Interval("x", n * DAY, n * DAY, True) for n in (1, 2, 4)]
    assert algebra.runs(days, Feature("x", "date")) == [[0, 1], [2]]
    assert algebra.union([Interval("x", 1, 2), above, absent], X) == Interval(
        "x", 1, 3, missing=True
    )
    assert algebra.union([OneOf("k", ("r",)), OneOf("k", ("p",))], K) == OneOf("k", ("p", "r"))
    assert algebra.union([IsMissing("k")], K) == IsMissing("k")


@pytest.mark.parametrize(
    ("test", "branches", "is_apart"),
    [
        (Cuts("x", 2), "00001110", False),
        (Cuts("x", [2], 1, "left"), "00011111", False),
        (Cuts("x", [1, 3], 2), "00111122", False),
        (Cuts("x", [1, 3], 3, "left"), "01111223", True),
        (Cuts("x", [], 1), "00000001", True),
        (Groups("k", ["q", ["p", "r"]], 1), "1011", False),
        (Groups("k", ["r", "q"], 1), "1101", False),
        (Groups("k", ["p", "r"], 0), "0010", False),
        (Groups("k", ["q", ()], 1), "1011", False),
        (Groups("k", [["p", "q"], "r", ()], 2), "0012", True),
        (Groups("k", [["p", "q"], "r", ()], 1), "0011", False),
    ],
)
def test_every_reading_of_a_test_gives_a_value_one_branch(test, branches, is_apart):
    feature, expected = X if test.feature == "x" else K, list(map(int, branches))
    conditions, numbers = algebra.branch_conditions(test, feature), encoded(feature)
    assert len(conditions) == test.n_branches
    assert [
        [b for b, condition in enumerate(conditions) if value in passing(condition, feature)]
        for value in VALUES[feature]
    ] == [[branch] for branch in expected]
    assert branches_of(test, feature, numbers, test.missing or 0).tolist() == expected
    bounds, targets = intervals(test, feature)
    assert [targets[i] for i in np.searchsorted(bounds, numbers[:-1])] == expected[:-1]
    assert has_missing_branch(test, feature) == is_apart


def test_only_finite_ends_follow_the_side_that_is_closed():
    assert algebra.branch_conditions(Cuts("x", [2], 0, "left"), X) == [
        Interval("x", high=2, high_closed=False, missing=True),
        Interval("x", 2, low_closed=True),
    ]


def test_a_branch_for_missing_values_comes_last():
    assert with_missing_branch(Cuts("x", [1, 2], 0)) == Cuts("x", [1, 2], 3)
    assert with_missing_branch(Groups("k", ["p", (), "q"], 0)) == Groups("k", ["p", "q", ()], 2)


def test_a_region_takes_no_condition_that_says_nothing():
    low, free = Interval("x", high=2), Interval("x", missing=True)
    assert algebra.narrowed({}, free, X) == {}
    assert algebra.narrowed({}, None, X) is None
    assert algebra.narrowed({"x": low}, Interval("x", 2), X) is None
    assert algebra.narrowed({"x": low}, Interval("x", 1), X) == {"x": Interval("x", 1, 2)}


def test_a_date_is_between_two_days():
    day = Feature("x", "date")
    noon = day.encode(dt.date(2020, 1, 1)) + DAY / 2
    assert not algebra.is_possible(Interval("x", noon, noon + DAY / 4), day)
