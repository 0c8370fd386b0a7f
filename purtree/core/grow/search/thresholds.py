"""Kernel helpers that find the best cut of an ordered column."""

import math
from typing import NamedTuple

import numpy as np

from purtree.base.kernels import helper
from purtree.base.values import Bools, Floats, Ints
from purtree.core.grow.search.impurity import (
    ENTROPY,
    VARIANCE,
    Loads,
    Measure,
    Task,
    cost,
    entropy_ceiling,
    halves,
)
from purtree.core.grow.search.layout import NEW


class BestCut(NamedTuple):
    """A cut before the entry `at`, or -1: its fall in cost, the weight below, and the cuts seen."""

    fall: float
    at: int
    below: float
    tried: int


@helper
def scan_moments(column: Ints, loads: Loads, task: Task) -> BestCut:
    """The best cut under VARIANCE, starting from the tally `task.left`.

    The fall is d²·W/(wL·wR), d being how far the left sum is from its share of the total. So cuts
    can be compared without dividing.
    """
    amounts, _, signs = loads
    weight = task.total[0]
    mean = task.total[1] / task.total[0]
    least = task.least
    below = task.left[0]
    summed = task.left[1]
    best = -1.0
    at = -1
    at_weight = 0.0
    bar = -1.0
    cuts = -1
    each = amounts[0, 0]
    amount = amounts[0, 1]
    for i in range(len(column)):
        entry = column[i]
        above = weight - below
        gap = summed - mean * below
        cuts += int(entry & NEW)
        if gap * gap > bar * below * above and entry & NEW and i and min(below, above) >= least:
            best = gap * gap * weight / (below * above)
            at = i
            at_weight = below
            bar = (best + task.tie) / weight
        row = np.uint32(entry >> 2)
        below += each if len(signs) else amounts[row, 0]
        summed += amount * signs[row] if len(signs) else amounts[row, 1]
    return BestCut(best, at, at_weight, cuts)


@helper
def _scan_counts(
    column: Ints, loads: Loads, task: Task, measure: Measure, skipping: bool, allowed: Bools
) -> BestCut:
    """The best cut under any impurity, starting from the tally `task.left`.

    With `skipping`, a cut inside a stretch of one class is not scored unless it is the first or
    last allowed: a strictly concave impurity has its best cut at an end of such a stretch
    (Fayyad and Irani, 1992). Nor is a cut whose `entropy_ceiling` is below the best fall so far.
    """
    amounts, slots, _ = loads
    total = task.total
    left = task.left
    least = task.least
    before = cost(total, total, 0.0, measure)
    best = -math.inf
    at = -1
    at_weight = 0.0
    cuts = 0
    only, size = -1, len(column)  # The class of the last run, or -1 if it had several.
    below = left[0]
    has_ceiling = skipping and measure.kind == ENTROPY
    for i in range(size):
        entry = column[i]
        row = np.uint32(entry >> 2)
        own = slots[row]
        if not entry & NEW:
            only = only if own == only else -1
        else:
            if i and min(below, total[0] - below) >= least and (len(allowed) == 0 or allowed[i]):
                is_beaten = False
                if has_ceiling:
                    ceiling = 0.0  # Summed here, since passing arrays to a helper costs as much.
                    for k in range(1, len(total)):
                        ceiling += entropy_ceiling(left[k], total[k], below / total[0])
                    is_beaten = ceiling < best
                inside = not is_beaten and skipping and cuts > 0 and own == only
                if inside:
                    end = i + 1
                    ahead = below + amounts[row, 0]
                    while end < size and not column[end] & NEW and slots[column[end] >> 2] == own:
                        ahead += amounts[column[end] >> 2, 0]
                        end += 1
                    inside = end < size and column[end] & NEW != 0 and total[0] - ahead >= least
                cuts += 1
                if not (is_beaten or inside):
                    left[0] = below
                    fall = before - halves(left, total, measure)
                    if fall > best + task.tie:
                        best = fall
                        at = i
                        at_weight = below
            only = own
        below += amounts[row, 0]
        left[np.uint32(own)] += amounts[row, 1]
    return BestCut(best, at, at_weight, cuts)


@helper
def _scan_entropy(column: Ints, loads: Loads, task: Task, logs: Floats, allowed: Bools) -> BestCut:
    """The best cut under ENTROPY where rows weigh 1, starting from the tally `task.left`.

    Moving a row changes one class's n·log n on each side, and those are looked up.
    """
    total = task.total
    left = task.left
    slots = loads.slots
    least = task.least
    size = int(total[0])
    below = int(left[0])
    fall = logs[size]  # Less the two sides' own n·log n, it is the fall in cost.
    for k in range(1, len(total)):
        fall += logs[int(left[k])] + logs[int(total[k] - left[k])] - logs[int(total[k])]
    best = -math.inf
    bar = -math.inf
    at = -1
    at_weight = 0
    cuts = 0
    for i in range(len(column)):
        entry = column[i]
        above = size - below
        if entry & NEW and i and min(below, above) >= least and (len(allowed) == 0 or allowed[i]):
            cuts += 1
            here = fall - logs[np.uint64(below)] - logs[np.uint64(above)]
            if here > bar:
                best = here
                bar = here + task.tie
                at = i
                at_weight = below
        own = np.uint32(slots[np.uint32(entry >> 2)])
        mine = int(left[own])
        others = int(total[own] - left[own])
        gained = logs[np.uint64(mine + 1)] - logs[np.uint64(mine)]
        fall += gained - (logs[np.uint64(others)] - logs[np.uint64(others - 1)])
        left[own] += 1.0
        below += 1
    return BestCut(best, at, float(at_weight), cuts)


@helper
def best_cut(
    column: Ints,
    known: int,
    loads: Loads,
    task: Task,
    measure: Measure,
    quick: bool,
    allowed: Bools,
) -> tuple[BestCut, int]:
    """The best cut, and the side that missing values take. `known` entries have a value.

    `allowed`, if not empty, tells which cuts are candidates. Without `quick`, each is scored.
    """
    best = BestCut(-math.inf, -1, 0.0, 0)
    missing_side = 1
    # Missing values are the last run, so they go right; then they are tried on the left.
    for attempt in range(2 if task.absent[0] > 0 else 1):
        for k in range(len(task.left)):
            task.left[k] = task.absent[k] * attempt
        part = column[: known if attempt else len(column)]
        if quick and measure.kind == VARIANCE:
            found = scan_moments(part, loads, task)
        elif measure.kind == ENTROPY and len(loads.signs):
            found = _scan_entropy(part, loads, task, measure.logs, allowed)
        else:
            skipping = quick and measure.kind <= ENTROPY
            found = _scan_counts(part, loads, task, measure, skipping, allowed)
        if found.at >= 0 and found.fall > best.fall + task.tie:
            best = found
            missing_side = 1 - attempt
    return best, missing_side
