"""Giving rules the counts of some rows."""

from purtree import _checks
from purtree.data.conform import conform
from purtree.errors import DataError
from purtree.rules.match import fired
from purtree.rules.records import Rule, RuleList
from purtree.tree.stats import Stats, merge, tally, weight_of


def counted(rules: RuleList, source: object) -> RuleList:
    """The same rules with the figures of the rows that each gets. One without any borrows all."""
    schema = rules._labelled
    data = conform(source, schema, rules._tested, "The data")
    if new := data.classes[len(schema.classes) :]:
        raise DataError(f"The data has classes that the rules lack: {_checks.listing(new)}.")
    found = fired(rules, len(data), dict(zip(data.features, data.values, strict=True)))
    parts = tally(schema.target, data.y, data.weights, found, len(rules))
    everything = merge(parts)

    def with_counts(rule: Rule, own: Stats) -> Rule:
        stats, confidence = own if weight_of(own) else everything, None
        if isinstance(stats, tuple) and rules._concludes == "class":
            confidence = stats[schema.target.codes[rule.conclusion]] / sum(stats)
        return Rule(
            rule.number, rule.conditions, rule.conclusion, weight_of(own), confidence, stats
        )

    return rules._sound(rules=map(with_counts, rules, parts), class_weight=None)
