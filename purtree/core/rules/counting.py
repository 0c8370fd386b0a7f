"""Giving rules the counts of some rows."""

import numpy as np
from attrs import evolve

from purtree.base import checks
from purtree.base.errors import DataError
from purtree.base.frozen import FrozenDict
from purtree.base.values import Ints
from purtree.core.data.dataset import Dataset
from purtree.core.data.profiles import profiles_of
from purtree.core.data.weighting import design_of
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.counting import Source, in_memory
from purtree.core.tree.stats import Counts, Stats, merge, tally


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


def counted(rules: RuleList, source: Source) -> RuleList:
    """The same rules with the figures of the rows that each gets. One without any borrows all."""
    schema = rules.schema
    data = in_memory(source, schema, rules.tested, "The data")
    if new := data.classes[len(schema.classes) :]:
        raise DataError(f"The data has classes that the rules lack: {checks.listing(new)}.")
    found = rules.rules_of(len(data), data.columns)
    parts = tally(schema.target, data.y, data.weights, found, len(rules))
    units = np.nan_to_num(design_of(data).units(np.arange(len(data)), found, len(rules)), nan=1)
    parts = [evolve(own, unit=unit) for own, unit in zip(parts, units.tolist(), strict=True)]
    everything = merge(parts)
    missing = map(FrozenDict, missing_in(rules, data, found))
    parts = [evolve(own, missing=absent) for own, absent in zip(parts, missing, strict=True)]

    def with_counts(rule: Rule, own: Stats) -> Rule:
        stats, confidence = own if own.weight else everything, None
        if isinstance(stats, Counts) and rules.concludes == "class":
            confidence = stats[schema.target.codes[rule.conclusion]] / sum(stats)
        return Rule(
            rule.number,
            rule.conditions,
            rule.conclusion,
            own.weight,
            confidence,
            stats,
            name=rule.name,
        )

    return rules.vouched(
        rules=map(with_counts, rules, parts),
        schema=data.schema,
        class_weight=None,
        calibrated=False,
        profiles=profiles_of(data, rules.tested),
    )
