"""Sending missing values another way."""

import pytest
from attrs import evolve
from support import quiet

import purtree as pt
from purtree import edit

# The risk rises with x and with z. The rows without an x are all well.
ROWS = {
    "x": [0] * 8 + [1] * 4 + [None] * 2,
    "z": [0] * 6 + [1] * 2 + [0, 0, 1, 1] + [0, 0],
    "y": [0] * 7 + [1] + [0, 1, 1, 1] + [0, 0],
}
DATA = quiet(ROWS, event=1)
TREE = edit.split_at(pt.cart(DATA), [], pt.Cuts("x", [0.5], 0), DATA)


def sides(tree):
    return [tree.at(path).test.missing for path in ([], [0], [1])]


def test_the_riskiest_and_the_safest_way_at_every_split():
    riskiest = edit.route_missing(TREE, "riskiest")
    assert (sides(riskiest), sides(edit.route_missing(riskiest, "safest"))) == ([1] * 3, [0] * 3)
    assert pt.predict_proba(riskiest, {"x": [None], "z": [None]}).tolist() == [[0, 1]]
    assert riskiest.at("0").counts == TREE.at("0").counts
    assert edit.route_missing(riskiest, "riskiest") is riskiest
    of_the_other = evolve(TREE, schema=evolve(TREE.schema, event=0))
    assert sides(edit.route_missing(of_the_other, "riskiest")) == [0] * 3


def test_one_split_keeps_what_is_below_and_is_counted_again():
    policy = edit.assign(TREE, "1", "scan", name="R1")
    routed = edit.route_missing(policy, 1, path=[], data=DATA)
    assert [routed.at(path).test for path in "01"] == [TREE.at(path).test for path in "01"]
    assert [routed.at(path).counts for path in ("0", "1", "1.0")] == [(7, 1), (3, 3), (3, 1)]
    assert pt.why(routed, {"x": None, "z": 0}).rule.name == "R1"
    assert dict(routed.history[-1].settings) == {"to": 1, "path": ()}
    below = edit.route_missing(TREE, "riskiest", path="0", data=DATA)
    assert below.at("0").test.missing == 1 and below.at("1") is TREE.at("1")


@pytest.mark.parametrize("column", [[0, 0, 1, 1, None, None], [*"aabb", None, None]])
def test_a_branch_of_their_own_is_given_up_only_with_the_rows(column, tmp_path):
    data = quiet({"x": column, "y": [0, 0, 1, 1, 0, 1]})
    tree = edit.split_at(pt.cart(data), [], "x", data, missing="apart", max_depth=0)
    with pytest.raises(pt.PurtreeError, match="a branch of their own at root"):
        edit.route_missing(tree, "riskiest")
    assert edit.route_missing(tree, 2, path=[]) is tree
    routed = edit.route_missing(tree, "riskiest", data=data)
    assert sorted(child.counts for child in routed.root.children) == [(1, 3), (2, 0)]
    pt.save(routed, tmp_path / "tree.json")
    assert pt.load(tmp_path / "tree.json") == routed


def test_a_split_that_only_parts_the_missing_goes():
    tree = edit.split_at(TREE, [], pt.Cuts("x", [], 1), DATA, max_depth=0)
    assert edit.route_missing(tree, "riskiest", data=DATA).root == pt.Leaf((10, 4))


def test_a_known_category_that_went_with_them_stays_where_it_was():
    data = quiet({"k": list("aabbcc"), "y": [0, 0, 1, 1, 0, 0]})
    tree = edit.split_at(pt.cart(data), [], pt.Groups("k", ["a", "b"], 0), data, max_depth=0)
    routed = edit.route_missing(tree, "riskiest")
    assert pt.predict(routed, {"k": ["a", "b", "c", None]}).tolist() == [0, 1, 0, 1]
    tree = edit.split_at(pt.cart(data), [], pt.Groups("k", ["b", "a"], 1), data, max_depth=0)
    assert edit.route_missing(tree, "riskiest").root.test == pt.Groups("k", ["b", ("a", "c")], 0)


def test_a_branch_without_rows_is_not_the_safest():
    data = quiet({"x": [1, 2, 2], "y": [0.5, 9.5, 9.5]}, task="regression")
    tree = edit.split_at(pt.cart(data), [], pt.Cuts("x", [1.2, 1.8]), data, max_depth=0)
    assert edit.route_missing(tree, "safest").root.test.missing == 0


def test_in_a_regression_the_riskiest_has_the_highest_mean():
    tree = pt.cart(quiet({"x": [1, 1, 2], "y": [0.5, 0.5, 9.5]}, task="regression"))
    assert pt.predict(edit.route_missing(tree, "riskiest"), {"x": [None]}).tolist() == [9.5]


@pytest.mark.parametrize(
    ("way", "path", "words"),
    [
        (1, None, "at one node"),
        ("worst", "0", "'worst' is neither"),
        (2, "0", "branches 0 to 1"),
        (0, "0.0", "is a leaf"),
    ],
)
def test_a_way_that_does_not_exist_is_refused(way, path, words):
    with pytest.raises(pt.PurtreeError, match=words):
        edit.route_missing(TREE, way, path=path)


def test_a_test_for_missing_values_goes_where_none_can_come():
    x = [0] * 40 + [None] * 10 + [1] * 20
    data = pt.dataset({"x": x, "y": [0] * 40 + [0, 0, 0, 0, 1] * 2 + [1] * 20}, "y", event=1)
    tree = pt.cart(data)
    routed = pt.edit.route_missing(tree, "riskiest", data=data)
    assert tree.depth == 2
    assert [leaf.counts for leaf in routed.root.children] == [(40, 0), (8, 22)]
    assert routed.depth == 1
