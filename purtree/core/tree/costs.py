"""What a node costs: prices of mistakes, weights of classes, and the names of impurities."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from purtree.base import checks
from purtree.base.choices import ImpurityName
from purtree.base.errors import OptionError
from purtree.base.frozen import FrozenDict
from purtree.base.values import TOLERANCE, Floats, Ints, Value
from purtree.core.data.schema import Feature, class_code
from purtree.core.tree.stats import Moments, Stats

Costs: TypeAlias = Mapping[tuple[Value, Value], float]
# As users give them, keyed by classes of whatever type.
ByClass: TypeAlias = Mapping[Any, float]
GivenCosts: TypeAlias = Mapping[Any, float]

_FEW_CLASSES = 30  # With more, multiplying by a matrix of ones is worth avoiding.


def checked_costs(target: Feature, costs: GivenCosts | None) -> Costs:
    checked = {}
    if costs is not None and not isinstance(costs, Mapping):
        raise OptionError("costs must be a dict whose keys are (actual, predicted) pairs.")
    for pair, cost in (costs or {}).items():
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise OptionError(f"A key of costs must be (actual, predicted), not {pair!r}.")
        actual, predicted = (target.categories[class_code(target, c, "costs")] for c in pair)
        checked[actual, predicted] = checks.number(f"costs[{pair!r}]", cost, 0, 1e100)
    return FrozenDict(checked)


def class_factors(
    target: Feature, given: ByClass | str | None, counts: Stats
) -> tuple[float, ...] | None:
    """The weight of each class, for training rows with these counts."""
    if given is None:
        return None
    if isinstance(counts, Moments):
        raise OptionError("class_weight needs classes, and the target is numeric.")
    if not isinstance(given, Mapping):
        checks.one_of("class_weight, if not a dict,", given, ("balanced",))
        even = sum(counts) / sum(count > 0 for count in counts)
        return tuple(even / count if count else 1.0 for count in counts)
    factors = [1.0] * len(counts)
    for label, factor in given.items():
        code = class_code(target, label, "class_weight")
        factors[code] = checks.number(f"class_weight[{label!r}]", factor, 0, 1e100)
    if not np.dot(factors, counts):
        raise OptionError("class_weight leaves no row with a weight above zero.")
    return tuple(factors)


def cost_matrix(target: Feature, costs: Costs) -> Floats:
    """Rows are actual classes and columns predictions. An unlisted mistake costs 1."""
    matrix = 1 - np.eye(len(target.categories))
    for (actual, predicted), cost in costs.items():
        matrix[target.codes[actual], target.codes[predicted]] = cost
    return matrix


def unit_cost(matrix: Floats) -> float:
    """What the average mistake costs. Estimates of error count cost in this unit."""
    mistakes = matrix[~np.eye(len(matrix), dtype=bool)]
    return float(mistakes.mean()) if mistakes.any() else 1.0


def first_least(values: Floats, sizes: Floats | None = None) -> Ints:
    """In each row, the first position whose value ties with the least.

    A tie is judged by the sizes of the two values alone, or of the terms that were summed to them.
    """
    sizes, best = np.abs(values) if sizes is None else sizes, values.argmin(axis=-1, keepdims=True)
    least, its_size = (np.take_along_axis(table, best, axis=-1) for table in (values, sizes))
    return np.asarray((values <= least + TOLERANCE * np.maximum(sizes, its_size)).argmax(axis=-1))


def labels_of(stats: Floats, matrix: Floats) -> Floats:
    """For each row of statistics the cheapest class, or given no classes the mean."""
    if len(matrix) > _FEW_CLASSES and (matrix == 1 - np.eye(len(matrix))).all():
        commonest = stats >= stats.max(axis=-1, keepdims=True) * (1 - TOLERANCE)
        return np.asarray(commonest.argmax(axis=-1), dtype=np.float64)
    return first_least(stats @ matrix).astype(np.float64) if len(matrix) else stats[:, 1].copy()


def losses(stats: Floats, labels: Floats, matrix: Floats) -> Floats:
    """What it costs to give each row of statistics its label: summed costs or squared errors.

    Columns past the matrix are classes that the model lacks; missing one costs 1.
    """
    if not len(matrix):
        return stats[:, 0] * (stats[:, 2] + (stats[:, 1] - labels) ** 2)
    known = (stats[:, : len(matrix)] * matrix.T[labels.astype(np.intp)]).sum(axis=1)
    return np.asarray(known + stats[:, len(matrix) :].sum(axis=1))


_IMPURITY_OF: Mapping[object, ImpurityName] = {
    "gain": "entropy",
    "gain_ratio": "entropy",
    "gini": "gini",
    "error": "error",
    "variance": "variance",
    "entropy": "entropy",
    "log_loss": "entropy",
    "classification_error": "error",
    "squared_error": "variance",
    "friedman_mse": "variance",
}


def impurity_named(option: str, name: object) -> ImpurityName:
    """One of "entropy", "gini", "error" and "variance". `option` is for the message."""
    return _IMPURITY_OF[checks.one_of(option, name, _IMPURITY_OF)]
