"""The conditions that every tree meets, checked where one comes from outside."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from purtree.base.checks import short
from purtree.base.errors import ModelError
from purtree.base.values import DAY, Value, as_microseconds
from purtree.core.data.schema import Feature, Schema
from purtree.core.tree.layout import Layout
from purtree.core.tree.nodes import Leaf, Node, Split
from purtree.core.tree.splits import Cuts, Groups, Test
from purtree.core.tree.stats import Counts, Moments, Stats

_SUM_TOLERANCE = 1e-3  # C4.5 drops tiny shares of rows, so children may sum to a little less.
_FIRST_DATE = as_microseconds("0001-01-01") or 0
_LAST_DATE = as_microseconds("9999-12-31T23:59:59.999999") or 0


def fault_of_test(test: Test, feature: Feature) -> str | None:
    """What is wrong with a test of this feature, if anything."""
    if isinstance(test, Cuts) == feature.is_discrete:
        return f"{type(test).__name__} cannot test the {feature.kind} column {feature.name!r}"
    if isinstance(test, Cuts):
        previous = -math.inf
        for cut in test.cuts:
            if not (isinstance(cut, (float, int)) and math.isfinite(cut) and previous < cut):
                return f"the cuts {short(test.cuts)} must be finite and rising"
            previous = cut
        if feature.is_temporal and not all(_FIRST_DATE <= c <= _LAST_DATE for c in test.cuts):
            return "a cut is no date"
        if feature.kind == "time" and not all(0 <= cut < DAY for cut in test.cuts):
            return "a cut is no time of day"
        if test.closed not in ("left", "right"):
            return f'closed must be "left" or "right", not {short(test.closed)}'
        last = len(test.cuts) + 1
    else:
        kind = type(feature.categories[0]) if feature.categories else None
        for value in (value for group in test.groups for value in group):
            if type(value) is not kind or value not in feature.codes:
                return f"{short(value)} is no category of {feature.name!r}"
        if len(test.branches) != sum(map(len, test.groups)):
            return "a category is in two groups"
        last = len(test.groups) - 1
    if test.missing is not None and not (type(test.missing) is int and 0 <= test.missing <= last):
        return f"missing must be a branch from 0 to {last}, not {short(test.missing)}"
    return None if test.n_branches > 1 else "a split needs at least two branches"


def _fault_of_stats(stats: Stats, n_classes: int) -> str | None:
    if isinstance(stats, Counts) and n_classes:
        if len(stats) != n_classes:
            return f"it has {len(stats)} counts for {n_classes} classes"
    elif isinstance(stats, Moments) and not n_classes:
        if not abs(stats.mean) <= 1e100 or stats.weight >= 1e100:
            return "its statistics are too large"
    else:
        return "its statistics do not suit the target"
    for amount in stats.counts if isinstance(stats, Counts) else (stats.weight, stats.variance):
        if not 0 <= amount < 1e250:
            return "its statistics are negative or too large"
    if not 0 < stats.unit < 1e250 or (stats.missing and min(stats.missing.values()) <= 0):
        return "its unit, and its counts of missing rows, must be above 0"
    return None


def _fault_of_node(
    node: object, features: Mapping[str, Feature], classes: Sequence[Value], actions: Sequence[str]
) -> str | None:
    if not isinstance(node, (Leaf, Split)):
        return f"{short(node)} is no Leaf or Split"
    if fault := _fault_of_stats(node.stats, len(classes)):
        return fault
    if isinstance(node, Leaf):
        if node.name is not None and not (isinstance(node.name, str) and node.name):
            return f"its name {short(node.name)} is no text"
        if node.label is None:
            return None
        if actions:
            fits = isinstance(node.label, str) and node.label in actions
        elif classes:
            fits = type(node.label) is type(classes[0]) and node.label in classes
        else:
            fits = isinstance(node.label, int | float) and abs(node.label) <= 1e100
        return None if fits else f"its label {short(node.label)} does not suit the target"
    if not isinstance(test := node.test, (Cuts, Groups)):
        return f"its test {short(test)} is no Cuts or Groups"
    if (feature := features.get(test.feature)) is None:
        return f"it tests {short(test.feature)}, which is no feature"
    fault = fault_of_test(test, feature)
    if not fault and test.n_branches != len(node.children):
        return f"it has {len(node.children)} children for {test.n_branches} branches"
    return fault


def check_nodes(root: Node, schema: Schema, actions: Sequence[str]) -> None:
    """Nodes are numbered level by level, as in a model file."""
    nodes, classes = [root], schema.classes
    are_texts = all(isinstance(action, str) and action for action in actions)
    if actions and not (classes and are_texts and len(set(actions)) == len(actions)):
        raise ModelError("a policy needs classes, and actions that are distinct texts.")
    features = {feature.name: feature for feature in schema.features}
    for index, node in enumerate(nodes):
        if fault := _fault_of_node(node, features, classes, actions):
            raise ModelError(f"node {index}: {fault}.")
        nodes += node.children


def check_settings(
    schema: Schema, class_weight: Sequence[float] | None, shrinkage: float = 0
) -> None:
    if class_weight is not None and not (
        len(class_weight) == len(schema.classes) > 0 and min(class_weight) >= 0
    ):
        raise ModelError("class_weight needs a weight of at least 0 for each class.")
    if not 0 <= shrinkage < math.inf:
        raise ModelError(f"shrinkage must be a number of at least 0, not {shrinkage!r}.")


def check_sums(layout: Layout) -> None:
    """Each split has the counts of its children together, or in a regression their weight."""
    splits = np.flatnonzero(~layout.is_leaf)
    if not len(splits):
        return
    own = layout.observed if layout.target.is_discrete else layout.observed[:, :1]
    below = np.add.reduceat(own, [children.start for children in layout.children if children])
    is_off = np.abs(below - own[splits]).sum(axis=1) > _SUM_TOLERANCE * layout.rows[splits]
    if is_off.any():
        first = int(is_off.argmax())
        raise ModelError(
            f"node {splits[first]}: its children's weights do not add up to its own. "
            f"It has {short(own[splits[first]].tolist())}, and they have "
            f"{short(below[first].tolist())}."
        )


def check_rows(layout: Layout) -> None:
    if layout.rows[0] <= 0:
        raise ModelError("the root has no weight.")
