"""A tree's constraints as growing consults them."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from purtree.base.values import Bools, Floats
from purtree.core.constraints.base import Band, Constraint, Splits, without_weights
from purtree.core.constraints.kinds import constraints_of
from purtree.core.constraints.monotone import divided_band
from purtree.core.tree.record import Tree
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Stats, as_matrix


@frozen(eq=False)
class Limits:
    """The constraints that forbid splits, in a tree that has at least its root."""

    tree: Tree
    constraints: Sequence[Constraint]

    def splits(self, column: int, band: Band, branches: Floats, ranked: Bools) -> Splits:
        schema = self.tree.schema
        name = schema.features[column].name
        all_rows = self.tree.root.weight / self.tree.row_weight
        return Splits(name, branches, ranked, band, schema, self.tree.class_weight, all_rows)

    def allowed(self, column: int, band: Band, branches: Floats, ranked: Bools) -> Bools:
        splits = self.splits(column, band, branches, ranked)
        return np.asarray(np.all([each.allows(splits) for each in self.constraints], axis=0))

    def bands(self, band: Band, test: Test, branches: Sequence[Stats]) -> list[Band]:
        """The band of each branch of a split, whose counts have any class weights."""
        if way := dict(self.tree.constraints.monotone).get(test.feature):
            counts = without_weights(as_matrix(branches), self.tree.class_weight)
            return divided_band(band, test, counts, self.tree.schema, way)
        return [band] * len(branches)


def limits_of(tree: Tree) -> Limits | None:
    forbidding = [each for each in constraints_of(tree) if each.forbids_splits]
    return Limits(tree, forbidding) if forbidding else None
