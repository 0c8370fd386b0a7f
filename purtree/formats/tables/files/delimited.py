"""Reading text whose cells are divided by commas, semicolons, tabs, bars or blanks."""

import csv
import importlib.util
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice
from mmap import mmap
from typing import NamedTuple

from attrs import evolve

from purtree.base.encodings import decode
from purtree.base.errors import DataError
from purtree.formats.tables.cells.deciding import SAMPLE
from purtree.formats.tables.files.grid import grid_table
from purtree.formats.tables.files.header import NEAR_THE_TOP, Line, Sought
from purtree.formats.tables.options import Reading
from purtree.formats.tables.table import Origin, Table

_BULK = 4 << 20  # From this many bytes, Arrow's parser repays its import.
_END = "\0"  # A last line that no text holds: it is swallowed only by a quote left open.
_LINE_END = re.compile(rb"[\r\n]")
_EXCEL_HINT = re.compile(r'"?sep=([,;\t|])"?(?=[\r\n])')
_BLANKS = str.maketrans("\t\u3000", "  ")


def read_delimited(content: bytes | mmap, origin: Origin, sought: Sought) -> Table:
    name = origin.name
    options = origin.options
    if options.encoding not in (None, "utf-8"):
        content = decode(content[:], options.encoding, name, DataError).encode()
    end = _LINE_END.search(content, _BULK)
    start = decode(content[: end.start() if end else None], "utf-8", name, DataError)
    hint = _EXCEL_HINT.match(start)
    delimiter = options.delimiter or (hint[1] if hint else _delimiter(start, options, sought))
    origin = evolve(origin, delimiter=delimiter)

    def exact() -> Table:
        text = decode(content[:], "utf-8", name, DataError) if end else start
        return grid_table(
            _lines(name, text[hint.end() if hint else 0 :], delimiter), origin, sought
        )

    if (
        not end
        or options.skip
        or hint
        or delimiter == " "
        or not importlib.util.find_spec("pyarrow")
    ):
        return exact()
    from purtree.formats.tables.files.bulk import bulk_table  # It needs Arrow, which is optional.

    head = list(islice(_records(start, delimiter), SAMPLE + 2))[:-1]
    return bulk_table(content, head, origin, sought, exact) or exact()


def _records(text: str, delimiter: str) -> Iterator[Line]:
    lines: Iterable[str] = io.StringIO(text, newline="")
    if delimiter == " ":
        lines = (line.translate(_BLANKS).strip() + "\n" for line in lines)
    reader = csv.reader(chain(lines, [_END]), delimiter=delimiter, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            yield Line(number, cells)
            number = reader.line_num + 1
    except csv.Error:
        yield Line(number, [])


def _lines(name: str, text: str, delimiter: str) -> list[Line]:
    *lines, last = _records(text, delimiter)
    if last.cells != [_END]:
        raise DataError(
            f"{name}, line {last.number}: a quote is never closed, or a cell is longer than "
            f"{csv.field_size_limit():,} characters."
        )
    return lines


class _Merit(NamedTuple):
    """How well a delimiter divides a file's first lines. The fields rank from first to last.

    `named`: a line holds the sought names. `alike`: how many lines have the usual width.
    `even`: the first line has that width too.
    """

    named: bool
    alike: int
    even: bool


def _delimiter(text: str, options: Reading, sought: Sought) -> str:
    """The delimiter that gives the sought names, and the same number of cells in the most lines.

    Since cells often hold blanks, those divide cells only where no other delimiter does as well.
    """

    @cache
    def head(delimiter: str) -> list[Line]:
        lines = islice(_records(text[: 1 << 20], delimiter), 100)
        return [n for n in lines if n.width and n.number not in (options.skip or ())]

    def merit(delimiter: str) -> _Merit:
        widths = [len(line.cells) for line in head(delimiter) if line.cells != [_END]]
        counts = Counter(width for width in widths if width > 1)
        width, count = counts.most_common(1)[0] if counts else (1, 0)
        if options.names:
            named = width == len(options.names)
        else:
            named = any(line.names(sought) for line in head(delimiter)[:NEAR_THE_TOP])
        # A title may stand above the header, but under a comma "1,5" alone makes no table.
        return _Merit(named, count and count + (widths[0] > 1), widths[:1] == [width])

    merits = {delimiter: merit(delimiter) for delimiter in "\t;,|"}
    best = max(merits, key=merits.__getitem__)
    named, alike, even = merits[best]
    if best == "," and named and options.has_header:
        naming = [line for line in head(",") if line.names(sought)]
        if naming and all(len(line.cells) == 1 for line in naming):
            return ";"  # There is one column, so its commas are within its cells.
    if not named or (best == "\t" and not even):
        blanks = merit(" ")
        if named:  # Columns that are lined up with both tabs and spaces.
            return " " if blanks.named and blanks.even and blanks.alike >= alike else best
        if blanks.named or (blanks.even and blanks.alike > 2 and not alike):
            return " "
    return best if alike else ","
