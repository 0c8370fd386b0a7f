"""The kernels that divide nodes' rows among their children and keep every column sorted."""

import math

import numpy as np

from purtree.base.kernels import AHEAD, Kernel, prefetch
from purtree.base.values import Floats, Ints
from purtree.core.grow.search import array_divide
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
)
from purtree.core.tree.subset import LEAST_SHARE


def _route(
    routes: Routes, members: Members, values: Floats, tested: Floats, routing: Routing, sizes: Ints
) -> None:
    """Write the routing, and the number of each child's rows. `tested` is room to work in."""
    splits, uppers, targets = routes
    rows, weights, bounds = members
    branches, places, own, shares = routing
    for split in splits:  # Fetching first lets the processor overlap the cache misses.
        column = values[split[COLUMN]]
        for i in range(bounds[split[NODE]], bounds[split[NODE] + 1]):
            tested[i] = column[rows[i]]
    for split in splits:
        child = split[CHILD]
        shared = 0
        known = 0.0
        for i in range(bounds[split[NODE]], bounds[split[NODE] + 1]):
            value = tested[i]
            low = split[INTERVAL]
            high = split[END_INTERVAL] - 1
            while low < high - 1:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if value > uppers[middle] else (low, middle)
            branch = targets[low + (value > uppers[low])] if value == value else split[MISSING]
            branches[i] = branch
            if branch < 0:
                places[i] = shared << 2
                shared += 1
            else:
                places[i] = own[child + branch] << 2 | branch & 1
                own[child + branch] += 1
                shares[child + branch] += weights[i]
                known += weights[i]
        for b in range(child, split[END_CHILD]):
            shares[b] = shares[b] / known if known > 0 else 0.0
            sizes[b] = own[b] + (shared if shares[b] > LEAST_SHARE else 0)


def _regroup(splits: Ints, members: Members, routing: Routing, children: Members) -> None:
    """Write the children's rows and weights end to end."""
    rows, weights, bounds = members
    new_rows, new_weights, new_bounds = children
    branches, places, own, shares = routing
    for split in splits:
        for i in range(bounds[split[NODE]], bounds[split[NODE] + 1]):
            if branches[i] >= 0:
                at = new_bounds[split[CHILD] + branches[i]] + (places[i] >> 2)
                new_rows[at] = rows[i]
                new_weights[at] = weights[i]
                continue
            for b in range(split[CHILD], split[END_CHILD]):
                at = new_bounds[b] + own[b] + (places[i] >> 2)
                if at < new_bounds[b + 1]:
                    new_rows[at] = rows[i]
                    new_weights[at] = weights[i] * shares[b]


def _summarise(members: Members, y: Floats, classes: int, stats: Floats) -> None:
    """Write each node's class weights, or its weight, mean and variance."""
    rows, weights, bounds = members
    for node in range(len(stats)):
        start = bounds[node]
        end = bounds[node + 1]
        if classes:
            for i in range(start, end):
                stats[node, int(y[rows[i]])] += weights[i]
        elif start < end:
            weight = 0.0
            summed = 0.0
            squares = 0.0
            low = math.inf
            high = -math.inf
            for i in range(start, end):
                weight += weights[i]
                summed += weights[i] * y[rows[i]]
                low = min(low, y[rows[i]])
                high = max(high, y[rows[i]])
            mean = min(max(summed / weight, low), high)
            for i in range(start, end):
                squares += weights[i] * (y[rows[i]] - mean) * (y[rows[i]] - mean)
            stats[node, 0] = weight
            stats[node, 1] = mean
            stats[node, 2] = squares / weight


def _deal(
    splits: Ints, level: SortedLevel, routing: Routing, cursors: Ints, first: int, last: int,
    below: SortedLevel,
) -> None:  # fmt: skip
    """Write the children's entries for columns `first` to `last`, in the parent's order."""
    entries = level.entries
    bounds = level.spans
    new_entries = below.entries
    new_bounds = below.spans
    branches, places, own, _ = routing
    for split in splits:
        start = bounds[split[NODE]]
        end = bounds[split[NODE] + 1]
        child = split[CHILD]
        end_child = split[END_CHILD]
        place_of = places[start:end]
        simple = end_child == child + 2 and own[child] + own[child + 1] == end - start
        for f in range(first, last):
            out = new_entries[f]
            if simple:  # Two children and no shared rows: no branches or lookups are needed.
                low = new_bounds[child]
                high = new_bounds[child + 1]
                fresh = 0
                column = entries[f, start:end]
                for i, entry in enumerate(column):
                    if i + AHEAD < len(column):
                        prefetch(place_of, column[np.uint64(i + AHEAD)] >> 2)
                    place = place_of[np.uint32(entry >> 2)]
                    side = int(place & 1)
                    fresh |= int(entry & NEW) * 3  # A bit for each side yet to see this run.
                    at = np.uint64(low + (high - low) * side)
                    out[at] = place & ~3 | entry & ABSENT | fresh >> side & 1
                    fresh &= 2 >> side
                    low = low + 1 - side
                    high = high + side
                continue
            for b in range(child, end_child):
                cursors[b, 0], cursors[b, 1] = new_bounds[b], 0  # Where to write; the last run.
            run = 0
            for entry in entries[f, start:end]:
                run += int(entry & NEW)
                kept = place_of[np.uint32(entry >> 2)] & ~3 | entry & ABSENT
                b = child + branches[start + (entry >> 2)]
                if b >= child:
                    out[cursors[b, 0]] = kept | (cursors[b, 1] != run)
                    cursors[b, 0] = cursors[b, 0] + 1
                    cursors[b, 1] = run
                    continue
                for b in range(child, end_child):
                    if new_bounds[b] + own[b] < new_bounds[b + 1]:
                        out[cursors[b, 0]] = kept + (own[b] << 2) | (cursors[b, 1] != run)
                        cursors[b, 0] = cursors[b, 0] + 1
                        cursors[b, 1] = run


ROUTE = Kernel(_route, array_divide.route)
REGROUP = Kernel(_regroup, array_divide.regroup)
SUMMARISE = Kernel(_summarise, array_divide.summarise)
DEAL = Kernel(_deal, array_divide.deal)
