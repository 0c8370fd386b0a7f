"""Pulling each node's rates toward those above it."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import table
from support.databases import Database, python_module
from support.strategies import fitted, rows_for

import purtree as pt
from purtree import prune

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
    assert database(tree, rows) == pt.predict(pt.load(path), rows, unknown="route").tolist()
    if tree.classes:
        shares, module = pt.predict_proba(tree, rows, unknown="route"), python_module(tree)
        assert (
            database.answers(tree, output="probability", label=tree.classes[0])
            == shares[:, 0].tolist()
        )
        assert [list(module["predict_proba"](row).values()) for row in rows] == shares.tolist()
        assert (shares[:, np.array(tree.root.stats) > 0] > 0).all()
        assert shares.sum(axis=1) == approx(1)
