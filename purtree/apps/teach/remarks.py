"""What a reader of a tree would otherwise wonder at: empty leaves, and classes that tie."""

from collections.abc import Mapping, Sequence

import numpy as np

from purtree.base.phrases import shown
from purtree.base.remedies import remedy, worded
from purtree.base.values import TOLERANCE, Value, as_text
from purtree.core.rules.extract import rule_numbers
from purtree.core.tree.record import Tree

_NAMED = 8  # Rules in a sentence.


def _numbers(numbers: Sequence[int], say: Mapping[str, str]) -> str:
    more = ["…"] if len(numbers) > _NAMED else []
    return say["list comma"].join([*map(str, sorted(numbers)[:_NAMED]), *more])


def empty_note(tree: Tree, say: Mapping[str, str]) -> list[str]:
    """Why there are more rules than leaves, if there are."""
    weights = tree.layout.weights
    empty = [number for index, number in rule_numbers(tree).items() if weights[index] <= 0]
    if not empty:
        return []
    form = say["empty leaf" if len(empty) == 1 else "empty leaves"]
    return [form.format(rules=_numbers(empty, say), n=len(empty), leaves=tree.n_leaves)]


def tied_classes(tree: Tree, index: int) -> list[Value]:
    """The classes that are equally good answers at a node, if several are."""
    layout = tree.layout
    if not tree.classes or index in layout.overrides or index in layout.actions:
        return []
    costs = layout.shares[index] @ layout.cost_matrix
    tied = np.flatnonzero(costs - costs.min() <= TOLERANCE * costs.min())
    return [tree.classes[code] for code in tied.tolist()] if len(tied) > 1 else []


def tie_text(tree: Tree, tied: Sequence[Value], say: Mapping[str, str]) -> str:
    """That the first of these classes wins, and the option with which the second would."""
    tie = say["class tie"].format(names=say["list comma"].join(map(shown, tied)))
    if list(tree.classes) != sorted(tree.classes, key=as_text):  # Someone chose this order.
        return tie
    order = dict.fromkeys([tied[1], *tree.classes])
    advice = say["to settle a tie"].format(
        other=shown(tied[1]), classes=remedy("classes", list(order)), order=remedy("order", "table")
    )
    return say["space"].join([tie, worded(advice)])


def tie_note(tree: Tree, say: Mapping[str, str]) -> list[str]:
    """The rules whose answer only the order of the classes decides."""
    found = {number: tied_classes(tree, index) for index, number in rule_numbers(tree).items()}
    ties = {number: tied for number, tied in found.items() if tied}
    if not ties:
        return []
    form = say["tied rule" if len(ties) == 1 else "tied rules"]
    opening = form.format(rules=_numbers(list(ties), say))
    return [say["space"].join([opening, tie_text(tree, ties[min(ties)], say)])]
