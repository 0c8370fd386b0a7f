"""Criteria, risk tolerances and utilities."""

import math
from fractions import Fraction

import pytest
from pytest import approx
from support.decisions import (
    coin,
    plant_values,
)

import purtree as pt
from purtree import decide, examples
from purtree.core.expected.attitude import utility_of
from purtree.decide import Branch, Chance, Decision, Model, Outcome
from purtree.errors import ModelError


def test_factory_discounting_and_utility():
    factory = examples.factory()
    assert plant_values(decide.solve(factory, discount=0.1)) == approx([186.50, 245.97], abs=0.005)
    for attitude in ({"risk_tolerance": 500}, {"utility": lambda gain: -math.exp(-gain / 500)}):
        assert plant_values(decide.solve(factory, **attitude)) == approx(
            [-407.52, 643.25], abs=0.005
        )
    assert decide.solve(factory, risk_tolerance=0.001).value == approx(320, abs=0.01)
    assert decide.solve(factory, risk_tolerance=1e15).value == approx(719)


def test_a_utility_table():
    model = Model(coin(100, 0), utility={0: 0, 20: 0.4, 100: 1})
    assert decide.solve(model).value == Fraction(100, 3)
    assert "EU = 0.5 × 1 + 0.5 × 0 = 0.5" in pt.explain(model)
    assert "wait" not in str(decide.solve(model))


@pytest.mark.parametrize(
    ("goal", "criterion", "expected"),
    [
        ("max", "maximin", 2),
        ("max", "maximax", 10),
        ("min", "maximin", 10),
        ("min", "maximax", 2),
    ],
)
def test_the_worst_and_best_case_follow_the_goal(goal, criterion, expected):
    assert decide.solve(coin(2, 10), goal=goal, criterion=criterion).value == expected


@pytest.mark.parametrize("tolerance", [20, 500, -20, -500])
@pytest.mark.parametrize(("goal", "sign"), [("max", 1), ("min", -1)])
def test_a_risk_tolerance_gives_the_certainty_equivalent(goal, sign, tolerance):
    r = sign * tolerance
    expected = -r * math.log(0.3 * math.exp(-10 / r) + 0.7 * math.exp(-100 / r))
    solution = decide.solve(coin(10, 100, p=0.3), goal=goal, risk_tolerance=tolerance)
    assert solution.value == approx(expected)


def test_extreme_tolerances_neither_overflow_nor_lose_digits():
    assert decide.solve(coin(0, 100), risk_tolerance=-0.001).value == approx(100, abs=0.01)
    assert decide.solve(coin(0, 100), risk_tolerance=1e-100).value == approx(0)
    rare_loss = coin(0, 1000, p=1e-20)
    assert decide.solve(rare_loss, risk_tolerance=1).value == approx(20 * math.log(10))
    with pytest.raises(ModelError, match="cannot be 0"):
        decide.solve(coin(0, 100), risk_tolerance=0)


@pytest.mark.parametrize("attitude", [{"risk_tolerance": 5}, {"utility": math.sqrt}])
def test_a_sure_amount_stays_exact(attitude):
    assert decide.solve(coin("1/3", "1/3"), **attitude).value == Fraction(1, 3)


@pytest.mark.parametrize(
    ("goal", "sign", "utility"),
    [
        ("max", 1, math.sqrt),
        ("min", -1, math.sqrt),
        ("max", 1, {0: 0, 16: 4, 49: 7, 100: 10}),
        ("min", -1, {0: 0, 16: 4, 49: 7, 100: 10}),
    ],
)
def test_a_utility_is_of_the_whole_path(goal, sign, utility):
    # The totals are 16 and 100, whose roots average 7.
    root = Decision("", [Branch("go", coin(sign * 6, sign * 90), amount=sign * 10)])
    assert decide.solve(root, goal=goal, utility=utility).value == approx(sign * 49)


def test_where_utility_is_flat_a_gamble_is_worth_its_least_gain():
    assert decide.solve(coin(20, 30), utility={0: 0, 10: 1, 50: 1}).value == 20
    assert decide.solve(coin(20, 30), utility={0: 1, 50: 1}).value == 20
    assert decide.solve(coin(20, 30), utility=lambda gain: min(gain, 10)).value == approx(20)


@pytest.mark.parametrize(
    ("utility", "words"),
    [
        (lambda gain: -gain, "must rise"),
        (math.log, "fails for a total gain of 0"),
        (lambda gain: math.inf, "is inf"),
        ({0: 0}, "at least two rows"),
        (5, "function of a gain"),
        ({0: 1, 100: 0}, "falls from 0 to 100"),
        ([(0, 0), (0, 1)], "given twice for 0"),
        ({0: 0, 50: 1}, "from 0 to 50, and a path gains 100"),
        ({1: 0, 100: 1}, "a path gains 0"),
    ],
)
def test_a_bad_utility_is_refused(utility, words):
    with pytest.raises(pt.PurtreeError, match=words):
        decide.solve(coin(0, 100), utility=utility)


def test_a_table_is_read_along_straight_lines():
    utility = Model(Outcome(), utility=[(40, 9), (10, 1), (20, 5)]).utility
    assert [utility(gain) for gain in (10, 15, 20, 35, 40)] == [1, 3, 5, 8, 9]
    assert [utility(10 - 1e-14), utility(40 + 1e-13)] == approx([1, 9])


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"risk_tolerance": 2}, 1 - math.exp(-2)),
        ({"risk_tolerance": -2}, math.exp(2) - 1),
        ({"risk_tolerance": 2, "goal": "min"}, 1 - math.exp(2)),
        ({"utility": math.sqrt}, 2),
        ({"utility": math.sqrt, "goal": "min"}, math.nan),
    ],
)
def test_the_utility_shown_for_a_total(settings, expected):
    assert utility_of(Model(Outcome(), **settings), {}, 4) == approx(expected, nan_ok=True)


def test_a_certainty_equivalent_may_lie_between_any_two_results():
    results = [Branch(gain, amount=gain, probability="rest") for gain in (0, 1, 64)]
    assert decide.solve(Chance("", results), utility=math.sqrt).value == approx(9)
