"""What a gamble is worth: its expectation, its worst or best case, or a certainty equivalent."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from purtree.base.errors import ModelError, OptionError
from purtree.core.expected.arithmetic import Number, bisected, tidy
from purtree.core.expected.figures import setting
from purtree.core.expected.model import Model, sign_of
from purtree.core.expected.utility import UtilityTable

Gamble: TypeAlias = Sequence[tuple[Number, Number]]  # (amount, probability above zero) pairs
Worth: TypeAlias = Callable[[Gamble, Number], Number]  # Of a gamble, given the amounts so far.


def expectation(gamble: Gamble) -> Number:
    return tidy(sum(amount * probability for amount, probability in gamble))


def attitude(model: Model, parameters: Mapping[str, Number]) -> Worth:
    sign = sign_of(model)
    if model.criterion != "expected":
        pick = min if (model.criterion == "maximin") == (sign > 0) else max
        return lambda gamble, _sunk: pick(amount for amount, _ in gamble)
    if model.risk_tolerance is not None:
        tolerance = float(setting("risk_tolerance", model.risk_tolerance, parameters))
        if abs(tolerance) < 1e-100:
            raise ModelError("risk_tolerance cannot be 0. It is positive for those who avoid risk.")
        return lambda gamble, _sunk: _exponential(gamble, sign * tolerance)
    if isinstance(table := model.utility, UtilityTable):
        return lambda gamble, sunk: _by_table(gamble, sunk, sign, table)
    if (utility := model.utility) is not None:
        return lambda gamble, sunk: _by_utility(gamble, sunk, sign, utility)
    return lambda gamble, _sunk: expectation(gamble)


def utility_of(model: Model, parameters: Mapping[str, Number], total: Number) -> float:
    """That of a path's total, for showing: NaN where it has none."""
    gain = float(sign_of(model) * total)
    try:
        if model.utility is not None:
            return float(model.utility(gain))
        tolerance = float(setting("risk_tolerance", model.risk_tolerance or 1, parameters))
        return -math.expm1(-gain / tolerance) * math.copysign(1, tolerance)
    except (ArithmeticError, TypeError, ValueError):
        return math.nan


def _by_table(gamble: Gamble, sunk: Number, sign: int, table: UtilityTable) -> Number:
    gains = [(sign * (amount + sunk), p) for amount, p in gamble]
    sure = table.gain_of(expectation([(table.of(gain), p) for gain, p in gains]))
    return tidy(sign * max(sure, min(gains)[0]) - sunk)


def _exponential(gamble: Gamble, tolerance: float) -> Number:
    """Measured from the amount that weighs most, so that no exponential overflows."""
    base = (min if tolerance > 0 else max)(amount for amount, _ in gamble)
    if all(amount == base for amount, _ in gamble):
        return base
    terms = [(float(base - amount) / tolerance, float(p)) for amount, p in gamble]
    near_one = math.fsum(p * math.expm1(x) for x, p in terms)
    mean = math.fsum(p * math.exp(x) for x, p in terms)
    return base - tolerance * (math.log1p(near_one) if mean > 0.5 else math.log(max(mean, 5e-324)))


def _by_utility(
    gamble: Gamble, sunk: Number, sign: int, utility: Callable[[float], float]
) -> Number:
    if len({amount for amount, _ in gamble}) == 1:
        return gamble[0][0]

    def useful(gain: float) -> float:
        try:
            value = float(utility(gain))
        except (ArithmeticError, TypeError, ValueError) as cause:
            raise OptionError(f"utility fails for a total gain of {gain:g}: {cause}.") from cause
        if not math.isfinite(value):
            raise OptionError(f"utility is {value} for a total gain of {gain:g}.")
        return value

    gains = sorted((float(sign * (amount + sunk)), float(p)) for amount, p in gamble)
    utilities = [useful(gain) for gain, _ in gains]
    if utilities != sorted(utilities):
        raise OptionError("utility must rise with the gain.")
    wanted = math.fsum(u * p for u, (_, p) in zip(utilities, gains, strict=True))
    _, high = bisected(lambda gain: useful(gain) < wanted, gains[0][0], gains[-1][0], 64)
    return sign * high - sunk
