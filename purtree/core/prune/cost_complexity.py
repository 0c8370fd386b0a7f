"""Cost-complexity pruning and the weakest-link path (Breiman et al., 1984)."""

import heapq
import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias, cast

import numpy as np
from attrs import evolve, frozen

from purtree.base import checks
from purtree.base.choices import CriterionName
from purtree.base.display import Results, Row, shown_fields
from purtree.base.errors import OptionError
from purtree.base.values import TOLERANCE, Floats
from purtree.core.metrics import IMPURITIES
from purtree.core.prune.pruner import Pruner
from purtree.core.prune.sweeps import Sweep, report_override
from purtree.core.tree.costs import impurity_named
from purtree.core.tree.nodes import with_children
from purtree.core.tree.policy import actions_under, as_leaf
from purtree.core.tree.record import Tree, require_tree
from purtree.core.tree.traversal import fold

NodeCost: TypeAlias = CriterionName | Callable[[tuple[float, ...]], float] | None


def checked_cost(cost: NodeCost) -> NodeCost:
    """The cost, with an impurity's own name in place of any other, such as "gain"."""
    if cost is None or callable(cost):
        return cost
    return cast(NodeCost, impurity_named("cost", cost))


def node_costs(tree: Tree, given: NodeCost) -> Floats:
    """What each node of the layout costs as a leaf, per unit of the tree's weight."""
    layout = tree.layout
    cost = checked_cost(given) or ("error" if tree.costs else tree.criterion)
    if cost == "custom":
        raise OptionError(
            "This tree was grown with your own criterion. Pass it, or another, as cost=."
        )
    if cost != "error" and (cost == "variance") == bool(tree.classes):
        raise OptionError(f"The cost {cost!r} does not serve a {tree.schema.task} tree.")
    if cost in ("error", "variance"):
        totals = layout.errors
    elif callable(cost):
        totals = layout.weights * [
            cost(tuple(c)) if any(c) else 0.0 for c in layout.weighted.tolist()
        ]
        if not np.isfinite(totals).all():
            counts = layout.nodes[int(np.isfinite(totals).argmin())].stats
            raise OptionError(f"The cost is not a finite number for the counts {counts}.")
    else:
        totals = layout.weights * IMPURITIES[cost](layout.weighted)
    return np.asarray(totals / layout.weights[0])


@frozen
class CostComplexity(Pruner):
    alpha: float
    cost: NodeCost
    method = "cost_complexity"

    def sweep(self, tree: Tree) -> Sweep:
        costs = node_costs(tree, self.cost).tolist()
        return Sweep(lambda site: costs[site.index] + self.alpha, upward=True)


def cost_complexity(alpha: float, *, cost: NodeCost = None) -> Pruner:
    """The smallest subtree that minimises its leaves' cost + alpha·leaves.

    A leaf costs its share of the training weight times its impurity, so alpha is scikit-learn's
    `ccp_alpha`. `cost` is any `criterion` of `cart`, such as "entropy" or "gain". It defaults
    to the tree's own impurity, or to "error", which means cost, if the tree has a cost matrix.

    >>> import purtree as pt
    >>> tree = pt.id3(pt.examples.loan())
    >>> [pt.prune.cost_complexity(alpha)(tree).n_leaves for alpha in (0.48, 0.49)]
    [3, 1]
    """
    return CostComplexity(checks.number("alpha", alpha, 0), checked_cost(cost))


class Link(NamedTuple):
    """Collapsing node `index`, in a heap whose top has the greatest alpha."""

    minus_alpha: float
    node: int
    rise: float
    lost: int


