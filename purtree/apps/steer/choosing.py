"""Which of a model's segments a cut-off takes."""

from collections.abc import Sequence
from itertools import accumulate, takewhile
from typing import TypeAlias

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from purtree.apps.judge.event_rates import EventRates
from purtree.apps.judge.exact import Proportion, cells_of, proportion, rows_needed
from purtree.apps.judge.totals import ranked
from purtree.base.errors import DataError, note
from purtree.base.values import TOLERANCE, Floats
from purtree.core.tree.policy import best_choices

Taken: TypeAlias = list[int]  # The positions of some rules.
_FINER = "That needs a tree with more leaves."


def _widening(groups: Sequence[Sequence[int]], allowed: NDArray[np.bool_]) -> list[Taken]:
    """The allowed rules of the first group, of the first two, and so on."""
    return list(accumulate([rule for rule in group if allowed[rule]] for group in groups))


def _within_share(choices: Sequence[Taken], rows: Floats, share: float) -> list[Taken]:
    """The first choices, as far as they keep to a share of the rows."""
    shares = [rows[taken].sum() / rows.sum() for taken in choices]
    fitting = sum(own <= share + TOLERANCE for own in shares)
    if any(shares) and not any(shares[:fitting]):
        raise DataError(
            f"No cut-off takes as little as {share:.1%}. The first takes {shares[fitting]:.1%}. "
            f"{_FINER}"
        )
    return list(choices[:fitting])


def by_share(rates: EventRates, share: float, *, highest_first: bool) -> Taken:
    """This promises nothing of outcomes, so a segment without rows keeps its place in the order."""
    rows = rates.ledger.all_rows
    choices = _widening(ranked(rates, highest_first), np.full(len(rows), True))
    fitting = _within_share(choices, rows, share)
    return max(fitting, key=lambda taken: np.count_nonzero(rows[taken]))


def _paying(rates: EventRates) -> NDArray[np.bool_]:
    """Whether each rule has rows, and with payoffs whether to take them is best."""
    ledger = rates.ledger
    if rates.prices is None:
        return ledger.rows > 0
    worth = ledger.stats if ledger.amounts is None else ledger.amounts
    take_or_leave = np.column_stack([rates.prices, np.zeros(len(rates.prices))])
    return np.where(ledger.rows > 0, best_choices(worth, take_or_leave) == 0, False)


def by_profit(rates: EventRates, share: float | None) -> Taken:
    """The segments that pay. Within a share, those that the model expects to pay most."""
    choices = _widening(ranked(rates), _paying(rates))
    return _within_share(choices, rates.ledger.rows, 1 if share is None else share)[-1]


def _holds(observed: Proportion, limit: float, confidence: float | None) -> bool:
    if confidence is None:
        return observed.value <= limit + TOLERANCE
    return limit >= 1 or observed.is_within(limit, confidence)


@frozen(eq=False)
class _RateLimit:
    """A limit on the event's rate among the rows that are taken."""

    rates: EventRates
    limit: float
    confidence: float | None

    def observed(self, taken: Taken) -> Proportion:
        ledger = self.rates.ledger
        events = cells_of(ledger, range(len(ledger.rules)), self.rates.code)
        return proportion(ledger, events, cells_of(ledger, taken))

    def holds(self, taken: Taken) -> bool:
        return _holds(self.observed(taken), self.limit, self.confidence)

    def surest(self, choices: Sequence[Taken]) -> int:
        """The position of the choice most likely to pass, if the model's own rates came true."""
        rows = self.rates.ledger.rows
        margins = rows * (self.limit - self.rates.predicted)
        return int(np.argmax([margins[own].sum() / np.sqrt(rows[own].sum()) for own in choices]))

    def passing(self, choices: Sequence[Taken]) -> list[Taken]:
        """Of many bounds, one might pass by luck.

        So they are tried in an order that the outcomes do not affect, up to the first that fails.
        The confidence then holds for all at once.
        """
        return list(takewhile(self.holds, choices[self.surest(choices) :]))

    def refusal(self, choices: Sequence[Taken]) -> DataError:
        unmet = f"No cut-off keeps the rate within {self.limit:.2%}"
        if self.confidence is None:
            lowest = min(self.observed(taken).value for taken in choices)
            return DataError(f"{unmet}. The lowest limit that one meets is {lowest:.2%}.")
        surest = self.observed(choices[self.surest(choices)])
        bound = surest.high(self.confidence)
        message = (
            f"{unmet} with a confidence of {self.confidence:g}. The surest has {surest.value:.2%} "
            f"in {surest.size:,.0f} rows, so its true rate may be {bound:.2%}."
        )
        if self.limit and surest.size < (needed := rows_needed(self.limit, self.confidence)):
            message += f" Even without an event, this limit needs {needed:,} rows."
        advice = "Raise the limit, or hold out more rows." if len(self.rates.rules) > 1 else _FINER
        return DataError(f"{message} {advice}")


def by_rate(
    rates: EventRates, max_rate: float, confidence: float | None, share: float | None
) -> Taken:
    """The widest cut-off within the limits, less any segments that do not pay."""
    rows, paying = rates.ledger.rows, _paying(rates)
    if not paying.any():
        return []
    groups = [group for group in ranked(rates, False) if rows[group].any()]
    paid = _within_share(_widening(groups, paying), rows, 1 if share is None else share)
    choices = [taken for taken in paid if taken]
    limit = _RateLimit(rates, max_rate, confidence)
    if confidence is not None:
        # The outcomes chose the segments that pay, so the limit must hold with the others too.
        whole = _widening(groups, rows > 0)[: len(paid)]
        if not (passing := limit.passing(whole)):
            raise limit.refusal(whole)
        choices = [[rule for rule in taken if paying[rule]] for taken in passing]
    widest = next((taken for taken in reversed(choices) if not taken or limit.holds(taken)), None)
    if widest is None:
        raise limit.refusal(choices)
    return widest


def by_sensitivity(rates: EventRates, min_sensitivity: float, confidence: float | None) -> Taken:
    """The safest segments, as many as can be cleared without missing too many events.

    A wider choice never misses fewer, so stopping at the first that fails keeps the confidence.
    """
    ledger, limit = rates.ledger, 1 - min_sensitivity
    events = cells_of(ledger, range(len(ledger.rules)), rates.code)

    def missed(cleared: Taken) -> Proportion:
        return proportion(ledger, cells_of(ledger, cleared), events)

    def holds(cleared: Taken) -> bool:
        return _holds(missed(cleared), limit, confidence)

    if not holds([]):
        raise DataError(_too_few_events(missed([]).size, min_sensitivity, confidence))
    choices = [cleared for cleared in _widening(ranked(rates, False), ledger.rows > 0) if cleared]
    if not (passing := list(takewhile(holds, choices))):
        found = missed(choices[0]).rest
        lowest = found.value if confidence is None else found.low(confidence)
        note(f"No row is cleared. Without the safest segment, the sensitivity may be {lowest:.1%}.")
    return passing[-1] if passing else []


def _too_few_events(events: float, min_sensitivity: float, confidence: float | None) -> str:
    if confidence is None:
        return "A sensitivity needs at least 1 event, and the rows have none."
    asked = f"A sensitivity of {min_sensitivity:g} with a confidence of {confidence:g}"
    if min_sensitivity == 1:
        return f"{asked} cannot be shown by any number of events. Ask for less, such as 0.99."
    return (
        f"{asked} needs at least {rows_needed(1 - min_sensitivity, confidence):,} events, even if "
        f"none is missed. These rows are worth {int(events + TOLERANCE):,}. Hold out more rows, or "
        "ask for less."
    )
