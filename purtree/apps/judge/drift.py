"""How the rows that a model gets now differ from those that it was made with."""

import math
from collections.abc import Iterator, Sequence
from operator import attrgetter

import numpy as np
from attrs import evolve, field, frozen

from purtree.apps.judge.chance import chance_of_change
from purtree.apps.judge.rated import Rated, interval_columns, premise_column, rule_columns
from purtree.apps.judge.scoring import event_schema
from purtree.apps.judge.segments import (
    counted_rules,
    interval,
    model_rate,
    plausible_rates,
    ratio,
    training_basis,
    training_counts,
    training_units,
)
from purtree.base.checks import checked_confidence
from purtree.base.choices import TextStyle
from purtree.base.display import Results, Row, Say, Tabled, shown_fields
from purtree.base.errors import DataError, OptionError
from purtree.base.phrases import percent, shown, whole
from purtree.base.remedies import remedy
from purtree.base.tables import Column, Table
from purtree.base.values import Floats, Ints
from purtree.core.data.dataset import Dataset
from purtree.core.data.profiles import binned, independent_weights
from purtree.core.data.schema import event_code
from purtree.core.data.weighting import design_of
from purtree.core.rules.plain import Held, rule_notes
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.record import Tree
from purtree.formats.tables.conform import event_weights, perhaps_labelled

# Chosen rules that have lost their tree have no doubted rates. This interval stands in for them.
_WITHOUT_TREE = 0.99
_EMPTY = 0.5  # The rows that an empty segment counts as in the index.


@frozen
class SegmentDrift(Row):
    """A rule's share of the rows in training and now, and its term of the stability index.

    `low` and `high` bound the training rate, as in `segments`. The rates are NaN without an event,
    and `rate_now` also while no outcome is known. `outside` says that the rate has changed beyond
    chance, given the sizes of both samples and the number of segments.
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
    outside: bool = field(default=False, kw_only=True)

    def as_json(self) -> object:
        rule = {"number": self.rule.number, "conclusion": self.rule.conclusion}
        return shown_fields(self) | {"rule": rule}


@frozen(eq=False, repr=False)
class SegmentDrifts(Rated[SegmentDrift]):
    """A line for each rule."""

    @property
    def has_rates(self) -> bool:
        return any(not math.isnan(line.rate_now) for line in self)

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        def rate_now(segment: SegmentDrift) -> str:
            return percent(segment.rate_now) + (" !" if segment.outside else "  ")

        rules = self.rules
        rates = [
            Column("rate_then", say["rate then"], percent),
            *interval_columns(self.confidence, attrgetter("share_then"), say),
            Column("rate_now", say["rate now"]),
            Column(None, say["rate now"], str, get=rate_now),
            Column("outside", "!"),
        ]
        columns = [
            *rule_columns(rules, say),
            Column("rows", say["n rows"], whole),
            Column("share_then", say["share then"], percent),
            Column("share_now", say["share now"], percent),
            Column("psi", "PSI", "{:.4f}".format),
            *(column.shown_if(self.has_rates) for column in rates),
            premise_column(rules, lambda line: Held(line.rows, {}), say),
        ]
        return Table(self, columns, after=rule_notes(rules, say))


@frozen
class ColumnDrift(Row):
    """A tested column's stability index, and its share of missing or unknown values.

    `changed` says that its values have shifted beyond chance, however slightly.
    """

    name: str
    psi: float
    missing_then: float
    missing_now: float
    changed: bool

    @classmethod
    def tabulate(cls, rows: Sequence["ColumnDrift"], say: Say) -> Table:
        def index(column: ColumnDrift) -> str:
            return f"{column.psi:.4f}" + (" !" if column.changed else "  ")

        def missing(column: ColumnDrift) -> str:
            return f"{percent(column.missing_then)} → {percent(column.missing_now)}"

        declared = [
            Column("name", say["column"], shown, "<"),
            Column("psi", "PSI"),
            Column(None, "PSI", str, get=index),
            Column("missing_then", say["missing then"]),
            Column("missing_now", say["missing now"]),
            Column(None, say["missing values"], str, get=missing),
            Column("changed", "!"),
        ]
        changed = say["comma"].join(shown(column.name) for column in rows if column.changed)
        opening = say["columns changed"].format(names=changed) if changed else say["columns kept"]
        return Table(rows, declared, [opening])


@frozen
class Drift(Tabled):
    """The population stability index over a model's rules, each rule's part, and its columns'."""

    psi: float
    segments: SegmentDrifts
    columns: Results[ColumnDrift] = field(default=Results((), ColumnDrift), kw_only=True)

    @property
    def empty(self) -> tuple[int, ...]:
        """The numbers of the rules that have rows only then or only now."""
        return tuple(
            s.rule.number for s in self.segments if bool(s.share_then) != bool(s.share_now)
        )

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        opening = [say["psi"].format(psi=f"{self.psi:.4f}")]
        if self.empty:
            opening.append(say["empty segments"].format(rules=", ".join(map(str, self.empty))))
        if self.segments.has_rates:
            left = ", ".join(str(s.rule.number) for s in self.segments if s.outside)
            opening.append(say["rates changed"].format(rules=left) if left else say["rates kept"])
        table = self.segments.table(say)
        after = list(table.after)
        if self.columns:
            after += self.columns.blocks(say)
        elif self.segments.rules.tested:
            after.append(say["no profiles"])
        return evolve(table, before=[say["space"].join(opening)], after=after)

    def as_json(self) -> object:
        return shown_fields(self, "empty")


