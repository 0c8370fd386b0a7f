"""Draws of uncertain parameters."""

import math
from statistics import NormalDist

import pytest
from attrs import evolve
from pytest import approx
from support.decisions import (
    WELL_FILE,
    book,
    chance,
    choice,
    coin,
)

import purtree as pt
from purtree import decide, examples
from purtree.decide import Branch, Chance, Decision, Model, Outcome
from purtree.errors import ModelError, OptionError


def beta_cdf(x, a, b):
    """For whole a and b, the chance of at least a successes in a + b - 1 trials."""
    n = a + b - 1
    return sum(math.comb(n, k) * x**k * (1 - x) ** (n - k) for k in range(a, n + 1))


def test_the_factory_with_an_uncertain_demand():
    model = evolve(examples.factory(), uncertain={"p_good": "beta(7, 3)"})
    found = decide.simulate(model, 200_000)
    assert found.best["build the large plant"] == pytest.approx(
        1 - beta_cdf(44 / 61, 7, 3), abs=0.004
    )
    assert found.evpi == pytest.approx(82.71, abs=1)
    assert found.standard_error == pytest.approx(
        570 * math.sqrt(21 / 1100) / 200_000**0.5, rel=0.01
    )
    assert found.mean == pytest.approx(719, abs=4 * found.standard_error)
    assert (
        decide.simulate(model, 50, 1)
        == decide.simulate(model, 50, 1)
        != decide.simulate(model, 50, 2)
    )


def test_later_decisions_do_not_know_the_draw():
    later = Decision("later", [Branch("bet", amount="x"), Branch("pass", amount=1)])
    model = Model(
        Decision("now", [Branch("go", later)]), {"x": 0}, uncertain={"x": "uniform(-4, 4)"}
    )
    found = decide.simulate(model, 100_000)
    assert (found.mean, found.evpi) == (1, pytest.approx(9 / 16, abs=0.02))


def test_draws_pass_through_all_the_arithmetic():
    model = decide.load(WELL_FILE)
    narrow = {name: f"normal({value}, 0)" for name, value in model.parameters}
    found = decide.simulate(model, 5, uncertain=narrow, criterion="expected")
    assert found.mean == pytest.approx(float(decide.solve(model, criterion="expected").value))


def test_a_dirichlet_and_the_acceptability_curve():
    found = decide.simulate(book("three-way"), 100_000, uncertain={"sales": "dirichlet(1, 1, 2)"})
    assert found.mean == pytest.approx(125, abs=0.5)
    options = [Branch("none"), Branch("pill", amount={"cost": 100, "qaly": "q"})]
    model = Model(
        Decision("", options),
        {"q": 0},
        payoffs={"qaly": 1, "cost": -1},
        uncertain={"q": "uniform(0, 1)"},
    )
    curve = decide.simulate(model, prices=[50, 200, 400]).acceptability
    assert [shares["pill"] for _, shares in curve] == pytest.approx([0, 0.5, 0.75], abs=0.02)


def test_at_the_models_own_price_the_curve_is_the_simulation():
    found = decide.simulate(decide.load(WELL_FILE), 2000, prices=[5], criterion="expected")
    assert found.acceptability == ((5, found.best),)


def uncertain(root, distribution="uniform(0, 1)", **settings):
    return Model(root, {"x": 0.5}, uncertain={"x": distribution}, **settings)


@pytest.mark.parametrize(
    ("text", "cdf", "mean", "variance"),
    [
        ("uniform(0, 100)", lambda x: x / 100, 50, 100**2 / 12),
        ("Normal(max(1, 5), 2)", NormalDist(5, 2).cdf, 5, 4),
        ("beta(2, 5)", lambda x: beta_cdf(x, 2, 5), 2 / 7, 10 / (49 * 8)),
        ("gamma(3, 2)", lambda x: 1 - math.exp(-x / 2) * (1 + x / 2 + x**2 / 8), 6, 12),
        (
            "triangular(0, 1, 4)",
            lambda x: x**2 / 4 if x < 1 else 1 - (4 - x) ** 2 / 12,
            5 / 3,
            13 / 18,
        ),
        (
            "lognormal(1, 0.3)",
            lambda x: NormalDist(1, 0.3).cdf(math.log(x)),
            math.exp(1.045),
            math.expm1(0.09) * math.exp(2.09),
        ),
    ],
)
def test_the_interval_holds_95_percent_of_the_distribution(text, cdf, mean, variance):
    found = decide.simulate(uncertain(Outcome("x"), text), 40_000)
    assert [cdf(found.low), cdf(found.high)] == approx([0.025, 0.975], abs=0.003)
    assert found.standard_error == approx(math.sqrt(variance) / 200, rel=0.02)
    assert found.mean == approx(mean, abs=4 * math.sqrt(variance) / 200)
    assert (found.evpi, dict(found.best), found.acceptability) == (0, {}, ())


