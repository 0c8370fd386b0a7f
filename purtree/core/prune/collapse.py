"""Removing the splits that correct no training error."""

from attrs import frozen

from purtree.core.prune.pruner import Pruner
from purtree.core.prune.sweeps import Sweep
from purtree.core.tree.record import Tree

_MARGIN = 1e-3  # C4.5's allowance for fractional rows.


@frozen
class Collapse(Pruner):
    method = "collapse"

    def sweep(self, tree: Tree) -> Sweep:
        prices, margin = tree.layout.cost_matrix, 0.0
        if prices.any():  # A share of the cheapest mistake, in the unit that errors have.
            margin = _MARGIN * float(prices[prices > 0].min()) / tree.layout.unit_cost
        return Sweep(lambda site: site.errors, upward=False, margin=margin)


def collapse() -> Pruner:
    """Top-down, make a leaf of each subtree that makes no fewer training errors than one.

    >>> import purtree as pt
    >>> pt.prune.collapse()(pt.from_counts([(3, 0), (2, 1)])).n_leaves
    1
    """
    return Collapse()
