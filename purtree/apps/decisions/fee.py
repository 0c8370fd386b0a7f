"""The fee for information at which one is indifferent to having it."""

import math
from collections.abc import Callable, Sequence

from attrs import evolve

from purtree.base.errors import PurtreeError
from purtree.core.expected.arithmetic import Number
from purtree.core.expected.attitude import attitude
from purtree.core.expected.model import Model
from purtree.core.expected.resolve import Stop
from purtree.core.expected.solve import Solution, roll_back
from purtree.core.expected.utility import UtilityTable

_HALVINGS = 45
_RUIN = -1e300  # The utility of a gain that has none, such as a debt under a logarithm.


def _extended(utility: Callable[[float], float], reach: Number) -> Callable[[float], float]:
    """A utility for the lower gains that a fee can lead to, if only under rejected options."""
    if isinstance(utility, UtilityTable):
        (low, at_low), (high, at_high) = utility.points[:2]
        lowest = low - reach, at_low - reach * (at_high - at_low) / (high - low)
        return UtilityTable((lowest, *utility.points))

    def anywhere(gain: float) -> float:
        try:
            value = float(utility(gain))
        except (ArithmeticError, TypeError, ValueError, PurtreeError):
            return _RUIN
        return value if math.isfinite(value) else _RUIN

    return anywhere


def _after_paying(solution: Solution, model: Model, paid: float) -> Solution:
    stops = [Stop(*(getattr(node, name) for name in Stop._fields)) for node in solution.nodes]
    charged = [stop._replace(sunk=stop.sunk + paid) for stop in stops]
    return roll_back(model, charged, solution.parameters)


def indifferent_fee(informed: Sequence[tuple[Solution, Number]], without: Number) -> float | None:
    """For a model with a utility, solved after each finding, which has the given probability.

    It is None if paying that much could leave a gain that the utility does not cover.
    """
    model, parameters = informed[0][0].model, informed[0][0].parameters
    assert model.utility is not None
    sign = 1 if model.goal == "max" else -1
    gains = [float(sign * node.sunk) for solution, _ in informed for node in solution.nodes]
    lenient = evolve(model, utility=_extended(model.utility, 2 * (max(gains) - min(gains))))

    def solved(fee: float) -> list[tuple[Solution, Number]]:
        return [(_after_paying(solution, lenient, -sign * fee), p) for solution, p in informed]

    def pays(fee: float) -> bool:
        gamble = [(solution.value, p) for solution, p in solved(fee)]
        return sign * attitude(lenient, parameters)(gamble, 0) > sign * without

    low, high = 0.0, max(gains) - float(sign * without)
    try:
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            low, high = (middle, high) if pays(middle) else (low, middle)
        ends = [(end, p * q) for own, p in solved(high) for end, q in own.strategy.profile]
        attitude(model, parameters)(ends, 0)  # The utility as it was given must cover these.
    except PurtreeError:
        return None
    return high
