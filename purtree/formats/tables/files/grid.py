"""From the lines of a text file or a sheet to a table, without the lines that are no rows."""

import re
from array import array
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from statistics import mode

import numpy as np
from attrs import evolve
from toolz import partition_all, unique

from purtree.base.checks import listing, loosely, short
from purtree.base.errors import DataError, note, warn
from purtree.base.remedies import remedy, runs
from purtree.base.values import Bools, Ints
from purtree.core.data.schema import Feature
from purtree.core.data.spellings import tidy
from purtree.formats.tables.cells.deciding import SAMPLE
from purtree.formats.tables.cells.plain import plain_numbers
from purtree.formats.tables.files.header import (
    Line,
    Sought,
    are_row_names,
    find_header,
    has_gap,
    is_measure,
    misfit_advice,
)
from purtree.formats.tables.files.stack import Stack
from purtree.formats.tables.table import Cell, Cells, Column, Origin, Table, factorize

_TOTAL = re.compile(
    r"(grand |sub)?(totals?|sum|summe|gesamt|totale|totaal"
    r"|[合总總]\s*[计計]|[总總]和|平均[分值数數])[:：]?",
    re.IGNORECASE,
)
_UNIT = re.compile(r"[(\[（].*[)\]）]")
_RULE = re.compile(r"[-=:+]{2,}")  # Under a header in Markdown, or from a database's console.
_MOST_HEADERS = 3  # Survey programs write up to two more lines under the names.
_LISTED = 20  # Lines in a note.
_MOST_RUNS = 200  # Of lines, in a remedy that someone would paste.
_BLOCK = 64  # So many rows still fit the processor's cache when they are turned into columns.
_KEEP = f"or keep it with {remedy('skip', [])}"
_LAST_ROWS = 5  # A row of totals may have a few lines of notes under it.


def grid_table(source: Iterable[Line], origin: Origin, sought: Sought) -> Table:
    """The lines are read once, and only the first, the last and the odd ones are kept whole."""
    skip = origin.options.skip
    lines = (line for line in source if line.number not in skip) if skip else iter(source)
    start = _start(lines)
    head = [line for line in start if line.width]
    if not head:
        raise DataError(f"{origin.name} is empty.")
    names, above = find_header(head, origin, sought)
    first = head[len(above) :]
    drawn = above and first and origin.delimiter in ("|", " ")
    if drawn and all(map(_RULE.fullmatch, filter(None, first[0].texts))):
        above, first = [*above, first[0]], first[1:]
    body: Iterable[Line] = chain(start[start.index(above[-1]) + 1 :] if above else start, lines)
    if len(names) == 1:
        body = _with_gaps(list(body))

    sieve = _Sieve(names, above, first)
    stack = Stack(map(sieve.rows, partition_all(_BLOCK, body)), is_text=bool(origin.delimiter))
    numbers = np.array(sieve.numbers, dtype=np.int64)
    kept = ~np.isin(numbers, sieve.blank)
    ragged = _ragged(sieve, origin)
    if _repeats_header(sieve, stack, kept & ~np.isin(numbers, sieve.again)):
        again = ", ".join(map(str, sieve.again[:_LISTED]))
        note(f"{origin.name}: left out line {again}, where the header is repeated.")
        kept &= ~np.isin(numbers, sieve.again)
        ragged = [line for line in ragged if line.number not in sieve.again]
    _refuse_ragged(ragged, sieve, int(kept.sum()), origin)

    shown = {*numbers[kept][:SAMPLE].tolist(), *numbers[kept][-_LAST_ROWS:].tolist()}
    first = [Line(n, cells[: len(names)]) for n, cells in first if n in shown]
    last = [line for line in sieve.last if line.number in shown]
    if skip is None:
        _check_second_header(first, origin)
    if skip != frozenset() and kept.sum() > 2:
        _check_summaries(first[:1], last, lambda index: stack.cells(index, kept), origin)
    table = _table(names, stack, numbers, kept, origin)
    if not sieve.blank:
        return table
    whole = _table(names, stack, numbers, kept | np.isin(numbers, sieve.blank), origin)
    return evolve(table, with_blanks=whole)


def _start(lines: Iterator[Line]) -> list[Line]:
    """The first lines, up to a sample of those that are not empty."""
    start = []
    filled = 0
    while filled < SAMPLE and (line := next(lines, None)):
        start.append(line)
        filled += bool(line.width)
    return start


