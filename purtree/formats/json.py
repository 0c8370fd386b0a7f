"""Rules and results as JSON, for other programs."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from attrs import asdict, evolve

from purtree.base.display import as_result, json_text
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature
from purtree.core.expected.solve import RuleSource, Solution
from purtree.core.rules.fingerprint import condition_json
from purtree.core.rules.model import to_rules
from purtree.core.rules.records import Rule, RuleList, per_condition
from purtree.core.tree.conditions import Condition
from purtree.core.tree.stats import Moments
from purtree.formats.store.files import json_lines


def _feature(feature: Feature) -> dict[str, object]:
    """A column, with its notation only where that asks for something to be done."""
    notation = feature.notation if feature.notation.steps() else Notation()
    notation = evolve(notation, spellings=feature.notation.spellings)
    return feature_json(Feature(feature.name, feature.kind, feature.categories, notation=notation))


def shown_condition(condition: Condition, feature: Feature) -> dict[str, object]:
    return condition_json(condition, feature.spell if feature.is_temporal else float)


def rule_writer(rules: RuleList) -> Callable[[Rule], dict[str, object]]:
    return partial(rule_json, condition=per_condition(rules, shown_condition))


def rules_head(rules: RuleList) -> dict[str, object]:
    """What a program needs to know of some rules besides the rules themselves."""
    return {
        "format": "purtree.rules",
        "version": 1,
        "match": rules.match,
        "origin": rules.origin,
        **({"class_weight": rules.class_weight} if rules.class_weight else {}),
        **({} if rules.schema.event is None else {"event": rules.schema.event}),
        "target": _feature(rules.answer),
        "features": list(map(_feature, rules.tested.values())),
    }


def to_json(rules: object) -> str:
    """Rules or segments with their columns, or any other result. To store a model, use `save`.

    >>> import json, purtree as pt
    >>> stump = pt.id3(pt.examples.weather(), max_depth=1)
    >>> [rule["conclusion"] for rule in json.loads(pt.export.to_json(stump))["rules"]]
    ['no', 'yes', 'yes']
    """
    result = as_result(rules)
    if result is not None and not isinstance(result, RuleList | Solution):
        return json_text(result) + "\n"
    listed = to_rules(cast(RuleSource, rules))
    return json_lines(rules_head(listed) | {"rules": map(rule_writer(listed), listed)})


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
