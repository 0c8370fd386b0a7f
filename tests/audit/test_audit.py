"""Comparing, verifying and monitoring models, each held against brute force."""

import math
from itertools import product

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from support import quiet, table
from support.strategies import fitted

import purtree as pt
from purtree import edit, evaluation, export

GRID = [
    dict(zip("xkz", row, strict=True))
    for row in product([None, 0, 1, 1.5, 2, 2.5, 3, 4], [None, *"abcd", "new"], [None, 0, 1, 2])
]


@st.composite
def models(draw):
    """Trees and lists over the columns of the grid, which need not know the same categories."""
    known = draw(st.sampled_from(["abc", "bcd"]))
    pools = {"x": [1, 2, 3, None], "k": [*known, None], "z": [0, 1, 2], "y": ["p", "q"]}
    size = draw(st.integers(2, 14))
    cells = {
        n: p + draw(st.lists(st.sampled_from(p), min_size=size, max_size=size))
        for n, p in pools.items()
    }
    data = quiet({name: column[: size + 2] for name, column in cells.items()})
    form = draw(st.sampled_from(["tree", "short", "typed"]))
    if form != "typed":
        tree = draw(st.sampled_from([pt.cart, pt.id3]))(data)
        return tree if form == "tree" else pt.shorten(tree)
    tests = [
        "x > 1",
        "x < 3 †",
        "x >= 2",
        "x is missing",
        "k = b",
        "k != c †",
        "k is missing",
        "z = 1",
    ]
    premises = draw(st.lists(st.sets(st.sampled_from(tests), min_size=1, max_size=2), max_size=5))
    lines = [f"IF {' AND '.join(sorted(p))} THEN {draw(st.sampled_from('pq'))}" for p in premises]
    return pt.parse_rules("\n".join([*lines, "ELSE p"]), data)


def meets(condition, row):
    value = row[condition.feature]
    if value is None or value == "new":
        return condition.missing
    if not isinstance(condition, pt.Interval):
        return value in getattr(condition, "values", ())
    above = value >= condition.low if condition.low_closed else value > condition.low
    return above and (value <= condition.high if condition.high_closed else value < condition.high)


@pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")
@given(models(), models())
def test_compare_against_brute_force(old, new):
    known = {c for m in (old, new) if "k" in m._tested for c in m.schema.feature("k").categories}
    rows = [row for row in GRID if row["k"] in (*known, None, "new")]
    change, pairs = (
        pt.compare(old, new, rows),
        list(zip(pt.predict(old, rows), pt.predict(new, rows), strict=True)),
    )
    for row, pair in zip(rows, pairs, strict=True):
        inside = [r for r in change.regions if all(meets(c, row) for c in r.conditions)]
        assert [(r.before, r.after) for r in inside] == [pair] * (pair[0] != pair[1])
    for region in change.regions:
        assert region.rows == sum(all(meets(c, row) for c in region.conditions) for row in rows)
    moves = {pair: pairs.count(pair) for pair in pairs if pair[0] != pair[1]}
    assert {(s.before, s.after): s.rows for s in change.swaps} == moves
    assert pt.compare(old, old).equivalent


def test_equal_labels_with_other_rates():
    old, new = (pt.from_counts([(9, 1), leaf]) for leaf in [(8, 2), (7, 3)])
    assert pt.compare(old, new).equivalent
    assert [(r.before, r.after) for r in pt.compare(old, new, by="rate").regions] == [(0.2, 0.3)]


def test_lists_that_blow_up_are_refused():
    names = [f"x{i}" for i in range(60)]
    data = table(**{name: [0, 1] for name in names}, y=["p", "q"])
    lines = [f"IF {a} > 0 AND {b} > 0 THEN p" for a, b in zip(names[::2], names[1::2], strict=True)]
    with pytest.raises(pt.PurtreeError, match="limit"):
        pt.compare(
            pt.parse_rules("\n".join([*lines, "ELSE q"]), data), pt.parse_rules("ELSE p", data)
        )


def faulty_tests(test):
    """A wrong missing side, a flipped or slightly wrong bound, or a dropped category."""
    yield from (evolve(test, missing=b) for b in range(len(getattr(test, "groups", "ab"))))
    if isinstance(test, pt.Cuts):
        yield evolve(test, closed="left")
        for way in (-math.inf, math.inf):
            yield evolve(test, cuts=[math.nextafter(cut, way) for cut in test.cuts])
    else:
        for value in test.branches:
            yield evolve(test, groups=[[v for v in group if v != value] for group in test.groups])


def with_test(node, path, test):
    if not path:
        return evolve(node, test=test)
    below = [
        with_test(c, path[1:], test) if b == path[0] else c for b, c in enumerate(node.children)
    ]
    return evolve(node, children=below)


@given(fitted(kinds=("numeric", "text", "code", "ordinal")))
def test_witnesses_catch_every_fault_that_changes_an_answer(made):
    tree = made[0]
    rows = pt.witnesses(tree)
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
        yield from (evolve(c, low=c.low - 1e-9, high=c.high - 1e-9), evolve(c, low=c.low + 1e-9))
    elif isinstance(c, pt.OneOf) and c.values[1:]:
        yield from (evolve(c, values=c.values[1:]), evolve(c, values=c.values[:-1]))


@pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")
@given(models().map(pt.shorten))
def test_witnesses_catch_faults_in_ordered_lists(rules):
    rows = pt.witnesses(rules)
    answers = pt.predict(rules, rows).tolist()
    for n, rule in enumerate(rules):
        rest = evolve(rules, rules=rules.rules.delete(n))
        if n < len(rules) - 1 and pt.compare(rules, rest).equivalent:
            continue  # No row depends on this rule, so none can speak for it.
        for right in rule.conditions:
            for wrong in faulty_conditions(right):
                own = evolve(
                    rule, conditions=tuple(wrong if c is right else c for c in rule.conditions)
                )
                faulty = evolve(rules, rules=rules.rules.set(n, own))
                caught = pt.predict(faulty, rows).tolist() != answers
                assert caught != pt.compare(rules, faulty).equivalent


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


def test_a_moved_threshold_keeps_what_is_below():
    data = table(x=[1, 2, 3, 4, 5, 6, None], z=[0, 0, 1, 0, 1, 1, 1], y=list("aaabaaa"))
    tree = edit.split_at(pt.cart(data), [], pt.Cuts("x", [3.5], 1), data, prefer=["z"])
    moved = edit.move_threshold(tree, [], 2, data)
    assert moved.root.test == pt.Cuts("x", [2.0], 1)
    assert moved.at([1]).test == tree.at([1]).test
    assert [moved.at(path).stats for path in ([0], [1], [1, 1])] == [(2, 0), (4, 1), (4, 0)]
    assert edit.move_threshold(tree, [], 3.5, data) is tree
    assert edit.move_threshold(tree, [], 3, data).at([1]) is tree.at([1])


def test_a_move_that_breaks_a_constraint_is_told_of():
    data = table(x=list(range(10)), y=[0] * 5 + [1] * 5)
    with pytest.warns(pt.PurtreeWarning, match="min_share"):
        edit.move_threshold(pt.cart(data, min_share=0.3), [], 1, data)


def test_exports_and_report_carry_one_hash():
    tree = pt.cart(pt.examples.weather_numeric())
    module = {}
    exec(export.to_python(tree), module)
    for write in (export.to_sql, export.to_pmml, export.to_html):
        assert module["MODEL_HASH"] in write(tree)
        assert module["MODEL_HASH"] not in write(edit.prune_at(tree, [1]))
