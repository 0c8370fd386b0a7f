"""Parsing large, regular delimited files with Arrow, to the same result as the csv module."""

from collections.abc import Callable, Sequence
from functools import cache
from mmap import mmap
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from purtree.data import spelling
from purtree.data.cells import SAMPLE, Style, gather, interpret
from purtree.data.grid import TOTAL, Line, file_style, grid_table
from purtree.data.options import Reading
from purtree.data.schema import Feature
from purtree.data.table import Column, Table
from purtree.data.values import Floats

_MISSING = ["", "?", "NA", "N/A", "n/a"]


def bulk_table(
    name: str,
    content: bytes | mmap,
    head: Sequence[Line],
    options: Reading,
    delimiter: str,
    exact: Callable[[], Table],
) -> Table | None:
    """The table, or None if the file is not UTF-8 or has a blank, ragged or oddly quoted row."""
    if len(head) <= SAMPLE or content.find(b"\0") >= 0:
        return None
    names = grid_table(name, head[:SAMPLE], options, delimiter).names
    quoted = content.find(b'"') >= 0
    odd = quoted and (content[:].count(b'"') % 2 or content.find(f'{delimiter} "'.encode()) >= 0)
    if odd or len(names) < 2 or len(names) != len(head[0][1]):
        return None
    located = cache(exact)  # Line numbers are worked out only for a message.
    rows = [cells for _, cells in head[1:] if len(cells) == len(names)]
    style = file_style(
        name,
        options,
        delimiter,
        rows,
        lambda row: _line(head, row) or int(located().where(row).rpartition(" ")[2]),
    )
    marks = {n: _plain_mark([row[i] for row in rows], style) for i, n in enumerate(names)}

    @cache
    def parse(*numeric: str) -> Any:
        types = dict.fromkeys(names, pa.string()) | dict.fromkeys(numeric, pa.float64())
        try:
            return csv.read_csv(
                pa.BufferReader(content),
                csv.ReadOptions(column_names=names, skip_rows_after_names=1),
                csv.ParseOptions(delimiter=delimiter, newlines_in_values=quoted),
                csv.ConvertOptions(column_types=types, null_values=_MISSING),
            )
        except pa.ArrowInvalid:
            return None

    # Most files' numbers can be converted in the same pass. Else all is first read as text.
    direct = [n for n in names if marks[n] == "." and not options.missing_values]
    parsed = parse(*direct) or parse()
    if not parsed or _has_blank_or_totals(parsed):
        return None

    def texts(column: str) -> Any:
        return (parsed if parsed[column].type == pa.string() else parse())[column]

    def column_of(column: str, wanted: Feature | None) -> Column:
        if marks[column] is not None and (wanted is None or wanted.kind == "numeric"):
            numbers = _numbers(parsed[column], marks[column], options)
            if numbers is not None:
                return Column(numbers)
        coded = pc.dictionary_encode(texts(column)).combine_chunks()
        cells = gather(column, coded.indices.to_numpy(), coded.dictionary.to_pylist(), style)
        return interpret(cells, wanted)

    return Table(
        names,
        len(parsed),
        column_of,
        lambda column: texts(column).to_pylist(),
        style.where,
        is_text=True,
        may_end_in_totals=options.skip is None,
    )


def _line(head: Sequence[Line], row: int) -> int | None:
    numbers = [number for number, cells in head[1:] if cells]
    return numbers[row] if row < len(numbers) else None


def _has_blank_or_totals(parsed: Any) -> bool:
    rest = parsed
    for name in parsed.column_names:
        cells = rest[name]
        text = cells.type == pa.string()
        rest = rest.filter(
            pc.equal(pc.utf8_trim_whitespace(cells), "") if text else cells.is_null()
        )
    last = parsed.slice(len(parsed) - 1).to_pylist()[0].values()
    return bool(len(rest)) or any(TOTAL.fullmatch(str(cell).strip()) for cell in last)


def _plain_mark(cells: Sequence[str], style: Style) -> str | None:
    """If a column starts with plain numbers, their decimal mark, or "" where nothing tells it."""
    sample = list(set(map(str.strip, cells)).difference(_MISSING, style.options.missing_values))
    mark = style.mark(sample) or ("" if style.delimiter == ";" else ".")
    plain = all(spelling.parse_number(text, mark or ".", None) is not None for text in sample)
    return mark if plain and sample and not any(map(spelling.CODE.fullmatch, sample)) else None


def _numbers(cells: Any, mark: str | None, options: Reading) -> Floats | None:
    """The column's values, if all its cells are numbers that have only one reading."""
    if cells.type == pa.string():
        if mark != "." and pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.ascii_trim_whitespace(cells)
        absent = pc.is_in(cells, pa.array([*_MISSING, *options.missing_values]))
        cells = pc.replace_substring(cells, ",", ".") if mark == "," else cells
        try:
            cells = pc.cast(pc.if_else(absent, pa.scalar(None, pa.string()), cells), pa.float64())
        except pa.ArrowInvalid:
            return None
    return np.asarray(cells.to_numpy(), dtype=np.float64)
