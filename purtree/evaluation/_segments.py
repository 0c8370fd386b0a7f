"""Each rule as a segment: how many rows it has, and how often the event happens there."""

import math
from itertools import accumulate

import numpy as np
from attrs import field, frozen

from purtree._checks import checked_confidence
from purtree._display import Results
from purtree.data.conform import conform
from purtree.data.schema import event_code
from purtree.data.values import Floats
from purtree.errors import OptionError
from purtree.evaluation._scores import event_schema
from purtree.models import for_event, to_rules
from purtree.rules.extract import leaf_regions
from purtree.rules.match import fired
from purtree.rules.records import Rule, RuleList
from purtree.tree.costs import observed, require_observed
from purtree.tree.losses import count_nodes
from purtree.tree.record import Tree, without_class_weights
from purtree.tree.stats import as_matrix, counts_of, tally


@frozen
class Segment:
    """The rows that a rule answers for, and the rate of the event among them.

    `rate` is as observed, from `low` to `high` by Wilson's interval, and `predicted` is the
    model's. `lift` is the rate over that of all rows. `captured` is the share of all events that
    are in this segment or one before it. What needs rows is NaN where there are none.
    """

    rule: Rule
    rows: float
    share: float
    events: float
    rate: float
    low: float
    high: float
    lift: float
    captured: float
    predicted: float
    _rules: RuleList = field(repr=False)
    _confidence: float = field(repr=False)


def wilson(events: float, rows: float, confidence: float) -> tuple[float, float]:
    """The score interval for a rate (Wilson, 1927)."""
    from statistics import NormalDist

    if not rows:
        return 0.0, 1.0
    z = NormalDist().inv_cdf(0.5 + confidence / 2)
    middle = (events + z * z / 2) / (rows + z * z)
    half = z * math.sqrt(max(events * (rows - events), 0) / rows + z * z / 4) / (rows + z * z)
    return middle - half if events else 0.0, middle + half if events < rows else 1.0


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def counted_rules(model: Tree | RuleList, user: str) -> RuleList:
    """The rules of a model whose figures are true counts."""
    if not isinstance(model, Tree | RuleList):
        raise OptionError(f"{user} takes a tree or a rule list, not {type(model).__name__}.")
    rules = to_rules(model)
    rules._by_priority(user)
    require_observed(rules.class_weight, user)
    return rules


def training_counts(rules: RuleList) -> Floats | None:
    """The rows of each class that each rule was made with, if all the rules have counts."""
    if not all(isinstance(rule.stats, tuple) for rule in rules):
        return None
    counts = observed([counts_of(rule.stats or ()) for rule in rules], rules.class_weight)
    return np.asarray(counts * [[rule.support > 0] for rule in rules])


def class_counts(model: Tree | RuleList, rules: RuleList, rows: object) -> Floats:
    """For each rule, the weight of each class among the labelled rows that it gets."""
    if isinstance(model, Tree):
        return count_nodes(model, rows, "The table")[1][[leaf for leaf, _ in leaf_regions(model)]]
    data = conform(rows, rules._labelled, rules._tested, "The table")
    found = fired(rules, len(data), dict(zip(data.features, data.values, strict=True)))
    return as_matrix(tally(data.schema.target, data.y, data.weights, found, len(rules)))


def _predicted(model: Tree | RuleList, rules: RuleList, code: int) -> list[float]:
    """Each rule's rate according to the model, without any class weights."""
    rules = to_rules(without_class_weights(model)) if isinstance(model, Tree) else rules
    own = [rule.shares or rule.stats for rule in rules]
    counts = (observed(c, rules.class_weight) if isinstance(c, tuple) else None for c in own)
    return [math.nan if c is None else ratio(c.item(code), float(c.sum())) for c in counts]


def segments(
    model: Tree | RuleList, rows: object = None, *, event: object = None, confidence: float = 0.95
) -> Results[Segment]:
    """A segment for each rule, in order of the model's rate, the highest first.

    The figures are those of training, or of some labelled `rows`. `event` is by default the
    model's. Rules that were never counted are put in order of the rate in these rows.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(76, 4), (14, 6)], classes=["good", "bad"])
    >>> found = pt.evaluation.segments(tree, event="bad")
    >>> [(s.rule.number, s.rate, round(s.lift, 2)) for s in found]
    [(2, 0.3, 3.0), (1, 0.05, 0.5)]
    """
    rules = counted_rules(model, "segments")
    confidence = checked_confidence(confidence)
    schema = event_schema(rules._labelled, event, rows)
    code = event_code(schema, "segments")
    counts = training_counts(rules) if rows is None else class_counts(model, rules, rows)
    if counts is None:
        raise OptionError("These rules have no counts of their own, so segments needs rows.")
    sizes, events, predicted = (
        counts.sum(axis=1).tolist(),
        counts[:, code].tolist(),
        _predicted(model, rules, code),
    )
    rates, total, all_events = list(map(ratio, events, sizes)), sum(sizes), sum(events)
    ranks = np.array(rates if np.isnan(predicted).all() else predicted)
    order = np.argsort(-ranks, kind="stable").tolist()
    named = for_event(rules, schema.classes[code])
    return Results(
        Segment(
            rules[i],
            sizes[i],
            ratio(sizes[i], total),
            events[i],
            rates[i],
            *wilson(events[i], sizes[i], confidence),
            ratio(rates[i], ratio(all_events, total)),
            min(ratio(so_far, all_events), 1),
            predicted[i],
            named,
            confidence,
        )
        for i, so_far in zip(order, accumulate(events[i] for i in order), strict=True)
    )
