import pytest
from support import table

import purtree as pt
from purtree import edit, evaluation, examples, export

REFUND = pt.Groups("Refund", [["yes"], ["no"]])
MARRIED = pt.Groups("MaritalStatus", [["Married"], ["Single", "Divorced"]])
INCOME = pt.Cuts("Income", [85], closed="left")


@pytest.mark.parametrize("splits", [(REFUND, MARRIED, INCOME), (MARRIED, REFUND, INCOME)])
def test_the_lectures_two_trees(splits):
    data, test = examples.cheat_train(), examples.cheat_test()
    tree = pt.cart(data)
    for depth, split in enumerate(splits):
        tree = edit.split_at(tree, [1] * depth, split, data)
    assert (tree.n_leaves, evaluation.score(tree, data).errors) == (4, 0)
    assert list(pt.predict(tree, test) != test.column("Cheat")) == [
        False,
        False,
        True,
        False,
        False,
        False,
    ]
    assert list(pt.predict(tree, examples.cheat_new())) == ["no"] * 3
    assert "Income < 85" in export.to_text(tree) and "Income ≥ 85" in export.to_text(tree)


def test_a_forced_column_is_regrown_with_the_trees_own_settings():
    data = examples.watermelon_train()
    assert edit.split_at(pt.id3(data, max_depth=2), [], "脐部", data) == pt.id3(
        data, max_depth=2, prefer=["脐部"]
    )
    tree = pt.c45(examples.loan())
    assert edit.split_at(tree, [], "有自己的房子", examples.loan()) is tree


def test_edits_share_and_diff_names_them():
    tree = pt.from_counts([[(5, 0), (0, 1)], [(3, 2), (0, 2)]])
    pruned = edit.prune_at(tree, [1])
    relabelled = edit.relabel(pruned, [1], 0)
    assert relabelled.at([0]) is tree.at([0])
    assert (pruned.prediction([1]), relabelled.prediction([1])) == (1, 0)
    assert edit.prune_at(pruned, [1]) is pruned is edit.relabel(pruned, [1], 1)
    pairs = [(tree, pruned), (pruned, tree), (pruned, relabelled), (tree, tree)]
    assert [[(list(c.path), c.kind) for c in edit.diff(*pair)] for pair in pairs] == [
        [([1], "pruned")], [([1], "grown")], [([1], "relabelled")], [],
    ]  # fmt: skip
    assert pt.to_rules(relabelled)[2].confidence == 3 / 7


def test_refresh_recounts_and_shares_what_is_the_same():
    tree = pt.cart(table(x=[1, 2, 3], y=list("abb")))
    fresh = edit.refresh(tree, {"x": [0, 5, 6, 7], "y": list("aaab")})
    assert (fresh.root.test, fresh.at([1]).stats, fresh.prediction([1])) == (
        tree.root.test,
        (2, 1),
        "a",
    )
    assert fresh.at([0]) is tree.at([0])
    emptied = edit.refresh(tree, {"x": [9], "y": ["b"]})
    assert (emptied.n_leaves, emptied.prediction([0])) == (1, "b")


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda t, d: edit.prune_at(t, [5]), "path 5 does not exist"),
        (lambda t, d: edit.prune_at(t, [-1]), "does not exist"),
        (lambda t, d: edit.relabel(t, [], "no"), "is a split"),
        (lambda t, d: edit.relabel(t, [1], "maybe"), "no class"),
        (
            lambda t, d: edit.split_at(t, [], pt.Groups("Refund", [["yes"], ["nope"]]), d),
            "'nope' is no category",
        ),
        (lambda t, d: edit.split_at(t, [], pt.Cuts("Refund", [1]), d), "cannot test"),
        (lambda t, d: edit.split_at(t, [], pt.Cuts("Income", [2, 1]), d), "rising"),
        (lambda t, d: edit.split_at(t, [], "Incom", d), "Did you mean 'Income'"),
    ],
)
def test_bad_edits_are_named(act, words):
    data = examples.cheat_train()
    with pytest.raises(pt.PurtreeError, match=words):
        act(pt.cart(data), data)


@pytest.mark.parametrize("class_weight", [None, {"a": 3}])
@pytest.mark.parametrize("weighting", ["counts", "sample"])
def test_a_new_split_has_the_observed_counts_under_any_weights(weighting, class_weight):
    columns = {"x": [1, 2, 3, 4], "y": list("aabb"), "w": [2, 4, 6, 8]}
    data = pt.dataset(columns, "y", weights="w", weighting=weighting)
    tree = pt.cart(data, class_weight=class_weight)
    edited = edit.split_at(tree, [], pt.Cuts("x", [1]), data, max_depth=0)
    assert [child.counts for child in edited.root.children] == [(2, 0), (4, 14)]
    other = edit.split_at(tree, [], pt.Cuts("x", [1]), data.take([0, 3]), max_depth=0)
    assert other.root.counts == (2, 8)