def stability_terms(then: Floats, now: Floats) -> Floats:
    """(a − e)·ln(a/e) for the shares of some counts. An empty segment counts as half a row."""
    expected, actual = (np.where(c > 0, c, _EMPTY) / c.sum() for c in (then, now))
    return np.where(then + now > 0, (actual - expected) * np.log(actual / expected), 0.0)


def _columns(rules: RuleList, data: Dataset, alarms: float) -> Iterator[ColumnDrift]:
    """The bins of all the columns share the chance of a false alarm."""
    known = rules.profiles
    profiles = {name: known[name] for name in rules.tested if name in known}
    weights = independent_weights(data)
    ungrouped = independent_weights(evolve(data, groups=None)).sum()
    n_bins = sum(len(profile.counts) for profile in profiles.values())
    for name, profile in profiles.items():
        feature, values = data.encoded(name)
        then = np.array(profile.counts)
        now = binned(feature, np.array(profile.marks), values, weights)
        before, after = (then / then.sum()).tolist(), (now / now.sum()).tolist()
        sizes = [*[now.sum()] * (len(now) - 1), ungrouped]  # A feed can fail for any row.
        chance = min(
            chance_of_change((old, old), then.sum(), new, size)
            for old, new, size in zip(before, after, sizes, strict=True)
        )
        psi = float(stability_terms(then, now).sum())
        yield ColumnDrift(name, psi, before[-1], after[-1], bool(chance < alarms / n_bins))


def _rates_now(data: Dataset, found: Ints, n_rules: int) -> tuple[list[float], list[float]]:
    """Each rule's rate among its rows whose outcome is known, and their effective size."""
    if (events := event_weights(data)) is None:
        return [math.nan] * n_rules, [0.0] * n_rules
    known = np.flatnonzero(~np.isnan(data.y))
    rows = np.bincount(found[known], data.weights[known], n_rules)
    sizes = np.nan_to_num(rows / design_of(data).units(known, found[known], n_rules))
    rates = map(ratio, np.bincount(found, events, n_rules).tolist(), rows.tolist())
    return list(rates), sizes.tolist()


def _with_rates(
    segments: SegmentDrifts, sizes_now: list[float], code: int
) -> Iterator[SegmentDrift]:
    """A rate is outside if it differs from every rate that the training rows make plausible."""
    rules, confidence = segments.rules, segments.confidence
    counts = np.asarray(training_counts(rules))
    sizes = (counts.sum(axis=1) / training_units(rules)).tolist()
    n_tests = sum(bool(then and now) for then, now in zip(sizes, sizes_now, strict=True))
    basis = segments.basis
    for i, segment in enumerate(segments):
        rate = ratio(counts.item(i, code), float(counts[i].sum()))
        rates = plausible_rates(segment.rule, rate, code)
        low, high = interval(rates if basis == "calibrated" else [rate], sizes[i], confidence)
        outside = False
        if sizes[i] and sizes_now[i]:
            rates.append(model_rate(segment.rule, rules, code))
            if basis == "flattered" and not segment.rule.doubted:
                rates += interval([rate], sizes[i], _WITHOUT_TREE)
            then = min(rates), max(rates)
            chance = chance_of_change(then, sizes[i], segment.rate_now, sizes_now[i])
            outside = chance < (1 - confidence) / n_tests
        yield evolve(segment, rate_then=rate, low=low, high=high, outside=outside)


def drift(
    model: Tree | RuleList,
    rows: object,
    *,
    event: object = None,
    confidence: float = 0.95,
    weights: str | None = None,
) -> Drift:
    """Each rule's share of some new rows, and each tested column's values, against training.

    The rows need no target. Where they have outcomes, each rate is tested too. On rows that have
    not changed, the chance that any segment is `outside` stays under 1 - `confidence`.

    >>> import purtree as pt
    >>> tree = pt.from_counts({"x": {"a": (40, 10), "b": (45, 5)}})
    >>> round(pt.evaluation.drift(tree, {"x": ["a", "a", "a", "b"]}).psi, 4)
    0.2747
    """
    rules = counted_rules(model, "drift")
    level = checked_confidence(confidence)
    counts = training_counts(rules)
    then = np.array([rule.support for rule in rules]) if counts is None else counts.sum(axis=1)
    if not then.any():
        raise OptionError(
            "These rules have no training counts. "
            f"To count them, give {remedy('purtree.parse_rules')} a table."
        )
    schema = event_schema(rules.schema, event, rows)
    data = perhaps_labelled(rows, schema, rules.tested, weights)
    if not data.weights.any():
        raise DataError("The table has no row with a weight above zero.")
    found = rules.rules_of(len(data), data.columns)
    now = np.bincount(found, data.weights, len(rules)).astype(np.float64)
    terms = stability_terms(then, now)
    rates, sizes = _rates_now(data, found, len(rules))
    unknown = np.full((len(rules), 3), np.nan)
    figures = np.column_stack((now, then / then.sum(), now / now.sum(), terms, unknown, rates))
    lines = (SegmentDrift(rule, *own) for rule, own in zip(rules, figures.tolist(), strict=True))
    segments = SegmentDrifts(lines, rules, level, training_basis(rules))
    if counts is not None and (any(sizes) or schema.event is not None):
        segments = segments.with_rows(_with_rates(segments, sizes, event_code(schema, "drift")))
    columns: Results[ColumnDrift] = Results(_columns(rules, data, 1 - level), ColumnDrift)
    return Drift(float(terms.sum()), segments, columns=columns)
