"""Exact numbers, expressions and parameters."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

from purtree import decide
from purtree.core.expected.arithmetic import Draws, evaluate, tidy, tied
from purtree.decide import Model, Outcome
from purtree.errors import ModelError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1 + 0.2", Fraction(3, 10)),
        ("7 - 2 * 3", 1),
        ("6 / 4", Fraction(3, 2)),
        ("6 / 3", 2),
        ("25%", Fraction(1, 4)),
        ("2^-2", Fraction(1, 4)),
        ("(2/3)^2", Fraction(4, 9)),
        ("3²", 9),
        ("１２ ÷ 4 × −½", Fraction(-3, 2)),
        ("min(3, 1, 2)", 1),
        ("max(1, 3, 2)", 3),
        ("abs(-4)", 4),
        ("1e100", 10**100),
        ("-1e100", -(10**100)),
        ("x", 5),
        (0.7, Fraction(7, 10)),
        (Decimal("0.25"), Fraction(1, 4)),
    ],
)
def test_arithmetic_on_decimals_is_exact(text, expected):
    value = evaluate(text, {"x": 5})
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exp(1)", math.e),
        ("log(exp(2))", 2),
        ("log(8, 2)", 3),
        ("sqrt(9)", 3),
        ("4^0.5", 2),
        ("sqrt(9)^2", 9),
        ("sqrt(9) / 2", 1.5),
        ("6 / sqrt(9)", 2),
    ],
)
def test_functions_give_plain_floats(text, expected):
    value = evaluate(text, {})
    assert (value, type(value)) == (approx(expected), float)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("1e101", "within ±1e100"),
        ("-1e101", "within ±1e100"),
        (-(10**101), "within ±1e100"),
        (math.nan, "within ±1e100"),
        ("1 / 0", "divides by zero"),
        ("log(0)", "no numeric value"),
        ("sqrt(-1)", "no numeric value"),
        (True, "no numeric value"),
        (None, "no numeric value"),
        (np.array(1), "no numeric value"),
        ("7 // 2", "not arithmetic"),
        ("sin(1)", "not arithmetic"),
        ("(1 + 2)(3)", "not arithmetic"),
        ("max(1, **2)", "not arithmetic"),
        ("y", "'y' is not a parameter"),
    ],
)
def test_what_has_no_value_is_refused(given, words):
    with pytest.raises(ModelError, match=words):
        evaluate(given, {})


def test_an_expression_may_have_500_characters():
    longest = "10" + "+1" * 249
    assert evaluate(longest, {}) == 259
    with pytest.raises(ModelError, match="limit of 500"):
        evaluate(longest + "0", {})


def test_a_fraction_of_over_2048_bits_becomes_a_float():
    assert type(tidy(Fraction(2**2047 + 1, 2**2047))) is Fraction
    assert type(tidy(Fraction(2**2048 + 1, 2**2048))) is float
    assert evaluate("(2/3)^1024", {}) == Fraction(2**1024, 3**1024)
    for inexact in ("(2/3)^1025", "(3/2)^-1025", "(1/4)^700"):
        assert type(evaluate(inexact, {})) is float


def test_only_floats_tie_within_rounding():
    assert tied(0.1 + 0.2, Fraction(3, 10))
    assert tied(Fraction(3, 10), 0.1 + 0.2)
    assert not tied(1, 1 + Fraction(1, 10**15))


def test_parameters_follow_from_each_other_in_any_order():
    model = Model(Outcome("c"), {"c": "a * b", "b": "a + 1", "a": 2})
    assert decide.solve(model).value == 6
    assert decide.solve(model, parameters={"a": 3}).value == 12


@pytest.mark.parametrize("name", ["rest", "two words", "1st"])
def test_a_parameter_needs_a_free_name(name):
    with pytest.raises(ModelError, match="cannot name a parameter"):
        decide.solve(Model(Outcome(), {name: 1}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exp(x)", [math.e, math.e**4]),
        ("log(x, 2)", [0, 2]),
        ("sqrt(x)", [1, 2]),
        ("x^2", [1, 16]),
        ("min(1e30, 1e40, x)", [1, 4]),
        ("2^x", [2, 16]),
        ("x / 2", [0.5, 2]),
        ("2 / x", [2, 0.5]),
        ("min(5/2, 7/2, x)", [1, 2.5]),
        ("max(5/2, 3/2, x)", [2.5, 4]),
    ],
)
def test_each_draw_is_worked_out_alone(text, expected):
    found = evaluate(text, {"x": np.array([1.0, 4.0]).view(Draws)})
    assert (found.tolist(), found.dtype) == (approx(expected), float)


def test_one_draw_without_a_value_is_refused():
    with pytest.raises(ModelError, match="within ±1e100"):
        evaluate("-1 / x", {"x": np.array([1.0, 0.0]).view(Draws)})
