"""What a clause means for a column."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from attrs import evolve

from purtree.base import checks
from purtree.base.remedies import remedy
from purtree.base.values import Value, as_number
from purtree.core.data.readings import DoubtError, require_apart
from purtree.core.data.schema import Feature, Schema
from purtree.core.tree.algebra import one_of
from purtree.core.tree.conditions import Condition, Interval, IsMissing, OneOf, excluded
from purtree.formats.tables.typed import WRITTEN, typed_value
from purtree.formats.typed.grammar import NEGATIONS, ORDER_SIGNS, Clause
from purtree.formats.typed.scanner import Place, Word, folded


@contextmanager
def _doubts_at(place: Place) -> Iterator[None]:
    try:
        yield
    except DoubtError as doubt:
        place.refuse(str(doubt))


def number_in(word: Word, feature: Feature, exact: bool) -> float | None:
    with _doubts_at(word.place):
        return typed_value(word.text, feature, exact=exact)


def _bound(word: Word, feature: Feature, exact: bool) -> float:
    bound = number_in(word, feature, exact)
    if bound is None:
        wanted = WRITTEN[feature.kind]
        word.place.refuse(f"{feature.name!r} needs {wanted}, not {checks.short(word.text)}.")
    return bound


def category_in(word: Word, feature: Feature, advice: str = "") -> Value:
    known: Value | None = feature.decode(feature.encode(word.text))
    if known is None:
        nearest = checks.suggest(word.text, feature.categories)
        word.place.refuse(
            f"{checks.short(word.text)} is no category of {feature.name!r}. {nearest} {advice}"
        )
    return known


def _has_category_between(ends: Sequence[Word], feature: Feature) -> bool:
    """In the order of an ordinal column, or else of those categories that are numbers."""
    place = feature.codes.get if feature.kind == "ordinal" else as_number
    low, high = (place(category_in(end, feature)) for end in ends)
    if low is None or high is None:
        return False
    return any(own is not None and low < own < high for own in map(place, feature.categories))


def _require_one_reading(clause: Clause, feature: Feature) -> None:
    """A list's commas may be those of numbers, and its brackets those of a range."""
    if not (listed := clause.listed):
        return
    with _doubts_at(clause.values[0].place):
        if feature.kind == "numeric":
            require_apart(listed[1:-1], feature.notation)
        elif feature.is_discrete and not all(word.is_quoted for word in clause.values):
            _require_categories_apart(listed[1:-1], feature)
    is_pair = len(clause.values) == 2 and clause.brackets in ("()", "[]")
    if is_pair and (not feature.is_discrete or _has_category_between(clause.values, feature)):
        low, high = (word.text for word in clause.values)
        sign = "<=" if clause.brackets == "[]" else "<"
        clause.values[0].place.refuse(
            f"{listed} may be a range or two values. Write {low} {sign} {feature.name} {sign} "
            f"{high} for the range, or {{{low}, {high}}} for the values."
        )


def _require_categories_apart(members: str, feature: Feature) -> None:
    """Among codes, 1,500 is in doubt only if 1500 is one of them."""
    for run in re.findall(r"(?<![\w.])\d+(?:,\d{3})+(?!\d)", folded(members.replace("、", " "))):
        if not math.isnan(feature.encode(run.replace(",", ""))):
            require_apart(run)


def _intervals(clause: Clause, feature: Feature, exact: bool) -> list[Interval]:
    name, sign = feature.name, clause.sign
    bounds = [_bound(word, feature, exact) for word in clause.values]
    if sign in ORDER_SIGNS:
        if sign.startswith("<"):
            return [Interval(name, high=bounds[0], high_closed="=" in sign)]
        return [Interval(name, bounds[0], low_closed="=" in sign)]
    if clause.is_range:
        (low, high), has_low = bounds, clause.brackets == "[)"
        if low >= high:
            clause.values[0].place.refuse("a range goes from its lower end to its higher.")
        if sign == "in":
            return [Interval(name, low, high, has_low, not has_low)]
        below = Interval(name, high=low, high_closed=not has_low)
        return [below, Interval(name, high, low_closed=has_low)]
    points = sorted(set(bounds))
    if sign in ("=", "in"):
        return [Interval(name, point, point, low_closed=True) for point in points]
    gaps = pairwise([-math.inf, *points, math.inf])
    return [Interval(name, low, high, high_closed=high == math.inf) for low, high in gaps]


def _categories(clause: Clause, feature: Feature) -> tuple[Value, ...]:
    sign, named = clause.sign, [category_in(word, feature) for word in clause.values]
    if (sign in ORDER_SIGNS or clause.is_range) and feature.kind != "ordinal":
        clause.name.place.refuse(
            f"the categories of {feature.name!r} have no order. List them, as in {{a, b}}, or "
            f"declare one with {remedy('ordinal')}."
        )
    if sign in ORDER_SIGNS:
        cut = feature.codes[named[0]] + (sign in ("<=", ">"))
        return feature.categories[:cut] if sign.startswith("<") else feature.categories[cut:]
    if clause.is_range:
        start, stop = (feature.codes[end] + (clause.brackets == "(]") for end in named)
        named = list(feature.categories[start:stop])
    chosen = tuple(dict.fromkeys(named))
    return excluded(OneOf(feature.name, chosen), feature) if sign in NEGATIONS else chosen


def conditions_of(clause: Clause, schema: Schema, exact: bool) -> Sequence[Condition]:
    """Disjoint conditions, one of which holds where the clause does. x != 0 has two."""
    name = clause.name
    if name.text not in schema.positions:
        nearest = checks.suggest(name.text, schema.positions)
        what = "the target" if name.text == schema.target.name else "no column"
        name.place.refuse(f"{checks.short(name.text)} is {what}. {nearest}")
    feature = schema.feature(name.text)
    if clause.sign in ("missing", "unknown"):
        return [IsMissing(feature.name)]
    _require_one_reading(clause, feature)
    if not feature.is_discrete:
        first, *others = _intervals(clause, feature, exact)
        return [evolve(first, missing=True) if clause.marked else first, *others]
    if all(type(own) in (int, float) for own in feature.categories[:1]):
        for word in clause.values:
            number_in(word, feature, exact)  # A code can have two readings too.
    condition = one_of(feature.name, _categories(clause, feature), clause.marked)
    return [
        condition or name.place.refuse(f"no category of {feature.name!r} meets this condition.")
    ]
