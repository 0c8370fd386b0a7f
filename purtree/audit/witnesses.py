"""A small table of rows on which a faulty copy of a model gives itself away.

A wrong bound, missing side or category shows only on a row that would otherwise get another answer.
So each value that probes a condition is put in a row that the neighbour across it would take too.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import chain, count
from typing import TypeAlias

from purtree import _checks
from purtree.data.schema import Feature, unused
from purtree.data.values import DAY, Answer, Value
from purtree.errors import ModelError
from purtree.models import RuleSource, to_rules
from purtree.rules.checking import regions_of
from purtree.rules.records import RuleList
from purtree.rules.regions import Region, Regions, TooManyPiecesError, common, positions, value_in
from purtree.tree.conditions import (
    Condition,
    Interval,
    IsMissing,
    OneOf,
    is_possible,
    is_within,
    span,
)

MAX_CELLS = 5_000_000
_RIVALS = 7  # In an ordered list, so many later rules are tried as a neighbour, and then the last.
_PIECES = 2_000  # For one row of an ordered list.
_RECENT = 25  # The rows that a further need is tried on before it gets one of its own.

Need: TypeAlias = tuple[int, Region]  # A row is wanted anywhere in this region, near this rule.


def _point(name: str, value: float) -> Interval:
    return Interval(name, value, value, low_closed=True)


def _without(region: Region, name: str) -> Region:
    return {other: condition for other, condition in region.items() if other != name}


def _edges(
    own: Condition, feature: Feature, decimals: int | None
) -> Iterator[tuple[Interval, ...]]:
    """At each bound, the last value inside and the first outside."""
    step = {"numeric": None if decimals is None else Fraction(1, 10**decimals), "date": DAY}.get(
        feature.kind, 1
    )
    for end, way in zip(span(own, feature), (-1, 1), strict=True):
        if not math.isfinite(end):
            continue
        pair = [end, math.nextafter(end, way * math.inf)]
        if step:
            nearest = round(Fraction(end) / step)
            if way * float(nearest * step) > way * end:
                nearest -= way
            pair = [float(nearest * step), float((nearest + way) * step)]
        points = (_point(feature.name, value) for value in pair if math.isfinite(value))
        yield tuple(point for point in points if is_possible(point, feature))


def _probes(own: Condition, feature: Feature, decimals: int | None) -> list[tuple[Condition, ...]]:
    """Single values to try, in groups that are tried beside the same neighbour."""
    categories = [(OneOf(feature.name, (value,)),) for value in feature.categories]
    return [(IsMissing(feature.name),), *categories, *_edges(own, feature, decimals)]


class _Search:
    def __init__(self, rules: RuleList, decimals: int | None) -> None:
        ordered = rules._by_priority("witnesses")
        found = regions_of(ordered, rules._tested)
        self.features, self.decimals, self.ordered = rules._tested, decimals, rules.match != "one"
        self.regions = Regions(list(found.values()), self.features)
        self.answers = [ordered[position].conclusion for position in found]
        self.alike: dict[Answer, int] = defaultdict(int)
        for rank, answer in enumerate(self.answers):
            self.alike[answer] |= 1 << rank

    def needs(self) -> Iterator[Need]:
        for rank, region in enumerate(self.regions.items):
            for name in region:
                yield from (self.beside_later if self.ordered else self.beside_leaves)(rank, name)
            yield from self.reaching(rank, region, (1 << rank) - 1)

    def reaching(self, rank: int, box: Region | None, earlier: int) -> list[Need]:
        """A part of a box that none of some rules takes, if one is soon found."""
        self.regions.allowance = _PIECES
        with suppress(TooManyPiecesError):
            if box is not None and (part := self.regions.uncovered(box, earlier)) is not None:
                return [(rank, part)]
        return []

    def across(self, rank: int, name: str) -> tuple[Region, int]:
        """A rule without its condition on one column, and the rules there with other answers."""
        rest = _without(self.regions.items[rank], name)
        return rest, self.regions.overlapping(
            rest, self.regions.all & ~self.alike[self.answers[rank]]
        )

    def beside_leaves(self, rank: int, name: str) -> Iterator[Need]:
        (rest, rivals), feature = self.across(rank, name), self.features[name]
        items, own = self.regions.items, self.regions.items[rank][name]
        sides = {items[k][name]: k for k in positions(rivals).tolist()}
        boxes = cache(lambda k: common(rest, _without(items[k], name), self.features) or {})
        for group in _probes(own, feature, self.decimals):
            inside = [is_within(probe, own, feature) for probe in group]
            near = [
                k for side, k in sides.items() if all(inside) or is_within(group[-1], side, feature)
            ]
            for probe, mine in zip(group, inside, strict=True):
                yield from ((rank if mine else k, {**boxes(k), name: probe}) for k in near)
                if not near and (mine or isinstance(probe, Interval)):
                    yield rank, {**rest, name: probe}

    def beside_later(self, rank: int, name: str) -> Iterator[Need]:
        (rest, rivals), own = self.across(rank, name), self.regions.items[rank][name]
        for probe in chain(*_probes(own, self.features[name], self.decimals)):
            box = {**rest, name: probe}
            later = positions(rivals & self.regions.meeting(probe) & -(1 << rank)).tolist()
            others = self.regions.all & self.alike[self.answers[rank]] & ~(1 << rank)
            tries = (
                self.reaching(
                    rank,
                    common(box, self.regions.items[k], self.features),
                    (1 << rank) - 1 | others & (1 << k) - 1,
                )
                for k in later[:_RIVALS] + later[_RIVALS:][-1:]
            )
            yield from next(filter(None, tries), None) or self.reaching(rank, box, (1 << rank) - 1)


def _shared_rows(needs: Iterable[Need], features: Mapping[str, Feature], most: int) -> list[Region]:
    """Few regions, such that each need holds all of one."""
    rows: dict[int, list[Region]] = defaultdict(list)
    count = 0
    for rank, need in needs:
        own = rows[rank]
        for place in reversed(range(max(len(own) - _RECENT, 0), len(own))):
            if (both := common(need, own[place], features)) is not None:
                own[place] = both
                break
        else:
            own.append(need)
            if (count := count + 1) > most:
                raise ModelError(f"The test rows would pass the limit of {MAX_CELLS:,} cells.")
    return [region for rank in sorted(rows) for region in rows[rank]]


def _unseen(feature: Feature) -> Value | None:
    """A value of the categories' own type that is none of them."""
    if bool in map(type, feature.categories):
        return next((truth for truth in (False, True) if truth not in feature.codes), None)
    if all(isinstance(category, str) for category in feature.categories):
        return unused("unseen", map(str, feature.categories))
    return next(code for code in count(999) if code not in feature.codes)


def witnesses(model: RuleSource, *, decimals: int | None = None) -> list[dict[str, Answer]]:
    """Test rows: for every rule, both sides of every bound, and missing and unseen values.

    The two sides of a bound are neighbouring floats or, for a system that keeps only so many
    `decimals`, neighbouring numbers with those. None is a missing value.

    >>> import purtree as pt
    >>> tree = pt.cart(pt.dataset({"age": [20, 30], "adult": [0, 1]}, "adult"))
    >>> [row["age"] for row in pt.witnesses(tree, decimals=0)]
    [None, 25.0, 26.0]
    """
    rules = to_rules(model)
    if decimals is not None:
        _checks.number("decimals", _checks.integer("decimals", decimals), 0, 30)
    features, rows = rules.schema.features, {}
    most = MAX_CELLS // max(len(features), 50)
    for region in _shared_rows(_Search(rules, decimals).needs(), rules._tested, most):
        row = {f.name: value_in(region.get(f.name), f) for f in features}
        absent = [f for f in rules._tested.values() if f.is_discrete and row[f.name] is None]
        for each in (row, row | {feature.name: _unseen(feature) for feature in absent}):
            rows[tuple(each.values())] = each
    return list(rows.values())
