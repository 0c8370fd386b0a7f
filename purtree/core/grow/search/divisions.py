"""Listing all the splits of one column at one node, where the kernel gives only the best."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from attrs import frozen

from purtree.base.values import Bools, Floats, Ints
from purtree.core.grow.rows import Divisions
from purtree.core.grow.search.candidates import Scanner, two_groups
from purtree.core.grow.search.layout import NEW, SortedLevel, entries_of, values_of
from purtree.core.grow.search.search import GROUPED, ORDERED
from purtree.core.grow.search.split_rules import (
    EXHAUSTIVE,
    ORDERINGS,
    are_apart,
    heavier_side,
    least_branch,
)
from purtree.core.tree.splits import Test, branches_of, with_missing_branch


@frozen(eq=False)
class Runs:
    """A column's distinct values at a node, with the tally of each and that of missing values.

    A tally holds class weights, or a weight and the weighted sum of the target less `centre`.
    """

    scanner: Scanner
    column: int
    values: Floats
    tallies: Floats
    absent: Floats
    centre: float

    def divisions(self, found: Callable[[], Test]) -> Divisions:
        """All divisions in two. For a split with a branch each, the one that was `found`."""
        way = self.scanner.settings.ways[self.column]
        if way not in (ORDERED, GROUPED):
            return self._only(found())
        lefts, make = self._cuts() if way == ORDERED else self._groupings()
        total = self.tallies.sum(axis=0)
        count = len(lefts)
        known = np.stack((lefts, total - lefts), axis=1)
        heavier = heavier_side(self._weights(lefts), self._weights(total)).astype(int)
        origins = np.arange(count)
        sides = heavier
        if self._weights(self.absent) > 0 and not self.scanner.search.rules.share_missing:
            # Missing values on the right, then alone there, then on the left.
            origins = np.concatenate((origins, [-1], origins))
            sides = np.repeat([1, 0], [count + 1, count])
            known = np.concatenate((known, [[total, 0 * total]]))[origins]
            known[np.arange(len(known)), sides] += self.absent
        kept = np.flatnonzero(self._weights(known).min(axis=1) >= self._least(way))

        def test(number: int) -> Test:
            origin = origins.item(kept[number])
            side = sides.item(kept[number])
            return make(origin, side, heavier.item(origin) if origin >= 0 else 0)

        listed = self._listed(known[kept], (origins[kept] >= 0) & (way == ORDERED), test)
        return listed._replace(ends=self._ends()[origins[kept]]) if way == ORDERED else listed

    def divisions_apart(self, found: Callable[[], Test]) -> Divisions:
        """The same with a further branch for missing values, if they are enough for a leaf."""
        way, total = self.scanner.settings.ways[self.column], self.tallies.sum(axis=0)
        least = self._least(way)
        if not (
            len(self.values)
            and self._weights(self.absent) > 0
            and self._weights(self.absent) >= least
        ):
            return Divisions(np.empty(0), np.empty(0), np.empty(0, bool), lambda _: found())
        if way not in (ORDERED, GROUPED):
            test = with_missing_branch(found())
            known = np.vstack((self._by_branch(test)[:-1], self.absent))[None]
            sizes = self._weights(known[0])
            is_large = (
                self.scanner.search.rules.big_branches or ((sizes >= least) | (sizes == 0)).all()
            )
            is_ranked = self.scanner.search.attributes[self.column].feature.kind != "categorical"
            ranked = is_ranked & (np.arange(test.n_branches - 1) < test.n_branches - 2)[None]
            kept = slice(int(bool(is_large)))
            return self._listed(known[kept], ranked[kept], lambda _: test, shared=False)
        lefts, make = self._cuts() if way == ORDERED else self._groupings()
        lefts = np.vstack((total, lefts))  # The first only parts the known values from the missing.
        known = np.stack((lefts, total - lefts, np.broadcast_to(self.absent, lefts.shape)), axis=1)
        smaller = self._weights(known[:, :2]).min(axis=1)
        smaller[0] = self._weights(total)
        kept_cuts = np.flatnonzero(smaller >= least)
        heavier = heavier_side(self._weights(lefts), self._weights(total)).astype(int)

        def three_way(number: int) -> Test:
            origin = kept_cuts.item(number)
            made = make(origin - 1, 1, heavier.item(origin) if origin else 0)
            return with_missing_branch(made) if origin else made

        ranked = np.outer(kept_cuts > 0, [way == ORDERED, False])
        listed = self._listed(known[kept_cuts], ranked, three_way, shared=False)
        return listed._replace(ends=self._ends()[kept_cuts - 1]) if way == ORDERED else listed

    def _by_branch(self, test: Test) -> Floats:
        feature = self.scanner.search.attributes[self.column].feature
        known = np.zeros((test.n_branches, len(self.absent)))
        np.add.at(known, branches_of(test, feature, self.values, 0), self.tallies)
        return known

    def _weights(self, tallies: Floats) -> Floats:
        return tallies.sum(axis=-1) if self.scanner.settings.classes else tallies[..., 0]

    def _least(self, way: int) -> float:
        settings = self.scanner.settings
        rules = settings.rules
        known = float(self._weights(self.tallies).sum())
        weight = known + float(self._weights(self.absent))
        divided = known if rules.share_missing else weight
        is_cut = way == ORDERED
        least = least_branch(rules, settings.least_leaf, settings.classes, is_cut, weight, divided)
        return float(least)

    @cached_property
    def _places(self) -> Ints:
        """The values after which a cut may fall."""
        gap = self.scanner.search.gaps[self.column]
        return np.flatnonzero(are_apart(self.values[:-1], self.values[1:], gap))

    def _ends(self) -> Floats:
        """The values on both sides of each cut. A last row of NaN stands for no cut."""
        return np.vstack((self.values[np.add.outer(self._places, [0, 1])], [math.nan, math.nan]))

    def _cuts(self) -> tuple[Floats, Callable[[int, int, int], Test]]:
        search = self.scanner.search
        values = self.values
        places = self._places

        def make(number: int, missing: int, _heavier: int) -> Test:
            ends = values[places[number] :][:2].tolist() if number >= 0 else [0, math.nan]
            return self.scanner.cut(search.attributes[self.column], ends[0], ends[1], missing)

        return self.tallies.cumsum(axis=0)[places], make

    def _groupings(self) -> tuple[Floats, Callable[[int, int, int], Test]]:
        """Every grouping of a few categories. Many are cut in the order of each class's share."""
        count = len(self.values)
        feature = self.scanner.search.attributes[self.column].feature
        if count <= EXHAUSTIVE:
            rights = (2 * np.arange(1, 1 << (count - 1))[:, None] >> np.arange(count) & 1) > 0
            lefts = ~rights @ self.tallies
        else:
            rates = self.tallies / self._weights(self.tallies)[:, None]
            commonest = np.argsort(-self.tallies.sum(axis=0), kind="stable")[:ORDERINGS]
            orders = rates[:, commonest if rates.shape[1] > 2 else [1]].T.argsort(kind="stable")
            lefts = self.tallies[orders].cumsum(axis=1)[:, :-1].reshape(-1, rates.shape[1])

        def make(number: int, missing: int, heavier: int) -> Test:
            right = np.zeros(count, dtype=bool)
            if number >= 0 and count <= EXHAUSTIVE:
                right = rights[number]
            elif number >= 0:
                order, last = divmod(number, count - 1)
                right[orders[order, last + 1 :]] = True
            sides = dict(zip(map(int, self.values), right.tolist(), strict=True))
            return two_groups(feature, sides, missing, heavier)

        return lefts, make

    def _only(self, test: Test) -> Divisions:
        search = self.scanner.search
        feature = search.attributes[self.column].feature
        known = self._by_branch(test)[None]
        if not search.rules.share_missing:
            known[0, test.missing] += self.absent
        return self._listed(known, np.array([feature.kind != "categorical"]), lambda _: test)

    def _listed(
        self, known: Floats, ranked: Bools, test: Callable[[int], Test], *, shared: bool = True
    ) -> Divisions:
        ranked = ranked if ranked.ndim > 1 else ranked[:, None]
        weights = self._weights(known)[..., None]
        if not self.scanner.settings.classes:
            means = self.centre + known[..., 1:] / np.where(weights > 0, weights, 1)
            branches = known = np.concatenate((weights, means), axis=-1)
        else:
            branches = known = np.maximum(known, 0)
            if shared and self.scanner.search.rules.share_missing:
                branches = known + self.absent * weights / weights.sum(axis=1, keepdims=True)
        return Divisions(branches, known, ranked, test)


def runs_of(scanner: Scanner, level: SortedLevel, node: int, column: int) -> Runs:
    entries = entries_of(level, node, column)
    width = scanner.settings.classes
    places = level.members.bounds[node] + (entries >> 2)
    fresh = entries & NEW
    y = level.y[level.members.rows[places]]
    weights = level.members.weights[places]
    run = fresh.cumsum() - 1
    values = values_of(level, node, column, entries[fresh > 0])
    centre = 0.0 if width else float(y[len(y) // 2])
    if width:
        cells = np.bincount(run * width + y.astype(np.intp), weights, len(values) * width)
        tallies = cells.astype(np.float64).reshape(-1, width)
    else:
        tallies = np.column_stack([np.bincount(run, w) for w in (weights, weights * (y - centre))])
    count = len(values) - bool(np.isnan(values[-1]))
    return Runs(
        scanner, column, values[:count], tallies[:count], tallies[count:].sum(axis=0), centre
    )
