"""`check_pruner` passes true prunings by pure functions, and nothing else."""

import itertools
import random

import numpy as np
import pytest
from attrs import evolve
from hypothesis import strategies as st
from support import reference, table

import purtree as pt
from purtree import edit, prune, testing
from purtree.testing.ancestry import no_pruning

COUNT_BASED = [
    prune.pessimistic(),
    prune.minimum_error(),
    prune.error_based(),
    prune.cost_complexity(0.02),
    prune.collapse(),
    prune.max_depth(1),
    prune.max_leaves(3),
    prune.shrink(),
]
REP = prune.with_rows(lambda train, valid: prune.reduced_error(valid))
RAISING = prune.with_rows(lambda train, _: prune.error_based(0.05, raise_with=train), hold_out=0)


@pytest.mark.parametrize("pruner", [*COUNT_BASED, prune.chain(*COUNT_BASED[::-1])])
def test_our_pruners_pass(pruner):
    assert testing.check_pruner(pruner, max_examples=20, depth=1200) is None


@pytest.mark.parametrize("pruner", [REP, RAISING, prune.chain(RAISING, *COUNT_BASED[4:], REP)])
def test_so_do_those_that_need_rows(pruner):
    assert testing.check_pruner(pruner, max_examples=15) is None


@pytest.mark.parametrize(
    ("name", "grow"), [("credit-g", pt.c45), ("soybean", pt.c45), ("breast-cancer", pt.cart)]
)
def test_raising_on_real_tables_passes(name, grow):
    data = reference(name)[0]
    tree, pruner = grow(data), prune.error_based(raise_with=data)
    assert "raised" in {verdict.action for verdict in pruner.verdicts(tree)}
    assert testing.check_pruner(pruner, st.just(tree)) is None


def test_regression_trees_and_labels_set_by_hand_pass():
    regressions = testing.trees(testing.datasets("regression"))
    assert testing.check_pruner(prune.max_leaves(2), regressions, max_examples=20) is None
    labelled = edit.relabel(pt.from_counts([(6, 0), [(4, 0), (0, 1)]]), [1, 0], 1)
    assert testing.check_pruner(prune.max_depth(1), st.just(labelled)) is None


def over(tree, *children):
    root = evolve(tree.root, children=children)
    return tree if root == tree.root else evolve(tree, root=root)


def mutating(tree):
    object.__setattr__(tree, "root", pt.Leaf(tree.root.stats))
    return tree


def copying(tree):
    return evolve(tree, root=evolve(tree.root, children=map(evolve, tree.root.children)))


def growing(tree):
    empty = pt.Leaf((0.0,) * len(tree.classes))
    return over(tree, tree.root, *[empty] * (len(tree.root.children) - 1))


def reversing(tree):
    return over(tree, *tree.root.children[::-1])


