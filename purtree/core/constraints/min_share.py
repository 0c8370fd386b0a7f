"""Every leaf with rows has a share of all the training rows."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Self

from attrs import frozen

from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.base.values import Bools
from purtree.core.constraints.base import Constraint, Demand, Splits, each_has, of_each_leaf
from purtree.core.data.schema import Schema
from purtree.core.tree.record import Tree


@frozen
class MinShare(Constraint):
    value: float
    name = "min_share"

    @classmethod
    def checked(cls, given: object, schema: Schema) -> Self:
        return cls(checks.number(cls.name, given, 0, 1))

    def allows(self, splits: Splits) -> Bools:
        rows = splits.rows
        return each_has(self.value * splits.all_rows, rows, rows)

    def demands(self, tree: Tree) -> Iterable[Demand]:
        rows = tree.layout.rows
        demand = of_each_leaf(self.name, self.value * rows.item(0), rows, tree)
        yield demand._replace(amount=float(Decimal(repr(self.value)) * 100))

    def require_room(self, stump: Tree) -> None:
        if self.value > 0.5:
            raise OptionError(
                f"min_share={self.value:g} leaves nothing to split: two leaves cannot both have "
                "that share of the rows. For 5%, give 0.05."
            )
