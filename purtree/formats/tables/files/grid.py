"""From the lines of a text file or a sheet to a table, without the lines that are no rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from attrs import evolve

from purtree.base.checks import listing, loosely, short
from purtree.base.errors import DataError, note, warn
from purtree.base.remedies import remedy
from purtree.core.data.spellings import tidy
from purtree.formats.tables.cells.deciding import SAMPLE
from purtree.formats.tables.files.header import (
    Line,
    Sought,
    are_row_names,
    find_header,
    has_gap,
    is_measure,
    misfit_advice,
)
from purtree.formats.tables.table import Cell, Cells, Origin, Table, factorize

TOTAL = re.compile(
    r"(grand |sub)?(totals?|sum|summe|gesamt|totale|totaal"
    r"|[合总總]\s*[计計]|[总總]和|平均[分值数數])[:：]?",
    re.IGNORECASE,
)
_UNIT = re.compile(r"[(\[（].*[)\]）]")
_RULE = re.compile(r"[-=:+]{2,}")  # Under a header in Markdown, or from a database's console.
_MOST_HEADERS = 3  # Survey programs write up to two more lines under the names.
_LISTED = 20  # Lines in a message.
_KEEP = f"or keep it with {remedy('skip', [])}"
LAST_ROWS = 5  # A row of totals may have a few lines of notes under it.


def grid_table(source: Iterable[Line], origin: Origin, sought: Sought) -> Table:
    every = [line for line in source if line.number not in (origin.options.skip or ())]
    lines = [line for line in every if line.width]
    if not lines:
        raise DataError(f"{origin.name} is empty.")
    names, above = find_header(lines, origin, sought)
    body = lines[len(above) :]
    blank = []
    drawn = above and body and origin.delimiter in ("|", " ")
    if drawn and all(map(_RULE.fullmatch, filter(None, body[0].texts))):
        above, body = [*above, body[0]], body[1:]
    start = above[-1].number if above else 0
    if origin.options.has_header and (aside := _lines_with_notes(body, above[-1], len(names))):
        warn(
            f"{origin.name}: left out the cells to the right of the last heading, on line "
            f"{listing(sorted(aside), 5)}. If they belong to the table, mend the file."
        )
        every = [Line(n, cells[: len(names)] if n in aside else cells) for n, cells in every]
        body = [line for line in every if line.number > start and line.width]
    if len(names) == 1:
        body = _with_gaps([line for line in every if line.number > start])
    else:
        body = _without_headers(body, [names, *(line.texts for line in above)], origin)
        empty = (line for line in every if len(line.cells) > 1 and not line.width)
        blank = [line.number for line in empty if start < line.number < lines[-1].number]
    _refuse_ragged(body, len(names), origin)
    if origin.options.skip is None:
        _check_second_header(body[:SAMPLE], len(names), origin)
    if origin.options.skip != frozenset():
        _check_summaries(body, origin)

    def cells_at(index: int) -> list[Cell]:
        return [line.cells[index] for line in body]

    positions = [
        (title or f"column {i + 1}", i)
        for i, title in enumerate(names)
        if title or any(str(cell).strip() for cell in cells_at(i))
    ]
    position = dict(positions)
    _warn_of_side_table(positions, body, origin)
    return Table(
        [title for title, _ in positions],
        len(body),
        lambda name, _wanted: Cells(*factorize(cells_at(position[name]))),
        lambda name: cells_at(position[name]),
        evolve(origin, line=lambda row: body[row].number),
        blank,
        row_names="column 1" if not names[0] and are_row_names(cells_at(0)) else None,
    )


def _lines_with_notes(body: Sequence[Line], header: Line, width: int) -> set[int]:
    """The lines that are whole rows with something beside them, and not rows divided wrongly.

    They have an empty column after the table, or just as many cells as the header's line.
    """
    longer = [line for line in body if len(line.cells) > width and line.width > width]
    is_apart = has_gap(longer, width)
    return {line.number for line in longer if is_apart or len(line.cells) == len(header.cells)}


def _warn_of_side_table(
    positions: Sequence[tuple[str, int]], body: Sequence[Line], origin: Origin
) -> None:
    """Notice headed columns that stand apart, after an empty one, and end early."""
    gaps = [place for place, ((_, i), (_, j)) in enumerate(pairwise(positions), 1) if j > i + 1]
    for gap in gaps:
        if all(line.width <= positions[gap][1] for line in body[(len(body) + 1) // 2 :]):
            apart = [name for name, _ in positions[gap:]]
            warn(
                f"{origin.name}: {listing(apart)} may be a second table, beside the first. "
                f"If so, give {remedy('ignore', apart)}."
            )
            return


def _with_gaps(lines: Sequence[Line]) -> list[Line]:
    """The rows of a single column, where an empty line between two rows is a missing value."""
    filled = [position for position, line in enumerate(lines) if line.cells]
    if not filled:
        return []
    if len(filled) > 1 and filled == list(range(1, 2 * len(filled), 2)):  # Double spacing.
        return [lines[position] for position in filled]
    return [line if line.cells else Line(line.number, [""]) for line in lines[: filled[-1] + 1]]


def plain_name(cell: Cell) -> str:
    """A cell as a name. In joined files, a byte-order mark can stand before a quote."""
    return loosely(tidy(str(cell)).strip('"'))


def _without_headers(
    body: list[Line], headers: Sequence[Sequence[str]], origin: Origin
) -> list[Line]:
    """The rows without those that repeat the header, as where files have been joined."""

    def form(cells: Sequence[Cell]) -> list[str]:
        return list(filter(None, map(plain_name, cells)))

    known = list(map(form, headers))
    firsts = {"", *(names[0] for names in known if names)}
    again = {n for n, cells in body if plain_name(cells[0]) in firsts and form(cells) in known}
    kept = [line for line in body if line.number not in again]
    # In a table of shopping baskets, each column's name is also its value.
    if not again or all(
        any(i < len(cells) and plain_name(cells[i]) == plain_name(name) for _, cells in kept)
        for i, name in enumerate(headers[0])
    ):
        return body
    numbers = ", ".join(map(str, sorted(again)[:_LISTED]))
    note(f"{origin.name}: left out line {numbers}, where the header is repeated.")
    return kept


def _refuse_ragged(body: Sequence[Line], width: int, origin: Origin) -> None:
    uneven = (line for line in body if len(line.cells) != width)
    if ragged := [line for line in uneven if len(line.cells) < width or line.width > width]:
        more = f", as on {len(ragged) - 1:,} more lines" if ragged[1:] else ""
        skip = origin.options.skipping(line.number for line in ragged[:_LISTED])
        advice = f"Mend the file, or give {skip}."
        if len(ragged) > 1 and 2 * len(ragged) > len(body):  # Skipping would leave little.
            advice = misfit_advice(origin)
        raise DataError(
            f"{origin.name}, line {ragged[0].number}: {len(ragged[0].cells)} cells where the "
            f"header has {width}{more}. {advice}"
        )


def _check_summaries(body: Sequence[Line], origin: Origin) -> None:
    """Refuse a first row of units in brackets, or a first or last row that alone is a "total"."""
    if len(body) < 3:
        return
    ending = [body[-size:] for size in range(1, min(LAST_ROWS, len(body)) + 1)]
    suspects = [
        (body[:1], _UNIT, "units"),
        (body[:1], TOTAL, "totals"),
        *((lines, TOTAL, "totals") for lines in ending if all(n.is_lone for n in lines[1:])),
    ]
    for lines, form, kind in suspects:
        i, text = next(((i, text) for i, text in enumerate(lines[0].texts) if text), (0, ""))
        alike = (form.fullmatch(str(other.cells[i]).strip()) for other in body)
        if form.fullmatch(text) and sum(map(bool, alike)) == 1:
            message = (
                f"{origin.name}, line {lines[0].number}: {short(text)} starts what looks like a "
                f"row of {kind}. Leave it out with {origin.options.skipping(n for n, _ in lines)}"
            )
            keep = _KEEP if origin.options.skip is None else "or rename it if it is a true row"
            raise DataError(f"{message}, {keep}.")


def _check_second_header(body: Sequence[Line], width: int, origin: Origin) -> None:
    """Notice first rows of words that occur nowhere else, where the other values all recur.

    One such row may be a rare case, and earns a warning. Two are refused.
    """
    rows = [line.texts[:width] for line in body]
    columns = [Counter(cells) for cells in zip(*rows, strict=True)]
    later = rows[_MOST_HEADERS - 1 :]
    recurring = [
        i
        for i, counts in enumerate(columns)
        if len(later) > 2 and sum(counts[row[i]] == 1 for row in later) <= len(later) // 20
    ]

    def is_header(row: Sequence[str], least: int) -> bool:
        filled = [i for i in recurring if row[i]]
        alone = all(columns[i][row[i]] == 1 for i in filled)
        return len(filled) >= least and alone and not any(map(is_measure, row))

    if rows and is_header(rows[0], least=2):
        has_third = is_header(rows[1], least=1)  # Orange's third line marks only the class.
        skip = origin.options.skipping(line.number for line in body[: 1 + has_third])
        message = (
            f"{origin.name}, line {body[0].number} looks like a second header, since none of its "
            f"cells occurs again. Leave it out with {skip}, {_KEEP}."
        )
        if has_third:
            raise DataError(message)
        warn(message)
