"""Reading JSON: an object on each line, or one array of objects."""

import io
import json
import re
from typing import Any

from attrs import evolve

from purtree.base.errors import DataError
from purtree.base.files import decode
from purtree.formats.tables.files.header import Sought
from purtree.formats.tables.files.workbooks import as_cell
from purtree.formats.tables.frames import memory_table
from purtree.formats.tables.table import Cells, Origin, Table, factorize

START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')


def read_json(content: bytes, origin: Origin, _sought: Sought) -> Table:
    """JSON has no dates, so its text is read as a workbook's is."""
    text = decode(content, origin.options.encoding, origin.name, DataError)
    is_array = text.lstrip().startswith("[")
    rows = dict(enumerate(json.loads(text), 1)) if is_array else _lines(text, origin.name)
    numbers = list(rows)
    values = memory_table(list(rows.values()))

    def column(name: str, _wanted: object) -> Cells:
        cells = values.cells(name)
        if any(isinstance(cell, list | dict) for cell in cells):
            raise DataError(f"Column {name!r} holds lists or objects. Ignore it.")
        return Cells(*factorize(map(as_cell, cells)))

    return evolve(values, column=column, origin=evolve(origin, line=numbers.__getitem__))


def _lines(text: str, name: str) -> dict[int, dict[str, Any]]:
    rows = {}
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if line.strip():
                rows[number] = dict(json.loads(line).items())
        except (ValueError, AttributeError) as cause:
            raise DataError(f"{name}, line {number} is not one JSON object.") from cause
    return rows
