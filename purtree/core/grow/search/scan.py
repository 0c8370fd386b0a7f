"""The kernel that finds each column's best split in each node of a level."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from purtree.base.kernels import Kernel, helper
from purtree.base.values import Bools, Floats, Ints
from purtree.core.grow.rows import SearchRules
from purtree.core.grow.search.array_scan import scan_arrays
from purtree.core.grow.search.categories import best_grouping, best_multiway, tally_runs
from purtree.core.grow.search.impurity import (
    CUSTOM,
    ENTROPY,
    GINI,
    VARIANCE,
    Loads,
    Measure,
    Task,
    add_rows,
    clear,
    cost,
    load_classes,
    load_numbers,
    load_signs,
    xlogx,
)
from purtree.core.grow.search.layout import ABSENT, SortedLevel
from purtree.core.grow.search.search import (
    GROUPED,
    MULTIWAY,
    ORDERED,
    SKIPPED,
    Findings,
    Room,
    Settings,
)
from purtree.core.grow.search.split_rules import (
    are_apart,
    charge_of,
    cut_choices,
    gain_of,
    gains_enough,
    grouping_choices,
    heavier_side,
    least_branch,
    missing_branch,
    multiway_choices,
    penalty_of,
    tie_of,
)
from purtree.core.grow.search.thresholds import best_cut, scan_moments


class Division(NamedTuple):
    """A column's best split. `choices` is log₂ of how many it had, and `sizes` is Σ w·log₂ w."""

    fall: float
    choices: float
    below: float
    sizes: float
    at: int
    missing: int


@helper
def _by_categories(
    column: Ints, way: int, room: Room, task: Task, measure: Measure, rules: SearchRules,
    sides: Bools,
) -> Division:  # fmt: skip
    count = tally_runs(column, room.loads, room.runs)
    runs = room.runs[:count]
    named = count - (1 if task.absent[0] > 0 else 0)
    before = cost(task.total, task.total, 0.0, measure)
    if way == GROUPED and count > 1:
        fall = before - best_grouping(runs, named, task, measure, room.order, sides)
        flip, below = sides[0], 0.0  # The first category always goes left.
        for run in range(count):
            sides[run] = sides[run] != flip
            below += 0.0 if sides[run] else runs[run, 0]
        choices = grouping_choices(count)
        return Division(fall, choices, below, 0.0, 0, 1 if sides[count - 1] else 0)
    if way == MULTIWAY and named > 1:
        after, missing = best_multiway(runs[:named], task, measure, rules)
        sizes = 0.0
        for run in range(named):
            sizes += xlogx(runs[run, 0] + (task.absent[0] if run == missing else 0.0), measure.logs)
        return Division(before - after, multiway_choices(named), 0.0, sizes, 0, missing)
    return Division(-math.inf, 0.0, 0.0, 0.0, 0, 0)


@helper
def _search_column(
    level: SortedLevel, node: int, f: int, settings: Settings, measure: Measure, room: Room,
    out: Findings, n: int, with_categories: bool | None,
) -> None:  # fmt: skip
    """Write the findings at [n, f]. The first of the room's tallies is the node's."""
    start = level.spans[node]
    end = level.spans[node + 1]
    column = level.entries[f, start:end]
    sides = out.sides[f, start:end]
    whole = room.tallies[0]
    absent = room.tallies[1]
    total = room.tallies[2]
    rules = settings.rules
    way = settings.ways[f]
    weight = whole[0]
    known = len(column)
    while known and column[known - 1] & ABSENT:
        known -= 1
    if way == SKIPPED or known == 0:
        return
    clear(absent)
    add_rows(absent, column[known:], room.loads)
    for k in range(len(whole)):
        total[k] = whole[k] - absent[k] if rules.share_missing else whole[k]
    unknown = 0.0
    if rules.share_missing:
        unknown = absent[0]
        column = column[:known]
        clear(absent)
    is_cut = way == ORDERED
    least = least_branch(rules, settings.least_leaf, settings.classes, is_cut, weight, total[0])
    task = Task(total, absent, room.tallies[3], least, tie_of(rules, weight))
    penalty = penalty_of(rules, settings.split_penalty, is_cut and measure.kind == ENTROPY)

    if with_categories is not None and not is_cut:
        found = _by_categories(column, way, room, task, measure, rules, sides)
    else:
        gap = settings.gaps[f]
        values = level.values[f]
        rows = level.members.rows[level.members.bounds[node] :]
        allowed = sides[: len(column) if gap > 0 else 0]
        for i in range(1, len(allowed)):
            low = values[rows[column[i - 1] >> 2]]
            allowed[i] = are_apart(low, values[rows[column[i] >> 2]], gap)
        quick = not (rules.epsilon or gap)
        cut, missing = best_cut(column, known, room.loads, task, measure, quick, allowed)
        choices = cut_choices(cut.tried) if penalty else 0.0
        found = Division(cut.fall, choices, cut.below, 0.0, cut.at, missing)
    if found.fall == -math.inf:
        return
    charge = charge_of(found.choices, penalty, weight)
    # A user's impurity has a scale of its own, so no fall in it is too small to count.
    gain = found.fall / weight if measure.kind == CUSTOM else gain_of(rules, found.fall, weight)
    if not gains_enough(rules, is_cut, gain - charge):
        return
    heavier = int(heavier_side(found.below, total[0]))
    out.gain[n, f] = gain - charge
    out.charge[n, f] = charge
    out.at[n, f] = found.at
    out.heavier[n, f] = heavier
    out.missing[n, f] = missing_branch(way == MULTIWAY, absent[0] > 0, found.missing, heavier)
    if settings.wants_split_information:
        logs = measure.logs
        sizes = found.sizes
        if way != MULTIWAY:
            sizes = xlogx(found.below, logs) + xlogx(total[0] - found.below, logs)
        out.split_information[n, f] = (xlogx(weight, logs) - sizes - xlogx(unknown, logs)) / weight


