"""Typed numbers that have two readings, and are refused."""

import re
from collections.abc import Callable

from purtree.base.checks import short
from purtree.base.errors import OptionError
from purtree.base.signs import IN_NUMBERS
from purtree.core.data.notation import Notation

_IN_BRACKETS = re.compile(r"\(\s*([^\w\s+-]?\s*\d[\d.,' ]*%?)\s*\)")
_GROUPED = re.compile(r"(?<![\w.])[1-9]\d{0,2}(?:,\d{3})+(?!\d)")
_JOINED = re.compile(r"[\d.]*\d(?:,\d[\d.]*)+")
_USUAL = Notation()
# Whether a list could be meant to hold these items, which it does if its commas group digits.
Plausible = Callable[[list[str]], bool]


class DoubtError(OptionError):
    """What was typed has a second reading. The message says how to write each."""


def has_decimal_comma(notation: Notation) -> bool:
    return notation.decimal == "," or notation.thousands == "."


def refuse_brackets(text: str) -> None:
    if found := _IN_BRACKETS.fullmatch(text.translate(IN_NUMBERS).strip()):
        raise DoubtError(
            f"{short(text)} has two readings, since accountants put a loss in brackets. "
            f"Write -{found[1]} or {found[1]}."
        )


def require_apart(
    text: str, notation: Notation = _USUAL, plausible: Plausible = lambda _: True
) -> None:
    """Refuse a list, given without its brackets, in which a comma may be part of a number."""
    plain = text.translate(IN_NUMBERS).replace("、", ", ").strip()
    if not (joined := _JOINED.search(plain)):
        return
    grouped = _GROUPED.sub(lambda run: run[0].replace(",", ""), plain)
    if (
        has_decimal_comma(notation)
        or re.search(r",\s|\d,0\d", plain)  # Other commas have blanks, or an item would be 000.
        or (grouped != plain and (notation.thousands == "," or plausible(grouped.split(","))))
    ):
        raise DoubtError(
            f"{short(joined[0])} has two readings in a list. Put a blank after each comma that "
            "ends a number, and write each number without commas, as in 1500, 2.5."
        )
