"""What a constraint is, and what it is shown."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np
from attrs import frozen

from purtree.base import checks
from purtree.base.checks import require_name
from purtree.base.errors import OptionError
from purtree.base.values import TOLERANCE, Bools, Floats
from purtree.core.data.schema import Feature, Schema
from purtree.core.tree.record import Tree, has_mixed_counts


class Band(NamedTuple):
    """The rates that a node, and every node below it, may have.

    A split on a column with a direction divides its band between the branches, halfway between
    their rates. So whatever is pruned later, no node on a lower side is above one on a higher.
    """

    low: float = -math.inf
    high: float = math.inf


def without_weights(counts: Floats, class_weight: Sequence[float] | None) -> Floats:
    if class_weight is None:
        return counts
    return np.asarray(counts / np.where(np.array(class_weight) > 0, class_weight, 1))


class Splits(NamedTuple):
    """The ways in which a column may split a node of a tree that has `all_rows` at its root.

    `branches[split, branch]` holds class weights, or a weight and a mean. `ranked` tells which
    of a split's neighbouring branches are in the order of the column's values.
    """

    column: str
    branches: Floats
    ranked: Bools
    band: Band
    schema: Schema
    class_weight: Sequence[float] | None
    all_rows: float

    @property
    def counts(self) -> Floats:
        """The branches without class weights. The search never sees a class of weight 0."""
        return without_weights(self.branches, self.class_weight)

    @property
    def rows(self) -> Floats:
        return self.counts.sum(axis=-1) if self.schema.classes else self.branches[..., 0]


class Demand(NamedTuple):
    """One thing that a constraint asks of a tree. `key` names its sentence in the vocabulary.

    `met` says whether that sentence is true of the tree, and is None where that cannot be told.
    """

    key: str
    met: bool | None
    column: str = ""
    amount: float = math.nan


@frozen
class Constraint:
    """`name` is its keyword and its field in `tree.constraints`, which holds its `value`."""

    value: Any
    name: ClassVar[str]
    forbids_splits: ClassVar[bool] = True

    @classmethod
    def checked(cls, given: object, schema: Schema) -> Self:
        """The constraint that a user or a file asks for."""
        raise NotImplementedError

    def demands(self, tree: Tree) -> Iterable[Demand]:
        """What it asks of this tree, each with whether the tree does so."""
        raise NotImplementedError

    def allows(self, splits: Splits) -> Bools:
        """Which of some splits may be made."""
        raise NotImplementedError

    def require_room(self, stump: Tree) -> None:
        """Refuse a value that no split of the root could meet."""

    def require_kept(self, tree: Tree, change: str) -> None:
        """Refuse a changed tree that breaks it. Otherwise such a change only earns a warning."""

    def survives_raising(self, raised: Tree) -> bool:
        """Whether a pruner may keep a tree in which it has moved rows.

        A lone root has made no split to blame.
        """
        return not raised.depth or all(demand.met is not False for demand in self.demands(raised))

    def for_fold(self, share: float) -> Self:
        """What is asked of a tree that is grown on only this share of the rows."""
        return self


def by_feature(option: str, given: object, schema: Schema) -> list[tuple[Feature, object]]:
    try:
        pairs = dict(cast(Mapping[str, object], given or {})).items()
    except (TypeError, ValueError):
        raise OptionError(
            f"{option} must be a dict by column, not {checks.short(given)}."
        ) from None
    names = list(schema.positions)
    return [(schema.feature(require_name(n, names, f"{option} column")), v) for n, v in pairs]


def each_has(least: float, amounts: Floats, rows: Floats) -> Bools:
    """Whether, along the last axis, every part that has rows has so much."""
    return np.asarray(((amounts >= least * (1 - TOLERANCE)) | (rows == 0)).all(axis=-1))


def of_each_leaf(key: str, least: float, amounts: Floats, tree: Tree) -> Demand:
    """The demand that each leaf has so much of an amount, which is given for each node.

    Growing can leave some branches of a wider split without rows, and a sentence of its own
    excepts those. Only an edit empties one of two branches.
    """
    layout = tree.layout
    leaves = np.flatnonzero(layout.is_leaf)
    met = bool(each_has(least, amounts[leaves], layout.rows[leaves]))
    if met and (has_mixed_counts(tree)):
        return Demand(key, None)
    if layout.rows[leaves].all():
        return Demand(key, met)
    empty = [node for node in layout.regions if not layout.rows[node]]
    if any(len(layout.children[layout.parents[node]]) == 2 for node in empty):
        return Demand(key, False)
    return Demand(f"{key} filled" if empty else key, met)
