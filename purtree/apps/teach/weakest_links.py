"""The rounds of cost-complexity pruning, and the loss that it lowers.

Costs are for each row, as α is. Beside each stands N times it, which is the textbook's figure.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from purtree.apps.teach.notation import SHOWN, place_text, some
from purtree.base.blocks import Block, Formula, Grid, Heading, formula
from purtree.base.phrases import amount
from purtree.base.tables import cut_short
from purtree.base.values import Floats
from purtree.core.prune.cost_complexity import NodeCost, cost_complexity_path, node_costs
from purtree.core.tree.record import Tree
from purtree.core.tree.traversal import walk

_ROUNDS = 15
_NODES = 20  # In one round: those with the least g(t).


def _totals(tree: Tree, cost: NodeCost) -> Floats:
    """Nₜ·Iₜ of each node."""
    return np.asarray(node_costs(tree, cost) * tree.root.weight)


def _round(tree: Tree, cost: NodeCost, say: Mapping[str, str]) -> Iterator[Block]:
    layout = tree.layout
    own = _totals(tree, cost).tolist()
    below = list(own)
    leaves = (layout.weights > 0).astype(int).tolist()
    splits = np.flatnonzero(~layout.is_leaf).tolist()
    for index in reversed(splits):
        below[index] = sum(below[child] for child in layout.children[index])
        leaves[index] = sum(leaves[child] for child in layout.children[index])
    links = {i: max(own[i] - below[i], 0) / max(leaves[i] - 1, 1) for i in splits}
    regions = tree.layout.regions

    def link(i: int, unit: float, digits: int) -> tuple[str, str]:
        value, leaf, subtree = (amount(each[i] / unit, digits) for each in (links, own, below))
        return value, f"({leaf} − {subtree})/({leaves[i]} − 1)"

    rows = []
    for i in sorted(sorted(splits, key=links.__getitem__)[:_NODES]):
        place = place_text(regions.get(i, {}), tree.schema, say)
        rows.append([*link(i, tree.root.weight, 4), *link(i, 1, 3), place])
    header = ["g(t)", "(R(t) − R(T))/(|T| − 1)", "N·g(t)", say["summed"], say["node"]]
    yield Grid(header, rows, "><><<")
    yield from cut_short(splits, _NODES, say)


def rounds(tree: Tree, cost: NodeCost, alpha: float, say: Mapping[str, str]) -> Iterator[Block]:
    size = tree.root.weight
    stages = [stage for stage in cost_complexity_path(tree, cost=cost) if stage.tree is not tree]
    name = "custom" if callable(cost) else cost or ("error" if tree.costs else tree.criterion)
    yield say["links"].format(
        cost=say[f"value {name}"], n=amount(size), summed=amount(alpha * size, 3)
    )
    before = tree
    for number, stage in enumerate(stages[:_ROUNDS], 1):
        yield from (Heading(say["round"].format(n=number)), *_round(before, cost, say))
        summed = amount(stage.alpha * size, 3)
        before = stage.tree
        yield say["weakest"].format(alpha=amount(stage.alpha, 4), summed=summed, n=stage.n_leaves)
    yield from cut_short(stages, _ROUNDS, say)


def loss(tree: Tree, cost: NodeCost, alpha: float) -> list[Formula]:
    """The leaves' costs and α for each, and then N times that."""
    layout = tree.layout
    totals = _totals(tree, cost)
    size = tree.root.weight
    ends = [
        i for i in walk(0, layout.children.__getitem__) if layout.is_leaf[i] and layout.weights[i]
    ]
    leaves = [
        (amount(layout.weights[i]), amount(totals[i] / layout.weights[i], 4))
        for i in ends[: SHOWN + 1]
    ]
    symbol = "H" if (cost or tree.criterion) == "entropy" else "I"
    whole = float(totals[ends].sum()) + alpha * size * len(ends)
    shares = some([f"{n}/{amount(size)} × {impurity}" for n, impurity in leaves], " + ")
    sums = some([f"{n} × {impurity}" for n, impurity in leaves], " + ")
    per_row = f"{shares} + {amount(alpha, 4)} × {len(ends)} = {amount(whole / size, 4)}"
    summed = f"{sums} + {amount(alpha * size, 3)} × {len(ends)} = {amount(whole, 3)}"
    return [
        formula(f"C = Σ (Nₜ/N)·{symbol}ₜ + α·|T| = {per_row}"),
        formula(f"N·C = Σ Nₜ·{symbol}ₜ + N·α·|T| = {summed}"),
    ]
