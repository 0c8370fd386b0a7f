"""The work of the kernel in scan.py by whole-array operations, which need no compiler.

A property test holds the two together. Whatever is rare, or so close that rounding could decide
it, is left to the kernel.
"""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from purtree.base.values import Bools, Floats, Ints
from purtree.core.grow.search.array_runs import LevelRuns, first_lowest, running, runs_in, xlogxs
from purtree.core.grow.search.impurity import ENTROPY, GINI, VARIANCE
from purtree.core.grow.search.layout import SortedLevel, spanned
from purtree.core.grow.search.search import GROUPED, MULTIWAY, ORDERED, Findings, Settings
from purtree.core.grow.search.split_rules import (
    EXHAUSTIVE,
    SAME_WEIGHT,
    charge_of,
    cut_choices,
    gain_of,
    gains_enough,
    grouping_choices,
    has_big_branches,
    heavier_side,
    least_branch,
    missing_branch,
    multiway_choices,
    penalty_of,
    share_key,
    tie_of,
)

_MOST_CELLS = 4_000_000  # Of tallies at one time.
_PRECISION = 1e-16  # Of a float, relative to its size.


class _Segments(NamedTuple):
    """For each segment: what is to be divided, as in `Task`, and the runs that are."""

    total: Floats
    absent: Floats
    least: Floats
    tie: Floats
    starts: Ints
    sizes: Ints
    named: Ints
    classes: Floats  # The tally of its whole node.

    def take(self, index: Ints) -> "_Segments":
        parts: list[Any] = [part.take(index, axis=-1) for part in self]
        return _Segments(*parts)


class _Best(NamedTuple):
    """As `Division`, but with the cost after the split, which is infinite where there is none."""

    cost: Floats
    choices: Floats
    below: Floats
    sizes: Floats
    at: Ints
    missing: Ints
    doubtful: Bools


def _are_two(runs: LevelRuns, segments: _Segments) -> Bools:
    """Where a node has two classes, or a numeric target."""
    return np.asarray((np.count_nonzero(segments.classes, axis=0) <= 2) | (runs.kind == VARIANCE))


def _ordered(runs: LevelRuns, segments: _Segments, settings: Settings, _sides: Bools) -> _Best:
    sizes = segments.sizes
    zeros = np.zeros(len(segments.sizes))
    own = spanned(segments.starts, sizes)
    starts = sizes.cumsum() - sizes
    left = running(runs.tallies.take(own, axis=1), sizes)
    total = segments.total.repeat(sizes, axis=1)
    counts_all = _are_two(runs, segments) & (
        runs.kind in (GINI, VARIANCE) and not settings.rules.epsilon
    )

    def attempt(left: Floats, barred: Ints, cuts: Ints, side: int) -> _Best:
        costs, below, lighter = runs.halves(left, total)
        allowed = lighter >= segments.least.repeat(sizes)
        allowed[barred] = False
        cost, best, doubtful = first_lowest(np.where(allowed, costs, np.inf), sizes, segments.tie)
        tried = np.where(counts_all, cuts, np.add.reduceat(allowed, starts, dtype=np.intp))
        place = runs.at.take(own.take(best))
        choices = cut_choices(tried)
        return _Best(cost, choices, below.take(best), zeros, place, 0 * sizes + side, doubtful)

    right = attempt(left, starts, sizes - 1, 1)
    if not (has_gap := segments.named < sizes).any():
        return right
    barred = np.concatenate((starts, runs.is_absent.take(own).nonzero()[0]))
    other = attempt(left + segments.absent.repeat(sizes, axis=1), barred, segments.named - 1, 0)
    wins, may = (has_gap & (other.cost < right.cost - n * segments.tie) for n in (3, 1 / 3))
    best = _Best(*(np.where(wins, a, b) for a, b in zip(other, right, strict=True)))
    return best._replace(doubtful=right.doubtful | other.doubtful & has_gap | (wins != may))


@cache
def _gray_sides(count: int) -> Floats:
    """Each grouping of so many runs in the kernel's order, with 1 for those on the left."""
    steps = np.arange(1, 1 << (count - 1))
    return np.asarray(((steps ^ steps >> 1) >> np.arange(count)[:, None] & 1).astype(np.float64))


