"""C4.5's way to answer a row with a missing value: mix the answers of all the branches."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np

from purtree.base.errors import OptionError
from purtree.base.values import Answers, Floats, Ints
from purtree.core.data.dataset import label_array
from purtree.core.tree.costs import first_least
from purtree.core.tree.nodes import Split
from purtree.core.tree.record import Tree
from purtree.core.tree.splits import branches_of, has_missing_branch
from purtree.core.tree.subset import spread
from purtree.core.tree.traversal import walk

Columns: TypeAlias = Mapping[str, Floats]


def blended_labels(tree: Tree, n_rows: int, columns: Columns) -> Answers:
    if tree.actions:
        raise OptionError('missing="blend" mixes rates, and a policy\'s actions cannot be mixed.')
    layout = tree.layout
    if not tree.classes:
        return _blend(tree, n_rows, columns, layout.weights, layout.labels[:, None])[:, 0]
    expected = layout.weighted_shares @ layout.cost_matrix
    for index in layout.overrides:  # A relabelled leaf is certain.
        expected[index] = np.arange(len(tree.classes)) != layout.labels[index]
    mixed = _blend(tree, n_rows, columns, layout.weights, expected)
    return label_array(tree.classes)[first_least(mixed)]


def blended_shares(tree: Tree, n_rows: int, columns: Columns) -> Floats:
    return _blend(tree, n_rows, columns, tree.layout.rows, tree.layout.shares)


def spread_to_leaves(
    tree: Tree, n_rows: int, columns: Columns, sizes: Floats
) -> Iterator[tuple[int, Ints, Floats]]:
    """The rows that reach each leaf and their shares, a missing value going every way."""
    layout = tree.layout

    def onward(seed: tuple[int, Ints, Floats]) -> list[tuple[int, Ints, Floats]]:
        index, rows, weights = seed
        node, below = layout.nodes[index], layout.children[index]
        if not isinstance(node, Split) or sizes[index] <= 0:
            return []
        test, feature = node.test, tree.tested[node.feature]
        is_apart = tree.fractional and has_missing_branch(test, feature)
        absent = len(below) - 1 if is_apart else -1
        branches = branches_of(test, feature, columns[node.feature][rows], absent)
        shares = sizes[below.start : below.stop]
        parts = spread(branches, rows, weights, len(below), shares / shares.sum())
        return [(child, *part) for child, part in zip(below, parts, strict=True) if len(part[0])]

    start: tuple[int, Ints, Floats] = (0, np.arange(n_rows), np.ones(n_rows))
    ends = layout.is_leaf | (sizes <= 0)
    return (place for place in walk(start, onward) if ends[place[0]])


def _blend(tree: Tree, n_rows: int, columns: Columns, sizes: Floats, answers: Floats) -> Floats:
    """Each row's mixture of the leaves' answers."""
    mixed = np.zeros((n_rows, answers.shape[1]))
    for index, rows, weights in spread_to_leaves(tree, n_rows, columns, sizes):
        mixed[rows] += weights[:, None] * answers[index]
    return mixed
