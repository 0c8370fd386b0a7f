"""What changes between two models: over all possible rows, and for some real ones."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from attrs import evolve
from toolz import unique

from purtree.apps.audit.changes import Comparison, Difference, Differences, Swap, Swaps
from purtree.apps.audit.overlay import Differ, Found, disagreements, examples, on_common_columns
from purtree.apps.audit.swaps import Trial, Trials
from purtree.apps.judge.counting import event_schema
from purtree.apps.judge.event_rates import Payoffs
from purtree.apps.judge.scores import Score
from purtree.apps.judge.scoring import score
from purtree.apps.judge.totals import Totals, totals
from purtree.base import checks
from purtree.base.checks import find_name
from purtree.base.errors import DataError, OptionError, PurtreeWarning, ignoring
from purtree.base.frozen import FrozenDict
from purtree.base.remedies import remedy
from purtree.base.values import Answer, as_text, significant
from purtree.core.data.dataset import Dataset
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature, event_code, with_event
from purtree.core.expected.solve import RuleSource
from purtree.core.rules.model import class_shares, given_rates, gives_rates, to_rules
from purtree.core.rules.records import RuleList
from purtree.core.tree.costs import Costs
from purtree.core.tree.regions import TooManyPiecesError
from purtree.formats.tables.build import open_table
from purtree.formats.tables.conform import perhaps_labelled, require_read_by
from purtree.formats.tables.table import factorize

_ROUNDING = 1e-12


class _Aspect(NamedTuple):
    """Something that each rule of both models gives, and how far it may be off."""

    by: str
    before: Sequence[Answer]
    after: Sequence[Answer]
    tolerance: float = 0

    @property
    def differ(self) -> Differ:
        if self.tolerance:
            old, new = np.array(self.before), np.array(self.after)
            return lambda i, j: abs(old[i] - new[j]) > self.tolerance + _ROUNDING
        codes = factorize(map(as_text, [*self.before, *self.after]))[0]
        return lambda i, j: codes[i] != codes[len(self.before) + j]


def _rates(rules: RuleList, event: object) -> list[Answer]:
    code = event_code(with_event(rules.schema, event), "Comparing rates")
    return [significant(rate, 12) for rate in given_rates(rules, "Comparing rates")[:, code]]


def _rates_or_zeros(rules: RuleList, event: object) -> list[Answer]:
    """A model that lacks a class gives it no chance."""
    is_known = not math.isnan(rules.schema.target.encode(event))
    return _rates(rules, event) if is_known else [0.0] * len(rules)


def _aspects(
    both: Sequence[RuleList], events: Sequence[object], by: str | None, tolerance: float
) -> list[_Aspect]:
    """What must be the same, with the gravest first."""
    if by == "rate":
        before, after = map(_rates, both, events)
        return [_Aspect("rate", before, after, tolerance)]
    are_numbers = all(rules.concludes == "number" for rules in both)
    are_rated = by is None and None not in events and all(map(gives_rates, both))
    if tolerance and not (are_numbers or are_rated):
        raise OptionError(
            f"A tolerance is for numbers. To compare rates, give {remedy('by', 'rate')}."
        )
    before, after = ([rule.conclusion for rule in rules] for rules in both)
    found = [_Aspect("answer", before, after, tolerance if are_numbers else 0)]
    if by is None and all(rules.is_named for rules in both):
        before, after = ([rule.name or "" for rule in rules] for rules in both)
        found.append(_Aspect("name", before, after))
    if are_rated:
        before, after = map(_rates_or_zeros, both, events)
        found.append(_Aspect("rate", before, after, tolerance))
    return found


def _first_difference(
    old: RuleList, new: RuleList, aspects: Sequence[_Aspect]
) -> tuple[_Aspect, Found]:
    """The first aspect in which the models are not shown to agree, or else their answers."""
    for aspect in aspects:
        found = disagreements(old, new, aspect.differ)
        if found.overlaps or found.partial:
            return aspect, found
    return aspects[0], found


def _rates_differ(old: RuleList, new: RuleList) -> bool:
    """Whether some row is shown to get other rates, or the rate of another event."""
    if not (gives_rates(old) and gives_rates(new)):
        return False
    events = {as_text(r.schema.event) for r in (old, new) if r.schema.event is not None}

    def rates(rules: RuleList) -> Iterator[Answer]:
        for shares in class_shares(rules, "compare").round(12).tolist():
            pairs = zip(map(as_text, rules.schema.classes), shares, strict=True)
            yield sorted(pair for pair in pairs if pair[1] and pair[0] in (events or pair[:1]))

    differ = _Aspect("rate", list(rates(old)), list(rates(new))).differ
    return len(events) > 1 or bool(examples(old, new, differ, 1).overlaps)


def _features(rules: RuleList, other: RuleList) -> list[Feature]:
    """The columns that either tests. A model holds no categories of one that it does not test."""
    return [rules.tested.get(name) or other.schema.feature(name) for name in rules.schema.positions]


def _readings(old: RuleList, new: RuleList) -> dict[str, tuple[Notation, Notation]]:
    """The two notations of each column that both models test, where they differ."""
    both = (name for name in old.tested if name in new.tested)
    pairs = {name: (old.tested[name].notation, new.tested[name].notation) for name in both}
    return {name: (a, b) for name, (a, b) in pairs.items() if a.decisive() != b.decisive()}


def _cost(found: Score, costs: Costs) -> float:
    """By costs that may be another model's, with other classes. An unlisted mistake costs 1."""
    if not found.classes:
        return found.cost
    prices = {tuple(map(as_text, pair)): cost for pair, cost in costs.items()}
    names = list(map(as_text, found.classes))
    matrix = [[prices.get((actual, said), actual != said) for said in names] for actual in names]
    return float((np.array(matrix) * found.confusion).sum())


