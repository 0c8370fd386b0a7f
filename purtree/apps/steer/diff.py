"""Where two trees differ."""

from collections.abc import Iterator
from typing import Any, Literal

from attrs import frozen

from purtree.base.display import Results, Row, shown_fields
from purtree.core.tree.nodes import Leaf, Node, Split
from purtree.core.tree.record import (
    Path,
    Tree,
    as_path,
    require_tree,
)
from purtree.core.tree.traversal import walk


@frozen
class Change(Row):
    """One difference between two trees, with the node before and after."""

    path: Path
    kind: Literal["pruned", "grown", "resplit", "relabelled", "recounted"]
    before: Node
    after: Node

    def as_json(self) -> object:
        nodes = {"before": self.before, "after": self.after}
        splits = {name: repr(node) for name, node in nodes.items() if isinstance(node, Split)}
        return shown_fields(self) | splits


def diff(before: Tree, after: Tree) -> Results[Change]:
    """Where two trees differ, from the root down. Subtrees that they share are not visited.

    This compares nodes, and trees of other shapes can still give the same answers. To learn whether
    any row gets another answer, use `compare`.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(6, 3), [(3, 2), (0, 2)]])
    >>> [(list(c.path), c.kind) for c in pt.edit.diff(tree, pt.edit.prune_at(tree, [1]))]
    [([1], 'pruned')]
    """

    def kind(a: Node, b: Node) -> Any:
        if isinstance(a, Split):
            if isinstance(b, Leaf):
                return "pruned"
            if a.test != b.test:
                return "resplit"
        elif isinstance(b, Split):
            return "grown"
        elif (a.label, a.name) != (b.label, b.name):
            return "relabelled"
        return None if a.stats == b.stats else "recounted"

    def below(site: tuple[Path, Node, Node]) -> Iterator[tuple[Path, Node, Node]]:
        path, a, b = site
        if kind(a, b) in (None, "recounted"):
            for branch, (x, y) in enumerate(zip(a.children, b.children, strict=True)):
                if x is not y:
                    yield path.append(branch), x, y

    start = (as_path(()), require_tree(before, "diff").root, require_tree(after, "diff").root)
    changes = (Change(path, kind(a, b), a, b) for path, a, b in walk(start, below) if kind(a, b))
    return Results(changes, Change)
