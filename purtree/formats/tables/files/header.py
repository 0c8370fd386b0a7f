"""Finding the names of the columns among the first lines of a file or a sheet."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import filterfalse, pairwise, takewhile
from typing import NamedTuple, TypeAlias

from purtree.base.checks import MAX_COLUMNS, check_limit, find_name, listing, loosely, short
from purtree.base.errors import DataError, note
from purtree.base.remedies import remedy
from purtree.base.values import as_text
from purtree.core.data.notation import MISSING, MISSING_MEASURES
from purtree.core.data.spellings import tidy
from purtree.formats.tables.cells.numbers import looks_numeric
from purtree.formats.tables.cells.times import is_clock_shaped, stamp_in
from purtree.formats.tables.table import Cell, Origin

NEAR_THE_TOP = 30  # The lines within which a header is looked for.
_YEAR = re.compile(r"(19|20)\d\d")


class Line(NamedTuple):
    number: int
    cells: Sequence[Cell]

    @property
    def texts(self) -> list[str]:
        return [tidy(as_text(cell)) for cell in self.cells]

    @property
    def width(self) -> int:
        """How far the filled cells reach."""
        width = len(self.cells)
        while width and not str(self.cells[width - 1]).strip():
            width -= 1
        return width

    @property
    def is_lone(self) -> bool:
        """Whether only one cell is filled, as in a title or a note."""
        return sum(map(bool, self.texts)) == 1

    def names(self, sought: "Sought") -> bool:
        texts = self.texts
        return bool(sought) and all(find_name(name, texts) for name in sought)


Sought: TypeAlias = Collection[str]  # The columns that the caller is after, such as the target.


class Header(NamedTuple):
    """The names, where an unnamed column has "", and the lines above the first row."""

    names: list[str]
    above: Sequence[Line]


def find_header(head: Sequence[Line], origin: Origin, sought: Sought) -> Header:
    """`head` is the first lines that are not empty."""
    options = origin.options
    title = _title(head, options.has_header, sought)
    if title:
        numbers = ", ".join(str(line.number) for line in title)
        note(f"{origin.name}: took the text above the table for a title (line {numbers}).")
    first, *rest = head[len(title) :]
    check_limit(f"{origin.name} has too many columns", first.width, MAX_COLUMNS)
    above = [*title, first] if options.has_header else title
    if options.names or not options.has_header:
        width = max(line.width for line in (first, *rest) if len(line.cells) == len(first.cells))
        if options.names and not width <= len(options.names) <= len(first.cells):
            raise DataError(
                f"{origin.name}, line {first.number}: {width} cells, but {len(options.names)} "
                f"names are given: {listing(options.names)}."
            )
        return Header(list(options.names or (f"column {i + 1}" for i in range(width))), above)
    _refuse_buried(first, rest, origin, sought)
    names = _undecorated(first.texts[: first.width], rest)
    if options.header is None and _is_data(first, rest, sought):
        raise DataError(
            f"{origin.name}, line {first.number}: there seems to be no header, since "
            f"{listing(names, 5)} look like the rows below. Name the {first.width} columns with "
            f"{remedy('names')}, or give {remedy('header', False)} to call them 'column 1', "
            f"'column 2' and so on. If these are names, give {remedy('header', True)}."
        )
    if _lacks_name_of_rows(first, rest):
        return Header(["", *names], above)
    usual = _usual_width([first, *rest])
    if first.names(sought) and has_gap(rest, len(names)):
        usual = min(usual, len(names))
    unnamed = takewhile(lambda i: not names[i], range(len(names)))
    margin = sum(not any(any(line.texts[i : i + 1]) for line in rest) for i in unnamed)
    if len(names) < usual or sum(map(bool, names)) < (usual - margin) / 2:
        full = next(line.number for line in [*rest, first] if line.width >= usual)
        skipped = [line.number for line in head if line.number < full] or [first.number]
        advice = (
            f"If notes stand above the real header, give {options.skipping(skipped)}; if the "
            f"cells are divided wrongly, {remedy('delimiter')}."
        )
        if origin.delimiter == " " and first.names(sought):
            advice = misfit_advice(origin)
        raise DataError(
            f"{origin.name}, line {first.number}: the header names {sum(map(bool, names))} of "
            f"{usual} columns. {advice}"
        )
    return Header(names, above)


def has_gap(lines: Sequence[Line], column: int) -> bool:
    """Whether a column is empty in every line, and so parts the table from what is beside it."""
    return not any(str(line.cells[column]).strip() for line in lines if len(line.cells) > column)


def misfit_advice(origin: Origin) -> str:
    """What to do where the header does not fit most rows."""
    if origin.delimiter == " ":
        return 'Blanks divide the cells, so put "quotes" round those that hold one, or save as CSV.'
    return f"Mend the header or, if the cells are divided wrongly, give {remedy('delimiter')}."


def _undecorated(names: list[str], rest: Sequence[Line]) -> list[str]:
    """The names without the lone # that NumPy writes before them, or single quotes round all."""
    if names[0] == "#" and rest and all(len(line.cells) == len(names) - 1 for line in rest):
        names = names[1:]
    quoted = all(len(name) > 2 and name[0] == name[-1] == "'" for name in names)
    return [name[1:-1] for name in names] if quoted else names


