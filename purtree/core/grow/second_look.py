"""Choosing among all of a column's splits: for a constraint, a user's score or missing values."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from attrs import evolve

from purtree.base.values import TOLERANCE, Bools, Ints
from purtree.core.constraints.round_to import roundest_of_best
from purtree.core.grow.criteria import Criterion, size_entropy
from purtree.core.grow.options import Recipe
from purtree.core.grow.partition import Level
from purtree.core.grow.rows import Candidates, Divisions
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Stats


def _lawful(level: Level, node: int, column: int, splits: Divisions) -> Bools:
    if level.limits is None or not len(splits.ranked):
        return np.ones(len(splits.ranked), dtype=bool)
    return level.limits.allowed(column, level.bands[node], splits.branches, splits.ranked)


def _best_allowed(
    criterion: Criterion, splits: Divisions, lawful: Bools, node: Stats, rounds: bool
) -> tuple[int, float] | None:
    if not lawful.any():
        return None
    gains = np.where(lawful, criterion.gains(splits.known, node), -np.inf)
    if rounds and splits.ends is not None:
        gains = roundest_of_best(gains, splits.ends, criterion.most_gain(node), node.weight)
    tie = TOLERANCE * (abs(gains.max()) if criterion.score else 1)
    return int((gains >= gains.max() - tie).argmax()), float(gains.max())


def allowed(
    recipe: Recipe, level: Level, nodes: Sequence[int], found: Candidates, *, every: bool = False
) -> Candidates:
    """The candidates, each winner replaced by its column's best allowed split until all hold.

    A column that loses even with its best split is not looked at again, unless `every` one is to
    be. The search knows nothing of a user's score or of a branch for missing values, so the columns
    that have those always are.
    """
    criterion, choose, apart = recipe.criterion, recipe.algorithm.choose, found.search.apart
    if not (level.limits or criterion.score or apart or recipe.rounds):
        return found
    rounded = [recipe.rounds and own.feature.kind == "numeric" for own in found.search.attributes]
    gain, information = found.gain.copy(), found.split_information.copy()
    tests: dict[tuple[int, int], Callable[[], Test]] = {}

    def revised_tests(places: Ints, columns: Ints) -> list[Test]:
        pairs = zip(places.tolist(), columns.tolist(), strict=True)
        return [tests[p]() if p in tests else found.tests(*np.array([p]).T)[0] for p in pairs]

    revised = evolve(found, gain=gain, split_information=information, tests=revised_tests)

    def doubtful() -> list[tuple[int, int]]:
        winners = enumerate(choose(revised, criterion).columns.tolist())
        unseen = [pair for pair in winners if pair[1] >= 0 and pair not in tests]
        return [(place, column) for place, column in unseen if level.limits or rounded[column]]

    def looks(place: int, column: int) -> Iterator[Divisions]:
        if column in apart:
            yield found.divisions(place, column, True)
        yield found.divisions(place, column, False)

    unknown = ~np.isnan(gain) & (
        every or bool(criterion.score) or np.isin(range(gain.shape[1]), apart)
    )
    fresh = list(map(tuple, np.argwhere(unknown).tolist())) or doubtful()
    while fresh:
        for place, column in fresh:
            node = nodes[place]
            stats = level.rows.stats[node]
            gain[place, column] = np.nan
            for splits in looks(place, column):
                lawful = _lawful(level, node, column, splits)
                if best := _best_allowed(criterion, splits, lawful, stats, rounded[column]):
                    tests[place, column] = partial(splits.test, best[0])
                    gain[place, column] = best[1] - found.charge[place, column]
                    if criterion.as_ratio:
                        information[place, column] = size_entropy(splits.known[best[0]], stats)
                    break
        fresh = doubtful()
    return revised
