"""What the growing step saw and decided at each node, kept by unfolding that very step."""

import math
from collections.abc import Mapping, Sequence
from itertools import count
from typing import cast

import numpy as np
from attrs import evolve, frozen
from pyrsistent import pmap

from purtree.base.values import TOLERANCE
from purtree.core.data.dataset import Dataset
from purtree.core.grow.c45 import without_many_values
from purtree.core.grow.grow import carry_out, decide, grow
from purtree.core.grow.learning import completed, start
from purtree.core.grow.options import Recipe
from purtree.core.grow.partition import Child, Partition, StopReason
from purtree.core.grow.rows import Divisions
from purtree.core.grow.search.rows import PresortedRows
from purtree.core.tree.nodes import Node
from purtree.core.tree.record import Path, Tree
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Stats, scale_of
from purtree.core.tree.subset import Subset
from purtree.core.tree.traversal import Sprout

MOST_COLUMNS = 25  # At one node of a full working,
_WORKINGS = 100  # and at all its nodes together.


@frozen
class WorkedSplit:
    """A column's best split at a node. `gain` has already paid `charge` for the cuts tried."""

    test: Test
    branches: tuple[Stats, ...]
    gain: float
    charge: float
    split_information: float
    score: float
    eligible: bool
    tied: bool


@frozen
class Visit:
    """`held_out` has the validation errors as a leaf and as a split.

    A full working also keeps the node's `rows`, and by column all the `divisions` that were tried.
    """

    path: Path
    stats: Stats
    candidates: Sequence[WorkedSplit]
    least_gain: float
    best: Test | None
    held_out: tuple[float, float] | None
    reason: StopReason | None
    rows: Subset | None = None
    divisions: Mapping[str, Divisions] = pmap()
    averaged: Sequence[float] = ()
    unaveraged: Sequence[str] = ()  # The columns with too many values to count in the average.


def visited(recipe: Recipe, data: Dataset, most: int, full: bool) -> tuple[Tree, list[Visit], int]:
    """The tree, the visits to so many nodes nearest its root, and the number of all its nodes."""
    visits: list[Visit] = []
    numbers = count()
    left = _WORKINGS

    def noting(recipe: Recipe, part: Partition) -> Sprout[Node, Child]:
        nonlocal left
        decision = decide(recipe, part)
        if next(numbers) < most:
            visits.append(_visit(part, decision if isinstance(decision, str) else None, full))
            if full:
                visits[-1] = _in_full(visits[-1], part, data, left > 0)
                left -= len(visits[-1].divisions)
        return carry_out(decision, part)

    with start(recipe, data) as (tree, root):
        grown = evolve(tree, root=grow(recipe, root, noting), schema=data.schema)
    return completed(grown, data), visits, next(numbers)


def _in_full(visit: Visit, part: Partition, data: Dataset, with_divisions: bool) -> Visit:
    rows, weights, bounds = cast(PresortedRows, part.findings.level.rows).members
    own = slice(*bounds[part.node : part.node + 2])
    found = part.findings.candidates
    order = rows[own].argsort()
    visit = evolve(visit, rows=Subset(data, rows[own][order], weights[own][order]))
    if not (with_divisions and visit.candidates):
        return visit
    place = part.findings.places[part.node]
    names = [c.test.feature for c in visit.candidates]
    divisions = {name: found.divisions(place, data.schema.positions[name], False) for name in names}
    counted = without_many_values(found.search)
    gains = found.gain[place, counted]
    visit = evolve(visit, unaveraged=[n for n in names if data.schema.positions[n] not in counted])
    return evolve(visit, divisions=divisions, averaged=gains[~np.isnan(gains)].tolist())


def _visit(part: Partition, reason: StopReason | None, full: bool) -> Visit:
    place = part.findings.places.get(part.node)
    least_gains = part.findings.winners.least_gain
    least = -math.inf if place is None or least_gains is None else least_gains.item(place)
    candidates = () if place is None else _candidates(part, place, least, full)
    errors = None
    if part.best and part.held_out and reason != "min_gain":
        errors = part.held_out.errors(part.stats, part.best, part.branches(part.best))
    return Visit(part.path, part.stats, candidates, least, part.best, errors, reason)


def _candidates(part: Partition, place: int, least_gain: float, full: bool) -> list[WorkedSplit]:
    found = part.findings.candidates
    scores = part.findings.scores[place]
    unit = scale_of(part.stats)
    columns = np.flatnonzero(~np.isnan(found.gain[place]))
    winner = part.findings.winners.columns[place]
    if full:
        columns = np.sort(columns[np.lexsort((-scores[columns], columns != winner))[:MOST_COLUMNS]])
    eligible = found.gain[place] >= least_gain
    tied = eligible & (abs(scores - scores[winner]) <= (found.search.rules.epsilon or TOLERANCE))
    return [
        WorkedSplit(
            test,
            part.branches(test),
            found.gain.item(place, column) * unit,
            found.charge.item(place, column) * unit,
            found.split_information.item(place, column),
            scores.item(column) * unit,
            eligible.item(column),
            tied.item(column) and column != winner and winner >= 0,
        )
        for column, test in zip(
            columns, found.tests(np.full_like(columns, place), columns), strict=True
        )
    ]
