"""The one place that decides what a column of a file is, from its cells and the user's options."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Literal, TypeAlias

import numpy as np
from attrs import evolve
from toolz import groupby

from purtree.base.checks import listing, short
from purtree.base.errors import DataError, warn
from purtree.base.remedies import remedy
from purtree.base.values import as_text
from purtree.core.data import units
from purtree.core.data.schema import Feature
from purtree.formats.tables.cells import numbers, stored, times
from purtree.formats.tables.cells.categories import is_range, read_categories
from purtree.formats.tables.cells.written import (
    SPREADSHEET_ERROR,
    Written,
    only,
    refusal,
    tidied,
)
from purtree.formats.tables.identifiers import too_many_categories
from purtree.formats.tables.options import Reading
from purtree.formats.tables.table import Cell, Column, Origin, Table

Content: TypeAlias = Literal[
    "numbers", "dates", "times", "durations", "truths", "categories", "text"
]

SAMPLE = 1000  # The first rows, from which a file's layout and a column's shape are learned.
_FEW_CODES = 10  # More distinct numbers than this are measurements, not a list of codes.
_FEW_PLANS = 5  # So few values that recur, such as 12, 36 and 60 months, are kinds.
_MANY_WORDS = 6  # So many different words among numbers are not just ways to say "missing".
_STRAY = 0.05  # So few words among measurements are strays, however many kinds they are of.
# A code that would lose its first or last digits as a float64, or a month such as 01.2024.
_CODE = re.compile(r"0\d+|9\d{15}|\d{17,}|0[1-9]\.(?:19|20)\d\d")
_CODE_LIKE = re.compile(r"\d+|\d\d\.\d{4}")
_BAND = re.compile(r"\d.*[-–~～+以]|[<>≤≥＜＞].*\d|[^\W\d] \d|\d.* or ")  # As 10+ years is.
_IN_MEMORY = Origin("The rows", Reading())
_NO_CLASS = re.compile(r"NA|N/A|n/a|NaN|nan|NULL|null|<NA>|#[A-Z/0_]+[!?]|#N/A")
_DECLARED: Mapping[str, Content] = {
    "numeric": "numbers",
    "date": "dates",
    "timestamp": "dates",
    "time": "times",
    "categorical": "categories",
    "ordinal": "categories",
}


def read_columns(
    table: Table, wanted: Mapping[str, Feature | None], classes: str | None = None
) -> Iterator[tuple[str, Column]]:
    """Each named column in the kind that is wanted or, given None, that its cells show.

    A column with two readings, such as 1,234, comes last, since the other columns of numbers may
    confirm its decimal mark. One refusal at the end names the faults of all the columns. In the
    column of `classes`, 5 kg is a name.
    """
    faults: list[DataError] = []
    marks: set[str] = set()
    waiting = list(wanted)
    for neighbours in (None, marks):
        names, waiting = waiting, []
        for name in names:
            try:
                column = _read(table, name, wanted[name], neighbours, has_units=name != classes)
            except DataError as fault:
                if neighbours is None and isinstance(fault, numbers.TwoReadingsError):
                    waiting.append(name)
                else:
                    faults.append(fault)
                continue
            if column.notation.decimal and neighbours is None:
                marks.add(column.notation.decimal)
            yield name, column
    if faults:
        raise DataError(refusal(faults))


def _read(
    table: Table,
    name: str,
    wanted: Feature | None,
    neighbours: Collection[str] | None,
    has_units: bool,
) -> Column:
    found = table.column(name, wanted)
    origin = table.origin or _IN_MEMORY
    notation = origin.notation(name, wanted)
    if wanted and notation != wanted.notation:
        wanted = evolve(wanted, notation=notation)
    if isinstance(found, Column) and not table.origin and has_units:
        found = stored.as_cells(found, wanted)
    if wanted and wanted.categories:
        return stored.as_known(found, evolve(wanted, name=name) if wanted.name != name else wanted)
    if isinstance(found, Column):
        return stored.as_typed(times.in_seconds(name, found, wanted), name, wanted, notation)
    written = evolve(tidied(name, found, notation, origin, table), is_settled=bool(wanted))
    column = times.in_seconds(name, _parsed(written, wanted, neighbours, has_units), wanted)
    return stored.as_parsed(column, found, name, wanted)


def _parsed(
    column: Written, wanted: Feature | None, neighbours: Collection[str] | None, has_units: bool
) -> Column:
    match _DECLARED[wanted.kind] if wanted else content_of(column, has_units):
        case "numbers" if wanted and times.are_durations(column.filled[:SAMPLE], wanted):
            return times.read_durations(column)
        case "durations":
            return times.read_durations(column)
        case "numbers":
            return numbers.read_numbers(column, neighbours)
        case "dates":
            return times.read_dates(column)
        case "times":
            return times.read_times(column)
        case "truths":
            truths = {cell: str(cell).lower() == "true" for cell in column.filled}
            return column.column(truths, only(column.notation))
        case content:
            return read_categories(column, wanted, free_text=content == "text")


def content_of(column: Written, has_units: bool) -> Content:
    """What a column holds. Where it only might hold numbers or times, a warning says so."""
    filled = column.filled
    head = filled[:SAMPLE]
    if not filled:
        return (
            "categories"
            if len({str(cell).lower() for cell in column.cells} - {""}) > 1
            else "numbers"
        )
    if len(filled) < 10 and {str(cell).lower() for cell in filled} <= {"true", "false"}:
        return "truths"
    if 2 * sum(times.stamp_in(cell) is not None for cell in head) > len(head):
        has_ranges = any(is_range(cell) and not times.period_in(cell) for cell in head)
        return "categories" if has_ranges or times.are_seasons(head) else "dates"
    if times.are_clocked(head) and times.exceed_a_day(filled):
        return "durations"
    if 2 * sum(map(times.is_clock_shaped, head)) > len(head) and not _are_durations(column):
        return "times"
    kinds = groupby(numbers.looks_numeric, filled)
    figures, words = kinds.get(True, []), kinds.get(False, [])
    if not (has_units or figures):
        _refuse_absent_class(column)
    known = len(column.codes) - column.counts.get("", 0)
    if has_units and _are_measures(figures, words, known):
        if _have_one_unit(column, figures, words):
            return "numbers"
    elif not (_are_words(column, figures, words) if words else _are_codes(column)):
        return "numbers"
    return "text" if too_many_categories(len(filled), known) else "categories"


def _refuse_absent_class(column: Written) -> None:
    """None may well be a class, beside Mild and Severe, and gets only a warning."""
    if words := [str(cell) for cell in column.cells if _NO_CLASS.fullmatch(str(cell))]:
        raise DataError(
            f"{column.about(words[0])} may be a class or a missing one. To drop such rows, give "
            f"{remedy('missing_values', {column.name: words})}; to keep the class, "
            f"{column.as_categories}."
        )


def _are_durations(column: Written) -> bool:
    for cell in column.filled:
        if times.is_clock_shaped(cell) and not times.time_in(cell) and str(cell)[-1].isdigit():
            warn(
                f"{column.about(cell)} is not a time of day, so the column is read as categories. "
                f"Save durations as numbers, or confirm with {column.as_categories}."
            )
            return True
    return False


def is_code(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_CODE.fullmatch(cell))


def _are_codes(column: Written) -> bool:
    """Whether cells that all look like numbers would lose something as numbers."""
    early = (column.cells[code] for code in np.unique(column.codes[:SAMPLE]).tolist())
    code = next(filter(is_code, early), None)
    if code is None or not all(_CODE_LIKE.fullmatch(as_text(cell)) for cell in column.filled):
        return False
    sign = "starts with a zero" if str(code)[0] == "0" else "has too many digits for a number"
    warn(
        f"{column.about(code)} {sign}, so the column is read as categories. Confirm that with "
        f"{column.as_categories}, or give {remedy('numeric', [column.name])}."
    )
    return True


def _are_measures(figures: list[Cell], words: list[Cell], n_rows: int) -> bool:
    """Whether the cells vary as measurements do, and most are numbers with a well-known unit."""
    size, head = len(figures) + len(words), words[:SAMPLE]
    varies = size > _FEW_PLANS or size > max(n_rows / 2, 2)
    if not (head and varies) or any(re.match(r"0\d", str(word)) for word in head):
        return False
    found = filter(None, map(numbers.measure_in, head))
    share_with_unit = sum(units.is_known(measure.unit or "") for measure in found) / len(head)
    return share_with_unit * len(words) > size / 2


def _have_one_unit(column: Written, figures: list[Cell], words: list[Cell]) -> bool:
    """Whether every cell but a zero has the same unit. Mixed units are refused."""
    found = {word: numbers.measure_in(word) for word in words}
    strays = [word for word, measure in found.items() if not measure]
    own = {word: measure.unit for word, measure in found.items() if measure}
    own |= {cell: None for cell in figures if re.search("[1-9]", str(cell))}
    unit = Counter(own.values()).most_common(1)[0][0]
    odd = [cell for cell in own if own[cell] != unit]
    keep = f"For categories, give {column.as_categories}"
    if any(_BAND.search(str(word)) for word in strays):
        return False
    if odd:
        usual = next(cell for cell in own if own[cell] == unit)
        raise DataError(
            f"{column.about(odd[0])} is not in the unit of {short(usual)}. {keep}, or write all "
            "its cells in one unit."
        )
    if strays:
        raise DataError(
            f"{column.about(strays[0])} stands among numbers with a unit. {keep}, or give "
            f"{remedy('missing_values', {column.name: list(map(str, strays[:_MANY_WORDS]))})}."
        )
    return True


def _are_words(column: Written, figures: list[Cell], words: list[Cell]) -> bool:
    """Whether the words make a column of categories, and are not strays among numbers."""
    counts = column.counts
    keep = f"Confirm that with {column.as_categories}"
    in_figures, in_words = (sum(map(counts.__getitem__, cells)) for cells in (figures, words))
    mostly_words = in_figures < in_words and len(figures) <= len(words)
    measured = len(column.filled) > _FEW_CODES and all(map(numbers.measure_in, words))
    if measured and (mostly_words or len(words) >= _MANY_WORDS):
        warn(
            f"{column.about(words[0])} has a unit, so the column is read as categories. {keep}, "
            f"or write all its cells in one unit and give {remedy('numeric', [column.name])}."
        )
        return True
    if mostly_words:
        return True
    if any(SPREADSHEET_ERROR.fullmatch(str(word)) for word in words):
        return False
    if len(figures) > _FEW_CODES and in_words < _STRAY * in_figures:
        return False
    if len(words) >= _MANY_WORDS:
        if not too_many_categories(len(column.filled), in_figures + in_words):
            warn(
                f"{column.about(words[0])} is one of {len(words):,} words among numbers, so the "
                f"column is read as categories. {keep}, or mend {listing(words, 5)}."
            )
        return True
    open_ended = all(any(map(str.isdigit, str(word))) for word in words)  # As 3+ after 1 and 2.
    common = 4 * in_words >= in_figures or len(words) > len(figures) or open_ended
    if len(figures) <= _FEW_CODES and common and all(counts[word] > 2 for word in words):
        warn(
            f"{column.about(words[0])} stands among numbers, so the column is read as categories. "
            f"{keep}, or give {remedy('missing_values', words)}."
        )
        return True
    return False
