"""Each column's best split at a node."""

import datetime as dt
import math
import re
import shlex

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given
from pytest import approx
from scipy.stats import entropy
from support import quiet, table
from support.samples import loans
from support.strategies import fitted

import purtree as pt
from purtree import edit
from purtree.cli import main
from purtree.cli.values import split_in
from purtree.core.data.notation import Notation
from purtree.formats.typed.splits import split_text

pytestmark = pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")


def gini(counts):
    return 1 - sum((n / sum(counts)) ** 2 for n in counts)


def gain(branches):
    whole = np.sum(branches, axis=0)
    return gini(whole) - sum(sum(own) * gini(own) for own in branches) / whole.sum()


@given(fitted())
def test_the_first_candidate_is_what_growing_chose_and_each_can_be_pasted(made):
    tree, data = made[:2]
    for path in [path for path in tree.paths() if tree.at(path).children][:3]:
        found = edit.candidates(tree, path, data, resamples=0)
        assert found[0].split == tree.at(path).test
        for each in found:
            text = split_text(each.split, found.schema.feature(each.feature))
            typed, side = split_in(text, tree, data)
            edited = edit.split_at(tree, path, typed, data, missing=side, max_depth=0)
            assert edited.at(path).test == each.split


def test_gains_and_branches_against_every_cut():
    data, test = loans(300, ignore="w"), loans(200, ignore="w")
    found = edit.candidates(pt.cart(data, max_depth=0), [], data, test)
    assert [each.feature for each in found] == ["x", "z"]

    def branches(rows, name, cut):
        low = np.array(rows.column(name)) <= cut
        return [tuple(np.bincount(rows.y[side].astype(int), minlength=2)) for side in (low, ~low)]

    for each in found:
        cuts = sorted(data.column(each.feature))[:-1]
        assert each.gain == approx(max(gain(branches(data, each.feature, cut)) for cut in cuts))
        assert list(each.branches) == branches(data, each.feature, each.split.cuts[0])
        assert each.held_out_gain == approx(gain(branches(test, each.feature, each.split.cuts[0])))
    assert [each.chosen for each in found] == [1, 0]


