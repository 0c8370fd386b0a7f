"""The rows, events, amounts and payoffs of each rule, from which any set of rules is summed."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from attrs import evolve, frozen

from purtree.apps.judge.rated import Basis
from purtree.apps.judge.scoring import event_schema
from purtree.apps.judge.segments import (
    are_training_counts,
    counted_rules,
    interval,
    ratio,
    rule_tally,
    training_basis,
    training_counts,
    training_units,
)
from purtree.apps.sources import in_engine, labelled
from purtree.base import checks
from purtree.base.checks import find_name
from purtree.base.errors import DataError, OptionError
from purtree.base.remedies import remedy
from purtree.base.values import Floats, Ints
from purtree.core.data.dataset import Dataset
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature, Schema, class_code, event_code
from purtree.core.data.weighting import Design, design_of
from purtree.core.rules.model import for_event
from purtree.core.rules.records import RuleList
from purtree.core.tree.record import Tree
from purtree.core.tree.stats import as_matrix, tally
from purtree.formats.tables.conform import conform

Payoffs: TypeAlias = Mapping[Any, float]

# What is summed for a set of rules. The squares give its effective size.
_ROWS, _EVENTS, _SQUARES, _EXPECTED, _DOUBTED, _AMOUNT, _AT_RISK, _PROFIT = range(8)


class Figures(NamedTuple):
    rows: float
    share: float
    events: float
    rate: float
    low: float
    high: float
    amount: float | None
    amount_rate: float | None
    profit: float | None


@frozen(eq=False)
class Ledger:
    """`entries` has a row of sums for each rule. `grouped` has each grouped row's rule."""

    rules: RuleList
    entries: Floats
    basis: Basis
    has_amount: bool
    has_payoffs: bool
    grouped: tuple[Design, Ints] | None = None

    def size(self, members: Sequence[int], sums: Floats) -> float:
        """How many independent rows some rules' rows are worth."""
        if not sums[_ROWS]:
            return 0.0
        if self.grouped is None:
            return float(sums[_ROWS] ** 2 / sums[_SQUARES])
        design, found = self.grouped
        return float(sums[_ROWS]) / design.unit(np.flatnonzero(np.isin(found, members)))

    def figures(self, members: Sequence[int], sums: Floats, confidence: float) -> Figures:
        rows, events, _, expected, doubted, amount, at_risk, profit = sums.tolist()
        centres = [events, expected, doubted] if self.basis == "calibrated" else [events]
        rates = [min(ratio(centre, rows), 1) for centre in centres]
        bounds = interval(rates, self.size(members, sums), confidence)
        return Figures(
            rows,
            min(ratio(rows, float(self.entries[:, _ROWS].sum())), 1),
            events,
            rates[0],
            *((math.nan, math.nan) if math.isnan(events) else bounds),
            amount if self.has_amount else None,
            ratio(at_risk, amount) if self.has_amount else None,
            profit if self.has_payoffs else None,
        )


def _prices(payoffs: object, target: Feature) -> Floats:
    if not isinstance(payoffs, Mapping):
        raise OptionError("payoffs must be {class: what a row of it gains if it is taken}.")
    prices = np.full(len(target.categories), np.nan)
    for label, gain in payoffs.items():
        code = class_code(target, label, "payoffs")
        prices[code] = checks.number(f"payoffs[{label!r}]", gain, -1e100, 1e100)
    if lacking := [
        c for c, price in zip(target.categories, prices, strict=True) if np.isnan(price)
    ]:
        raise OptionError(f"payoffs has none for {checks.listing(lacking)}.")
    return prices


def _unseen(name: str, schema: Schema) -> Feature:
    """A column of numbers that the model lacks, read as all its own columns were."""
    notations = [feature.notation for feature in (schema.target, *schema.features)]
    words = set.intersection(*(set(own.missing_values) for own in notations))
    marks = {(own.decimal, own.thousands) for own in notations if own.decimal}
    decimal, thousands = marks.pop() if len(marks) == 1 else (None, None)
    shared = Notation(missing_values=tuple(sorted(words)), decimal=decimal, thousands=thousands)
    return Feature(name, notation=shared)