def _every_grouping(runs: LevelRuns, segments: _Segments) -> tuple[Floats, Bools, Bools]:
    """Of segments with one number of runs: the least cost, its right sides, and any doubt."""
    lefts = _gray_sides(int(segments.sizes[0]))
    tallies = runs.tallies.take(segments.starts[:, None] + np.arange(len(lefts)), axis=1)
    costs, _, lighter = runs.halves(tallies @ lefts, segments.total[..., None])
    costs = np.where(lighter >= segments.least[:, None], costs, np.inf).ravel()
    cost, best, doubtful = first_lowest(costs, 0 * segments.sizes + lefts.shape[1], segments.tie)
    return cost, lefts.T[best % lefts.shape[1]] == 0, doubtful


def _grouped(runs: LevelRuns, segments: _Segments, _settings: Settings, sides: Bools) -> _Best:
    sizes = segments.sizes
    two = _are_two(runs, segments)
    own = spanned(segments.starts, sizes)
    starts = sizes.cumsum() - sizes
    tallies = runs.tallies.take(own, axis=1)
    numbers = np.arange(len(sizes)).repeat(sizes)
    weights = runs.weights(tallies)
    first = (segments.classes > 0).argmax(axis=0)
    shares = (
        tallies[first.repeat(sizes) if runs.kind != VARIANCE else 1, np.arange(len(own))] / weights
    )
    keys = share_key((0.5 - shares) * math.sqrt(2.0) if runs.kind == GINI else shares)
    order = np.lexsort((keys, numbers))
    costs, _, lighter = runs.halves(
        running(tallies.take(order, axis=1), sizes), segments.total.repeat(sizes, axis=1)
    )
    costs[starts] = np.inf
    free = np.minimum.reduceat(costs, starts)
    costs[(lighter < segments.least.repeat(sizes)) | ~two.repeat(sizes)] = np.inf
    cost, best, doubtful = first_lowest(costs, sizes, segments.tie)
    sides[own.take(order)] = np.arange(len(own)) >= best.repeat(sizes)
    unsettled = (~two | (cost > free + segments.tie)) & (sizes > 1)
    doubtful |= unsettled & (segments.named > EXHAUSTIVE)
    for count in set(sizes[unsettled & ~doubtful].tolist()):
        alike = (unsettled & ~doubtful & (sizes == count)).nonzero()[0]
        for some in np.array_split(
            alike, min(1 + (len(alike) * len(tallies) << count) // _MOST_CELLS, len(alike))
        ):
            other, rights, doubtful[some] = _every_grouping(runs, segments.take(some))
            wins = other < cost[some] - segments.tie[some]
            cost[some[wins]] = other[wins]
            sides[segments.starts[some[wins], None] + np.arange(count)] = rights[wins]
    sides[own] = rights = sides.take(own) != sides.take(segments.starts).repeat(sizes)
    choices = grouping_choices(sizes)
    below = np.add.reduceat(weights * ~rights, starts)
    missing = rights.take(starts + sizes - 1)
    return _Best(cost, choices, below, 0 * below, 0 * sizes, missing.astype(np.intp), doubtful)


def _multiway(runs: LevelRuns, segments: _Segments, settings: Settings, _sides: Bools) -> _Best:
    sizes = segments.named
    own = spanned(segments.starts, sizes)
    starts = sizes.cumsum() - sizes
    tallies = runs.tallies.take(own, axis=1)
    least = segments.least.repeat(sizes)
    taking = tallies + segments.absent.repeat(sizes, axis=1)
    weights = runs.weights(tallies)
    heavier = runs.weights(taking)
    alone = runs.costs(tallies, weights)
    small = np.add.reduceat(weights < least, starts, dtype=np.intp)
    mended = (weights < least) & (least <= heavier)
    allowed = has_big_branches(settings.rules, sizes.repeat(sizes), small.repeat(sizes), mended)
    rises = np.where(
        allowed & (sizes > 1).repeat(sizes), runs.costs(taking, heavier) - alone, np.inf
    )
    rise, _, doubtful = first_lowest(rises, sizes, segments.tie)
    tied = np.where(rises <= (rise + segments.tie).repeat(sizes), -weights, np.inf)
    _, taker, close = first_lowest(
        tied, sizes, SAME_WEIGHT * np.maximum.reduceat(weights * (tied < 0), starts)
    )
    logs = (
        np.add.reduceat(xlogxs(weights), starts) + xlogxs(heavier[taker]) - xlogxs(weights[taker])
    )
    cost = np.add.reduceat(alone, starts) + rise
    choices = multiway_choices(sizes)
    unused = np.zeros(len(sizes))
    return _Best(cost, choices, unused, logs, 0 * sizes, taker - starts, doubtful | close)


_SEARCHES = {ORDERED: _ordered, GROUPED: _grouped, MULTIWAY: _multiway}


def _segments(runs: LevelRuns, settings: Settings, ways: Ints) -> _Segments:
    rules = settings.rules
    whole = np.add.reduceat(runs.tallies, runs.starts, axis=1)
    lasts = runs.starts + runs.sizes - 1
    weight = runs.weights(whole)
    has_gap = runs.is_absent.take(lasts)
    total = whole
    absent = runs.tallies.take(lasts, axis=1) * has_gap
    sizes = runs.sizes
    if rules.share_missing:
        total = whole - absent
        absent = 0 * absent
        sizes = sizes - has_gap
    least = least_branch(
        rules, settings.least_leaf, settings.classes, ways == ORDERED, weight, runs.weights(total)
    )
    tie = tie_of(rules, weight)
    return _Segments(total, absent, least, tie, runs.starts, sizes, runs.sizes - has_gap, whole)


def _write(
    runs: LevelRuns, own: _Segments, best: _Best, way: int, settings: Settings, out: Findings,
    places: tuple[Ints, Ints],
) -> None:  # fmt: skip
    """As the end of `_search_column`."""
    rules = settings.rules
    weight = runs.weights(own.classes)
    known = runs.weights(own.total)
    is_cut = way == ORDERED
    penalty = penalty_of(rules, settings.split_penalty, is_cut and runs.kind == ENTROPY)
    charge = charge_of(best.choices, penalty, weight)
    gain = gain_of(rules, runs.costs(own.total, known) - best.cost, weight) - charge
    found = np.isfinite(best.cost) & gains_enough(rules, is_cut, gain)
    heavier = heavier_side(best.below, known)
    has_missing = own.named < own.sizes
    out.gain[places] = np.where(found, gain, np.nan)
    out.charge[places] = np.where(found, charge, 0.0)
    out.at[places] = best.at
    out.heavier[places] = heavier
    out.missing[places] = missing_branch(way == MULTIWAY, has_missing, best.missing, heavier)
    if settings.wants_split_information:
        sizes = best.sizes if way == MULTIWAY else xlogxs(best.below) + xlogxs(known - best.below)
        information = (xlogxs(weight) - sizes - xlogxs(weight - known)) / weight
        out.split_information[places] = np.where(found, information, 0.0)


def scan_arrays(
    level: SortedLevel, nodes: Ints, variances: Floats, settings: Settings, columns: range,
    out: Findings,
) -> list[int]:  # fmt: skip
    """Write the findings for some columns, and give those of them that are left in doubt."""
    weights = level.members.weights
    width = level.entries.shape[1] * max(settings.classes, 2)
    rounding = weights.sum() * len(columns) * _PRECISION
    is_uneven = rounding > tie_of(settings.rules, weights.min())
    is_partial = (np.diff(level.spans) != np.diff(level.members.bounds)).take(nodes).any()
    if (
        is_partial
        or width > 4 * _MOST_CELLS
        or (is_uneven and (not settings.classes or (weights % 1).any()) and len(columns) == 1)
    ):
        return list(columns)
    if columns[1:] and (len(columns) * width > _MOST_CELLS or is_uneven):
        halves = columns[: len(columns) // 2], columns[len(columns) // 2 :]
        return [
            c for half in halves for c in scan_arrays(level, nodes, variances, settings, half, out)
        ]
    runs = runs_in(level, nodes, variances, settings, columns)
    ways = settings.ways[columns.start : columns.stop].repeat(len(nodes))
    segments = _segments(runs, settings, ways)
    sides = np.zeros(len(runs.at), bool)
    doubtful = {column for column in columns if settings.gaps[column] > 0}
    is_open = (segments.named > 0) & (segments.sizes > 1)
    for way, search in _SEARCHES.items():
        if len(chosen := (is_open & (ways == way)).nonzero()[0]):
            own = segments.take(chosen)
            offsets, places = np.divmod(chosen, len(nodes))
            best = search(runs, own, settings, sides)
            column = columns.start + offsets
            _write(runs, own, best, way, settings, out, (places, column))
            doubtful.update(column[best.doubtful].tolist())
            if way == GROUPED:
                firsts = column * out.sides.shape[1] + level.spans.take(nodes.take(places))
                out.sides.put(
                    spanned(firsts, own.sizes), sides.take(spanned(own.starts, own.sizes))
                )
    return sorted(doubtful)
