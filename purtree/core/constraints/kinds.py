"""The list of constraints, and what growing, pruning and edits ask of them all at once."""

from collections.abc import Mapping, Sequence

import numpy as np
from attrs import asdict, frozen

from purtree.base.errors import warn
from purtree.base.values import Bools, Floats
from purtree.core.constraints.base import Band, Constraint, Splits, without_weights
from purtree.core.constraints.monotone import Monotone, divided_band
from purtree.core.constraints.round_to import RoundTo
from purtree.core.constraints.sizes import MinEvents, MinShare
from purtree.core.data.schema import Schema
from purtree.core.tree.constraints import Constraints
from purtree.core.tree.record import Tree
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Stats, as_matrix

KINDS: Mapping[str, type[Constraint]] = {
    kind.name: kind for kind in (Monotone, MinShare, MinEvents, RoundTo)
}


def checked_constraints(schema: Schema, given: Mapping[str, object]) -> Constraints:
    asked = {**asdict(Constraints()), **given}
    return Constraints(**{name: KINDS[name].checked(asked[name], schema).value for name in asked})


def constraints_of(tree: Tree) -> list[Constraint]:
    """Those that are in force."""
    return [
        kind(value) for name, kind in KINDS.items() if (value := getattr(tree.constraints, name))
    ]


def require_room(stump: Tree) -> None:
    for constraint in constraints_of(stump):
        constraint.require_room(stump)


def require_kept(tree: Tree, change: str) -> Tree:
    for constraint in constraints_of(tree):
        constraint.require_kept(tree, change)
    return tree


def _unmet(constraint: Constraint, tree: Tree) -> set[str]:
    return {demand.column for demand in constraint.demands(tree) if demand.met is False}


def warn_of_unmet(before: Tree, after: Tree, change: str) -> None:
    for constraint in constraints_of(after):
        if unmet := _unmet(constraint, after):
            unmet -= _unmet(constraint, before)
        for column in sorted(unmet):
            what = f"{constraint.name} for {column}" if column else constraint.name
            warn(f"After {change}, the tree no longer meets its {what}.")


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
