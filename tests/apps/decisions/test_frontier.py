"""Cost against effect."""

import random
from fractions import Fraction
from itertools import permutations

import pytest
from support.decisions import (
    book,
    choice,
)

from purtree import decide
from purtree.decide import Branch, Decision, Model, Outcome
from purtree.errors import OptionError


def test_the_five_treatments():
    model = book("treatments")
    assert decide.solve(model).value == 187_200
    assert [
        (r.cost, float(r.effect), r.icer, r.dominated)
        for r in decide.frontier(model, "cost", "qaly")
    ] == [
        (2600, 5.6, None, None),
        (11400, 5.9, None, "extendedly"),
        (16800, 6.8, Fraction(35500, 3), None),
        (32000, 6.5, None, "strictly"),
        (41400, 7.4, 41000, None),
    ]


def test_a_harm_is_a_negative_effect():
    options = [
        Branch("none", amount={"deaths": 0.1}),
        Branch("treat", amount={"cost": 10_000, "deaths": 0.02}),
    ]
    table = decide.frontier(Model(Decision("", options), payoffs={"cost": -1, "deaths": -1e6}))
    assert [row.icer for row in table] == [None, 125_000]


def table(*points):
    """The ICER and the dominance of options that have these costs and effects, cheapest first."""
    options = [Branch(i, amount={"cost": c, "qaly": q}) for i, (c, q) in enumerate(points)]
    rows = decide.frontier(Model(Decision("", options), payoffs={"cost": -1, "qaly": 1}))
    return [(row.icer, row.dominated) for row in rows]


def test_one_option_can_dominate_several_extendedly():
    assert table((0, 0), (1, 1), (11, 2), (31, 3), (61, 4), (65, 33)) == [
        (None, None),
        (1, None),
        *[(None, "extendedly")] * 3,
        (2, None),
    ]


def test_options_on_one_line_or_one_point_are_not_dominated():
    assert table((0, 0), (2, 1), (2, 1), (4, 2)) == [(None, None), (2, None), (2, None), (2, None)]


def test_the_same_effect_for_more_or_less_for_the_same_is_dominated():
    assert table((5, 1), (5, 2), (6, 2)) == [(None, None), (None, "strictly"), (None, "strictly")]


def two_payoffs(weights, goal="max"):
    return Model(choice(only={"a": 2, "b": 3}), payoffs=weights, goal=goal)


@pytest.mark.parametrize(
    ("weights", "goal", "named", "expected"),
    [
        ({"a": -1, "b": 5}, "max", {}, (2, 3, ("a", "b"))),
        ({"a": 5, "b": -1}, "max", {}, (3, 2, ("b", "a"))),
        ({"a": 0, "b": -1}, "max", {}, (3, 2, ("b", "a"))),
        ({"a": -5, "b": 1}, "min", {}, (3, 2, ("b", "a"))),
        ({"a": 1, "b": 5}, "max", {}, (-2, 3, ("−a", "b"))),
        ({"a": 1, "b": 5}, "min", {}, (2, -3, ("a", "−b"))),
        ({"a": 1, "b": 0}, "max", {}, (2, 3, ("a", "b"))),
        ({"a": 0, "b": 1}, "max", {}, (2, 3, ("a", "b"))),
        ({"a": -1, "b": -5}, "max", {"effect": "a"}, (3, -2, ("b", "−a"))),
        ({"a": -1, "b": -5}, "max", {"cost": "b"}, (3, -2, ("b", "−a"))),
    ],
)
def test_the_weights_say_which_payoff_is_the_cost(weights, goal, named, expected):
    found = decide.frontier(two_payoffs(weights, goal), **named)
    [row] = found
    assert (row.cost, row.effect, (found.cost, found.effect)) == expected


@pytest.mark.parametrize(
    ("model", "names", "words"),
    [
        (Model(Outcome(), payoffs={"a": 1}), (), "needs a model with two payoffs"),
        (two_payoffs({"a": -1, "b": 1}), ("a", "c"), "no payoff 'c'"),
        (two_payoffs({"a": -1, "b": 1}), ("a", "a"), "must be two payoffs"),
    ],
)
def test_a_frontier_needs_two_payoffs(model, names, words):
    with pytest.raises(OptionError, match=words):
        decide.frontier(model, *names)


def standing(point, points):
    """By the definitions, trying every other option and every mixture of two."""
    cost, effect = point
    others = points - {point}
    if any(c <= cost and e >= effect for c, e in others):
        return "strictly"
    for (c0, e0), (c1, e1) in permutations(others, 2):
        if e0 < effect < e1 and c0 + (c1 - c0) * Fraction(effect - e0, e1 - e0) < cost:
            return "extendedly"
    return None


@pytest.mark.parametrize("seed", range(10))
def test_dominance_is_as_defined(seed):
    draw = random.Random(seed).randrange
    points = {(10 * step + draw(25), step + draw(2)) for step in range(9)}
    ordered = sorted(points, key=lambda point: (point[0], -point[1]))
    assert [kind for _, kind in table(*ordered)] == [standing(p, points) for p in ordered]


def test_each_icer_is_against_the_last_cheaper_option():
    rows = table((0, 0), (1, 1), (3, 2), (13, 3), (24, 4))
    assert [icer for icer, _ in rows] == [None, 1, 2, 10, 11]


def test_the_printed_increments_give_the_printed_icer():
    options = {"none": (100, 0.00101), "screen": (112.5, 0.00135), "waste": (200, 0.0012)}
    branches = [Branch(name, amount={"cost": c, "qaly": q}) for name, (c, q) in options.items()]
    found = decide.frontier(Model(Decision("plan", branches), payoffs={"cost": -1, "qaly": 1}))
    assert [row.added_cost for row in found] == [None, 12.5, None]
    assert [row.added_effect for row in found] == [None, Fraction(34, 100_000), None]
    lines = [" ".join(line.split()) for line in str(found).splitlines()]
    assert "cost qaly Δ cost Δ qaly ICER Dominated Strategy" in lines
    assert "112.5 0.00135 12.5 0.00034 36764.71 screen" in lines
