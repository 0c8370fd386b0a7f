"""What clauses mean for their columns, and the premises of whole rules.

A condition is one range, so a rule with x != 0 becomes two.
"""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise, product
from math import prod

from attrs import evolve

from purtree.base import checks
from purtree.base.errors import note
from purtree.base.remedies import remedy
from purtree.base.values import Value, as_number
from purtree.core.data.readings import DoubtError, require_apart
from purtree.core.data.schema import Feature, Schema
from purtree.core.tree.algebra import intersect, one_of
from purtree.core.tree.conditions import Condition, Interval, IsMissing, OneOf, excluded
from purtree.formats.tables.typed import WRITTEN, typed_value
from purtree.formats.typed.grammar import NEGATIONS, ORDER_SIGNS, Clause, Statement
from purtree.formats.typed.scanner import Place, Word, folded

MAX_ADDED = 5_000  # Rules, in one text.
Premise = tuple[Condition, ...]
_Choices = Sequence[Condition]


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


def _require_few(count: int, statement: Statement) -> None:
    if count > MAX_ADDED:
        statement.place.refuse(
            f"!=, in and not in on numbers make a rule for each range, and here they pass the "
            f"limit of {MAX_ADDED:,} more rules. Use ranges, or read the column as categorical."
        )


def premises_of(found: Sequence[Statement], schema: Schema, exact: bool) -> list[list[Premise]]:
    """For each statement, the disjoint premises that it stands for.

    A repeated clause gives one object, which lets it be tested and written once.
    """
    clauses = {id(clause): clause for statement in found for clause in statement.clauses}
    meanings = {key: conditions_of(clause, schema, exact) for key, clause in clauses.items()}
    joints: dict[tuple[int, int], _Choices] = {}

    def by_column(statement: Statement) -> list[_Choices]:
        parts = [meanings[id(clause)] for clause in statement.clauses]
        whole: dict[str, _Choices] = {}
        for part in parts:
            name = part[0].feature
            if (earlier := whole.setdefault(name, part)) is not part:
                if (key := (id(earlier), id(part))) not in joints:
                    _require_few((len(earlier) - 1) * (len(part) - 1), statement)
                    joints[key] = [c for a in earlier for b in part if (c := intersect(a, b))]
                if not joints[key]:  # The rule can never fire, which its reader is told later.
                    return [choices[:1] for choices in parts]
                whole[name] = joints[key]
        return list(whole.values())

    choices, added = list(map(by_column, found)), 0
    for statement, own in zip(found, choices, strict=True):
        added += prod(map(len, own)) - 1
        _require_few(added, statement)
    premises = [list(product(*own)) for own in choices]
    if added:
        line = next(s.place.line for s, own in zip(found, premises, strict=True) if own[1:])
        note(
            f"line {line}: !=, in and not in on numbers make a rule for each range, so the list "
            f"has {len(found) + added:,} rules for the {len(found):,} written."
        )
    return premises
