"""Reduced error pruning (Quinlan, 1987)."""

from collections.abc import Sized

from attrs import frozen

from purtree.base import checks
from purtree.base.errors import DataError, OptionError
from purtree.core.prune.pruner import Pruner
from purtree.core.prune.sweeps import Sweep
from purtree.core.tree.losses import in_engine, labelled, node_losses
from purtree.core.tree.record import Tree
from purtree.formats.tables.conform import unweighted


@frozen
class ReducedError(Pruner):
    valid: object
    prune_ties: bool
    method = "reduced_error"

    def sweep(self, tree: Tree) -> Sweep:
        rows = labelled(self.valid, unweighted(tree.schema), tree.tested, "The validation set")
        losses = node_losses(tree, rows, "The validation set")[0].tolist()
        return Sweep(
            lambda site: losses[site._index],
            upward=True,
            prune_ties=self.prune_ties,
            empty_too=True,
        )


def reduced_error(valid: object, *, prune_ties: bool = True) -> Pruner:
    """Bottom-up, make a leaf wherever that makes no more errors on the validation rows.

    The result is the smallest subtree with the least validation error: cost under a cost matrix,
    squared error for regression. Labels stay those of training. `valid` is a dataset or a source.

    Prefer this to the growers' `validation=`, which judges each split before its subtree is grown,
    and so misses a split that pays only further down.

    >>> import purtree as pt
    >>> tree = pt.id3(pt.examples.watermelon_train(), prefer=["脐部"])
    >>> pt.prune.reduced_error(pt.examples.watermelon_valid())(tree).n_leaves
    3
    """
    if valid is None or isinstance(valid, Tree):
        raise OptionError("reduced_error takes the validation rows: reduced_error(valid)(tree).")
    if in_engine(valid) is None and isinstance(valid, Sized) and not len(valid):
        raise DataError("The validation set has no rows.")
    return ReducedError(valid, checks.one_of("prune_ties", prune_ties, (True, False)))
