"""A tree's nodes numbered level by level, so that facts about them can be held in arrays."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import pairwise

import numpy as np
from attrs import field, frozen
from pyrsistent import pvector
from pyrsistent.typing import PVector

from purtree.base.frozen import FrozenDict, derived, read_only
from purtree.base.values import Floats, Ints, Value
from purtree.core.data.schema import Feature, Schema
from purtree.core.tree.algebra import Region, branch_conditions, narrowed
from purtree.core.tree.costs import labels_of, losses, unit_cost
from purtree.core.tree.nodes import Leaf, Node, Split
from purtree.core.tree.stats import Stats, as_matrix, merge
from purtree.core.tree.traversal import walk


@frozen(eq=False)
class Layout:
    """The root is node 0, and the children of node i are `children[i]`."""

    nodes: Sequence[Node]
    children: Sequence[range]
    schema: Schema
    cost_matrix: Floats = field(converter=read_only)
    class_weight: Sequence[float] | None
    row_weight: float
    shrinkage: float
    is_policy: bool

    @property
    def target(self) -> Feature:
        return self.schema.target

    @derived
    def parents(self) -> Sequence[int]:
        return [-1, *(parent for parent, below in enumerate(self.children) for _ in below)]

    @derived
    def depths(self) -> Sequence[int]:
        depths = [0]
        for parent in self.parents[1:]:
            depths.append(depths[parent] + 1)
        return depths

    @derived
    def levels(self) -> Sequence[tuple[int, int]]:
        """Where the nodes of each depth below the root start and end."""
        starts = (np.flatnonzero(np.diff(self.depths)) + 1).tolist()
        return list(pairwise([*starts, len(self.nodes)]))

    @derived
    def paths(self) -> Sequence[PVector[int]]:
        paths: list[PVector[int]] = [pvector()]
        for parent, below in enumerate(self.children):
            paths += [paths[parent].append(branch) for branch in range(len(below))]
        return paths

    @derived
    def regions(self) -> Mapping[int, Region]:
        """The conditions on the way to each node that some row could reach, parents first."""

        def below(place: tuple[int, Region]) -> Iterator[tuple[int, Region]]:
            index, region = place
            if isinstance(node := self.nodes[index], Split):
                feature = self.schema.feature(node.feature)
                conditions = branch_conditions(node.test, feature)
                for child, condition in zip(self.children[index], conditions, strict=True):
                    if (further := narrowed(region, condition, feature)) is not None:
                        yield child, further

        root: tuple[int, Region] = (0, {})
        return {index: FrozenDict(region) for index, region in walk(root, below)}

    @derived
    def rule_leaves(self) -> Ints:
        """The leaf of each rule, in the order of the rules."""
        return np.array([index for index in self.regions if not self.children[index]])

    @derived
    def observed(self) -> Floats:
        """A row for each node: its class counts, or its weight, mean and variance."""
        return as_matrix([node.stats for node in self.nodes])

    @derived
    def rows(self) -> Floats:
        return self._sizes(self.observed)

    @derived
    def weighted(self) -> Floats:
        """The statistics that steer labels and pruning: in effective rows, with class weights."""
        if self.class_weight is None and self.row_weight == 1:
            return self.observed
        if not self.target.is_discrete:
            return np.asarray(self.observed / [self.row_weight, 1, 1])
        return np.asarray(self.observed * (self.class_weight or 1) / self.row_weight)

    @derived
    def weights(self) -> Floats:
        return self._sizes(self.weighted)

    def _sizes(self, stats: Floats) -> Floats:
        return stats.sum(axis=1) if self.target.is_discrete else stats[:, 0]

    @derived
    def is_leaf(self) -> np.typing.NDArray[np.bool_]:
        return np.array([not below for below in self.children])

    @derived
    def evidence(self) -> Ints:
        """Whose statistics speak for each node: its own, or its nearest ancestor's with rows."""
        return self._nearest_with(self.rows)

    def _nearest_with(self, sizes: Floats) -> Ints:
        nearest = np.arange(len(self.nodes))
        for index in np.flatnonzero(sizes[1:] <= 0).tolist():
            nearest[index + 1] = nearest[self.parents[index + 1]]
        return nearest

    @derived
    def own_labels(self) -> Floats:
        """What each node's statistics would have it predict, encoded."""
        if self.shrinkage and self.target.is_discrete:
            return labels_of(self.weighted_shares, self.cost_matrix)
        labels = labels_of(self.weighted, self.cost_matrix)[self._nearest_with(self.weights)]
        return self._shrunk(labels)

    @derived
    def labels(self) -> Floats:
        """What each node predicts as a leaf: its own label, or one that it was given."""
        labels = self.own_labels.copy()
        for index, label in self.overrides.items():
            labels[index] = self.target.encode(label)
        return labels

    @derived
    def _given(self) -> Mapping[int, Leaf]:
        leaves = ((i, n) for i, n in enumerate(self.nodes) if isinstance(n, Leaf))
        return {i: leaf for i, leaf in leaves if leaf.label is not None or leaf.name is not None}

    @derived
    def overrides(self) -> Mapping[int, Value]:
        """The labels that leaves have been given in place of their own."""
        given = () if self.is_policy else self._given.items()
        return {i: leaf.label for i, leaf in given if leaf.label is not None}

    @derived
    def actions(self) -> Mapping[int, Value]:
        """In a policy those labels are actions, and leave the classes as they were."""
        given = self._given.items() if self.is_policy else ()
        return {i: leaf.label for i, leaf in given if leaf.label is not None}

    @derived
    def names(self) -> Mapping[int, str]:
        return {i: leaf.name for i, leaf in self._given.items() if leaf.name is not None}

    @derived
    def overridden(self) -> Set[int]:
        """The leaves that have been given a label or a name, and all the nodes above them."""
        found = set(self._given)
        for index in reversed(range(1, max(found, default=0) + 1)):
            if index in found:
                found.add(self.parents[index])
        return found

    @derived
    def shares(self) -> Floats:
        """The model's rate of each class at each node."""
        return self._shrunk(self.observed_shares)

    @derived
    def observed_shares(self) -> Floats:
        return self._shares_in(self.observed)

    @derived
    def weighted_shares(self) -> Floats:
        """The rates as class weights would have them, from which labels are chosen."""
        return self._shrunk(self._shares_in(self.weighted))

    def _shares_in(self, counts: Floats) -> Floats:
        sizes = counts.sum(axis=1)
        shares: Floats = counts / np.maximum(sizes, 1e-300)[:, None]
        return shares[self._nearest_with(sizes)]

    @derived
    def independent_rows(self) -> Floats:
        return np.asarray(self.rows / [node.stats.unit for node in self.nodes])

    def _shrunk(self, values: Floats) -> Floats:
        """Each step down the tree is taken by rows / (rows + shrinkage) of the node above.

        This is hierarchical shrinkage (Agarwal and others, 2022). A node's result is a weighted
        mean of its own value and its ancestors'.
        """
        if not self.shrinkage:
            return values
        shrunk, parents = values.copy(), np.array(self.parents)
        rows = self.independent_rows
        trust = (rows / (rows + self.shrinkage)).reshape(-1, *[1] * (values.ndim - 1))
        for start, end in self.levels:
            above = parents[start:end]
            shrunk[start:end] = shrunk[above] + (values[start:end] - values[above]) * trust[above]
        return np.clip(shrunk, values.min(axis=0), values.max(axis=0))

    @derived
    def errors(self) -> Floats:
        """Each node's training error as a leaf: the cost of its mistakes, or its squared error."""
        return losses(self.weighted, self.labels, self.cost_matrix)

    @derived
    def unit_cost(self) -> float:
        return unit_cost(self.cost_matrix)

    def gathered(self, leaves: Sequence[Stats]) -> Floats:
        """Statistics for every node, from a list in which those of the leaves are right."""
        stats = as_matrix(leaves) if self.target.is_discrete else list(leaves)
        for index in reversed(np.flatnonzero(~self.is_leaf).tolist()):
            below = slice(self.children[index].start, self.children[index].stop)
            if isinstance(stats, list):
                stats[index] = merge(stats[below])
            else:
                stats[index] = stats[below].sum(axis=0)
        return as_matrix(stats) if isinstance(stats, list) else stats


def lay_out(
    root: Node,
    schema: Schema,
    cost_matrix: Floats,
    class_weight: Sequence[float] | None,
    row_weight: float,
    shrinkage: float,
    is_policy: bool,
) -> Layout:
    nodes, children, none = [root], [], range(0)
    for node in nodes:
        below = node.children
        children.append(range(len(nodes), len(nodes) + len(below)) if below else none)
        nodes += below
    return Layout(
        tuple(nodes),
        tuple(children),
        schema,
        cost_matrix,
        class_weight,
        row_weight,
        shrinkage,
        is_policy,
    )
