"""A result has one table. Its text, Markdown, HTML, frame and CSV all follow from that."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, Self, TypeAlias, TypeVar, overload

import attrs
from attrs import evolve, field, frozen

from purtree.base import checks
from purtree.base.blocks import Block, written
from purtree.base.choices import TextStyle
from purtree.base.tables import Table, plain_table
from purtree.base.values import as_text
from purtree.base.words import words

R = TypeVar("R", covariant=True)
V = TypeVar("V")
Say: TypeAlias = Mapping[str, str]  # The words of one language.

_STYLE = "<style>.purtree table :is(th, td):not(.n) { text-align: left }</style>"


class Printed:
    """A record that prints as its table."""

    __slots__ = ()

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        raise NotImplementedError

    def blocks(self, say: Say) -> list[Block]:
        return self.table(say).blocks

    def to_frame(self) -> Any:
        """The rows as a pandas frame, unrounded, whose columns bear the records' field names."""
        pandas = checks.optional("pandas", "pandas", "to_frame")
        return pandas.DataFrame(self.table(words("en")).data)

    def as_json(self) -> object:
        """What its JSON holds. `as_plain` goes on into the parts."""
        return shown_fields(self)

    def __str__(self) -> str:
        return written(self.blocks(words("en")))


class Tabled(Printed):
    """A record that a notebook also shows as its table."""

    __slots__ = ()

    def _repr_markdown_(self) -> str:
        return written(self.blocks(words("en")), "markdown")

    def _repr_html_(self) -> str:
        text = written(self.blocks(words("en")), "html")
        # The classes keep a notebook from reading a user's $…$ as a formula.
        return f'<div class="purtree tex2jax_ignore mathjax_ignore">{_STYLE}{text}</div>'

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self).rstrip())


class Row:
    """A row of a result. It knows what table some rows of its kind make by themselves."""

    __slots__ = ()

    @classmethod
    def tabulate(cls, rows: Sequence[Any], say: Say) -> Table:
        return plain_table(rows, cls, say)

    @classmethod
    def by_name(cls, rows: Mapping[str, Any]) -> Tabled | None:
        """The result that a dict of such rows stands for, if there is one."""
        return None


def _tuple(records: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(records)


@frozen(eq=False, repr=False)
class Listed(Tabled, Sequence[R]):
    """A result that is a sequence of its rows. Further fields are their context, which slices keep.

    It reads as the tuple of its rows, and is equal to that too.
    """

    records: tuple[R, ...] = field(converter=_tuple)

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[R]:
        return iter(self.records)

    @overload
    def __getitem__(self, index: int) -> R: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> R | Self:
        if isinstance(index, slice):
            return self.with_rows(self.records[index])
        return self.records[index]

    def with_rows(self, rows: Iterable[Any]) -> Self:
        """Some of its rows, or all in another order, in the same context."""
        return evolve(self, records=rows)

    def __eq__(self, other: object) -> bool:
        if type(other) is type(self):
            return attrs.astuple(self, recurse=False) == attrs.astuple(other, recurse=False)
        return self.records == other if isinstance(other, tuple) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.records)

    def __repr__(self) -> str:
        return repr(self.records)

    def as_json(self) -> object:
        return self.records


@frozen(eq=False, repr=False)
class Results(Listed[R]):
    """Rows that need no context. With their `kind`, even none make a table."""

    kind: type[Row]

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        return self.kind.tabulate(self.records, say)


class Named(Tabled, dict[str, V]):
    """A caller's own dict of results by name, which shows as a table."""

    __slots__ = ()

    def as_json(self) -> object:
        return dict(self)


def as_result(subject: object) -> Printed | None:
    """A result itself, or the one that a user's list or dict of rows stands for."""
    if isinstance(subject, Printed):
        return subject
    if not isinstance(subject, tuple | list | dict):
        return None
    rows = list(subject.values() if isinstance(subject, dict) else subject)
    if not rows or not all(isinstance(row, Row) for row in rows):
        return None
    kind: type[Row] = type(rows[0])
    return kind.by_name(subject) if isinstance(subject, dict) else Results(rows, kind)


def shown_fields(record: Any, *more: str) -> dict[str, Any]:
    """The fields that a record's repr shows, and some more of its attributes."""
    names = [own.name for own in attrs.fields(type(record)) if own.repr]
    return {name: getattr(record, name) for name in (*names, *more)}


def as_plain(value: Any) -> Any:
    """Dicts, lists and scalars. A record gives its `as_json()`, or else its shown fields."""
    if hasattr(value, "as_json"):
        return as_plain(value.as_json())
    if isinstance(value, Mapping):
        return {as_text(key): as_plain(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return list(map(as_plain, value))
    if attrs.has(type(value)):
        return as_plain(shown_fields(value))
    if isinstance(value, Fraction | float):
        return float(value) if math.isfinite(value) else None
    return value


def json_text(result: object) -> str:
    """A fraction becomes the nearest float, and an undefined number null."""
    return json.dumps(as_plain(result), ensure_ascii=False, indent=1, default=str)
