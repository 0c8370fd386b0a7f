"""What a comparison judges, what it counts on rows, and how it says so."""

import json

import pytest
from attrs import evolve
from support import quiet
from support.policies import typed

import purtree as pt
from purtree.core.data.notation import Notation

FOUR = {"x": [1, 2, 3, 4], "z": [1, 1, 1, 2], "y": list("ppqq")}


def rated(*leaves, event="q", **options):
    """A leaf for each x from 0 on, with so many rows of p and of q."""
    rows = [(x, y) for x, (p, q) in enumerate(leaves) for y in "p" * p + "q" * q]
    data = quiet(dict(zip("xy", map(list, zip(*rows, strict=True)), strict=True)), event=event)
    return pt.cart(data, **options)


def moves(change):
    return [(region.before, region.after) for region in change.regions]


def lines(change):
    return [" ".join(line.split()) for line in str(change).splitlines() if line.strip("-─ ")]


def test_an_events_segments_are_not_one_leaf():
    old, new = rated((9, 1), (7, 3)), rated((9, 1), (7, 3), max_depth=0)
    change = pt.compare(old, new, {"x": [0, 1, 1]})
    assert moves(change) == [(0.3, 0.2), (0.1, 0.2)]
    assert change.rates_differ and not change.equivalent
    assert lines(change)[0] == (
        "Every row keeps its label, so the models' rates are compared. The models differ "
        "(regions: 2). 3 of 3 rows (100.0%) get another rate."
    )
    assert "30% 20% 2" in lines(change)
    assert not pt.compare(old, new, by="rate").rates_differ
    assert not pt.compare(old, new, tolerance=0.0999).equivalent
    assert lines(pt.compare(old, new, tolerance=0.1)) == [
        "The models are equivalent: they give every possible row the same answer and the same "
        "rate. Numbers within 0.1 of each other count as the same."
    ]
    assert lines(pt.compare(old, new, by="answer"))[1:] == ["These columns have left: x."]
    with pytest.raises(pt.PurtreeError, match="tolerance is for numbers"):
        pt.compare(old, new, by="answer", tolerance=0.1)
    with pytest.raises(pt.PurtreeError, match="by"):
        pt.compare(old, new, by="name")


def test_answers_come_before_rates_and_get_no_tolerance():
    change = pt.compare(rated((11, 9)), rated((9, 11)), tolerance=0.5)
    assert moves(change) == [("p", "q")]
    assert not change.rates_differ


def test_equal_models_say_what_was_judged():
    tree, opening = rated((9, 1), (1, 9)), "The models are equivalent: they give every possible row"
    assert not pt.compare(tree, tree).rates_differ
    assert lines(pt.compare(tree, tree, FOUR, by="rate")) == [f"{opening} the same rate."]
    assert lines(pt.compare(tree, pt.shorten(tree))) == [f"{opening} the same answer."]
    with pytest.raises(pt.PurtreeError, match="before shortening"):
        pt.compare(tree, pt.shorten(tree), by="rate")


def three_classes(labels, event=None):
    return pt.cart(quiet({"x": [1] * len(labels), "y": list(labels)}, event=event))


@pytest.mark.parametrize(
    ("old", "new", "differ"),
    [
        (("ppqr", "q"), ("pppq", "q"), False),  # Only the other classes' rates do.
        (("ppqr", None), ("pppq", None), True),
        (("pppq", None), ("pppq", None), False),
        (("ppqr", "q"), ("ppqr", "r"), True),
    ],
)
def test_other_rates_are_told_beside_equal_answers(old, new, differ):
    change = pt.compare(three_classes(*old), three_classes(*new), by="answer")
    assert change.equivalent
    assert change.rates_differ == differ == ("But their rates differ" in str(change))


def test_each_model_gives_the_rate_of_its_own_event_unless_one_is_named():
    old, new = rated((3, 1), event="p"), rated((3, 1), event="q")
    assert moves(pt.compare(old, new)) == [(0.75, 0.25)]
    assert pt.compare(old, new, event="q").equivalent
    assert moves(pt.compare(new, three_classes("ppr"))) == [(0.25, 0)]


