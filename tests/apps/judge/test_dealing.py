"""No part of a fold or a hold-out sees an observation that another has seen."""

import numpy as np
import pytest
from pytest import approx
from support import quiet

import purtree as pt
from purtree import evaluation
from purtree.apps.judge.dealing import count_units, deal_folds

TALLY = {"tier": [1, 1, 2, 2, 3, 3], "y": ["late", "prompt"] * 3, "n": [90, 10, 20, 80, 70, 30]}


def visits():
    """A patient's label is noise, but the patient can be told from the columns."""
    rng = np.random.default_rng(0)
    patient = np.arange(120).repeat(5)
    age, ill = rng.random(120), rng.random(120) < 0.5
    return {"patient": patient, "age": age[patient], "y": ill[patient]}


def test_a_tally_is_validated_as_its_long_form():
    data = pt.dataset(TALLY, "y", weights="n", weighting="counts")
    assert evaluation.cross_validate(pt.cart, data).accuracy == approx((90 + 80 + 70) / 300)
    assert evaluation.choose_alpha(pt.cart, data).tree.n_leaves == pt.auto(data).n_leaves == 3


@pytest.mark.parametrize("times", [1, 10**9 + 3])
def test_the_copies_of_counted_rows_are_dealt_evenly_and_none_is_lost(times):
    data = pt.dataset(
        {**TALLY, "n": np.multiply(TALLY["n"], times)}, "y", weights="n", weighting="counts"
    )
    train, test = evaluation.train_test_split(data, 0.3)
    assert (train.weights + test.weights).tolist() == data.weights.tolist()
    assert not (test.weights % 1).any()
    assert np.bincount(test.y.astype(int), test.weights) / times == approx([54, 36], rel=1e-3)


def test_a_sampled_row_stays_whole():
    data = pt.dataset(TALLY, "y", weights="n", weighting="sample")
    train, test = evaluation.train_test_split(data, 0.5)
    assert sorted([*train.weights, *test.weights]) == sorted(TALLY["n"])


def test_a_group_is_never_on_both_sides():
    data = pt.dataset(visits(), "y", groups="patient")
    for train, test in [*deal_folds(data, 4, 0).pairs(), evaluation.train_test_split(data)]:
        assert (len(train), len(test)) == (450, 150)
        assert not set(train.column("age")) & set(test.column("age"))


def test_groups_unmask_a_label_that_is_noise():
    apart, together = quiet(visits(), ignore="patient"), quiet(visits(), groups="patient")
    assert evaluation.cross_validate(pt.cart, apart).accuracy > 0.99
    assert evaluation.cross_validate(pt.cart, together).accuracy < 0.62
    assert pt.auto(together).n_leaves == 1
    assert pt.auto(quiet(visits(), groups="patient", event=True)).n_leaves == 1


def test_folds_that_cannot_keep_groups_whole_are_refused():
    data = pt.dataset(visits(), "y", groups="patient")
    with pytest.raises(pt.PurtreeError, match="divides a group of 'patient'"):
        evaluation.cross_validate(pt.cart, data, np.arange(600) % 2)
    with pytest.raises(pt.PurtreeError, match="120 groups cannot fill 121"):
        evaluation.cross_validate(pt.cart, data, 121)
    assert len(evaluation.cross_validate(pt.cart, data, np.arange(600) // 300).folds) == 2


def test_an_undersampled_class_gives_a_tree_that_beats_one_leaf():
    rng = np.random.default_rng(1)

    def draw(size):
        x = rng.random((6, size))
        return x, rng.random(size) < np.where(x[0] > 0.7, 0.12, 0.02)

    def rows(x, y, **more):
        return {**{f"x{i}": column for i, column in enumerate(x)}, "y": y, **more}

    x, y = draw(5000)
    kept = y | (np.arange(5000) % 10 == 0)
    data = quiet(
        rows(x[:, kept], y[kept], w=np.where(y[kept], 1, 10)),
        weights="w",
        weighting="sample",
        event=True,
    )
    tree, test = pt.auto(data, 16), rows(*draw(20_000))
    root = pt.prune.max_depth(0)(tree)
    assert evaluation.score(tree, test).log_loss < 0.95 * evaluation.score(root, test).log_loss


@pytest.mark.parametrize("with_id", [False, True])
def test_copied_rows_stay_together(with_id):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3, 100)).round(2)
    rows = {"a": x[0], "b": x[1], "c": x[2], "y": rng.random(100) < 0.5}
    rows = {name: np.tile(values, 3) for name, values in rows.items()}
    data = pt.dataset(rows | ({"id": np.arange(300)} if with_id else {}), "y")
    train, test = evaluation.train_test_split(data)
    cells = [set(zip(*map(part.column, "abc"), strict=True)) for part in (train, test)]
    assert (len(cells[0] & cells[1]), len(test)) == (0, 75)
    assert evaluation.cross_validate(pt.cart, data).accuracy < 0.65  # The labels are noise.


@pytest.mark.parametrize(("columns", "flipped"), [(2, 0.5), (16, 0.06)], ids=["few", "dependent"])
def test_rows_that_are_equal_by_nature_are_dealt_one_by_one(columns, flipped):
    rng = np.random.default_rng(0)
    y = rng.random(400) < 0.5
    rows = {f"x{i}": y ^ (rng.random(400) < flipped) for i in range(columns)}
    assert count_units(pt.dataset(rows | {"y": y}, "y")) == 400
