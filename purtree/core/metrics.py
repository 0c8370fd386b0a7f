"""Impurities, gains and error estimates, in bits where a logarithm is taken.

Each measure takes plain counts, or a dataset and the name of a column:

>>> from purtree import examples, metrics
>>> round(metrics.entropy([2, 4]), 3), round(metrics.entropy(examples.loan()), 3)
(0.918, 0.971)
>>> round(metrics.information_gain([(6, 4), (4, 6)]), 3)
0.029
>>> round(metrics.information_gain(examples.loan(), "有工作"), 4)
0.3237

A split by a column has one branch for each of its values, or with `threshold=` two: for
categories without an order, that one against the rest. Rows where the column is missing form one
more branch.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen

from purtree.base import checks
from purtree.base.display import Results, Row
from purtree.base.errors import DataError, OptionError
from purtree.base.values import Answer, Floats, Ints
from purtree.core.data.dataset import Dataset
from purtree.core.data.midpoint import midpoint
from purtree.core.tree.stats import Moments

CountsLike: TypeAlias = (
    Iterable[float] | Dataset | Moments
)  # A node's `stats` fit; moments are refused.
Branches: TypeAlias = Iterable[Iterable[float]] | Dataset


def _shares(counts: Floats) -> Floats:
    totals = counts.sum(axis=-1, keepdims=True)
    return np.asarray(np.divide(counts, totals, out=np.zeros_like(counts), where=totals > 0))


def _entropies(counts: Floats) -> Floats:
    shares = _shares(counts)
    logs = np.log2(shares, out=np.zeros_like(shares), where=shares > 0)
    return np.asarray(0.0 - (shares * logs).sum(axis=-1))


def _ginis(counts: Floats) -> Floats:
    shares = _shares(counts)
    return np.asarray((shares * (1 - shares)).sum(axis=-1))


def _errors(counts: Floats) -> Floats:
    return np.where(counts.sum(axis=-1) > 0, 1 - _shares(counts).max(axis=-1), 0.0)


# Each maps rows of class counts to their impurities.
IMPURITIES: Mapping[str, Callable[[Floats], Floats]] = {
    "entropy": _entropies,
    "gini": _ginis,
    "error": _errors,
}


def _array(source: Any, dimensions: int, what: str, least: float = 0) -> Floats:
    try:
        items = source.values() if isinstance(source, Mapping) else source
        array = np.array(list(items), dtype=np.float64)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim != dimensions or not array.size or not np.isfinite(array).all():
        raise OptionError(f"Expected {what}, not {checks.short(source)}.")
    if (array < least).any():
        raise OptionError(f"Counts and weights cannot be negative: {checks.short(source)}.")
    return array


def _table(data: Dataset, groups: Ints | int) -> Floats:
    if not data.classes:
        raise DataError("This measure needs classes; a numeric target has a variance.")
    width = len(data.classes)
    cells = groups * width + data.y.astype(np.intp)
    counts = np.bincount(cells, data.weights, (int(np.max(groups)) + 1) * width)
    return counts.reshape(-1, width).astype(np.float64)


def _counts(source: CountsLike, column: str | None) -> Floats:
    if not isinstance(source, Dataset):
        return _array(source, 1, "a dataset or a list of finite counts")
    if column is None:
        return np.asarray(_table(source, 0)[0])
    groups = np.unique(source.encoded(column)[1], return_inverse=True)[1]
    return np.bincount(groups, source.weights).astype(np.float64)


def _branches(source: Branches, column: str | None, threshold: object) -> Floats:
    if not isinstance(source, Dataset):
        return _array(source, 2, "a dataset or a list with each branch's class counts")
    if column is None:
        raise OptionError("Name the column to split the dataset by.")
    feature, values = source.encoded(column)
    if threshold is not None:
        bound = feature.encode(threshold)
        if math.isnan(bound):
            advice = checks.suggest(threshold, feature.categories) if feature.is_discrete else ""
            raise OptionError(f"{threshold!r} is no value of {feature.name!r}. {advice}".strip())
        apart = values != bound if feature.kind == "categorical" else values > bound
        values = np.where(np.isnan(values), np.nan, apart)
    return _table(source, np.unique(values, return_inverse=True)[1])


def _weighted(impurities: Callable[[Floats], Floats], table: Floats) -> float:
    return float(_shares(table.sum(axis=1)) @ impurities(table))


def self_information(probability: float) -> float:
    """-log₂ p: the surprise of an outcome with this probability.

    >>> from purtree import metrics
    >>> metrics.self_information(1 / 8)
    3.0
    """
    checked = checks.number("probability", probability, 0, 1)
    return 0.0 - math.log2(checked) if checked else math.inf


def entropy(counts: CountsLike, column: str | None = None) -> float:
    """-Σ p·log₂ p of class counts, of a dataset's target, or of one of its columns.

    >>> from purtree import metrics
    >>> metrics.entropy([5, 5])
    1.0
    """
    return float(_entropies(_counts(counts, column)))


def gini(counts: CountsLike, column: str | None = None) -> float:
    """1 - Σ p²: the chance that two rows drawn with replacement differ in class.

    >>> from purtree import metrics
    >>> metrics.gini([3, 1])
    0.375
    """
    return float(_ginis(_counts(counts, column)))


def classification_error(counts: CountsLike, column: str | None = None) -> float:
    """1 - max p: the share of rows outside the majority class.

    >>> from purtree import metrics
    >>> metrics.classification_error([3, 1])
    0.25
    """
    return float(_errors(_counts(counts, column)))


def variance(
    values: Iterable[float] | Dataset,
    column: str | None = None,
    *,
    weights: Iterable[float] | None = None,
) -> float:
    """The mean squared distance from the mean: of numbers, a numeric target or a column.

    >>> from purtree import metrics
    >>> metrics.variance([1, 5])
    4.0
    """
    if isinstance(values, Dataset):
        feature, numbers = values.encoded(column or values.schema.target.name)
        known = ~np.isnan(numbers)
        if feature.kind != "numeric" or not known.any():
            raise DataError(f"Column {feature.name!r} holds no numbers, so it has no variance.")
        numbers, shares = numbers[known], values.weights[known]
    else:
        numbers = _array(values, 1, "a dataset or a list of finite numbers", -math.inf)
        shares = (
            np.ones(len(numbers)) if weights is None else _array(weights, 1, "a list of weights")
        )
        if len(shares) != len(numbers) or not shares.any():
            raise OptionError("weights needs one weight for each value, and not all zero.")
    return float(np.average((numbers - np.average(numbers, weights=shares)) ** 2, weights=shares))


def conditional_entropy(
    branches: Branches, column: str | None = None, *, threshold: object = None
) -> float:
    """The entropy of each branch, weighted by its share of the rows.

    >>> from purtree import metrics
    >>> metrics.conditional_entropy([(4, 0), (2, 2)])
    0.5
    """
    return _weighted(_entropies, _branches(branches, column, threshold))


def weighted_gini(
    branches: Branches, column: str | None = None, *, threshold: object = None
) -> float:
    """The Gini impurity of each branch, weighted by its share of the rows.

    >>> from purtree import metrics
    >>> metrics.weighted_gini([(4, 0), (2, 2)])
    0.25
    """
    return _weighted(_ginis, _branches(branches, column, threshold))


def information_gain(
    branches: Branches, column: str | None = None, *, threshold: object = None
) -> float:
    """The entropy before a split less the conditional entropy after it.

    >>> from purtree import metrics
    >>> metrics.information_gain([(4, 0), (0, 4)])
    1.0
    """
    table = _branches(branches, column, threshold)
    before = float(_entropies(table.sum(axis=0)))
    return min(max(before - _weighted(_entropies, table), 0.0), split_information(table))


def split_information(
    branches: Branches, column: str | None = None, *, threshold: object = None
) -> float:
    """The entropy of the sizes of the branches.

    >>> from purtree import metrics
    >>> metrics.split_information([(4, 0), (1, 1), (0, 2)])
    1.5
    """
    return float(_entropies(_branches(branches, column, threshold).sum(axis=1)))


def gain_ratio(branches: Branches, column: str | None = None, *, threshold: object = None) -> float:
    """Information gain over split information, or 0 where all rows take one branch.

    >>> from purtree import metrics
    >>> metrics.gain_ratio([(2, 0), (2, 0), (0, 2), (0, 2)])
    0.5
    """
    table = _branches(branches, column, threshold)
    information = split_information(table)
    return information_gain(table) / information if information else 0.0


@frozen
class Cut(Row):
    """A threshold, with the class counts at or below it and above it.

    It is a boundary point unless its two neighbouring values hold one and the same class.
    """

    threshold: Answer
    branches: tuple[tuple[float, ...], tuple[float, ...]]
    boundary: bool


def candidate_cuts(data: Dataset, column: str) -> Results[Cut]:
    """The midpoints between a numeric column's neighbouring values. Missing ones are left out.

    This is the textbook's list for one column. To choose a split in a tree, use `edit.candidates`.

    >>> from purtree import examples, metrics
    >>> cuts = metrics.candidate_cuts(examples.weather_numeric(), "Humidity")
    >>> min(cuts, key=lambda cut: metrics.weighted_gini(cut.branches))
    Cut(threshold=82.5, branches=((1.0, 6.0), (4.0, 3.0)), boundary=True)
    """
    feature, values = checks.instance("data", data, Dataset).encoded(column)
    if feature.is_discrete:
        raise DataError(f"Column {column!r} holds categories, so it has no thresholds.")
    distinct, groups = np.unique(values, return_inverse=True)
    known = distinct[~np.isnan(distinct)].tolist()
    table = _table(data, groups)[: len(known)]
    lower, upper = table.cumsum(axis=0), table[::-1].cumsum(axis=0)[::-1]
    cuts = (
        Cut(
            feature.decode(midpoint(feature, known[i], known[i + 1])),
            (tuple(lower[i].tolist()), tuple(upper[i + 1].tolist())),
            bool(np.count_nonzero(table[i] + table[i + 1]) > 1),
        )
        for i in range(len(known) - 1)
    )
    return Results(cuts, Cut)


@lru_cache(maxsize=64)
def _normal_bound(confidence: float) -> tuple[float, float]:
    from statistics import NormalDist

    single = max(float(np.float32(confidence)), 1e-15)  # As J48 holds it.
    return single, NormalDist().inv_cdf(1 - min(single, 0.5))


def upper_errors(weight: float, errors: float, confidence: float = 0.25) -> float:
    """C4.5's pessimistic number of errors among rows of this weight (Quinlan, 1993).

    It is the upper end of a one-sided confidence interval, approximated as in Weka's J48.

    >>> round(upper_errors(6, 0), 3)
    1.238
    """
    if not (0 < confidence < 1 and weight >= 0 and errors >= 0):
        raise OptionError("confidence must be between 0 and 1, and weight and errors at least 0.")
    level, z = _normal_bound(confidence)
    if weight == 0 or level > 0.5:
        return errors
    if errors < 1:
        base = weight * (1 - float(level ** (1 / weight)))
        if errors == 0:
            return base
        return errors + base + errors * (upper_errors(weight, 1, confidence) - 1 - base)
    if errors + 0.5 >= weight:
        return max(weight, errors)
    share = (errors + 0.5) / weight
    spread = z * math.sqrt(share * (1 - share) / weight + z * z / (4 * weight * weight))
    return weight * (share + z * z / (2 * weight) + spread) / (1 + z * z / weight)
