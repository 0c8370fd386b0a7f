"""The values that a column may have in a test row, and the search for rows that show a fault."""

import datetime as dt
import math
import sys
from fractions import Fraction

import pytest
from support.policies import typed

import purtree as pt
from purtree.apps.audit.precision import Scale, decimals_of, scales_of
from purtree.apps.audit.probing import DisjointProber, OrderedProber
from purtree.core.data.notation import Notation

INF, SECOND, DAY = math.inf, 10**6, 86_400 * 10**6


def scale(step=None, barred=(), kind="numeric", tiny=0.25):
    return Scale(pt.Feature("x", kind), step and Fraction(step), tiny, frozenset(barred))


@pytest.mark.parametrize(
    ("own", "number", "down", "up"),
    [
        (scale(), 0, 0, 0),
        (scale(), 0.1, 0, 0.25),
        (scale(), -0.1, -0.25, 0),
        (scale(), 0.25, 0.25, 0.25),
        (scale(), -0.3, -0.3, -0.3),
        (scale("1/2"), 1.5, 1.5, 1.5),
        (scale("1/2"), 1.6, 1.5, 2),
        (scale("1/2"), -1.9, -2, -1.5),
        (scale(1, [2, 3]), 2, 1, 4),
        (scale(1), INF, INF, INF),
    ],
)
def test_the_first_value_from_a_number_on(own, number, down, up):
    assert (own.onward(number, -1), own.onward(number, 1)) == (down, up)


def test_the_values_beyond_a_number():
    assert (scale(1).beyond(2, -1), scale(1).beyond(2, 1)) == (1, 3)
    assert (scale().beyond(0, -1), scale().beyond(0, 1)) == (-0.25, 0.25)
    assert scale().beyond(1, 1) == 1 + 2**-52


@pytest.mark.parametrize(
    ("kind", "inside", "outside"),
    [
        ("numeric", [-1e300, 1e300], [INF, -INF]),
        ("time", [0, DAY - 1], [-1, DAY]),
        ("date", [-719_162 * DAY, -1, 2_932_896 * DAY], [-719_163 * DAY, 2_932_897 * DAY]),
    ],
)
def test_the_values_that_a_kind_has(kind, inside, outside):
    """Dates run from the year 1 to the year 9999."""
    assert all(map(scale(kind=kind).has, inside))
    assert not any(map(scale(kind=kind).has, outside))


@pytest.mark.parametrize(
    ("low", "high", "fitted"),
    [(1, 3, (2, 4)), (1.5, 2.5, (2, 3)), (-INF, 2.5, (-INF, 3)), (1, INF, (2, INF))],
)
def test_an_interval_is_fitted_to_whole_numbers(low, high, fitted):
    assert scale(1).fitted(pt.Interval("x", low, high)) == pt.Interval(
        "x", *fitted, True, high == INF
    )


def test_an_interval_without_a_whole_number_holds_only_missing_values():
    assert scale(1).fitted(pt.Interval("x", 1.2, 1.8)) is None
    assert scale(1).fitted(pt.Interval("x", 1.2, 1.8, missing=True)) == pt.IsMissing("x")


@pytest.mark.parametrize(
    ("low", "high", "barred", "number"),
    [(-5, 5, [], 0), (-5, 5, [0], 1), (3, 9, [], 3), (-9, -2, [], -3), (-9, -1, [-2], -3)],
)
def test_an_ordinary_value_is_near_zero(low, high, barred, number):
    assert scale(1, barred).ordinary(pt.Interval("x", low, high, True, False)) == number


def test_only_missing_meets_missing():
    assert math.isnan(scale(1).ordinary(pt.IsMissing("x")))


