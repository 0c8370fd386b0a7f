"""Categories as files write them, and spellings that nearly match."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

import numpy as np
from attrs import evolve
from toolz import groupby

from purtree.base.checks import listing, loosely, short
from purtree.base.errors import warn
from purtree.base.remedies import recoding, remedy
from purtree.base.values import Value, as_text
from purtree.core.data.schema import Feature
from purtree.core.data.unknown import skeleton
from purtree.formats.tables.cells.written import CellError, Written, only
from purtree.formats.tables.table import Cell, Column

# A number as a code. 01 is text, and so is what has more digits than a number keeps.
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,17})(?:\.0+)?")
_FRACTION = re.compile(r"-?(?=[0-9.]{3,16}0*$)(?:0|[1-9][0-9]*)\.[0-9]+")
_OFTEN_MISSING = re.compile(r"NA|N/A|n/a|NaN|nan|NULL|null|None|<NA>|#[A-Z/0_]+[!?]?")
_RANGE = re.compile(r"\d+ ?[-–~] ?\d+")
# What spreadsheets make of a range such as 3-5.
_SPOILT_RANGE = re.compile(
    r"\d\d?[-. ]+[^\W\d_]{3}\.?|[^\W\d_]{3}[-. ]\d\d|\d\d?月\d\d?日|\d{1,4}([-/.])\d\d?\1\d{1,4}"
)


def is_range(cell: Cell) -> bool:
    return bool(_RANGE.fullmatch(str(cell)))


def code_in(text: str) -> int | float | None:
    if _WHOLE.fullmatch(text):
        return int(Decimal(text))
    return float(text) if _FRACTION.fullmatch(text) else None


def typed_levels(texts: Sequence[str]) -> Sequence[Value]:
    """Truth values if all the texts are such, numbers if all are codes, and else the texts."""
    if {text.lower() for text in texts} <= {"true", "false"}:
        return [text.lower() == "true" for text in texts]
    codes = [code for text in texts if (code := code_in(text)) is not None]
    return codes if len(codes) == len(texts) else texts


def read_categories(column: Written, wanted: Feature | None, *, free_text: bool = False) -> Column:
    """The column as categories. In `free_text`, spellings are not expected to agree."""
    cells = [cell for cell in column.cells if cell != ""]
    texts = list(map(as_text, cells))
    case = column.notation.case
    notation = only(column.notation, case=case if case == "keep" else None)
    if (levels := typed_levels(texts)) is not texts:
        codes = column.column(dict(zip(cells, levels, strict=True)), notation)
        return codes if wanted else _declared(codes)
    if not free_text:
        merged = _one_case(column, [cell for cell in cells if isinstance(cell, str)])
        levels = [merged.get(text, text) for text in texts]
        notation = evolve(notation, case="merge") if merged else notation
        if wanted is None:
            _warn_of_doubts(column, list(dict.fromkeys(map(str, levels))))
    return column.column(dict(zip(cells, levels, strict=True)), notation)


def _declared(codes: Column) -> Column:
    """Numeric codes, marked so that they are not taken for measurements."""
    positions = {code: i for i, code in enumerate(sorted(set(codes.used_levels())))}
    found = np.array([positions.get(code, -1) for code in codes.levels or ()])
    return evolve(codes, values=found[codes.values], levels=list(positions), declared=True)


def _one_case(column: Written, texts: Sequence[str]) -> Mapping[str, str]:
    """For texts that differ only in case, the commonest of them, if they are to be merged."""
    clashes = [same for same in groupby(str.casefold, texts).values() if len(same) > 1]
    if clashes and column.notation.case is None:
        advice = (
            f"To make {short(clashes[0][1])} and {short(clashes[0][0])} one category, give "
            f"{remedy('case', 'merge')}; to keep them apart, {remedy('case', 'keep')}."
        )
        raise CellError(column, clashes[0][1:], "differs from another cell only in case", advice)
    if column.notation.case == "keep":
        return {}
    commonest = [max(sorted(same), key=column.counts.__getitem__) for same in clashes]
    return {text: best for same, best in zip(clashes, commonest, strict=True) for text in same}


def _warn_of_doubts(column: Written, texts: Sequence[str]) -> None:
    texts = [text for text in texts if text in column.counts]
    keep = f"confirm it with {column.as_categories}"
    if absent := list(filter(_OFTEN_MISSING.fullmatch, texts)):
        warn(
            f"{column.about(absent[0])} is read as a category. If it means missing, give "
            f"{remedy('missing_values', absent)}; otherwise {keep}."
        )
    spoilt = list(filter(_SPOILT_RANGE.fullmatch, texts))
    if spoilt and any(map(is_range, texts)):
        warn(
            f"{column.about(spoilt[0])} looks like a date that a spreadsheet made of a range. "
            f"Restore the ranges in place of {listing(spoilt)}, or name them with "
            f"{remedy('recode')}."
        )
    alike = (
        sorted(same, key=lambda t: -column.counts[t]) for same in groupby(skeleton, texts).values()
    )
    mends = {t: same[0] for same in alike for t in same[1:] if loosely(t) != loosely(same[0])}
    for text, usual in list(mends.items())[:1]:
        warn(
            f"{column.about(text)} differs from {short(usual)} only in accents, spacing or "
            f"punctuation. If they are one, give {recoding(column.name, mends)}; otherwise {keep}."
        )
