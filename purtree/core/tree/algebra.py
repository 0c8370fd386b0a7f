"""The algebra of conditions: those of a test's branches, and what several say together."""

import math
from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import TypeAlias

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from purtree.base.values import DAY, Floats, Value
from purtree.core.data.schema import Feature
from purtree.core.tree.conditions import Condition, Interval, IsMissing, OneOf, excluded
from purtree.core.tree.splits import Groups, Test


def one_of(name: str, values: tuple[Value, ...], missing: bool) -> Condition | None:
    return OneOf(name, values, missing) if values else IsMissing(name) if missing else None


def branch_conditions(test: Test, feature: Feature) -> Sequence[Condition | None]:
    """The condition of each branch, or None where no value takes it."""
    name, missing = test.feature, test.missing or 0
    if isinstance(test, Groups):
        groups = list(test.groups)
        if len(test.branches) < len(feature.categories):
            rest = (v for v in feature.categories if test.branches.get(v, missing) == missing)
            groups[missing] = tuple(rest)
        return [one_of(name, group, b == missing) for b, group in enumerate(groups)]
    bounds = (-inf, *map(float, test.cuts), inf)
    right = test.closed == "right"
    conditions: list[Condition | None] = [
        Interval(
            name,
            bounds[b],
            bounds[b + 1],
            not right and b > 0,
            right or b == len(test.cuts),
            b == missing,
            kind=feature.kind,
        )
        for b in range(len(test.cuts) + 1)
    ]
    if test.n_branches > len(conditions):
        conditions.append(IsMissing(name))
    return conditions


def _encloses(outer: Interval, inner: Interval) -> bool:
    """A quick test that one interval's ends lie within another's, which spares making a third."""
    return (
        inner.low < inner.high
        and (
            outer.low < inner.low
            or (outer.low == inner.low and outer.low_closed == inner.low_closed)
        )
        and (
            inner.high < outer.high
            or (inner.high == outer.high and outer.high_closed == inner.high_closed)
        )
        and outer.missing >= inner.missing
    )


def intersect(a: Condition, b: Condition) -> Condition | None:
    """Both of two conditions on one column, or None if no value meets both."""
    missing = a.missing and b.missing
    if isinstance(a, Interval) and isinstance(b, Interval):
        if _encloses(b, a):
            return a
        if _encloses(a, b):
            return b
        low, low_open = max((a.low, not a.low_closed), (b.low, not b.low_closed))
        high, high_closed = min((a.high, a.high_closed), (b.high, b.high_closed))
        if low < high or (low == high and high_closed and not low_open):
            return Interval(a.feature, low, high, not low_open, high_closed, missing, kind=a.kind)
    elif isinstance(a, OneOf) and isinstance(b, OneOf):
        return one_of(a.feature, tuple(filter(set(b.values).__contains__, a.values)), missing)
    return IsMissing(a.feature) if missing else None


def complement(condition: Condition, feature: Feature) -> list[Condition]:
    """Disjoint conditions that together hold wherever this one fails: at most two."""
    name, missing = feature.name, not condition.missing
    if feature.is_discrete:
        allowed = condition if isinstance(condition, OneOf) else OneOf(name, ())
        return list(filter(None, [one_of(name, excluded(allowed, feature), missing)]))
    whole = Interval(name, kind=feature.kind)
    if not isinstance(condition, Interval):
        return [whole]
    sides = []
    if condition.low > -inf:
        sides.append(evolve(whole, high=condition.low, high_closed=not condition.low_closed))
    if condition.high < inf:
        sides.append(evolve(whole, low=condition.high, low_closed=not condition.high_closed))
    if not sides:
        return [IsMissing(name)] if missing else []
    return [evolve(sides[0], missing=missing), *sides[1:]]


def _step(feature: Feature) -> int:
    """Dates move in whole days, and other times in microseconds."""
    return DAY if feature.kind == "date" else int(feature.is_temporal)


