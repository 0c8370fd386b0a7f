"""Numbers as people type them in rules, flags and decision files: with one reading, or refused."""

import math
import re

from purtree.base.checks import short
from purtree.base.errors import OptionError
from purtree.base.signs import IN_NUMBERS
from purtree.base.values import as_clock, as_microseconds, as_text
from purtree.core.data.notation import Notation
from purtree.core.data.readings import DoubtError, has_decimal_comma, refuse_brackets
from purtree.core.data.schema import Feature
from purtree.formats.tables.cells.numbers import measure_in, value_of

# Python alone would also read 08.30 as 0.3 seconds past eight, and 2024-01-01-05 as five o'clock.
_CLOCK = r"\d\d(:?\d\d(:?\d\d(\.\d+)?)?)? ?(Z|[+-]\d\d:?\d\d|(?<=:\d\d)[+-]\d\d)?"
_MOMENT = re.compile(rf"\d{{4}}-?\d\d-?\d\d([Tt ]{_CLOCK})?")
_BARE = re.compile(r"-?[0-9]{1,30}(\.[0-9]+)?")  # The usual case, which is quick to read.
_PLAIN = Notation()
WRITTEN = {
    "numeric": "a number such as 1234.5",
    "date": "a date such as 2024-12-31",
    "time": "a time such as 08:30",
    "timestamp": "a time such as 2024-12-31 08:30",
}


def _digits(text: str, unit: str | None) -> str:
    """The sign and the digits, without the column's unit before or after them."""
    if (measure := measure_in(text)) and measure.unit == unit:
        return measure.digits
    own = re.escape((unit or "").translate(IN_NUMBERS))
    found = re.fullmatch(
        rf"([+-]?) ?(?:{own} ?(.+)|(.+?) ?{own})" if own else "([+-]?) ?(.+)", text
    )
    digits = found[1] + (found[2] or found[3]) if found else text
    return digits.replace("_", " ")


def with_one_reading(text: str) -> str:
    """A number whose point no notation takes for a mark of thousands: 1.125 becomes 1.1250."""
    return f"{text}0" if text[-4:-3] == "." else text


def typed_number(text: str, notation: Notation = _PLAIN, *, exact: bool = False) -> float | None:
    """The number, with a decimal point or as its column writes numbers; or None if it is none.

    `exact` says that purtree wrote the text, and so 1.125 has decimals whatever the column.

    >>> typed_number("40,000"), typed_number("20.000,5", Notation(decimal=",")), typed_number("1 5")
    (40000.0, 20000.5, None)
    """
    if _BARE.fullmatch(text) and not has_decimal_comma(notation):
        return float(text)
    refuse_brackets(text)
    digits = _digits(text.translate(IN_NUMBERS).strip(), notation.unit)
    number = value_of(digits, ".")
    is_printed = exact and number is not None and as_text(number) == digits
    if has_decimal_comma(notation) and not is_printed:
        own = value_of(digits, ",")
        if number is not None and own is not None and own != number:
            raise DoubtError(
                f"{short(text)} has two readings, since its column has a decimal comma. "
                f"Write {with_one_reading(as_text(own))} or {with_one_reading(as_text(number))}."
            )
        number = number if own is None else own
    return number if number is not None and math.isfinite(number) else None


def typed_value(text: str, feature: Feature, *, exact: bool = False) -> float | None:
    """The number that stands for some text in a column of numbers, dates or times."""
    plain = text.translate(IN_NUMBERS).strip()
    if feature.kind == "time":
        return as_clock(plain) if re.fullmatch(_CLOCK, plain) else None
    if feature.is_temporal:
        return as_microseconds(plain) if _MOMENT.fullmatch(plain) else None
    return typed_number(text, feature.notation, exact=exact)


def threshold_in(given: object, feature: Feature) -> float:
    """A threshold as its column holds it. Text is read as what a person typed."""
    if feature.is_discrete or not isinstance(given, str):
        return feature.encode(given)
    if (number := typed_value(given, feature)) is None:
        raise OptionError(f"{feature.name!r} needs {WRITTEN[feature.kind]}, not {short(given)}.")
    return number
