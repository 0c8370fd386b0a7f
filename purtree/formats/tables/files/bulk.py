"""Parsing large, regular delimited files with Arrow, to the same result as the csv module."""

from collections.abc import Callable, Sequence
from functools import cache
from mmap import mmap
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from attrs import evolve
from pyarrow import csv

from purtree.base.values import Floats
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature
from purtree.formats.tables.cells.deciding import SAMPLE, is_code
from purtree.formats.tables.cells.numbers import Amount, amount_in
from purtree.formats.tables.files.grid import LAST_ROWS, TOTAL, grid_table, plain_name
from purtree.formats.tables.files.header import Line, Sought
from purtree.formats.tables.table import Cell, Cells, Column, Origin, Table

_MISSING = ["", "?", r"\N", "NA", "N/A", "n/a"]


def bulk_table(
    content: bytes | mmap,
    head: Sequence[Line],
    origin: Origin,
    sought: Sought,
    exact: Callable[[], Table],
) -> Table | None:
    """The table, or None if the file is not UTF-8 or has a line that is not a regular row."""
    if len(head) <= SAMPLE or content.find(b"\0") >= 0:
        return None
    options = origin.options
    delimiter = origin.delimiter
    start = grid_table(head[:SAMPLE], origin, sought)
    names = list(start.names)
    rows = [line for line in head[options.has_header :] if line.cells]
    quoted = content.find(b'"') >= 0
    odd = quoted and (content[:].count(b'"') % 2 or content.find(f'{delimiter} "'.encode()) >= 0)
    if odd or len(names) < 2 or any(len(line.cells) != len(names) for line in (head[0], *rows)):
        return None
    if start.line(0) != rows[0].number:  # A line above the first row was left out.
        return None
    absent = [*_MISSING, *options.missing_everywhere]
    samples = {n: _sample([row.cells[i] for row in rows], absent) for i, n in enumerate(names)}
    commas = delimiter == ";" or any(a.point is None for own in samples.values() for a in own)
    marks = {name: _plain_mark(own, origin, commas) for name, own in samples.items()}

    @cache
    def parse(*numeric: str) -> Any:
        types = dict.fromkeys(names, pa.string()) | dict.fromkeys(numeric, pa.float64())
        try:
            return csv.read_csv(
                pa.BufferReader(content),
                csv.ReadOptions(column_names=names, skip_rows_after_names=options.has_header),
                csv.ParseOptions(delimiter=delimiter, newlines_in_values=quoted),
                csv.ConvertOptions(column_types=types, null_values=absent),
            )
        except pa.ArrowInvalid:
            return None

    # Most files' numbers can be converted in the same pass. Else all is first read as text.
    parsed = parse(*(name for name in names if marks[name] == ".")) or parse()
    if not parsed or _has_blank_or_totals(parsed) or _repeats(parsed, head[0].texts):
        return None

    def texts(column: str) -> pa.ChunkedArray:
        return (parsed if parsed[column].type == pa.string() else parse())[column]

    def column_of(name: str, wanted: Feature | None) -> Column | Cells:
        notation = options.over(wanted.notation if wanted else Notation(), name)
        plain = not (notation.recode or notation.thousands == "." or notation.unit)
        if marks[name] is not None and plain and (wanted is None or wanted.kind == "numeric"):
            numbers = _numbers(parsed[name], marks[name], absent)
            if numbers is not None:
                shown = any(amount.point != amount.comma for amount in samples[name])
                return Column(numbers, notation=Notation(decimal=marks[name] if shown else None))
        coded = pc.dictionary_encode(texts(name)).combine_chunks()
        return Cells(coded.indices.to_numpy(), coded.dictionary.to_pylist())

    whole = cache(exact)  # Later rows' line numbers are worked out only for a message.

    def line(row: int) -> int:
        return rows[row].number if row < len(rows) else whole().line(row)

    return evolve(
        start,
        n_rows=len(parsed),
        column=column_of,
        cells=lambda name: texts(name).to_pylist(),
        origin=evolve(origin, line=line),
    )


def _repeats(parsed: pa.Table, header: Sequence[str]) -> bool:
    """Whether a row may be the header again. Then no column of numbers has been converted."""
    if any(column.type != pa.string() for column in parsed.columns):
        return False
    name = plain_name(header[-1])
    found = pc.match_substring(parsed.columns[-1], name, ignore_case=True)
    return name in map(plain_name, parsed.columns[-1].filter(found).unique().to_pylist())


def _has_blank_or_totals(parsed: pa.Table) -> bool:
    rest = parsed
    for name in parsed.column_names:
        cells = rest[name]
        text = cells.type == pa.string()
        rest = rest.filter(
            pc.equal(pc.utf8_trim_whitespace(cells), "") if text else cells.is_null()
        )
    last = [cell for row in parsed[-LAST_ROWS:].to_pylist() for cell in row.values()]
    return bool(len(rest)) or any(TOTAL.fullmatch(str(cell).strip()) for cell in last)


def _sample(cells: Sequence[Cell], absent: Sequence[str]) -> list[Amount]:
    """A column's first values, if they are all numbers without a unit."""
    texts = {str(cell).strip() for cell in cells}.difference(absent)
    amounts = [amount for text in texts if (amount := amount_in(text)) and not amount.unit]
    return amounts if len(amounts) == len(texts) and not any(map(is_code, texts)) else []


def _plain_mark(sample: Sequence[Amount], origin: Origin, commas: bool) -> str | None:
    """The decimal mark of a column that starts with numbers, or "" if it shows none yet.

    `commas` says that the file may write decimals with a comma, so that a point needs proof.
    """
    if not sample:
        return None
    if origin.options.decimal or origin.options.thousands == ".":
        return origin.options.decimal or ","
    if any(amount.point is None for amount in sample):
        return ","
    return "" if commas and all(amount.comma is not None for amount in sample) else "."


def _numbers(cells: pa.ChunkedArray, mark: str | None, absent: Sequence[str]) -> Floats | None:
    """The column's values, if all its cells are numbers that have only one reading."""
    if cells.type == pa.string():
        if mark != "." and pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.ascii_trim_whitespace(cells)
        empty = pc.is_in(cells, pa.array(absent))
        cells = pc.replace_substring(cells, ",", ".") if mark == "," else cells
        try:
            cells = pc.cast(pc.if_else(empty, pa.scalar(None, pa.string()), cells), pa.float64())
        except pa.ArrowInvalid:
            return None
    return np.asarray(cells.to_numpy(), dtype=np.float64)
