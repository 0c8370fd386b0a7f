"""Missing values in plain sight."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import quiet

import purtree as pt
from purtree import edit, evaluation, export, prune
from purtree.core.tree.subset import Subset

# Low values are safe, high ones risky, and missing ones riskier still.
X = [1] * 20 + [2] * 20 + [3] * 6 + [None] * 10
Y = ["good"] * 40 + ["bad", "good"] * 3 + ["bad"] * 8 + ["good"] * 2
DATA = quiet({"x": X, "k": [x and "uuv"[x - 1] for x in X], "y": Y}, event="bad")
SAID = "x > 2.5 (6) or missing (10)"


def test_a_split_records_its_missing_rows_and_everything_shows_them(tmp_path):
    grown = pt.cart(DATA, max_depth=1)
    pt.save(grown, tmp_path / "m.json")
    for tree in (grown, pt.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(grown))):
        assert tree.root.n_missing == 10
        assert SAID in export.to_outline(tree) and "†" not in export.to_outline(tree)
        assert SAID in str(evaluation.segments(tree)) and SAID[4:] in export.to_html(tree)
        assert SAID in str(evaluation.segments(pt.to_rules(tree)))
        assert "or missing (10)" in export.to_dot(tree)
        assert "x > 2.5 †" in export.to_text(tree)
    other = {"x": [3, None, None], "y": ["bad"] * 3}
    assert "x > 2.5 (1) or missing (2)" in str(evaluation.segments(grown, other))


@pytest.mark.parametrize("learn", [pt.cart, pt.c45])
def test_each_splits_record_is_that_of_the_rows_that_reach_it(learn):
    data = pt.examples.home_loans().take(range(400))
    for tree in (learn(data), prune.error_based(raise_with=data)(learn(data))):
        for path in itertools.islice((p for p in tree.paths() if tree.at(p).children), 12):
            node, subset = tree.at(path), Subset.of(data)
            for depth, branch in enumerate(path):
                subset = subset.divide(tree.at(path[:depth]).test, tree.fractional)[branch]
            lacks = np.isnan(data.values[data.schema.position(node.feature)][subset.rows])
            assert node.n_missing == approx(subset.weights[lacks].sum(), abs=1e-3)


def test_edits_count_them_again():
    tree = pt.cart(DATA, max_depth=1)
    assert "x > 1.5 (26) or missing (10)" in export.to_outline(
        edit.move_threshold(tree, [], 1.5, DATA)
    )
    assert edit.refresh(tree, DATA.take(range(50))).root.n_missing == 4


@pytest.mark.parametrize("learn", [pt.cart, pt.id3, pt.c45])
@pytest.mark.parametrize("column", ["x", "k"])
def test_missing_values_can_have_their_own_branch(learn, column):
    data = quiet({column: DATA.column(column), "y": Y})
    tree = learn(data, separate_missing=True, max_depth=1)
    assert [child.counts for child in tree.root.children] == [(0, 40), (3, 3), (8, 2)]
    assert pt.predict_proba(tree, {column: None})[0].tolist() == [0.8, 0.2]
    assert edit.refresh(tree, data) is tree


def test_a_branch_that_is_too_small_is_not_made():
    for limit in ({"min_samples_leaf": 11}, {"min_share": 0.19}, {"separate_missing": ["k"]}):
        data = quiet({"x": X, "k": [1] * 56, "y": Y})
        assert len(pt.cart(data, **{"separate_missing": True, **limit}).root.children) == 2


def test_a_column_wins_by_its_split_with_that_branch():
    x = [1] * 10 + [2] * 10 + [None] * 10
    data = quiet({"z": [0] * 10 + [1] * 20, "x": x, "y": sorted("abc" * 10)})
    assert pt.cart(data).root.feature == "z"
    assert pt.cart(data, separate_missing=True).root.test == pt.Cuts("x", [1.5], 2)


def test_a_direction_says_nothing_of_the_missing_branch():
    rows = {"x": [1] * 4 + [2] * 4 + [None] * 4, "y": [0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0]}
    tree = pt.cart(quiet(rows), separate_missing=True, monotone={"x": "up"})
    assert tree.root.test == pt.Cuts("x", [1.5], 2)
    assert pt.cart(quiet(rows), separate_missing=True, monotone={"x": "down"}).n_leaves == 2


@pytest.mark.parametrize(("side", "branch"), [(None, 1), (0, 0), ("best", 1), ("apart", 2)])
def test_the_side_of_a_typed_cut(side, branch):
    tree = edit.split_at(pt.cart(DATA), [], pt.Cuts("x", [2.5]), DATA, missing=side, max_depth=0)
    assert tree.root.test.missing == branch


@pytest.mark.parametrize("side", [2, "left", -1])
def test_a_side_that_does_not_exist_is_refused(side):
    with pytest.raises(pt.PurtreeError, match="missing"):
        edit.split_at(pt.cart(DATA), [], pt.Cuts("x", [2.5]), DATA, missing=side)


@pytest.mark.parametrize("side", [None, "best"])
@pytest.mark.parametrize(("cut", "largest"), [(1.5, 1), (2.5, 0)])
def test_where_none_are_missing_they_would_take_the_largest_branch(side, cut, largest):
    data = quiet({"x": [1, 2, 2, 2, 3], "y": list("aaabb")})
    tree = edit.split_at(pt.cart(data), [], pt.Cuts("x", [cut]), data, missing=side, max_depth=0)
    assert tree.root.test.missing == largest


def test_the_best_side_heeds_every_class():
    data = quiet({"x": [1, 1, 2, 2, 2, 2, None, None], "y": list("abcccccc")})
    tree = edit.split_at(pt.cart(data), [], pt.Cuts("x", [1.5]), data, missing="best", max_depth=0)
    assert tree.root.test.missing == 1


def test_an_edit_below_the_root_counts_them_there_and_nowhere_else():
    rows = {"z": [0] * 4 + [1] * 4, "x": [1, 2, None, None] * 2, "y": list("abbbcccc")}
    tree = pt.cart(quiet(rows))
    other = quiet(rows | {"x": [1, 2, 2, 2, 1, 2, 2, None]})
    edited = edit.split_at(tree, [1], pt.Cuts("x", [1.5], 1), other, max_depth=0)
    assert (edited.at([0]).n_missing, edited.at([1]).n_missing) == (2, 1)


def test_their_branch_counts_in_the_gain_of_a_multiway_split_that_has_an_empty_one():
    column = pd.Categorical([*"uuvv", None, None], categories=list("uvw"))
    data = quiet(pd.DataFrame({"k": column, "y": list("aabbcc")}))
    tree = pt.id3(data, separate_missing=True)
    [found] = edit.candidates(tree, [], data, resamples=0)
    assert (tree.n_leaves, found.gain) == (3, approx(np.log2(3)))


def test_plain_segments_show_no_currency(tmp_path):
    (path := tmp_path / "loans.csv").write_text("x,y\n$1,good\n$2,bad\n,bad\n")
    tree = pt.cart(pt.dataset(path, "y", event="bad"))
    assert "x ≤ 1.5" in str(evaluation.segments(tree))
