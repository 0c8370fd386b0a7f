"""A solved decision model in words and tables."""

import math
from fractions import Fraction

import numpy as np
import pytest
from support.decisions import choice, coin

from purtree import decide
from purtree.base.words import words
from purtree.core.expected import text
from purtree.core.expected.distributions import sampler
from purtree.core.expected.resolve import resolve
from purtree.decide import Branch, Chance, Decision, Model, Outcome
from purtree.errors import ModelError

SAY = words("en")


def lines(blocks):
    """Each paragraph and heading, and each row of a table with | between its cells."""
    found = []
    for block in blocks:
        if hasattr(block, "rows"):
            found += ["|".join(row) for row in (block.header, *block.rows)]
        else:
            found.append(getattr(block, "text", block))
    return found


@pytest.mark.parametrize(
    ("write", "number", "written"),
    [
        (text.probability, Fraction(2, 3), "0.6667"),
        (text.probability, Fraction(2, 300), "0.006667"),
        (text.probability, 2 / 3 * 1e-12, "6.667e-13"),
        (text.probability, 0, "0"),
        (text.probability, math.nan, "-"),
        (text.money, 10**20, "1" + "0" * 20),
        (text.money, -100.12345, "-100.12"),
        (text.money, 99.12346, "99.1235"),
        (text.money, math.inf, "∞"),
        (text.signed, -2, "(-2)"),
        (text.signed, 0, "0"),
        (text.exactly, Fraction(1, 4), "0.25"),
        (text.exactly, Fraction(-1000, 3001), "-1000/3001 ≈ -0.3332"),
        (text.exactly, Fraction(1000, 30001), "0.03333"),
        (text.exactly, 1 / 3, "0.3333"),
    ],
)
def test_a_number_keeps_four_significant_digits(write, number, written):
    assert write(number) == written


def test_the_decimals_of_so_many_digits():
    assert [text.decimals_for(size, 3) for size in (-0.05, 5, 5000, 0, math.inf)] == [
        4,
        2,
        -1,
        0,
        0,
    ]


def test_a_solution_marks_the_options_that_are_rejected_or_tied():
    options = [Branch("bet", coin(10, 0), amount=-1), Branch("keep", amount=4), Branch("quit")]
    solution = decide.solve(Model(Decision("play", options), name="Game"))
    assert lines(text.whole_solution(solution, SAY)) == [
        "Game",
        "Expected value: 4",
        "Value|Amount|Probability|Branch",
        "4|||□ play",
        "4|-1||├─ bet ○ coin",
        "10|10|0.5|│  ├─ heads",
        "0||0.5|│  └─ tails",
        "4|4||├─ keep (tied)",
        "0|||└─ ✗ quit (rejected)",
        SAY["legend"],
        "Policy",
        "Follow each rule as its conditions come true.",
        "#|Chance|Value|Rule",
        "1|1|4|FIRST bet",
    ]
    sunk = text.solution_blocks(solution, SAY, sunk=True)
    assert lines(sunk)[2:10:3] == [
        "With sunk costs|Amount|Probability|Branch",
        "9|10|0.5|│  ├─ heads",
        "0|||└─ ✗ quit (rejected)",
    ]
    assert sunk[2].align == ">>><" and SAY["legend"] not in sunk


@pytest.mark.parametrize(
    ("settings", "first"),
    [
        ({"criterion": "maximin"}, "Worst case: 0"),
        ({"risk_tolerance": 1e12}, "Certainty equivalent: 5"),
        ({"utility": {0: 0, 2: 0.5, 10: 1}}, "Certainty equivalent: 2"),
    ],
)
def test_the_worth_is_named_after_the_attitude(settings, first):
    found = lines(text.solution_blocks(decide.solve(Model(coin(10, 0), **settings)), SAY))
    assert (found[0], found[-1]) == (first, SAY["no decision"])
    assert (
        found[1].startswith("Utility|") == found[3].startswith("1|10|") == ("utility" in settings)
    )


