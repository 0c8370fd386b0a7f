"""Choosing the reader of a file by its suffix."""

from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import TypeAlias

from attrs import evolve

from purtree.base.errors import DataError, OptionError, PurtreeError
from purtree.base.files import FilePath, read_bytes
from purtree.formats.tables.files import packed, parquet, records, statistical, workbooks
from purtree.formats.tables.files.arff import read_arff
from purtree.formats.tables.files.delimited import read_delimited
from purtree.formats.tables.files.header import Sought
from purtree.formats.tables.options import FORMATS, Reading
from purtree.formats.tables.table import Origin, Table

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
_HEAD = 4096  # Bytes.


def is_table(path: FilePath) -> bool:
    """Whether a file's name is that of a table."""
    return PurePath(path).suffix.lower() in (*_SUFFIXES, *packed.SUFFIXES)


def file_table(path: FilePath, options: Reading, sought: Sought) -> Table:
    origin = Origin("standard input" if path == "-" else str(path), options)
    content = read_bytes(path, DataError)
    name = PurePath(path)
    kind = name.suffix.lower().removeprefix(".")
    try:
        if name.suffix.lower() in packed.SUFFIXES:
            name, content = packed.unpack(name, content, is_table)
        suffix = name.suffix.lower()
        if suffix in _UNREAD and not options.file_format:
            raise DataError(f"{path}: {suffix} files are not read. Save it as CSV or Parquet.")
        shown = "jsonl" if records.START.match(content[:_HEAD]) else "csv"
        kind = options.file_format or _SUFFIXES.get(suffix, shown)
        if kind not in _WITH_LINES and (options.names or options.header is False or options.skip):
            raise OptionError(f"names, header and skip are for text and workbooks, not for {kind}.")
        table = _READERS[kind](content, origin, sought)
    except (PurtreeError, Warning, MemoryError):
        raise
    except Exception as cause:  # The libraries raise many kinds of error on damaged files.
        raise DataError(f"{origin.name} is not a sound {kind} file: {cause}") from cause
    return table if table.origin else evolve(table, origin=origin)


_READERS: Mapping[str, Reader] = {
    "csv": read_delimited,
    "xlsx": workbooks.read_xlsx,
    "xls": workbooks.read_by_calamine,
    "ods": workbooks.read_by_calamine,
    "parquet": parquet.read_parquet,
    "jsonl": records.read_json,
    "arff": read_arff,
    "dta": statistical.reader("dta"),
    "sav": statistical.reader("sav"),
    "sas7bdat": statistical.reader("sas7bdat"),
    "xpt": statistical.reader("xport"),
}
