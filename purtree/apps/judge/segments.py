"""Each rule as a segment: how many rows it has, and how often the event happens there."""

import math
from collections.abc import Iterable, Mapping
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from attrs import field, frozen

from purtree.apps.judge.chance import wilson
from purtree.apps.judge.rated import (
    Basis,
    Rated,
    event_text,
    interval_columns,
    name_column,
    premise_column,
    rule_columns,
)
from purtree.apps.judge.scoring import event_schema
from purtree.apps.sources import in_engine, labelled
from purtree.base.checks import checked_confidence
from purtree.base.choices import TextStyle
from purtree.base.display import Row, Say, shown_fields
from purtree.base.errors import OptionError
from purtree.base.frozen import EMPTY, FrozenDict
from purtree.base.phrases import percent, shown, whole
from purtree.base.tables import Column, Table, optional
from purtree.base.values import Floats
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import event_code
from purtree.core.data.weighting import design_of
from purtree.core.rules.counting import missing_in
from purtree.core.rules.model import for_event, to_rules
from purtree.core.rules.plain import Held, plain_notes, uncounted
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.counting import count_nodes, node_units
from purtree.core.tree.record import Tree
from purtree.core.tree.stats import Counts, as_matrix, counts_of, tally
from purtree.formats.json import rule_writer, rules_head
from purtree.formats.tables.conform import conform


@frozen
class Segment(Row):
    """The rows that a rule answers for, and the rate of the event among them.

    `rate` is as observed, and `predicted` is the model's, the one to expect on new rows. The true
    rate is from `low` to `high`. `lift` is the rate over that of all rows. `captured` is the share
    of all events that are in this segment or one before it. What needs rows is NaN without any.
    `missing` has the rows that lack a value, by column.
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
        columns = [
            *rule_columns(rules, say),
            Column("rows", say["n rows"], whole),
            Column("share", say["share"], percent),
            Column("events", say["events"], whole),
            Column("rate", say["rate"], percent),
            *interval_columns(self.confidence, attrgetter("rows"), say),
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


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def counted_rules(model: Tree | RuleList, user: str) -> RuleList:
    """The rules of a model whose figures are true counts."""
    if not isinstance(model, Tree | RuleList):
        raise OptionError(f"{user} takes a tree or a rule list, not {type(model).__name__}.")
    rules = to_rules(model)
    rules.by_priority(user)
    return rules


def training_counts(rules: RuleList) -> Floats | None:
    """The rows of each class that each rule was made with, if all the rules have counts."""
    if not all(isinstance(rule.stats, Counts) for rule in rules):
        return None
    counts = np.array([counts_of(rule.stats) for rule in rules])
    return np.asarray(counts * [[rule.support > 0] for rule in rules])


class Tally(NamedTuple):
    """For each rule, the weight of each class, and the weight of an independent row."""

    counts: Floats
    units: Floats


def training_units(rules: RuleList) -> Floats:
    return np.array([rule.stats.unit if rule.stats else 1.0 for rule in rules])


def rule_tally(model: Tree | RuleList, rules: RuleList, source: object) -> Tally:
    """What each rule gets of some labelled rows."""
    if isinstance(model, Tree):
        rows = labelled(source, model.schema, model.tested, "The table")
        leaves = model.layout.rule_leaves
        counts = count_nodes(model, rows)[1]
        return Tally(counts[leaves], np.nan_to_num(node_units(model, rows)[leaves], nan=1))
    if in_engine(source) is not None:
        raise OptionError(
            "An engine counts rows for a tree. For a rule list, read them into memory."
        )
    data = conform(source, rules.schema, rules.tested, "The table")
    found = rules.rules_of(len(data), data.columns)
    counts = as_matrix(tally(data.schema.target, data.y, data.weights, found, len(rules)))
    units = design_of(data).units(np.arange(len(data)), found, len(rules))
    return Tally(counts, np.nan_to_num(units, nan=1))


def _missing(rules: RuleList, rows: object) -> list[Mapping[str, float]]:
    if not isinstance(rows, Dataset):
        return [FrozenDict()] * len(rules)
    found = rules.rules_of(len(rows), rows.columns)
    return list(map(FrozenDict, missing_in(rules, rows, found)))


def are_training_counts(counts: Floats, rules: RuleList) -> bool:
    trained = training_counts(rules)
    return trained is not None and trained.shape == counts.shape and np.allclose(trained, counts)


def training_basis(rules: RuleList) -> Basis:
    if rules.origin == "written" or len(rules) == 1:
        return "other rows"
    return "calibrated" if rules.calibrated else "flattered"


def model_rate(rule: Rule, rules: RuleList, code: int) -> float:
    """A rule's rate according to the model, without any class weights."""
    return rule.rates[code] if rule.rates else math.nan


