"""Probabilities as they are written, and as tests revise them."""

import math
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.decisions import (
    book,
    chance,
    choice,
    coin,
    fewer,
)

import purtree as pt
from purtree import decide
from purtree.core.expected.beliefs import posterior
from purtree.core.expected.revisions import revisions
from purtree.decide import Branch, Chance, Model, Outcome
from purtree.errors import ModelError

TENTHS = st.integers(1, 9).map(lambda n: Fraction(n, 10))


def test_the_oil_problem():
    solution = decide.solve(oil := book("oil"))
    assert (solution.value, solution.at(["no survey"]).value) == (123, 100)
    assert [rule.conclusion for rule in pt.to_rules(solution)] == ["do the survey", "drill", "sell"]
    paths = [["favorable"], ["favorable", "drill", "oil"], ["unfavorable", "drill", "oil"]]
    shares = [solution.at(["do the survey", *path]).probability for path in paths]
    assert shares == [Fraction(3, 10), Fraction(1, 2), Fraction(1, 7)]
    assert decide.evpi(oil, "land") == decide.information(oil, "land").value == 119.5
    assert decide.evpi(oil, "sounding") == 30
    assert [case.value for case in decide.sensitivity(oil, {"p_oil": [0, 1]})] == [90, 700]
    assert decide.breakpoints(oil, "p_oil")[0].at == Fraction(68, 404)
    assert "1/7 ≈ 0.1429" in pt.explain(oil, lang="zh")


@fewer
@given(st.permutations(["truth", "a", "b"]), st.lists(TENTHS, min_size=5, max_size=5))
def test_paths_have_their_joint_probability_in_any_order(order, numbers):
    prior, yes = numbers[0], {"a": numbers[1:3], "b": numbers[3:]}
    node = Outcome()
    for name in reversed(order):
        shares = (prior, "rest") if name == "truth" else (None, None)
        node = Chance(
            name, [Branch(r, node, probability=p) for r, p in zip("01", shares, strict=True)]
        )
    tests = [decide.Test(n, "truth", {t: {0: yes[n][t], 1: "rest"} for t in (0, 1)}) for n in "ab"]
    solution = decide.solve(Model(node, tests=tests))
    for path in product("01", repeat=3):
        seen = dict(zip(order, map(int, path), strict=True))
        expected = abs(seen["truth"] - prior) * math.prod(
            abs(seen[n] - yes[n][seen["truth"]]) for n in "ab"
        )
        assert math.prod(solution.at(path[:n]).probability for n in (1, 2, 3)) == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ((0.2, "rest", "rest"), ["2/5", "2/5"]),
        ((0, 1, "rest"), [1, 0]),
        ((1 / 3, 1 / 3, 1 / 3), ["1/3", "1/3"]),
        (("0.5 + 1e-10", "0.5 + 1e-10", "rest"), ["1/2", 0]),
    ],
)
def test_probabilities_are_completed_to_a_sum_of_one(written, expected):
    shares = [node.probability for node in decide.solve(chance(*written)).nodes[1:]]
    assert (sum(shares), shares[1:]) == (1, list(map(Fraction, expected)))


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ((0.5, 0.4), "sum to 0.9,"),
        ((0.5, 0.6), "sum to 1.1,"),
        ((1.2, "rest"), "sum to 1.2,"),
        ((0.5, 0.50000001), "sum to 1.00000001,"),
        ((-0.1, "rest"), "negative: -0.1"),
        ((1, None), "'1' needs a probability"),
    ],
)
def test_bad_probabilities_are_refused(written, words):
    with pytest.raises(ModelError, match=words):
        decide.solve(chance(*written))


def sensor(name="sensor", of="coin", right=0.8):
    likelihood = {"heads": {"up": right, "down": "rest"}, "tails": {"up": "rest", "down": right}}
    return decide.Test(name, of, likelihood)


def reading(then, name="sensor"):
    return Chance(name, [Branch("up", then), Branch("down", then)])


def test_after_an_impossible_result_the_prior_stays():
    root = reading(reading(coin(1, 0, p=0.3), "second"))
    tests = [sensor(right=1), sensor("second", right=1)]
    solution = decide.solve(Model(root, tests=tests))
    assert solution.at(["up", "down"]).probability == 0
    assert solution.at(["up", "down", "heads"]).probability == 1
    assert posterior({"a": 0.25, "b": 0.75}, {"a": 0, "b": 0}) == {"a": 0.25, "b": 0.75}


def test_a_test_says_nothing_of_another_chance():
    root = reading(coin(coin(1, 0, "other"), reading(Outcome(), "second")))
    solution = decide.solve(Model(root, tests=[sensor(), sensor("second", "other")]))
    assert solution.at(["up", "heads"]).probability == Fraction(4, 5)
    assert solution.at(["up", "heads", "heads"]).probability == Fraction(1, 2)


def test_the_prior_is_written_at_any_one_node():
    bare = Chance("coin", [Branch("heads", amount=10), Branch("tails")])
    for root in (choice(a=bare, b=coin(0, 0, p=0.3)), choice(b=coin(0, 0, p=0.3), a=bare)):
        assert decide.solve(Model(root, tests=[sensor()])).value == 3


@pytest.mark.parametrize(
    ("root", "tests", "words"),
    [
        (coin(1, 0), [sensor(), sensor()], "'sensor' is given twice"),
        (coin(1, 0), [sensor(of="dice")], "'dice', which is no chance node"),
        (reading(coin(1, 0)), [sensor(), sensor("b", of="sensor")], "which is no chance node"),
        (chance(1, name="coin"), [sensor()], "needs a likelihood for each outcome"),
        (Chance("coin", []), [sensor()], "sum to 0"),
        (coin(coin(1, 0), 0, "sensor"), [sensor()], "a test's node has no probabilities"),
        (Chance("sensor", [Branch("up", coin(1, 0))]), [sensor()], "the results that can occur"),
        (reading(coin(1, 0), "senser"), [sensor()], "is no test. Did you mean 'sensor'"),
    ],
)
def test_a_test_must_fit_the_tree(root, tests, words):
    with pytest.raises(ModelError, match=words):
        decide.solve(Model(root, tests=tests))


def test_bayes_table_is_given_once_for_each_state_of_knowledge():
    second = reading(coin(1, 0), "second")
    twice = choice("sensor", a=reading(second), b=reading(reading(second)))
    root = reading(coin(twice, twice, "other"), "third")
    tests = [sensor(), sensor("second"), sensor("third", "other")]
    tables = list(revisions(decide.solve(Model(root, tests=tests))))
    assert [(table.test, table.given) for table in tables] == [
        ("third", ()),
        ("sensor", ()),
        ("second", (("sensor", "up"),)),
        ("second", (("sensor", "down"),)),
    ]
    assert tables[2].prior == {"heads": Fraction(4, 5), "tails": Fraction(1, 5)}
    assert tables[2].joint["up"] == {"heads": Fraction(16, 25), "tails": Fraction(1, 25)}
    assert not list(revisions(decide.solve(coin(1, 0))))
