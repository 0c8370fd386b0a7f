"""The kernels that find each column's best split in each node, and choose among them."""

import math
from typing import Any

import numpy as np

from purtree._compile import Kernel, helper
from purtree.data.values import TOLERANCE
from purtree.induction.scoring import (
    ABSENT,
    CUSTOM,
    ENTROPY,
    GINI,
    VARIANCE,
    best_grouping,
    best_multiway,
    clear,
    cost,
    scan_counts,
    scan_moments,
    tally_runs,
    xlogx,
)
from purtree.tree.flow import C45_EPSILON

# How a column is split.
SKIPPED, ORDERED, MULTIWAY, GROUPED = range(4)
# The places of the settings. QUINLAN turns on the rules of C4.5, and INFORMED the split
# information, whose logarithms would take most of a small node's time.
CRITERION, CLASSES, LEAST, QUINLAN, RATIO, PENALTY, INFORMED = range(7)
# The places in a finding: one column's best split in one node. GAIN is NaN where there is none.
# A cut falls between the rows LOW and HIGH, before the entry AT. TAKER is the branch or run that
# missing values join, and HEAVIER the side with more weight.
GAIN, INFORMATION, SCORE, CHARGE, TAKER, HEAVIER, AT, LOW, HIGH = range(9)
WIDTH = 9


@helper
def _load(
    y: Any,
    rows: Any,
    weights: Any,
    criterion: int,
    variance: float,
    places: Any,
    load: Any,
    slot: Any,
) -> Any:
    """Write what each row adds to a tally. Return a tally's width and the criterion to apply."""
    if criterion == VARIANCE:  # Standardising lets one tolerance serve every unit of the target.
        weight, summed, scale = 0.0, 0.0, 1 / math.sqrt(variance)
        for i in range(len(rows)):
            weight += weights[i]
            summed += weights[i] * y[rows[i]]
        for i in range(len(rows)):
            load[i, 0], load[i, 1] = weights[i], weights[i] * (y[rows[i]] - summed / weight) * scale
            slot[i] = 1
        return 2, criterion
    clear(places)
    for i in range(len(rows)):
        slot[i] = int(y[rows[i]])
        places[slot[i]] = 1
    width = 1
    for k in range(len(places)):  # Classes that the node lacks get no place.
        if places[k] or criterion == CUSTOM:
            places[k] = width
            width += 1
    paired = criterion == GINI and width == 3  # Gini is then twice the variance of an indicator.
    for i in range(len(rows)):
        place = places[slot[i]]
        load[i, 0] = weights[i]
        load[i, 1] = weights[i] * (place - 1.5) * math.sqrt(2.0) if paired else weights[i]
        slot[i] = 1 if paired else int(place)
    return (2, VARIANCE) if paired else (width, criterion)


@helper
def _signs(load: Any, count: int, signs: Any) -> int:
    """If the rows' loads differ only in sign, write each one's against the first, and count them.

    That is so for two classes without weights, and a byte a row stays in the processor's cache.
    """
    for i in range(count):
        if load[i, 0] != load[0, 0] or abs(load[i, 1]) != abs(load[0, 1]):
            return 0
        signs[i] = 1 if load[i, 1] == load[0, 1] else -1
    return count


@helper
def _sum(column: Any, load: Any, slot: Any, tally: Any) -> None:
    clear(tally)
    for entry in column:
        row = np.uint32(entry >> 2)
        tally[0] += load[row, 0]
        tally[slot[row]] += load[row, 1]