def test_two_columns_that_are_equally_good_each_win_about_half():
    x, z = np.tile([0, 0, 1, 1], 100), np.tile([0, 1, 0, 1], 100)
    y = np.where(x == z, x, np.arange(400) // 4 % 2)
    data = table(x=x, z=z, y=y)
    found = edit.candidates(pt.cart(data), [], data, resamples=200)
    assert [each.chosen for each in found] == approx([0.5, 0.5], abs=0.12)
    again = edit.candidates(pt.cart(data), [], data, resamples=200)
    assert [each.chosen for each in again] == [each.chosen for each in found]


@pytest.mark.parametrize(
    ("learn", "task", "expected"),
    [(pt.cart, "regression", 4), (pt.c45, "classification", 1), (pt.id3, "classification", 1)],
)
def test_a_gain_is_by_the_trees_criterion(learn, task, expected):
    data = table(x=list("aabb") * 2, y=[1, 1, 5, 5] * 2, task=task)
    [found] = edit.candidates(learn(data), [], data, data, resamples=0)
    assert (found.gain, found.held_out_gain, found.chosen) == (
        approx(expected),
        approx(expected),
        None,
    )


def test_a_node_that_no_held_out_row_reaches_has_no_gain_on_them():
    data = table(x=[1, 2, 3, 4], y=list("abab"))
    [found] = edit.candidates(pt.cart(data), [1], data, {"x": [1], "y": ["a"]})
    assert math.isnan(found.held_out_gain)


@pytest.mark.parametrize(
    ("limit", "allowed"),
    [({"min_share": 0.3}, 3.5), ({"min_events": 1}, 1.5), ({"monotone": {"x": "up"}}, None)],
)
def test_a_constraint_that_blocks_the_best_split_is_named(limit, allowed):
    data = quiet({"x": range(1, 11), "y": list("bbaaaaaaaa")}, event="b")
    [found] = edit.candidates(pt.cart(data, **limit), [], data)
    assert (found.split.cuts, found.blocked) == ((2.5,), next(iter(limit)))
    assert (found.allowed and found.allowed.split.cuts[0]) == allowed
    assert edit.candidates(pt.cart(data), [], data)[0].blocked is None


def test_what_the_command_prints_can_be_pasted(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    main(["example", "home-loans", "-o", "loans.csv"])
    main(shlex.split("fit loans.csv -t outcome -a cart --max-depth 1 --separate-missing -o m.json"))
    capsys.readouterr()
    assert main(shlex.split("edit m.json --candidates 0 --data loans.csv")) == 0
    flags = [
        line[line.index("--split") :]
        for line in capsys.readouterr().out.splitlines()
        if "--split" in line
    ]
    found = edit.candidates(pt.load("m.json"), [0], "loans.csv")
    for flag, each in zip(flags, found[:5], strict=True):
        assert main(shlex.split(f"edit m.json {flag} --data loans.csv -o e.json")) == 0
        assert pt.load("e.json").at([0]).test == each.split
    assert main(shlex.split("edit m.json --candidates 0.1 --data loans.csv")) == 2
    assert "The path 0.1 does not exist: the node at 0 is a leaf" in capsys.readouterr().err


def test_the_best_five_are_shown_with_their_share_of_the_variance():
    """Splitting 0, 2 from 4, 6 leaves a variance of 1 out of 5."""
    columns = {f"x{n}": [0, 0, 1, 1] for n in range(7)}
    data = pt.dataset({**columns, "y": [0, 2, 4, 6]}, "y", task="regression")
    found = edit.candidates(pt.cart(data), [], data, {**columns, "y": [0, 2, 2, 4]}, resamples=0)
    assert (found[0].gain, found[0].share, found[0].held_out_share) == approx((4, 0.8, 0.5))
    assert len(found) == str(found[:]).count("80.0%") == 7
    assert str(found).count("80.0%") == 5
    assert "2 more are not shown" in str(found)


def test_a_held_out_gain_ratio_is_quinlans():
    data = pt.examples.weather()
    found = edit.candidates(pt.c45(data), [], data, data, resamples=0)[0]
    assert (found.feature, found.held_out_gain) == ("Outlook", approx(0.156, abs=1e-3))


def test_held_out_rows_may_lack_a_value_and_leave_a_branch_empty():
    """Four of five rows are known and gain a bit, and the branches have 2, 2 and 1 unknown."""
    data = table(x=list("pqr") * 3, y=list("aba") * 3)
    test = {"x": [*"ppqq", None], "y": list("aabba")}
    [found] = edit.candidates(pt.c45(data), [], data, test, resamples=0)
    assert found.held_out_gain == approx(0.8 / entropy([2, 2, 1], base=2))


@pytest.mark.parametrize(
    ("notation", "cut", "typed"),
    [({"decimal": ","}, 1.125, "1.1250"), ({"decimal": ","}, 1.25, "1.25"), ({}, 1.125, "1.125")],
)
def test_a_cut_is_printed_so_that_it_has_one_reading(notation, cut, typed):
    feature = evolve(pt.Feature("x"), notation=Notation(**notation))
    assert split_text(pt.Cuts("x", [cut], 1), feature) == f"x={typed} missing=1"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("a=b", ("a=b", None)),
        ("x missing=best", ("x", "best")),
        ("x=", (pt.Cuts("x", [], 1), None)),
    ],
)
def test_a_split_may_be_typed_without_cuts(typed, expected):
    data = quiet({"x": [1, 2, None], "a=b": [1, 2, 3], "y": list("aab")})
    assert split_in(typed, pt.cart(data), data) == expected


@pytest.mark.parametrize(
    ("options", "heading"),
    [({"task": "regression"}, "Mean"), ({"event": 1}, "Rate"), ({}, "Confidence")],
)
def test_the_table_names_what_it_gives_of_each_branch(options, heading):
    data = quiet({"x": [1, 2] * 2, "y": [0, 1] * 2}, **options)
    assert f"{heading}  Branch" in str(edit.candidates(pt.cart(data), [], data, resamples=0))


@pytest.mark.parametrize("branches", [8, 10])
def test_branches_beyond_eight_are_only_counted(branches):
    data = table(x=list("abcdefghij"[:branches]) * 2, y=list("pq") * branches)
    shown = str(edit.candidates(pt.id3(data), [], data, resamples=0))
    assert shown.count("x = ") == 8
    assert re.findall(r"(\d+) more", shown) == ["2"] * (branches > 8)


def test_a_candidate_on_dates_can_be_used():
    days = [dt.date(2024, 1, day) for day in range(1, 21)]
    data = pt.dataset({"d": days, "y": [day.day > 10 for day in days]}, "y")
    stump = pt.cart(data, max_depth=0)
    tree = pt.edit.split_at(stump, [], pt.edit.candidates(stump, [], data)[0].split, data)
    assert pt.predict(tree, {"d": days[9:11]}).tolist() == [False, True]
