"""What two models make of the same real rows."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen

from purtree.apps.audit.changes import Swap
from purtree.apps.audit.overlay import Differ, Overlap
from purtree.apps.judge.counting import counted_event
from purtree.base.values import Answer, Floats, Ints, ratio
from purtree.core.data.dataset import Dataset
from purtree.core.rules.records import RuleList
from purtree.core.tree.algebra import holds
from purtree.formats.tables.table import factorize


@frozen(eq=False)
class Trial:
    """One model, the rows as it reads them, and what each of its rules answers."""

    rules: RuleList
    data: Dataset
    answers: Sequence[Answer]

    @cached_property
    def found(self) -> Ints:
        return self.rules.rules_of(len(self.data), self.data.columns)


def _rows_by(keys: Ints) -> dict[int, Ints]:
    order = keys.argsort(kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=False))


@frozen(eq=False)
class Trials:
    old: Trial
    new: Trial

    @cached_property
    def _events(self) -> Floats | None:
        """The weight with which each row is an event."""
        data = self.old.data
        code = counted_event(data)
        return None if code is None else data.weights * (data.y == code)

    @cached_property
    def _by_rules(self) -> dict[int, Ints]:
        return _rows_by(self.old.found * len(self.new.rules) + self.new.found)

    def _totals(self, rows: Ints) -> tuple[float, float | None]:
        events = None if self._events is None else float(self._events[rows].sum())
        return float(self.old.data.weights[rows].sum()), events

    def in_region(self, overlap: Overlap) -> tuple[float, float | None]:
        """The rows and the events there."""
        rows = self._by_rules.get(overlap[0] * len(self.new.rules) + overlap[1])
        if rows is None:
            return 0.0, None if self._events is None else 0.0
        for name, condition in overlap[2][0].items():
            feature = self.old.data.schema.feature(name)
            rows = rows[holds(condition, feature, self.old.data.columns[name][rows])]
        return self._totals(rows)

    def swaps(self, differ: Differ) -> Iterator[Swap]:
        data = self.old.data
        moved = np.flatnonzero(differ(self.old.found, self.new.found) & (data.weights > 0))
        (was, before), (now, after) = factorize(self.old.answers), factorize(self.new.answers)
        moves = was[self.old.found[moved]] * len(after) + now[self.new.found[moved]]
        for move, places in _rows_by(moves).items():
            rows = moved[places]
            size, events = self._totals(rows)
            known = self._totals(rows[~np.isnan(data.y[rows])])[0]
            rate = None if events is None else ratio(events, known)
            i, j = divmod(move, len(after))
            yield Swap(before[i], after[j], size, events, rate=rate)
