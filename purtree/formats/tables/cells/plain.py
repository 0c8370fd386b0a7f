"""Reading a whole column of bare numbers in one step, from its cells joined by NUL."""

import re

import numpy as np

from purtree.base.values import Floats
from purtree.core.data.notation import MISSING, Notation
from purtree.formats.tables.cells.numbers import without_sentinels
from purtree.formats.tables.options import Reading
from purtree.formats.tables.table import Column

_USUAL_MISSING = (*MISSING, "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None")
_GLANCE = 60  # Characters, which give away most columns of text or dates.
_BARE = re.compile(r" *[+-]?[\d.,]*([eE][+-]?\d+)? *")
_LONG_OR_PADDED = re.compile(r"\0 *(?:0\d|\d{16})")  # It may be a code.
_CODES_WITHIN = 30_000  # Characters, which hold the rows in which codes are looked for.
_DECIMALS = re.compile(r"[.,](?!\d{3} *\0)|[\0 +-]0?[.,]|\d{4}[.,]")  # No mark of thousands.
_EXACT_DIGITS = 15
_POWERS = np.array([10**power for power in range(_EXACT_DIGITS)], dtype=np.float64)
_SPACED = bytes.maketrans(b"\0", b" ")


def plain_numbers(joined: str, notation: Notation, options: Reading) -> Column | None:
    """What `read_numbers` would give, or None where that calls for a judgement or a message."""
    missing = (*_USUAL_MISSING, *notation.missing_values)
    first_cells = joined[:_GLANCE].split("\0")[:-1]
    if not all(cell in missing or _BARE.fullmatch(cell) for cell in first_cells):
        return None
    text = f"\0{joined}\0"
    if notation.recode or notation.thousands or _LONG_OR_PADDED.search(text, 0, _CODES_WITHIN):
        return None
    for word in missing:
        if word and word[-1] in text:
            text = _replaced(text, word, "")
    mark = "," if "," in text else "."
    if text.encode().translate(None, f"0123456789+-eE \0{mark}".encode()) or not text.strip("\0"):
        return None
    is_shown = mark in text
    if is_shown and not (options.decimal == mark if options.decimal else _DECIMALS.search(text)):
        return None
    try:
        numbers = _numbers(text.replace(",", "."))
    except ValueError:
        return None
    numbers = without_sentinels(numbers, notation.missing_values, mark)
    return Column(numbers, notation=Notation(decimal=mark if is_shown else notation.decimal))


def _replaced(text: str, old: str, new: str) -> str:
    """Neighbouring cells share a NUL, so one pass replaces only every other one."""
    while (cell := f"\0{old}\0") in text:
        text = text.replace(cell, f"\0{new}\0")
    return text


def _numbers(text: str) -> Floats:
    """NumPy parses whole numbers five times as fast, and dividing short ones is as exact."""
    content = text.encode()
    letters = np.frombuffer(content, np.uint8)
    marks = np.flatnonzero((letters == 0) | (letters == ord(".")))
    is_point = letters[marks] != 0
    ends, points = marks[~is_point], marks[is_point]
    rows = np.flatnonzero(is_point) - np.arange(1, len(points) + 1)
    sizes = np.diff(ends) - 1
    is_negative = letters[ends[:-1] + 1] == ord("-")
    is_usual = (
        sizes.max() <= _EXACT_DIGITS
        and not any(letter in text for letter in "eE+ ")
        and np.diff(rows).all()  # No cell has two points,
        and is_negative.sum() == np.count_nonzero(letters == ord("-"))  # or a sign within it,
        and ((letters[ends[1:] - 1] >= ord("0")) | (sizes == 0)).all()  # and each ends in a digit.
    )
    if not is_usual:
        return np.loadtxt([_replaced(text, "", "nan")[1:-1]], delimiter="\0", ndmin=1)
    numbers = np.full(len(sizes), np.nan)
    numbers[sizes > 0] = np.fromstring(content.translate(_SPACED, b".-"), np.int64, sep=" ")
    numbers[rows] /= _POWERS[ends[rows + 1] - points - 1]
    return np.where(is_negative, -numbers, numbers)
