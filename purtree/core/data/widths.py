"""Numbers of four bytes, in which 0.2 is stored as 0.200000003 and stands for 0.2."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from purtree.base.values import Floats

_WHOLE = 1 << 24  # From here on they are all whole, and stand for themselves.


def as_written(stored: NDArray[Any]) -> Floats:
    """The shortest decimals that are stored as these numbers of four bytes."""
    numbers = stored.astype(np.float64)
    rest = np.flatnonzero((numbers != np.floor(numbers)) & np.isfinite(numbers))
    for digits in range(6, 10):  # Printing each number would take ten times as long.
        scale = 10.0 ** np.clip(digits - 1 - np.floor(np.log10(abs(numbers[rest]))), 0, 22)
        rounded = np.round(numbers[rest] * scale) / scale
        fits = rounded.astype(np.float32) == stored[rest]
        numbers[rest[fits]] = rounded[fits]
        rest = rest[~fits]
    numbers[rest] = stored[rest].astype(str).astype(np.float64)
    return numbers


def twin(number: object) -> tuple[float, float] | None:
    """What four bytes make of a number, and the decimal that this stands for, if they change it."""
    if not (isinstance(number, float) and abs(number) < _WHOLE):
        return None
    stored = np.float32(number)
    return None if float(stored) in (number, 0) else (float(stored), float(str(stored)))


def are_widened(numbers: Floats) -> bool:
    """Whether some of the numbers came from four bytes with their long digits."""
    with np.errstate(over="ignore"):
        exact = numbers[numbers.astype(np.float32) == numbers]
    fractions = exact[exact != np.floor(exact)]
    is_short = (abs(fractions) < 1000) & (fractions.round(3) == fractions)  # As 0.25 is.
    fractions = fractions[~is_short]
    parts = (fractions[:100], fractions) if len(fractions) else ()
    return any((as_written(part.astype(np.float32)) != part).any() for part in parts)
