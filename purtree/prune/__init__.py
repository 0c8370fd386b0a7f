"""Pruners: pure functions from tree to tree, which compose and can give their reasons."""

from purtree.prune._collapse import collapse
from purtree.prune._cost_complexity import Stage, cost_complexity, cost_complexity_path
from purtree.prune._error_based import error_based
from purtree.prune._minimum_error import minimum_error
from purtree.prune._own import bottom_up, top_down
from purtree.prune._pessimistic import pessimistic
from purtree.prune._pruner import Pruner, chain
from purtree.prune._reduced_error import reduced_error
from purtree.prune._shrink import shrink
from purtree.prune._site import Site
from purtree.prune._size import max_depth, max_leaves
from purtree.prune._verdict import Verdict
from purtree.prune._with_rows import with_rows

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
