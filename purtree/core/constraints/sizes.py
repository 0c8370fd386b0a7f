"""The least size of a leaf that has rows: a share of all the rows, or so many events."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Self

from attrs import frozen

from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.base.values import Bools
from purtree.core.constraints.base import Constraint, Demand, Splits, each_has, of_each_leaf
from purtree.core.data.schema import Schema, event_code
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


@frozen
class MinEvents(Constraint):
    value: float
    name = "min_events"

    @classmethod
    def checked(cls, given: object, schema: Schema) -> Self:
        if least := checks.number(cls.name, given, 0):
            event_code(schema, cls.name)
        return cls(least)

    def allows(self, splits: Splits) -> Bools:
        events = splits.counts[..., event_code(splits.schema, self.name)]
        return each_has(self.value, events, splits.rows)

    def demands(self, tree: Tree) -> Iterable[Demand]:
        events = tree.layout.observed[:, event_code(tree.schema, self.name)] / tree.row_weight
        yield of_each_leaf(self.name, self.value, events, tree)._replace(amount=self.value)

    def require_room(self, stump: Tree) -> None:
        events = stump.layout.observed[0, event_code(stump.schema, self.name)] / stump.row_weight
        counted = "" if stump.row_weight == 1 else ", counted as effective rows"
        if events < 2 * self.value:
            raise OptionError(
                f"min_events={self.value:g} leaves nothing to split: there are only "
                f"{events:.4g} events for two leaves{counted}."
            )

    def for_fold(self, share: float) -> Self:
        return type(self)(self.value * share)
