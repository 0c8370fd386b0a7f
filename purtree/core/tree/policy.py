"""Giving leaves actions and names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from attrs import evolve

from purtree.base.values import Value, as_text
from purtree.core.tree.nodes import Leaf, Node, with_children
from purtree.core.tree.record import Step, Tree
from purtree.core.tree.traversal import fold, walk


def leaves_under(tree: Tree, index: int) -> list[int]:
    children = tree.layout.children
    return [own for own in walk(index, children.__getitem__) if not children[own]]


def sizes_by_action(tree: Tree, index: int) -> dict[Value | None, float]:
    """How many of a node's rows get each action. None is for leaves that have none."""
    layout = tree.layout
    sizes: dict[Value | None, float] = defaultdict(float)
    for leaf in leaves_under(tree, index):
        sizes[layout.actions.get(leaf)] += layout.rows.item(leaf)
    return sizes


def as_leaf(tree: Tree, index: int) -> Leaf:
    """A node as one leaf, with the action that most of its rows get and any name that all have."""
    layout = tree.layout
    if index not in layout.overridden:
        return Leaf(layout.nodes[index].stats)
    sizes = sizes_by_action(tree, index)
    names = {layout.names.get(leaf) for leaf in leaves_under(tree, index)}
    name = names.pop() if len(names) == 1 else None
    return Leaf(layout.nodes[index].stats, max(sizes, key=sizes.__getitem__), name=name)


def with_actions(
    tree: Tree,
    actions: Mapping[int, str],
    step: Step,
    order: Iterable[str] = (),
    names: Mapping[int, str | None] | None = None,
) -> Tree:
    """The policy in which some leaves, by their numbers in the layout, take these actions.

    A label that another leaf had been given becomes its action. `order` is that of the actions.
    """
    layout = tree.layout
    labels = {**layout.overrides, **layout.actions}
    given = {**{index: as_text(label) for index, label in labels.items()}, **actions}

    def combine(index: int, children: tuple[Node, ...]) -> Node:
        node = layout.nodes[index]
        if not isinstance(node, Leaf):
            return with_children(node, children)
        leaf = Leaf(node.stats, given.get(index), name=(names or {}).get(index, node.name))
        return node if leaf == node else leaf

    root = fold(combine, 0, layout.children.__getitem__)
    wanted, used = tuple(order), set(given.values())
    known = (
        action for action in (*tree.actions, *actions.values(), *given.values()) if action in used
    )
    listed = tuple(map(str, dict.fromkeys([*wanted, *known])))
    if root is tree.root and tree.actions:
        return tree
    return evolve(tree, root=root, actions=listed, history=(*tree.history, step))
