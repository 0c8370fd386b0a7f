"""Choosing from a payoff table."""

import math
import pickle
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.decisions import choice, coin, fewer

import purtree as pt
from purtree import decide
from purtree.decide import Branch, Chance, Decision, Model
from purtree.errors import ModelError, OptionError

PLANTS = {"small": {"good": 100, "poor": 40}, "large": {"good": 150, "poor": -10}}
# Each criterion was worked by hand. No two of them give the same values.
SHOPS = {
    "kiosk": {"low": 30, "fair": 35, "high": 40},
    "shop": {"low": 10, "fair": 70, "high": 85},
    "store": {"low": -50, "fair": 40, "high": 130},
}


def summary(found):
    return {name: (list(each.values.values()), each.best) for name, each in found.items()}


def test_each_criterion_of_gains():
    found = decide.criteria(SHOPS, 0.8, {"high": 0.1, "low": 0.7, "fair": "rest"})
    assert summary(found) == {
        "maximin": ([30, 10, -50], ("kiosk",)),
        "maximax": ([40, 85, 130], ("store",)),
        "hurwicz": ([38, 70, 94], ("store",)),
        "laplace": ([35, 55, 40], ("shop",)),
        "regret": ([90, 45, 80], ("shop",)),
        "expected": ([32, 29.5, -14], ("kiosk",)),
    }
    assert found.regrets["shop"] == {"low": 20, "fair": 0, "high": 45}


def test_each_criterion_of_costs():
    found = decide.criteria(SHOPS, 0.8, [0.7, 0.2, 0.1], goal="min")
    assert summary(found) == {
        "maximin": ([40, 85, 130], ("kiosk",)),
        "maximax": ([30, 10, -50], ("store",)),
        "hurwicz": ([32, 25, -14], ("store",)),
        "laplace": ([35, 55, 40], ("kiosk",)),
        "regret": ([80, 60, 90], ("shop",)),
        "expected": ([32, 29.5, -14], ("store",)),
    }


def test_options_can_tie():
    found = decide.criteria(PLANTS, optimism=0.6)
    assert found["regret"] == decide.Ranking({"small": 50, "large": 50}, ("small", "large"))
    assert found["hurwicz"].values == {"small": 76, "large": 86}


def test_decimals_are_exact():
    found = decide.criteria({"a": {"x": 0.1, "y": 0.2}, "b": {"y": 0.3, "x": 0}})
    assert found["laplace"].values == {"a": Fraction(3, 20), "b": Fraction(3, 20)}
    assert list(found.payoffs["b"]) == ["x", "y"]


@pytest.mark.parametrize(("optimism", "same"), [(0, "maximin"), (1, "maximax")])
def test_hurwicz_at_either_end(optimism, same):
    found = decide.criteria(SHOPS, optimism)
    assert found["hurwicz"] == found[same]


@fewer
@given(st.lists(st.tuples(*[st.integers(-9, 9)] * 2), min_size=1, max_size=4), st.booleans())
def test_a_model_of_that_shape_agrees_with_its_rollback(rows, are_costs):
    root = choice(**{f"o{n}": coin(*row, p=0.25) for n, row in enumerate(rows)})
    model = Model(root, goal="min" if are_costs else "max")
    found = decide.criteria(model)
    for name in ("maximin", "maximax", "expected"):
        solved = decide.solve(model, criterion=name)
        assert found[name].values == {o: solved.at([o]).branch_value for o in found.payoffs}
        assert found[name].values[found[name].best[0]] == solved.value


def test_a_models_payoff_is_the_total_of_a_path():
    demand = Chance("demand", [Branch("good", yearly=20, years=3), Branch("poor", amount=5)])
    root = Decision("plan", [Branch("build", demand, amount=-10), Branch("rent out", amount=7)])
    found = decide.criteria(root)
    assert found.payoffs == {"build": {"good": 50, "poor": -5}, "rent out": {"good": 7, "poor": 7}}
    assert "expected" not in found


def test_given_settings_override_a_models():
    model = Model(choice(bet=coin(10, 0), keep=4), goal="min")
    found = decide.criteria(model, probabilities=[0.9, 0.1], goal="max")
    assert found["expected"] == decide.Ranking({"bet": 9, "keep": 4}, ("bet",))


