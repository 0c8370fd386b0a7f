"""A tree that was grown by a user's criterion can be evaluated."""

from functools import partial

import purtree as pt
from purtree import evaluation, examples, export, metrics

WEATHER = examples.weather()


def test_a_criterion_of_ones_own_can_be_compared_and_reported():
    learn = partial(pt.cart, criterion=metrics.gini)
    assert list(evaluation.compare_pruners(WEATHER, learn, folds=2))[-1] == "ccp"
    assert "How the tree was made" in export.to_html(learn(WEATHER), WEATHER)
