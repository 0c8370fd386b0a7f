"""The scores of a model on labelled rows, and their tables."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple, TypeVar

import numpy as np
from attrs import evolve, field, frozen

from purtree.apps.judge.ranking import (
    Bucket,
    area_under_roc,
    squared_error,
    widest_gap,
)
from purtree.base import checks
from purtree.base.blocks import Grid
from purtree.base.choices import TextStyle
from purtree.base.display import Named, Results, Row, Say, Tabled
from purtree.base.errors import OptionError
from purtree.base.frozen import FrozenDict
from purtree.base.phrases import amount, percent, rounded, shown
from purtree.base.tables import Column, Table, optional
from purtree.base.values import Floats, Value
from purtree.core.tree.stats import Moments


class Sums(NamedTuple):
    """What the further scores are made from: the log loss and absolute error in all, and more."""

    buckets: tuple[Bucket, ...] = ()
    surprise: float | None = None
    absolute: float | None = None
    target: Moments | None = None


@frozen
class Score(Tabled, Row):
    """A model's results on rows of this total weight.

    `confusion[actual][predicted]` follows the order of `classes`; regression has neither. `cost`
    is the summed cost of mistakes under the model's cost matrix, or the summed squared error.
    `n_leaves` is the model's size: for a rule list, its rules.

    `auc`, `ks`, `brier` and `log_loss` judge the rate of the `event`. Two classes need none to be
    named. A policy has `actions`, which are then the columns of `confusion`. They are not right or
    wrong, so it has no accuracy and no cost. A figure that the rows cannot give, such as the
    AUC of one class, is NaN.
    """

    weight: float
    cost: float
    n_leaves: float
    classes: tuple[Value, ...] = ()
    confusion: tuple[tuple[float, ...], ...] = ()
    event: Value | None = field(default=None, kw_only=True, repr=False)
    sums: Sums = field(factory=Sums, kw_only=True, repr=False)
    actions: tuple[Value, ...] = field(default=(), kw_only=True, repr=False)

    def _require_classes(self, name: str) -> None:
        if not self.classes:
            raise OptionError(f"A regression has no {name}; see rmse.")

    def _require_labels(self, name: str) -> None:
        if self.actions:
            raise OptionError(f"A policy gives actions, and so has no {name}; see totals.")

    def _matrix(self, name: str) -> Floats:
        self._require_classes(name)
        self._require_labels(name)
        return np.array(self.confusion)

    @property
    def errors(self) -> float:
        """The weight of the rows that got a wrong class."""
        matrix = self._matrix("errors")
        return float(matrix[~np.eye(len(matrix), dtype=bool)].sum())

    @property
    def error(self) -> float:
        """The share of rows that got a wrong class, or for regression the mean squared error."""
        return (self.errors if self.classes else self.cost) / self.weight

    @property
    def accuracy(self) -> float:
        return float(self._matrix("accuracy").trace()) / self.weight

    @property
    def mean_cost(self) -> float:
        self._require_labels("mean_cost")
        return self.cost / self.weight

    @property
    def rmse(self) -> float:
        if self.classes:
            raise OptionError("A classification has no rmse; see accuracy.")
        return math.sqrt(self.cost / self.weight)

    @property
    def precision(self) -> Mapping[Value, float]:
        """For each class, the share of its predictions that were right: NaN if there were none."""
        return self._right(self._matrix("precision").sum(axis=0))

    @property
    def recall(self) -> Mapping[Value, float]:
        """For each class, the share of its rows that were found: NaN if there were none."""
        return self._right(self._matrix("recall").sum(axis=1))

    def _buckets(self, name: str) -> tuple[Bucket, ...]:
        self._require_classes(name)
        if not self.sums.buckets:
            raise OptionError(f"{name} needs a model with rates, and of several classes an event.")
        return self.sums.buckets

    @property
    def auc(self) -> float:
        """The chance that an event has a higher rate than another row, a tie counting half."""
        return area_under_roc(self._buckets("auc"))

    @property
    def ks(self) -> float:
        """The widest gap between the distributions of the rate among events and among others."""
        return widest_gap(self._buckets("ks"))

    @property
    def brier(self) -> float:
        return squared_error(self._buckets("brier")) / self.weight

    @property
    def log_loss(self) -> float:
        """In nats: of the event against the rest, or without one of all the classes."""
        self._require_classes("log_loss")
        return self._for_each_row(self.sums.surprise)

    @property
    def r2(self) -> float:
        if self.sums.target is None:
            raise OptionError("A classification has no r2; see accuracy.")
        variance = self.sums.target.variance
        return 1 - self.error / variance if variance else math.nan

    @property
    def mae(self) -> float:
        """The mean absolute error, which needs rows in memory."""
        if self.classes:
            raise OptionError("A classification has no mae; see accuracy.")
        return self._for_each_row(self.sums.absolute)

    def _right(self, totals: Floats) -> Mapping[Value, float]:
        right = np.diagonal(self.confusion) / np.where(totals > 0, totals, np.nan)
        return FrozenDict(zip(self.classes, right.tolist(), strict=True))

    def _for_each_row(self, total: float | None) -> float:
        return math.nan if total is None else total / self.weight

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        return with_confusion({say["given"]: self}, say)

    @classmethod
    def tabulate(cls, rows: Sequence["Score"], say: Say) -> Table:
        return score_table({str(n): score for n, score in enumerate(rows, 1)}, "#", say)

    @classmethod
    def by_name(cls, rows: Mapping[str, "Score"]) -> Tabled:
        return Scores(rows)

    def as_json(self) -> dict[str, object]:
        of_classes = ("accuracy", "errors", "classes", "confusion", "precision", "recall")
        names = ("weight", "n_leaves", "mean_cost", *(of_classes if self.classes else ["rmse"]))
        if self.actions:
            names = ("weight", "n_leaves", "classes", "actions", "confusion")
        return {name: getattr(self, name) for name in names} | further_figures(self)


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

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        return with_confusion({say["validated"]: self}, say)

    def as_json(self) -> dict[str, object]:
        return super().as_json() | {"standard_error": self.standard_error}


S = TypeVar("S", bound=Score)


class Scores(Named[S]):
    """Scores by the name of what was scored, such as a pruner."""

    __slots__ = ()

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        return pruner_table(self, say, every_score=True)


def further_figures(score: Score) -> dict[str, float]:
    """The scores beyond the errors that this one has."""
    names = ("auc", "ks", "brier", "log_loss") if score.sums.buckets else ("log_loss",)
    return {name: getattr(score, name) for name in (names if score.classes else ("r2", "mae"))}


def _figure(name: str, heading: str, write: Callable[[float], str] | None) -> Column:
    return Column(name, heading, write, get=lambda pair: getattr(pair[1], name))


def _rate_table(scores: Mapping[str, Score], heading: str, say: Mapping[str, str]) -> Table:
    """Without the figures that judge labels, which a policy does not give."""
    every = list(map(further_figures, scores.values()))
    names = [name for name in every[0] if all(name in own for own in every)]
    columns = [
        Column("name", heading, str, "<", itemgetter(0)),
        _figure("weight", say["weight"], amount),
        *(_figure(name, say[name], optional("{:.4f}".format)) for name in names),
        _figure("n_leaves", say["leaves"], partial(amount, digits=1)),
    ]
    return Table(list(scores.items()), columns, after=[say["scores of rates"]])


def score_table(
    scores: Mapping[str, Score], heading: str, say: Mapping[str, str], every_score: bool = False
) -> Table:
    """A row for each score. Cost is shown where a cost matrix makes it differ from the errors.

    The further scores are shown where there is an event, or where `every_score` is asked for.
    """
    every = list(scores.values())
    if not every:
        return Table((), ())
    if any(score.actions for score in every):
        return _rate_table(scores, heading, say)
    first = every[0]
    priced = any(s.classes and not math.isclose(s.cost, s.errors, abs_tol=1e-9) for s in every)
    precise = partial(amount, digits=4)
    columns = [Column("name", heading, str, "<", itemgetter(0))]
    columns.append(_figure("weight", say["weight"], amount))
    if first.classes:
        columns.append(_figure("errors", say["errors"], amount))
        columns.append(_figure("accuracy", say["accuracy"], percent))
    else:
        columns.append(_figure("rmse", say["rmse"], rounded))
    columns.append(_figure("cost", say["field cost"], None))
    columns.append(_figure("mean_cost", say["cost"], precise).shown_if(priced))
    if all(isinstance(score, CrossValidation) for score in every):
        spread = precise if priced else "{:.1%}".format
        column = _figure("standard_error", say["standard error"], spread)
        columns.append(column.shown_if(first.classes))
    for name in further_figures(first):
        if all(name in further_figures(score) for score in every):
            write = rounded if name == "mae" else optional("{:.4f}".format)
            is_wanted = every_score or first.event is not None or not first.classes
            columns.append(_figure(name, say[name], write).shown_if(is_wanted))
    columns.append(_figure("n_leaves", say["leaves"], partial(amount, digits=1)))
    return Table(list(scores.items()), columns)


def with_confusion(
    scores: Mapping[str, Score], say: Mapping[str, str], every_score: bool = False
) -> Table:
    """All the scores, and the confusion matrix of the last."""
    table = score_table(scores, say["on"], say, every_score)
    name, last = table.records[-1]
    if not last.classes:
        return table
    if last.actions:
        header = [say["by action"].format(rows=name), *map(shown, last.actions)]
        lines = zip(last.classes, last.confusion, strict=True)
        rows = [[shown(label), *map(amount, counts)] for label, counts in lines]
        return evolve(
            table, after=[*table.after, Grid(header, rows, "<" + ">" * len(last.actions))]
        )
    header = [say["confusion"].format(rows=name), *map(shown, last.classes), say["recall"]]
    rows = [
        [shown(label), *map(amount, counts), percent(recall)]
        for (label, recall), counts in zip(last.recall.items(), last.confusion, strict=True)
    ]
    rows.append([say["precision"], *map(percent, last.precision.values()), ""])
    return evolve(table, after=[Grid(header, rows, "<" + ">" * (len(header) - 1))])


def pruner_table(
    scores: Mapping[str, Score], say: Mapping[str, str], every_score: bool = False
) -> Table:
    named = {say["none"] if name == "none" else name: score for name, score in scores.items()}
    table = score_table(named, say["pruner"], say, every_score)
    base = scores.get("none")
    is_usual = list(scores)[1:] in (["rep", "pep", "mep", "ebp", "ccp"], ["rep", "ccp"])
    folds = {tuple(fold.weight for fold in getattr(own, "folds", ())) for own in scores.values()}
    if not isinstance(base, CrossValidation) or len(folds) > 1:
        return table

    def versus(pair: tuple[str, CrossValidation]) -> str:
        gap = pair[1].versus(base)
        if pair[0] == say["none"]:
            return ""
        if base.classes:
            return f"{gap.mean:+.4f} ± {gap.standard_error:.4f}"
        mean, error = (rounded(own, gap.standard_error) for own in gap)
        return f"{'+' if gap.mean > 0 else ''}{mean} ± {error}"

    paired = [
        Column(None, say["versus"], str, get=versus).shown_if(every_score or not is_usual),
        Column("difference", say["versus"], get=lambda pair: pair[1].versus(base).mean),
        Column("difference_error", say["versus error"], get=lambda pair: pair[1].versus(base)[1]),
    ]
    return evolve(table, columns=[*table.columns, *paired])