@pytest.mark.parametrize("attitude", [{"risk_tolerance": 5}, {"utility": math.cbrt}])
def test_a_utility_that_is_left_out_is_mentioned(attitude):
    with pytest.warns(pt.PurtreeWarning, match="leave out the model's utility"):
        decide.criteria(Model(choice(bet=coin(10, 0), keep=4), **attitude))


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (pt.examples.factory(), "More than that follows 'build the small plant'"),
        (choice(a=coin(1, 2), b=choice(c=1, d=2)), "More than that follows 'b'"),
        (coin(coin(1, 2, "other"), 3), "does not start with a decision and a chance"),
        (choice(a=1, b=2), "does not start with a decision and a chance"),
        (choice(a=coin(1, 2), b=coin(1, 2, "die", 0.1)), "'a' and 'b' differ"),
    ],
)
def test_a_model_of_another_shape_is_refused(model, words):
    with pytest.raises(ModelError, match=words):
        decide.criteria(model)


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        ({}, {}, "at least one option and one state"),
        ([[1, 2]], {}, "a file or a model, not"),
        ({"a": [1, 2]}, {}, "a file or a model, not"),
        ({"a": {"x": 1}, "b": {"x": 1, "y": 2}}, {}, "'a' has no payoff for 'y'"),
        (PLANTS, {"optimism": 1.01}, "from 0 to 1"),
        (PLANTS, {"optimism": -0.01}, "from 0 to 1"),
        (PLANTS, {"goal": "least"}, "goal"),
        (PLANTS, {"delimiter": ";"}, "for reading files"),
        (PLANTS, {"probabilities": [1]}, "one for each of"),
        (PLANTS, {"probabilities": {"good": 0.5, "bad": 0.5}}, "one for each of"),
        (PLANTS, {"probabilities": [0.5, 0.6]}, "1.1"),
    ],
)
def test_a_mistake_is_named(table, options, words):
    with pytest.raises(OptionError, match=words):
        decide.criteria(table, **options)


def test_a_payoff_is_a_number():
    with pytest.raises(ModelError, match="payoff of 'a' in 'x'"):
        decide.criteria({"a": {"x": math.nan}})


def test_a_criterion_that_is_absent_is_explained():
    found = decide.criteria(PLANTS)
    assert (len(found), found.get("expected")) == (5, None)
    with pytest.raises(OptionError, match="needs probabilities"):
        found["expected"]
    with pytest.raises(KeyError, match="'hurwicz'"):
        found["hurwitz"]


def test_the_result_is_a_value():
    found = decide.criteria(PLANTS)
    assert pickle.loads(pickle.dumps(found)) == found
    with pytest.raises(TypeError):
        found.regrets["small"]["good"] = 0


def test_the_table_of_results():
    assert pt.export.to_csv(decide.criteria(SHOPS, 0.8)).splitlines() == [
        "Option,Maximin,Maximax,Hurwicz (0.8),Laplace,Minimax regret,Best by",
        "kiosk,30,40,38,35,90,maximin",
        'shop,10,85,70,55,45,"laplace, regret"',
        'store,-50,130,94,40,80,"maximax, hurwicz"',
    ]


def spaced(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_the_working_of_gains():
    lines = spaced(pt.explain(decide.criteria(PLANTS, 0.6, [0.7, 0.3])))
    assert {
        "Probability 0.7 0.3",
        "large min(150, -10) = -10",
        "max(40, -10) = 40: Choose small.",
        "large max(150, -10) = 150",
        "large 0.6 × 150 + 0.4 × (-10) = 86",
        "small (100 + 40) / 2 = 70",
        "small 50 0",
        "large max(0, 50) = 50",
        "min(50, 50) = 50: Choose any of small, large, which tie.",
        "large 0.7 × 150 + 0.3 × (-10) = 102",
    } <= set(lines)


def test_the_working_of_costs():
    lines = spaced(pt.explain(decide.criteria(PLANTS, 0.6, goal="min")))
    assert {
        "Costs",
        "Minimax",
        "small max(100, 40) = 100",
        "min(100, 150) = 100: Choose small.",
        "Minimin",
        "small min(100, 40) = 40",
        "large 0.6 × (-10) + 0.4 × 150 = 54",
    } <= set(lines)


def test_a_series_of_probabilities_goes_by_its_names_and_a_set_has_no_order():
    import pandas as pd

    table = {"small": {"good": 100, "poor": 40}}
    found = decide.criteria(table, probabilities=pd.Series({"poor": 0.25, "good": 0.75}))
    assert found["expected"].values == {"small": 85}
    with pytest.raises(pt.PurtreeError, match="one for each"):
        decide.criteria(table, probabilities={0.25, 0.75})
