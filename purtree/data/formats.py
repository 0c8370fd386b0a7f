"""Reading a file of any supported format."""

import datetime as dt
import io
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np

from purtree._checks import listing, optional
from purtree._files import FilePath, decode, mapped, read_bytes
from purtree.data.cells import tidy
from purtree.data.delimited import read_delimited
from purtree.data.frames import memory_table
from purtree.data.grid import Line, grid_table
from purtree.data.options import Reading
from purtree.data.schema import Feature, find_name
from purtree.data.spelling import WHOLE
from purtree.data.table import Column, Table, factorize
from purtree.data.values import as_text
from purtree.errors import DataError, PurtreeError, warn

_SUFFIXES = {
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".arff": "arff",
}
_UNREAD = (".xls", ".ods", ".numbers", ".zip", ".gz")


def file_table(path: FilePath, options: Reading) -> Table:
    name = "standard input" if path == "-" else str(path)
    suffix = PurePath(path).suffix.lower()
    if suffix in _UNREAD and not options.file_format:
        raise DataError(f"{name}: {suffix} files are not read. Save it as CSV, xlsx or Parquet.")
    kind = options.file_format or _SUFFIXES.get(suffix, "csv")
    if kind == "csv":
        return read_delimited(name, mapped(path, DataError), options)
    read = {"xlsx": _xlsx, "parquet": _parquet, "arff": _arff}[kind]
    content = read_bytes(path, DataError)
    try:
        return read(name, content, options)
    except (PurtreeError, Warning, MemoryError):
        raise
    except Exception as cause:  # These readers raise many kinds of error on damaged files.
        raise DataError(f"{name} is not a sound {kind} file: {cause}") from cause


def _parquet(_name: str, content: bytes, _options: Reading) -> Table:
    parquet = optional("pyarrow.parquet", "arrow", "Reading Parquet")
    return memory_table(parquet.ParquetFile(io.BytesIO(content)).read())


def _xlsx(name: str, content: bytes, options: Reading) -> Table:
    openpyxl = optional("openpyxl", "excel", "Reading xlsx")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:  # The fast mode hides merged cells.
        parts = (archive.read(part) for part in archive.namelist() if "worksheets/" in part)
        fast = not any(b"mergeCell " in part for part in parts)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # About styles.
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=fast, data_only=True)
    titles = [sheet.title for sheet in book.worksheets]
    if options.sheet is None:
        title: str | None = titles[0]
        if len(titles) > 1:
            warn(
                f"{name} has sheets {listing(titles)}; the first is read. "
                "Choose with sheet= (--sheet)."
            )
    else:
        numbered = {str(number): title for number, title in enumerate(titles, 1)}
        title = find_name(str(options.sheet), titles) or numbered.get(str(options.sheet))
    if title is None:
        raise DataError(f"{name} has no sheet {options.sheet!r}. Its sheets are {listing(titles)}.")
    sheet = book[title]
    if fast:
        sheet.reset_dimensions()  # Some programs record a wrong size, which would cut the table.
    rows = [[_cell_text(cell) for cell in row] for row in sheet.iter_rows(values_only=True)]
    for merged in () if fast else sheet.merged_cells.ranges:  # Its value holds for all its rows.
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return grid_table(name, _padded(rows), options, "")


def _cell_text(cell: Any) -> str:
    if isinstance(cell, dt.datetime) and cell.time() == dt.time():
        cell = cell.date()
    return "" if cell is None else as_text(cell)


def _padded(rows: list[list[str]]) -> Iterator[Line]:
    width = max(map(len, rows), default=0)
    for number, row in enumerate(rows, 1):
        yield number, row + [""] * (width - len(row)) if any(row) else []


def _arff(name: str, content: bytes, options: Reading) -> Table:
    import arff

    text = decode(content, options.encoding, name, DataError)
    loaded = arff.loads("\n".join(line.strip() for line in io.StringIO(text, newline=None)))
    kinds = dict(loaded["attributes"])
    positions = {title: position for position, title in enumerate(kinds)}

    def cells(title: str) -> list[Any]:
        return [row[positions[title]] for row in loaded["data"]]

    def column(title: str, wanted: Feature | None) -> Column:
        if kinds[title] == "STRING":
            return Column(*factorize(cells(title)))
        if isinstance(kinds[title], str):
            return Column(np.array(cells(title), dtype=np.float64))
        # A bare ? is missing in the rows even where the header lists it as a value.
        texts = ["?" if level is None else level for level in kinds[title]]
        codes = {level: code for code, level in enumerate(texts)}
        levels: list[Any] = list(map(tidy, texts))
        if not (wanted and wanted.categories):
            if {level.lower() for level in levels} <= {"true", "false"}:
                levels = [level.lower() == "true" for level in levels]
            elif all(WHOLE.fullmatch(level) and "." not in level for level in levels):
                levels = list(map(int, levels))
        found = np.array([codes.get(cell, -1) for cell in cells(title)], dtype=np.int64)
        return Column(found, levels, declared=True)

    return Table(list(kinds), len(loaded["data"]), column, cells)
