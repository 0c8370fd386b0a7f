"""The bookkeeping of growing a whole level at once: one pass in memory, one query in an engine."""

from collections.abc import Sequence
from functools import partial
from itertools import count, islice, repeat
from typing import cast

import numpy as np

from purtree.core.constraints.base import Band
from purtree.core.grow.partition import Child, Findings, Level, Partition, Root, StopReason
from purtree.core.tree.stats import Moments

_partition = partial(tuple.__new__, Partition)  # Half the cost of `Partition(...)`, for each node.


def divided(seeds: Sequence[Root | Child]) -> Level:
    """The first level, or the one that some tests make of the level above."""
    if isinstance(root := seeds[0], Root):
        return Level(root.rows, [root.path], [root.held_out], root.limits, [root.band])
    children = cast(Sequence[Child], seeds)
    above = root[0].findings
    limits = above.level.limits
    parents = [(parent, test) for parent, test, branch in children if branch == 0]
    rows = above.searched.divide({parent.node: test for parent, test in parents})
    paths = [parent.path.append(branch) for parent, _, branch in children]
    held_out = [part for p, test in parents if p.held_out for part in p.held_out.divide(test)]
    bands: list[Band] = []
    if limits:
        stats = iter(rows.stats)
        for parent, test in parents:
            branches = list(islice(stats, test.n_branches))
            bands += limits.bands(above.level.bands[parent.node], test, branches)
    return Level(rows, paths, held_out or [None] * len(paths), limits, bands)


def dealt_out(findings: Findings, reasons: Sequence[StopReason | None]) -> list[Partition]:
    """A partition for each node of the level, with its own winner and score."""
    level, columns = findings.level, findings.winners.columns
    stats = level.rows.stats
    places = np.flatnonzero(columns >= 0)
    nodes = np.take(findings.nodes, places).astype(np.intp)
    best = np.full(len(stats), None)
    best[nodes] = np.fromiter(findings.candidates.tests(places, columns[places]), object)
    scores = np.full(len(stats), np.nan)
    scores[nodes] = findings.scores[places, columns[places]]
    if isinstance(stats[0], Moments):
        scores *= [own.variance for own in cast(Sequence[Moments], stats)]
    own = level.paths, stats, level.held_out, reasons, best.tolist(), scores.tolist()
    return list(map(_partition, zip(*own, repeat(findings), count(), strict=False)))
