"""The algebra of regions, against the sets of rows that they hold on a grid."""

import datetime as dt
import random

import numpy as np
import pytest
from support.grid import FEATURES, any_region, holds, rows_in

import purtree as pt
from purtree import Interval, IsMissing, OneOf
from purtree.core.tree import regions

LOW, HIGH = Interval("x", high=1, missing=True), Interval("x", low=1)
P, Q = OneOf("k", ("p",)), OneOf("k", ("q",))


def some_regions(seed, count):
    chance = random.Random(seed)
    return [any_region(chance) for _ in range(count)]


def test_sets_of_positions_are_bits():
    for size in (1, 7, 8, 9, 17):
        assert regions.as_bits(np.arange(size) == size - 1) == 2 ** (size - 1)
        assert regions.positions(2**size + 1).tolist() == [0, size]
    assert regions.positions(0).tolist() == []


def test_two_regions_have_their_shared_rows_in_common():
    for seed in range(100):
        a, b = some_regions(seed, 2)
        shared = rows_in(a) & rows_in(b)
        both = regions.region_of([*a.values(), *b.values()], FEATURES)
        for found in (regions.common(a, b, FEATURES), both):
            assert (found and rows_in(found)) == (shared or None)


def test_no_number_lies_between_two_neighbouring_floats():
    above = Interval("x", low=1)
    below = Interval("x", high=np.nextafter(1, 2), high_closed=False)
    assert regions.common({"x": above}, {"x": below}, FEATURES) is None
    assert regions.region_of([above, below], FEATURES) is None


def test_which_regions_overlap_lie_inside_or_hold_another():
    items = some_regions(0, 30)
    among, sets = regions.Regions(items, FEATURES), list(map(rows_in, items))
    for region in some_regions(1, 40):
        rows = rows_in(region)
        overlapping = regions.positions(among.overlapping(region, among.all))
        assert list(overlapping) == [i for i, own in enumerate(sets) if own & rows]
        inside = regions.positions(among.inside(region, among.all))
        assert list(inside) == [i for i, own in enumerate(sets) if own <= rows]
        assert [among.holds(i, region) for i in range(30)] == [rows <= own for own in sets]


def test_each_row_that_no_region_holds_is_in_one_piece():
    for seed in range(30):
        start, *items = some_regions(seed, 5)
        start = start if seed % 2 else {}
        among, sets = regions.Regions(items, FEATURES), list(map(rows_in, items))
        owners = {
            row: next((i for i, own in enumerate(sets) if row in own), None)
            for row in sorted(rows_in(start))
        }
        for searching in (False, True):
            pieces = list(map(rows_in, among.outside(start, among.all, searching=searching)))
            assert all(pieces)
            outside = sorted(row for rows in pieces for row in rows)
            assert outside == [row for row, owner in owners.items() if owner is None]


def test_cutting_stops_when_the_allowance_of_pieces_is_overdrawn():
    among = regions.Regions([{"x": LOW}], FEATURES)
    among.allowance = 1
    assert list(among.outside({}, 1)) == [{"x": HIGH}]
    with pytest.raises(pt.PurtreeError, match="100,000 pieces"):
        list(among.outside({}, 1))


@pytest.mark.parametrize(
    ("a", "b", "joined"),
    [
        ({"x": LOW, "k": P}, {"x": HIGH, "k": P}, {"k": P}),
        ({"x": LOW, "k": P}, {"x": HIGH, "k": OneOf("k", ("p",))}, {"k": P}),
        ({"k": P}, {"k": Q}, {"k": OneOf("k", ("p", "q"))}),
        ({"x": LOW, "k": P}, {"x": HIGH, "k": Q}, None),
        ({"x": LOW}, {"x": HIGH, "k": Q}, None),
        ({"x": LOW}, {"x": Interval("x", low=2)}, None),
        ({"x": LOW}, {"x": Interval("x", low=0)}, None),
    ],
)
def test_only_disjoint_neighbours_in_one_column_join(a, b, joined):
    assert regions.joined_region(a, b, FEATURES) == joined


def test_joining_goes_back_through_the_list():
    leaves = [
        {"x": LOW, "k": P},
        {"x": Interval("x", 1, 2), "k": P},
        {"x": Interval("x", 2), "k": P},
    ]
    assert regions.joined_regions([{"k": Q}, *leaves], FEATURES) == [{"k": OneOf("k", ("p", "q"))}]


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        (Interval("x", low=2.5), 3),
        (Interval("x", high=-2.5), -3),
        (Interval("x", -5, 5), 0),
        (Interval("x", 0, 5, low_closed=True), 0),
        (Interval("x", 2, 2, low_closed=True), 2),
        (Interval("x", 2.25, 2.75, low_closed=True), 2.5),
        (IsMissing("x"), None),
        (OneOf("k", ("q", "r")), "q"),
        (IsMissing("k"), None),
    ],
)
def test_an_example_value_is_an_ordinary_one(condition, value):
    assert regions.value_in(condition, FEATURES[condition.feature]) == value
    assert holds(condition, value)


def test_an_example_of_a_free_column_is_its_first_category():
    assert regions.value_in(None, FEATURES["k"]) == "p"


@pytest.mark.parametrize(
    ("kind", "bound", "value"),
    [
        ("timestamp", {"low": dt.datetime(2024, 1, 3, 9)}, dt.datetime(2024, 1, 4)),
        ("timestamp", {"high": dt.datetime(1960, 1, 3, 9)}, dt.datetime(1960, 1, 3)),
        ("time", {"low": dt.time(9, 30)}, dt.time(9, 30, 1)),
    ],
)
def test_an_example_of_a_time_is_a_whole_day_or_second(kind, bound, value):
    feature = pt.Feature("t", kind)
    condition = Interval("t", **{end: feature.encode(time) for end, time in bound.items()})
    assert regions.value_in(condition, feature) == value
