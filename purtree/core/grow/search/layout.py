"""The arrays in which the kernels get a level of the tree.

A column of a node is an array of entries in order of value, missing values last. An entry is the
row's place in its node times 4, plus NEW where a value starts, plus ABSENT where it is missing. A
run is a stretch of entries with one value.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from purtree.base.values import Floats, Ints

NEW = 1
ABSENT = 2


class Members(NamedTuple):
    """Node i holds `rows[bounds[i]:bounds[i + 1]]`, which are positions in the table."""

    rows: Ints
    weights: Floats
    bounds: Ints


class SortedLevel(NamedTuple):
    """Node i's entries are `entries[:, spans[i]:spans[i + 1]]`. `values` has a row a column."""

    values: Floats
    y: Floats
    members: Members
    entries: Ints
    spans: Ints


def entries_of(level: SortedLevel, node: int, column: int) -> Ints:
    return level.entries[column, level.spans[node] : level.spans[node + 1]]


def values_of(level: SortedLevel, node: int, column: int, entries: Ints) -> Floats:
    rows = level.members.rows[level.members.bounds[node] :]
    return np.asarray(level.values[column][rows[entries >> 2]])


def spanned(starts: Ints, sizes: Ints) -> Ints:
    """The positions in some stretches, end to end."""
    ends = sizes.cumsum()
    return np.asarray(np.arange(ends[-1]) + (starts - ends + sizes).repeat(sizes))


def run_values(level: SortedLevel, nodes: Ints, columns: Ints) -> Iterator[list[float]]:
    """For each of some nodes, the distinct values there of one column."""
    starts = level.spans[nodes]
    rows, _, bounds = level.members
    sizes = level.spans[nodes + 1] - starts
    entries = level.entries.take(spanned(columns * level.entries.shape[1] + starts, sizes))
    heads = (entries & NEW).nonzero()[0]
    owners = sizes.cumsum().searchsorted(heads, "right")
    values = level.values[
        columns[owners], rows[bounds[nodes][owners] + (entries[heads] >> 2)]
    ].tolist()
    for start, end in pairwise([0, *np.bincount(owners).cumsum().tolist()]):
        yield values[start:end]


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


# The node; the tested column; its children, from CHILD to END_CHILD; its intervals of values, from
# INTERVAL to END_INTERVAL; and the branch of missing values, or -1 to share them out.
NODE, COLUMN, CHILD, END_CHILD, INTERVAL, END_INTERVAL, MISSING = range(7)


class Routes(NamedTuple):
    """`splits` has a row with those fields for each node to divide.

    An interval of values reaches up to its entry in `uppers`, and leads to its branch in `targets`.
    """

    splits: Ints
    uppers: Floats
    targets: Ints


class Routing(NamedTuple):
    """Each row's branch and place; and each child's number of own rows, and its share.

    A row whose branch is -1 joins every child that has a share, after that child's own rows.
    A place is the row's position among its like times 4, plus the low bit of its branch.
    """

    branches: Ints
    places: Ints
    own: Ints
    shares: Floats
