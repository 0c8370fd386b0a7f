"""Choosing among ways of growing by cross-validation, for labels and for rates alike.

Evidence is a log likelihood ratio, in nats: how much likelier the held-out rows are under a tree
than under one leaf. It limits the leaves, so that noise is not split.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from itertools import count, islice
from operator import add
from typing import NamedTuple

import numpy as np
from attrs import evolve

from purtree.apps.auto.born_again import without_twins
from purtree.apps.auto.drafts import Drafter
from purtree.apps.judge.curves import Ladder
from purtree.apps.judge.dealing import Dealt, Progress, count_units, deal_folds
from purtree.apps.judge.ranking import surprises
from purtree.base.values import Floats
from purtree.core.data.dataset import Dataset
from purtree.core.grow.cart import CART
from purtree.core.grow.options import make_recipe
from purtree.core.prune.cost_complexity import NodeCost
from purtree.core.prune.size import max_leaves as within_leaves
from purtree.core.tree.counting import count_nodes
from purtree.core.tree.record import Tree

STRENGTHS = np.array([2, 8, 25, 60, 150])  # Of shrinking a rate.
_TO_SPLIT = 3  # The rows must be 20 times as likely. Each further leaf must earn one more nat.
FOLDS = 5
_MANY_ROWS = 50_000  # Above this, one held-out fold is evidence enough.
_HEATS = 2  # The folds after which a way that is behind its rival is given up.


class Losses(NamedTuple):
    """How drafts did on held-out rows, with a row for each strength and a column for each price."""

    losses: Floats
    saved: Floats  # The log loss that they saved.
    as_root: float
    weight: float


class Validated(NamedTuple):
    total: Losses
    running: Sequence[float]  # The least loss so far, after each fold.


class Setting(NamedTuple):
    """The lowest score, and the positions of the strength and the price that gave it."""

    score: float
    strength: int
    price: int


def fold_count(data: Dataset) -> int:
    return min(FOLDS, count_units(data))


class Contest:
    """The folds on which every way is tried. Without `validating`, no fold is."""

    def __init__(
        self,
        data: Dataset,
        drafter: Drafter,
        ways: Sequence[str],
        seed: int,
        progress: Progress,
        *,
        validating: bool = True,
    ) -> None:
        self.recipe = make_recipe(CART, data.schema.target, drafter.options)
        self.data = without_twins(data, self.recipe.prefer) if "taught" in ways else data
        self.rng = np.random.default_rng(seed)
        most = fold_count(data) if len(data) <= _MANY_ROWS else 1
        self.tried = most if validating else 0
        self._seed = seed
        self._drafter = drafter
        self._progress = progress
        self._done = count(1)
        self._steps = len(ways) * (self.tried + 1)

    @cached_property
    def folds(self) -> Dealt:
        return deal_folds(self.data, fold_count(self.data), self._seed)

    def advance(self, drafts: int = 1) -> None:
        if self._progress:
            for step in islice(self._done, drafts):
                self._progress(step, self._steps)

    def validate(
        self, judge: Callable[[Dataset, Dataset, int], Losses], rival: Sequence[float] = ()
    ) -> Validated | None:
        """The sums over the folds, or None if none is tried or they fall behind a rival's."""
        if not self.tried:
            return None
        parts: list[Losses] = []
        running: list[float] = []
        for fold, (train, test) in enumerate(islice(self.folds.pairs(), self.tried)):
            parts.append(judge(train, test, fold))
            self.advance()
            total = Losses._make(reduce(add, own) for own in zip(*parts, strict=True))
            running.append(float(total.losses.min()))
            if rival and len(running) >= _HEATS and running[-1] > rival[fold]:
                self.advance(self.tried - fold)
                return None
        return Validated(total, running)

    def best_setting(self, scores: Floats, doubts: Floats) -> Setting:
        """A doubt, over the root of the rows, is what a setting must gain to be believed."""
        doubted = scores + doubts / math.sqrt(self._drafter.size)
        return Setting(float(doubted.min()), *divmod(int(doubted.argmin()), scores.shape[1]))

    def evidence(self, saved: float, tree: Tree) -> float:
        """What the folds that were tried saved, as it would be on all the independent rows."""
        return saved / self._drafter.row_weight(tree) * self.folds.count / self.tried


def log_losses_saved(
    path: Ladder, test: Dataset, alphas: Floats, view: Callable[[Floats], Floats] = np.asarray
) -> tuple[Floats, float]:
    """The held-out log loss that a tree saves, by strength and alpha, and that of its root.

    `view` may merge classes. Pruning changes no other node's rate.
    """
    tree = path.tree
    counts = view(count_nodes(tree, test)[1] * (tree.class_weight or 1))
    shares = (evolve(tree.layout, shrinkage=strength).weighted_shares for strength in STRENGTHS)
    losses = [surprises(counts, view(own)) for own in shares]
    as_root = losses[0].item(0)
    return as_root - np.array([path.total(own, alphas) for own in losses]), as_root


def regression_evidence(as_root: float, as_tree: float, rows: float) -> float:
    """From two sums of squared errors, taking the errors to be normal."""
    return rows / 2 * math.log(as_root / as_tree) if as_root and as_tree else math.inf


def vouched_for(tree: Tree, evidence: float, cost: NodeCost) -> Tree:
    """The tree, with no more leaves than it has earned."""
    most = 2 + evidence - _TO_SPLIT if evidence >= _TO_SPLIT else 1
    return within_leaves(int(most), cost=cost)(tree) if tree.n_leaves > most else tree
