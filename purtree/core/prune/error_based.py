"""Error-based pruning with subtree raising, as in C4.5 (Quinlan, 1993)."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from purtree.base.errors import DataError
from purtree.core.constraints.kinds import constraints_of
from purtree.core.metrics import upper_errors
from purtree.core.prune.pruner import Pruner
from purtree.core.prune.raising import MARGIN, prune_and_raise
from purtree.core.prune.sweeps import Sweep, Verdict
from purtree.core.tree.counting import Source, in_memory, observed
from purtree.core.tree.record import Tree, require_tree
from purtree.core.tree.site import Site
from purtree.core.tree.stats import counts_of
from purtree.core.tree.subset import Subset


def _is_allowed(raised: Tree, tree: Tree) -> bool:
    """Raising moves rows. It can fill branches that had none, and change the order of rates."""
    lawful = all(constraint.survives_raising(raised) for constraint in constraints_of(tree))
    return lawful and raised.n_leaves <= tree.n_leaves


@frozen
class ErrorBased(Pruner):
    """Bottom-up, make a leaf wherever the upper confidence bound on its errors is no worse."""

    confidence: float
    raise_with: Source | None
    method = "error_based"

    def sweep(self, tree: Tree) -> Sweep:
        def estimate(site: Site) -> float:
            return upper_errors(site.weight, site.errors, self.confidence)

        return Sweep(estimate, upward=True, margin=MARGIN)

    def prune(self, tree: Tree, *, explain: bool) -> tuple[Tree, Sequence[Verdict]]:
        require_tree(tree, "Error-based pruning", classification=True)
        if self.raise_with is not None:
            rows = _training_rows(tree, self.raise_with)
            root, verdicts = prune_and_raise(tree, rows, self.confidence, explain=explain)
            raised = tree.changed(root, self.step())
            if raised is not tree:
                raised = observed(raised, rows.data, is_counted=True)
            if _is_allowed(raised, tree):
                return raised, verdicts
        return Pruner.prune(self, tree, explain=explain)


def _training_rows(tree: Tree, source: Source) -> Subset:
    data = in_memory(source, tree.schema, tree.tested, "raise_with")
    subset = Subset.of(data, tree.class_weight)
    counts = counts_of(subset.stats())
    if data.classes != tree.classes or not np.allclose(counts, tree.root.counts):
        raise DataError(
            "raise_with must be the rows that the tree was grown on, but its class counts are "
            f"{counts} and the tree's {tree.root.counts}."
        )
    return subset
