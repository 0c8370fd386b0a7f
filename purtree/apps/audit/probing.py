"""Where a row must lie to show a fault in a rule.

A wrong bound, missing side or category shows only on a row that would get another answer without
the rule. Such a row is contested. Each value of a condition, inside it or outside, is wanted in a
contested row, and from each bound the nearest such row.
"""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, zip_longest
from typing import NamedTuple

from purtree.apps.audit.precision import Scale, Way
from purtree.base.values import Value
from purtree.core.data.schema import Feature
from purtree.core.rules.model import class_shares, has_shares
from purtree.core.rules.records import RuleList, per_condition
from purtree.core.tree.algebra import Region, intersect, one_of
from purtree.core.tree.conditions import Condition, Interval, IsMissing, OneOf
from purtree.core.tree.regions import (
    Regions,
    TooManyPiecesError,
    common,
    lowest,
    positions,
    region_of,
)

_PIECES = 500  # In the search for one row of an ordered list.
_OVERTAKERS = 50  # So many later rules are tried ahead of a rule.


class Need(NamedTuple):
    """A row is wanted anywhere in this region, where this rule answers."""

    rank: int
    region: Region


def _point(name: str, number: float) -> Interval:
    return Interval(name, number, number, low_closed=True)


def _values(condition: Condition | None, feature: Feature) -> Sequence[Value | None]:
    """The categories that meet a condition, and None if a missing value does."""
    if condition is None:
        return (*feature.categories, None)
    return (*getattr(condition, "values", ()), *[None] * condition.missing)


def _only(name: str, value: Value | None) -> Condition:
    return IsMissing(name) if value is None else OneOf(name, (value,))


def _unlike(keys: Sequence[Hashable]) -> list[int]:
    """For each key, the places of the others."""
    alike: dict[Hashable, int] = defaultdict(int)
    for place, key in enumerate(keys):
        alike[key] |= 1 << place
    return [~alike[key] for key in keys]


class Prober(ABC):
    """The rules that can hold a value, by priority. `gave_up` says that a row was not found."""

    def __init__(self, rules: RuleList, scales: Mapping[str, Scale]) -> None:
        self.features, self.scales, self.gave_up = rules.tested, scales, False
        fitted = per_condition(rules, lambda c, f: c if f.is_discrete else scales[f.name].fitted(c))
        rates = class_shares(rules, "witnesses").tolist() if has_shares(rules) else None
        by_rule = {id(rule): rates and tuple(rates[i]) for i, rule in enumerate(rules)}
        regions, answers = [], []
        for rule in rules.by_priority("witnesses"):
            conditions = list(map(fitted, rule.conditions))
            region = region_of(filter(None, conditions), self.features)
            if region is not None and all(conditions):
                regions.append(region)
                answers.append((rule.conclusion, by_rule[id(rule)]))
        self.regions = Regions(regions, self.features)
        self._other_answers = _unlike([answer for answer, _ in answers])
        self._other_rates = _unlike(answers)
        self.ends = cache(self._ends)

    @abstractmethod
    def needs_of(self, rank: int) -> Iterator[Need]: ...

    @abstractmethod
    def contested(self, rank: int, rest: Region, probe: Condition, rivals: int) -> Need | None:
        """A part of a region, with a further condition, in which a rival would answer instead."""

    def first_contested(
        self, rank: int, rest: Region, probe: Condition, rivals: Iterable[int]
    ) -> Iterator[Need]:
        tries = (self.contested(rank, rest, probe, among) for among in rivals)
        return islice(filter(None, tries), 1)

    def needs(self) -> Iterator[Need]:
        for rank in range(len(self.regions.items)):
            yield from self.needs_of(rank)

    def rivals(self, rank: int, rest: Region) -> list[int]:
        """The rules in a region with another answer; then with other rates; then all the others.

        A deployed copy may give any of the answer, the rate and the rule's number.
        """
        near = self.regions.overlapping(rest, self.regions.all & ~(1 << rank))
        kinds = near & self._other_answers[rank], near & self._other_rates[rank], near
        return list(dict.fromkeys(filter(None, kinds)))

    def _ends(self, condition: Condition) -> list[tuple[Way, float, float]]:
        """At each bound the way out, the last value inside and the first outside."""
        ends: list[tuple[Way, float, float]] = []
        if isinstance(condition, Interval):
            scale = self.scales[condition.feature]
            if condition.low > -math.inf:
                ends.append((-1, condition.low, scale.beyond(condition.low, -1)))
            if condition.high < math.inf:
                ends.append((1, scale.beyond(condition.high, -1), condition.high))
        return ends

    def from_bound(
        self, rank: int, box: Region, name: str, start: float, way: Way, rivals: Iterable[int]
    ) -> Iterator[Need]:
        """The nearest contested rows of a box, from one value of a column on."""
        scale = self.scales[name]

        def between(near: float, far: float, among: int) -> Need | None:
            low, high = (near, far)[::way]
            part = Interval(name, low, scale.beyond(high, 1), True, high == math.inf)
            both = intersect(box[name], part) if name in box else part
            return self.contested(rank, box, both, among) if both and low <= high else None

        for among in rivals if scale.has(start) else ():
            if need := self.contested(rank, box, _point(name, start), among):
                yield need
                return
            nearest, far = None, way * math.inf
            while need := between(start, far, among):
                edge = next(last for out, last, _ in self.ends(need.region[name]) if out != way)
                nearest = Need(need.rank, {**need.region, name: _point(name, edge)})
                far = scale.beyond(edge, -1 if way > 0 else 1)
            if nearest:
                yield nearest


