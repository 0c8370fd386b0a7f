"""Conditions on values as a system stores them, which may be codes or words for missing.

An export then serves both stored values and prepared ones. Where one value would have two
meanings, it serves prepared values, unless the `raw` ones are asked for.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from attrs import evolve
from toolz import groupby

from purtree.base.errors import DataError
from purtree.base.values import Value, as_text
from purtree.base.words import words
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature
from purtree.core.rules.records import RuleList
from purtree.core.tree.algebra import holds, one_of
from purtree.core.tree.conditions import Condition, Interval, IsMissing


class Stored(NamedTuple):
    """A condition, and single values that meet it although they seem not to, or the reverse."""

    condition: Condition
    also: tuple[Interval, ...] = ()
    but_not: tuple[Interval, ...] = ()


def _spellings(value: Value) -> list[str]:
    text = as_text(value)
    if isinstance(value, bool):
        return [text, text.title(), text.upper(), str(int(value))]
    return [text, f"{text}.0"] if text.lstrip("-").isdecimal() else [text]


class StoredColumn:
    """`feature` is the column as it is stored: with codes beside labels, all compared as text."""

    def __init__(self, feature: Feature, *, raw: bool = False) -> None:
        self._read, self.replaced = feature, feature.replacements(raw=raw)
        self.feature = feature
        if feature.is_discrete and self.replaced:
            cells: dict[str, float] = {}
            for category, code in feature.codes.items():
                spelled = [category] if isinstance(category, str) else _spellings(category)
                cells |= dict.fromkeys(spelled, code)
            for cell, number in self.replaced.items():
                cells = dict.fromkeys(_spellings(cell), number) | cells | {str(cell): number}
            self._cells = {cell: code for cell, code in cells.items() if not math.isnan(code)}
            ordered = sorted(
                self._cells, key=lambda cell: (cell not in feature.codes, self._cells[cell])
            )
            notation = Notation(trimmed=feature.notation.trimmed)
            self.feature = evolve(feature, categories=tuple(ordered), notation=notation)

    def condition(self, condition: Condition) -> Stored:
        def meets(number: Value) -> bool:
            return bool(holds(condition, self._read, np.array([number]))[0])

        name = condition.feature
        if self.feature is not self._read:
            values = tuple(
                cell for cell in self.feature.categories if meets(self._cells[str(cell)])
            )
            return Stored(one_of(name, values, condition.missing) or IsMissing(name))
        odd = [float(old) for old, new in self.replaced.items() if meets(old) != meets(new)]
        points = [Interval(name, old, old, low_closed=True) for old in odd]
        also = tuple(point for point in points if not meets(point.low))
        return Stored(condition, also, tuple(point for point in points if point not in also))


def applied_and_left(feature: Feature, *, raw: bool = False) -> tuple[Notation, Notation]:
    """The part of a column's reading that an export applies, and the part left to its user."""
    notation, replaced = feature.notation, feature.replacements(raw=raw)

    def is_applied(cell: str) -> bool:
        if not cell:  # A database has NULL for it, which stays missing.
            return False
        if feature.is_discrete:
            return len(replaced) == len(feature.replacements(raw=True))
        try:
            return feature.cell(cell) in replaced
        except DataError:
            return False

    def part(wanted: bool, rest: Notation) -> Notation:
        return evolve(
            rest,
            missing_values=tuple(w for w in notation.missing_values if is_applied(w) == wanted),
            recode=tuple(pair for pair in notation.recode if is_applied(pair[0]) == wanted),
            labels=tuple(pair for pair in notation.labels if is_applied(pair[0]) == wanted),
        )

    return part(True, Notation()), part(False, notation)


def _steps(notations: Mapping[str, Notation], opening: str, say: Mapping[str, str]) -> list[str]:
    steps = [(step, name) for name, notation in notations.items() for step in notation.steps()]
    lines = []
    for (step, *values), places in groupby(0, steps).items():
        names = ", ".join(repr(name) for _, name in places)
        lines.append(f"- {say[f'prepare {step}'].format(*values)}{say['colon']}{names}")
    return [say[opening], *lines] if lines else []


def preparation(rules: RuleList, lang: str = "en") -> list[str]:
    """What the file reader did to the tested columns."""
    return _steps({name: f.notation for name, f in rules.tested.items()}, "prepare", words(lang))


def export_notes(rules: RuleList, *, raw: bool = False) -> list[str]:
    """What of that an export leaves to its user, and what it does itself."""
    parts = {name: applied_and_left(feature, raw=raw) for name, feature in rules.tested.items()}
    applied, left = ({name: pair[n] for name, pair in parts.items()} for n in (0, 1))
    return [*_steps(left, "prepare", words("en")), *_steps(applied, "applied", words("en"))]
