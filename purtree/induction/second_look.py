"""Choosing among all of a column's splits, for a constraint or for a user's score."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from attrs import evolve

from purtree.data.values import TOLERANCE, Bools, Ints
from purtree.induction.criteria import Criterion, size_entropy
from purtree.induction.options import Recipe
from purtree.induction.partition import Level
from purtree.induction.rows import Candidates, Divisions
from purtree.tree.splits import Test
from purtree.tree.stats import Stats


def _lawful(level: Level, node: int, column: int, splits: Divisions) -> Bools:
    if level.limits is None:
        return np.ones(len(splits.ranked), dtype=bool)
    return level.limits.allowed(column, level.bands[node], splits.branches, splits.ranked)


def _best_allowed(
    criterion: Criterion, splits: Divisions, lawful: Bools, node: Stats
) -> tuple[int, float] | None:
    if not lawful.any():
        return None
    gains = np.where(lawful, criterion.gains(splits.known, node), -np.inf)
    tie = TOLERANCE * (abs(gains.max()) if criterion.score else 1)
    return int((gains >= gains.max() - tie).argmax()), float(gains.max())


def allowed(recipe: Recipe, level: Level, nodes: Sequence[int], found: Candidates) -> Candidates:
    """The candidates, each winner replaced by its column's best allowed split until all hold.

    A column that loses even with its best split is not looked at again. Under a user's score,
    of which the search knows nothing, every column is.
    """
    criterion, choose = recipe.criterion, recipe.algorithm.choose
    if not (level.limits or criterion.score):
        return found
    gain, information = found.gain.copy(), found.split_information.copy()
    tests: dict[tuple[int, int], Callable[[], Test]] = {}

    def revised_tests(places: Ints, columns: Ints) -> list[Test]:
        pairs = zip(places.tolist(), columns.tolist(), strict=True)
        return [tests[p]() if p in tests else found.tests(*np.array([p]).T)[0] for p in pairs]

    revised = evolve(found, gain=gain, split_information=information, tests=revised_tests)

    def doubtful() -> list[tuple[int, int]]:
        winners = enumerate(choose(revised, criterion).columns.tolist())
        return [pair for pair in winners if pair[1] >= 0 and pair not in tests]

    fresh = (
        list(map(tuple, np.argwhere(~np.isnan(gain)).tolist())) if criterion.score else doubtful()
    )
    while fresh:
        for place, column in fresh:
            node = nodes[place]
            splits = found.divisions(place, column)
            stats = level.rows.stats[node]
            gain[place, column] = np.nan
            if best := _best_allowed(
                criterion, splits, _lawful(level, node, column, splits), stats
            ):
                tests[place, column] = partial(splits.test, best[0])
                gain[place, column] = best[1] - found.charge[place, column]
                if criterion.as_ratio:
                    information[place, column] = size_entropy(splits.known[best[0]], stats)
        fresh = doubtful()
    return revised
