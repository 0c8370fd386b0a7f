"""The file of a tree: versioned JSON with a flat list of nodes."""

import math
from collections.abc import Callable
from typing import Any

from attrs import asdict, fields_dict

from purtree.base.checks import number, short
from purtree.base.errors import ModelError
from purtree.core.data.schema import Schema
from purtree.core.tree.constraints import Constraints
from purtree.core.tree.nodes import Leaf, Node, Split
from purtree.core.tree.record import Step, Tree
from purtree.core.tree.splits import Cuts, Groups, Test
from purtree.core.tree.validate import check_counts
from purtree.formats.store.shared import (
    costs_json,
    entry,
    feature_json,
    features_json,
    notes_json,
    only_keys,
    read_class_weight,
    read_costs,
    read_notes,
    read_numbers,
    read_schema,
    read_stats,
    stats_json,
    training_json,
)

FORMAT = "purtree.tree"
VERSION = 3  # Each version only adds to the one before, so one reader serves them all.
_CRITERIA = ("gini", "entropy", "error", "variance", "custom")
_TREE_KEYS = ("format", "version", "target", "criterion", "fractional", "costs", "class_weight")
_NODE_KEYS = frozenset(
    (
        "counts",
        "weight",
        "mean",
        "variance",
        "unit",
        "missing_rows",
        "label",
        "name",
        "feature",
        "cuts",
        "closed",
        "groups",
        "missing",
        "children",
    )
)


def tree_document(tree: Tree) -> dict[str, object]:
    layout = tree.layout
    check_counts(layout)
    head = {
        "format": FORMAT,
        "version": VERSION,
        "target": feature_json(tree.schema.target),
        "criterion": tree.criterion,
        "fractional": tree.fractional,
        "costs": costs_json(tree.costs, tree.schema),
        "class_weight": tree.class_weight,
        **({} if tree.event is None else {"event": tree.event}),
        **({"actions": tree.actions} if tree.actions else {}),
        **({"shrinkage": tree.shrinkage} if tree.shrinkage else {}),
        **({"constraints": asdict(tree.constraints)} if tree.constraints != Constraints() else {}),
        **training_json(tree.schema),
    }
    lists = {
        "history": [{"name": step.name, "settings": dict(step.settings)} for step in tree.history],
        "features": features_json(tree.schema),
        "nodes": map(_node_json, layout.nodes, layout.children),
    }
    return head | {key: iter(items) for key, items in lists.items()}


def _node_json(node: Node, children: range) -> dict[str, Any]:
    own = stats_json(node.stats) | notes_json(node.stats)
    if isinstance(node, Leaf):
        given = {"label": node.label, "name": node.name}
        return own | {key: value for key, value in given.items() if value is not None}
    return {
        **own,
        **asdict(node.test, recurse=False),
        "missing": node.test.missing or 0,
        "children": list(children),
    }


def _frozen(value: Any) -> Any:
    if isinstance(value, dict) or (isinstance(value, float) and not math.isfinite(value)):
        raise ModelError(f"{short(value)} is not a setting.")
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _step(record: Any) -> Step:
    settings = entry(record, "settings", dict).items()
    return Step(entry(record, "name", str), tuple((key, _frozen(item)) for key, item in settings))


def read_tree(
    document: dict[str, Any], checked_constraints: Callable[[Schema, dict[str, Any]], Constraints]
) -> Tree:
    only_keys(
        document,
        (
            *_TREE_KEYS,
            "history",
            "features",
            "nodes",
            "event",
            "shrinkage",
            "constraints",
            "actions",
            "sampling",
            "layout",
        ),
    )
    schema = read_schema(document, "target")
    target = schema.target
    criterion = entry(document, "criterion", str)
    if criterion not in _CRITERIA or (criterion == "variance") == target.is_discrete:
        raise ModelError(f"{short(criterion)} is no criterion for this target.")
    limits = entry({"constraints": {}, **document}, "constraints", dict)
    only_keys(limits, fields_dict(Constraints))
    tree = Tree(
        _root(entry(document, "nodes", list)),
        schema,
        criterion,
        entry(document, "fractional", bool),
        read_costs(document, target),
        read_class_weight(document, target),
        tuple(map(_step, entry(document, "history", list))),
        shrinkage=number("shrinkage", document.get("shrinkage", 0), 0),
        constraints=checked_constraints(schema, limits),
        actions=entry({"actions": [], **document}, "actions", list),
    )
    check_counts(tree.layout)
    return tree


def _root(records: list[Any]) -> Node:
    """Nodes are listed level by level, so each one's children come just before the next one's."""
    nodes: dict[int, Node] = {}
    end = len(records)
    for index, record in reversed(list(enumerate(records))):
        try:
            stats = read_stats(record)
            stats = read_notes(record, stats)
            only_keys(record, _NODE_KEYS)
            if not record.keys() & {"children", "feature"}:
                label = entry(record, "label", str, int, float, bool) if "label" in record else None
                nodes[index] = Leaf(
                    stats, label, name=entry(record, "name", str) if "name" in record else None
                )
                continue
            below = entry(record, "children", list)
            if below != list(range(end - len(below), end)) or end - len(below) <= index:
                raise ModelError(f"its children {short(below)} are not in level order.")
            nodes[index] = Split(_test(record), stats, [nodes.pop(child) for child in below])
            end -= len(below)
        except ModelError as cause:
            raise ModelError(f"node {index}: {cause}") from cause
    if end != 1:
        raise ModelError("the nodes do not form one tree.")
    return nodes[0]


def _test(record: dict[str, Any]) -> Test:
    feature, missing = entry(record, "feature", str), entry(record, "missing", int)
    if "groups" not in record:
        return Cuts(feature, read_numbers(record, "cuts"), missing, entry(record, "closed", str))
    groups = entry(record, "groups", list)
    if not all(type(group) is list for group in groups):
        raise ModelError("each group must be a list.")
    return Groups(feature, groups, missing)
