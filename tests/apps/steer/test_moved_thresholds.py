"""Moving the threshold of a test."""

import pytest
from support import table

import purtree as pt
from purtree import edit


def test_a_moved_threshold_keeps_what_is_below():
    data = table(x=[1, 2, 3, 4, 5, 6, None], z=[0, 0, 1, 0, 1, 1, 1], y=list("aaabaaa"))
    tree = edit.split_at(pt.cart(data), [], pt.Cuts("x", [3.5], 1), data, prefer=["z"])
    moved = edit.move_threshold(tree, [], 2, data)
    assert moved.root.test == pt.Cuts("x", [2.0], 1)
    assert moved.at([1]).test == tree.at([1]).test
    assert [moved.at(path).counts for path in ([0], [1], [1, 1])] == [(2, 0), (4, 1), (4, 0)]
    assert edit.move_threshold(tree, [], 3.5, data) is tree
    assert edit.move_threshold(tree, [], 3, data).at([1]) is tree.at([1])


def test_a_move_that_breaks_a_constraint_is_told_of():
    data = table(x=list(range(10)), y=[0] * 5 + [1] * 5)
    with pytest.warns(pt.PurtreeWarning, match="min_share"):
        edit.move_threshold(pt.cart(data, min_share=0.3), [], 1, data)
