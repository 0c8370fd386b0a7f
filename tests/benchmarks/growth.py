"""Growing CART"""

import lightgbm
import numpy as np
import ydf
from measuring import columns, generated, seconds, show
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import purtree as pt


def ours(x, y, task="classification", threads=1, **options):
    def grow():
        return pt.cart(pt.dataset(columns(x, y), "y", task=task), threads=threads, **options)

    return seconds(grow)


def by_ydf(x, y, depth):
    """Its root has depth 1. Without validation rows it does not prune."""
    options = {"min_examples": 1, "validation_ratio": 0.0, "num_threads": 1}
    learner = ydf.CartLearner("y", max_depth=depth + 1 if depth else -1, **options)
    return seconds(lambda: learner.train(columns(x, y), verbose=0), 2)


def by_lightgbm(x, y, depth):
    options = {"objective": "binary", "min_data_in_leaf": 1, "num_threads": 1, "verbose": -1}
    options |= {"max_depth": depth or -1, "num_leaves": 2**depth if depth else 14_500}
    return seconds(lambda: lightgbm.train(options, lightgbm.Dataset(x, y, params=options), 1), 2)


def comparisons():
    x, y = generated(200_000)
    amounts = x[:, 0] * x[:, 1] + np.sin(x[:, 2]) + y
    for depth in (8, None):
        name, limit = f"depth {depth}" if depth else "full depth", {"max_depth": depth}

        def theirs(kind, target, **options):
            return seconds(lambda: kind(random_state=0, **options).fit(x, target), 1)

        gini, peer = ours(x, y, **limit), theirs(DecisionTreeClassifier, y, **limit)
        yield f"Gini, {name}", gini, "scikit-learn", peer
        yield "", gini, "YDF", by_ydf(x, y, depth)
        yield "", gini, "LightGBM, one binned tree", by_lightgbm(x, y, depth)
        yield f"Gini, {name}, two threads", ours(x, y, threads=2, **limit), "scikit-learn", peer
        peer = theirs(DecisionTreeClassifier, y, criterion="entropy", **limit)
        yield f"Entropy, {name}", ours(x, y, criterion="gain", **limit), "scikit-learn", peer
        peer = theirs(DecisionTreeRegressor, amounts, **limit)
        yield f"Regression, {name}", ours(x, amounts, "regression", **limit), "scikit-learn", peer
    limit = {"min_samples_leaf": 10}
    peer = seconds(lambda: DecisionTreeRegressor(**limit).fit(x, amounts), 1)
    yield "Regression, leaves of 10", ours(x, amounts, "regression", **limit), "scikit-learn", peer
    few = generated(1000)
    peer = seconds(lambda: DecisionTreeClassifier().fit(*few))
    yield "1,000 rows", ours(*few), "scikit-learn", peer


def run():
    rows = ((*row, row[3] / row[1]) for row in comparisons())
    show(["Tree", "purtree, s", "Peer", "Peer, s", "Times as fast"], rows)
