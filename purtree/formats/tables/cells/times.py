"""Dates and times of day as files write them.

A duration is read as its number of seconds, and never without a word.
"""

import datetime as dt
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from attrs import evolve, frozen

from purtree.base.errors import note, warn
from purtree.base.remedies import remedy
from purtree.base.values import SECOND, as_clock
from purtree.core.data.notation import SECONDS
from purtree.core.data.schema import Feature
from purtree.formats.tables.cells.written import CellError, Written, only, stray
from purtree.formats.tables.table import Cell, Column

_CLOCK = r"([上下]午)? ?(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?)\s?([AaPp])?(?(4)\.?[Mm]\.?)"
_TIME = re.compile(_CLOCK)
_STAMP = re.compile(
    r"(?:(\d{1,4})(?:([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)|年(\d\d?)月(\d\d?)日)"
    r"|(\d\d?[ -][A-Za-z]{3,9}[ -]\d\d(?:\d\d)?|[A-Za-z]{3,9}\.? \d\d?,? \d{4}))"
    r"(?:(?:T|,? +)([上下午\d][^Z+-]*?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?"
)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d(?:\.\d+)?)?(Z|[+-]\d+)?")
_YEAR = r"((?:19|20)\d\d)"
_PART = r"(0[1-9]|1[0-2]|Q[1-4]|[A-Za-z]{3,9})"
_PERIOD = re.compile(
    rf"{_YEAR}(?:[-/ M]|(?=Q)){_PART}|{_YEAR}年(0?[1-9]|1[0-2])月|{_PART}[-/ ]{_YEAR}"
)
_POSIX_CENTURY = 1969
_DISPUTED = range(30, 69)  # Two-digit years that spreadsheets and POSIX put in different centuries.
# As spreadsheets, databases and pandas write one. 30:00 could be hours or minutes, so it is none.
_DURATION = re.compile(
    r"(?=.)(?:([+-]?\d{1,6}) days?,? ?)?(?:([+-]?)(\d{1,7}):([0-5]\d):([0-5]\d(?:\.\d+)?))?"
)
_HOUR = dt.timedelta(hours=1)


def is_clock_shaped(cell: Cell) -> bool:
    return bool(_TIME.fullmatch(str(cell).replace("：", ":")))


def time_in(cell: Cell) -> dt.time | None:
    if found := _TIME.fullmatch(str(cell).replace("：", ":")):
        hour = int(found[2])
        half = (found[1] or found[4] or "").lower()
        if half and hour > 12:
            return None
        if half:
            hour %= 12
        if half in ("p", "下午"):
            hour += 12
        with suppress(ValueError):
            return dt.time.fromisoformat(f"{hour:02}{found[3]}")
    return None


def read_times(column: Written) -> Column:
    times = {cell: time_in(cell) for cell in column.filled}
    if strays := [cell for cell, time in times.items() if time is None]:
        raise stray(column, strays, "a time of day")
    return column.column(times, only(column.notation))


@frozen
class Stamp:
    """A cell that is shaped like a date, with the order of its parts if the shape tells."""

    parts: tuple[str, str, str]
    order: str | None
    time: dt.time | None
    zone: str

    def year(self, order: str) -> str:
        return self.parts[(self.order or order).index("y")]

    def read(self, order: str, century: int) -> dt.datetime | None:
        named = dict(zip(self.order or order, map(int, self.parts), strict=True))
        if self.time is None or len(self.year(order)) not in (2, 4):
            return None
        year = named["y"] if len(self.year(order)) == 4 else century + (named["y"] - century) % 100
        try:
            day = dt.date(year, named["m"], named["d"])
            return dt.datetime.fromisoformat(f"{day}T{self.time}{self.zone}")
        except ValueError:
            return None


def _month_number(word: str) -> int | None:
    for form in ("%b", "%B"):
        with suppress(ValueError):
            return dt.datetime.strptime(re.sub(r"(?i)sept$", "Sep", word), form).month
    return None


def period_in(cell: Cell) -> tuple[dt.date, int] | None:
    """The first day of a month or a quarter, such as 2024-09 or 2024Q3, and its months."""
    if not (found := _PERIOD.fullmatch(str(cell))):
        return None
    part, year = sorted(filter(None, found.groups()), key=lambda text: bool(re.match(_YEAR, text)))
    if part[1:].isdigit() and part[0] == "Q":
        return dt.date(int(year), 3 * int(part[1]) - 2, 1), 3
    month = int(part) if part.isdigit() else _month_number(part)
    return (dt.date(int(year), month, 1), 1) if month else None


