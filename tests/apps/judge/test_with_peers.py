"""Scores against SciPy and scikit-learn, and the slower checks on whole tables."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics as peer
from support import reference, run, shared
from support.samples import loans, noisy

import purtree as pt
from purtree import edit, evaluation, prune


def test_scores_agree_with_scikit_learn():
    train, test = evaluation.train_test_split(noisy())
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


@pytest.mark.parametrize("classes", [("bad", "good"), ("bad", "early", "a")])
def test_scores_with_weights_and_ties(classes):
    tree = prune.shrink(5)(pt.cart(loans(classes=classes, weights="w"), max_depth=3))
    test = loans(500, classes, weights="w")
    code = tree.classes.index("bad")
    y, p, w = test.y == code, pt.predict_proba(tree, test)[:, code], test.weights
    copies = [np.repeat(p[side], w[side].astype(int)) for side in (y, ~y)]
    for model in (tree, pt.to_rules(tree)):
        score = evaluation.score(model, test)
        assert score.auc == approx(peer.roc_auc_score(y, p, sample_weight=w))
        assert score.ks == approx(stats.ks_2samp(*copies).statistic)
        assert score.brier == approx(peer.brier_score_loss(y, p, sample_weight=w))
        assert score.log_loss == approx(peer.log_loss(y, p, sample_weight=w))


def test_scores_of_a_regression_and_of_folds():
    data = reference("cpu")[0]
    tree, folds = pt.cart(data.take(range(150)), max_depth=3), np.arange(len(data)) % 3
    score, answers = evaluation.score(tree, data), pt.predict(tree, data)
    assert score.r2 == approx(peer.r2_score(data.y, answers))
    assert score.mae == approx(peer.mean_absolute_error(data.y, answers))
    assert evaluation.cross_validate(lambda _: tree, data, folds).r2 == approx(score.r2)
    data, folds = loans(), np.arange(600) % 3
    tree = pt.cart(data, max_depth=2)
    p = pt.predict_proba(tree, data)[:, 0]
    each = [peer.roc_auc_score(data.y[folds == k] == 0, p[folds == k]) for k in range(3)]
    assert evaluation.cross_validate(lambda _: tree, data, folds).auc == approx(np.mean(each))


def test_intervals_agree_with_scipy():
    tree = pt.from_counts({"x": {"a": (7, 1), "b": (3, 1), "c": (0, 1)}})
    labels = [0] * 70 + [1] * 10 + [0] * 12 + [1] * 8
    rows = {"x": ["a"] * 80 + ["b"] * 16 + ["c"] * 4, "class": labels}
    for s in evaluation.segments(tree, rows, event=1, confidence=0.9):
        test = stats.binomtest(int(s.events), int(s.rows))
        assert (s.low, s.high) == approx(tuple(test.proportion_ci(0.9, "wilson")))


@pytest.mark.parametrize("classes", [("bad", "good"), ("bad", "early", "a")])
def test_auto_finds_a_rate_where_labels_do_not_differ(classes):
    tree = pt.auto(loans(classes=classes), max_leaves=4)
    assert (tree.event, tree.root.feature, tree.n_leaves <= 4) == ("bad", "x", True)
    assert tree.root.test.cuts[0] == approx(0.7, abs=0.05)
    assert edit.refresh(tree, loans(classes=classes)) is tree
    assert evaluation.score(tree, loans(2000, classes)).auc > 0.75


def test_a_rare_class_on_the_command_line(tmp_path):
    path = shared("reference", "lending-club.csv")
    assert "the rates of 'bad' (--event)" in run("fit", path, "--target", "Class").stderr
    done = run(
        "fit",
        path,
        *["-t", "Class", "--event", "bad", "--max-leaves", "8", "-o"],
        tmp_path / "m.json",
    )
    assert done.stdout.startswith("Class = bad in 517 of 9,857 rows (5.2%).")
    assert "AUC" in run("evaluate", tmp_path / "m.json", path).stdout
    assert "Did you mean 'bad'" in run("fit", path, *["-t", "Class", "--event", "badd"]).stderr
