"""Error-based pruning, in which a split's heaviest child may take its place."""

import random

import pytest
from attrs import evolve
from hypothesis import given
from pytest import approx
from support import table
from support.strategies import fitted

import purtree as pt
from purtree import edit, metrics, prune


def grown(shape, rows, **options):
    """A tree, and its rows from words that spell their x, z and class, each with its weight."""
    cells = dict(zip("xzy", map(list, zip(*rows, strict=True)), strict=True))
    data = table(**cells, w=list(rows.values()), weights="w")
    return pt.from_counts(shape, classes=["a", "b"], target="y", **options), data


def detour(**options):
    """z decides, and the split on x above it only sets two rows aside."""
    shape = {"x": {"p": {"z": {"u": (10, 1), "v": (1, 10)}}, "q": (1, 1)}}
    rows = {"pua": 10, "pub": 1, "pva": 1, "pvb": 10, "qua": 1, "qvb": 1}
    return grown(shape, rows, **options)


def raised(tree, data):
    return prune.error_based(raise_with=data)(tree)


def test_quinlans_example():
    """C4.5's book gives 6·0.206 + 9·0.143 + 1·0.750 = 3.273 errors for the subtree."""
    [verdict] = prune.error_based().verdicts(pt.from_counts([(6, 0), (9, 0), (0, 1)]))
    assert (verdict.as_subtree, verdict.action) == (approx(3.273, abs=1e-3), "pruned")


@pytest.mark.parametrize("costs", [None, {("a", "b"): 7, ("b", "a"): 7}])
def test_the_heaviest_child_is_raised_and_gets_all_the_rows(costs):
    tree, data = detour(costs=costs)
    verdicts = prune.error_based(raise_with=data).verdicts(tree)
    assert [(list(v.path), v.test.feature, v.action) for v in verdicts] == [
        ([0], "z", "kept"),
        ([], "x", "raised"),
        ([], "z", "kept"),
    ]
    bound, root = metrics.upper_errors, verdicts[1]
    assert (root.as_leaf, root.as_subtree, root.as_raised) == approx(
        (bound(24, 12), 2 * bound(11, 1) + bound(2, 1), 2 * bound(12, 1))
    )
    assert [child.stats for child in raised(tree, data).root.children] == [(11, 1), (1, 11)]
    assert prune.error_based()(tree) is tree


def test_under_costs_a_leaf_has_the_errors_of_its_cheapest_label():
    """Mistakes cost 1 and 3, so 2 on average. Saying a to 12 and 12 rows costs 12."""
    tree, data = detour(costs={("a", "b"): 3, ("b", "a"): 1})
    root = prune.error_based(raise_with=data).verdicts(tree)[1]
    assert root.as_leaf == approx(metrics.upper_errors(24, 12 / 2))


def test_each_action_follows_from_its_figures_with_a_tenth_of_an_error_to_spare():
    verdicts = []
    for seed in range(12):
        chance = random.Random(seed)
        columns = {name: chance.choices("pq", [3, 1], k=120) for name in "stuvxz"}
        data = table(**columns, y=chance.choices("ab", k=120))
        verdicts += prune.error_based(raise_with=data).verdicts(pt.id3(data))
    for v in verdicts:
        smaller = "raised" if v.as_raised <= v.as_subtree + 0.1 else "kept"
        assert v.action == (
            "pruned" if v.as_leaf <= min(v.as_subtree, v.as_raised) + 0.1 else smaller
        )
    assert {v.action for v in verdicts} == {"kept", "pruned", "raised"}
    assert any(v.action == "raised" and v.as_raised > v.as_subtree - 0.1 for v in verdicts)


def test_a_pruned_split_becomes_a_leaf():
    tree, data = grown({"x": {"p": (6, 0), "q": (9, 0)}}, {"pua": 6, "qua": 9})
    assert raised(tree, data).root == pt.Leaf((15, 0))


def test_of_equally_heavy_children_the_last_is_raised():
    shape = {"x": {"q": (10, 10), "p": {"z": {"u": (10, 0), "v": (0, 10)}}}}
    tree, data = grown(shape, {"pua": 10, "pvb": 10, "qua": 10, "qvb": 10})
    assert raised(tree, data).root.feature == "z"


@pytest.mark.parametrize(
    ("limit", "root"),
    [
        ({"min_share": 0.5}, "z"),
        ({"min_share": 0.51}, "x"),
        ({"min_events": 1}, "z"),
        ({"min_events": 2}, "x"),
    ],
)
def test_raising_keeps_the_trees_limits(limit, root):
    tree, data = detour()
    schema, limits = evolve(tree.schema, event="b"), evolve(tree.constraints, **limit)
    assert raised(evolve(tree, schema=schema, constraints=limits), data).root.feature == root


@pytest.mark.parametrize(("last", "root"), [("qvb", "z"), ("qtb", "x")])
def test_raising_may_fill_an_empty_branch_but_not_add_to_the_leaves(last, root):
    below = {"z": {"u": (10, 0), "v": (0, 10), "s": (0, 0), "t": (0, 0)}}
    tree, data = grown({"x": {"p": below, "q": (5, 5)}}, {"pua": 10, "pvb": 10, "qsa": 5, last: 5})
    limited = evolve(tree, constraints=evolve(tree.constraints, min_share=0.1))
    assert raised(limited, data).root.feature == root


def test_raising_keeps_a_label_set_by_hand():
    tree, data = detour()
    labelled = edit.relabel(tree, [1], "b")
    assert raised(labelled, data) is labelled


@given(fitted("classification"))
def test_raising_keeps_the_laws(tmp_path_factory, pair):
    tree, data = pair
    pruned = prune.error_based(raise_with=data)(tree)
    assert pruned.n_leaves <= tree.n_leaves and (pruned is tree) == (pruned == tree)
    assert not edit.diff(pruned, edit.refresh(pruned, data))
    assert list(pt.predict(pt.to_rules(pruned), data)) == list(pt.predict(pruned, data))
    pt.save(pruned, path := tmp_path_factory.getbasetemp() / "raised.json")
    assert pt.load(path) == pruned


def test_a_lone_root_is_bound_by_no_limit_on_leaves():
    tree, data = grown({"x": {"p": (6, 0), "q": (9, 0)}}, {"pua": 6, "qua": 9})
    schema, limits = evolve(tree.schema, event="b"), evolve(tree.constraints, min_events=1)
    pruner = prune.error_based(raise_with=data)
    [verdict] = pruner.verdicts(evolve(tree, schema=schema, constraints=limits))
    assert verdict.as_raised == approx(15 * (1 - 0.25 ** (1 / 15)))


@pytest.mark.parametrize(("weight", "charged"), [(0.9e-6, 0), (1e-6, 1e-6)])
def test_less_than_a_millionth_of_a_row_is_nothing_as_in_j48(weight, charged):
    tree, data = grown({"x": {"p": (1, 0), "q": (0, weight)}}, {"pua": 1, "qub": weight})
    [verdict] = prune.error_based(raise_with=data).verdicts(tree)
    assert verdict.as_subtree == approx(0.75 + charged, abs=1e-9)
    assert verdict.margin == approx(0.1 + 1e-6, abs=1e-9)
