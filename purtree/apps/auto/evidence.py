"""How many leaves the held-out rows can vouch for, so that noise is not split.

Evidence is a log likelihood ratio, in nats: how much likelier those rows are under a tree than
under one leaf.
"""

import math
from collections.abc import Callable

import numpy as np
from attrs import evolve

from purtree.apps.judge.curves import Ladder
from purtree.apps.judge.ranking import surprises
from purtree.base.values import Floats
from purtree.core.data.dataset import Dataset
from purtree.core.prune.cost_complexity import NodeCost
from purtree.core.prune.size import max_leaves as within_leaves
from purtree.core.tree.counting import count_nodes
from purtree.core.tree.record import Tree

STRENGTHS = np.array([2, 8, 25, 60, 150])  # Of shrinking a rate.
_TO_SPLIT = 3  # The rows must be 20 times as likely. Each further leaf must earn one more nat.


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