def _scores(trials: Trials, sizes: Sequence[int]) -> dict[str, Score]:
    scores = {}
    costs = trials.new.rules.costs or trials.old.rules.costs
    for name, trial, size in zip(("old", "new"), (trials.old, trials.new), sizes, strict=True):
        data, rules = trial.data, trial.rules
        known = ~np.isnan(data.y) & (data.weights > 0)
        is_target = rules.answer.name == data.schema.target.name
        is_judged = rules.concludes == ("class" if data.classes else "number") and is_target
        if is_judged and known.any():
            event = data.schema.event if data.schema.event in rules.schema.classes else None
            found = score(rules, data.take(known), event=event)
            scores[name] = evolve(found, n_leaves=size, cost=_cost(found, costs))
    return scores


def _largest_first(swaps: Iterable[Swap], regions: Sequence[Difference]) -> list[Swap]:
    """Swaps of one size keep the order of their regions."""
    moves = unique((as_text(region.before), as_text(region.after)) for region in regions)
    ranks = {move: rank for rank, move in enumerate(moves)}

    def place(swap: Swap) -> tuple[float, int]:
        return -swap.rows, ranks.get((as_text(swap.before), as_text(swap.after)), len(ranks))

    return sorted(swaps, key=place)


def _totals(
    models: Sequence[RuleList],
    trials: Trials | None,
    rows: object,
    weights: str | None,
    amount: str | None,
    payoffs: Payoffs | None,
) -> dict[str, Totals]:
    """Where a model has actions, or where money is asked about."""
    is_asked = amount is not None or payoffs is not None
    if trials is None or not trials.old.data.classes or np.isnan(trials.old.data.y).all():
        if is_asked:
            raise OptionError("amount and payoffs need rows whose class is known.")
        return {}
    if not (is_asked or any(rules.action for rules in models)):
        return {}
    found, schema = {}, trials.old.data.schema
    for name, rules, trial in zip(("old", "new"), models, (trials.old, trials.new), strict=True):
        if rules.schema.target.name == schema.target.name:
            data = trial.data
            if amount is not None:
                named = [] if find_name(amount, data.features) else [Feature(amount)]
                wider = evolve(data.schema, features=data.schema.features.extend(named))
                data = perhaps_labelled(rows, wider, wider.positions, weights)
            known = data.take(~np.isnan(data.y))
            found[name] = totals(rules, known, amount=amount, payoffs=payoffs, event=schema.event)
    return found


def _require_a_reader(rows: object, old: RuleList, new: RuleList) -> None:
    """One model may be there to read what the other cannot."""
    with ignoring(PurtreeWarning):
        try:
            require_read_by(old, rows)
        except DataError:
            require_read_by(new, rows)


