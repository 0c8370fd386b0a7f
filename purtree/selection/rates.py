"""Choosing a tree for the rate of an event, by held-out log loss."""

import math
from collections.abc import Mapping
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from attrs import evolve

from purtree import prune
from purtree.data.dataset import Dataset
from purtree.data.schema import event_code
from purtree.data.values import Floats, Ints
from purtree.evaluation._curves import ladder
from purtree.evaluation._ranking import against_the_rest, surprises
from purtree.evaluation._resampling import Progress, fold_pairs
from purtree.induction.cart import CART
from purtree.induction.learning import grow_tree
from purtree.induction.options import Recipe, make_recipe
from purtree.selection.born_again import (
    Member,
    convene,
    imitate_rates,
    settle,
    teachers,
    without_twins,
)
from purtree.selection.strategies import Drafter
from purtree.tree.losses import count_nodes
from purtree.tree.record import Tree, layout_of

_DEPTH = 8  # A segment with more conditions is not read, and rests on few events.
_MEMBERS = 80  # Of the committee. A steady rate takes more trees than a steady label.
_STRENGTHS = np.array([2, 8, 25, 60, 150])  # Of shrinking.
_PRICES = np.array([0, 1, 2, 4, 8, 16, 32, 64])  # The bits that a leaf must save in training.
_USUAL_STRENGTH, _USUAL_PRICE = 2, 0  # As positions.
_READING = 0.0003  # The share of the root's log loss that a leaf must save in held-out rows.
_STEP_DOUBT = 0.1  # The same for each step from what is usual, over the root of the rows,
_WAY_DOUBTS = {"cautious": 0.5, "taught": 0.0}  # and for each way.


class _Trial(NamedTuple):
    score: float
    way: str
    tree: Tree


def _two_sided(data: Dataset, options: Mapping[str, object]) -> Dataset:
    """The rows with every class but the event made one, unless an option needs them."""
    if (
        len(data.classes) < 3
        or options.get("class_weight")
        or options.get("validation") is not None
    ):
        return data
    event = event_code(data.schema, "auto")
    return evolve(data, y=np.where(data.y == event, event, float(event == 0)))


def _recipe(rows: Dataset, least: float, options: Mapping[str, object]) -> Recipe:
    """Entropy, with a charge for each column's many splits, which rare events make dangerous."""
    usual = {
        "criterion": "gain",
        "split_penalty": 1,
        "max_depth": _DEPTH,
        "min_samples_leaf": least,
    }
    return make_recipe(CART, rows.schema.target, {**usual, **options})


def _losses(tree: Tree, test: Dataset, alphas: Floats) -> Floats:
    """The held-out log loss, by strength and alpha. Pruning changes no other node's rate."""
    counts = count_nodes(tree, test, "A fold")[1]
    path = ladder(tree, "entropy")
    event = event_code(tree.schema, "auto")
    counts = against_the_rest(counts * (tree.class_weight or 1), event)
    shares = (evolve(layout_of(tree), shrinkage=s).shares for s in _STRENGTHS)
    return np.array(
        [path.total(surprises(counts, against_the_rest(own, event)), alphas) for own in shares]
    )


def _root_loss(tree: Tree) -> float:
    counts = against_the_rest(layout_of(tree).stats[:1], event_code(tree.schema, "auto"))
    return float(surprises(counts, counts / counts.sum()).sum())


def choose_rates(
    whole: Dataset,
    drafter: Drafter,
    folds: Ints | None,
    tried: int,
    taught: bool,
    seed: int,
    progress: Progress,
) -> tuple[str, Tree]:
    """The way and the tree that do best. Without `folds`, the usual settings are taken."""
    data = _two_sided(whole, drafter.options)
    rng = np.random.default_rng(seed)
    done = count(1)
    rows = float(data.weights.sum())
    ways = ["cautious", "taught"] if taught else ["cautious"]
    committee: list[Member] = []
    if taught and folds is not None:
        rate = float(np.average(data.y == event_code(data.schema, "auto"), weights=data.weights))
        recipe = _recipe(data, min(3 / max(min(rate, 1 - rate), 1e-9), rows / 20), drafter.options)
        data = without_twins(data, recipe.prefer)
        members = convene(recipe, data, folds, rng, _MEMBERS)
        committee = [evolve(member, tree=prune.shrink()(member.tree)) for member in members]

    def draft(way: str, some: Dataset, held_out: int | None) -> Tree:
        size, options = float(some.weights.sum()), drafter.options_for(some)
        if way == "taught":
            recipe = _recipe(some, size / 200, {"split_penalty": 0, **options})
            tree = imitate_rates(recipe, some, teachers(committee, held_out), rng)
        else:
            tree = grow_tree(_recipe(some, max(math.isqrt(int(size)), 1), options), some)
        if drafter.budget is not None:
            tree = prune.max_leaves(drafter.budget, cost="entropy")(tree)
        if progress:
            progress(next(done), len(ways) * (tried + 1))
        return settle(tree, some) if way == "taught" else tree

    def judged(way: str) -> _Trial:
        tree = draft(way, data, None)
        alphas, strength, price = _PRICES / tree.root.weight, _USUAL_STRENGTH, _USUAL_PRICE
        scores = np.zeros((len(_STRENGTHS), len(_PRICES)))
        if folds is not None:
            for fold, (train, test) in enumerate(islice(fold_pairs(data, folds), tried)):
                scores += _losses(draft(way, train, fold), test, alphas)
            at_root = _root_loss(tree) * tried / (int(folds.max()) + 1)
            steps = np.abs(np.indices(scores.shape).T - [strength, price]).sum(axis=-1).T
            scores = scores / (at_root or 1) + _READING * ladder(tree, "entropy").leaves(alphas)
            scores += (_WAY_DOUBTS[way] + _STEP_DOUBT * steps) / math.sqrt(len(data))
            strength, price = divmod(int(scores.argmin()), len(_PRICES))
        pruned = prune.cost_complexity(float(f"{alphas[price]:.3g}"), cost="entropy")(tree)
        shrunk = prune.shrink(_STRENGTHS.item(strength))(settle(pruned, whole))
        return _Trial(float(scores.min()), way, shrunk)

    best = min(map(judged, ways), key=lambda trial: trial.score)
    return best.way, best.tree
