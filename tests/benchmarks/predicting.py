"""Predicting"""

import numpy as np
from measuring import columns, generated, seconds, show
from sklearn.tree import DecisionTreeClassifier

import purtree as pt


def times(depth, x, y):
    ours = pt.cart(pt.dataset(columns(x, y), "y"), max_depth=depth)
    theirs, many = DecisionTreeClassifier(max_depth=depth).fit(x, y), np.tile(x, (5, 1))
    frame = columns(np.asfortranarray(many))
    dicts = [dict(zip(frame, row, strict=True)) for row in x[:1000].tolist()]
    rules = pt.to_rules(ours)

    def each_row(call, model):
        return seconds(lambda: [call(model, row) for row in dicts]) / len(dicts) * 1e6

    return (
        f"{ours.n_leaves:,}",
        seconds(lambda: pt.predict(ours, frame)),
        seconds(lambda: theirs.predict(many)),
        each_row(pt.predict, ours),
        each_row(pt.predict, rules),
        each_row(pt.why, ours),
    )


def run():
    rows = (times(depth, *generated(200_000)) for depth in (8, None))
    single = ["One dict, µs", "Through its rules, µs", "`why`, µs"]
    show(["Leaves", "1,000,000 rows, s", "scikit-learn, s", *single], rows)
