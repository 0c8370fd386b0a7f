"""scikit-learn's splits on categories, against its own predictions."""

import sqlite3
from contextlib import closing
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

import purtree as pt
from purtree.errors import OptionError
from purtree.sklearn import from_sklearn

pytestmark = pytest.mark.skipif(
    "categorical_features" not in DecisionTreeClassifier().get_params(),
    reason="needs scikit-learn 1.10",
)

TOWNS = [f"t{i}" for i in range(40)]  # More than one word of a bit set holds.
CATEGORICAL = ["town", "code"]


def frame(rows):
    table = pd.DataFrame(rows, columns=["size", "town", "code"])
    return table.astype({"size": float, "town": object, "code": float})


def training(gaps):
    rng = np.random.default_rng(0)
    values = [1.0, 2.5, 4.0], TOWNS, [30, 7, 100]
    columns = [rng.choice(np.array([*own, *[np.nan] * gaps], object), 400) for own in values]
    return frame(zip(*columns, strict=True)), rng.integers(0, 6, 400)


EVERY_ROW = frame(product([1, 3, 5, np.nan], [*TOWNS, "new", np.nan], [7, 30, 100, 8, np.nan]))


@pytest.mark.parametrize("gaps", [0, 2])
@pytest.mark.parametrize(
    ("kind", "classes", "options"),
    [
        (DecisionTreeClassifier, 2, {}),
        (DecisionTreeClassifier, 2, {"max_leaf_nodes": 12}),
        (DecisionTreeClassifier, 2, {"ccp_alpha": 0.004}),
        (ExtraTreeClassifier, 3, {"max_depth": 6}),
        (DecisionTreeRegressor, 6, {"max_depth": 6}),
        (DecisionTreeRegressor, 6, {"max_depth": 6, "splitter": "random"}),
    ],
)
def test_known_unseen_and_missing_values_get_its_answers(kind, classes, options, gaps, tmp_path):
    rows, y = training(gaps)
    theirs = kind(categorical_features=CATEGORICAL, random_state=0, **options)
    expected = theirs.fit(rows, y % classes).predict(EVERY_ROW)
    pt.save(from_sklearn(theirs), tmp_path / "model.json")
    tree = pt.load(tmp_path / "model.json")
    assert tree.schema.feature("code").categories == (7, 30, 100)
    for model in tree, pt.to_rules(tree):
        assert pt.predict(model, EVERY_ROW, unknown="route") == approx(expected)
    if tree.classes:
        shares = pt.predict_proba(tree, EVERY_ROW, unknown="route")
        assert shares == approx(theirs.predict_proba(EVERY_ROW))


def fitted(values, y):
    rows = pd.DataFrame({"k": values})
    return DecisionTreeClassifier(categorical_features=["k"]).fit(rows, y), rows


@pytest.mark.parametrize(
    "values",
    [
        pd.Categorical(["z", "z", "a", "m"], ["z", "unused", "m", "a"]),
        [True, True, False, False],
        [0.5, 0.5, -2.0, 1e9],
        ["", "", "a", "b"],
        pd.Series([np.nan, np.nan, "a", "b"], dtype=object),
    ],
)
def test_kinds_of_category(values):
    theirs, rows = fitted(values, [1, 1, 0, 0])
    tree = from_sklearn(theirs)
    for model in tree, pt.parse_rules(str(pt.to_rules(tree)), tree):
        assert pt.predict(model, rows).tolist() == theirs.predict(rows).tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize("y", [[1, 0, 0], [0, 1, 1]])
def test_a_branch_of_missing_values_alone_is_exported(y):
    theirs, _ = fitted(pd.Series([np.nan, "a", "b"], dtype=object), y)
    rows = pd.DataFrame({"k": pd.Series([np.nan, "a", "b", "new"], dtype=object)})
    sql = pt.export.to_sql(from_sklearn(theirs), dialect="sqlite")
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("t", database)
        found = [answer for (answer,) in database.execute(f"SELECT {sql} FROM t")]
    assert found == theirs.predict(rows).tolist()


def test_none_is_missing_unless_the_tree_tells_it_from_nan():
    values = pd.Series([None, np.nan, "a", "b"], dtype=object)
    theirs, rows = fitted(values, [1, 1, 0, 1])
    assert pt.predict(from_sklearn(theirs), rows).tolist() == [1, 1, 0, 1]
    with pytest.raises(OptionError, match="Replace None with NaN"):
        from_sklearn(fitted(values, [1, 0, 0, 1])[0])


def test_training_rows_give_the_same_counts():
    rows, y = training(gaps=1)
    theirs = DecisionTreeClassifier(categorical_features=CATEGORICAL, max_depth=3).fit(rows, y % 2)
    data = pt.dataset(rows.assign(y=y % 2), "y", categorical=CATEGORICAL)
    counted, kept = from_sklearn(theirs, data=data), from_sklearn(theirs)
    assert [node.counts for node in pt.walk(counted)] == [node.counts for node in pt.walk(kept)]


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_forests_tree_does_not_know_its_categories():
    rows, y = training(gaps=0)
    forest = RandomForestClassifier(1, categorical_features=CATEGORICAL).fit(rows, y % 2)
    with pytest.raises(OptionError, match="forest keeps the categories"):
        from_sklearn(forest.estimators_[0])
