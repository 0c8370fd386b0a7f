"""Rows written into a query, so that no table is needed."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from toolz import partition_all

from purtree.base.values import Answer, as_text
from purtree.formats.sql.dialects import Dialect
from purtree.formats.sql.spelling import cast_form, number_sql, value_sql

SqlType: TypeAlias = Literal[
    "text", "boolean", "bigint", "double", "date", "timestamp", "zoned", "time"
]

_UNIONS = 100  # In one chain.


class InlineColumn(NamedTuple):
    sql: str
    kind: SqlType
    values: Sequence[Answer]


def _literal(value: Answer, kind: SqlType, dialect: Dialect) -> str:
    if value is None:
        return "NULL"
    if kind == "double":
        text = number_sql(float(value), dialect)
        return f"{text}e0" if text.lstrip("-").isdecimal() else text
    typed = {"bigint": int, "boolean": bool}.get(kind, as_text)
    return value_sql(typed(value), dialect)


def _unions(lines: Sequence[Sequence[str]], names: Sequence[str], dialect: Dialect) -> str:
    def chain(some: Sequence[Sequence[str]]) -> str:
        named = [f"{cell} AS {name}" for cell, name in zip(some[0], names, strict=True)]
        selects = (f"SELECT {', '.join(cells)}{dialect.no_table}" for cells in (named, *some[1:]))
        return "\nUNION ALL ".join(selects)

    chains = (f"SELECT * FROM ({chain(some)}) u" for some in partition_all(_UNIONS, lines))
    return "(" + "\nUNION ALL ".join(chains) + ") v"


def inline_table(columns: Sequence[InlineColumn], dialect: Dialect) -> str:
    """A SELECT that gives these columns, each in its type."""
    names = [dialect.value_column.format(n) for n in range(1, len(columns) + 1)]
    cells = ([_literal(value, own.kind, dialect) for value in own.values] for own in columns)
    lines = list(zip(*cells, strict=True))
    if dialect.values:
        rows = ",\n".join(f"({', '.join(line)})" for line in lines)
        source = dialect.values.format(rows=f"\n{rows}", names=", ".join(names))
    else:
        source = _unions(lines, names, dialect)
    casts = (
        f"{cast_form(own.kind, dialect).format(f'v.{name}')} AS {own.sql}"
        for own, name in zip(columns, names, strict=True)
    )
    return f"SELECT {', '.join(casts)}\nFROM {source}{dialect.barrier.format(len(lines))}"
