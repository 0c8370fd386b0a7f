"""How well a model, and each of its rules, answers labelled rows."""

import math
from collections.abc import Sequence
from itertools import starmap
from operator import attrgetter
from typing import NamedTuple, cast

import numpy as np
from attrs import frozen
from toolz import dissoc

from purtree.apps.judge.counting import event_schema, open_ledger, whole_rules
from purtree.apps.judge.ranking import against_the_rest, buckets_of, surprises
from purtree.apps.judge.scores import Score, Sums
from purtree.apps.sources import in_engine, labelled, opened
from purtree.base import checks
from purtree.base.choices import MissingRoute
from purtree.base.display import Results, Row, Say, shown_fields
from purtree.base.errors import OptionError
from purtree.base.phrases import amount, percent, rounded, shown
from purtree.base.tables import Column, Table, optional
from purtree.base.values import Floats, Ints, Value
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Schema, event_code
from purtree.core.rules.ledger import Ledger, placed_ledger
from purtree.core.rules.match import covered
from purtree.core.rules.model import Model, class_shares, has_shares, to_rules
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.blending import blended_labels, blended_shares
from purtree.core.tree.costs import cost_matrix, losses
from purtree.core.tree.counting import in_memory, leaves_of
from purtree.core.tree.phrases import mean_writer
from purtree.core.tree.record import Tree
from purtree.core.tree.stats import Moments, as_matrix, merge, tally
from purtree.core.tree.traversal import walk
from purtree.formats.tables.conform import conform


class Answered(NamedTuple):
    """Groups of labelled rows: each one's statistics, and the label and rates that it got."""

    classes: Sequence[Value]
    stats: Floats
    labels: Floats
    shares: Floats | None
    absolute: float | None = None


def _rate_sums(groups: Answered, schema: Schema) -> Sums:
    if groups.shares is None:
        return Sums()
    counts, shares = groups.stats, groups.shares
    shares = np.pad(shares, ((0, 0), (0, counts.shape[1] - shares.shape[1])))
    used = np.flatnonzero(shares.any(axis=0) | counts.any(axis=0)).tolist()
    sides = [0, 1] if len(schema.classes) == 2 else used  # A declared class may have no rows.
    if schema.event is None and len(sides) != 2:
        return Sums(surprise=float(surprises(counts, shares).sum()))
    code = sides[1] if schema.event is None else event_code(schema, "score")
    counts, shares = against_the_rest(counts, code), against_the_rest(shares, code)
    return Sums(buckets_of(shares[:, 0], *counts.T), float(surprises(counts, shares).sum()))


def _size(model: Model) -> int:
    """Of a tree or its rules, the leaves that have rows."""
    if isinstance(model, Tree):
        return int(np.count_nonzero(model.layout.rows[model.layout.is_leaf]))
    return sum(rule.support > 0 for rule in model) if model.origin == "tree" else len(model)


def _score(groups: Answered, model: Model, schema: Schema) -> Score:
    classes, stats, labels = groups[:3]
    actions = model.answer.categories if model.actions and classes else ()
    cost = 0.0
    if not actions:
        cost = float(losses(stats, labels, cost_matrix(schema.target, model.costs)).sum())
    size = _size(model)
    if not classes:
        target = cast(Moments, merge(list(map(Moments, *stats.T.tolist()))))
        return Score(target.weight, cost, size, sums=Sums(absolute=groups.absolute, target=target))
    confusion = np.zeros((len(classes), len(actions or classes)))
    np.add.at(confusion.T, labels.astype(np.intp), stats)
    table, sums = tuple(map(tuple, confusion.tolist())), _rate_sums(groups, schema)
    return Score(
        float(stats.sum()),
        cost,
        size,
        tuple(classes),
        table,
        event=schema.event,
        sums=sums,
        actions=actions,
    )


def can_be_scored(rules: RuleList) -> bool:
    """Actions are not right or wrong, but the rates or means that they were chosen by are."""
    if rules.concludes != "action":
        return True
    return has_shares(rules) or all(isinstance(rule.stats, Moments) for rule in rules)


def _labels(rules: RuleList) -> Floats:
    """What each rule concludes, encoded. In a regression, an action stands for the rule's mean."""
    if not can_be_scored(rules):
        raise OptionError(
            "These rules conclude actions, which are not right or wrong. See segments."
        )
    if rules.concludes == "action" and not rules.schema.classes:
        return np.array([cast(Moments, rule.stats).mean for rule in rules])
    return np.array([rules.answer.encode(rule.conclusion) for rule in rules], dtype=np.float64)


def _absolute_error(data: Dataset, answers: Floats) -> float | None:
    return None if data.classes else float(data.weights @ abs(data.y - answers))


def _by_rule(ledger: Ledger, labels: Floats) -> Answered:
    rules, filled = ledger.rules, ledger.rows > 0
    kept = filled if filled.any() else ~filled
    shares = class_shares(rules, "score")[kept] if has_shares(rules) else None
    absolute = None
    if (placement := ledger.placement) is not None:
        absolute = _absolute_error(placement.data, labels[placement.found])
    return Answered(ledger.classes, ledger.stats[kept], labels[kept], shares, absolute)


