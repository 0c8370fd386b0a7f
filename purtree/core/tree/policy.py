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
    layout, sizes = tree.layout, sizes_by_action(tree, index)
    names = {layout.names.get(leaf) for leaf in leaves_under(tree, index)}
    name = names.pop() if len(names) == 1 else None
    return Leaf(layout.nodes[index].stats, max(sizes, key=sizes.__getitem__), name=name)


def with_merged_leaves(tree: Tree, pruned: Node) -> Node:
    """A pruning of a tree, whose new leaves inherit actions and names as `as_leaf` gives them."""
    layout = tree.layout

    def below(pair: tuple[int, Node]) -> Iterable[tuple[int, Node]]:
        index, node = pair
        is_marked = index in layout.overridden and node is not layout.nodes[index]
        return zip(layout.children[index], node.children, strict=False) if is_marked else ()

    def combine(pair: tuple[int, Node], children: tuple[Node, ...]) -> Node:
        index, node = pair
        if isinstance(node, Leaf) and layout.children[index] and index in layout.overridden:
            return as_leaf(tree, index)
        return with_children(node, children) if children else node

    return fold(combine, (0, pruned), below)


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
    labels = layout.overrides | layout.actions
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
