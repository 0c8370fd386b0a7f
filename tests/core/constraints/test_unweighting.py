"""Directions, once a tree has lost its class weights."""

import pytest

import purtree as pt


def test_a_direction_that_only_the_weights_kept_is_dropped():
    # The rate of e rises from 2/22 to 1/4 with the weights, and falls from 2/4 to 1/4 without.
    data = pt.dataset({"x": [0] * 4 + [1] * 4, "y": list("eeaaebbb")}, "y", event="e")
    tree = pt.cart(data, class_weight={"a": 10}, monotone={"x": "up"})
    with pytest.warns(pt.PurtreeWarning, match="'x' loses its direction"):
        true = pt.edit.unweight(tree)
    assert not true.constraints.monotone
    assert pt.predict_proba(true, {"x": [0, 1]})[:, 2].tolist() == [0.5, 0.25]
