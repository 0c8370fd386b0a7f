"""Pessimistic error pruning (Quinlan, 1987)."""

import math

from attrs import frozen

from purtree.base import checks
from purtree.core.prune.pruner import Pruner
from purtree.core.prune.sweeps import Sweep
from purtree.core.tree.record import Tree, require_tree
from purtree.core.tree.site import Site

_HALF = 0.5  # The continuity correction.


def _standard_error(site: Site, errors: float) -> float:
    return math.sqrt(max(errors * (1 - errors / site.weight), 0)) if site.weight else 0.0


@frozen
class Pessimistic(Pruner):
    penalty: float = _HALF
    method = "pessimistic"

    def sweep(self, tree: Tree) -> Sweep:
        require_tree(tree, "Pessimistic error pruning", classification=True)
        return Sweep(lambda site: site.errors + self.penalty, upward=False, margin=_standard_error)


def pessimistic(penalty: float = _HALF) -> Pruner:
    """Top-down, charge half an error a leaf, and prune what is within one standard error.

    A subtree of N rows with E = errors + leaves/2 becomes a leaf if that leaf's errors + 1/2 are at
    most E + √(E·(1 - E/N)). Only training counts are used. `penalty` replaces the half.

    >>> import purtree as pt
    >>> [root] = pt.prune.pessimistic().verdicts(pt.from_counts([(6, 3), [(3, 2), (0, 2)]]))
    >>> root.as_leaf, root.as_subtree, round(root.margin, 4), root.action
    (7.5, 6.5, 1.9645, 'pruned')
    """
    return Pessimistic(checks.number("penalty", penalty, 0))
