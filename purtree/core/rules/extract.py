"""Reading a tree as rules."""

from collections.abc import Iterator
from typing import cast

from attrs import evolve

from purtree.base.checks import unused
from purtree.core.data.schema import Feature
from purtree.core.rules.records import Outlook, Rule, RuleList
from purtree.core.rules.regions import Region, narrowed
from purtree.core.tree.conditions import Condition, Interval, branch_conditions
from purtree.core.tree.doubt import doubted_shares
from purtree.core.tree.nodes import Split
from purtree.core.tree.record import Tree, without_class_weights
from purtree.core.tree.traversal import walk


def branch_regions(tree: Tree, index: int, region: Region) -> Iterator[tuple[int, Region]]:
    """The children of a node that some row of its region could reach, each with its own region."""
    layout = tree.layout
    if isinstance(node := layout.nodes[index], Split):
        feature = tree.tested[node.feature]
        conditions = branch_conditions(node.test, feature)
        for child, condition in zip(layout.children[index], conditions, strict=True):
            if (further := narrowed(region, condition, feature)) is not None:
                yield child, further


def node_regions(tree: Tree) -> Iterator[tuple[int, Region]]:
    """Each node that some row could reach, by its number in the layout, before its children."""
    root: tuple[int, Region] = (0, {})
    return walk(root, lambda site: branch_regions(tree, *site))


def leaf_regions(tree: Tree) -> Iterator[tuple[int, Region]]:
    children = tree.layout.children
    return (site for site in node_regions(tree) if not children[site[0]])


def _outlooks(tree: Tree, *, wanted: bool) -> list[Outlook]:
    """One for each node, where a rule's own counts and shares would not say as much."""
    is_autos = any(step.name == "auto" for step in tree.history)
    is_rated = is_autos or tree.event is not None or (tree.class_weight and tree.shrinkage)
    if not (tree.classes and (wanted or is_rated)) or 0 in (tree.class_weight or ()):
        return []
    expected = without_class_weights(tree).layout.shares.tolist()
    pairs = zip(expected, doubted_shares(tree).tolist(), strict=True)
    return [Outlook(tuple(own), tuple(doubted), is_autos) for own, doubted in pairs]


def tree_rules(tree: Tree, *, with_outlooks: bool = False) -> RuleList:
    layout, classes = tree.layout, tree.classes
    labels, weights, evidence = (
        layout.labels.tolist(),
        layout.weights.tolist(),
        layout.evidence.tolist(),
    )
    outlooks = _outlooks(tree, wanted=with_outlooks)
    rules = []
    for number, (index, known) in enumerate(leaf_regions(tree), 1):
        stats, label = layout.nodes[evidence[index]].stats, labels[index]
        conclusion = classes[int(label)] if classes else label
        confidence = stats[int(label)] / sum(stats) if isinstance(stats, tuple) else None
        if tree.actions:
            conclusion, confidence = tree.answer_at(index), None
        shares = tuple(layout.shares[index].tolist()) if classes and tree.shrinkage else None
        rules.append(
            Rule(
                number,
                tuple(known.values()),
                conclusion,
                weights[index],
                confidence,
                stats,
                shares=shares,
                name=layout.names.get(index),
                outlook=outlooks[index] if outlooks else None,
            )
        )
    listed = RuleList(rules, tree.schema, tree.costs, class_weight=tree.class_weight)
    if not tree.actions:
        return listed.vouched()
    actions = tuple(dict.fromkeys([*tree.actions, *(rule.conclusion for rule in rules)]))
    name = unused("action", [*tree.schema.positions, tree.schema.target.name])
    schema = evolve(tree.schema, target=Feature(name, "categorical", actions))
    return listed.vouched(schema=schema, costs={}, outcome=tree.schema.target)


def arriving_condition(tree: Tree, index: int, region: Region) -> Condition | None:
    """The condition of the branch into a node of this region, for the values that can get there."""
    layout = tree.layout
    above = layout.parents[index]
    parent = cast(Split, layout.nodes[above])
    feature, branch = tree.tested[parent.feature], index - layout.children[above].start
    own = branch_conditions(parent.test, feature)[branch]
    arriving = region.get(feature.name) or own
    if isinstance(own, Interval) and isinstance(arriving, Interval):  # It needs no more bounds.
        return evolve(own, missing=arriving.missing)
    return arriving


def rule_numbers(tree: Tree) -> dict[int, int]:
    """The number of each leaf's rule, by the leaf's number in the layout."""
    return {index: number for number, (index, _) in enumerate(leaf_regions(tree), 1)}
