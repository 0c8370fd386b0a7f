"""Kernel helpers that split a column of categories: in two groups, or with a branch for each."""

import math

import numpy as np

from purtree.base.kernels import helper
from purtree.base.values import Bools, Floats, Ints
from purtree.core.grow.rows import SearchRules
from purtree.core.grow.search.impurity import (
    CUSTOM,
    Loads,
    Measure,
    Task,
    add,
    clear,
    cost,
    halves,
)
from purtree.core.grow.search.layout import NEW
from purtree.core.grow.search.split_rules import (
    EXHAUSTIVE,
    ORDERINGS,
    SAME_WEIGHT,
    has_big_branches,
    share_key,
)

_PASSES = 3  # Too many categories to try every grouping are moved singly, in this many passes.


@helper
def tally_runs(column: Ints, loads: Loads, runs: Floats) -> int:
    """Write the tally of each run, and count them."""
    run = -1
    for entry in column:
        if entry & NEW:
            run += 1
            clear(runs[run])
        row = np.uint32(entry >> 2)
        runs[run, 0] += loads.amounts[row, 0]
        runs[run, loads.slots[row]] += loads.amounts[row, 1]
    return run + 1


@helper
def order_runs(runs: Floats, k: int, order: Floats) -> None:
    """Write the runs' numbers in order of their share of slot k; equal shares keep their order.

    This is Shell's sort, which compiles in a fraction of the time of NumPy's.
    """
    for run in range(len(runs)):
        order[run, 0] = share_key(runs[run, k] / runs[run, 0])
        order[run, 1] = run
    gap = len(runs)
    while gap > 1:
        gap = max(gap * 4 // 9, 1)
        for i in range(gap, len(runs)):
            key = order[i, 0]
            number = order[i, 1]
            at = i
            while at >= gap and (
                order[at - gap, 0] > key
                or (order[at - gap, 0] == key and order[at - gap, 1] > number)
            ):
                order[at, 0], order[at, 1] = order[at - gap, 0], order[at - gap, 1]
                at -= gap
            order[at, 0] = key
            order[at, 1] = number


@helper
def best_grouping(
    runs: Floats, named: int, task: Task, measure: Measure, order: Floats, sides: Bools
) -> float:
    """Set `sides` to the best division of runs in two, and return its cost: infinite for none.

    `named` of the runs are categories; one more may hold the missing values. `order` is room to
    work in.
    """
    total, _, left, least, tie = task
    count = len(runs)
    best = math.inf
    free = math.inf
    # For two classes or a number, one ordering suffices (Breiman et al., 1984).
    exact = len(total) <= 3 and measure.kind != CUSTOM
    for k in range(1, 2 if exact else len(total) if named > EXHAUSTIVE else 0):
        rank = 0
        for other in range(1, len(total)):
            lead = total[other] - total[k]
            rank += 1 if lead > tie or (lead >= -tie and other < k) else 0
        if rank >= ORDERINGS:
            continue
        order_runs(runs, k, order)
        clear(left)
        length = 0
        for i in range(count - 1):
            add(left, runs[int(order[i, 1])], 1.0)
            both = halves(left, total, measure)
            free = min(free, both)
            if both < best - tie and min(left[0], total[0] - left[0]) >= least:
                best = both
                length = i + 1
        for i in range(count if length else 0):
            sides[int(order[i, 1])] = i >= length
    if exact and best <= free + tie:  # The leaf minimum does not bind.
        return best
    clear(left)
    if named <= EXHAUSTIVE:
        members = 0
        chosen = 0
        for step in range(1, 1 << (count - 1)):  # A Gray code moves one run at a time.
            run = 0
            while not step >> run & 1:
                run += 1
            members ^= 1 << run
            add(left, runs[run], 1.0 if members >> run & 1 else -1.0)
            if min(left[0], total[0] - left[0]) >= least:
                both = halves(left, total, measure)
                if both < best - tie:
                    best = both
                    chosen = members
        for run in range(count if chosen else 0):
            sides[run] = not chosen >> run & 1
    elif best < math.inf:
        for run in range(count):
            add(left, runs[run], 0.0 if sides[run] else 1.0)
        for _ in range(_PASSES):
            for run in range(count):
                sign = 1.0 if sides[run] else -1.0
                add(left, runs[run], sign)
                both = halves(left, total, measure)
                if both < best - tie and min(left[0], total[0] - left[0]) >= least:
                    best = both
                    sides[run] = not sides[run]
                else:
                    add(left, runs[run], -sign)
    return best


@helper
def best_multiway(
    runs: Floats, task: Task, measure: Measure, rules: SearchRules
) -> tuple[float, int]:
    """One branch a run: the cost, infinite if not allowed, and the run for missing values."""
    _, absent, _, least, tie = task
    summed = 0.0
    small = 0
    for run in range(len(runs)):
        summed += cost(runs[run], absent, 0.0, measure)
        small += 1 if runs[run, 0] < least else 0
    best = math.inf
    taker = -1
    for run in range(len(runs)):
        is_mended = runs[run, 0] < least <= runs[run, 0] + absent[0]
        if has_big_branches(rules, len(runs), small, is_mended):
            both = summed
            if absent[0] > 0:
                both += cost(runs[run], absent, 1.0, measure)
                both -= cost(runs[run], absent, 0.0, measure)
            heavier = taker >= 0 and runs[run, 0] > runs[taker, 0] * (1 + SAME_WEIGHT)
            if both < best - tie or (both <= best + tie and heavier):
                best = both
                taker = run
    return best, taker