def compare(
    old: RuleSource,
    new: RuleSource,
    rows: object = None,
    *,
    by: Literal["answer", "rate"] | None = None,
    event: object = None,
    weights: str | None = None,
    tolerance: float = 0,
    amount: str | None = None,
    payoffs: Payoffs | None = None,
) -> Comparison:
    """Whether any possible row tells two models apart, and where. Missing and unseen values count.

    The answers are compared first. Where they agree, so must the rules' names, and with an event
    its rates, if both models have them. `by="answer"` or `by="rate"` asks for that alone.

    Given `rows`, which need no target, the regions with most of them come first. Events are counted
    where the rows have outcomes. Both models are scored with the same costs, the newest stated.
    Rates, or a regression's answers, that are within `tolerance` are the same. `amount` and
    `payoffs` are for the totals by action, as in `evaluation.totals`.

    To see which nodes of a tree were changed, whatever the effect on its answers, use `edit.diff`.

    >>> import purtree as pt
    >>> data = pt.examples.weather()
    >>> change = pt.compare(pt.id3(data), pt.id3(data, max_depth=1), data, event="no")
    >>> change.equivalent, change.swaps[0]
    (False, Swap(before='yes', after='no', rows=2.0, events=0.0))
    """
    given = to_rules(old), to_rules(new)
    for rules in given:
        rules.by_priority("compare")
    old, new = both = on_common_columns(*given)
    labelled = max(old.schema, new.schema, key=lambda schema: schema.event is not None)
    schema = event_schema(evolve(labelled, features=_features(old, new)), event, rows)
    if by is not None:
        checks.one_of("by", by, ("answer", "rate"))
    own_events = (rules.schema.event if event is None else None for rules in both)
    wanted = [schema.event if own is None else own for own in own_events]
    tolerance = checks.number("tolerance", tolerance, 0)
    aspects = _aspects(both, wanted, by, tolerance)
    aspect, (overlaps, partial) = _first_difference(old, new, aspects)
    before, after = aspect.before, aspect.after
    if partial and not overlaps and rows is None:
        raise TooManyPiecesError
    has_one_answer = all(len(set(map(as_text, [*a.before, *a.after]))) == 1 for a in aspects)
    readings = {} if has_one_answer else _readings(*given)

    trials = None
    if rows is not None:
        rows = table = rows if isinstance(rows, Dataset) else open_table(rows, {}, schema.positions)

        def read(rules: RuleList, other: RuleList) -> Dataset:
            own = evolve(schema, features=_features(rules, other))
            return perhaps_labelled(table, own, schema.positions, weights, numbers_too=True)

        data = read(old, new)
        _require_a_reader(table, *given)
        trials = Trials(
            Trial(old, data, before), Trial(new, read(new, old) if readings else data, after)
        )
    regions = []
    for overlap in overlaps:
        i, j, parts = overlap
        size, events = trials.in_region(overlap) if trials else (None, None)
        numbers = old.rules[i].number, new.rules[j].number
        regions.append(Difference(before[i], after[j], *numbers, size, events, parts))
    if trials:
        regions.sort(key=lambda region: -(region.rows or 0))
    swaps = _largest_first(trials.swaps(aspect.differ), regions) if trials else []
    of_numbers = aspect.by == "answer" and all(rules.concludes == "number" for rules in both)
    change = Comparison(
        Differences(regions, schema, aspect.by, of_numbers),
        Swaps(swaps, aspect.by, of_numbers),
        float(trials.old.data.weights.sum()) if trials else None,
        partial=partial,
        entered=tuple(name for name in given[1].tested if name not in given[0].tested),
        left=tuple(name for name in given[0].tested if name not in given[1].tested),
        scores=FrozenDict(_scores(trials, list(map(len, given))) if trials else {}),
        readings=FrozenDict(readings),
        tolerance=tolerance,
        judged=tuple(each.by for each in aspects),
        totals=FrozenDict(_totals(given, trials, rows, weights, amount, payoffs)),
    )
    if "rate" in change.judged:
        return evolve(change, rates_differ=by is None and aspect.by == "rate" and bool(overlaps))
    return evolve(change, rates_differ=change.equivalent and _rates_differ(old, new))
