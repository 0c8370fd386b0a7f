"""The rows of one level of a growing tree, end to end, with every column in order.

Handling a level at once keeps the interpreter out of the work on rows, however small the nodes.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from purtree.base.values import Floats, Ints
from purtree.core.grow.rows import Candidates, Divisions, Search
from purtree.core.grow.search.candidates import Scanner, make_scanner
from purtree.core.grow.search.divide import DEAL, REGROUP, ROUTE, SUMMARISE
from purtree.core.grow.search.divisions import runs_of
from purtree.core.grow.search.intervals import NodeColumn
from purtree.core.grow.search.layout import (
    END_CHILD,
    NODE,
    Members,
    Routes,
    Routing,
    SortedLevel,
    sorted_entries,
)
from purtree.core.tree.router import intervals
from purtree.core.tree.splits import Test, has_missing_branch
from purtree.core.tree.stats import Stats, from_matrix, scale_of
from purtree.core.tree.subset import Subset


class PresortedRows:
    """The columns are put in order only when the level is searched, which the last one is not."""

    def __init__(
        self,
        scanner: Scanner,
        members: Members,
        stats: Sequence[Stats],
        sort: Callable[[], SortedLevel],
    ) -> None:
        self.scanner, self.members, self.stats, self._sort = scanner, members, stats, sort

    @cached_property
    def level(self) -> SortedLevel:
        level = self._sort()
        del self._sort  # It holds the level above.
        return level

    def reweighted(self, factors: Floats) -> "PresortedRows":
        """The same rows in the same order, with each row's weight multiplied by its factor."""
        members = self.members._replace(weights=self.members.weights * factors[self.members.rows])
        level = self.level._replace(members=members)
        stats = _stats(self.scanner, level.y, members, len(members.rows))
        return PresortedRows(self.scanner, members, stats, lambda: level)

    def search(self, nodes: Ints) -> "SearchedRows":
        if not (len(nodes) and self.scanner.search.attributes):
            return SearchedRows(self, Candidates.none(self.scanner.search, len(nodes)))
        stats = list(map(self.stats.__getitem__, nodes.tolist()))
        return SearchedRows(self, search_level(self.scanner, self.level, nodes, stats))


class SearchedRows(NamedTuple):
    rows: PresortedRows
    candidates: Candidates

    def divide(self, tests: Mapping[int, Test]) -> PresortedRows:
        scanner = self.rows.scanner
        level = self.rows.level
        values, y, members, entries, _ = level
        routes = _routes(scanner.search, tests)
        steps = len(members.rows)
        n_children = routes.splits.item(-1, END_CHILD)
        routing = Routing(
            np.empty(steps, np.int32), np.empty(steps, np.int32),
            np.zeros(n_children, np.int64), np.zeros(n_children),
        )  # fmt: skip
        sizes = np.zeros(n_children + 1, np.int64)
        ROUTE.pick(steps)(routes, members, values, np.empty(steps), routing, sizes[1:])
        bounds = sizes.cumsum()
        children = Members(np.empty(bounds[-1], np.int32), np.empty(bounds[-1]), bounds)
        shared = bool(np.diff(members.bounds)[routes.splits[:, NODE]].sum() > routing.own.sum())
        REGROUP.pick(steps, only_loop=shared)(routes.splits, members, routing, children)

        def deal() -> SortedLevel:
            dealt = np.empty((len(entries), bounds[-1]), np.int32)
            below = SortedLevel(values, y, children, dealt, bounds)
            kernel = DEAL.pick(dealt.size, only_loop=shared)

            def work(first: int, last: int) -> None:
                cursors = np.empty((n_children, 2), np.int64)
                kernel(routes.splits, level, routing, cursors, first, last, below)

            scanner.pool.spread(work, *dealt.shape)
            return below

        return PresortedRows(scanner, children, _stats(scanner, y, children, steps), deal)


