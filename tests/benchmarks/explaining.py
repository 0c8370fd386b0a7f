"""Explaining a number"""

import numpy as np
import pandas as pd
from measuring import reference_path, show
from sklearn.datasets import load_diabetes
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeRegressor

import purtree as pt

# Two tables were made for regression. In the others, a numeric column serves as the target.
TARGETS = {
    "autompg": "class",
    "cpu": "class",
    "credit-g": "credit_amount",
    "diabetes": "mass",
    "glass": "RI",
    "heart-c": "thalach",
}


def tables():
    for name, target in TARGETS.items():
        yield f"{name}, {target}", pd.read_csv(reference_path(f"{name}.csv")), target
    yield "scikit-learn's diabetes", load_diabetes(as_frame=True, scaled=False).frame, "target"


def ours(frame, target, train, test):
    """The answers for the test rows, and the training rows of each leaf."""
    tree = pt.auto(pt.dataset(frame.iloc[train], target, task="regression"))
    return pt.predict(tree, frame.iloc[test]), [rule.support for rule in pt.to_rules(tree)]


def tuned(frame, target, train, test):
    x, y = pd.get_dummies(frame.drop(columns=target)).to_numpy(float), frame[target].to_numpy()
    grid = {"ccp_alpha": y[train].var() * np.geomspace(1e-4, 0.1, 15)}
    folds = KFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(
        DecisionTreeRegressor(random_state=0), grid, scoring="neg_mean_squared_error", cv=folds
    )
    nodes = search.fit(x[train], y[train]).best_estimator_.tree_
    return search.predict(x[test]), nodes.n_node_samples[nodes.children_left < 0]


def figures(learn, frame, target):
    """R², leaves, and the per cent of leaves with under 5 rows, over five folds."""
    answers, leaves = np.empty(len(frame)), []
    for train, test in KFold(5, shuffle=True, random_state=0).split(frame):
        answers[test], sizes = learn(frame, target, train, test)
        leaves.extend(sizes)
    return r2_score(frame[target], answers), len(leaves) / 5, 100 * np.mean(np.less(leaves, 5))


def run():
    rows = [
        [name, *figures(ours, frame, target), *figures(tuned, frame, target)]
        for name, frame, target in tables()
    ]
    rows.append(["Mean", *np.mean([row[1:] for row in rows], axis=0)])
    sizes = ["Leaves", "Under 5 rows, %"]
    show(["Table", "`auto`, R²", *sizes, "scikit-learn, R²", *sizes], rows)
