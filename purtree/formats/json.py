"""Rules and results as JSON, for other programs."""

import math
from collections.abc import Callable, Sequence
from typing import Any, cast

from attrs import asdict, evolve

from purtree.apps.judge.segments import Segment
from purtree.apps.report.records import as_plain, json_text
from purtree.apps.report.subjects import is_result, kind_of_rows
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature
from purtree.core.expected.solve import RuleSource
from purtree.core.rules.fingerprint import condition_json
from purtree.core.rules.model import to_rules
from purtree.core.rules.records import Rule, per_condition
from purtree.core.tree.conditions import Condition
from purtree.core.tree.stats import Moments
from purtree.formats.store.files import json_lines


def _feature(feature: Feature) -> dict[str, object]:
    """A column, with its notation only where that asks for something to be done."""
    notation = feature.notation if feature.notation.steps() else Notation()
    return feature_json(evolve(feature, notation=notation, complete=False, whole=False))


def _segment(segment: Segment, rule: object) -> dict[str, object]:
    """The first figures stand before the rule, and any that were added after it."""
    figures = list(as_plain(segment).items())[1:]
    return dict([*figures[:9], ("rule", rule), *figures[9:]])


def to_json(rules: object) -> str:
    """Rules or segments with their columns, or any other result. To store a model, use `save`."""
    found = cast(Sequence[Segment], rules) if kind_of_rows(rules) is Segment else ()
    if is_result(rules) and not found:
        return json_text(rules) + "\n"
    listed = found[0]._rules if found else to_rules(cast(RuleSource, rules))
    condition = per_condition(
        listed,
        lambda c, feature: condition_json(c, feature.spell if feature.is_temporal else float),
    )
    head: dict[str, object] = {
        "format": "purtree.rules",
        "version": 1,
        "match": listed.match,
        "origin": listed.origin,
        **({"class_weight": listed.class_weight} if listed.class_weight else {}),
        **({} if listed.schema.event is None else {"event": listed.schema.event}),
        "target": _feature(listed.answer),
        "features": list(map(_feature, listed.tested.values())),
    }
    if not found:
        return json_lines(head | {"rules": (rule_json(rule, condition) for rule in listed)})
    records = (_segment(s, rule_json(s.rule, condition)) for s in found)
    head |= {"format": "purtree.segments", "confidence": found[0]._confidence}
    return json_lines(head | {"segments": records})


_FACTS = ("complete", "whole")  # Of a column in training.


def feature_json(feature: Feature) -> dict[str, Any]:
    categories = {"categories": feature.categories} if feature.is_discrete else {}
    notation = asdict(feature.notation, filter=lambda _, value: bool(value))
    written = {"notation": notation} if notation else {}
    facts = {fact: True for fact in _FACTS if getattr(feature, fact)}
    return {"name": feature.name, "kind": feature.kind, **categories, **written, **facts}


_RULE_KEYS = (
    "number",
    "conditions",
    "conclusion",
    "support",
    "stats",
    "shares",
    "name",
    "confidence",
    "value",
)


def rule_json(rule: Rule, condition: Callable[[Condition], object]) -> dict[str, object]:
    fields = asdict(
        rule, recurse=False, filter=lambda own, value: value is not None and own.name in _RULE_KEYS
    )
    if isinstance(stats := rule.stats, Moments):
        fields["stats"] = {"weight": stats.weight, "mean": stats.mean, "variance": stats.variance}
    elif stats is not None:
        fields["stats"] = stats.counts
    if math.isnan(rule.support):
        fields["support"] = None
    return {**fields, "conditions": list(map(condition, rule.conditions))}
