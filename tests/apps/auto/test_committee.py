"""The committee of trees that `auto` imitates."""

import numpy as np
import pytest
from attrs import evolve
from support import quiet

import purtree as pt
from purtree.apps.auto import born_again
from purtree.apps.auto.born_again import convene, imitate
from purtree.apps.auto.drafts import Drafter
from purtree.apps.judge.dealing import deal_folds
from purtree.core.grow.cart import CART
from purtree.core.grow.options import make_recipe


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

    monkeypatch.setattr("purtree.apps.auto.drafts.imitate", noting)
    pt.auto(data)
    assert sorted(lessons) == [(48, 16)] * 5 + [(60, 40)]  # Two in five members omit each fold.


def test_a_regression_that_fits_exactly_keeps_its_leaves():
    data = pt.dataset({"x": [0, 1] * 30, "y": [1.5, 4.5] * 30}, "y", task="regression")
    assert pt.auto(data).n_leaves == 2


@pytest.mark.parametrize(("rows", "members"), [(500, 40), (501, 20)])
def test_a_larger_table_gets_a_smaller_committee_and_a_whole_lesson(rows, members, monkeypatch):
    x, lessons = np.arange(rows), []

    def noting(recipe, lesson, committee):
        lessons.append((committee, len(lesson)))
        return taught(recipe, lesson, committee)

    taught = born_again._taught
    monkeypatch.setattr(born_again, "_taught", noting)
    pt.auto(quiet({"x": x, "y": x > 100}))
    assert lessons[-1] == (members, rows + 8000)


@pytest.mark.parametrize(("misled", "drafts"), [("cautious", 2), ("taught", 6)])
def test_a_way_is_given_up_only_while_it_is_behind(misled, drafts, monkeypatch):
    """One way or the other is made to learn from labels that are turned round."""
    x, made = np.arange(200), []
    data = quiet({"x": x, "y": x >= 100})
    cautious, taught = Drafter.cautious, Drafter.taught

    def turned(rows, is_turned):
        return evolve(rows, y=1 - rows.y) if is_turned else rows

    def counted(self, rows):
        made.append(rows)
        return cautious(self, turned(rows, misled == "cautious"))

    def perhaps_taught(self, rows, *rest):
        if misled == "taught":
            return cautious(self, turned(rows, True))
        return taught(self, rows, *rest)

    monkeypatch.setattr(Drafter, "cautious", counted)
    monkeypatch.setattr(Drafter, "taught", perhaps_taught)
    assert pt.auto(data).n_leaves == 2
    assert len(made) == drafts
