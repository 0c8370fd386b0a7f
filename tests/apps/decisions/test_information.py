"""The worth of tests and of perfect knowledge."""

import math
import warnings
from fractions import Fraction

import pytest
from pytest import approx
from support.decisions import (
    book,
    choice,
    coin,
)

import purtree as pt
from purtree import decide, examples
from purtree.decide import Branch, Chance, Decision
from purtree.errors import OptionError


def test_factory_information():
    factory = examples.factory()
    assert decide.evpi(factory, "demand") == 357
    table = {"good": {"up": 0.8, "down": 0.2}, "poor": {"up": 0.2, "down": 0.8}}
    for test in (0.8, table):
        survey = decide.information(factory, "demand", test)
        assert survey.value == Fraction("206.4")
        assert dict(survey.findings[0].posterior)["good"] == Fraction(56, 62)


def guess(sides="ab", prize=12):
    """Name the face of a fair die."""

    def die(named):
        return Chance(
            "die", [Branch(s, amount=prize if s == named else 0, probability="rest") for s in sides]
        )

    return choice(**{side: die(side) for side in sides})


@pytest.mark.parametrize(("accuracy", "value"), [(1, 8), (0.5, 2), ("1/3", 0), (0, 2)])
def test_the_errors_of_a_test_are_spread_evenly(accuracy, value):
    found = decide.information(guess("abc"), "die", accuracy)
    assert (found.without, found.informed, found.value) == (4, 4 + value, value)


def test_information_lowers_a_cost():
    assert decide.evpi(guess(), "die", goal="min") == 6
    assert decide.information(guess(), "die", 0.75, goal="min").value == 3


def test_under_a_utility_the_value_is_the_rise_in_the_certainty_equivalent():
    assert decide.evpi(guess(), "die", utility=math.sqrt) == approx(12 - 3)


def test_a_sure_thing_is_worth_nothing_to_learn():
    assert decide.information(guess("a"), "die").value == 0
    [finding] = decide.information(coin(1, 2, p=1), "coin").findings
    assert (finding.result, finding.probability) == ("heads", 1)


def test_a_decision_may_have_the_name_of_a_chance():
    assert decide.evpi(Decision("die", guess().branches), "die", goal="min") == 6


def same_or_not():
    def toss(same, other):
        return coin(coin(same, other, "b"), coin(other, same, "b"), "a")

    return choice(same=toss(10, 0), other=toss(0, 10))


def test_knowing_two_chances_together():
    found = decide.information(same_or_not(), ["a", "b"])
    assert decide.evpi(same_or_not(), ["a", "b"]) == found.value == 5
    assert [finding.probability for finding in found.findings] == [0.25] * 4
    with pytest.warns(pt.PurtreeWarning, match="'b' and 'a' have the same outcomes"):
        assert decide.evpi(same_or_not(), "a") == 0


def test_the_chances_taken_as_independent_are_named():
    assert decide.information(coin(guess(), 0), "die").independent == ("coin",)
    survey = decide.information(book("oil"), "sounding")
    assert (survey.value, survey.independent) == (30, ())


@pytest.mark.parametrize(
    ("names", "test", "words"),
    [
        ("dice", 1, "no chance node named 'dice'"),
        ([], 1, "no chance node"),
        ("die", 1.1, "from 0 to 1"),
        ("die", -0.1, "from 0 to 1"),
        (["die", "coin"], 0.8, "An imperfect test is of one"),
        ("die", {"a": {"x": 1}}, "needs a dict"),
        ("die", {"a": {"x": 1}, "b": 1}, "needs a dict"),
        ("die", {"a": {"x": 1}, "b": {"x": 0.9}}, "Given 'b'.*sum to 1"),
        ("die", {"a": {"x": 1}, "b": {"x": 1.5, "y": -0.5}}, "Given 'b'.*at least 0"),
    ],
)
def test_a_bad_question_is_refused(names, test, words):
    with pytest.raises(OptionError, match=words):
        decide.information(coin(guess(), 0), names, test)


