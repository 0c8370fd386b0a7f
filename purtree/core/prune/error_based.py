"""Error-based pruning with subtree raising, as in C4.5 (Quinlan, 1993)."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from purtree.base.checks import checked_confidence
from purtree.base.errors import DataError, OptionError
from purtree.core.constraints.kinds import constraints_of
from purtree.core.data.dataset import Dataset
from purtree.core.metrics import upper_errors
from purtree.core.prune.pruner import Pruner
from purtree.core.prune.raising import MARGIN, prune_and_raise
from purtree.core.prune.site import Site
from purtree.core.prune.sweeps import Sweep
from purtree.core.prune.verdict import Verdict
from purtree.core.tree.losses import in_engine, sized
from purtree.core.tree.missing import with_missing
from purtree.core.tree.record import Tree, require_tree
from purtree.core.tree.stats import counts_of, missing_of
from purtree.core.tree.subset import Subset, all_rows
from purtree.formats.tables.conform import conform


def _is_allowed(raised: Tree, tree: Tree) -> bool:
    """Raising moves rows. It can fill branches that had none, and change the order of rates."""
    lawful = all(constraint.survives_raising(raised) for constraint in constraints_of(tree))
    return lawful and raised.n_leaves <= tree.n_leaves


@frozen
class ErrorBased(Pruner):
    confidence: float
    raise_with: object
    method = "error_based"

    def sweep(self, tree: Tree) -> Sweep:
        def estimate(site: Site) -> float:
            return upper_errors(site.weight, site.errors, self.confidence)

        return Sweep(estimate, upward=True, margin=MARGIN)

    def prune(self, tree: Tree, *, explain: bool) -> tuple[Tree, Sequence[Verdict]]:
        require_tree(tree, "Error-based pruning", classification=True)
        if self.raise_with is not None:
            rows = self._rows(tree)
            root, verdicts = prune_and_raise(tree, rows, self.confidence, explain=explain)
            raised = sized(tree.changed(root, self.step()), rows.data)
            if _is_allowed(raised, tree):
                is_noted = raised is not tree and any(
                    missing_of(n.stats) for n in tree.layout.nodes
                )
                return with_missing(raised, rows.data) if is_noted else raised, verdicts
        return Pruner.prune(self, tree, explain=explain)

    def _rows(self, tree: Tree) -> Subset:
        data: Dataset = conform(self.raise_with, tree.schema, tree.tested, "raise_with")
        subset = all_rows(tree, data)
        if data.classes != tree.classes or not np.allclose(
            counts_of(subset.stats()), counts_of(tree.root.stats)
        ):
            raise DataError(
                "raise_with must be the rows that the tree was grown on, but its class counts are "
                f"{subset.stats()} and the tree's {tree.root.stats}."
            )
        return subset


def error_based(confidence: float = 0.25, *, raise_with: object = None) -> Pruner:
    """Bottom-up, make a leaf wherever the upper confidence bound on its errors is no worse.

    A lower `confidence` prunes more; see `metrics.upper_errors`. Given the training rows as
    `raise_with`, a split may also be replaced by its heaviest child. `c45`, `collapse` and this
    pruner together give the tree of Weka's J48.

    >>> import purtree as pt
    >>> pt.prune.error_based()(pt.from_counts([(6, 0), (9, 0), (0, 1)])).n_leaves
    1
    """
    if in_engine(raise_with) is not None:
        raise OptionError("Subtree raising needs the rows in memory. Leave out raise_with.")
    return ErrorBased(checked_confidence(confidence), raise_with)
