"""Class weights steer learning, and every figure says whether it includes them."""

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
    assert "weighted by class: bad × 10" in export.to_text(tree)
    assert "Support (weighted)" in export.to_csv(tree)
    assert "5 bad, 95 good" in export.to_svg(tree)
    with pytest.raises(pt.PurtreeError, match="erased"):
        decide.best_actions(pt.cart(data, class_weight={"bad": 0}), LOANS)
