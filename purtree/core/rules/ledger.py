"""A model's rules, counted on some rows. Whatever judges a model groups the lines of this."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from purtree.base import checks
from purtree.base.errors import DataError
from purtree.base.frozen import EMPTY, FrozenDict
from purtree.base.values import Floats, Ints, Value
from purtree.core.data.dataset import Dataset
from purtree.core.data.profiles import profiles_of
from purtree.core.data.weighting import Design, design_of, outcomes_of
from purtree.core.rules.model import Model
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.counting import Counting, LabelledRows, Source, in_memory
from purtree.core.tree.stats import Counts, Stats, as_matrix, from_matrix, merge, tally


class Placement(NamedTuple):
    """Rows in memory, the position of each one's rule, and how alike the rows of a group are."""

    data: Dataset
    found: Ints
    design: Design


@frozen(eq=False)
class Ledger:
    """A line for each rule, with what was observed of the rows that it answers for.

    A line of `stats` has the weight of each of the `classes` or, without any, the weight, mean and
    variance of the target. `units` has the weight that is worth one independent row, and `missing`
    the weight that lacks a value in each of the rule's columns. Rows in memory have a `placement`.
    If they have amounts, `amounts` is as `stats`, with each row counted by its amount.
    """

    rules: RuleList
    classes: tuple[Value, ...]
    stats: Floats
    units: Floats
    placement: Placement | None = None
    amounts: Floats | None = None
    is_own: bool = False  # The lines are the rules' own statistics.

    @cached_property
    def rows(self) -> Floats:
        """The weight of each rule's rows whose outcome is known."""
        return _weights(self.stats, self.classes)

    @cached_property
    def all_rows(self) -> Floats:
        """The same, with the rows whose outcome is not known yet."""
        if self.placement is None:
            return self.rows
        data, found, _ = self.placement
        return np.bincount(found, data.weights, len(self.rules)).astype(np.float64)

    @cached_property
    def sizes(self) -> Floats:
        """How many independent rows each rule's rows are worth."""
        return self.rows / self.units

    @cached_property
    def missing(self) -> list[Mapping[str, float]]:
        """An engine does not count these."""
        if self.placement is not None:
            return _missing(self.rules, self.placement)
        counted = (rule.stats if self.is_own and rule.support else None for rule in self.rules)
        return [stats.missing if stats else EMPTY for stats in counted]

    @cached_property
    def _within_rules(self) -> tuple[Design, Ints, Ints, Floats] | None:
        """For grouped rows: a stricter design, the rows with outcomes, their rules and units."""
        if self.placement is None or self.placement.data.groups is None:
            return None
        data, found, design = self.placement
        known = np.flatnonzero(~np.isnan(data.y))
        design = design.allowing_for(known, outcomes_of(data, known), found[known])
        return design, known, found[known], design.units(known, found[known], len(self.rules))

    def crowding(self, members: Sequence[int]) -> float:
        """How many times fewer independent rows some rules have together than their `sizes` say.

        A group of rows can lie across rules. And the differences between rules can hide how alike
        its rows are, until each row is measured from its own rule's mean.
        """
        if self._within_rules is None or not (rows := self.rows[list(members)]).any():
            return 1.0
        design, known, found, units = self._within_rules
        unit = design.unit(known[np.isin(found, members)]) if members[1:] else units[members[0]]
        return float(unit / np.average(self.units[list(members)], weights=rows))


def _weights(stats: Floats, classes: Sequence[Value]) -> Floats:
    return stats.sum(axis=1) if classes else stats[:, 0]


def _missing(rules: RuleList, placement: Placement) -> list[Mapping[str, float]]:
    data, found, _ = placement
    weights = {}
    for name in rules.tested:
        absent = np.isnan(data.columns[name])
        weights[name] = np.bincount(found[absent], data.weights[absent], len(rules)).tolist()

    def of_rule(position: int, rule: Rule) -> Mapping[str, float]:
        own = {c.feature: weights[c.feature][position] for c in rule.conditions}
        return FrozenDict({name: weight for name, weight in own.items() if weight})

    return [of_rule(position, rule) for position, rule in enumerate(rules)]


def training_ledger(rules: RuleList) -> Ledger | None:
    """What the rules were made with, if all of them know that."""
    known = [rule.stats for rule in rules if rule.stats]
    if not known or len(known) < len(rules):
        return None
    # A rule without rows has borrowed its statistics.
    stats = as_matrix(known) * [[rule.support > 0] for rule in rules]
    units = np.array([own.unit for own in known])
    return Ledger(rules, rules.schema.classes, stats, units, is_own=True)


def placed_ledger(
    rules: RuleList, data: Dataset, found: Ints, amounts: Floats | None = None
) -> Ledger:
    """Of rows whose rules have been `found`. Some of them may have no outcome."""
    known = np.flatnonzero(~np.isnan(data.y))
    design = design_of(data)

    def tallied(weights: Floats) -> Floats:
        target = data.schema.target
        return as_matrix(tally(target, data.y[known], weights[known], found[known], len(rules)))

    return Ledger(
        rules,
        data.classes,
        tallied(data.weights),
        np.nan_to_num(design.units(known, found[known], len(rules)), nan=1),
        Placement(data, found, design),
        None if amounts is None else tallied(data.weights * amounts),
    )


def _engine_ledger(model: Model, rows: Counting) -> Ledger:
    classes, lines = rows.count_rules(model)
    stats = as_matrix(lines)
    weights = squares = _weights(stats, classes)
    if (squared := rows.squared()) is not None:
        squares = _weights(as_matrix(squared.count_rules(model)[1]), classes)
    units = np.divide(squares, weights, out=np.ones(len(lines)), where=weights > 0)
    return Ledger(model.rule_list, classes, stats, units)


def ledger_of(model: Model, rows: LabelledRows, amounts: Floats | None = None) -> Ledger:
    """Of rows in memory, which may have `amounts`, or in an engine."""
    if not isinstance(rows, Dataset):
        return _engine_ledger(model, rows)
    return placed_ledger(model.rule_list, rows, model.rules_of(len(rows), rows.columns), amounts)


def counted(rules: RuleList, source: Source) -> RuleList:
    """The same rules with the figures of the rows that each gets. One without any borrows all."""
    schema = rules.schema
    data = in_memory(source, schema, rules.tested, "The data")
    if new := data.classes[len(schema.classes) :]:
        raise DataError(f"The data has classes that the rules lack: {checks.listing(new)}.")
    ledger = placed_ledger(rules, data, rules.rules_of(len(data), data.columns))
    bare = from_matrix(ledger.stats, schema.target)
    lines = [
        evolve(own, unit=unit, missing=missing)
        for own, unit, missing in zip(bare, ledger.units.tolist(), ledger.missing, strict=True)
    ]
    everything = evolve(merge(lines), missing=EMPTY)

    def with_counts(rule: Rule, own: Stats) -> Rule:
        stats = own if own.weight else everything
        confidence = None
        if isinstance(stats, Counts) and rules.concludes == "class":
            confidence = stats[schema.target.codes[rule.conclusion]] / stats.weight
        figures = own.weight, confidence, stats
        return Rule(rule.number, rule.conditions, rule.conclusion, *figures, name=rule.name)

    return rules.vouched(
        rules=map(with_counts, rules, lines),
        schema=data.schema,
        class_weight=None,
        calibrated=False,
        profiles=profiles_of(data, rules.tested),
    )
