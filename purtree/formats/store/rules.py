"""The file of a rule list: versioned JSON with a line for each rule."""

import math
from collections.abc import Callable, Sequence
from typing import Any, get_args

from attrs import asdict, evolve

from purtree.base import checks
from purtree.base.errors import ModelError
from purtree.base.values import Value
from purtree.core.rules.checking import checked_rules
from purtree.core.rules.records import Derivation, Outlook, Rule, RuleList, per_condition
from purtree.core.tree.conditions import Condition, Interval, IsMissing, OneOf, comparisons
from purtree.core.tree.stats import Moments, Stats
from purtree.formats.store.shared import (
    costs_json,
    entry,
    feature_json,
    features_json,
    notes_json,
    only_keys,
    read_class_weight,
    read_costs,
    read_feature,
    read_notes,
    read_number,
    read_numbers,
    read_schema,
    read_stats,
    stats_json,
    training_json,
)

FORMAT = "purtree.rule-list"
VERSION = 2
_KEYS = (
    "format",
    "version",
    "match",
    "origin",
    "target",
    "outcome",
    "event",
    "costs",
    "sampling",
    "layout",
)
_FIGURES = ("confidence", "value")
_RULE_KEYS = ("number", "conditions", "conclusion", "support", "stats", "shares", "name", *_FIGURES)
_STORED_KEYS = (*_RULE_KEYS, "unit", "missing_rows", "outlook")


def condition_json(condition: Condition, bound: Callable[[float], object]) -> dict[str, object]:
    record: dict[str, object] = {"feature": condition.feature}
    if isinstance(condition, OneOf):
        record["in"] = condition.values
    elif isinstance(condition, Interval):
        record["range"] = {sign: bound(end) for sign, end in comparisons(condition)}
    return {**record, "missing": condition.missing}


def rule_json(rule: Rule, condition: Callable[[Condition], object]) -> dict[str, object]:
    fields = asdict(
        rule, recurse=False, filter=lambda own, value: value is not None and own.name in _RULE_KEYS
    )
    stats = {"stats": stats_json(rule.stats)} if isinstance(rule.stats, Moments) else {}
    if math.isnan(rule.support):
        fields["support"] = None
    return {**fields, "conditions": list(map(condition, rule.conditions)), **stats}


def _stored_rule(rule: Rule, condition: Callable[[Condition], object]) -> dict[str, object]:
    outlook = {"outlook": rule._outlook._asdict()} if rule._outlook else {}
    return {**rule_json(rule, condition), **notes_json(rule.stats), **outlook}


def _outlook(record: dict[str, Any], n_classes: int) -> Outlook:
    only_keys(record, Outlook._fields)
    expected = read_numbers(record, "expected")
    doubted = read_numbers(record, "doubted")
    is_sound = all(0 <= share <= 1 for share in (*expected, *doubted))
    if not (is_sound and len(expected) == len(doubted) == n_classes):
        raise ModelError(f"a rule's outlook needs {n_classes} shares, one a class.")
    return Outlook(expected, doubted, entry(record, "calibrated", bool))


def rules_document(rules: RuleList) -> dict[str, object]:
    rules.by_priority("save")
    condition = per_condition(rules, lambda c, _: condition_json(c, float))
    return {
        "format": FORMAT,
        "version": VERSION,
        "match": rules.match,
        "origin": rules.origin,
        "target": feature_json(rules.schema.target),
        **({"outcome": feature_json(rules.outcome)} if rules.outcome else {}),
        **({} if rules.schema.event is None else {"event": rules.schema.event}),
        "costs": costs_json(rules.costs, rules.schema),
        "class_weight": rules.class_weight,
        **training_json(rules.schema),
        "features": features_json(rules.schema),
        "rules": (_stored_rule(rule, condition) for rule in rules),
    }


def _condition(record: Any) -> Condition:
    name, missing = entry(record, "feature", str), entry(record, "missing", bool)
    only_keys(record, ("feature", "missing", "in" if "in" in record else "range"))
    if "in" in record:
        return OneOf(name, tuple(entry(record, "in", list)), missing)
    if "range" not in record and missing:
        return IsMissing(name)
    ends = {sign: read_number(end) for sign, end in entry(record, "range", dict).items()}
    only_keys(ends, (">" if ">" in ends else ">=", "<" if "<" in ends else "<="))
    low, high = ends.get(">", ends.get(">=", -math.inf)), ends.get("<", ends.get("<=", math.inf))
    return Interval(name, low, high, ">=" in ends, "<" not in ends, missing)


def _rule(record: Any, classes: Sequence[Value]) -> Rule:
    conditions = tuple(map(_condition, entry(record, "conditions", list)))
    only_keys(record, _STORED_KEYS)
    stats: Stats | None = None
    if "stats" in record:
        stats = (
            read_numbers(record, "stats") if classes else read_stats(entry(record, "stats", dict))
        )
        stats = read_notes(record, stats)
    outlook = (
        _outlook(entry(record, "outlook", dict), len(classes)) if "outlook" in record else None
    )
    shares = read_numbers(record, "shares") if "shares" in record else None
    if any(isinstance(own, tuple) and len(own) != len(classes) for own in (stats, shares)):
        raise ModelError(f"a rule's counts and shares must number {len(classes)}, one a class.")
    confidence, value = (read_number(record[key]) if key in record else None for key in _FIGURES)
    is_unknown = record.get("support", 0) is None
    return Rule(
        entry(record, "number", int),
        conditions,
        entry(record, "conclusion", str, int, float, bool),
        math.nan if is_unknown else read_number(entry(record, "support", int, float)),
        confidence,
        stats,
        value,
        shares=shares,
        name=entry(record, "name", str) if "name" in record else None,
        outlook=outlook,
    )


def read_rule_list(document: dict[str, Any]) -> RuleList:
    only_keys(document, (*_KEYS, "class_weight", "features", "rules"))
    labelled = read_schema(document, "outcome" if "outcome" in document else "target")
    target = read_feature(entry(document, "target", dict))
    return checked_rules(
        RuleList(
            [_rule(record, labelled.classes) for record in entry(document, "rules", list)],
            evolve(labelled, target=target),
            read_costs(document, target),
            checks.one_of("match", entry(document, "match", str), ("one", "first", "last")),
            checks.one_of("origin", entry(document, "origin", str), get_args(Derivation)),
            class_weight=read_class_weight(document, labelled.target),
            outcome=labelled.target if "outcome" in document else None,
        )
    )
