"""What a model does with some rows: by each of its answers, and at each cut-off."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

import numpy as np
from attrs import evolve, field, frozen
from toolz import concat, groupby, partitionby, unique

from purtree.apps.judge.event_rates import Payoffs, RateFigures, event_rates
from purtree.apps.judge.rated import Rated, event_text, interval_columns
from purtree.base.choices import TextStyle
from purtree.base.display import Row, Say
from purtree.base.errors import OptionError
from purtree.base.phrases import amount, percent, shown, whole
from purtree.base.remedies import remedy
from purtree.base.tables import Column, Table, optional
from purtree.base.values import Answer
from purtree.core.rules.model import Model

_NAMED = 6  # Rules on one line.


@frozen
class Total(Row):
    """The rows that get one action or answer, and the event's rate among them.

    `amount_rate` is the share of their `amount` that is in events. `profit` is what they would gain
    if all were taken. What was not asked for is None, and without an event a rate is NaN.
    """

    action: Answer
    rows: float
    share: float
    events: float
    rate: float
    low: float | None
    high: float | None
    amount: float | None
    amount_rate: float | None
    profit: float | None


@frozen
class Cutoff(Row):
    """The figures of a `Total`, for the segments up to those whose model's rate is `predicted`.

    `added` has the numbers of the rules that the line before did not take.
    """

    predicted: float
    rows: float
    share: float
    events: float
    rate: float
    low: float | None
    high: float | None
    amount: float | None
    amount_rate: float | None
    profit: float | None
    added: tuple[int, ...] = field(repr=False)


@frozen(eq=False, repr=False)
class Totals(Rated[Total]):
    """A line for each action or answer."""

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        action = Column("action", say["action" if self.rules.action else "answer"], shown, "<")
        more = [say["profit if taken"]] if any(line.profit is not None for line in self) else []
        return Table(self, [action, *_figure_columns(self, say)], (), _notes(self, more, say))


@frozen(eq=False, repr=False)
class Cutoffs(Rated[Cutoff]):
    """A line for each cut-off."""

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        def numbers(added: Sequence[int]) -> str:
            return ", ".join(map(str, added[:_NAMED])) + (" …" if added[_NAMED:] else "")

        columns = [
            Column("predicted", say["model rate"], percent),
            *_figure_columns(self, say),
            Column(None, say["adds rules"], numbers, "<", attrgetter("added")),
        ]
        return Table(self, columns, [say["cut-offs"]], _notes(self, [], say))


def _money(lines: Totals | Cutoffs, name: str, say: Say) -> Column:
    amounts = [getattr(line, name) for line in lines]
    largest = max((abs(own or 0) for own in amounts), default=0)
    write = optional(lambda n: f"{round(n):,}" if largest >= 1000 else amount(n))
    return Column(name, say[name], write).shown_if(any(own is not None for own in amounts))


def _figure_columns(lines: Totals | Cutoffs, say: Say) -> list[Column]:
    rated = [
        Column("events", say["events"], whole),
        Column("rate", say["rate"], percent),
        *interval_columns(lines.confidence, attrgetter("rows"), say),
    ]
    has_event = lines.rules.schema.event is not None
    amounts = _money(lines, "amount", say)
    return [
        Column("rows", say["n rows"], whole),
        Column("share", say["share"], percent),
        *(column.shown_if(has_event) for column in rated),
        amounts,
        Column("amount_rate", say["amount rate"], percent).shown_if(amounts.write and has_event),
        _money(lines, "profit", say),
    ]


def _notes(lines: Totals | Cutoffs, more: Sequence[str], say: Say) -> list[str]:
    if lines.rules.schema.event is None:
        return []
    basis = [] if lines.basis == "other rows" else [say[lines.basis]]
    return [
        say["space"].join([say["rate of"].format(event=event_text(lines.rules)), *more, *basis])
    ]


def paired_totals(models: Mapping[str, Totals], say: Say) -> Table:
    """Each action's line for one model, above its line for the next."""
    owners = {id(line): name for name, lines in models.items() for line in lines}
    newest_first = concat(reversed(list(models.values())))
    order = list(unique(str(line.action) for line in newest_first))
    lines = sorted(concat(models.values()), key=lambda line: order.index(str(line.action)))
    table = models[owners[id(lines[0])]].with_rows(lines).table(say)
    owner = Column("model", say["model rate"], str, "<", lambda line: owners[id(line)])
    action, *figures = table.columns
    return evolve(table, columns=[action, owner, *figures])


def totals(
    model: Model,
    rows: object = None,
    *,
    amount: str | None = None,
    payoffs: Payoffs | None = None,
    event: object = None,
    confidence: float = 0.95,
) -> Totals:
    """A line for each action of a policy or a rule list, or for each class that a model answers.

    The figures are those of training, or of some labelled `rows`. `amount` and `payoffs` are as for
    `cutoffs`.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(76, 4), (14, 6)], classes=["good", "bad"])
    >>> found = pt.evaluation.totals(pt.edit.assign(tree, [1], "refer"), event="bad")
    >>> [(line.action, line.share, line.rate) for line in found]
    [('refer', 0.2, 0.3), ('good', 0.8, 0.05)]
    """
    rates = event_rates(
        model,
        rows,
        "totals",
        event=event,
        confidence=confidence,
        amount=amount,
        payoffs=payoffs,
        needs_event=False,
    )
    rules = rates.rules
    members = groupby(lambda position: rules[position].conclusion, range(len(rules)))
    actions = [action for action in rules.answer.categories if action in members]
    lines = (Total(action, *rates.of(members[action])) for action in actions)
    return Totals(lines, rules, rates.confidence, rates.basis)


def cutoffs(
    model: Model,
    rows: object = None,
    *,
    amount: str | None = None,
    payoffs: Payoffs | None = None,
    highest_first: bool = False,
    event: object = None,
    confidence: float = 0.95,
) -> Cutoffs:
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
    rates = event_rates(
        model, rows, "cutoffs", event=event, confidence=confidence, amount=amount, payoffs=payoffs
    )
    rules, predicted = rates.rules, rates.predicted
    if np.isnan(predicted).any():
        raise OptionError(
            "These rules have no rates. "
            f"To count them, give {remedy('purtree.parse_rules')} a table."
        )
    order = np.argsort(-predicted if highest_first else predicted, kind="stable").tolist()
    groups = list(partitionby(lambda position: f"{predicted[position]:.10g}", order))

    def line(group: Sequence[int], figures: RateFigures) -> Cutoff:
        added = tuple(rules[position].number for position in group)
        return Cutoff(predicted.item(group[-1]), *figures, added)

    return Cutoffs(map(line, groups, rates.running(groups)), rules, rates.confidence, rates.basis)
