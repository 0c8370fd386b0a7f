"""Giving columns the titles that readers know them by. No answer depends on a title."""

from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar, cast

from attrs import evolve

from purtree.base import checks
from purtree.base.checks import require_name
from purtree.core.data.schema import Feature, Schema
from purtree.core.rules.records import RuleList
from purtree.core.tree.record import Tree

Titles: TypeAlias = Mapping[str, str] | None
M = TypeVar("M", bound=Tree | RuleList)


def titled(model: M, titles: Titles) -> M:
    """The model with these titles in place of any that its columns had."""
    if titles is None:
        return model
    schema: Schema = model.schema
    names = [*schema.positions, schema.target.name]
    given = {
        require_name(str(name), names, "titled column"): checks.instance("A title", title, str)
        for name, title in checks.instance("titles", titles, Mapping).items()  # type: ignore[type-abstract]
    }

    def with_title(feature: Feature) -> Feature:
        return evolve(feature, title=given.get(feature.name, feature.title).strip())

    features = map(with_title, schema.features)
    schema = evolve(schema, features=features, target=with_title(schema.target))
    if isinstance(model, RuleList) and model.is_checked:
        return cast(M, model.vouched(schema=schema))
    return cast(M, evolve(cast(Any, model), schema=schema))
