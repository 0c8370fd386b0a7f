"""The ways in which a model's results on test rows are too poor to pass without a word."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from purtree.apps.judge.ranking import Bucket, area_under_roc, buckets_of, squared_error
from purtree.apps.judge.scores import Score
from purtree.apps.judge.segments import Segment
from purtree.core.rules.records import RuleList
from purtree.core.tree.costs import cost_matrix

_NEAR_CHANCE = 0.55  # Of AUC.
_DEVIATE = 1.645  # One-sided, at 95%.
# Skill is 0 for one leaf and 1 for no mistake: 2·AUC − 1, R², or the share of the cost saved.
_NO_SKILL = 0.01
_FAR = 0.2  # A fall in skill is far if it is this large,
_FAR_SHARE = 1 / 3  # and this share of the skill in training.


class Shortfall(NamedTuple):
    """A `measure` on the test rows, and what it is held `against`."""

    measure: Literal["auc", "brier", "accuracy", "cost", "r2"]
    kind: Literal["chance", "unsure", "one leaf", "fallen", "unknown"]
    value: float = math.nan
    against: float = math.nan


def _has_fallen(then: float, now: float) -> bool:
    return then - now > max(_FAR, _FAR_SHARE * then)


def _buckets(found: Sequence[Segment]) -> tuple[Bucket, ...]:
    return buckets_of(
        *zip(*((s.predicted, s.events, s.rows - s.events) for s in found), strict=True)
    )


def _auc(found: Sequence[Segment], score: Score | None) -> float:
    """The score's, where there is one, since that is the one that is printed."""
    return score.auc if score and score.sums.buckets else area_under_roc(_buckets(found))


def of_ranking(
    trained: Sequence[Segment],
    tested: Sequence[Segment],
    scores: Sequence[Score | None],
    unit: float,
) -> Iterator[Shortfall]:
    """`scores` are of training and of the test, in which `unit` is one independent row's weight."""
    then, now = map(_auc, (trained, tested), scores)
    if math.isnan(now):
        yield Shortfall("auc", "unknown")
        return
    events = sum(s.events for s in tested) / unit
    others = sum(s.rows for s in tested) / unit - events
    luck = math.sqrt((events + others + 1) / (12 * events * others))  # Mann and Whitney's.
    if now < _NEAR_CHANCE:
        yield Shortfall("auc", "chance", now)
    elif now < 0.5 + _DEVIATE * luck:
        yield Shortfall("auc", "unsure", now)
    if _has_fallen(2 * then - 1, 2 * now - 1):
        yield Shortfall("auc", "fallen", now, then)


def of_rates(trained: Sequence[Segment], tested: Sequence[Segment]) -> Iterator[Shortfall]:
    buckets, rows = _buckets(tested), sum(s.rows for s in tested)
    overall = sum(s.events for s in trained) / sum(s.rows for s in trained)
    own = squared_error(buckets) / rows
    one_leaf = squared_error([bucket._replace(rate=overall) for bucket in buckets]) / rows
    if own >= one_leaf * (1 - 1e-9):
        yield Shortfall("brier", "one leaf", own, one_leaf)


def _costs(score: Score, rules: RuleList) -> tuple[float, float]:
    """The mean cost of the answers and of the best single one, with any class weights."""
    known = len(rules.schema.classes)
    prices = np.ones((len(score.classes), known))
    prices[:known] = cost_matrix(rules.schema.target, rules.costs)
    prices[:known] *= np.array(rules.class_weight or [1])[:, None]
    shares = np.array(score.confusion)[:, :known] / score.weight
    return float((shares * prices).sum()), float((shares.sum(axis=1) @ prices).min())


def of_labels(trained: Score | None, tested: Score, rules: RuleList) -> Iterator[Shortfall]:
    is_priced = bool(rules.costs or rules.class_weight)

    def shortfall(kind: Literal["one leaf", "fallen"], own: float, other: float) -> Shortfall:
        if is_priced:
            return Shortfall("cost", kind, own, other)
        return Shortfall("accuracy", kind, 1 - own, 1 - other)

    now, one_leaf = _costs(tested, rules)
    if now >= one_leaf * (1 - _NO_SKILL):
        yield shortfall("one leaf", now, one_leaf)
    if trained and one_leaf:
        then, its_leaf = _costs(trained, rules)
        if its_leaf and now > then and _has_fallen(1 - then / its_leaf, 1 - now / one_leaf):
            yield shortfall("fallen", now, then)


def of_numbers(trained: Score | None, tested: Score) -> Iterator[Shortfall]:
    if math.isnan(tested.r2):
        yield Shortfall("r2", "unknown")
    if tested.r2 < _NO_SKILL:
        yield Shortfall("r2", "one leaf", tested.r2)
    if trained and _has_fallen(trained.r2, tested.r2):
        yield Shortfall("r2", "fallen", tested.r2, trained.r2)
