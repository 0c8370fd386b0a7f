"""What an algorithm is: the few things in which ID3, C4.5 and CART differ."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import frozen

from purtree.base.values import TOLERANCE, Floats, Ints
from purtree.core.data.midpoint import midpoint
from purtree.core.grow.criteria import Criterion
from purtree.core.grow.rows import Attribute, Candidates, SearchRules


class Winners(NamedTuple):
    """The column that splits each node, or -1; and any gain that a column needed to compete."""

    columns: Ints
    least_gain: Floats | None = None


Choose: TypeAlias = Callable[[Candidates, Criterion], Winners]


def first_best(scores: Floats, order: Ints, margin: float, above: float = -np.inf) -> Ints:
    """Go through the columns in order, and let each take the lead if it beats the leader's score.

    It must do so by more than the margin, so the earlier of two tied columns wins. NaN never wins.
    """
    scores, nodes = scores[:, order], np.arange(len(scores))
    # A score this far below the highest cannot affect who wins, even through a chain of ties.
    hopeless = np.fmax.reduce(scores, axis=1, initial=-np.inf) - (len(order) + 1) * margin
    leaders, bars = np.full(len(scores), -1), np.maximum(np.nextafter(hopeless, -np.inf), above)
    while (better := scores > bars[:, None]).any():
        changed = better.any(axis=1)
        scores, nodes, first = scores[changed], nodes[changed], better[changed].argmax(axis=1)
        leaders[nodes], bars = order[first], scores[np.arange(len(nodes)), first] + margin
    return leaders


def highest_score(found: Candidates, criterion: Criterion) -> Winners:
    scores = criterion.scores(found)
    if criterion.score:  # A user's score may be in any unit.
        best = np.abs(np.fmax.reduce(scores, axis=1, initial=-np.inf, keepdims=True))
        with np.errstate(over="ignore"):
            scores = scores / np.clip(best, 1e-300, 1e300)
    return Winners(first_best(scores, found.search.order, TOLERANCE))


def halfway(attribute: Attribute, low: float, high: float) -> float:
    return midpoint(attribute.feature, low, high)


def one_class(counts: Sequence[float]) -> bool:
    return counts.count(0) >= len(counts) - 1


@frozen(kw_only=True)
class Algorithm:
    """`criterion`, `splits` and `min_samples_leaf` are defaults for the options of those names."""

    name: str
    criterion: Criterion
    splits: str
    choose: Choose
    threshold: Callable[[Attribute, float, float], float]
    min_samples_leaf: float = 1
    is_pure: Callable[[Sequence[float]], bool] = one_class
    least_gap: Callable[[Attribute], float] = lambda _: 0.0
    rules: SearchRules = SearchRules()
    serves_regression: bool = True
