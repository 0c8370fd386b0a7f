"""Moving a threshold, with all below it kept and recounted."""

import pytest
from support import table

import purtree as pt
from purtree import edit

SIZES = table(size=list("SMLX"), ordinal={"size": list("SMLX")}, y=list("aabb"))


@pytest.mark.parametrize("way", [1, -1], ids=["rising", "reversed"])
def test_ordinal_groups_keep_their_sides(way):
    test = pt.Groups("size", [["S", "M"], ["L", "X"]][::way])
    tree = edit.split_at(pt.cart(SIZES), [], test, SIZES, max_depth=0)
    root = edit.move_threshold(tree, [], "L", SIZES).root
    assert root.test.groups == (("S", "M", "L"), ("X",))[::way]
    assert [child.stats for child in root.children] == [(2, 1), (0, 1)][::way]


@pytest.mark.parametrize(("given", "cuts"), [(1, (1, 4.5)), (5, (2.5, 5)), ([1, 3], (1, 3))])
def test_the_nearest_threshold_moves_unless_all_are_given(given, cuts):
    data = table(x=[1, 2, 3, 4, 5, 6], y=list("aabbaa"))
    tree = edit.split_at(pt.cart(data), [], pt.Cuts("x", [2.5, 4.5]), data)
    assert edit.move_threshold(tree, [], given, data).root.test.cuts == cuts


@pytest.mark.parametrize(
    ("path", "given", "words"),
    [([0], "M", "is a leaf"), ([], "XXL", "is no value"), ([], ["S", "L"], "no one threshold")],
)
def test_a_bad_move_is_named(path, given, words):
    with pytest.raises(pt.PurtreeError, match=words):
        edit.move_threshold(pt.cart(SIZES), path, given, SIZES)
