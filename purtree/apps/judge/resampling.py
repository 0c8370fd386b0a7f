"""Cross-validation."""

from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar, cast

import numpy as np

from purtree.apps.judge.dealing import Folds, Progress, deal_folds
from purtree.apps.judge.ranking import buckets_of
from purtree.apps.judge.scores import CrossValidation, Score, Sums
from purtree.apps.judge.scoring import score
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


def _total(parts: Sequence[float | None]) -> float | None:
    return None if None in parts else sum(part or 0.0 for part in parts)


def pooled(scores: Sequence[Score]) -> CrossValidation:
    if any(score.actions for score in scores):
        raise OptionError("A policy gives no labels to cross-validate. Validate its tree instead.")
    confusion = np.sum([s.confusion for s in scores], axis=0).tolist()
    buckets = [bucket for s in scores for bucket in s.sums.buckets]
    if not all(s.sums.buckets for s in scores):
        buckets = []
    targets = [s.sums.target for s in scores if s.sums.target]
    return CrossValidation(
        sum(s.weight for s in scores),
        sum(s.cost for s in scores),
        sum(s.n_leaves for s in scores) / len(scores),
        scores[0].classes,
        tuple(map(tuple, confusion)),
        Results(scores, Score),
        event=scores[0].event,
        sums=Sums(
            buckets_of(*zip(*buckets, strict=True)) if buckets else (),
            _total([s.sums.surprise for s in scores]),
            _total([s.sums.absolute for s in scores]),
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
