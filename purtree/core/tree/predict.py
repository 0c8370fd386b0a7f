"""A tree's answers for rows."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from purtree.base.errors import OptionError
from purtree.base.values import Answers, Floats, Ints
from purtree.core.data.dataset import label_array
from purtree.core.tree.costs import first_least
from purtree.core.tree.nodes import Split
from purtree.core.tree.record import Tree
from purtree.core.tree.router import route_row
from purtree.core.tree.splits import branches_of, has_missing_branch
from purtree.core.tree.subset import spread
from purtree.core.tree.traversal import walk
from purtree.formats.tables.conform import encode_rows

_SCALARS = frozenset({float, int, str, bool, type(None), np.float64, np.int64})


def reach(tree: Tree, rows: Any, options: Mapping[str, Any]) -> Ints | slice:
    """The layout's numbers of the leaves that the rows reach, ready to index an array."""
    row = rows[0] if type(rows) is list and len(rows) == 1 else rows
    whole = type(row) is dict and row and not options and row.keys() >= tree.tested.keys()
    if whole and _SCALARS.issuperset(map(type, row.values())):
        leaf = route_row(tree.layout, tree.tested, row)
        return slice(leaf, leaf + 1)
    return tree.router.route(*encode_rows(rows, tree.schema, tree.tested, options))


def tree_labels(tree: Tree, rows: object, blended: bool, options: Mapping[str, object]) -> Answers:
    if not blended:
        return tree.answers[reach(tree, rows, options)].copy()
    if tree.actions:
        raise OptionError('missing="blend" mixes rates, and a policy\'s actions cannot be mixed.')
    layout = tree.layout
    encoded = encode_rows(rows, tree.schema, tree.tested, options)
    if not tree.classes:
        return blend(tree, *encoded, layout.labels[:, None])[:, 0]
    expected = layout.shares @ layout.cost_matrix
    for index in layout.overrides:  # A relabelled leaf is certain.
        expected[index] = np.arange(len(tree.classes)) != layout.labels[index]
    return label_array(tree.classes)[first_least(blend(tree, *encoded, expected))]


def tree_shares(tree: Tree, rows: object, blended: bool, options: Mapping[str, object]) -> Floats:
    shares = tree.layout.shares
    if blended:
        return blend(tree, *encode_rows(rows, tree.schema, tree.tested, options), shares)
    return shares[reach(tree, rows, options)].copy()


def spread_to_leaves(
    tree: Tree, n_rows: int, columns: Mapping[str, Floats]
) -> Iterator[tuple[int, Ints, Floats]]:
    """The rows that reach each leaf and their shares, a missing value taking every branch."""
    layout = tree.layout

    def onward(seed: tuple[int, Ints, Floats]) -> list[tuple[int, Ints, Floats]]:
        index, rows, weights = seed
        node, below = layout.nodes[index], layout.children[index]
        if not isinstance(node, Split) or layout.weights[index] <= 0:
            return []
        test, feature = node.test, tree.tested[node.feature]
        is_apart = tree.fractional and has_missing_branch(test, feature)
        absent = len(below) - 1 if is_apart else -1
        branches = branches_of(test, feature, columns[node.feature][rows], absent)
        shares = layout.weights[below.start : below.stop]
        parts = spread(branches, rows, weights, len(below), shares / shares.sum())
        return [(child, *part) for child, part in zip(below, parts, strict=True) if len(part[0])]

    start: tuple[int, Ints, Floats] = (0, np.arange(n_rows), np.ones(n_rows))
    ends = layout.is_leaf | (layout.weights <= 0)
    return (place for place in walk(start, onward) if ends[place[0]])


def blend(tree: Tree, n_rows: int, columns: Mapping[str, Floats], answers: Floats) -> Floats:
    """Each row's mixture of the leaves' answers."""
    mixed = np.zeros((n_rows, answers.shape[1]))
    for index, rows, weights in spread_to_leaves(tree, n_rows, columns):
        mixed[rows] += weights[:, None] * answers[index]
    return mixed
