"""Counting labelled rows at each node of a tree, wherever the rows are."""

import math
from collections.abc import Collection, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from attrs import evolve

from purtree.base.supplied import counted_in_engine
from purtree.base.values import Floats, Ints, Value
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Schema
from purtree.core.data.training import Sampling
from purtree.core.data.weighting import design_of
from purtree.core.tree.costs import losses
from purtree.core.tree.nodes import Node, with_children
from purtree.core.tree.record import Tree
from purtree.core.tree.stats import Stats, tally, unit_of, with_unit
from purtree.core.tree.traversal import fold
from purtree.formats.tables.conform import conform


@runtime_checkable
class Counting(Protocol):
    """Rows that stay in an engine, which counts them."""

    def count_leaves(self, tree: Tree) -> tuple[tuple[Value, ...], list[Stats]]:
        """The classes, and statistics for each node of the layout that are right for leaves."""

    def weighed_as(self, trained: Sampling) -> "Counting":
        """The rows with the weights that a model remembers, unless they have their own."""

    def squared(self) -> "Counting | None":
        """The rows with their weights squared, if they are a sample."""


def in_engine(source: object) -> Counting | None:
    """The source as rows that an engine counts, or None for anything else."""
    counting: Counting | None = counted_in_engine(source)
    return counting


def leaves_of(tree: Tree, data: Dataset) -> Ints:
    columns = {name: data.values[data.schema.positions[name]] for name in tree.tested}
    return tree.router.route(len(data), columns)


def labelled(
    source: object, schema: Schema, needed: Collection[str], what: str
) -> Dataset | Counting:
    """Rows that are ready to be counted, as often as need be."""
    if (counting := in_engine(source)) is not None:
        return counting.weighed_as(schema.sampling)
    return conform(source, schema, needed, what)


def count_nodes(tree: Tree, source: object, what: str) -> tuple[tuple[Value, ...], Floats]:
    """The classes of some labelled rows, and a row of their statistics for each node."""
    layout = tree.layout
    rows = labelled(source, tree.schema, tree.tested, what)
    if isinstance(rows, Dataset):
        classes, reached = rows.classes, leaves_of(tree, rows)
        leaves = tally(rows.schema.target, rows.y, rows.weights, reached, len(layout.nodes))
    else:
        classes, leaves = rows.count_leaves(tree)
    return classes, layout.gathered(leaves)


def node_units(tree: Tree, source: object) -> Floats:
    """At each node, the weight of these rows that is worth an independent one; NaN if none come."""
    layout = tree.layout
    rows = labelled(source, tree.schema, tree.tested, "The table")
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


def sized(tree: Tree, source: object) -> Tree:
    """A tree of sampled or grouped rows, in which each node that lacked its unit has it."""
    if tree.schema.sampling.is_plain:
        return tree
    layout, units = tree.layout, node_units(tree, source).tolist()

    def combine(index: int, children: tuple[Node, ...]) -> Node:
        node = with_children(layout.nodes[index], children)
        if unit_of(node.stats) or math.isnan(units[index]):
            return node
        return evolve(node, stats=with_unit(node.stats, units[index]))

    root = fold(combine, 0, layout.children.__getitem__)
    return tree if root is tree.root else evolve(tree, root=root)


def node_losses(tree: Tree, source: object, what: str) -> tuple[Floats, float]:
    """What each node of the layout would lose as a leaf on some labelled rows, and their weight.

    Rows count with the tree's class weights.
    """
    layout, stats = tree.layout, count_nodes(tree, source, what)[1]
    if tree.class_weight:
        stats[:, : len(tree.class_weight)] *= tree.class_weight
    weight = stats[0].sum() if tree.classes else stats[0, 0]
    return losses(stats, layout.labels, layout.cost_matrix), float(weight)


def shrunk_losses(
    tree: Tree, rows: Dataset, strengths: Sequence[float]
) -> tuple[list[Floats], float]:
    """As `node_losses`, under each of some strengths of shrinking."""
    if not any(strengths):
        lost, weight = node_losses(tree, rows, "A fold")
        return [lost], weight
    layout, stats = tree.layout, count_nodes(tree, rows, "A fold")[1]
    labels = (evolve(layout, shrinkage=strength).labels for strength in strengths)
    return [losses(stats, own, layout.cost_matrix) for own in labels], float(rows.weights.sum())
