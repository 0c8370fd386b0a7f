"""A policy is a tree with actions, and its rules may have names."""

import contextlib

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import quiet
from support.databases import by_jpmml, by_pypmml, python_module

import purtree as pt
from purtree import edit, evaluation, export, prune
from purtree.core.rules.fingerprint import fingerprint

EVENTS = {1: 1, 2: 4, 3: 20, 4: 60}  # Of 100 rows each.
ROWS = {
    "x": [x for x in EVENTS for _ in range(100)],
    "y": ["bad" if n < bad else "good" for bad in EVENTS.values() for n in range(100)],
}
DATA = quiet(ROWS, event="bad")
TREE = pt.cart(DATA, monotone={"x": "up"})
OTHER = {name: values * 2 for name, values in ROWS.items()}
MAY_BE_DOUBTED = pytest.mark.filterwarnings("ignore:These rows are closer to the training counts")
EACH = {"x": [1, 2, 3, 4]}


def approved(policy):
    return pt.predict(policy, EACH).tolist().count("approve")


def path_of(x, tree=TREE):
    path = []
    while (node := tree.at(path)).children:
        path.append(int(x > node.test.cuts[0]))
    return path


@pytest.mark.parametrize(
    ("options", "taken"),
    [
        ({"share": 0.74}, 2),
        ({"share": 0.75}, 3),
        ({"max_rate": 0.025}, 2),
        ({"max_rate": 0.0371, "confidence": 0.9}, 1),  # 10 of 400 has the bound 0.03711.
        ({"max_rate": 0.0372, "confidence": 0.9}, 2),
        ({"payoffs": {"good": 1, "bad": -3}}, 3),
        ({"payoffs": {"good": 1, "bad": -3}, "share": 0.5}, 2),
        ({"payoffs": {"good": 1, "bad": -30}}, 1),
    ],
)
@MAY_BE_DOUBTED
def test_a_cut_off_is_chosen_as_asked(options, taken):
    policy = edit.cut_off(TREE, OTHER, ("approve", "decline"), **options)
    assert pt.predict(policy, EACH).tolist() == ["approve"] * taken + ["decline"] * (4 - taken)
    assert pt.predict_proba(policy, EACH)[:, 0].tolist() == approx([0.01, 0.04, 0.2, 0.6])
    assert policy.constraints == TREE.constraints


def test_a_campaign_and_a_loss():
    mailed = edit.cut_off(TREE, None, ("mail", "skip"), share=0.5, highest_first=True)
    assert pt.predict(mailed, EACH).tolist() == ["skip", "skip", "mail", "mail"]
    with pytest.warns(pt.PurtreeWarning, match="makes a loss"):
        assert approved(edit.cut_off(TREE, payoffs={"good": 1, "bad": -200})) == 0


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (OTHER, {"max_rate": 0.005}, "lowest limit that one meets is 1.00%"),
        (
            {"x": [1], "y": ["bad"]},
            {"max_rate": 0.01, "confidence": 0.9},
            "with a confidence of 0.9",
        ),
        (OTHER, {"share": 0.1}, "first takes 25.0%"),
        (ROWS, {"max_rate": 0.1, "confidence": 0.9}, "did not choose the tree"),
        (None, {"max_rate": 0.1, "confidence": 0.9}, "did not choose the tree"),
        (OTHER, {"share": 0.5, "confidence": 0.9}, "is for max_rate"),
        (OTHER, {}, "needs a share"),
        (OTHER, {"share": 0.5, "actions": ("go", "go")}, "two actions"),
    ],
)
def test_what_cannot_be_met_is_said(rows, options, words):
    with pytest.raises(pt.PurtreeError, match=words):
        edit.cut_off(TREE, rows, **options)


@MAY_BE_DOUBTED
def test_a_limit_with_a_confidence_is_seldom_broken():
    """The true rate is 10% for the first three segments together, just above the limit."""
    rng, x = np.random.default_rng(0), np.repeat([1, 2, 3, 4], 300)
    chances = np.array([0.02, 0.08, 0.2, 0.6])[x - 1]
    draws = ({"x": x, "y": np.where(rng.random(1200) < chances, "bad", "good")} for _ in range(150))
    taken = [approved(edit.cut_off(TREE, rows, max_rate=0.099, confidence=0.9)) for rows in draws]
    assert np.mean(np.array(taken) > 2) <= 0.11 and min(taken) == 2


@MAY_BE_DOUBTED
def test_many_cut_offs_just_past_the_limit_give_luck_no_more_chances():
    rng, x = np.random.default_rng(0), np.repeat(np.arange(30), 100)

    def draw():
        return {"x": x, "y": np.where(rng.random(len(x)) < 0.201, "bad", "good")}

    tree, broken = pt.cart(quiet(draw(), event="bad")), 0
    for _ in range(200):
        with contextlib.suppress(pt.errors.DataError):
            broken += bool(edit.cut_off(tree, draw(), max_rate=0.2, confidence=0.9))
    assert 5 <= broken <= 28  # 18 are expected, give or take 4.


