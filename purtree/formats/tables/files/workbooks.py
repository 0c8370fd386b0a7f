"""Reading one sheet of a workbook.

openpyxl reads xlsx, since it shows formulas and errors such as #N/A. calamine reads the rest.

What the libraries would misread is put right before they see it.
"""

import datetime as dt
import io
import math
import re
import struct
import zipfile
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from zipfile import ZipFile

from attrs import evolve

from purtree.base.checks import check_cells, find_name, listing, optional
from purtree.base.errors import DataError, ignoring
from purtree.base.remedies import remedy
from purtree.base.values import as_text
from purtree.core.data.schema import Feature
from purtree.formats.tables.cells.times import duration_text
from purtree.formats.tables.files.grid import grid_table
from purtree.formats.tables.files.header import NEAR_THE_TOP, Line, Sought
from purtree.formats.tables.files.packed import checked_zip
from purtree.formats.tables.table import Cell, Cells, Column, Origin, Table

_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_")  # XML cannot hold control characters.
_ISO_DURATION = re.compile(r"(-?)PT(\d+)H(\d\d)M(\d\d(?:\.\d+)?)S")
# A clock that passes 24 hours comes from the libraries as one of the calendar's first days.
_DAY_ZERO = dt.datetime(1899, 12, 31)
_FIRST_DAYS = dt.datetime(1900, 2, 28)
# Chinese, Japanese, Korean and Thai Excel have built-in formats of dates and times, which a file
# gives only by number. Each becomes one that every edition has: 22, a date, or 46, a duration.
_LOCAL_FORMATS = dict.fromkeys((*range(27, 37), *range(50, 59), *range(71, 82)), 22) | {79: 46}

_XML_FORMAT = re.compile(rb"""<(?:\w+:)?numFmt\b[^>]*?\bnumFmtId=["'](\d+)""")
_XML_STYLE = re.compile(rb"""(<(?:\w+:)?xf\b[^>]*?\bnumFmtId=["'])(\d+)""")
_WEEKDAY = re.compile(rb'(formatCode="[^"]*?)aaa')  # As those editions write ddd.
_XLS_FORMAT = re.compile(rb"\x1e\x04.\x00(.)\x00", re.DOTALL)
_XLS_STYLES = re.compile(rb"(?:\xe0\x00\x14\x00.{20}){16,}", re.DOTALL)  # No file has fewer.
_XLS_STYLE = struct.Struct("<6sH16s")
_FORMULA = re.compile(
    rb'<c r="(?P<place>\w+)"(?P<kind>[^>]*)><f\b[^<]*(?:</f>)?'
    rb"(?:<v ?/>|<v>(?P<result>[^<]*)</v>)?</c>"
)
_MERGED = re.compile(rb"""mergeCell\s[^<>]*?ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)""")
_UNCALCULATED = "#UNCALCULATED!"
_TO_BE_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')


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
    with ignoring(UserWarning):  # About styles.
        book = openpyxl.load_workbook(_mended_xlsx(parts), read_only=True, data_only=True)

    def lines(title: str) -> list[Line]:
        sheet = book[title]
        sheet.reset_dimensions()  # Some programs record a wrong size, which cuts the table.
        # To show merged cells, openpyxl would make an object of every cell that they cover.
        merged = _MERGED.findall(parts[sheet._worksheet_path])
        column_of = openpyxl.utils.column_index_from_string
        spans = [(int(a) - 1, int(b) - 1, column_of(c.decode()) - 1) for c, a, b in merged]
        with ignoring(UserWarning):  # About a date past the calendar, which becomes #VALUE!.
            rows = (list(map(_unescaped, row)) for row in sheet.iter_rows(values_only=True))
            return _lines(rows, spans, partial(check_cells, origin.name, size=len(content)))

    titles = [sheet.title for sheet in book.worksheets]
    return _calculated(_sheet_table(titles, lines, origin, sought))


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
        content, is_ods = _mended_xls(content), False
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))

    def lines(title: str) -> list[Line]:
        # calamine cannot find the merged cells of ods, and raises if it is asked for them.
        sheet = book.get_sheet_by_name(title, load_merged_cells=not is_ods)
        merged = () if is_ods else sheet.merged_cell_ranges
        spans = [(top, end, column) for (top, column), (end, _) in merged]
        check = partial(check_cells, origin.name, size=len(content))
        check(math.prod(place + 1 for place in sheet.end or ()))
        rows = (list(map(_clocked, row)) for row in sheet.to_python(skip_empty_area=False))
        return _lines(rows, spans, check)

    return _sheet_table(book.sheet_names, lines, origin, sought)


