"""The workbench's actions, and what it shows, without a page."""

import json
import re
from functools import cache

import numpy as np
import pytest
from support import table

import purtree as pt
from purtree.apps.workbench.actions import act
from purtree.apps.workbench.keeping import keep_edits, keep_first, latest
from purtree.apps.workbench.start import opening_state
from purtree.apps.workbench.view import FILES, page, picture
from purtree.formats.tables.build import open_table

PAIR = ["approve", "decline"]
TABS = ("steer", "decide", "versions", "files")


@cache
def parts():
    rest, test = pt.evaluation.train_test_split(pt.examples.home_loans(), 0.25)
    return (*pt.evaluation.train_test_split(rest, 1 / 3), test)


def loans(has_test=True):
    train, valid, test = parts()
    tree = pt.cart(train, max_depth=2)
    return opening_state(train, valid, tree, test if has_test else None, "en")


def done(state, *actions):
    for do, given in actions:
        state = act(state, do, **given)
        assert not state.is_refused, state.message
    return state


def replayed(state):
    train, valid, test = parts()
    names = {"train": train, "valid": valid, "test": test, "start": state.versions[0].tree}
    exec(state.code, names)
    return names["tree"]


def first_of(kind):
    return next(own.name for own in parts()[0].schema.features if own.kind == kind)


def test_every_kind_of_edit_replays():
    state = done(
        loans(),
        ("column", {"column": "debt_ratio"}),
        ("threshold", {"value": "44"}),
        ("missing", {"branch": None}),
        ("missing", {"branch": 0}),
        ("select", {"node": "0"}),
        ("grow", {"levels": 2}),
        ("select", {"node": "0.0"}),
        ("prune", {}),
        ("column", {"column": first_of("date")}),
        ("threshold", {"value": "2023-06-30"}),
        ("grow", {"levels": 1}),
        ("select", {"node": "1"}),
        ("apply", {"number": "2"}),
        ("column", {"column": first_of("categorical")}),
        ("regroup", {"moved": [[0, 2]]}),
        ("limit", {"actions": PAIR, "percent": 15}),
        ("assign", {"action": "refer", "name": 'it\'s "odd"'}),
    )
    assert len(state.versions) == 12
    again = replayed(state)
    assert again == state.tree
    assert again.history == state.tree.history


def test_a_threshold_moves_and_keeps_what_is_below():
    before = loans()
    after = done(before, ("threshold", {"value": "40"}))
    assert after.tree == pt.edit.move_threshold(before.tree, [], 40, parts()[0])
    assert after.tree.depth == 2


@pytest.mark.parametrize(("node", "depth"), [("0.0", 4), ("0", 4), ("root", 3)])
def test_growing_adds_levels_below_a_leaf_or_a_splits_branches(node, depth):
    assert done(loans(), ("select", {"node": node}), ("grow", {"levels": 2})).tree.depth == depth


def test_a_refusal_says_why_and_changes_nothing():
    before = loans()
    after = act(before, "threshold", value="soon")
    assert after.is_refused
    assert "'soon'" in after.message
    assert page(after) == page(before)
    assert after.versions is before.versions


def test_an_edit_that_changes_nothing_makes_no_version():
    assert len(done(loans(), ("select", {"node": "0.0"}), ("prune", {})).versions) == 1


def test_an_edit_after_an_undo_keeps_every_version_and_replays_its_own_line():
    pruned = done(loans(), ("select", {"node": "0"}), ("prune", {}))
    other = done(pruned, ("undo", {}), ("select", {"node": "1"}), ("prune", {}))
    assert [version.parent for version in other.versions] == [None, 0, 0]
    assert replayed(other) == other.tree != pruned.tree
    assert done(other, ("undo", {}), ("undo", {}), ("redo", {})).tree is other.tree
    assert replayed(done(other, ("version", {"version": 1}))) == pruned.tree


@pytest.mark.parametrize("highest_first", [False, True])
def test_a_cut_off_takes_the_rows_of_its_line(highest_first):
    terms = {"highest_first": highest_first, "payoffs": [], "amount": ""}
    state = done(loans(), ("terms", terms))
    test = parts()[2]
    for n, line in enumerate(pt.evaluation.cutoffs(state.tree, test, highest_first=highest_first)):
        policy = done(state, ("take", {"actions": PAIR, "line": n})).tree
        assert np.count_nonzero(pt.predict(policy, test) == "approve") == line.rows


def test_only_test_rows_give_a_confidence():
    limit = ("limit", {"actions": PAIR, "percent": 15})
    sure, observed = (done(loans(has_test), limit) for has_test in (True, False))
    assert ("confidence", 0.9) in sure.tree.history[-1].settings
    assert ("observed", True) in observed.tree.history[-1].settings
    assert "were used to grow, steer or prune the tree, so" in FILES["report.html"](observed)
    assert "were used to grow, steer or prune the tree, so" not in FILES["report.html"](sure)


