"""Each pruner's formula with one node's numbers put in, from the terms of its verdict."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TypeAlias, cast

from purtree.apps.teach.notation import SHOWN, picked, row_set, some, sub
from purtree.base.blocks import Block, Formula, formula
from purtree.base.phrases import amount, shown
from purtree.core.data.dataset import Dataset
from purtree.core.prune.cost_complexity import CostComplexity
from purtree.core.prune.error_based import ErrorBased
from purtree.core.prune.minimum_error import MinimumError
from purtree.core.prune.pessimistic import Pessimistic
from purtree.core.prune.reduced_error import ReducedError
from purtree.core.prune.sweeps import Term, Verdict
from purtree.core.tree.nodes import Split
from purtree.core.tree.record import Tree
from purtree.core.tree.subset import all_rows
from purtree.core.tree.traversal import walk

Lines: TypeAlias = Iterator[Block]


def _n(number: float) -> str:
    return amount(number, 4)


def _children(verdict: Verdict) -> list[tuple[str, Term]]:
    filled = (term for term in verdict.terms[1:] if term.weight or term.cost)
    return [(f"t{sub(n)}", term) for n, term in enumerate(filled, 1)]


def _summed(symbol: str, verdict: Verdict) -> Formula:
    costs = [_n(term.cost) for _, term in _children(verdict)]
    return formula(f"{symbol}(T) = {some(costs, ' + ')} = {_n(verdict.as_subtree)}")


def _leaves(verdict: Verdict) -> list[tuple[str, Term]]:
    """The node as a leaf, and those of its children that are leaves."""
    ends = [(name, term) for name, term in _children(verdict) if not term.node.children]
    return [("t", verdict.terms[0]), *ends[:SHOWN]]


def _pessimistic(pruner: Pessimistic, verdict: Verdict) -> Lines:
    own = verdict.terms[0]
    half = _n(pruner.penalty)
    total = _n(verdict.as_subtree)
    ends = (node for term in verdict.terms[1:] for node in walk(term.node) if not node.children)
    leaves = sum(node.weight > 0 for node in ends)
    errors = _n(verdict.as_subtree - pruner.penalty * leaves)
    yield formula(f"E(t) = {_n(own.errors)} + {half} = {_n(verdict.as_leaf)}")
    yield formula(f"E(T) = {errors} + {half} × {leaves} = {total}")
    yield formula(f"s = √({total} × (1 − {total}/{_n(own.weight)})) = {_n(verdict.margin)}")


def _minimum_error(pruner: MinimumError, tree: Tree, verdict: Verdict) -> Lines:
    width = len(tree.classes)
    whole = _n(verdict.terms[0].weight)
    m = width if pruner.m is None else pruner.m
    priors = pruner._priors(tree)
    below = (b for b, term in enumerate(verdict.terms[1:]) if term.weight or term.cost)
    paths = {"t": verdict.path} | {
        f"t{sub(n)}": verdict.path.append(b) for n, b in enumerate(below, 1)
    }
    for name, term in _leaves(verdict):
        size = term.weight
        right = term.weight - term.errors
        prior = priors.item(int(tree.schema.target.encode(tree.prediction(paths[name]))))
        working = f"1 − ({_n(right)} + {_n(m)} × {_n(prior)})/({_n(size)} + {_n(m)}) = "
        if tree.costs:
            working = ""
        elif pruner.m is None and pruner.priors == "uniform":
            working = f"({_n(size)} − {_n(right)} + {width} − 1)/({_n(size)} + {width}) = "
            working += f"{_n(term.errors + width - 1)}/{_n(size + width)} = "
        yield formula(f"E({name}) = {working}{_n(term.cost)}")
    terms = [f"{_n(term.weight)}/{whole} × {_n(term.cost)}" for _, term in _children(verdict)]
    yield formula(f"E(T) = {some(terms, ' + ')} = {_n(verdict.as_subtree)}")


def _error_based(verdict: Verdict) -> Lines:
    for name, term in _leaves(verdict):
        size = _n(term.weight)
        bound = _n(term.cost / (term.weight or 1))
        working = f"{size} × U({_n(term.errors)}, {size}) = {size} × {bound}"
        yield formula(f"E({name}) = {working} = {_n(term.cost)}")
    yield _summed("E", verdict)


def _reduced_error(valid: Dataset, tree: Tree, verdict: Verdict, say: Mapping[str, str]) -> Lines:
    rows = all_rows(tree, valid)
    node = tree.root
    for branch in verdict.path:
        rows = rows.divide(cast(Split, node).test, False)[branch]
        node = node.children[branch]
    label = tree.prediction(verdict.path)
    if not tree.classes:
        squares = [f"({_n(y)} − {_n(label)})²" for y in valid.y[rows.rows[: SHOWN + 1]].tolist()]
        weighted = [
            s if w == 1 else f"{_n(w)} × {s}"
            for w, s in zip(rows.weights.tolist(), squares, strict=False)
        ]
        yield say["held numbers"].format(rows=row_set(rows, say))
        yield formula(
            f"E(t) = {some(weighted, ' + ') or 0} = {_n(verdict.as_leaf)}".replace("− -", "+ ")
        )
        yield _summed("E", verdict)
        return
    missed = picked(rows, valid.y[rows.rows] != tree.schema.target.encode(label))
    yield say["held here"].format(
        rows=row_set(rows, say), label=shown(label), missed=row_set(missed, say)
    )
    yield formula(f"E(t) = {_n(verdict.as_leaf)}")
    yield _summed("E", verdict)


def _cost_complexity(alpha: float, tree: Tree, verdict: Verdict) -> Lines:
    for name, term in _leaves(verdict):
        share = term.weight / tree.site().weight
        impurity = max(term.cost - alpha, 0) / (share or 1)
        working = f"{_n(term.weight)}/{_n(tree.site().weight)} × {_n(impurity)}"
        yield formula(f"C({name}) = {working} + {_n(alpha)} = {_n(term.cost)}")
    yield _summed("C", verdict)


def _costs(verdict: Verdict) -> Lines:
    yield formula(f"C(t) = {_n(verdict.as_leaf)}")
    yield _summed("C", verdict)


def formulas_of(pruner: object, tree: Tree, say: Mapping[str, str]) -> Callable[[Verdict], Lines]:
    match pruner:
        case Pessimistic():
            return partial(_pessimistic, pruner)
        case MinimumError():
            return partial(_minimum_error, pruner, tree)
        case CostComplexity():
            return partial(_cost_complexity, pruner.alpha, tree)
        case ErrorBased():
            return _error_based
        case ReducedError():
            valid = pruner.valid.under(tree.schema, tree.tested, "The validation set")
            if isinstance(valid, Dataset):
                return partial(_reduced_error, valid, tree, say=say)
    return _costs


def comparison(verdict: Verdict) -> Formula:
    right = verdict.as_subtree + verdict.margin
    sign = "<" if verdict.as_leaf < right else ">"
    if math.isclose(verdict.as_leaf, right):
        sign = "="
    margin = f" + {_n(verdict.margin)}" if verdict.margin else ""
    return formula(f"{_n(verdict.as_leaf)} {sign} {_n(verdict.as_subtree)}{margin}")
