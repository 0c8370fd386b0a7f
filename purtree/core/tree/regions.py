"""Regions of all possible rows, each with one condition a column, and how lists of them overlap.

A set of regions is held as the bits of an integer, so that a condition is held against thousands
of them at once.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache

import numpy as np

from purtree.base.errors import ModelError
from purtree.base.values import DAY, SECOND, Answer, Bools, Ints
from purtree.core.data.schema import Feature
from purtree.core.tree.algebra import (
    Region,
    complement,
    intersect,
    is_possible,
    is_vacuous,
    is_within,
    narrowed,
    runs,
    span,
    union,
)
from purtree.core.tree.conditions import Condition, Interval, OneOf

MAX_PIECES = 100_000  # Ordered rules can cut the rows into exponentially many.


class TooManyPiecesError(ModelError):
    def __init__(self) -> None:
        super().__init__(
            f"These ordered rules cut the possible rows into more than the limit of {MAX_PIECES:,} "
            "pieces. Use fewer of them, or a tree."
        )


def region_of(conditions: Iterable[Condition], features: Mapping[str, Feature]) -> Region | None:
    """Where all of some conditions hold, or None if no row meets them."""
    region: dict[str, Condition] = {}
    for condition in conditions:
        earlier = region.get(condition.feature)
        both = condition if earlier is None else intersect(earlier, condition)
        if both is None or not is_possible(both, features[condition.feature]):
            return None
        region[condition.feature] = both
    return region


def common(a: Region, b: Region, features: Mapping[str, Feature]) -> Region | None:
    """The rows that are in both of two regions, or None if there are none."""
    both = dict(b)
    for name, own in a.items():
        other = b.get(name, own)
        joint = own if other is own else intersect(own, other)
        is_new = joint is not own and joint is not other
        if joint is None or (is_new and not is_possible(joint, features[name])):
            return None
        both[name] = joint
    return both


def as_bits(mask: Bools) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def lowest(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def positions(bits: int) -> Ints:
    raw = np.frombuffer(bits.to_bytes((bits.bit_length() + 7) // 8, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(raw, bitorder="little"))


class _Column:
    """What each of some regions allows of one column."""

    def __init__(self, feature: Feature, own: Sequence[Condition | None]) -> None:
        self.feature = feature
        self.missing = np.array([c is None or c.missing for c in own])
        self.free = np.array([c is None for c in own])
        self.low, self.high = np.full(len(own), -np.inf), np.full(len(own), np.inf)
        if spans := [span(c, feature) for c in own if c is not None]:
            self.low[~self.free], self.high[~self.free] = np.array(spans).T
        self.known = self.low <= self.high
        sets = [(i, c.values) for i, c in enumerate(own) if isinstance(c, OneOf)]
        self.owners = np.array([i for i, values in sets for _ in values], dtype=np.intp)
        self.codes = np.array([feature.codes[v] for _, values in sets for v in values], np.intp)

    def _having(self, condition: Condition, *, inside: bool) -> Bools:
        """The regions that allow some category inside, or outside, the condition."""
        wanted = np.full(len(self.feature.categories), not inside)
        wanted[[self.feature.codes[v] for v in getattr(condition, "values", ())]] = inside
        having = self.free & wanted.any()
        having[self.owners[wanted[self.codes]]] = True
        return np.asarray(having)

    def meets(self, condition: Condition) -> Bools:
        low, high = span(condition, self.feature)
        if self.feature.is_discrete:
            shared = self._having(condition, inside=True)
        else:
            shared = (self.low <= high) & (self.high >= low) & self.known
            shared = shared if low <= high else np.zeros_like(shared)
        return shared | self.missing if condition.missing else shared

    def within(self, condition: Condition) -> Bools:
        low, high = span(condition, self.feature)
        if self.feature.is_discrete:
            inside = ~self._having(condition, inside=False)
        else:
            inside = (self.low >= low) & (self.high <= high)
        return inside if condition.missing else inside & ~self.missing

    def holding(self, condition: Condition | None) -> Bools:
        """The regions that allow all that a condition does. None allows everything."""
        is_open = self.missing if condition is None or condition.missing else True
        if self.feature.is_discrete:
            every = self.feature.categories
            values = every if condition is None else getattr(condition, "values", ())
            wanted = np.zeros(len(every), dtype=bool)
            wanted[[self.feature.codes[value] for value in values]] = True
            shared = np.bincount(self.owners[wanted[self.codes]], minlength=len(self.free))
            return np.asarray(is_open & (self.free | (shared == wanted.sum())))
        low, high = span(condition or Interval(self.feature.name), self.feature)
        return np.asarray(is_open & ((low > high) | (self.low <= low) & (high <= self.high)))


class Regions:
    """A list of regions, none of them empty, and the features of their columns.

    `allowance` is the number of pieces that may still be cut.
    """

    def __init__(self, items: Sequence[Region], features: Mapping[str, Feature]) -> None:
        self.items, self.features, self.all = items, features, (1 << len(items)) - 1
        self.allowance = MAX_PIECES
        column = cache(lambda name: _Column(features[name], [item.get(name) for item in items]))
        self.meeting = lru_cache(4096)(lambda c: as_bits(column(c.feature).meets(c)))
        self.within = lru_cache(4096)(lambda c: as_bits(column(c.feature).within(c)))
        self._holding = lru_cache(4096)(lambda name, c: as_bits(column(name).holding(c)))
        self.column = column

    def overlapping(self, region: Region, among: int) -> int:
        for condition in region.values():
            among = among and among & self.meeting(condition)
        return among

    def inside(self, region: Region, among: int) -> int:
        for condition in region.values():
            among = among and among & self.within(condition)
        return among

    def holds(self, position: int, region: Region) -> bool:
        """Whether all of a region lies in one of these."""
        return all(
            is_within(region[name], own, self.features[name])
            if name in region
            else is_vacuous(own, self.features[name])
            for name, own in self.items[position].items()
        )

    @cached_property
    def _testing(self) -> dict[str, int]:
        """For each column, the regions that have a condition on it."""
        names = dict.fromkeys(name for item in self.items for name in item)
        return {name: as_bits(~self.column(name).free) for name in names}

    def _nearly_holding(self, region: Region, among: int) -> tuple[int, int]:
        """Those of some regions that hold all of this one, and those that fail in one column."""
        once = twice = 0
        for name, testing in self._testing.items():
            if testing := testing & among:
                failing = testing & ~self._holding(name, region.get(name))
                twice |= once & failing
                once |= failing
        return among & ~once, once & ~twice

    def _around(self, region: Region, first: int, later: int) -> Iterator[tuple[Region, int]]:
        """A region's pieces outside one of these, each with the later ones that it meets."""
        for name, condition in self.items[first].items():
            feature, own = self.features[name], region.get(name)
            if own is not None and is_within(own, condition, feature):
                continue
            for other in complement(condition, feature):
                outside = narrowed(region, other, feature)
                if outside is not None and is_possible(part := outside.get(name, other), feature):
                    self.allowance -= 1
                    yield outside, later and later & self.meeting(part)
            region = narrowed(region, condition, feature) or region
            later = later and later & self.meeting(region.get(name, condition))

    def outside(self, start: Region, among: int, *, searching: bool = False) -> Iterator[Region]:
        """The disjoint parts of a region that are in none of some regions.

        They are cut away in order, which is quick for each piece. In `searching`, one that leaves
        no choice goes first, which soon finds a part or shows that there is none.
        """
        pending = [(start, self.overlapping(start, among))]
        while pending:
            if self.allowance < 0:
                raise TooManyPiecesError
            region, among = pending.pop()
            if not among:
                yield region
                continue
            holding = forcing = 0
            if searching or region is start:
                holding, forcing = self._nearly_holding(region, among)
            if not holding:
                first = lowest(forcing if searching and forcing else among)
                pending += self._around(region, first, among & ~(1 << first))

    def uncovered(self, start: Region, among: int) -> Region | None:
        """A part of a region that is in none of some regions, if there is such a part."""
        return next(self.outside(start, among, searching=True), None)