@helper
def _find(
    column: Any, values: Any, rows: Any, way: int, gap: float, load: Any, slot: Any, tallies: Any,
    signs: Any, runs: Any, order: Any, settings: Any, criterion: int, logs: Any, custom: Any,
    sides: Any, out: Any,
) -> None:  # fmt: skip
    """Write one finding. `tallies[0]` is the node's; the rest, `runs` and `order` are room."""
    whole, absent, total, left = tallies[0], tallies[1], tallies[2], tallies[3]
    quinlan, weight = settings[QUINLAN] > 0, whole[0]
    slack = C45_EPSILON if quinlan else TOLERANCE * weight
    tie = C45_EPSILON * weight if quinlan else slack
    known = len(column)
    while known and column[known - 1] & ABSENT:
        known -= 1
    out[GAIN] = math.nan
    if way == SKIPPED or known == 0:
        return
    _sum(column[known:], load, slot, absent)
    for k in range(len(whole)):
        total[k] = whole[k] - absent[k] if quinlan else whole[k]
    unknown, least, size = 0.0, settings[LEAST], len(column)
    if quinlan:  # Only the known rows are scored.
        unknown, size = absent[0], known
        clear(absent)
        share = 0.1 * total[0] / settings[CLASSES]
        least = min(share, 25.0) if way == ORDERED and share >= least + slack else least
    least = max(least - slack, 1e-13 * weight)
    fall, at, taker, below, charge, sizes = -math.inf, 0, 0, 0.0, 0.0, 0.0
    corrected = quinlan and way == ORDERED and criterion == ENTROPY  # Quinlan (1996).
    penalty = max(settings[PENALTY], 1.0 if corrected else 0.0)

    if way == ORDERED:
        for i in range(1, size if gap > 0 else 0):
            sides[i] = values[rows[column[i - 1] >> 2]] + gap < values[rows[column[i] >> 2]]
        # Missing values are the last run, so they go right; then they are tried on the left.
        for attempt in range(2 if absent[0] > 0 else 1):
            for k in range(len(left)):
                left[k] = absent[k] * attempt
            part = column[: known if attempt else size]
            if criterion == VARIANCE and not quinlan:
                found = scan_moments(part, load, signs, left, total, least, tie)
            else:
                skipping, spaced = (
                    criterion <= ENTROPY and not quinlan,
                    sides[: size if gap > 0 else 0],
                )
                found = scan_counts(
                    part,
                    load,
                    slot,
                    left,
                    total,
                    least,
                    tie,
                    skipping,
                    spaced,
                    criterion,
                    logs,
                    custom,
                )
            if found[1] >= 0 and found[0] > fall + tie:
                fall, at, below, taker = found[0], found[1], found[2], 1 - attempt
                charge = math.log2(float(found[3])) if penalty else 0.0
                out[LOW], out[HIGH] = rows[part[at - 1] >> 2], rows[part[at] >> 2]
    else:
        count = tally_runs(column[:size], load, slot, runs)
        named = count - (1 if absent[0] > 0 else 0)
        before = cost(total, total, 0.0, criterion, logs, custom)
        if way == GROUPED and count > 1:
            fall = before - best_grouping(
                runs[:count], named, total, left, order, least, tie, sides, criterion, logs, custom
            )
            flip = sides[0]  # The first category always goes left.
            for run in range(count):
                sides[run] = sides[run] != flip
                below += 0.0 if sides[run] else runs[run, 0]
            taker = 1 if sides[count - 1] else 0
            charge = math.log2(2.0 ** (count - 1.0) - 1) if count < 60 else count - 1.0
        elif way == MULTIWAY and named > 1:
            after, taker = best_multiway(
                runs[:named], absent, least, tie, quinlan, criterion, logs, custom
            )
            fall, charge = before - after, named - 2.0
            for run in range(named):
                sizes += xlogx(runs[run, 0] + (absent[0] if run == taker else 0.0), logs)
    if fall == -math.inf:
        return
    heavier = 0 if 2 * below >= total[0] * (1 - TOLERANCE) else 1
    if way != MULTIWAY:
        taker = taker if absent[0] > 0 else heavier
    information = 0.0
    if settings[INFORMED] > 0:
        sizes = sizes if way == MULTIWAY else xlogx(below, logs) + xlogx(total[0] - below, logs)
        information = (xlogx(weight, logs) - sizes - xlogx(unknown, logs)) / weight
    charge *= penalty / weight
    gain = (fall / weight if fall > slack or criterion == CUSTOM else 0.0) - charge
    if quinlan and way == ORDERED and gain < C45_EPSILON:
        return
    out[GAIN], out[INFORMATION], out[CHARGE], out[SCORE] = gain, information, charge, gain
    if settings[RATIO] > 0:
        out[SCORE] = gain / information if information * weight >= slack else 0.0
    out[TAKER], out[HEAVIER], out[AT] = taker, heavier, at


def _survey(
    entries: Any, spans: Any, rows: Any, weights: Any, bounds: Any, values: Any, y: Any,
    nodes: Any, variances: Any, ways: Any, gaps: Any, settings: Any, logs: Any, custom: Any,
    load: Any, slot: Any, signs: Any, room: Any, runs: Any, order: Any, first: int, last: int,
    table: Any, sides: Any,
) -> None:  # fmt: skip
    """Write the findings of the listed nodes for the columns from `first` to `last`.

    The side of each run of a GROUPED column goes to `sides`, which is shaped like `entries`.
    For regression, gains are shares of the node's variance.
    """
    for n in range(len(nodes)):
        start, end = spans[nodes[n]], spans[nodes[n] + 1]
        own = rows[bounds[nodes[n]] : bounds[nodes[n] + 1]]
        width, criterion = _load(
            y, own, weights[bounds[nodes[n]] :], int(settings[CRITERION]), variances[n],
            room[4, : int(settings[CLASSES])], load, slot,
        )  # fmt: skip
        tallies = room.reshape(-1)[: 4 * width].reshape(4, width)
        fitted = runs[: len(order) * width].reshape(len(order), width)
        _sum(entries[0, start:end], load, slot, tallies[0])
        brief = signs[: _signs(load, len(own) if criterion == VARIANCE else 0, signs)]
        for f in range(first, last):
            _find(
                entries[f, start:end], values[f], own, ways[f], gaps[f], load, slot, tallies,
                brief, fitted, order, settings, criterion, logs, custom, sides[f, start:end],
                table[n, f],
            )  # fmt: skip


def _choose(
    table: Any, order: Any, averaged: Any, settings: Any, winners: Any, required: Any
) -> None:
    """Write each node's winning column or -1, and the gain that C4.5 requires of a candidate."""
    quinlan = settings[QUINLAN] > 0
    for n in range(len(table)):
        required[n] = -math.inf
        if quinlan and settings[RATIO] > 0:
            summed, count = 0.0, 0
            for f in order:
                if averaged[f] and table[n, f, GAIN] == table[n, f, GAIN]:
                    summed += table[n, f, GAIN]
                    count += 1
            required[n] = summed / count - 1e-3 if count else math.inf
        winners[n], bar = -1, C45_EPSILON if quinlan else -math.inf
        for f in order:
            if table[n, f, GAIN] >= required[n] and table[n, f, SCORE] > bar:
                winners[n], bar = f, table[n, f, SCORE] + (C45_EPSILON if quinlan else TOLERANCE)


SURVEY = Kernel(_survey)
CHOOSE = Kernel(_choose)
