"""Pruning to a depth or to a number of leaves."""

import math
from collections.abc import Callable

import numpy as np
from attrs import frozen

from purtree.base import checks
from purtree.base.values import Floats
from purtree.core.prune.cost_complexity import NodeCost, checked_cost, node_costs
from purtree.core.prune.pruner import Pruner
from purtree.core.prune.sweeps import Sweep
from purtree.core.tree.record import Tree
from purtree.core.tree.site import Site
from purtree.core.tree.traversal import fold, walk


def _forced(prunes: Callable[[Site], bool]) -> Callable[[Site, float], float]:
    """A margin that decides alone, whatever the costs."""
    return lambda site, _subtree: math.inf if prunes(site) else -math.inf


@frozen
class MaxDepth(Pruner):
    depth: int
    method = "max_depth"

    def sweep(self, tree: Tree) -> Sweep:
        return Sweep(
            lambda site: site.errors,
            upward=False,
            margin=_forced(lambda site: site.depth >= self.depth),
            forced=True,
        )


def max_depth(depth: int) -> Pruner:
    """Make a leaf of every split at this depth, the root's being 0.

    This is for a tree that is already grown. Otherwise prefer the growers' `max_depth=`, which
    saves growing the deeper levels.

    >>> import purtree as pt
    >>> pt.prune.max_depth(1)(pt.from_counts([(9, 0), [(3, 2), (0, 2)]])).n_leaves
    2
    """
    return MaxDepth(checks.integer("depth", depth))


def _as_low(total: float) -> float:
    """The greatest total that ties with this one. It may hold an outlier, so only rounding ties."""
    return total + 1e-14 * abs(total)


def _share_out(a: Floats, b: Floats, most: int) -> Floats:
    """The least cost of two parts with each number of leaves between them."""
    short, long = sorted((a, b), key=len)
    both = np.full(len(a) + len(b) - 1, math.inf)
    for leaves, cost in enumerate(short.tolist()):
        window = both[leaves : leaves + len(long)]
        np.minimum(window, long + cost, out=window)
    return both[: most + 1]


def best_subtrees(tree: Tree, costs: Floats, most: int) -> Callable[[int], list[int]]:
    """For any budget up to `most`, the leaves of the cheapest and then smallest subtree."""
    layout, own = tree.layout, costs.tolist()
    # Of each split: for each child, the least costs by number of leaves of it and of those before.
    steps: dict[int, list[tuple[Floats, Floats]]] = {}
    filled = (layout.weights > 0).tolist()
    nothing = np.zeros(1)

    def combine(index: int, parts: tuple[Floats, ...]) -> Floats:
        if not filled[index]:
            return nothing
        table = nothing
        for part in parts:
            steps.setdefault(index, []).append((part, table))
            table = part if table is nothing else _share_out(table, part, most)
        return np.concatenate(((math.inf, own[index]), table[2:]))

    totals = fold(combine, 0, layout.children.__getitem__)

    def allot(place: tuple[int, int]) -> list[tuple[int, int]]:
        index, leaves = place
        given = []
        for child in reversed(range(len(steps[index]))):
            part, before = steps[index][child]
            options = np.arange(max(leaves - len(before) + 1, 0), min(leaves + 1, len(part)))
            sums = part[options] + before[leaves - options]
            taken = int(options[(sums <= _as_low(sums.min())).argmax()])
            given.append((layout.children[index][child], taken))
            leaves -= taken
        return given

    def leaves_for(budget: int) -> list[int]:
        within = totals[: budget + 1]
        size = int((within <= _as_low(within.min())).argmax())
        return [
            index
            for index, leaves in walk((0, size), lambda p: allot(p) if p[1] > 1 else ())
            if leaves < 2
        ]

    return leaves_for


@frozen
class MaxLeaves(Pruner):
    n: int
    cost: NodeCost
    method = "max_leaves"

    def sweep(self, tree: Tree) -> Sweep:
        costs = node_costs(tree, self.cost)
        ends = set(best_subtrees(tree, costs, self.n)(self.n))
        return Sweep(
            lambda site: costs.item(site.index),
            upward=False,
            margin=_forced(lambda site: site.index in ends),
            forced=True,
        )


def max_leaves(n: int, *, cost: NodeCost = "error") -> Pruner:
    """The subtree with at most n leaves that costs least in training, and of those the smallest.

    Every size is considered, not only those on the weakest-link path. `cost` is as for
    `cost_complexity`.

    This cuts one given tree. For the best small model of a table, prefer `auto(data,
    max_leaves=n)`, which also chooses the recipe and may take fewer leaves.

    >>> import purtree as pt
    >>> pt.prune.max_leaves(2)(pt.id3(pt.examples.loan())).n_leaves
    2
    """
    return MaxLeaves(checks.integer("n", n, 1), checked_cost(cost))
