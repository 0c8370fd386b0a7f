"""The rounds of cost-complexity pruning, and the loss that it lowers, in the textbook's unit."""

from collections.abc import Iterator, Mapping

import numpy as np

from purtree.data.values import Floats
from purtree.document.blocks import Block, Formula, Grid, Heading, formula
from purtree.document.phrases import amount
from purtree.prune._cost_complexity import NodeCost, cost_complexity_path, node_costs
from purtree.rules.extract import node_regions
from purtree.tree.record import Tree, layout_of
from purtree.tree.traversal import walk
from purtree.worked.notation import SHOWN, some
from purtree.worked.places import place_text

_ROUNDS = 15
_NODES = 20  # In one round: those with the least g(t).


def _totals(tree: Tree, cost: NodeCost) -> Floats:
    """Nₜ·Iₜ of each node."""
    return np.asarray(node_costs(tree, cost) * tree.root.weight)


def _round(tree: Tree, cost: NodeCost, say: Mapping[str, str]) -> Iterator[Block]:
    layout = layout_of(tree)
    own = _totals(tree, cost).tolist()
    below = list(own)
    leaves = (layout.weights > 0).astype(int).tolist()
    splits = np.flatnonzero(~layout.is_leaf).tolist()
    for index in reversed(splits):
        below[index] = sum(below[child] for child in layout.children[index])
        leaves[index] = sum(leaves[child] for child in layout.children[index])
    links = {i: max(own[i] - below[i], 0) / max(leaves[i] - 1, 1) for i in splits}
    regions = dict(node_regions(tree))
    rows = []
    for i in sorted(sorted(splits, key=links.__getitem__)[:_NODES]):
        working = f"({amount(own[i], 3)} − {amount(below[i], 3)})/({leaves[i]} − 1)"
        rows.append(
            [amount(links[i], 3), working, place_text(regions.get(i, {}), tree.schema, say)]
        )
    yield Grid(["g(t)", "(C(t) − C(T))/(|T| − 1)", say["node"]], rows, "><<")
    if len(splits) > _NODES:
        yield say["cut short"].format(n=len(splits) - _NODES)


def rounds(tree: Tree, cost: NodeCost, say: Mapping[str, str]) -> Iterator[Block]:
    stages = [stage for stage in cost_complexity_path(tree, cost=cost) if stage.tree is not tree]
    name = "custom" if callable(cost) else cost or ("error" if tree.costs else tree.criterion)
    yield say["links"].format(cost=say[f"value {name}"])
    before = tree
    for number, stage in enumerate(stages[:_ROUNDS], 1):
        yield from (Heading(say["round"].format(n=number)), *_round(before, cost, say))
        alpha = amount(stage.alpha * tree.root.weight, 3)
        before = stage.tree
        yield say["weakest"].format(alpha=alpha, each=amount(stage.alpha, 4), n=stage.n_leaves)
    if len(stages) > _ROUNDS:
        yield say["cut short"].format(n=len(stages) - _ROUNDS)


def loss(tree: Tree, cost: NodeCost, alpha: float | None) -> Formula:
    """Σ Nₜ·Iₜ + α·|T|, where an `alpha` for each row is known or is left as a letter."""
    layout = layout_of(tree)
    totals = _totals(tree, cost)
    ends = [
        i for i in walk(0, layout.children.__getitem__) if layout.is_leaf[i] and layout.weights[i]
    ]
    terms = [
        f"{amount(layout.weights[i])} × {amount(totals[i] / layout.weights[i], 4)}"
        for i in ends[: SHOWN + 1]
    ]
    symbol = "H" if (cost or tree.criterion) == "entropy" else "I"
    total = float(totals[ends].sum())
    price = "α"
    result = f"{amount(total, 3)} + {len(ends)}α"
    if alpha is not None:
        whole = alpha * tree.root.weight
        price = amount(whole, 3)
        result = amount(total + whole * len(ends), 3)
    return formula(
        f"Σ Nₜ·{symbol}ₜ + α·|T| = {some(terms, ' + ')} + {price} × {len(ends)} = {result}"
    )
