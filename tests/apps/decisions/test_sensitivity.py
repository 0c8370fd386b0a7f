"""Grids of cases, tornadoes and breakpoints."""

import itertools
from fractions import Fraction

import pytest
from matplotlib.legend import Legend
from pytest import approx
from support.decisions import (
    LARGE,
    SMALL,
    book,
    choice,
    coin,
)

import purtree as pt
from purtree import decide, examples, export
from purtree.decide import Branch, Decision, Model, Outcome
from purtree.errors import ModelError, OptionError


def test_factory_sensitivity():
    factory = examples.factory()
    [change] = decide.breakpoints(factory, "p_good")
    assert (change.at, change.below[0].option, change.above[0].option) == (
        Fraction(44, 61),
        SMALL,
        LARGE,
    )
    # Expanding must cost under 39/0.7 more for the small plant to stay ahead of 680.
    assert [c.at for c in decide.breakpoints(factory, "expansion_cost")] == [400 + Fraction(390, 7)]
    cases = decide.sensitivity(factory, {"p_good": [0.5, 0.7], "large_cost": [500, 600]})
    assert [case.value for case in cases] == [605, 605, 780, 719]
    swings = {s.parameter: (s.low.value, s.high.value) for s in decide.tornado(factory)}
    assert next(iter(swings)) == "p_good" and swings["large_cost"] == (800, 719)


def test_a_narrow_policy_and_an_irrational_breakpoint_are_found():
    root = Decision(
        "d",
        [
            Branch("a", amount="0.503 - x"),
            Branch("b", amount="0.0001"),
            Branch("c", amount="x - 0.503"),
        ],
    )
    assert [c.at for c in decide.breakpoints(Model(root, {"x": 0}), "x")] == [
        Fraction("0.5029"),
        Fraction("0.5031"),
    ]
    root = Decision("d", [Branch("a", amount="x^2"), Branch("b", amount=2)])
    assert [c.at for c in decide.breakpoints(Model(root, {"x": 1}), "x", 0, 3)] == approx([2**0.5])


def test_linked_probabilities_bound_the_ranges():
    model = book("three-way")
    assert [change.at for change in decide.breakpoints(model, "p_low")] == [Fraction(17, 40)]
    assert decide.sensitivity(model, "p_low")[-1].parameters == (("p_low", Fraction(11, 20)),)
    grid = decide.sensitivity(model, {"p_low": [0.1, 0.6], "p_mid": [0.1, 0.6]})
    assert [bool(case.fault) for case in grid] == [False, False, False, True]
    assert "do not go together" in export.to_text(grid)


def values_tried(model):
    return [case.parameters[0][1] for case in decide.sensitivity(model, "x")]


@pytest.mark.parametrize(
    ("value", "low", "high"), [(0, 0, 1), (0.3, 0, 1), (1, 0, 1), (5, 0, 10), (-5, -10, 0)]
)
def test_a_name_alone_takes_eleven_values_over_its_usual_range(value, low, high):
    expected = [low + Fraction(step * (high - low), 10) for step in range(11)]
    assert values_tried(Model(Outcome("x"), {"x": value})) == expected


def test_a_range_stops_where_the_model_does():
    tried = values_tried(Model(coin(1, 0, p="3 * x - 1"), {"x": 0.5}))
    assert (tried[0], tried[-1]) == (Fraction(1, 3), Fraction(2, 3))
    tried = values_tried(Model(Outcome("sqrt(0.99999999 - x)"), {"x": 0.5}))
    assert tried[-1] == approx(0.99999999, abs=1e-12)


def test_a_parameter_that_cannot_move_is_shown_to_fail():
    with pytest.raises(ModelError, match=r"With x = 0: .*divides by zero"):
        values_tried(Model(Outcome("1 / x + sqrt(-abs(x - 0.5))"), {"x": 0.5}))


def test_a_case_has_the_worth_of_each_first_option():
    [case] = decide.sensitivity(Model(choice(a="x", b=2), {"x": 0}), {"x": [3]})
    assert case.options == (("a", 3), ("b", 2))
    [case] = decide.sensitivity(Model(coin("x", 1), {"x": 0}), {"x": [3]})
    assert (case.value, case.options) == (2, ())


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"x": 5, "y": [1]}, "to a list of its values"),
        ({"x": "12"}, "to a list of its values"),
        ({}, "from 1 to"),
        ({"x": []}, "from 1 to"),
        ({"x": [1, 0]}, "With x = 0: "),
        ({"x": [0], "y": ["1/2"]}, "With x = 0, y = 1/2: "),
    ],
)
def test_bad_values_are_refused(values, words):
    with pytest.raises(pt.PurtreeError, match=words):
        decide.sensitivity(Model(Outcome("y / x"), {"x": 1, "y": 1}), values)


def test_too_many_cases_are_refused_and_not_cut_short(monkeypatch):
    monkeypatch.setattr("purtree.apps.decisions.sensitivity.MAX_CASES", 3)
    model = Model(Outcome("x"), {"x": 1})
    assert [case.value for case in decide.sensitivity(model, {"x": range(3)})] == [0, 1, 2]
    with pytest.raises(OptionError, match="from 1 to 3 cases"):
        decide.sensitivity(model, {"x": range(4)})


def test_a_tornado_moves_plain_numbers_by_a_fifth_and_puts_the_widest_first():
    model = Model(Outcome("a - b + c"), {"a": -10, "b": 20, "c": "0 * a"})
    assert [
        (s.parameter, s.low.value, s.high.value, s.size, s.base) for s in decide.tornado(model)
    ] == [
        ("b", -26, -34, 8, -30),
        ("a", -32, -28, 4, -30),
    ]


