"""The two ways to walk a tree while pruning it, from which pruners are made."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

from attrs import field, frozen

from purtree import _checks
from purtree.data.values import TOLERANCE
from purtree.errors import OptionError
from purtree.prune._pruner import Ledger, Pruner, Verdict
from purtree.tree.nodes import Leaf, Node, Split, with_children
from purtree.tree.record import Path, Step, Tree
from purtree.tree.stats import Stats
from purtree.tree.traversal import fold


@frozen
class Site:
    """A node in its place in the tree that is being pruned."""

    tree: Tree
    _index: int

    @property
    def node(self) -> Node:
        return self.tree._layout.nodes[self._index]

    @property
    def path(self) -> Path:
        return self.tree._layout.paths[self._index]

    @property
    def depth(self) -> int:
        return self.tree._layout.depths[self._index]

    @property
    def stats(self) -> Stats:
        return self.node.stats

    @property
    def weight(self) -> float:
        return self.tree._layout.weights.item(self._index)

    @property
    def prediction(self) -> Any:
        return self.tree.schema.target.decode(self.tree._layout.labels.item(self._index))

    @property
    def errors(self) -> float:
        """The training errors of this node as a leaf, or for regression the squared error.

        Under a cost matrix, their cost in units of the average mistake.
        """
        layout = self.tree._layout
        return layout.errors.item(self._index) / layout.unit_cost


Cost: TypeAlias = Callable[[Site], float]
Margin: TypeAlias = float | Callable[[Site, float], float]


def at_most(a: float, b: float, margin: float, ties: bool = True) -> bool:
    """Whether a ≤ b + margin; or, without `ties`, a < b + margin."""
    slack = TOLERANCE * max(abs(a), abs(b))
    return a <= b + margin + slack if ties else a < b + margin - slack


@frozen
class Sweep(Pruner):
    upward: bool
    cost: Cost
    margin: Margin
    prune_ties: bool
    name: str
    per_row: bool = False
    empty_too: bool = field(default=False, repr=False)
    step: Step | None = field(default=None, repr=False)

    def _prune(self, tree: Tree, ledger: Ledger) -> Tree:
        root = self._upward(tree, ledger) if self.upward else self._downward(tree, ledger)
        return tree._with(root, self.step or Step(self.name))

    def _as_leaf(self, site: Site) -> float:
        if not (self.empty_too or site.weight > 0):
            return 0.0
        cost = self.cost(site)
        return cost * site.weight if self.per_row else cost

    def _judge(self, site: Site, node: Split, subtree: float, ledger: Ledger) -> tuple[bool, float]:
        """Whether to prune, and the cost as a leaf."""
        leaf = self._as_leaf(site)
        unit = (site.weight or 1.0) if self.per_row else 1.0
        margin = self.margin(site, subtree / unit) if callable(self.margin) else self.margin
        pruned = at_most(leaf / unit, subtree / unit, margin, self.prune_ties)
        if ledger is not None:
            numbers = leaf / unit, subtree / unit, margin
            ledger.append(
                Verdict(
                    self.name,
                    site.path,
                    "pruned" if pruned else "kept",
                    *numbers,
                    node.test,
                    node.stats,
                )
            )
        return pruned, leaf

    def _upward(self, tree: Tree, ledger: Ledger) -> Node:
        layout = tree._layout

        def combine(index: int, below: tuple[tuple[Node, float], ...]) -> tuple[Node, float]:
            node, site = layout.nodes[index], Site(tree, index)
            if isinstance(node, Leaf):
                return node, self._as_leaf(site)
            children, costs = zip(*below, strict=True)
            pruned, leaf = self._judge(site, node, sum(costs), ledger)
            return (
                (Leaf(node.stats), leaf) if pruned else (with_children(node, children), sum(costs))
            )

        return fold(combine, 0, layout.children.__getitem__)[0]

    def _downward(self, tree: Tree, ledger: Ledger) -> Node:
        layout = tree._layout
        subtrees = [0.0] * len(layout.nodes)
        counted = layout.is_leaf & ((layout.weights > 0) | self.empty_too)
        for index in counted.nonzero()[0].tolist():
            subtrees[index] = self._as_leaf(Site(tree, index))
        for index in (~layout.is_leaf).nonzero()[0][::-1].tolist():
            subtrees[index] = sum(map(subtrees.__getitem__, layout.children[index]))

        cut = set()

        def splits_below(index: int) -> list[int]:
            node = layout.nodes[index]
            if isinstance(node, Split):
                if not self._judge(Site(tree, index), node, subtrees[index], ledger)[0]:
                    return [child for child in layout.children[index] if layout.children[child]]
                cut.add(index)
            return []

        def rebuild(index: int, splits: tuple[Node, ...]) -> Node:
            node, done = layout.nodes[index], iter(splits)
            if index in cut:
                return Leaf(node.stats)
            return with_children(node, [next(done) if c.children else c for c in node.children])

        return fold(rebuild, 0, splits_below)


class Swept(Pruner):
    """A pruner that is one sweep, set up for the tree at hand."""

    __slots__ = ()
    upward: ClassVar[bool]

    def _run(self, tree: Tree, ledger: Ledger, cost: Cost, margin: Margin = 0, **more: Any) -> Tree:
        ties = more.pop("prune_ties", True)
        sweep = Sweep(self.upward, cost, margin, ties, self.method, step=self._step(), **more)
        return sweep._prune(tree, ledger)


def _sweep(upward: bool, cost: Cost, margin: Margin, prune_ties: bool, name: str) -> Pruner:
    if not callable(cost):
        raise OptionError(f"cost must be a function of a Site, not {cost!r}.")
    checked = margin if callable(margin) else _checks.number("margin", margin)
    return Sweep(upward, cost, checked, prune_ties, str(name))


def bottom_up(
    cost: Cost, *, margin: Margin = 0, prune_ties: bool = True, name: str = "bottom_up"
) -> Pruner:
    """A pruner that works up from the leaves, and so judges subtrees as already pruned.

    `cost(site)` is what a node would cost as a leaf. A subtree costs the sum over its leaves that
    have rows, and becomes a leaf if that costs at most `margin` more. The margin may be a function
    of the site and the subtree's cost.

    >>> import purtree as pt
    >>> one_error_a_leaf = pt.prune.bottom_up(lambda site: site.errors + 1)
    >>> one_error_a_leaf(pt.from_counts([(9, 0), [(3, 2), (0, 2)]])).n_leaves
    1
    """
    return _sweep(True, cost, margin, prune_ties, name)


def top_down(
    cost: Cost, *, margin: Margin = 0, prune_ties: bool = True, name: str = "top_down"
) -> Pruner:
    """As `bottom_up`, but working down from the root, and so judging subtrees whole."""
    return _sweep(False, cost, margin, prune_ties, name)
