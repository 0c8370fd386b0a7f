"""Reduced error pruning (Quinlan, 1987)."""

from typing import Any

from attrs import frozen

from purtree import _checks
from purtree.errors import DataError, OptionError
from purtree.prune._pruner import Ledger, Pruner
from purtree.prune._sweeps import Swept
from purtree.sql.remote import in_place
from purtree.tree.flow import node_losses
from purtree.tree.record import Tree


@frozen
class ReducedError(Swept):
    valid: Any
    prune_ties: bool
    method, upward = "reduced_error", True

    def _prune(self, tree: Tree, ledger: Ledger) -> Tree:
        losses = node_losses(tree, in_place(self.valid), "The validation set")[0].tolist()
        return self._run(
            tree,
            ledger,
            lambda site: losses[site._index],
            prune_ties=self.prune_ties,
            empty_too=True,
        )


def reduced_error(valid: Any, *, prune_ties: bool = True) -> Pruner:
    """Bottom-up, make a leaf wherever that makes no more errors on the validation rows.

    The result is the smallest subtree with the least validation error: cost under a cost matrix,
    squared error for regression. Labels stay those of training. `valid` is a dataset or a source.

    >>> import purtree as pt
    >>> tree = pt.id3(pt.examples.watermelon_train(), prefer=["脐部"])
    >>> pt.prune.reduced_error(pt.examples.watermelon_valid())(tree).n_leaves
    3
    """
    if valid is None or isinstance(valid, Tree):
        raise OptionError("reduced_error takes the validation rows: reduced_error(valid)(tree).")
    if hasattr(in_place(valid), "__len__") and not len(valid):
        raise DataError("The validation set has no rows.")
    return ReducedError(valid, _checks.one_of("prune_ties", prune_ties, (True, False)))
