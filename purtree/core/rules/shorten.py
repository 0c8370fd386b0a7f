"""A shorter, ordered rule list that gives every row the same conclusion."""

import itertools
import operator
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from toolz import groupby

from purtree.base.errors import ModelError
from purtree.base.values import Ints
from purtree.core.data.schema import Feature
from purtree.core.rules.records import Rule, RuleList, pooled_rule
from purtree.core.tree.algebra import Region, halves, is_vacuous, rejoined, runs, union
from purtree.core.tree.conditions import Condition
from purtree.core.tree.regions import Regions, positions, region_of


class _Box(NamedTuple):
    """A region of rows, and the rules with one conclusion that fill it."""

    conditions: Region
    members: tuple[Rule, ...]

    @property
    def answer(self) -> object:
        return self.members[0].conclusion, self.members[0].name


def _merged(boxes: Sequence[_Box], features: Mapping[str, Feature]) -> list[_Box]:
    """Join boxes that have one conclusion and differ in one column, for as long as any do."""
    numbers: dict[Condition, int] = defaultdict(itertools.count().__next__)
    while True:
        alike: dict[tuple[object, str, object], list[tuple[int, Condition]]] = {}
        for index, box in enumerate(boxes):
            codes = [numbers[condition] for condition in box.conditions.values()]
            whole = frozenset(codes)
            for (name, own), code in zip(box.conditions.items(), codes, strict=True):
                key = box.answer, name, whole - {code}
                alike.setdefault(key, []).append((index, own))
        taken: set[int] = set()
        result = dict(enumerate(boxes))
        for (_, name, _), places in alike.items():
            free = [place for place in places if place[0] not in taken] if places[1:] else []
            for indices, joint in _runs(free, features[name]) if len(free) > 1 else ():
                members = tuple(rule for index in indices for rule in result.pop(index).members)
                conditions = {**boxes[indices[0]].conditions, name: joint}
                if is_vacuous(joint, features[name]):
                    del conditions[name]
                result[min(indices)] = _Box(conditions, members)
                taken.update(indices)
        if not taken:
            return list(boxes)
        boxes = [result[index] for index in sorted(result)]


def _runs(
    places: list[tuple[int, Condition]], feature: Feature
) -> Iterator[tuple[list[int], Condition]]:
    """The groups of several conditions on a column whose union is one condition."""
    for run in runs([own for _, own in places], feature):
        if len(run) > 1:
            yield [places[i][0] for i in run], union([places[i][1] for i in run], feature)


def _needed(box: _Box, rivals: int, regions: Regions) -> list[Condition]:
    """Few of a box's conditions, which still keep out every rival box."""
    parts = [half for condition in box.conditions.values() for half in halves(condition)]
    meeting, chosen = list(map(regions.meeting, parts)) if rivals else [], set()
    while rivals and parts:
        left = [(rivals & met).bit_count() for met in meeting]
        chosen.add(best := left.index(min(left)))
        if left[best] == rivals.bit_count():
            raise ModelError('These rules overlap, so their match must be "first", not "one".')
        rivals &= meeting[best]
    return [parts[position] for position in sorted(chosen)]


def _listed(
    boxes: Sequence[_Box], groups: Sequence[Sequence[int]], regions: Regions
) -> list[tuple[tuple[Condition, ...], list[Rule]]]:
    """Conditions and members for each rule, when conclusions are dealt with in this order.

    A rule may spread over the boxes of its own and of earlier conclusions, but not of later ones.
    """
    rivals, rules, covers = regions.all, [], np.zeros(len(boxes), dtype=np.intp)
    ranks = np.argsort(np.concatenate(groups))
    for group in groups:
        own = sum(1 << index for index in group)
        rivals &= ~own
        found: list[tuple[list[Condition], Ints]] = []
        for index in group:
            if not covers[index]:
                needed = _needed(boxes[index], rivals, regions)
                inside = reduce(operator.and_, map(regions.within, needed), own) if group[1:] else 0
                places = positions(inside) if inside else np.array([index])
                covers[places] += 1
                found.append((needed, places))
        for position in reversed(range(len(found))):  # Later rules may cover all of an earlier one.
            if covers[found[position][1]].min() > 1:
                covers[found.pop(position)[1]] -= 1
        for needed, places in found:
            fresh = sorted(places[covers[places] > 0].tolist(), key=ranks.item)
            covers[places] = 0
            rules.append((rejoined(needed), [rule for i in fresh for rule in boxes[i].members]))
    return rules


def shortened(rules: RuleList) -> RuleList:
    rules.by_priority("shorten")
    if rules.match != "one":
        return rules
    possible = (rule for rule in rules if region_of(rule.conditions, rules.tested) is not None)
    singles = [_Box({c.feature: c for c in rejoined(r.conditions)}, (r,)) for r in possible]
    boxes = _merged(singles, rules.tested)
    regions = Regions([box.conditions for box in boxes], rules.tested)
    supports = [sum(rule.support for rule in box.members) for box in boxes]
    by_support = sorted(range(len(boxes)), key=lambda index: -supports[index])
    alike = groupby(lambda index: boxes[index].answer, by_support).values()
    groups = sorted(alike, key=lambda group: (len(group), sum(supports[i] for i in group)))
    orders = [groups]
    if rules.answer.is_discrete and len(groups) > 1:  # Try the runner-up as the default too.
        orders.append([*groups[:-2], groups[-1], groups[-2]])
    best = min(
        (_listed(boxes, order, regions) for order in orders),
        key=lambda found: (len(found), sum(len(conditions) for conditions, _ in found)),
    )
    pooled = [pooled_rule(n, *found, rules.schema) for n, found in enumerate(best, 1)]
    origin = "shortened" if rules.origin == "tree" else rules.origin
    return rules.vouched(rules=pooled, match="first", origin=origin)