@pytest.mark.parametrize(("limit", "needed"), [("MAX_WORLDS", 4), ("MAX_STEPS", 4 * 15)])
def test_only_joint_outcomes_are_limited(monkeypatch, limit, needed):
    monkeypatch.setattr(f"purtree.apps.decisions.information.{limit}", needed)
    assert decide.evpi(same_or_not(), ["a", "b"]) == 5
    monkeypatch.setattr(f"purtree.apps.decisions.information.{limit}", needed - 1)
    with pytest.raises(OptionError, match="pass the limit"):
        decide.evpi(same_or_not(), ["a", "b"])
    monkeypatch.setattr(f"purtree.apps.decisions.information.{limit}", 1)
    assert decide.evpi(guess(), "die") == 6


OIL_UTILITY = {-130: -150, -100: -105, 60: 60, 90: 90, 670: 580, 700: 600}


def test_the_price_of_information_under_a_utility():
    # The best plan without it has a utility of 106.5. With it, at the price c, one gains 700 - c
    # with oil and 90 - c without. Each lies on one straight piece of the table.
    slope, fall = 0.25 * 490 / 580, 0.75 * 165 / 160
    price = (0.25 * 90 + slope * 610 - 0.75 * 105 + fall * 190 - 106.5) / (slope + fall)
    found = decide.information(book("oil"), "land", utility=OIL_UTILITY)
    assert (found.value, found.price) == approx((131.39, 114.80), abs=0.005)
    assert found.price == approx(price)


@pytest.mark.parametrize(("goal", "sign"), [("max", 1), ("min", -1)])
def test_the_price_under_a_logarithm(goal, sign):
    # Knowing the coin, one has 200 or 100. So (200 - c)(100 - c) = 100², and c = 150 - 50·√5.
    root = choice(bet=coin(sign * 200, sign * 10), keep=sign * 100)
    found = decide.information(root, "coin", utility=math.log, goal=goal)
    assert found.value == approx(math.sqrt(200 * 100) - 100, abs=1e-6)
    assert found.price == approx(150 - 50 * math.sqrt(5))


@pytest.mark.parametrize("settings", [{}, {"risk_tolerance": 100}])
def test_the_price_is_the_value_where_wealth_does_not_matter(settings):
    def root(fee):
        return coin(choice(bet=200 - fee, keep=100 - fee), choice(bet=10 - fee, keep=100 - fee))

    found = decide.information(choice(bet=coin(200, 10), keep=100), "coin", **settings)
    assert decide.solve(root(found.price), **settings).value == approx(found.without)


def test_no_price_is_guessed_beyond_a_table_of_utility():
    def paying(*amounts):
        results = (Branch(n, amount=a, probability="1/3") for n, a in enumerate(amounts))
        return Chance("die", results)

    root = choice(first=paying(9, 0, 0), second=paying(0, 9, 0))
    found = decide.information(root, "die", utility={0: 0, 3: 0.5, 9: 1})
    assert found.price is None
    assert "the utility does not cover" in str(found)


def test_the_price_where_risks_remain_and_a_rejected_one_would_ruin():
    root = choice(bet=coin(200, coin(10, 90, "luck")), keep=coin(80, 120, "market"))
    with warnings.catch_warnings(action="ignore", category=pt.PurtreeWarning):
        price = decide.information(root, "coin", utility=math.log).price
    assert 10 < price < 80
    assert (200 - price) ** 2 * (80 - price) * (120 - price) == approx((80 * 120) ** 2)


def test_under_a_straight_table_the_price_is_the_expected_gain():
    root = choice(bet=coin(200, 0), keep=coin(80, 140, "market", p=0.25))
    price = decide.information(root, "coin", utility={0: 0, 200: 1}).price
    assert price == approx((200 + 125) / 2 - 125)
