"""Kernel helpers that sum rows into tallies, and measure a tally's impurity.

A tally is a vector: the weight, then the weight of each class; or, under VARIANCE, the weight and
the weighted sum of the target. Its cost is its weight times its impurity, give or take terms that
cancel between a node and its branches.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from purtree.base.kernels import helper
from purtree.base.values import Floats, Ints

GINI, ENTROPY, ERROR, VARIANCE, CUSTOM = range(5)
_BITS_IN_A_NAT = math.log2(math.e)


class Measure(NamedTuple):
    """An impurity. `logs` holds x·log₂ x for whole x, and `custom` is the user's function."""

    kind: int
    logs: Floats
    custom: Callable[[Floats], float] | None


class Loads(NamedTuple):
    """Row i of a node adds `amounts[i, 0]` to a tally's weight, and `amounts[i, 1]` to `slots[i]`.

    Where the rows' amounts differ only in sign, `signs` has each one's against the first; else it
    is empty. That is so for two classes without weights, and a byte a row stays in the cache.
    Under ENTROPY it is not empty just where every row weighs 1.
    """

    amounts: Floats
    slots: Ints
    signs: Ints


class Task(NamedTuple):
    """Splitting one column of one node.

    `total` is the tally to divide, of which `absent` has missing values, and `left` is room to work
    in. A branch must weigh `least`, and costs within `tie` are equal.
    """

    total: Floats
    absent: Floats
    left: Floats
    least: float
    tie: float


@helper
def xlogx(x: float, logs: Floats) -> float:
    """x·log₂ x, looked up for whole numbers."""
    if x < len(logs):
        if x <= 0:
            return 0.0
        whole = int(x)
        if whole == x:
            return float(logs[whole])
    return x * math.log2(x) if x > 0 else 0.0


@helper
def _ask(
    custom: Callable[[Floats], float] | None, tally: Floats, other: Floats, sign: float
) -> float:
    if custom is None:  # Numba then compiles no more of this.
        return 0.0
    return custom(tally[1:] + sign * other[1:])


@helper
def cost(tally: Floats, other: Floats, sign: float, measure: Measure) -> float:
    """The cost of `tally + sign·other`."""
    weight: float = tally[0] + sign * other[0]
    if weight <= 0:
        return 0.0
    if measure.kind == CUSTOM:
        return weight * _ask(measure.custom, tally, other, sign)
    total = 0.0
    for k in range(1, len(tally)):
        part = tally[k] + sign * other[k]
        if measure.kind == ENTROPY:
            total += xlogx(part, measure.logs)
        elif measure.kind == ERROR:
            total = max(total, part)
        else:
            total += part * part
    if measure.kind == ENTROPY:
        return xlogx(weight, measure.logs) - total
    return -total if measure.kind == ERROR else -total / weight


@helper
def halves(left: Floats, total: Floats, measure: Measure) -> float:
    """The cost of a part of the total and of the rest."""
    rest = cost(total, left, -1.0, measure)
    return cost(left, left, 0.0, measure) + rest


@helper
def _divergence_ceiling(seen: float, expected: float) -> float:
    """No less than seen·ln(seen / expected) − seen + expected, and close to it where they agree.

    Above `expected` this is Taylor's bound. Below, it follows from ln x ≤ 2(x − 1) / (x + 1).
    """
    scale = expected + min(seen, expected)
    return (seen - expected) / scale * (seen - expected) if scale > 0 else 0.0


@helper
def entropy_ceiling(left: float, total: float, share: float) -> float:
    """No less than one class's part in the fall in cost under ENTROPY, found without logarithms.

    The class weighs `total`, of which `left` is on the side that has this `share` of all classes.
    Its part is how far its weight on each side diverges from that side's share of it.
    """
    expected = share * total
    nats = _divergence_ceiling(left, expected) + _divergence_ceiling(total - left, total - expected)
    return nats * _BITS_IN_A_NAT


@helper
def add(tally: Floats, other: Floats, sign: float) -> None:
    for k in range(len(tally)):
        tally[k] += sign * other[k]


@helper
def clear(tally: Floats) -> None:
    for k in range(len(tally)):
        tally[k] = 0.0


@helper
def add_rows(tally: Floats, column: Ints, loads: Loads) -> None:
    for entry in column:
        row = np.uint32(entry >> 2)
        tally[0] += loads.amounts[row, 0]
        tally[loads.slots[row]] += loads.amounts[row, 1]


@helper
def load_numbers(y: Floats, rows: Ints, weights: Floats, variance: float, loads: Loads) -> None:
    """Standardising the target lets one tolerance serve every unit."""
    weight = 0.0
    summed = 0.0
    scale = 1 / math.sqrt(variance)
    for i in range(len(rows)):
        weight += weights[i]
        summed += weights[i] * y[rows[i]]
    for i in range(len(rows)):
        loads.amounts[i, 0] = weights[i]
        loads.amounts[i, 1] = weights[i] * (y[rows[i]] - summed / weight) * scale
        loads.slots[i] = 1


@helper
def load_classes(
    y: Floats, rows: Ints, weights: Floats, kind: int, places: Floats, loads: Loads
) -> tuple[int, int]:
    """Give a slot to each class of the node. Return a tally's width and the impurity to apply."""
    amounts, slots, _ = loads
    clear(places)
    for i in range(len(rows)):
        slots[i] = int(y[rows[i]])
        places[slots[i]] = 1
    width = 1
    for k in range(len(places)):
        if places[k] or kind == CUSTOM:
            places[k] = width
            width += 1
    # Between two classes, Gini is twice the variance of an indicator.
    paired = kind == GINI and (width == 3 or len(places) == 2)
    for i in range(len(rows)):
        place = places[slots[i]]
        amounts[i, 0] = weights[i]
        amounts[i, 1] = weights[i] * (place - 1.5) * math.sqrt(2.0) if paired else weights[i]
        slots[i] = 1 if paired else int(place)
    return (2, VARIANCE) if paired else (width, kind)


@helper
def load_signs(loads: Loads, count: int) -> int:
    """Write the signs of so many rows and return that number, or 0 if signs do not suffice."""
    amounts, _, signs = loads
    for i in range(count):
        if amounts[i, 0] != amounts[0, 0] or abs(amounts[i, 1]) != abs(amounts[0, 1]):
            return 0
        signs[i] = 1 if amounts[i, 1] == amounts[0, 1] else -1
    return count