class _Sieve:
    """It cuts lines to the header's width, and notes those that may be no rows.

    `blank` are the numbers of lines with only empty cells, and `again` of those that are like the
    header. `uneven` lines have more or fewer cells than is `usual`, or some past the header's.
    """

    def __init__(self, names: Sequence[str], above: Sequence[Line], first: Sequence[Line]) -> None:
        self.names = names
        self.headers = [_form(names), *(_form(line.cells) for line in above)]
        self.ends = {name for form in self.headers for name in form[:1] + form[-1:]}
        self.usual = max(mode(len(line.cells) for line in first) if first else 0, len(names))
        self.numbers = array("q")
        self.blank: list[int] = []
        self.again: list[int] = []
        self.uneven: list[Line] = []
        self.last: deque[Line] = deque(maxlen=_LAST_ROWS)

    def rows(self, lines: Sequence[Line]) -> Sequence[Sequence[Cell]]:
        numbers, rows = zip(*lines, strict=True)
        if not self._are_ordinary(rows):
            return list(filter(None, map(self._row, lines)))
        self.numbers.extend(numbers)
        self.last.extend(lines)
        return rows

    def _are_ordinary(self, rows: Sequence[Sequence[Cell]]) -> bool:
        """Whether their sizes and their ends show at a glance that no line needs a closer look."""
        if {*map(len, rows), self.usual} != {len(self.names)}:
            return False
        ends = [str(cells[0] or cells[-1]).strip() for cells in rows]
        joined = loosely(" ".join(ends))
        return all(ends) and not any(name in joined for name in self.ends)

    def _row(self, line: Line) -> Sequence[Cell] | None:
        width = len(self.names)
        reach = line.width
        if width > 1 and len(line.cells) < 2 and not reach:
            return None
        if reach > width or (reach and len(line.cells) != self.usual):
            self.uneven.append(line)
        fitted = Line(line.number, [*line.cells[:width], *[""] * (width - len(line.cells))])
        self.numbers.append(line.number)
        first = next((cell for cell in fitted.cells if str(cell).strip()), None)
        if width > 1 and first is None:
            self.blank.append(line.number)
            return fitted.cells
        self.last.append(fitted)
        if (
            width > 1
            and _plain_name(first or "") in self.ends
            and _form(line.cells) in self.headers
        ):
            self.again.append(line.number)
        return fitted.cells


