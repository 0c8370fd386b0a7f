"""Agreement with scikit-learn, and with the stored results of J48 and rpart."""

import numpy as np
import pytest
from pytest import approx
from sklearn.datasets import make_classification, make_regression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import CLASSIFICATION, reference, table

import purtree as pt
from purtree import evaluation, metrics, prune

RPART = {"min_samples_split": 20, "min_samples_leaf": 7}


def printed_nonempty(tree):
    """The stored counts leave out each leaf that J48 prints as "(0.0)": pure and under 0.005."""
    ends = [node for node in pt.walk(tree.root) if not node.children]
    return sum(end.weight >= 0.005 or end.weight - max(end.stats) > 1e-6 for end in ends)


@pytest.mark.parametrize("name", CLASSIFICATION)
def test_c45_is_j48(name):
    data, stored = reference(name)
    unpruned = prune.collapse()(pt.c45(data))
    for tree, j48 in [
        (unpruned, stored["j48_unpruned"]),
        (prune.error_based(raise_with=data)(unpruned), stored["j48"]),
    ]:
        assert (tree.root.feature, printed_nonempty(tree)) == (j48["root"], j48["nonempty_leaves"])
        assert (len(pt.to_rules(tree)), len(list(tree.paths()))) == (j48["leaves"], j48["size"])
        assert list(pt.predict(tree, data, missing="blend")) == j48["predicted"]


@pytest.mark.parametrize("name", ["labor", "vote", "soybean", "heart-c", "glass"])
def test_c45_cross_validates_as_j48(name):
    data, stored = reference(name)

    def j48(rows):
        return prune.chain(prune.collapse(), prune.error_based(raise_with=rows))(pt.c45(rows))

    result = evaluation.cross_validate(j48, data, stored["folds"], missing="blend")
    assert result.accuracy == approx(stored["cv_accuracy"]["j48"])
    assert result.n_leaves == approx(stored["cv_nonempty_leaves"]["j48"])


@pytest.mark.parametrize("name", ["diabetes", "iris", "cpu"])
def test_cart_predicts_as_rpart(name):
    data, stored = reference(name)
    tree = prune.collapse()(pt.cart(data, **RPART))
    expected = stored["rpart"]["predicted"]
    assert (tree.root.feature, tree.n_leaves) == (
        stored["rpart"]["root"],
        stored["rpart"]["leaves"],
    )
    assert list(pt.predict(tree, data)) == (expected if data.classes else approx(expected))


def cptable(name):
    """Our path and rpart's, each as {splits: (cp, relative error)}."""
    data, stored = reference(name)
    path = prune.cost_complexity_path(pt.cart(data, **RPART), cost="error")
    ours = {s.n_leaves - 1: (s.alpha / path[-1].cost, s.cost / path[-1].cost) for s in path}
    return ours, {
        row["nsplit"]: (row["cp"], row["rel_error"]) for row in stored["rpart"]["cptable"]
    }


@pytest.mark.parametrize("name", ["cpu", "iris"])
def test_the_path_is_rparts_cptable(name):
    ours, theirs = cptable(name)
    assert ours == {splits: approx(row) for splits, row in theirs.items()}


def test_where_rparts_table_differs_ours_is_cheaper():
    ours, theirs = cptable("diabetes")
    gaps = [
        min(error + cp * n for n, (_, error) in theirs.items())
        - min(error + cp * n for n, (_, error) in ours.items())
        for cp in np.linspace(0, 0.25, 2001)
    ]
    assert min(gaps) > -1e-12 and max(gaps) > 1e-4


def numeric_problem(criterion, seed):
    if criterion == "squared_error":
        x, y = make_regression(400, 5, noise=20, random_state=seed)
    else:
        x, y = make_classification(
            600, 6, n_informative=4, n_classes=2 + seed % 2, flip_y=0.1, random_state=seed
        )
    x = x.astype(np.float32).astype(np.float64)
    task = "regression" if criterion == "squared_error" else "classification"
    peer = (DecisionTreeRegressor if task == "regression" else DecisionTreeClassifier)(
        criterion=criterion, random_state=0
    )
    return x, y, table(**{f"x{i}": column for i, column in enumerate(x.T)}, y=y, task=task), peer


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@pytest.mark.parametrize("seed", [0, 1])
def test_cart_differs_from_scikit_learn_only_in_ties(criterion, seed):
    x, y, data, peer = numeric_problem(criterion, seed)
    theirs = peer.fit(x, y).tree_
    impurity = {"gini": metrics.gini, "entropy": metrics.entropy}.get(criterion)

    def cost(rows, left):
        parts = y[rows[left]], y[rows[~left]]
        return sum(len(p) * (impurity(np.bincount(p)) if impurity else p.var()) for p in parts)

    pending, compared = [(pt.cart(data, criterion=criterion).root, 0, np.arange(len(y)))], 0
    while pending:
        node, index, rows = pending.pop()
        assert bool(node.children) == (theirs.children_left[index] >= 0)
        if node.children:
            compared += 1
            left = x[rows, theirs.feature[index]] <= theirs.threshold[index]
            mine = x[rows, int(node.feature[1:])] <= node.test.cuts[0]
            assert cost(rows, mine) == approx(cost(rows, left))
            if (mine == left).all():
                pending.append((node.children[0], theirs.children_left[index], rows[left]))
                pending.append((node.children[1], theirs.children_right[index], rows[~left]))
    assert compared > 40


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_the_path_and_importances_are_scikit_learns(criterion):
    from purtree.sklearn import from_sklearn

    x, y, _, peer = numeric_problem(criterion, 1)
    tree = from_sklearn(peer.fit(x, y))
    theirs = peer.cost_complexity_pruning_path(x, y)
    last = np.append(
        np.diff(theirs.ccp_alphas) > 1e-9 * theirs.ccp_alphas[1:], True
    )  # It lists ties singly.
    path = prune.cost_complexity_path(tree)
    assert [stage.alpha for stage in path] == approx(theirs.ccp_alphas[last].tolist(), abs=1e-9)
    assert [stage.cost for stage in path] == approx(theirs.impurities[last].tolist(), abs=1e-9)
    shares = evaluation.importance(tree)
    assert [shares[f.name] for f in tree.schema.features] == approx(
        peer.feature_importances_.tolist()
    )
