"""Rule lists that come from outside the package: checking them, and showing what they leave out."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import get_args

from attrs import evolve

from purtree.base import checks
from purtree.base.errors import ModelError, PurtreeError, note
from purtree.base.values import Value, as_text
from purtree.core.data.schema import Feature, Schema
from purtree.core.rules.records import Match, Rule, RuleList
from purtree.core.tree.algebra import Region, is_possible, one_of
from purtree.core.tree.conditions import Condition, Interval, IsMissing, OneOf
from purtree.core.tree.regions import (
    Regions,
    TooManyPiecesError,
    joined_regions,
    region_of,
    value_in,
)
from purtree.core.tree.stats import Moments

_PIECES_FOR_WARNINGS = 5_000


def _condition(condition: object, schema: Schema) -> Condition:
    """The condition in its column's own values."""
    if not isinstance(condition, Interval | OneOf | IsMissing):
        raise ModelError(f"{checks.short(condition)} is no Interval, OneOf or IsMissing.")
    feature = schema.feature(condition.feature)
    condition = evolve(condition, feature=feature.name)
    if isinstance(condition, IsMissing):
        return condition
    if isinstance(condition, Interval) == feature.is_discrete:
        kind = type(condition).__name__
        raise ModelError(f"{kind} cannot test the {feature.kind} column {feature.name!r}.")
    if isinstance(condition, Interval):
        low, high = (
            float(end) if isinstance(end, Real) else feature.encode(end)
            for end in (condition.low, condition.high)
        )
        if not (low < math.inf and high > -math.inf):
            raise ModelError(f"{feature.name!r} cannot lie between {low} and {high}.")
        return evolve(condition, low=low, high=high)
    given = [condition.values] if isinstance(condition.values, str) else condition.values
    values = tuple(dict.fromkeys(known_category(value, feature) for value in given))
    if not (checked := one_of(feature.name, values, condition.missing)):
        raise ModelError(f"a condition on {feature.name!r} lists no category.")
    return checked


def known_category(value: object, feature: Feature) -> Value:
    known: Value | None = feature.decode(feature.encode(value))
    if known is None:
        advice = checks.suggest(value, feature.categories)
        raise ModelError(f"{checks.short(value)} is no category of {feature.name!r}. {advice}")
    return known


def _rule(rule: Rule, schema: Schema, target: Feature, in_policy: bool) -> Rule:
    stats = rule.stats
    conclusion = (
        known_category(rule.conclusion, target)
        if target.is_discrete
        else checks.number("Its conclusion", rule.conclusion)
    )
    if isinstance(stats, Moments):
        checks.number("Its weight", stats.weight, 0)
        checks.number("Its mean", stats.mean)
        checks.number("Its variance", stats.variance, 0)
    elif stats is not None:
        counts = tuple(checks.number("A count", count, 0) for count in stats)
        stats = evolve(stats, counts=counts)
    if rule.name is not None:
        checks.instance("Its name", rule.name, str)
    conditions = tuple(_condition(condition, schema) for condition in rule.conditions)
    is_unknown = in_policy and isinstance(rule.support, float) and math.isnan(rule.support)
    support = math.nan if is_unknown else checks.number("Its support", rule.support, 0)
    return evolve(rule, conditions=conditions, conclusion=conclusion, support=support, stats=stats)


def example_row(region: Region, features: Mapping[str, Feature]) -> str:
    values = {name: value_in(condition, features[name]) for name, condition in region.items()}
    cells = (f"{n} is missing" if v is None else f"{n} = {as_text(v)}" for n, v in values.items())
    return f"a row in which {' and '.join(cells)}" if values else "any row"


def regions_of(rules: Sequence[Rule], features: Mapping[str, Feature]) -> dict[int, Region]:
    """By its position, the region of each rule that some row can meet."""
    distinct = {id(c): c for rule in rules for c in rule.conditions}
    sound = all(is_possible(c, features[c.feature]) for c in distinct.values())

    def region(conditions: Sequence[Condition]) -> Region | None:
        by_name = {condition.feature: condition for condition in conditions}
        is_ready = sound and len(by_name) == len(conditions)
        return by_name if is_ready else region_of(conditions, features)

    regions = (region(rule.conditions) for rule in rules)
    return {position: region for position, region in enumerate(regions) if region is not None}


def require_whole(regions: Regions) -> None:
    if {} not in regions.items and (gap := regions.uncovered({}, regions.all)) is not None:
        raise ModelError(
            f"No rule matches {example_row(gap, regions.features)}. End the list with a rule "
            "without conditions (OTHERWISE)."
        )


def idle_rules(rules: RuleList, regions: Mapping[int, Region]) -> dict[int, str]:
    """By their positions, the rules that can never fire, each with the reason."""
    idle = {
        p: "its conditions contradict each other" for p in range(len(rules)) if p not in regions
    }
    among, doubtful = Regions(list(regions.values()), rules.tested), 0
    among.allowance = _PIECES_FOR_WARNINGS
    for rank, (position, region) in enumerate(regions.items() if rules.match == "first" else ()):
        try:
            if among.allowance < 0 and not rules[position].support:
                doubtful += 1
            elif not rules[position].support and among.uncovered(region, (1 << rank) - 1) is None:
                idle[position] = "the rules before it take all its rows"
        except TooManyPiecesError:
            doubtful += 1
    if doubtful:
        note(f"The rules overlap too much to tell whether the last {doubtful:,} can ever fire.")
    return dict(sorted(idle.items()))


def _require_disjoint(regions: Regions, numbers: Sequence[int]) -> None:
    for position, region in enumerate(regions.items):
        if earlier := regions.overlapping(region, (1 << position) - 1):
            raise ModelError(
                f"Rules {numbers[earlier.bit_length() - 1]} and {numbers[position]} can match one "
                'row, so the list needs match="first".'
            )


def checked_rules(listed: RuleList) -> RuleList:
    """A list that every export can rely on: in its columns' own values, and without a gap."""
    if listed.is_checked:
        return listed
    checks.one_of("match", listed.match, get_args(Match))
    rules = []
    for rule in listed:
        try:
            given = checks.instance("Each rule", rule, Rule)
            rules.append(_rule(given, listed.schema, listed.answer, listed.origin == "policy"))
        except PurtreeError as cause:
            raise ModelError(f"Rule {len(rules) + 1}: {cause}") from None
    checked = listed.vouched(rules=rules)
    found = regions_of(rules, checked.tested)
    joined = [{}] if listed.match == "view" else joined_regions(found.values(), checked.tested)
    require_whole(Regions(joined, checked.tested))
    if listed.match == "one" and joined != [{}]:
        regions = Regions(list(found.values()), checked.tested)
        _require_disjoint(regions, [rules[position].number for position in found])
    return checked
