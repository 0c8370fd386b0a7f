"""How well rates rank and fit outcomes. Rows that get one rate are counted together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from purtree.base.values import Floats

_CLIP = float(np.finfo(np.float64).eps)  # A rate of 0 is taken as this, as in scikit-learn.


class Bucket(NamedTuple):
    """The weight of the events, and of the other rows, that got one rate."""

    rate: float
    events: float
    others: float


def buckets_of(rates: ArrayLike, events: ArrayLike, others: ArrayLike) -> tuple[Bucket, ...]:
    """One bucket for each distinct rate, the highest first."""
    distinct, places = np.unique(rates, return_inverse=True)
    sums = (np.bincount(places, np.asarray(amounts)).tolist() for amounts in (events, others))
    return tuple(map(Bucket, distinct.tolist(), *sums))[::-1]


def roc_curve(buckets: Sequence[Bucket]) -> tuple[Floats, Floats]:
    """The shares of the other rows and of the events that have each rate or a higher one."""
    totals = np.array([(0.0, 0.0), *((b.others, b.events) for b in buckets)]).cumsum(axis=0)
    shares = totals / np.where(totals[-1] > 0, totals[-1], np.nan)
    return shares[:, 0], shares[:, 1]


def area_under_roc(buckets: Sequence[Bucket]) -> float:
    others, events = roc_curve(buckets)
    return float(np.trapezoid(events, others))


def widest_gap(buckets: Sequence[Bucket]) -> float:
    others, events = roc_curve(buckets)
    return float(np.abs(events - others).max())


def squared_error(buckets: Sequence[Bucket]) -> float:
    return sum(b.events * (1 - b.rate) ** 2 + b.others * b.rate**2 for b in buckets)


def surprises(counts: Floats, shares: Floats) -> Floats:
    """For each row of class counts, −Σ n·ln p."""
    return np.asarray(-(counts * np.log(np.clip(shares, _CLIP, 1 - _CLIP))).sum(axis=-1))


def against_the_rest(table: Floats, code: int) -> Floats:
    """Counts or shares of several classes as those of one class and of all the others."""
    return np.column_stack((table[:, code], np.delete(table, code, axis=1).sum(axis=1)))
