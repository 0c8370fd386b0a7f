"""Multiway splits of a numeric column, at given or learned cuts."""

import math

import numpy as np
from attrs import evolve

from purtree.data.values import TOLERANCE, Floats, Ints
from purtree.induction import search
from purtree.induction.scoring import ABSENT, NEW
from purtree.induction.searcher import Searcher, Survey
from purtree.tree.splits import Cuts, Test


def with_intervals(searcher: Searcher, survey: Survey) -> Survey:
    """The survey, completed for the columns that are split into intervals."""
    table = survey.table.copy()
    tests: dict[tuple[int, int], Test] = {}
    for i, node in enumerate(survey.nodes.tolist()):
        for column, wanted in searcher.intervals.items():
            entries = survey.level.column(node, column)
            known = entries[entries & ABSENT == 0]
            values = survey.level.values_of(node, column, known)
            if isinstance(wanted, int):
                starts = _learn(searcher, survey, i, column, known, wanted)
                cuts = tuple(
                    searcher.cut(column, *values[at - 1 : at + 1].tolist()) for at in starts
                )
            else:
                cuts = wanted
            branches = np.searchsorted(cuts, values)
            merged = entries.copy()  # Each interval becomes one run.
            merged[1 : len(known)] = known[1:] & ~NEW | (branches[1:] != branches[:-1])
            finding = table[i, column] = _find(searcher, survey, i, column, merged, search.MULTIWAY)
            if not math.isnan(finding[search.GAIN]):
                taker = int(np.unique(branches)[int(finding[search.TAKER])])
                tests[i, column] = Cuts(searcher.features[column].name, cuts, taker)
    return evolve(survey, table=table, ready=tests)


def _find(
    searcher: Searcher, survey: Survey, i: int, column: int, entries: Ints, way: int
) -> Floats:
    """The finding for other entries of one column of one node."""
    level, node, one = survey.level, survey.nodes[i], slice(column, column + 1)
    alone = evolve(
        level,
        values=level.values[one],
        bounds=level.bounds[node : node + 2],
        entries=entries.reshape(1, -1),
        spans=np.array([0, len(entries)], dtype=np.int64),
    )
    narrow = evolve(searcher, ways=np.array([way], dtype=np.int64), gaps=searcher.gaps[one])
    return np.asarray(narrow.survey(alone, np.zeros(1, np.int64), survey.variances[i:]).table[0, 0])


def _learn(
    searcher: Searcher, survey: Survey, i: int, column: int, known: Ints, most: int
) -> list[int]:
    """The positions at which intervals start: each time, the cut that lowers the cost most."""
    weights = survey.level.weights[survey.level.bounds[survey.nodes[i]] :][known >> 2]

    def best(start: int, end: int) -> tuple[float, int]:
        finding = _find(searcher, survey, i, column, known[start:end], search.ORDERED)
        fall = float(finding[search.GAIN] * weights[start:end].sum())
        return (-math.inf, start) if math.isnan(fall) else (fall, start + int(finding[search.AT]))

    tie = TOLERANCE * float(weights.sum())
    pieces = {(0, len(known)): best(0, len(known))}
    while len(pieces) < most:
        top = max(fall for fall, _ in pieces.values())
        if top == -math.inf or (top <= tie and len(pieces) > 1):
            break
        start, end = min(piece for piece, (fall, _) in pieces.items() if fall >= top - tie)
        at = pieces.pop((start, end))[1]
        pieces |= {(start, at): best(start, at), (at, end): best(at, end)}
    return sorted(start for start, _ in pieces)[1:]
