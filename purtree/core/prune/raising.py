"""Error-based pruning with subtree raising: a split's heaviest child may take its place."""

from collections.abc import Iterator
from operator import mul
from typing import NamedTuple

from attrs import evolve

from purtree.base.values import C45_EPSILON
from purtree.core.metrics import upper_errors
from purtree.core.prune.sweeps import Action, Pruned, Term, Verdict, report_override
from purtree.core.tree.nodes import Leaf, Node, Split, with_children
from purtree.core.tree.record import Path, Tree, as_path
from purtree.core.tree.stats import counts_of, merge
from purtree.core.tree.subset import Subset, recount
from purtree.core.tree.traversal import Again, fold, walk

MARGIN = 0.1 + C45_EPSILON  # C4.5 prefers the smaller tree until it is this much worse.


class _Place(NamedTuple):
    node: Node
    rows: Subset
    path: Path


def _holds_override(node: Node) -> bool:
    return any(
        isinstance(end, Leaf) and (end.label, end.name) != (None, None) for end in walk(node)
    )


def _reached(place: tuple[Node, Subset]) -> list[tuple[Node, Subset]]:
    node, rows = place
    if isinstance(node, Leaf):
        return []
    parts = zip(node.children, rows.divide(node.test, False), strict=True)
    return [(child, part) for child, part in parts if len(part.rows)]


def prune_and_raise(tree: Tree, training: Subset, confidence: float, *, explain: bool) -> Pruned:
    verdicts: list[Verdict] = []
    layout, codes = tree.layout, tree.schema.target.codes
    prices = (layout.cost_matrix.T / layout.unit_cost).tolist()

    training = evolve(training, rows=training.rows.copy(), weights=training.weights.copy())

    def weight(node: Node) -> float:
        return tree.weighed(node.stats).weight

    def errors(node: Node) -> float:
        counts = counts_of(tree.weighed(node.stats))
        if isinstance(node, Leaf) and node.label is not None and not tree.actions:
            return float(sum(map(mul, counts, prices[codes[node.label]])))
        if tree.costs:
            return float(min(sum(map(mul, counts, price)) for price in prices))
        return sum(counts) - max(counts)

    def estimate(node: Node) -> float:
        size = weight(node)
        return upper_errors(size, errors(node), confidence) if size >= C45_EPSILON else 0.0

    def added_cost(subtree: Node, further: Subset) -> float:
        """What some further rows add to a subtree's estimate. Most of its leaves get none."""
        added = 0.0
        for node, rows in walk((subtree, further), _reached):
            if isinstance(node, Leaf):
                stats = merge([node.stats, rows.stats()])
                added += estimate(Leaf(stats, node.label)) - estimate(node)
        return added

    def below(place: _Place) -> Iterator[_Place]:
        node, rows, path = place
        deep = [(b, child) for b, child in enumerate(node.children) if child.children]
        if isinstance(node, Split) and deep:  # Leaves need no rows, and no visit.
            subsets = rows.divide_in_place(node.test, tree.fractional)
            for b, child in deep:
                yield _Place(child, subsets[b], path.append(b) if explain else path)

    def combine(
        place: _Place, parts: tuple[tuple[Node, float], ...]
    ) -> tuple[Node, float] | Again[_Place]:
        node, rows, path = place
        leaf = estimate(node)
        if isinstance(node, Leaf):
            return node, leaf
        visited = iter(parts)
        results = [next(visited) if c.children else (c, estimate(c)) for c in node.children]
        children, costs = zip(*results, strict=True)
        subtree, most = sum(costs), 0.0
        for branch, child in enumerate(children):  # The last of the heaviest, as in J48.
            if weight(child) > most - C45_EPSILON:
                heaviest, most = branch, weight(child)
        lifted, raised = children[heaviest], leaf
        if lifted.children and not tree.fractional:
            others = rows.branching(node.test, False).branches != heaviest
            raised = costs[heaviest] + added_cost(
                lifted, rows.part(rows.rows[others], rows.weights[others])
            )
        elif lifted.children:  # Further rows change how those with missing values are shared.
            lifted = recount(lifted, rows, tree.fractional)
            raised = sum(estimate(end) for end in walk(lifted) if not end.children)
        action: Action = "kept"
        if leaf < subtree + MARGIN and leaf < raised + MARGIN:
            action = "pruned"
        elif raised < subtree + MARGIN:
            action = "raised"
        if action != "kept" and layout.overridden and _holds_override(node):
            report_override("error_based", removed=False)
            action = "kept"
        if explain:
            numbers = leaf, subtree, MARGIN
            terms = tuple(
                Term(n, weight(n), errors(n), c) for n, c in [(Leaf(node.stats), leaf), *results]
            )
            verdicts.append(
                Verdict(
                    "error_based",
                    path,
                    action,
                    *numbers,
                    node.test,
                    node.stats,
                    raised,
                    terms=terms,
                )
            )
        if action == "raised":
            lifted = lifted if tree.fractional else recount(lifted, rows, False)
            return Again(_Place(lifted, rows, path))
        return (
            (Leaf(node.stats), leaf)
            if action == "pruned"
            else (with_children(node, children), subtree)
        )

    return Pruned(fold(combine, _Place(tree.root, training, as_path(())), below)[0], verdicts)