def test_rows_that_were_in_view_are_known_again_in_any_order_and_from_a_file(tmp_path):
    _, valid, test = parts()
    path = tmp_path / "model.json"
    path.write_text(FILES["model.json"](done(loans(), ("apply", {"number": "2"}))), "utf-8")
    tree = pt.load(path)
    columns = {name: valid.column(name)[::-1] for name in (*tree.tested, "outcome")}
    for rows in (valid, columns):
        with pytest.raises(pt.PurtreeError, match="steer or prune"):
            pt.edit.cut_off(tree, rows, max_rate=0.2)
    assert pt.edit.cut_off(tree, test, max_rate=0.2).actions


@pytest.mark.parametrize(("part", "name"), [(0, "training"), (1, "validation")])
def test_test_rows_that_overlap_the_others_are_refused(part, name):
    train, valid, _ = parts()
    with pytest.raises(pt.PurtreeError, match=f"overlap the {name} rows"):
        opening_state(train, valid, pt.cart(train, max_depth=1), parts()[part], "en")


def test_the_bars_are_the_rows_of_the_node():
    data = table(
        k=list("aaaaaabb"), x=[1, 1, 2, 2, 2, None, 9, 9], y=[4.5, 5.5, 1, 2, 3, 7, 90, 90],
        task="regression",
    )  # fmt: skip
    state = opening_state(data, None, pt.cart(data, max_depth=1), None, "en")
    state = done(state, ("select", {"node": "0"}), ("column", {"column": "x"}))
    found = page(state)["panel"]["distribution"]
    assert [(b["label"], b["rows"], b["value"]) for b in found["bars"]] == [
        ("1", 2, 5),
        ("2", 3, 2),
    ]
    assert (found["missing"]["rows"], found["missing"]["value"]) == (1, 7)


@pytest.mark.parametrize(
    ("classes", "lang"), [(2, "zh"), (3, "zh-TW"), (0, "en")], ids=["two", "several", "numbers"]
)
def test_every_tab_column_and_file_serves_each_kind_of_target(classes, lang):
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    y = x + rng.normal(size=300)
    data = table(
        x=x,
        k=rng.choice(["<b>", "a", "b"], 300),
        y=np.digitize(y, [0, 1][: classes - 1]) if classes else y,
        task="classification" if classes else "regression",
    )
    train, valid = pt.evaluation.train_test_split(data)
    state = opening_state(train, valid, pt.cart(train, max_depth=1), None, lang)
    state = done(state, ("select", {"node": "0"}), ("apply", {"number": "2"}), ("resample", {}))
    state = done(state, ("assign", {"name": "N1"}))
    for shown in (*(act(state, "tab", tab=tab) for tab in TABS), act(state, "column", column="x")):
        assert json.loads(json.dumps(page(shown), allow_nan=False))["panel"]
    assert "<b>" not in picture(state)
    assert "N1" in FILES["rules.txt"](state)
    assert "CASE" in FILES["rules.sql"](state, dialect="postgres")


def test_a_large_tree_is_drawn_around_the_chosen_node():
    data = table(x=list(range(32)), y=list(range(32)), task="regression")
    state = opening_state(data, None, pt.cart(data), None, "en")
    state = done(state, ("select", {"node": "1.0"}))

    def drawn(state):
        return set(re.findall(r'data-node="(.*?)"', picture(state)))

    below = {"1.0.0", "1.0.1", "1.0.0.0", "1.0.0.1", "1.0.1.0", "1.0.1.1"}
    assert drawn(state) == {"root", "0", "1", "1.0", "1.1", *below}
    assert re.findall(r">… (\d+) leaves</text>", picture(state)) == ["16", *"2222", "8"]
    assert len(drawn(done(state, ("whole", {})))) == 63


def test_validation_rows_from_a_file_with_a_new_category_are_kept_and_known_again(tmp_path):
    train = table(k=list("aabbcc"), x=[1, 2, 3, 4, 5, 6], y=list("nnnyyy"))
    path = tmp_path / "valid.csv"
    path.write_text("k,x,y\na,1,n\nnew,2,n\nc,7,y\n")
    start = pt.cart(train)
    keep_first(opening_state(train, open_table(path, {}), start, None, "en"), tmp_path)
    state = done(latest(tmp_path), ("prune", {}))
    assert state.tree.history[1] == pt.edit.mark_seen(start, path).history[1]
    assert "were used to grow, steer or prune the tree, so" in FILES["report.html"](state)


def test_a_folder_keeps_the_versions(tmp_path):
    keep_first(loans(), tmp_path)
    state = done(latest(tmp_path), ("prune", {}), ("grow", {"levels": 1}), ("undo", {}))
    keep_edits(state, tmp_path)
    again = latest(tmp_path)
    assert (again.versions, again.current, again.code) == (state.versions, 1, state.code)


def test_versions_are_scored_on_any_validation_rows_and_only_the_first_edit_marks_them():
    train, valid, _ = parts()
    twice = [("select", {"node": "0"}), ("prune", {}), ("select", {"node": "1"}), ("prune", {})]
    state = done(loans(), *twice)
    assert (
        state.versions[0].validation.accuracy == pt.evaluation.score(loans().tree, valid).accuracy
    )
    assert state.code.count("mark_seen") == 1
    alone = done(opening_state(train, None, loans().tree, None, "en"), *twice)
    assert "mark_seen" not in alone.code