def _by_leaf(tree: Tree, rows: object) -> Answered:
    """As by rule, and in the same order, but without the cost of working out the conditions."""
    data = conform(rows, tree.schema, tree.tested, "The test set", reader=tree)
    layout, reached = tree.layout, leaves_of(tree, data)
    stats = as_matrix(tally(data.schema.target, data.y, data.weights, reached, len(layout.nodes)))
    leaves = np.fromiter(walk(0, layout.children.__getitem__), np.intp)
    leaves = leaves[np.bincount(reached, data.weights, len(leaves))[leaves] > 0]
    shares = layout.shares[leaves] if tree.classes else None
    absolute = _absolute_error(data, layout.labels[reached])
    return Answered(data.classes, stats[leaves], layout.labels[leaves], shares, absolute)


def _blended(tree: Tree, rows: object) -> Answered:
    """Each row is a group of its own."""
    data = conform(rows, tree.schema, tree.tested, "The test set", reader=tree)
    answers = blended_labels(tree, len(data), data.columns).tolist()
    labels = np.array(list(map(tree.schema.target.encode, answers)), dtype=np.float64)
    shares = blended_shares(tree, len(data), data.columns) if tree.classes else None
    stats = tally(data.schema.target, data.y, data.weights, np.arange(len(data)), len(data))
    return Answered(data.classes, as_matrix(stats), labels, shares, _absolute_error(data, labels))


def score(
    model: Model,
    rows: object = None,
    *,
    missing: MissingRoute = "route",
    event: object = None,
) -> Score:
    """The results of a tree or a rule list on labelled rows, or on its training counts.

    `event` is by default the model's, or else that of the rows. A policy gets the scores of its
    rates, and the rows of each class under each action.

    >>> import purtree as pt
    >>> result = pt.evaluation.score(pt.cart(pt.examples.cheat_train()), pt.examples.cheat_test())
    >>> result.errors, result.confusion
    (1.0, ((4.0, 1.0), (0.0, 1.0)))
    """
    blends = checks.one_of("missing", missing, ("route", "blend")) == "blend"
    is_at_hand = rows is not None and (blends or in_engine(rows) is None)
    if isinstance(model, Tree) and is_at_hand and not model.actions:
        groups = _blended(model, rows) if blends else _by_leaf(model, rows)
        return _score(groups, model, event_schema(model.schema, event, rows))
    rules = whole_rules(model, "score")
    if blends:
        raise OptionError("In score, blending needs a tree and rows, and is not for a policy.")
    labels = _labels(rules)
    groups = _by_rule(open_ledger(model, rows, "score", what="The test set"), labels)
    return _score(groups, rules, event_schema(rules.schema, event, rows))


@frozen
class RuleScore(Row):
    """The rows that a rule answers for: their positions, their weight, and how it does on them.

    `confidence` is the share that it gets right, and `rmse` its error in regression. Both are
    None where it has no rows. A policy's action is not right or wrong, so it has no `confidence`.
    """

    rule: Rule
    rows: tuple[int, ...]
    support: float
    confidence: float | None
    rmse: float | None

    @classmethod
    def tabulate(cls, rows: Sequence["RuleScore"], say: Say) -> Table:
        regression = any(score.rmse is not None for score in rows)
        answer = mean_writer(score.rule.stats for score in rows) if regression else shown
        columns = [
            Column("rule", "#", str, get=attrgetter("rule.number")),
            Column("support", say["support"], amount),
            Column("confidence", say["confidence"], optional(percent)).shown_if(not regression),
            Column("rmse", say["rmse"], optional(rounded)).shown_if(regression),
            Column("conclusion", say["conclusion"], answer, "<", attrgetter("rule.conclusion")),
        ]
        return Table(rows, columns)

    def as_json(self) -> object:
        return dissoc(shown_fields(self), "rows") | {"rule": self.rule.number}


def _rows_of_rules(rules: RuleList, data: Dataset) -> list[Ints]:
    if rules.match == "view":
        return list(covered(rules, rules.tested, np.arange(len(data)), data.columns))
    found = rules.rules_of(len(data), data.columns)
    ends = np.bincount(found, minlength=len(rules)).cumsum()[:-1]
    return np.split(found.argsort(kind="stable"), ends)


def score_rules(rules: Model, rows: object) -> Results[RuleScore]:
    """Each rule's results on the labelled rows that it really gets.

    In an ordered list those are the rows that no earlier rule took; in a view, all that meet it.
    Positions count the rows that have a target.

    This gives each rule's accuracy or error, and its rows' positions. For the rate of an event,
    with its interval and lift, prefer `segments`.

    >>> import purtree as pt
    >>> data = pt.examples.weather()
    >>> scores = pt.evaluation.score_rules(pt.id3(data, max_depth=1), data)
    >>> [(each.support, each.confidence) for each in scores]
    [(5.0, 0.6), (4.0, 1.0), (5.0, 0.6)]
    """
    listed = to_rules(rules)
    labels = _labels(listed)
    read = labelled(rows, listed.schema, listed.tested, "The data", rules)
    data = in_memory(opened(read), listed.schema, listed.tested, "The data")
    if not listed:
        return Results((), RuleScore)
    groups = _rows_of_rules(listed, data)
    found = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    ledger = placed_ledger(listed, data.take(np.concatenate(groups)), found)

    def rule_score(position: int, rule: Rule) -> RuleScore:
        support = ledger.rows.item(position)
        confidence = rmse = None
        if support and listed.concludes == "class":
            confidence = ledger.stats.item(position, int(labels[position])) / support
        elif support and not data.classes:
            _, mean, variance = ledger.stats[position].tolist()
            rmse = math.sqrt(variance + (mean - labels[position]) ** 2)
        return RuleScore(rule, tuple(groups[position].tolist()), support, confidence, rmse)

    return Results(starmap(rule_score, enumerate(listed)), RuleScore)
