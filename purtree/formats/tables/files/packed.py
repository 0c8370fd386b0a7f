"""Unpacking a compressed table, within a limit."""

import importlib
import io
import zipfile
from collections.abc import Callable
from pathlib import PurePath

from purtree.base.checks import listing, unpacked_limit
from purtree.base.errors import DataError

_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
SUFFIXES = (*_MODULES, ".zip")


def unpack(
    path: PurePath, content: bytes, is_table: Callable[[str], bool]
) -> tuple[PurePath, bytes]:
    """The name and the content of the one table in a compressed file."""
    if module := _MODULES.get(path.suffix.lower()):
        with importlib.import_module(module).open(io.BytesIO(content)) as file:
            unpacked: bytes = file.read(unpacked_limit(len(content)) + 1)
        _check_size(str(path), len(unpacked), len(content))
        return path.with_suffix(""), unpacked
    with checked_zip(str(path), content) as archive:
        names = [part.filename for part in archive.infolist() if not part.is_dir()]
        files = [name for name in names if not PurePath(name).name.startswith(".")]
        tables = list(filter(is_table, files)) or files
        tables = [name for name in tables if not name.lower().endswith(".txt")] or tables
        if len(tables) != 1:
            raise DataError(
                f"{path} must hold one table, and holds {listing(tables) or 'none'}. Unpack it."
            )
        return PurePath(tables[0]), archive.read(tables[0])


def checked_zip(name: str, content: bytes) -> zipfile.ZipFile:
    """An archive, such as a workbook, whose parts together keep within the limit."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    _check_size(name, sum(part.file_size for part in archive.infolist()), len(content))
    return archive


def _check_size(name: str, unpacked: int, packed: int) -> None:
    if unpacked > (limit := unpacked_limit(packed)):
        raise DataError(
            f"{name} unpacks past the limit of {limit >> 20:,} MiB for a compressed file of its "
            "size. Unpack it yourself, or save it as CSV or Parquet."
        )