def joined_region(a: Region, b: Region, features: Mapping[str, Feature]) -> Region | None:
    """Two disjoint regions as one, if they differ in one column and leave no gap there."""
    differing = [name for name, c in a.items() if c is not b.get(name) and c != b.get(name)]
    if len(differing) != 1 or a.keys() != b.keys():
        return None
    feature, pair = features[differing[0]], (a[differing[0]], b[differing[0]])
    order, *others = runs(pair, feature)
    if others or intersect(*pair) is not None:
        return None
    joint = union([pair[position] for position in order], feature)
    rest = {name: c for name, c in a.items() if name != feature.name}
    return rest if is_vacuous(joint, feature) else {**rest, feature.name: joint}


def joined_regions(regions: Iterable[Region], features: Mapping[str, Feature]) -> list[Region]:
    """The same rows, with neighbours in the list joined. A tree's leaves become one free region."""
    stack: list[Region] = []
    for region in regions:
        while stack and (both := joined_region(stack[-1], region, features)) is not None:
            region = both
            stack.pop()
        stack.append(region)
    return stack


def value_in(condition: Condition | None, feature: Feature) -> Answer:
    """An ordinary value that meets a condition: None only where nothing else does."""
    if feature.is_discrete:
        values = feature.categories if condition is None else getattr(condition, "values", ())
        return values[0] if values else None
    low, high = span(condition, feature)
    if low > high:
        return None
    unit = DAY if feature.kind in ("date", "timestamp") else SECOND if feature.is_temporal else 1
    whole = np.ceil(low / unit) if low > 0 else np.floor(high / unit) if high < 0 else 0.0
    if not whole and not low <= 0 <= high:  # The division has underflowed.
        whole = np.sign(low)
    ordinary = float(whole) * unit
    return feature.decode(ordinary if low <= ordinary <= high else low / 2 + high / 2)
