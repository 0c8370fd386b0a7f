"""The small rules of growing, each at its boundary."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from attrs import evolve
from pytest import approx
from support import quiet, table

import purtree as pt
from purtree.core.grow import c45
from purtree.core.grow.algorithm import first_best
from purtree.core.grow.by_name import recorded_recipe, was_scored
from purtree.core.grow.criteria import GINI, VARIANCE, Criterion, size_entropy
from purtree.core.grow.learning import best_test, regrow
from purtree.core.grow.rows import Attribute, SearchRules
from purtree.core.grow.search import candidates, impurity, split_rules
from purtree.core.grow.search.array_runs import first_lowest
from purtree.core.grow.search.categories import order_runs
from purtree.core.grow.search.layout import ABSENT, NEW, sorted_entries
from purtree.core.tree.subset import Subset
from purtree.errors import OptionError

nan = math.nan
STEP = table(x=[1, 2, 3, 4], y=[*"aabb"])


def attribute(*values):
    return Attribute(pt.Feature("x"), lambda: np.array(values, float))


@pytest.mark.parametrize(
    ("scores", "winner"),
    [
        ([1, 1.5, nan], 0),
        ([1, 1.75, 2.25], 1),
        ([1, 1.5, 2], 2),
        ([0.75, 1.25, 1.75], 2),
        ([nan, 0.25, 0.5], 2),
        ([0.25, nan, -1], -1),
    ],
)
def test_a_column_takes_the_lead_only_by_more_than_the_margin(scores, winner):
    assert first_best(np.array([scores]), np.arange(3), 0.5, above=0.25).tolist() == [winner]


def test_a_long_chain_of_ties_decides_who_wins():
    scores = np.array([[-8.0, -6, -4, -2], [-7, -6.5, -9, -9]])
    assert first_best(scores, np.arange(4), 2).tolist() == [2, 0]
    assert first_best(scores[:, ::-1], np.arange(4)[::-1], 2).tolist() == [1, 3]


@pytest.mark.parametrize(
    ("values", "gap"),
    [
        ([1], 0),
        ([0, 1e-6, 1e-3], 0),
        ([5, 5 + 1e-6], 0),
        ([0, 1e-5, 1], 1e-5),
        ([0, 2e-5, 1], 0),
    ],
)
def test_c45_keeps_close_values_together_unless_all_are_close(values, gap):
    assert c45.least_gap(attribute(*values)) == gap


@pytest.mark.parametrize(
    ("values", "cut"),
    [
        ([2, 3, 5, 7, 10], 5),
        ([2, 6, 6 + 5e-7, 6.1, 10], 6 + 5e-7),
        ([0, 4e-6, 5.5e-6, 1e-5], 4e-6),
        ([1, 1 + 1e-6, 1 + 2.5e-6, 1 + 4e-6], 1 + 1e-6),
        ([1 + 2**-52, 1 + 2**-51], 1 + 2**-52),
    ],
)
def test_c45_cuts_at_the_last_training_value_up_to_the_midpoint(values, cut):
    assert c45.training_value(attribute(*values), values[0], values[-1]) == cut


def test_c45_never_cuts_between_values_that_are_too_close():
    data = table(x=[0, 0, 0, 5e-6, 5e-6, 1, 1, 1, 1], y=[*"aaabbbbbb"])
    assert pt.c45(data).root.test.cuts == (5e-6,)


def test_a_crumb_of_another_class_leaves_a_node_pure():
    assert c45.is_pure((3, 5e-7))
    assert not c45.is_pure((3, 2e-6))


@pytest.mark.parametrize(("gain", "winner"), [(0.2995, 0), (0.298, 1)])
def test_c45_lets_a_gain_fall_a_thousandth_short_of_the_average(gain, winner):
    search = SimpleNamespace(
        attributes=[attribute()] * 3,
        weight=10,
        multiway=True,
        order=np.arange(3),
        rules=c45.C45.rules,
    )
    found = SimpleNamespace(
        search=search,
        gain=np.array([[gain, 0.6 - gain, nan]]),
        split_information=np.array([[0.5, 1, 0]]),
        weights=np.array([10.0]),
    )
    winners = c45.highest_gain_ratio(found, c45.C45.criterion)
    assert (winners.columns.tolist(), winners.least_gain.tolist()) == ([winner], approx([0.299]))


def test_gains_of_listed_divisions_count_rows_in_no_branch_as_gaining_nothing():
    branches = np.array([[[4.0, 0], [0, 4]], [[3, 1], [1, 3]]])
    assert GINI.gains(branches, pt.Counts((5, 5))) == approx([0.4, 0.1])
    convex = Criterion("custom", lambda counts: max(counts) / sum(counts))
    assert convex.gains(branches, pt.Counts((4, 4))) == approx([-0.5, -0.25])
    assert convex.impurities(np.array([[0.0, 0], [1, 3]])).tolist() == [0, 0.75]
    halves = np.array([[[2.0, 1], [6, 5]]])
    assert VARIANCE.gains(halves, pt.Moments(8, 4, 6)) == approx([0.5])
    assert size_entropy(np.array([[1.0, 1], [2, 0]]), pt.Counts((5, 3))) == approx(1.5)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
@pytest.mark.parametrize("offset", [0, -9])
def test_a_score_of_ones_own_may_have_any_unit_and_sign(unit, offset):
    data = table(z=[1, 2, 1, 2, 1], x=[1, 2, 3, 4, 5], y=[*"aaabb"])
    tree = pt.cart(data, score=lambda branches: (sum(map(max, branches)) + offset) * unit)
    assert (tree.root.test, tree.n_leaves) == (pt.Cuts("x", [3.5], 0), 2)
    assert was_scored(tree) and not was_scored(pt.cart(data))


@pytest.mark.parametrize("score", [lambda _: nan, lambda _: "1", lambda _: 1 / 0])
def test_a_score_must_give_a_number(score):
    with pytest.raises(OptionError, match="The score"):
        pt.cart(STEP, score=score)


@pytest.mark.parametrize(
    ("options", "leaves"),
    [
        ({"min_gain": 0.5}, 2),
        ({"min_gain": 0.5 + 1e-13}, 2),
        ({"min_gain": 0.501}, 1),
        ({"min_samples_split": 4}, 2),
        ({"min_samples_split": 4.1}, 1),
        ({"min_samples_leaf": 2}, 2),
        ({"min_gain": 3, "score": lambda _: 2}, 1),
        ({"validation": table(x=[1, 4], y=[*"ab"])}, 2),
        ({"validation": table(x=[1, 4, 4], y=[*"aab"])}, 1),
        ({"validation": table(x=[1], y=["a"])}, 1),
    ],
)
def test_a_limit_that_is_just_met_allows_the_split(options, leaves):
    assert pt.cart(STEP, **options).n_leaves == leaves


@pytest.mark.parametrize("unit", [1e-8, 1e8])
def test_a_least_gain_is_in_the_square_of_the_targets_unit(unit):
    data = table(x=[1, 2], y=[0, 2 * unit], task="regression")
    assert [pt.cart(data, min_gain=gain * unit**2).n_leaves for gain in (1, 1.01)] == [2, 1]


def test_the_history_holds_the_criterion_and_what_is_unusual():
    tree = pt.id3(STEP, max_depth=3, cuts={"x": [2.5]}, separate_missing="x", stop=lambda _: False)
    assert str(tree.history[0]) == (
        "id3(criterion='gain', cuts=(('x', (2.5,)),), max_depth=3, separate_missing=('x',), "
        "stop=True)"
    )
    recipe = recorded_recipe(tree, {"min_gain": 0.25})
    assert (recipe.algorithm.name, recipe.max_depth, recipe.min_gain) == ("id3", 3, 0.25)
    assert recorded_recipe(evolve(tree, history=()), {}).algorithm.name == "cart"


@pytest.mark.parametrize(
    ("options", "words"),
    [({"criterion": min}, "own criterion"), ({"score": len}, "own score")],
)
def test_a_function_must_be_given_again_to_regrow(options, words):
    tree = pt.cart(STEP, **options)
    assert recorded_recipe(tree, options).algorithm.name == "cart"
    with pytest.raises(OptionError, match=words):
        recorded_recipe(tree, {})


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cuts": {"x": []}}, "finite and rising"),
        ({"cuts": {"x": [2, 2]}}, "finite and rising"),
        ({"cuts": {"x": [1, math.inf]}}, "finite and rising"),
        ({"cuts": {"x": [2]}, "round_to": {"x": 1}}, "both name"),
        ({"round_to": "all"}, "if not a dict"),
    ],
)
def test_bad_cuts_are_refused(options, words):
    with pytest.raises(pt.PurtreeError, match=words):
        pt.cart(STEP, **options)


def test_automatic_rounding_spares_given_cuts():
    assert pt.cart(STEP, cuts={"x": [2.25]}, round_to="auto").constraints.round_to == ()


def test_a_subtree_is_regrown_from_the_rows_of_each_branch():
    tree = pt.cart(STEP)
    recipe, rows = recorded_recipe(tree, {}), Subset.of(STEP)
    first, rest, empty = regrow(recipe, tree, pt.Cuts("x", [1.5, 9], 0), rows, [])
    assert (first, empty) == (pt.Leaf((1, 0)), pt.Leaf((0, 0)))
    assert rest == pt.Split(pt.Cuts("x", [2.5], 1), (1, 2), [pt.Leaf((1, 0)), pt.Leaf((0, 2))])
    assert best_test(recipe, tree, rows, 0) == tree.root.test
    assert best_test(recipe, tree, Subset.of(STEP.take([0, 1])), 0) is None


def test_missing_values_get_a_branch_only_in_the_columns_named():
    data = quiet({"x": [1, 1, 2, 2, None, None], "z": [1, 2] * 3, "y": [*"aabbcc"]})
    for learn, named in (pt.cart, True), (pt.c45, "x"):
        assert learn(data, separate_missing=named).root.test.n_branches == 3
    assert pt.cart(data, separate_missing="z").root.test.n_branches == 2


def test_entries_are_in_order_of_value_with_missing_values_last():
    entries = sorted_entries(np.array([1 + 2**-52, nan, 1, -3, nan, 1]))
    assert (entries >> 2).tolist() == [3, 2, 5, 0, 1, 4]
    assert (entries & 3).tolist() == [NEW, NEW, 0, NEW, NEW | ABSENT, ABSENT]


def test_runs_are_sorted_by_share_and_keep_their_order_in_a_tie():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        weights, quarters = rng.integers(1, 9, 40), rng.integers(5, size=40)
        order = np.empty((40, 2))
        order_runs(np.column_stack((weights, weights * quarters / 4)), 1, order)
        assert order[:, 1].tolist() == quarters.argsort(kind="stable").tolist()


def test_a_near_tie_is_left_in_doubt():
    costs = np.array([9, 0.5, 0, 1, 0, 7, 0, 9.5, 0, 9, 0])
    lowest, places, doubtful = first_lowest(costs, np.array([3, 2, 2, 2, 2]), np.full(5, 3.0))
    assert (lowest.tolist(), places.tolist()) == ([9, 1, 7, 0, 9], [0, 3, 5, 8, 9])
    assert doubtful.tolist() == [True, False, True, False, True]


@pytest.mark.parametrize(
    ("size", "columns", "rows", "ranges"),
    [
        (3, 7, 100_000, [(0, 2), (2, 4), (4, 7)]),
        (8, 2, 900_000, [(0, 1), (1, 2)]),
        (8, 4, 50_000, [(0, 2), (2, 4)]),
        (8, 4, 100, [(0, 4)]),
    ],
)
def test_columns_are_shared_among_threads_where_that_pays(size, columns, rows, ranges):
    done = []
    candidates.ColumnPool(size).spread(lambda *ends: done.append(ends), columns, rows)
    assert sorted(done) == ranges


def test_the_rules_of_a_split_at_their_boundaries():
    plain, rough = SearchRules(), SearchRules(epsilon=0.5, least_threshold_gain=0.25)
    assert split_rules.slack_of(plain, 8) == 8 * split_rules.slack_of(plain, 1) > 0
    assert (split_rules.slack_of(rough, 8), split_rules.tie_of(rough, 8)) == (0.5, 4)
    assert [split_rules.gain_of(rough, fall, 4) for fall in (0.5, 1)] == [0, 0.25]
    assert [split_rules.gains_enough(rough, True, gain) for gain in (0.2, 0.25)] == [False, True]
    assert split_rules.gains_enough(rough, False, -9)
    assert [split_rules.are_apart(1, high, 2) for high in (3, 3.5)] == [False, True]
    assert [split_rules.heavier_side(below, 4) for below in (1.9, 2 - 1e-14, 2)] == [1, 0, 0]
    assert split_rules.least_branch(plain, 0, 2, True, 1e6, 1e6) == approx(1e-7)


def test_x_log_x_is_the_same_inside_and_outside_its_table():
    logs = np.array([0.0, 0, 2, 3 * math.log2(3)])
    values = [impurity.xlogx(x, logs) for x in (-1, 0, 0.5, 2, 4, 8)]
    assert values == approx([0, 0, -0.5, 2, 8, 24])
    assert impurity.xlogx(0, logs[:0]) == 0
