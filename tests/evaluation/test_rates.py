"""Rates of an event: shrinking, segments and scores, against SciPy and scikit-learn."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn import metrics as peer
from support import quiet, reference, run, shared, table
from support.databases import Database, python_module
from support.strategies import fitted, rows_for

import purtree as pt
from purtree import edit, evaluation, export, prune

SHAPE = {"x": {"a": (70, 10), "b": {"z": {"c": (12, 4), "d": (0, 4)}}}}


def test_shrinking_by_hand():
    tree = prune.shrink(20)(pt.from_counts(SHAPE, classes=["good", "bad"]))
    under_b = 0.18 + (0.4 - 0.18) * 100 / 120
    rows = [{"x": "a", "z": "c"}, {"x": "b", "z": "d"}]
    expected = [0.18 + (0.125 - 0.18) * 100 / 120, under_b + (1 - 0.4) * 20 / 40]
    assert pt.predict_proba(tree, rows)[:, 1] == approx(expected)
    assert pt.predict_proba(prune.max_depth(1)(tree), rows)[1, 1] == approx(under_b)
    assert tree.root == prune.shrink(0)(tree).root
    assert prune.shrink(20)(tree) is tree
    means = prune.shrink(2)(pt.cart(table(x=[0, 1], y=[0, 8], task="regression")))
    assert pt.predict(means, {"x": [0, 1]}).tolist() == [2, 6]


@given(fitted(), st.data())
def test_a_shrunk_rate_is_the_same_everywhere(tmp_path_factory, grown, draw):
    tree, path = prune.shrink(7)(grown[0]), tmp_path_factory.mktemp("shrunk") / "m.json"
    rows, database = draw.draw(rows_for(tree)), Database("sqlite")
    pt.save(tree, path)
    assert pt.load(path) == tree
    assert database(tree, rows) == pt.predict(pt.load(path), rows).tolist()
    if tree.classes:
        shares, module = pt.predict_proba(tree, rows), python_module(tree)
        assert (
            database.answers(tree, output="probability", label=tree.classes[0])
            == shares[:, 0].tolist()
        )
        assert [list(module["predict_proba"](row).values()) for row in rows] == shares.tolist()
        assert (shares[:, np.array(tree.root.stats) > 0] > 0).all()
        assert shares.sum(axis=1) == approx(1)


def loans(n=600, classes=("bad", "good"), **options):
    rng = np.random.default_rng(n)
    x, z = rng.random((2, n))
    y = np.where(rng.random(n) < 0.02 + 0.35 * (x > 0.7), classes[0], rng.choice(classes[1:], n))
    return quiet({"x": x, "z": z, "y": y, "w": rng.integers(1, 4, n)}, event="bad", **options)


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


def test_segments_by_hand():
    tree = pt.from_counts(SHAPE, classes=["good", "bad"])
    found = evaluation.segments(tree, event="bad", confidence=0.9)
    assert [(s.rule.number, s.rows, s.events) for s in found] == [
        (3, 4, 4),
        (2, 16, 4),
        (1, 80, 10),
    ]
    assert [s.captured for s in found] == approx([4 / 18, 8 / 18, 1])
    assert (found[1].share, found[1].lift) == approx((0.16, 0.25 / 0.18))
    for s in found:
        test = stats.binomtest(int(s.events), int(s.rows))
        assert (s.low, s.high) == approx(tuple(test.proportion_ci(0.9, "wilson")))
    later = [{"x": "a", "z": "c", "class": "bad"}, {"x": "b", "z": "c", "class": "good"}]
    for model in (tree, pt.to_rules(tree)):
        again = evaluation.segments(model, later, event="bad")
        assert [(s.rule.number, s.rows, s.events) for s in again] == [
            (3, 0, 0),
            (2, 1, 0),
            (1, 1, 1),
        ]
    assert "3     0   0.0%       0       -" in export.to_text(again)
    assert export.to_csv(found).splitlines()[2].split(",")[3:7] == ["16", "0.16", "4", "0.25"]
    assert json.loads(export.to_json(again))["segments"][0]["rate"] is None
    assert "100 個樣本中有 18 個" in export.to_markdown(found, lang="zh-TW")
    with pytest.raises(pt.PurtreeError, match="--event"):
        evaluation.segments(tree)


def test_counts_are_facts():
    data = loans()
    tree = pt.cart(data, class_weight="balanced", max_depth=2)
    true = edit.unweight(tree)
    assert pt.predict(true, data).tolist() == pt.predict(tree, data).tolist()
    assert pt.predict_proba(true, data)[:, 0].mean() == approx(np.mean(data.y == 0))
    facts = {(s.rule.number, s.rows, s.events) for s in evaluation.segments(tree, data)}
    for model in (tree, true, prune.shrink(50)(tree), edit.relabel(tree, [0, 0], "bad")):
        assert {(s.rule.number, s.rows, s.events) for s in evaluation.segments(model)} == facts


@pytest.mark.parametrize("classes", [("bad", "good"), ("bad", "early", "a")])
def test_auto_finds_a_rate_where_labels_do_not_differ(classes):
    tree = pt.auto(loans(classes=classes), max_leaves=4)
    assert (tree.event, tree.root.feature, tree.n_leaves <= 4) == ("bad", "x", True)
    assert tree.root.test.cuts[0] == approx(0.7, abs=0.05)
    assert edit.refresh(tree, loans(classes=classes)) is tree
    assert evaluation.score(tree, loans(2000, classes)).auc > 0.75


def test_a_rare_class_on_the_command_line(tmp_path):
    path = shared("reference", "lending-club.csv")
    assert "--event bad" in run("fit", path, "--target", "Class").stderr
    done = run(
        "fit",
        path,
        *["-t", "Class", "--event", "bad", "--max-leaves", "8", "-o"],
        tmp_path / "m.json",
    )
    assert done.stdout.startswith("Class = bad in 517 of 9,857 rows (5.2%).")
    assert "AUC" in run("evaluate", tmp_path / "m.json", path).stdout
    assert "Did you mean 'bad'" in run("fit", path, *["-t", "Class", "--event", "badd"]).stderr