def _clocked(value: object) -> object:
    """calamine gives a duration of a day or more as ods stores it."""
    found = isinstance(value, str) and _ISO_DURATION.fullmatch(value)
    return "{}{}:{}:{}".format(*found.groups()) if found else value


def _lines(
    sheet: Iterable[Sequence[object]],
    merged: Sequence[tuple[int, int, int]],
    check_size: Callable[[int], None],
) -> list[Line]:
    """Lines of one width. A merged cell, as first row, last row and column, fills its rows."""
    values = []
    size = 0
    for own in sheet:
        check_size(size := size + len(own))
        values.append(own)
    while values and all(value in (None, "") for value in values[-1]):
        values.pop()
    width = max(map(len, values), default=0)
    check_size(width * len(values))
    check_size(sum(len(range(len(values))[top:end]) for top, end, _ in merged))
    rows = [[*map(as_cell, own), *[""] * (width - len(own))] for own in values]
    clocks = {i for row in values for i, value in enumerate(row) if isinstance(value, dt.time)}
    for row, own in zip(rows, values, strict=True):
        for i in clocks.intersection(range(len(own))):
            row[i] = as_cell(_elapsed(own[i]))
    for top, end, column in merged:
        for row in rows[top + 1 : end + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return [
        Line(number, row if width > 1 or row != [""] else []) for number, row in enumerate(rows, 1)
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
    is_named = sought and origin.options.has_header
    if wanted is None and (rivals := list(filter(has_sought, filled) if is_named else filled)):
        raise DataError(
            f"{name} has rows in the sheets {listing([title, *rivals])}. Name one, as in "
            f"{remedy('sheet', title)}."
        )
    return grid_table(lines(title), origin, sought)


def _known(number: int, defined: Collection[int]) -> int:
    return number if number in defined else _LOCAL_FORMATS.get(number, number)


def _mended_xls(content: bytes) -> bytes:
    styles = _XLS_STYLES.search(content)
    if styles is None:
        return content
    before, after = content[: styles.start()], content[styles.end() :]
    defined = set(map(ord, _XLS_FORMAT.findall(before)))
    records = (
        _XLS_STYLE.pack(head, _known(number, defined), rest)
        for head, number, rest in _XLS_STYLE.iter_unpack(styles[0])
    )
    return b"".join([before, *records, after])


def _mended_xlsx(parts: Mapping[str, bytes]) -> io.BytesIO:
    """A workbook made from the parts of one."""
    mended = {**parts, **_without_placeholders(parts)}
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for path, part in mended.items():
            archive.writestr(path, _with_known_formats(part) if "styles" in path else part)
    return content


def _with_known_formats(styles: bytes) -> bytes:
    defined = set(map(int, _XML_FORMAT.findall(styles)))
    styles = _WEEKDAY.sub(rb"\1ddd", styles)
    return _XML_STYLE.sub(lambda own: b"%s%d" % (own[1], _known(int(own[2]), defined)), styles)


def _without_placeholders(parts: Mapping[str, bytes]) -> dict[str, bytes]:
    """Sheets in which a formula without a result holds an error that says so.

    Some programs store 0 for every formula, and ask the spreadsheet to calculate them all.
    """
    sheets = {path: part for path, part in parts.items() if "worksheets/" in path and b"<f" in part}
    formulas = [found for sheet in sheets.values() for found in _FORMULA.finditer(sheet)]
    is_asked = _TO_BE_CALCULATED.search(parts.get("xl/workbook.xml", b""))
    are_void = is_asked and all(found["result"] in (None, b"", b"0") for found in formulas)

    def marked(found: re.Match[bytes]) -> bytes:
        is_calculated = not are_void if found["result"] else b't="str"' in found["kind"]
        error = b'<c r="%s" t="e"><v>%s</v></c>' % (found["place"], _UNCALCULATED.encode())
        return found[0] if is_calculated else error

    return {path: _FORMULA.sub(marked, sheet) for path, sheet in sheets.items()}


def _calculated(table: Table) -> Table:
    """The table, which refuses to give a column that has formulas without results."""

    def column(name: str, wanted: Feature | None) -> Column | Cells:
        cells = table.cells(name)
        if _UNCALCULATED in cells:
            raise DataError(
                f"{table.where(cells.index(_UNCALCULATED))}: column {name!r} has formulas without "
                "stored results. Recalculate the workbook in a spreadsheet and save it."
            )
        return table.column(name, wanted)

    whole = table.with_blanks and _calculated(table.with_blanks)
    return evolve(table, column=column, with_blanks=whole)