@pytest.mark.parametrize(
    ("branch", "discount", "paid", "terms"),
    [
        (Branch("a"), 0, 0, []),
        (
            Branch("a", Outcome(3), amount=-5, yearly=2, years=4),
            0,
            6,
            ["-5", "2 a year for 4 years", "+3"],
        ),
        (Branch("a", coin(0, 0), yearly=11, years=1), 0.1, 10, ["11 for 1 year", "worth 10 now"]),
        (Branch("a", amount=2, yearly=0, years=3), 0, 1, ["+2", "1 on average"]),
        (Branch("a", yearly=[1, 2, 3, 4, 5]), 0, 15, ["1, 2, 3, 4, 5 by year"]),
        (Branch("a", yearly=[1] * 6), 0, 6, ["1, 1, 1, 1, 1, … by year"]),
    ],
)
def test_a_branch_shows_the_problems_own_figures(branch, discount, paid, terms):
    solution = decide.solve(Model(choice(a=1, b=2), discount=discount))
    assert text.terms_of(solution, branch, paid, SAY) == terms
    note = ["Amounts are discounted to the start at 10% a year."] if discount else []
    assert text.discount_note(solution, SAY) == note


def test_strategies_in_lines_and_in_a_table():
    model = Model(choice(stop=1, go=coin(choice("next", more=4, less=2), 0)))
    found = decide.strategies(model)
    assert [text.plan(s.choices) for s in found] == ["go; heads → more", "stop", "go; heads → less"]
    assert text.plan([]) == "-"
    for criterion, first in ("expected", "Expected value"), ("maximin", "Value"):
        table = text.strategy_table(decide.strategies(model, criterion=criterion), SAY)
        assert lines(table.blocks)[1].split("|")[0] == first
    names = [branch.name for branch in text.branches_of(decide.solve(model))]
    assert names == ["", "stop", "go", "heads", "tails", "more", "less"]


def test_bayes_table():
    likelihood = {"heads": {"yes": 0.5, "no": 0.5}, "tails": {"yes": 1, "no": 0}}
    root = Chance("look", [Branch(result, coin(1, 0)) for result in ("yes", "no")])
    solution = decide.solve(Model(root, tests=[decide.Test("look", "coin", likelihood)]))
    found = lines(text.bayes_blocks(solution, SAY))
    assert found[:5] == [
        "Bayes' rule",
        "look|coin|Prior|Likelihood|Joint|Posterior",
        "yes|heads|0.5|0.5|0.25|1/3 ≈ 0.3333",
        "yes|tails|0.5|1|0.5|2/3 ≈ 0.6667",
        "yes|Σ|||0.75|",
    ]
    assert found[-2] == "no|tails|0.5|0|0|0"


def test_each_of_several_payoffs_has_its_expectation():
    root = coin({"cost": 4, "health": 1}, {"cost": 2})
    both, one = (decide.solve(Model(root, payoffs={"cost": w, "health": 10})) for w in (-1, 0))
    assert lines(text.payoff_blocks(both, SAY))[-2:] == ["cost|-1|3", "health|10|0.5"]
    assert text.payoff_blocks(one, SAY) == []


def draws(name, distribution):
    model = Model(coin("p", 0), {"p": 2}, uncertain={name: distribution})
    return sampler(model, name, resolve(model))(np.random.default_rng(0), 4000)


@pytest.mark.parametrize(
    ("name", "distribution", "mean"),
    [
        ("p", "Beta(p, 6)", 0.25),
        ("p", "uniform(p, max(1, p))", 2),
        ("p", "triangular(0, 3, 3)", 2),
        ("coin", "dirichlet(3, 1)", [0.75, 0.25]),
        ("coin", "dirichlet(3, 0)", [1, 0]),
    ],
)
def test_draws_have_the_mean_of_their_distribution(name, distribution, mean):
    assert draws(name, distribution).mean(axis=0) == pytest.approx(mean, rel=0.03)


@pytest.mark.parametrize(
    ("name", "distribution", "fault"),
    [
        ("p", "3", "is none of"),
        ("p", "cauchy(1)", "is none of"),
        ("p", "dirichlet(1, 1)", "for a chance node"),
        ("q", "beta(1, 1)", "no parameter"),
        ("p", "beta(1)", "takes 2 numbers"),
        ("coin", "dirichlet(1, 1, 1)", "takes 2 numbers"),
        ("p", "uniform(2, 1)", "nothing to draw"),
        ("coin", "dirichlet(0, 0)", "nothing to draw"),
        ("p", "normal(0, -1)", "cannot take"),
    ],
)
def test_a_bad_distribution_is_named(name, distribution, fault):
    with pytest.raises(ModelError, match=fault):
        draws(name, distribution)
