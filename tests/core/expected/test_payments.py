"""Payoffs, years and discounting."""

import numpy as np
import pytest

import purtree as pt
from purtree import decide
from purtree.core.expected.arithmetic import Draws
from purtree.core.expected.figures import Payments
from purtree.decide import Branch, Decision, Model, Outcome
from purtree.errors import ModelError


def test_each_year_is_discounted_from_when_it_falls():
    later = Decision("", [Branch("more", yearly=[0, 1331])])
    model = Decision("", [Branch("go", later, amount=-50, yearly=[110])])
    assert decide.solve(model, discount=0.1).value == -50 + 100 + 1000


def test_years_without_yearly_are_refused():
    with pytest.raises(pt.PurtreeError, match="years without yearly"):
        decide.solve(Decision("", [Branch("wait", amount=5, years=3)]))


def worth(branch, **settings):
    return decide.solve(Model(Decision("", [branch]), **settings)).value


@pytest.mark.parametrize(
    ("paid", "plain", "discounted"),
    [
        ({"amount": 5, "yearly": 121, "years": 2}, 247, 5 + 110 + 100),
        ({"amount": 5, "yearly": [11, 121], "years": 2}, 137, 5 + 10 + 100),
        ({"then": Outcome(242), "yearly": [11, 0]}, 253, 10 + 200),
        ({"then": Outcome(242), "yearly": "0", "years": 2}, 242, 200),
        ({"amount": 5, "yearly": 7, "years": "0"}, 5, 5),
    ],
)
def test_a_branch_is_worth_its_present_value(paid, plain, discounted):
    assert worth(Branch("go", **paid)) == plain
    assert worth(Branch("go", **paid), discount=0.1) == discounted


def test_the_years_of_a_path_add_up():
    third = Decision("", [Branch("c", amount=64)])
    second = Decision("", [Branch("b", third, yearly="0", years=2)])
    assert worth(Branch("a", second, yearly="0", years=1), discount=1) == 8


def test_an_uncertain_discount_is_applied_draw_by_draw():
    payments = Payments({}, {}, np.array([0, 1.0]).view(Draws))
    value, year = payments.present_value(Branch("a", amount=2, yearly=8, years=2), 1)
    assert (value.tolist(), year) == ([18, 4], 3)


def test_years_go_up_to_1000():
    assert worth(Branch("go", yearly=2, years=1000)) == 2000


@pytest.mark.parametrize(
    ("paid", "words"),
    [
        ({"yearly": 1, "years": 1001}, "up to 1000"),
        ({"yearly": 1, "years": 1.5}, "whole number"),
        ({"yearly": 1, "years": -1}, "whole number"),
        ({"yearly": 1}, "given with yearly"),
        ({"yearly": [1, 2], "years": 3}, "years is 3, but yearly lists 2"),
        ({"amount": {"cost": 1}}, "never declared. List it under payoffs"),
    ],
)
def test_bad_payments_are_refused(paid, words):
    with pytest.raises(ModelError, match=words):
        worth(Branch("go", **paid))


@pytest.mark.parametrize("rate", [-0.1, 1.5])
def test_a_discount_is_from_0_to_1(rate):
    with pytest.raises(ModelError, match=f"not {rate}"):
        worth(Branch("go"), discount=rate)


def test_payoffs_are_weighted_and_must_be_named():
    weights = {"cost": -2, "health": 5, "unused": 3}
    assert worth(Branch("go", amount={"cost": 3, "health": 4}), payoffs=weights) == 14
    with pytest.raises(ModelError, match=r"say which payoff this is, as in \{cost: 3\}"):
        worth(Branch("go", amount=3), payoffs=weights)


def test_years_without_yearly_are_refused_under_any_settings():
    model = pt.decide.Decision("d", [pt.decide.Branch("rent", amount=5, years=3)])
    with pytest.raises(pt.PurtreeError, match="years without yearly"):
        pt.decide.solve(model, discount=0.1)
