"""A node as a pruner's cost function sees it."""

from attrs import frozen

from purtree.base.values import Answer
from purtree.core.tree.nodes import Node
from purtree.core.tree.record import Path, Tree
from purtree.core.tree.stats import Stats


@frozen
class Site:
    """A node in its place in the tree that is being pruned."""

    tree: Tree
    _index: int

    @property
    def node(self) -> Node:
        return self.tree.layout.nodes[self._index]

    @property
    def path(self) -> Path:
        return self.tree.layout.paths[self._index]

    @property
    def depth(self) -> int:
        return self.tree.layout.depths[self._index]

    @property
    def stats(self) -> Stats:
        return self.node.stats

    @property
    def counts(self) -> tuple[float, ...]:
        """The weight of each class: `stats`, for a tree that is known to have classes."""
        return self.node.counts

    @property
    def weight(self) -> float:
        return self.tree.layout.weights.item(self._index)

    @property
    def prediction(self) -> Answer:
        return self.tree.schema.target.decode(self.tree.layout.labels.item(self._index))

    @property
    def errors(self) -> float:
        """The training errors of this node as a leaf, or for regression the squared error.

        Under a cost matrix, their cost in units of the average mistake.
        """
        layout = self.tree.layout
        return layout.errors.item(self._index) / layout.unit_cost
