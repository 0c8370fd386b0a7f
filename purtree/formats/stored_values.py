"""Conditions on values as a system stores them, for the exports that only compare."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from attrs import evolve
from toolz import groupby

from purtree.base.words import words
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature
from purtree.core.data.widths import twin
from purtree.core.rules.records import RuleList
from purtree.core.tree.algebra import holds
from purtree.core.tree.conditions import Condition, Interval, comparisons

_NUMBER = re.compile(r"\s*-?\d+(\.\d+)?\s*")


class Stored(NamedTuple):
    """The stored values that meet a condition.

    Among categories, they are the `cells`, or all but those if the condition takes unknown ones.
    Among measures, the values in `also` meet it although they seem not to, and those in `but_not`
    do not. `null` says whether a missing value meets it.
    """

    null: bool
    cells: tuple[str, ...] = ()
    also: tuple[float, ...] = ()
    but_not: tuple[float, ...] = ()


def stored(condition: Condition, feature: Feature, *, may_be_narrow: bool = False) -> Stored:
    """Where a column `may_be_narrow`, its numbers are compared rightly in four bytes or eight."""

    def meet(numbers: Iterable[float]) -> list[bool]:
        return list(holds(condition, feature, np.array(list(numbers), dtype=np.float64)).tolist())

    [null] = meet([feature.read(None)])
    if feature.is_discrete:
        cells = feature.spellings.cells
        pairs = zip(cells, meet(cells.values()), strict=True)
        return Stored(null, tuple(cell for cell, met in pairs if met != condition.missing))
    read = {old: new for old, new in feature.replaced.items() if not isinstance(old, str)}
    if may_be_narrow and feature.kind == "numeric":
        is_exact = feature.whole or feature.notation.widened or not isinstance(condition, Interval)
        ends = [] if is_exact else [end for _, end in comparisons(condition)]  # type: ignore[arg-type]
        twins = filter(None, map(twin, [*ends, *read]))
        read = {wide: read.get(short, short) for wide, short in twins} | read
    odd = {
        old: met for old, met in zip(read, meet(read.values()), strict=True) if [met] != meet([old])
    }
    also = tuple(float(old) for old in odd if odd[old])
    return Stored(null, (), also, tuple(float(old) for old in odd if not odd[old]))


def is_text(feature: Feature) -> bool:
    """Whether its categories are compared as text, as numbers are that other cells stand for."""
    if not feature.is_discrete or isinstance((*feature.categories, "")[0], str | bool):
        return feature.is_discrete
    return bool(feature.notation.spellings) or any(
        not (math.isnan(new) and math.isnan(feature.encode(old)))
        for old, new in feature.replaced.items()
    )


def has_codes(feature: Feature) -> bool:
    """Whether a column that is compared as text may be one of numbers, and so print 1 as 1.00."""
    known = [cell for cell, code in feature.spellings.cells.items() if not math.isnan(code)]
    numbers = [cell for cell in [*known, *feature.notation.spellings] if _NUMBER.fullmatch(cell)]
    is_mixed = len(numbers) < len(known) and not feature.replaced
    return bool(numbers) and (not is_mixed or "." in "".join(numbers))


def as_prepared(feature: Feature) -> Feature:
    """The feature for typed values, in which any cell that has two meanings has been replaced."""
    own = feature.notation
    if feature.is_discrete:
        repeats = any(not math.isnan(feature.encode(old)) for old in feature.replaced)
    else:
        repeats = any(new in feature.replaced for new in feature.replaced.values())
    return evolve(feature, notation=evolve(own, recode=(), labels=())) if repeats else feature


def preparation(rules: RuleList, lang: str = "en") -> list[str]:
    """What the file reader did to the tested columns."""
    return _steps({name: f.notation for name, f in rules.tested.items()}, "prepare", lang)


def export_notes(features: Iterable[Feature]) -> list[str]:
    """The replacements that an export makes itself."""
    notations = {f.name: f.notation for f in features if f.replaced}
    return _steps(
        {
            name: Notation(missing_values=own.missing_values, recode=own.recode, labels=own.labels)
            for name, own in notations.items()
        },
        "applied",
        "en",
    )


def _steps(notations: dict[str, Notation], opening: str, lang: str) -> list[str]:
    say = words(lang)
    steps = [(step, name) for name, notation in notations.items() for step in notation.steps()]
    lines = []
    for (step, *values), places in groupby(0, steps).items():
        names = ", ".join(repr(name) for _, name in places)
        lines.append(f"- {say[f'prepare {step}'].format(*values)}{say['colon']}{names}")
    return [say[opening], *lines] if lines else []
