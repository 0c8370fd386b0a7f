"""Single values: what counts as missing, and how one type stands for another."""

import datetime as dt
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Value: TypeAlias = str | int | float | bool
Answer: TypeAlias = Any  # One of the user's values, whose type only the user knows.
Answers: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]

# Scores and weights that differ by less than this share count as tied. Summing a billion
# float64 terms in another order changes a total by far less.
TOLERANCE = 1e-10
C45_EPSILON = 1e-6  # C4.5 and its pruning compare by this difference instead, as J48 does.

SECOND = 1_000_000
DAY = 86_400 * SECOND  # Dates and timestamps are held as microseconds since 1970, in UTC.
_EPOCH = dt.datetime(1970, 1, 1)
_MICROSECOND = dt.timedelta(microseconds=1)


def plain(value: object) -> Any:
    """A Python value for a NumPy or pandas one, and None for every kind of missing value."""
    if type(value) is str:
        return value
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    elif isinstance(value, np.timedelta64):
        value = value.astype("timedelta64[us]")
    if isinstance(value, np.generic):
        value = value.item()
    elif isinstance(value, Decimal):
        long_code = value.is_finite() and 2**53 <= abs(value) < 10**100 and value == int(value)
        value = int(value) if long_code else float(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    return None if isinstance(value, float) and math.isnan(value) else value


def as_text(value: object) -> str:
    """A value as it is written in a table: true, 3, 0.25."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


def significant(number: float, digits: int) -> float:
    """The number, rounded to so many significant digits."""
    return float(f"{number:.{digits}g}")


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def as_number(value: Any) -> float | None:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None


def as_code(value: object) -> Any:
    """A numeric category: 1, 1.0 and "1" are one, and long integers stay exact."""
    if not isinstance(value, str):
        return value
    return int(value) if value.isdecimal() and len(value) < 100 else as_number(value)


def as_truth(value: object) -> Any:
    if isinstance(value, str):
        return {"true": True, "false": False, "1": True, "0": False}.get(value.lower())
    return value


def as_microseconds(value: object) -> float | None:
    """A date, a datetime or the ISO 8601 text of one as a number."""
    if isinstance(value, str):
        try:
            value = dt.datetime.fromisoformat(value)
        except ValueError:
            return None
    if not isinstance(value, dt.date):
        return None
    if not isinstance(value, dt.datetime):
        value = dt.datetime(value.year, value.month, value.day)
    offset = value.utcoffset() or dt.timedelta()
    naive = dt.datetime.combine(value.date(), value.time())
    return float((naive - _EPOCH - offset) // _MICROSECOND)


def as_clock(value: object) -> float | None:
    """A time of day, or the ISO 8601 text of one, as microseconds since midnight."""
    if isinstance(value, str):
        try:
            value = dt.time.fromisoformat(value)
        except ValueError:
            return None
    if not isinstance(value, dt.time) or value.utcoffset():
        return None
    return as_microseconds(dt.datetime.combine(_EPOCH, value))


def as_datetime(microseconds: float) -> dt.datetime:
    latest = (dt.datetime.max - _EPOCH) // _MICROSECOND  # Rounding to a float can pass it.
    return _EPOCH + min(math.floor(microseconds), latest) * _MICROSECOND


def converter(example: object) -> Callable[[Any], Any]:
    """How a value is made comparable with categories of this one's type."""
    if isinstance(example, bool):
        return as_truth
    return as_text if isinstance(example, str) else as_code
