"""Rolling back, and listing strategies."""

import math
from fractions import Fraction

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support.decisions import (
    FACTORY_FILE,
    SMALL,
    choice,
    coin,
    fewer,
    plant_values,
)

import purtree as pt
from purtree import decide, examples
from purtree.decide import Branch, Chance, Decision, Model, Outcome
from purtree.errors import ModelError, OptionError


def test_factory_rollback():
    factory = examples.factory()
    for model in (factory, decide.load(FACTORY_FILE)):
        solution = decide.solve(model)
        assert (type(solution.value), solution.value, plant_values(solution)) == (
            int,
            719,
            [680, 719],
        )
        later = [
            solution.at([SMALL, "good", option]).branch_value for option in ("expand", "stay small")
        ]
        assert (later, solution.ties) == ([930, 560], ())


def test_factory_risk_profiles():
    factory = examples.factory()
    good, poor = Fraction(7, 10), Fraction(3, 10)
    staged, large, small = decide.strategies(factory)
    assert (staged.profile, staged.chance_of_loss) == (((320, poor), (890, good)), 0)
    assert (large.profile, large.chance_of_loss) == (((-1000, poor), (1400, good)), poor)
    assert (small.value, staged) == (460, decide.solve(factory).strategy)


def test_minimising_and_sunk_costs():
    inner = Decision("inner", [Branch("one", Outcome(1)), Branch("ten", Outcome(10))])
    assert (
        decide.solve(
            Decision("outer", [Branch("five", amount=5), Branch("on", inner)]), goal="min"
        ).value
        == 1
    )
    solution = decide.solve(
        Decision("play", [Branch("pay", coin(Outcome(0), Outcome(100)), amount=-10)])
    )
    assert (solution.value, solution.at(["pay"]).value, solution.at(["pay"]).total) == (40, 50, 40)


ODDS = {"u": ["0.2", "0.8"], "v": ["1/3", "1/6", "1/2"]}

amounts = st.integers(-9, 9)


def forks(below):
    steps = st.lists(st.tuples(below, amounts), min_size=3, max_size=3)

    def chance(name, parts):
        pairs = zip(ODDS[name], parts, strict=False)
        return Chance(
            name, [Branch(i, n, amount=a, probability=p) for i, (p, (n, a)) in enumerate(pairs)]
        )

    decision = steps.map(
        lambda parts: Decision("d", [Branch(i, n, amount=a) for i, (n, a) in enumerate(parts[:2])])
    )
    return decision | st.builds(chance, st.sampled_from(list(ODDS)), steps)


models = forks(st.recursive(amounts.map(Outcome), forks, max_leaves=5))

SETTINGS = [{}, {"criterion": "maximin"}, {"criterion": "maximax"}, {"risk_tolerance": 5}]


@fewer
@given(models, st.sampled_from(["max", "min"]), st.sampled_from(SETTINGS))
def test_rollback_is_the_best_of_all_strategies(root, goal, settings):
    every = decide.strategies(root, goal=goal, **settings)
    best = (max if goal == "max" else min)(strategy.value for strategy in every)
    assert decide.solve(root, goal=goal, **settings).value == approx(best, abs=1e-9)
    assert all(sum(p for _, p in strategy.profile) == 1 for strategy in every)


@fewer
@given(models, st.sampled_from(["max", "min"]), st.fractions(0, 1, max_denominator=20))
def test_a_test_is_worth_no_more_than_perfect_information(root, goal, accuracy):
    model = Model(
        Decision(
            "d",
            [
                Branch("a", root),
                Branch(
                    "b",
                    Chance("u", [Branch(0, probability=0.2, amount=9), Branch(1, probability=0.8)]),
                ),
            ],
        ),
        goal=goal,
    )
    assert 0 <= decide.information(model, "u", accuracy).value <= decide.evpi(model, "u")


