"""Where two models differ, by hand and by brute force."""

import datetime as dt
import json
from itertools import product

import pytest
from hypothesis import given, settings
from support import quiet
from support.policies import models, typed

import purtree as pt
from purtree.cli import main

GRID = [
    dict(zip("xkz", row, strict=True))
    for row in product([None, 0, 1, 1.5, 2, 2.5, 3, 4], [None, *"abcd", "new"], [None, 0, 1, 2])
]


def meets(condition, row):
    value = row[condition.feature]
    if value is None or value == "new":
        return condition.missing
    if not isinstance(condition, pt.Interval):
        return value in getattr(condition, "values", ())
    above = value >= condition.low if condition.low_closed else value > condition.low
    return above and (value <= condition.high if condition.high_closed else value < condition.high)


@pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")
@settings(max_examples=settings().max_examples // 3)
@given(models(), models())
def test_compare_against_brute_force(old, new):
    known = {c for m in (old, new) if "k" in m.tested for c in m.schema.feature("k").categories}
    rows = [row for row in GRID if row["k"] in (*known, None, "new")]
    change, pairs = (
        pt.compare(old, new, rows),
        list(zip(pt.predict(old, rows), pt.predict(new, rows), strict=True)),
    )
    for row, pair in zip(rows, pairs, strict=True):
        inside = [r for r in change.regions if all(meets(c, row) for c in r.conditions)]
        assert [(r.before, r.after) for r in inside] == ([] if pair[0] == pair[1] else [pair])
    for region in change.regions:
        assert region.rows == sum(all(meets(c, row) for c in region.conditions) for row in rows)
    moves = {pair: pairs.count(pair) for pair in pairs if pair[0] != pair[1]}
    assert {(s.before, s.after): s.rows for s in change.swaps} == moves
    assert pt.compare(old, old).equivalent


def test_equal_labels_with_other_rates():
    old, new = (pt.from_counts([(9, 1), leaf]) for leaf in [(8, 2), (7, 3)])
    assert pt.compare(old, new).equivalent
    assert [(r.before, r.after) for r in pt.compare(old, new, by="rate").regions] == [(0.2, 0.3)]


def test_lists_that_blow_up_give_some_regions_and_all_swaps(monkeypatch):
    monkeypatch.setattr("purtree.core.tree.regions.MAX_PIECES", 2000)
    names = [f"x{i}" for i in range(60)]
    rows = {**{name: [0, 1, 0] for name in names}, "y": list("pqq")}
    lines = [f"IF {a} > 0 AND {b} > 0 THEN p" for a, b in zip(names[::2], names[1::2], strict=True)]
    old = pt.parse_rules("\n".join([*lines, "ELSE q"]), data := quiet(rows, event="q"))
    change = pt.compare(old, pt.parse_rules("ELSE p", data), rows)
    assert change.partial and not change.equivalent and "only some" in str(change)
    assert [(s.before, s.after, s.rows, s.rate) for s in change.swaps] == [("q", "p", 2, 0.5)]
    assert [(r.old_rule, r.new_rule) for r in change.regions] == [(31, 1)]
    turned = pt.parse_rules("\n".join([*lines[::-1], "ELSE q"]), data)
    assert pt.compare(old, turned, by="answer").equivalent


def test_what_cannot_be_decided_is_not_equivalent(monkeypatch):
    old = typed("IF x > 1 THEN q|IF x <= 1 THEN q|ELSE p")
    new = typed("IF x is not missing THEN q|ELSE p")
    assert pt.compare(old, new).equivalent
    monkeypatch.setattr("purtree.core.tree.regions.MAX_PIECES", -1)
    with pytest.raises(pt.PurtreeError, match="limit"):
        pt.compare(old, new)
    change = pt.compare(old, new, {"x": [1], "z": [2]})
    assert not change.equivalent and "too much to tell" in str(change)


def test_rates_within_a_tolerance_are_the_same():
    old, new = (pt.from_counts([(9, 1), leaf]) for leaf in [(80, 20), (79, 21)])
    assert pt.compare(old, new, by="rate", tolerance=0.01).equivalent
    assert len(pt.compare(old, new, by="rate", tolerance=0.009).regions) == 1
    with pytest.raises(pt.PurtreeError, match='by="rate"'):
        pt.compare(old, new, tolerance=0.01)


def test_a_retrained_model_gets_scores_and_its_changes_of_columns():
    rows = {"x": [1, 2, 3, 4], "z": [1, 1, 1, 2], "y": list("ppqq")}
    old, new = (pt.cart(quiet(rows, ignore=name)) for name in "xz")
    change = pt.compare(old, new, rows)
    assert (change.entered, change.left) == (("x",), ("z",))
    assert {name: s.accuracy for name, s in change.scores.items()} == {"old": 0.75, "new": 1}
    assert "entered: x. These columns have left: z." in str(change)
    assert set(json.loads(pt.export.to_json(change))) > {
        "equivalent",
        "rows",
        "swaps",
        "regions",
    }
    rows["y"] = [1, 1, 4, 4]
    old, new = (pt.cart(quiet(rows, ignore=name, task="regression")) for name in "xz")
    assert [s.cost for s in pt.compare(old, new, rows).scores.values()] == [6, 0]
    assert pt.compare(old, new, tolerance=3).equivalent


def test_the_rate_of_a_swap_is_among_its_known_outcomes(policies):
    rows = {"x": [4] * 4, "y": ["q", "p", None, None]}
    assert [(s.rows, s.rate) for s in pt.compare(*policies, rows, event="q").swaps] == [(4, 0.5)]


def test_dates_are_whole_days():
    days = [dt.date(2024, 1, n) for n in (1, 2, 3)]
    apart = typed("IF d <= 2024-01-03 † THEN p|IF d >= 2024-01-04 THEN q", d=days)
    assert pt.compare(apart, typed("IF d < 2024-01-04 † THEN p|ELSE q", d=days)).equivalent
    hours = typed("IF d < 2024-01-04 † THEN p|ELSE q", d=[dt.datetime(2024, 1, 1, 6)] * 3)
    assert [(r.before, r.after) for r in pt.compare(apart, hours).regions] == [("q", "p")]
    three = "IF d is missing THEN p|IF d <= 2024-01-03 THEN p|IF d >= 2024-01-04 THEN q"
    assert not pt.compare(typed(three, d=days), hours).equivalent


def changes(old, new, rows=None, **options):
    found = pt.compare(old, new, rows, **options).regions
    return [(r.old_rule, r.new_rule, r.before, r.after) for r in found]


LISTS = [
    "ELSE p",
    "IF x > 1 THEN q|ELSE p",
    "IF x <= 2 † THEN p|IF x > 2 THEN q",
    "IF k = a THEN q|IF k != a † AND z < 1 THEN r|IF k != a † AND z >= 1 † THEN p",
    "IF x > 2 AND z = 1 THEN r|IF k = b THEN q|IF x >= 1.5 THEN r|ELSE p",
]


@pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")
@pytest.mark.parametrize(("old", "new"), list(product(LISTS, repeat=2)))
def test_each_changed_row_is_in_one_region_that_names_its_rules(old, new):
    old, new = typed(old), typed(new)
    rows = [row for row in GRID if row["k"] != "d"]
    regions = pt.compare(old, new, rows).regions
    members = [[row for row in rows if all(meets(c, row) for c in r.conditions)] for r in regions]

    def first(rules, row):
        return next(rule for rule in rules if all(meets(c, row) for c in rule.conditions))

    for row in rows:
        a, b = first(old, row), first(new, row)
        wanted = [] if a.conclusion == b.conclusion else [(a.number, b.number)]
        holding = [r for r, own in zip(regions, members, strict=True) if row in own]
        assert [(r.old_rule, r.new_rule) for r in holding] == wanted
    assert [r.rows for r in regions] == sorted(map(len, members), reverse=True)


@pytest.fixture
def policies():
    old = typed("IF x > 1 THEN accept|ELSE refuse", y=list("pqq"))
    text = "IF x > 9 THEN review|IF x > 5 THEN accept|IF x > 3 THEN refer|IF x > 2 THEN refuse"
    return old, typed(f"{text}|ELSE refuse", y=list("pqq"))


ROWS = {"x": [1.5, 2.5, 2.5, 4, 6], "y": list("qpqqq"), "w": [1, 2, 0.5, 10, 100]}


@pytest.mark.parametrize(
    ("weights", "total", "regions", "swaps"),
    [
        (None, 5, [(2, 1), (1, 1), (1, 1), (0, 0)], [("refuse", 3, 2), ("refer", 1, 1)]),
        (
            "w",
            113.5,
            [(10, 10), (2.5, 0.5), (1, 1), (0, 0)],
            [("refer", 10, 10), ("refuse", 3.5, 1.5)],
        ),
    ],
)
def test_rows_and_events_are_counted_by_weight_with_the_largest_first(
    policies, weights, total, regions, swaps
):
    change = pt.compare(*policies, ROWS, event="q", weights=weights)
    assert change.rows == total
    assert [(r.rows, r.events) for r in change.regions] == regions
    assert [(s.after, s.rows, s.events) for s in change.swaps] == swaps


def test_rows_without_outcomes_have_no_events(policies):
    change = pt.compare(*policies, {"x": ROWS["x"]}, event="q")
    assert [(r.rows, r.events) for r in change.regions] == [
        (2, None),
        (1, None),
        (1, None),
        (0, None),
    ]
    assert [s.events for s in change.swaps] == [None, None]


def test_nothing_is_counted_without_rows(policies):
    change = pt.compare(*policies)
    assert not change.equivalent
    assert (change.rows, change.swaps) == (None, ())
    assert [(r.rows, r.events) for r in change.regions] == [(None, None)] * 4


def test_the_event_comes_from_the_model_that_has_one():
    columns = {"x": [1, 2, 3], "y": list("pqq")}
    plain = pt.parse_rules("ELSE q", quiet(columns))
    with_event = pt.parse_rules("ELSE p", quiet(columns, event="p"))
    for pair in ((plain, with_event), (with_event, plain)):
        assert [s.events for s in pt.compare(*pair, columns).swaps] == [1]


def test_a_category_that_one_model_lacks_counts_as_missing_there():
    old = typed("IF k = a † AND x > 1 THEN p|ELSE q")
    new = typed("IF k = a † AND x > 1 THEN p|ELSE q", k=list("abd"))
    found = {
        (r.before, c.values)
        for r in pt.compare(old, new).regions
        for c in r.conditions
        if c.feature == "k"
    }
    assert found == {("p", ("d",)), ("q", ("c",))}


def test_codes_are_compared_with_their_texts():
    text = "IF k = 1 THEN p|ELSE q"
    codes = typed(text, k=[1, 2, 2], categorical=["k"])
    assert pt.compare(codes, typed(text, k=["1", "2", "other"])).equivalent


def test_a_column_must_be_of_one_kind():
    with pytest.raises(pt.PurtreeError, match="'x' is numeric in one model and categorical in"):
        pt.compare(typed("IF x > 1 THEN p|ELSE q"), typed("IF x = a THEN p|ELSE q", x=list("abc")))


def test_dates_are_compared_with_times_to_the_hour():
    days = typed("IF d < 2024-01-02 THEN p|ELSE q", d=[dt.date(2024, 1, n) for n in (1, 2, 3)])
    times = [dt.datetime(2024, 1, n, 6) for n in (1, 2, 3)]
    hours = typed("IF d < 2024-01-02 12:00 THEN p|ELSE q", d=times)
    for pair in ((days, hours), (hours, days)):
        assert [(s.rows) for s in pt.compare(*pair, {"d": times}).swaps] == [1]


def test_in_a_policy_the_last_rule_that_matches_decides():
    policy = typed("FIRST p|IF x > 1 THEN q|IF x > 2 THEN r")
    assert pt.compare(policy, typed("IF x > 2 THEN r|IF x > 1 THEN q|ELSE p")).equivalent
    assert changes(policy, typed("IF x > 1 THEN q|ELSE p")) == [(3, 1, "r", "q")]


def test_two_trees_may_differ_in_as_many_regions_as_the_limit(monkeypatch):
    old = typed("IF x <= 1 † THEN p|IF x > 1 THEN q")
    new = typed("IF z <= 1 † THEN q|IF z > 1 THEN r")  # Of four pairs of leaves, one agrees.
    monkeypatch.setattr("purtree.apps.audit.overlay.MAX_REGIONS", 3)
    assert len(changes(old, new)) == 3
    monkeypatch.setattr("purtree.apps.audit.overlay.MAX_REGIONS", 2)
    assert pt.compare(old, new).partial


def test_ordered_rules_may_be_cut_into_as_many_pieces_as_the_limit(monkeypatch):
    old, new = typed("ELSE p"), typed("IF x > 1 THEN q|ELSE p")
    monkeypatch.setattr("purtree.core.tree.regions.MAX_PIECES", 1)
    assert changes(old, new) == [(1, 1, "p", "q")]


def rated(event, labels):
    return pt.cart(quiet({"x": [1] * len(labels), "y": list(labels)}, event=event))


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        (("q", "pppq"), ("q", "ppq"), True),
        ((None, "pppq"), ("q", "ppq"), True),
        (("q", "qqqp"), (None, "qq"), True),
        (("q", "pppq"), ("q", "pppq"), False),
        (("q", "pppq"), (None, "ppr"), True),
    ],
)
def test_the_command_tells_when_only_the_rates_differ_and_fails(old, new, told, tmp_path, capsys):
    paths = [str(tmp_path / name) for name in ("old.json", "new.json")]
    pt.save(rated(*old), paths[0])
    pt.save(rated(*new), paths[1])
    assert main(["compare", *paths]) == told
    assert ("rates are compared" in capsys.readouterr().out) == told
    assert main(["compare", *paths, "--by", "answer"]) == 0
    assert ("--by rate" in "".join(capsys.readouterr())) == told


def test_rules_that_were_never_counted_have_no_rates_to_differ_in(tmp_path, capsys):
    pt.save(tree := rated("q", "pppq"), tmp_path / "old.json")
    pt.save(pt.parse_rules("ELSE p", tree), tmp_path / "new.json")
    assert main(["compare", str(tmp_path / "old.json"), str(tmp_path / "new.json")]) == 0
    assert "rate" not in capsys.readouterr().err


def test_the_command_is_told_what_whole_weights_mean(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pt.save(typed("IF x > 1 THEN q|ELSE p"), "old.json")
    pt.save(typed("ELSE p"), "new.json")
    (tmp_path / "rows.csv").write_text("x,n\n1,3\n2,4\n")
    line = ["compare", "old.json", "new.json", "rows.csv", "--weights", "n"]
    assert main([*line, "--weighting", "counts"]) == 1
    assert "4 of 7 rows" in capsys.readouterr().out
