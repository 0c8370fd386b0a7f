"""Kernel helpers that score ways of dividing the sorted rows of one column.

A column is an array of entries in order of value, missing values last. An entry is the row's
place in its node times 4, plus NEW where a value starts, plus ABSENT where it is missing. A run
is a stretch of entries with one value.

A tally is a vector: the weight, then the weight of each class; or, under VARIANCE, the weight and
the weighted sum of the target. Row i adds `load[i, 0]` to the weight and `load[i, 1]` to
`slot[i]`. The cost of a tally is its weight times its impurity, give or take terms that cancel.

Numba's cache notices changes only in the file of a kernel: after editing this one, touch
search.py.
"""

import math
from typing import Any

import numpy as np

from purtree._compile import helper

NEW, ABSENT = 1, 2
GINI, ENTROPY, ERROR, VARIANCE, CUSTOM = range(5)

EXHAUSTIVE = 12  # Up to this many categories, every grouping is tried.
_ORDERINGS = 8  # Above it, categories are ordered by the share of this many classes in turn,
_PASSES = 3  # and then moved singly, in this many passes.


@helper
def xlogx(x: float, logs: Any) -> Any:
    """x·log₂ x, looked up for whole numbers."""
    if x < len(logs):
        if x <= 0:
            return 0.0
        whole = int(x)
        if whole == x:
            return logs[whole]
    return x * math.log2(x) if x > 0 else 0.0


@helper
def cost(tally: Any, other: Any, sign: float, criterion: int, logs: Any, custom: Any) -> Any:
    """The cost of `tally + sign·other`."""
    weight = tally[0] + sign * other[0]
    if weight <= 0:
        return 0.0
    if custom is not None:
        return weight * custom(tally[1:] + sign * other[1:])
    total = 0.0
    for k in range(1, len(tally)):
        part = tally[k] + sign * other[k]
        if criterion == ENTROPY:
            total += xlogx(part, logs)
        elif criterion == ERROR:
            total = max(total, part)
        else:
            total += part * part
    if criterion == ENTROPY:
        return xlogx(weight, logs) - total
    return -total if criterion == ERROR else -total / weight


@helper
def halves(left: Any, total: Any, criterion: int, logs: Any, custom: Any) -> Any:
    """The cost of a part of the total and of the rest."""
    rest = cost(total, left, -1.0, criterion, logs, custom)
    return cost(left, left, 0.0, criterion, logs, custom) + rest


@helper
def add(tally: Any, other: Any, sign: float) -> None:
    for k in range(len(tally)):
        tally[k] += sign * other[k]


@helper
def clear(tally: Any) -> None:
    for k in range(len(tally)):
        tally[k] = 0.0


@helper
def scan_moments(
    column: Any, load: Any, signs: Any, left: Any, total: Any, least: float, tie: float
) -> Any:
    """The best cut under VARIANCE: the fall in cost, its position, its left weight, the cuts seen.

    The fall is d²·W/(wL·wR), d being how far the left sum is from its share of the total. So cuts
    can be compared without dividing. `signs`, if not empty, stands in for `load`: see `_signs`.
    """
    weight, mean = total[0], total[1] / total[0]
    below, summed = left[0], left[1]
    best, at, at_weight, bar, cuts = -1.0, -1, 0.0, -1.0, -1
    each, amount = load[0, 0], load[0, 1]
    for i in range(len(column)):
        entry = column[i]
        above = weight - below
        gap = summed - mean * below
        cuts += int(entry & NEW)
        if gap * gap > bar * below * above and entry & NEW and i and min(below, above) >= least:
            best, at, at_weight = gap * gap * weight / (below * above), i, below
            bar = (best + tie) / weight
        row = np.uint32(entry >> 2)
        below += each if len(signs) else load[row, 0]
        summed += amount * signs[row] if len(signs) else load[row, 1]
    return best, at, at_weight, cuts


@helper
def scan_counts(
    column: Any,
    load: Any,
    slot: Any,
    left: Any,
    total: Any,
    least: float,
    tie: float,
    skipping: bool,
    spaced: Any,
    criterion: int,
    logs: Any,
    custom: Any,
) -> Any:
    """As scan_moments, under any criterion. `left` is used up.

    With `skipping`, a cut inside a stretch of one class is not scored unless it is the first or
    last allowed: a strictly concave impurity has its best cut at an end of such a stretch
    (Fayyad and Irani, 1992). Where `spaced` is not empty, it tells which cuts are candidates.
    """
    before = cost(total, total, 0.0, criterion, logs, custom)
    best, at, at_weight, cuts = -math.inf, -1, 0.0, 0
    only, size = -1, len(column)  # The class of the last run, or -1 if it had several.
    below = left[0]
    for i in range(size):
        entry = column[i]
        row = np.uint32(entry >> 2)
        own = slot[row]
        if not entry & NEW:
            only = only if own == only else -1
        else:
            if i and min(below, total[0] - below) >= least and (len(spaced) == 0 or spaced[i]):
                inside = skipping and cuts > 0 and own == only
                if inside:
                    end, ahead = i + 1, below + load[row, 0]
                    while end < size and not column[end] & NEW and slot[column[end] >> 2] == own:
                        ahead += load[column[end] >> 2, 0]
                        end += 1
                    inside = end < size and column[end] & NEW != 0 and total[0] - ahead >= least
                cuts += 1
                if not inside:
                    left[0] = below
                    fall = before - halves(left, total, criterion, logs, custom)
                    if fall > best + tie:
                        best, at, at_weight = fall, i, below
            only = own
        below += load[row, 0]
        left[np.uint32(own)] += load[row, 1]
    return best, at, at_weight, cuts


