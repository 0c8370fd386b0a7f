"""Giving leaves actions and names."""

from collections.abc import Iterable, Mapping

from attrs import evolve

from purtree.data.values import as_text
from purtree.tree.nodes import Leaf, Node, with_children
from purtree.tree.record import Step, Tree, layout_of
from purtree.tree.traversal import fold, walk


def leaves_under(tree: Tree, index: int) -> list[int]:
    children = layout_of(tree).children
    return [own for own in walk(index, children.__getitem__) if not children[own]]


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
    layout = layout_of(tree)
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
