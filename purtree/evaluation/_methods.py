"""The five pruners by their short names, each given what it needs, and their comparison."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from attrs import frozen

from purtree import _checks, prune
from purtree.data.dataset import Dataset
from purtree.evaluation._curves import choose_alpha
from purtree.evaluation._resampling import (
    CrossValidation,
    Folds,
    Learner,
    Progress,
    assign_folds,
    fold_pairs,
    learned,
    pooled,
    train_test_split,
)
from purtree.evaluation._scores import Score, score
from purtree.induction.algorithms import cart
from purtree.tree.record import Tree

METHODS = ("rep", "pep", "mep", "ebp", "ccp", "collapse")
_HELD_OUT = 1 / 3  # For reduced error pruning without a validation set, as in Quinlan's trials.


@frozen
class Plan:
    """A grown tree, the rows that it was grown on, and the pruner to apply to it."""

    tree: Tree
    rows: Dataset
    pruner: prune.Pruner


def plan_pruning(
    learn: Learner,
    data: Dataset,
    methods: Sequence[str],
    *,
    valid: Any = None,
    alpha: float | None = None,
    confidence: float = 0.25,
    one_se: bool = False,
    folds: int = 10,
    seed: int = 0,
    progress: Progress = None,
) -> Plan:
    """Grow a tree and set up the named pruners.

    Without `valid`, "rep" holds out a third of the rows. Without `alpha`, "ccp" cross-validates
    everything up to and including itself.
    """
    for method in methods:
        _checks.one_of("A pruner", method, METHODS)
    if "rep" in methods and valid is None:
        data, valid = train_test_split(data, _HELD_OUT, seed=seed)
    alphas: dict[int, float] = {}

    def pruner(rows: Dataset, count: int) -> prune.Pruner:
        makers = {
            "rep": lambda _: prune.reduced_error(valid),
            "pep": lambda _: prune.pessimistic(),
            "mep": lambda _: prune.minimum_error(),
            "ebp": lambda _: prune.chain(
                prune.collapse(),
                prune.error_based(
                    confidence, raise_with=rows if isinstance(rows, Dataset) else None
                ),
            ),
            "ccp": lambda position: prune.cost_complexity(alphas[position]),
            "collapse": lambda _: prune.collapse(),
        }
        return prune.chain(*(makers[method](i) for i, method in enumerate(methods[:count])))  # type: ignore[no-untyped-call]

    for position in (i for i, method in enumerate(methods) if method == "ccp"):
        if alpha is not None or len(data) < 2:
            alphas[position] = alpha or 0.0
            continue

        def so_far(rows: Dataset, count: int = position) -> Tree:
            return pruner(rows, count)(learned(learn, rows, Tree))

        count = min(folds, len(data))
        alphas[position] = choose_alpha(
            so_far, data, count, seed, one_se=one_se, progress=progress
        ).alpha
    chain = pruner(data, len(methods))
    return Plan(learned(learn, data, Tree), data, chain)


def compare_pruners(
    data: Dataset,
    learn: Learner = cart,
    folds: Folds = 10,
    seed: int = 0,
    *,
    progress: Progress = None,
) -> dict[str, CrossValidation]:
    """Cross-validate the unpruned tree, as "none", and each pruner on the same folds.

    Within each fold, "rep" holds out a third of the training rows and "ccp" chooses alpha by
    five inner folds. A regression compares only those two.

    >>> import purtree as pt
    >>> list(pt.evaluation.compare_pruners(pt.examples.loan(), pt.id3, folds=3))
    ['none', 'rep', 'pep', 'mep', 'ebp', 'ccp']
    """
    numbers = assign_folds(data, folds, seed)
    methods = ("none", *METHODS[:5]) if data.classes else ("none", "rep", "ccp")
    scores: dict[str, list[Score]] = {method: [] for method in methods}
    for train, test in fold_pairs(data, numbers, progress):
        grow = cache(learn) if callable(learn) else learn  # Several pruners start from one tree.
        for method in methods:
            plan = plan_pruning(grow, train, [method] * (method != "none"), folds=5, seed=seed)
            scores[method].append(score(plan.pruner(plan.tree), test))
    return {method: pooled(results) for method, results in scores.items()}
