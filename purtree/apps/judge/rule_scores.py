"""How each rule does on the rows that it gets."""

import math
from collections.abc import Sequence
from functools import partial
from operator import attrgetter

import numpy as np
from attrs import frozen
from toolz import dissoc

from purtree.base import checks
from purtree.base.display import Results, Row, Say, shown_fields
from purtree.base.phrases import amount, percent, shown
from purtree.base.tables import Column, Table, optional
from purtree.base.values import Ints
from purtree.core.rules.checking import checked_rules
from purtree.core.rules.match import covered
from purtree.core.rules.records import Rule, RuleList
from purtree.formats.tables.conform import conform


@frozen
class RuleScore(Row):
    """The rows that a rule answers for: their positions, their weight, and how it does on them.

    `confidence` is the share that it gets right, and `rmse` its error in regression. Both are
    None where it has no rows.
    """

    rule: Rule
    rows: tuple[int, ...]
    support: float
    confidence: float | None
    rmse: float | None

    @classmethod
    def tabulate(cls, rows: Sequence["RuleScore"], say: Say) -> Table:
        regression = any(score.rmse is not None for score in rows)
        columns = [
            Column("rule", "#", str, get=attrgetter("rule.number")),
            Column("support", say["support"], amount),
            Column("confidence", say["confidence"], optional(percent)).shown_if(not regression),
            Column("rmse", say["rmse"], optional(partial(amount, digits=4))).shown_if(regression),
            Column("conclusion", say["conclusion"], shown, "<", attrgetter("rule.conclusion")),
        ]
        return Table(rows, columns)

    def as_json(self) -> object:
        return dissoc(shown_fields(self), "rows") | {"rule": self.rule.number}


def score_rules(rules: RuleList, rows: object) -> Results[RuleScore]:
    """Each rule's results on the labelled rows that it really gets.

    In an ordered list those are the rows that no earlier rule took; in a view, all that meet it.
    Positions count the rows that have a target.

    This gives each rule's accuracy or error, and its rows' positions. For the rate of an event,
    with its interval and lift, prefer `segments`.
    """
    rules = checked_rules(
        checks.instance("rules", rules, RuleList, "Make one with to_rules(tree).")
    )
    data = conform(rows, rules.schema, rules.tested, "The data")
    columns = data.columns
    groups: Sequence[Ints]
    if rules.match == "view":
        groups = list(covered(rules, rules.tested, np.arange(len(data)), columns))
    else:
        found = rules.rules_of(len(data), columns)
        ends = np.bincount(found, minlength=len(rules)).cumsum()[:-1]
        groups = np.split(found.argsort(kind="stable"), ends)
    scores = []
    for rule, group in zip(rules, groups, strict=True):
        weights, gaps = (
            data.weights[group],
            data.y[group] - rules.schema.target.encode(rule.conclusion),
        )
        support, confidence, rmse = float(weights.sum()), None, None
        if support and data.classes:
            confidence = float(weights[gaps == 0].sum()) / support
        elif support:
            rmse = math.sqrt(float(weights @ gaps**2) / support)
        scores.append(RuleScore(rule, tuple(group.tolist()), support, confidence, rmse))
    return Results(scores, RuleScore)
