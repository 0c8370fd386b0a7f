"""Utility as a table of gains and their utilities, with straight lines between them."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

from attrs import frozen

from purtree.base.errors import ModelError, OptionError
from purtree.core.expected.arithmetic import Expression, Number, divide, evaluate, tidy, tied

GivenUtility: TypeAlias = (
    Callable[[float], float]
    | Mapping[Any, Expression]
    | Sequence[tuple[Expression, Expression]]
    | None
)


def _between(points: Sequence[tuple[Number, Number]], x: Number) -> Number:
    place = bisect_left(points, x, 1, len(points) - 1, key=lambda point: point[0])
    (x0, y0), (x1, y1) = points[place - 1 : place + 1]
    return tidy(y0 + divide((y1 - y0) * (x - x0), x1 - x0)) if x1 != x0 else y0


@frozen
class UtilityTable:
    points: tuple[tuple[Number, Number], ...]

    def __call__(self, gain: float) -> float:
        return float(self.of(gain))

    def of(self, gain: Number) -> Number:
        low, high = self.points[0][0], self.points[-1][0]
        if not (low <= gain <= high or tied(gain, low) or tied(gain, high)):
            raise ModelError(
                f"The utility table goes from {float(low):g} to {float(high):g}, and a path gains "
                f"{float(gain):g}. Add a row for it."
            )
        return _between(self.points, gain)

    def gain_of(self, utility: Number) -> Number:
        return _between([(u, gain) for gain, u in self.points], utility)


def as_utility(given: GivenUtility) -> Callable[[float], float] | None:
    if given is None or callable(given):
        return given
    try:
        rows = given.items() if isinstance(given, Mapping) else given
        points = sorted((evaluate(gain, {}), evaluate(utility, {})) for gain, utility in rows)
    except ModelError as cause:
        raise ModelError(f"utility: {cause}.") from None
    except (TypeError, ValueError):
        raise OptionError(
            "utility must be a function of a gain, or a table {gain: utility}."
        ) from None
    if len(points) < 2:
        raise ModelError("A utility table needs at least two rows.")
    for (low, before), (high, after) in pairwise(points):
        if after < before or low == high:
            raise FallingUtilityError(low, high)
    return UtilityTable(tuple(points))


class FallingUtilityError(ModelError):
    def __init__(self, low: Number, high: Number) -> None:
        fault = f"falls from {float(low):g} to" if low != high else "is given twice for"
        super().__init__(f"utility must rise with the gain, but it {fault} {float(high):g}.")
        self.gain = high
