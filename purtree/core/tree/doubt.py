"""What is left of a tree's rates if each split had the luck that a search usually finds.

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


def doubted_shares(tree: Tree) -> Floats:
    """For each node, the rate of each class against the rest."""
    layout = tree.layout
    shares = (layout.observed / np.maximum(layout.rows, 1e-300)[:, None])[layout.evidence]
    sizes = layout.rows / layout.units
    among_columns = 2 * math.log(max(len(tree.schema.features), 1))
    doubted = shares.copy()
    for index, (node, below) in enumerate(zip(layout.nodes, layout.children, strict=True)):
        if isinstance(node, Split):
            steps = shares[below] - shares[index]
            noise = shares[index] * (1 - shares[index])
            luck = among_columns + _luck(tree.tested[node.feature], len(below), sizes.item(index))
            spread = sizes[below] @ steps**2
            kept = np.maximum(spread - luck * noise, 0) / np.where(spread > 0, spread, 1)
            doubted[below] = np.clip(doubted[index] + kept * steps, 0, 1)
    return np.asarray(shares + _DOUBT * (doubted - shares))
