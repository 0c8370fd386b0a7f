"""Exact numbers or many draws of one, and a restricted evaluator for arithmetic on them."""

import ast
import math
import numbers
import operator
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from purtree.base.checks import short, suggest
from purtree.base.errors import ModelError
from purtree.base.values import TOLERANCE
from purtree.core.data.readings import DoubtError, refuse_brackets, require_apart
from purtree.core.tree.traversal import fold

Number: TypeAlias = int | Fraction | float
Expression: TypeAlias = Number | Decimal | str
Real = TypeVar("Real", float, Fraction)

MAX_EXPRESSION = 500  # Characters.
_LARGEST = 10**100
_EXACT_BITS = 2048  # Longer fractions become floats, so that each operation takes bounded time.

_INNERMOST = re.compile(r"(\w*)\s*\(([^()]*)\)")
_TOKEN = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?)(\s*%)?|[^\W\d]\w*")


class Draws(np.ndarray[tuple[int], np.dtype[np.float64]]):
    """An array that takes exact numbers for floats, where NumPy would make objects of them."""

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        plain = (np.asarray(x) if isinstance(x, np.ndarray) else float(x) for x in inputs)
        with np.errstate(all="ignore"):  # What is not finite is refused where it is bounded.
            result = getattr(ufunc, method)(
                *plain, **{k: v for k, v in options.items() if k != "out"}
            )
        return result.view(Draws) if isinstance(result, np.ndarray) else result


def are_draws(*values: object) -> bool:
    return Draws in map(type, values)


def anywhere(truth: object) -> bool:
    """Whether something holds, or holds in any draw."""
    return bool(truth.any() if isinstance(truth, Draws) else truth)


def least(*values: Any) -> Any:
    return reduce(np.minimum, _draws_first(values)) if are_draws(*values) else min(values)


def greatest(*values: Any) -> Any:
    return reduce(np.maximum, _draws_first(values)) if are_draws(*values) else max(values)


def _draws_first(values: Iterable[object]) -> list[Any]:
    return sorted(values, key=lambda value: not are_draws(value))


def extreme(value: Any, pick: Callable[..., Any]) -> float:
    """A number to show in a message: itself, or the `min` or `max` of its draws."""
    return float(pick(value.tolist()) if are_draws(value) else value)


def _log(x: Any) -> Any:
    return np.log(x) if are_draws(x) else math.log(x)


_FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "min": least,
    "max": greatest,
    "abs": abs,
    "exp": lambda x: np.exp(x) if are_draws(x) else math.exp(x),
    "log": lambda x, *base: _log(x) / _log(*base) if base else _log(x),
    "sqrt": lambda x: np.sqrt(x) if are_draws(x) else math.sqrt(x),
}


def tidy(value: Any) -> Number:
    """A result in its simplest type."""
    if type(value) is Fraction:
        if value.denominator == 1:
            return value.numerator
        if value.denominator.bit_length() > _EXACT_BITS:
            return float(value)
    return value  # type: ignore[no-any-return]


def tied(a: Number, b: Number) -> bool:
    if isinstance(a, float) or isinstance(b, float):
        return math.isclose(a, b, rel_tol=TOLERANCE)
    return a == b


def divide(a: Number, b: Number) -> Number:
    return (
        a / b
        if isinstance(a, float | Draws) or isinstance(b, float | Draws)
        else tidy(Fraction(a) / b)
    )


def power(base: Number, exponent: Number) -> Number:
    if are_draws(base, exponent):
        return cast(Number, np.power(base, exponent))  # type: ignore[arg-type]
    if isinstance(exponent, int) and not isinstance(base, float):
        fraction = Fraction(base)
        size = max(fraction.numerator.bit_length(), fraction.denominator.bit_length())
        if size * abs(exponent) <= _EXACT_BITS:
            return tidy(fraction**exponent)
    return math.pow(base, exponent)


def bisected(holds: Callable[[Real], bool], near: Real, far: Real, times: int) -> tuple[Real, Real]:
    """Close in on the point between `near` and `far` at which something stops holding."""
    for _ in range(times):
        middle = (near + far) / 2
        near, far = (middle, far) if holds(middle) else (near, middle)
    return near, far


