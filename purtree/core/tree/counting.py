"""Counting rows at a tree's nodes, wherever the rows are, and giving the nodes what is observed."""

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np
from attrs import evolve

from purtree.base.errors import OptionError
from purtree.base.frozen import EMPTY, FrozenDict
from purtree.base.values import Floats, Ints, Value
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Schema
from purtree.core.data.weighting import design_of
from purtree.core.tree.blending import spread_to_leaves
from purtree.core.tree.costs import losses
from purtree.core.tree.nodes import Node, Split, with_children
from purtree.core.tree.record import Tree
from purtree.core.tree.stats import Stats, are_alike, from_matrix, tally
from purtree.core.tree.subset import Subset, recount
from purtree.core.tree.traversal import fold

if TYPE_CHECKING:
    from purtree.core.rules.model import Model


@runtime_checkable
class Counting(Protocol):
    """Labelled rows that stay in an engine, which counts them."""

    def count_leaves(self, tree: Tree) -> tuple[tuple[Value, ...], list[Stats]]:
        """The classes, and statistics for each node of the layout that are right for leaves."""

    def count_rules(self, model: "Model") -> tuple[tuple[Value, ...], list[Stats]]:
        """The classes, and the statistics of each rule."""

    def under(self, schema: Schema, needed: Collection[str], what: str) -> "Counting":
        """The rows with the weights that a model remembers, unless they have their own."""

    def squared(self) -> "Counting | None":
        """The rows with their weights squared, if they are a sample."""


LabelledRows: TypeAlias = Dataset | Counting


@runtime_checkable
class Source(Protocol):
    """Labelled rows that have been opened, and wait for a model to say how they are read."""

    def under(self, schema: Schema, needed: Collection[str], what: str) -> LabelledRows:
        """The rows in a model's columns. `what` names them in a message."""


def in_memory(source: Source, schema: Schema, needed: Collection[str], what: str) -> Dataset:
    rows = source.under(schema, needed, what)
    if not isinstance(rows, Dataset):
        raise OptionError(f"{what} must be in memory here, and not in an engine.")
    return rows


def leaves_of(tree: Tree, data: Dataset) -> Ints:
    return tree.router.route(len(data), data.columns)


def count_nodes(tree: Tree, rows: LabelledRows) -> tuple[tuple[Value, ...], Floats]:
    """The classes of some rows, and a row of their statistics for each node."""
    if isinstance(rows, Dataset):
        classes, reached = rows.classes, leaves_of(tree, rows)
        leaves = tally(rows.schema.target, rows.y, rows.weights, reached, len(tree.layout.nodes))
    else:
        classes, leaves = rows.count_leaves(tree)
    return classes, tree.layout.gathered(leaves)


def node_units(tree: Tree, rows: LabelledRows) -> Floats:
    """At each node, the weight of these rows that is worth an independent one; NaN if none come."""
    layout = tree.layout
    units = np.ones(len(layout.nodes))
    if not isinstance(rows, Dataset):
        if (squared := rows.squared()) is None:
            return units
        tables = (layout.gathered(each.count_leaves(tree)[1]) for each in (squared, rows))
        squares, weights = (t.sum(axis=1) if tree.classes else t[:, 0] for t in tables)
        return np.asarray(squares / np.where(weights > 0, weights, np.nan))
    if rows.schema.sampling.is_plain:
        return units
    design, reached, parents = design_of(rows), leaves_of(tree, rows), np.array(layout.parents)
    for start, end in reversed([(0, 1), *layout.levels]):
        here = np.flatnonzero(reached >= start)
        units[start:end] = design.units(here, reached[here] - start, end - start)
        reached[here] = parents[reached[here]]
    return units


def node_losses(tree: Tree, rows: LabelledRows) -> tuple[Floats, float]:
    """What each node of the layout would lose as a leaf on some labelled rows, and their weight.

    Rows count with the tree's class weights.
    """
    layout, stats = tree.layout, count_nodes(tree, rows)[1]
    if tree.class_weight:
        stats[:, : len(tree.class_weight)] *= tree.class_weight
    weight = stats[0].sum() if tree.classes else stats[0, 0]
    return losses(stats, layout.labels, layout.cost_matrix), float(weight)


def shrunk_losses(
    tree: Tree, rows: Dataset, strengths: Sequence[float]
) -> tuple[list[Floats], float]:
    """As `node_losses`, under each of some strengths of shrinking."""
    if not any(strengths):
        lost, weight = node_losses(tree, rows)
        return [lost], weight
    layout, stats = tree.layout, count_nodes(tree, rows)[1]
    labels = (evolve(layout, shrinkage=strength).labels for strength in strengths)
    return [losses(stats, own, layout.cost_matrix) for own in labels], float(rows.weights.sum())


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
