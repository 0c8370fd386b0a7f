"""The splits on categories that scikit-learn makes from version 1.10 on."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from purtree.base.errors import OptionError
from purtree.base.values import Bools, plain
from purtree.core.data.schema import Feature, as_categories
from purtree.core.tree.splits import Groups


def levels_of(estimator: Any) -> dict[int, list[object]]:
    """Each categorical column's values, in the order of their codes. None can be one of them."""
    if (is_categorical := getattr(estimator, "is_categorical_", None)) is None:
        return {}
    if estimator._categorical_encoder is None:
        columns = np.flatnonzero(is_categorical).tolist()
        raise OptionError(f"This tree's forest keeps the categories of its columns {columns}.")
    counts = estimator.tree_._n_categories
    listed = estimator._categorical_encoder.categories_
    return {
        column: [plain(value) for value in values[: counts[column]]]
        for column, values in zip(np.flatnonzero(is_categorical).tolist(), listed, strict=True)
    }


def feature_of(name: str, levels: Sequence[object] | None) -> Feature:
    if levels is None:
        return Feature(name)
    known = as_categories(level for level in levels if level is not None)
    return Feature(name, "categorical", tuple(known))


def _go_left(theirs: Any, node: int, count: int) -> Bools:
    """Which codes go left. A node may hold a set or a hash, so a copy of it alone is asked."""
    make, (_, classes, outputs, _), state = theirs.__reduce__()
    last = theirs.node_count - 1  # It is a leaf.
    nodes = state["nodes"][[node, last, last]]
    nodes["feature"][0], nodes["left_child"][0], nodes["right_child"][0] = 0, 1, 2
    stump = make(1, classes, outputs, np.array([count], dtype=np.intp))
    stump.__setstate__(
        {"max_depth": 1, "node_count": 3, "nodes": nodes, "values": state["values"][:3]}
    )
    return np.asarray(stump.apply(np.arange(count, dtype=np.float32)[:, None]) == 1)


def groups_at(theirs: Any, node: int, feature: Feature, levels: Sequence[object]) -> Groups:
    """A node's test. Here as there, an unknown category goes the way of a missing value."""
    go_left = _go_left(theirs, node, len(levels))
    is_known = np.array([level is not None for level in levels], dtype=bool)
    missing_left = bool(theirs.missing_go_to_left[node])
    if (go_left[~is_known] != missing_left).any():
        raise OptionError(
            f"In column {feature.name!r}, this tree tells None from NaN, and purtree takes both "
            "as missing. Replace None with NaN, and fit it again."
        )
    sides = go_left[is_known], ~go_left[is_known]
    groups = [tuple(compress(feature.categories, side)) for side in sides]
    return Groups(feature.name, groups, 0 if missing_left else 1)