def _table(names: Sequence[str], stack: Stack, numbers: Ints, kept: Bools, origin: Origin) -> Table:
    def is_filled(index: int, start: int = 0) -> bool:
        return any(str(cell).strip() for cell in islice(stack.cells(index, kept), start, None))

    titled = [
        (name or f"column {i + 1}", i) for i, name in enumerate(names) if name or is_filled(i)
    ]
    position = dict(titled)
    lines = numbers[kept]

    def cells(name: str) -> list[Cell]:
        return list(stack.cells(position[name], kept))

    def column(name: str, wanted: Feature | None) -> Column | Cells:
        if origin.delimiter and (wanted is None or wanted.kind == "numeric"):
            text = stack.joined(position[name], kept)
            if found := plain_numbers(text, origin.notation(name, wanted), origin.options):
                return found
        return Cells(*factorize(stack.cells(position[name], kept)))

    def review(used: Collection[str]) -> None:
        """Notice headed columns that stand apart, after an empty one, and end early."""
        gaps = (place for place, ((_, i), (_, j)) in enumerate(pairwise(titled), 1) if j > i + 1)
        for gap in gaps:
            apart = [name for name, _ in titled[gap:] if name in used]
            if apart and not any(is_filled(i, (len(lines) + 1) // 2) for _, i in titled[gap:]):
                warn(
                    f"{origin.name}: {listing(apart)} may be a second table, beside the first. "
                    f"If so, give {remedy('ignore', apart)}."
                )
                return

    is_named = not names[0] and are_row_names(list(stack.cells(0, kept)))
    return Table(
        [name for name, _ in titled],
        len(lines),
        column,
        cells,
        evolve(origin, line=lines.item),
        row_names="column 1" if is_named else None,
        review=review,
    )


def _with_gaps(lines: Sequence[Line]) -> list[Line]:
    """The rows of a single column, where an empty line between two rows is a missing value."""
    filled = [position for position, line in enumerate(lines) if line.cells]
    if not filled:
        return []
    if len(filled) > 1 and filled == list(range(1, 2 * len(filled), 2)):  # Double spacing.
        return [lines[position] for position in filled]
    return [line if line.cells else Line(line.number, [""]) for line in lines[: filled[-1] + 1]]


def _plain_name(cell: Cell) -> str:
    """A cell as a name. In joined files, a byte-order mark can stand before a quote."""
    return loosely(tidy(str(cell)).strip('"'))


def _form(cells: Sequence[Cell]) -> list[str]:
    return list(filter(None, map(_plain_name, cells)))


def _repeats_header(sieve: _Sieve, stack: Stack, others: Bools) -> bool:
    """As where files have been joined. But in shopping baskets, a column's name is its value."""
    return bool(sieve.again) and not all(
        _plain_name(name) in map(_plain_name, unique(stack.cells(index, others)))
        for index, name in enumerate(sieve.names)
    )


def _ragged(sieve: _Sieve, origin: Origin) -> list[Line]:
    """The lines whose cells may be in the wrong columns. Others have a note beside them.

    In text, only an empty column tells a note from a cell that was pushed out. An empty last cell
    can hide that a row has one cell too many or too few.
    """
    width = len(sieve.names)
    longer = [line for line in sieve.uneven if line.width > width]
    are_notes = origin.options.has_header and (has_gap(longer, width) or not origin.delimiter)
    if longer and are_notes:
        warn(
            f"{origin.name}: left out the cells to the right of the last heading, on line "
            f"{listing((line.number for line in longer), 5)}. If they belong to the table, mend "
            "the file."
        )

    def is_ragged(line: Line) -> bool:
        if line.width > width:
            return not are_notes
        size = len(line.cells)
        return size < width or (abs(size - sieve.usual) == 1 and line.width < size)

    return list(filter(is_ragged, sieve.uneven))


def _refuse_ragged(ragged: Sequence[Line], sieve: _Sieve, n_rows: int, origin: Origin) -> None:
    if not ragged:
        return
    numbers = [line.number for line in ragged]
    advice = f"Mend the file, or give {origin.options.skipping(numbers)}."
    if (len(ragged) > 1 and 2 * len(ragged) > n_rows) or len(list(runs(numbers))) > _MOST_RUNS:
        advice = misfit_advice(origin)
    size, width = len(ragged[0].cells), len(sieve.names)
    is_hidden = size >= width >= ragged[0].width
    expected = f"most rows have {sieve.usual}" if is_hidden else f"the header has {width}"
    more = f", as on {len(ragged) - 1:,} more lines" if ragged[1:] else ""
    raise DataError(
        f"{origin.name}, line {numbers[0]}: {size} cells where {expected}{more}. {advice}"
    )


def _check_summaries(
    first: Sequence[Line],
    last: Sequence[Line],
    column: Callable[[int], Iterable[Cell]],
    origin: Origin,
) -> None:
    """Refuse a first row of units in brackets, or a first or last row that alone is a "total"."""
    ending = [last[-size:] for size in range(1, len(last) + 1)]
    suspects = [
        *(([line], _UNIT, "units") for line in first),
        *(([line], _TOTAL, "totals") for line in first),
        *((lines, _TOTAL, "totals") for lines in ending if all(n.is_lone for n in lines[1:])),
    ]
    for lines, form, kind in suspects:
        i, text = next(((i, text) for i, text in enumerate(lines[0].texts) if text), (0, ""))
        alike = (form.fullmatch(str(cell).strip()) for cell in column(i))
        if form.fullmatch(text) and sum(map(bool, alike)) == 1:
            message = (
                f"{origin.name}, line {lines[0].number}: {short(text)} starts what looks like a "
                f"row of {kind}. Leave it out with {origin.options.skipping(n for n, _ in lines)}"
            )
            keep = _KEEP if origin.options.skip is None else "or rename it if it is a true row"
            raise DataError(f"{message}, {keep}.")


def _check_second_header(body: Sequence[Line], origin: Origin) -> None:
    """Notice first rows of words that occur nowhere else, where the other values all recur.

    One such row may be a rare case, and earns a warning. Two are refused.
    """
    if not body or any(map(is_measure, body[0].texts)):
        return
    rows = [line.texts for line in body]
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

    if is_header(rows[0], least=2):
        has_third = is_header(rows[1], least=1)  # Orange's third line marks only the class.
        skip = origin.options.skipping(line.number for line in body[: 1 + has_third])
        message = (
            f"{origin.name}, line {body[0].number} looks like a second header, since none of its "
            f"cells occurs again. Leave it out with {skip}, {_KEEP}."
        )
        if has_third:
            raise DataError(message)
        warn(message)
