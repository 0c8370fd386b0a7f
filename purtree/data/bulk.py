"""Parsing large, regular delimited files with Arrow, to the same result as the csv module."""

from collections.abc import Callable, Sequence
from functools import cache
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
    content: bytes,
    head: Sequence[Line],
    options: Reading,
    delimiter: str,
    exact: Callable[[], Table],
) -> Table | None:
    """The table, or None if the file has a blank, ragged or oddly quoted row."""
    if len(head) <= SAMPLE:
        return None
    names = grid_table(name, head[:SAMPLE], options, delimiter).names
    quoted = b'"' in content
    odd = quoted and (content.count(b'"') % 2 or f'{delimiter} "'.encode() in content)
    if odd or len(names) < 2 or len(names) != len(head[0][1]):
        return None
    try:
        parsed = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(column_names=names, skip_rows_after_names=1, block_size=4 << 20),
            csv.ParseOptions(delimiter=delimiter, newlines_in_values=quoted),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    rest = parsed
    for column in names:
        rest = rest.filter(pc.equal(pc.utf8_trim_whitespace(rest[column]), ""))
    last = parsed.slice(len(parsed) - 1).to_pylist()[0].values()
    if len(rest) or any(TOTAL.fullmatch(cell.strip()) for cell in last):
        return None

    located = cache(exact)  # Line numbers are worked out only for a message.
    style = file_style(
        name,
        options,
        delimiter,
        [cells for _, cells in head[1:]],
        lambda row: _line(head, row) or int(located().where(row).rpartition(" ")[2]),
    )

    def column_of(column: str, wanted: Feature | None) -> Column:
        if wanted is None or wanted.kind == "numeric":
            numbers = _plain_numbers(parsed[column], style)
            if numbers is not None:
                return Column(numbers)
        coded = pc.dictionary_encode(parsed[column]).combine_chunks()
        cells = gather(column, coded.indices.to_numpy(), coded.dictionary.to_pylist(), style)
        return interpret(cells, wanted)

    return Table(
        names,
        len(parsed),
        column_of,
        lambda column: parsed[column].to_pylist(),
        style.where,
        is_text=True,
        may_end_in_totals=options.skip is None,
    )


def _line(head: Sequence[Line], row: int) -> int | None:
    numbers = [number for number, cells in head[1:] if cells]
    return numbers[row] if row < len(numbers) else None


def _plain_numbers(texts: Any, style: Style) -> Floats | None:
    """The column's values, if its cells are numbers that have only one reading."""
    sample = [text.strip() for text in texts.slice(0, SAMPLE).to_pylist()]
    mark = style.mark(sample) or (None if style.delimiter == ";" else ".")
    numeric = [spelling.parse_number(text, mark or ".", None) is not None for text in sample]
    words = any(
        not fits and text not in _MISSING for fits, text in zip(numeric, sample, strict=True)
    )
    if words or not any(numeric) or any(map(spelling.CODE.fullmatch, sample)):
        return None
    if mark != ".":
        if pc.any(pc.match_substring(texts, ".")).as_py():
            return None
        texts = pc.replace_substring(texts, ",", ".") if mark else texts
    try:
        if not style.options.missing_values and all(numeric):
            return _floats(texts)
    except pa.ArrowInvalid:
        pass  # Spaces or missing cells come after the sample.
    texts = pc.ascii_trim_whitespace(texts)
    absent = pc.is_in(texts, pa.array([*_MISSING, *style.options.missing_values]))
    try:
        return _floats(pc.if_else(absent, pa.scalar(None, pa.string()), texts))
    except pa.ArrowInvalid:
        return None


def _floats(texts: Any) -> Floats:
    return np.asarray(pc.cast(texts, pa.float64()).to_numpy(), dtype=np.float64)
