"""Pruners: pure functions from tree to tree, which compose and can give their reasons."""

from collections.abc import Sized

from purtree.base import checks
from purtree.base.checks import checked_confidence
from purtree.base.errors import DataError, OptionError
from purtree.core.prune.collapse import collapse
from purtree.core.prune.cost_complexity import Stage, cost_complexity, cost_complexity_path
from purtree.core.prune.error_based import ErrorBased
from purtree.core.prune.minimum_error import minimum_error
from purtree.core.prune.own import bottom_up, top_down, with_rows
from purtree.core.prune.pessimistic import pessimistic
from purtree.core.prune.pruner import Pruner, chain
from purtree.core.prune.reduced_error import ReducedError
from purtree.core.prune.shrink import shrink
from purtree.core.prune.size import max_depth, max_leaves
from purtree.core.prune.sweeps import Verdict
from purtree.core.tree.record import Tree
from purtree.core.tree.site import Site
from purtree.opening import source_of

__all__ = [
    "Pruner",
    "Site",
    "Stage",
    "Verdict",
    "bottom_up",
    "chain",
    "collapse",
    "cost_complexity",
    "cost_complexity_path",
    "error_based",
    "max_depth",
    "max_leaves",
    "minimum_error",
    "pessimistic",
    "reduced_error",
    "shrink",
    "top_down",
    "with_rows",
]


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
    if isinstance(valid, Sized) and not hasattr(valid, "sql_query") and not len(valid):
        raise DataError("The validation set has no rows.")
    return ReducedError(source_of(valid), checks.one_of("prune_ties", prune_ties, (True, False)))


def error_based(confidence: float = 0.25, *, raise_with: object = None) -> Pruner:
    """Bottom-up, make a leaf wherever the upper confidence bound on its errors is no worse.

    A lower `confidence` prunes more; see `metrics.upper_errors`. Given the training rows as
    `raise_with`, a split may also be replaced by its heaviest child. `c45`, `collapse` and this
    pruner together give the tree of Weka's J48.

    >>> import purtree as pt
    >>> pt.prune.error_based()(pt.from_counts([(6, 0), (9, 0), (0, 1)])).n_leaves
    1
    """
    source = None if raise_with is None else source_of(raise_with)
    return ErrorBased(checked_confidence(confidence), source)