@MAY_BE_DOUBTED
def test_a_small_first_segment_does_not_end_the_search():
    """0 of 8 has the bound 0.17, 4 of 208 has 0.036, and 44 of 408 has 0.13."""
    cells = [(1, 0, 4), (2, 2, 98), (3, 20, 80)]
    rows = [{"x": x, "y": y} for x, bad, good in cells for y in ["bad"] * bad + ["good"] * good]
    tree = pt.cart(quiet(rows, event="bad"))
    assert approved(edit.cut_off(tree, rows * 2, max_rate=0.05, confidence=0.9)) == 2


@pytest.fixture
def policy():
    cut = edit.cut_off(TREE, share=0.5)
    return edit.assign(
        edit.assign(cut, path_of(3), "refer", name="R07"), path_of(4), name="R 9: 高"
    )


ACTIONS, NAMES = ["approve", "approve", "refer", "decline"], [None, None, "R07", "R 9: 高"]


def named(model):
    return [pt.why(model, {"x": x}).rule.name for x in EACH["x"]]


def test_a_policy_is_saved_read_compared_and_watched_as_any_tree(policy, tmp_path):
    pt.save(policy, tmp_path / "tree.json")
    pt.save(pt.to_rules(policy), tmp_path / "rules.json")
    assert pt.load(tmp_path / "tree.json") == policy
    texts = (export.to_text(policy, lang=lang) for lang in ("en", "zh"))
    parsed = [pt.parse_rules(text, like) for text in texts for like in (DATA, policy)]
    for model in (policy, pt.load(tmp_path / "rules.json"), pt.shorten(policy), *parsed):
        assert (pt.predict(model, EACH).tolist(), named(model)) == (ACTIONS, NAMES)
        assert pt.compare(policy, model).equivalent
    assert pt.compare(TREE, policy, by="rate").equivalent
    assert evaluation.drift(policy, ROWS).psi == 0
    assert set(pt.predict(policy, pt.witnesses(policy))) == set(ACTIONS)
    assert "→ refer [R07]" in export.to_outline(policy) and "R07" in export.to_svg(policy)
    assert export.to_csv(policy).splitlines()[3].endswith(",R07")
    renamed = edit.assign(policy, path_of(3), name="R08")
    assert fingerprint(pt.to_rules(renamed)) != fingerprint(pt.to_rules(policy))


def test_one_view_gives_the_action_the_name_and_the_rate(policy, database):
    database.load({"x": "INTEGER"}, [{"x": x} for x in EACH["x"]])
    outputs = ["prediction", "name", "probability"]
    query = export.to_sql(policy, database.dialect, output=outputs, table="t")
    found = [row[2:] for row in sorted(database.run(query))]
    assert found == list(zip(ACTIONS, NAMES, [0.01, 0.04, 0.2, 0.6], strict=True))


@pytest.mark.xdist_group("pmml")
def test_python_and_pmml_give_them_too(policy):
    rows, module = [{"x": x} for x in EACH["x"]], python_module(policy)
    assert list(map(module["rule_name"], rows)) == NAMES
    assert module["predict_proba"](rows[2]) == {"bad": 0.2, "good": 0.8}
    for evaluate in (by_jpmml, by_pypmml):
        found = evaluate(policy, rows)
        assert [(r["predicted_action"], r["name"]) for r in found] == list(
            zip(ACTIONS, NAMES, strict=True)
        )
        assert [r["probability_bad"] for r in found] == [0.01, 0.04, 0.2, 0.6]


def test_actions_and_names_survive_edits(policy):
    edited = edit.refresh(edit.move_threshold(policy, [], 3.25, DATA), OTHER)
    for model in (edited, prune.shrink()(policy), prune.cost_complexity(1)(policy)):
        assert (pt.predict(model, EACH).tolist(), named(model)) == (ACTIONS, NAMES)
    above = path_of(1)[:-1]
    joined = edit.prune_at(edit.assign(policy, above, name="OK"), above)
    parted = edit.split_at(joined, above, pt.Cuts("x", [1.5]), DATA)
    assert (pt.predict(parted, EACH).tolist(), named(parted)[:2]) == (ACTIONS, ["OK", "OK"])
    assert named(pt.parse_rules(export.to_text(parted), DATA)) == named(parted)
    with pytest.warns(pt.PurtreeWarning, match="several actions"):
        assert edit.prune_at(policy, []).prediction() == "approve"


def test_a_direction_binds_the_rates_and_not_the_actions():
    policy = edit.assign(edit.cut_off(TREE, share=0.5), path_of(1), "decline")
    assert pt.predict(policy, EACH).tolist() == ["decline", "approve", "decline", "decline"]
    with pytest.raises(pt.PurtreeError, match="direction"):
        edit.assign(TREE, path_of(1), "bad")
    with pytest.raises(pt.PurtreeError, match="assign"):
        edit.relabel(policy, path_of(1), "bad")


