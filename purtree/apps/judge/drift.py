"""How the rows that a model gets now differ from those that it was made with."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress, starmap
from operator import attrgetter

import numpy as np
from attrs import evolve, field, frozen
from toolz import concat, dissoc

from purtree.apps.judge.basis import training_basis
from purtree.apps.judge.chance import beyond_chance, chance_of_change, interval, wilson
from purtree.apps.judge.counting import counted_event, event_schema, whole_rules
from purtree.apps.judge.event_rates import EventRates, event_or_none
from purtree.apps.judge.means import Means, chance_of_move
from purtree.apps.judge.rated import (
    Rated,
    interval_columns,
    premise_column,
    rule_columns,
)
from purtree.base.checks import checked_confidence
from purtree.base.choices import TextStyle
from purtree.base.display import Results, Row, Say, Tabled, shown_fields
from purtree.base.errors import DataError, OptionError
from purtree.base.phrases import percent, shown, whole
from purtree.base.remedies import remedy
from purtree.base.tables import Column, Table
from purtree.base.values import Floats
from purtree.core.data.dataset import Dataset
from purtree.core.data.profiles import Profile, binned, independent_weights
from purtree.core.data.schema import Feature, event_code
from purtree.core.rules.ledger import Ledger, ledger_of, training_ledger
from purtree.core.rules.model import Model
from purtree.core.rules.plain import Held, plain_notes
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.stats import Moments
from purtree.formats.tables.conform import perhaps_labelled

# Chosen rules that have lost their tree have no doubted rates. This interval stands in for them.
_WITHOUT_TREE = 0.99
_WITHOUT_LUCK = 0.95  # Of the interval whose low end a common category's share surely has.
_EMPTY = 0.5  # The rows that an empty segment counts as in the index.


@frozen
class SegmentDrift(Row):
    """A rule's share of the rows in training and now, and its term of the stability index.

    `low` and `high` bound the training rate, as in `segments`. The rates are NaN without an event,
    and `rate_now` also while no outcome is known. `outside` says that the rate has changed beyond
    chance, given the sizes of both samples and the number of segments. For a numeric target, all
    this is said of `mean_then` and `mean_now`.
    """

    rule: Rule
    rows: float
    share_then: float
    share_now: float
    psi: float
    rate_then: float
    low: float | None
    high: float | None
    rate_now: float
    outside: bool = field(default=False, kw_only=True)
    mean_then: float = field(default=math.nan, kw_only=True)
    mean_now: float = field(default=math.nan, kw_only=True)

    def as_json(self) -> object:
        rule = {"number": self.rule.number, "conclusion": self.rule.conclusion}
        unused = () if isinstance(self.rule.stats, Moments) else ("mean_then", "mean_now")
        return {**dissoc(shown_fields(self), *unused), "rule": rule}


@frozen(eq=False, repr=False)
class SegmentDrifts(Rated[SegmentDrift]):
    """A line for each rule."""

    @property
    def has_outcomes(self) -> bool:
        return any(not math.isnan(getattr(line, f"{self.measure}_now")) for line in self)

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        rules, write, measure = self.rules, self.writer(), self.measure

        def marked(segment: SegmentDrift) -> str:
            return write(getattr(segment, f"{measure}_now")) + (" !" if segment.outside else "  ")

        bounds = interval_columns(self.confidence, attrgetter("share_then"), say, write)
        rates = [
            Column(f"{measure}_then", say[f"{measure} then"], write),
            *bounds,
            Column(f"{measure}_now", say[f"{measure} now"]),
            Column(None, say[f"{measure} now"], str, get=marked),
            Column("outside", "!"),
        ]
        columns = [
            *rule_columns(rules, say),
            Column("rows", say["n rows"], whole),
            Column("share_then", say["share then"], percent),
            Column("share_now", say["share now"], percent),
            Column("psi", "PSI", "{:.4f}".format),
            *(column.shown_if(self.has_outcomes) for column in rates),
            premise_column(rules, lambda line: Held(line.rows, {}), say),
        ]
        return Table(
            self,
            columns,
            after=plain_notes(concat(rule.conditions for rule in rules), rules.tested, say),
        )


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
    """The population stability index over a model's rules, each rule's part, and its columns'.

    `changed` says that some rule's share of the rows has shifted beyond chance. For a numeric
    target, `mean_now` is that of all the rows, and `mean_expected` what their rules' training means
    would give them. `outside` says that the two differ beyond chance.
    """

    psi: float
    segments: SegmentDrifts
    columns: Results[ColumnDrift] = field(default=Results((), ColumnDrift), kw_only=True)
    changed: bool = field(default=False, kw_only=True)
    mean_expected: float = field(default=math.nan, kw_only=True)
    mean_now: float = field(default=math.nan, kw_only=True)
    outside: bool = field(default=False, kw_only=True)

    @property
    def empty(self) -> tuple[int, ...]:
        """The numbers of the rules that have rows only then or only now."""
        return tuple(
            s.rule.number for s in self.segments if bool(s.share_then) != bool(s.share_now)
        )

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        opening = [say["psi"].format(psi=f"{self.psi:.4f}")]
        if self.psi > 0.1 and not self.changed:  # By custom, an index above 0.1 is a shift.
            opening.append(say["psi by chance"])
        if self.empty:
            opening.append(say["empty segments"].format(rules=", ".join(map(str, self.empty))))
        if not math.isnan(self.mean_now):
            now, expected = map(self.segments.writer(), (self.mean_now, self.mean_expected))
            sentence = say["overall changed" if self.outside else "overall kept"]
            opening.append(sentence.format(now=now, expected=expected))
        if self.segments.has_outcomes:
            left = ", ".join(str(s.rule.number) for s in self.segments if s.outside)
            verdict = say[f"{self.segments.measure}s {'changed' if left else 'kept'}"]
            opening.append(verdict.format(rules=left))
        else:
            schema = self.segments.rules.schema
            lacks_event = schema.classes and event_or_none(schema) is None
            lack = say["no event named" if lacks_event else "no outcomes"]
            opening.append(lack.format(target=shown(schema.target.name)))
        table = self.segments.table(say)
        after = list(table.after)
        if self.columns:
            after += self.columns.blocks(say)
        elif self.segments.rules.tested:
            after.append(say["no profiles"])
        return evolve(table, before=[say["space"].join(opening)], after=after)

    def as_json(self) -> object:
        unused = ("mean_expected", "mean_now", "outside") if math.isnan(self.mean_now) else ()
        return dissoc(shown_fields(self, "empty"), *unused)


def _stability_terms(then: Floats, now: Floats, units: tuple[float, float] = (1, 1)) -> Floats:
    """(a − e)·ln(a/e) for the shares of some weights. An empty segment counts as half a row."""
    sides = zip((then, now), units, strict=True)
    expected, actual = (np.where(own > 0, own, _EMPTY * unit) / own.sum() for own, unit in sides)
    return np.where(then + now > 0, (actual - expected) * np.log(actual / expected), 0.0)


def _spans(feature: Feature, profile: Profile) -> list[tuple[float, float]]:
    """The share that each bin had, and the most that it may be expected to have."""
    *listed, others, missing = profile.counts
    rows, unlisted = sum(profile.counts), len(feature.categories) - len(listed)
    spans = [(count / rows, count / rows) for count in profile.counts]
    if unlisted > 0 and others:
        # Luck put some categories among the commonest, and so took rows from the others.
        surely = sum(wilson(count, rows, _WITHOUT_LUCK)[0] for count in listed)
        spans[-2] = others / rows, 1 - missing / rows - surely
        # The rarer the others are, the more were never seen, and those count as missing.
        spans[-1] = missing / rows, (missing + min(unlisted**2 / others, others)) / rows
    return spans


def _columns(rules: RuleList, data: Dataset, alarms: float) -> Iterator[ColumnDrift]:
    """The bins of all the columns share the chance of a false alarm."""
    known = rules.profiles
    profiles = {name: known[name] for name in rules.tested if name in known}
    weights = independent_weights(data)
    ungrouped = independent_weights(evolve(data, groups=None)).sum()
    # The commonest categories were picked from all of them, so all share it.
    n_bins = sum(
        max(len(profile.counts), len(rules.tested[name].categories))
        for name, profile in profiles.items()
    )
    for name, profile in profiles.items():
        feature, values = data.encoded(name)
        then = np.array(profile.counts)
        now = binned(feature, np.array(profile.marks), values, weights)
        before, after = (then / then.sum()).tolist(), (now / now.sum()).tolist()
        sizes = [*[now.sum()] * (len(now) - 1), ungrouped]  # A feed can fail for any row.
        chance = min(
            chance_of_change(span, then.sum(), new, size)
            for span, new, size in zip(_spans(feature, profile), after, sizes, strict=True)
        )
        psi = float(_stability_terms(then, now).sum())
        yield ColumnDrift(name, psi, before[-1], after[-1], bool(chance < alarms / n_bins))


def _plausible(then: EventRates, position: int, code: int) -> tuple[float, float]:
    """The span of a rule's training rate, and those that it may have had without its luck."""
    rule, rate = then.rules[position], then.of([position]).rate
    rates = [rate, rule.rates[code]]
    if rule.doubted:
        rates.append(rule.doubted[code])
    elif then.basis == "flattered":
        rates += interval([rate], then.ledger.sizes.item(position), _WITHOUT_TREE)
    return min(rates), max(rates)


