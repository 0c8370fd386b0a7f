"""Some rows of a dataset on their way down a tree: whole, or shared out as in C4.5."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from purtree.base.values import C45_EPSILON, TOLERANCE, Floats, Ints
from purtree.core.data.dataset import Dataset
from purtree.core.tree.nodes import Leaf, Node, Split
from purtree.core.tree.record import Tree
from purtree.core.tree.splits import Test, branches_of, has_missing_branch
from purtree.core.tree.stats import Stats, count_rows, tally, weighed
from purtree.core.tree.traversal import Sprout, unfold

LEAST_SHARE = C45_EPSILON  # A branch gets no part of a shared row if its share is this small.


def heaviest(weights: Sequence[float]) -> int:
    """The first of the greatest weights."""
    bar = max(weights) * (1 - TOLERANCE)
    return next(branch for branch, weight in enumerate(weights) if weight >= bar)


def missing_shares(branches: Ints, weights: Floats, n_branches: int) -> Floats:
    """How C4.5 shares out a row whose branch is -1: as the known rows went, or else equally."""
    known = np.bincount(branches + 1, weights, n_branches + 1)[1:]
    total = known.sum()
    shares = known / total if total >= C45_EPSILON else np.full(n_branches, 1 / n_branches)
    shares[shares <= LEAST_SHARE] = 0
    return shares


@frozen(eq=False)
class Subset:
    """Some rows of a dataset, each with the weight that has come this far.

    `class_weight` is for weights that lack it, and only decides how missing values are shared out.
    """

    data: Dataset
    rows: Ints
    weights: Floats
    class_weight: Sequence[float] | None = None

    @classmethod
    def of(cls, data: Dataset, class_weight: Sequence[float] | None = None) -> "Subset":
        return cls(data, np.arange(len(data)), data.weights, class_weight)

    def part(self, rows: Ints, weights: Floats) -> "Subset":
        return Subset(self.data, rows, weights, self.class_weight)

    def stats(self) -> Stats:
        target, y = self.data.schema.target, self.data.y.take(self.rows)
        if target.is_discrete:  # As `tally` counts, but twice as fast on few rows.
            counts = np.bincount(y.astype(np.intp), self.weights, len(target.categories))
            return count_rows(counts.astype(np.float64)[None])[0]
        return tally(target, y, self.weights, np.zeros(len(y), dtype=np.intp), 1)[0]

    def divide(self, test: Test, fractional: bool) -> list["Subset"]:
        return self.branching(test, fractional).subsets()

    def divide_in_place(self, test: Test, fractional: bool) -> list["Subset"]:
        """As `divide`, but rows that are not shared are only reordered, which takes no memory."""
        parts = self.divide(test, fractional)
        ends = [0, *accumulate(len(part.rows) for part in parts)]
        if ends[-1] != len(self.rows) or (fractional and self._has_missing(test.feature)):
            return parts
        np.concatenate([part.rows for part in parts], out=self.rows)
        np.concatenate([part.weights for part in parts], out=self.weights)
        return [self.part(self.rows[a:b], self.weights[a:b]) for a, b in pairwise(ends)]

    def _has_missing(self, name: str) -> bool:
        return bool(np.isnan(self.data.values[self.data.schema.positions[name]][self.rows]).any())

    def branching(self, test: Test, fractional: bool) -> "Branching":
        position = self.data.schema.positions[test.feature]
        values = self.data.values[position].take(self.rows)
        feature, count = self.data.schema.features[position], test.n_branches
        fractional = fractional and not has_missing_branch(test, feature)
        branches = branches_of(test, feature, values, -1 if fractional else test.missing or 0)
        if not (fractional and branches.min(initial=0) < 0):
            return Branching(self, count, branches, None)
        weights = self.weights
        if self.class_weight:
            weights = weights * np.take(self.class_weight, self.data.y[self.rows].astype(np.intp))
        return Branching(self, count, branches, missing_shares(branches, weights, count))


class Branching(NamedTuple):
    """The branch of each row of a subset, or -1 if it is shared out; and then the shares."""

    subset: Subset
    n_branches: int
    branches: Ints
    shares: Floats | None

    def subsets(self) -> list[Subset]:
        subset = self.subset
        parts = spread(self.branches, subset.rows, subset.weights, self.n_branches, self.shares)
        return [subset.part(rows, weights) for rows, weights in parts]

    def stats(self) -> list[Stats]:
        """The statistics of the subsets. Classes are counted without moving rows."""
        subset, width, size = self.subset, len(self.subset.data.classes), self.n_branches + 1
        if not width:
            return [part.stats() for part in self.subsets()]
        cells = (self.branches + 1) * width + subset.data.y.take(subset.rows).astype(np.intp)
        counts = np.bincount(cells, subset.weights, size * width).reshape(size, width)
        own = counts[1:] + (0.0 if self.shares is None else self.shares[:, None] * counts[0])
        return count_rows(own)


def spread(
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


def all_rows(tree: Tree, data: Dataset) -> Subset:
    """The rows as the search for splits sees them, with the tree's class weights."""
    return Subset(data, np.arange(len(data)), tree.weights_of(data))


def recount(node: Node, subset: Subset, fractional: bool, *, follow_heaviest: bool = True) -> Node:
    """A subtree with the same tests and the statistics of other rows.

    Where rows are shared out, `follow_heaviest` moves missing values to the branch now heaviest.
    """

    def step(seed: tuple[Split, Stats, Subset]) -> Sprout[Node, tuple[Split, Stats, Subset]]:
        old, stats, here = seed
        branching = here.branching(old.test, fractional)
        test, parts = old.test, branching.stats()
        deep = [(b, child) for b, child in enumerate(old.children) if isinstance(child, Split)]
        subsets = branching.subsets() if deep else []
        is_apart = has_missing_branch(test, subset.data.schema.feature(test.feature))
        if fractional and follow_heaviest and len(here.rows) and not is_apart:
            weights = [weighed(part, here.class_weight).weight for part in parts]
            if weights[test.missing or 0] < max(weights) * (1 - TOLERANCE):
                test = evolve(test, missing=heaviest(weights))
                test = test if _same_known_branches(test, old.test, subset) else old.test

        def build(splits: tuple[Node, ...]) -> Node:
            done, pairs = iter(splits), zip(old.children, parts, strict=True)
            children = [evolve(c, stats=s) if isinstance(c, Leaf) else next(done) for c, s in pairs]
            return Split(test, stats, children)

        return build, [(child, parts[b], subsets[b]) for b, child in deep]

    if isinstance(node, Leaf):
        return evolve(node, stats=subset.stats())
    return unfold(step, (node, subset.stats(), subset))


def _same_known_branches(a: Test, b: Test, subset: Subset) -> bool:
    """Whether moving the branch of missing values leaves every known value where it was."""
    listed = getattr(a, "branches", None)
    complete = listed is None or len(listed) == len(
        subset.data.schema.feature(a.feature).categories
    )
    return complete and a.n_branches == b.n_branches
