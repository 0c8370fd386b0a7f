"""Which rule answers for a row, found from the rules' own conditions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.base.values import Floats, Ints
from purtree.core.data.schema import Feature
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.conditions import Condition, Interval, holds, union
from purtree.formats.tables.conform import encode_rows

_BLOCK = 32  # Neighbouring rules are alike, so the rows that none could match are set aside first.


def covered(
    rules: Iterable[Rule],
    features: Mapping[str, Feature],
    among: Ints,
    columns: Mapping[str, Floats],
) -> Iterator[Ints]:
    """The rows that meet each rule. Conditions shared with the rule before are tested once."""
    tested: list[Condition] = []
    rows: list[Ints] = [among]
    for rule in rules:
        shared = 0
        for mine, theirs in zip(rule.conditions, tested, strict=False):
            if mine is not theirs:
                break
            shared += 1
        del tested[shared:], rows[shared + 1 :]
        for condition in rule.conditions[shared:]:
            if not len(rows[-1]):
                break
            left, name = rows[-1], condition.feature
            tested.append(condition)
            rows.append(left[holds(condition, features[name], columns[name][left])])
        yield rows[-1]


def _hull(rules: Sequence[Rule], features: Mapping[str, Feature]) -> Iterator[Condition]:
    """Conditions that a row meets if it meets any of some rules."""
    regions = [{c.feature: c for c in rule.conditions} for rule in rules]
    for name in set(regions[0]).intersection(*regions):
        own = [region[name] for region in regions]
        if spans := [c for c in own if isinstance(c, Interval)]:
            low, high = min(c.low for c in spans), max(c.high for c in spans)
            yield Interval(name, low, high, True, True, any(c.missing for c in own))
        else:
            yield union(own, features[name])


def fired(rules: RuleList, n_rows: int, columns: Mapping[str, Floats]) -> Ints:
    """The position in the list of the rule that answers for each row."""
    ordered = rules.by_priority("Predicting")
    found = np.full(n_rows, -1)
    for start in range(0, len(ordered), _BLOCK):
        block, left = ordered[start : start + _BLOCK], np.flatnonzero(found < 0)
        for condition in _hull(block, rules.tested) if len(left) > _BLOCK else ():
            name = condition.feature
            left = left[holds(condition, rules.tested[name], columns[name][left])]
        matches = covered(block, rules.tested, left, columns) if len(left) else ()
        for position, rows in enumerate(matches, start):
            found[rows[found[rows] < 0]] = position
    return len(rules) - 1 - found if rules.match == "last" else found


def fired_for(rules: RuleList, rows: object, options: Mapping[str, object]) -> Ints:
    return fired(rules, *encode_rows(rows, rules.schema, rules.tested, options))


def has_classes(rules: RuleList) -> bool:
    return rules.concludes == "class"


def _is_rated(rules: RuleList) -> bool:
    """Actions have rates where they come from a tree's policy, or where an event is named."""
    is_policy = rules.origin in ("tree", "shortened") or rules.schema.event is not None
    return has_classes(rules) or bool(rules.outcome and rules.outcome.is_discrete and is_policy)


def has_shares(rules: RuleList) -> bool:
    width = len(rules._labelled.classes)
    counted = (isinstance(r.stats, tuple) and len(r.stats) == width and any(r.stats) for r in rules)
    return _is_rated(rules) and all(counted)


def class_shares(rules: RuleList, user: str) -> Floats:
    """Each rule's class proportions."""
    if not has_shares(rules):
        if not _is_rated(rules):
            advice = " For the rates beside actions, name the event." if rules.outcome else ""
            raise OptionError(f"{user} needs a classification model, with classes.{advice}")
        raise OptionError(
            f"{user} needs a classification model, with class counts in every rule's stats. "
            f"To count rules, give {remedy('purtree.parse_rules')} a table."
        )
    counts = np.array([rule.stats for rule in rules], dtype=np.float64)
    if all(rule.shares for rule in rules):
        return np.array([rule.shares for rule in rules])
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
