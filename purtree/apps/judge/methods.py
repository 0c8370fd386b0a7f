"""The five pruners by their short names, each given what it needs, and their comparison."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from attrs import frozen

from purtree.apps.judge.curves import choose_alpha
from purtree.apps.judge.dealing import Folds, Progress, count_units, deal_folds, train_test_split
from purtree.apps.judge.resampling import Learner, learned, pooled
from purtree.apps.judge.scores import CrossValidation, Score, Scores
from purtree.apps.judge.scoring import score
from purtree.apps.sources import opened
from purtree.base import checks
from purtree.base.checks import checked_confidence
from purtree.base.errors import OptionError
from purtree.core.data.dataset import Dataset
from purtree.core.grow.cart import cart
from purtree.core.prune.collapse import collapse
from purtree.core.prune.cost_complexity import NodeCost, cost_complexity
from purtree.core.prune.error_based import ErrorBased
from purtree.core.prune.minimum_error import minimum_error
from purtree.core.prune.own import HELD_OUT
from purtree.core.prune.pessimistic import pessimistic
from purtree.core.prune.pruner import Pruner, chain
from purtree.core.prune.reduced_error import ReducedError
from purtree.core.prune.size import max_leaves as within_leaves
from purtree.core.tree.record import Tree

METHODS = ("rep", "pep", "mep", "ebp", "ccp", "collapse")


@frozen
class Plan:
    """A grown tree, the rows that it was grown on, and the pruner to apply to it."""

    tree: Tree
    rows: Dataset
    pruner: Pruner


def usual_cost(tree: Tree) -> NodeCost:
    """Entropy where rates are wanted; and errors for a user's criterion, which is not kept."""
    if tree.event is not None and not tree.costs:
        return "entropy"
    return "error" if tree.criterion == "custom" else None


def named_pruners(
    methods: Sequence[str],
    alphas: Sequence[float],
    rows: Dataset | None,
    valid: object,
    confidence: float = 0.25,
    max_leaves: int | None = None,
    cost: NodeCost = None,
) -> Pruner:
    """The chain of some methods, each with an alpha that only "ccp" uses."""

    def one(method: str, alpha: float) -> Pruner:
        match method:
            case "rep":
                return ReducedError(opened(valid))
            case "pep":
                return pessimistic()
            case "mep":
                return minimum_error()
            case "ebp":
                return chain(
                    collapse(),
                    ErrorBased(
                        checked_confidence(confidence), None if rows is None else opened(rows)
                    ),
                )
            case "ccp":
                return cost_complexity(alpha, cost=cost)
        return collapse()

    budget = [] if max_leaves is None else [within_leaves(max_leaves, cost=cost or "error")]
    return chain(*map(one, methods, alphas), *budget)


def plan_pruning(
    learn: Learner,
    data: Dataset,
    methods: Sequence[str],
    *,
    valid: object = None,
    alpha: float | None = None,
    confidence: float = 0.25,
    max_leaves: int | None = None,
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
        checks.one_of("A pruner", method, METHODS)
    if "rep" in methods and valid is None:
        data, valid = train_test_split(data, HELD_OUT, seed=seed)
    alphas: list[float] = []
    tree = learned(learn, data, Tree)
    cost = usual_cost(tree)

    def pruner(rows: Dataset, budget: int | None = None) -> Pruner:
        """The methods whose alphas are settled."""
        at_hand = rows if isinstance(rows, Dataset) else None
        return named_pruners(
            methods[: len(alphas)], alphas, at_hand, valid, confidence, budget, cost
        )

    def so_far(rows: Dataset) -> Tree:
        return pruner(rows)(learned(learn, rows, Tree))

    for method in methods:
        if method == "ccp" and alpha is None and count_units(data) > 1:
            count = min(folds, count_units(data))
            alphas.append(
                choose_alpha(
                    so_far, data, count, seed, one_se=one_se, cost=cost, progress=progress
                ).alpha
            )
        else:
            alphas.append(alpha or 0.0)
    chain = pruner(data, max_leaves)
    return Plan(tree, data, chain)


def _planned(learn: Learner, data: Dataset, way: Pruner | str, seed: int) -> Plan:
    """The parts of a chain share one set of rows to prune on: the largest that any asks for."""
    if isinstance(way, str):
        return plan_pruning(learn, data, way.split(","), folds=5, seed=seed)
    valid = None
    if share := max(way.hold_outs(), default=0):
        data, valid = train_test_split(data, share, seed=seed)
    return Plan(learned(learn, data, Tree), data, way.given(data, valid))


def _checked(pruners: object) -> dict[str, Pruner | str]:
    if not isinstance(pruners, Mapping) or "none" in pruners:
        raise OptionError('pruners must be {name: pruner}, and "none" names the unpruned tree.')
    for name, way in pruners.items():
        if not (isinstance(way, str) or callable(way)):
            raise OptionError(f"pruners[{name!r}] is no pruner. Join several with chain.")
    return {
        str(name): way.replace(" ", "") if isinstance(way, str) else chain(way)
        for name, way in pruners.items()
    }


def compare_pruners(
    data: Dataset,
    learn: Learner = cart,
    folds: Folds = 10,
    seed: int = 0,
    *,
    progress: Progress = None,
    pruners: Mapping[str, Callable[[Tree], Tree] | str] | None = None,
) -> Scores[CrossValidation]:
    """Cross-validate the unpruned tree, as "none", and each pruner on the same folds.

    Within each fold, "rep" holds out a third of the training rows and "ccp" chooses alpha by
    five inner folds. A regression compares only those two. In their place, `pruners` may name
    functions from tree to tree, or short names such as "pep,rep". One that `prune.with_rows` made
    gets each fold's rows. `folds` is as for `cross_validate`. See `CrossValidation.versus`.

    >>> import purtree as pt
    >>> list(pt.evaluation.compare_pruners(pt.examples.loan(), pt.id3, folds=3))
    ['none', 'rep', 'pep', 'mep', 'ebp', 'ccp']
    """
    dealt = deal_folds(data, folds, seed)
    usual = METHODS[:5] if data.classes else ("rep", "ccp")
    ways: dict[str, Pruner | str] = {
        "none": chain(),
        **({m: m for m in usual} if pruners is None else _checked(pruners)),
    }
    scores: dict[str, list[Score]] = {name: [] for name in ways}
    for train, test in dealt.pairs(progress):
        grow = cache(learn) if callable(learn) else learn  # Several pruners start from one tree.
        for name, way in ways.items():
            plan = _planned(grow, train, way, seed)
            scores[name].append(score(plan.pruner(plan.tree), test))
    return Scores({name: pooled(results) for name, results in scores.items()})
