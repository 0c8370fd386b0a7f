"""Names, values and inline rows in SQL, each read back as exactly what it is in Python.

SQLGlot spells every name, text and cast. Those pieces are joined as strings, since building and
printing a syntax tree for thousands of rules takes ten times as long.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple, NoReturn, TypeAlias

from toolz import partition_all

from purtree.base import checks
from purtree.base.errors import ModelError
from purtree.base.values import Answer, Value, as_text
from purtree.formats.sql.dialects import Dialect

_CHAIN = 100  # SQLite and DuckDB refuse expressions deeper than 1,000.

SqlType: TypeAlias = Literal[
    "text", "boolean", "bigint", "double", "date", "timestamp", "zoned", "time"
]

_UNIONS = 100  # In one chain.


def _refuse(text: str) -> NoReturn:
    raise ModelError(f"SQL cannot hold the name or value {checks.short(text)}.")


def _needs_coding(text: str, dialect: Dialect) -> bool:
    return not (dialect.is_utf8 or text.isascii())


def name_sql(name: str, dialect: Dialect) -> str:
    if not name or "\0" in name or (dialect.variable and dialect.variable in name):
        _refuse(name)
    quoted = _quoted_name(name, dialect.quoting or dialect.spelling)
    if dialect.coded_text == "unicode" and _needs_coding(name, dialect):
        return "U&" + _escaped(quoted, r"\{:04X}", r"\+{:06X}")
    return quoted


def _escaped(text: str, short: str, long: str) -> str:
    """Text in ASCII, with templates for the code points of up to 16 bits and for the others."""
    return "".join(
        sign if sign.isascii() else (long if ord(sign) >> 16 else short).format(ord(sign))
        for sign in text.replace("\\", "\\\\")
    )


@lru_cache(maxsize=1 << 16)
def _quoted_name(name: str, spelling: str) -> str:
    from sqlglot import exp

    return exp.to_identifier(name, quoted=True).sql(spelling)


@lru_cache(maxsize=1 << 16)
def _quoted_text(text: str, spelling: str) -> str:
    from sqlglot import exp

    return exp.Literal.string(text).sql(spelling)


def _text_sql(text: str, dialect: Dialect) -> str:
    is_hexed = dialect.coded_text == "hexadecimal" and not text.isprintable()
    if ("\0" in text and not is_hexed) or (dialect.empty_is_null and not text):
        _refuse(text)
    literal = _quoted_text(text, dialect.spelling)
    if is_hexed or (dialect.coded_text and ("\\" in literal or _needs_coding(text, dialect))):
        if dialect.coded_text == "hexadecimal":
            return f"_utf8mb4 X'{text.encode().hex()}'"
        return "E" + _escaped(literal, r"\u{:04X}", r"\U{:08X}")
    for unsafe, safe in dialect.escapes:
        literal = literal.replace(unsafe, safe)
    return dialect.literal.format(literal)


@lru_cache
def cast_form(kind: str, dialect: Dialect) -> str:
    """The template of a cast to one of standard SQL's types. A zoned time is one in UTC."""
    from sqlglot import exp

    own = dict(dialect.casts)
    kind = "timestamp" if kind == "zoned" and kind not in own else kind
    return own.get(kind) or exp.cast(exp.column("X_"), kind).sql(dialect.spelling).replace(
        "X_", "{}"
    )


def as_double(expression: str, dialect: Dialect) -> str:
    return cast_form("double", dialect).format(expression)


def _safely_parsed(number: float) -> bool:
    """Whether the shortest decimal is too far from a tie for SQLite's parser to misround it."""
    gap = abs(Fraction(repr(number)) - Fraction(number)) / Fraction(math.ulp(number))
    return 1e-5 < abs(number) < 1e15 and gap < (0.49 if math.frexp(number)[0] % 0.5 else 0.24)


def number_sql(number: float, dialect: Dialect) -> str:
    """A literal that is read as this very float64."""
    if number.is_integer() and abs(number) <= 1 << 24:  # Exact even beside a float32.
        return str(int(number))
    if dialect.misreads_decimals and not _safely_parsed(number):
        return f"{number:.17e}"
    text = repr(number)
    if dialect.needs_exponent and "e" not in text:
        text += "e0"
    return dialect.double.format(text)


def value_sql(value: Value, dialect: Dialect) -> str:
    if isinstance(value, str):
        return _text_sql(value, dialect)
    if isinstance(value, bool):
        return dialect.truths[value]
    if isinstance(value, float):
        return number_sql(value, dialect)
    if not -(1 << 63) <= value < 1 << 63:
        raise ModelError(f"The answer {value} is too large for SQL's integers. Make it text.")
    return str(value)


def joined(terms: Sequence[str], word: str) -> str:
    """Terms joined by AND or OR, in brackets of a hundred where there are more."""
    while len(terms) > _CHAIN:
        terms = ["(" + f" {word} ".join(some) + ")" for some in partition_all(_CHAIN, terms)]
    return f" {word} ".join(terms)


def comment(lines: Sequence[str], dialect: Dialect) -> str:
    """Lines without line breaks as a comment, in which nothing can end it or act as a variable."""
    text = "\n   ".join(lines).replace("*", "\\x2a").replace("${", "$\\x7b")
    if dialect.coded_text and _needs_coding(text, dialect):
        text = text.encode("ascii", "backslashreplace").decode()
    return f"/* {text} */\n" if lines else ""


class InlineColumn(NamedTuple):
    sql: str
    kind: SqlType
    values: Sequence[Answer]


def _literal(value: Answer, kind: SqlType, dialect: Dialect) -> str:
    if value is None:  # In a union, some databases give a column of NULLs a type of their own.
        typed_as = kind if kind in ("boolean", "bigint", "double") else "text"
        return "NULL" if dialect.values else cast_form(typed_as, dialect).format("NULL")
    if kind == "double":
        text = number_sql(float(value), dialect)
        return f"{text}e0" if text.lstrip("-").isdecimal() else text
    typed = {"bigint": int, "boolean": bool}.get(kind, as_text)
    literal = value_sql(typed(value), dialect)
    is_coded = dialect.coded_text == "hexadecimal" and literal[0] == "'"
    return f"_utf8mb4 {literal}" if is_coded else literal  # One union cannot mix collations.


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
