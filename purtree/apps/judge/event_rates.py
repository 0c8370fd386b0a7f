"""The rate of an event in any group of a ledger's lines, with its interval and its money."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from attrs import frozen

from purtree.apps.judge.basis import basis_of
from purtree.apps.judge.chance import interval
from purtree.apps.judge.counting import event_schema, sized_ledger, whole_rules
from purtree.apps.judge.rated import Basis
from purtree.base.checks import checked_confidence
from purtree.base.errors import DataError, OptionError
from purtree.base.values import Floats, ratio
from purtree.core.data.schema import Schema, event_code
from purtree.core.rules.ledger import Ledger
from purtree.core.rules.model import Model, for_event
from purtree.core.rules.records import RuleList
from purtree.core.tree.policy import gains_of

Payoffs: TypeAlias = Mapping[Any, float]


class _Sums(NamedTuple):
    """What adds up over rules. `squares` gives their effective size.

    `expected` and `doubted` are the events at those rates of the model. `at_risk` is the amount
    that is in events.
    """

    rows: Any
    squares: Any
    events: Any
    expected: Any
    doubted: Any
    amount: Any
    at_risk: Any
    profit: Any


class RateFigures(NamedTuple):
    """Of the rows of some rules. What was not asked for is None, and what has no event NaN."""

    rows: float
    share: float
    events: float
    rate: float
    low: float | None
    high: float | None
    amount: float | None
    amount_rate: float | None
    profit: float | None


@frozen(eq=False)
class EventRates:
    """A ledger, the position of the event among its classes, and what a row of each class gains."""

    ledger: Ledger
    code: int | None
    confidence: float
    prices: Floats | None = None

    @cached_property
    def rules(self) -> RuleList:
        """The ledger's rules, with this event."""
        rules = self.ledger.rules
        return rules if self.code is None else for_event(rules, rules.schema.classes[self.code])

    @cached_property
    def basis(self) -> Basis:
        return basis_of(self.ledger)

    @cached_property
    def predicted(self) -> Floats:
        """The model's rate for each rule, or NaN."""
        return self._of_event([rule.rates for rule in self.rules])

    @cached_property
    def totals(self) -> Floats:
        """The events of each rule."""
        return _Sums(*self._lines.T).events  # type: ignore[no-any-return]

    @cached_property
    def observed(self) -> Floats:
        rows = self.ledger.rows
        return np.minimum(self.totals / np.where(rows > 0, rows, np.nan), 1)

    def bounds(self, position: int) -> tuple[float | None, float | None]:
        return self._interval([position], _Sums(*self._lines[position].tolist()))

    def of(self, members: Sequence[int]) -> RateFigures:
        """The figures of the rules at some positions."""
        return self._figures(members, self._lines[list(members)].sum(axis=0))

    def running(self, groups: Iterable[Sequence[int]]) -> Iterator[RateFigures]:
        """The figures of the first group of rules, of the first two, and so on."""
        members: list[int] = []
        sums = np.zeros(len(_Sums._fields))
        for group in groups:
            members += group
            for position in group:
                sums += self._lines[position]
            yield self._figures(members, sums)

    def _of_event(self, rates: Sequence[Sequence[float]]) -> Floats:
        code = self.code
        return np.array([own[code] if own and code is not None else math.nan for own in rates])

    @cached_property
    def _lines(self) -> Floats:
        """A row of `_Sums` for each rule."""
        ledger, code = self.ledger, self.code
        worth = ledger.stats if ledger.amounts is None else ledger.amounts
        unknown = np.full(len(worth), np.nan)
        doubted = self._of_event([rule.doubted or rule.rates for rule in self.rules])
        columns = _Sums(
            rows=ledger.rows,
            squares=ledger.rows * ledger.units,
            events=unknown if code is None else ledger.stats[:, code],
            expected=ledger.rows * self.predicted,
            doubted=ledger.rows * doubted,
            amount=worth.sum(axis=1),
            at_risk=unknown if code is None else worth[:, code],
            profit=unknown if self.prices is None else worth @ self.prices,
        )
        return np.column_stack(columns)

    @cached_property
    def _total(self) -> float:
        return float(self.ledger.rows.sum())

    def _interval(self, members: Sequence[int], sums: _Sums) -> tuple[float | None, float | None]:
        """None on the rows that chose the rules, unless it is known how to allow for that."""
        if self.code is None:
            return math.nan, math.nan
        if self.basis == "flattered" and len(members) < len(self.rules):
            return None, None
        size = sums.rows / (sums.squares / sums.rows) if sums.rows else 0.0
        if len(members) > 1 or self.basis == "other rows":
            size /= self.ledger.crowding(members)
        centres = [sums.events]
        if self.basis == "calibrated":
            centres += [sums.expected, sums.doubted]
        return interval([min(ratio(own, sums.rows), 1) for own in centres], size, self.confidence)

    def _figures(self, members: Sequence[int], line: Floats) -> RateFigures:
        sums = _Sums(*line.tolist())
        has_amounts = self.ledger.amounts is not None
        return RateFigures(
            sums.rows,
            min(ratio(sums.rows, self._total), 1),
            sums.events,
            min(ratio(sums.events, sums.rows), 1),
            *self._interval(members, sums),
            sums.amount if has_amounts else None,
            ratio(sums.at_risk, sums.amount) if has_amounts else None,
            None if self.prices is None else sums.profit,
        )


def event_or_none(schema: Schema) -> int | None:
    try:
        return event_code(schema, "A rate")
    except OptionError:
        return None


def event_rates(
    model: Model,
    rows: object,
    user: str,
    *,
    event: object,
    confidence: float,
    amount: str | None = None,
    payoffs: Payoffs | None = None,
    needs_event: bool = True,
) -> EventRates:
    """Of some labelled rows, or without any of the training counts."""
    schema = event_schema(whole_rules(model, user).schema, event, rows)
    if not schema.classes:
        raise OptionError(f"{user} needs classes, and {schema.target.name!r} is a numeric target.")
    code = event_code(schema, user) if needs_event else event_or_none(schema)
    level = checked_confidence(confidence)
    ledger = sized_ledger(model, rows, user, amount)
    if payoffs is None:
        return EventRates(ledger, code, level)
    if len(ledger.classes) > len(schema.classes):
        raise DataError("The rows have a class that the model lacks, and so no payoff.")
    return EventRates(ledger, code, level, gains_of(schema.target, payoffs))
