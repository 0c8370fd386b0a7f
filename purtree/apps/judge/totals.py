"""What a model does with some rows: by each of its answers, and at each cut-off."""

from collections.abc import Iterator
from itertools import groupby as runs

import numpy as np
from attrs import field, frozen
from toolz import groupby

from purtree.apps.judge.ledger import Ledger, Payoffs, ledger
from purtree.apps.judge.segments import model_rate
from purtree.base.checks import checked_confidence
from purtree.base.display import Results
from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.base.values import Answer, Floats
from purtree.core.data.schema import event_code
from purtree.core.rules.records import RuleList
from purtree.core.tree.record import Tree


@frozen
class Total:
    """The rows that get one action or answer, and the event's rate among them.

    `amount_rate` is the share of their `amount` that is in events. `profit` is what they would gain
    if all were taken. What was not asked for is None, and without an event a rate is NaN.
    """

    action: Answer
    rows: float
    share: float
    events: float
    rate: float
    low: float
    high: float
    amount: float | None
    amount_rate: float | None
    profit: float | None
    _ledger: Ledger = field(repr=False, eq=False)
    _confidence: float = field(repr=False, eq=False)


@frozen
class Cutoff:
    """The figures of a `Total`, for the segments up to those whose model's rate is `predicted`."""

    predicted: float
    rows: float
    share: float
    events: float
    rate: float
    low: float
    high: float
    amount: float | None
    amount_rate: float | None
    profit: float | None
    _ledger: Ledger = field(repr=False, eq=False)
    _confidence: float = field(repr=False, eq=False)
    _order: tuple[int, ...] = field(repr=False, eq=False)  # Of all the rules, by position.
    _taken: int = field(repr=False, eq=False)


def totals(
    model: Tree | RuleList,
    rows: object = None,
    *,
    amount: str | None = None,
    payoffs: Payoffs | None = None,
    event: object = None,
    confidence: float = 0.95,
) -> Results[Total]:
    """A line for each action of a policy or a rule list, or for each class that a model answers.

    The figures are those of training, or of some labelled `rows`. `amount` and `payoffs` are as for
    `cutoffs`.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(76, 4), (14, 6)], classes=["good", "bad"])
    >>> found = pt.evaluation.totals(pt.edit.assign(tree, [1], "refer"), event="bad")
    >>> [(line.action, line.share, line.rate) for line in found]
    [('refer', 0.2, 0.3), ('good', 0.8, 0.05)]
    """
    book = ledger(model, rows, "totals", amount=amount, payoffs=payoffs, event=event)
    level, rules = checked_confidence(confidence), book.rules
    members = groupby(lambda position: rules[position].conclusion, range(len(rules)))

    def total(action: Answer) -> Total:
        sums = book.entries[members[action]].sum(axis=0)
        return Total(action, *book.figures(members[action], sums, level), book, level)

    return Results(total(action) for action in rules.answer.categories if action in members)


def cutoffs(
    model: Tree | RuleList,
    rows: object = None,
    *,
    amount: str | None = None,
    payoffs: Payoffs | None = None,
    highest_first: bool = False,
    event: object = None,
    confidence: float = 0.95,
) -> Results[Cutoff]:
    """A line for each cut-off: take the safest segment, the two safest, and so on to all of them.

    Segments are taken in order of the model's rate, not that of `rows`. Equal rates go together.
    `amount` names the column of each row's value. `payoffs` gives what a taken row of each class
    gains, or each unit of its amount. A campaign takes the `highest_first`.

    This only lists the choices. `edit.cut_off` takes one and gives the policy, and `totals` gives
    the figures of a policy that is already set.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(76, 4), (14, 6)], classes=["good", "bad"])
    >>> lines = pt.evaluation.cutoffs(tree, event="bad", payoffs={"good": 1, "bad": -5})
    >>> [(line.share, line.rate, line.profit) for line in lines]
    [(0.8, 0.05, 56.0), (1.0, 0.1, 40.0)]
    """
    book = ledger(model, rows, "cutoffs", amount=amount, payoffs=payoffs, event=event)
    level, rules = checked_confidence(confidence), book.rules
    code = event_code(rules.schema, "cutoffs")
    rates = np.array([model_rate(rule, rules, code) for rule in rules])
    if np.isnan(rates).any():
        raise OptionError(
            "These rules have no rates. "
            f"To count them, give {remedy('purtree.parse_rules')} a table."
        )
    order = tuple(np.argsort(-rates if highest_first else rates, kind="stable").tolist())
    sums: Floats = book.entries[list(order)].cumsum(axis=0)

    def lines() -> Iterator[Cutoff]:
        taken = 0
        for _, alike in runs(order, lambda position: f"{rates[position]:.10g}"):
            taken += len(list(alike))
            figures = book.figures(order[:taken] if book.grouped else (), sums[taken - 1], level)
            yield Cutoff(rates.item(order[taken - 1]), *figures, book, level, order, taken)

    return Results(lines())
