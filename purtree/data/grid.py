"""From the rows of a text file or a sheet to a table: header, blank lines, ragged rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import TypeAlias

from purtree._checks import short
from purtree.data import spelling
from purtree.data.cells import SAMPLE, Style, gather, interpret, tidy
from purtree.data.limits import MAX_COLUMNS, check_limit
from purtree.data.options import Reading
from purtree.data.table import Table, factorize
from purtree.errors import DataError

Line: TypeAlias = tuple[int, list[str]]  # A row's line number and its cells.

TOTAL = re.compile(
    r"(grand |sub)?(totals?|sum|summe|gesamt|totale|totaal|合计|合計|总计|總計|总和|總和):?",
    re.IGNORECASE,
)
_UNIT = re.compile(r"[(\[（].*[)\]）]")


def _filled_width(cells: list[str]) -> int:
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def skip_advice(lines: Sequence[int]) -> str:
    return f"skip={list(lines)} (--skip {','.join(map(str, lines))})"


def file_style(
    name: str,
    options: Reading,
    delimiter: str,
    rows: Sequence[list[str]],
    line: Callable[[int], int],
) -> Style:
    sample = map(str.strip, chain.from_iterable(rows[:SAMPLE]))
    mark = spelling.decimal_mark(set(sample))
    return Style(options, mark, delimiter, line, lambda row: f"{name}, line {line(row)}")


def header_names(name: str, lines: Sequence[Line]) -> list[str]:
    """The names on the first line, which must reach as far as most rows do."""
    number, header = lines[0]
    check_limit(f"{name} has too many columns", _filled_width(header), MAX_COLUMNS)
    names = [tidy(cell) for cell in header[: _filled_width(header)]]
    head = lines[:SAMPLE]
    usual = Counter(_filled_width(cells) for _, cells in reversed(head)).most_common(1)[0][0]
    if len(names) < usual or sum(map(bool, names)) < usual / 2:
        full = next((n for n, cells in head[1:] if _filled_width(cells) >= usual), number + 1)
        above = [n for n, _ in head if n < full]
        raise DataError(
            f"{name}, line {number}: the header names {sum(map(bool, names))} of {usual} columns. "
            f"If a title or notes stand above the real header, give {skip_advice(above)}; "
            "if the cells are divided wrongly, delimiter= (--delimiter)."
        )
    return names


def grid_table(name: str, source: Iterable[Line], options: Reading, delimiter: str) -> Table:
    lines: list[Line] = []
    blank = []
    for number, cells in source:
        if number in (options.skip or ()):
            continue
        # In a file of one column, a quoted empty cell is a missing value.
        if any(map(str.strip, cells)) or (cells == [""] and lines and len(lines[0][1]) == 1):
            lines.append((number, cells))
        elif len(cells) > 1 and lines:
            blank.append(number)
    if not lines:
        raise DataError(f"{name} is empty.")
    names = header_names(name, lines)
    body = lines[1:]
    for number, cells in body:
        if len(cells) != len(names) and (
            len(cells) < len(names) or _filled_width(cells) > len(names)
        ):
            raise DataError(
                f"{name}, line {number}: {len(cells)} cells where the header has {len(names)}. "
                f"Mend the line, or leave it out with {skip_advice([number])}."
            )
    rows = [cells for _, cells in body]
    positions = [
        (title or f"column {i + 1}", i)
        for i, title in enumerate(names)
        if title or any(row[i].strip() for row in rows)
    ]
    if options.skip is None:
        _refuse_summaries(name, body)
    style = file_style(name, options, delimiter, rows, lambda row: body[row][0])
    position = dict(positions)

    def cells_of(column: str) -> list[str]:
        index = position[column]
        return [row[index] for row in rows]

    return Table(
        [title for title, _ in positions],
        len(rows),
        lambda column, wanted: interpret(
            gather(column, *factorize(cells_of(column)), style), wanted
        ),
        cells_of,
        style.where,
        is_text=True,
        may_end_in_totals=options.skip is None,
        blank_lines=[number for number in blank if number < lines[-1][0]],
    )


def _refuse_summaries(name: str, body: Sequence[Line]) -> None:
    """Refuse a first row of units in brackets, or a last row that alone is labelled "total"."""
    if len(body) < 3:
        return
    for (number, cells), form, kind in ((body[0], _UNIT, "units"), (body[-1], TOTAL, "totals")):
        filled = [(i, cell.strip()) for i, cell in enumerate(cells) if cell.strip()]
        for i, cell in filled[:1]:
            if (
                form.fullmatch(cell)
                and sum(bool(form.fullmatch(r[i].strip())) for _, r in body) == 1
            ):
                raise DataError(
                    f"{name}, line {number}: {short(cell)} starts what looks like a row of {kind}. "
                    f"Leave it out with {skip_advice([number])}, "
                    'or keep it with skip=[] (--skip "").'
                )