def span(condition: Condition | None, feature: Feature) -> tuple[float, float]:
    """The least and the greatest number that a condition lets through. None lets all through."""
    if not isinstance(condition, Interval):
        return (-inf, inf) if condition is None else (inf, -inf)
    low, high = condition.low, condition.high
    low = low if condition.low_closed or low == -inf else math.nextafter(low, inf)
    high = high if condition.high_closed or high == inf else math.nextafter(high, -inf)
    if feature.kind == "numeric":
        return low, high
    step = _step(feature)
    low = low if low == -inf else float(-(-math.ceil(low) // step) * step)
    high = high if high == inf else float(math.floor(high) // step * step)
    return (max(low, 0), min(high, DAY - 1)) if feature.kind == "time" else (low, high)


def is_possible(condition: Condition, feature: Feature) -> bool:
    if condition.missing or isinstance(condition, OneOf):
        return condition.missing or bool(getattr(condition, "values", ()))
    low, high = span(condition, feature)
    return low <= high


def is_within(inner: Condition, outer: Condition, feature: Feature) -> bool:
    """Whether every value that meets one condition meets another."""
    if inner is outer or (inner.missing and not outer.missing):
        return inner is outer
    if isinstance(inner, OneOf):
        return set(getattr(outer, "values", ())).issuperset(inner.values)
    (low, high), (least, most) = span(inner, feature), span(outer, feature)
    return low > high or (least <= low and high <= most)


def runs(conditions: Sequence[Condition], feature: Feature) -> list[list[int]]:
    """The positions of some disjoint conditions, in groups whose union is one condition."""
    spans = [span(condition, feature) for condition in conditions]
    found: list[list[int]] = []
    step, end = _step(feature), None
    for position in sorted(range(len(spans)), key=lambda position: spans[position][0]):
        low, high = spans[position]
        if end is None or (low <= high and low > max(math.nextafter(end, inf), end + step)):
            found.append([])
        found[-1].append(position)
        end = high
    return found


def union(conditions: Sequence[Condition], feature: Feature) -> Condition:
    """Any of some conditions on one column, whose intervals must rise and leave no gap."""
    missing = any(condition.missing for condition in conditions)
    spans = [condition for condition in conditions if isinstance(condition, Interval)]
    if spans:
        top = spans[-1]
        return evolve(spans[0], high=top.high, high_closed=top.high_closed, missing=missing)
    values = {value for c in conditions if isinstance(c, OneOf) for value in c.values}
    listed = tuple(sorted(values, key=feature.codes.__getitem__))
    return OneOf(feature.name, listed, missing) if listed else IsMissing(feature.name)


def halves(condition: Condition) -> tuple[Condition, ...]:
    """An interval with two bounds as two conditions, so that each can be dropped alone."""
    if isinstance(condition, Interval) and -inf < condition.low and condition.high < inf:
        lower = evolve(condition, high=inf, high_closed=True)
        return lower, evolve(condition, low=-inf, low_closed=False)
    return (condition,)


def rejoined(parts: Iterable[Condition]) -> tuple[Condition, ...]:
    """Some halves as one condition for each column again."""
    whole: dict[str, Condition] = {}
    for part in parts:
        other = whole.get(part.feature)
        whole[part.feature] = (other and intersect(other, part)) or part
    return tuple(whole.values())


def is_vacuous(condition: Condition, feature: Feature) -> bool:
    if isinstance(condition, Interval):
        return condition.missing and (condition.low, condition.high) == (-inf, inf)
    size = len(condition.values) if isinstance(condition, OneOf) else 0
    return condition.missing and feature.is_discrete and size == len(feature.categories)


def holds(condition: Condition, feature: Feature, values: Floats) -> NDArray[np.bool_]:
    """Which encoded values meet the condition."""
    if isinstance(condition, OneOf):
        lookup = np.zeros(len(feature.categories) + 1, dtype=bool)
        lookup[[feature.codes[value] for value in condition.values]] = True
        lookup[-1] = condition.missing
        return lookup[np.fmax(values, -1).astype(np.intp)]
    absent = np.isnan(values)
    if isinstance(condition, IsMissing):
        return absent
    low, high = condition.low, condition.high
    above = values >= low if condition.low_closed or low == -inf else values > low
    below = values <= high if condition.high_closed or high == inf else values < high
    return (above & below) | absent if condition.missing else above & below


Region: TypeAlias = Mapping[str, Condition]  # In order of first test. An absent column is free.


def narrowed(region: Region, condition: Condition | None, feature: Feature) -> Region | None:
    """The part of a region in which a condition holds too, or None if there is none."""
    if condition is not None and feature.name in region:
        condition = intersect(region[feature.name], condition)
    if condition is None:
        return None
    return region if is_vacuous(condition, feature) else {**region, feature.name: condition}
