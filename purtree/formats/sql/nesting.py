"""The lines of a CASE, nested so that a row of a large tree meets few more tests than its path."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from attrs import evolve
from toolz import partition_all

from purtree.core.data.schema import Feature
from purtree.core.tree.algebra import halves, intersect, union
from purtree.core.tree.conditions import Condition, Interval
from purtree.formats.sql.spelling import joined

_MOST_PARTS = 64  # Of one CASE. Past these its rules are listed, which bounds the work.
_MOST_WORK = 10**6  # Rules times categories, in finding one part.


class Line(NamedTuple):
    """A rule's conditions, and what it gives as SQL."""

    conditions: Sequence[Condition]
    result: str


Spell: TypeAlias = Callable[[Condition], str]


def case_lines(
    rules: Sequence[Line], spell: Spell, features: Mapping[str, Feature], depth: int
) -> Iterator[str]:
    """The WHEN lines and the ELSE. With a `depth` to nest to, no row may match two rules.

    Only the smaller side of a test is nested, so n rules need at most log₂ n levels.
    """
    for _ in range(_MOST_PARTS if depth else 0):
        if not (found := _parted(rules, features)):
            break
        test, few, rules = found
        if len(few) == 1:
            yield f"WHEN {spell(test)} THEN {few[0].result}"
        else:
            yield f"WHEN {spell(test)} THEN CASE"
            yield from (f"  {line}" for line in case_lines(few, spell, features, depth - 1))
            yield "END"
    for rule in rules[:-1]:
        yield f"WHEN {joined(list(map(spell, rule.conditions)), 'AND')} THEN {rule.result}"
    yield f"ELSE {rules[-1].result}"


def _parted(
    rules: Sequence[Line], features: Mapping[str, Feature]
) -> tuple[Condition, Sequence[Line], Sequence[Line]] | None:
    """A test that the rules at one end meet and no other does, those rules, and the others."""
    last = {condition.feature: condition for condition in rules[-1].conditions}
    for first in rules[0].conditions:
        name = first.feature
        if name not in last or intersect(first, last[name]) is not None:
            continue
        found = (next((c for c in rule.conditions if c.feature == name), None) for rule in rules)
        own = [condition for condition in found if condition is not None]
        if len(own) == len(rules) and (cut := _cut(own, features[name])):
            place, test, other = cut
            few, many = rules[:place], rules[place:]
            if len(few) > len(many):
                few, many = many, few
                test, other = other, test
            simplest = (part for part in (*halves(test), test) if intersect(part, other) is None)
            return next(simplest), few, many
    return None


def _cut(
    conditions: Sequence[Condition], feature: Feature
) -> tuple[int, Condition, Condition] | None:
    """The place nearest the middle with nothing in common on its sides, and what each side has."""
    step = len(conditions) * len(feature.categories) // _MOST_WORK + 1
    parts = conditions
    if step > 1:
        parts = [union(some, feature) for some in partition_all(step, conditions)]
    hull = partial(_hull, feature)
    before = list(accumulate(parts, hull))
    after = list(accumulate(reversed(parts), hull))[::-1]
    for place in sorted(range(1, len(parts)), key=lambda place: abs(2 * place - len(parts))):
        if intersect(before[place - 1], after[place]) is None:
            return place * step, before[place - 1], after[place]
    return None


def _hull(feature: Feature, one: Condition, other: Condition) -> Condition:
    """The least condition that holds wherever either does."""
    if one is other:
        return one
    if feature.is_discrete:
        return one if one == other else union([one, other], feature)
    if not (isinstance(one, Interval) and isinstance(other, Interval)):
        span = one if isinstance(one, Interval) else other
        return evolve(span, missing=True) if isinstance(span, Interval) else span
    lower = other if (other.low, not other.low_closed) < (one.low, not one.low_closed) else one
    upper = other if (other.high, other.high_closed) > (one.high, one.high_closed) else one
    missing = one.missing or other.missing
    if lower is upper and lower.missing == missing:
        return lower
    return evolve(lower, high=upper.high, high_closed=upper.high_closed, missing=missing)