def test_swapped_names_are_a_difference():
    text = "{}: IF x > 2 THEN p|{}: IF x > 1 THEN p|ELSE q"
    old, new = typed(text.format("R1", "R2")), typed(text.format("R2", "R1"))
    change = pt.compare(old, new, {"x": [1, 2, 3, 3]})
    assert moves(change) == [("R1", "R2"), ("R2", "R1")]
    assert "3 of 4 rows (75.0%) get another rule's name" in str(change)
    assert json.loads(pt.export.to_json(change))["by"] == "name"
    assert pt.compare(old, new, by="answer").equivalent
    assert pt.compare(old, old).equivalent
    assert pt.compare(old, typed("IF x > 1 THEN p|ELSE q")).equivalent
    assert moves(pt.compare(old, typed("R1: IF x > 2 THEN p|IF x > 1 THEN p|ELSE q"))) == [
        ("R2", "")
    ]


def test_both_models_are_priced_alike():
    """The plain leaf misses two q at 5 each. The other takes three p for q, at 1 each."""
    rows = {"x": [0] * 5, "y": list("pppqq")}
    plain, wary = rated((3, 2)), rated((3, 2), costs={("q", "p"): 5})
    assert [s.cost for s in pt.compare(plain, wary, rows).scores.values()] == [10, 3]
    assert [s.cost for s in pt.compare(wary, plain, rows).scores.values()] == [3, 10]
    mild = rated((3, 2), costs={("q", "p"): 1.25})
    assert [s.cost for s in pt.compare(wary, mild, rows).scores.values()] == [3, 2.5]


def test_scores_need_labels_of_the_target_and_known_outcomes():
    labels, actions = typed("IF x > 2 THEN q|ELSE p"), typed("IF x > 1 THEN stop|ELSE go")
    scores = pt.compare(labels, actions, {**FOUR, "y": ["p", None, "q", "p"]}, event="q").scores
    assert {name: (s.errors, s.n_leaves, s.event) for name, s in scores.items()} == {
        "old": (1, 2, "q")
    }
    weightless = {**FOUR, "y": ["p", None, None, None], "w": [0, 0.5, 1, 1]}
    assert not pt.compare(labels, labels, weightless, weights="w").scores
    other = pt.cart(quiet({"x": [1, 2], "v": list("pq")}, "v"))
    assert list(pt.compare(labels, other, FOUR).scores) == ["old"]


def test_totals_are_given_for_actions_or_on_request():
    labels = pt.parse_rules("IF x > 2 THEN q\nELSE p", data := quiet(FOUR, event="q"))
    actions = pt.parse_rules("IF x > 1 THEN stop\nELSE go", data)
    assert not pt.compare(labels, labels, FOUR).totals
    assert not pt.compare(labels, actions, {"x": [1, 2]}).totals
    assert list(pt.compare(labels, actions, FOUR).totals) == ["old", "new"]
    for amount, sums in (("z", [1, 4]), ("x", [1, 9])):
        change = pt.compare(actions, actions, FOUR, amount=amount)
        assert change.totals["new"] == pt.evaluation.totals(actions, FOUR, amount=amount)
        assert sorted(line.amount for line in change.totals["old"]) == sums
        assert "stop" in str(change)
    assert pt.compare(labels, labels, FOUR, payoffs={"p": 1, "q": -1}).totals
    for rows in (None, {"x": [1, 2]}):
        with pytest.raises(pt.PurtreeError, match="whose class is known"):
            pt.compare(labels, actions, rows, amount="x")


def test_models_that_read_a_cell_differently_differ(tmp_path):
    (path := tmp_path / "t.csv").write_text("x,y\n1,p\n2,p\n9,p\n5,q\n")
    text = "IF x > 3 THEN q\nELSE p"
    old, new = (pt.parse_rules(text, quiet(path, missing_values=own)) for own in ([], ["9"]))
    change = pt.compare(old, new, path)
    assert change.read_differently == ("x",) and not change.regions
    assert [(s.before, s.after, s.rows) for s in change.swaps] == [("q", "p", 1)]
    assert "their rules agree" in lines(change)[0]
    assert lines(change)[1].startswith("Cells of x were read with no settings, and now with miss")
    assert not pt.compare(old, new).equivalent
    same = (pt.parse_rules("IF x > 3 THEN p\nELSE p", own) for own in (old, new))
    assert pt.compare(*same).equivalent


