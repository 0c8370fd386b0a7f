"""Predicting"""

import numpy as np
from measuring import columns, generated, seconds, show
from sklearn.tree import DecisionTreeClassifier

import purtree as pt


def times(depth, x, y):
    ours = pt.cart(pt.dataset(columns(x, y), "y"), max_depth=depth)
    theirs, many = DecisionTreeClassifier(max_depth=depth).fit(x, y), np.tile(x, (5, 1))
    frame = columns(np.asfortranarray(many))
    dicts = [dict(zip(frame, row, strict=True)) for row in x[:10_000].tolist()]
    return (
        f"{ours.n_leaves:,}",
        seconds(lambda: pt.predict(ours, frame)),
        seconds(lambda: theirs.predict(many)),
        seconds(lambda: [pt.predict(ours, row) for row in dicts]) / len(dicts) * 1e6,
    )


def run():
    rows = (times(depth, *generated(200_000)) for depth in (8, None))
    show(["Leaves", "1,000,000 rows, s", "scikit-learn, s", "One dict, µs"], rows)
