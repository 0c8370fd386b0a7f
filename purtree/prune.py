"""Pruners: pure functions from tree to tree, which compose and can give their reasons."""

from purtree.core.prune.collapse import collapse
from purtree.core.prune.cost_complexity import Stage, cost_complexity, cost_complexity_path
from purtree.core.prune.error_based import error_based
from purtree.core.prune.minimum_error import minimum_error
from purtree.core.prune.own import bottom_up, top_down
from purtree.core.prune.pessimistic import pessimistic
from purtree.core.prune.pruner import Pruner, chain
from purtree.core.prune.reduced_error import reduced_error
from purtree.core.prune.shrink import shrink
from purtree.core.prune.site import Site
from purtree.core.prune.size import max_depth, max_leaves
from purtree.core.prune.verdict import Verdict
from purtree.core.prune.with_rows import with_rows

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
