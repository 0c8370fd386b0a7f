"""The committee of trees that `auto` imitates."""

import numpy as np
from support import quiet

import purtree as pt
from purtree.evaluation._dealing import deal_folds
from purtree.induction.cart import CART
from purtree.induction.options import make_recipe
from purtree.selection.born_again import convene, imitate


def test_a_committee_tries_random_columns_and_never_sees_the_fold_that_judges_it(monkeypatch):
    noise = np.random.default_rng(0).random((5, 60))
    data, lessons = quiet({**dict(zip("abcde", noise, strict=True)), "y": noise[0] > 0.5}), []
    folds = deal_folds(data, 5, 0)
    recipe = make_recipe(CART, data.schema.target, {})
    members = convene(recipe, folds, np.random.default_rng(0), 40)
    assert len({member.tree.root.feature for member in members}) > 2
    assert {member.tree.root.weight for member in members} == {36}

    def noting(recipe, rows, teachers, *rest, **more):
        lessons.append((len(rows), len(teachers)))
        return imitate(recipe, rows, teachers, *rest, **more)

    monkeypatch.setattr("purtree.selection.strategies.imitate", noting)
    pt.auto(data)
    assert sorted(lessons) == [(48, 16)] * 5 + [(60, 40)]  # Two in five members omit each fold.


def test_a_regression_that_fits_exactly_keeps_its_leaves():
    data = pt.dataset({"x": [0, 1] * 30, "y": [1.5, 4.5] * 30}, "y", task="regression")
    assert pt.auto(data).n_leaves == 2
