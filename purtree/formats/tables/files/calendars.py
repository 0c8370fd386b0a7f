"""Stata, SPSS and SAS store a date or a duration as a number. Only its format says what it counts.

pyreadstat converts a few spellings of these formats, and wraps a duration at 24 hours.
"""

import datetime as dt
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from attrs import frozen

from purtree.base.errors import DataError, warn
from purtree.core.data.schema import Feature

_1582 = dt.datetime(1582, 10, 14)
_1960 = dt.datetime(1960, 1, 1)
_DAY = dt.timedelta(days=1)
_SECOND = dt.timedelta(seconds=1)
_MILLISECOND = dt.timedelta(milliseconds=1)
_LONGEST = 3650 * _DAY  # A clock that shows more is the time of a moment, not a duration.


@frozen
class _Ticks:
    """Counts of a unit since an epoch, which a format shows as a date, a moment or a clock."""

    epoch: dt.datetime
    unit: dt.timedelta
    shown: str

    def __call__(self, counts: Sequence[float]) -> Sequence[object]:
        spans = [count * self.unit for count in counts]
        if self.shown == "clock" and all(dt.timedelta() <= span < _DAY for span in spans):
            return [(self.epoch + span).time() for span in spans]
        if self.shown == "clock" and all(abs(span) < _LONGEST for span in spans):
            return spans
        moments = [self.epoch + span for span in spans]
        return [moment.date() for moment in moments] if self.shown == "date" else moments


def _periods(in_a_year: int, counts: Sequence[float], since: int = 1960) -> list[dt.date]:
    """The first day of each week, month, quarter, half or year. Stata's years have 52 weeks."""
    places = (divmod(int(count // 1), in_a_year) for count in counts)
    if in_a_year == 52:
        return [dt.date(since + year, 1, 1) + 7 * week * _DAY for year, week in places]
    return [dt.date(since + year, 1 + 12 // in_a_year * part, 1) for year, part in places]


_Calendar = Callable[[Sequence[float]], Sequence[object]]

# The first pattern that matches a whole format holds. A business calendar is in another file.
_STATA: dict[str, _Calendar | None] = {
    r"%-?t[cC](?:[Hh]{1,2}|MM|mm|SS|ss|\.s+|[AaPp]\.?[Mm]\.?|!.|[:._ ])+": _Ticks(
        _1960, _MILLISECOND, "clock"
    ),
    r"%-?t[cC].*": _Ticks(_1960, _MILLISECOND, "moment"),
    r"%-?t?d.*": _Ticks(_1960, _DAY, "date"),
    r"%-?tw.*": partial(_periods, 52),
    r"%-?tm.*": partial(_periods, 12),
    r"%-?tq.*": partial(_periods, 4),
    r"%-?th.*": partial(_periods, 2),
    r"%-?ty.*": partial(_periods, 1, since=0),
    r"%-?tb.*": None,
}
_SPSS: dict[str, _Calendar | None] = {
    "[AEJS]?DATE|MOYR|QYR|WKYR": _Ticks(_1582, _SECOND, "date"),
    "DATETIME|YMDHMS": _Ticks(_1582, _SECOND, "moment"),
    "[DM]?TIME": _Ticks(_1582, _SECOND, "clock"),
}
_SAS: dict[str, _Calendar | None] = {
    "DATETIME|(DATE|MDY)AMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(B|E|IS)8601(D[NTXZ]|LX)"
    "|NLDATM[A-Z]*|[A-Z]{3}DFDT": _Ticks(_1960, _SECOND, "moment"),
    "TIME(AMPM)?|TOD|HHMM|HOUR|MMSS|(B|E|IS)8601(T[MXZ]|LZ)|NLTIM(E|AP)": _Ticks(
        _1960, _SECOND, "clock"
    ),
    "DATE|DAY|YEAR|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|YYMON|MON(YY|TH|NAME)|QTRR?"
    "|(WEEK|WORD)DAT[EX]|WEEKDAY|(YY)?WEEK[UVW]|DOWNAME|JUL(DAY|IAN)|NENGO|MINGUO|(B|E|IS)8601DA"
    "|NLDATE[A-Z]*|[A-Z]{3}DF(D[DEN]|DWN|M[NY]|W[DK]X)": _Ticks(_1960, _DAY, "date"),
}
_FORMATS = {"dta": _STATA, "sav": _SPSS, "sas7bdat": _SAS, "xport": _SAS}


def dated(
    name: str, values: Sequence[Any], kind: str, form: str | None, wanted: Feature | None
) -> Sequence[Any]:
    """A column's values, as dates, times or durations where its format says so."""
    stem = form or "" if kind == "dta" else (form or "").upper().rstrip("0123456789.")
    pattern = next((own for own in _FORMATS[kind] if re.fullmatch(own, stem)), None)
    if pattern is None:
        return values
    calendar = _FORMATS[kind][pattern]
    is_clock = isinstance(calendar, _Ticks) and calendar.shown == "clock"
    if calendar is None or (wanted and wanted.kind == "numeric" and not is_clock):
        warn(f"Column {name!r} has the date format {form}, and is read as the numbers behind it.")
        return values
    counts = [value for value in set(values) if isinstance(value, int | float) and value == value]
    try:
        found = dict(zip(counts, calendar(counts), strict=True))
    except (OverflowError, ValueError) as cause:
        raise DataError(
            f"Column {name!r} has the format {form}, but holds a date outside the years 1 to 9999. "
            "Mend or ignore it."
        ) from cause
    return [found.get(value, value) for value in values]
