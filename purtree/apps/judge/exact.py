"""Exact bounds on a proportion of a ledger's rows (Clopper and Pearson, 1934)."""

import math
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from purtree.base.values import Bools, ratio
from purtree.core.expected.arithmetic import bisected
from purtree.core.rules.ledger import Ledger, Placement

Cells: TypeAlias = NDArray[np.bool_]  # Some of a ledger's counts, by [rule, class].

_HALVINGS = 50
_CONVERGED = 1e-13
_TINY = 1e-300


def _beta_below(x: float, a: float, b: float) -> float:
    """The regularized incomplete beta function, by its continued fraction (DLMF 8.17.22)."""
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):
        return 1 - _beta_fraction(1 - x, b, a)
    return _beta_fraction(x, a, b)


def _beta_fraction(x: float, a: float, b: float) -> float:
    """The fraction is evaluated from the front, by Lentz's method."""
    fraction, upper, lower = 1.0, 1.0, 0.0
    for step in count(1):
        m = step // 2
        term = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term *= x / ((a + step - 1) * (a + step))
        upper = 1 + term / upper or _TINY
        lower = 1 / (1 + term * lower or _TINY)
        fraction *= upper * lower
        if abs(upper * lower - 1) < _CONVERGED:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)


def chance_of_at_most(hits: float, rows: float, rate: float) -> float:
    """The lower tail of a binomial distribution. Counts need not be whole."""
    return _beta_below(1 - rate, rows - hits, hits + 1) if hits < rows else 1.0


def rows_needed(limit: float, confidence: float) -> int:
    """How many rows without a hit it takes to show that a rate is within a limit.

    >>> rows_needed(0.01, 0.9)
    230
    """
    return math.ceil(math.log1p(-confidence) / math.log1p(-limit))


class Proportion(NamedTuple):
    """An observed share of `size` independent rows. Its bounds are one-sided."""

    value: float
    size: float

    @property
    def rest(self) -> "Proportion":
        return Proportion(1 - self.value, self.size)

    def is_within(self, limit: float, confidence: float) -> bool:
        return chance_of_at_most(self.value * self.size, self.size, limit) <= 1 - confidence

    def high(self, confidence: float) -> float:
        return bisected(lambda rate: not self.is_within(rate, confidence), 0.0, 1.0, _HALVINGS)[1]

    def low(self, confidence: float) -> float:
        return 1 - self.rest.high(confidence)


def cells_of(ledger: Ledger, rules: Iterable[int], code: int | None = None) -> Cells:
    """The counts of the rules at some positions: of one class, or of all."""
    cells = np.zeros(ledger.stats.shape, np.bool_)
    cells[list(rules), slice(None) if code is None else code] = True
    return cells


def _rows_in(placement: Placement, cells: Cells) -> Bools:
    data, found, _ = placement
    return np.asarray(~np.isnan(data.y) & cells[found, np.nan_to_num(data.y).astype(np.intp)])


def _for_hits(ledger: Ledger, hits: Cells, among: Cells) -> Ledger:
    """A patient's visits may be alike in the result of a test, though not in their outcomes."""
    if (placement := ledger.placement) is None or placement.data.groups is None:
        return ledger
    design, is_hit = placement.design, _rows_in(placement, hits).astype(np.float64)
    for cells in (among, np.ones_like(among)):
        rows = np.flatnonzero(_rows_in(placement, cells))
        design = design.allowing_for(rows, is_hit[rows])
    return evolve(ledger, placement=placement._replace(design=design))


def _unit(ledger: Ledger, cells: Cells) -> float:
    """The weight of these rows that is worth one independent row, or 0 if there are none."""
    weights = (ledger.stats * cells).sum(axis=1)
    if not weights.any():
        return 0.0
    if (placement := ledger.placement) is not None:
        data, _, design = placement
        if data.groups is not None or data.schema.sampling.weighting == "sample":
            return design.unit(np.flatnonzero(_rows_in(placement, cells)))
    return float(np.average(ledger.units, weights=weights))


def proportion(ledger: Ledger, hits: Cells, among: Cells) -> Proportion:
    """The share of the rows `among` some cells that are also in `hits`.

    Their effective number is Kish's, unless the rarer kind has the heavier weights, as in a study
    that samples by outcome. Then it is the smaller number that the share's variance gives. A kind
    that is absent is taken to weigh what its classes do elsewhere.
    """
    counted = float(ledger.stats[among & hits].sum())
    rows = counted + float(ledger.stats[among & ~hits].sum())
    value = ratio(counted, rows)
    if not rows:
        return Proportion(value, 0.0)
    ledger = _for_hits(ledger, hits, among)

    def unit(kind: Cells) -> float:
        of_its_classes = np.broadcast_to(kind.any(axis=0), kind.shape)
        return _unit(ledger, kind) or _unit(ledger, of_its_classes)

    by_variance = (1 - value) * unit(among & hits) + value * unit(among & ~hits)
    return Proportion(value, rows / max(_unit(ledger, among), by_variance))
