import numpy as np
import pytest
from pytest import approx
from sklearn import metrics as peer
from sklearn.datasets import make_classification
from support import table

import purtree as pt
from purtree import evaluation, examples, prune


@pytest.fixture(scope="module")
def noisy():
    x, y = make_classification(500, 5, n_informative=3, n_classes=3, flip_y=0.2, random_state=0)
    return table(**{f"x{i}": column for i, column in enumerate(x.T)}, y=y)


def test_scores_agree_with_scikit_learn(noisy):
    train, test = evaluation.train_test_split(noisy)
    tree = pt.cart(train, max_depth=3)
    truth, answers = test.column("y"), pt.predict(tree, test)
    for model in (tree, pt.to_rules(tree)):
        score = evaluation.score(model, test)
        assert np.array_equal(score.confusion, peer.confusion_matrix(truth, answers))
        assert (score.accuracy, score.error) == approx(
            (peer.accuracy_score(truth, answers), peer.zero_one_loss(truth, answers))
        )
        assert list(score.precision.values()) == approx(
            list(peer.precision_score(truth, answers, average=None))
        )
        assert list(score.recall.values()) == approx(
            list(peer.recall_score(truth, answers, average=None))
        )
    assert evaluation.score(tree) == evaluation.score(tree, train)


def test_weighted_regression_error():
    tree = pt.cart(table(x=[0, 1], y=[1.0, 5.0], task="regression"))
    test = table(x=[0, 0, 1], y=[2.0, 4.0, 5.0], w=[2, 1, 1], weights="w", task="regression")
    assert evaluation.score(tree, test).rmse == approx((11 / 4) ** 0.5)


def test_a_class_that_the_model_lacks_is_an_error():
    with pytest.warns(pt.PurtreeWarning, match="'c'"):
        score = evaluation.score(
            pt.cart(table(x=[0, 1], y=["a", "b"])), {"x": [0, 1], "y": ["c", "b"]}
        )
    assert (score.classes, score.accuracy, score.cost) == (("a", "b", "c"), 0.5, 1)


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


def test_the_curve_scores_each_tree_of_the_path(noisy):
    train, test = evaluation.train_test_split(noisy)
    tree = pt.cart(train)
    for point, stage in zip(
        evaluation.error_curve(tree, test), prune.cost_complexity_path(tree), strict=True
    ):
        errors = [
            np.mean(pt.predict(stage.tree, rows) != rows.column("y")) for rows in (train, test)
        ]
        assert (point.n_leaves, point.training, point.held_out) == approx((stage.n_leaves, *errors))


def test_choosing_alpha_is_cross_validating_each_candidate(noisy):
    choice = evaluation.choose_alpha(pt.cart, noisy, folds=4)
    for point, following in list(zip(choice.curve, choice.curve[1:], strict=False))[::6]:
        pruner = prune.cost_complexity((point.alpha * following.alpha) ** 0.5)
        direct = evaluation.cross_validate(lambda rows, p=pruner: p(pt.cart(rows)), noisy, folds=4)
        assert (point.held_out, point.standard_error) == approx(
            (direct.error, direct.standard_error)
        )
    [best] = [point for point in choice.curve if point.alpha == choice.alpha]
    assert best.held_out == approx(min(point.held_out for point in choice.curve))
    within = [p.n_leaves for p in choice.curve if p.held_out <= best.held_out + best.standard_error]
    assert evaluation.choose_alpha(pt.cart, noisy, folds=4, one_se=True).tree.n_leaves == min(
        within
    )


def test_comparing_pruners(noisy):
    steps = []
    results = evaluation.compare_pruners(noisy, folds=3, progress=lambda *step: steps.append(step))
    assert results["pep"] == evaluation.cross_validate(
        lambda rows: prune.pessimistic()(pt.cart(rows)), noisy, folds=3
    )
    assert all(
        result.n_leaves < results["none"].n_leaves
        for name, result in results.items()
        if name != "none"
    )
    assert steps == [(1, 3), (2, 3), (3, 3)]


def test_rules_are_scored_on_the_rows_that_they_get():
    data = examples.loan()
    rules = pt.to_rules(pt.id3(data, max_depth=1))
    scores = evaluation.score_rules(rules, data)
    assert [(s.support, s.confidence) for s in scores] == [(9, 6 / 9), (6, 1)]
    assert scores[1].rows == (3, 7, 8, 9, 10, 11)
    assert evaluation.score_rules(rules.for_class("是"), data) == scores[1:]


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
