"""Splits, folds, and scores pooled over folds."""

import math

import pytest
from pytest import approx
from support import table

import purtree as pt
from purtree import evaluation, examples


def test_splits_are_seeded_and_stratified():
    data = table(x=list(range(100)), y=["a"] * 80 + ["b"] * 20)
    train, test = evaluation.train_test_split(data, 0.25, seed=1)
    assert (test.column("y").count("a"), test.column("y").count("b")) == (20, 5)
    assert sorted(train.column("x") + test.column("x")) == list(range(100))
    assert (
        test
        == evaluation.train_test_split(data, seed=1)[1]
        != evaluation.train_test_split(data, seed=2)[1]
    )
    folds = evaluation.cross_validate(pt.cart, data, folds=5).folds
    assert {tuple(map(sum, fold.confusion)) for fold in folds} == {(16, 4)}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"folds": 1}, "folds"),
        ({"folds": 99}, "cannot fill"),
        ({"folds": [0, 1]}, "each of the 14 rows"),
    ],
)
def test_bad_folds(options, words):
    with pytest.raises(pt.PurtreeError, match=words):
        evaluation.cross_validate(pt.cart, examples.weather(), **options)


@pytest.mark.parametrize(("share", "held"), [(0.14, 1), (0.16, 2), (0.9, 9)])
def test_the_test_part_is_rounded_to_the_nearest_row(share, held):
    data = table(x=list(range(10)), y=list("ab") * 5)
    assert [len(part) for part in evaluation.train_test_split(data, share)] == [10 - held, held]


@pytest.mark.parametrize("share", [0.01, 0.99])
def test_neither_part_may_be_empty(share):
    with pytest.raises(pt.PurtreeError, match="empty"):
        evaluation.train_test_split(examples.loan(), share)


def test_leaving_one_out_takes_as_many_folds_as_rows():
    result = evaluation.cross_validate(pt.id3, examples.weather(), folds=14)
    assert (len(result.folds), result.errors) == (14, 3)


def test_a_regressions_folds_are_not_dealt_by_its_targets():
    data = table(x=list(range(40)), y=[n / 2 for n in range(40)], task="regression")
    first, second = (evaluation.train_test_split(data, seed=seed)[1] for seed in (0, 1))
    assert first != second


@pytest.mark.parametrize("learn", ["cart", len])
def test_a_learner_is_a_function_that_gives_a_model(learn):
    with pytest.raises(pt.PurtreeError, match="learn must be"):
        evaluation.cross_validate(learn, examples.weather(), folds=2)


TREE = pt.from_counts({"x": {"p": (3, 1), "q": (1, 3)}}, classes=["a", "b"], target="y")
DATA = table(x=list("pqppqqpq"), y=list("abababaa"))
FOLDS = [0, 0, 1, 1, 1, 1, 2, 2]


def validated(model, folds=FOLDS):
    return evaluation.cross_validate(lambda _: model, DATA, folds)


def test_counts_are_pooled_and_ranks_averaged_over_the_folds_that_have_both_classes():
    """The folds' errors are 0, 1/2 and 1/2, and their AUCs 1, 1/2 and none."""
    result = validated(TREE)
    assert (result.weight, result.n_leaves, result.confusion) == (8, 2, ((3, 2), (1, 2)))
    assert (result.standard_error, result.auc, result.ks) == approx((1 / 6, 0.75, 0.5))
    assert result.brier == approx((5 * 0.25**2 + 3 * 0.75**2) / 8)
    assert result.log_loss == approx(-math.log(0.75**5 * 0.25**3) / 8)


def test_folds_of_one_row_are_ranked_together():
    assert validated(TREE, range(8)).auc == approx((2 * 3 + (3 + 4) / 2) / 15)


def test_there_are_no_rates_unless_every_fold_has_them():
    models = iter([TREE, TREE, pt.parse_rules("OTHERWISE y = a", TREE)])
    result = evaluation.cross_validate(lambda _: next(models), DATA, FOLDS)
    with pytest.raises(pt.PurtreeError, match="with rates"):
        _ = result.brier


def test_two_results_are_compared_fold_by_fold():
    """Always saying a errs in 1/2, 1/2 and 0, so the differences are -1/2, 0 and 1/2."""
    always = {c: validated(pt.parse_rules(f"OTHERWISE y = {c}", TREE)) for c in "ab"}
    assert validated(TREE).versus(always["a"]) == approx((0, 0.5 / math.sqrt(3)))
    assert validated(TREE).versus(always["b"]) == approx((-1 / 3, 1 / 6))
    with pytest.raises(pt.PurtreeError, match="same folds"):
        validated(TREE).versus(validated(TREE, 2))


def test_a_regression_is_pooled_too():
    tree = pt.cart(table(x=[0, 1], y=[1.0, 5.0], task="regression"))
    data = table(x=[0, 0, 1, 1], y=[0, 2.0, 4, 6], task="regression")
    result = evaluation.cross_validate(lambda _: tree, data, [0, 0, 1, 1])
    assert (result.rmse, result.mae, result.r2) == approx((1, 1, 1 - 1 / 5))
