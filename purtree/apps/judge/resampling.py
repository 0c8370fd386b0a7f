"""Cross-validation."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from attrs import field, frozen

from purtree.apps.judge.dealing import Folds, Progress, deal_folds
from purtree.apps.judge.ranking import Bucket, area_under_roc, buckets_of, widest_gap
from purtree.apps.judge.scores import Score, Sums, score
from purtree.base import checks
from purtree.base.choices import MissingRoute
from purtree.base.display import Results
from purtree.base.errors import OptionError
from purtree.core.data.dataset import Dataset
from purtree.core.rules.records import RuleList
from purtree.core.tree.record import Tree
from purtree.core.tree.stats import Moments, merge

M = TypeVar("M")

Learner: TypeAlias = Callable[[Dataset], Tree]


class Paired(NamedTuple):
    """The mean of some differences, and its standard error."""

    mean: float
    standard_error: float


@frozen
class CrossValidation(Score):
    """The scores of all folds pooled, with the mean size, and in `folds` each one's own."""

    folds: Results[Score] = field(default=Results((), Score), repr=False)

    @property
    def standard_error(self) -> float:
        """Of the mean cost, from its spread among the folds."""
        costs = [fold.mean_cost for fold in self.folds]
        return float(np.std(costs, ddof=1) / np.sqrt(len(costs)))

    def versus(self, other: "CrossValidation") -> Paired:
        """This mean cost less another's, fold by fold: below zero, this one is the better.

        Folds share training rows, so the standard error is somewhat too small.
        """
        mine, theirs = self.folds, checks.instance("other", other, CrossValidation).folds
        if [fold.weight for fold in mine] != [fold.weight for fold in theirs]:
            raise OptionError("A paired difference needs two results on the same folds.")
        gaps = [a.mean_cost - b.mean_cost for a, b in zip(mine, theirs, strict=True)]
        return Paired(float(np.mean(gaps)), float(np.std(gaps, ddof=1) / np.sqrt(len(gaps))))

    def _mean(self, measure: Callable[[Sequence[Bucket]], float], name: str) -> float:
        """Each fold has a model of its own, so ranks are compared within folds that have both."""
        found = [measure(fold._buckets(name)) for fold in self.folds]
        known = [figure for figure in found if not math.isnan(figure)]
        return sum(known) / len(known) if known else measure(self._buckets(name))

    @property
    def auc(self) -> float:
        """The mean over the folds."""
        return self._mean(area_under_roc, "auc")

    @property
    def ks(self) -> float:
        """The mean over the folds."""
        return self._mean(widest_gap, "ks")


def pooled(scores: Sequence[Score]) -> CrossValidation:
    confusion = np.sum([s.confusion for s in scores], axis=0).tolist()
    buckets = [bucket for s in scores for bucket in s._sums.buckets]
    if not all(s._sums.buckets for s in scores):
        buckets = []
    targets = [s._sums.target for s in scores if s._sums.target]
    return CrossValidation(
        sum(s.weight for s in scores),
        sum(s.cost for s in scores),
        sum(s.n_leaves for s in scores) / len(scores),
        scores[0].classes,
        tuple(map(tuple, confusion)),
        Results(scores),
        event=scores[0].event,
        sums=Sums(
            buckets_of(*zip(*buckets, strict=True)) if buckets else (),
            sum(s._sums.surprise for s in scores),
            sum(s._sums.absolute for s in scores),
            cast(Moments, merge(targets)) if targets else None,
        ),
    )


def learned(learn: Callable[[Dataset], M], data: Dataset, *kinds: type) -> M:
    model = learn(data) if callable(learn) else learn
    if not callable(learn) or not isinstance(model, kinds):
        raise OptionError(
            f"learn must be a function from a dataset to a tree; got {checks.short(model)}."
        )
    return model


def cross_validate(
    learn: Callable[[Dataset], Tree | RuleList],
    data: Dataset,
    folds: Folds = 10,
    seed: int = 0,
    *,
    missing: MissingRoute = "route",
    progress: Progress = None,
) -> CrossValidation:
    """Score each fold with a model learned from the others.

    `folds` is their number, for stratified ones, or each row's fold, or the pairs of positions that
    scikit-learn's `KFold.split` gives. Mistakes are priced by the cost matrix of the models.

    >>> import purtree as pt
    >>> round(pt.evaluation.cross_validate(pt.id3, pt.examples.weather(), folds=14).accuracy, 3)
    0.786
    """
    pairs = deal_folds(data, folds, seed).pairs(progress)
    return pooled(
        [
            score(learned(learn, train, Tree, RuleList), test, missing=missing)
            for train, test in pairs
        ]
    )