def test_a_reading_matters_where_only_the_rates_tell_the_rules_apart(tmp_path):
    (path := tmp_path / "t.csv").write_text("x,y\n1,p\n1,p\n5,p\n5,p\n5,q\n")
    tree = pt.cart(quiet(path, event="q"))
    coded = evolve(tree.schema.feature("x"), notation=Notation(missing_values=("-9",)))
    other = evolve(tree, schema=evolve(tree.schema, features=[coded]))
    assert pt.compare(tree, other).read_differently == ("x",)


def test_the_whole_text_and_json_of_a_change():
    old, new = typed("IF x > 1 THEN stop|ELSE go"), typed("IF x > 2 AND k = a THEN stop|ELSE go")
    rows = {"x": [1, 2, 3, 2], "k": list("aaab")}
    said = lines(change := pt.compare(old, new, rows))
    assert said[1:4] == ["These columns have entered: k.", "Before After Rows", "stop go 2"]
    assert said[4] == "Rules Before After Rows Region"
    assert "1 → 2 stop go 2 1 < x ≤ 2" in said
    assert said[-1].startswith("†")
    found = json.loads(pt.export.to_json(change))
    assert found["swaps"] == [{"before": "stop", "after": "go", "rows": 2, "events": None}]
    assert [len(region["conditions"]) for region in found["regions"]] == [1, 2]
    assert lines(pt.compare(typed("ELSE p"), typed("ELSE q"))) == [
        "The models differ (regions: 1).",
        "Rules Before After Region",
        "1 → 1 p q all rows",
    ]


def test_swaps_with_outcomes_show_their_events_and_rate():
    change = pt.compare(typed("ELSE p"), typed("ELSE q"), FOUR, event="q")
    assert lines(change.swaps) == ["Before After Rows Events Rate", "p q 4 2 50.0%"]
    assert json.loads(pt.export.to_json(change))["swaps"][0]["rate"] == 0.5
    assert lines(change)[-2:] == ["Rules Before After Rows Events Region", "1 → 1 p q 4 2 all rows"]
    assert "Accuracy" in str(change)


def test_swaps_of_one_size_keep_the_order_of_their_regions_and_need_weight():
    old, new = typed("IF x > 2 THEN r|IF x > 1 THEN q|ELSE p"), typed("IF x > 2 THEN p|ELSE r")
    rows = {"x": [1, 1, 2, 3], "w": [0.5, 0.5, 0, 1]}
    change = pt.compare(old, new, rows, weights="w")
    assert [(s.before, s.after, s.rows) for s in change.swaps] == [("r", "p", 1), ("p", "r", 1)]


def test_long_tables_list_ten_rates_fifty_answers_and_three_examples(monkeypatch):
    steps = rated(*((20 - n, n) for n in range(1, 13)))
    assert str(pt.compare(steps, rated((99, 1)), by="rate")).count("→") == 10
    many = typed("|".join(f"IF x = {n} THEN a{n}" for n in range(55)) + "|ELSE z0")
    assert str(pt.compare(many, typed("ELSE z0"))).count("→") == 50
    monkeypatch.setattr("purtree.apps.audit.overlay.MAX_REGIONS", 1)
    assert str(pt.compare(many, typed("ELSE z0"))).count("→") == 3


def test_pieces_may_have_as_many_conditions_as_the_limit(monkeypatch):
    old, new = (
        typed("IF x > 1 AND z > 1 THEN q|IF k = a AND x < 0 THEN q|ELSE p"),
        typed("IF x > 9 THEN p|ELSE p"),
    )
    size = sum(len(region.conditions) for region in pt.compare(old, new).regions)
    monkeypatch.setattr("purtree.apps.audit.overlay._CONDITIONS", size)
    assert not pt.compare(old, new).partial
    monkeypatch.setattr("purtree.apps.audit.overlay._CONDITIONS", size - 1)
    assert pt.compare(old, new).partial


@pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")
def test_rows_need_one_model_that_can_read_them():
    def tree(first, second):
        return pt.cart(quiet({"k": [first, second] * 50, "y": list("pq") * 50}))

    rows = {"k": ["c", "d"] * 20}
    assert pt.compare(tree("a", "b"), tree("c", "d"), rows).rows == 40
    with pytest.raises(pt.PurtreeError, match="does not know"):
        pt.compare(tree("a", "b"), tree("a", "e"), rows)
