"""Each rule as a segment: how many rows it has, and how often the event happens there."""

from collections.abc import Mapping
from itertools import accumulate
from operator import attrgetter

import numpy as np
from attrs import field, frozen

from purtree.apps.judge.event_rates import event_rates
from purtree.apps.judge.rated import (
    Rated,
    event_text,
    interval_columns,
    name_column,
    premise_column,
    rule_columns,
)
from purtree.base.choices import TextStyle
from purtree.base.display import Row, Say, shown_fields
from purtree.base.frozen import FrozenDict
from purtree.base.phrases import percent, shown, whole
from purtree.base.tables import Column, Table, optional
from purtree.base.values import ratio
from purtree.core.rules.model import Model
from purtree.core.rules.plain import Held, plain_notes, uncounted
from purtree.core.rules.records import Rule
from purtree.formats.json import rule_writer, rules_head


@frozen
class Segment(Row):
    """The rows that a rule answers for, and the rate of the event among them.

    `rate` is as observed, and `predicted` is the model's, the one to expect on new rows. The true
    rate is from `low` to `high`, which are None where no interval would cover it.
    `lift` is the rate over that of all rows. `captured` is the share
    of all events that are in this segment or one before it. What needs rows is NaN without any.
    `missing` has the rows that lack a value, by column.
    """

    rule: Rule
    rows: float
    share: float
    events: float
    rate: float
    low: float | None
    high: float | None
    lift: float
    captured: float
    predicted: float
    missing: Mapping[str, float] = field(default=FrozenDict(), repr=False, kw_only=True)

    @property
    def held(self) -> Held:
        return Held(self.rows, self.missing)

    def as_json(self) -> dict[str, object]:
        return shown_fields(self) | {"rule": self.rule.number}


@frozen(eq=False, repr=False)
class Segments(Rated[Segment]):
    """A segment for each rule."""

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        rules = self.rules
        rows = sum(s.rows for s in self)
        events = sum(s.events for s in self)
        event = event_text(rules)
        opening = say["segments of"].format(
            event=event, events=whole(events), rows=whole(rows), rate=percent(ratio(events, rows))
        )
        if rules.match == "first":
            opening += say["space"] + say["by number"]
        differs = any(abs(s.predicted - s.rate) > 1e-9 for s in self)
        concludes = rules.concludes == "action" or rules.origin == "written"
        bounds = interval_columns(self.confidence, attrgetter("rows"), say)
        columns = [
            *rule_columns(rules, say),
            Column("rows", say["n rows"], whole),
            Column("share", say["share"], percent),
            Column("events", say["events"], whole),
            Column("rate", say["rate"], percent),
            *(c.shown_if(self.basis != "flattered") for c in bounds),
            Column("lift", say["lift"], optional("{:.2f}".format)),
            Column("captured", say["captured"], percent),
            Column("predicted", say["model rate"], percent).shown_if(differs),
            Column(None, say["conclusion"], shown, "<", attrgetter("rule.conclusion")).shown_if(
                concludes
            ),
            name_column(rules, say),
            premise_column(rules, attrgetter("held"), say),
            *([Column("name", say["name"], get=attrgetter("rule.name"))] if rules.is_named else []),
        ]
        marked = (c for s in self for c in uncounted(s.rule.conditions, s.held))
        return Table(
            self,
            columns,
            [opening],
            [*self._notes(differs, say), *plain_notes(marked, rules.tested, say)],
        )

    def _notes(self, shows_model: bool, say: Say) -> list[str]:
        """What to make of the figures."""
        basis = self.basis
        sentences = []
        if basis != "other rows":
            sentences.append(say[basis])
        if basis == "calibrated" and shows_model:
            sentences.append(say["expect model"])
        return [say["space"].join(sentences)] if sentences else []

    def as_json(self) -> object:
        write = rule_writer(self.rules)
        head = rules_head(self.rules) | {
            "format": "purtree.segments",
            "confidence": self.confidence,
        }
        return head | {"segments": [s.as_json() | {"rule": write(s.rule)} for s in self]}


def segments(
    model: Model, rows: object = None, *, event: object = None, confidence: float = 0.95
) -> Segments:
    """A segment for each rule, in order of the model's rate, the highest first.

    The figures are those of training, or of some labelled `rows`. `event` is by default the
    model's. Rules that were never counted are put in order of the rate in these rows.

    The interval is Wilson's, by the effective size of sampled or grouped rows. On the training rows
    of `auto`'s tree it is wider, since those rows chose the segments. On the training rows of any
    other tree there is none.

    For a regression, or for how often each rule's own answer is right, use `score_rules`.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(76, 4), (14, 6)], classes=["good", "bad"])
    >>> found = pt.evaluation.segments(tree, event="bad")
    >>> [(s.rule.number, s.rate, round(s.lift, 2)) for s in found]
    [(2, 0.3, 3.0), (1, 0.05, 0.5)]
    """
    rates = event_rates(model, rows, "segments", event=event, confidence=confidence)
    rules, predicted = rates.rules, rates.predicted
    lines = [rates.of([position]) for position in range(len(rules))]
    overall = rates.of(range(len(rules)))
    ranks = np.array([line.rate for line in lines]) if np.isnan(predicted).all() else predicted
    order = np.argsort(-ranks, kind="stable").tolist()

    def segment(position: int, events_so_far: float) -> Segment:
        line = lines[position]
        return Segment(
            rules[position],
            line.rows,
            line.share,
            line.events,
            line.rate,
            line.low,
            line.high,
            lift=ratio(line.rate, overall.rate),
            captured=min(ratio(events_so_far, overall.events), 1),
            predicted=predicted.item(position),
            missing=rates.ledger.missing[position],
        )

    found = map(segment, order, accumulate(lines[position].events for position in order))
    return Segments(found, rules, rates.confidence, rates.basis)