@pytest.mark.parametrize(("p", "high"), [("0.9", "0.99"), ("0.94", "0.987"), ("0.99", "0.99")])
def test_a_tornado_takes_a_shorter_step_where_it_must(p, high):
    model = Model(Outcome("sqrt(0.995 - p)"), {"p": p})
    [swing] = decide.tornado(model)
    assert swing.high.parameters == (("p", Fraction(high)),)


def test_a_tornado_keeps_years_whole():
    [swing] = decide.tornado(Model(Decision("", [Branch("go", yearly=1, years="n")]), {"n": 7}))
    assert (swing.low.value, swing.high.value) == (6, 8)


def test_a_tornado_takes_given_ranges():
    model = Model(Outcome("2 * x + y"), {"x": 1, "y": 1})
    assert [swing.size for swing in decide.tornado(model, {"x": (0, 5)})] == [10]
    with pytest.raises(OptionError, match="a low and a high"):
        decide.tornado(model, {"x": (0, 1, 2)})


def changes(*ends, **options):
    found = decide.breakpoints(Model(choice(**options), {"x": 0}), "x", *ends)
    return [(c.at, c.below[0].option, c.above[0].option) for c in found]


def test_breakpoints_are_those_strictly_within_the_range():
    options = {"a": "2 - x", "b": 0, "c": "x - 7"}
    assert changes(1, 8, **options) == [(2, "a", "b"), (7, "b", "c")]
    assert changes(3, 6.9, **options) == []
    assert changes(2, 7, a="2 - x", c="x - 7", b=0) == []


def test_a_policy_that_holds_at_one_point_is_passed_over():
    assert changes(0, 2, level=0, down="1 - x", up="x - 1") == [(1, "down", "up")]
    assert changes(0, 2, level=0, peak="abs(x - 1)") == []


def test_a_policy_may_come_back():
    assert changes(-4, 4, a="abs(x)", b=1) == [(-1, "a", "b"), (1, "b", "a")]


def test_an_irrational_breakpoint_has_ten_digits():
    assert changes(0, 3, a="x^2", b=2) == [(1.414213562, "b", "a")]


@pytest.mark.parametrize("ends", [(1, 1), (2, 1)])
def test_a_range_must_rise(ends):
    with pytest.raises(OptionError, match="low must be below high"):
        changes(*ends, a="x")


def test_a_breakpoint_is_exact_wherever_it_lies_in_the_range():
    assert changes(0, "2/3", a="1/3", b="x") == [(Fraction(1, 3), "a", "b")]
    assert changes(0, 1, a=0.999, b="x") == [(Fraction(999, 1000), "a", "b")]
    far = 10**12
    found = changes(far, far + 8, a=f"{far + 2} - x", b=0, c=f"x - {far + 7}")
    assert found == [(far + 2, "a", "b"), (far + 7, "b", "c")]


def test_a_limit_is_checked_before_memory_is_taken():
    with pytest.raises(pt.PurtreeError, match="100,000 cases"):
        decide.sensitivity(examples.factory(), {"p_good": itertools.count()})


def test_a_tornado_can_follow_a_lead():
    # The small plant gives 719 and the large one 1280 less its cost.
    factory = examples.factory()
    ranges = {"large_cost": (580, 700)}
    assert decide.tornado(factory, ranges)[0].size == 0
    [swing] = decide.tornado(factory, ranges, lead=True)
    assert (swing.lead, swing.base) == ((SMALL, LARGE), 39)
    assert (swing.low.value, swing.high.value, swing.size) == (19, 139, 120)
    [swing] = decide.tornado(factory, ranges, lead=[LARGE, SMALL])
    assert (swing.base, swing.low.value) == (-39, -19)
    assert export.to_chart([swing]).axes[0].get_xlabel() == f"Lead of {LARGE} over {SMALL}"


def test_of_costs_the_cheaper_option_leads():
    model = Model(choice(taxi=50, bus="fare", walk=30), {"fare": 10}, goal="min")
    [swing] = decide.tornado(model, {"fare": (5, 40)}, lead=True)
    assert (swing.lead, swing.low.value, swing.high.value) == (("bus", "walk"), 25, -10)


@pytest.mark.parametrize(
    ("root", "lead", "words"),
    [
        (choice(a="x"), True, "starts with a choice"),
        (coin("x", 2), True, "starts with a choice"),
        (choice(a="x", b=2), ["a", "c"], "no first option 'c'"),
        (choice(a="x", b=2), ["a", "a"], "takes two"),
        (choice(a="x", b=2), "a", "takes two"),
    ],
)
def test_a_lead_is_between_two_first_options(root, lead, words):
    with pytest.raises(OptionError, match=words):
        decide.tornado(Model(root, {"x": 1}), lead=lead)


@pytest.mark.parametrize(("goal", "above"), [("max", "sum"), ("min", "sure")])
def test_a_two_way_chart_has_a_region_for_each_policy(goal, above):
    model = Model(choice(sum="x + 2 * y", sure=13), {"x": 0, "y": 0}, goal=goal)
    cases = decide.sensitivity(model, {"x": [0, 10], "y": [0, 4, 10]})
    axes = export.to_chart(cases).axes[0]
    names = [text.get_text().strip() for text in axes.figure.findobj(Legend)[0].get_texts()]
    regions = dict(zip(names, (each.get_paths()[0] for each in axes.collections), strict=True))
    for x in (1, 5, 9):  # The border is x + 2y = 13, which passes through no case.
        y = (13 - x) / 2
        assert regions[above].contains_point((x, y + 0.1))
        assert not regions[above].contains_point((x, y - 0.1))