@helper
def tally_runs(column: Any, load: Any, slot: Any, runs: Any) -> int:
    """Write the tally of each run, and count them."""
    run = -1
    for entry in column:
        if entry & NEW:
            run += 1
            clear(runs[run])
        row = np.uint32(entry >> 2)
        runs[run, 0] += load[row, 0]
        runs[run, slot[row]] += load[row, 1]
    return run + 1


@helper
def order_runs(runs: Any, k: int, order: Any) -> None:
    """Write the runs' numbers in order of their share of slot k; equal shares keep their order.

    This is Shell's sort, which compiles in a fraction of the time of NumPy's.
    """
    for run in range(len(runs)):
        order[run, 0], order[run, 1] = np.rint(runs[run, k] / runs[run, 0] * 1e9), run
    gap = len(runs)
    while gap > 1:
        gap = max(gap * 4 // 9, 1)
        for i in range(gap, len(runs)):
            key, number, at = order[i, 0], order[i, 1], i
            while at >= gap and (
                order[at - gap, 0] > key
                or (order[at - gap, 0] == key and order[at - gap, 1] > number)
            ):
                order[at, 0], order[at, 1] = order[at - gap, 0], order[at - gap, 1]
                at -= gap
            order[at, 0], order[at, 1] = key, number


@helper
def best_grouping(
    runs: Any, named: int, total: Any, left: Any, order: Any, least: float, tie: float, sides: Any,
    criterion: int, logs: Any, custom: Any,
) -> Any:  # fmt: skip
    """Set `sides` to the best division of runs in two, and return its cost: infinite for none.

    `named` of the runs are categories; one more may hold the missing values. `left` and `order`
    are room to work in.
    """
    count, best, free = len(runs), math.inf, math.inf
    exact = len(total) <= 3 and criterion != CUSTOM  # One ordering suffices (Breiman et al., 1984).
    for k in range(1, 2 if exact else len(total) if named > EXHAUSTIVE else 0):
        rank = 0
        for other in range(1, len(total)):
            lead = total[other] - total[k]
            rank += 1 if lead > tie or (lead >= -tie and other < k) else 0
        if rank >= _ORDERINGS:
            continue
        order_runs(runs, k, order)
        clear(left)
        length = 0
        for i in range(count - 1):
            add(left, runs[int(order[i, 1])], 1.0)
            both = halves(left, total, criterion, logs, custom)
            free = min(free, both)
            if both < best - tie and min(left[0], total[0] - left[0]) >= least:
                best, length = both, i + 1
        for i in range(count if length else 0):
            sides[int(order[i, 1])] = i >= length
    if exact and best <= free + tie:  # The leaf minimum does not bind.
        return best
    clear(left)
    if named <= EXHAUSTIVE:
        members, chosen = 0, 0
        for step in range(1, 1 << (count - 1)):  # A Gray code moves one run at a time.
            run = 0
            while not step >> run & 1:
                run += 1
            members ^= 1 << run
            add(left, runs[run], 1.0 if members >> run & 1 else -1.0)
            if min(left[0], total[0] - left[0]) >= least:
                both = halves(left, total, criterion, logs, custom)
                if both < best - tie:
                    best, chosen = both, members
        for run in range(count if chosen else 0):
            sides[run] = not chosen >> run & 1
    elif best < math.inf:
        for run in range(count):
            add(left, runs[run], 0.0 if sides[run] else 1.0)
        for _ in range(_PASSES):
            for run in range(count):
                sign = 1.0 if sides[run] else -1.0
                add(left, runs[run], sign)
                both = halves(left, total, criterion, logs, custom)
                if both < best - tie and min(left[0], total[0] - left[0]) >= least:
                    best, sides[run] = both, not sides[run]
                else:
                    add(left, runs[run], -sign)
    return best


@helper
def best_multiway(
    runs: Any, absent: Any, least: float, tie: float, lenient: bool,
    criterion: int, logs: Any, custom: Any,
) -> Any:  # fmt: skip
    """One branch a run: the cost, infinite if not allowed, and the run that takes `absent`.

    Every branch must reach the leaf minimum or, with `lenient`, two of them.
    """
    summed, small = 0.0, 0
    for run in range(len(runs)):
        summed += cost(runs[run], absent, 0.0, criterion, logs, custom)
        small += 1 if runs[run, 0] < least else 0
    best, taker = math.inf, -1
    for run in range(len(runs)):
        mended = 1 if runs[run, 0] < least <= runs[run, 0] + absent[0] else 0
        if (len(runs) - small >= 2) if lenient else (small == mended):
            both = summed
            if absent[0] > 0:
                both += cost(runs[run], absent, 1.0, criterion, logs, custom)
                both -= cost(runs[run], absent, 0.0, criterion, logs, custom)
            heavier = taker >= 0 and runs[run, 0] > runs[taker, 0] * (1 + 1e-10)
            if both < best - tie or (both <= best + tie and heavier):
                best, taker = both, run
    return best, taker
