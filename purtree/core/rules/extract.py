"""Reading a tree as rules: one for each leaf, with the conditions on the way to it."""

from collections.abc import Sequence
from itertools import count

from pyrsistent import pvector

from purtree.base.checks import unused
from purtree.core.data.schema import Feature
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.doubt import doubted_means
from purtree.core.tree.record import Tree
from purtree.core.tree.site import Site
from purtree.core.tree.stats import Counts


def tree_rules(tree: Tree) -> RuleList:
    layout, codes = tree.layout, tree.schema.target.codes
    leaves = [Site(tree, index) for index in layout.rule_leaves.tolist()]
    action = _action(tree, leaves) if tree.actions else None
    doubted = zip(*doubted_means(tree)[layout.rule_leaves].T.tolist(), strict=True)
    answers = (action or tree.schema.target).name

    def rule(number: int, site: Site, doubted: tuple[float, ...]) -> Rule:
        stats = layout.nodes[layout.evidence.item(site.index)].stats
        conclusion = site.prediction
        confidence = None
        if isinstance(stats, Counts) and not action:
            confidence = stats[codes[conclusion]] / stats.weight
        return Rule(
            number,
            site.conditions,
            conclusion,
            site.node.weight,
            confidence,
            stats,
            shares=site.rates or None if tree.shrinkage else None,
            name=layout.names.get(site.index),
            doubted=doubted,
            answers=answers,
        )

    return RuleList(
        pvector(map(rule, count(1), leaves, doubted)),
        tree.schema,
        tree.costs,
        class_weight=tree.class_weight,
        action=action,
        calibrated=tree.calibrated,
        profiles=tree.profiles,
    ).vouched()


def _action(tree: Tree, leaves: Sequence[Site]) -> Feature:
    """A policy's column of actions. A leaf that was given none keeps its class as one."""
    actions = dict.fromkeys([*tree.actions, *(site.prediction for site in leaves)])
    name = unused("action", [*tree.schema.positions, tree.schema.target.name])
    return Feature(name, "categorical", tuple(actions))


def rule_numbers(tree: Tree) -> dict[int, int]:
    """The number of each leaf's rule, by the leaf's number in the layout."""
    return {index: number for number, index in enumerate(tree.layout.rule_leaves.tolist(), 1)}