def are_seasons(cells: Sequence[Cell]) -> bool:
    """Whether each year is followed by the next, as in 2010-11 and 2011-12."""
    found = (re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", str(cell)) for cell in cells)
    return all(years and int(years[2]) == (int(years[1]) + 1) % 100 for years in found)


def stamp_in(cell: Cell) -> Stamp | None:
    if period := period_in(cell):
        return Stamp((str(period[0].year), str(period[0].month), "1"), "ymd", dt.time(), "")
    if compact := _COMPACT.fullmatch(str(cell)):
        cell = "{}-{}-{}T{}:{}:{:0>2}{}".format(*compact.groups(""))
    found = _STAMP.fullmatch(str(cell))
    if not found:
        return None
    first, mark, second, third, month, day, worded, clock, zone = found.groups()
    if clock and not is_clock_shaped(clock):
        return None
    time = time_in(clock) if clock else dt.time()
    zone = (zone or "").replace("UTC", "Z")
    if worded:
        *words, year = re.split(r"[ ,.-]+", worded)
        day, word = sorted(words)
        number = _month_number(word)
        return Stamp((year, str(number), day), "ymd", time, zone) if number else None
    parts = (first, second or month, third or day)
    if len(first) == 4:
        return Stamp(parts, "ymd", time, zone)
    # Without a four-digit year, 1.2.10 and 3-4-5 are more often versions and codes.
    padded = len(first) == len(parts[1]) == len(parts[2]) == 2
    dated = len(parts[2]) == 4 or padded or (mark == "/" and len(parts[2]) == 2)
    return Stamp(parts, None, time, zone) if dated and len(first) < 3 else None


def read_dates(column: Written) -> Column:
    found = {cell: stamp_in(cell) for cell in column.filled}
    stamps = {cell: stamp for cell, stamp in found.items() if stamp}
    given = column.origin.options.date_order
    century = column.notation.century
    unordered = any(stamp.order is None for stamp in stamps.values())
    readings = {
        order: {
            c: stamp and stamp.read(order, century or _POSIX_CENTURY) for c, stamp in found.items()
        }
        for order in ([given] if given else ["dmy", "mdy", "ymd"] if unordered else ["ymd"])
    }
    sound = [order for order, dates in readings.items() if None not in dates.values()]
    if not sound:
        nearest = min(readings.values(), key=lambda dates: list(dates.values()).count(None))
        raise stray(column, [cell for cell, date in nearest.items() if date is None], "a date")
    if column.notation.date_order in sound:
        sound = [column.notation.date_order]
    order, *others = sound
    for cell in stamps if others else ():
        if any(readings[other][cell] != readings[order][cell] for other in others):
            choices = " or ".join(remedy("date_order", each) for each in sound)
            raise CellError(column, [cell], "is ambiguous in day and month", f"Give {choices}.")
    years = {cell: stamp.year(order) for cell, stamp in stamps.items()}
    short_years = {cell: int(year) for cell, year in years.items() if len(year) == 2}
    if short_years and century is None:
        _check_century(column, short_years)
    notation = only(
        column.notation,
        date_order=order if unordered and not others else None,
        century=century if short_years else None,
    )
    return column.column(readings[order], notation)


def _check_century(column: Written, years: Mapping[Cell, int]) -> None:
    if disputed := [cell for cell, year in years.items() if year in _DISPUTED]:
        advice = (
            f"Name the first of the hundred years that are meant: {remedy('century', 1930)} "
            f"for 1930 to 2029, or {remedy('century', 2000)} for 2000 to 2099."
        )
        raise CellError(column, disputed, "has a two-digit year, whose century is unclear", advice)
    note(
        f"Two-digit years in column {column.name!r} are read as 1969 to 2029. "
        f"For others, name the first of the hundred years, as in {remedy('century', 1900)}."
    )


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
    """Whether most cells are durations, and some have hours, minutes and seconds."""
    if not any(":" in str(cell) for cell in cells):
        return False
    return 2 * sum(duration_in(cell) is not None for cell in cells) > len(cells)


def are_durations(cells: Sequence[Cell], wanted: Feature) -> bool:
    """Where a model had durations, a batch may have only whole days."""
    in_days = wanted.notation.unit == SECONDS and any("day" in str(cell) for cell in cells)
    return in_days or are_clocked(cells)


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
    if wanted and wanted.notation.unit == "days":
        days = [None if level is None else level / dt.timedelta(days=1) for level in levels]
        return Column(column.values, days, notation=evolve(column.notation, unit="days"))
    if not is_known:
        warn(f"Column {name!r} holds durations, which are read as seconds: an hour is 3600.")
    notation = evolve(column.notation, unit=SECONDS)
    return Column(column.values, list(map(_seconds, levels)), notation=notation)


def _seconds(value: dt.timedelta | dt.time | None) -> float | None:
    if isinstance(value, dt.timedelta):
        return value.total_seconds()
    ticks = as_clock(value)
    return ticks and ticks / SECOND
