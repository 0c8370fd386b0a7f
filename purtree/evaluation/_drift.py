"""How the rows that a model gets now differ from those that it was made with."""

import math

import numpy as np
from attrs import field, frozen

from purtree._checks import checked_confidence
from purtree._display import Results, Tabled
from purtree.data.conform import event_weights, perhaps_labelled
from purtree.data.schema import event_code
from purtree.data.values import Floats
from purtree.errors import DataError, OptionError
from purtree.evaluation._scores import event_schema
from purtree.evaluation._segments import counted_rules, ratio, training_counts, wilson
from purtree.rules.match import fired
from purtree.rules.records import Rule, RuleList
from purtree.tree.record import Tree

_EMPTY = 0.5  # The rows that an empty segment counts as in the index.


@frozen
class SegmentDrift:
    """A rule's share of the rows in training and now, and its term of the stability index.

    `low` and `high` bound the training rate, by Wilson's interval. The rates are NaN without an
    event, and `rate_now` also while no outcome is known.
    """

    rule: Rule
    rows: float
    share_then: float
    share_now: float
    psi: float
    rate_then: float
    low: float
    high: float
    rate_now: float
    _rules: RuleList = field(default=None, repr=False, eq=False, kw_only=True)
    _confidence: float = field(default=0.95, repr=False, eq=False, kw_only=True)

    @property
    def outside(self) -> bool:
        """Whether the rate has left its training interval."""
        return self.rate_now < self.low or self.rate_now > self.high


@frozen
class Drift(Tabled):
    """The population stability index over a model's rules, and each rule's part in it."""

    psi: float
    segments: Results[SegmentDrift]
    _rules: RuleList = field(repr=False)
    _confidence: float = field(repr=False)

    @property
    def empty(self) -> tuple[int, ...]:
        """The numbers of the rules that have rows only then or only now."""
        return tuple(
            s.rule.number for s in self.segments if bool(s.share_then) != bool(s.share_now)
        )


def stability_terms(then: Floats, now: Floats) -> Floats:
    """(a − e)·ln(a/e) for the shares of some counts. An empty segment counts as half a row."""
    expected, actual = (np.where(c > 0, c, _EMPTY) / c.sum() for c in (then, now))
    return np.where(then + now > 0, (actual - expected) * np.log(actual / expected), 0.0)


def drift(
    model: Tree | RuleList,
    rows: object,
    *,
    event: object = None,
    confidence: float = 0.95,
    weights: str | None = None,
) -> Drift:
    """Each rule's share of some new rows against its share in training. The rows need no target.

    Where they have outcomes, each rate is also held against its training interval.

    >>> import purtree as pt
    >>> tree = pt.from_counts({"x": {"a": (40, 10), "b": (45, 5)}})
    >>> round(pt.evaluation.drift(tree, {"x": ["a", "a", "a", "b"]}).psi, 4)
    0.2747
    """
    rules, level = counted_rules(model, "drift"), checked_confidence(confidence)
    counts = training_counts(rules)
    then = np.array([rule.support for rule in rules]) if counts is None else counts.sum(axis=1)
    if not then.any():
        raise OptionError(
            "These rules have no training counts. Parse them with a dataset (--like TABLE)."
        )
    schema = event_schema(rules._labelled, event, rows)
    data = perhaps_labelled(rows, schema, rules._tested, weights)
    if not data.weights.any():
        raise DataError("The table has no row with a weight above zero.")
    found = fired(rules, len(data), dict(zip(data.features, data.values, strict=True)))

    def totals(amounts: Floats) -> Floats:
        return np.bincount(found, amounts, len(rules)).astype(np.float64)

    now, events = totals(data.weights), event_weights(data)
    rates_now, past = [math.nan] * len(rules), [(math.nan,) * 3] * len(rules)
    if events is not None:
        known = totals(data.weights * ~np.isnan(data.y))
        rates_now = list(map(ratio, totals(events).tolist(), known.tolist()))
    if counts is not None and (events is not None or schema.event is not None):
        pairs = zip(counts[:, event_code(schema, "drift")].tolist(), then.tolist(), strict=True)
        past = [(ratio(e, n), *wilson(e, n, level)) for e, n in pairs]
    terms = stability_terms(then, now)
    figures = np.column_stack((now, then / then.sum(), now / now.sum(), terms, past, rates_now))
    found_segments = (
        SegmentDrift(r, *own, rules=rules, confidence=level)
        for r, own in zip(rules, figures.tolist(), strict=True)
    )
    return Drift(float(terms.sum()), Results(found_segments), rules, level)
