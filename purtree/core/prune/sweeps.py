"""The two ways to walk a tree while pruning it: up from the leaves, or down from the root."""

import sys
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from attrs import field, frozen

from purtree.base.errors import OptionError, note, warn
from purtree.base.values import TOLERANCE
from purtree.core.prune.site import Site
from purtree.core.prune.verdict import Action, Pruned, Term, Verdict
from purtree.core.tree.nodes import Leaf, Node, Split, with_children
from purtree.core.tree.record import Tree
from purtree.core.tree.traversal import fold

Cost: TypeAlias = Callable[[Site], float]
Margin: TypeAlias = float | Callable[[Site, float], float]

_NUMBERS = (float, int, np.number, Fraction)
_LARGEST = sys.float_info.max


@frozen
class Sweep:
    """A subtree becomes a leaf if that leaf costs at most `margin` more than its own leaves do.

    With `per_row`, a cost is a rate, and leaves count by their rows. With `empty_too`, leaves
    without training rows have a cost as well. A subtree with an overridden leaf is kept, unless
    the sweep is `forced` by a limit on size.
    """

    cost: Cost
    upward: bool = field(kw_only=True)
    margin: Margin = 0
    prune_ties: bool = True
    per_row: bool = False
    empty_too: bool = False
    forced: bool = False

    def run(self, tree: Tree, method: str, *, explain: bool) -> Pruned:
        """Verdicts are optional, since they need the path of every split."""
        verdicts: list[Verdict] = []
        overridden = tree.layout.overridden

        def judge(
            site: Site, node: Split, children: Sequence[Node], costs: Sequence[float]
        ) -> tuple[bool, float]:
            subtree = sum(costs)
            leaf, unit = self._as_leaf(site), (site.weight or 1.0) if self.per_row else 1.0
            margin = self.margin(site, subtree) if callable(self.margin) else self.margin
            numbers = leaf / unit, subtree / unit, margin
            pruned = _at_most(*numbers, self.prune_ties)
            if pruned and site._index in overridden:
                pruned = self.forced
                report_override(method, removed=pruned)
            if explain:
                action: Action = "pruned" if pruned else "kept"
                own = Term(Leaf(node.stats), site.errors, leaf / unit)
                terms = own, *self._terms(site, children, costs)
                verdicts.append(
                    Verdict(method, site.path, action, *numbers, node.test, node.stats, terms=terms)
                )
            return pruned, leaf

        return Pruned((_upward if self.upward else _downward)(tree, self._as_leaf, judge), verdicts)

    def _terms(
        self, site: Site, children: Sequence[Node], costs: Sequence[float]
    ) -> Iterator[Term]:
        below = site.tree.layout.children[site._index]
        for index, node, cost in zip(below, children, costs, strict=True):
            unit = (node.weight or 1.0) if self.per_row else 1.0
            yield Term(node, Site(site.tree, index).errors, cost / unit)

    def _as_leaf(self, site: Site) -> float:
        if not (self.empty_too or site.weight > 0):
            return 0.0
        cost = self.cost(site)
        if not isinstance(cost, _NUMBERS) or cost != cost:
            raise OptionError(f"A pruner's cost is {cost!r} at {list(site.path)}, not a number.")
        return cost * site.weight if self.per_row else cost


def report_override(method: str, *, removed: bool) -> None:
    if removed:
        warn(f"{method} removed a leaf whose label, action or name had been set by hand.")
    else:
        note(f"{method} kept a split that it would have pruned, for what was set by hand below it.")


def _at_most(a: float, b: float, margin: float, ties: bool) -> bool:
    """Whether a ≤ b + margin; or, without `ties`, a < b + margin."""
    if margin != margin:
        raise OptionError("A pruner's margin is nan, not a number.")
    slack = TOLERANCE * min(max(abs(a), abs(b)), _LARGEST)
    return a <= b + margin + slack if ties else a < b + margin - slack


# Given a split, its children as they stand and their costs: whether to prune, and the leaf's cost.
_Judge: TypeAlias = Callable[[Site, Split, Sequence[Node], Sequence[float]], tuple[bool, float]]


def _upward(tree: Tree, as_leaf: Cost, judge: _Judge) -> Node:
    layout = tree.layout

    def combine(index: int, below: tuple[tuple[Node, float], ...]) -> tuple[Node, float]:
        node, site = layout.nodes[index], Site(tree, index)
        if isinstance(node, Leaf):
            return node, as_leaf(site)
        children, costs = zip(*below, strict=True)
        pruned, leaf = judge(site, node, children, costs)
        return (Leaf(node.stats), leaf) if pruned else (with_children(node, children), sum(costs))

    return fold(combine, 0, layout.children.__getitem__)[0]


def _downward(tree: Tree, as_leaf: Cost, judge: _Judge) -> Node:
    layout, cut = tree.layout, set()
    subtrees = [0.0] * len(layout.nodes)
    for index in layout.is_leaf.nonzero()[0].tolist():
        subtrees[index] = as_leaf(Site(tree, index))
    for index in (~layout.is_leaf).nonzero()[0][::-1].tolist():
        subtrees[index] = sum(map(subtrees.__getitem__, layout.children[index]))

    def splits_below(index: int) -> list[int]:
        node, below = layout.nodes[index], layout.children[index]
        if isinstance(node, Split):
            costs = subtrees[below.start : below.stop]
            if not judge(Site(tree, index), node, node.children, costs)[0]:
                return [child for child in below if layout.children[child]]
            cut.add(index)
        return []

    def rebuild(index: int, splits: tuple[Node, ...]) -> Node:
        node, done = layout.nodes[index], iter(splits)
        if index in cut:
            return Leaf(node.stats)
        return with_children(node, [next(done) if c.children else c for c in node.children])

    return fold(rebuild, 0, splits_below)
