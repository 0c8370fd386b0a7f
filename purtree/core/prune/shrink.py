"""Hierarchical shrinkage (Agarwal, Tan, Ronen, Singh and Yu, 2022)."""

from collections.abc import Sequence

from attrs import evolve, frozen

from purtree.base import checks
from purtree.core.constraints.kinds import require_kept
from purtree.core.prune.pruner import Pruner
from purtree.core.prune.sweeps import Verdict
from purtree.core.tree.record import Tree


@frozen
class Shrink(Pruner):
    strength: float
    method = "shrink"

    def prune(self, tree: Tree, *, explain: bool) -> tuple[Tree, Sequence[Verdict]]:
        if tree.shrinkage == self.strength:
            return tree, ()
        shrunk = evolve(tree, shrinkage=self.strength, history=(*tree.history, self.step()))
        return require_kept(shrunk, "Shrinking"), ()


def shrink(strength: float = 20) -> Pruner:
    """Pull each node's rates, or its mean, toward its ancestors': the more, the fewer its rows.

    The step from a node of N rows to its child is multiplied by N / (N + strength). The counts stay
    as they are, and the strength replaces any earlier one, so `shrink(0)` undoes it.

    >>> import purtree as pt
    >>> tree = pt.from_counts({"x": {"a": (18, 0), "b": (0, 2)}})
    >>> pt.predict_proba(pt.prune.shrink(20)(tree), {"x": "b"}).round(2).tolist()
    [[0.45, 0.55]]
    """
    return Shrink(checks.number("strength", strength, 0))
