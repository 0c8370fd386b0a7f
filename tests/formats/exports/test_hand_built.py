"""A model that was built by hand gives its answers everywhere, or is refused."""

import pytest
from support.databases import Database, by_python

import purtree as pt
from purtree import export, prune

SCHEMA = pt.Schema(
    [pt.Feature("x"), pt.Feature("c", "categorical", ("a", "b"))],
    pt.Feature("y", "categorical", ("no", "yes")),
)
WRITERS = [export.to_text, export.to_sql, export.to_python, export.to_pmml, export.to_json]
WRITERS += [export.to_csv, pt.shorten, lambda model: pt.predict(model, {"x": 1, "c": "a"})]


def by_hand(*conditions, match="first"):
    rules = [pt.Rule(n + 1, own, ("yes", "no")[n % 2], 1) for n, own in enumerate(conditions)]
    return pt.RuleList(rules, SCHEMA, {}, match)


@pytest.mark.parametrize("write", WRITERS)
def test_a_hand_built_list_exports_or_is_refused(write):
    low, high = (pt.Interval("x", high=5),), (pt.Interval("x", 5, missing=True),)
    assert len(write(by_hand(low, ()))) and len(write(by_hand(low, high, match="one")))
    for rules, message in [
        (
            by_hand(low, (pt.Interval("x", 6, missing=True),)),
            "No rule matches a row in which x = 6",
        ),
        (by_hand(low, (pt.Interval("x", 5),), match="one"), "x is missing"),
        (by_hand(low, (), match="one"), "Rules 1 and 2 can match one row"),
        (by_hand((pt.OneOf("c", ("z",)),), ()), "Rule 1: 'z' is no category"),
        (by_hand((pt.OneOf("x", (1,)),), ()), "OneOf cannot test"),
        (by_hand((pt.IsMissing("q"),), ()), "no feature named 'q'"),
    ]:
        with pytest.raises(pt.PurtreeError, match=message):
            write(rules)


def test_a_hand_built_list_gives_its_answers():
    rules = by_hand((pt.Interval("x", high=5), pt.OneOf("c", ("a",))), ())
    rows = [{"x": 5, "c": "a"}, {"x": 6, "c": "a"}, {"x": None, "c": "a"}]
    assert by_python(rules, rows) == Database("sqlite")(rules, rows) == ["yes", "no", "no"]
    with pytest.raises(pt.PurtreeError, match="class counts"):
        pt.predict_proba(rules, rows)


@pytest.mark.parametrize(
    ("test", "n", "message"),
    [
        (pt.Cuts("x", [1], 0), 1, "1 children for 2 branches"),
        (pt.Cuts("z", [1], 0), 2, "no feature"),
        (pt.Groups("c", ["a", "z"], 0), 2, "no category"),
    ],
)
def test_a_faulty_hand_built_tree(test, n, message, tmp_path):
    tree = pt.Tree(pt.Split(test, (2, 2), [pt.Leaf((1, 1))] * n), SCHEMA)
    for use in (*WRITERS, export.to_svg, prune.collapse(), lambda t: pt.save(t, tmp_path / "m")):
        with pytest.raises(pt.PurtreeError, match=message):
            use(tree)
    assert not list(tmp_path.iterdir())


def test_a_sound_hand_built_tree(tmp_path):
    tree = pt.Tree(pt.Split(pt.Cuts("x", [1]), (2, 1), [pt.Leaf((0, 1)), pt.Leaf((2, 0))]), SCHEMA)
    pt.save(tree, tmp_path / "m.json")
    rows = [{"x": x, "c": None} for x in (None, 1, 2)]
    assert Database("sqlite")(tree, rows) == ["yes", "yes", "no"]
    assert pt.predict(pt.load(tmp_path / "m.json"), rows).tolist() == ["yes", "yes", "no"]