_OPERATORS: Mapping[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: divide,
    ast.Pow: power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def normal(text: str) -> str:
    """Text with full-width and typographic signs as plain ones, and 2² as a power."""
    text = re.sub("[⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    signs = {ord("−"): "-", ord("×"): "*", ord("÷"): "/", ord("⁄"): "/"}
    return (
        unicodedata.normalize("NFKC", re.sub("[¼-¾⅐-⅞]", r"(\g<0>)", text)).translate(signs).strip()
    )


def renamed(text: str, names: Mapping[str, str]) -> str:
    return _TOKEN.sub(lambda token: names.get(token[0], token[0]), text)


def require_arguments_apart(arguments: str, fewest: int) -> None:
    """Refuse a comma that may be a number's, if the function would then still have enough."""
    try:
        require_apart(arguments, plausible=lambda joined: len(joined) >= fewest)
    except DoubtError as doubt:
        raise ModelError(str(doubt).rstrip(".")) from None


def _require_one_reading(text: str) -> None:
    try:
        refuse_brackets(text)
    except DoubtError as doubt:
        raise ModelError(str(doubt).rstrip(".")) from None
    rest = normal(text)
    while call := _INNERMOST.search(rest):
        require_arguments_apart(call[2], 2 if call[1] in ("min", "max") else 1)
        rest = f"{rest[: call.start()]}x{rest[call.end() :]}"


@lru_cache(maxsize=4096)
def _parsed(text: str) -> tuple[ast.expr, tuple[Number | str, ...]]:
    """The syntax of an expression, in which _0, _1, … stand for its numbers and names."""
    if len(text) > MAX_EXPRESSION:
        raise ModelError(f"an expression is longer than the limit of {MAX_EXPRESSION} characters")
    _require_one_reading(text)
    atoms: list[Number | str] = []

    def atom(token: re.Match[str]) -> str:
        atoms.append(tidy(Fraction(token[1]) / (100 if token[2] else 1)) if token[1] else token[0])
        return f" _{len(atoms) - 1} "

    source = " ".join(_TOKEN.sub(atom, normal(text)).replace("^", "**").split())
    try:
        if not re.fullmatch(r"[\d_ +\-*/(),]+", source):
            raise SyntaxError
        return ast.parse(source, mode="eval").body, tuple(atoms)
    except (SyntaxError, RecursionError, MemoryError):
        raise _not_arithmetic(text) from None


def _not_arithmetic(text: str) -> ModelError:
    return ModelError(
        f"{short(text)} is not arithmetic: write numbers with a decimal point and no separators, "
        f"parameters, + - * / ^, brackets, and {', '.join(_FUNCTIONS)}"
    )


def names_in(value: Expression) -> set[str]:
    return {a for a in _parsed(value)[1] if isinstance(a, str)} if isinstance(value, str) else set()


def _operands(node: object) -> Any:
    if isinstance(node, ast.BinOp):
        return node.left, node.right
    return (node.operand,) if isinstance(node, ast.UnaryOp) else getattr(node, "args", ())


def _bounded(value: Any) -> Number:
    size = abs(value)
    if not (size.max() if isinstance(size, Draws) else size) <= _LARGEST:
        raise OverflowError
    return tidy(value)


def _compute(text: str, parameters: Mapping[str, Number]) -> Number:
    syntax, atoms = _parsed(text)

    def combine(node: object, values: tuple[Number, ...]) -> Number:
        if isinstance(node, ast.Name):
            atom = atoms[int(node.id[1:])]
            if isinstance(atom, str) and atom not in parameters:
                raise ModelError(f"{atom!r} is not a parameter. {suggest(atom, parameters)[:-1]}")
            return parameters[atom] if isinstance(atom, str) else _bounded(atom)
        function = _OPERATORS.get(type(getattr(node, "op", None)))
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and not node.keywords:
            function = _FUNCTIONS.get(str(atoms[int(node.func.id[1:])]))
        if function is None:
            raise _not_arithmetic(text)
        return _bounded(function(*values))

    return combine(syntax, ()) if isinstance(syntax, ast.Name) else fold(combine, syntax, _operands)


def evaluate(value: Expression, parameters: Mapping[str, Number]) -> Number:
    """The value of a number or an expression. A float counts as the decimal that it prints as."""
    try:
        if type(value) is int:
            return _bounded(value)
        if isinstance(value, str):
            return _compute(value, parameters)
        if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
            raise TypeError
        return _bounded(Fraction(str(_bounded(value))))
    except ModelError:
        raise
    except ZeroDivisionError:
        raise ModelError(f"{short(value)} divides by zero") from None
    except ArithmeticError:
        raise ModelError(f"{short(value)} is not a number within ±1e100") from None
    except (TypeError, ValueError):
        raise ModelError(f"{short(value)} has no numeric value") from None


def canonical(value: object) -> object:
    """What decides whether two figures are equal: 0.7 is "0.7" and "70%", as a file has them."""
    if isinstance(value, Mapping):
        return frozenset((name, canonical(item)) for name, item in value.items())
    if isinstance(value, tuple):
        return tuple(map(canonical, value))
    try:
        return evaluate(cast(Expression, value), {})
    except ModelError:
        return value