def test_an_edit_that_changes_nothing_gives_its_input(policy):
    assert edit.assign(policy, path_of(3), "refer", name="R07") is policy
    assert edit.assign(policy, path_of(4), "refer").at(path_of(1)) is policy.at(path_of(1))


def test_a_repeated_name_is_refused(policy):
    with pytest.raises(pt.PurtreeError, match="'R07' already"):
        edit.assign(policy, path_of(1), "refer", name="R07")
    with pytest.raises(pt.PurtreeError, match="line 2, column 1: line 1 has the name 'R1' too"):
        pt.parse_rules("R1: IF x > 3 THEN no\nR1: IF x > 2 THEN no\nELSE yes", DATA)


def test_names_as_they_are_typed():
    text = "R01：如果 x > 3 则 no\n1. High debt: IF x != 1 AND x < 2.5 THEN no\n07: OTHERWISE yes"
    assert named(pt.parse_rules(text, DATA)) == ["07", "High debt", "07", "R01"]


@given(
    st.text(min_size=1) | st.sampled_from(["if", "1", "1.", "first.1", "若干", "a (2)", "READ x"])
)
def test_any_name_survives_text(name):
    rules = pt.to_rules(TREE)
    rules = evolve(rules, rules=[evolve(rule, name=name) for rule in rules])
    assert named(pt.parse_rules(export.to_text(rules), DATA)) == [name] * 4


def test_a_limit_on_size_merges_actions_and_names_as_prune_at_does():
    policy = edit.assign(edit.cut_off(TREE, share=0.5), [], name="R1")
    with pytest.warns(pt.PurtreeWarning, match="set by hand"):
        pruned = prune.max_depth(1)(policy)
    assert pt.predict(pruned, EACH).tolist() == ["approve"] * 3 + ["decline"]
    assert [rule.name for rule in pt.to_rules(pruned)] == ["R1", "R1"]


def test_a_new_split_keeps_the_name_that_all_leaves_under_it_had():
    named = edit.assign(TREE, [], name="G")
    split = edit.split_at(named, [], pt.Cuts("x", [1.5]), DATA, max_depth=0)
    assert [rule.name for rule in pt.to_rules(split)] == ["G", "G"]


def test_a_direction_turns_round_with_the_event():
    policy = edit.cut_off(TREE, share=0.5, event="good", highest_first=True)
    assert policy.constraints.monotone == (("x", "down"),)
    assert edit.assign(policy, [1], name="R1").constraints == policy.constraints


def test_a_direction_for_one_of_three_classes_says_nothing_of_another():
    rows = quiet({"x": [1, 2, 3] * 9, "y": list("abc") * 9}, event="c")
    with pytest.warns(pt.PurtreeWarning, match="no longer hold"):
        policy = edit.cut_off(pt.cart(rows, monotone={"x": "up"}), share=0.7, event="b")
    assert policy.constraints.monotone == ()


def test_a_confidence_is_refused_on_training_rows_that_c45_shared_among_branches():
    rows = quiet({**ROWS, "x": [None if n % 7 == 0 else x for n, x in enumerate(ROWS["x"])]})
    with pytest.raises(pt.PurtreeError, match="did not choose the tree"):
        edit.cut_off(pt.c45(rows), rows, max_rate=0.2, confidence=0.9, event="bad")


def test_a_confidence_on_nearly_the_training_rows_is_doubted():
    with pytest.warns(pt.PurtreeWarning, match="include training rows"):
        edit.cut_off(TREE, DATA.take(np.arange(399)), max_rate=0.2, confidence=0.9)


def test_an_amount_that_the_model_ignored_is_read_with_the_files_codes(tmp_path):
    path = tmp_path / "loans.csv"
    path.write_text("x,amount,y\n" + "1,5,a\n2,999,b\n" * 3)
    tree = pt.cart(pt.dataset(path, "y", ignore=["amount"], missing_values=[999]))
    with pytest.raises(pt.PurtreeError, match="is missing in 3 of the 6 rows"):
        evaluation.totals(tree, path, amount="amount")


def test_a_cut_off_that_breaks_even_is_taken():
    assert approved(edit.cut_off(TREE, payoffs={"good": 1, "bad": -99})) == 1


def test_a_regression_takes_names_and_no_actions():
    tree = pt.cart(quiet({"x": [1, 2], "y": [0.5, 1.5]}, task="regression"))
    assert [rule.name for rule in pt.to_rules(edit.assign(tree, [1], name="R1"))] == [None, "R1"]
    with pytest.raises(pt.PurtreeError, match="A policy"):
        edit.assign(tree, [1], 2)
