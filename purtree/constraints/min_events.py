"""Every leaf with rows has so many events."""

from collections.abc import Iterable
from typing import Self

from attrs import frozen

from purtree import _checks
from purtree.constraints.base import Constraint, Demand, Splits, each_has, of_each_leaf
from purtree.data.schema import Schema, event_code
from purtree.data.values import Bools
from purtree.errors import OptionError
from purtree.tree.record import Tree, layout_of


@frozen
class MinEvents(Constraint):
    value: float
    name = "min_events"

    @classmethod
    def checked(cls, given: object, schema: Schema) -> Self:
        if least := _checks.number(cls.name, given, 0):
            event_code(schema, cls.name)
        return cls(least)

    def allows(self, splits: Splits) -> Bools:
        events = splits.counts[..., event_code(splits.schema, self.name)]
        return each_has(self.value, events, splits.rows)

    def demands(self, tree: Tree) -> Iterable[Demand]:
        events = layout_of(tree).observed[:, event_code(tree.schema, self.name)]
        yield of_each_leaf(self.name, self.value, events, tree)._replace(amount=self.value)

    def require_room(self, stump: Tree) -> None:
        events = layout_of(stump).observed[0, event_code(stump.schema, self.name)]
        if events < 2 * self.value:
            raise OptionError(
                f"min_events={self.value:g} leaves nothing to split: there are only "
                f"{events:g} events for two leaves."
            )

    def for_fold(self, share: float) -> Self:
        return type(self)(self.value * share)
