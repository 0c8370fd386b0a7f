"""Thresholds that are round numbers, chosen while growing so that the printed rule is the model.

A value is at most a multiple of the unit exactly if it still is when rounded up to such a multiple.
So the search sees the rounded values, and a cut between two of them may be any multiple there.

Under "auto" no column has a unit. The search sees the values as they are, and each split takes the
roundest threshold that keeps nearly all of its gain.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Self

import numpy as np
from attrs import evolve, frozen

from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.base.values import TOLERANCE, Floats
from purtree.core.constraints.base import Constraint, Demand, by_feature
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Schema
from purtree.core.tree.nodes import Split
from purtree.core.tree.record import Tree
from purtree.core.tree.splits import Cuts

_FREE_LOSS = 0.05  # The share of its gain that any split may lose to a rounder threshold,
_MOST_LOSS = 0.25  # and the share that it may lose where chance explains that.
_BY_CHANCE = 7.35  # The 95% point of a threshold's likelihood ratio (Hansen, 2000).
_FOUR_BYTE_WHOLE = 1 << 24  # From here on, numbers of four bytes have no fractions.


@frozen
class RoundTo(Constraint):
    """It forbids no split, since it moves the values before the search."""

    value: tuple[tuple[str, float], ...]
    name = "round_to"
    forbids_splits = False

    @classmethod
    def checked(cls, given: object, schema: Schema) -> Self:
        units = []
        for feature, unit in by_feature(cls.name, given, schema):
            if feature.kind != "numeric":
                raise OptionError(f"round_to names {feature.name!r}, which holds no numbers.")
            size = checks.number(f"round_to[{feature.name!r}]", unit, 1e-15, 1e100)
            units.append((feature.name, size))
        return cls(tuple(units))

    def demands(self, tree: Tree) -> Iterable[Demand]:
        cuts: dict[str, list[float]] = defaultdict(list)
        for node in tree.layout.nodes:
            if isinstance(node, Split) and isinstance(node.test, Cuts):
                cuts[node.feature] += node.test.cuts
        for column, unit in self.value:
            if column in cuts:
                off = any(Fraction(repr(cut)) % Fraction(repr(unit)) for cut in cuts[column])
                yield Demand(self.name, not off, column, unit)

    def survives_raising(self, raised: Tree) -> bool:
        return True  # Raising moves no threshold.


def _in_both_widths(ends: Floats) -> tuple[Floats, Floats]:
    """The gaps, narrowed so that a cut parts 0.3 from 0.4 whether or not they have four bytes."""
    short = np.clip(ends, -_FOUR_BYTE_WHOLE, _FOUR_BYTE_WHOLE).astype(np.float32)
    is_short = (short == ends) & (ends % 1 != 0)
    written = ends.copy()
    written[is_short] = short[is_short].astype(str).astype(np.float64)
    return np.maximum(ends, written)[:, 0], np.minimum(ends, written)[:, 1]


def _roundest_cuts(ends: Floats) -> Floats:
    """A cut in each of those gaps that hold the roundest numbers, and NaN in the others.

    A gap is a row of two neighbouring values. From round to less so, cuts are multiples of 10, 5,
    1, 0.5 and so on.
    """
    low, high = _in_both_widths(ends)
    first = math.floor(math.log10(np.abs(ends).max()))
    for power in range(min(first + 1, 300), max(first - 20, -300), -1):
        up, down = 10.0 ** max(power, 0), 10.0 ** max(-power, 0)
        for size in (5, 1):
            steps = (low / 2 + high / 2) * down / up / size
            nearest = np.ceil(steps - 0.5 - TOLERANCE)
            cuts = nearest * size * up / down + 0.0
            if (fits := (low <= cuts) & (cuts < high)).any():
                return np.where(fits, cuts, np.nan)
    return ends[:, 0]


def round_cut(low: float, high: float) -> float:
    """The roundest number from `low` to below `high`.

    >>> round_cut(0.38, 0.41), round_cut(431, 1720)
    (0.4, 1000.0)
    """
    return float(_roundest_cuts(np.array([[low, high]], dtype=np.float64))[0])


def roundest_of_best(gains: Floats, ends: Floats, impurity: float, rows: float) -> Floats:
    """The gains of a node's roundest cuts that are nearly the best, and -inf for the others."""
    best = gains.max()
    by_chance = _BY_CHANCE * (impurity - best) / rows
    loss = np.clip(by_chance, _FREE_LOSS * abs(best), _MOST_LOSS * abs(best))
    near = np.flatnonzero(gains >= best - loss)
    cuts = near[~np.isnan(ends[near, 0])]  # Parting the missing values takes no threshold.
    kept = np.full(len(gains), -np.inf)
    kept[near] = gains[near]
    if len(cuts) > 1:
        kept[cuts[np.isnan(_roundest_cuts(ends[cuts]))]] = -np.inf
    return kept


def _multiple(count: float, unit: float) -> float:
    """The product as it is written: 3 times 0.1 is 0.3."""
    return float(Decimal(int(count)) * Decimal(repr(unit)))


def rounded_up(data: Dataset, units: Mapping[str, float]) -> Dataset:
    if not units:
        return data
    table = np.array(data.values)
    for name, unit in units.items():
        values = table[data.schema.positions[name]]
        known = np.flatnonzero(~np.isnan(values))
        if (np.abs(values[known]) > 1e14 * unit).any():
            raise OptionError(f"round_to[{name!r}]={unit:g} is too fine for that column's values.")
        counts, places = np.unique(np.rint(values[known] / unit), return_inverse=True)
        near, above = (np.array([_multiple(n + k, unit) for n in counts])[places] for k in (0, 1))
        values[known] = np.where(values[known] <= near, near, above)
    return evolve(data, values=table)


def roundest(low: float, high: float, unit: float) -> float:
    """Of the multiples of the unit from `low` to below `high`, one with few digits."""
    first, last = round(low / unit), round(high / unit) - 1
    digits = len(str(max(abs(first), abs(last))))
    for step in (size * 10**power for power in reversed(range(digits + 1)) for size in (5, 1)):
        if first <= (count := (first + last + step) // (2 * step) * step) <= last:
            return _multiple(count, unit)
    return low
