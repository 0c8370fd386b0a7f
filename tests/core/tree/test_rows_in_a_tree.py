"""Rows on their way down: routed, shared out, blended and counted."""

import math

import numpy as np
import pytest
from attrs import evolve
from pytest import approx
from support import quiet, table

import purtree as pt
from purtree import Counts, Cuts, Groups, Leaf, Moments, Split, Tree
from purtree.base.kernels import Kernel
from purtree.core.tree.blending import blended_labels, blended_shares
from purtree.core.tree.counting import count_nodes, node_losses, node_units, observed, shrunk_losses
from purtree.core.tree.router import route_row
from purtree.core.tree.splits import branches_of
from purtree.core.tree.subset import Subset, heaviest, missing_shares, recount
from purtree.errors import OptionError

nan = math.nan
COLUMNS = {"x": [1, 2, 2, 2, None, None], "k": [*"pqqpq", None], "y": [*"abbaab"]}
DATA = quiet(COLUMNS)
NONE = Leaf((0, 0))
BY_X, BY_K = Cuts("x", [1.5], 0), Groups("k", "pq", 1)
BARE = Tree(Split(BY_X, (0, 0), [NONE, Split(BY_K, (0, 0), [NONE, NONE])]), DATA.schema)


@pytest.mark.parametrize("form", ["plain", "by_arrays"])
@pytest.mark.parametrize(
    "test",
    [
        Cuts("x", [], 1),
        Cuts("x", [3], 1, "left"),
        *(Cuts("x", range(1, n), n % 3) for n in (3, 4, 5, 6, 8)),
        Groups("k", [[*"ac"], [*"bde"], "f", "g"], 2),
        Groups("k", ["b", [*"de"], "g"], 1),
        Groups("k", ["a", "f"]),
        Groups("k", [[*"abcdefg"], []], 1),
    ],
)
def test_a_block_of_rows_and_one_row_take_the_branch_of_the_test(monkeypatch, form, test):
    monkeypatch.setattr(Kernel, "pick", lambda kernel, _: getattr(kernel, form))
    monkeypatch.setattr("purtree.core.tree.router._BLOCK", 5)
    columns = {"z": [1.0] * 8, "x": [1.0, 2, 3, 4.5, 5, 7, 8, None], "k": [*"abcdefg", None]}
    data = table(**columns, y=[*"ab"] * 4)
    inner = Split(test, (test.n_branches, 0), [Leaf((1, 0))] * test.n_branches)
    tree = Tree(Split(Cuts("z", [0]), inner.counts, [NONE, inner]), data.schema)
    feature, values = data.encoded(test.feature)
    expected = (
        3 + branches_of(evolve(test, missing=test.missing or 0), feature, values, test.missing or 0)
    ).tolist()
    assert tree.router.route(8, data.columns).tolist() == expected
    rows = [{name: values[i] for name, values in columns.items()} for i in range(8)]
    assert [route_row(tree.layout, tree.tested, row) for row in rows] == expected


def test_one_row_is_read_as_the_files_were(saved):
    data = quiet(saved("x,y\n1,a\n1,a\n2,b\n999,a\n"), missing_values=["999"])
    tree = pt.cart(data)
    assert [route_row(tree.layout, tree.tested, {"x": x}) for x in (999.0, 5.0, "5")] == [1, 2, 2]


def test_missing_values_are_shared_as_the_known_rows_went():
    def shares(*weights):
        return missing_shares(np.array([-1, 0, 1]), np.array([9, *weights]), 2).tolist()

    assert shares(1, 3) == [0.25, 0.75]
    assert shares(0, 0) == shares(0, 9e-7) == [0.5, 0.5]
    assert shares(0, 1e-6) == [0, 1]
    assert shares(1, 999_999) == [0, 0.999999]
    assert [heaviest(w) for w in ([0.3, 0.1 + 0.2], [1, 2, 2], [0, 0])] == [0, 1, 0]


@pytest.mark.parametrize(
    ("test", "fractional", "class_weight", "counts"),
    [
        (BY_X, False, None, [(2, 1), (1, 2)]),
        (Cuts("x", [1.5], 1), False, None, [(1, 0), (2, 3)]),
        (BY_X, True, None, [(1.25, 0.25), (1.75, 2.75)]),
        (BY_X, True, (3, 1), [(1.375, 0.375), (1.625, 2.625)]),
        (Cuts("x", [1.5], 2), True, None, [(1, 0), (1, 2), (1, 1)]),
        (Cuts("x", [5], 1), True, None, [(3, 3), (0, 0)]),
    ],
)
def test_every_way_to_divide_rows_gives_the_same_counts(test, fractional, class_weight, counts):
    rows = Subset(DATA, np.arange(6), np.ones(6), class_weight)
    assert rows.branching(test, fractional).stats() == counts
    assert [part.stats() for part in rows.divide(test, fractional)] == counts
    parts = rows.divide_in_place(test, fractional)
    assert [part.stats() for part in parts] == counts
    assert np.shares_memory(parts[0].rows, rows.rows) != fractional
    assert rows.stats() == (3, 3)


def test_shared_rows_without_gaps_are_divided_in_place():
    rows = Subset(DATA, np.array([3, 0, 1]), np.ones(3))
    assert [part.rows.tolist() for part in rows.divide_in_place(BY_X, True)] == [[0], [3, 1]]
    assert rows.rows.tolist() == [0, 3, 1]


