"""Test rows on which a faulty copy of a model gives itself away."""

import datetime as dt
import math
from itertools import product

import pytest
from attrs import evolve
from hypothesis import given, settings
from support.policies import models, typed
from support.strategies import fitted

import purtree as pt
from purtree.apps.audit.answers import cell_of
from purtree.core.data.notation import Notation


def nearby(bound):
    """Wrong bounds: the least slip that a row can show, and greater ones."""
    least = [math.nextafter(bound, way * math.inf) if bound else way * 2e-9 for way in (-1, 1)]
    return [*least, *(bound + step for step in (-1, 1, -2.5, 2.5, 1000))]


def faulty_tests(test):
    """A wrong missing side, a flipped or wrong bound, or a dropped category."""
    yield from (evolve(test, missing=b) for b in range(len(getattr(test, "groups", "ab"))))
    if isinstance(test, pt.Cuts):
        yield evolve(test, closed="left")
        for cuts in zip(*map(nearby, test.cuts), strict=True):
            yield evolve(test, cuts=cuts)
    else:
        for value in test.branches:
            yield evolve(test, groups=[[v for v in group if v != value] for group in test.groups])


def in_floats(model):
    """Test rows that take no column for one of whole numbers."""
    names = [feature.name for feature in model.schema.features if feature.kind == "numeric"]
    return pt.witnesses(model, decimals=dict.fromkeys(names))


def with_test(node, path, test):
    if not path:
        return evolve(node, test=test)
    below = [
        with_test(c, path[1:], test) if b == path[0] else c for b, c in enumerate(node.children)
    ]
    return evolve(node, children=below)


