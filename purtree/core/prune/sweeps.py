"""The two ways to walk a tree while pruning it, up and down, and the verdict at each split."""

import sys
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from attrs import field, frozen

from purtree.base.display import Row
from purtree.base.errors import OptionError, note, warn
from purtree.base.values import TOLERANCE
from purtree.core.tree.nodes import Leaf, Node, Split, with_children
from purtree.core.tree.phrases import path_text
from purtree.core.tree.policy import actions_under, as_leaf
from purtree.core.tree.record import Path, Tree
from purtree.core.tree.site import Site
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Stats
from purtree.core.tree.traversal import fold

Action: TypeAlias = Literal["kept", "pruned", "raised"]


class Term(NamedTuple):
    """A subtree as a verdict saw it: its root's weight and errors as a leaf, and its cost."""

    node: Node
    weight: float
    errors: float
    cost: float


@frozen
class Verdict(Row):
    """What a pruner decided at one split, and the numbers that it compared.

    A subtree is pruned when `as_leaf` is at most `as_subtree + margin`. `as_raised` is the cost
    with the heaviest child in the node's place, where that was considered. `terms` are those of the
    node as a leaf, and then of each child.
    """

    method: str
    path: Path
    action: Action
    as_leaf: float
    as_subtree: float
    margin: float
    test: Test = field(repr=False)
    stats: Stats = field(repr=False)
    as_raised: float | None = None
    terms: tuple[Term, ...] = field(default=(), kw_only=True, repr=False)

    @property
    def pruned(self) -> bool:
        return self.action == "pruned"


class Pruned(NamedTuple):
    """A pruned subtree, with the verdicts that were asked for."""

    root: Node
    verdicts: Sequence[Verdict]


Cost: TypeAlias = Callable[[Site], float]
Margin: TypeAlias = float | Callable[[Site, float], float]

Priced: TypeAlias = tuple[Node, float]  # A subtree as it stands, and its cost.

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

        def judge(site: Site, children: Sequence[Priced]) -> Priced | None:
            subtree = sum(cost for _, cost in children)
            leaf = self._as_leaf(site)
            margin = self.margin(site, subtree) if callable(self.margin) else self.margin
            numbers = self._shown(site, leaf), self._shown(site, subtree), margin
            pruned = _at_most(*numbers, self.prune_ties)
            if pruned and site.index in overridden:
                pruned = self.forced
                if pruned and len(actions_under(tree, site.index)) > 1:
                    raise OptionError(
                        f"{method} would merge leaves with different actions under {site.name}. "
                        "Prune the tree before you give it actions."
                    )
                report_override(method, removed=pruned)
            if explain and isinstance(split := site.node, Split):
                parts = zip(
                    (site, *site.children), [(Leaf(split.stats), leaf), *children], strict=True
                )
                terms = tuple(Term(n, s.weight, s.errors, self._shown(s, c)) for s, (n, c) in parts)
                action: Action = "pruned" if pruned else "kept"
                verdicts.append(
                    Verdict(
                        method, site.path, action, *numbers, split.test, split.stats, terms=terms
                    )
                )
            return (as_leaf(tree, site.index), leaf) if pruned else None

        sweep = _upward if self.upward else _downward
        return Pruned(sweep(tree.site(), self._as_leaf, judge), verdicts)

    def _shown(self, site: Site, cost: float) -> float:
        return cost / (site.weight or 1.0) if self.per_row else cost

    def _as_leaf(self, site: Site) -> float:
        if not (self.empty_too or site.weight > 0):
            return 0.0
        cost = self.cost(site)
        if not isinstance(cost, _NUMBERS) or cost != cost:
            raise OptionError(
                f"A pruner's cost is {cost!r} at {path_text(site.path)}, not a number."
            )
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


# Given a split and its children: the leaf that takes its place, or None if it stays.
_Judge: TypeAlias = Callable[[Site, Sequence[Priced]], Priced | None]


def _upward(root: Site, cost: Cost, judge: _Judge) -> Node:
    """Judge each split after its children, and so over subtrees that are already pruned."""

    def combine(site: Site, children: tuple[Priced, ...]) -> Priced:
        if not children:
            return site.node, cost(site)
        nodes, costs = zip(*children, strict=True)
        return judge(site, children) or (with_children(site.node, nodes), sum(costs))

    return fold(combine, root)[0]


def _downward(root: Site, cost: Cost, judge: _Judge) -> Node:
    """Judge each split before its children, and so over whole subtrees."""
    whole: dict[int, float] = {}
    leaves: dict[int, Node] = {}

    def price(site: Site, children: tuple[float, ...]) -> float:
        return whole.setdefault(site.index, sum(children) if children else cost(site))

    def kept(site: Site) -> Sequence[Site]:
        children = site.children
        if children and (pruned := judge(site, [(c.node, whole[c.index]) for c in children])):
            leaves[site.index] = pruned[0]
            return ()
        return children

    def rebuild(site: Site, children: tuple[Node, ...]) -> Node:
        return leaves.get(site.index) or with_children(site.node, children)

    fold(price, root)
    return fold(rebuild, root, kept)
