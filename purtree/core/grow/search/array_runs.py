"""A level as the tallies of its runs, on which whole-array operations score every split at once.

A segment is one column of one node. Tallies have a row for each class, or for the weight and the
weighted sum of the standardised target.
"""

from typing import NamedTuple

import numpy as np

from purtree.base.values import Bools, Floats, Ints
from purtree.core.grow.search.impurity import ENTROPY, ERROR, VARIANCE
from purtree.core.grow.search.layout import ABSENT, NEW, SortedLevel, spanned
from purtree.core.grow.search.search import Settings


def xlogxs(x: Floats) -> Floats:
    return np.asarray(x * np.log2(np.maximum(x, 1e-300)))


class LevelRuns(NamedTuple):
    """Each run's tally, its entry's place in its node, and whether it holds the missing values.

    Segment s has `sizes[s]` runs from `starts[s]` on. Segments go node by node within a column.
    """

    tallies: Floats
    at: Ints
    is_absent: Bools
    starts: Ints
    sizes: Ints
    kind: int

    def weights(self, tallies: Floats) -> Floats:
        return tallies[0] if self.kind == VARIANCE else np.asarray(tallies.sum(axis=0))

    def costs(self, tallies: Floats, weights: Floats) -> Floats:
        """As `impurity.cost`."""
        if self.kind == ENTROPY:
            return np.asarray(xlogxs(weights) - xlogxs(tallies).sum(axis=0))
        if self.kind == ERROR:
            return np.asarray(-tallies.max(axis=0))
        parts = tallies[1:] if self.kind == VARIANCE else tallies
        return np.asarray((parts * parts).sum(axis=0) / -np.maximum(weights, 1e-200))

    def halves(self, left: Floats, total: Floats) -> tuple[Floats, Floats, Floats]:
        """The cost of some parts and of their rests, each part's weight, and the lighter side's."""
        right = total - left
        below = self.weights(left)
        above = self.weights(right)
        lighter = np.minimum(below, above)
        both = self.costs(left, below) + self.costs(right, above)
        return both, below, lighter


def runs_in(
    level: SortedLevel, nodes: Ints, variances: Floats, settings: Settings, columns: range
) -> LevelRuns:
    rows, weights, bounds = level.members
    starts = level.spans.take(nodes)
    sizes = level.spans.take(nodes + 1) - starts
    firsts = sizes.cumsum() - sizes
    own = spanned(bounds.take(nodes), sizes)
    y = level.y.take(rows.take(own))
    weights = weights.take(own)
    entries = level.entries[columns.start : columns.stop].take(spanned(starts, sizes), axis=1)
    places = ((entries >> 2) + firsts.repeat(sizes)).ravel()
    fresh = (entries & NEW).astype(bool)
    heads = fresh.ravel().nonzero()[0]
    run = np.arange(len(heads)).repeat(np.diff(heads, append=entries.size))
    if settings.classes:
        cells = (y.astype(np.intp) * len(heads)).take(places) + run
        is_even = weights.min() == weights.max() == 1
        counts = np.bincount(
            cells, None if is_even else weights.take(places), settings.classes * len(heads)
        )
        tallies = counts.astype(np.float64).reshape(settings.classes, -1)
    else:
        means = np.add.reduceat(weights * y, firsts) / np.add.reduceat(weights, firsts)
        amounts = (
            weights
            * (y - means.repeat(sizes))
            * (1 / np.sqrt(variances[: len(nodes)])).repeat(sizes)
        )
        tallies = np.array([np.bincount(run, part.take(places)) for part in (weights, amounts)])
    origins = (np.arange(0, entries.size, len(own))[:, None] + firsts).ravel()
    segments = run.take(origins)
    counted = np.diff(segments, append=len(heads))
    is_absent = (entries.take(heads) & ABSENT).astype(bool)
    return LevelRuns(
        tallies,
        heads - origins.repeat(counted),
        is_absent,
        segments,
        counted,
        settings.measure.kind,
    )


def first_lowest(costs: Floats, sizes: Ints, ties: Floats) -> tuple[Floats, Ints, Bools]:
    """In each of some stretches: the first cost that ties with the lowest, and its position.

    The last result is where costs are so nearly tied that the order of comparing them may matter.
    """
    starts = sizes.cumsum() - sizes
    lowest = np.minimum.reduceat(costs, starts)
    near = (costs <= (lowest + 3 * ties).repeat(sizes)).nonzero()[0]
    stretch = np.arange(len(sizes)).repeat(sizes).take(near)
    firsts = near.take(stretch.searchsorted(np.arange(len(sizes))))
    doubtful = np.zeros(len(sizes), bool)
    doubtful[stretch[costs.take(near) > (lowest + ties / 3).take(stretch)]] = True
    return costs.take(firsts), firsts, doubtful


def running(tallies: Floats, sizes: Ints) -> Floats:
    """The sums of the tallies before each one in its stretch."""
    sums = tallies.cumsum(axis=1) - tallies
    return np.asarray(sums - sums.take(sizes.cumsum() - sizes, axis=1).repeat(sizes, axis=1))
