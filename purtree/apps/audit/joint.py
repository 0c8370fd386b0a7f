"""Two models over the same columns, though each may know categories that the other does not."""

from collections.abc import Iterable
from functools import cache
from itertools import compress
from typing import cast

import numpy as np
from attrs import evolve

from purtree.base.errors import ModelError
from purtree.base.values import Floats, as_text
from purtree.core.data.schema import Feature
from purtree.core.rules.records import RuleList, per_condition
from purtree.core.tree.algebra import holds, one_of
from purtree.core.tree.conditions import Condition

_FAMILIES = {"ordinal": "categorical", "timestamp": "date"}


def _joint_feature(old: Feature | None, new: Feature | None) -> Feature:
    if old is None or new is None:
        return cast(Feature, old or new)
    if _FAMILIES.get(old.kind, old.kind) != _FAMILIES.get(new.kind, new.kind):
        raise ModelError(
            f"{old.name!r} is {old.kind} in one model and {new.kind} in the other, so they cannot "
            "be compared. Read it the same way for both."
        )
    categories = (*old.categories, *new.categories)
    if str in map(type, categories):
        categories = tuple(map(as_text, categories))
    kind = "timestamp" if new.kind == "timestamp" else old.kind
    return evolve(old, kind=kind, categories=tuple(dict.fromkeys(categories)))


def _with_default(rules: RuleList) -> RuleList:
    """Rules of whole days can leave out the hours between two. The last rule answers for those."""
    if rules.match == "last":
        return rules
    last = rules[-1]
    return rules.vouched(rules=[*rules, evolve(last, conditions=())], match="first")


def _lifted(rules: RuleList, features: Iterable[Feature]) -> RuleList:
    """The rules over more categories. Those that they do not know count as missing."""
    own_notations = (evolve(f, notation=rules.tested.get(f.name, f).notation) for f in features)
    schema = evolve(rules.schema, features=own_notations)
    if any(own.kind == "date" != schema.feature(own.name).kind for own in rules.tested.values()):
        rules = _with_default(rules)

    @cache
    def readings(name: str) -> Floats:
        return np.array(list(map(rules.tested[name].encode, schema.feature(name).categories)))

    def lift(condition: Condition, own: Feature) -> Condition:
        joint = schema.feature(own.name)
        if own.categories == joint.categories:
            return condition
        values = tuple(compress(joint.categories, holds(condition, own, readings(own.name))))
        return one_of(own.name, values, condition.missing) or condition

    if all(f.categories == schema.feature(name).categories for name, f in rules.tested.items()):
        return rules.vouched(schema=schema)
    lifted = per_condition(rules, lift)
    made = (evolve(rule, conditions=tuple(map(lifted, rule.conditions))) for rule in rules)
    return rules.vouched(rules=made, schema=schema)


def on_common_columns(old: RuleList, new: RuleList) -> tuple[RuleList, RuleList]:
    """The same two models, under one list of features: those that either tests.

    Each keeps its own way of reading their cells.
    """
    names = dict.fromkeys([*old.tested, *new.tested])
    features = [_joint_feature(old.tested.get(name), new.tested.get(name)) for name in names]
    return _lifted(old, features), _lifted(new, features)
