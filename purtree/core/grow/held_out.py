"""Validation rows that follow the training rows down the tree, for pre-pruning."""

from collections.abc import Sequence

from attrs import evolve, frozen

from purtree.base.values import Floats
from purtree.core.tree.costs import labels_of, losses
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Stats, as_matrix
from purtree.core.tree.subset import Subset


@frozen(eq=False)
class HeldOut:
    rows: Subset
    cost_matrix: Floats

    def divide(self, test: Test) -> list["HeldOut"]:
        return [evolve(self, rows=rows) for rows in self.rows.divide(test, fractional=False)]

    def errors(self, node: Stats, test: Test, branches: Sequence[Stats]) -> tuple[float, float]:
        """Their errors if a node with these training statistics is a leaf, and if it is split."""
        trained = as_matrix([stats if stats.weight else node for stats in (node, *branches)])
        held = as_matrix([part.rows.stats() for part in (self, *self.divide(test))])
        lost = losses(held, labels_of(trained, self.cost_matrix), self.cost_matrix)
        return float(lost[0]), float(lost[1:].sum())
