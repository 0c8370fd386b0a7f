"""Naming a node by the conditions that lead to it."""

from collections.abc import Mapping, Sequence

from purtree.base.phrases import shown
from purtree.core.data.schema import Feature, Schema
from purtree.core.tree.algebra import Region, branch_conditions, narrowed
from purtree.core.tree.conditions import MARK, Condition, predicate
from purtree.core.tree.record import Path
from purtree.core.tree.splits import Test


def condition_text(condition: Condition, feature: Feature, say: Mapping[str, str]) -> str:
    """Without †, where no training row lacked a value."""
    text = predicate(condition, feature, say, shown(feature.name))
    return text.removesuffix(f" {MARK}") if feature.complete else text


def place_text(region: Region, schema: Schema, say: Mapping[str, str]) -> str:
    texts = [condition_text(c, schema.feature(name), say) for name, c in region.items()]
    return f" {say['and']} ".join(texts) or say["root"]


def places(
    schema: Schema, say: Mapping[str, str], tests: Sequence[tuple[Path, Test | None]]
) -> list[str]:
    """Each node as the conditions that lead to it. Parents must come before their children."""
    above: dict[tuple[int, ...], tuple[Region, Test | None]] = {}
    names = []
    for path, test in tests:
        steps = tuple(path)
        known, parent = above[steps[:-1]] if steps else ({}, None)
        if parent is not None:
            feature = schema.feature(parent.feature)
            condition = branch_conditions(parent, feature)[steps[-1]]
            known = narrowed(known, condition, feature) or known
        above[steps] = known, test
        names.append(place_text(known, schema, say))
    return names
