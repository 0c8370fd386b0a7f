"""Class weights steer learning, and every figure is as observed."""

import pytest
from pytest import approx
from support import table

import purtree as pt
from purtree import decide, evaluation, export

LOANS = {"approve": {"good": 100, "bad": -500}, "decline": {"good": 0, "bad": 0}}


def test_class_weights_steer_learning_and_leave_the_counts_true():
    data = table(x=[1] * 100, y=["bad"] * 5 + ["good"] * 95)
    tree = pt.cart(data, class_weight="balanced")
    [rule] = decide.best_actions(tree, LOANS)
    assert (rule.conclusion, rule.value, rule.support) == ("approve", approx(70), 100)
    assert evaluation.score(tree) == evaluation.score(tree, data)
    assert "bad × 5, good × 95" in export.to_text(pt.why(tree, {"x": 1}))
    assert "class weights: bad × 10" in export.to_text(tree)
    assert (tree.prediction(), tree.root.counts, tree.site().rates) == (
        "bad",
        (5, 95),
        (0.05, 0.95),
    )
    assert "5 bad, 95 good" in export.to_svg(tree)


@pytest.mark.parametrize("learn", [pt.cart, pt.c45])
def test_a_class_of_weight_zero_is_still_counted(learn):
    data = table(x=[1, 1, 1, 2, 2, 2, None], y=list("aacbbca"))
    tree = learn(data, class_weight={"c": 0})
    assert tree.root.counts == approx((3, 2, 2))
    assert [child.counts[2] for child in tree.root.children] == [1, 1]