def _with_training_rates(
    lines: Sequence[SegmentDrift], trained: Ledger, now: Ledger, code: int, confidence: float
) -> Iterator[SegmentDrift]:
    """A rate is outside if it differs from every rate that the training rows make plausible."""
    then = EventRates(trained, code, confidence)
    is_tested = (trained.sizes > 0) & (now.sizes > 0)
    alarms = (1 - confidence) / max(int(is_tested.sum()), 1)
    for position, line in enumerate(lines):
        outside = False
        if is_tested[position]:
            span = _plausible(then, position, code)
            size_then, size_now = trained.sizes.item(position), now.sizes.item(position)
            outside = chance_of_change(span, size_then, line.rate_now, size_now) < alarms
        own = then.of([position])
        yield evolve(line, rate_then=own.rate, low=own.low, high=own.high, outside=outside)


def _with_means(found: Drift, then: Means, now: Means) -> Drift:
    """Half the chance of a false alarm goes to the mean of all the rows, and half to the rules'."""
    tested = np.flatnonzero((then.ledger.rows > 0) & (now.ledger.rows > 0)).tolist()
    alarms = (1 - then.confidence) / 2
    chances = [chance_of_move(then, now, [position]) for position in tested]
    moved = set(compress(tested, beyond_chance(chances, alarms)))
    # A rule that had no training rows can only be held to its own answer.
    expected = np.where(then.ledger.rows > 0, then.observed, then.predicted)
    filled = np.flatnonzero((now.ledger.rows > 0) & ~np.isnan(expected))
    missed = {n for n in set(filled.tolist()) - set(tested) if now.excludes(n, expected[n])}

    def line(position: int, own: SegmentDrift) -> SegmentDrift:
        low, high = then.bounds(position)
        return evolve(
            own,
            mean_then=then.observed.item(position),
            low=low,
            high=high,
            mean_now=now.observed.item(position),
            outside=position in moved or position in missed,
        )

    lines = found.segments.with_rows(starmap(line, enumerate(found.segments)))
    if not tested:
        return evolve(found, segments=lines)
    rows = now.ledger.rows[filled]
    return evolve(
        found,
        segments=lines,
        mean_expected=float(np.average(expected[filled], weights=rows)),
        mean_now=float(np.average(now.observed[filled], weights=rows)),
        outside=bool(missed) or chance_of_move(then, now, tested) <= alarms,
    )