def test_the_standard_error_of_two_draws_is_half_their_distance():
    found = decide.simulate(uncertain(Outcome("x")), 2)
    assert found.standard_error == approx((found.high - found.low) / 0.95 / 2)


def test_with_costs_the_cheapest_option_is_best():
    found = decide.simulate(uncertain(choice(a="x", b=0.25), goal="min"))
    assert dict(found.best) == approx({"a": 0.25, "b": 0.75}, abs=0.02)
    assert (found.mean, found.evpi) == (0.25, approx(1 / 32, abs=0.003))


def test_a_result_teaches_about_the_parameter_behind_it():
    # By Laplace's rule, a head makes the next 2/3 likely.
    bet = choice(bet=coin(3, 0, "second", p="x"), stop=1.5)
    root = Decision("", [Branch("pay", coin(bet, bet, p="x"), amount=-1)])
    found = decide.simulate(uncertain(root))
    assert found.solution.at(["pay", "heads", "bet", "heads"]).probability == approx(
        2 / 3, abs=0.01
    )
    assert found.solution.at(["pay", "heads", "bet", "heads"]).sunk == approx(2)
    assert [c.option for c in found.solution.strategy.choices] == ["pay", "bet", "stop"]
    assert (found.mean, found.best["pay"]) == (approx(0.75, abs=0.02), 1)


def test_a_branch_that_is_never_reached_keeps_its_figures():
    solution = decide.simulate(uncertain(coin(coin(4, 0, "second"), "x", p=0)), 10).solution
    assert solution.at("heads").value == 2


def test_a_chance_at_the_root_has_no_best_option():
    found = decide.simulate(uncertain(coin("x", 2), "uniform(4, 4)"), 10)
    assert (found.mean, found.evpi, dict(found.best)) == (3, 0, {})


@pytest.mark.parametrize(("rate", "expected"), [(0, 242), (0.1, 210)])
def test_a_discount_may_be_drawn(rate, expected):
    root = Decision("", [Branch("go", yearly=121, years=2)])
    model = uncertain(root, f"uniform({rate}, {rate})", discount="x")
    assert decide.simulate(model, 2).mean == approx(expected)


def test_batches_do_not_change_the_draws(monkeypatch):
    model = uncertain(choice(a="x", b=0.4))
    whole = decide.simulate(model, 250)
    monkeypatch.setattr("purtree.apps.decisions.simulate._BATCH", 1)
    parts = decide.simulate(model, 250)
    assert (parts.mean, parts.low, parts.evpi, parts.best) == (
        whole.mean,
        whole.low,
        whole.evpi,
        whole.best,
    )


def test_a_parameter_that_is_set_is_not_drawn():
    both = {"x": "uniform(0, 1)", "y": "uniform(2, 2)"}
    model = Model(Outcome("x + y"), {"x": 0, "y": 0}, uncertain=both)
    assert decide.simulate(model, 2, parameters={"x": 5}).mean == 7


PILL = choice(none=0, pill={"cost": 100, "qaly": "x"})


