"""Cut-offs, and totals by action."""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from purtree.apps.judge.ledger import Ledger
from purtree.apps.judge.segment_table import interval_columns
from purtree.apps.judge.totals import Cutoff, Total
from purtree.base.phrases import amount, percent, shown, whole
from purtree.base.tables import Column, Table, optional

_NAMED = 6  # Rules on one line.


def _money(lines: Sequence[Total | Cutoff], field: str) -> Callable[[Any], str]:
    largest = max(abs(getattr(line, field) or 0) for line in lines)
    return optional(lambda n: f"{round(n):,}" if largest >= 1000 else amount(n))


def figure_columns(lines: Sequence[Total | Cutoff], say: Mapping[str, str]) -> list[Column]:
    book = lines[0]._ledger
    rated = [
        Column("events", say["events"], whole),
        Column("rate", say["rate"], percent),
        *interval_columns(lines[0]._confidence, attrgetter("rows"), say),
    ]
    has_event = book.rules.schema.event is not None
    return [
        Column("rows", say["n rows"], whole),
        Column("share", say["share"], percent),
        *(column.shown_if(has_event) for column in rated),
        Column("amount", say["amount"], _money(lines, "amount")).shown_if(book.has_amount),
        Column("amount_rate", say["amount rate"], percent).shown_if(book.has_amount and has_event),
        Column("profit", say["profit"], _money(lines, "profit")).shown_if(book.has_payoffs),
    ]


def _notes(book: Ledger, say: Mapping[str, str], *more: str) -> list[str]:
    rules = book.rules
    if rules.schema.event is None:
        return []
    event = f"{shown(rules.schema.target.name)} = {shown(rules.schema.event)}"
    basis = [] if book.basis == "other rows" else [say[book.basis]]
    return [say["space"].join([say["rate of"].format(event=event), *more, *basis])]


def _action_column(book: Ledger, say: Mapping[str, str]) -> Column:
    return Column("action", say["action" if book.rules.action else "answer"], shown, "<")


def total_table(lines: Sequence[Total], say: Mapping[str, str]) -> Table:
    book = lines[0]._ledger
    notes = _notes(book, say, *[say["profit if taken"]] * book.has_payoffs)
    return Table(lines, [_action_column(book, say), *figure_columns(lines, say)], (), notes)


def paired_totals(models: Mapping[str, Sequence[Total]], say: Mapping[str, str]) -> Table:
    """Each action's line for one model, above its line for the next."""
    owners = {id(line): name for name, lines in models.items() for line in lines}
    every = [line for lines in models.values() for line in lines]
    newest_first = (line for lines in reversed(list(models.values())) for line in lines)
    order = list(dict.fromkeys(str(line.action) for line in newest_first))
    lines = sorted(every, key=lambda line: order.index(str(line.action)))
    owner = Column("model", say["model rate"], str, "<", lambda line: owners[id(line)])
    action, *figures = (table := total_table(lines, say)).columns
    return Table(lines, [action, owner, *figures], (), table.after)


def cutoff_table(lines: Sequence[Cutoff], say: Mapping[str, str]) -> Table:
    book, starts = lines[0]._ledger, {}
    for before, line in zip([None, *lines], lines, strict=False):
        starts[id(line)] = before._taken if before else 0

    def added(line: Cutoff) -> str:
        numbers = [str(book.rules[p].number) for p in line._order[starts[id(line)] : line._taken]]
        return ", ".join(numbers[:_NAMED]) + (" …" if numbers[_NAMED:] else "")

    columns = [
        Column("predicted", say["model rate"], percent),
        *figure_columns(lines, say),
        Column(None, say["adds rules"], str, "<", added),
    ]
    return Table(lines, columns, [say["cut-offs"]], _notes(book, say))