def interval(rates: Iterable[float], size: float, confidence: float) -> tuple[float, float]:
    """The span of Wilson's intervals about some rates, for so many independent rows."""
    lows, highs = zip(*(wilson(rate * size, size, confidence) for rate in rates), strict=True)
    return min(lows), max(highs)


def plausible_rates(rule: Rule, rate: float, code: int) -> list[float]:
    """A rule's training rate, and those that it may have had without the luck of being chosen."""
    if rule.doubted:
        return [rate, rule.rates[code], rule.doubted[code]]
    return [rate]


def segments(
    model: Tree | RuleList, rows: object = None, *, event: object = None, confidence: float = 0.95
) -> Segments:
    """A segment for each rule, in order of the model's rate, the highest first.

    The figures are those of training, or of some labelled `rows`. `event` is by default the
    model's. Rules that were never counted are put in order of the rate in these rows.

    The interval is Wilson's, by the effective size of sampled or grouped rows. On the training rows
    of `auto`'s tree it is wider, since those rows chose the segments.

    For a regression, or for how often each rule's own answer is right, use `score_rules`.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(76, 4), (14, 6)], classes=["good", "bad"])
    >>> found = pt.evaluation.segments(tree, event="bad")
    >>> [(s.rule.number, s.rate, round(s.lift, 2)) for s in found]
    [(2, 0.3, 3.0), (1, 0.05, 0.5)]
    """
    rules = counted_rules(model, "segments")
    confidence = checked_confidence(confidence)
    schema = event_schema(rules.schema, event, rows)
    code = event_code(schema, "segments")
    missing = [rule.stats.missing if rule.stats and rule.support else EMPTY for rule in rules]
    if rows is not None:
        rows = labelled(rows, rules.schema, rules.tested, "The table")
        counts, units = rule_tally(model, rules, rows)
        missing = _missing(rules, rows)
    elif (trained := training_counts(rules)) is not None:
        counts, units = trained, training_units(rules)
    else:
        raise OptionError("These rules have no counts of their own, so segments needs rows.")
    basis = training_basis(rules) if are_training_counts(counts, rules) else "other rows"
    sizes = counts.sum(axis=1).tolist()
    events = counts[:, code].tolist()
    rates = list(map(ratio, events, sizes))
    predicted = [model_rate(rule, rules, code) for rule in rules]
    ranks = np.array(rates if np.isnan(predicted).all() else predicted)
    order = np.argsort(-ranks, kind="stable").tolist()
    named = for_event(rules, schema.classes[code])
    total, all_events = sum(sizes), sum(events)

    def segment(i: int, so_far: float) -> Segment:
        centres = plausible_rates(rules[i], rates[i], code) if basis == "calibrated" else [rates[i]]
        return Segment(
            rules[i],
            sizes[i],
            ratio(sizes[i], total),
            events[i],
            rates[i],
            *interval(centres, sizes[i] / units.item(i), confidence),
            ratio(rates[i], ratio(all_events, total)),
            min(ratio(so_far, all_events), 1),
            predicted[i],
            missing=missing[i],
        )

    found = map(segment, order, accumulate(events[i] for i in order))
    return Segments(found, named, confidence, basis)
