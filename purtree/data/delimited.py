"""Reading comma-, semicolon- and tab-separated text."""

import csv
import importlib.util
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from mmap import mmap

from purtree._files import decode
from purtree.data.cells import SAMPLE
from purtree.data.grid import Line, grid_table
from purtree.data.options import Reading
from purtree.data.table import Table
from purtree.errors import DataError

_BULK = 4 << 20  # From this many bytes, Arrow's parser repays its import.
_END = "\0"  # A last line that no text holds: it is swallowed only by a quote left open.
_LINE_END = re.compile(rb"[\r\n]")
_EXCEL_HINT = re.compile(r'"?sep=([,;\t|])"?(?=[\r\n])')


def read_delimited(name: str, content: bytes | mmap, options: Reading) -> Table:
    if options.encoding != "utf-8":
        content = decode(content[:], options.encoding, name, DataError).encode()
    end = _LINE_END.search(content, _BULK)
    start = decode(content[: end.start() if end else None], "utf-8", name, DataError)
    hint = _EXCEL_HINT.match(start)
    delimiter = options.delimiter or (hint[1] if hint else _delimiter(start, options))

    def exact() -> Table:
        text = decode(content[:], "utf-8", name, DataError)[hint.end() if hint else 0 :]
        return grid_table(name, _lines(name, text, delimiter), options, delimiter)

    if not end or options.skip or hint or not importlib.util.find_spec("pyarrow"):
        return exact()
    from purtree.data.bulk import bulk_table

    head = list(islice(_records(start, delimiter), SAMPLE + 2))[:-1]
    return bulk_table(name, content, head, options, delimiter, exact) or exact()


def _records(text: str, delimiter: str) -> Iterator[Line]:
    lines = chain(io.StringIO(text, newline=""), [_END])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        yield number, []


def _lines(name: str, text: str, delimiter: str) -> list[Line]:
    *lines, (number, last) = _records(text, delimiter)
    if last != [_END]:
        raise DataError(
            f"{name}, line {number}: a quote is never closed, or a cell is longer than "
            f"{csv.field_size_limit():,} characters."
        )
    return lines


def _delimiter(text: str, options: Reading) -> str:
    """The delimiter under which the header and the most rows have the same number of cells."""

    def evenness(delimiter: str) -> tuple[int, int]:
        head = islice(_records(text, delimiter), 100)
        kept = (cells for number, cells in head if number not in (options.skip or ()))
        widths = [len(cells) for cells in kept if any(cells) and cells != [_END]]
        counts = Counter(width for width in widths if width > 1)
        if not counts:
            return 0, 0
        width, count = counts.most_common(1)[0]
        # A title may stand above the header, but under a comma "1,5" alone makes no table.
        return count + (widths[0] > 1), widths[0] == width

    best = max("\t;,|", key=evenness)
    return best if evenness(best)[0] else ","
