"""Giving leaves actions and names."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from attrs import evolve

from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.base.values import Floats, Ints, Value, as_text
from purtree.core.data.schema import Feature, class_code
from purtree.core.tree.costs import first_least
from purtree.core.tree.nodes import Leaf, Node, with_children
from purtree.core.tree.phrases import path_text
from purtree.core.tree.record import Step, Tree
from purtree.core.tree.traversal import fold, walk


def leaves_under(tree: Tree, index: int) -> list[int]:
    children = tree.layout.children
    return [own for own in walk(index, children.__getitem__) if not children[own]]


def actions_under(tree: Tree, index: int) -> set[Value | None]:
    """None is for leaves that have no action."""
    return set(map(tree.layout.actions.get, leaves_under(tree, index)))


def as_leaf(tree: Tree, index: int) -> Leaf:
    """A node as one leaf, with the action and any name that all its leaves have."""
    layout = tree.layout
    if index not in layout.overridden:
        return Leaf(layout.nodes[index].stats)
    actions = actions_under(tree, index)
    if len(actions) > 1:
        raise OptionError(
            f"The leaves under {path_text(layout.paths[index])} have several actions, and one leaf "
            f"can have only one. Give them one first, with {remedy('edit.assign')}."
        )
    names = {layout.names.get(leaf) for leaf in leaves_under(tree, index)}
    name = names.pop() if len(names) == 1 else None
    return Leaf(layout.nodes[index].stats, actions.pop(), name=name)


def last_change(steps: Sequence[Step]) -> Step | None:
    """The last that did more than give a name or mark some rows."""
    return next((step for step in reversed(steps) if step.name not in ("name", "mark_seen")), None)


def last_cut_off(model: object) -> Mapping[str, object]:
    """The settings of the cut-off that gave a tree its actions, if one did."""
    steps = model.history if isinstance(model, Tree) else ()
    return next((dict(step.settings) for step in reversed(steps) if step.name == "cut_off"), {})


def gains_of(target: Feature, payoffs: object, what: str = "payoffs") -> Floats:
    """What one action gains on a row of each class."""
    if not isinstance(payoffs, Mapping):
        raise OptionError(f"{what} must be {{class: what a row of it gains}}.")
    gains = {
        class_code(target, label, "payoffs"): checks.number(
            f"{what}[{label!r}]", gain, -1e100, 1e100
        )
        for label, gain in payoffs.items()
    }
    if lacking := [label for code, label in enumerate(target.categories) if code not in gains]:
        raise OptionError(f"{what} has no payoff for {checks.listing(lacking)}.")
    return np.array([gains[code] for code in sorted(gains)])


def best_choices(counts: Floats, gains: Floats) -> Ints:
    """For counts by [segment, class] and gains by [class, action], each segment's best action.

    The first of tied actions wins.
    """
    return first_least(-(counts @ gains), counts @ np.abs(gains))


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
    has_new_terms = step.name == "cut_off" and step != last_change(tree.history)
    if root is tree.root and tree.actions and not has_new_terms:
        return tree
    return evolve(tree, root=root, actions=listed, history=(*tree.history, step))
