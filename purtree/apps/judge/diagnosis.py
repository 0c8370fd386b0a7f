"""A model as a diagnostic test: the two-by-two table, and what follows from it."""

import math
from contextlib import suppress
from functools import partial

import numpy as np
from attrs import frozen
from toolz import unique

from purtree.apps.judge.counting import event_schema, whole_rules
from purtree.apps.judge.exact import Proportion, cells_of, proportion
from purtree.apps.judge.rated import interval_heading
from purtree.apps.judge.totals import known_rates
from purtree.base import checks
from purtree.base.blocks import Grid
from purtree.base.choices import TextStyle
from purtree.base.display import Say, Tabled
from purtree.base.errors import DataError, OptionError
from purtree.base.phrases import percent, shown, whole
from purtree.base.remedies import remedy
from purtree.base.tables import Column, Table
from purtree.base.values import Floats, Value, ratio
from purtree.core.rules.model import Model
from purtree.core.tree.actions import for_safe_rows
from purtree.core.tree.policy import last_cut_off
from purtree.core.tree.stats import Counts


@frozen
class Estimate:
    """An observed figure, whose true value is from `low` to `high`.

    The value is NaN without rows to give it. The bounds are None where no interval would cover.
    """

    value: float
    low: float | None
    high: float | None


_PROPORTIONS = ("sensitivity", "specificity", "ppv", "npv")
_RATIOS = ("lr_positive", "lr_negative")


def _ratio_text(number: float) -> str:
    if not math.isfinite(number):
        return "-" if math.isnan(number) else "∞"
    return f"{number:.2g}" if 0 < number < 0.01 else f"{number:.2f}"


@frozen
class Diagnosis(Tabled):
    """How the `positive` answers of a model agree with the `event`.

    `tp` and `fn` are the events that are found and missed. `fp` and `tn` are the other rows that
    test positive and negative. `ppv` and `npv` are the predictive values, and `lr_positive` and
    `lr_negative` the likelihood ratios.
    """

    tp: float
    fp: float
    fn: float
    tn: float
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    lr_positive: Estimate
    lr_negative: Estimate
    positive: tuple[Value, ...]
    target: str
    event: Value
    confidence: float

    def _two_by_two(self, say: Say) -> Grid:
        event = f"{shown(self.target)} = {shown(self.event)}"
        positive = say["tests positive"].format(say["comma"].join(map(shown, self.positive)))
        rows = [
            [positive, whole(self.tp), whole(self.fp)],
            [say["tests negative"], whole(self.fn), whole(self.tn)],
        ]
        return Grid([say["test result"], event, say["not the event"]], rows, "<>>")

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        def written(name: str, number: float) -> str:
            return percent(number) if name in _PROPORTIONS else _ratio_text(number)

        def value(name: str) -> str:
            return written(name, getattr(self, name).value)

        def bounds(name: str) -> str:
            own = getattr(self, name)
            if own.low is None or math.isnan(own.value):
                return "-"
            return f"{written(name, own.low).removesuffix('%')}–{written(name, own.high)}"

        def part(field: str, heading: str) -> Column:
            return Column(field, say[heading], get=lambda name: getattr(getattr(self, name), field))

        columns = [
            Column("measure", say["measure"], lambda name: say[f"measure {name}"], "<", str),
            part("value", "estimate"),
            part("low", "lower"),
            part("high", "upper"),
            Column(None, say["estimate"], value, get=str),
            Column(None, interval_heading(self.confidence, say), bounds, get=str),
        ]
        notes = [say["flattered"]] if self.sensitivity.low is None else []
        return Table([*_PROPORTIONS, *_RATIOS], columns, [self._two_by_two(say)], notes)


def _quotient(above: float, below: float) -> float:
    return math.inf if above > 0 and below == 0 else ratio(above, below)


def _lowest_ratio(above: Proportion, below: Proportion, level: float) -> float:
    """From the two proportions' own bounds, by MOVER-R (Donner and Zou, 2012)."""
    if not (above.size and above.value and below.size):
        return 0.0
    low, high = above.low(level), below.high(level)
    of_above, of_below = low * (2 * above.value - low), high * (2 * below.value - high)
    product = above.value * below.value
    return ratio(of_above, product + math.sqrt(max(product**2 - of_above * of_below, 0)))


def _share_estimate(observed: Proportion, level: float | None) -> Estimate:
    if level is None:
        return Estimate(observed.value, None, None)
    return Estimate(observed.value, observed.low(level), observed.high(level))


