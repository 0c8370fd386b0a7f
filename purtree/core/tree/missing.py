"""Recording how many of each node's rows were missing in the columns that lead to it."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from attrs import evolve

from purtree.base.values import TOLERANCE, Floats
from purtree.core.data.dataset import Dataset
from purtree.core.tree.nodes import Node, Split, with_children
from purtree.core.tree.predict import spread_to_leaves
from purtree.core.tree.record import Tree
from purtree.core.tree.stats import missing_of, noted, unit_of
from purtree.core.tree.traversal import fold


def _missing_at_nodes(tree: Tree, data: Dataset) -> tuple[list[str], Floats]:
    """The tested columns that lack values, and a table of how many by [node, column]."""
    layout = tree.layout
    columns = {name: data.values[data.schema.positions[name]] for name in tree.tested}
    names = [name for name, values in columns.items() if np.isnan(values.min())]
    table = np.zeros((len(layout.nodes), len(names)))
    if not names:
        return names, table
    absent = np.array([np.isnan(columns[name]) for name in names])
    rows = np.flatnonzero(absent.any(axis=0))
    absent, weights = absent[:, rows], data.weights[rows]
    columns = {name: values[rows] for name, values in columns.items()}
    if tree.fractional:
        for leaf, own, shares in spread_to_leaves(tree, len(rows), columns):
            table[leaf] = absent[:, own] @ (weights[own] * shares)
    else:
        leaves = tree.router.route(len(rows), columns)
        table[:] = np.transpose(
            [np.bincount(leaves[own], weights[own], len(table)) for own in absent]
        )
    parents = np.array(layout.parents)
    for start, end in reversed(layout.levels):
        np.add.at(table, parents[start:end], table[start:end])
    return names, table


def _agree(a: Mapping[str, float], b: Mapping[str, float]) -> bool:
    """Shares of rows that are added in another order must not make a copy of a subtree."""
    return a.keys() == b.keys() and all(math.isclose(a[k], b[k], rel_tol=TOLERANCE) for k in a)


def with_missing(tree: Tree, data: Dataset, path: Sequence[int] = ()) -> Tree:
    """The tree in which the nodes at a path and below it record the missing values of some rows."""
    names, table = _missing_at_nodes(tree, data)
    if not names:
        return tree
    layout, places = tree.layout, {name: place for place, name in enumerate(names)}
    line = [tree.index_of(path[:depth]) for depth in range(len(path) + 1)]
    onward = dict(pairwise(line))

    def tested(index: int, above: tuple[str, ...]) -> tuple[str, ...]:
        node = layout.nodes[index]
        is_new = isinstance(node, Split) and node.feature in places and node.feature not in above
        return (*above, node.feature) if isinstance(node, Split) and is_new else above

    def below(site: tuple[int, tuple[str, ...]]) -> list[tuple[int, tuple[str, ...]]]:
        index, above = site
        children = [onward[index]] if index in onward else layout.children[index]
        return [(child, tested(child, above)) for child in children]

    def combine(site: tuple[int, tuple[str, ...]], parts: tuple[Node, ...]) -> Node:
        index, above = site
        node = layout.nodes[index]
        if index in onward:
            children = list(node.children)
            children[onward[index] - layout.children[index].start] = parts[0]
            return with_children(node, children)
        counts = {name: n for name in above if (n := table.item(index, places[name]))}
        node = with_children(node, parts)
        if _agree(counts, missing_of(node.stats)):
            return node
        return evolve(node, stats=noted(node.stats, unit_of(node.stats), counts))

    root = fold(combine, (0, tested(0, ())), below)
    return tree if root is tree.root else evolve(tree, root=root)
