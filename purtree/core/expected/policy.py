"""Decisions as rules: the policy of a solution, and the best action at each leaf of a tree."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from attrs import evolve
from pyrsistent import pmap

from purtree.base.errors import OptionError
from purtree.core.data.schema import Feature, Schema
from purtree.core.expected.solve import Solution, share_of
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.conditions import Condition, OneOf
from purtree.core.tree.policy import best_choices, gains_of, with_actions
from purtree.core.tree.record import Step, Tree, require_tree
from purtree.core.tree.traversal import walk

# A node, the conditions of reaching it (a chain of pairs, which deep paths share), its chance.
_Place: TypeAlias = tuple[int, Any, float]
_WAIT = "wait"


def policy_rules(solution: Solution) -> RuleList:
    """One rule for each state of knowledge in which something is to be decided."""
    nodes = solution.nodes
    results: dict[str, dict[str, None]] = {}

    def onward(place: _Place) -> list[_Place]:
        index, known, chance = place
        node = nodes[index]
        if node.kind == "decision" or node.settled:
            return [((node.best or node.children)[0], known, chance)]
        below = [(child, nodes[child]) for child in node.children]
        if below:
            results.setdefault(node.name, dict.fromkeys(child.branch for _, child in below))
        return [
            (i, (known, OneOf(node.name, (c.branch,))), chance * float(share_of(nodes, i)))
            for i, c in below
        ]

    if all(node.kind != "decision" for node in nodes):
        return RuleList((), Schema((), _target((), {})), pmap(), "view", "policy").vouched()
    rules = [Rule(1, (), _WAIT, 1.0, value=float(solution.value))]
    last: Any = ()
    for index, known, chance in walk((0, None, 1.0), onward):
        if nodes[index].kind != "decision":
            continue
        option = nodes[nodes[index].best[0]]
        if known is last:  # Nothing is learned between two decisions.
            rules[-1] = evolve(rules[-1], conclusion=f"{rules[-1].conclusion} → {option.branch}")
        else:
            if not known:  # The first decision needs no waiting.
                rules.clear()
            rules.append(
                Rule(
                    len(rules) + 1,
                    _listed(known),
                    option.branch,
                    chance,
                    value=float(option.branch_value),
                )
            )
        last = known
    features = [Feature(name, "categorical", tuple(names)) for name, names in results.items()]
    actions = tuple(dict.fromkeys(rule.conclusion for rule in rules))
    schema = Schema(features, _target(actions, results))
    return RuleList(rules, schema, pmap(), "last", "policy").vouched()


def _listed(known: Any) -> tuple[Condition, ...]:
    conditions = []
    while known:
        known, condition = known
        conditions.append(condition)
    return tuple(reversed(conditions))


def _target(actions: tuple[str, ...], features: Mapping[str, object]) -> Feature:
    return Feature("best action" if "action" in features else "action", "categorical", actions)


def best_actions(tree: Tree, payoffs: Mapping[str, Mapping[Any, float]]) -> RuleList:
    """A classification tree's rules, each concluding the action with the best expected payoff.

    `payoffs[action][class]` is what the action gains on a row of that class. A rule's `value` is
    that expectation under its leaf's true class shares, whatever the class weights.
    The first of tied actions wins.

    This trusts the tree's own rates. `edit.cut_off` makes the same choice between taking a segment
    and leaving it, by held-out rows. It gives a tree, and takes limits and amounts.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(9, 1), (3, 1)], classes=["good", "bad"])
    >>> payoffs = {"accept": {"good": 0, "bad": -5}, "refuse": {"good": -1, "bad": 0}}
    >>> [(rule.conclusion, rule.value) for rule in pt.decide.best_actions(tree, payoffs)]
    [('accept', -0.5), ('refuse', -0.75)]
    """
    target = require_tree(tree, "best_actions", classification=True).schema.target
    if (
        not isinstance(payoffs, Mapping)
        or not payoffs
        or not all(isinstance(r, Mapping) for r in payoffs.values())
    ):
        raise OptionError("payoffs must be {action: {class: payoff}}.")
    matrix = np.column_stack(
        [gains_of(target, own, f"payoffs[{action!r}]") for action, own in payoffs.items()]
    )
    actions = tuple(map(str, payoffs))
    leaves = tree.layout.rule_leaves.tolist()
    shares = tree.layout.shares[leaves]
    expected = shares @ matrix
    bests = best_choices(shares, matrix).tolist()
    chosen = {leaf: actions[best] for leaf, best in zip(leaves, bests, strict=True)}
    rules = with_actions(tree, chosen, Step("best_actions"), actions).rule_list
    values = (own[best] + 0.0 for own, best in zip(expected.tolist(), bests, strict=True))
    valued = [evolve(rule, value=value) for rule, value in zip(rules, values, strict=True)]
    concluded = _target(actions, tree.schema.positions)
    return rules.vouched(rules=valued, action=concluded, origin="actions")
