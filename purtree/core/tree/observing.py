"""Giving a tree's nodes all that is observed of some rows. This is the one place that does."""

import math
from typing import NamedTuple

import numpy as np
from attrs import evolve

from purtree.base.frozen import EMPTY, FrozenDict
from purtree.base.values import Floats
from purtree.core.data.dataset import Dataset
from purtree.core.tree.blending import spread_to_leaves
from purtree.core.tree.counting import LabelledRows, count_nodes, node_units
from purtree.core.tree.nodes import Node, Split, with_children
from purtree.core.tree.record import Tree
from purtree.core.tree.stats import Stats, are_alike, from_matrix
from purtree.core.tree.subset import Subset, recount
from purtree.core.tree.traversal import fold

_SAME = 1e-12  # Sums in another order differ by less, and must not make a copy of a subtree.


def _missing_at_nodes(tree: Tree, data: LabelledRows) -> tuple[list[str], Floats]:
    """The tested columns that lack values, and a table of how many by [node, column]."""
    layout = tree.layout
    columns = (
        {name: data.columns[name] for name in tree.tested} if isinstance(data, Dataset) else {}
    )
    names = [name for name, values in columns.items() if np.isnan(values.min())]
    table = np.zeros((len(layout.nodes), len(names)))
    if not (names and isinstance(data, Dataset)):
        return names, table
    absent = np.array([np.isnan(columns[name]) for name in names])
    rows = np.flatnonzero(absent.any(axis=0))
    absent, weights = absent[:, rows], data.weights[rows]
    columns = {name: values[rows] for name, values in columns.items()}
    if tree.fractional:
        for leaf, own, shares in spread_to_leaves(tree, len(rows), columns, layout.weights):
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


def _recounted(tree: Tree, rows: LabelledRows) -> Tree:
    if tree.fractional and isinstance(rows, Dataset):
        subset = Subset.of(rows, tree.class_weight)
        return evolve(tree, root=recount(tree.root, subset, True, follow_heaviest=False))
    layout = tree.layout
    stats = from_matrix(count_nodes(tree, rows)[1], layout.target)

    def combine(index: int, children: tuple[Node, ...]) -> Node:
        return evolve(with_children(layout.nodes[index], children), stats=stats[index])

    return evolve(tree, root=fold(combine, 0, layout.children.__getitem__))


def _are_same(old: Stats, new: Stats) -> bool:
    return (
        old.missing.keys() == new.missing.keys()
        and all(
            math.isclose(old.missing[name], n, rel_tol=_SAME) for name, n in new.missing.items()
        )
        and math.isclose(old.unit, new.unit, rel_tol=_SAME)
        and are_alike(old, new, _SAME)
    )


class _Place(NamedTuple):
    """A node's number, the columns with gaps that are tested above it, and its parent's unit."""

    node: int
    tested: tuple[str, ...]
    unit: float


def observed(tree: Tree, rows: LabelledRows, *, is_counted: bool = False) -> Tree:
    """The tree whose nodes hold the counts, units and missing values of these rows.

    It shares each subtree that held them already. Growing, which has just counted the rows, says
    that the tree `is_counted`.
    """
    counted = tree if is_counted else _recounted(tree, rows)
    layout, units = counted.layout, node_units(counted, rows)
    names, missing = _missing_at_nodes(counted, rows)
    if is_counted and not names and (units == 1).all():
        return tree
    columns = {name: missing[:, place].tolist() for place, name in enumerate(names)}

    def unit_at(place: _Place) -> float:
        own = units.item(place.node)
        if not layout.rows[place.node]:
            return 1.0
        return place.unit if math.isnan(own) else own  # It may hold only shares of rows.

    def below(place: _Place) -> list[_Place]:
        node, tested = layout.nodes[place.node], place.tested
        if isinstance(node, Split) and node.feature in columns and node.feature not in tested:
            tested = (*tested, node.feature)
        return [_Place(child, tested, unit_at(place)) for child in layout.children[place.node]]

    def combine(place: _Place, children: tuple[Node, ...]) -> Node:
        node = with_children(tree.layout.nodes[place.node], children)
        absent = FrozenDict({name: n for name in place.tested if (n := columns[name][place.node])})
        stats = evolve(layout.nodes[place.node].stats, unit=unit_at(place), missing=absent or EMPTY)
        return node if _are_same(node.stats, stats) else evolve(node, stats=stats)

    root = fold(combine, _Place(0, (), 1.0), below)
    return tree if root is tree.root else evolve(tree, root=root)
