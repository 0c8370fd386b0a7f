"""The pruners by their short names, and their comparison."""

import csv
from functools import partial
from statistics import mean, stdev

import pytest
import toolz
from attrs import evolve
from sklearn.model_selection import KFold
from support import table
from support.samples import loans, noisy

import purtree as pt
from purtree import evaluation, examples, prune
from purtree.apps.judge.methods import plan_pruning, usual_cost
from purtree.apps.judge.provenance import provenance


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


def test_pruners_with_rows_stand_beside_ours():
    rep = prune.with_rows(lambda train, valid: prune.reduced_error(valid))
    raising = prune.with_rows(lambda train, _: prune.error_based(raise_with=train), hold_out=0)
    mine = {"rep": rep, "ebp": prune.chain(prune.collapse(), raising)}
    mine["ebp,rep"] = prune.chain(mine["ebp"], rep)
    ours = {name: name for name in mine}
    found = [evaluation.compare_pruners(noisy(), folds=3, pruners=own) for own in (mine, ours)]
    assert found[0] == found[1]


def test_the_rows_of_a_pruner_are_never_those_that_score_it():
    data, seen = table(x=list(range(40)), y=list("aabb") * 10), []

    def make(train, valid):
        seen.append((set(train.column("x")), set(valid.column("x"))))
        return lambda tree: seen.append(tree.root.weight) or tree

    mine = {"mine": prune.with_rows(make, hold_out=0.25)}
    evaluation.compare_pruners(data, folds=[0] * 20 + [1] * 20, pruners=mine)
    (train, valid), weight = seen[:2]
    assert (len(train), len(valid), weight, train | valid) == (15, 5, 15, set(range(20, 40)))


def test_folds_may_be_numbers_names_or_scikit_learns_pairs():
    data = noisy(30)
    pairs = list(KFold(3, shuffle=True, random_state=0).split(range(30)))
    numbers = [next(k for k, (_, test) in enumerate(pairs) if row in test) for row in range(30)]
    by_hand = [evaluation.score(pt.cart(data.take(a)), data.take(b)).errors for a, b in pairs]
    for folds in (pairs, iter(pairs), numbers, ["abc"[k] for k in numbers]):
        found = evaluation.compare_pruners(data, folds=folds)
        assert [fold.errors for fold in found["none"].folds] == by_hand


@pytest.mark.parametrize(
    ("folds", "words"),
    [
        ([0, 1, None, 1], "give each of the 4 rows"),
        ([0, 1, [0], 1], "give each of the 4 rows"),
        ([0, 0, 0, 0], "give each of the 4 rows"),
        ([], "give each of the 4 rows"),
        ([([0, 1], [2, 3])], "exactly once"),
        ([([0], [2, 3]), ([2, 3], [0, 1])], "divide all the 4 rows"),
        ([[0, 1], [2, 3]], "divide all the 4 rows"),
        ([([0, 1], [[2, 3]]), ([2, 3], [0, 1])], "divide all the 4 rows"),
        ([([0], [1], [2, 3])], "divide all the 4 rows"),
    ],
)
def test_folds_that_do_not_divide_the_rows_are_refused(folds, words):
    with pytest.raises(pt.PurtreeError, match=words):
        evaluation.compare_pruners(table(x=[1, 2, 3, 4], y=list("abab")), folds=folds)


def test_the_comparison_as_csv_and_latex():
    found = evaluation.compare_pruners(noisy(), folds=3, pruners={"a_b & c": prune.max_depth(0)})
    gaps = [
        a.error - b.error for a, b in zip(*(f.folds for f in [*found.values()][::-1]), strict=True)
    ]
    last = list(csv.reader(pt.export.to_csv(found).splitlines()))[2]
    assert list(map(float, last[-2:])) == pytest.approx([mean(gaps), stdev(gaps) / 3**0.5])
    lines = pt.export.to_latex(found, document=False).splitlines()
    assert (lines[0], lines[-1]) == (r"\begin{tabular}{lrrrrrrr}", r"\end{tabular}")
    assert lines[5].startswith(r"a\_b \& c & 150 & ")
    assert r"a\_b \& c & 150 & " in pt.export.to_latex(found).split(r"\begin{document}")[1]


def test_a_gain_has_a_minus_sign_in_latex():
    found = evaluation.compare_pruners(noisy(), folds=3, pruners={"mine": "pep"})
    assert "& $-$0." in pt.export.to_latex(found, document=False)


def test_results_on_other_folds_are_not_paired():
    found = {
        name: evaluation.cross_validate(pt.cart, noisy(), k) for name, k in [("none", 2), ("b", 3)]
    }
    assert pt.export.to_csv(found).splitlines()[0].endswith("Leaves")


def test_a_report_names_a_users_pruner_and_cannot_vouch_for_the_rows_that_it_saw():
    def stump(tree):
        return prune.max_depth(1)(tree)

    train, test = evaluation.train_test_split(table(x=list(range(40)), y=list("aabbb") * 8))
    trees = [prune.chain(last)(pt.cart(train)) for last in (prune.max_depth(1), stump)]
    assert [provenance(tree, test, train).verdict for tree in trees] == ["held out", "apart"]
    assert "own function stump." in pt.export.to_html(trees[1])
