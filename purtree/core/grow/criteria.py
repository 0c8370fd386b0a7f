"""The criteria by which splits are compared."""

import math
from collections.abc import Callable
from numbers import Real
from typing import TypeAlias

import numpy as np
from attrs import frozen

from purtree.base.choices import CriterionName, ImpurityName
from purtree.base.errors import OptionError
from purtree.base.values import TOLERANCE, Floats
from purtree.core.grow.rows import Candidates, Impurity
from purtree.core.metrics import IMPURITIES
from purtree.core.tree.costs import impurity_named
from purtree.core.tree.stats import Moments, Stats

SplitScore: TypeAlias = Callable[[tuple[tuple[float, ...], ...]], float]


@frozen
class Criterion:
    """A split gains the impurity of its node less the mean impurity of its branches.

    Its score is that gain or, `as_ratio`, the gain over the entropy of the branches' sizes.
    A user's `score` of all the branches' counts at once takes the place of the gain.
    """

    name: str
    impurity: Impurity
    as_ratio: bool = False
    score: SplitScore | None = None

    @property
    def impurity_name(self) -> ImpurityName:
        return self.impurity if isinstance(self.impurity, str) else "custom"

    def scores(self, found: Candidates) -> Floats:
        if not self.as_ratio:
            return found.gain
        information, weights = found.split_information, found.weights[:, None]
        divides = information * weights >= (found.search.rules.epsilon or TOLERANCE * weights)
        return found.gain / np.where(divides, information, np.inf)

    def gains(self, branches: Floats, node: Stats) -> Floats:
        """The gain of each of some `Divisions`. Rows that are in no branch gain nothing."""
        if self.score:
            return np.array([_asked(self.score, split) for split in branches.tolist()])
        if isinstance(node, Moments):
            falls = branches[..., 0] * (branches[..., 1] - node.mean) ** 2
            return np.asarray(falls.sum(axis=1) / (node.weight * node.variance))
        after = (branches.sum(axis=2) * self.impurities(branches)).sum(axis=1)
        known = branches[0].sum(axis=0)
        falls = (known.sum() * self.impurities(known[None])[0] - after) / sum(node)
        return np.asarray(falls if callable(self.impurity) else np.maximum(falls, 0))

    def most_gain(self, node: Stats) -> float:
        """The gain of a split into pure branches. That of a user's score is not known, and is 0."""
        if self.score:
            return 0.0
        return 1.0 if isinstance(node, Moments) else float(self.impurities(np.array([node]))[0])

    def impurities(self, counts: Floats) -> Floats:
        if isinstance(measure := self.impurity, str):
            return IMPURITIES[measure](counts)
        return np.apply_along_axis(lambda c: measure(tuple(c)) if c.any() else 0.0, -1, counts)


def _asked(score: SplitScore, branches: list[list[float]]) -> float:
    counts = tuple([tuple(branch) for branch in branches if any(branch)])
    try:
        value: object = score(counts)
    except Exception as cause:
        raise OptionError(f"The score raised {cause!r} for the branches {counts}.") from cause
    if not isinstance(value, Real) or not math.isfinite(value):
        raise OptionError(f"The score gave {value!r} for {counts}, not a finite number.")
    return float(value)


def size_entropy(branches: Floats, node: Stats) -> float:
    """The split information. Rows that are in no branch count as one more."""
    sizes = branches.sum(axis=1)
    return float(IMPURITIES["entropy"](np.append(sizes, max(node.weight - sizes.sum(), 0))))


INFORMATION_GAIN = Criterion("gain", "entropy")
GAIN_RATIO = Criterion("gain_ratio", "entropy", as_ratio=True)
GINI = Criterion("gini", "gini")
ERROR = Criterion("error", "error")
VARIANCE = Criterion("variance", "variance")

CRITERIA = {each.name: each for each in (INFORMATION_GAIN, GAIN_RATIO, GINI, ERROR, VARIANCE)}

CriterionOption: TypeAlias = CriterionName | Callable[[tuple[float, ...]], float]


def as_criterion(given: Criterion | CriterionOption | None) -> Criterion:
    if isinstance(given, Criterion):
        return given
    if callable(given):
        return Criterion("custom", given)
    impurity = impurity_named("criterion", given)
    return CRITERIA.get(str(given)) or Criterion(str(given), impurity)
