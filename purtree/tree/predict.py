"""A tree's answers for rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from purtree.data.conform import encode_rows
from purtree.data.dataset import label_array
from purtree.data.values import Floats, Ints
from purtree.tree.costs import first_least
from purtree.tree.flow import blend
from purtree.tree.nodes import Leaf
from purtree.tree.record import Tree
from purtree.tree.router import route_row

_SCALARS = frozenset({float, int, str, bool, type(None), np.float64, np.int64})


def reach(tree: Tree, rows: Any, options: Mapping[str, Any]) -> Ints | slice:
    """The layout's numbers of the leaves that the rows reach, ready to index an array."""
    row = rows[0] if type(rows) is list and len(rows) == 1 else rows
    whole = type(row) is dict and row and not options and row.keys() >= tree._tested.keys()
    if whole and _SCALARS.issuperset(map(type, row.values())):
        leaf = route_row(tree._layout, tree._tested, row)
        return slice(leaf, leaf + 1)
    return tree._router.route(*encode_rows(rows, tree.schema, tree._tested, options))


def tree_labels(tree: Tree, rows: Any, blended: bool, options: Mapping[str, Any]) -> NDArray[Any]:
    if not blended:
        return tree._answers[reach(tree, rows, options)].copy()
    layout = tree._layout
    encoded = encode_rows(rows, tree.schema, tree._tested, options)
    if not tree.classes:
        return blend(tree, *encoded, layout.labels[:, None])[:, 0]
    expected = layout.shares @ layout.cost_matrix
    for index, node in enumerate(layout.nodes):
        if isinstance(node, Leaf) and node.label is not None:  # A relabelled leaf is certain.
            expected[index] = np.arange(len(tree.classes)) != layout.labels[index]
    return label_array(tree.classes)[first_least(blend(tree, *encoded, expected))]


def tree_shares(tree: Tree, rows: Any, blended: bool, options: Mapping[str, Any]) -> Floats:
    shares = tree._layout.shares
    if blended:
        return blend(tree, *encode_rows(rows, tree.schema, tree._tested, options), shares)
    return shares[reach(tree, rows, options)].copy()