def _with_amounts(source: object, rules: RuleList, name: str) -> tuple[Dataset, Floats]:
    """Labelled rows, and the amount of each."""
    if in_engine(source) is not None:
        raise OptionError(f"{remedy('amount')} needs the rows in memory, and not in an engine.")
    schema = rules.schema
    known = find_name(checks.instance("amount", name, str), list(schema.positions))
    if known is None:
        schema = evolve(schema, features=schema.features.append(_unseen(known := name, schema)))
    elif schema.feature(known).kind != "numeric":
        raise OptionError(f"The amount must be a column of numbers, and {known!r} is not.")
    data = conform(source, schema, list(dict.fromkeys([*rules.tested, known])), "The table")
    amounts = data.values[schema.positions[known]]
    faults = {"missing": np.isnan(amounts), "negative": amounts < 0, "infinite": np.isinf(amounts)}
    for fault, rows in faults.items():
        if rows.any():
            raise DataError(
                f"The amount, {known!r}, is {fault} in {rows.sum():,} of the {len(data):,} rows, "
                f"first in labelled row {rows.argmax() + 1:,}. Mend them, or leave them out."
            )
    return data, amounts


def _rules_of_rows(rules: RuleList, data: Dataset) -> Ints:
    return rules.rules_of(len(data), data.columns)


def _event_or_none(schema: Schema) -> int | None:
    try:
        return event_code(schema, "A rate")
    except OptionError:
        return None


def ledger(
    model: Tree | RuleList,
    rows: object,
    user: str,
    *,
    amount: str | None = None,
    payoffs: Payoffs | None = None,
    event: object = None,
) -> Ledger:
    """Of some labelled rows, or without any of the training counts."""
    rules = counted_rules(model, user)
    schema = event_schema(rules.schema, event, rows)
    if not schema.classes:
        raise OptionError(f"{user} needs classes, and {schema.target.name!r} is a numeric target.")
    code, by_amount, grouped = _event_or_none(schema), None, None
    if rows is None:
        counts, units = training_counts(rules), training_units(rules)
        if counts is None or amount is not None:
            raise OptionError(
                f"{user} needs rows here, since the model has no such sums of its own."
            )
    else:
        if amount is None:
            rows = labelled(rows, rules.schema, rules.tested, "The table")
        else:
            rows, amounts = _with_amounts(rows, rules, amount)
            weights, found = rows.weights * amounts, _rules_of_rows(rules, rows)
            by_amount = as_matrix(tally(rows.schema.target, rows.y, weights, found, len(rules)))
        counts, units = rule_tally(model, rules, rows)
        if isinstance(rows, Dataset) and rows.groups is not None:
            grouped = design_of(rows), _rules_of_rows(rules, rows)
    worth = counts if by_amount is None else by_amount
    entries = np.full((len(rules), 8), np.nan)
    entries[:, _ROWS], entries[:, _AMOUNT] = counts.sum(axis=1), worth.sum(axis=1)
    entries[:, _SQUARES] = units * entries[:, _ROWS]
    basis = training_basis(rules) if are_training_counts(counts, rules) else "other rows"
    if code is not None:
        entries[:, _EVENTS], entries[:, _AT_RISK] = counts[:, code], worth[:, code]
        if basis == "calibrated":
            rates = np.array([(own.rates[code], (own.doubted or own.rates)[code]) for own in rules])
            entries[:, [_EXPECTED, _DOUBTED]] = rates * entries[:, [_ROWS]]
        rules = for_event(rules, schema.classes[code])
    if payoffs is not None:
        if worth.shape[1] > len(schema.classes):
            raise DataError("The rows have a class that the model lacks, and so no payoff.")
        entries[:, _PROFIT] = worth @ _prices(payoffs, schema.target)
    return Ledger(rules, entries, basis, amount is not None, payoffs is not None, grouped)