def _without(region: Region, name: str) -> Region:
    return {other: condition for other, condition in region.items() if other != name}


class DisjointProber(Prober):
    """A row that leaves one of these rules meets no other, so any row inside it is contested."""

    def __init__(self, rules: RuleList, scales: Mapping[str, Scale]) -> None:
        super().__init__(rules, scales)
        self._tried: dict[Hashable, int] = defaultdict(int)  # Siblings have the same rivals.

    def contested(self, rank: int, rest: Region, probe: Condition, rivals: int) -> Need | None:
        if not (met := rivals & self.regions.meeting(probe)):
            return None
        box, k = {**rest, probe.feature: probe}, lowest(met)
        return Need(k, common(box, self.regions.items[k], self.features) or {})

    def needs_of(self, rank: int) -> Iterator[Need]:
        region = self.regions.items[rank]
        yield Need(rank, region)
        for probes in zip_longest(*map(self._inside, region.values())):
            yield Need(rank, {**region, **{probe.feature: probe for probe in probes if probe}})
        for name, own in region.items():
            rest = _without(region, name)
            rivals = self.rivals(rank, rest)
            for way, _, outside in self.ends(own):
                yield from self.from_bound(rank, rest, name, outside, way, rivals)
            if self.features[name].is_discrete:
                yield from self._categories(rest, own, rivals)
            elif not own.missing:
                yield from self.first_contested(rank, rest, IsMissing(name), rivals)
            elif isinstance(own, IsMissing):
                yield from self.first_contested(rank, rest, Interval(name), rivals)

    def _inside(self, own: Condition) -> list[Condition]:
        name = own.feature
        edges = [_point(name, last) for _, last, _ in self.ends(own) if self.scales[name].has(last)]
        return [*edges, *(_only(name, value) for value in _values(own, self.features[name]))]

    def _categories(self, rest: Region, own: Condition, rivals: Iterable[int]) -> Iterator[Need]:
        """Each category that a rule leaves out, in a row of a rival."""
        name, feature = own.feature, self.features[own.feature]
        key, served = (name, *rest.values()), set[Value | None]()
        for among in rivals:
            for k in positions(among & ~self._tried[key]).tolist():
                theirs = self.regions.items[k]
                if not served.issuperset(values := _values(theirs[name], feature)):
                    served.update(values)
                    self._tried[key] |= 1 << k
                    box = common(rest, theirs, self.features) or {}
                    yield from (Need(k, {**box, name: _only(name, value)}) for value in values)


class OrderedProber(Prober):
    """Earlier rules can hide a row, and a later one can give it the same answer."""

    def _free_part(self, box: Region | None, others: int) -> Region | None:
        try:
            return None if box is None else self.regions.uncovered(box, others)
        except TooManyPiecesError:
            self.gave_up = True
            return None

    def firing(self, rank: int, box: Region | None, others: int = 0) -> Need | None:
        """A part of a box that no earlier rule takes, nor any of some others."""
        self.regions.allowance = _PIECES
        part = self._free_part(box, (1 << rank) - 1 | others)
        return None if part is None else Need(rank, part)

    def contested(self, rank: int, rest: Region, probe: Condition, rivals: int) -> Need | None:
        box = {**rest, probe.feature: probe}
        later = rivals & self.regions.meeting(probe) & -(2 << rank)
        if not (later and self.firing(rank, box)):
            return None
        allies = self.regions.all & ~rivals & ~(1 << rank)
        self.regions.allowance = _PIECES
        for k in positions(later).tolist():
            both = common(box, self.regions.items[k], self.features)
            if (part := self._free_part(both, (1 << rank) - 1 | allies & (1 << k) - 1)) is not None:
                return Need(rank, part)
            self.regions.allowance -= 1
            if self.regions.allowance < 0:
                self.gave_up = True
                break
        return None

    def needs_of(self, rank: int) -> Iterator[Need]:
        region = self.regions.items[rank]
        for name, own in region.items():
            rest = _without(region, name)
            rivals = self.rivals(rank, rest)
            for way, inside, outside in self.ends(own):
                yield from self.from_bound(rank, rest, name, outside, way, rivals)
                yield from self.from_bound(rank, region, name, inside, -1 if way > 0 else 1, rivals)
            yield from self._each_value(rank, rest, name, rivals)
            if not self.features[name].is_discrete and not self.ends(own):
                yield from self.first_contested(rank, rest, Interval(name), rivals)
        yield from self._overtaking(rank)
        yield from filter(None, [self.firing(rank, region)])

    def _each_value(
        self, rank: int, rest: Region, name: str, rivals: Iterable[int]
    ) -> Iterator[Need]:
        feature = self.features[name]
        left = one_of(name, feature.categories, True)
        for among in rivals:
            while left and (need := self.contested(rank, rest, left, among)):
                served = dict.fromkeys(_values(need.region.get(name), feature))
                yield from (Need(rank, {**need.region, name: _only(name, v)}) for v in served)
                values = [value for value in _values(left, feature) if value not in served]
                left = one_of(name, tuple(v for v in values if v is not None), None in values)

    def _overtaking(self, rank: int) -> Iterator[Need]:
        """Rows that would show a later rule to have been put before this one."""
        region, others = self.regions.items[rank], self._other_answers[rank]
        later = self.regions.overlapping(region, self.regions.all & others & -(2 << rank))
        for k in positions(later)[:_OVERTAKERS].tolist():
            both = common(region, self.regions.items[k], self.features)
            between = ~others & (1 << k) - 1 & ~(1 << rank)
            yield from filter(None, [self.firing(rank, both, between) or self.firing(rank, both)])