def _usual_width(lines: Sequence[Line]) -> int:
    return Counter(line.width for line in reversed(lines)).most_common(1)[0][0]


def _title(lines: Sequence[Line], has_header: bool, sought: Sought) -> list[Line]:
    """The lone cells that stand above a full header."""

    def is_lone(line: Line) -> bool:
        return line.is_lone if has_header else len(line.cells) == 1

    lone = list(takewhile(is_lone, lines))
    below = lines[len(lone) :]
    if not (lone and below and _usual_width(below) > 1):
        return []
    if not has_header or below[0].names(sought):
        return lone
    is_header = any(line.names(sought) for line in lone) or _is_data(below[0], below[1:], ())
    return [] if is_header else lone


def _refuse_buried(first: Line, rest: Sequence[Line], origin: Origin, sought: Sought) -> None:
    if first.names(sought):
        return
    for position, line in enumerate(rest[:NEAR_THE_TOP]):
        if line.names(sought) and not _is_data(line, rest[position + 1 :], sought):
            above = [first.number, *(other.number for other in rest[:position])]
            raise DataError(
                f"{origin.name}, line {line.number} looks like the header, since it names "
                f"{short(next(iter(sought)))}. Leave out the lines above it with "
                f"{origin.options.skipping(above)}."
            )


def _lacks_name_of_rows(first: Line, rest: Sequence[Line]) -> bool:
    """Whether this is a table as R writes it, with distinct row names that have no heading."""
    size = len(first.cells) + 1
    return (
        all(len(line.cells) == size for line in rest)
        and any(line.width == size for line in rest)
        and are_row_names([line.cells[0] for line in rest])
    )


def are_row_names(cells: Sequence[Cell]) -> bool:
    """Whether the cells are all different, and are words or whole numbers."""
    texts = [as_text(cell).strip() for cell in cells]
    measured = any(is_measure(text) and not text.isdecimal() for text in texts[:NEAR_THE_TOP])
    return len({*texts} - {""}) == len(texts) > 1 and not measured


def is_measure(cell: Cell) -> bool:
    return looks_numeric(cell) or is_clock_shaped(cell) or stamp_in(cell) is not None


def is_absent(text: str) -> bool:
    return text in MISSING or text.lower() in MISSING_MEASURES


def _is_data(line: Line, below: Sequence[Line], sought: Sought) -> bool:
    """Whether a line is like the rows below it, and so is no header.

    A cell fits its column if both hold numbers, or if it occurs there again. One word above a
    column of numbers, or one sought name that does not fit, makes a header.
    """
    own = line.texts
    alike = (other for other in below if len(other.cells) == len(own))
    rows = [n.cells for n in alike if tidy(as_text(n.cells[-1])) != own[-1] or n.texts != own]
    figures = [text for text in own if text.isdecimal()]
    rising = all(int(b) == int(a) + 1 for a, b in pairwise(figures))
    numbered = (len(figures) > 1 and all(map(_YEAR.fullmatch, figures))) or len(figures) == len(
        own
    ) > 2
    if not rows or (rising and numbered) or (len(sought) > 1 and line.names(sought)):
        return False
    fits = apart = measures = 0
    for text, cells in zip(own, zip(*rows, strict=True), strict=True):
        counts = Counter(filterfalse(is_absent, map(tidy, map(as_text, cells))))
        if is_absent(text) or not counts:
            continue
        sample = list(counts)[:NEAR_THE_TOP]
        measured = 2 * sum(map(is_measure, sample)) > len(sample)
        if text in counts or (measured and is_measure(text)):
            fits += 1
            measures += measured
        elif measured or loosely(text) in map(loosely, sought):
            return False
        elif 2 * len(counts) <= counts.total():
            apart += 1
    return fits > apart and (measures > 0 or 2 * fits > len(own))
