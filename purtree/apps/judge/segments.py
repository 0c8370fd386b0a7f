"""Each rule as a segment: how many rows it has, and its event's rate or its number's mean."""

import math
from collections.abc import Mapping
from operator import attrgetter
from typing import Any

import numpy as np
from attrs import evolve, field, frozen
from toolz import dissoc

from purtree.apps.judge.counting import sized_ledger, whole_rules
from purtree.apps.judge.event_rates import EventRates, event_rates
from purtree.apps.judge.means import Means
from purtree.apps.judge.rated import (
    Rated,
    event_text,
    interval_columns,
    name_column,
    premise_column,
    rule_columns,
)
from purtree.base.checks import checked_confidence
from purtree.base.choices import TextStyle
from purtree.base.display import Row, Say, shown_fields
from purtree.base.frozen import FrozenDict
from purtree.base.phrases import percent, shown, whole
from purtree.base.tables import Column, Table, optional
from purtree.base.values import ratio
from purtree.core.rules.model import Model
from purtree.core.rules.plain import Held, plain_notes, uncounted
from purtree.core.rules.records import Rule
from purtree.core.tree.stats import Moments
from purtree.formats.json import rule_writer, rules_head

_OF_EVENTS = ("events", "rate", "lift", "captured")


@frozen
class Segment(Row):
    """The rows that a rule answers for, and the rate of the event among them.

    `rate` is as observed, and `predicted` is the model's, the one to expect on new rows. The true
    rate is from `low` to `high`, which are None where no interval would cover it.
    `lift` is the rate over that of all rows. `captured` is the share
    of all events that are in this segment or one before it. What needs rows is NaN without any.
    `missing` has the rows that lack a value, by column.

    For a numeric target the observed `mean` takes the place of the rate, and `predicted`, `low` and
    `high` are means too. The figures of the other kind of target are NaN.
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
    mean: float = field(default=math.nan, kw_only=True)
    missing: Mapping[str, float] = field(default=FrozenDict(), repr=False, kw_only=True)

    @property
    def held(self) -> Held:
        return Held(self.rows, self.missing)

    def as_json(self) -> dict[str, object]:
        others = _OF_EVENTS if isinstance(self.rule.stats, Moments) else ("mean",)
        unused = [name for name in others if math.isnan(getattr(self, name))]
        return {**dissoc(shown_fields(self), *unused), "rule": self.rule.number}


@frozen(eq=False, repr=False)
class Segments(Rated[Segment]):
    """A segment for each rule."""

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        rules, write = self.rules, self.writer()
        of_rates = self.measure == "rate"
        if of_rates:
            differs = any(abs(s.predicted - s.rate) > 1e-9 for s in self)
        else:
            differs = any(write(s.predicted) not in (write(s.mean), "-") for s in self)
        concludes = rules.concludes == "action" or (of_rates and rules.origin == "written")
        bounds = interval_columns(self.confidence, attrgetter("rows"), say, write)
        events = [Column("events", say["events"], whole)]
        gains = [
            Column("lift", say["lift"], optional("{:.2f}".format)),
            Column("captured", say["captured"], percent),
        ]
        columns = [
            *rule_columns(rules, say),
            Column("rows", say["n rows"], whole),
            Column("share", say["share"], percent),
            *(events if of_rates else ()),
            Column(self.measure, say[self.measure], write),
            *(c.shown_if(self.basis != "flattered") for c in bounds),
            *(gains if of_rates else ()),
            Column("predicted", say["model rate"], write).shown_if(differs),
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
            [self._opening(say)],
            [*self._notes(differs, say), *plain_notes(marked, rules.tested, say)],
        )

    def _opening(self, say: Say) -> str:
        """What all the rows hold."""
        rows = sum(s.rows for s in self)
        if self.measure == "rate":
            events = sum(s.events for s in self)
            text = say["segments of"].format(
                event=event_text(self.rules),
                events=whole(events),
                rows=whole(rows),
                rate=percent(ratio(events, rows)),
            )
        else:
            mean = ratio(sum(s.rows * s.mean for s in self if s.rows), rows)
            text = say["segments of means"].format(
                target=shown(self.rules.schema.target.heading),
                mean=self.writer()(mean),
                rows=whole(rows),
            )
        return text + say["space"] + say["by number"] if self.rules.match == "first" else text

    def _notes(self, shows_model: bool, say: Say) -> list[str]:
        """What to make of the figures."""
        basis = self.basis
        sentences = []
        if basis != "other rows":
            sentences.append(say.get(f"{basis} {self.measure}", say[basis]))
        if basis == "calibrated" and shows_model:
            sentences.append(say.get(f"expect model {self.measure}", say["expect model"]))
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
    """A segment for each rule, in order of the model's rate or mean, the highest first.

    The figures are those of training, or of some labelled `rows`. `event` is by default the
    model's. Rules that were never counted are put in order of the rate in these rows.

    A rate's interval is Wilson's, and a mean's is Student's with an allowance for skewed numbers.
    Both go by the effective size of sampled or grouped rows. On the training rows of `auto`'s tree
    they are wider, since those rows chose the segments. On the training rows of any other tree
    there is none.

    For each rule's error, or how often its own answer is right, use `score_rules`.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(76, 4), (14, 6)], classes=["good", "bad"])
    >>> found = pt.evaluation.segments(tree, event="bad")
    >>> [(s.rule.number, s.rate, round(s.lift, 2)) for s in found]
    [(2, 0.3, 3.0), (1, 0.05, 0.5)]
    """
    found: EventRates | Means
    if event is None and not whole_rules(model, "segments").schema.classes:
        found = Means(sized_ledger(model, rows, "segments"), checked_confidence(confidence))
    else:
        found = event_rates(model, rows, "segments", event=event, confidence=confidence)
    rules, ledger, predicted = found.rules, found.ledger, found.predicted
    ranks = found.observed if np.isnan(predicted).all() else predicted
    order = np.argsort(-ranks, kind="stable").tolist()
    all_rows, total = float(ledger.rows.sum()), float(found.totals.sum())

    def segment(position: int, so_far: float) -> Segment:
        size, observed = ledger.rows.item(position), found.observed.item(position)
        low, high = found.bounds(position)
        line = Segment(
            rules[position],
            size,
            share=min(ratio(size, all_rows), 1),
            events=found.totals.item(position),
            rate=observed,
            low=low,
            high=high,
            lift=ratio(observed, ratio(total, all_rows)),
            captured=min(ratio(so_far, total), 1),
            predicted=predicted.item(position),
            missing=ledger.missing[position],
        )
        if ledger.classes:
            return line
        unrated: dict[str, Any] = dict.fromkeys(_OF_EVENTS, math.nan)
        return evolve(line, mean=observed, **unrated)

    lines = map(segment, order, found.totals[order].cumsum().tolist())
    return Segments(lines, rules, found.confidence, found.basis)
