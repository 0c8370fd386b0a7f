"""What a node remembers of its rows: class weights, or the moments of a numeric target."""

import math
from collections.abc import Mapping, Sequence
from typing import NoReturn, TypeAlias

import numpy as np
from attrs import evolve, field, frozen

from purtree.base.errors import OptionError
from purtree.base.frozen import Extended, FrozenDict
from purtree.base.values import Floats, Ints
from purtree.core.data.schema import Feature

_NONE: Mapping[str, float] = FrozenDict()


@frozen
class Moments(Extended):
    """The weight of some rows, and the mean and variance of their target."""

    weight: float
    mean: float
    variance: float
    _unit: float | None = field(default=None, kw_only=True, eq=False, repr=False)
    _missing: Mapping[str, float] = field(default=_NONE, kw_only=True, eq=False, repr=False)


class _NotedCounts(tuple[float, ...]):
    """Class weights with notes. They equal the plain tuple, and go wherever a node's counts go."""

    def __setattr__(self, name: str, _value: object) -> NoReturn:
        raise AttributeError(f"Counts cannot be changed, and so neither can their {name!r}.")


Stats: TypeAlias = tuple[float, ...] | Moments


def unit_of(stats: Stats | None) -> float | None:
    """The weight that is worth one independent row, where rows are a sample or in groups."""
    return getattr(stats, "_unit", None)


def missing_of(stats: Stats | None) -> Mapping[str, float]:
    """How many of a node's rows were missing, in each column that is tested there or above."""
    return getattr(stats, "_missing", _NONE)


def noted(stats: Stats, unit: float | None, missing: Mapping[str, float]) -> Stats:
    unit = None if unit is None or math.isnan(unit) else unit
    if unit == unit_of(stats) and missing == missing_of(stats):
        return stats
    if isinstance(stats, Moments):
        return evolve(stats, unit=unit, missing=FrozenDict(missing))
    made = _NotedCounts(stats)
    vars(made).update(_unit=unit, _missing=FrozenDict(missing))
    return made


def with_unit(stats: Stats, unit: float | None) -> Stats:
    return noted(stats, unit, missing_of(stats))


def with_notes_of(other: Stats | None, stats: Stats) -> Stats:
    return noted(stats, unit_of(other), missing_of(other))


def weight_of(stats: Stats) -> float:
    return stats.weight if isinstance(stats, Moments) else sum(stats)


def counts_of(stats: Stats) -> tuple[float, ...]:
    """The class weights of a node that is known to have classes."""
    assert not isinstance(stats, Moments)
    return stats


def class_counts(stats: Stats) -> tuple[float, ...]:
    """As `counts_of`, for a user, whose tree may turn out to have no classes."""
    if isinstance(stats, Moments):
        raise OptionError("A regression tree has no class counts. Its stats are Moments.")
    return stats


def scale_of(stats: Stats) -> float:
    """What a node's gains are reckoned as shares of, so that one tolerance serves every unit."""
    return stats.variance if isinstance(stats, Moments) else 1.0


def merge(parts: Sequence[Stats]) -> Stats:
    """The statistics of several sets of rows together."""
    total = _summed(parts)
    if not (any(map(unit_of, parts)) and weight_of(total)):
        return total
    squares = sum((unit_of(part) or 1) * weight_of(part) for part in parts)
    return with_unit(total, squares / weight_of(total))


def _summed(parts: Sequence[Stats]) -> Stats:
    moments = [part for part in parts if isinstance(part, Moments)]
    if not moments:
        return tuple(map(sum, zip(*parts, strict=True)))
    filled = [part for part in moments if part.weight > 0]
    if not filled:
        return moments[0]
    weight = math.fsum(part.weight for part in filled)
    base = filled[0].mean
    mean = base + math.fsum(part.weight * (part.mean - base) for part in filled) / weight
    spread = math.fsum(part.weight * (part.variance + (part.mean - mean) ** 2) for part in filled)
    return Moments(weight, mean, spread / weight)


def count_rows(table: Floats) -> list[Stats]:
    """A tuple for each row. Where classes are many, most counts are one and the same zero."""
    if table.shape[1] < 16:
        return list(map(tuple, table.tolist()))
    rows: list[Stats] = []
    for row in table:
        counts, places = [0.0] * len(row), row.nonzero()[0]
        for place, count in zip(places.tolist(), row[places].tolist(), strict=True):
            counts[place] = count
        rows.append(tuple(counts))
    return rows


def tally(target: Feature, y: Floats, weights: Floats, groups: Ints, n_groups: int) -> list[Stats]:
    """The statistics of each group of rows."""
    if target.is_discrete:
        width = len(target.categories)
        cells = groups.astype(np.intp) * width + y.astype(np.intp)
        counts = np.bincount(cells, weights, n_groups * width).astype(np.float64)
        return count_rows(counts.reshape(n_groups, width))
    totals = np.bincount(groups, weights, n_groups).astype(np.float64)
    divisor = np.where(totals > 0, totals, 1.0)
    means = np.bincount(groups, weights * y, n_groups) / divisor
    means += np.bincount(groups, weights * (y - means[groups]), n_groups) / divisor
    variances = np.bincount(groups, weights * (y - means[groups]) ** 2, n_groups) / divisor
    return list(map(Moments, totals.tolist(), means.tolist(), variances.tolist()))


def as_matrix(stats: Sequence[Stats]) -> Floats:
    """A row for each: the class weights, or weight, mean and variance."""
    rows = [(s.weight, s.mean, s.variance) if isinstance(s, Moments) else s for s in stats]
    return np.array(rows, dtype=np.float64)
