"""The work of the kernels in divide.py by whole-array operations, which need no compiler.

Regrouping and dealing serve only levels in which no row is shared among branches.
"""

import numpy as np

from purtree.base.values import Floats, Ints
from purtree.core.grow.search.layout import (
    ABSENT,
    CHILD,
    COLUMN,
    END_CHILD,
    END_INTERVAL,
    INTERVAL,
    MISSING,
    NEW,
    NODE,
    Members,
    Routes,
    Routing,
    SortedLevel,
    spanned,
)
from purtree.core.tree.subset import LEAST_SHARE


def _rows_of(splits: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """The positions of the rows that are divided, and how many each split has."""
    starts = bounds.take(splits[:, NODE])
    sizes = bounds.take(splits[:, NODE] + 1) - starts
    return spanned(starts, sizes), sizes


def _narrow(keys: Ints, most: int) -> Ints:
    """Keys of one or two bytes get a radix sort."""
    return keys.astype(np.min_scalar_type(most))


def route(
    routes: Routes, members: Members, values: Floats, _room: Floats, routing: Routing, sizes: Ints
) -> None:
    splits, uppers, targets = routes
    at, counts = _rows_of(routes.splits, members.bounds)
    column, first, low, high, missing = (
        splits[:, field].repeat(counts)
        for field in (COLUMN, CHILD, INTERVAL, END_INTERVAL, MISSING)
    )
    tested = values[column, members.rows.take(at)]
    high = high - 1
    for _ in range(int((splits[:, END_INTERVAL] - splits[:, INTERVAL]).max() - 1).bit_length()):
        middle = (low + high) >> 1
        above = tested > uppers.take(middle)
        low = np.where(above, middle + 1, low)
        high = np.where(above, high, middle)
    branches = np.where(np.isnan(tested), missing, targets.take(low))
    width = len(routing.own)
    groups = np.where(branches < 0, width + first, first + branches)  # Shared rows by their split.
    totals = np.bincount(groups, minlength=2 * width)
    ranks = np.empty(len(at), np.intp)
    ranks[_narrow(groups, 2 * width).argsort(kind="stable")] = spanned(0 * totals, totals)
    routing.branches[at] = branches
    routing.places[at] = ranks << 2 | (branches > 0) & branches
    routing.own[:] = sizes[:] = totals[:width]
    if totals[width:].any():
        weights = members.weights.take(at)
        widths = splits[:, END_CHILD] - splits[:, CHILD]
        known = np.bincount(first, weights * (branches >= 0), width).take(splits[:, CHILD])
        shares = np.bincount(groups, weights, 2 * width)[:width]
        routing.shares[:] = shares / np.where(known > 0, known, 1).repeat(widths)
        sizes += totals.take(width + splits[:, CHILD]).repeat(widths) * (
            routing.shares > LEAST_SHARE
        )


def regroup(splits: Ints, members: Members, routing: Routing, children: Members) -> None:
    at, counts = _rows_of(splits, members.bounds)
    starts = children.bounds.take(splits[:, CHILD].repeat(counts) + routing.branches.take(at))
    places = starts + (routing.places.take(at) >> 2)
    children.rows[places] = members.rows.take(at)
    children.weights[places] = members.weights.take(at)


def summarise(members: Members, y: Floats, classes: int, stats: Floats) -> None:
    rows, weights, bounds = members
    size = len(stats)
    nodes = np.arange(size).repeat(bounds[1:] - bounds[:-1])
    own = y.take(rows)
    if classes:
        cells = np.bincount(nodes * classes + own.astype(np.intp), weights, stats.size)
        stats[:] = cells.reshape(stats.shape)
        return
    filled = np.flatnonzero(bounds[1:] > bounds[:-1])
    totals, sums = (np.bincount(nodes, w, size)[filled] for w in (weights, weights * own))
    ends = (extreme.reduceat(own, bounds[filled]) for extreme in (np.minimum, np.maximum))
    stats[filled, 0] = totals
    stats[filled, 1] = np.clip(sums / totals, *ends)
    gaps = own - stats[nodes, 1]
    stats[filled, 2] = np.bincount(nodes, weights * gaps * gaps, size)[filled] / totals


def deal(
    splits: Ints, level: SortedLevel, routing: Routing, _room: Ints, first: int, last: int,
    below: SortedLevel,
) -> None:  # fmt: skip
    at, counts = _rows_of(splits, level.spans)
    children = np.zeros(len(routing.places), np.intp)
    children[at] = splits[:, CHILD].repeat(counts) + routing.branches.take(at)
    entries = level.entries[first:last].take(at, axis=1)
    rows = (entries >> 2) + level.spans.take(splits[:, NODE]).repeat(counts)
    order = _narrow(children, len(routing.own)).take(rows).argsort(axis=1, kind="stable")
    order += np.arange(0, entries.size, len(at))[:, None]
    runs = (entries & NEW).cumsum(axis=1, dtype=np.int32).take(order)
    dealt = below.entries[first:last]
    dealt[:] = ((routing.places & ~3).take(rows) | entries & ABSENT).take(order)
    dealt[:, 1:] |= runs[:, 1:] != runs[:, :-1]
    dealt[:, below.spans[:-1][routing.own > 0]] |= NEW
