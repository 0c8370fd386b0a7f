"""Rules and results as JSON, for other programs."""

import math
from collections.abc import Callable
from typing import cast

from attrs import asdict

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

_RULE_KEYS = (
    "number",
    "conditions",
    "conclusion",
    "support",
    "confidence",
    "stats",
    "value",
    "shares",
    "name",
)


def _feature(feature: Feature) -> dict[str, object]:
    """A column, with its notation only where that asks for something to be done."""
    own = feature.notation
    notation = own if own.steps() else Notation(spellings=own.spellings)
    record: dict[str, object] = {"name": feature.name, "kind": feature.kind}
    if feature.is_discrete:
        record["categories"] = feature.categories
    if settings := asdict(notation, filter=lambda _, value: bool(value)):
        record["notation"] = settings
    return record


def shown_condition(condition: Condition, feature: Feature) -> dict[str, object]:
    return condition_json(condition, feature.spell if feature.is_temporal else float)


def rule_writer(rules: RuleList) -> Callable[[Rule], dict[str, object]]:
    shown = per_condition(rules, shown_condition)

    def written(rule: Rule) -> dict[str, object]:
        fields = {key: value for key in _RULE_KEYS if (value := getattr(rule, key)) is not None}
        fields["conditions"] = list(map(shown, rule.conditions))
        if isinstance(own := rule.stats, Moments):
            fields["stats"] = {"weight": own.weight, "mean": own.mean, "variance": own.variance}
        elif own is not None:
            fields["stats"] = own.counts
        if math.isnan(rule.support):
            fields["support"] = None
        return fields

    return written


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
