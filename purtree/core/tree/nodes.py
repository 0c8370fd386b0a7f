"""The nodes of a tree."""

from collections.abc import Iterable, Sequence
from operator import is_
from typing import ClassVar, TypeAlias

from attrs import field, frozen

from purtree.base.values import Value
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Stats, as_stats, counts_of
from purtree.core.tree.traversal import Deep


@frozen
class Leaf:
    """An end of a path. `label` overrides its prediction, and `name` is that of its rule."""

    stats: Stats = field(converter=as_stats)
    label: Value | None = None
    name: str | None = field(default=None, kw_only=True, repr=False)
    children: ClassVar[tuple["Node", ...]] = ()

    @property
    def weight(self) -> float:
        return self.stats.weight

    @property
    def counts(self) -> tuple[float, ...]:
        """The observed weight of each class, for a tree that has classes."""
        return counts_of(self.stats)


def _as_tuple(children: Iterable["Node"]) -> tuple["Node", ...]:
    return tuple(children)


@frozen(eq=False, repr=False)
class Split(Deep):
    """A test, with one child for each of its branches.

    Comparing, hashing, pickling and copying work at any depth.
    """

    test: Test
    stats: Stats = field(converter=as_stats)
    children: tuple["Node", ...] = field(converter=_as_tuple)

    @property
    def feature(self) -> str:
        return self.test.feature

    @property
    def weight(self) -> float:
        return self.stats.weight

    @property
    def counts(self) -> tuple[float, ...]:
        """The observed weight of each class, for a tree that has classes."""
        return counts_of(self.stats)

    @property
    def n_missing(self) -> float:
        """How many of its training rows lacked its column, as far as the tree records that."""
        return sum(child.stats.missing.get(self.feature, 0.0) for child in self.children)

    def __repr__(self) -> str:
        return f"Split({self.test!r}, weight={self.weight:g}, {len(self.children)} children)"

    def shell(self) -> tuple[object, ...]:
        return self.test, self.stats


Node: TypeAlias = Leaf | Split


def with_children(node: Node, children: Sequence[Node]) -> Node:
    """The node over these children: itself, if they are the ones it has."""
    if isinstance(node, Leaf) or all(map(is_, node.children, children)):
        return node
    return Split(node.test, node.stats, children)


@frozen(eq=False)
class Builder:
    """What `unfold` needs to make a split, or without a test a leaf."""

    test: Test | None
    stats: Stats

    def __call__(self, children: tuple[Node, ...]) -> Node:
        return Leaf(self.stats) if self.test is None else Split(self.test, self.stats, children)
