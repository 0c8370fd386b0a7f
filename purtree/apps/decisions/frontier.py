"""Cost against effect: which strategies are worth their price, and at what price a unit."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, Literal, TypeAlias, Unpack

from attrs import evolve, field, frozen

from purtree.apps.decisions.strategies import strategies
from purtree.base.checks import suggest
from purtree.base.display import Results
from purtree.base.errors import OptionError
from purtree.core.expected.arithmetic import Number, divide, tidy
from purtree.core.expected.model import Model, Settings, configured
from purtree.core.expected.parameters import parameter_values
from purtree.core.expected.payments import payments_of
from purtree.core.expected.solve import Choice

_Point: TypeAlias = tuple[Number, Number]  # A cost and an effect.


@frozen
class Alternative:
    """A strategy with its expected cost and effect.

    `icer` is what a unit of effect costs beyond the last cheaper strategy that is not dominated.
    It is dominated "strictly" by one that costs no more and does no less, and "extendedly" by a
    mixture of two. The ICER is `added_cost` over `added_effect`.
    """

    choices: tuple[Choice, ...]
    cost: Number
    effect: Number
    icer: Number | None
    dominated: Literal["strictly", "extendedly"] | None
    _axes: tuple[str, str] = field(repr=False, eq=False)
    added_cost: Number | None = field(default=None, kw_only=True)
    added_effect: Number | None = field(default=None, kw_only=True)


def weighted(model: Model, weights: Mapping[str, Number]) -> Model:
    """The model of plain expected values in which only these payoffs count."""
    payoffs = {name: weights.get(name, 0) for name, _ in model.payoffs}
    return configured(model, {"payoffs": payoffs, "criterion": "expected", "goal": "max"})


def cost_and_effect(model: Model, cost: str | None, effect: str | None) -> dict[str, int]:
    """The two payoffs, each with the sign that makes it a cost, or a good effect.

    Unless named, the cost is the first payoff that counts against, or else the first.
    """
    weights = payments_of(model, parameter_values(model)).weights
    if len(weights) < 2:
        raise OptionError(
            "This needs a model with two payoffs, as in payoffs: {cost: -1, qaly: 30000}."
        )
    sign = 1 if model.goal == "max" else -1
    cost = cost or min((n for n in weights if n != effect), key=lambda n: sign * weights[n] >= 0)
    effect = effect or next(name for name in weights if name != cost)
    for name in (cost, effect):
        if name not in weights:
            raise OptionError(f"The model has no payoff {name!r}. {suggest(name, weights)}")
    if cost == effect:
        raise OptionError("cost and effect must be two payoffs.")
    is_income = sign * weights[cost] > 0 and weights[effect] != 0
    return {cost: -1 if is_income else 1, effect: -1 if sign * weights[effect] < 0 else 1}


def _icer(cheaper: _Point, dearer: _Point) -> Number:
    return divide(dearer[0] - cheaper[0], dearer[1] - cheaper[1])


def _useful(cheapest_first: Iterable[_Point]) -> list[_Point]:
    """The points that do more than all before them."""
    useful: list[_Point] = []
    for point in cheapest_first:
        if not useful or point[1] > useful[-1][1]:
            useful.append(point)
    return useful


def _hull(useful: Iterable[_Point]) -> list[_Point]:
    """The points that no mixture of two others beats. Their ICERs never fall."""
    hull: list[_Point] = []
    for point in useful:
        while len(hull) > 1 and _icer(hull[-2], hull[-1]) > _icer(hull[-1], point):
            hull.pop()
        hull.append(point)
    return hull


def frontier(
    model: Model, cost: str | None = None, effect: str | None = None, **settings: Unpack[Settings]
) -> Results[Alternative]:
    """The cost-effectiveness table: every strategy, cheapest first, with its ICER or dominance.

    >>> from purtree.decide import Branch, Decision, Model, frontier
    >>> options = [Branch("none"), Branch("pill", amount={"cost": 900, "qaly": 0.3})]
    >>> model = Model(Decision("care", options), payoffs={"cost": -1, "qaly": 5000})
    >>> [row.icer for row in frontier(model)]
    [None, 3000]
    """
    chosen = configured(model, settings)
    signs = cost_and_effect(chosen, cost, effect)
    across, up = (f"−{name}" if sign < 0 else name for name, sign in signs.items())
    costs, effects = (
        {s.choices: s.expected_value for s in strategies(weighted(chosen, {name: sign}))}
        for name, sign in signs.items()
    )
    points = {choices: (costs[choices], effects[choices]) for choices in costs}
    ordered = sorted(points, key=lambda choices: (points[choices][0], -points[choices][1]))
    useful = _useful(points[choices] for choices in ordered)
    hull = _hull(useful)
    cheaper = {dearer: before for before, dearer in pairwise(hull)}
    standing: dict[_Point, Any] = dict.fromkeys(useful, "extendedly") | dict.fromkeys(hull)

    def alternative(choices: tuple[Choice, ...]) -> Alternative:
        point = points[choices]
        row = Alternative(choices, *point, None, standing.get(point, "strictly"), (across, up))
        if (before := cheaper.get(point)) is None:
            return row
        return evolve(
            row,
            icer=_icer(before, point),
            added_cost=tidy(row.cost - before[0]),
            added_effect=tidy(row.effect - before[1]),
        )

    return Results(map(alternative, ordered))
