"""Which spellings of a cell are one category.

Blanks round a cell, its letter case and the zeros after a code's decimal point tell nothing, except
among cells that training told apart by them.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from attrs import frozen
from toolz import groupby

from purtree.base.frozen import FrozenDict

_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")
_LOWER = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")


def tidy(text: str) -> str:
    text = text.strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text).strip("\u200b\ufeff")


def without_zeros(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text and text.endswith("0") else text


class Form(NamedTuple):
    """What is done to a cell before it is compared."""

    trims: bool = False
    folds: bool = False
    cuts_zeros: bool = False

    def fully(self, text: str) -> str:
        """For every blank, letter and accent of Unicode. No other system does more."""
        text = tidy(text) if self.trims else text
        text = text.casefold().replace("i\u0307", "i") if self.folds else text
        return without_zeros(text) if self.cuts_zeros and _DECIMAL.fullmatch(text) else text

    def plainly(self, text: str) -> str:
        """For spaces and ASCII letters only. No other system does less."""
        text = text.strip(" ") if self.trims else text
        return text.translate(_LOWER) if self.folds else text


_STRICTER = (Form(trims=True, folds=True), Form(trims=True), Form(folds=True), Form())


@frozen(eq=False)
class Spellings:
    """The cells that a column is known to hold, each with its category's position or NaN.

    They are compared in the `usual` form, but in the `strict` one if the usual one is in `apart`.
    """

    cells: Mapping[str, float]
    usual: Form
    strict: Form
    apart: frozenset[str]
    by_key: Mapping[str, float]

    def is_apart(self, text: str) -> bool:
        return bool(self.apart) and self.usual.fully(text) in self.apart

    def form_of(self, text: str) -> Form:
        return self.strict if self.is_apart(text) else self.usual

    def find(self, text: str) -> float | None:
        if text in self.cells:
            return self.cells[text]
        return self.by_key.get(self.form_of(text).fully(text))


def _clashing(cells: Mapping[str, float], groups: Mapping[str, list[str]]) -> list[str]:
    mixed = (own for own in groups.values() if len({str(cells[cell]) for cell in own}) > 1)
    return [cell for own in mixed for cell in own]


def spellings_of(cells: Mapping[str, float], seen: Iterable[str], *, folds: bool) -> Spellings:
    """Of the other spellings that were `seen`, those are kept that `Form.plainly` would miss."""
    usual = Form(trims=True, folds=folds, cuts_zeros=True)
    clashing = _clashing(cells, groupby(lambda cell: without_zeros(usual.fully(cell)), cells))
    strict = next(
        form
        for form in _STRICTER
        if (folds or not form.folds) and not _clashing(cells, groupby(form.fully, clashing))
    )
    apart = frozenset(map(usual.fully, clashing))
    by_key = {
        (strict if usual.fully(cell) in apart else usual).fully(cell): code
        for cell, code in cells.items()
    }
    known = Spellings(FrozenDict(cells), usual, strict, apart, FrozenDict(by_key))
    reached = {known.form_of(cell).plainly(cell) for cell in cells} if seen else set()
    others = {
        cell: code
        for cell in seen
        if reached.isdisjoint([key := known.form_of(cell).plainly(cell), without_zeros(key)])
        and (code := known.find(cell)) is not None
        and not math.isnan(code)
    }
    return Spellings(FrozenDict({**cells, **others}), usual, strict, apart, known.by_key)
