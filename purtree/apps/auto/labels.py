"""Choosing a tree for classes or numbers, by held-out error."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from attrs import evolve

from purtree.apps.auto.born_again import Member, convene, teachers
from purtree.apps.auto.contest import (
    Contest,
    Losses,
    Validated,
    log_losses_saved,
    regression_evidence,
    vouched_for,
)
from purtree.apps.auto.drafts import Draft, Drafter, price_unit
from purtree.apps.judge.curves import ladder
from purtree.apps.judge.dealing import Progress
from purtree.base.values import Floats
from purtree.core.data.dataset import Dataset
from purtree.core.grow.learning import stump
from purtree.core.prune.shrink import shrink
from purtree.core.tree.counting import node_losses, shrunk_losses
from purtree.core.tree.record import Tree

_MEMBERS, _UNSTEADY_ROWS = 20, 500  # Of a committee. On so few rows it needs twice as many.
# Alphas for cost-complexity pruning, as shares of a mistake's cost or of the target's variance.
_PRICES = np.array([0, 1, 2, 4, 8, 12, 20, 30, 50, 80, 130, 200, 400]) / 10_000
_MEAN_STRENGTHS = (0, 3, 10, 30)  # Of shrinking a regression, which must gain a hundredth.
_STEP_DOUBT = 0.045  # For each step from a way's usual price.

_MANY_ROWS = 10_000  # Above this, most of the work would go into small nodes that are pruned again.
_FIRST_LIMIT, _FINER = 1 / 500, 3  # The share of the rows that a split needs, and each step down.
_NEGLIGIBLE = 0.0005  # Of held-out error.


class _Way(NamedTuple):
    """`reading` is what a leaf must save in held-out error to be worth reading."""

    prices: Floats
    usual_price: int  # As a position.
    doubt: float
    reading: float = 0.0002


class _Trial(NamedTuple):
    """A way's draft, with the pruning and shrinking that gave its lowest score."""

    score: float
    way: str
    draft: Draft
    price: float
    strength: float
    evidence: float
    running: Sequence[float]


_WAYS = {
    "taught": _Way(_PRICES, 5, 0),
    "cautious": _Way(_PRICES, 1, 0.11),
    "plain": _Way(_PRICES, 4, 0.22),
}
# Any split of a number gains a little, so its leaves must do more.
_WAYS_FOR_MEANS = {"plain": _Way(_PRICES[4:], 2, 0, reading=0.0007)}


def choose_labels(
    rows: Dataset, drafter: Drafter, taught: bool, seed: int, progress: Progress
) -> tuple[str, Tree]:
    """The way and the tree that do best."""
    settings = _WAYS if rows.classes else _WAYS_FOR_MEANS
    ways = [way for way in settings if taught or way != "taught"]
    contest = Contest(rows, drafter, ways, seed, progress)
    data, rng = contest.data, contest.rng
    if data.classes and drafter.size > _MANY_ROWS:
        drafter = _sparing(drafter, *next(contest.folds.pairs()))
    committee: list[Member] = []
    if taught:
        members = 2 * _MEMBERS if len(data) <= _UNSTEADY_ROWS else _MEMBERS
        committee = convene(evolve(contest.recipe, max_depth=None), contest.folds, rng, members)
    unit = price_unit(stump(contest.recipe, data))
    strengths = (0,) if data.classes else _MEAN_STRENGTHS

    def draft(way: str, some: Dataset, held_out: int | None) -> Draft:
        if way == "taught":
            return drafter.taught(some, teachers(committee, held_out), rng)
        if not some.classes:
            return drafter.of_means(some, settings[way].prices.item(0))
        return drafter.cautious(some) if way == "cautious" else drafter.plain(some)

    def judge(way: str, train: Dataset, test: Dataset, fold: int) -> Losses:
        part = draft(way, train, fold)
        path, alphas = ladder(part.tree, part.cost), settings[way].prices * unit
        by_node, weight = shrunk_losses(part.tree, test, strengths)
        losses = np.array([path.total(own, alphas) for own in by_node])
        saved = log_losses_saved(path, test, alphas)[0] if data.classes else np.zeros(1)
        return Losses(losses, saved, by_node[0].item(0), weight)

    def trial(way: str, validated: Validated) -> _Trial:
        held, whole = validated.total, draft(way, data, None)
        contest.advance()
        errors = held.losses / (held.weight * price_unit(whole.tree) or 1)
        errors[1:] *= 1.01
        prices, usual_price, doubt, reading = settings[way]
        leaves = ladder(whole.tree, whole.cost).leaves(prices * unit)
        scores = errors + (reading + _price_of_noise(whole, errors, drafter.size)) * leaves
        steps = np.abs(np.arange(len(prices)) - usual_price)
        setting = contest.best_setting(scores, doubt + _STEP_DOUBT * steps)
        if data.classes:
            evidence = contest.evidence(held.saved.max(), whole.tree)
        else:
            evidence = regression_evidence(held.as_root, held.losses.min(), drafter.size)
        chosen = float(prices[setting.price]), strengths[setting.strength]
        return _Trial(setting.score, way, whole, *chosen, evidence, validated.running)

    trials: list[_Trial] = []
    for way in ways:
        rival = trials[0].running if taught and trials else ()
        if validated := contest.validate(partial(judge, way), rival):
            trials.append(trial(way, validated))
    best = min(trials, key=lambda own: own.score)
    evidence = max(own.evidence for own in trials)
    tree = vouched_for(
        best.draft.finish(best.price), evidence, "error" if data.classes else "variance"
    )
    return best.way, shrink(best.strength)(tree)


def _sparing(drafter: Drafter, train: Dataset, test: Dataset) -> Drafter:
    """A drafter that leaves small nodes whole, as far as one fold shows that to cost nothing.

    The limit is lowered for as long as that gains something.
    """

    @cache
    def score(limit: int) -> float:
        tree = evolve(drafter, least_to_split=limit).plain(train).tree
        path, alphas = ladder(tree, "error"), _PRICES * price_unit(tree)
        by_node, weight = node_losses(tree, test)
        errors = path.total(by_node, alphas) / (weight * price_unit(tree) or 1)
        return float((errors + _WAYS["plain"].reading * path.leaves(alphas)).min())

    limit = int(drafter.size * _FIRST_LIMIT)
    while limit // _FINER > drafter.least_to_split:
        if score(limit) < score(limit // _FINER) + _NEGLIGIBLE:
            return evolve(drafter, least_to_split=limit)
        limit //= _FINER
    return drafter


def _price_of_noise(draft: Draft, errors: Floats, n_rows: float) -> Floats:
    """A tree that barely beats its root may be noise, so its leaves cost up to half a row more."""
    layout = draft.tree.layout
    at_root = layout.errors[0] / layout.weights[0] / (price_unit(draft.tree) or 1)
    return np.asarray(np.minimum(errors / (at_root or 1), 1) ** 8 / 2 / n_rows)
