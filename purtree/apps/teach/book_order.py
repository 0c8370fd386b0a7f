"""Branches in the order of a textbook's table, for reading. No row's answer changes."""

from collections.abc import Sequence
from typing import cast

from attrs import evolve

from purtree.apps.teach.visits import Candidate, Visit
from purtree.core.data.schema import Schema
from purtree.core.tree.nodes import Node, Split
from purtree.core.tree.record import Path, Tree, as_path
from purtree.core.tree.splits import Groups, Test
from purtree.core.tree.traversal import fold


def branch_order(test: Test, schema: Schema) -> Sequence[int]:
    """The test's branches, each placed by its first category in the book."""
    book = schema._book_order.get(test.feature)
    if not (book and isinstance(test, Groups)):
        return range(test.n_branches)
    met = (test.branches[value] for value in book if value in test.branches)
    return list(dict.fromkeys([*met, *range(test.n_branches)]))


def listed_test(test: Test, schema: Schema) -> Test:
    book = schema._book_order.get(test.feature)
    if not (book and isinstance(test, Groups)):
        return test
    order = branch_order(test, schema)
    groups = [sorted(test.groups[branch], key=book.index) for branch in order]
    missing = None if test.missing is None else order.index(test.missing)
    return Groups(test.feature, groups, missing)


def listed_tree(tree: Tree) -> Tree:
    def combine(node: Node, children: tuple[Node, ...]) -> Node:
        if not isinstance(node, Split):
            return node
        below = tuple(children[branch] for branch in branch_order(node.test, tree.schema))
        return evolve(node, test=listed_test(node.test, tree.schema), children=below)

    return evolve(tree, root=fold(combine, tree.root)) if tree.schema._book_order else tree


def listed_visit(visit: Visit, tree: Tree) -> Visit:
    """A visit to a node of this tree, as one to the same node of `listed_tree`."""
    schema = tree.schema
    if not schema._book_order:
        return visit

    def listed(candidate: Candidate) -> Candidate:
        branches = tuple(candidate.branches[b] for b in branch_order(candidate.test, schema))
        return evolve(candidate, test=listed_test(candidate.test, schema), branches=branches)

    return evolve(
        visit,
        path=_listed_path(visit.path, tree),
        candidates=list(map(listed, visit.candidates)),
        best=visit.best and listed_test(visit.best, schema),
    )


def _listed_path(path: Path, tree: Tree) -> Path:
    splits = (cast(Split, tree.at(path[:depth])) for depth in range(len(path)))
    orders = (branch_order(split.test, tree.schema) for split in splits)
    return as_path(order.index(branch) for order, branch in zip(orders, path, strict=True))
