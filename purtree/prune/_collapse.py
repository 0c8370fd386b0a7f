"""Removing the splits that correct no training error."""

from attrs import frozen

from purtree.prune._pruner import Ledger, Pruner
from purtree.prune._sweeps import Swept
from purtree.tree.record import Tree

_MARGIN = 1e-3  # C4.5's allowance for fractional rows.


@frozen
class Collapse(Swept):
    method, upward = "collapse", False

    def _prune(self, tree: Tree, ledger: Ledger) -> Tree:
        return self._run(tree, ledger, lambda site: site.errors, _MARGIN if tree.classes else 0)


def collapse() -> Pruner:
    """Top-down, make a leaf of each subtree that makes no fewer training errors than one.

    >>> import purtree as pt
    >>> pt.prune.collapse()(pt.from_counts([(3, 0), (2, 1)])).n_leaves
    1
    """
    return Collapse()
