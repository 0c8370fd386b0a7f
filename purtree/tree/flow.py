"""Sending rows through a tree: whole, or shared among branches as in C4.5."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from attrs import evolve, frozen

from purtree.data.conform import conform
from purtree.data.dataset import Dataset
from purtree.data.values import TOLERANCE, Floats, Ints
from purtree.tree.costs import losses
from purtree.tree.nodes import Leaf, Node, Split
from purtree.tree.record import Tree
from purtree.tree.splits import Test, branches_of
from purtree.tree.stats import Stats, as_matrix, tally, weight_of
from purtree.tree.traversal import Sprout, unfold, walk

C45_EPSILON = 1e-6  # The tolerance of J48's comparisons.


@runtime_checkable
class Counting(Protocol):
    """Rows that stay in an engine, which counts them."""

    def count_leaves(self, tree: Tree) -> tuple[tuple[Any, ...], list[Stats]]:
        """The classes, and statistics for each node of the layout that are right for leaves."""


def leaves_of(tree: Tree, data: Dataset) -> Ints:
    columns = {name: data.values[data.schema.positions[name]] for name in tree._tested}
    return tree._router.route(len(data), columns)


def count_nodes(tree: Tree, source: Any, what: str) -> tuple[tuple[Any, ...], list[Stats]]:
    """The classes of some labelled rows, and their statistics at each node of the layout."""
    if isinstance(source, Counting):
        classes, leaves = source.count_leaves(tree)
    else:
        data = conform(source, tree.schema, tree._tested, what)
        size = len(tree._layout.nodes)
        classes = data.classes
        leaves = tally(data.schema.target, data.y, data.weights, leaves_of(tree, data), size)
    return classes, tree._layout.gathered(leaves)


def node_losses(tree: Tree, source: Any, what: str) -> tuple[Floats, float]:
    """What each node of the layout would lose as a leaf on some labelled rows, and their weight.

    Rows count with the tree's class weights.
    """
    layout, stats = tree._layout, as_matrix(count_nodes(tree, source, what)[1])
    if tree.class_weight:
        stats[:, : len(tree.class_weight)] *= tree.class_weight
    weight = stats[0].sum() if tree.classes else stats[0, 0]
    return losses(stats, layout.labels, layout.cost_matrix), float(weight)


def heaviest(weights: Sequence[float]) -> int:
    """The first of the greatest weights."""
    bar = max(weights) * (1 - TOLERANCE)
    return next(branch for branch, weight in enumerate(weights) if weight >= bar)


def missing_shares(branches: Ints, weights: Floats, n_branches: int) -> Floats:
    """How C4.5 shares out a row whose branch is -1: as the known rows went, or else equally."""
    known = np.bincount(branches + 1, weights, n_branches + 1)[1:]
    total = known.sum()
    shares = known / total if total >= C45_EPSILON else np.full(n_branches, 1 / n_branches)
    shares[shares <= C45_EPSILON] = 0
    return shares


@frozen(eq=False)
class Flow:
    """Some rows of a dataset, each with the weight that has come this far."""

    data: Dataset
    rows: Ints
    weights: Floats

    def stats(self) -> Stats:
        target, y = self.data.schema.target, self.data.y.take(self.rows)
        if target.is_discrete:
            counts = np.bincount(y.astype(np.intp), self.weights, len(target.categories))
            return tuple(map(float, counts.tolist()))
        return tally(target, y, self.weights, np.zeros(len(y), dtype=np.intp), 1)[0]

    def divide(self, test: Test, fractional: bool) -> list["Flow"]:
        return self.fork(test, fractional).flows()

    def fork(self, test: Test, fractional: bool) -> "Fork":
        position = self.data.schema.positions[test.feature]
        values = self.data.values[position].take(self.rows)
        feature, count = self.data.schema.features[position], test.n_branches
        branches = branches_of(test, feature, values, -1 if fractional else test.missing)
        shared = fractional and branches.min(initial=0) < 0
        shares = missing_shares(branches, self.weights, count) if shared else None
        return Fork(self, count, branches, shares)


class Fork(NamedTuple):
    """The branch of each row of a flow, or -1 if it is shared out; and then the shares."""

    flow: Flow
    n_branches: int
    branches: Ints
    shares: Floats | None

    def flows(self) -> list[Flow]:
        flow = self.flow
        parts = _spread(self.branches, flow.rows, flow.weights, self.n_branches, self.shares)
        return [Flow(flow.data, rows, weights) for rows, weights in parts]

    def stats(self) -> list[Stats]:
        """The statistics of the flows. Classes are counted without moving rows."""
        flow, width, size = self.flow, len(self.flow.data.classes), self.n_branches + 1
        if not width:
            return [part.stats() for part in self.flows()]
        cells = (self.branches + 1) * width + flow.data.y.take(flow.rows).astype(np.intp)
        counts = np.bincount(cells, flow.weights, size * width).reshape(size, width)
        own = counts[1:] + (0.0 if self.shares is None else self.shares[:, None] * counts[0])
        return list(map(tuple, own.tolist()))


def _spread(
    branches: Ints, rows: Ints, weights: Floats, n_branches: int, shares: Floats | None
) -> list[tuple[Ints, Floats]]:
    keys = branches.astype(np.int16) if n_branches < 1 << 15 else branches  # For a radix sort.
    order = keys.argsort(kind="stable")
    rows, weights = rows.take(order), weights.take(order)
    ends = np.bincount(branches + 1, minlength=n_branches + 1).cumsum().tolist()
    parts = [(rows[a:b], weights[a:b]) for a, b in pairwise(ends)]
    if shares is not None and ends[0]:
        for b in np.flatnonzero(shares).tolist():
            parts[b] = (
                np.concatenate((parts[b][0], rows[: ends[0]])),
                np.concatenate((parts[b][1], weights[: ends[0]] * shares[b])),
            )
    return parts


def whole_flow(tree: Tree, data: Dataset) -> Flow:
    return Flow(data, np.arange(len(data)), tree._weights_of(data))


def recount(node: Node, flow: Flow, fractional: bool, *, follow_heaviest: bool = True) -> Node:
    """A subtree with the same tests and the statistics of other rows.

    Where rows are shared out, `follow_heaviest` moves missing values to the branch now heaviest.
    """

    def step(seed: tuple[Split, Stats, Flow]) -> Sprout[Node, tuple[Split, Stats, Flow]]:
        old, stats, here = seed
        fork = here.fork(old.test, fractional)
        test, parts = old.test, fork.stats()
        deep = [(b, child) for b, child in enumerate(old.children) if isinstance(child, Split)]
        flows = fork.flows() if deep else []
        if fractional and follow_heaviest and len(here.rows):
            weights = list(map(weight_of, parts))
            if weights[test.missing or 0] < max(weights) * (1 - TOLERANCE):
                test = evolve(test, missing=heaviest(weights))
                test = test if _same_known_branches(test, old.test, flow) else old.test

        def build(splits: tuple[Node, ...]) -> Node:
            done, pairs = iter(splits), zip(old.children, parts, strict=True)
            children = [Leaf(s, c.label) if isinstance(c, Leaf) else next(done) for c, s in pairs]
            return Split(test, stats, children)

        return build, [(child, parts[b], flows[b]) for b, child in deep]

    if isinstance(node, Leaf):
        return Leaf(flow.stats(), node.label)
    return unfold(step, (node, flow.stats(), flow))


def _same_known_branches(a: Test, b: Test, flow: Flow) -> bool:
    """Whether moving the branch of missing values leaves every known value where it was."""
    listed = getattr(a, "branches", None)
    complete = listed is None or len(listed) == len(flow.data.schema.feature(a.feature).categories)
    return complete and a.n_branches == b.n_branches


def blend(tree: Tree, n_rows: int, columns: Mapping[str, Floats], answers: Floats) -> Floats:
    """Each row's mixture of the leaves' answers, a missing value taking every branch."""
    layout = tree._layout

    def onward(seed: tuple[int, Ints, Floats]) -> list[tuple[int, Ints, Floats]]:
        index, rows, weights = seed
        node, below = layout.nodes[index], layout.children[index]
        if not isinstance(node, Split) or layout.weights[index] <= 0:
            return []
        values = columns[node.feature][rows]
        branches = branches_of(node.test, tree._tested[node.feature], values, -1)
        shares = layout.weights[below.start : below.stop]
        parts = _spread(branches, rows, weights, len(below), shares / shares.sum())
        return [(child, *part) for child, part in zip(below, parts, strict=True) if len(part[0])]

    mixed = np.zeros((n_rows, answers.shape[1]))
    start: tuple[int, Ints, Floats] = (0, np.arange(n_rows), np.ones(n_rows))
    for index, rows, weights in walk(start, onward):
        if layout.is_leaf[index] or layout.weights[index] <= 0:
            mixed[rows] += weights[:, None] * answers[index]
    return mixed