def test_each_kind_of_column_has_its_step():
    moment = dt.datetime(2024, 1, 1, 6)
    columns = {"d": [moment.date()] * 3, "s": [moment] * 3, "t": [dt.time(1, 1, 1, 5)] * 3}
    rules = typed("IF z > 0 AND x > -2e-9 THEN p|ELSE q", z=[0.5, 1, 2], **columns)
    assert decimals_of(rules, 2) == {"x": 0, "z": 2, "s": 0, "t": None}
    assert decimals_of(rules, {"x": 1}) == {"x": 1, "z": None, "s": 0, "t": None}
    scales = scales_of(rules, None)
    steps = {name: own.step for name, own in scales.items()}
    assert steps == {"x": 1, "z": None, "d": DAY, "s": SECOND, "t": 1}
    assert (scales["z"].tiny, scales["x"].tiny) == (1e-9, pytest.approx(2e-12, abs=0))
    finer = scales_of(rules, {"z": 2, "s": 2, "t": 9})
    assert [finer[name].step for name in "zst"] == [Fraction(1, 100), SECOND // 100, 1]
    least = scales_of(typed("IF x > 1e-307 THEN p|ELSE q"), None)["x"].tiny
    assert least == sys.float_info.min


@pytest.mark.parametrize(("decimal", "word"), [(None, "-9.5"), (",", "-9,5")])
def test_codes_are_no_values(decimal, word):
    notation = Notation(missing_values=(word, "none"), recode=(("7", "8"),), decimal=decimal)
    schema = pt.Schema([pt.Feature("x", notation=notation)], typed("ELSE p").schema.target)
    rules = pt.RuleList([pt.Rule(1, (), "p", 0)], schema, {}, "first", "written")
    assert scales_of(rules, None)["x"].barred == {-9.5, 7}


def prober(text, **columns):
    rules = typed(text, **columns)
    return (DisjointProber if rules.match == "one" else OrderedProber)(rules, scales_of(rules, 0))


def test_the_ends_of_a_condition():
    ends = prober("IF x > 1 THEN p|ELSE q").ends
    assert ends(pt.Interval("x", 2, 5, True, False)) == [(-1, 2, 1), (1, 4, 5)]
    assert ends(pt.Interval("x")) == ends(pt.IsMissing("x")) == []


def test_a_rule_without_a_whole_number_is_left_out():
    assert len(prober("IF 1.2 < x < 1.8 AND z > 1 THEN p|ELSE q").regions.items) == 1


def test_rivals_are_those_of_another_answer_then_of_other_rates_then_all():
    columns = {"x": [1, 1, 2, 2, 3, 3, 4], "y": list("pqpqppq"), "z": [0] * 7, "k": ["a"] * 7}
    text = "IF x <= 1 † THEN p|IF 1 < x <= 2 THEN p|IF 2 < x <= 3 THEN p|IF x > 3 THEN q"
    assert prober(text, **columns).rivals(0, {}) == [0b1000, 0b1100, 0b1110]


def nearest(search, start, way, rivals):
    needs = search.from_bound(0, {}, "x", start, way, [rivals])
    return [need.region["x"].low for need in needs]


def test_the_nearest_row_of_a_rival_is_found_in_either_direction():
    far = "IF x > 30 THEN q|IF 20 < x <= 30 THEN q|IF x < -30 THEN q|IF -30 <= x < -20 THEN q"
    search = prober(f"IF -5 <= x <= 5 † THEN p|{far}|IF 5 < x <= 20 THEN p|IF -20 <= x < -5 THEN p")
    assert nearest(search, 6, 1, 0b11110) == [21]
    assert nearest(search, -6, -1, 0b11110) == [-21]
    assert nearest(search, 25, 1, 0b11110) == [25]
    assert nearest(search, 6, 1, 0b11000) == nearest(search, INF, 1, 0b11110) == []


def test_a_search_that_runs_out_says_so(monkeypatch):
    """Each rival is hidden by the ally before it, and costs one piece to rule out."""
    text = "IF x > 5 THEN p|IF z > 0 THEN p|IF z > 2 THEN q|IF z > 1 THEN q|ELSE p"
    with pytest.warns(pt.PurtreeWarning, match="never fire"):
        searches = {pieces: prober(text) for pieces in (1, 2)}
    for pieces, search in searches.items():
        monkeypatch.setattr("purtree.apps.audit.probing._PIECES", pieces)
        assert search.contested(0, {}, pt.Interval("x", 6, 6, True), 0b1100) is None
    assert [search.gave_up for search in searches.values()] == [True, False]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("IF 2 < x <= 5 THEN p|ELSE q", {2, 3, 5, 6, None}),
        ("IF x is missing THEN p|IF x is known THEN q", {None, 0}),
        # Rule 2 covers the first from 5 on, and only from 13 on would a longer first rule show.
        (
            "IF 2 < x <= 9 THEN p|IF 4 < x <= 12 THEN p|IF x <= 2 THEN p|ELSE q",
            {2, 3, 4, 9, 10, 12, 13, None},
        ),
    ],
)
def test_one_column_gets_just_the_values_that_can_show_a_fault(text, wanted):
    found = [row["x"] for row in pt.witnesses(typed(text))]
    assert (set(found), len(found)) == (wanted, len(wanted))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        # The bound of x is tried where rule 2 would answer, and that of z where rule 1 does not.
        (
            "IF x > 2 THEN p|IF z > 4 THEN q|ELSE r",
            {(2, 5), (3, 5), (None, 5), (0, 4), (0, 5), (0, None), (0, 0)},
        ),
        # Each column is tried only where the other rule of the same answer does not hold.
        (
            "IF x is known THEN p|IF z > 1 THEN p|ELSE q",
            {(None, 0), (0, 0), (None, 1), (None, 2), (None, None)},
        ),
        # Around the corner of the first rule, and inside the edge of the last.
        (
            "IF x > 2 AND z > 4 THEN p|IF x > 2 AND z <= 4 † THEN q|IF x <= 2 † THEN q",
            {(3, 5), (3, 4), (3, None), (2, 5), (None, 5), (2, 0), (None, 0)},
        ),
    ],
)
def test_two_columns_get_just_the_rows_that_can_show_a_fault(text, wanted):
    assert {(row["x"], row["z"]) for row in pt.witnesses(typed(text))} == wanted


def test_each_category_is_tried_where_the_answers_differ():
    text = "IF k = a THEN p|IF k != a † AND x > 1 THEN q|IF k != a † AND x <= 1 † THEN p"
    rows = [(row["x"], row["k"]) for row in pt.witnesses(typed(text))]
    assert {k for x, k in rows if x == 2} == {*"abc", None, "unseen"}
    assert len(rows) == 10


def test_a_later_rule_is_tried_ahead_of_an_earlier_one_where_none_between_hides_it():
    search = prober("IF x > 2 THEN p|IF z < 7 THEN p|IF k = a THEN q|ELSE p")
    needs = [need.region for need in search.needs_of(0) if {"x", "k"} <= need.region.keys()]
    assert any(own["x"] == pt.Interval("x", 3, INF, True) and "z" in own for own in needs)
