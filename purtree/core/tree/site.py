"""A node in its place: what pruners, exporters and a user's own folds see."""

from typing import TYPE_CHECKING

from attrs import evolve, field, frozen

from purtree.base.values import Answer, as_text
from purtree.core.tree.algebra import branch_conditions
from purtree.core.tree.conditions import Condition, Interval, OneOf
from purtree.core.tree.nodes import Node, Split
from purtree.core.tree.phrases import path_text
from purtree.core.tree.stats import Stats
from purtree.core.tree.traversal import walk

if TYPE_CHECKING:
    from purtree.core.tree.record import Path, Tree


@frozen(repr=False)
class Site:
    """A node in its place in a tree. `tree.site()` is the root, and `tree.site("0.1")` another.

    `fold` and `walk` take a site as they take a node, so an exporter is a fold over sites.

    >>> import purtree as pt
    >>> def lines(site, below):
    ...     return sum(below, []) or [f"{site.conditions[-1]}: {site.prediction}"]
    >>> pt.fold(lines, pt.from_counts({"rain": {"yes": (1, 4), "no": (5, 0)}}).site())
    ['rain = yes †: 1', 'rain = no: 0']
    """

    tree: "Tree" = field(hash=False)  # Hashing it would visit every node, for each site.
    index: int  # In the tree's layout.

    def __repr__(self) -> str:
        return f"Site({self.name!r}, {self.node!r})"

    @property
    def node(self) -> Node:
        return self.tree.layout.nodes[self.index]

    @property
    def children(self) -> tuple["Site", ...]:
        return tuple([Site(self.tree, child) for child in self.tree.layout.children[self.index]])

    @property
    def _parent(self) -> "Site | None":
        return Site(self.tree, self.tree.layout.parents[self.index]) if self.index else None

    @property
    def path(self) -> "Path":
        return self.tree.layout.paths[self.index]

    @property
    def name(self) -> str:
        """The path as outlines and pictures show it, such as "0.1"."""
        return path_text(self.path)

    @property
    def depth(self) -> int:
        return self.tree.layout.depths[self.index]

    @property
    def is_reachable(self) -> bool:
        """Whether any possible row could get here. Only such a leaf has a rule."""
        return self.index in self.tree.layout.regions

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """What a row must meet to get here, with one condition for each column, as in a rule.

        Where no row could, there is one for each branch on the way.
        """
        if self.is_reachable:
            return tuple(self.tree.layout.regions[self.index].values())
        line = walk(self, lambda site: filter(None, [site._parent]))
        return tuple(filter(None, (site._branch for site in line)))[::-1]

    @property
    def condition(self) -> Condition | None:
        """What the last branch asks of the values that can get there. The root has none."""
        own, region = self._branch, self.tree.layout.regions.get(self.index, {})
        arriving = own and region.get(own.feature, own)
        if isinstance(own, Interval) and isinstance(arriving, Interval):  # It needs no more bounds.
            return evolve(own, missing=arriving.missing)
        return arriving

    @property
    def _branch(self) -> Condition | None:
        if self._parent is None or not isinstance(split := self._parent.node, Split):
            return None
        conditions = branch_conditions(split.test, self.tree.tested[split.feature])
        branch = self.index - self.tree.layout.children[self._parent.index].start
        return conditions[branch] or OneOf(split.feature, ())

    @property
    def prediction(self) -> Answer:
        """A class, a number, or in a policy an action. A split's is what its own counts give."""
        layout = self.tree.layout
        label = layout.target.decode(layout.labels.item(self.index))
        return layout.actions.get(self.index, as_text(label)) if layout.is_policy else label

    @property
    def rates(self) -> tuple[float, ...]:
        """The model's rate of each class, as `predict_proba` gives it. A regression has none."""
        return tuple(self.tree.layout.shares[self.index].tolist()) if self.tree.classes else ()

    @property
    def stats(self) -> Stats:
        return self.node.stats

    @property
    def counts(self) -> tuple[float, ...]:
        """The observed weight of each class, for a tree that has classes."""
        return self.node.counts

    @property
    def weight(self) -> float:
        """Its training rows as pruners count them: as effective rows, with any class weights."""
        return self.tree.layout.weights.item(self.index)

    @property
    def errors(self) -> float:
        """Those of its `weight` that it gets wrong as a leaf, or for regression the squared error.

        Under a cost matrix, their cost in units of the average mistake.
        """
        layout = self.tree.layout
        return layout.errors.item(self.index) / layout.unit_cost