def weakest_links(tree: Tree, costs: Floats) -> list[tuple[float, list[Link]]]:
    """Each alpha at which the optimal subtree changes, from 0 up, with the nodes that collapse."""
    layout, own = tree.layout, costs.tolist()
    filled = (layout.weights > 0).tolist()

    def combine(index: int, heaps: tuple[list[Link], ...]) -> list[Link]:
        if not heaps:
            return []
        heap = max(heaps, key=len)
        for other in heaps:
            for link in other if other is not heap else ():
                heapq.heappush(heap, link)
        below = layout.children[index]
        rise = own[index] - sum(own[below.start : below.stop])
        lost = sum(filled[below.start : below.stop]) - filled[index]
        # A descendant that would hold out longer than this node goes when this node does.
        while heap and -heap[0].minus_alpha > (max(rise / lost, 0) if lost else 0):
            link = heapq.heappop(heap)
            rise, lost = rise + link.rise, lost + link.lost
        heapq.heappush(heap, Link(-max(rise / lost, 0) if lost else 0, index, rise, lost))
        return heap

    stages: list[tuple[float, list[Link]]] = [(0.0, [])]
    for link in sorted(fold(combine, 0, layout.children.__getitem__), reverse=True):
        alpha = -link.minus_alpha
        if (alpha - stages[-1][0]) * link.lost > TOLERANCE * (own[link.node] + alpha):
            stages.append((alpha, []))
        stages[-1][1].append(link)
    return stages


def lifetimes(tree: Tree, stages: list[tuple[float, list[Link]]]) -> tuple[Floats, Floats]:
    """For each node, the alpha from which it is a leaf and the alpha from which it is gone."""
    layout = tree.layout
    since = np.where(layout.is_leaf, 0.0, math.inf).tolist()
    for alpha, links in stages:
        for link in links:
            since[link.node] = alpha
    until = [math.inf]
    for parent in layout.parents[1:]:
        until.append(min(until[parent], since[parent]))
    return np.minimum(since, until), np.array(until)


@frozen
class Stage(Row):
    """The optimal subtree from this alpha up to the next, and the summed cost of its leaves."""

    alpha: float
    n_leaves: int
    cost: float
    tree: Tree

    def as_json(self) -> object:
        return shown_fields(self) | {"tree": repr(self.tree)}


def cost_complexity_path(tree: Tree, *, cost: NodeCost = None) -> Results[Stage]:
    """Every tree that `cost_complexity` can give, from alpha 0 to the lone root.

    Each shares its untouched subtrees with the one before. Links that tie go in one stage. A policy
    keeps every split whose leaves take several actions, and so all its answers.

    To score these trees on held-out rows, use `evaluation.error_curve`. To pick one, use
    `evaluation.choose_alpha`.

    >>> import purtree as pt
    >>> path = pt.prune.cost_complexity_path(pt.id3(pt.examples.loan()))
    >>> [(round(stage.alpha, 4), stage.n_leaves) for stage in path]
    [(0.0, 3), (0.4855, 1)]
    """
    layout = require_tree(tree, "cost_complexity_path").layout
    cost = checked_cost(cost)
    costs = node_costs(tree, cost)
    nodes, parents, step = list(layout.nodes), layout.parents, CostComplexity(0.0, cost).step()
    leaves, total = tree.n_leaves, float(costs[layout.is_leaf].sum())
    path = []
    if 0 in layout.overridden and tree.depth and not tree.actions:
        report_override("cost_complexity_path", removed=True)
    for alpha, links in weakest_links(tree, costs):
        if tree.actions:
            links = [link for link in links if len(actions_under(tree, link.node)) == 1]
        if alpha and not links:
            continue
        stale = set()
        for link in links:
            nodes[link.node] = as_leaf(tree, link.node)
            leaves, total = leaves - link.lost, total + link.rise
            above = parents[link.node]
            while above >= 0 and above not in stale:
                stale.add(above)
                above = parents[above]
        for index in sorted(stale, reverse=True):
            below = layout.children[index]
            nodes[index] = with_children(nodes[index], nodes[below.start : below.stop])
        done = evolve(step, settings=(("alpha", alpha), *step.settings[1:]))
        path.append(Stage(alpha, leaves, total, tree.changed(nodes[0], done)))
    return Results(path, Stage)
