"""How numbers and dates are written in cells."""

import datetime as dt
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import islice

from attrs import frozen

MISSING_NUMBERS = frozenset({"", "?", "na", "n/a", "nan", "null", "none"})

_SIGNS = str.maketrans("−－＋．", "--+.")
_GROUP_MARKS = {",": ",", ".": r"\.", " ": "[ \u00a0\u202f\u2009]", "'": "['’]"}
_NUMBER = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|infinity)", re.IGNORECASE)
_FRACTION = re.compile(r"[+\-−]?\d*([.,])\d+(?:[eE][+-]?\d+)?")
_EITHER = re.compile(r"[+\-−]?[1-9]\d{0,2}([.,])\d{3}")  # 1,234 and 1.234 have two readings.
_GROUPED = {
    mark: re.compile(
        rf"[+\-−]?[1-9]\d{{0,2}}(?:{sign}\d\d)*(?:{sign}\d{{3}})+(?:(?!{sign})[.,]\d+)?"
    )
    for mark, sign in _GROUP_MARKS.items()
}
_AMOUNT = r"[+\-−]?\d[\d.,' \u00a0\u202f]*"
_SIGN = r"(?:[$€£¥￥₹]|R\$|USD|EUR|GBP|CHF|CNY|RMB|元)"
_DRESSED = re.compile(
    rf"[-(]?{_SIGN}\s?{_AMOUNT}\)?|{_AMOUNT}\s?(?:{_SIGN}|%|-)|\({_AMOUNT}\)|'{_AMOUNT}|=\"{_AMOUNT}\""
)
WITH_UNIT = re.compile(rf"{_AMOUNT}\s?[^\W\d_]{{1,4}}")
# A code that would lose its first or last digits as a float64, or a month such as 01.2024.
CODE = re.compile(r"0\d+|9\d{15}|\d{17,}|0[1-9]\.(?:19|20)\d\d")
CODE_LIKE = re.compile(r"\d+|\d\d\.\d{4}")
WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,17})(?:\.0+)?")
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0_]+[!?]?|#+|Err:\d+")


def parse_number(text: str, decimal: str, thousands: str | None) -> float | None:
    if thousands and _GROUPED[thousands].fullmatch(text):
        text = re.sub(_GROUP_MARKS[thousands], "", text)
    if decimal == ",":
        if "." in text:
            return None
        text = text.replace(",", ".")
    text = text if text.isascii() else text.translate(_SIGNS)
    return float(text) if _NUMBER.fullmatch(text) else None


def decimal_mark(texts: Collection[str]) -> str | None:
    """The decimal mark that most of the cells with only one reading have."""
    fractions = (_FRACTION.fullmatch(text) for text in texts if not _EITHER.fullmatch(text))
    found = (fraction[1] for fraction in fractions if fraction)
    marks = list(found if "," in "".join(texts) else islice(found, 1))
    return max(".,", key=marks.count) if marks else None


def two_way_mark(text: str) -> str | None:
    """The mark in a cell where it could separate decimals or thousands."""
    found = _EITHER.fullmatch(text)
    return found[1] if found else None


def thousands_mark(text: str) -> str | None:
    return next((mark for mark, form in _GROUPED.items() if form.fullmatch(text)), None)


def is_dressed_number(text: str) -> bool:
    """Whether this is a number with a currency sign, a per cent sign or the like."""
    return bool(_DRESSED.fullmatch(text))


_STAMP = re.compile(
    r"(?:(\d{1,4})(?:([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)|年(\d\d?)月(\d\d?)日)"
    r"|(\d\d?[ -][A-Za-z]{3,9}[ -]\d\d(?:\d\d)?|[A-Za-z]{3,9} \d\d?,? \d{4}))"
    r"(?:(?:T|,? +)(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?)\s?([AaPp][Mm])? ?"
    r"(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?"
)


@frozen
class Stamp:
    """A cell that is shaped like a date, with the order of its parts if the shape tells."""

    parts: tuple[str, str, str]
    order: str | None
    clock: str

    def read(self, order: str) -> dt.datetime | None:
        named = dict(zip(self.order or order, self.parts, strict=True))
        if len(named["y"]) not in (2, 4):
            return None
        year = int(named["y"])
        if len(named["y"]) == 2:
            year += 2000 if year < 69 else 1900  # As POSIX has it.
        try:
            day = dt.date(year, int(named["m"]), int(named["d"]))
            return dt.datetime.fromisoformat(day.isoformat() + self.clock)
        except ValueError:
            return None


def parse_stamp(text: str) -> Stamp | None:
    found = _STAMP.fullmatch(text)
    if not found:
        return None
    first, mark, second, third, month, day, worded, hour, rest, half, zone = found.groups()
    clock = ""
    if hour:
        hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
        clock = f"T{hours:02}{rest}{(zone or '').replace('UTC', 'Z')}"
    if worded:
        words = " ".join(re.split(r"[ ,-]+", worded))
        for form in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y"):
            with suppress(ValueError):
                date = dt.datetime.strptime(words, form)
                return Stamp((f"{date.year:04}", str(date.month), str(date.day)), "ymd", clock)
        return None
    parts = (first, second or month, third or day)
    if len(first) == 4:
        return Stamp(parts, "ymd", clock)
    # Without a four-digit year, 1.2.10 and 3-4-5 are more often versions and codes.
    padded = len(first) == len(parts[1]) == len(parts[2]) == 2
    dated = len(parts[2]) == 4 or padded or (mark == "/" and len(parts[2]) == 2)
    return Stamp(parts, None, clock) if dated and len(first) < 3 else None
