"""Thresholds that are round numbers, chosen while growing so that the printed rule is the model.

A value is at most a multiple of the unit exactly if it still is when rounded up to such a multiple.
So the search sees the rounded values, and a cut between two of them may be any multiple there.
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
from purtree.core.constraints.base import Constraint, Demand, by_feature
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Schema
from purtree.core.tree.nodes import Split
from purtree.core.tree.record import Tree
from purtree.core.tree.splits import Cuts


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


def usual_units(data: Dataset) -> dict[str, float]:
    """For each numeric column, the power of ten that goes 10 to 100 times into its central 90%."""
    units = {}
    for feature, values in zip(data.schema.features, data.values, strict=True):
        known = ~np.isnan(values)
        if feature.kind == "numeric" and known.any():
            ends = np.quantile(
                values[known], [0.05, 0.95], weights=data.weights[known], method="inverted_cdf"
            )
            if 1e-12 < (spread := float(np.ptp(ends) or np.ptp(values[known]))) < 1e90:
                unit = float(f"1e{math.floor(math.log10(spread) + 1e-9) - 1}")
                units[feature.name] = unit if (values[known] % 1).any() else max(unit, 1.0)
    return units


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