def search_level(
    scanner: Scanner, level: SortedLevel, nodes: Ints, stats: Sequence[Stats]
) -> Candidates:
    """The candidates at some nodes, which have these statistics."""
    search, variances = scanner.search, np.fromiter(map(scale_of, stats), np.float64)
    found = scanner.scan(level, nodes, variances)
    ready: dict[tuple[int, int], Test] = {}
    for column, attribute in enumerate(search.attributes):
        for place in range(len(nodes) if attribute.intervals else 0):
            one = NodeColumn(scanner, level, nodes.item(place), column, variances[place:])
            if split := one.intervals(attribute.intervals or ()):
                ready[place, column] = split[1]
                for table, figure in zip(found[:3], split[0], strict=False):
                    table[place, column] = figure.item()

    def tests(places: Ints, columns: Ints) -> Sequence[Test]:
        if not ready:
            return scanner.tests(level, nodes, found, places, columns)
        return [
            ready.get(pair) or scanner.tests(level, nodes, found, *np.array([pair]).T)[0]
            for pair in zip(places.tolist(), columns.tolist(), strict=True)
        ]

    def divisions(place: int, column: int, apart: bool) -> Divisions:
        runs = runs_of(scanner, level, nodes.item(place), column)
        listing = runs.divisions_apart if apart else runs.divisions
        return listing(lambda: tests(np.array([place]), np.array([column]))[0])

    weights = np.add.reduceat(np.append(level.members.weights, 0), level.members.bounds[:-1])[nodes]
    return Candidates(
        search, weights, found.gain, found.charge, found.split_information, tests, divisions
    )


def _routes(search: Search, tests: Mapping[int, Test]) -> Routes:
    features, listed = list(search.schema.features), list(tests.values())
    columns = [search.schema.positions[test.feature] for test in listed]
    tops, targets = zip(*map(intervals, listed, map(features.__getitem__, columns)), strict=True)
    widths, counts = (
        np.array([test.n_branches for test in listed]),
        np.fromiter(map(len, targets), int),
    )
    missing = [test.missing for test in listed]
    if search.rules.share_missing:
        apart = map(has_missing_branch, listed, map(features.__getitem__, columns))
        missing = [branch if own else -1 for branch, own in zip(missing, apart, strict=True)]
    children, ends = widths.cumsum(), counts.cumsum()
    fields = list(tests), columns, children - widths, children, ends - counts, ends, missing
    uppers, is_inner = np.full(ends[-1], np.inf), np.ones(ends[-1], bool)
    is_inner[ends - 1] = False
    uppers[is_inner] = list(chain.from_iterable(tops))
    branches = np.fromiter(chain.from_iterable(targets), np.int64)
    return Routes(np.array(fields, np.int64).T.copy(), uppers, branches)


def _stats(scanner: Scanner, y: Floats, members: Members, steps: int) -> list[Stats]:
    classes = scanner.settings.classes
    table = np.zeros((len(members.bounds) - 1, classes or 3))
    SUMMARISE.pick(steps)(members, y, classes, table)
    return from_matrix(table, scanner.search.schema.target)


def presort(search: Search, subset: Subset) -> PresortedRows:
    """Some rows as a single node. No node below it sorts again."""
    scanner = make_scanner(search)
    values, y = subset.data.values, subset.data.y
    kept = subset.weights > 0
    rows = subset.rows[kept].astype(np.int32)
    members = Members(rows, subset.weights[kept], np.array([0, len(rows)], dtype=np.int64))

    def sort() -> SortedLevel:
        entries = np.empty((len(values), len(rows)), np.int32)

        def work(first: int, last: int) -> None:
            for c in range(first, last):
                entries[c] = sorted_entries(values[c] if len(rows) == len(y) else values[c][rows])

        scanner.pool.spread(work, *entries.shape)
        return SortedLevel(values, y, members, entries, members.bounds)

    # Counting some of the work to come spares a large table a slow start.
    steps = 40 * len(values) * len(rows) if len(rows) > 20_000 else 0
    return PresortedRows(scanner, members, _stats(scanner, y, members, steps), sort)
