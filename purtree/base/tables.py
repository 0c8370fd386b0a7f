"""A table of results: its columns are declared once, for reading and as data alike."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from attrs import fields, frozen

from purtree.base.blocks import Block, Grid
from purtree.base.checks import unused
from purtree.base.phrases import amount, shown
from purtree.base.values import plain


class Column(NamedTuple):
    """`field` names it in a frame, and `heading` in text and CSV. `write` puts a value in words.

    A column without a `field` is only for reading, and one without `write` is only data. Its value
    is the record's attribute of that name, unless `get` finds it.
    """

    field: str | None
    heading: str
    write: Callable[[Any], str] | None = None
    align: str = ">"
    get: Callable[[Any], Any] | None = None

    def shown_if(self, wanted: object) -> "Column":
        return self if wanted else self._replace(write=None)

    def value(self, record: object) -> Any:
        return self.get(record) if self.get else getattr(record, self.field or "")

    def datum(self, record: object) -> object:
        """The value unrounded, or None if there is none. A structure is put in words."""
        value = plain(self.value(record))
        if isinstance(value, Fraction):
            return float(value)
        if isinstance(value, Iterable) and not isinstance(value, str):
            return (self.write or in_words)(value)
        return value


@frozen(eq=False)
class Table:
    """Some records, of which text lists the first `most`, with what is said around them."""

    records: Sequence[Any]
    columns: Sequence[Column]
    before: Sequence[Block] = ()
    after: Sequence[Block] = ()
    most: int | None = None
    is_laid_out: bool = False  # What is said before the records shows them already.

    @property
    def grid(self) -> Grid:
        shown = [(column, column.write) for column in self.columns if column.write]
        rows = [
            [write(column.value(record)) for column, write in shown]
            for record in self.records[: self.most]
        ]
        align = "".join(column.align for column, _ in shown)
        return Grid([column.heading for column, _ in shown], rows, align)

    @property
    def blocks(self) -> list[Block]:
        if self.is_laid_out or (not self.records and self.before):
            return [*self.before, *self.after]
        return [*self.before, self.grid, *self.after]

    @property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns if column.field]

    @property
    def data(self) -> dict[str, list[object]]:
        """The values of each column, by its field. A user's name that repeats one gets a _."""
        found: dict[str, list[object]] = {}
        for column in self.columns:
            if column.field:
                found[unused(column.field, found)] = list(map(column.datum, self.records))
        return found


def optional(write: Callable[[Any], str], absent: str = "-") -> Callable[[Any], str]:
    """Writing in which None and NaN are `absent`."""
    return lambda value: absent if plain(value) is None else write(value)


def in_words(value: object) -> str:
    """Any value of a record."""
    if isinstance(value, float | Fraction):
        return "-" if math.isnan(value) else amount(value, 4)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return f"({', '.join(map(in_words, value))})"
    return "-" if value is None else shown(value)


def other_fields(kind: type, declared: Sequence[Column], say: Mapping[str, str]) -> list[Column]:
    """A column of data for each public field of a record that has none yet."""
    taken = {column.field for column in declared}
    names = [own.name for own in fields(kind) if own.repr and own.name not in taken]
    return [Column(name, say.get(f"field {name}", name)) for name in names]


def cut_short(records: Sequence[object], most: int, say: Mapping[str, str]) -> list[Block]:
    if len(records) <= most:
        return []
    return [say["cut short"].format(n=f"{len(records) - most:,}")]


def plain_table(records: Sequence[object], kind: type, say: Mapping[str, str]) -> Table:
    """The table of records that declare no columns: one for each field."""
    columns = [column._replace(write=in_words) for column in other_fields(kind, (), say)]
    return Table(records, [column.shown_if(column.field != "tree") for column in columns])
