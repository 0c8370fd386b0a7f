"""The partitions of one level of a growing tree, end to end, with every column in order.

Handling a level at once keeps the interpreter out of the work on rows, however small the nodes.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen

from purtree.data.schema import Schema
from purtree.data.values import Floats, Ints
from purtree.induction.dealing import DEAL, REGROUP, ROUTE, SUMMARISE
from purtree.induction.scoring import ABSENT, NEW
from purtree.induction.threads import Crew
from purtree.tree.router import intervals
from purtree.tree.splits import Test
from purtree.tree.stats import Moments, Stats

# The statistics of some new nodes, and a function that makes their level. It is told, for each
# node that will be searched, the trail of tests that leads there.
Brood: TypeAlias = tuple[list[Stats], Callable[[dict[int, Any]], "Level"]]


@frozen(eq=False)
class Level:
    """Node i holds `rows[bounds[i]:bounds[i + 1]]`: positions in `y` and the columns of `values`.

    Its entries, which `scoring` describes, are `entries[:, spans[i]:spans[i + 1]]`.
    """

    schema: Schema
    values: Floats
    y: Floats
    rows: Ints
    weights: Floats
    bounds: Ints
    entries: Ints
    spans: Ints
    crew: Crew

    def column(self, node: int, column: int) -> Ints:
        return self.entries[column, self.spans[node] : self.spans[node + 1]]

    def values_of(self, node: int, column: int, entries: Ints) -> Floats:
        return np.asarray(self.values[column][self.rows[self.bounds[node] :][entries >> 2]])

    def divide(self, nodes: Sequence[int], tests: Sequence[Test], fractional: bool) -> Brood:
        """The children of some nodes under their tests."""
        table, n_children = [], 0
        uppers: list[float] = []
        targets: list[int] = []
        positions, features = self.schema.positions, list(self.schema.features)
        for node, test in zip(nodes, tests, strict=True):
            column, start, end = positions[test.feature], len(targets), n_children + test.n_branches
            tops, branches = intervals(test, features[column])
            uppers += (*tops, math.inf)
            targets += branches
            missing = -1 if fractional else test.missing
            table.append((node, column, n_children, end, start, len(targets), missing))
            n_children = end
        splits = np.array(table, dtype=np.int64)
        rows, weights, bounds, steps = self.rows, self.weights, self.bounds, len(self.rows)
        branch_of, places = np.empty((2, steps), np.int32)
        (own, sizes), shares = np.zeros((2, n_children), np.int64), np.zeros(n_children)
        ROUTE.pick(steps)(
            splits, np.array(uppers), np.array(targets, dtype=np.int64), rows, weights, bounds,
            self.values, np.empty(steps), branch_of, places, own, sizes, shares,
        )  # fmt: skip
        new_bounds = np.concatenate(([0], sizes.cumsum()))
        new_rows, new_weights = np.empty(new_bounds[-1], np.int32), np.empty(new_bounds[-1])
        REGROUP.pick(steps)(
            splits,
            rows,
            weights,
            bounds,
            branch_of,
            places,
            own,
            shares,
            new_bounds,
            new_rows,
            new_weights,
        )

        def level(_trails: dict[int, Any]) -> Level:
            entries = np.empty((len(self.entries), len(new_rows)), np.int32)
            deal = DEAL.pick(entries.size)

            def work(first: int, last: int) -> None:
                cursors = np.empty((n_children, 2), np.int64)
                deal(
                    splits,
                    self.entries,
                    bounds,
                    branch_of,
                    places,
                    own,
                    new_bounds,
                    cursors,
                    first,
                    last,
                    entries,
                )

            self.crew.spread(work, len(entries), len(new_rows))
            return Level(
                self.schema,
                self.values,
                self.y,
                new_rows,
                new_weights,
                new_bounds,
                entries,
                new_bounds,
                self.crew,
            )

        return _stats(self.schema, self.y, new_rows, new_weights, new_bounds, steps), level


def _stats(
    schema: Schema, y: Floats, rows: Ints, weights: Floats, bounds: Ints, steps: int
) -> list[Stats]:
    classes = len(schema.classes)
    table = np.zeros((len(bounds) - 1, classes or 3))
    SUMMARISE.pick(steps)(rows, weights, bounds, y, classes, table)
    return list(map(tuple, table.tolist())) if classes else list(map(Moments, *table.T.tolist()))


def _in_order(values: Floats) -> tuple[Ints, Floats]:
    """The positions of finite values in rising order, and those values.

    Sorting numbers is several times as fast as argsort, so each position rides in its value's
    lowest bits. Values that differ only there are put right afterwards.
    """
    low = (1 << len(values).bit_length()) - 1
    order = values.view(np.int64) & ~low
    order |= np.arange(len(values))
    order.view(np.float64).sort()
    order &= low
    ordered = values.take(order)
    if (ordered[1:] < ordered[:-1]).any():
        mended = ordered.argsort(kind="stable")
        return order.take(mended), ordered.take(mended)
    return order, ordered


def sorted_entries(values: Floats) -> Ints:
    absent = np.isnan(values)
    if absent.any():
        present = np.flatnonzero(~absent)
        order, ordered = _in_order(values[present])
        order = np.concatenate((present[order], np.flatnonzero(absent)))
    else:
        order, ordered = _in_order(values)
    entries = order.astype(np.int32)
    entries <<= 2
    entries[1 : len(ordered)] |= ordered[1:] != ordered[:-1]
    entries[len(ordered) :] |= ABSENT
    entries[:1] |= NEW
    entries[len(ordered) : len(ordered) + 1] |= NEW
    return entries


def presort(
    schema: Schema, values: Floats, y: Floats, rows: Ints, weights: Floats, crew: Crew
) -> Brood:
    """Some rows as a single node. No node below it sorts again."""
    rows, weights, bounds = (
        rows.astype(np.int32),
        np.array(weights),
        np.array([0, len(rows)], dtype=np.int64),
    )

    def level(_trails: dict[int, Any]) -> Level:
        entries = np.empty((len(values), len(rows)), np.int32)

        def work(first: int, last: int) -> None:
            for c in range(first, last):
                entries[c] = sorted_entries(values[c] if len(rows) == len(y) else values[c][rows])

        crew.spread(work, len(values), len(rows))
        return Level(schema, values, y, rows, weights, bounds, entries, bounds, crew)

    # Counting the work of the levels to come spares a large table a slow, interpreted start.
    return _stats(schema, y, rows, weights, bounds, 10 * len(values) * len(rows)), level