@pytest.mark.parametrize(("cost", "qaly", "highest"), [(-2, 600, 600), (-2, 0, 2), (0, 600, 2)])
def test_the_usual_prices_reach_twice_the_models_own(cost, qaly, highest):
    model = uncertain(PILL, payoffs={"cost": cost, "qaly": qaly})
    prices = [price for price, _ in decide.simulate(model, 2).acceptability]
    assert prices == approx([highest * step / 20 for step in range(21)])


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (Model(Outcome()), {}, "needs a distribution"),
        (uncertain(Outcome(), risk_tolerance=1), {}, "works by expected value"),
        (uncertain(choice(a=1)), {"prices": [1]}, "prices needs"),
        (uncertain(coin(0, 0), payoffs={"a": 1, "b": 1}), {"prices": [1]}, "prices needs"),
        (uncertain(Outcome(), "cauchy(0, 1)"), {}, "is none of"),
        (uncertain(Outcome(), "0.5"), {}, "is none of"),
        (uncertain(Outcome(), "uniform(2, 1)"), {}, "nothing to draw"),
        (uncertain(Outcome(), "beta(0, 1)"), {}, "cannot take 0, 1"),
        (uncertain(Outcome(), "dirichlet(1, 1)"), {}, "a Dirichlet is for a chance node"),
        (Model(coin(1, 0), uncertain={"coin": "beta(1, 1)"}), {}, "it is no parameter"),
        (Model(coin(1, 0), uncertain={"coin": "dirichlet(0, 0)"}), {}, "nothing to draw"),
        (Model(coin(1, 0), uncertain={"coin": "dirichlet(1, 1, 1)"}), {}, "takes 2 numbers"),
        (
            Model(
                choice(a=coin(1, 0), b=Chance("coin", coin(1, 0).branches[::-1])),
                uncertain={"coin": "dirichlet(1, 1)"},
            ),
            {},
            "order of the branches",
        ),
        (
            uncertain(Decision("", [Branch("go", yearly=1, years="2 * x")])),
            {},
            "cannot be uncertain",
        ),
        (uncertain(coin(1, 0, p="x"), "uniform(-1, 1)"), {}, "negative: -0.99"),
        (uncertain(coin(1, 0, p="x"), "uniform(0, 2)"), {}, "sum to 1.99"),
        (uncertain(Outcome(), "uniform(-1, 1)", discount="x"), {}, "not -0.99"),
        (uncertain(Outcome(), "uniform(0, 2)", discount="x"), {}, "not 1.99"),
    ],
)
def test_what_cannot_be_simulated_is_refused(model, options, words):
    with pytest.raises(pt.PurtreeError, match=words):
        decide.simulate(model, **options)


def test_a_dirichlet_may_rule_out_a_result():
    assert decide.simulate(
        Model(coin(1, 5), uncertain={"coin": "dirichlet(0, 1)"}), 5
    ).mean == approx(5)


def test_draws_may_be_out_of_range_only_together():
    both = dict.fromkeys("ab", "uniform(0, 0.9)")
    with pytest.raises(ModelError, match="out of range together"):
        decide.simulate(Model(chance("a", "b", "rest"), {"a": 0, "b": 0}, uncertain=both), 100)


@pytest.mark.parametrize(("limit", "size"), [("MAX_DRAWS", 10), ("MAX_WORK", 10 * 3)])
def test_the_limits_on_draws_are_exact(monkeypatch, limit, size):
    monkeypatch.setattr(f"purtree.apps.decisions.simulate.{limit}", size)
    assert decide.simulate(uncertain(coin("x", 0)), 10).draws == 10
    with pytest.raises(OptionError, match="The limit is"):
        decide.simulate(uncertain(coin("x", 0)), 11)


def test_the_values_of_each_option_in_each_draw():
    root = choice(sure=4, risky="x", double="2 * x - 6")
    found = decide.simulate(Model(root, {"x": 5}, uncertain={"x": "uniform(0, 10)"}), 20_000)
    sure, risky, double = found.values.values()
    assert list(found.values) == ["sure", "risky", "double"]
    assert sure.tolist() == [4] * 20_000
    assert double == approx(2 * risky - 6)
    assert (risky.mean(), risky.var()) == approx((5, 100 / 12), rel=0.03)
    assert found.best["double"] == approx((risky > 6).mean(), abs=1e-12)
    with pytest.raises(ValueError, match="read-only"):
        risky[0] = 0


def test_the_values_allow_for_later_decisions():
    root = choice(wait=choice("later", buy="x", refuse=0), leave=1)
    found = decide.simulate(Model(root, {"x": 0}, uncertain={"x": "uniform(-1, 1)"}), 4000)
    assert found.values["wait"].min() == 0
    assert found.values["wait"].mean() == approx(0.25, abs=0.02)


def test_without_a_first_decision_no_option_has_values():
    model = Model(coin("x", 0), {"x": 1}, uncertain={"x": "uniform(0, 2)"})
    assert decide.simulate(model, 10).values == {}
