"""Reading ARFF as Weka does. Python's libraries for it lack dates, row weights or sparse rows."""

import datetime as dt
import io
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from purtree.base.checks import check_cells, short
from purtree.base.errors import DataError
from purtree.base.files import decode
from purtree.base.values import as_text
from purtree.core.data.spellings import tidy
from purtree.formats.tables.cells.categories import typed_levels
from purtree.formats.tables.files.header import Sought
from purtree.formats.tables.table import Column, Origin, Table, factorize

# Commas and blanks only divide tokens, and % starts a comment.
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\x00- ,{}%]+""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
# Java's letters for the parts of a date, and Python's.
_DATE_PARTS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "M+": "%m", "d+": "%d", "H+": "%H",
    "h+": "%I", "m+": "%M", "s+": "%S", "S+": "%f", "a": "%p", "EEEE": "%A", "E+": "%a",
    "[XZ]+": "%z",
}  # fmt: skip


class _Attribute(NamedTuple):
    """`parse` gives a cell's value, `zero` is what a sparse row leaves out."""

    name: str
    parse: Callable[[str], object]
    zero: object
    levels: Sequence[str] | None = None


def read_arff(content: bytes, origin: Origin, _sought: Sought) -> Table:
    text = decode(content, origin.options.encoding, origin.name, DataError)
    attributes: list[_Attribute] = []
    rows: list[list[object]] = []
    weights: list[float] = []
    in_data = False
    for number, tokens in _lines(text):
        check_cells(origin.name, len(rows) * len(attributes), len(content))
        try:
            if in_data:
                weighted = tokens[-3::2] == ["{", "}"] and len(tokens) > 3
                weights.append(float(tokens[-2]) if weighted else 1.0)
                rows.append(_row(tokens[:-3] if weighted else tokens, attributes))
            elif tokens[0].lower() == "@attribute":
                attributes.append(_attribute(_unquoted(tokens[1]), tokens[2], tokens[3:]))
            elif tokens[0].lower() not in ("@relation", "@data"):
                raise ValueError(f"{short(tokens[0])} is not @relation, @attribute or @data")
            in_data = in_data or tokens[0].lower() == "@data"
        except (ValueError, IndexError) as cause:
            fault = cause if isinstance(cause, ValueError) else "something is lacking"
            raise ValueError(f"line {number}: {fault}.") from cause
    positions = {attribute.name: i for i, attribute in enumerate(attributes)}

    def cells(name: str) -> list[object]:
        return [row[positions[name]] for row in rows]

    return Table(
        [attribute.name for attribute in attributes],
        len(rows),
        lambda name, wanted: _column(
            attributes[positions[name]], cells(name), as_written=bool(wanted and wanted.categories)
        ),
        cells,
        weights=np.array(weights) if set(weights) - {1} else None,
    )


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        tokens = _TOKEN.findall(line)
        if tokens := tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens:
            yield number, tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    if len(token) < 2 or token[-1] != token[0]:
        raise ValueError("a quote is never closed")
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])


def _attribute(name: str, kind: str, rest: Sequence[str]) -> _Attribute:
    if kind == "{":
        levels = [_unquoted(token) for token in rest[: rest.index("}")]]
        return _Attribute(name, partial(_declared, name, set(levels)), levels[0], levels)
    if kind.lower() in ("numeric", "real", "integer"):
        return _Attribute(name, float, 0.0)
    if kind.lower() == "string":
        return _Attribute(name, str, None)
    if kind.lower() != "date":
        raise ValueError(f"attributes of the type {short(kind)} are not read")
    parse = partial(_date, _date_form(_unquoted(rest[0]))) if rest else dt.datetime.fromisoformat
    return _Attribute(name, parse, dt.datetime(1970, 1, 1))


def _declared(name: str, levels: set[str], text: str) -> str:
    if text not in levels:
        raise ValueError(f"{short(text)} is not among the declared values of {name!r}")
    return text


def _date_form(pattern: str) -> str:
    def part(found: re.Match[str]) -> str:
        known = (form for letters, form in _DATE_PARTS.items() if re.fullmatch(letters, found[0]))
        return next(known, found[0].strip("'"))

    return re.sub(r"'[^']*'|([A-Za-z])\1*", part, pattern)


def _date(form: str, text: str) -> dt.datetime | dt.time:
    moment = dt.datetime.strptime(text, form)
    return moment if re.search("%[Yymbd]", form) else moment.time()


def _row(tokens: Sequence[str], attributes: Sequence[_Attribute]) -> list[object]:
    def value(token: str, attribute: _Attribute) -> object:
        return None if token == "?" else attribute.parse(_unquoted(token))

    if tokens[0] != "{":
        if len(tokens) != len(attributes):
            raise ValueError(f"{len(tokens)} values for {len(attributes)} attributes")
        return list(map(value, tokens, attributes))
    row = [attribute.zero for attribute in attributes]
    for index, token in zip(map(int, tokens[1:-1:2]), tokens[2:-1:2], strict=True):
        row[index] = value(token, attributes[index])
    return row


def _column(attribute: _Attribute, cells: Sequence[object], *, as_written: bool) -> Column:
    if attribute.parse is float:
        return Column(np.array(cells, dtype=np.float64))
    if attribute.levels is None:
        return Column(*factorize(cells))
    codes = {level: code for code, level in enumerate(attribute.levels)}
    texts = list(map(tidy, attribute.levels))
    levels = typed_levels(texts)
    # Declared values are distinct, so 1.0 stays text: it is not 1.
    whole = all(
        isinstance(v, int) and as_text(v) == t.lower() for v, t in zip(levels, texts, strict=True)
    )
    found = np.array(
        [codes.get(str(c), -1) if c is not None else -1 for c in cells], dtype=np.int64
    )
    return Column(found, levels if whole and not as_written else texts, declared=True)
