"""Every leaf with rows has a share of all the training rows."""

from collections.abc import Iterable
from typing import Self

from attrs import frozen

from purtree import _checks
from purtree.constraints.base import Constraint, Demand, Splits, each_has, each_leaf_has
from purtree.data.schema import Schema
from purtree.data.values import Bools
from purtree.errors import OptionError
from purtree.tree.record import Tree, layout_of


@frozen
class MinShare(Constraint):
    value: float
    name = "min_share"

    @classmethod
    def checked(cls, given: object, schema: Schema) -> Self:
        return cls(_checks.number(cls.name, given, 0, 1))

    def allows(self, splits: Splits) -> Bools:
        rows = splits.rows
        return each_has(self.value * splits.all_rows, rows, rows)

    def demands(self, tree: Tree) -> Iterable[Demand]:
        rows = layout_of(tree).rows
        met = each_leaf_has(self.value * rows.item(0), rows, tree)
        yield Demand(self.name, met, amount=100 * self.value)

    def require_room(self, stump: Tree) -> None:
        if self.value > 0.5:
            raise OptionError(
                f"min_share={self.value:g} leaves nothing to split: two leaves cannot both have "
                "that share of the rows. For 5%, give 0.05."
            )
