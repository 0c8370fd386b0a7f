"""Error against tree size, and choosing alpha from it."""

import math

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike

from purtree.apps.judge.dealing import Folds, Progress, deal_folds
from purtree.apps.judge.resampling import Learner, learned
from purtree.apps.sources import labelled
from purtree.base.choices import TextStyle
from purtree.base.display import Results, Row, Say, Tabled, shown_fields
from purtree.base.errors import OptionError
from purtree.base.tables import Table
from purtree.base.values import TOLERANCE, Floats
from purtree.core.data.dataset import Dataset
from purtree.core.prune.cost_complexity import (
    NodeCost,
    cost_complexity,
    lifetimes,
    node_costs,
    weakest_links,
)
from purtree.core.tree.counting import node_losses
from purtree.core.tree.record import Tree, require_tree


@frozen(eq=False)
class Ladder:
    """A tree's weakest-link path, as the span of alpha in which each node is a leaf."""

    tree: Tree
    alphas: Floats
    since: Floats
    until: Floats

    def total(self, amounts: ArrayLike, alphas: Floats) -> Floats:
        """At each of some rising alphas, the sum of the nodes' amounts over the leaves."""
        alive = self.since < self.until
        starts, ends = (np.searchsorted(alphas, edge[alive]) for edge in (self.since, self.until))
        size, values = len(alphas) + 1, np.asarray(amounts, dtype=np.float64)[alive]
        steps = np.bincount(starts, values, size) - np.bincount(ends, values, size)
        return np.asarray(np.maximum(steps.cumsum()[:-1], 0.0))

    def leaves(self, alphas: Floats) -> Floats:
        return self.total(self.tree.layout.weights > 0, alphas)

    def typical(self) -> Floats:
        """An alpha inside each stage: the geometric mean of its ends."""
        roots = np.sqrt(self.alphas)
        return np.append(roots[:-1] * roots[1:], 1e300)


def ladder(tree: Tree, cost: NodeCost) -> Ladder:
    stages = weakest_links(tree, node_costs(tree, cost))
    return Ladder(tree, np.array([alpha for alpha, _ in stages]), *lifetimes(tree, stages))


@frozen
class Point(Row):
    """One tree of the weakest-link path, and its mean cost on training and on held-out rows.

    The mean cost is the error rate, or the cost a row, or the mean squared error.
    """

    alpha: float
    n_leaves: int
    training: float
    held_out: float
    standard_error: float | None = None


def _points(path: Ladder, held_out: Floats) -> list[Point]:
    layout = path.tree.layout
    training = path.total(layout.errors, path.alphas) / layout.weights[0]
    leaves = path.leaves(path.alphas).astype(int)
    return list(
        map(Point, path.alphas.tolist(), leaves.tolist(), training.tolist(), held_out.tolist())
    )


def error_curve(tree: Tree, test: object, *, cost: NodeCost = None) -> Results[Point]:
    """Training and test error for each tree on the weakest-link path, largest first.

    This is for looking. To pick a tree, prefer `choose_alpha`, which leaves the test rows unused.

    >>> import purtree as pt
    >>> tree = pt.cart(pt.examples.cheat_train())
    >>> curve = pt.evaluation.error_curve(tree, pt.examples.cheat_test())
    >>> [(point.n_leaves, round(point.training, 2), round(point.held_out, 2)) for point in curve]
    [(4, 0.0, 0.17), (1, 0.3, 0.17)]
    """
    if require_tree(tree, "error_curve").actions:
        raise OptionError("A policy gives actions, and so has no errors to draw. See cutoffs.")
    path = ladder(tree, cost)
    losses, weight = node_losses(
        tree, labelled(test, tree.schema, tree.tested, "The test set", tree)
    )
    return Results(_points(path, path.total(losses, path.alphas) / (weight or 1)), Point)


@frozen
class AlphaChoice(Tabled):
    """The chosen alpha, the tree of all rows pruned with it, and the cross-validated curve."""

    alpha: float
    tree: Tree
    curve: Results[Point]

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        return self.curve.table(say)

    def as_json(self) -> object:
        return shown_fields(self) | {"tree": repr(self.tree)}


def choose_alpha(
    learn: Learner,
    data: Dataset,
    folds: Folds = 10,
    seed: int = 0,
    *,
    one_se: bool = False,
    cost: NodeCost = None,
    progress: Progress = None,
) -> AlphaChoice:
    """Cost-complexity pruning with the alpha that does best in cross-validation.

    `learn` grows an unpruned tree. With `one_se`, the choice is the smallest tree within one
    standard error of the best, that error being measured among the folds.

    >>> import purtree as pt
    >>> pt.evaluation.choose_alpha(pt.id3, pt.examples.loan(), folds=5).tree.n_leaves
    3
    """
    dealt = deal_folds(data, folds, seed)
    path = ladder(learned(learn, data, Tree), cost)
    probes, totals, weights = path.typical(), [], []
    for train, test in dealt.pairs(progress):
        tree = learned(learn, train, Tree)
        losses, weight = node_losses(tree, labelled(test, tree.schema, tree.tested, "A fold"))
        totals.append(ladder(tree, cost).total(losses, probes))
        weights.append(weight or 1.0)
    means = np.sum(totals, axis=0) / sum(weights)
    errors = np.std(np.array(totals) / np.array(weights)[:, None], axis=0, ddof=1) / math.sqrt(
        len(totals)
    )
    best = int(np.flatnonzero(means <= means.min() * (1 + TOLERANCE) + 1e-15 * means.max())[-1])
    if one_se:
        best = int(np.flatnonzero(means <= means[best] + errors[best])[-1])
    curve = [
        evolve(p, standard_error=e)
        for p, e in zip(_points(path, means), errors.tolist(), strict=True)
    ]
    alpha = curve[best].alpha
    return AlphaChoice(alpha, cost_complexity(alpha, cost=cost)(path.tree), Results(curve, Point))