@pytest.mark.parametrize(
    ("test", "fractional", "follow", "missing"),
    [
        (BY_X, True, True, 1),
        (BY_X, True, False, 0),
        (BY_X, False, True, 0),
        (Cuts("x", [1.5], 2), True, True, 2),
        (Groups("k", "pq", 0), True, True, 1),
        (Groups("k", ["q", ()], 1), True, True, 1),  # Its unlisted category would move too.
    ],
)
def test_recounting_shared_rows_sends_missing_values_with_the_most(
    test, fractional, follow, missing
):
    node = Split(test, (0, 0), [NONE] * test.n_branches)
    assert (
        recount(node, Subset.of(DATA), fractional, follow_heaviest=follow).test.missing == missing
    )


def test_missing_values_stay_with_a_branch_that_is_as_heavy_as_any():
    node = Split(Cuts("x", [1.5], 1), (0, 0), [NONE, NONE])
    for rows in [0, 1], []:
        assert recount(node, Subset.of(DATA.take(rows)), True).test == node.test


def test_nodes_get_the_counts_and_the_gaps_of_the_columns_above_them():
    tree = observed(BARE, DATA)
    assert [node.stats for node in pt.walk(tree)] == [
        (3, 3),
        Counts((2, 1), missing={"x": 2}),
        (1, 2),
        (1, 0),
        (0, 2),
    ]
    assert tree.root.n_missing == 2
    assert observed(tree, DATA) is tree
    assert observed(tree, DATA.take([0, 1, 2, 3, 4])).at("1") is tree.at("1")


def test_shared_rows_count_as_gaps_by_their_share():
    tree = observed(evolve(BARE, fractional=True), DATA)
    q = 2.75 / 3.75  # The share of the known rows at the lower split.
    assert [child.counts for child in tree.root.children] == [(1.25, 0.25), (1.75, 2.75)]
    assert [child.stats.missing["x"] for child in tree.root.children] == approx([0.5, 1.5])
    assert tree.at("1.1").counts == approx((0.75, 2 + 0.75 * q))
    assert dict(tree.at("1.1").stats.missing) == approx({"x": 0.75 + 0.75 * q, "k": 0.75 * q})


def test_a_change_in_the_gaps_or_the_unit_alone_is_a_change():
    tree = observed(BARE, DATA)
    for stats in Counts((2, 1), missing={"x": 1}), Counts((2, 1), unit=2, missing={"x": 2}):
        stale = evolve(tree, root=evolve(tree.root, children=[Leaf(stats), tree.at("1")]))
        assert observed(stale, DATA) == tree


def test_a_nodes_unit_is_kishs_for_its_own_rows():
    columns = COLUMNS | {"x": [1, 2, 2, 1, 1, 1], "w": [1, 1, 3, 1, 1, 1]}
    data = quiet(columns, weights="w", weighting="sample")
    assert node_units(BARE, data) == approx([14 / 8, 1, 10 / 4, nan, 10 / 4], nan_ok=True)
    assert [n.stats.unit for n in observed(BARE, data).layout.nodes] == [14 / 8, 1, 2.5, 1, 2.5]


def test_losses_on_other_rows_count_with_the_class_weights():
    tree = observed(BARE, DATA)
    assert count_nodes(tree, DATA.take([1, 3]))[1].tolist()[2:] == [[1, 1], [1, 0], [0, 1]]
    lost, weight = node_losses(evolve(tree, class_weight=(1, 3)), DATA)
    assert (lost.tolist(), weight) == ([3, 2, 1, 0, 0], 12)


def numeric_stump():
    data = table(x=[1, 2, 2, 2], y=[0, 4, 4, 4], task="regression")
    return pt.cart(data), data


def test_losses_under_each_strength_of_shrinking():
    lost, weight = shrunk_losses(*numeric_stump(), [0, 4])
    assert ([own.tolist() for own in lost], weight) == ([[12, 0, 0], [12, 2.25, 0.75]], 4)
    assert node_losses(*numeric_stump())[1] == 4
    assert Subset.of(numeric_stump()[1]).branching(BY_X, False).stats()[1] == Moments(3, 4, 0)


def blended(tree, *x):
    arguments = tree, len(x), {"x": np.array(x, float)}
    return blended_labels(*arguments).tolist(), tree.classes and blended_shares(*arguments)[
        :, 1
    ].tolist()


def stump(test, *leaves, **settings):
    return Tree(
        Split(test, np.sum([leaf.counts for leaf in leaves], axis=0), leaves),
        DATA.schema,
        **settings,
    )


def test_blending_mixes_the_branches_by_their_rows():
    tree = stump(BY_X, Leaf((2, 0)), Leaf((1, 5)))
    assert blended(tree, 1, nan) == (["a", "b"], approx([0, 5 / 8]))
    assert blended(evolve(tree, class_weight=(2, 1)), nan) == (["a"], approx([5 / 8]))
    assert blended(stump(BY_X, Leaf((2, 0)), Leaf((1, 5), "a")), 2, nan)[0] == ["a", "a"]
    assert blended(numeric_stump()[0], 1, nan)[0] == [0, 3]
    with pytest.raises(OptionError, match="cannot be mixed"):
        blended(evolve(tree, actions=["go"]), 1)


def test_blending_spares_c45s_branch_for_missing_values_and_stops_where_no_rows_came():
    apart = stump(Cuts("x", [1.5], 2), Leaf((4, 0)), Leaf((3, 0)), Leaf((0, 1)))
    assert blended(apart, nan)[1] == [1 / 8]
    assert blended(evolve(apart, fractional=True), nan)[1] == [1]
    empty = stump(BY_X, Leaf((1, 3)), Split(Cuts("x", [5]), (0, 0), [NONE, NONE]))
    assert blended(empty, 9, nan)[1] == [0.75, 0.75]
