"""A tree that is built by hand is checked when it is first used."""

import math

import pytest
from attrs import evolve

from purtree import Counts, Cuts, Feature, Groups, Leaf, Moments, Schema, Split, Tree
from purtree.core.tree.validate import check_rows
from purtree.errors import ModelError

FEATURES = [
    Feature("x"),
    Feature("k", "categorical", (1, 2, 3)),
    Feature("empty", "categorical"),
    Feature("day", "date"),
    Feature("clock", "time"),
]
CLASSES = Schema(FEATURES, Feature("y", "categorical", (0, 1)))
NUMBERS = Schema(FEATURES, Feature("y"))
FIRST, LAST = (FEATURES[3].encode(day) for day in ("0001-01-01", "9999-12-31"))
DAY = 86_400_000_000


def stump(test, branches=2):
    return Tree(Split(test, (branches, 0), [Leaf((1, 0))] * branches), CLASSES)


def numeric(*moments, label=None):
    return Tree(Leaf(Moments(*moments), label), NUMBERS)


@pytest.mark.parametrize(
    "tree",
    [
        stump(Cuts("x", [-1e300, 1], 3, "left"), 4),
        stump(Cuts("x", [], 1)),
        stump(Cuts("day", [FIRST, LAST], 0), 3),
        stump(Cuts("clock", [0, DAY - 1]), 3),
        stump(Groups("k", [[1], [3]], 1)),
        stump(Groups("empty", [[], []], 0)),
        numeric(0, -1e100, 0, label=-1e100),
        Tree(Leaf((0, 1), 0, name="R1"), CLASSES),
        Tree(Leaf((0, 1), "go"), CLASSES, actions=["go", "stop"]),
    ],
)
def test_what_is_just_within_the_limits_is_accepted(tree):
    assert tree.site().node is tree.root


@pytest.mark.parametrize(
    ("tree", "words"),
    [
        (stump(Cuts("k", [1])), "Cuts cannot test the categorical"),
        (stump(Groups("x", [[1], [2]])), "Groups cannot test the numeric"),
        (stump(Cuts("x", [1, 1]), 3), "finite and rising"),
        (stump(Cuts("x", [math.inf])), "finite and rising"),
        (stump(Cuts("x", ["1"])), "finite and rising"),
        (stump(Cuts("day", [0, LAST + 2 * DAY]), 3), "no date"),
        (stump(Cuts("day", [FIRST - DAY])), "no date"),
        (stump(Cuts("clock", [0, DAY]), 3), "no time of day"),
        (stump(Cuts("x", [1], closed="both")), "closed must be"),
        (stump(Cuts("x", [1], 3), 4), "from 0 to 2"),
        (stump(Cuts("x", [1], -1)), "from 0 to 2"),
        (stump(Cuts("x", [1], True)), "from 0 to 2"),
        (stump(Cuts("x", []), 1), "at least two branches"),
        (stump(Cuts("x", [1]), 3), "3 children for 2 branches"),
        (stump(Cuts("w", [1])), "no feature"),
        (stump("x > 1"), "no Cuts or Groups"),
        (stump(Groups("k", [[1], [4]])), "4 is no category"),
        (stump(Groups("k", [[1], [2.0]])), "2.0 is no category"),
        (stump(Groups("k", [[1], [1, 2]])), "two groups"),
        (stump(Groups("k", [[1], [2]], 2)), "from 0 to 1"),
        (Tree(Split(Cuts("x", [1]), (1, 0), [Leaf((1, 0)), None]), CLASSES), "node 2: None is no"),
        (Tree(Leaf((1, 2, 3)), CLASSES), "3 counts for 2 classes"),
        (Tree(Leaf((1, 2)), NUMBERS), "do not suit"),
        (Tree(Leaf(Moments(1, 0, 0)), CLASSES), "do not suit"),
        (Tree(Leaf((1, -1)), CLASSES), "negative"),
        (Tree(Leaf((1, 1e250)), CLASSES), "too large"),
        (Tree(Leaf(Counts((1, 1), unit=0)), CLASSES), "above 0"),
        (Tree(Leaf(Counts((1, 1), unit=1e250)), CLASSES), "its unit"),
        (Tree(Leaf(Counts((1, 1), missing={"x": 1, "k": 0})), CLASSES), "above 0"),
        (numeric(1, -2e100, 0), "too large"),
        (numeric(1e100, 0, 0), "too large"),
        (numeric(1, 0, -1), "negative"),
        (numeric(1, 0, 0, label=-2e100), "its label"),
        (numeric(1, 0, 0, label="1"), "its label"),
        (Tree(Leaf((1, 1), 2), CLASSES), "its label"),
        (Tree(Leaf((1, 1), True), CLASSES), "its label"),
        (Tree(Leaf((1, 1), "stop"), CLASSES, actions=["go"]), "its label"),
        (Tree(Leaf((1, 1), name=""), CLASSES), "no text"),
        (Tree(Leaf((1, 1), name=7), CLASSES), "no text"),
        (Tree(Leaf((1, 1)), CLASSES, actions=["go", "go"]), "distinct texts"),
        (Tree(Leaf((1, 1)), CLASSES, actions=["go", ""]), "distinct texts"),
        (Tree(Leaf((1, 1)), CLASSES, actions=["go", 1]), "distinct texts"),
        (evolve(numeric(1, 0, 0), actions=["go"]), "needs classes"),
    ],
)
def test_a_fault_is_named(tree, words):
    with pytest.raises(ModelError, match=words):
        tree.site().node  # noqa: B018


def test_children_add_up_to_their_parent_within_a_thousandth():
    def check(*counts):
        root = Split(Cuts("x", [1]), counts, [Leaf((500, 0)), Leaf((0, 500))])
        assert Tree(root, CLASSES).n_leaves == 2

    check(500.5, 499.5)
    halves = [Leaf(Moments(1, mean, 0)) for mean in (1, 3)]
    assert Tree(Split(Cuts("x", [1]), Moments(2, 2, 1), halves), NUMBERS).n_leaves == 2
    for counts in (501, 499), (502, 500), (0, 0):
        with pytest.raises(ModelError, match="do not add up"):
            check(*counts)
    with pytest.raises(ModelError, match="no weight"):
        check_rows(Tree(Leaf((0, 0)), CLASSES).layout)
