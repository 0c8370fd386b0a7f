"""The list of constraints, and what is asked of them all at once."""

from collections.abc import Mapping

from attrs import asdict

from purtree.base.errors import warn
from purtree.core.constraints.base import Constraint
from purtree.core.constraints.min_events import MinEvents
from purtree.core.constraints.min_share import MinShare
from purtree.core.constraints.monotone import Monotone
from purtree.core.constraints.round_to import RoundTo
from purtree.core.data.schema import Schema
from purtree.core.tree.constraints import Constraints
from purtree.core.tree.record import Tree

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
