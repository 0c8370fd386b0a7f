"""Choosing the reader of a file by its suffix."""

import io
import json
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import TypeAlias

from attrs import evolve

from purtree._checks import optional
from purtree._files import FilePath, decode, mapped
from purtree.data.files import packed, statistical, workbooks
from purtree.data.files.arff import read_arff
from purtree.data.files.delimited import read_delimited
from purtree.data.files.header import Sought
from purtree.data.frames import memory_table
from purtree.data.options import FORMATS, Reading
from purtree.data.table import Cells, Origin, Table, factorize
from purtree.errors import DataError, OptionError, PurtreeError

Reader: TypeAlias = Callable[[bytes, Origin, Sought], Table]

_SUFFIXES = {f".{name}": name for name in FORMATS} | {
    **dict.fromkeys((".tsv", ".tab", ".txt", ".data", ".dat"), "csv"),
    ".xlsm": "xlsx",
    ".xlsb": "xls",
    ".pq": "parquet",
    ".ndjson": "jsonl",
    ".zsav": "sav",
}
_UNREAD = (".numbers", ".7z", ".rar", ".tar", ".tgz", ".zst", ".rds", ".rdata", ".pkl")
_WITH_LINES = ("csv", "xlsx", "xls", "ods")


def is_table(path: FilePath) -> bool:
    """Whether a file's name is that of a table."""
    return PurePath(path).suffix.lower() in (*_SUFFIXES, *packed.SUFFIXES)


def file_table(path: FilePath, options: Reading, sought: Sought) -> Table:
    origin = Origin("standard input" if path == "-" else str(path), options)
    content = mapped(path, DataError)
    name = PurePath(path)
    kind = name.suffix.lower().removeprefix(".")
    try:
        if name.suffix.lower() in packed.SUFFIXES:
            name, content = packed.unpack(name, content[:], is_table)
        suffix = name.suffix.lower()
        if suffix in _UNREAD and not options.file_format:
            raise DataError(f"{path}: {suffix} files are not read. Save it as CSV or Parquet.")
        kind = options.file_format or _SUFFIXES.get(suffix, "csv")
        if kind not in _WITH_LINES and (options.names or options.header is False or options.skip):
            raise OptionError(f"names, header and skip are for text and workbooks, not for {kind}.")
        if kind == "csv":
            return read_delimited(content, origin, sought)
        table = _READERS[kind](content[:], origin, sought)
    except (PurtreeError, Warning, MemoryError):
        raise
    except Exception as cause:  # The libraries raise many kinds of error on damaged files.
        raise DataError(f"{origin.name} is not a sound {kind} file: {cause}") from cause
    return table if table.origin else evolve(table, origin=origin)


def _read_parquet(content: bytes, _origin: Origin, _sought: Sought) -> Table:
    parquet = optional("pyarrow.parquet", "arrow", "Reading Parquet")
    return memory_table(parquet.ParquetFile(io.BytesIO(content)).read())


def _read_json_lines(content: bytes, origin: Origin, _sought: Sought) -> Table:
    """JSON has no dates, so its text is read as a workbook's is."""
    text = decode(content, origin.options.encoding, origin.name, DataError)
    rows = {}
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if line.strip():
                rows[number] = dict(json.loads(line).items())
        except (ValueError, AttributeError) as cause:
            raise DataError(f"{origin.name}, line {number} is not one JSON object.") from cause
    numbers = list(rows)
    values = memory_table(list(rows.values()))

    def column(name: str, _wanted: object) -> Cells:
        cells = values.cells(name)
        if any(isinstance(cell, list | dict) for cell in cells):
            raise DataError(f"Column {name!r} holds lists or objects. Ignore it.")
        return Cells(*factorize(map(workbooks.as_cell, cells)))

    return evolve(values, column=column, origin=evolve(origin, line=numbers.__getitem__))


_READERS: Mapping[str, Reader] = {
    "xlsx": workbooks.read_xlsx,
    "xls": workbooks.read_by_calamine,
    "ods": workbooks.read_by_calamine,
    "parquet": _read_parquet,
    "jsonl": _read_json_lines,
    "arff": read_arff,
    "dta": statistical.reader("dta"),
    "sav": statistical.reader("sav"),
    "sas7bdat": statistical.reader("sas7bdat"),
    "xpt": statistical.reader("xport"),
}
