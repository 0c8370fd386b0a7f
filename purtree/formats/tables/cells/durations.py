"""A duration is read as its number of seconds, and never without a word."""

import datetime as dt
import re
from collections.abc import Sequence

from attrs import evolve

from purtree.base.errors import warn
from purtree.base.values import SECOND, as_clock
from purtree.core.data.notation import SECONDS
from purtree.core.data.schema import Feature
from purtree.formats.tables.cells.written import Written, only, stray
from purtree.formats.tables.table import Cell, Column

# As spreadsheets, databases and pandas write one. 30:00 could be hours or minutes, so it is none.
_DURATION = re.compile(
    r"(?=.)(?:([+-]?\d{1,6}) days?,? ?)?(?:([+-]?)(\d{1,7}):([0-5]\d):([0-5]\d(?:\.\d+)?))?"
)
_HOUR = dt.timedelta(hours=1)


def duration_in(cell: Cell) -> dt.timedelta | None:
    found = _DURATION.fullmatch(str(cell))
    if not found:
        return None
    days, sign, *clock = found.groups("0")
    hours, minutes, seconds = map(float, clock)
    rest = dt.timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return dt.timedelta(days=int(days)) + (-rest if sign == "-" else rest)


def duration_text(span: dt.timedelta) -> str:
    """As in -30:05:00."""
    hours, rest = divmod(abs(span), _HOUR)
    return f"{'-' * (span.days < 0)}{hours}{str(rest)[1:]}"


def are_clocked(cells: Sequence[Cell]) -> bool:
    """Whether most cells are hours, minutes and seconds, perhaps with days."""
    return 2 * sum(":" in str(c) and duration_in(c) is not None for c in cells) > len(cells)


def exceed_a_day(cells: Sequence[Cell]) -> bool:
    """Whether some cell is a duration that no time of day could be."""
    spans = ((cell, duration_in(cell)) for cell in cells)
    return any(span is not None and (span.days or "day" in str(cell)) for cell, span in spans)


def read_durations(column: Written) -> Column:
    spans = {cell: duration_in(cell) for cell in column.filled}
    if strays := [cell for cell, span in spans.items() if span is None]:
        raise stray(column, strays, "a duration")
    return column.column(spans, only(column.notation))


def in_seconds(name: str, column: Column, wanted: Feature | None) -> Column:
    """A column of durations as numbers, and any other as it is.

    Where a model had durations, times of day are those that happen to be short.
    """
    is_known = wanted is not None and wanted.notation.unit == SECONDS
    kinds = (dt.timedelta, dt.time) if is_known else (dt.timedelta,)
    levels = column.levels or ()
    first = next((level for level in levels if level is not None), None)
    if not isinstance(first, kinds) or (wanted and wanted.kind != "numeric"):
        return column
    if not all(level is None or isinstance(level, kinds) for level in levels):
        return column
    if not is_known:
        warn(f"Column {name!r} holds durations, which are read as seconds: an hour is 3600.")
    notation = evolve(column.notation, unit=SECONDS)
    return Column(column.values, list(map(_seconds, levels)), notation=notation)


def _seconds(value: dt.timedelta | dt.time | None) -> float | None:
    if isinstance(value, dt.timedelta):
        return value.total_seconds()
    ticks = as_clock(value)
    return ticks and ticks / SECOND
