"""How much each column matters to a tree."""

from operator import itemgetter
from typing import cast

from purtree.base.choices import TextStyle
from purtree.base.display import Named, Say
from purtree.base.phrases import percent, shown
from purtree.base.tables import Column, Table
from purtree.core.prune.cost_complexity import NodeCost, node_costs
from purtree.core.tree.nodes import Split
from purtree.core.tree.record import Tree, require_tree


class Importances(Named[float]):
    __slots__ = ()

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        columns = [
            Column("feature", say["column"], shown, "<", itemgetter(0)),
            Column("importance", say["importance"], percent, get=itemgetter(1)),
        ]
        return Table(list(self.items()), columns, most=sum(map(bool, self.values())))


def importance(tree: Tree, *, cost: NodeCost = None) -> Importances:
    """Each feature's share of the fall in impurity over all splits, greatest first.

    `cost` names the impurity as for `prune.cost_complexity`; by default it is the tree's own.

    >>> import purtree as pt
    >>> {k: round(v, 2) for k, v in pt.evaluation.importance(pt.id3(pt.examples.weather())).items()}
    {'Windy': 0.37, 'Humidity': 0.37, 'Outlook': 0.26, 'Temperature': 0.0}
    """
    layout = require_tree(tree, "importance").layout
    own = cast(NodeCost, "gini" if tree.criterion == "custom" else tree.criterion)
    costs = node_costs(tree, cost or own).tolist()
    falls = dict.fromkeys(tree.schema.positions, 0.0)
    for node, own, below in zip(layout.nodes, costs, layout.children, strict=True):
        if isinstance(node, Split):
            falls[node.feature] += max(own - sum(costs[below.start : below.stop]), 0)
    total = sum(falls.values()) or 1.0
    ranked = sorted(falls, key=lambda name: -round(falls[name] / total, 10))
    return Importances({name: falls[name] / total for name in ranked})
