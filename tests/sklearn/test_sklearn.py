"""The estimators in scikit-learn's tools, and scikit-learn's trees in ours."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.datasets import load_diabetes, load_iris, make_classification
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

import purtree as pt
from purtree.sklearn import TreeClassifier, TreeRegressor, from_sklearn


@pytest.fixture(scope="module")
def frame():
    """The class is yes for red, or for a size above 5; a tenth of the labels are wrong."""
    rng = np.random.default_rng(0)
    colour, size = rng.choice(["red", "green", "blue"], 400), rng.integers(0, 11, 400) * 1.0
    truth = ((colour == "red") | (size > 5)) ^ (rng.random(400) < 0.1)
    rows = pd.DataFrame({"colour": colour, "size": size, "noise": rng.random(400)})
    return rows.mask(rng.random(rows.shape) < 0.03), pd.Series(np.where(truth, "yes", "no"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [TreeClassifier(), TreeClassifier("c45", pt.prune.error_based()), TreeRegressor()],
    ids=repr,
)
def test_check_estimator(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_a_grid_search_over_pruners_prefers_pruning(frame):
    pipeline = Pipeline([("same", FunctionTransformer()), ("tree", TreeClassifier())])
    grid = {"tree__pruner": [None, pt.prune.pessimistic(), "ccp", "pep,rep"]}
    search = GridSearchCV(pipeline, grid, cv=4, error_score="raise").fit(*frame)
    assert search.best_params_["tree__pruner"] is not None
    assert search.best_score_ > 0.84
    assert isinstance(search.best_estimator_["tree"].tree_, pt.Tree)


def test_several_processes_score_as_one_does(frame):
    estimator = TreeClassifier("c45", pt.prune.chain(pt.prune.collapse(), pt.prune.error_based()))
    alone, together = (cross_val_score(estimator, *frame, n_jobs=n) for n in (1, 2))
    assert list(alone) == list(together)


def test_auto_is_a_recipe(frame):
    fitted = TreeClassifier("auto", options={"max_leaves": 3}).fit(*frame)
    rows = pd.DataFrame({"colour": ["red", "blue", "blue"], "size": [0, 0, 9], "noise": 0.5})
    assert list(fitted.predict(rows)) == ["yes", "no", "yes"]


def test_probabilities_follow_the_classes():
    fitted = TreeClassifier().fit([[0], [0], [0], [1]], [7, 7, 3, 3])
    assert list(fitted.classes_) == [3, 7]
    assert fitted.predict_proba([[0]])[0] == pytest.approx([1 / 3, 2 / 3])


def near_thresholds(theirs, rows):
    """Copies of rows with each tested value on and around where float32 rounding tips."""
    tree, made = theirs.tree_, []
    paths = theirs.decision_path(rows).toarray()
    for node in np.flatnonzero((tree.feature >= 0) & np.isfinite(tree.threshold)):
        single = np.float32(tree.threshold[node])
        below, above = (float(np.nextafter(single, np.float32(end))) for end in ("-inf", "inf"))
        centres = [tree.threshold[node], (below + float(single)) / 2, (above + float(single)) / 2]
        for value in [*centres, *np.nextafter(centres, 9e9), *np.nextafter(centres, -9e9), np.nan]:
            made.append(rows[paths[:, node].argmax()].copy())
            made[-1][tree.feature[node]] = value
    return np.array(made)


def named(rows):
    return {f"x{i}": column for i, column in enumerate(rows.T)}


@pytest.mark.parametrize("share_missing", [0, 0.2])
def test_a_converted_tree_predicts_as_its_source(share_missing):
    rows, y = make_classification(600, 6, n_informative=4, n_classes=3, random_state=0)
    rows[np.random.default_rng(0).random(rows.shape) < share_missing] = np.nan
    theirs = DecisionTreeClassifier(random_state=0, class_weight="balanced").fit(rows, y)
    probes, ours = near_thresholds(theirs, rows), from_sklearn(theirs)
    assert list(pt.predict(ours, named(probes))) == list(theirs.predict(probes))
    assert pt.predict_proba(ours, named(probes)) == pytest.approx(theirs.predict_proba(probes))
    with sqlite3.connect(":memory:") as database:
        pd.DataFrame(named(probes)).to_sql("t", database)
        found = database.execute(f"SELECT {pt.export.to_sql(ours, dialect='sqlite')} FROM t")
        assert [label for (label,) in found] == list(theirs.predict(probes))


def test_a_converted_regression_tree():
    rows, y = load_diabetes(return_X_y=True)
    theirs = DecisionTreeRegressor(max_depth=6, random_state=0).fit(rows, y)
    probes = near_thresholds(theirs, rows)
    assert list(pt.predict(from_sklearn(theirs), named(probes))) == list(theirs.predict(probes))


def test_a_converted_tree_prunes_as_its_source():
    rows, y = load_iris(return_X_y=True, as_frame=True)
    full, pruned = (
        DecisionTreeClassifier(random_state=0, ccp_alpha=alpha).fit(rows, y) for alpha in (0, 0.02)
    )
    assert pt.prune.cost_complexity(0.02)(from_sklearn(full)) == from_sklearn(pruned)


def test_an_unfitted_tree_is_refused():
    with pytest.raises(pt.PurtreeError, match="fitted"):
        from_sklearn(DecisionTreeClassifier())


@pytest.mark.parametrize(
    "options",
    [
        {"class_weight": {0: 5, 1: 1}, "max_depth": 2},
        {"class_weight": "balanced", "max_depth": 2},
        {"min_samples_leaf": 0.1},
    ],
    ids=repr,
)
def test_parameters_mean_what_they_do_in_scikit_learn(options):
    rows, y = make_classification(300, 5, weights=[0.3], flip_y=0.2, random_state=1)
    ours, theirs = (k(**options).fit(rows, y) for k in (TreeClassifier, DecisionTreeClassifier))
    assert ours.predict_proba(rows) == pytest.approx(theirs.predict_proba(rows))


def test_boosting_weights_that_sum_to_one():
    rows, y = make_classification(300, 5, flip_y=0.2, random_state=1)
    ours, theirs = (
        AdaBoostClassifier(kind(max_depth=1), n_estimators=5).fit(rows, y)
        for kind in (TreeClassifier, DecisionTreeClassifier)
    )
    assert ours.estimator_errors_ == pytest.approx(theirs.estimator_errors_)


def test_a_tie_that_scikit_learn_breaks_by_rounding():
    theirs = DecisionTreeClassifier().fit([[0]] * 3, list("abb"), [0.3, 0.1, 0.2])
    assert pt.predict(from_sklearn(theirs), {"x0": 0}).tolist() == theirs.predict([[0]]).tolist()


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_a_monotonic_tree_gets_its_true_counts(criterion):
    rng = np.random.default_rng(0)
    X = rng.random((400, 2))
    y = X[:, 0] + rng.normal(0, 0.4, 400) > 0.5
    settings = {"criterion": criterion, "monotonic_cst": [1, 0], "random_state": 0}
    theirs = DecisionTreeClassifier(**settings, max_depth=5).fit(X, y)
    rows = {"x0": X[:, 0], "x1": X[:, 1], "y": y}
    tree = from_sklearn(theirs, data=pt.dataset(rows, "y"))
    assert pt.predict(tree, rows).tolist() == theirs.predict(X).tolist()
    assert pt.evaluation.score(tree).accuracy == approx(theirs.score(X, y))
    if criterion == "gini":
        assert from_sklearn(theirs) == tree
    else:  # Two sets of counts fit its impurities.
        with pytest.raises(pt.PurtreeError, match="does not show its counts"):
            from_sklearn(theirs)


def test_a_regressor_of_medians_needs_its_rows():
    X, y = [[0], [0], [0], [1], [1], [1]], [1, 2, 6, 10, 10, 13]
    theirs = DecisionTreeRegressor(criterion="absolute_error").fit(X, y)
    with pytest.warns(pt.PurtreeWarning, match="means and variances"):
        from_sklearn(theirs)
    rows = {"x0": [0, 0, 0, 1, 1, 1], "y": y}
    tree = from_sklearn(theirs, data=pt.dataset(rows, "y", task="regression"))
    assert pt.predict(tree, rows).tolist() == [2, 2, 2, 10, 10, 10]
    assert pt.evaluation.score(tree).cost == approx(1 + 16 + 9)


@pytest.mark.parametrize(
    "options",
    [{"min_samples_split": 1.0}, {"criterion": "log_loss"}, {"class_weight": {0: 1, 1: 3, 7: 2}}],
)
def test_options_that_mean_what_they_do_in_scikit_learn(options):
    from scipy.sparse import csr_matrix

    X, y = csr_matrix(np.arange(1.0, 9)[:, None]), [0, 0, 0, 1, 0, 0, 1, 1]
    mine, theirs = (
        kind(max_depth=2, **options).fit(X, y) for kind in (TreeClassifier, DecisionTreeClassifier)
    )
    assert mine.predict_proba(X) == approx(theirs.predict_proba(X))


@pytest.mark.parametrize("class_weight", ["balanced", {0: 1, 2: 7.5}])
def test_a_converted_tree_has_the_counts_of_its_rows(class_weight):
    rows, y = make_classification(
        600, 6, n_informative=4, n_classes=3, weights=[0.8, 0.1], random_state=0
    )
    theirs = DecisionTreeClassifier(class_weight=class_weight, max_depth=3).fit(rows, y)
    ours = from_sklearn(theirs)
    assert ours.root.counts == tuple(np.bincount(y))
    assert pt.predict_proba(ours, named(rows)).mean(axis=0) == pytest.approx(np.bincount(y) / 600)
    assert list(pt.predict(ours, named(rows))) == list(theirs.predict(rows))


@pytest.mark.parametrize("class_weight", ["balanced", {0: 0, 1: 1}])
def test_counts_that_class_weights_hide_need_the_rows(class_weight):
    rows, y = make_classification(200, 4, random_state=0)
    weights = np.random.default_rng(0).random(200)
    theirs = DecisionTreeClassifier(class_weight=class_weight, max_depth=3).fit(rows, y, weights)
    with pytest.raises(pt.PurtreeError, match="data="):
        from_sklearn(theirs)
    data = pt.dataset({**named(rows), "y": y}, "y")
    assert from_sklearn(theirs, data=data).root.counts == tuple(np.bincount(y))
