"""Counting labelled rows at each node of a tree, wherever the rows are."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias, runtime_checkable

import numpy as np
from attrs import evolve

from purtree.base.errors import OptionError
from purtree.base.values import Floats, Ints, Value
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Schema
from purtree.core.data.weighting import design_of
from purtree.core.tree.costs import losses
from purtree.core.tree.record import Tree
from purtree.core.tree.stats import Stats, tally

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