@settings(max_examples=settings().max_examples // 3)
@given(fitted(kinds=("numeric", "text", "code", "ordinal")))
def test_witnesses_catch_every_fault_that_changes_an_answer(made):
    tree = made[0]
    rows = in_floats(tree)
    answers = pt.predict(tree, rows).tolist()
    assert {pt.why(tree, row).rule.number for row in rows} == {r.number for r in pt.to_rules(tree)}
    for path in (path for path in tree.paths() if tree.at(path).children):
        for test in faulty_tests(tree.at(path).test):
            if test.n_branches == len(tree.at(path).children):
                faulty = evolve(tree, root=with_test(tree.root, list(path), test))
                caught = pt.predict(faulty, rows).tolist() != answers
                assert caught != pt.compare(tree, faulty).equivalent


def faulty_conditions(c):
    if not isinstance(c, pt.IsMissing):
        yield evolve(c, missing=not c.missing)
    if isinstance(c, pt.Interval):
        yield from (
            evolve(c, low_closed=not c.low_closed),
            evolve(c, high_closed=not c.high_closed),
        )
        yield from (evolve(c, low=c.low - 2e-9, high=c.high - 2e-9), evolve(c, low=c.low + 2))
    elif isinstance(c, pt.OneOf) and c.values[1:]:
        yield from (evolve(c, values=c.values[1:]), evolve(c, values=c.values[:-1]))


@pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")
@settings(max_examples=settings().max_examples // 3)
@given(models().map(pt.shorten))
def test_witnesses_catch_faults_in_ordered_lists(rules):
    rows = in_floats(rules)
    answers = pt.predict(rules, rows).tolist()
    for n, rule in enumerate(rules):
        for right in rule.conditions:
            for wrong in faulty_conditions(right):
                own = evolve(
                    rule, conditions=tuple(wrong if c is right else c for c in rule.conditions)
                )
                faulty = evolve(rules, rules=rules.rules.set(n, own))
                caught = pt.predict(faulty, rows).tolist() != answers
                assert caught != pt.compare(rules, faulty).equivalent


def values(rules, name, **options):
    return {row[name] for row in pt.witnesses(rules, **options)}


def cells(rules, *names):
    return [tuple(row[name] for name in names) for row in pt.witnesses(rules, decimals=0)]


@pytest.mark.parametrize(
    ("condition", "decimals", "sides"),
    [
        ("x <= 2.5", 0, {2, 3}),
        ("x <= 2.7", 0, {2, 3}),
        ("x >= 2.2", 0, {2, 3}),
        ("x <= 3", 0, {3, 4}),
        ("x < 3", 0, {2, 3}),
        ("x >= 3", 0, {2, 3}),
        ("x > 3", 0, {3, 4}),
        ("x > -2.7", 0, {-3, -2}),
        ("x <= 0.3", 1, {0.3, 0.4}),
        ("x >= 0.3", 1, {0.2, 0.3}),
        ("x < 1.256", 2, {1.25, 1.26}),
        ("x > 1.251", 2, {1.25, 1.26}),
    ],
)
def test_a_bound_is_tried_from_both_sides_with_so_many_decimals(condition, decimals, sides):
    found = values(typed(f"IF {condition} THEN p|ELSE q", x=[0.5, 1, 2]), "x", decimals=decimals)
    assert found >= {*sides, None}
    assert all(round(value, decimals) == value for value in found - {None})


@pytest.mark.parametrize(("condition", "way"), [("x <= 2.5", 1), ("x >= 2.5", -1)])
def test_without_decimals_the_other_side_is_close(condition, way):
    found = values(typed(f"IF {condition} THEN p|ELSE q", x=[0.5, 1, 2]), "x") - {None}
    assert 2.5 in found
    assert any(0 < way * (value - 2.5) < 1e-6 for value in found)


def test_a_date_is_tried_with_the_next_day():
    days = [dt.date(2024, 1, day) for day in (3, 4, 9)]
    assert values(typed("IF d <= 2024-01-03 THEN p|ELSE q", d=days), "d") >= {*days[:2], None}


@pytest.mark.parametrize("decimals", [-1, 31, 1.5])
def test_decimals_are_a_small_whole_number(decimals):
    with pytest.raises(pt.PurtreeError, match="decimals"):
        pt.witnesses(typed("ELSE p"), decimals=decimals)


@pytest.mark.parametrize("known", [["a", "b", "unseen"], [1, 2, 999]])
def test_every_category_is_tried_and_one_more_of_the_same_type(known):
    rules = typed(f"IF k = {known[0]} THEN p|ELSE q", k=known, categorical=["k"])
    found = values(rules, "k")
    [unseen] = found - {*known, None}
    assert found == {*known, None, unseen}
    assert type(unseen) is type(known[0])


def test_a_column_of_truth_values_gets_nothing_else():
    assert values(typed("IF k = true THEN p|ELSE q", k=[True, False, True]), "k") == {
        True,
        False,
        None,
    }


def test_one_split_needs_three_rows():
    rows = cells(typed("IF x <= 5 † THEN p|IF x > 5 THEN q"), "x")
    assert sorted(rows, key=str) == [(5,), (6,), (None,)]


def test_a_split_between_equal_answers_is_still_tried():
    """A copy can give the rule's number too."""
    assert values(typed("IF x <= 5 † THEN p|IF x > 5 THEN p"), "x", decimals=0) == {5, 6, None}
    assert values(typed("IF k = a † THEN p|IF k != a THEN p"), "k") >= {*"abc", None}
    assert values(typed("IF x > 5 THEN p|ELSE p"), "x", decimals=0) >= {5, 6, None}


def test_a_bound_is_tried_beside_each_leaf_across_it():
    text = "IF x <= 5 † THEN p|IF x > 5 AND k = a † THEN q|IF x > 5 AND k = b THEN r"
    rows = cells(typed(f"{text}|IF x > 5 AND k = c THEN q"), "x", "k")
    assert set(rows) >= set(product([5, 6, None], "abc"))


def test_a_bound_is_tried_where_the_neighbour_answers_otherwise():
    text = "IF x <= 5 † THEN p|IF x > 5 AND z <= 20 † THEN p|IF x > 5 AND z > 20 THEN q"
    rows = cells(typed(text), "x", "z")
    assert {x for x, z in rows if z is not None and z > 20} >= {5, 6, None}
    assert {z for x, z in rows if x is not None and x > 5} >= {20, 21, None}


@pytest.mark.parametrize(
    "text",
    [
        "IF z < 20 † THEN r|IF x > 5 THEN p|ELSE q",
        "IF x > 5 THEN p|IF z < 20 † THEN p|ELSE q",
        "IF x > 5 THEN p|IF z >= 20 THEN q|ELSE p",
        "IF z < 20 † THEN r|IF x > 5 THEN p|ELSE p",
        "IF k = c THEN q|IF x > 5 THEN p|IF z < 20 † THEN p|IF k = a THEN q|ELSE r",
    ],
)
def test_in_a_list_a_bound_is_tried_where_no_other_rule_hides_it(text):
    rows = cells(typed(text), "x", "z")
    assert {x for x, z in rows if z is not None and z >= 20} >= {5, 6, None}


@pytest.mark.parametrize("size", [7, 8, 11])
def test_a_bound_is_tried_beside_the_last_rule_of_a_long_list(size):
    """Each rule in between gives another answer, but only to rows that the first has taken."""
    between = [f"IF z = {n} THEN q" for n in range(1, size + 1)]
    lines = ["IF 1 <= z <= 11 THEN r", "IF x > 5 THEN p", *between, "IF k = a THEN p", "ELSE q"]
    with pytest.warns(pt.PurtreeWarning, match="never fire"):
        rules = typed("|".join(lines))
    rows = cells(rules, "x", "z", "k")
    assert {x for x, z, k in rows if k != "a" and z not in range(1, 12)} >= {5, 6, None}


def test_every_rule_of_a_list_fires_for_some_row():
    rules = typed("IF x < 7 † THEN p|IF z < 7 † THEN p|IF k != c † THEN p|ELSE p")
    assert {
        pt.why(rules, row).rule.number for row in pt.witnesses(rules) if row["k"] in ["a", "b", "c"]
    } == {1, 2, 3, 4}


def test_a_rule_without_bounds_gets_a_row():
    found = values(typed("IF x is known THEN p|ELSE q"), "x")
    assert {value is None for value in found} == {False, True}


def test_a_column_without_categories_is_tried_with_text():
    rules = typed("IF k is missing AND x > 1 THEN p|ELSE q", k=[None] * 3, categorical=["k"])
    assert set(map(type, values(rules, "k"))) == {str, type(None)}


def test_needs_in_different_columns_share_rows():
    """Each of the two bounds needs three rows, and one row can be just inside both."""
    rules = typed("IF x > 5 AND z > 20 THEN p|ELSE q")
    assert len(cells(rules, "x", "z")) <= 6


def test_a_table_may_have_as_many_cells_as_the_limit(monkeypatch):
    """A row counts as 50 cells at least."""
    rules = typed("IF x <= 5 † THEN p|IF x > 5 THEN q")
    monkeypatch.setattr("purtree.apps.audit.witnesses.MAX_CELLS", 150)
    assert len(cells(rules, "x")) == 3
    monkeypatch.setattr("purtree.apps.audit.witnesses.MAX_CELLS", 149)
    with pytest.raises(pt.PurtreeError, match="limit of 149 cells"):
        cells(rules, "x")


def test_each_column_has_its_own_precision():
    rules = typed("IF x <= 1 AND z <= 39.5 THEN p|ELSE q", z=[0.5, 1, 2])
    assert values(rules, "x", decimals=4) - {0} == {1, 2, None}
    assert values(rules, "z", decimals=4) >= {39.5, 39.5001}
    assert values(rules, "x", decimals={"x": 2}) >= {1, 1.01}
    with pytest.raises(pt.PurtreeError, match="'k' is categorical"):
        pt.witnesses(rules, decimals={"k": 1})


@pytest.mark.parametrize("sign", ["<=", "<", ">", ">="])
def test_the_neighbours_of_zero_fit_in_a_database(sign):
    found = values(typed(f"IF x {sign} 0 † THEN p|ELSE q", x=[0.5, 1, 2]), "x") - {None}
    assert 0 in found and len(found) > 1
    assert min(abs(value) for value in found if value) == 1e-9


def test_a_bound_that_is_smaller_still_keeps_its_sides():
    rules = typed("IF x <= 0 THEN p|IF x <= 1e-12 THEN q|ELSE r", x=[0.5, 1, 2])
    assert set(pt.predict(rules, pt.witnesses(rules))) == {"p", "q", "r"}


def test_whole_seconds_and_the_ends_of_a_day():
    times = [dt.time(hour) for hour in (1, 2, 3)]
    rules = typed("IF 00:00 <= t <= 08:30 THEN p|IF t <= 23:59:59 THEN q|ELSE r", t=times)
    edges = {dt.time(0), dt.time(8, 30), dt.time(8, 30, 1), dt.time(23, 59, 59), None}
    assert values(rules, "t") == edges
    assert dt.time(8, 30, 0, 1000) in values(rules, "t", decimals={"t": 3})


def test_rules_that_overlap_too_much_earn_a_warning(monkeypatch):
    monkeypatch.setattr("purtree.apps.audit.probing._PIECES", 0)
    with pytest.warns(pt.PurtreeWarning, match="could escape"):
        pt.witnesses(typed("IF x > 1 AND z > 1 THEN p|IF k = a THEN r|ELSE q"))


def test_a_column_grouped_by_points_gets_no_cell_with_three_decimals():
    grouped = pt.Feature("x", notation=Notation(decimal=",", thousands="."))
    assert (cell_of(1.125, grouped), cell_of(1.125, pt.Feature("x"))) == ("1.1250", 1.125)


def test_a_bound_that_a_later_rule_covers_is_tried_where_that_cover_ends():
    data = pt.dataset({"x": [0, 5, 9], "y": list("pqq")}, "y")
    text = "IF x > 3 AND x <= {} THEN p\nIF x > 5 THEN p\nELSE q"
    right, wrong = (pt.parse_rules(text.format(bound), data) for bound in (8, 4))
    rows = pt.witnesses(right)
    assert pt.predict(right, rows).tolist() != pt.predict(wrong, rows).tolist()
