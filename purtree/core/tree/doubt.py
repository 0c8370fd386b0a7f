"""What is left of a tree's rates or means if each split had the luck that a search usually finds.

The best of many splits shows a difference even in noise. So each split keeps only the part of its
χ² that is beyond that, as in the estimator of James and Stein (1961).
"""

import math

import numpy as np

from purtree.base.values import Floats
from purtree.core.data.schema import Feature
from purtree.core.tree.nodes import Split
from purtree.core.tree.record import Tree

_DOUBT = 2 / 3  # Of that luck. A split that is real owes less to it than the best split of noise.


def _luck(feature: Feature, n_branches: int, rows: float) -> float:
    """About the χ² of a column's best split of noise."""
    if feature.kind == "categorical":
        freedom = min(len(feature.categories), rows) - 1
        return freedom if n_branches > 2 else max(2 / math.pi * freedom, 1)
    return (n_branches - 1) * (1 + 2 * math.log(math.log(max(rows, 3))))


def doubted_means(tree: Tree) -> Floats:
    """A row for each node: the rate of each class against the rest, or the mean of a number."""
    layout = tree.layout
    sizes = layout.independent_rows
    if tree.classes:
        means = layout.observed_shares
        variances, bounds = means * (1 - means), (0.0, 1.0)
    else:
        _, means, variances = np.hsplit(layout.observed[layout.evidence], 3)
        bounds = means.min(), means.max()
    parents = np.array(layout.parents[1:], dtype=np.intp)
    luck = np.full(len(sizes), 2 * math.log(max(len(tree.schema.features), 1)))  # Among columns.
    for index, node in enumerate(layout.nodes):
        if isinstance(node, Split):
            luck[index] += _luck(tree.tested[node.feature], len(node.children), sizes.item(index))
    steps = means[1:] - means[parents]
    spread = np.zeros_like(means)
    np.add.at(spread, parents, sizes[1:, None] * steps**2)
    kept = np.maximum(spread - luck[:, None] * variances, 0) / np.where(spread > 0, spread, 1)
    doubted = means.copy()
    for start, end in layout.levels:
        level = slice(start - 1, end - 1)
        above = parents[level]
        doubted[start:end] = np.clip(doubted[above] + kept[above] * steps[level], *bounds)
    return np.asarray(means + _DOUBT * (doubted - means))
