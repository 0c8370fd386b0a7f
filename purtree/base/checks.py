"""Checks of arguments at the public boundary, and the limits on a table's size."""

import difflib
import importlib
import math
import numbers
import reprlib
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeVar

from purtree.base.errors import DataError, MissingExtraError, OptionError

T = TypeVar("T")

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


def short(value: object) -> str:
    """A repr that is short enough for a message."""
    return _SHORT.repr(value)


def listing(values: Iterable[object], most: int = 12) -> str:
    items = list(values)
    text = ", ".join(map(short, items[:most]))
    return text if len(items) <= most else f"{text} and {len(items) - most} more"


def suggest(name: object, known: Iterable[object]) -> str:
    """A sentence with the nearest known name, or else with all of them."""
    names = {str(other).casefold(): other for other in known}
    near = difflib.get_close_matches(str(name).casefold(), names, n=1)
    if near:
        return f"Did you mean {names[near[0]]!r}?"
    return f"The choices are {listing(names.values())}." if names else "There are none."


def one_of(name: str, value: T, choices: Collection[object]) -> T:
    if not any(type(value) is type(choice) and value == choice for choice in choices):
        raise OptionError(f"{name} must be one of {listing(choices, 30)}, not {short(value)}.")
    return value


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """The value as a float, which must be finite and within [low, high]."""
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    try:
        result = float(value) if real else math.nan  # type: ignore[arg-type]
    except OverflowError:
        result = math.nan
    if not (math.isfinite(result) and low <= result <= high):
        bounds = f" from {low:g} to {high:g}" if high < math.inf else f" of at least {low:g}"
        wanted = "a finite number" + (bounds if low > -math.inf else "")
        raise OptionError(f"{name} must be {wanted}, not {short(value)}.")
    return result


def checked_confidence(value: object) -> float:
    if not 0 < (level := number("confidence", value)) < 1:
        raise OptionError(f"confidence must be above 0 and below 1, not {value!r}.")
    return level


def integer(name: str, value: object, low: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < low:
        raise OptionError(f"{name} must be a whole number of at least {low}, not {short(value)}.")
    return int(value)


def instance(name: str, value: object, kind: type[T], hint: str = "") -> T:
    if not isinstance(value, kind):
        message = f"{name} must be a {kind.__name__}, not {type(value).__name__}. {hint}"
        raise OptionError(message.strip())
    return value


def function(name: str, value: object, of: str = "") -> None:
    """An optional callback. `of` says what it is called with."""
    if value is not None and not callable(value):
        wanted = f"a function of {of}" if of else "a function"
        raise OptionError(f"{name} must be {wanted}, not {short(value)}.")


def names(value: str | Iterable[str] | None) -> tuple[str, ...]:
    """Column names, of which a single one may come without a list."""
    if value is None:
        return ()
    return tuple(map(str, value)) if _is_list(value) else (str(value),)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def optional(module: str, extra: str, purpose: str) -> Any:
    """Import a package that comes with an extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs {module.split('.')[0]}. Install purtree with the {extra!r} extra: "
            f'pip install ".[{extra}]" in its folder.'
        ) from error


def loosely(text: str) -> str:
    """The form in which names and cells that differ only in case, spacing or accents agree."""
    return unicodedata.normalize("NFC", text).strip().casefold()


def find_name(name: str, names: Sequence[str]) -> str | None:
    """The name itself, or else the only one that is loosely the same."""
    if name in names:
        return name
    similar = [other for other in names if loosely(other) == loosely(str(name))]
    return similar[0] if len(similar) == 1 else None


def require_name(name: str, names: Sequence[str], role: str) -> str:
    found = find_name(name, names)
    if found is None:
        advice = suggest(name, names)
        if len(names) == 1 and name in names[0]:
            advice += " Cells must be divided by a comma, semicolon, tab, | or blanks, in ASCII."
        raise DataError(f"There is no {role} named {name!r}. {advice}")
    return found


def unused(name: str, taken: Iterable[str]) -> str:
    folded = {other.casefold() for other in taken}
    while name.casefold() in folded:
        name += "_"
    return name


MAX_COLUMNS = 20_000
MAX_CATEGORIES = 1_000_000
MAX_CLASSES = 1_000
MAX_UNPACKED = 1 << 30  # Bytes.
MAX_ROWS = 500_000_000  # The split search keeps a row number and two flags in 32 bits.


def check_limit(what: str, count: int, limit: int, advice: str = "") -> None:
    if count > limit:
        raise DataError(f"{what}: {count:,} is past the limit of {limit:,}. {advice}".strip())


def unpacked_limit(packed: int) -> int:
    """The most bytes that a compressed file of this size may hold.

    Tables seldom shrink to a hundredth, so what unpacks to more is refused long before the limit.
    """
    return min(MAX_UNPACKED, max(100 * packed, MAX_UNPACKED // 8))


def check_cells(name: str, cells: int, size: int) -> None:
    """A file of so many bytes may leave out empty cells, each of which takes eight in memory."""
    advice = "Clear what stands far from the table, or save it as CSV or Parquet."
    check_limit(f"{name} has too many cells for its size", cells, unpacked_limit(size) // 8, advice)
