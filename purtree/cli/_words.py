"""The small grammars of option values."""

import math
from argparse import ArgumentTypeError
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from purtree.base.checks import find_name
from purtree.base.errors import OptionError
from purtree.core.data.dataset import Dataset
from purtree.core.data.notation import Notation
from purtree.core.data.readings import require_apart
from purtree.core.data.schema import Feature
from purtree.formats.tables.typed import threshold_in, typed_number

_ROOM = 3  # A number this many times as large as any usual one is not what was meant.


def items(given: Iterable[str] | None, whole: Collection[str] = ()) -> list[str]:
    """Values given apart or joined by commas. One that is in `whole` keeps its commas."""
    return [
        part.strip()
        for text in given or ()
        for part in ([text] if find_name(text, list(whole)) else text.replace("，", ",").split(","))
        if part.strip()
    ]


def listed(given: Iterable[str], columns: Collection[str]) -> list[str] | None:
    """As `items`, but None if there are none."""
    return items(given, columns) or None


def pair(text: str, option: str, form: str, whole: Collection[str] = ()) -> tuple[str, str]:
    """NAME=VALUE. A name that is in `whole` may hold an equals sign."""
    name = next((name for name in whole if text.startswith(f"{name}=")), text.partition("=")[0])
    if "=" not in text or not name.strip():
        raise OptionError(f"{option} takes {form}, not {text!r}.")
    return name.strip(), text[len(name) + 1 :].strip()


def pairs(
    given: Iterable[str], option: str, form: str, whole: Collection[str] = ()
) -> Iterator[tuple[str, str]]:
    return (pair(text, option, form, whole) for text in given)


def number(text: str, option: str, column: Feature | None = None) -> float:
    """A number, which may be in the notation of a column that it is about."""
    found = typed_number(text, column.notation if column else Notation())
    if found is None:
        raise OptionError(f"{option} needs a number, not {text!r}.")
    return found


def numbers(text: str, usual: Collection[float], notation: Notation = Notation()) -> list[str]:  # noqa: B008
    """Numbers joined by commas, of the size of some `usual` ones.

    So 80,100 is two numbers where 80100 is far too large, and otherwise it is refused.
    """
    most = _ROOM * max((abs(own) for own in usual if own == own), default=math.inf)

    def plausible(joined: list[str]) -> bool:
        return all(abs(typed_number(item, notation) or 0) <= most for item in joined)

    require_apart(text, notation, plausible)
    return items([text.replace("、", ",")])


def usual_values(rows: object, column: Feature) -> Collection[float]:
    """A numeric column's values. Those of rows in an engine are not at hand, and count as small."""
    if not isinstance(rows, Dataset):
        return [0]
    return np.unique(rows.values[rows.schema.position(column.name)]).tolist()  # type: ignore[no-any-return]


def thresholds(text: str, column: Feature, usual: Collection[float]) -> list[object]:
    """A column's cuts, of which those of numbers are read here."""
    if column.kind != "numeric":
        return list(items([text]))
    return [threshold_in(cut, column) for cut in numbers(text, usual, column.notation)]


def line_numbers(text: str) -> list[int]:
    """1,2 or 1-3, or nothing."""
    lines: list[int] = []
    for item in items([text]):
        first, dash, last = item.partition("-")
        last = last if dash else first
        if not (first.isdecimal() and last.isdecimal() and 0 <= int(last) - int(first) < 10**6):
            raise ArgumentTypeError(f"takes line numbers such as 1,2 or 1-3, not {text!r}")
        lines += range(int(first), int(last) + 1)
    return lines
