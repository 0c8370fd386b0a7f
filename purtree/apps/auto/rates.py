"""Choosing a tree for the rate of an event, by held-out log loss."""

import math
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from attrs import evolve

from purtree.apps.auto.born_again import (
    Member,
    convene,
    imitate_rates,
    settle,
    teachers,
)
from purtree.apps.auto.contest import STRENGTHS, Contest, Losses, log_losses_saved, vouched_for
from purtree.apps.auto.drafts import Drafter
from purtree.apps.judge.curves import ladder
from purtree.apps.judge.dealing import Progress
from purtree.apps.judge.ranking import against_the_rest, surprises
from purtree.base.values import Floats, significant
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import event_code
from purtree.core.grow.cart import CART
from purtree.core.grow.learning import grow_tree
from purtree.core.grow.options import Recipe, make_recipe
from purtree.core.prune.cost_complexity import cost_complexity
from purtree.core.prune.shrink import shrink
from purtree.core.prune.size import max_leaves as within_leaves
from purtree.core.tree.record import Tree

_DEPTH = 8  # A segment with more conditions is not read, and rests on few events.
_MEMBERS = 80  # Of the committee. A steady rate takes more trees than a steady label.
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


def _recipe(rows: Dataset, least: float, unit: float, options: Mapping[str, object]) -> Recipe:
    """Entropy, with a charge for each column's many splits, which rare events make dangerous."""
    usual = {
        "criterion": "gain",
        "split_penalty": unit,
        "max_depth": _DEPTH,
        "min_samples_split": 2 * unit,
        "min_samples_leaf": least * unit,
    }
    return make_recipe(CART, rows.schema.target, {**usual, **options})


def _root_loss(tree: Tree) -> float:
    counts = against_the_rest(tree.layout.weighted[:1], event_code(tree.schema, "auto"))
    return float(surprises(counts, counts / counts.sum()).sum())


def choose_rates(
    whole: Dataset,
    drafter: Drafter,
    taught: bool,
    seed: int,
    progress: Progress,
    *,
    validating: bool,
) -> tuple[str, Tree]:
    """The way and the tree that do best. Without `validating`, no split can be vouched for."""
    ways = ["cautious", "taught"] if taught else ["cautious"]
    two_sided = _two_sided(whole, drafter.options)
    contest = Contest(two_sided, drafter, ways, seed, progress, validating=validating)
    data, rng, unit = contest.data, contest.rng, drafter.unit
    event_and_rest = partial(against_the_rest, code=event_code(data.schema, "auto"))
    committee: list[Member] = []
    if taught:
        rate = float(np.average(data.y == event_code(data.schema, "auto"), weights=data.weights))
        least = min(3 / max(min(rate, 1 - rate), 1e-9), drafter.size / 20)
        members = convene(_recipe(data, least, unit, drafter.options), contest.folds, rng, _MEMBERS)
        committee = [evolve(member, tree=shrink()(member.tree)) for member in members]

    def draft(way: str, some: Dataset, held_out: int | None) -> Tree:
        size = float(some.weights.sum()) / unit
        options = drafter.options_for(some)
        if way == "taught":
            recipe = _recipe(some, size / 200, unit, {"split_penalty": 0, **options})
            tree = imitate_rates(recipe, some, teachers(committee, held_out), rng)
        else:
            tree = grow_tree(_recipe(some, max(math.isqrt(int(size)), 1), unit, options), some)
        if drafter.budget is not None:
            tree = within_leaves(drafter.budget, cost="entropy")(tree)
        return settle(tree, some) if way == "taught" else tree

    def judge(way: str, alphas: Floats, train: Dataset, test: Dataset, fold: int) -> Losses:
        path = ladder(draft(way, train, fold), "entropy")
        saved, as_root = log_losses_saved(path, test, alphas, event_and_rest)
        return Losses(as_root - saved, saved, as_root, float(test.weights.sum()))

    def trial(way: str) -> _Trial:
        tree = draft(way, data, None)
        contest.advance()
        alphas = _PRICES * unit / tree.site().weight
        strength, price, score, earned = _USUAL_STRENGTH, _USUAL_PRICE, 0.0, 0.0
        if validated := contest.validate(partial(judge, way, alphas)):
            held = validated.total
            losses = held.as_root - held.saved
            steps = np.abs(np.indices(losses.shape).T - [strength, price]).sum(axis=-1).T
            scores = losses / (_root_loss(tree) * contest.tried / contest.folds.count or 1)
            scores += _READING * ladder(tree, "entropy").leaves(alphas)
            doubts = _WAY_DOUBTS[way] + _STEP_DOUBT * steps
            score, strength, price = contest.best_setting(scores, doubts)
            earned = contest.evidence(held.saved[strength, price], tree)
        pruned = cost_complexity(significant(alphas[price], 3), cost="entropy")(tree)
        pruned = vouched_for(pruned, earned, "entropy")
        shrunk = shrink(STRENGTHS.item(strength))(settle(pruned, whole))
        return _Trial(score, way, shrunk)

    best = min(map(trial, ways), key=lambda own: own.score)
    return best.way, best.tree