@fewer
@given(models, st.fractions("1/10", 10, max_denominator=10), amounts)
def test_an_affine_change_keeps_the_policy(root, scale, shift):
    def changed(node, children):
        if not children:
            return Outcome(node.value * scale + shift)
        pairs = zip(node.branches, children, strict=True)
        return type(node)(
            node.name, [attrs.evolve(b, then=c, amount=b.amount * scale) for b, c in pairs]
        )

    before, after = decide.solve(root), decide.solve(pt.fold(changed, root))
    assert (after.strategy.choices, after.ties) == (before.strategy.choices, before.ties)
    assert after.value == before.value * scale + shift


def test_the_first_of_tied_options_is_taken():
    solution = decide.solve(choice("d", low=1, first=2, second=2))
    assert solution.strategy.choices == (decide.Choice((), "d", "first"),)
    assert solution.ties == (decide.Choice((), "d", "second"),)


def test_a_node_is_found_by_its_path():
    solution = decide.solve(choice(go=coin(4, 0)))
    assert solution.at("go").value == 2
    with pytest.raises(OptionError, match="no branch 'head'"):
        solution.at(["go", "head"])


def test_what_cannot_happen_is_no_worst_case():
    solution = decide.solve(coin(-9, 3, p=0), criterion="maximin")
    assert (solution.value, solution.strategy.profile) == (3, ((3, 1),))


@pytest.mark.parametrize(("goal", "expected"), [("max", "1/10"), ("min", "9/20")])
def test_breaking_even_is_no_loss(goal, expected):
    root = coin(-1, coin(0, 1, "second"), p=0.1)
    assert decide.solve(root, goal=goal).strategy.chance_of_loss == Fraction(expected)


def test_a_profile_adds_up_the_paths_with_one_total():
    strategy = decide.solve(coin(4, coin(4, 0, "second"))).strategy
    assert (strategy.profile, strategy.expected_value) == (((0, 0.25), (4, 0.75)), 3)


SIX_WAYS = coin(choice(a=0, b=20), choice(a=2, b=4, c=6))


def test_strategies_combine_the_choices_and_come_best_first():
    assert [s.value for s in decide.strategies(SIX_WAYS)] == [13, 12, 11, 3, 2, 1]
    assert [s.value for s in decide.strategies(SIX_WAYS, goal="min")] == [1, 2, 3, 11, 12, 13]


@pytest.mark.parametrize(("limit", "needed"), [("MAX_STRATEGIES", 6), ("MAX_STEPS", 6 * 5)])
def test_the_limits_on_strategies_are_exact(monkeypatch, limit, needed):
    monkeypatch.setattr(f"purtree.apps.decisions.strategies.{limit}", needed)
    assert len(decide.strategies(SIX_WAYS)) == 6
    monkeypatch.setattr(f"purtree.apps.decisions.strategies.{limit}", needed - 1)
    with pytest.raises(ModelError, match=f"limit of {needed - 1} "):
        decide.strategies(SIX_WAYS)


def unweighed(*options):
    """A choice among gambles on one demand, which has no probabilities."""
    gambles = {
        name: Chance("demand", [Branch("good", amount=good), Branch("poor", amount=poor)])
        for name, good, poor in options
    }
    return choice(**gambles)


@pytest.mark.parametrize(
    ("criterion", "value", "best"), [("maximin", 40, "small"), ("maximax", 150, "large")]
)
def test_the_worst_and_best_cases_need_no_probabilities(criterion, value, best):
    root = unweighed(("small", 100, 40), ("large", 150, -10))
    solution = decide.solve(root, criterion=criterion)
    assert (solution.value, solution.strategy.choices[0].option) == (value, best)
    assert math.isnan(solution.strategy.expected_value)


def test_an_expected_value_needs_probabilities():
    with pytest.raises(ModelError, match=r"needs a probability.*maximin or maximax"):
        decide.solve(unweighed(("small", 100, 40)))