@pytest.mark.parametrize(
    ("pruner", "law"),
    [
        (mutating, "mutated"),
        (copying, "law 1"),
        (growing, "enlarges"),
        (reversing, r"a pruning of its input: the node at \[0\] has counts"),
        (lambda tree: evolve(tree, root=pt.Leaf((50.0,) * len(tree.classes))), "law 7"),
        (lambda tree: None, "returned NoneType"),
        (lambda tree: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_broken_law_is_named_with_a_small_tree(pruner, law):
    small = r"from_counts\(\[\(\d, \d\), \(\d, \d\)\]\)"
    with pytest.raises(AssertionError, match=rf"{law}.*\nTry it on {small}"):
        testing.check_pruner(pruner)


def test_a_copy_of_an_untouched_subtree_is_found():
    def pruner(tree):
        first, second = tree.root.children
        return over(tree, evolve(first), pt.Leaf(second.stats))

    with pytest.raises(AssertionError, match=r"copied the one at \[0\]"):
        testing.check_pruner(pruner, st.just(pt.from_counts([(6, 0), [(4, 0), (0, 1)]])))


def named(shape):
    """The root of a tree of these counts, in which missing values take every first branch."""

    def combine(node, below):
        return pt.Split(evolve(node.test, missing=0), node.stats, below) if below else node

    return pt.fold(combine, pt.from_counts(shape))


def b(first, second, name="b"):
    return {name: {"p": first, "q": second}}


# a = p has 8 and 3 rows, which b divides, and a = q has 3 and 3, which c divides.
TREE = pt.from_counts(b(b((7, 0), (1, 3)), b((2, 1), (1, 2), "c"), "a"))


@pytest.mark.parametrize(
    ("shape", "reason"),
    [
        ((11, 6), None),
        (b((8, 3), b((2, 1), (1, 2), "c"), "a"), None),
        (b((9, 1), (2, 5)), None),  # b is raised, and takes the rows of a = q.
        (b((7, 0), (4, 6)), None),
        (b((9, 4), (2, 2), "c"), None),
        (b((6, 3), (5, 3)), "[0] has counts"),  # A raised branch cannot lose rows.
        (b((10, 4), (1, 2)), "[1] has counts"),
        (b((9, 2), (2, 4), "a"), "[0] has counts"),  # Nor can one that stayed gain any.
        (b(b((7, 1), (1, 2)), (3, 3), "a"), "[0, 0] has counts"),
        (b((8, 3), b((2, 1), (1, 2)), "a"), "[1] has a test"),  # b was in the other branch.
    ],
)
def test_what_is_a_pruning(shape, reason):
    found = no_pruning(TREE, evolve(TREE, root=named(shape)))
    assert found is None if reason is None else found.startswith(f"the node at {reason}")


def test_a_raised_test_may_come_from_either_of_its_places():
    tree = pt.from_counts(b(b((7, 0), (1, 3)), b((0, 6), (2, 0)), "a"))
    shapes = b((8, 0), (2, 9)), b((4, 6), (6, 3)), b((6, 5), (4, 4))
    found = [no_pruning(tree, evolve(tree, root=named(shape))) for shape in shapes]
    assert [reason is None for reason in found] == [True, True, False]


@pytest.mark.parametrize("shared", [False, True])
def test_only_a_raised_split_of_shared_rows_may_send_missing_values_elsewhere(shared):
    tree = evolve(TREE, fractional=shared)
    raised = pt.from_counts(b((7, 0), (4, 6))).root
    assert (raised.test.missing, tree.at([0]).test.missing) == (1, 0)
    assert (no_pruning(tree, evolve(tree, root=raised)) is None) == shared
    stayed = evolve(tree.root, test=evolve(tree.root.test, missing=1))
    assert "has a test" in no_pruning(tree, evolve(tree, root=stayed))


def test_a_raised_branch_of_a_regression_keeps_its_rows_but_not_its_mean():
    data = table(a=[0, 0, 0, 1], b=[0, 0, 1, 0], y=[5, 5, 9, -90], task="regression")
    tree = pt.cart(data)
    raised = edit.split_at(tree, [], tree.at([0]).test, data, max_depth=0)
    assert no_pruning(tree, evolve(tree, root=raised.root)) is None
    assert "has counts" in no_pruning(tree, evolve(tree, root=reversing(raised).root))


def test_a_pruning_changes_no_label_and_nothing_about_the_tree():
    labelled = edit.relabel(TREE, [0, 0], 1)
    assert "[0, 0] has another label" in no_pruning(TREE, labelled)
    assert "[0, 0] has another label" in no_pruning(labelled, TREE)
    ends = [evolve(TREE, root=pt.Leaf((11.0, 6.0), label)) for label in (0, 1)]
    assert [no_pruning(TREE, end) is None for end in ends] == [True, False]
    assert no_pruning(labelled, ends[1]) is None
    assert no_pruning(TREE, evolve(TREE, criterion="entropy")) == "it changed the tree's criterion"


def now_and_then(prunes):
    return lambda tree: prune.max_depth(0)(tree) if prunes(tree) else tree


def by_the_largest_so_far():
    sizes = []
    return now_and_then(lambda tree: sizes.append(tree.n_leaves) or tree.n_leaves < max(sizes))


def by_count(prunes):
    calls = itertools.count(1)
    return now_and_then(lambda _: prunes(next(calls)))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: now_and_then(lambda _: random.random() < 0.01), "global random"),
        (lambda: now_and_then(lambda _: np.random.random() < 0.01), "global random"),
        (lambda: now_and_then(lambda _: np.random.default_rng().random() < 0.5), "called again"),
        (lambda: by_count(lambda n: n % 3 == 0), "called again"),
        (lambda: by_count(lambda n: n > 30), "keeps some state"),
        (by_the_largest_so_far, "keeps some state"),
    ],
)
def test_a_pruner_that_is_not_pure_is_noticed(make, words):
    with pytest.raises(AssertionError, match=f"law 2.*{words}"):
        testing.check_pruner(make(), max_examples=40)


def test_a_generator_that_is_seeded_afresh_is_pure():
    pruner = now_and_then(lambda tree: random.Random(tree.n_leaves).random() < 0.5)
    assert testing.check_pruner(pruner, max_examples=20) is None


def test_a_failure_with_rows_shows_them():
    pruner = prune.with_rows(lambda train, valid: lambda tree: None)
    with pytest.raises(AssertionError, match=r"(?s)this tree.*train: \{.*'y'.*valid: \{"):
        testing.check_pruner(pruner)
    with pytest.raises(pt.PurtreeError, match="needs rows"):
        testing.check_pruner(REP, depth=10)


def test_recursion_fails_on_a_deep_tree():
    def size(node):
        return 1 + sum(map(size, node.children))

    with pytest.raises(AssertionError, match=r"depth of 1500.*RecursionError"):
        testing.check_pruner(now_and_then(lambda t: size(t.root) < 5), max_examples=5, depth=1500)
