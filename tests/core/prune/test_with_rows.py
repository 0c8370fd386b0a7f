"""Pruners that wait for their rows, and plain functions in a history."""

import pickle
import re
from functools import partial

import pytest
from attrs import evolve
from support.manual import ROOT

import purtree as pt
from purtree import examples, prune
from purtree.core.tree.record import OUR_STEPS

TRAIN, VALID = examples.watermelon_train(), examples.watermelon_valid()
TREE = pt.from_counts([(9, 0), [(3, 2), (0, 2)]])


def rep(train, valid):
    return prune.reduced_error(valid)


def test_rows_reach_every_part_of_a_chain():
    waiting = prune.chain(lambda tree: tree, prune.chain(prune.with_rows(rep)), prune.collapse())
    tree = pt.id3(TRAIN, prefer=["脐部"])
    pruner = waiting.given(TRAIN, VALID)
    assert pruner(tree) == prune.chain(prune.reduced_error(VALID), prune.collapse())(tree)
    assert pruner.verdicts(tree)[0].method == "reduced_error"
    assert pickle.loads(pickle.dumps(prune.with_rows(rep))) == prune.with_rows(rep)


@pytest.mark.parametrize(("share", "sizes"), [(0.5, (10, 7)), (0, (10, 0))])
def test_a_pruner_that_holds_nothing_out_gets_no_rows_to_prune_on(share, sizes):
    seen = []
    pruner = prune.with_rows(lambda *rows: seen.extend(rows) or prune.chain(), hold_out=share)
    pruner.given(TRAIN, VALID)
    assert tuple(map(len, seen)) == sizes


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: prune.with_rows(3), "function of"),
        (lambda: prune.with_rows(prune.collapse()), "function of"),
        (lambda: prune.with_rows(lambda tree, train, valid: tree), "function of"),
        (lambda: prune.with_rows(rep, hold_out=1), "no rows to grow"),
        (lambda: prune.with_rows(rep, hold_out=-0.1), "hold_out must"),
        (lambda: prune.with_rows(rep)(TREE), "no rows yet"),
        (lambda: prune.with_rows(rep).given(TRAIN), "rows to prune on"),
        (lambda: prune.with_rows(lambda *_: TREE).given(TRAIN, VALID), "must return a pruner"),
        (lambda: prune.chain(lambda tree: tree.root)(TREE), "returned Split, not a tree"),
    ],
)
def test_a_mistake_is_named(mistake, words):
    with pytest.raises(pt.PurtreeError, match=words):
        mistake()


def at_least(tree, rows=8):
    def combine(node, below):
        return (
            evolve(node, children=below) if below and node.weight >= rows else pt.Leaf(node.stats)
        )

    return evolve(tree, root=pt.fold(combine, tree))


def shrink(tree):
    return pt.Tree(pt.Leaf(tree.root.stats), tree.schema)


def both(tree):
    return at_least(prune.shrink()(tree))


def signed(tree):
    return evolve(at_least(tree), history=(*tree.history, pt.Step("signed", (("rows", 8),))))


class Small:
    def __call__(self, tree):
        return at_least(tree)


@pytest.mark.parametrize(
    ("function", "names"),
    [
        (at_least, ["at_least"]),
        (partial(at_least, rows=20), ["at_least"]),
        (Small(), ["Small"]),
        (lambda tree: at_least(tree), ["<lambda>"]),
        (lambda tree: prune.max_depth(1)(tree), ["max_depth"]),
        (both, ["shrink", "both"]),
        (signed, ["signed"]),
        (shrink, ["own shrink"]),
    ],
)
def test_a_function_in_a_chain_leaves_its_name(function, names, tmp_path):
    pt.save(prune.chain(function)(TREE), tmp_path / "tree.json")
    history = pt.load(tmp_path / "tree.json").history
    assert [step.name for step in history] == ["from_counts", *names]


def test_a_function_that_changes_nothing_leaves_only_what_it_wrote_itself():
    assert prune.chain(partial(at_least, rows=1))(TREE) is TREE
    assert [step.name for step in prune.chain(signed, signed)(TREE).history[1:]] == ["signed"] * 2


def test_every_step_that_has_words_is_known_as_ours():
    words = (ROOT / "purtree" / "base" / "vocabulary" / "en.toml").read_text(encoding="utf-8")
    named = set(re.findall(r'^"(?:step|edit) (\w+)"', words, re.M))
    assert named | {"from_counts", "from_sklearn", "relabel", "name"} == OUR_STEPS