def _ratio_estimate(above: Proportion, below: Proportion, level: float | None) -> Estimate:
    value = _quotient(above.value, below.value)
    if level is None:
        return Estimate(value, None, None)
    highest = _quotient(1, _lowest_ratio(below, above, level))
    return Estimate(value, _lowest_ratio(above, below, level), highest)


def _usual_positive(model: Model, event: Value | None) -> Value | None:
    """Of two actions, that for the higher rate. A third might stand for either result."""
    if len(model.actions) != 2 or event is None:
        return event
    code = model.schema.target.codes[event]
    counts: dict[Value, Floats] = {}
    for rule in model.rule_list:
        if isinstance(rule.stats, Counts) and rule.support:
            counts[rule.conclusion] = np.add(counts.get(rule.conclusion, 0), tuple(rule.stats))
    rates = {action: own[code] / own.sum() for action, own in counts.items()}
    if len(set(rates.values())) == 2:
        return max(rates, key=rates.__getitem__)
    safe = for_safe_rows(model.actions)
    return event if safe is None else next(own for own in model.actions if own != safe)


def _positives(model: Model, given: object) -> tuple[Value, ...]:
    answer = model.rule_list.answer
    chosen = list(given) if isinstance(given, list | tuple) else [given]
    known = [answer.decode(answer.encode(each)) for each in chosen]
    if not known or None in known:
        raise OptionError(
            "diagnose needs the answers that count as a positive test. "
            f"Name some of {checks.listing(answer.categories)} with {remedy('positive')}."
        )
    return tuple(unique(known))


def diagnose(
    model: Model,
    rows: object = None,
    *,
    positive: object = None,
    event: object = None,
    confidence: float = 0.95,
) -> Diagnosis:
    """Sensitivity, specificity, predictive values and likelihood ratios, each with its interval.

    `positive` is the answer that counts as a positive test, or a list of them. By default it is the
    event's own class, or that of a policy's two actions which has the higher rate.

    The intervals are Clopper and Pearson's, by the effective size of sampled or grouped rows, and
    those of the ratios are built from them. The rows that chose a tree give none.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(76, 4), (6, 14)], classes=["well", "ill"])
    >>> found = pt.evaluation.diagnose(tree, event="ill")
    >>> found.tp, found.fn, round(found.sensitivity.value, 2), found.ppv.value
    (14.0, 4.0, 0.78, 0.7)
    """
    rules = whole_rules(model, "diagnose")
    schema = event_schema(rules.schema, event, rows)
    if schema.event is None and rules.concludes == "class" and positive is not None:
        event = _positives(model, positive)[0]
    rates = known_rates(model, rows, "diagnose", event=event, confidence=confidence)
    ledger, event = rates.ledger, rates.rules.schema.event
    if positive is None:
        positive = _usual_positive(model, event)
    answers = _positives(model, positive)
    events = cells_of(ledger, range(len(rules)), rates.code)
    flagged = cells_of(ledger, (n for n, rule in enumerate(rules) if rule.conclusion in answers))
    level = (1 + rates.confidence) / 2 if rates.basis == "other rows" else None
    share = partial(proportion, ledger)
    sensitivity, specificity = share(flagged, events), share(~flagged, ~events)
    return Diagnosis(
        tp=float(ledger.stats[flagged & events].sum()),
        fp=float(ledger.stats[flagged & ~events].sum()),
        fn=float(ledger.stats[~flagged & events].sum()),
        tn=float(ledger.stats[~flagged & ~events].sum()),
        sensitivity=_share_estimate(sensitivity, level),
        specificity=_share_estimate(specificity, level),
        ppv=_share_estimate(share(events, flagged), level),
        npv=_share_estimate(share(~events, ~flagged), level),
        lr_positive=_ratio_estimate(sensitivity, specificity.rest, level),
        lr_negative=_ratio_estimate(sensitivity.rest, specificity, level),
        positive=answers,
        target=schema.target.heading,
        event=ledger.classes[rates.code or 0],
        confidence=rates.confidence,
    )


def diagnosis_of(model: Model, rows: object, positive: object) -> Diagnosis | None:
    """Where it is asked for, or where a model gives an answer that plainly stands for its event."""
    if positive is not None:
        return diagnose(model, rows, positive=positive)
    positive = last_cut_off(model).get("positive") if len(model.actions) <= 2 else None
    meant = positive or model.schema.event
    if meant is None or all(rule.conclusion != meant for rule in model.rule_list):
        return None
    with suppress(DataError):  # The rows have a class that the model lacks, as the scores show.
        return diagnose(model, rows, positive=positive)
    return None
