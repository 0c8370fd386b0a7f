"""The bookkeeping of growing a whole level at once: one pass in memory, one query in an engine."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, islice, repeat
from typing import cast

import numpy as np

from purtree.core.constraints.base import Band
from purtree.core.grow.partition import Child, Findings, Level, Lineage, Partition, Root, StopReason
from purtree.core.tree.stats import Moments

_partition = partial(tuple.__new__, Partition)  # Half the cost of `Partition(...)`, for each node.


def divided(seeds: Sequence[Root | Child]) -> Level:
    """The first level, or the one that some tests make of the level above."""
    if isinstance(root := seeds[0], Root):
        return Level(root.rows, Lineage(root.path), [root.held_out], root.limits, [root.band])
    children = cast(Sequence[Child], seeds)
    above, _, _ = root
    level, limits = above.level, above.level.limits
    tests = {node: test for _, node, test in children}
    rows = above.searched.divide(tests)
    held_out = [
        part
        for node, test in tests.items()
        if (own := level.held_out[node])
        for part in own.divide(test)
    ]
    bands: list[Band] = []
    if limits:
        stats = iter(rows.stats)
        for node, test in tests.items():
            branches = list(islice(stats, test.n_branches))
            bands += limits.bands(level.bands[node], test, branches)
    lineage = _below(level.lineage, children)
    return Level(rows, lineage, held_out or [None] * len(children), limits, bands)


def _below(above: Lineage, children: Sequence[Child]) -> Lineage:
    parents = np.array([node for _, node, _ in children])
    branches = np.arange(len(parents)) - parents.searchsorted(parents)
    return Lineage(above.top, above.steps.append((parents, branches)))


def dealt_out(findings: Findings, reasons: Sequence[StopReason | None]) -> Iterator[Partition]:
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
    own = stats, level.held_out, reasons, best.tolist(), scores.tolist()
    return map(_partition, zip(*own, repeat(findings), count(), strict=False))
