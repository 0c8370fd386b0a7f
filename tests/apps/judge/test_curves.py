"""Error against size, and the choice of alpha."""

from functools import partial

import numpy as np
from pytest import approx
from support import table
from support.samples import noisy

import purtree as pt
from purtree import evaluation, prune


def test_the_curve_scores_each_tree_of_the_path():
    train, test = evaluation.train_test_split(noisy())
    tree = pt.cart(train)
    for point, stage in zip(
        evaluation.error_curve(tree, test), prune.cost_complexity_path(tree), strict=True
    ):
        errors = [
            np.mean(pt.predict(stage.tree, rows) != rows.column("y")) for rows in (train, test)
        ]
        assert (point.n_leaves, point.training, point.held_out) == approx((stage.n_leaves, *errors))


def test_choosing_alpha_is_cross_validating_each_candidate():
    choice = evaluation.choose_alpha(pt.cart, noisy(), folds=4)
    for point, following in list(zip(choice.curve, choice.curve[1:], strict=False))[::6]:
        pruner = prune.cost_complexity((point.alpha * following.alpha) ** 0.5)
        direct = evaluation.cross_validate(
            lambda rows, p=pruner: p(pt.cart(rows)), noisy(), folds=4
        )
        assert (point.held_out, point.standard_error) == approx(
            (direct.error, direct.standard_error)
        )
    [best] = [point for point in choice.curve if point.alpha == choice.alpha]
    assert best.held_out == approx(min(point.held_out for point in choice.curve))
    within = [p.n_leaves for p in choice.curve if p.held_out <= best.held_out + best.standard_error]
    assert evaluation.choose_alpha(pt.cart, noisy(), folds=4, one_se=True).tree.n_leaves == min(
        within
    )


def test_of_alphas_that_do_equally_well_the_greatest_is_chosen():
    tree = pt.from_counts({"x": {"p": (6, 0), "q": (0, 4)}}, classes=["a", "b"], target="y")
    data = table(x=list("pppp"), y=list("aaaa"), classes=["a", "b"])
    for one_se in (False, True):
        choice = evaluation.choose_alpha(lambda _: tree, data, folds=2, one_se=one_se)
        assert (choice.alpha, choice.tree.n_leaves) == (approx(0.48), 1)


def test_a_branch_without_rows_is_no_leaf_of_the_curve():
    tree = pt.from_counts({"x": {"p": (6, 0), "q": (0, 4), "r": (0, 0)}}, target="y")
    curve = evaluation.error_curve(tree, {"x": list("pqqq"), "y": [0, 1, 1, 0]})
    assert [(p.n_leaves, p.training, p.held_out) for p in curve] == [(2, 0, 0.25), (1, 0.4, 0.5)]


def test_one_standard_error_can_buy_a_smaller_tree():
    """The split corrects one row of the first fold, and no other: 2/8 ± 1/4 against 3/8."""
    tree = pt.from_counts({"x": {"p": (6, 0), "q": (0, 4)}}, target="y")
    data = table(x=list("pppqpppp"), y=[0, 0, 0, 1, 0, 0, 1, 1])
    choose = partial(evaluation.choose_alpha, lambda _: tree, data, [0] * 4 + [1] * 4)
    assert [(p.held_out, p.standard_error) for p in choose().curve] == [
        approx((2 / 8, 1 / 4)),
        approx((3 / 8, 1 / 8)),
    ]
    assert (choose().tree.n_leaves, choose(one_se=True).tree.n_leaves) == (2, 1)


def test_a_tree_without_a_held_out_error_is_kept():
    choice = evaluation.choose_alpha(pt.id3, table(x=list("pq") * 4, y=list("ab") * 4), folds=2)
    assert ([point.held_out for point in choice.curve], choice.tree.n_leaves) == ([0, 0.5], 2)
