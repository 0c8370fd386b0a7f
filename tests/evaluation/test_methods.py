"""The pruners by their short names, and their comparison."""

from functools import partial

import pytest
import toolz
from attrs import evolve
from support import table
from support.samples import loans, noisy

import purtree as pt
from purtree import evaluation, examples, prune
from purtree.evaluation._methods import plan_pruning, usual_cost


def test_comparing_pruners():
    steps = []
    results = evaluation.compare_pruners(
        noisy(), folds=3, progress=lambda *step: steps.append(step)
    )
    assert results["pep"] == evaluation.cross_validate(
        lambda rows: prune.pessimistic()(pt.cart(rows)), noisy(), folds=3
    )
    assert all(
        result.n_leaves < results["none"].n_leaves
        for name, result in results.items()
        if name != "none"
    )
    assert steps == [(1, 3), (2, 3), (3, 3)]


def test_a_regression_compares_only_the_pruners_that_serve_it():
    data = table(x=list(range(20)), y=[n % 7 / 2 for n in range(20)], task="regression")
    assert list(evaluation.compare_pruners(data, folds=2)) == ["none", "rep", "ccp"]


def test_a_users_pruners_take_the_place_of_the_usual_ones():
    pruners = {"stump": prune.max_depth(1), "both": "pep, mep"}
    results = evaluation.compare_pruners(noisy(), folds=2, pruners=pruners)
    assert (list(results), results["stump"].n_leaves) == (["none", "stump", "both"], 2)
    both = toolz.compose(prune.minimum_error(), prune.pessimistic(), pt.cart)
    assert results["both"] == evaluation.cross_validate(both, noisy(), folds=2)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"pruners": ["pep"]}, "pruners must be"),
        ({"pruners": {"none": "pep"}}, "pruners must be"),
        ({"pruners": {"mine": 3}}, "is no pruner"),
        ({"pruners": {"mine": "pop"}}, "A pruner"),
        ({"learn": "cart"}, "learn must be a function"),
    ],
)
def test_a_bad_comparison_is_named(options, words):
    with pytest.raises(pt.PurtreeError, match=words):
        evaluation.compare_pruners(examples.loan(), folds=2, **options)


def test_reduced_error_holds_out_a_third_unless_it_is_given_rows():
    plan = partial(plan_pruning, pt.cart, noisy())
    plans = plan(["rep"]), plan(["rep"], valid=noisy()), plan(["pep"])
    assert [each.tree.root.weight for each in plans] == [100, 150, 150]


def pruned(data, methods, learn=pt.cart, **options):
    plan = plan_pruning(learn, data, methods, **options)
    return plan.pruner(plan.tree)


def test_alpha_is_cross_validated_unless_it_is_given():
    data = noisy()
    assert pruned(data, ["ccp"], folds=3) == evaluation.choose_alpha(pt.cart, data, 3).tree
    assert pruned(data, ["ccp"], alpha=0.01) == prune.cost_complexity(0.01)(pt.cart(data))
    sizes = [pruned(table(x=[0, 1][:n], y=["a", "b"][:n]), ["ccp"]).n_leaves for n in (1, 2)]
    assert sizes == [1, 1]


def test_ebp_raises_subtrees_with_the_training_rows():
    steps = pruned(noisy(), ["ebp"]).history
    assert dict(steps[-1].settings) == {"confidence": 0.25, "raise_with": True}


def test_a_budget_of_leaves_is_spent_on_errors_or_for_an_event_on_entropy():
    for data, cost in [(noisy(), "error"), (loans(100), "entropy")]:
        assert dict(pruned(data, [], max_leaves=3).history[-1].settings) == {"n": 3, "cost": cost}


def test_the_usual_cost_is_the_trees_own_where_it_has_one():
    tree = pt.from_counts([(3, 1), (0, 2)])
    priced = pt.from_counts([(3, 1), (0, 2)], costs={(0, 1): 2, (1, 0): 1})
    trees = (
        tree,
        evolve(tree, criterion="custom"),
        evolve(priced, schema=evolve(tree.schema, event=1)),
    )
    assert list(map(usual_cost, trees)) == [None, "error", None]
