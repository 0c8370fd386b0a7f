"""Conditions for reading: shorter than the exact ones, and with a note of what they leave out."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from attrs import evolve

from purtree.base import checks
from purtree.base.phrases import shown, whole
from purtree.core.data.schema import Feature
from purtree.core.data.units import is_worded, with_unit
from purtree.core.rules.records import Rule, RuleList, per_condition
from purtree.core.tree.algebra import holds
from purtree.core.tree.conditions import (
    MARK,
    Condition,
    Interval,
    IsMissing,
    OneOf,
    chained,
    comparisons,
    excluded,
    membership,
    predicate,
    range_text,
)


class Held(NamedTuple):
    """Some rows, and how many of them were missing in some columns."""

    rows: float
    missing: Mapping[str, float]


def is_plain(style: str) -> bool:
    return checks.one_of("style", style, ("exact", "plain")) == "plain"


def grouped(text: str) -> str:
    """A number with commas between its thousands. One of four digits may be a year."""
    found = re.fullmatch(r"(-?)(\d{5,})(\.\d+)?", text)
    return f"{found[1]}{int(found[2]):,}{found[3] or ''}" if found else text


def _threshold(end: float, feature: Feature) -> str:
    """With any unit in words, since 80 would mislead where the table has 80K."""
    number = grouped(feature.spell(end))
    unit = feature.notation.unit
    return with_unit(number, unit) if unit and is_worded(unit) else number


def _ordinal(condition: OneOf, feature: Feature, name: str) -> str | None:
    codes = sorted(feature.codes[value] for value in condition.values)
    first, last = codes[0], codes[-1]
    if feature.kind != "ordinal" or not 1 < len(codes) == last - first + 1 < len(
        feature.categories
    ):
        return None
    low = first if first else -math.inf
    high = last if last < len(feature.categories) - 1 else math.inf
    ranks = Interval(name, low, high, low_closed=True)
    return chained(ranks, name, lambda code: shown(feature.decode(code)), "≤", "≥")


def as_flag(condition: Condition, feature: Feature) -> Condition:
    """A condition that only one value of a 0/1 column meets, as that value."""
    if not (feature.binary and isinstance(condition, Interval)):
        return condition
    zero, one = holds(condition, feature, np.array([0.0, 1.0]))
    if zero == one:
        return condition
    return evolve(condition, low=float(one), high=float(one), low_closed=True, high_closed=True)


def plain_predicate(
    condition: Condition,
    feature: Feature,
    say: Mapping[str, str],
    name: str,
    most: int | None = None,
    held: Held | None = None,
) -> str:
    """As `predicate`, without † where training had no missing value, or where they are counted."""
    condition = as_flag(condition, feature)
    mark = f" {MARK}" if condition.missing and not feature.complete else ""
    if condition.missing and held and (absent := held.missing.get(feature.name)):
        mark = say["with missing rows"].format(
            known=whole(max(held.rows - absent, 0)), n=whole(absent)
        )
    if isinstance(condition, Interval) and comparisons(condition):
        return range_text(condition, name, lambda end: _threshold(end, feature)) + mark
    if not isinstance(condition, OneOf):
        return predicate(condition, feature, say, name)
    if ranks := _ordinal(condition, feature, name):
        return ranks + mark
    others = excluded(condition, feature)
    if 0 < len(others) < len(condition.values):
        return f"{name} {membership(others, say, most, negated=True)}{mark}"
    return f"{name} {membership(condition.values, say, most)}{mark}"


def plain_phrasing(rules: RuleList, say: Mapping[str, str]) -> Callable[[Condition], str]:
    return per_condition(
        rules, lambda c, feature: plain_predicate(c, feature, say, shown(c.feature))
    )


def plain_premise(rules: RuleList, say: Mapping[str, str]) -> Callable[[Rule, Held | None], str]:
    """A rule's conditions for a table of figures, in which columns go by their titles."""
    phrase = per_condition(rules, lambda c, f: plain_predicate(c, f, say, shown(f.heading)))

    def premise(rule: Rule, held: Held | None) -> str:
        def part(own: Condition) -> str:
            if not (held and own.missing and own.feature in held.missing):
                return phrase(own)
            feature = rules.tested[own.feature]
            text = plain_predicate(own, feature, say, shown(feature.heading), held=held)
            return f"({text})" if len(rule.conditions) > 1 and text != phrase(own) else text

        return f" {say['and']} ".join(map(part, rule.conditions)) or say[rules.bare]

    return premise


def uncounted(conditions: Iterable[Condition], held: Held) -> list[Condition]:
    return [condition for condition in conditions if condition.feature not in held.missing]


def plain_notes(
    conditions: Iterable[Condition], features: Mapping[str, Feature], say: Mapping[str, str]
) -> list[str]:
    """What the marks mean, if any is shown."""
    return [say["footnote"]] if False in _completeness(conditions, features) else []


def _completeness(conditions: Iterable[Condition], features: Mapping[str, Feature]) -> set[bool]:
    """For the conditions that take missing values, whether their columns had none in training."""
    taking = (c for c in conditions if c.missing and not isinstance(c, IsMissing))
    return {features[c.feature].complete for c in taking}


def rule_notes(rules: RuleList, say: Mapping[str, str]) -> list[str]:
    """Text that leaves out some marks says so, and is then not taken for a model."""
    conditions = [c for rule in rules for c in rule.conditions]
    notes = plain_notes(conditions, rules.tested, say)
    if True in _completeness(conditions, rules.tested):
        notes.append(say["left out"])
    elif any(as_flag(c, rules.tested[c.feature]) != c for c in conditions):
        notes.append(say["only flags"])
    return notes
