"""Pruners that users make from a cost function of their own."""

from attrs import frozen

from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.core.prune.pruner import Pruner
from purtree.core.prune.sweeps import Cost, Margin, Sweep
from purtree.core.tree.record import Step, Tree


@frozen
class OwnPruner(Pruner):
    name: str
    own: Sweep

    def sweep(self, tree: Tree) -> Sweep:
        return self.own

    def step(self) -> Step:
        return Step(self.name)


def _own(upward: bool, cost: Cost, margin: Margin, prune_ties: bool, name: str) -> Pruner:
    if not callable(cost):
        raise OptionError(f"cost must be a function of a Site, not {cost!r}.")
    checked = margin if callable(margin) else checks.number("margin", margin)
    return OwnPruner(str(name), Sweep(cost, upward=upward, margin=checked, prune_ties=prune_ties))


def bottom_up(
    cost: Cost, *, margin: Margin = 0, prune_ties: bool = True, name: str = "bottom_up"
) -> Pruner:
    """A pruner that works up from the leaves, and so judges subtrees as already pruned.

    `cost(site)` is what a node would cost as a leaf. A subtree costs the sum over its leaves that
    have rows, and becomes a leaf if that costs at most `margin` more. The margin may be a function
    of the site and the subtree's cost.

    >>> import purtree as pt
    >>> one_error_a_leaf = pt.prune.bottom_up(lambda site: site.errors + 1)
    >>> one_error_a_leaf(pt.from_counts([(9, 0), [(3, 2), (0, 2)]])).n_leaves
    1
    """
    return _own(True, cost, margin, prune_ties, name)


def top_down(
    cost: Cost, *, margin: Margin = 0, prune_ties: bool = True, name: str = "top_down"
) -> Pruner:
    """As `bottom_up`, but working down from the root, and so judging subtrees whole."""
    return _own(False, cost, margin, prune_ties, name)
