"""Reading text whose cells are divided by commas, semicolons, tabs, bars or blanks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice
from typing import NamedTuple

from attrs import evolve

from purtree.base.errors import DataError
from purtree.base.files import decode
from purtree.formats.tables.files.grid import grid_table
from purtree.formats.tables.files.header import NEAR_THE_TOP, Line, Sought
from purtree.formats.tables.options import Reading
from purtree.formats.tables.table import Origin, Table

_START = 1 << 20  # The characters from which the delimiter is chosen.
_END = "\0"  # A last line that no text holds: it is swallowed only by a quote left open.
_EXCEL_HINT = re.compile(r'"?sep=([,;\t|])"?(?=[\r\n])')
_LOOSE_QUOTE = re.compile(rb'(?<![^\t\r\n]) *"(?!(?:[^"\r\n]|"")*+" *(?![^\t\r\n]))')
_LATE_QUOTE = re.compile(rb' (?<![^,;|\t\r\n] ) *"')
_line = partial(tuple.__new__, Line)  # Half the cost of `Line(...)`, for each row.
_BLANKS = str.maketrans("\t\u3000", "  ")


def read_delimited(content: bytes, origin: Origin, sought: Sought) -> Table:
    options = origin.options
    text = decode(content, options.encoding, origin.name, DataError)
    hint = _EXCEL_HINT.match(text[:_START])
    delimiter = options.delimiter or (hint[1] if hint else _delimiter(text, options, sought))
    content = text[hint.end() if hint else 0 :].encode()
    del text  # It may take four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    is_quoted = not (delimiter == "\t" and _has_literal_quotes(content))
    # A model records the blanks that lead its cells, unless they must be skipped to find a quote.
    skips = delimiter == " " or (b'"' in content and bool(_LATE_QUOTE.search(content)))
    records = _records(lines, origin.name, delimiter, is_quoted=is_quoted, skips=skips)
    return grid_table(records, evolve(origin, delimiter=delimiter), sought)


def _has_literal_quotes(content: bytes) -> bool:
    """Databases write cells between tabs as they are. Then every line is a whole row."""
    if b'"' not in content or not _LOOSE_QUOTE.search(content):
        return False
    return len({line.count(b"\t") for line in content.splitlines() if line}) == 1


def _records(
    lines: Iterable[str], name: str, delimiter: str, *, is_quoted: bool = True, skips: bool = True
) -> Iterator[Line]:
    if delimiter == " ":
        lines = (line.translate(_BLANKS).strip() + "\n" for line in lines)
    reader = csv.reader(
        chain(lines, [_END]),
        delimiter=delimiter,
        skipinitialspace=skips,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
    )
    number = 1
    with suppress(csv.Error):
        for cells in reader:
            if cells and _END in cells[-1]:
                if cells == [_END]:
                    return
                break
            yield _line((number, cells))
            number = reader.line_num + 1
    raise DataError(
        f"{name}, line {number}: a quote is never closed, or a cell is longer than "
        f"{csv.field_size_limit():,} characters."
    )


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

    start = io.StringIO(text[:_START], newline="").readlines()

    @cache
    def head(delimiter: str) -> list[Line]:
        lines: list[Line] = []
        with suppress(DataError):
            lines.extend(islice(_records(start, "", delimiter), 100))
        return [n for n in lines if n.width and n.number not in (options.skip or ())]

    def merit(delimiter: str) -> _Merit:
        widths = [len(line.cells) for line in head(delimiter)]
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
    if best == "," and named and options.has_header and not options.names:
        naming = (line for line in head(",") if line.names(sought))
        if all(len(line.cells) == 1 for line in naming):
            return ";"  # There is one column, so its commas are within its cells.
    if not named or (best == "\t" and not even):
        blanks = merit(" ")
        if named:  # Columns that are lined up with both tabs and spaces.
            return " " if blanks.named and blanks.even and blanks.alike >= alike else best
        if blanks.named or (blanks.even and blanks.alike > 2 and not alike):
            return " "
    return best if alike else ","
