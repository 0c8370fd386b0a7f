"""Error-based pruning with subtree raising, as in C4.5 (Quinlan, 1993)."""

from collections.abc import Iterator
from operator import mul
from typing import Any, Literal, NamedTuple

import numpy as np
from attrs import frozen

from purtree import _checks
from purtree.data.conform import conform
from purtree.data.dataset import Dataset
from purtree.errors import DataError, OptionError
from purtree.metrics import upper_errors
from purtree.prune._pruner import Ledger, Pruner, Verdict
from purtree.prune._sweeps import Swept
from purtree.sql.remote import in_place
from purtree.tree.flow import C45_EPSILON, Counting, Flow, recount, whole_flow
from purtree.tree.nodes import Leaf, Node, Split, with_children
from purtree.tree.record import Path, Tree, as_path, require_tree
from purtree.tree.traversal import Again, fold, walk

_MARGIN = 0.1 + C45_EPSILON  # C4.5 prefers the smaller tree until it is this much worse.


class _Place(NamedTuple):
    node: Node
    flow: Flow
    path: Path


@frozen
class ErrorBased(Swept):
    confidence: float
    raise_with: Any
    method, upward = "error_based", True

    def _prune(self, tree: Tree, ledger: Ledger) -> Tree:
        require_tree(tree, "Error-based pruning", classification=True)
        if self.raise_with is not None:
            verdicts: Ledger = None if ledger is None else []
            raised = tree._with(self._raising(tree, self._rows(tree), verdicts), self._step())
            # Raising can fill branches that had no rows, and a pruner never enlarges a tree.
            if raised.n_leaves <= tree.n_leaves:
                if ledger is not None:
                    ledger += verdicts or ()
                return raised
        return self._run(
            tree,
            ledger,
            lambda site: upper_errors(site.weight, site.errors, self.confidence),
            _MARGIN,
        )

    def _rows(self, tree: Tree) -> Flow:
        data: Dataset = conform(self.raise_with, tree.schema, tree._tested, "raise_with")
        flow = whole_flow(tree, data)
        if data.classes != tree.classes or not np.allclose(flow.stats(), tree.root.stats):  # type: ignore[arg-type]
            raise DataError(
                "raise_with must be the rows that the tree was grown on, but its class counts are "
                f"{flow.stats()} and the tree's {tree.root.stats}."
            )
        return flow

    def _raising(self, tree: Tree, rows: Flow, ledger: Ledger) -> Node:
        layout, codes = tree._layout, tree.schema.target.codes
        prices = (layout.cost_matrix.T / layout.unit_cost).tolist()

        def estimate(node: Node) -> float:
            counts: Any = node.stats
            weight = sum(counts)
            if weight < C45_EPSILON:
                return 0.0
            if isinstance(node, Leaf) and node.label is not None:
                errors = sum(map(mul, counts, prices[codes[node.label]]))
            elif tree.costs:
                errors = min(sum(map(mul, counts, price)) for price in prices)
            else:
                errors = weight - max(counts)
            return upper_errors(weight, errors, self.confidence)

        def below(place: _Place) -> Iterator[_Place]:
            node, flow, path = place
            deep = [(b, child) for b, child in enumerate(node.children) if child.children]
            if isinstance(node, Split) and deep:  # Leaves need no rows, and no visit.
                flows = flow.divide(node.test, tree.fractional)
                for b, child in deep:
                    yield _Place(child, flows[b], path if ledger is None else path.append(b))

        def combine(
            place: _Place, parts: tuple[tuple[Node, float], ...]
        ) -> tuple[Node, float] | Again[_Place]:
            node, flow, path = place
            leaf = estimate(node)
            if isinstance(node, Leaf):
                return node, leaf
            visited = iter(parts)
            results = [next(visited) if c.children else (c, estimate(c)) for c in node.children]
            children, costs = zip(*results, strict=True)
            subtree, most = sum(costs), 0.0
            for child in children:  # The last of the heaviest, as in J48.
                if child.weight > most - C45_EPSILON:
                    lifted, most = child, child.weight
            raised = leaf
            if lifted.children:
                lifted = recount(lifted, flow, tree.fractional)
                raised = sum(estimate(end) for end in walk(lifted) if not end.children)
            action: Literal["kept", "pruned", "raised"] = "kept"
            if leaf < subtree + _MARGIN and leaf < raised + _MARGIN:
                action = "pruned"
            elif raised < subtree + _MARGIN:
                action = "raised"
            if ledger is not None:
                numbers = leaf, subtree, _MARGIN
                ledger.append(
                    Verdict(self.method, path, action, *numbers, node.test, node.stats, raised)
                )
            if action == "raised":
                return Again(_Place(lifted, flow, path))
            return (
                (Leaf(node.stats), leaf)
                if action == "pruned"
                else (with_children(node, children), subtree)
            )

        return fold(combine, _Place(tree.root, rows, as_path(())), below)[0]


def error_based(confidence: float = 0.25, *, raise_with: Any = None) -> Pruner:
    """Bottom-up, make a leaf wherever the upper confidence bound on its errors is no worse.

    A lower `confidence` prunes more; see `metrics.upper_errors`. Given the training rows as
    `raise_with`, a split may also be replaced by its heaviest child. `c45`, `collapse` and this
    pruner together give the tree of Weka's J48.

    >>> import purtree as pt
    >>> pt.prune.error_based()(pt.from_counts([(6, 0), (9, 0), (0, 1)])).n_leaves
    1
    """
    if not 0 < _checks.number("confidence", confidence) < 1:
        raise OptionError(f"confidence must be above 0 and below 1, not {confidence!r}.")
    if isinstance(in_place(raise_with), Counting):
        raise OptionError("Subtree raising needs the rows in memory. Leave out raise_with.")
    return ErrorBased(float(confidence), raise_with)
