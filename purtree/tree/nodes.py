"""The nodes of a tree."""

from collections.abc import Iterable, Sequence
from functools import partial
from operator import is_
from typing import Any, ClassVar, TypeAlias

from attrs import field, frozen

from purtree.data.values import Value
from purtree.tree.splits import Test
from purtree.tree.stats import Stats, weight_of
from purtree.tree.traversal import fold, walk


@frozen
class Leaf:
    """An end of a path. `label` overrides the prediction that the statistics would give."""

    stats: Stats
    label: Value | None = None
    children: ClassVar[tuple["Node", ...]] = ()

    @property
    def weight(self) -> float:
        return weight_of(self.stats)


@frozen(eq=False, repr=False)
class Split:
    """A test, with one child for each of its branches.

    Comparing, hashing, pickling and copying work at any depth.
    """

    test: Test
    stats: Stats
    children: tuple["Node", ...] = field(converter=tuple)

    @property
    def feature(self) -> str:
        return self.test.feature

    @property
    def weight(self) -> float:
        return weight_of(self.stats)

    def __repr__(self) -> str:
        return f"Split({self.test!r}, weight={self.weight:g}, {len(self.children)} children)"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Split):
            return NotImplemented
        pair: tuple[Node, Node] = (self, other)
        return all(a is b or _own(a) == _own(b) for a, b in walk(pair, _unshared_children))

    def __hash__(self) -> int:
        root: Node = self
        return fold(lambda node, below: hash((_own(node), below)), root)

    def __reduce__(self) -> tuple[Any, ...]:
        root: Node = self
        return _rebuild, ([_own(node) for node in walk(root)],)

    def __deepcopy__(self, _memo: object = None) -> "Split":
        return self

    __copy__ = __deepcopy__


Node: TypeAlias = Leaf | Split


def _own(node: Node) -> Leaf | tuple[Test, Stats, int]:
    """A node without its descendants."""
    return node if isinstance(node, Leaf) else (node.test, node.stats, len(node.children))


def _unshared_children(pair: tuple[Node, Node]) -> Iterable[tuple[Node, Node]]:
    return () if pair[0] is pair[1] else zip(pair[0].children, pair[1].children, strict=True)


def _rebuild(flat: Sequence[Leaf | tuple[Test, Stats, int]]) -> Node:
    """The inverse of listing `_own` along a walk. Pickles refer to this function by name."""
    done: list[Node] = []
    for own in reversed(flat):
        if isinstance(own, Leaf):
            done.append(own)
        else:
            done.append(Split(own[0], own[1], [done.pop() for _ in range(own[2])]))
    return done[0]


def with_children(node: Node, children: Sequence[Node]) -> Node:
    """The node over these children: itself, if they are the ones it has."""
    if isinstance(node, Leaf) or all(map(is_, node.children, children)):
        return node
    return Split(node.test, node.stats, children)


def _leaf(stats: Stats, _children: tuple[Node, ...]) -> Node:
    return Leaf(stats)


def builder(test: Test | None, stats: Stats) -> "partial[Node]":
    """What `unfold` needs to make a split, or without a test a leaf."""
    return partial(_leaf, stats) if test is None else partial(Split, test, stats)
