"""A policy is a tree with actions, and its rules may have names."""

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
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
EACH = {"x": [1, 2, 3, 4]}


def path_of(x, tree=TREE):
    path = []
    while (node := tree.at(path)).children:
        path.append(int(x > node.test.cuts[0]))
    return path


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


@pytest.mark.parametrize(
    "merge",
    [
        lambda policy: edit.prune_at(policy, []),
        lambda policy: edit.split_at(policy, [], pt.Cuts("x", [1.5]), DATA),
        prune.max_depth(1),
        prune.max_leaves(1),
    ],
)
def test_several_actions_are_not_merged_until_one_is_named(merge):
    with pytest.raises(pt.PurtreeError, match=r"(several|different) actions"):
        merge(edit.cut_off(TREE, share=0.5))


def test_one_action_is_merged_with_its_name():
    policy = edit.assign(edit.cut_off(TREE, share=0.5), [], "decline", name="R1")
    [rule] = pt.to_rules(edit.prune_at(policy, []))
    assert (rule.conclusion, rule.name) == ("decline", "R1")


@pytest.mark.parametrize(
    ("action", "meant"), [("Bad", "bad"), ("Approve", "approve"), ("declien", "decline")]
)
def test_an_action_that_nearly_matches_another_is_refused(policy, action, meant):
    with pytest.raises(pt.PurtreeError, match=f"{action!r} nearly matches {meant!r}"):
        edit.assign(TREE if meant == "bad" else policy, path_of(4), action)


@pytest.mark.parametrize("action", ["defer", "approve later", "bad", "decline 2"])
def test_an_action_that_differs_is_new(policy, action):
    assert edit.assign(policy, path_of(4), action).prediction(path_of(4)) == action


def test_a_policy_is_scored_by_its_actions_and_rates_and_by_no_label():
    policy = edit.cut_off(TREE, share=0.5)
    found = evaluation.score(policy, ROWS)
    assert (found.actions, found.confusion) == (("approve", "decline"), ((5, 80), (195, 120)))
    assert found.auc == evaluation.score(TREE, ROWS).auc
    assert found != evaluation.score(edit.cut_off(TREE, share=0.5, highest_first=True), ROWS)
    for name in ("accuracy", "errors", "error", "mean_cost", "precision", "recall"):
        with pytest.raises(pt.PurtreeError, match="gives actions"):
            getattr(found, name)
        assert name not in str(found).lower() + export.to_json(found)
    assert {line.confidence for line in evaluation.score_rules(policy, ROWS)} == {None}
    with pytest.raises(pt.PurtreeError, match="gives actions"):
        evaluation.error_curve(policy, ROWS)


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


def test_an_amount_that_the_model_ignored_is_read_with_the_files_codes(tmp_path):
    path = tmp_path / "loans.csv"
    path.write_text("x,amount,y\n" + "1,5,a\n2,999,b\n" * 3)
    tree = pt.cart(pt.dataset(path, "y", ignore=["amount"], missing_values=[999]))
    with pytest.raises(pt.PurtreeError, match="is missing in 3 of the 6 rows"):
        evaluation.totals(tree, path, amount="amount")


def test_a_regression_takes_names_and_no_actions():
    tree = pt.cart(quiet({"x": [1, 2], "y": [0.5, 1.5]}, task="regression"))
    assert [rule.name for rule in pt.to_rules(edit.assign(tree, [1], name="R1"))] == [None, "R1"]
    with pytest.raises(pt.PurtreeError, match="A policy"):
        edit.assign(tree, [1], 2)
