"""What a model does with some rows: by each of its answers, and at each cut-off."""

from collections.abc import Mapping, Sequence
from itertools import starmap
from math import nan
from operator import attrgetter

import numpy as np
from attrs import evolve, field, frozen
from toolz import concat, groupby, partitionby, unique

from purtree.apps.judge.counting import event_schema, whole_rules
from purtree.apps.judge.event_rates import EventRates, Payoffs, RateFigures, event_rates
from purtree.apps.judge.rated import Rated, event_text, interval_columns
from purtree.apps.sources import in_engine
from purtree.base import checks
from purtree.base.choices import TextStyle
from purtree.base.display import Row, Say
from purtree.base.errors import DataError, OptionError, PurtreeWarning, ignoring
from purtree.base.phrases import amount, percent, shown, whole
from purtree.base.remedies import remedy
from purtree.base.tables import Column, Table, optional
from purtree.base.values import Answer, Value
from purtree.core.data.schema import event_code
from purtree.core.rules.ledger import ledger_of
from purtree.core.rules.model import Model, class_shares, for_event
from purtree.core.rules.records import RuleList
from purtree.core.tree.policy import last_cut_off
from purtree.formats.tables.conform import perhaps_labelled, require_read_by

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
    """A line for each action or answer. No profit is shown for the `untaken` actions."""

    untaken: tuple[Value, ...] = ()

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        def earned(line: Total) -> float | None:
            return None if line.action in self.untaken else line.profit

        action = Column("action", say["action" if self.rules.action else "answer"], shown, "<")
        *figures, profit = _figure_columns(self, say)
        columns = [
            action,
            *figures,
            profit.shown_if(False),
            profit._replace(field=None, get=earned),
        ]
        more = [say["profit if taken"]] if profit.write and not self.untaken else []
        return Table(self, columns, (), _notes(self, more, say))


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


def as_earned(lines: Totals, model: Model) -> Totals:
    """A model's totals, which show a profit only for the rows that its cut-off takes."""
    taken = last_cut_off(model).get("to")
    return evolve(lines, untaken=tuple(own for own in model.actions if taken and own != taken))


def paired_totals(models: Mapping[str, Totals], say: Say) -> Table:
    """Each action's line for one model, above its line for the next."""
    owners = {id(line): name for name, lines in models.items() for line in lines}
    newest_first = concat(reversed(list(models.values())))
    order = list(unique(str(line.action) for line in newest_first))
    lines = sorted(concat(models.values()), key=lambda line: order.index(str(line.action)))
    table = list(models.values())[-1].with_rows(lines).table(say)
    owner = Column("model", say["model rate"], str, "<", lambda line: owners[id(line)])
    action, *figures = table.columns
    return evolve(table, columns=[action, owner, *figures])


def known_rates(
    model: Model,
    rows: object,
    user: str,
    event: object,
    amount: str | None = None,
    payoffs: Payoffs | None = None,
    *,
    confidence: float = 0.95,
    needs_event: bool = True,
) -> EventRates:
    """Rates to act on. A class that the model lacks may or may not be the event, so is refused."""
    rates = event_rates(
        model,
        rows,
        user,
        event=event,
        confidence=confidence,
        amount=amount,
        payoffs=payoffs,
        needs_event=needs_event,
    )
    if new := rates.ledger.classes[len(model.schema.classes) :]:
        raise DataError(
            f"The rows have classes that the model lacks: {checks.listing(new)}. "
            f"Leave those rows out, or map the classes to its own with {remedy('recode')}."
        )
    return rates


def batch_rates(model: Model, rows: object, event: object = None) -> EventRates:
    """The model's rates, and a ledger of rows that need have no outcomes."""
    if rows is None or in_engine(rows) is not None:
        return known_rates(model, rows, "cut_off", event)
    require_read_by(model, rows)
    with ignoring(PurtreeWarning):  # That has said what there is to say.
        batch = perhaps_labelled(rows, model.schema, model.tested, None)
    code = event_code(event_schema(model.schema, event, rows), "cut_off")
    return EventRates(ledger_of(model, batch), code, 0.95)


def ranked(rates: EventRates, highest_first: bool | None = None) -> list[list[int]]:
    """The rules' positions in the order in which cut-offs take them. Equal rules go together.

    With payoffs and no direction, those that the model expects to gain most come first.
    """
    if highest_first is None and rates.prices is not None:
        keys = -class_shares(rates.rules, "A cut-off") @ rates.prices
    else:
        keys = -rates.predicted if highest_first else rates.predicted
    order = np.argsort(keys, kind="stable").tolist()
    return list(map(list, partitionby(lambda position: f"{keys[position]:.10g}", order)))


def _members(rules: RuleList) -> dict[Answer, list[int]]:
    """The positions of the rules that conclude each answer, in the answers' order."""
    members = groupby(lambda position: rules[position].conclusion, range(len(rules)))
    return {action: members[action] for action in rules.answer.categories if action in members}


def batch_totals(model: Model, rows: object) -> Totals:
    """As `totals`, but only the rows and share of each action, which need no outcomes."""
    rows_by_rule = batch_rates(model, rows).ledger.all_rows
    rules = for_event(model.rule_list, None)

    def line(action: Answer, members: list[int]) -> Total:
        size = float(rows_by_rule[members].sum())
        return Total(action, size, size / rows_by_rule.sum(), nan, nan, nan, nan, None, None, None)

    return Totals(starmap(line, _members(rules).items()), rules, 0.95, "other rows")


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
    count = known_rates if whole_rules(model, "totals").action else event_rates
    rates = count(
        model,
        rows,
        "totals",
        event=event,
        confidence=confidence,
        amount=amount,
        payoffs=payoffs,
        needs_event=False,
    )
    lines = (Total(action, *rates.of(own)) for action, own in _members(rates.rules).items())
    return Totals(lines, rates.rules, rates.confidence, rates.basis)


def cutoffs(
    model: Model,
    rows: object = None,
    *,
    amount: str | None = None,
    payoffs: Payoffs | None = None,
    highest_first: bool | None = None,
    event: object = None,
    confidence: float = 0.95,
) -> Cutoffs:
    """A line for each cut-off: take the safest segment, the two safest, and so on to all of them.

    Segments are taken in order of the model's rate, not that of `rows`. Equal rates go together.
    `amount` names the column of each row's value. `payoffs` gives what a taken row of each class
    gains, or each unit of its amount. With them, the segments that the model expects to gain most
    come first, unless `highest_first` orders them by rate.

    This only lists the choices. `edit.cut_off` takes one and gives the policy, and `totals` gives
    the figures of a policy that is already set.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(76, 4), (14, 6)], classes=["good", "bad"])
    >>> lines = pt.evaluation.cutoffs(tree, event="bad", payoffs={"good": 1, "bad": -5})
    >>> [(line.share, line.rate, line.profit) for line in lines]
    [(0.8, 0.05, 56.0), (1.0, 0.1, 40.0)]
    """
    rates = known_rates(model, rows, "cutoffs", event, amount, payoffs, confidence=confidence)
    rules, predicted = rates.rules, rates.predicted
    if np.isnan(predicted).any():
        raise OptionError(
            "These rules have no rates. "
            f"To count them, give {remedy('purtree.parse_rules')} a table."
        )
    groups = ranked(rates, highest_first)

    def line(group: Sequence[int], figures: RateFigures) -> Cutoff:
        added = tuple(rules[position].number for position in group)
        return Cutoff(predicted.item(group[-1]), *figures, added)

    return Cutoffs(map(line, groups, rates.running(groups)), rules, rates.confidence, rates.basis)
