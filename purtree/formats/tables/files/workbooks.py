"""Reading one sheet of a workbook.

openpyxl reads xlsx, since it shows formulas and errors such as #N/A. calamine reads the rest.
"""

import datetime as dt
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice

from purtree.base.checks import find_name, listing, optional
from purtree.base.errors import DataError, warn
from purtree.base.guest import ignoring
from purtree.base.remedies import remedy
from purtree.base.values import as_text
from purtree.formats.tables.cells.durations import duration_text
from purtree.formats.tables.files.grid import grid_table
from purtree.formats.tables.files.header import NEAR_THE_TOP, Line, Sought
from purtree.formats.tables.files.mending import mended_xls, mended_xlsx
from purtree.formats.tables.files.packed import checked_zip
from purtree.formats.tables.table import Cell, Origin, Table

_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_")  # XML cannot hold control characters.
_ISO_DURATION = re.compile(r"(-?)PT(\d+)H(\d\d)M(\d\d(?:\.\d+)?)S")
# A clock that passes 24 hours comes from the libraries as one of the calendar's first days.
_DAY_ZERO = dt.datetime(1899, 12, 31)
_FIRST_DAYS = dt.datetime(1900, 2, 28)


def as_cell(value: object) -> Cell:
    """A number stays one. Any other value becomes text that has a single reading."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        exact = isinstance(value, float) or abs(value) <= 2**53
        return "" if value != value else value if exact else str(value)
    if isinstance(value, dt.timedelta):
        return duration_text(value)
    if isinstance(value, dt.datetime) and value.time() == dt.time():
        value = value.date()
    return "" if value is None else as_text(value)


def read_xlsx(content: bytes, origin: Origin, sought: Sought) -> Table:
    openpyxl = optional("openpyxl", "excel", "Reading xlsx")
    with checked_zip(origin.name, content) as archive:
        parts = {path: archive.read(path) for path in archive.namelist()}
    fast = not any(b"mergeCell " in part for part in parts.values())  # That hides merged cells.
    mended = mended_xlsx(origin.name, parts)
    with ignoring(UserWarning):  # About styles.
        book = openpyxl.load_workbook(mended, read_only=fast, data_only=True)

    def lines(title: str) -> list[Line]:
        sheet = book[title]
        if fast:
            sheet.reset_dimensions()  # Some programs record a wrong size, which cuts the table.
        merged = () if fast else sheet.merged_cells.ranges
        spans = [(m.min_row - 1, m.max_row - 1, m.min_col - 1) for m in merged]
        with ignoring(UserWarning):  # About a date past the calendar, which becomes #VALUE!.
            rows = [list(map(_unescaped, row)) for row in sheet.iter_rows(values_only=True)]
        return _lines(rows, spans)

    return _sheet_table([sheet.title for sheet in book.worksheets], lines, origin, sought)


def _unescaped(value: object) -> object:
    if isinstance(value, str) and "_x" in value:
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value)
    return value


def read_by_calamine(content: bytes, origin: Origin, sought: Sought) -> Table:
    calamine = optional("python_calamine", "excel", "Reading xls and ods")
    if zipfile.is_zipfile(io.BytesIO(content)):
        with checked_zip(origin.name, content) as archive:
            is_ods = "content.xml" in archive.namelist()
    else:
        content, is_ods = mended_xls(content), False
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))

    def lines(title: str) -> list[Line]:
        # calamine cannot find the merged cells of ods, and raises if it is asked for them.
        sheet = book.get_sheet_by_name(title, load_merged_cells=not is_ods)
        merged = () if is_ods else sheet.merged_cell_ranges
        spans = [(top, end, column) for (top, column), (end, _) in merged]
        rows = [list(map(_clocked, row)) for row in sheet.to_python(skip_empty_area=False)]
        return _lines(rows, spans)

    return _sheet_table(book.sheet_names, lines, origin, sought)


def _clocked(value: object) -> object:
    """calamine gives a duration of a day or more as ods stores it."""
    found = isinstance(value, str) and _ISO_DURATION.fullmatch(value)
    return "{}{}:{}:{}".format(*found.groups()) if found else value


def _lines(
    values: Sequence[Sequence[object]], merged: Iterable[tuple[int, int, int]]
) -> list[Line]:
    """Lines of one width. A merged cell, as first row, last row and column, fills its rows."""
    rows = [list(map(as_cell, row)) for row in values]
    clocks = {i for row in values for i, value in enumerate(row) if isinstance(value, dt.time)}
    for row, own in zip(rows, values, strict=True):
        for i in clocks.intersection(range(len(own))):
            row[i] = as_cell(_elapsed(own[i]))
    for top, end, column in merged:
        for row in rows[top + 1 : end + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    width = max(map(len, rows), default=0)
    return [
        Line(number, row + [""] * (width - len(row)) if any(c != "" for c in row) else [])
        for number, row in enumerate(rows, 1)
    ]


def _elapsed(value: object) -> object:
    if type(value) is dt.date:
        value = dt.datetime.combine(value, dt.time())
    is_early = isinstance(value, dt.datetime) and _DAY_ZERO < value < _FIRST_DAYS
    return value - _DAY_ZERO if isinstance(value, dt.datetime) and is_early else value


def _sheet_table(
    titles: Sequence[str], read: Callable[[str], list[Line]], origin: Origin, sought: Sought
) -> Table:
    name = origin.name
    wanted = origin.options.sheet
    lines = cache(read)
    numbered = {str(number): title for number, title in enumerate(titles, 1)}
    filled = (title for title in titles if any(line.width for line in lines(title)))
    if wanted is None:
        title: str | None = next(filled, titles[0])
    else:
        title = find_name(str(wanted), titles) or numbered.get(str(wanted))
    if title is None:
        raise DataError(f"{name} has no sheet {wanted!r}. Its sheets are {listing(titles)}.")

    def has_sought(title: str) -> bool:
        return any(line.names(sought) for line in islice(lines(title), NEAR_THE_TOP))

    if sought and origin.options.has_header and not has_sought(title):
        for other in filter(has_sought, titles):
            raise DataError(
                f"{name}: the sheet {title!r} has no column {listing(sought)}, but the sheet "
                f"{other!r} has. Give {remedy('sheet', other)}."
            )
    if wanted is None and next(filled, None) is not None:
        warn(
            f"{name} has sheets {listing(titles)}; {title!r} is read. "
            f"Choose with {remedy('sheet')}."
        )
    return grid_table(lines(title), origin, sought)
