"""Giving rules the counts of some rows."""

import numpy as np
from attrs import evolve

from purtree.base import checks
from purtree.base.errors import DataError
from purtree.base.values import Ints
from purtree.core.data.dataset import Dataset
from purtree.core.data.profiles import profiled
from purtree.core.data.weighting import design_of
from purtree.core.rules.match import fired
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.stats import Stats, merge, noted, tally, unit_of, weight_of, with_unit
from purtree.formats.tables.conform import conform


def missing_in(rules: RuleList, data: Dataset, found: Ints) -> list[dict[str, float]]:
    """For each rule, how many of the rows that it got were missing in each of its columns."""
    counts = {}
    for name in rules.tested:
        absent = np.isnan(data.values[data.schema.positions[name]])
        counts[name] = np.bincount(found[absent], data.weights[absent], len(rules)).tolist()
    return [
        {c.feature: counts[c.feature][i] for c in rule.conditions if counts[c.feature][i]}
        for i, rule in enumerate(rules)
    ]


def counted(rules: RuleList, source: object) -> RuleList:
    """The same rules with the figures of the rows that each gets. One without any borrows all."""
    schema = rules._labelled
    data = conform(source, schema, rules.tested, "The data")
    if new := data.classes[len(schema.classes) :]:
        raise DataError(f"The data has classes that the rules lack: {checks.listing(new)}.")
    found = fired(rules, len(data), dict(zip(data.features, data.values, strict=True)))
    parts = tally(schema.target, data.y, data.weights, found, len(rules))
    if not data.schema.sampling.is_plain:
        units = design_of(data).units(np.arange(len(data)), found, len(rules)).tolist()
        parts = list(map(with_unit, parts, units))
    everything = merge(parts)
    missing = missing_in(rules, data, found)
    parts = [noted(own, unit_of(own), absent) for own, absent in zip(parts, missing, strict=True)]

    def with_counts(rule: Rule, own: Stats) -> Rule:
        stats, confidence = own if weight_of(own) else everything, None
        if isinstance(stats, tuple) and rules.concludes == "class":
            confidence = stats[schema.target.codes[rule.conclusion]] / sum(stats)
        return Rule(
            rule.number,
            rule.conditions,
            rule.conclusion,
            weight_of(own),
            confidence,
            stats,
            name=rule.name,
        )

    trained = profiled(evolve(rules.schema, sampling=data.schema.sampling), data, rules.tested)
    return rules.vouched(rules=map(with_counts, rules, parts), schema=trained, class_weight=None)
