"""Whether one tree is a pruning of another: cut back to leaves, perhaps with subtrees raised."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from attrs import evolve, fields, frozen

from purtree.core.tree.nodes import Leaf, Split
from purtree.core.tree.record import Tree
from purtree.core.tree.site import Site
from purtree.core.tree.traversal import fold, walk

_MAY_CHANGE = ("root", "history", "shrinkage")
_ROUNDING = 1e-6  # A user may add up a node's counts again, from shares of rows.


class _Claim(NamedTuple):
    """That node `new` is what became of node `old`. `raised` is whether it has more rows since."""

    old: int
    new: int
    raised: bool


@frozen
class _Lineage:
    before: Tree
    after: Tree

    def _has_counts(self, claim: _Claim) -> bool:
        """A raised node keeps its rows and may gain more, unless they are shared out afresh."""
        old, new = self.before.layout, self.after.layout
        then, now = old.observed[claim.old], new.observed[claim.new]
        if not claim.raised:
            return bool(np.allclose(now, then, rtol=_ROUNDING))
        sizes = slice(None) if self.before.classes else slice(1)
        return self.before.fractional or bool((now >= then * (1 - _ROUNDING))[sizes].all())

    def _has_label(self, claim: _Claim, leaf: Leaf) -> bool:
        """A leaf may say what its node would have said, or what a leaf below it was told to."""
        old = self.before.layout
        node = old.nodes[claim.old]
        if leaf.label is None:
            return isinstance(node, Split) or node.label is None
        labels = [end.label for end in walk(node) if isinstance(end, Leaf)]
        return leaf.label in [Site(self.before, claim.old).prediction, *labels]

    def _sources(self, claim: _Claim) -> Iterator[int]:
        """The nearest splits, from the old node down, that have the new node's test."""
        old, node = self.before.layout, self.after.layout.nodes[claim.new]

        def is_source(index: int) -> bool:
            other = old.nodes[index]
            if not (isinstance(node, Split) and isinstance(other, Split)):
                return False
            if self.before.fractional and (claim.raised or index != claim.old):
                return evolve(node.test, missing=other.test.missing) == other.test
            return node.test == other.test

        return filter(is_source, walk(claim.old, lambda i: () if is_source(i) else old.children[i]))

    def _is_untouched(self, claim: _Claim) -> bool:
        return self.before.layout.nodes[claim.old] is self.after.layout.nodes[claim.new]

    def grounds(self, claim: _Claim) -> Iterator[_Claim]:
        """For each source of a split in turn, the claims about its children."""
        old, new = self.before.layout, self.after.layout
        if self._is_untouched(claim) or not new.children[claim.new]:
            return
        for source in self._sources(claim):
            pairs = zip(old.children[source], new.children[claim.new], strict=True)
            yield from (_Claim(*pair, claim.raised or source != claim.old) for pair in pairs)

    def fault(self, claim: _Claim, below: tuple[str | None, ...]) -> str | None:
        """Why a claim is false, given the faults of its grounds."""
        new = self.after.layout
        node = new.nodes[claim.new]

        def placed(what: str) -> str:
            return f"the node at {list(new.paths[claim.new])} {what}"

        if not self._has_counts(claim):
            return placed("has counts that were not there")
        if isinstance(node, Leaf):
            return None if self._has_label(claim, node) else placed("has another label")
        if self._is_untouched(claim):
            return None
        if not below:
            return placed("has a test that was neither there nor below it")
        width = len(node.children)
        by_source = [below[start : start + width] for start in range(0, len(below), width)]
        return next(filter(None, below)) if all(map(any, by_source)) else None


def no_pruning(before: Tree, after: Tree) -> str | None:
    """Why `after` is no pruning of `before`, or None if it is one."""
    expected = evolve(before, root=after.root)  # Which forgets the columns that are not tested.
    for name in (own.name for own in fields(Tree) if own.name not in _MAY_CHANGE):
        if getattr(expected, name) != getattr(after, name):
            return f"it changed the tree's {name}"
    lineage = _Lineage(before, after)
    return fold(lineage.fault, _Claim(0, 0, False), lineage.grounds)
