"""Scores and comparisons as blocks of a document."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import attrgetter, itemgetter

from attrs import evolve

from purtree.apps.judge.resampling import CrossValidation
from purtree.apps.judge.rule_scores import RuleScore
from purtree.apps.judge.scores import Score
from purtree.base.blocks import Grid
from purtree.base.phrases import amount, percent, shown
from purtree.base.tables import Column, Table, optional


def further_figures(score: Score) -> dict[str, float]:
    """The scores beyond the errors that this one has."""
    names = ("auc", "ks", "brier", "log_loss") if score._sums.buckets else ("log_loss",)
    return {name: getattr(score, name) for name in (names if score.classes else ("r2", "mae"))}


def _figure(name: str, heading: str, write: Callable[[float], str] | None) -> Column:
    return Column(name, heading, write, get=lambda pair: getattr(pair[1], name))


def score_table(
    scores: Mapping[str, Score], heading: str, say: Mapping[str, str], every_score: bool = False
) -> Table:
    """A row for each score. Cost is shown where a cost matrix makes it differ from the errors.

    The further scores are shown where there is an event, or where `every_score` is asked for.
    """
    every = list(scores.values())
    first = every[0]
    priced = any(s.classes and not math.isclose(s.cost, s.errors, abs_tol=1e-9) for s in every)
    precise = partial(amount, digits=4)
    columns = [Column("name", heading, str, "<", itemgetter(0))]
    columns.append(_figure("weight", say["weight"], amount))
    if first.classes:
        columns.append(_figure("errors", say["errors"], amount))
        columns.append(_figure("accuracy", say["accuracy"], percent))
    else:
        columns.append(_figure("rmse", say["rmse"], precise))
    columns.append(_figure("cost", say["field cost"], None))
    columns.append(_figure("mean_cost", say["cost"], precise).shown_if(priced))
    if all(isinstance(score, CrossValidation) for score in every):
        spread = precise if priced else "{:.1%}".format
        column = _figure("standard_error", say["standard error"], spread)
        columns.append(column.shown_if(first.classes))
    for name in further_figures(first):
        if all(name in further_figures(score) for score in every):
            column = _figure(name, say[name], optional("{:.4f}".format))
            columns.append(column.shown_if(every_score or first.event is not None))
    columns.append(_figure("n_leaves", say["leaves"], partial(amount, digits=1)))
    return Table(list(scores.items()), columns)


def rate_score_table(scores: Mapping[str, Score], say: Mapping[str, str]) -> Table:
    """Without the figures that judge answers, which a policy's actions are not."""
    table = score_table(scores, say["on"], say, every_score=True)
    kept = [c for c in table.columns if c.field not in ("errors", "accuracy", "cost", "mean_cost")]
    return evolve(table, columns=kept, after=[say["scores of rates"]])


def with_confusion(
    scores: Mapping[str, Score], say: Mapping[str, str], every_score: bool = False
) -> Table:
    """All the scores, and the confusion matrix of the last."""
    table = score_table(scores, say["on"], say, every_score)
    name, last = table.records[-1]
    if not last.classes:
        return table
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
        return "" if pair[0] == say["none"] else f"{gap.mean:+.4f} ± {gap.standard_error:.4f}"

    paired = [
        Column(None, say["versus"], str, get=versus).shown_if(every_score or not is_usual),
        Column("difference", say["versus"], get=lambda pair: pair[1].versus(base).mean),
        Column("difference_error", say["versus error"], get=lambda pair: pair[1].versus(base)[1]),
    ]
    return evolve(table, columns=[*table.columns, *paired])


def importance_table(shares: Mapping[str, float], say: Mapping[str, str]) -> Table:
    columns = [
        Column("feature", say["column"], shown, "<", itemgetter(0)),
        Column("importance", say["importance"], percent, get=itemgetter(1)),
    ]
    return Table(list(shares.items()), columns, most=sum(map(bool, shares.values())))


def rule_score_table(scores: Sequence[RuleScore], say: Mapping[str, str]) -> Table:
    regression = any(score.rmse is not None for score in scores)
    columns = [
        Column("rule", "#", str, get=attrgetter("rule.number")),
        Column("support", say["support"], amount),
        Column("confidence", say["confidence"], optional(percent)).shown_if(not regression),
        Column("rmse", say["rmse"], optional(partial(amount, digits=4))).shown_if(regression),
        Column("conclusion", say["conclusion"], shown, "<", attrgetter("rule.conclusion")),
    ]
    return Table(scores, columns)