@helper
def _search_plainly(
    column: Ints, settings: Settings, room: Room, out: Findings, n: int, f: int
) -> None:
    """`_search_column` for the commonest case, whose setting up would cost a small node most."""
    rules = settings.rules
    total = room.tallies[0]
    weight = total[0]
    left = room.tallies[3]
    left[0] = left[1] = 0.0
    least = least_branch(rules, settings.least_leaf, settings.classes, True, weight, weight)
    cut = scan_moments(column, room.loads, Task(total, left, left, least, tie_of(rules, weight)))
    if cut.at >= 0:
        out.gain[n, f] = gain_of(rules, cut.fall, weight)
        out.at[n, f] = cut.at
        out.missing[n, f] = out.heavier[n, f] = heavier_side(cut.below, weight)


@helper
def _is_usual(settings: Settings) -> bool:
    rules = settings.rules
    return not (rules.epsilon or settings.split_penalty or settings.wants_split_information)


def _scan(
    level: SortedLevel, nodes: Ints, variances: Floats, settings: Settings, room: Room,
    first: int, last: int, out: Findings, in_general: bool | None, with_categories: bool | None,
) -> None:  # fmt: skip
    """Write the findings of the listed nodes for the columns from `first` to `last`.

    Where one of the last two arguments is None, Numba leaves out the code that it guards.
    """
    members = level.members
    loads = room.loads
    kind, logs, custom = settings.measure
    is_usual = _is_usual(settings)
    for n in range(len(nodes)):
        node = nodes[n]
        start = members.bounds[node]
        end = members.bounds[node + 1]
        rows = members.rows[start:end]
        weights = members.weights[start:end]
        if kind == VARIANCE:
            load_numbers(level.y, rows, weights, variances[n], loads)
            width = 2
            applied = kind
        else:
            places = room.tallies[4, : settings.classes]
            width, applied = load_classes(level.y, rows, weights, kind, places, loads)
        counted = applied == ENTROPY and weights[0] == 1 and len(rows) < len(logs)
        signs = loads.signs[: load_signs(loads, len(rows) if applied == VARIANCE or counted else 0)]
        fitted = Room(
            Loads(loads.amounts, loads.slots, signs),
            room.tallies.reshape(-1)[: 4 * width].reshape(4, width),
            room.runs.reshape(-1)[: len(room.runs) * width].reshape(len(room.runs), width),
            room.order,
        )
        clear(fitted.tallies[0])
        add_rows(
            fitted.tallies[0], level.entries[0, level.spans[node] : level.spans[node + 1]], loads
        )
        is_plain = applied == VARIANCE and is_usual
        for f in range(first, last):
            column = level.entries[f, level.spans[node] : level.spans[node + 1]]
            is_complete = len(column) > 0 and not column[-1] & ABSENT
            if is_plain and is_complete and settings.ways[f] == ORDERED:
                _search_plainly(column, settings, fitted, out, n, f)
            elif in_general is not None:
                measure = Measure(applied, logs, custom)
                _search_column(level, node, f, settings, measure, fitted, out, n, with_categories)


def _scan_by_arrays(
    level: SortedLevel, nodes: Ints, variances: Floats, settings: Settings, room: Room,
    first: int, last: int, out: Findings, *_: bool | None,
) -> None:  # fmt: skip
    """The loops decide the columns that the arrays leave in doubt."""
    for column in scan_arrays(level, nodes, variances, settings, range(first, last), out):
        out.gain[:, column] = np.nan
        kernel, parts = scan_for(settings, level)
        loop = kernel.pick(2 * level.entries.shape[1], only_loop=True)
        loop(level, nodes, variances, settings, room, column, column + 1, out, *parts)


SCAN: Kernel[Callable[..., None]] = Kernel(_scan, _scan_by_arrays)
_SCAN_NUMBERS: Kernel[Callable[..., None]] = Kernel(_scan, _scan_by_arrays, "_numbers")
_SCAN_PLAINLY: Kernel[Callable[..., None]] = Kernel(_scan, _scan_by_arrays, "_plainly")


def _is_plain(settings: Settings, level: SortedLevel) -> bool:
    """Whether `_search_plainly` serves every column of every node."""
    kind = settings.measure.kind
    is_of_moments = kind == VARIANCE or (kind == GINI and settings.classes == 2)
    if not (is_of_moments and _is_usual(settings) and (settings.ways == ORDERED).all()):
        return False
    ends = level.spans[1:]
    return not (level.entries[:, ends[ends > 0] - 1] & ABSENT).any()


def scan_for(
    settings: Settings, level: SortedLevel
) -> tuple[Kernel[Callable[..., None]], tuple[bool | None, bool | None]]:
    """A kernel and its last arguments: one that is at hand, or else the quickest to compile."""
    if not SCAN.needs_compiling or (settings.ways > ORDERED).any():
        return SCAN, (True, True)
    if not _SCAN_NUMBERS.needs_compiling or not _is_plain(settings, level):
        return _SCAN_NUMBERS, (True, None)
    return _SCAN_PLAINLY, (None, None)
