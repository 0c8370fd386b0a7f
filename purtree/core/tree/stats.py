"""What was observed of a node's rows: the weight of each class, or the moments of a number."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import TypeAlias, overload

import numpy as np
from attrs import evolve, field, frozen

from purtree.base import checks
from purtree.base.errors import ModelError, OptionError
from purtree.base.frozen import EMPTY, frozen_dict, unlisted
from purtree.base.values import Floats, Ints
from purtree.core.data.schema import Feature

_MANY_CLASSES = 16


@frozen(eq=False, repr=False)
class Counts(Sequence[float]):
    """The weight of each class among some rows. It reads as a sequence of those numbers.

    `unit` is the weight that is worth one independent row, which differs from 1 for sampled or
    grouped rows. `missing` is the weight of the rows that had no value, for each column that is
    tested on the way to them. A plain tuple stands for, and equals, counts that have neither.
    """

    counts: tuple[float, ...] = field(converter=unlisted)
    unit: float = field(default=1.0, kw_only=True)
    missing: Mapping[str, float] = field(default=EMPTY, converter=frozen_dict, kw_only=True)

    @property
    def weight(self) -> float:
        return sum(self.counts)

    def __len__(self) -> int:
        return len(self.counts)

    def __iter__(self) -> Iterator[float]:
        return iter(self.counts)

    @overload
    def __getitem__(self, index: int) -> float: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[float, ...]: ...
    def __getitem__(self, index: int | slice) -> float | tuple[float, ...]:
        return self.counts[index]

    def __eq__(self, other: object) -> bool:
        other = Counts(other) if isinstance(other, tuple) else other
        if not isinstance(other, Counts):
            return NotImplemented
        return (self.counts, self.unit, self.missing) == (other.counts, other.unit, other.missing)

    def __hash__(self) -> int:
        return hash(self.counts)

    def __repr__(self) -> str:
        further = _further(self)
        return f"Counts({self.counts!r}{further})" if further else repr(self.counts)


@frozen(repr=False)
class Moments:
    """The weight of some rows, and the mean and variance of their target.

    `unit` and `missing` are as in `Counts`.
    """

    weight: float
    mean: float
    variance: float
    unit: float = field(default=1.0, kw_only=True)
    missing: Mapping[str, float] = field(
        default=EMPTY, converter=frozen_dict, kw_only=True, hash=False
    )

    def __repr__(self) -> str:
        own = f"weight={self.weight!r}, mean={self.mean!r}, variance={self.variance!r}"
        return f"Moments({own}{_further(self)})"


Stats: TypeAlias = Counts | Moments


def _further(stats: Stats) -> str:
    unit = "" if stats.unit == 1 else f", unit={stats.unit!r}"
    return f"{unit}, missing={stats.missing!r}" if stats.missing else unit


def as_stats(given: Stats | Iterable[float]) -> Stats:
    """Statistics as a user gives them: any sequence of numbers stands for counts."""
    if type(given) is Counts or type(given) is Moments:
        return given
    if not isinstance(given, Iterable) or isinstance(given, str | Mapping):
        raise ModelError(f"Statistics must be counts or Moments, not {checks.short(given)}.")
    return Counts(tuple(given.tolist() if isinstance(given, np.ndarray) else given))


def counts_of(stats: Stats | None) -> tuple[float, ...]:
    """The weight of each class, for a tree that has classes."""
    if not isinstance(stats, Counts):
        raise OptionError("A regression tree has no class counts. Its stats are Moments.")
    return stats.counts


def weighed(stats: Stats, class_weight: Sequence[float] | None, row_weight: float = 1) -> Stats:
    """The statistics with class weights, and in rows that each weigh `row_weight`."""
    if class_weight is None and row_weight == 1:
        return stats
    if isinstance(stats, Moments):
        return Moments(stats.weight / row_weight, stats.mean, stats.variance)
    pairs = zip(stats.counts, class_weight or repeat(1), strict=False)
    return Counts(tuple([count * factor / row_weight for count, factor in pairs]))


def scale_of(stats: Stats) -> float:
    """What a node's gains are reckoned as shares of, so that one tolerance serves every unit."""
    return stats.variance if isinstance(stats, Moments) else 1.0


def merge(parts: Sequence[Stats]) -> Stats:
    """The statistics of several sets of rows together."""
    total = _summed(parts)
    if all(part.unit == 1 for part in parts) or not total.weight:
        return total
    squares = sum(part.unit * part.weight for part in parts)
    return evolve(total, unit=squares / total.weight)


def _summed(parts: Sequence[Stats]) -> Stats:
    moments = [part for part in parts if isinstance(part, Moments)]
    if not moments:
        return Counts(tuple(map(sum, zip(*map(counts_of, parts), strict=True))))
    filled = [part for part in moments if part.weight > 0]
    if not filled:
        return moments[0]
    weight = math.fsum(part.weight for part in filled)
    base = filled[0].mean
    mean = base + math.fsum(part.weight * (part.mean - base) for part in filled) / weight
    spread = math.fsum(part.weight * (part.variance + (part.mean - mean) ** 2) for part in filled)
    return Moments(weight, mean, spread / weight)


def count_rows(table: Floats) -> list[Stats]:
    """Counts for each row. Where classes are many, most counts are one and the same zero."""
    if table.shape[1] < _MANY_CLASSES:
        return list(map(Counts, zip(*table.T.tolist(), strict=True)))
    rows: list[Stats] = []
    for row in table:
        counts, places = [0.0] * len(row), row.nonzero()[0]
        for place, count in zip(places.tolist(), row[places].tolist(), strict=True):
            counts[place] = count
        rows.append(Counts(tuple(counts)))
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
    """A row for each: the class counts, or weight, mean and variance."""
    rows = [(s.weight, s.mean, s.variance) if isinstance(s, Moments) else s.counts for s in stats]
    return np.array(rows, dtype=np.float64)


def from_matrix(table: Floats, target: Feature) -> list[Stats]:
    """The inverse of `as_matrix`."""
    return count_rows(table) if target.is_discrete else list(map(Moments, *table.T.tolist()))


def are_alike(first: Stats, second: Stats, tolerance: float = 1e-9) -> bool:
    """Whether the counts or moments agree, but for the order in which rows were summed."""
    pairs = zip(*as_matrix([first, second]).tolist(), strict=True)
    return all(math.isclose(a, b, rel_tol=tolerance) for a, b in pairs)