def drift(
    model: Model,
    rows: object,
    *,
    event: object = None,
    confidence: float = 0.95,
    weights: str | None = None,
) -> Drift:
    """Each rule's share of some new rows, and each tested column's values, against training.

    The rows need no target. Where they have outcomes, each rate or mean is tested too. On rows
    that have not changed, the chance that anything is `outside` stays under 1 - `confidence`.

    >>> import purtree as pt
    >>> tree = pt.from_counts({"x": {"a": (40, 10), "b": (45, 5)}})
    >>> round(pt.evaluation.drift(tree, {"x": ["a", "a", "a", "b"]}).psi, 4)
    0.2747
    """
    rules = whole_rules(model, "drift")
    level = checked_confidence(confidence)
    trained = training_ledger(rules)
    then = np.array([rule.support for rule in rules]) if trained is None else trained.rows
    if not then.any():
        raise OptionError(
            "These rules have no training counts. "
            f"To count them, give {remedy('purtree.parse_rules')} a table."
        )
    schema = event_schema(rules.schema, event, rows)
    data = perhaps_labelled(rows, schema, rules.tested, weights, numbers_too=True)
    if not data.weights.any():
        raise DataError("The table has no row with a weight above zero.")
    ledger = ledger_of(model, data)
    now = ledger.all_rows
    size_then = then.sum() if trained is None else trained.sizes.sum()
    size_now = independent_weights(data).sum()
    terms = _stability_terms(then, now, (then.sum() / size_then, now.sum() / size_now))
    code = counted_event(data) if schema.event is None else event_code(schema, "drift")
    unknown = np.full((len(rules), 3), np.nan)
    shares = then / then.sum(), now / now.sum()
    rates = unknown[:, 0] if code is None else EventRates(ledger, code, level).observed
    figures = np.column_stack((now, *shares, terms, unknown, rates))
    lines = [SegmentDrift(rule, *own) for rule, own in zip(rules, figures.tolist(), strict=True)]
    if trained is not None and code is not None:
        lines = list(_with_training_rates(lines, trained, ledger, code, level))
    segments = SegmentDrifts(lines, rules, level, training_basis(rules))
    columns: Results[ColumnDrift] = Results(_columns(rules, data, 1 - level), ColumnDrift)
    chance = min(
        chance_of_change((old, old), size_then, new, size_now)
        for old, new in zip(*shares, strict=True)
    )
    changed = bool(chance < (1 - level) / len(rules))
    found = Drift(float(terms.sum()), segments, columns=columns, changed=changed)
    if trained is None or trained.classes:
        return found
    return _with_means(found, Means(trained, level), Means(ledger, level))
