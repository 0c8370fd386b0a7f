"""Turning a column of text cells into numbers, dates or categories, or saying why not."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from attrs import frozen
from toolz import groupby

from purtree._checks import short
from purtree.data import spelling
from purtree.data.options import Reading
from purtree.data.schema import Feature, loosely
from purtree.data.table import Column, factorize
from purtree.data.values import Ints
from purtree.errors import DataError, warn

SAMPLE = 1000  # The first rows, from which a file's habits are learned.
_FEW_CODES = 10  # More distinct numbers than this are measurements, not a list of codes.


def tidy(text: str) -> str:
    text = text.strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text).strip("\u200b\ufeff")


@frozen
class Style:
    """What is known of a file as a whole."""

    options: Reading
    decimal: str | None  # The mark that the file's unambiguous numbers use.
    delimiter: str
    line: Callable[[int], int]
    where: Callable[[int], str]

    def mark(self, texts: Sequence[str]) -> str | None:
        """The decimal mark of a column, if anything tells."""
        implied = {".": ",", ",": "."}.get(self.options.thousands or "")
        return self.options.decimal or implied or spelling.decimal_mark(texts) or self.decimal


@frozen(eq=False)
class Cells:
    """A column's distinct texts, in order of appearance, and each row's position among them."""

    name: str
    texts: Sequence[str]
    codes: Ints
    style: Style

    def row_of(self, text: str) -> int:
        return int(np.argmax(self.codes == self.texts.index(text)))

    def about(self, text: str) -> str:
        return f"{self.style.where(self.row_of(text))}: {short(text)} in column {self.name!r}"

    def refuse(self, text: str, problem: str) -> NoReturn:
        raise DataError(f"{self.about(text)} {problem}")

    def column(self, values: dict[str, Any]) -> Column:
        return Column(self.codes, [values.get(text) for text in self.texts])

    @property
    def as_categories(self) -> str:
        return f"categorical=[{self.name!r}] (--categorical)"


def gather(name: str, codes: Ints, texts: Sequence[str], style: Style) -> Cells:
    absent = set(map(tidy, style.options.missing_values))
    merged, distinct = factorize("" if text in absent else text for text in map(tidy, texts))
    return Cells(name, distinct, merged[codes], style)


def interpret(cells: Cells, wanted: Feature | None) -> Column:
    """The column in the wanted kind, or else in the kind that its cells show."""
    if wanted is not None and wanted.is_discrete:
        return _categories(cells, wanted)
    filled = [text for text in cells.texts if text.lower() not in spelling.MISSING_NUMBERS]
    if wanted is not None:
        return _dates(cells, filled) if wanted.is_temporal else _numbers(cells, filled)
    if not filled and len(set(map(str.lower, cells.texts)) - {""}) > 1:
        return _categories(cells, None)
    if filled and {text.lower() for text in filled} <= {"true", "false"}:
        return cells.column({text: text.lower() == "true" for text in filled})
    head = filled[:SAMPLE]
    if 2 * sum(spelling.parse_stamp(text) is not None for text in head) > len(head):
        return _dates(cells, filled)
    return _numbers(cells, filled) if _is_numeric(cells, filled) else _categories(cells, None)


def _looks_numeric(text: str) -> bool:
    if not any(map(str.isdigit, text)):
        return text.lower().lstrip("+-") in ("inf", "infinity")
    number = spelling.parse_number(text.replace(",", "."), ".", None)
    return bool(
        number is not None or spelling.thousands_mark(text) or spelling.is_dressed_number(text)
    )


def _is_numeric(cells: Cells, filled: list[str]) -> bool:
    """Whether the column is meant as numbers. Where it only might be, warn."""
    kinds = groupby(_looks_numeric, filled)
    numbers, words = kinds.get(True, []), kinds.get(False, [])
    keep = f"Confirm that with {cells.as_categories}"
    if not words:
        early = (cells.texts[code] for code in cells.codes[:SAMPLE].tolist())
        code = next(filter(spelling.CODE.fullmatch, early), None)
        if code and all(map(spelling.CODE_LIKE.fullmatch, numbers)):
            sign = "starts with a zero" if code[0] == "0" else "has too many digits for a number"
            warn(
                f"{cells.about(code)} {sign}, so the column is read as categories. "
                f"{keep}, or give numeric=[{cells.name!r}] (--numeric)."
            )
            return False
        return True
    counts = dict(zip(cells.texts, np.bincount(cells.codes).tolist(), strict=True))
    in_numbers, in_words = (
        sum(map(counts.__getitem__, numbers)),
        sum(map(counts.__getitem__, words)),
    )
    if in_numbers < in_words and len(numbers) <= len(words):
        if len(words) > _FEW_CODES and all(map(spelling.WITH_UNIT.fullmatch, words)):
            warn(
                f"{cells.about(words[0])} has a unit, so the column is read as categories. {keep}."
            )
        return False
    regular = all(
        counts[word] > 2 and not spelling.SPREADSHEET_ERROR.fullmatch(word) for word in words
    )
    if len(numbers) <= _FEW_CODES and regular and 4 * in_words >= in_numbers:
        warn(
            f"{cells.about(words[0])} stands among numbers, so the column is read as categories. "
            f"{keep}, or give missing_values=[{words[0]!r}] (--missing-values)."
        )
        return False
    return True


def _numbers(cells: Cells, filled: list[str]) -> Column:
    style = cells.style
    mark = style.mark(filled[:SAMPLE]) or style.mark(filled)
    for text in filled if mark is None else ():
        either = spelling.two_way_mark(text)
        # Files with semicolons mostly come from countries that write 1.234 for a thousand.
        if either == "," or (either == "." and style.delimiter == ";"):
            cells.refuse(
                text,
                f'has two readings. Give decimal="{either}" (--decimal) '
                f'or thousands="{either}" (--thousands).',
            )
    values = {}
    for text in filled:
        values[text] = spelling.parse_number(text, mark or ".", style.options.thousands)
        if values[text] is None:
            grouping = spelling.thousands_mark(text)
            if grouping:
                cells.refuse(
                    text, f'has thousands separators. Give thousands="{grouping}" (--thousands).'
                )
            if spelling.is_dressed_number(text):
                cells.refuse(
                    text,
                    "is not a plain number. Save the column without currency, per cent or other "
                    f"signs, or give {cells.as_categories}.",
                )
            _refuse_stray(cells, text, "a number")
    numbers = np.array([values.get(text) for text in cells.texts], dtype=np.float64)
    return Column(numbers[cells.codes])


def _refuse_stray(cells: Cells, text: str, kind: str) -> NoReturn:
    line = cells.style.line(cells.row_of(text))
    cells.refuse(
        text,
        f"is not {kind}. If it means missing, give missing_values=[{short(text)}] "
        f"(--missing-values); if the line holds units, totals or notes, skip=[{line}] "
        f"(--skip {line}); if the column holds categories, {cells.as_categories}.",
    )


def _dates(cells: Cells, filled: list[str]) -> Column:
    stamps = {
        text: spelling.parse_stamp(text) or _refuse_stray(cells, text, "a date") for text in filled
    }
    given = cells.style.options.date_order
    orders = ["dmy", "mdy", "ymd"] if any(s.order is None for s in stamps.values()) else ["ymd"]
    readings = {
        order: {text: stamp.read(order) for text, stamp in stamps.items()}
        for order in ([given] if given else orders)
    }
    sound = {order: dates for order, dates in readings.items() if None not in dates.values()}
    if not sound:
        nearest = min(readings.values(), key=lambda dates: list(dates.values()).count(None))
        _refuse_stray(cells, next(text for text in filled if nearest[text] is None), "a date")
    first, *others = sound.values()
    for text in filled if others else ():
        if any(other[text] != first[text] for other in others):
            choices = " or ".join(f'date_order="{order}"' for order in sound)
            cells.refuse(text, f"is ambiguous in day and month. Give {choices} (--date-order).")
    return cells.column(first)


def _declared(codes: Column) -> Column:
    """Numeric codes, marked so that they are not taken for measurements."""
    positions = {code: i for i, code in enumerate(sorted(codes.used_levels()))}
    found = np.array([positions.get(code, -1) for code in codes.levels or ()])
    return Column(found[codes.values], list(positions), declared=True)


def _categories(cells: Cells, wanted: Feature | None) -> Column:
    filled = [text for text in cells.texts if text]
    case = cells.style.options.case
    if wanted is not None and wanted.categories:
        known = groupby(loosely, (c for c in wanted.categories if isinstance(c, str)))
        fits = {} if case == "keep" else {k: same[0] for k, same in known.items() if len(same) == 1}
        return cells.column({text: fits.get(loosely(text), text) for text in filled})
    if {text.lower() for text in filled} <= {"true", "false"}:
        return cells.column({text: text.lower() == "true" for text in filled})
    if all(map(spelling.WHOLE.fullmatch, filled)):
        codes = cells.column({text: int(text.partition(".")[0]) for text in filled})
        return codes if wanted else _declared(codes)
    values = {text: text for text in filled}
    clashes = [same for same in groupby(str.casefold, filled).values() if len(same) > 1]
    if clashes and case is None:
        cells.refuse(
            clashes[0][1],
            f'differs from {short(clashes[0][0])} only in case. Give case="merge" (--case merge) '
            'to make them one category, or case="keep".',
        )
    if wanted is None:
        _warn_of_lookalikes(cells, filled)
    if case == "merge":
        counts = dict(zip(cells.texts, np.bincount(cells.codes).tolist(), strict=True))
        for same in clashes:
            values.update(dict.fromkeys(same, max(sorted(same), key=counts.__getitem__)))
    return cells.column(values)


def _warn_of_lookalikes(cells: Cells, filled: list[str]) -> None:
    def look(text: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", text).rstrip(".。").split())

    for first, *others in groupby(look, filled).values():
        if others:
            warn(
                f"{cells.about(others[0])} differs from {short(first)} only in spacing, width or a "
                f"full stop. Mend it, or keep both with {cells.as_categories}."
            )
            return
