"""Counting labelled rows at each node of a tree, wherever the rows are."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from attrs import evolve

from purtree._supplied import Supplied
from purtree.data.conform import conform
from purtree.data.dataset import Dataset
from purtree.data.values import Floats, Ints, Value
from purtree.tree.costs import losses
from purtree.tree.record import Tree, layout_of
from purtree.tree.stats import Stats, tally


@runtime_checkable
class Counting(Protocol):
    """Rows that stay in an engine, which counts them."""

    def count_leaves(self, tree: Tree) -> tuple[tuple[Value, ...], list[Stats]]:
        """The classes, and statistics for each node of the layout that are right for leaves."""


# The source as rows that an engine counts, or None for anything else.
in_engine: Supplied[[object], Counting | None] = Supplied()


def leaves_of(tree: Tree, data: Dataset) -> Ints:
    columns = {name: data.values[data.schema.positions[name]] for name in tree._tested}
    return tree._router.route(len(data), columns)


def count_nodes(tree: Tree, source: object, what: str) -> tuple[tuple[Value, ...], Floats]:
    """The classes of some labelled rows, and a row of their statistics for each node."""
    layout, counting = layout_of(tree), in_engine(source)
    if counting is not None:
        classes, leaves = counting.count_leaves(tree)
    else:
        data = conform(source, tree.schema, tree._tested, what)
        classes, size = data.classes, len(layout.nodes)
        leaves = tally(data.schema.target, data.y, data.weights, leaves_of(tree, data), size)
    return classes, layout.gathered(leaves)


def node_losses(tree: Tree, source: object, what: str) -> tuple[Floats, float]:
    """What each node of the layout would lose as a leaf on some labelled rows, and their weight.

    Rows count with the tree's class weights.
    """
    layout, stats = layout_of(tree), count_nodes(tree, source, what)[1]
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
    layout, stats = layout_of(tree), count_nodes(tree, rows, "A fold")[1]
    labels = (evolve(layout, shrinkage=strength).labels for strength in strengths)
    return [losses(stats, own, layout.cost_matrix) for own in labels], float(rows.weights.sum())
